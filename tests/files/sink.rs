//! `FileSink`, and Kafka's two file connectors.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Outcome, Site, Topic, with};

fn file_to_file(site: &Site, from: &str, to: &str) -> Value {
    json!({"name": site.name, "connector.class": "FileSink", "path": to, "source.class": "FileSource", "source.path": from})
}

#[test]
fn each_record_is_written_once_though_the_process_dies_at_each_step() {
    for (output, header) in [("out.csv", "n\n"), ("out.jsonl", "")] {
        let site = Site::new();
        let (config, mut written) = (file_to_file(&site, "in.csv", output), 0);
        site.write("in.csv", "n\n");
        for step in ["file_sink::appended", "relay::written", "file_sink::appended", "relay::committed"] {
            site.append("in.csv", String::from_iter((written..written + 1000).map(|n| format!("{n}\n"))));
            written += 1000;
            let died = site.run_command(&config).env("FAILPOINTS", format!("{step}=return(crash)")).output().unwrap();
            assert_eq!(died.status.code(), None, "{step}: {:#?}", Outcome::from(died));
            if step == "file_sink::appended" {
                // As if the last write had been torn.
                let file = fs::File::options().write(true).open(site.path(output)).unwrap();
                file.set_len(file.metadata().unwrap().len() - 3).unwrap();
            }
        }
        assert_eq!(site.run(&config, &[]).counters(), [written, 0, 0, 0, 0]);
        let line = |n| if header.is_empty() { format!("{{\"n\":{n}}}\n") } else { format!("{n}\n") };
        assert!(
            fs::read_to_string(site.path(output)).unwrap()
                == format!("{header}{}", String::from_iter((0..written).map(line)))
        );
    }
}

#[test]
fn a_transform_that_chooses_a_topic_changes_nothing() {
    let site = Site::new();
    site.write("in.csv", "n\n1\n");
    let router = json!({"transforms": "r", "transforms.r.type": "RegexRouter", "transforms.r.regex": ".*", "transforms.r.replacement": "x"});
    assert_eq!(site.run(&with(&file_to_file(&site, "in.csv", "out.csv"), router), &[]).counters(), [1, 0, 0, 0, 0]);
    assert_eq!(fs::read_to_string(site.path("out.csv")).unwrap(), "n\n1\n");
}

#[test]
fn a_file_that_the_source_would_read_again_is_refused() {
    let site = Site::new();
    site.write("in.csv", "n\n1\n");
    for (from, to) in [("in.csv", "./in.csv"), (".", "out.csv"), ("*.csv", "out.csv")] {
        site.run(&file_to_file(&site, from, to), &[]).assert_fails(2, &["the source reads this file"]);
    }
    assert_eq!(site.run(&file_to_file(&site, "*.csv", "done/out.csv"), &[]).counters()[0], 1);
}

#[test]
fn postgresql_reads_the_csv_back_and_a_formula_stays_text() {
    let site = Site::new();
    let records = [json!({"note": "=HYPERLINK(\"x\")", "n": -1.5}), json!({"note": "a,\"b\"\nc", "n": null})];
    site.write("in.json", json!(records).to_string());
    site.run(&file_to_file(&site, "in.json", "out.csv"), &[]).counters();
    site.sql("CREATE TABLE back (note text, n float8)");
    site.copy("COPY back FROM STDIN (FORMAT csv, HEADER match)", &fs::read(site.path("out.csv")).unwrap());
    assert_eq!(site.sql("TABLE back"), ["'=HYPERLINK(\"x\")|-1.5", "a,\"b\"\nc|NULL"]);
}

#[test]
fn final_windows_are_a_row_each() {
    let site = Site::new();
    site.write("in.csv", "at\n2024-03-01 10:05\n2024-03-01 11:00\n2024-03-01 10:55\n");
    let keys = json!({"time.field": "at", "window.type": "tumbling", "window.size": "1h", "emit": "final"});
    site.run(&with(&file_to_file(&site, "in.csv", "out.csv"), keys), &[]).counters();
    assert_eq!(
        fs::read_to_string(site.path("out.csv")).unwrap(),
        "window_start,window_end,count\n2024-03-01T10:00:00Z,2024-03-01T11:00:00Z,2\n\
         2024-03-01T11:00:00Z,2024-03-01T12:00:00Z,1\n"
    );
}

#[test]
fn a_running_total_is_a_line_for_each_change_and_says_so() {
    let site = Site::new();
    let config = with(&file_to_file(&site, "in.csv", "out.csv"), json!({"group.by": "zip"}));
    site.write("in.csv", "zip\n");
    for _ in 0..2 {
        site.append("in.csv", "03074\n");
        site.run(&config, &[]).assert_fails(0, &["only the last for a key counts"]);
    }
    assert_eq!(fs::read_to_string(site.path("out.csv")).unwrap(), "zip,count\n03074,1\n03074,2\n");
}

#[test]
fn kafkas_quickstart_copies_lines_of_text_through_a_topic() {
    let (site, topic) = (Site::new(), Topic::new(1));
    let lines = "foo, \"bar\"\n{not json\n007\n1.50\n";
    site.write("test.txt", lines);
    let class = "org.apache.kafka.connect.file.FileStreamSourceConnector";
    let source =
        json!({"name": topic.name, "connector.class": class, "tasks.max": 1, "file": "test.txt", "topic": topic.name});
    let sink =
        json!({"name": site.name, "connector.class": "FileStreamSink", "file": "test.sink.txt", "topics": topic.name});
    for config in [&source, &sink] {
        let outcome = site.run(config, &[]);
        assert_eq!(outcome.counters(), [4, 0, 0, 0, 0]);
        assert!(!outcome.stderr.contains("warning"), "{outcome:#?}");
    }
    assert_eq!(fs::read_to_string(site.path("test.sink.txt")).unwrap(), lines);
    let printed = site.run(&with(&sink, json!({"name": format!("{}-2", site.name), "file": null})), &[]);
    assert!(printed.stdout.starts_with(lines), "{printed:#?}");
}
