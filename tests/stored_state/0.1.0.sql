SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA hexline;
CREATE EXTENSION IF NOT EXISTS postgis WITH SCHEMA public;
COMMENT ON EXTENSION postgis IS 'PostGIS geometry and geography spatial types and functions';
CREATE FUNCTION hexline._combined(results regclass, measure text) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $$
DECLARE
    described hexline.result_tables := hexline._describe(results);
    combiner text := described.combiners ->> measure;
    guarded constant text := 'CASE WHEN %s THEN %s(%I::float8) ELSE hexline._refuse(%L) END';
BEGIN
    IF NOT hexline._has_column(results, measure) THEN
        PERFORM hexline._refuse(format('%s has no column %I. Name one as measure.', results, measure));
    ELSIF combiner IS NULL THEN
        RETURN format(guarded, 'count(*) = 1', 'max', measure, format(
            '%I cannot be added up, as a count, sum, min or max can. Ask for one window and one group.', measure));
    ELSIF combiner = 'sum' AND described.windows_overlap THEN
        RETURN format(guarded, 'min(window_start) = max(window_start)', 'sum', measure, format(
            'The windows of %s overlap, so their sum would count records twice. Ask for one window.', results));
    END IF;
    RETURN format('%s(%I::float8)', combiner, measure);
END
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE hexline.result_tables (
    connector text NOT NULL,
    generation integer NOT NULL,
    grid text,
    levels integer[] NOT NULL,
    windows_overlap boolean NOT NULL,
    combiners jsonb NOT NULL
);
COMMENT ON TABLE hexline.result_tables IS 'For the spatial functions, version 1';
CREATE FUNCTION hexline._describe(results regclass) RETURNS hexline.result_tables
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT described
    FROM pg_class
    JOIN hexline.progress ON target = format('%s.%I', relnamespace::regnamespace, relname)
    JOIN hexline.result_tables AS described USING (connector)
    WHERE pg_class.oid = results AND described.generation <= progress.generation - rebuilding::integer
    ORDER BY described.generation DESC
    LIMIT 1
$$;
CREATE FUNCTION hexline._has_column(results regclass, name text) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT EXISTS (SELECT FROM pg_attribute WHERE attrelid = results AND attname = name AND NOT attisdropped)
$$;
CREATE FUNCTION hexline._in_degrees(shape public.geometry) RETURNS public.geometry
    LANGUAGE sql IMMUTABLE STRICT
    SET search_path TO 'public'
    AS $$
    SELECT CASE ST_SRID(shape) WHEN 0 THEN ST_SetSRID(shape, 4326) ELSE ST_Transform(shape, 4326) END
$$;
CREATE FUNCTION hexline._parent(grid text, cell text, level integer) RETURNS text
    LANGUAGE sql IMMUTABLE PARALLEL SAFE
    AS $$
    SELECT CASE grid
        WHEN 'h3' THEN to_hex(('x0' || cell)::bit(64)::bigint & ~(15::bigint << 52) | (level::bigint << 52)
                              | ((1::bigint << (3 * (15 - level))) - 1))
        ELSE left(cell, level)
    END
$$;
CREATE FUNCTION hexline._probes(outline public.geometry) RETURNS TABLE(probe public.geometry, slack double precision)
    LANGUAGE sql IMMUTABLE STRICT ROWS 1
    SET search_path TO 'public'
    AS $$
    SELECT CASE east WHEN 0 THEN geom ELSE ST_Translate(geom, east, 0) END, least(sqrt(ST_Area(outline)) / 1e4, 1e-5)
    FROM ST_Dump(outline), unnest('{0, -360, 360}'::float8[]) AS east
    WHERE east = 0 OR east < 0 AND ST_XMax(geom) > 179.999999 OR east > 0 AND ST_XMin(geom) < -179.999999
$$;
CREATE FUNCTION hexline._refuse(message text) RETURNS double precision
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = message;
END
$$;
CREATE FUNCTION hexline._rows(results regclass, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb) RETURNS text
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $$
DECLARE
    levels integer[] := (hexline._describe(results)).levels;
BEGIN
    IF level IS NOT NULL AND level <> ALL (levels) THEN
        PERFORM hexline._refuse(format('%s has no level %s. Its levels are %s.', results, level, levels));
    END IF;
    RETURN concat_ws(' AND ', 'true',
        CASE WHEN since IS NOT NULL THEN format('window_start >= %L', since) END,
        CASE WHEN until IS NOT NULL THEN format('window_start < %L', until) END,
        CASE WHEN cardinality(levels) > 1 THEN format('level = %s', coalesce(level, levels[cardinality(levels)])) END,
        (SELECT string_agg(CASE WHEN value IS NULL THEN format('%I IS NULL', key) ELSE format('%I = %L', key, value) END, ' AND ')
         FROM jsonb_each_text(groups)));
END
$$;
CREATE FUNCTION hexline._step(at timestamp with time zone, step interval, zone text, OUT first timestamp with time zone, OUT last timestamp with time zone) RETURNS record
    LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE
    AS $$
DECLARE
    clock timestamp := at AT TIME ZONE zone;
    months integer := extract(year FROM step) * 12 + extract(month FROM step);
    start timestamp;
BEGIN
    IF months > 0 THEN
        start := date_trunc('month', clock)
            - (extract(year FROM clock) * 12 + extract(month FROM clock) - 1)::integer % months * interval '1 month';
    ELSE
        start := date_bin(step, clock, timestamp '2001-01-01');
    END IF;
    IF step < interval '1 day' THEN
        -- Counted from the time itself, since an hour on the clock can come twice.
        first := at - (clock - start);
        last := first + step;
    ELSE
        first := start AT TIME ZONE zone;
        last := (start + step) AT TIME ZONE zone;
    END IF;
END
$$;
CREATE FUNCTION hexline._tile(grid text, cell text) RETURNS public.geometry
    LANGUAGE sql IMMUTABLE STRICT
    SET search_path TO 'public'
    AS $$
    SELECT CASE WHEN grid = 'geohash' AND cell <> '' THEN ST_SetSRID(ST_GeomFromGeoHash(cell), 4326) ELSE (
        SELECT ST_MakeEnvelope(
            x / n * 360 - 180, CASE WHEN y + 1 = n THEN -90 ELSE degrees(atan(sinh(pi() * (1 - 2 * (y + 1) / n)))) END,
            (x + 1) / n * 360 - 180, CASE WHEN y = 0 THEN 90 ELSE degrees(atan(sinh(pi() * (1 - 2 * y / n)))) END, 4326)
        FROM (SELECT lpad(translate(cell, '0123', '0101'), 32, '0')::bit(32)::integer,
                     lpad(translate(cell, '0123', '0011'), 32, '0')::bit(32)::integer, 2::float8 ^ length(cell)) AS tile (x, y, n)
    ) END
$$;
CREATE FUNCTION hexline._totals(results regclass, measure text, condition text) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'public'
    AS $$
    SELECT format(
        'SELECT cell, min(lon) AS lon, min(lat) AS lat, (array_agg(geom))[1] AS geom, %s AS value
         FROM %s WHERE cell IS NOT NULL AND %s GROUP BY cell',
        hexline._combined(results, measure), results, condition)
$$;
CREATE FUNCTION hexline._touching(results regclass, condition text, outline text) RETURNS text
    LANGUAGE sql STABLE
    SET search_path TO 'public'
    AS $$
    SELECT format(
        'SELECT DISTINCT cell FROM hexline._probes(%s) AS _probes (_probe, _slack),
         LATERAL (SELECT cell FROM %s WHERE %s AND ST_DWithin(geom, _probe, _slack) OFFSET 0) AS touching',
        outline, results, condition)
$$;
CREATE FUNCTION hexline.adaptive_grid(results regclass, most double precision, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, level integer, geom public.geometry, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    described hexline.result_tables := hexline._describe(results);
BEGIN
    IF (described.grid IN ('quadkey', 'geohash')) IS NOT TRUE THEN
        PERFORM hexline._refuse(format('The cells of %s do not nest. Count with grid.type=quadkey at a fine level.', results));
    ELSIF described.combiners ->> measure IS DISTINCT FROM 'sum' THEN
        PERFORM hexline._refuse(format('%I cannot be added up, as a count or a sum can.', measure));
    END IF;
    -- A stored cell's leaf is its coarsest ancestor that is light enough, or else itself.
    RETURN QUERY EXECUTE format(
        'WITH _finest AS (SELECT cell, %s AS value FROM %s WHERE %s GROUP BY cell),
         _lineage AS (
             SELECT cell, value, depth, sum(value) OVER (PARTITION BY left(cell, depth) COLLATE "C") AS weight
             FROM _finest, generate_series(0, length(cell)) AS depth),
         _leaves AS (
             SELECT left(cell, min(depth)) AS leaf, min(value) AS value
             FROM _lineage WHERE weight <= $1 OR depth = length(cell) GROUP BY cell)
         SELECT leaf, length(leaf), hexline._tile($2, leaf), sum(value) FROM _leaves GROUP BY leaf',
        hexline._combined(results, measure), results, hexline._rows(results, since, until, NULL, groups))
    USING most, described.grid;
END
$_$;
COMMENT ON FUNCTION hexline.adaptive_grid(results regclass, most double precision, measure text, since timestamp with time zone, until timestamp with time zone, groups jsonb) IS 'The leaves of the tree that splits a cell while it holds more than the most.';
CREATE FUNCTION hexline.around(place public.geometry, metres double precision) RETURNS public.geometry
    LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE
    SET search_path TO 'public'
    AS $$
DECLARE
    -- No degree of latitude is shorter than this.
    north double precision := metres / 110574 + 1e-9;
    top double precision := greatest(abs(ST_YMin(place)), abs(ST_YMax(place))) + north;
    east double precision := CASE WHEN top < 90 THEN north / cosd(top) ELSE 360 END;
BEGIN
    IF ST_XMin(place) - east < -180 OR ST_XMax(place) + east > 180 THEN
        east := 360;
    END IF;
    RETURN ST_Expand(ST_Envelope(place), east, north);
END
$$;
COMMENT ON FUNCTION hexline.around(place public.geometry, metres double precision) IS 'A box for &&, which holds every place within some metres of a shape in EPSG:4326.';
CREATE FUNCTION hexline.cells(results regclass, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, lon double precision, lat double precision, geom public.geometry, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $$
BEGIN
    RETURN QUERY EXECUTE hexline._totals(results, measure, hexline._rows(results, since, until, level, groups));
END
$$;
COMMENT ON FUNCTION hexline.cells(results regclass, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb) IS 'Each cell''s value over the windows that start in a range of time.';
CREATE FUNCTION hexline.cells_in(results regclass, area public.geometry, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb, weighted boolean DEFAULT false) RETURNS TABLE(cell text, geom public.geometry, overlap double precision, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
BEGIN
    IF weighted AND (hexline._describe(results)).combiners ->> measure IS DISTINCT FROM 'sum' THEN
        PERFORM hexline._refuse(format('%I is not a count or a sum, so a part of a cell has no part of it.', measure));
    END IF;
    -- EPSG:6933 keeps areas.
    RETURN QUERY EXECUTE format(
        'SELECT cell, geom, overlap, CASE WHEN $2 THEN value * overlap ELSE value END
         FROM (%s) AS totals, LATERAL (
             SELECT CASE WHEN ST_Covers($1, geom) THEN 1
                 ELSE ST_Area(ST_Transform(ST_Intersection(geom, $1), 6933)) / ST_Area(ST_Transform(geom, 6933)) END
             OFFSET 0) AS part (overlap)
         WHERE NOT ST_Touches(geom, $1)',
        hexline._totals(results, measure, hexline._rows(results, since, until, level, groups) || ' AND ST_Intersects(geom, $1)'))
    USING hexline._in_degrees(area), weighted;
END
$_$;
COMMENT ON FUNCTION hexline.cells_in(results regclass, area public.geometry, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb, weighted boolean) IS 'The cells that reach into an area: whole, or weighted by the part inside.';
CREATE FUNCTION hexline.closed_until(name text) RETURNS timestamp with time zone
    LANGUAGE sql STABLE STRICT
    AS $$
    SELECT timestamptz 'epoch' + ms / 1000 * interval '1 second' + ms % 1000 * interval '1 millisecond'
    FROM hexline.progress,
         LATERAL (SELECT CASE WHEN rebuilding THEN shown_closed_until_ms ELSE closed_until_ms END) AS shown (ms)
    WHERE connector = name
$$;
COMMENT ON FUNCTION hexline.closed_until(name text) IS 'Each of the connector''s rows with window_end at or before this time is final.';
CREATE FUNCTION hexline.hot_spots(results regclass, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, geom public.geometry, value double precision, z double precision)
    LANGUAGE sql STABLE
    SET search_path TO 'public'
    AS $$
    SELECT cell, geom, value, (total - overall * cells) / nullif(spread * sqrt(cells * (n - cells) / nullif(n - 1, 0)), 0)
    FROM (
        SELECT *, count(*) OVER ()::float8 AS n, avg(value) OVER () AS overall, stddev_pop(value) OVER () AS spread
        FROM hexline.smoothed(results, measure, since, until, level, groups)
    ) AS smoothed
$$;
COMMENT ON FUNCTION hexline.hot_spots(results regclass, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb) IS 'Getis and Ord''s Gi* as a z-score, with the same weight for a cell and each neighbour.';
CREATE FUNCTION hexline.nearest_cells(results regclass, place public.geometry, k integer, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, geom public.geometry, metres double precision, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    condition text := hexline._rows(results, since, until, level, groups);
    distance constant text := 'ST_Distance(ST_Point(lon, lat)::geography, $1::geography)';
    seen text[] := '{}';
    reach double precision := 0;
    walk refcursor;
BEGIN
    place := hexline._in_degrees(place);
    -- A cell has a row for each window and group, so no LIMIT can tell how far to read.
    OPEN walk FOR EXECUTE format(
        'SELECT cell, %s FROM %s WHERE geom IS NOT NULL AND %s ORDER BY geom <-> $1', distance, results, condition) USING place;
    WHILE cardinality(seen) < k LOOP
        FETCH walk INTO cell, metres;
        EXIT WHEN NOT FOUND;
        IF cell <> ALL (seen) THEN
            seen := seen || cell;
            reach := greatest(reach, metres);
        END IF;
    END LOOP;
    CLOSE walk;
    RETURN QUERY EXECUTE format(
        'SELECT cell, geom, %s, value FROM (%s) AS totals ORDER BY 3, 1 LIMIT $3',
        distance, hexline._totals(results, measure, condition || ' AND geom && $2'))
    USING place, hexline.around(place, reach), k;
END
$_$;
COMMENT ON FUNCTION hexline.nearest_cells(results regclass, place public.geometry, k integer, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb) IS 'The k cells with rows whose centres are nearest to a place.';
CREATE FUNCTION hexline.nearest_events(events regclass, id_column text, time_column text, within interval, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS TABLE(id text, at timestamp with time zone, neighbour text, metres double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    others text := format(
        '%1$s AS other WHERE other.%2$I <> event.%2$I AND other.%3$I BETWEEN event.%3$I - $1 AND event.%3$I + $1',
        events, id_column, time_column);
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT event.%2$I::text, event.%3$I::timestamptz, nearest.id, nearest.metres
         FROM %1$s AS event
         LEFT JOIN LATERAL (SELECT other.geom FROM %4$s ORDER BY other.geom <-> event.geom LIMIT 1) AS near ON true
         LEFT JOIN LATERAL (
             SELECT hexline.around(event.geom, ST_Distance(near.geom::geography, event.geom::geography)) OFFSET 0
         ) AS reach (box) ON true
         LEFT JOIN LATERAL (
             SELECT other.%2$I::text, ST_Distance(other.geom::geography, event.geom::geography)
             FROM %4$s AND other.geom && reach.box ORDER BY 2, 1 LIMIT 1
         ) AS nearest (id, metres) ON true
         WHERE ($2 IS NULL OR event.%3$I >= $2) AND ($3 IS NULL OR event.%3$I < $3)',
        events, id_column, time_column, others)
    USING within, since, until;
END
$_$;
COMMENT ON FUNCTION hexline.nearest_events(events regclass, id_column text, time_column text, within interval, since timestamp with time zone, until timestamp with time zone) IS 'For each event, the nearest one with another id and a time within the interval.';
CREATE FUNCTION hexline.nearest_rows(source regclass, place public.geometry, k integer, geom_column text DEFAULT 'geom'::text) RETURNS TABLE(fields jsonb, metres double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    distance text := format('ST_Distance(%I::geography, $1::geography)', geom_column);
    reach double precision;
BEGIN
    place := hexline._in_degrees(place);
    EXECUTE format('SELECT max(%s) FROM (SELECT %2$I FROM %3$s ORDER BY %2$I <-> $1 LIMIT $2) AS near', distance, geom_column, source)
    INTO reach USING place, k;
    RETURN QUERY EXECUTE format(
        'SELECT to_jsonb(_row) - ''_state'', %s FROM %s AS _row WHERE %I && $2 ORDER BY 2 LIMIT $3', distance, source, geom_column)
    USING place, hexline.around(place, reach), k;
END
$_$;
COMMENT ON FUNCTION hexline.nearest_rows(source regclass, place public.geometry, k integer, geom_column text) IS 'The k rows nearest to a place, as in a table of last positions.';
CREATE FUNCTION hexline.neighbours(results regclass, of_cell text, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, lon double precision, lat double precision, geom public.geometry, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    has_levels boolean := cardinality((hexline._describe(results)).levels) > 1;
    find text := format('SELECT geom, %s FROM %s WHERE cell = $1 AND ', CASE WHEN has_levels THEN 'level' ELSE 'NULL' END, results);
    outline geometry;
    level integer;
    near geometry;
    condition text;
BEGIN
    -- Within the range, the key's index finds it. The cell may be empty there, though.
    EXECUTE find || 'true' || concat(' AND window_start >= ' || quote_literal(since), ' AND window_start < ' || quote_literal(until))
        || ' LIMIT 1' INTO outline, level USING of_cell;
    IF outline IS NULL THEN
        EXECUTE find || 'true LIMIT 1' INTO outline, level USING of_cell;
    END IF;
    IF outline IS NULL THEN
        PERFORM hexline._refuse(format('%s has no cell %L.', results, of_cell));
    END IF;
    condition := hexline._rows(results, since, until, level, groups);
    SELECT ST_Collect(ST_Expand(probe, slack)) INTO near FROM hexline._probes(outline);
    RETURN QUERY EXECUTE hexline._totals(results, measure, format(
        '%s AND geom && $3 AND cell <> $2 AND cell IN (%s)', condition, hexline._touching(results, condition, '$1')))
    USING outline, of_cell, near;
END
$_$;
COMMENT ON FUNCTION hexline.neighbours(results regclass, of_cell text, measure text, since timestamp with time zone, until timestamp with time zone, groups jsonb) IS 'The cells with rows that share an edge or a corner with a cell.';
CREATE FUNCTION hexline.roll_up(results regclass, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb, step interval DEFAULT NULL::interval, zone text DEFAULT 'UTC'::text) RETURNS TABLE(window_start timestamp with time zone, cell text, geom public.geometry, value double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $_$
DECLARE
    described hexline.result_tables := hexline._describe(results);
    combined text := hexline._combined(results, measure);
    -- The coarsest stored level that is fine enough.
    stored integer := (SELECT min(known) FROM unnest(described.levels) AS known WHERE known >= level);
    name text := CASE WHEN described.grid IS NULL THEN 'NULL::text' ELSE 'cell' END;
    outline text := CASE WHEN described.grid IS NULL THEN 'NULL::geometry' ELSE '(array_agg(geom))[1]' END;
BEGIN
    IF described.combiners ->> measure IS NULL THEN
        PERFORM hexline._refuse(format(
            '%I cannot be added up, as a count, sum, min or max can. Compute it in a connector of its own.', measure));
    ELSIF level IS NOT NULL AND (stored IS NULL OR level < 0) THEN
        PERFORM hexline._refuse(format(
            'Level %s cannot be made from %s, which needs h3, quadkey or geohash cells at least as fine.', level, results));
    ELSIF date_trunc('month', step) NOT IN (interval '0', step) THEN
        PERFORM hexline._refuse(format('The step %s mixes months with days or hours. Give one or the other.', step));
    ELSIF level < stored THEN
        name := format('hexline._parent(%L, cell, %s)', described.grid, level);
        outline := CASE described.grid
            WHEN 'h3' THEN 'ST_Multi(ST_Union(DISTINCT geom, 1e-9::float8))'
            ELSE format('hexline._tile(%L, %s)', described.grid, name) END;
    END IF;
    IF step IS NOT NULL THEN
        combined := format('CASE WHEN bool_and(window_end <= _last) THEN %s ELSE hexline._refuse(%L) END', combined, format(
            'A window of %s lies in two steps of %s. Give a multiple of its size, and the zone of its windows.', results, step));
    END IF;
    RETURN QUERY EXECUTE format(
        'SELECT _first, %s, %s, %s FROM %s, hexline._step(%s, $1, $2) AS _step (_first, _last) WHERE %s GROUP BY 1, 2',
        name, outline, combined, results, CASE WHEN step IS NULL THEN 'NULL' ELSE 'window_start' END,
        hexline._rows(results, since, until, stored, groups))
    USING step, zone;
END
$_$;
COMMENT ON FUNCTION hexline.roll_up(results regclass, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb, step interval, zone text) IS 'The results at a coarser level, in longer windows, or both.';
CREATE FUNCTION hexline.smoothed(results regclass, measure text DEFAULT 'count'::text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, level integer DEFAULT NULL::integer, groups jsonb DEFAULT NULL::jsonb) RETURNS TABLE(cell text, geom public.geometry, value double precision, cells bigint, total double precision, mean double precision)
    LANGUAGE plpgsql STABLE
    SET search_path TO 'public'
    AS $$
DECLARE
    condition text := hexline._rows(results, since, until, level, groups);
BEGIN
    RETURN QUERY EXECUTE format(
        'WITH _totals AS MATERIALIZED (SELECT * FROM (%s) AS totals WHERE value IS NOT NULL),
         _pairs AS MATERIALIZED (SELECT own.cell AS own, other.cell FROM _totals AS own, LATERAL (%s) AS other)
         SELECT cell, geom, value, cells, total, total / cells
         FROM _totals JOIN (
             SELECT own, count(*), sum(value) FROM _pairs JOIN _totals USING (cell) GROUP BY own
         ) AS around (cell, cells, total) USING (cell)',
        hexline._totals(results, measure, condition), hexline._touching(results, condition, 'own.geom'));
END
$$;
COMMENT ON FUNCTION hexline.smoothed(results regclass, measure text, since timestamp with time zone, until timestamp with time zone, level integer, groups jsonb) IS 'Each cell with the number, total and mean of itself and its neighbours.';
CREATE TABLE hexline.connectors (
    name text NOT NULL,
    config json NOT NULL,
    target_state text DEFAULT 'RUNNING'::text NOT NULL,
    revision bigint NOT NULL
);
ALTER TABLE hexline.connectors ALTER COLUMN revision ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME hexline.connectors_revision_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hexline.progress (
    connector text NOT NULL,
    id bigint NOT NULL,
    generation integer DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    config_hash bigint,
    token bigint DEFAULT 0 NOT NULL,
    definition json DEFAULT '{}'::json NOT NULL,
    aggregates boolean DEFAULT false NOT NULL,
    target text,
    created_target boolean DEFAULT false NOT NULL,
    rebuilding boolean DEFAULT false NOT NULL,
    has_start boolean DEFAULT false NOT NULL,
    found_columns json DEFAULT '{}'::json NOT NULL,
    fields_seen text[],
    holding json DEFAULT '{}'::json NOT NULL,
    began_ms bigint DEFAULT (EXTRACT(epoch FROM clock_timestamp()) * (1000)::numeric) NOT NULL,
    closed_until_ms bigint,
    shown_closed_until_ms bigint,
    processed bigint DEFAULT 0 NOT NULL,
    filtered bigint DEFAULT 0 NOT NULL,
    skipped bigint DEFAULT 0 NOT NULL,
    late bigint DEFAULT 0 NOT NULL,
    bad bigint DEFAULT 0 NOT NULL,
    read bigint DEFAULT 0 NOT NULL,
    committed_at timestamp with time zone
)
WITH (fillfactor='20');
CREATE VIEW hexline.counters AS
 SELECT progress.connector,
    progress.read,
    progress.processed,
    progress.filtered,
    progress.skipped,
    progress.late,
    progress.bad,
    progress.committed_at
   FROM hexline.progress;
CREATE TABLE hexline.dead_letters (
    id bigint NOT NULL,
    connector text NOT NULL,
    kind text NOT NULL,
    reason text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    "offset" bigint NOT NULL,
    timestamp_ms bigint,
    key bytea,
    value bytea,
    headers json,
    is_whole boolean DEFAULT false NOT NULL,
    commit_id xid8,
    server_id bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT dead_letters_kind_check CHECK ((kind = ANY (ARRAY['bad'::text, 'late'::text])))
);
ALTER TABLE hexline.dead_letters ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hexline.dead_letters_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hexline.instants_11 (
    window_start timestamp with time zone,
    window_end timestamp with time zone,
    _state bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_17 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_19 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_21 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_23 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_25 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.keyed_27 (
    key bytea NOT NULL,
    value bytea,
    event_timer bigint,
    clock_timer bigint,
    tag bytea
)
WITH (fillfactor='70');
CREATE TABLE hexline.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now()
);
CREATE TABLE hexline.outbox (
    connector text NOT NULL,
    sequence bigint NOT NULL,
    token bigint NOT NULL,
    messages bytea
);
CREATE TABLE hexline.positions (
    connector text NOT NULL,
    topic text NOT NULL,
    partition integer NOT NULL,
    "position" json,
    stream_time_ms bigint,
    idle_until timestamp with time zone,
    caught_up boolean NOT NULL,
    is_active boolean DEFAULT true NOT NULL
)
WITH (fillfactor='20');
ALTER TABLE hexline.progress ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME hexline.progress_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE hexline.readers (
    connector text NOT NULL,
    worker text NOT NULL,
    is_reading boolean DEFAULT false NOT NULL,
    alive_until timestamp with time zone NOT NULL
);
CREATE TABLE hexline.relays (
    connector text NOT NULL,
    holder text NOT NULL,
    held_until timestamp with time zone NOT NULL
);
CREATE TABLE hexline.steps_15 (
    key bytea NOT NULL,
    step bytea
);
CREATE TABLE hexline.waiting_17 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_17 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.waiting_19 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_19 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.waiting_21 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_21 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.waiting_23 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_23 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.waiting_25 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_25 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.waiting_27 (
    first bytea NOT NULL,
    last bytea NOT NULL,
    records bytea NOT NULL
);
ALTER TABLE ONLY hexline.waiting_27 ALTER COLUMN records SET STORAGE EXTERNAL;
CREATE TABLE hexline.windows_13 (
    window_start timestamp with time zone,
    window_end timestamp with time zone,
    _state bytea
)
WITH (fillfactor='70');
CREATE UNLOGGED TABLE hexline.workers (
    id text NOT NULL,
    seen_at timestamp with time zone NOT NULL,
    accounts json NOT NULL
);
CREATE TABLE public.as_of (
    "time" timestamp with time zone,
    other timestamp with time zone
);
COMMENT ON COLUMN public.as_of.other IS 'hexline: typed from its values';
CREATE TABLE public.cells (
    window_start timestamp with time zone,
    window_end timestamp with time zone,
    cell text,
    lon double precision,
    lat double precision,
    geom public.geometry(Polygon,4326),
    n bigint,
    sum bigint,
    avg double precision,
    min bigint,
    spread numeric,
    first bigint,
    lag bigint,
    max_by text,
    kinds bigint,
    array_agg bigint[],
    top_k bigint[],
    approx_count_distinct bigint,
    approx_percentile double precision,
    _state bytea
)
WITH (fillfactor='70');
COMMENT ON COLUMN public.cells.sum IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.min IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.first IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.lag IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.max_by IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.array_agg IS 'hexline: typed from its values';
COMMENT ON COLUMN public.cells.top_k IS 'hexline: typed from its values';
CREATE TABLE public.fenced (
    geom public.geometry(Geometry,4326),
    van text,
    event_time timestamp with time zone,
    event text,
    fence text,
    entered_at timestamp with time zone
);
COMMENT ON COLUMN public.fenced.van IS 'hexline: typed from its values';
COMMENT ON COLUMN public.fenced.event_time IS 'hexline: typed from its values';
COMMENT ON COLUMN public.fenced.event IS 'hexline: typed from its values';
COMMENT ON COLUMN public.fenced.fence IS 'hexline: typed from its values';
COMMENT ON COLUMN public.fenced.entered_at IS 'hexline: typed from its values';
CREATE TABLE public.history (
    valid_from timestamp with time zone,
    valid_to timestamp with time zone,
    van text,
    count bigint
)
WITH (fillfactor='70');
COMMENT ON COLUMN public.history.van IS 'hexline: typed from its values';
CREATE TABLE public.once (
    "time" bigint,
    van text,
    v bigint,
    lon double precision,
    lat bigint
);
COMMENT ON COLUMN public.once."time" IS 'hexline: typed from its values';
COMMENT ON COLUMN public.once.van IS 'hexline: typed from its values';
COMMENT ON COLUMN public.once.v IS 'hexline: typed from its values';
COMMENT ON COLUMN public.once.lon IS 'hexline: typed from its values';
COMMENT ON COLUMN public.once.lat IS 'hexline: typed from its values';
CREATE TABLE public.paired (
    "time" timestamp with time zone,
    other timestamp with time zone
);
COMMENT ON COLUMN public.paired.other IS 'hexline: typed from its values';
CREATE TABLE public.plain (
    "time" bigint,
    van text,
    v bigint,
    lon double precision,
    lat bigint
);
COMMENT ON COLUMN public.plain."time" IS 'hexline: typed from its values';
COMMENT ON COLUMN public.plain.van IS 'hexline: typed from its values';
COMMENT ON COLUMN public.plain.v IS 'hexline: typed from its values';
COMMENT ON COLUMN public.plain.lon IS 'hexline: typed from its values';
COMMENT ON COLUMN public.plain.lat IS 'hexline: typed from its values';
CREATE TABLE public.pushed (
    _all boolean,
    total bigint
)
WITH (fillfactor='70');
COMMENT ON COLUMN public.pushed.total IS 'hexline: typed from its values';
CREATE TABLE public.sessions (
    window_start timestamp with time zone,
    window_end timestamp with time zone,
    count bigint
);
CREATE TABLE public.sliding (
    window_start timestamp with time zone,
    window_end timestamp with time zone,
    count bigint
)
WITH (fillfactor='70');
CREATE TABLE public.topic (
    _all boolean,
    total bigint
)
WITH (fillfactor='70');
COMMENT ON COLUMN public.topic.total IS 'hexline: typed from its values';
CREATE TABLE public.trips (
    geom public.geometry(Geometry,4326),
    van text,
    trip_start timestamp with time zone,
    trip_end timestamp with time zone,
    points bigint,
    distance_m double precision,
    top_speed_kmh double precision,
    start_lon double precision,
    start_lat double precision,
    end_lon double precision,
    end_lat double precision
);
COMMENT ON COLUMN public.trips.van IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.trip_start IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.trip_end IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.points IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.distance_m IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.top_speed_kmh IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.start_lon IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.start_lat IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.end_lon IS 'hexline: typed from its values';
COMMENT ON COLUMN public.trips.end_lat IS 'hexline: typed from its values';
CREATE TABLE public.visits (
    geom public.geometry(Geometry,4326),
    van text,
    visit_start timestamp with time zone,
    visit_end timestamp with time zone,
    points bigint,
    parked boolean,
    lon double precision,
    lat double precision,
    place bigint,
    place_visits bigint
);
COMMENT ON COLUMN public.visits.van IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.visit_start IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.visit_end IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.points IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.parked IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.lon IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.lat IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.place IS 'hexline: typed from its values';
COMMENT ON COLUMN public.visits.place_visits IS 'hexline: typed from its values';
INSERT INTO hexline.connectors VALUES ('topic', '{"aggregates":"sum(v) AS total","connector.class":"PostgresSink","name":"topic","table.name.format":"topic","topics":"test-5026b5a73f2c75e8"}', 'STOPPED', 3);
INSERT INTO hexline.connectors VALUES ('pushed', '{"aggregates":"sum(v) AS total","connector.class":"PostgresSink","name":"pushed","source.class":"HttpPush","table.name.format":"pushed"}', 'PAUSED', 4);
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (1, 'plain', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1160', 7725409929952532381, '2026-12-31 10:28:11.540246+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (2, 'cells', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1163', 7725409929952532381, '2026-12-31 10:28:12.511883+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (3, 'sliding', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1165', 7725409929952532381, '2026-12-31 10:28:12.979758+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (4, 'sessions', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1167', 7725409929952532381, '2026-12-31 10:28:13.50336+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (5, 'history', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1169', 7725409929952532381, '2026-12-31 10:28:14.191605+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (6, 'as_of', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'joins.o:events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1171', 7725409929952532381, '2026-12-31 10:28:14.755577+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (7, 'as_of', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1172', 7725409929952532381, '2026-12-31 10:28:14.888796+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (8, 'paired', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1174', 7725409929952532381, '2026-12-31 10:28:15.505079+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (9, 'paired', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'joins.o:events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1175', 7725409929952532381, '2026-12-31 10:28:15.603888+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (10, 'once', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1177', 7725409929952532381, '2026-12-31 10:28:16.206321+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (11, 'fenced', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1179', 7725409929952532381, '2026-12-31 10:28:16.890481+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (12, 'trips', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1181', 7725409929952532381, '2026-12-31 10:28:17.386278+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (13, 'visits', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1183', 7725409929952532381, '2026-12-31 10:28:17.88503+00');
INSERT INTO hexline.dead_letters OVERRIDING SYSTEM VALUE VALUES (14, 'sent', 'bad', 'field time: "never" is not a time in any known spelling. Set time.format to a pattern such as %d/%m/%Y %H:%M.', 'events.csv', 0, 5, NULL, NULL, '\x6e657665722c76312c31302c342e303233343337352c3532', NULL, false, '1185', 7725409929952532381, '2026-12-31 10:28:18.198987+00');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:13:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:14:20+00', '2023-11-14 22:14:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:15:20+00', '2023-11-14 22:15:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:17:20+00', '2023-11-14 22:17:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:18:20+00', '2023-11-14 22:18:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:19:20+00', '2023-11-14 22:19:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:20:20+00', '2023-11-14 22:20:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:21:20+00', '2023-11-14 22:21:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:22:20+00', '2023-11-14 22:22:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:43:20+00', '2023-11-14 22:43:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:44:20+00', '2023-11-14 22:44:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:45:20+00', '2023-11-14 22:45:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:46:20+00', '2023-11-14 22:46:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:47:20+00', '2023-11-14 22:47:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:48:20+00', '2023-11-14 22:48:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:49:20+00', '2023-11-14 22:49:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:50:20+00', '2023-11-14 22:50:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:51:20+00', '2023-11-14 22:51:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 22:52:20+00', '2023-11-14 22:52:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 23:13:20+00', '2023-11-14 23:13:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 23:14:20+00', '2023-11-14 23:14:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 23:15:20+00', '2023-11-14 23:15:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 23:16:20+00', '2023-11-14 23:16:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.instants_11 VALUES ('2023-11-14 23:17:20+00', '2023-11-14 23:17:20+00', '\x010e09000000030100000000000000');
INSERT INTO hexline.keyed_17 VALUES ('\x10000130', '\x010800000000090099fb86240a0600010f6b000000060400000074696d65070a00000031373030303031383630060300000076616e0702000000763106010000007603000000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d65090099fb86240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000131', '\x0108000000000900d197a3240a0600010f6b000000060400000074696d65070a00000031373030303032333430060300000076616e0702000000763106010000007603010000000000000006030000006c6f6e04000000000088104006030000006c617403340000000000000006050000005f74696d650900d197a3240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000132', '\x01080000000009003cdd98240a0600010f6b000000060400000074696d65070a00000031373030303032313630060300000076616e0702000000763006010000007603020000000000000006030000006c6f6e04000000000070104006030000006c617403340000000000000006050000005f74696d6509003cdd98240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000133', '\x0108000000000900a7228e240a0600010f6b000000060400000074696d65070a00000031373030303031393830060300000076616e0702000000763106010000007603030000000000000006030000006c6f6e04000000000058104006030000006c617403340000000000000006050000005f74696d650900a7228e240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000134', '\x0108000000000900126883240a0600010f6b000000060400000074696d65070a00000031373030303031383030060300000076616e0702000000763006010000007603040000000000000006030000006c6f6e04000000000040104006030000006c617403340000000000000006050000005f74696d650900126883240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000135', '\x01080000000009004a04a0240a0600010f6b000000060400000074696d65070a00000031373030303032323830060300000076616e0702000000763006010000007603050000000000000006030000006c6f6e04000000000080104006030000006c617403340000000000000006050000005f74696d6509004a04a0240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000136', '\x0108000000000900b54995240a0600010f6b000000060400000074696d65070a00000031373030303032313030060300000076616e0702000000763106010000007603060000000000000006030000006c6f6e04000000000068104006030000006c617403340000000000000006050000005f74696d650900b54995240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000137', '\x0108000000000900208f8a240a0600010f6b000000060400000074696d65070a00000031373030303031393230060300000076616e0702000000763006010000007603070000000000000006030000006c6f6e04000000000050104006030000006c617403340000000000000006050000005f74696d650900208f8a240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000138', '\x0108000000000900ff4d38240a0600010f6b000000060400000074696d65070a00000031373030303030353430060300000076616e0702000000763106010000007603080000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d650900ff4d38240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x10000139', '\x0108000000000900c3709c240a0600010f6b000000060400000074696d65070a00000031373030303032323230060300000076616e0702000000763106010000007603090000000000000006030000006c6f6e04000000000078104006030000006c617403340000000000000006050000005f74696d650900c3709c240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_17 VALUES ('\x1000023130', '\x01080000000009002eb691240a0600010f6b000000060400000074696d65070a00000031373030303032303430060300000076616e07020000007630060100000076030a0000000000000006030000006c6f6e04000000000060104006030000006c617403340000000000000006050000005f74696d6509002eb691240a0600', NULL, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000130', '\x0108000000000900401e18240a0600020f6b000000060400000074696d65070a00000031373030303030303030060300000076616e0702000000763006010000007603000000000000000006030000006c6f6e04000000000000104006030000006c617403340000000000000006050000005f74696d650900401e18240a06000800000000090099fb86240a0600020f6b000000060400000074696d65070a00000031373030303031383630060300000076616e0702000000763106010000007603000000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d65090099fb86240a0600', 1700003600000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000131', '\x010800000000090078ba34240a0600020f6b000000060400000074696d65070a00000031373030303030343830060300000076616e0702000000763006010000007603010000000000000006030000006c6f6e04000000000040104006030000006c617403340000000000000006050000005f74696d65090078ba34240a060008000000000900d197a3240a0600020f6b000000060400000074696d65070a00000031373030303032333430060300000076616e0702000000763106010000007603010000000000000006030000006c6f6e04000000000088104006030000006c617403340000000000000006050000005f74696d650900d197a3240a0600', 1700004080000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000132', '\x0108000000000900e3ff29240a0600020f6b000000060400000074696d65070a00000031373030303030333030060300000076616e0702000000763106010000007603020000000000000006030000006c6f6e04000000000028104006030000006c617403340000000000000006050000005f74696d650900e3ff29240a0600080000000009003cdd98240a0600020f6b000000060400000074696d65070a00000031373030303032313630060300000076616e0702000000763006010000007603020000000000000006030000006c6f6e04000000000070104006030000006c617403340000000000000006050000005f74696d6509003cdd98240a0600', 1700003900000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000133', '\x01080000000009004e451f240a0600020f6b000000060400000074696d65070a00000031373030303030313230060300000076616e0702000000763006010000007603030000000000000006030000006c6f6e04000000000010104006030000006c617403340000000000000006050000005f74696d6509004e451f240a060008000000000900a7228e240a0600020f6b000000060400000074696d65070a00000031373030303031393830060300000076616e0702000000763106010000007603030000000000000006030000006c6f6e04000000000058104006030000006c617403340000000000000006050000005f74696d650900a7228e240a0600', 1700003720000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000134', '\x0108000000000900126883240a0600020f6b000000060400000074696d65070a00000031373030303031383030060300000076616e0702000000763006010000007603040000000000000006030000006c6f6e04000000000040104006030000006c617403340000000000000006050000005f74696d650900126883240a0600', 1700005400000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000135', '\x0108000000000900f12631240a0600020f6b000000060400000074696d65070a00000031373030303030343230060300000076616e0702000000763106010000007603050000000000000006030000006c6f6e04000000000038104006030000006c617403340000000000000006050000005f74696d650900f12631240a0600080000000009004a04a0240a0600020f6b000000060400000074696d65070a00000031373030303032323830060300000076616e0702000000763006010000007603050000000000000006030000006c6f6e04000000000080104006030000006c617403340000000000000006050000005f74696d6509004a04a0240a0600', 1700004020000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000136', '\x01080000000009005c6c26240a0600020f6b000000060400000074696d65070a00000031373030303030323430060300000076616e0702000000763006010000007603060000000000000006030000006c6f6e04000000000020104006030000006c617403340000000000000006050000005f74696d6509005c6c26240a060008000000000900b54995240a0600020f6b000000060400000074696d65070a00000031373030303032313030060300000076616e0702000000763106010000007603060000000000000006030000006c6f6e04000000000068104006030000006c617403340000000000000006050000005f74696d650900b54995240a0600', 1700003840000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000137', '\x0108000000000900c7b11b240a0600020f6b000000060400000074696d65070a00000031373030303030303630060300000076616e0702000000763106010000007603070000000000000006030000006c6f6e04000000000008104006030000006c617403340000000000000006050000005f74696d650900c7b11b240a060008000000000900208f8a240a0600020f6b000000060400000074696d65070a00000031373030303031393230060300000076616e0702000000763006010000007603070000000000000006030000006c6f6e04000000000050104006030000006c617403340000000000000006050000005f74696d650900208f8a240a0600', 1700003660000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000138', '\x0108000000000900ff4d38240a0600020f6b000000060400000074696d65070a00000031373030303030353430060300000076616e0702000000763106010000007603080000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d650900ff4d38240a0600', 1700004140000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x10000139', '\x01080000000009006a932d240a0600020f6b000000060400000074696d65070a00000031373030303030333630060300000076616e0702000000763006010000007603090000000000000006030000006c6f6e04000000000030104006030000006c617403340000000000000006050000005f74696d6509006a932d240a060008000000000900c3709c240a0600020f6b000000060400000074696d65070a00000031373030303032323230060300000076616e0702000000763106010000007603090000000000000006030000006c6f6e04000000000078104006030000006c617403340000000000000006050000005f74696d650900c3709c240a0600', 1700003960000000, NULL, NULL);
INSERT INTO hexline.keyed_19 VALUES ('\x1000023130', '\x01080000000009002eb691240a0600020f6b000000060400000074696d65070a00000031373030303032303430060300000076616e07020000007630060100000076030a0000000000000006030000006c6f6e04000000000060104006030000006c617403340000000000000006050000005f74696d6509002eb691240a0600', 1700005640000000, NULL, NULL);
INSERT INTO hexline.keyed_21 VALUES ('\x00000134', '\x010e000000000900cd5624250a06000002', 1700004500000000, NULL, NULL);
INSERT INTO hexline.keyed_21 VALUES ('\x0000023130', '\x010e000000000900e9a432250a06000002', 1700004740000000, NULL, NULL);
INSERT INTO hexline.keyed_23 VALUES ('\x0100027631', '\x010e070000000602000000763100000d190000000101000020e610000000000000008810400000000000004a400601000000660900f12631240a060002', NULL, NULL, NULL);
INSERT INTO hexline.keyed_23 VALUES ('\x0100027630', '\x010e070000000602000000763000000d190000000101000020e610000000000000008010400000000000004a40060100000066090078ba34240a060002', NULL, NULL, NULL);
INSERT INTO hexline.keyed_27 VALUES ('\x0100027630', '\x010e07000000060200000076300900aadbbd380a0600000301000000000000000301000000000000000301000000000000000301000000000000000300126883240a0600040000000000401040040000000000004a4003004a04a0240a0600040000000000801040040000000000004a4003004a04a0240a0600040000000000801040040000000000004a4003000000000000000003004a04a0240a0600030100000000000000030000000000000000030000000000000000040000000000000000040000000000000000', 1700088680000000, NULL, NULL);
INSERT INTO hexline.keyed_27 VALUES ('\x0100027631', '\x010e07000000060200000076310900316fc1380a060000030100000000000000030100000000000000030100000000000000030100000000000000030099fb86240a0600040000000000481040040000000000004a400300d197a3240a0600040000000000881040040000000000004a400300d197a3240a0600040000000000881040040000000000004a400300000000000000000300d197a3240a0600030100000000000000030000000000000000030000000000000000040000000000000000040000000000000000', 1700088740000000, NULL, NULL);
INSERT INTO hexline.migrations VALUES (1, '2026-12-31 10:28:09.74329+00');
INSERT INTO hexline.outbox VALUES ('sent', 1, -3361866652212130883, '\x030100000000000000000008350000007b2274696d65223a313730303030303030302c2276616e223a227630222c2276223a302c226c6f6e223a342c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030303036302c2276616e223a227631222c2276223a372c226c6f6e223a342e303037383132352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030303132302c2276616e223a227630222c2276223a332c226c6f6e223a342e3031353632352c226c6174223a35327d00000000083b0000007b2274696d65223a313730303030303234302c2276616e223a227630222c2276223a362c226c6f6e223a342e30333132352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030303330302c2276616e223a227631222c2276223a322c226c6f6e223a342e303339303632352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030303336302c2276616e223a227630222c2276223a392c226c6f6e223a342e3034363837352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030303432302c2276616e223a227631222c2276223a352c226c6f6e223a342e303534363837352c226c6174223a35327d00000000083a0000007b2274696d65223a313730303030303438302c2276616e223a227630222c2276223a312c226c6f6e223a342e303632352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030303534302c2276616e223a227631222c2276223a382c226c6f6e223a342e303730333132352c226c6174223a35327d00000000083a0000007b2274696d65223a313730303030313830302c2276616e223a227630222c2276223a342c226c6f6e223a342e303632352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030313836302c2276616e223a227631222c2276223a302c226c6f6e223a342e303730333132352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030313932302c2276616e223a227630222c2276223a372c226c6f6e223a342e3037383132352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030313938302c2276616e223a227631222c2276223a332c226c6f6e223a342e303835393337352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030323034302c2276616e223a227630222c2276223a31302c226c6f6e223a342e30393337352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030323130302c2276616e223a227631222c2276223a362c226c6f6e223a342e313031353632352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030323136302c2276616e223a227630222c2276223a322c226c6f6e223a342e3130393337352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030323232302c2276616e223a227631222c2276223a392c226c6f6e223a342e313137313837352c226c6174223a35327d0000000008390000007b2274696d65223a313730303030323238302c2276616e223a227630222c2276223a352c226c6f6e223a342e3132352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030323334302c2276616e223a227631222c2276223a312c226c6f6e223a342e313332383132352c226c6174223a35327d0000000008390000007b2274696d65223a313730303030333630302c2276616e223a227630222c2276223a382c226c6f6e223a342e3132352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030333636302c2276616e223a227631222c2276223a342c226c6f6e223a342e313332383132352c226c6174223a35327d00000000083c0000007b2274696d65223a313730303030333732302c2276616e223a227630222c2276223a302c226c6f6e223a342e3134303632352c226c6174223a35327d00000000083d0000007b2274696d65223a313730303030333738302c2276616e223a227631222c2276223a372c226c6f6e223a342e313438343337352c226c6174223a35327d00000000083b0000007b2274696d65223a313730303030333834302c2276616e223a227630222c2276223a332c226c6f6e223a342e31353632352c226c6174223a35327d0000');
INSERT INTO hexline.positions VALUES ('topic', 'test-5026b5a73f2c75e8', 0, '{"version":1,"offset":3,"first":0,"topic_id":"787defb509334a1cbd30dbad87194ed5"}', 1798712890070, NULL, true, true);
INSERT INTO hexline.positions VALUES ('pushed', 'pushed', 32689822, '{"version":1,"records":1,"writer":685684921}', 1798712890979, NULL, true, true);
INSERT INTO hexline.positions VALUES ('plain', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('cells', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('sliding', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('sessions', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('history', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('as_of', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('as_of', 'joins.o:events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, '2026-12-31 10:28:19.912447+00', true, true);
INSERT INTO hexline.positions VALUES ('paired', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('paired', 'joins.o:events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('once', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('fenced', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('trips', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('visits', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.positions VALUES ('sent', 'events.csv', 0, '{"version":1,"bytes":708,"line":27,"hash":"7e26ddba409b3947","dialect":{"overrides":{"format":null,"encoding":null,"separator":null,"header_line":null,"decimal":null,"records":null},"encoding":"UTF-8","first_byte":19,"first_line":2,"csv":{"separator":44,"columns":[{"heading":"time","cells":"untyped"},{"heading":"van","cells":"untyped"},{"heading":"v","cells":{"numbers":{"mark":"point","has_fractions":false}}},{"heading":"lon","cells":{"numbers":{"mark":"point","has_fractions":true}}},{"heading":"lat","cells":{"numbers":{"mark":"point","has_fractions":false}}}],"width":5,"is_day_first":null},"json":{"depth":null,"has_features":false}}}', 1700003840000, NULL, true, true);
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('topic', 1, 0, 6339688812711143349, -5487178583227644919, 1768841822512004271, '{"aggregates":"sum(v) AS total","topics":"test-5026b5a73f2c75e8"}', true, 'public.topic', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712890328, NULL, NULL, 3, 0, 0, 0, 0, 3, '2026-12-31 10:28:10.812078+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('pushed', 3, 0, 741544487471597285, 8625648343469883615, 6858273666186968338, '{"aggregates":"sum(v) AS total","source.class":"HttpPush"}', true, 'public.pushed', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712890424, NULL, NULL, 1, 0, 0, 0, 0, 1, '2026-12-31 10:28:10.997757+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('cells', 9, 0, 8413465384838236560, 7090805537802868109, 2477663383958056694, '{"aggregates":"count(*) AS n, sum(v), avg(v), min(v), round(stddev(v)::numeric, 6) AS spread, first(v), lag(v), max_by(van, v), count(DISTINCT v) AS kinds, array_agg(v), top_k(v, 2), approx_count_distinct(v), approx_percentile(v, 0.5)","grid.radius":"1","grid.type":"hexbin","location.lat":"lat","location.lon":"lon","source.class":"FileSource","source.path":"events.csv","time.field":"time","window.size":"1d","window.type":"tumbling"}', true, 'public.cells', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712891809, NULL, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:12.573599+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('plain', 7, 0, 3308740592422111666, 6187142100853625213, -5509943066502323756, '{"source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.plain', true, false, true, '{"\"plain\"":["time","van","v","lon","lat"]}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712891376, NULL, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:11.579226+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('sessions', 13, 0, 6608127505477743440, -7438251249638757321, 2800269760557827538, '{"emit":"final","source.class":"FileSource","source.path":"events.csv","time.field":"time","window.gap":"15m","window.type":"session"}', true, 'public.sessions', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712893316, 1700002639999, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:13.527006+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('sliding', 11, 0, 983910306194091153, -7360944175752549518, -5337732330432000257, '{"source.class":"FileSource","source.path":"events.csv","time.field":"time","window.size":"30m","window.type":"sliding"}', true, 'public.sliding', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712892893, NULL, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:13.011026+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('as_of', 17, 0, 2230457090679571577, -4363018984572349886, 4380807828755520908, '{"joins":"o","joins.o.on":"v = o.v","joins.o.source.class":"FileSource","joins.o.source.path":"events.csv","joins.o.time.field":"time","joins.o.type":"table","select":"_time AS time, o._time AS other","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.as_of', true, false, true, '{"\"as_of\"":[]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":43},"arrivals":48,"last_time":1700003840000000,"held":10,"held_own":5,"held_bytes":6722,"has_state":true,"counters":{"join o":{"matched":19,"read":19,"unmatched":0}}}', 1798712894558, NULL, NULL, 43, 0, 0, 0, 2, 45, '2026-12-31 10:28:14.91294+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('history', 15, 0, 9051759049455535035, -6695073762345300557, 8501130819791139028, '{"group.by":"van","source.class":"FileSource","source.path":"events.csv","time.field":"time","timeline.output":"history","window.type":"timeline"}', true, 'public.history', true, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712893778, NULL, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:14.236853+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('paired', 19, 0, 8642290730561671512, -1425716956241983701, 3681080302358792794, '{"joins":"o","joins.o.before":"1h","joins.o.mode":"outer","joins.o.on":"v = o.v","joins.o.source.class":"FileSource","joins.o.source.path":"events.csv","joins.o.time.field":"time","joins.o.type":"stream","select":"_time AS time, o._time AS other","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.paired', true, false, true, '{"\"paired\"":[]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":19},"arrivals":48,"last_time":1700003840000000,"held":10,"held_own":5,"held_bytes":5632,"has_state":true,"counters":{"join o":{"matched":19,"read":19,"unmatched":0}}}', 1798712895261, NULL, NULL, 43, 0, 0, 0, 2, 45, '2026-12-31 10:28:15.646087+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('once', 21, 0, 8736040251859314654, -1260983034604962975, 7062523293607766713, '{"dedupe.by":"v","dedupe.within":"45m","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.once', true, false, true, '{"\"once\"":["time","van","v","lon","lat"]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":19},"arrivals":24,"last_time":1700003840000000,"held":5,"held_own":5,"held_bytes":1081,"has_state":true,"counters":{"dedupe":{"in":19,"out":11}}}', 1798712896009, NULL, NULL, 11, 8, 0, 0, 1, 20, '2026-12-31 10:28:16.302847+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('fenced', 23, 0, 5823131492858603779, 88340849499598208, -6895606208642360107, '{"location.lat":"lat","location.lon":"lon","processor":"geofence","processor.dwell":"30m","processor.key":"van","processor.regions":"fences.geojson","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.fenced', true, false, true, '{"\"fenced\"":["van","event_time","event","fence","entered_at"]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":19},"arrivals":24,"last_time":1700003840000000,"held":5,"held_own":5,"held_bytes":1041,"has_state":true,"counters":{"geofence":{"in":19,"out":4}}}', 1798712896669, NULL, NULL, 19, 0, 0, 0, 1, 20, '2026-12-31 10:28:17.005715+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('trips', 25, 0, 2183237469400838577, 3647946061344086420, 3944235492653790023, '{"location.lat":"lat","location.lon":"lon","processor":"trips","processor.gap":"15m","processor.key":"van","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.trips', true, false, true, '{"\"trips\"":["van","trip_start","trip_end","points","distance_m","top_speed_kmh","start_lon","start_lat","end_lon","end_lat"]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":19},"arrivals":24,"last_time":1700003840000000,"held":5,"held_own":5,"held_bytes":1041,"has_state":true,"counters":{"trips":{"in":19,"out":4}}}', 1798712897231, NULL, NULL, 19, 0, 0, 0, 1, 20, '2026-12-31 10:28:17.501407+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('visits', 27, 0, 4617802072393456470, -2270064543080736530, 4906281357617882171, '{"location.lat":"lat","location.lon":"lon","processor":"visits","processor.dwell":"15m","processor.key":"van","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'public.visits', true, false, true, '{"\"visits\"":["van","visit_start","visit_end","points","parked","lon","lat","place","place_visits"]}', NULL, '{"sealed_until":1700003539999,"done_until":1700003539999,"released":{"time":1700002340000000,"is_own":true,"partition":0,"offset":21,"stream":1103124548,"serial":19},"arrivals":24,"last_time":1700003840000000,"held":5,"held_own":5,"held_bytes":1041,"has_state":true,"counters":{"visits":{"in":19,"out":2}}}', 1798712897721, NULL, NULL, 19, 0, 0, 0, 1, 20, '2026-12-31 10:28:17.990613+00');
INSERT INTO hexline.progress OVERRIDING SYSTEM VALUE VALUES ('sent', 29, 0, 5025009980485298882, -8047781427972954103, -2332850849531564386, '{"path":"sent.jsonl","source.class":"FileSource","source.path":"events.csv","time.field":"time"}', false, 'path sent.jsonl', false, false, true, '{}', NULL, '{"sealed_until":null,"done_until":null,"released":null,"arrivals":0,"last_time":null,"held":0,"held_own":0,"held_bytes":0,"has_state":false,"counters":{}}', 1798712898161, NULL, NULL, 24, 0, 0, 0, 1, 25, '2026-12-31 10:28:18.228513+00');
INSERT INTO hexline.result_tables VALUES ('cells', 0, 'hexbin', '{}', false, '{"n": "sum", "min": "min", "sum": "sum"}');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a241bb1c700800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000301000000000000000300c7b11b240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a2429ffe300800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000302000000000000000300e3ff29240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a243126f100800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000303000000000000000300f12631240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a24384dff00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000304000000000000000300ff4d38240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a2486fb9900800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030500000000000000030099fb86240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a248e22a700800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000306000000000000000300a7228e240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a249549b500800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000307000000000000000300b54995240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a249c70c300800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000308000000000000000300c3709c240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a24a397d100800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000309000000000000000300d197a3240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a24f2456b00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030a0000000000000003006b45f2240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763180060a24f96c7900800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030b000000000000000300796cf9240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24181e4000800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000301000000000000000300401e18240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a241f454e00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e0900000003020000000000000003004e451f240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24266c5c00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e0900000003030000000000000003005c6c26240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a242d936a00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e0900000003040000000000000003006a932d240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a2434ba7800800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030500000000000000030078ba34240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a2483681200800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000306000000000000000300126883240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a248a8f2000800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e090000000307000000000000000300208f8a240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a2491b62e00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e0900000003080000000000000003002eb691240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a2498dd3c00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e0900000003090000000000000003003cdd98240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24a0044a00800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030a0000000000000003004a04a0240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24eeb1e400800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030b000000000000000300e4b1ee240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24f5d8f200800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030c000000000000000300f2d8f5240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.steps_15 VALUES ('\x000002763080060a24fd000000800000000000000080000000000000008000000000000000', '\x080f000000010e09000000030100000000000000080f000000010e09000000030d0000000000000003000000fd240a060003000000000000000003000000000000000003000000000000000003000000000000000001030000000000000000');
INSERT INTO hexline.waiting_17 VALUES ('\x80060a24181e4000800000000000000080000000000000008000000000000002800000007823b75f8000000000000001', '\x80060a24fd00000080000000000000008000000000000000800000000000001a800000007823b75f8000000000000018', '\x03010000000000000003000000000000000006120000006a6f696e732e6f3a6576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300401e18240a0600030000000000000000030000000000000000030200000000000000035fb72378000000000301000000000000000300000000000000000300401e18240a060003000000000000008003000000000000000003020000000000000000080400000010000130000e000000000e6b000000060400000074696d65070a00000031373030303030303030060300000076616e0702000000763006010000007603000000000000000006030000006c6f6e04000000000000104006030000006c617403340000000000000006050000005f74696d650900401e18240a06000300000000000000000300c7b11b240a0600030000000000000000030000000000000000030300000000000000035fb72378000000000302000000000000000300000000000000000300c7b11b240a0600030068e5cf8b01000003000000000000000003030000000000000000080400000010000137000e000000000e6b000000060400000074696d65070a00000031373030303030303630060300000076616e0702000000763106010000007603070000000000000006030000006c6f6e04000000000008104006030000006c617403340000000000000006050000005f74696d650900c7b11b240a060003000000000000000003004e451f240a0600030000000000000000030000000000000000030400000000000000035fb723780000000003030000000000000003000000000000000003004e451f240a0600036052e6cf8b01000003000000000000000003040000000000000000080400000010000133000e000000000e6b000000060400000074696d65070a00000031373030303030313230060300000076616e0702000000763006010000007603030000000000000006030000006c6f6e04000000000010104006030000006c617403340000000000000006050000005f74696d6509004e451f240a060003000000000000000003005c6c26240a0600030000000000000000030000000000000000030600000000000000035fb723780000000003040000000000000003000000000000000003005c6c26240a060003c03ce7cf8b01000003000000000000000003060000000000000000080400000010000136000e000000000e6b000000060400000074696d65070a00000031373030303030323430060300000076616e0702000000763006010000007603060000000000000006030000006c6f6e04000000000020104006030000006c617403340000000000000006050000005f74696d6509005c6c26240a06000300000000000000000300e3ff29240a0600030000000000000000030000000000000000030700000000000000035fb72378000000000305000000000000000300000000000000000300e3ff29240a0600038011e9cf8b01000003000000000000000003070000000000000000080400000010000132000e000000000e6b000000060400000074696d65070a00000031373030303030333030060300000076616e0702000000763106010000007603020000000000000006030000006c6f6e04000000000028104006030000006c617403340000000000000006050000005f74696d650900e3ff29240a060003000000000000000003006a932d240a0600030000000000000000030000000000000000030800000000000000035fb723780000000003060000000000000003000000000000000003006a932d240a060003e0fbe9cf8b01000003000000000000000003080000000000000000080400000010000139000e000000000e6b000000060400000074696d65070a00000031373030303030333630060300000076616e0702000000763006010000007603090000000000000006030000006c6f6e04000000000030104006030000006c617403340000000000000006050000005f74696d6509006a932d240a06000300000000000000000300f12631240a0600030000000000000000030000000000000000030900000000000000035fb72378000000000307000000000000000300000000000000000300f12631240a06000340e6eacf8b01000003000000000000000003090000000000000000080400000010000135000e000000000e6b000000060400000074696d65070a00000031373030303030343230060300000076616e0702000000763106010000007603050000000000000006030000006c6f6e04000000000038104006030000006c617403340000000000000006050000005f74696d650900f12631240a0600030000000000000000030078ba34240a0600030000000000000000030000000000000000030a00000000000000035fb7237800000000030800000000000000030000000000000000030078ba34240a060003a0d0ebcf8b010000030000000000000000030a0000000000000000080400000010000131000e000000000e6b000000060400000074696d65070a00000031373030303030343830060300000076616e0702000000763006010000007603010000000000000006030000006c6f6e04000000000040104006030000006c617403340000000000000006050000005f74696d65090078ba34240a06000300000000000000000300ff4d38240a0600030000000000000000030000000000000000030b00000000000000035fb72378000000000309000000000000000300000000000000000300ff4d38240a06000300bbeccf8b010000030000000000000000030b0000000000000000080400000010000138000e000000000e6b000000060400000074696d65070a00000031373030303030353430060300000076616e0702000000763106010000007603080000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d650900ff4d38240a06000300000000000000000300126883240a0600030000000000000000030000000000000000030c00000000000000035fb7237800000000030a000000000000000300000000000000000300126883240a06000360a5edcf8b010000030000000000000000030c0000000000000000080400000010000134000e000000000e6b000000060400000074696d65070a00000031373030303031383030060300000076616e0702000000763006010000007603040000000000000006030000006c6f6e04000000000040104006030000006c617403340000000000000006050000005f74696d650900126883240a0600030000000000000000030099fb86240a0600030000000000000000030000000000000000030d00000000000000035fb7237800000000030b00000000000000030000000000000000030099fb86240a06000340df00d08b010000030000000000000000030d0000000000000000080400000010000130000e000000000e6b000000060400000074696d65070a00000031373030303031383630060300000076616e0702000000763106010000007603000000000000000006030000006c6f6e04000000000048104006030000006c617403340000000000000006050000005f74696d65090099fb86240a06000300000000000000000300208f8a240a0600030000000000000000030000000000000000030e00000000000000035fb7237800000000030c000000000000000300000000000000000300208f8a240a060003a0c901d08b010000030000000000000000030e0000000000000000080400000010000137000e000000000e6b000000060400000074696d65070a00000031373030303031393230060300000076616e0702000000763006010000007603070000000000000006030000006c6f6e04000000000050104006030000006c617403340000000000000006050000005f74696d650900208f8a240a06000300000000000000000300a7228e240a0600030000000000000000030000000000000000030f00000000000000035fb7237800000000030d000000000000000300000000000000000300a7228e240a06000300b402d08b010000030000000000000000030f0000000000000000080400000010000133000e000000000e6b000000060400000074696d65070a00000031373030303031393830060300000076616e0702000000763106010000007603030000000000000006030000006c6f6e04000000000058104006030000006c617403340000000000000006050000005f74696d650900a7228e240a060003000000000000000003002eb691240a0600030000000000000000030000000000000000031000000000000000035fb7237800000000030e0000000000000003000000000000000003002eb691240a060003609e03d08b0100000300000000000000000310000000000000000008050000001000023130000e000000000e6b000000060400000074696d65070a00000031373030303032303430060300000076616e07020000007630060100000076030a0000000000000006030000006c6f6e04000000000060104006030000006c617403340000000000000006050000005f74696d6509002eb691240a06000300000000000000000300b54995240a0600030000000000000000030000000000000000031100000000000000035fb7237800000000030f000000000000000300000000000000000300b54995240a060003c08804d08b01000003000000000000000003110000000000000000080400000010000136000e000000000e6b000000060400000074696d65070a00000031373030303032313030060300000076616e0702000000763106010000007603060000000000000006030000006c6f6e04000000000068104006030000006c617403340000000000000006050000005f74696d650900b54995240a060003000000000000000003003cdd98240a0600030000000000000000030000000000000000031200000000000000035fb723780000000003100000000000000003000000000000000003003cdd98240a060003207305d08b01000003000000000000000003120000000000000000080400000010000132000e000000000e6b000000060400000074696d65070a00000031373030303032313630060300000076616e0702000000763006010000007603020000000000000006030000006c6f6e04000000000070104006030000006c617403340000000000000006050000005f74696d6509003cdd98240a06000300000000000000000300c3709c240a0600030000000000000000030000000000000000031300000000000000035fb72378000000000311000000000000000300000000000000000300c3709c240a060003805d06d08b01000003000000000000000003130000000000000000080400000010000139000e000000000e6b000000060400000074696d65070a00000031373030303032323230060300000076616e0702000000763106010000007603090000000000000006030000006c6f6e04000000000078104006030000006c617403340000000000000006050000005f74696d650900c3709c240a060003000000000000000003004a04a0240a0600030000000000000000030000000000000000031400000000000000035fb723780000000003120000000000000003000000000000000003004a04a0240a060003e04707d08b01000003000000000000000003140000000000000000080400000010000135000e000000000e6b000000060400000074696d65070a00000031373030303032323830060300000076616e0702000000763006010000007603050000000000000006030000006c6f6e04000000000080104006030000006c617403340000000000000006050000005f74696d6509004a04a0240a06000300000000000000000300d197a3240a0600030000000000000000030000000000000000031500000000000000035fb72378000000000313000000000000000300000000000000000300d197a3240a060003403208d08b01000003000000000000000003150000000000000000080400000010000131000e000000000e6b000000060400000074696d65070a00000031373030303032333430060300000076616e0702000000763106010000007603010000000000000006030000006c6f6e04000000000088104006030000006c617403340000000000000006050000005f74696d650900d197a3240a06000300000000000000000300e4b1ee240a0600030000000000000000030000000000000000031600000000000000035fb72378000000000314000000000000000300000000000000000300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000080400000010000138000e000000000e6b000000060400000074696d65070a00000031373030303033363030060300000076616e0702000000763006010000007603080000000000000006030000006c6f6e04000000000080104006030000006c617403340000000000000006050000005f74696d650900e4b1ee240a060003000000000000000003006b45f2240a0600030000000000000000030000000000000000031700000000000000035fb723780000000003150000000000000003000000000000000003006b45f2240a06000380561cd08b01000003000000000000000003170000000000000000080400000010000134000e000000000e6b000000060400000074696d65070a00000031373030303033363630060300000076616e0702000000763106010000007603040000000000000006030000006c6f6e04000000000088104006030000006c617403340000000000000006050000005f74696d6509006b45f2240a06000300000000000000000300f2d8f5240a0600030000000000000000030000000000000000031800000000000000035fb72378000000000316000000000000000300000000000000000300f2d8f5240a060003e0401dd08b01000003000000000000000003180000000000000000080400000010000130000e000000000e6b000000060400000074696d65070a00000031373030303033373230060300000076616e0702000000763006010000007603000000000000000006030000006c6f6e04000000000090104006030000006c617403340000000000000006050000005f74696d650900f2d8f5240a06000300000000000000000300796cf9240a0600030000000000000000030000000000000000031900000000000000035fb72378000000000317000000000000000300000000000000000300796cf9240a060003402b1ed08b01000003000000000000000003190000000000000000080400000010000137000e000000000e6b000000060400000074696d65070a00000031373030303033373830060300000076616e0702000000763106010000007603070000000000000006030000006c6f6e04000000000098104006030000006c617403340000000000000006050000005f74696d650900796cf9240a060003000000000000000003000000fd240a0600030000000000000000030000000000000000031a00000000000000035fb723780000000003180000000000000003000000000000000003000000fd240a060003a0151fd08b010000030000000000000000031a0000000000000000080400000010000133000e000000000e6b000000060400000074696d65070a00000031373030303033383430060300000076616e0702000000763006010000007603030000000000000006030000006c6f6e040000000000a0104006030000006c617403340000000000000006050000005f74696d6509000000fd240a0600');
INSERT INTO hexline.waiting_17 VALUES ('\x80060a24eeb1e4008000000000000001800000000000000080000000000000168000000041c05844800000000000002c', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000030', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c04100000000032c0000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e1b000000070a0000003137303030303336303000030800000000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c04100000000032d0000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e1b000000070a000000313730303030333636300003040000000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c04100000000032e0000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e1b000000070a000000313730303030333732300003000000000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c04100000000032f0000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e1b000000070a0000003137303030303337383000030700000000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003300000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e1b000000070a00000031373030303033383430000303000000000000000000');
INSERT INTO hexline.waiting_19 VALUES ('\x80060a24181e40008000000000000001800000000000000080000000000000028000000041c058448000000000000001', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000018', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300401e18240a0600030100000000000000030000000000000000030200000000000000034458c0410000000003010000000000000003ffffffffffffffff0300401e18240a060003000000000000008003000000000000000003020000000000000000000814000000313730303030303030302c76302c302c342c35320e000000000e1b000000070a000000313730303030303030300003000000000000000000000300000000000000000300c7b11b240a0600030100000000000000030000000000000000030300000000000000034458c0410000000003020000000000000003ffffffffffffffff0300c7b11b240a0600030068e5cf8b0100000300000000000000000303000000000000000000081c000000313730303030303036302c76312c372c342e303037383132352c35320e000000000e1b000000070a0000003137303030303030363000030700000000000000000003000000000000000003004e451f240a0600030100000000000000030000000000000000030400000000000000034458c0410000000003030000000000000003ffffffffffffffff03004e451f240a0600036052e6cf8b0100000300000000000000000304000000000000000000081b000000313730303030303132302c76302c332c342e3031353632352c35320e000000000e1b000000070a0000003137303030303031323000030300000000000000000003000000000000000003005c6c26240a0600030100000000000000030000000000000000030600000000000000034458c0410000000003040000000000000003ffffffffffffffff03005c6c26240a060003c03ce7cf8b0100000300000000000000000306000000000000000000081a000000313730303030303234302c76302c362c342e30333132352c35320e000000000e1b000000070a000000313730303030303234300003060000000000000000000300000000000000000300e3ff29240a0600030100000000000000030000000000000000030700000000000000034458c0410000000003050000000000000003ffffffffffffffff0300e3ff29240a0600038011e9cf8b0100000300000000000000000307000000000000000000081c000000313730303030303330302c76312c322c342e303339303632352c35320e000000000e1b000000070a0000003137303030303033303000030200000000000000000003000000000000000003006a932d240a0600030100000000000000030000000000000000030800000000000000034458c0410000000003060000000000000003ffffffffffffffff03006a932d240a060003e0fbe9cf8b0100000300000000000000000308000000000000000000081b000000313730303030303336302c76302c392c342e3034363837352c35320e000000000e1b000000070a000000313730303030303336300003090000000000000000000300000000000000000300f12631240a0600030100000000000000030000000000000000030900000000000000034458c0410000000003070000000000000003ffffffffffffffff0300f12631240a06000340e6eacf8b0100000300000000000000000309000000000000000000081c000000313730303030303432302c76312c352c342e303534363837352c35320e000000000e1b000000070a00000031373030303030343230000305000000000000000000030000000000000000030078ba34240a0600030100000000000000030000000000000000030a00000000000000034458c0410000000003080000000000000003ffffffffffffffff030078ba34240a060003a0d0ebcf8b010000030000000000000000030a0000000000000000000819000000313730303030303438302c76302c312c342e303632352c35320e000000000e1b000000070a000000313730303030303438300003010000000000000000000300000000000000000300ff4d38240a0600030100000000000000030000000000000000030b00000000000000034458c0410000000003090000000000000003ffffffffffffffff0300ff4d38240a06000300bbeccf8b010000030000000000000000030b000000000000000000081c000000313730303030303534302c76312c382c342e303730333132352c35320e000000000e1b000000070a000000313730303030303534300003080000000000000000000300000000000000000300126883240a0600030100000000000000030000000000000000030c00000000000000034458c04100000000030a0000000000000003ffffffffffffffff0300126883240a06000360a5edcf8b010000030000000000000000030c0000000000000000000819000000313730303030313830302c76302c342c342e303632352c35320e000000000e1b000000070a00000031373030303031383030000304000000000000000000030000000000000000030099fb86240a0600030100000000000000030000000000000000030d00000000000000034458c04100000000030b0000000000000003ffffffffffffffff030099fb86240a06000340df00d08b010000030000000000000000030d000000000000000000081c000000313730303030313836302c76312c302c342e303730333132352c35320e000000000e1b000000070a000000313730303030313836300003000000000000000000000300000000000000000300208f8a240a0600030100000000000000030000000000000000030e00000000000000034458c04100000000030c0000000000000003ffffffffffffffff0300208f8a240a060003a0c901d08b010000030000000000000000030e000000000000000000081b000000313730303030313932302c76302c372c342e3037383132352c35320e000000000e1b000000070a000000313730303030313932300003070000000000000000000300000000000000000300a7228e240a0600030100000000000000030000000000000000030f00000000000000034458c04100000000030d0000000000000003ffffffffffffffff0300a7228e240a06000300b402d08b010000030000000000000000030f000000000000000000081c000000313730303030313938302c76312c332c342e303835393337352c35320e000000000e1b000000070a0000003137303030303139383000030300000000000000000003000000000000000003002eb691240a0600030100000000000000030000000000000000031000000000000000034458c04100000000030e0000000000000003ffffffffffffffff03002eb691240a060003609e03d08b0100000300000000000000000310000000000000000000081b000000313730303030323034302c76302c31302c342e30393337352c35320e000000000e1b000000070a0000003137303030303230343000030a0000000000000000000300000000000000000300b54995240a0600030100000000000000030000000000000000031100000000000000034458c04100000000030f0000000000000003ffffffffffffffff0300b54995240a060003c08804d08b0100000300000000000000000311000000000000000000081c000000313730303030323130302c76312c362c342e313031353632352c35320e000000000e1b000000070a0000003137303030303231303000030600000000000000000003000000000000000003003cdd98240a0600030100000000000000030000000000000000031200000000000000034458c0410000000003100000000000000003ffffffffffffffff03003cdd98240a060003207305d08b0100000300000000000000000312000000000000000000081b000000313730303030323136302c76302c322c342e3130393337352c35320e000000000e1b000000070a000000313730303030323136300003020000000000000000000300000000000000000300c3709c240a0600030100000000000000030000000000000000031300000000000000034458c0410000000003110000000000000003ffffffffffffffff0300c3709c240a060003805d06d08b0100000300000000000000000313000000000000000000081c000000313730303030323232302c76312c392c342e313137313837352c35320e000000000e1b000000070a0000003137303030303232323000030900000000000000000003000000000000000003004a04a0240a0600030100000000000000030000000000000000031400000000000000034458c0410000000003120000000000000003ffffffffffffffff03004a04a0240a060003e04707d08b01000003000000000000000003140000000000000000000818000000313730303030323238302c76302c352c342e3132352c35320e000000000e1b000000070a000000313730303030323238300003050000000000000000000300000000000000000300d197a3240a0600030100000000000000030000000000000000031500000000000000034458c0410000000003130000000000000003ffffffffffffffff0300d197a3240a060003403208d08b0100000300000000000000000315000000000000000000081c000000313730303030323334302c76312c312c342e313332383132352c35320e000000000e1b000000070a000000313730303030323334300003010000000000000000000300000000000000000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c0410000000003140000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e1b000000070a0000003137303030303336303000030800000000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c0410000000003150000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e1b000000070a000000313730303030333636300003040000000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c0410000000003160000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e1b000000070a000000313730303030333732300003000000000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c0410000000003170000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e1b000000070a0000003137303030303337383000030700000000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003180000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e1b000000070a00000031373030303033383430000303000000000000000000');
INSERT INTO hexline.waiting_19 VALUES ('\x80060a24eeb1e400800000000000000080000000000000008000000000000016800000007823b75f800000000000002c', '\x80060a24fd00000080000000000000008000000000000000800000000000001a800000007823b75f8000000000000030', '\x03010000000000000003000000000000000006120000006a6f696e732e6f3a6576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030000000000000000030000000000000000031600000000000000035fb7237800000000032c000000000000000300000000000000000300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000080400000010000138000e000000000e6b000000060400000074696d65070a00000031373030303033363030060300000076616e0702000000763006010000007603080000000000000006030000006c6f6e04000000000080104006030000006c617403340000000000000006050000005f74696d650900e4b1ee240a060003000000000000000003006b45f2240a0600030000000000000000030000000000000000031700000000000000035fb7237800000000032d0000000000000003000000000000000003006b45f2240a06000380561cd08b01000003000000000000000003170000000000000000080400000010000134000e000000000e6b000000060400000074696d65070a00000031373030303033363630060300000076616e0702000000763106010000007603040000000000000006030000006c6f6e04000000000088104006030000006c617403340000000000000006050000005f74696d6509006b45f2240a06000300000000000000000300f2d8f5240a0600030000000000000000030000000000000000031800000000000000035fb7237800000000032e000000000000000300000000000000000300f2d8f5240a060003e0401dd08b01000003000000000000000003180000000000000000080400000010000130000e000000000e6b000000060400000074696d65070a00000031373030303033373230060300000076616e0702000000763006010000007603000000000000000006030000006c6f6e04000000000090104006030000006c617403340000000000000006050000005f74696d650900f2d8f5240a06000300000000000000000300796cf9240a0600030000000000000000030000000000000000031900000000000000035fb7237800000000032f000000000000000300000000000000000300796cf9240a060003402b1ed08b01000003000000000000000003190000000000000000080400000010000137000e000000000e6b000000060400000074696d65070a00000031373030303033373830060300000076616e0702000000763106010000007603070000000000000006030000006c6f6e04000000000098104006030000006c617403340000000000000006050000005f74696d650900796cf9240a060003000000000000000003000000fd240a0600030000000000000000030000000000000000031a00000000000000035fb723780000000003300000000000000003000000000000000003000000fd240a060003a0151fd08b010000030000000000000000031a0000000000000000080400000010000133000e000000000e6b000000060400000074696d65070a00000031373030303033383430060300000076616e0702000000763006010000007603030000000000000006030000006c6f6e040000000000a0104006030000006c617403340000000000000006050000005f74696d6509000000fd240a0600');
INSERT INTO hexline.waiting_21 VALUES ('\x80060a24eeb1e4008000000000000001800000000000000080000000000000168000000041c058448000000000000014', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000018', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c0410000000003140000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e31000000070a000000313730303030333630300702000000763003080000000000000004000000000080104003340000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c0410000000003150000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e31000000070a00000031373030303033363630070200000076310304000000000000000400000000008810400334000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c0410000000003160000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e31000000070a00000031373030303033373230070200000076300300000000000000000400000000009010400334000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c0410000000003170000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e31000000070a000000313730303030333738300702000000763103070000000000000004000000000098104003340000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003180000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e31000000070a0000003137303030303338343007020000007630030300000000000000040000000000a01040033400000000000000');
INSERT INTO hexline.waiting_23 VALUES ('\x80060a24eeb1e4008000000000000001800000000000000080000000000000168000000041c058448000000000000014', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000018', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c0410000000003140000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e29000000070a00000031373030303033363030070200000076300004000000000080104003340000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c0410000000003150000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e29000000070a0000003137303030303336363007020000007631000400000000008810400334000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c0410000000003160000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e29000000070a0000003137303030303337323007020000007630000400000000009010400334000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c0410000000003170000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e29000000070a00000031373030303033373830070200000076310004000000000098104003340000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003180000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e29000000070a000000313730303030333834300702000000763000040000000000a01040033400000000000000');
INSERT INTO hexline.waiting_25 VALUES ('\x80060a24eeb1e4008000000000000001800000000000000080000000000000168000000041c058448000000000000014', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000018', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c0410000000003140000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e29000000070a00000031373030303033363030070200000076300004000000000080104003340000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c0410000000003150000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e29000000070a0000003137303030303336363007020000007631000400000000008810400334000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c0410000000003160000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e29000000070a0000003137303030303337323007020000007630000400000000009010400334000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c0410000000003170000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e29000000070a00000031373030303033373830070200000076310004000000000098104003340000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003180000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e29000000070a000000313730303030333834300702000000763000040000000000a01040033400000000000000');
INSERT INTO hexline.waiting_27 VALUES ('\x80060a24eeb1e4008000000000000001800000000000000080000000000000168000000041c058448000000000000014', '\x80060a24fd00000080000000000000018000000000000000800000000000001a8000000041c058448000000000000018', '\x030100000000000000030000000000000000060a0000006576656e74732e6373760300000000000000000e27000000060400000074696d65060300000076616e06010000007606030000006c6f6e06030000006c6174000300e4b1ee240a0600030100000000000000030000000000000000031600000000000000034458c0410000000003140000000000000003ffffffffffffffff0300e4b1ee240a060003a01c09d08b01000003000000000000000003160000000000000000000818000000313730303030333630302c76302c382c342e3132352c35320e000000000e29000000070a00000031373030303033363030070200000076300004000000000080104003340000000000000003000000000000000003006b45f2240a0600030100000000000000030000000000000000031700000000000000034458c0410000000003150000000000000003ffffffffffffffff03006b45f2240a06000380561cd08b0100000300000000000000000317000000000000000000081c000000313730303030333636302c76312c342c342e313332383132352c35320e000000000e29000000070a0000003137303030303336363007020000007631000400000000008810400334000000000000000300000000000000000300f2d8f5240a0600030100000000000000030000000000000000031800000000000000034458c0410000000003160000000000000003ffffffffffffffff0300f2d8f5240a060003e0401dd08b0100000300000000000000000318000000000000000000081b000000313730303030333732302c76302c302c342e3134303632352c35320e000000000e29000000070a0000003137303030303337323007020000007630000400000000009010400334000000000000000300000000000000000300796cf9240a0600030100000000000000030000000000000000031900000000000000034458c0410000000003170000000000000003ffffffffffffffff0300796cf9240a060003402b1ed08b0100000300000000000000000319000000000000000000081c000000313730303030333738302c76312c372c342e313438343337352c35320e000000000e29000000070a00000031373030303033373830070200000076310004000000000098104003340000000000000003000000000000000003000000fd240a0600030100000000000000030000000000000000031a00000000000000034458c0410000000003180000000000000003ffffffffffffffff03000000fd240a060003a0151fd08b010000030000000000000000031a000000000000000000081a000000313730303030333834302c76302c332c342e31353632352c35320e000000000e29000000070a000000313730303030333834300702000000763000040000000000a01040033400000000000000');
INSERT INTO hexline.windows_13 VALUES ('2023-11-14 23:13:20+00', '2023-11-14 23:17:20+00', '\x010e09000000030500000000000000');
INSERT INTO public.as_of VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:13:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:14:20+00', '2023-11-14 22:14:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:15:20+00', '2023-11-14 22:15:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:17:20+00', '2023-11-14 22:17:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:18:20+00', '2023-11-14 22:18:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:19:20+00', '2023-11-14 22:19:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:20:20+00', '2023-11-14 22:20:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:21:20+00', '2023-11-14 22:21:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:22:20+00', '2023-11-14 22:22:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:43:20+00', '2023-11-14 22:43:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:44:20+00', '2023-11-14 22:44:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:45:20+00', '2023-11-14 22:45:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:46:20+00', '2023-11-14 22:46:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:47:20+00', '2023-11-14 22:47:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:48:20+00', '2023-11-14 22:48:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:49:20+00', '2023-11-14 22:49:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:50:20+00', '2023-11-14 22:50:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:51:20+00', '2023-11-14 22:51:20+00');
INSERT INTO public.as_of VALUES ('2023-11-14 22:52:20+00', '2023-11-14 22:52:20+00');
INSERT INTO public.cells VALUES ('2023-11-14 00:00:00+00', '2023-11-15 00:00:00+00', '2,35', 4.330127018922194, 52.5, '0103000020E61000000100000007000000EB2F37D10C5211400000000000B84A40AB4C58E87AB60B400000000000884A40AB4C58E87AB60B400000000000F84940EB2F37D10C5211400000000000C849408039422EDCC814400000000000F849408039422EDCC814400000000000884A40EB2F37D10C5211400000000000B84A40', 24, 110, 4.583333333333333, 0, 3.119597, 0, 7, 'v0', 11, '{0,7,3,6,2,9,5,1,8,4,0,7,3,10,6,2,9,5,1,8,4,0,7,3}', '{10,9}', 11, 4, '\x010e12000000031800000000000000036e000000000000000e1b00000003180000000000000004555555555555124004a9aaaaaaaafa6b400e2d0000000300401e18240a0600030000000000000000030200000000000000034458c041000000000300000000000000000e5a00000003000000fd240a0600030000000000000000031a00000000000000034458c041000000000303000000000000000300796cf9240a0600030000000000000000031900000000000000034458c041000000000307000000000000000e3400000003002eb691240a0600030000000000000000031000000000000000034458c0410000000006020000007630030a000000000000000e63000000030800000000000000030200000000000000030400000000000000030900000000000000030600000000000000030300000000000000030100000000000000030000000000000000030700000000000000030500000000000000030a000000000000000e380400000300401e18240a0600030000000000000000030200000000000000034458c041000000000300000000000000000300c7b11b240a0600030000000000000000030300000000000000034458c0410000000003070000000000000003004e451f240a0600030000000000000000030400000000000000034458c0410000000003030000000000000003005c6c26240a0600030000000000000000030600000000000000034458c041000000000306000000000000000300e3ff29240a0600030000000000000000030700000000000000034458c0410000000003020000000000000003006a932d240a0600030000000000000000030800000000000000034458c041000000000309000000000000000300f12631240a0600030000000000000000030900000000000000034458c04100000000030500000000000000030078ba34240a0600030000000000000000030a00000000000000034458c041000000000301000000000000000300ff4d38240a0600030000000000000000030b00000000000000034458c041000000000308000000000000000300126883240a0600030000000000000000030c00000000000000034458c04100000000030400000000000000030099fb86240a0600030000000000000000030d00000000000000034458c041000000000300000000000000000300208f8a240a0600030000000000000000030e00000000000000034458c041000000000307000000000000000300a7228e240a0600030000000000000000030f00000000000000034458c0410000000003030000000000000003002eb691240a0600030000000000000000031000000000000000034458c04100000000030a000000000000000300b54995240a0600030000000000000000031100000000000000034458c0410000000003060000000000000003003cdd98240a0600030000000000000000031200000000000000034458c041000000000302000000000000000300c3709c240a0600030000000000000000031300000000000000034458c0410000000003090000000000000003004a04a0240a0600030000000000000000031400000000000000034458c041000000000305000000000000000300d197a3240a0600030000000000000000031500000000000000034458c041000000000301000000000000000300e4b1ee240a0600030000000000000000031600000000000000034458c0410000000003080000000000000003006b45f2240a0600030000000000000000031700000000000000034458c041000000000304000000000000000300f2d8f5240a0600030000000000000000031800000000000000034458c041000000000300000000000000000300796cf9240a0600030000000000000000031900000000000000034458c0410000000003070000000000000003000000fd240a0600030000000000000000031a00000000000000034458c041000000000303000000000000000e12000000030a000000000000000309000000000000000e6300000003e778cef14179760e039cc7000ee5de221703a34fb0b5fe97132e03a2ba17473a64bb5d033996729880847b740351c006a09894a57703b55ea7ed91106785035c693e2f6dad519e0310b561603dca09a403b2f25d79d36755d90377b48215e53213f20ed800000004000000000000000004000000000000244003000000000000000003030000000000000003c0ff000000000000030200000000000000030000010000000000030200000000000000032000010000000000030300000000000000034000010000000000030200000000000000035000010000000000030200000000000000036000010000000000030200000000000000037000010000000000030300000000000000038000010000000000030200000000000000038800010000000000030200000000000000039000010000000000030100000000000000');
INSERT INTO public.fenced VALUES ('0101000020E610000000000000004010400000000000004A40', 'v0', '2023-11-14 22:21:20+00', 'enter', 'f', '2023-11-14 22:21:20+00');
INSERT INTO public.fenced VALUES ('0101000020E610000000000000003810400000000000004A40', 'v1', '2023-11-14 22:20:20+00', 'enter', 'f', '2023-11-14 22:20:20+00');
INSERT INTO public.fenced VALUES ('0101000020E610000000000000007810400000000000004A40', 'v1', '2023-11-14 22:50:20+00', 'dwell', 'f', '2023-11-14 22:20:20+00');
INSERT INTO public.fenced VALUES ('0101000020E610000000000000008010400000000000004A40', 'v0', '2023-11-14 22:51:20+00', 'dwell', 'f', '2023-11-14 22:21:20+00');
INSERT INTO public.history VALUES ('2023-11-14 22:14:20+00', '2023-11-14 22:18:20+00', 'v1', 1);
INSERT INTO public.history VALUES ('2023-11-14 22:18:20+00', '2023-11-14 22:20:20+00', 'v1', 2);
INSERT INTO public.history VALUES ('2023-11-14 22:20:20+00', '2023-11-14 22:22:20+00', 'v1', 3);
INSERT INTO public.history VALUES ('2023-11-14 22:22:20+00', '2023-11-14 22:44:20+00', 'v1', 4);
INSERT INTO public.history VALUES ('2023-11-14 22:44:20+00', '2023-11-14 22:46:20+00', 'v1', 5);
INSERT INTO public.history VALUES ('2023-11-14 22:46:20+00', '2023-11-14 22:48:20+00', 'v1', 6);
INSERT INTO public.history VALUES ('2023-11-14 22:48:20+00', '2023-11-14 22:50:20+00', 'v1', 7);
INSERT INTO public.history VALUES ('2023-11-14 22:50:20+00', '2023-11-14 22:52:20+00', 'v1', 8);
INSERT INTO public.history VALUES ('2023-11-14 22:52:20+00', '2023-11-14 23:14:20+00', 'v1', 9);
INSERT INTO public.history VALUES ('2023-11-14 23:14:20+00', '2023-11-14 23:16:20+00', 'v1', 10);
INSERT INTO public.history VALUES ('2023-11-14 23:16:20+00', NULL, 'v1', 11);
INSERT INTO public.history VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:15:20+00', 'v0', 1);
INSERT INTO public.history VALUES ('2023-11-14 22:15:20+00', '2023-11-14 22:17:20+00', 'v0', 2);
INSERT INTO public.history VALUES ('2023-11-14 22:17:20+00', '2023-11-14 22:19:20+00', 'v0', 3);
INSERT INTO public.history VALUES ('2023-11-14 22:19:20+00', '2023-11-14 22:21:20+00', 'v0', 4);
INSERT INTO public.history VALUES ('2023-11-14 22:21:20+00', '2023-11-14 22:43:20+00', 'v0', 5);
INSERT INTO public.history VALUES ('2023-11-14 22:43:20+00', '2023-11-14 22:45:20+00', 'v0', 6);
INSERT INTO public.history VALUES ('2023-11-14 22:45:20+00', '2023-11-14 22:47:20+00', 'v0', 7);
INSERT INTO public.history VALUES ('2023-11-14 22:47:20+00', '2023-11-14 22:49:20+00', 'v0', 8);
INSERT INTO public.history VALUES ('2023-11-14 22:49:20+00', '2023-11-14 22:51:20+00', 'v0', 9);
INSERT INTO public.history VALUES ('2023-11-14 22:51:20+00', '2023-11-14 23:13:20+00', 'v0', 10);
INSERT INTO public.history VALUES ('2023-11-14 23:13:20+00', '2023-11-14 23:15:20+00', 'v0', 11);
INSERT INTO public.history VALUES ('2023-11-14 23:15:20+00', '2023-11-14 23:17:20+00', 'v0', 12);
INSERT INTO public.history VALUES ('2023-11-14 23:17:20+00', NULL, 'v0', 13);
INSERT INTO public.once VALUES (1700000000, 'v0', 0, 4, 52);
INSERT INTO public.once VALUES (1700000060, 'v1', 7, 4.0078125, 52);
INSERT INTO public.once VALUES (1700000120, 'v0', 3, 4.015625, 52);
INSERT INTO public.once VALUES (1700000240, 'v0', 6, 4.03125, 52);
INSERT INTO public.once VALUES (1700000300, 'v1', 2, 4.0390625, 52);
INSERT INTO public.once VALUES (1700000360, 'v0', 9, 4.046875, 52);
INSERT INTO public.once VALUES (1700000420, 'v1', 5, 4.0546875, 52);
INSERT INTO public.once VALUES (1700000480, 'v0', 1, 4.0625, 52);
INSERT INTO public.once VALUES (1700000540, 'v1', 8, 4.0703125, 52);
INSERT INTO public.once VALUES (1700001800, 'v0', 4, 4.0625, 52);
INSERT INTO public.once VALUES (1700002040, 'v0', 10, 4.09375, 52);
INSERT INTO public.paired VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:13:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:14:20+00', '2023-11-14 22:14:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:15:20+00', '2023-11-14 22:15:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:17:20+00', '2023-11-14 22:17:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:18:20+00', '2023-11-14 22:18:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:19:20+00', '2023-11-14 22:19:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:20:20+00', '2023-11-14 22:20:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:21:20+00', '2023-11-14 22:21:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:22:20+00', '2023-11-14 22:22:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:43:20+00', '2023-11-14 22:43:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:44:20+00', '2023-11-14 22:13:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:44:20+00', '2023-11-14 22:44:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:45:20+00', '2023-11-14 22:14:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:45:20+00', '2023-11-14 22:45:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:46:20+00', '2023-11-14 22:15:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:46:20+00', '2023-11-14 22:46:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:47:20+00', '2023-11-14 22:47:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:48:20+00', '2023-11-14 22:17:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:48:20+00', '2023-11-14 22:48:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:49:20+00', '2023-11-14 22:18:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:49:20+00', '2023-11-14 22:49:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:50:20+00', '2023-11-14 22:19:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:50:20+00', '2023-11-14 22:50:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:51:20+00', '2023-11-14 22:20:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:51:20+00', '2023-11-14 22:51:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:52:20+00', '2023-11-14 22:21:20+00');
INSERT INTO public.paired VALUES ('2023-11-14 22:52:20+00', '2023-11-14 22:52:20+00');
INSERT INTO public.plain VALUES (1700000000, 'v0', 0, 4, 52);
INSERT INTO public.plain VALUES (1700000060, 'v1', 7, 4.0078125, 52);
INSERT INTO public.plain VALUES (1700000120, 'v0', 3, 4.015625, 52);
INSERT INTO public.plain VALUES (1700000240, 'v0', 6, 4.03125, 52);
INSERT INTO public.plain VALUES (1700000300, 'v1', 2, 4.0390625, 52);
INSERT INTO public.plain VALUES (1700000360, 'v0', 9, 4.046875, 52);
INSERT INTO public.plain VALUES (1700000420, 'v1', 5, 4.0546875, 52);
INSERT INTO public.plain VALUES (1700000480, 'v0', 1, 4.0625, 52);
INSERT INTO public.plain VALUES (1700000540, 'v1', 8, 4.0703125, 52);
INSERT INTO public.plain VALUES (1700001800, 'v0', 4, 4.0625, 52);
INSERT INTO public.plain VALUES (1700001860, 'v1', 0, 4.0703125, 52);
INSERT INTO public.plain VALUES (1700001920, 'v0', 7, 4.078125, 52);
INSERT INTO public.plain VALUES (1700001980, 'v1', 3, 4.0859375, 52);
INSERT INTO public.plain VALUES (1700002040, 'v0', 10, 4.09375, 52);
INSERT INTO public.plain VALUES (1700002100, 'v1', 6, 4.1015625, 52);
INSERT INTO public.plain VALUES (1700002160, 'v0', 2, 4.109375, 52);
INSERT INTO public.plain VALUES (1700002220, 'v1', 9, 4.1171875, 52);
INSERT INTO public.plain VALUES (1700002280, 'v0', 5, 4.125, 52);
INSERT INTO public.plain VALUES (1700002340, 'v1', 1, 4.1328125, 52);
INSERT INTO public.plain VALUES (1700003600, 'v0', 8, 4.125, 52);
INSERT INTO public.plain VALUES (1700003660, 'v1', 4, 4.1328125, 52);
INSERT INTO public.plain VALUES (1700003720, 'v0', 0, 4.140625, 52);
INSERT INTO public.plain VALUES (1700003780, 'v1', 7, 4.1484375, 52);
INSERT INTO public.plain VALUES (1700003840, 'v0', 3, 4.15625, 52);
INSERT INTO public.pushed VALUES (true, 3);
INSERT INTO public.sessions VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:22:20+00', 9);
INSERT INTO public.sessions VALUES ('2023-11-14 22:43:20+00', '2023-11-14 22:52:20+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 21:43:20+00', '2023-11-14 22:13:20+00', 1);
INSERT INTO public.sliding VALUES ('2023-11-14 21:44:20+00', '2023-11-14 22:14:20+00', 2);
INSERT INTO public.sliding VALUES ('2023-11-14 21:45:20+00', '2023-11-14 22:15:20+00', 3);
INSERT INTO public.sliding VALUES ('2023-11-14 21:47:20+00', '2023-11-14 22:17:20+00', 4);
INSERT INTO public.sliding VALUES ('2023-11-14 21:48:20+00', '2023-11-14 22:18:20+00', 5);
INSERT INTO public.sliding VALUES ('2023-11-14 21:49:20+00', '2023-11-14 22:19:20+00', 6);
INSERT INTO public.sliding VALUES ('2023-11-14 21:50:20+00', '2023-11-14 22:20:20+00', 7);
INSERT INTO public.sliding VALUES ('2023-11-14 21:51:20+00', '2023-11-14 22:21:20+00', 8);
INSERT INTO public.sliding VALUES ('2023-11-14 21:52:20+00', '2023-11-14 22:22:20+00', 9);
INSERT INTO public.sliding VALUES ('2023-11-14 22:13:20+00', '2023-11-14 22:43:20+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:13:20.001+00', '2023-11-14 22:43:20.001+00', 9);
INSERT INTO public.sliding VALUES ('2023-11-14 22:14:20+00', '2023-11-14 22:44:20+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:14:20.001+00', '2023-11-14 22:44:20.001+00', 9);
INSERT INTO public.sliding VALUES ('2023-11-14 22:15:20+00', '2023-11-14 22:45:20+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:15:20.001+00', '2023-11-14 22:45:20.001+00', 9);
INSERT INTO public.sliding VALUES ('2023-11-14 22:16:20+00', '2023-11-14 22:46:20+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:17:20+00', '2023-11-14 22:47:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:17:20.001+00', '2023-11-14 22:47:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:18:20+00', '2023-11-14 22:48:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:18:20.001+00', '2023-11-14 22:48:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:19:20+00', '2023-11-14 22:49:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:19:20.001+00', '2023-11-14 22:49:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:20:20+00', '2023-11-14 22:50:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:20:20.001+00', '2023-11-14 22:50:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:21:20+00', '2023-11-14 22:51:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:21:20.001+00', '2023-11-14 22:51:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:22:20+00', '2023-11-14 22:52:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:22:20.001+00', '2023-11-14 22:52:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:43:20+00', '2023-11-14 23:13:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:43:20.001+00', '2023-11-14 23:13:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:44:20+00', '2023-11-14 23:14:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:44:20.001+00', '2023-11-14 23:14:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:45:20+00', '2023-11-14 23:15:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:45:20.001+00', '2023-11-14 23:15:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:46:20+00', '2023-11-14 23:16:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:46:20.001+00', '2023-11-14 23:16:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:47:20+00', '2023-11-14 23:17:20+00', 11);
INSERT INTO public.sliding VALUES ('2023-11-14 22:47:20.001+00', '2023-11-14 23:17:20.001+00', 10);
INSERT INTO public.sliding VALUES ('2023-11-14 22:48:20.001+00', '2023-11-14 23:18:20.001+00', 9);
INSERT INTO public.sliding VALUES ('2023-11-14 22:49:20.001+00', '2023-11-14 23:19:20.001+00', 8);
INSERT INTO public.sliding VALUES ('2023-11-14 22:50:20.001+00', '2023-11-14 23:20:20.001+00', 7);
INSERT INTO public.sliding VALUES ('2023-11-14 22:51:20.001+00', '2023-11-14 23:21:20.001+00', 6);
INSERT INTO public.sliding VALUES ('2023-11-14 22:52:20.001+00', '2023-11-14 23:22:20.001+00', 5);
INSERT INTO public.sliding VALUES ('2023-11-14 23:13:20.001+00', '2023-11-14 23:43:20.001+00', 4);
INSERT INTO public.sliding VALUES ('2023-11-14 23:14:20.001+00', '2023-11-14 23:44:20.001+00', 3);
INSERT INTO public.sliding VALUES ('2023-11-14 23:15:20.001+00', '2023-11-14 23:45:20.001+00', 2);
INSERT INTO public.sliding VALUES ('2023-11-14 23:16:20.001+00', '2023-11-14 23:46:20.001+00', 1);
INSERT INTO public.topic VALUES (true, 3);
INSERT INTO public.trips VALUES ('0102000020E61000000500000000000000000010400000000000004A4000000000001010400000000000004A4000000000002010400000000000004A4000000000003010400000000000004A4000000000004010400000000000004A40', 'v0', '2023-11-14 22:13:20+00', '2023-11-14 22:21:20+00', 5, 4292.375996696813, 32.192819975226094, 4, 52, 4.0625, 52);
INSERT INTO public.trips VALUES ('0102000020E61000000400000000000000000810400000000000004A4000000000002810400000000000004A4000000000003810400000000000004A4000000000004810400000000000004A40', 'v1', '2023-11-14 22:14:20+00', '2023-11-14 22:22:20+00', 4, 4292.375984307797, 32.192819975226094, 4.0078125, 52, 4.0703125, 52);
INSERT INTO public.trips VALUES ('0102000020E61000000500000000000000004010400000000000004A4000000000005010400000000000004A4000000000006010400000000000004A4000000000007010400000000000004A4000000000008010400000000000004A40', 'v0', '2023-11-14 22:43:20+00', '2023-11-14 22:51:20+00', 5, 4292.375996696813, 32.192819975226094, 4.0625, 52, 4.125, 52);
INSERT INTO public.trips VALUES ('0102000020E61000000500000000000000004810400000000000004A4000000000005810400000000000004A4000000000006810400000000000004A4000000000007810400000000000004A4000000000008810400000000000004A40', 'v1', '2023-11-14 22:44:20+00', '2023-11-14 22:52:20+00', 5, 4292.375996696813, 32.192819975226094, 4.0703125, 52, 4.1328125, 52);
INSERT INTO public.visits VALUES ('0101000020E610000000000000004010400000000000004A40', 'v0', '2023-11-14 22:21:20+00', '2023-11-14 22:43:20+00', 2, false, 4.0625, 52, 1, 1);
INSERT INTO public.visits VALUES ('0101000020E610000000000000004810400000000000004A40', 'v1', '2023-11-14 22:22:20+00', '2023-11-14 22:44:20+00', 2, false, 4.0703125, 52, 1, 1);
SELECT pg_catalog.setval('hexline.connectors_revision_seq', 4, true);
SELECT pg_catalog.setval('hexline.dead_letters_id_seq', 14, true);
SELECT pg_catalog.setval('hexline.progress_id_seq', 30, true);
ALTER TABLE ONLY hexline.connectors
    ADD CONSTRAINT connectors_pkey PRIMARY KEY (name);
ALTER TABLE ONLY hexline.dead_letters
    ADD CONSTRAINT dead_letters_pkey PRIMARY KEY (id);
ALTER TABLE ONLY hexline.instants_11
    ADD CONSTRAINT instants_11_window_start_key UNIQUE NULLS NOT DISTINCT (window_start);
ALTER TABLE ONLY hexline.keyed_17
    ADD CONSTRAINT keyed_17_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.keyed_19
    ADD CONSTRAINT keyed_19_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.keyed_21
    ADD CONSTRAINT keyed_21_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.keyed_23
    ADD CONSTRAINT keyed_23_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.keyed_25
    ADD CONSTRAINT keyed_25_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.keyed_27
    ADD CONSTRAINT keyed_27_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY hexline.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (connector, sequence);
ALTER TABLE ONLY hexline.positions
    ADD CONSTRAINT positions_pkey PRIMARY KEY (connector, topic, partition);
ALTER TABLE ONLY hexline.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (connector);
ALTER TABLE ONLY hexline.readers
    ADD CONSTRAINT readers_pkey PRIMARY KEY (connector, worker);
ALTER TABLE ONLY hexline.relays
    ADD CONSTRAINT relays_pkey PRIMARY KEY (connector);
ALTER TABLE ONLY hexline.result_tables
    ADD CONSTRAINT result_tables_pkey PRIMARY KEY (connector, generation);
ALTER TABLE ONLY hexline.steps_15
    ADD CONSTRAINT steps_15_pkey PRIMARY KEY (key);
ALTER TABLE ONLY hexline.waiting_17
    ADD CONSTRAINT waiting_17_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.waiting_19
    ADD CONSTRAINT waiting_19_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.waiting_21
    ADD CONSTRAINT waiting_21_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.waiting_23
    ADD CONSTRAINT waiting_23_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.waiting_25
    ADD CONSTRAINT waiting_25_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.waiting_27
    ADD CONSTRAINT waiting_27_pkey PRIMARY KEY (first);
ALTER TABLE ONLY hexline.windows_13
    ADD CONSTRAINT windows_13_window_start_key UNIQUE NULLS NOT DISTINCT (window_start);
ALTER TABLE ONLY hexline.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cells
    ADD CONSTRAINT cells_window_start_cell_key UNIQUE NULLS NOT DISTINCT (window_start, cell);
ALTER TABLE ONLY public.history
    ADD CONSTRAINT history_valid_from_van_key UNIQUE NULLS NOT DISTINCT (valid_from, van);
ALTER TABLE ONLY public.pushed
    ADD CONSTRAINT pushed__all_key UNIQUE NULLS NOT DISTINCT (_all);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_window_start_key UNIQUE NULLS NOT DISTINCT (window_start);
ALTER TABLE ONLY public.sliding
    ADD CONSTRAINT sliding_window_start_key UNIQUE NULLS NOT DISTINCT (window_start);
ALTER TABLE ONLY public.topic
    ADD CONSTRAINT topic__all_key UNIQUE NULLS NOT DISTINCT (_all);
CREATE INDEX dead_letters_connector_id_idx ON hexline.dead_letters USING btree (connector, id);
COMMENT ON INDEX hexline.instants_11_window_start_key IS 'hexline: made with the table';
CREATE INDEX keyed_17_get_byte_clock_timer_key_idx ON hexline.keyed_17 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_17_get_byte_event_timer_key_idx ON hexline.keyed_17 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_17_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_17_tag_key_idx ON hexline.keyed_17 USING btree (tag, key) WHERE (tag IS NOT NULL);
CREATE INDEX keyed_19_get_byte_clock_timer_key_idx ON hexline.keyed_19 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_19_get_byte_event_timer_key_idx ON hexline.keyed_19 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_19_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_19_tag_key_idx ON hexline.keyed_19 USING btree (tag, key) WHERE (tag IS NOT NULL);
CREATE INDEX keyed_21_get_byte_clock_timer_key_idx ON hexline.keyed_21 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_21_get_byte_event_timer_key_idx ON hexline.keyed_21 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_21_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_21_tag_key_idx ON hexline.keyed_21 USING btree (tag, key) WHERE (tag IS NOT NULL);
CREATE INDEX keyed_23_get_byte_clock_timer_key_idx ON hexline.keyed_23 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_23_get_byte_event_timer_key_idx ON hexline.keyed_23 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_23_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_23_tag_key_idx ON hexline.keyed_23 USING btree (tag, key) WHERE (tag IS NOT NULL);
CREATE INDEX keyed_25_get_byte_clock_timer_key_idx ON hexline.keyed_25 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_25_get_byte_event_timer_key_idx ON hexline.keyed_25 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_25_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_25_tag_key_idx ON hexline.keyed_25 USING btree (tag, key) WHERE (tag IS NOT NULL);
CREATE INDEX keyed_27_get_byte_clock_timer_key_idx ON hexline.keyed_27 USING btree (get_byte(key, 0), clock_timer, key) WHERE (clock_timer IS NOT NULL);
CREATE INDEX keyed_27_get_byte_event_timer_key_idx ON hexline.keyed_27 USING btree (get_byte(key, 0), event_timer, key) WHERE (event_timer IS NOT NULL);
COMMENT ON INDEX hexline.keyed_27_pkey IS 'hexline: made with the table';
CREATE INDEX keyed_27_tag_key_idx ON hexline.keyed_27 USING btree (tag, key) WHERE (tag IS NOT NULL);
COMMENT ON INDEX hexline.steps_15_pkey IS 'hexline: made with the table';
COMMENT ON INDEX hexline.windows_13_window_start_key IS 'hexline: made with the table';
CREATE INDEX cells_geom_idx ON public.cells USING gist (geom);
COMMENT ON INDEX public.cells_geom_idx IS 'hexline: made with the table';
COMMENT ON INDEX public.cells_window_start_cell_key IS 'hexline: made with the table';
CREATE INDEX fenced_geom_idx ON public.fenced USING gist (geom);
COMMENT ON INDEX public.fenced_geom_idx IS 'hexline: made with the table';
COMMENT ON INDEX public.history_valid_from_van_key IS 'hexline: made with the table';
CREATE INDEX history_van_valid_from_idx ON public.history USING btree (van, valid_from);
COMMENT ON INDEX public.history_van_valid_from_idx IS 'hexline: made with the table';
COMMENT ON INDEX public.pushed__all_key IS 'hexline: made with the table';
COMMENT ON INDEX public.sessions_window_start_key IS 'hexline: made with the table';
COMMENT ON INDEX public.sliding_window_start_key IS 'hexline: made with the table';
COMMENT ON INDEX public.topic__all_key IS 'hexline: made with the table';
CREATE INDEX trips_geom_idx ON public.trips USING gist (geom);
COMMENT ON INDEX public.trips_geom_idx IS 'hexline: made with the table';
CREATE INDEX visits_geom_idx ON public.visits USING gist (geom);
COMMENT ON INDEX public.visits_geom_idx IS 'hexline: made with the table';
