//! The SQL functions in schema `hexline`, each against a brute-force query, on a month of earthquakes.

use serde_json::{Value, json};

use super::site;
use crate::harness::{Site, wait_until, with};

/// A site with the tables `quakes (id, at, point, mag, net)`, and `results` by day, network and cell.
fn counted(grid: Value) -> Option<Site> {
    let site = site();
    site.load_raw("usgs-month.csv")?;
    site.sql(
        "CREATE TABLE quakes AS
         SELECT id, time::timestamptz AS at, ST_Point(longitude::float8, latitude::float8, 4326) AS point, mag::float8, net
         FROM raw WHERE mag <> '' AND mag::float8 >= 2;
         CREATE VIEW range AS SELECT date_trunc('day', min(at), 'UTC') + '120h' AS since, date_trunc('day', min(at), 'UTC') + '600h' AS until FROM quakes;
         CREATE VIEW in_range AS SELECT quakes.* FROM quakes, range WHERE at >= since AND at < until",
    );
    let path = site.export("quakes", "SELECT id, at, ST_AsText(point) AS point, mag, net FROM quakes");
    site.run_into("results", &path, with(&by_day(), grid)).counters();
    Some(site)
}

fn by_day() -> Value {
    json!({
        "time.field": "at", "location.geometry": "point", "window.type": "tumbling", "window.size": "1d", "group.by": "net",
        "aggregates": "count(*) AS count, max(mag) AS strongest, count(DISTINCT mag) AS kinds",
    })
}

const RANGE: &str = "since => since, until => until";
const TOTALS: &str = "CREATE TABLE totals AS SELECT cell, lon, lat, geom, sum(count)::float8 AS value
    FROM results, range WHERE window_start >= since AND window_start < until GROUP BY 1, 2, 3, 4";

#[track_caller]
fn assert_refused(site: &Site, call: &str, cause: &str) {
    let error = site.try_sql(&format!("SELECT * FROM hexline.{call}")).unwrap_err();
    assert!(error.as_db_error().unwrap().message().contains(cause), "{error:?}");
}

#[test]
fn cells_in_an_area_and_nearest_cells_equal_a_scan_of_all_cells() {
    let Some(site) = counted(json!({"grid.type": "square", "grid.size": 0.5})) else { return };
    site.sql(TOTALS);
    site.assert_same(&format!("SELECT cells.* FROM range, hexline.cells('results', {RANGE}) AS cells"), "TABLE totals");
    site.assert_same(
        &format!(r#"SELECT cell, value FROM range, hexline.cells('results', 'strongest', {RANGE}, groups => '{{"net": "ak"}}')"#),
        "SELECT floor(ST_X(point) * 2) || ',' || floor(ST_Y(point) * 2), max(mag) FROM in_range WHERE net = 'ak' GROUP BY 1",
    );

    let area = "'SRID=4326;POLYGON((-170 50, -140 56, -147 66, -170 50))'::geometry";
    site.assert_same(
        &format!("SELECT cell, value FROM range, hexline.cells_in('results', {area}, {RANGE})"),
        &format!("SELECT cell, value FROM totals WHERE ST_Area(ST_Intersection(geom, {area})) > 0"),
    );
    let weighted = format!(
        "SELECT count(*) > 50, max(abs(cut.value / totals.value - ST_Area(ST_Segmentize(ST_Intersection(totals.geom, {area}), 0.01)::geography)
                                                                / ST_Area(ST_Segmentize(totals.geom, 0.01)::geography))) < 0.002
         FROM range, hexline.cells_in('results', {area}, {RANGE}, weighted => true) AS cut JOIN totals USING (cell)"
    );
    assert_eq!(site.sql(&weighted), ["t|t"]);

    for place in ["POINT(179.9 51)", "POINT(-150 70)", "POINT(0 89)", "POINT(-179 -20)"] {
        site.assert_same(
            &format!("SELECT cell, value FROM range, hexline.nearest_cells('results', '{place}', 15, {RANGE})"),
            &format!("SELECT cell, value FROM totals ORDER BY ST_Distance(ST_Point(lon, lat)::geography, '{place}'), cell LIMIT 15"),
        );
    }
    assert_refused(&site, "cells('results', 'kinds')", "cannot be added up");
    assert_refused(&site, "cells('results', 'count); DROP TABLE results; --')", "has no column");
    assert_refused(&site, "adaptive_grid('results', 10)", "do not nest");

    // A new index of a table with updated rows is unused while any older transaction runs, another test's too.
    let is_held_back = "SELECT bool_or(indcheckxmin AND age(xmin) <= age(pg_snapshot_xmin(pg_current_snapshot())::xid))
                        FROM pg_index WHERE indrelid = 'results'::regclass";
    wait_until("the indexes can be used", || site.sql(is_held_back) == ["f"]);
    // Narrow questions read through the indexes, and never the whole table.
    let scans = site.sql(
        "ANALYZE results; BEGIN;
         CREATE TEMPORARY TABLE before AS SELECT pg_stat_get_xact_tuples_returned('results'::regclass) AS scanned;
         SELECT FROM hexline.cells_in('results', ST_MakeEnvelope(-151, 61, -150, 62)) LIMIT 1;
         SELECT FROM hexline.nearest_cells('results', 'POINT(-150 61)', 3) LIMIT 1;
         SELECT FROM range, hexline.cells('results', since => since, until => since + '24h') LIMIT 1;
         SELECT pg_stat_get_xact_tuples_returned('results'::regclass) - scanned FROM before; COMMIT",
    );
    assert_eq!(scans, ["", "", "", "0"]);
}

#[test]
fn neighbours_smoothing_and_hot_spots_equal_a_join_by_column_and_row() {
    let Some(site) = counted(json!({"grid.type": "square", "grid.size": 2})) else { return };
    site.sql(TOTALS);
    site.sql(
        "CREATE TABLE pairs AS SELECT a.cell AS own, b.cell, b.value, abs(a.lon - b.lon) > 180 AS wraps FROM totals a, totals b
         WHERE abs(a.lat - b.lat) <= 2 AND abs(a.lon - b.lon) IN (0, 2, 358)",
    );
    let at_the_antimeridian = &site.sql("SELECT own FROM pairs WHERE wraps ORDER BY 1")[0];
    site.assert_same(
        &format!("SELECT cell, value FROM range, hexline.neighbours('results', '{at_the_antimeridian}', {RANGE})"),
        &format!("SELECT cell, value FROM pairs WHERE own = '{at_the_antimeridian}' AND cell <> own"),
    );
    site.assert_same(
        &format!("SELECT cell, cells, total, mean FROM range, hexline.smoothed('results', {RANGE})"),
        "SELECT own, count(*), sum(value), sum(value) / count(*) FROM pairs GROUP BY 1",
    );
    site.assert_same(
        &format!("SELECT cell, round(z::numeric, 6) FROM range, hexline.hot_spots('results', {RANGE})"),
        "SELECT own, round(((sum(value) - mean * count(*))
                / (sqrt(squares / n - mean ^ 2) * sqrt((n * count(*) - count(*) ^ 2) / (n - 1))))::numeric, 6)
         FROM pairs, (SELECT count(*) AS n, avg(value) AS mean, sum(value ^ 2) AS squares FROM totals) AS whole
         GROUP BY own, n, mean, squares",
    );
}

#[test]
fn an_h3_cell_has_six_neighbours_and_rolls_up_to_its_parent() {
    let site = site();
    let points = "SELECT (178 + x / 20.0 + 180) % 360 - 180 AS lon, y / 20.0 - 18 AS lat FROM generate_series(0, 80) x, generate_series(0, 60) y";
    let path = site.export("points", points);
    site.run_into("results", &path, super::counting(json!({"grid.type": "h3", "grid.level": 4}))).counters();
    site.run_into("coarse", &path, super::counting(json!({"grid.type": "h3", "grid.level": "2..3"}))).counters();
    let inner = "SELECT DISTINCT cells FROM hexline.smoothed('results') JOIN results USING (cell)
                 WHERE abs(lon) > 178.8 AND lat BETWEEN -17.2 AND -15.8";
    assert_eq!(site.sql(inner), ["7"]);
    // A child's centre lies in its parent.
    site.assert_same(
        "SELECT cell, value, ST_IsValid(geom) FROM hexline.roll_up('results', level => 3) WHERE cell IN (SELECT cell FROM coarse)",
        "SELECT coarse.cell, sum(fine.count)::float8, true
         FROM results fine JOIN coarse ON level = 3 AND ST_Covers(coarse.geom, ST_Point(fine.lon, fine.lat, 4326)) GROUP BY 1",
    );
}

#[test]
fn a_roll_up_equals_a_coarser_connector_and_the_adaptive_grid_tiles_the_events() {
    for (kind, fine, coarse) in [("quadkey", 14, 4), ("geohash", 5, 2)] {
        let Some(site) = counted(json!({"grid.type": kind, "grid.level": fine})) else { return };
        let coarser = json!({"grid.type": kind, "grid.level": coarse, "window.size": "1mo", "group.by": null});
        site.run_into("coarse", &site.path("quakes.jsonl"), with(&by_day(), coarser)).counters();
        for column in ["count", "strongest"] {
            site.assert_same(
                &format!(
                    "SELECT window_start, cell, Box2D(ST_SnapToGrid(geom, 1e-6))::text, value
                     FROM hexline.roll_up('results', '{column}', level => {coarse}, step => '1 month')"
                ),
                &format!(
                    "SELECT window_start, cell, Box2D(ST_SnapToGrid(geom, 1e-6))::text, {column}::float8 FROM coarse"
                ),
            );
        }
        assert_refused(&site, "roll_up('results', 'kinds', step => '7 days')", "cannot be added up");
        assert_refused(&site, "roll_up('results', step => '36 hours')", "lies in two steps");
        assert_refused(&site, "roll_up('results', step => '1 month 15 days')", "mixes months");
        assert_refused(&site, "roll_up('results', level => 20)", "at least as fine");

        site.sql(&format!(
            "CREATE TABLE leaves AS SELECT grid.* FROM range, hexline.adaptive_grid('results', 25, {RANGE}) AS grid"
        ));
        let judged = site.sql(&format!(
            "SELECT sum(value) = (SELECT count(*) FROM in_range), count(DISTINCT level) > 2,
                    bool_and(value = (SELECT count(*) FROM in_range WHERE ST_Covers(geom, point))),
                    bool_and(value <= 25 OR level = {fine}),
                    bool_and((SELECT sum(value) FROM leaves kin WHERE kin.cell ^@ left(leaves.cell, -1)) > 25),
                    (SELECT count(*) FROM leaves a, leaves b WHERE a.cell < b.cell AND ST_Relate(a.geom, b.geom, 'T********'))
             FROM leaves"
        ));
        assert_eq!(judged, ["t|t|t|t|t|0"], "{kind}");
    }
}

#[test]
fn overlapping_windows_are_not_added_up() {
    let hopping = json!({"grid.type": "geohash", "grid.level": 1, "window.type": "hopping", "window.size": "2d", "window.advance": "1d"});
    let Some(site) = counted(hopping) else { return };
    assert_refused(&site, "cells('results')", "count records twice");
    site.assert_same(
        "SELECT cell, value FROM range, hexline.cells('results', since => since, until => since + '24h')",
        "SELECT ST_GeoHash(point, 1), count(*)::float8 FROM quakes, range WHERE at >= since AND at < since + '48h' GROUP BY 1",
    );
}

#[test]
fn each_event_s_nearest_neighbour_equals_a_join_of_all_pairs() {
    let Some(site) = counted(json!({})) else { return };
    let keys =
        json!({"time.field": "at", "location.geometry": "point", "select": "id, _time AS at", "filter": "mag >= 4"});
    site.run_into("events", &site.path("quakes.jsonl"), keys).counters();
    site.assert_same(
        &format!("SELECT id, neighbour, metres FROM range, hexline.nearest_events('events', 'id', 'at', '3 hours', {RANGE})"),
        "SELECT DISTINCT ON (a.id) a.id, b.id, ST_Distance(b.point::geography, a.point::geography)
         FROM in_range a LEFT JOIN quakes b ON a.id <> b.id AND b.mag >= 4 AND b.at BETWEEN a.at - interval '3h' AND a.at + interval '3h'
         WHERE a.mag >= 4 ORDER BY 1, 3, 2",
    );
}

#[test]
fn the_manual_s_queries_run() {
    let site = site();
    let Some(path) = crate::harness::public_data("sf-police.csv") else { return };
    let located = json!({
        "time.field": "Incident Datetime", "time.zone": "America/Los_Angeles", "location.lon": "Longitude", "location.lat": "Latitude",
        "filter": "\"Police District\" = 'Mission'",
    });
    let daily = json!({"grid.type": "quadkey", "grid.level": 13, "window.type": "tumbling", "window.size": "1d"});
    site.run_into("reports", &path, with(&located, daily)).counters();
    site.run_into("events", &path, with(&located, json!({"select": "_offset AS id, _time AS seen"}))).counters();
    let manual = include_str!("../../docs/spatial.md");
    let queries = Vec::from_iter(manual.lines().filter(|line| line.starts_with("SELECT") && !line.contains("'buses'")));
    assert_eq!(queries.len(), 9);
    for query in queries {
        // These reports are not of the last day, and are too few for so sure a hot spot.
        let query = query.replace("now()", "'2018-12-08'::timestamptz").replace("z > 2.58", "z > 0");
        assert!(site.sql(&query).iter().any(|row| row != "NULL"), "{query}");
    }
}

#[test]
fn the_functions_follow_another_schema_and_a_rebuilt_table() {
    let site = Site::new();
    site.sql("CREATE SCHEMA gis; CREATE EXTENSION postgis SCHEMA gis");
    let path = site.write("points.csv", "lon,lat\n1,1\n1.1,1\n-100,50\n");
    let keys = super::counting(
        json!({"connection.url": site.url, "offsets.schema": "own", "on.change": "rebuild", "grid.type": "geohash", "grid.level": 4}),
    );
    site.run_into("results", &path, keys.clone()).counters();
    let coarsest = "SELECT cell, value FROM own.roll_up('results', level => 1) ORDER BY 2";
    assert_eq!(site.sql(coarsest), ["c|1", "s|2"]);
    site.run_into("results", &path, with(&keys, json!({"grid.type": "quadkey"}))).counters();
    assert_eq!(site.sql(coarsest), ["0|1", "1|2"]);
    assert_eq!(site.sql("SELECT sum(cells) FROM own.smoothed('results')"), ["2"]);
}

#[test]
fn the_functions_describe_the_table_that_is_shown_through_two_unfinished_rebuilds() {
    let site = site();
    let path = site.write("points.csv", "lon,lat,note\n1,1,a\n1.1,1,b\n-100,50,c\n");
    let keys = super::counting(json!({"on.change": "rebuild", "grid.type": "geohash", "grid.level": 4}));
    site.run_into("results", &path, keys.clone()).counters();
    for level in [5, 6] {
        let failing = json!({"grid.type": "h3", "grid.level": level, "aggregates": "sum(note) AS count"});
        site.run_into("results", &path, with(&keys, failing)).assert_fails(1, &["is not a number"]);
        assert_eq!(
            site.sql("SELECT cell, value FROM hexline.roll_up('results', level => 1) ORDER BY 2"),
            ["c|1", "s|2"]
        );
    }
}
