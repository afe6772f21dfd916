INSERT INTO hexline.dead_letters
    (connector, kind, reason, topic, partition, "offset", timestamp_ms, key, value, headers, is_whole, commit_id, server_id)
SELECT $1, kind, reason, topic, partition, "offset", timestamp_ms, key, value, headers::json, is_whole,
       pg_current_xact_id(), (SELECT system_identifier FROM pg_control_system())
FROM unnest($2::text[], $3::text[], $4::text[], $5::integer[], $6::bigint[], $7::bigint[], $8::bytea[], $9::bytea[],
            $10::text[], $11::boolean[])
     AS new (kind, reason, topic, partition, "offset", timestamp_ms, key, value, headers, is_whole)
