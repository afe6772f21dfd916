SELECT *,
       -- A row keeps only 32 bits of its transaction's number, so they compare for no longer than this.
       CASE WHEN server_id = (SELECT system_identifier FROM pg_control_system())
             AND pg_snapshot_xmax(pg_current_snapshot())::text::bigint - commit_id::text::bigint BETWEEN 0 AND 1e9
            THEN commit_id::text::bigint ELSE 0 END AS not_before
FROM (
    SELECT *, lead(id) OVER page IS NOT NULL AS has_next,
           sum(coalesce(length(key), 0) + coalesce(length(value), 0))
               OVER (page ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
    FROM hexline.dead_letters
    WHERE connector = $1 AND id {beyond} $2 AND ($3::text IS NULL OR kind = $3)
    WINDOW page AS (ORDER BY id {order})
    ORDER BY id {order}
    LIMIT $4
) AS letters
WHERE coalesce(bytes_before, 0) < $5
ORDER BY id {order}
