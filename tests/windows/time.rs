//! Which time a record has, and which window of the calendar that is in.

use hexline_synthetic::Record;
use serde_json::json;

use super::{at, config, counts, into_table};
use crate::harness::{Site, Topic, with};

#[test]
fn the_time_1700000000_is_in_2023() {
    let site = Site::new();
    let job = json!({"time.field": "t", "window.type": "tumbling", "window.size": "1d"});
    site.run(&site.file_config(&site.write("events.csv", "t,x\n1700000000,1\n"), job), &[]).counters();
    assert_eq!(site.sql("SELECT window_start AT TIME ZONE 'UTC', count FROM results"), ["2023-11-14 00:00:00|1"]);
}

#[test]
fn an_event_at_half_past_eleven_at_night_counts_on_its_local_day() {
    let site = Site::new();
    let file = site.write("events.csv", "t,x\n2024-06-01 23:30:00,1\n2024-06-02T06:30:00Z,1\n2024-06-02 00:00:00,1\n");
    let job =
        json!({"time.field": "t", "time.zone": "America/Los_Angeles", "window.type": "tumbling", "window.size": "1d"});
    site.run(&site.file_config(&file, job), &[]).counters();
    assert_eq!(
        site.sql("SELECT window_start AT TIME ZONE 'America/Los_Angeles', count FROM results ORDER BY 1"),
        ["2024-06-01 00:00:00|2", "2024-06-02 00:00:00|1"]
    );
}

#[test]
fn with_a_window_zone_a_time_with_no_zone_needs_time_zone() {
    let site = Site::new();
    let file = site.write("events.csv", "t,x\n2024-06-01 23:30:00,1\n");
    let job = json!({"time.field": "t", "window.zone": "Europe/Paris", "window.type": "tumbling", "window.size": "1d"});
    site.run(&site.file_config(&file, job), &[]).assert_fails(1, &["line 2", "time.zone"]);
}

#[test]
fn local_days_weeks_and_months_equal_date_trunc_across_daylight_saving() {
    let site = Site::new();
    // Every 100 minutes of a year in which São Paulo skipped a midnight, and of one that ends after 1970 began.
    site.sql(
        "CREATE TABLE raw AS SELECT time
         FROM unnest('{2018-01-01Z, 1969-03-01Z}'::timestamptz[]) AS first,
              generate_series(first, first + '1 year', '100 min') AS time",
    );
    let lines = site.sql("SELECT json_build_object('t', time) FROM raw").join("\n");
    let file = site.write("synthetic.jsonl", lines + "\n");
    for (number, zone) in ["America/Los_Angeles", "America/Sao_Paulo", "Australia/Lord_Howe", "UTC"].iter().enumerate()
    {
        for (size, unit) in [("1d", "day"), ("1w", "week"), ("1mo", "month")] {
            let job = json!({"time.field": "t", "window.type": "tumbling", "window.size": size, "window.zone": zone});
            let table = format!("{unit}_{number}");
            site.run(&into_table(&site, &table, &site.file_config(&file, job)), &[]).counters();
            let expected = format!(
                "SELECT start AT TIME ZONE '{zone}', (start + '1 {unit}') AT TIME ZONE '{zone}', count(*)
                 FROM raw, date_trunc('{unit}', time AT TIME ZONE '{zone}') AS start GROUP BY start"
            );
            let actual = format!("SELECT window_start, window_end, count FROM {table}");
            assert_eq!(site.differences(&actual, &expected), [""; 0], "{size} in {zone}");
        }
    }
}

#[test]
fn times_before_1970_are_floored_into_windows() {
    let (site, topic) = (Site::new(), Topic::new(1));
    for (times, rows) in [([-21, -20, -11], ["-30|-20|1", "-20|-10|2"]), ([-12, -1, -10], ["-20|-10|3", "-10|0|2"])] {
        topic.send_to(0, at(times));
        let job = json!({"window.type": "tumbling", "window.size": "10ms", "window.grace": "0s"});
        site.run(&config(&site, &topic, job), &[]).counters();
        assert!(counts(&site, "results").ends_with(&rows.map(String::from)), "{:?}", counts(&site, "results"));
    }
    assert_eq!(site.sql(&format!("SELECT hexline.closed_until('{}') = '1969-12-31 23:59:59.999Z'", site.name)), ["t"]);
}

#[test]
fn time_is_the_records_own_timestamp_unless_the_clock_is_asked_for() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let began = site.sql("SELECT now()").remove(0);
    // Recent, or the broker's retention could delete the records.
    let hour: i64 = site.sql("SELECT floor(extract(epoch FROM now()) / 3600) - 2")[0].parse().unwrap();
    let [start, middle, end] = [0, 1, 2].map(|later| (hour + later) * 3_600_000);
    let record = |time| Record { value: Some(b"{}"), timestamp: Some(time), ..Record::default() };
    topic.send([start, middle - 1, middle].map(record));
    let job = site.config(json!({"topics": topic.name, "window.type": "tumbling", "window.size": "1h"}));

    site.run(&job, &[]).counters();
    assert_eq!(counts(&site, "results"), [format!("{start}|{middle}|2"), format!("{middle}|{end}|1")]);

    let by_clock = with(&job, json!({"time.field": "now()", "window.size": "1ms"}));
    site.run(&into_table(&site, "by_clock", &by_clock), &[]).counters();
    assert_eq!(
        site.sql(&format!("SELECT sum(count) FROM by_clock WHERE window_end BETWEEN '{began}' AND now()")),
        ["3"]
    );
}

#[test]
fn a_timestamp_before_the_year_one_is_a_bad_record() {
    let (site, topic) = (Site::new(), Topic::new(1));
    topic.send([i64::MIN / 2, 1].map(|it| Record { value: Some(b"{}"), timestamp: Some(it), ..Record::default() }));
    let job = json!({"topics": topic.name, "window.type": "tumbling", "window.size": "1mo", "errors.tolerance": "all"});
    assert_eq!(site.run(&site.config(job), &[]).counters(), [1, 0, 0, 0, 1]);
}
