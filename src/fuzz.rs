//! A way into each parser that hexline wrote itself, for the targets in `fuzz/`. Any bytes may be refused; none may panic.

use std::sync::LazyLock;

use hexline_api::{Arena, Config, DateOrder, Row, Value, Values, parse_duration};
use hexline_postgres::DatabaseUrl;
use tokio::runtime::{Builder, Runtime};

use crate::aggregate::Stored;
use crate::plan::{Aggregation, Plan, Planner, Plugins, config_from_bytes};
use crate::runtime::Host;
use crate::runtime::preview::Preview;
use crate::spatial::{Crs, Shape};
use crate::time::{TimeFormat, TimeReader};
use crate::window::Length;

const RECORD: &[u8] = r#"{"n": 7, "x": -1.5, "s": "añb", "t": "2024-03-01T10:05Z", "a": [1, {"b": null}]}"#.as_bytes();
const EVERY_STATE: &str = "count(*), sum(x), avg(x), var_pop(x), min(x), last(x), max_by(x, x), array_agg(x), \
    count(DISTINCT x) AS n, top_k(x, 2), approx_count_distinct(x), approx_percentile(x, 0.5)";

pub fn json(bytes: &[u8]) {
    preview("jsonl", bytes, "n, s, a[1].b AS b, a");
    preview("json", bytes, "*");
}

pub fn csv(bytes: &[u8]) {
    preview("csv", bytes, "*");
}

pub fn expression(bytes: &[u8]) {
    preview("jsonl", RECORD, &String::from_utf8_lossy(bytes));
}

/// A format, `|`, and a time.
pub fn time(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let (format, time) = text.split_once('|').unwrap_or(("auto", &text));
    if let Ok(format) = TimeFormat::parse(format) {
        let reader = TimeReader::new(format, None);
        [None, Some(DateOrder::DayFirst)].into_iter().for_each(|order| drop(reader.read(Value::Text(time), order)));
    }
}

pub fn duration(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    drop((parse_duration(&text), text.parse::<Length>()));
}

pub fn properties(bytes: &[u8]) {
    let Ok(config) = config_from_bytes(bytes) else { return };
    crate::Plugins::default()
        .mask(&config)
        .iter()
        .chain(config.iter())
        .for_each(|(_, value)| drop(DatabaseUrl::parse(value, None, None)));
}

pub fn geometry(bytes: &[u8]) {
    for value in [Value::Bytes(bytes), Value::Text(&String::from_utf8_lossy(bytes))] {
        drop(Shape::read(value).map(|shape| shape.map(|shape| shape.in_degrees(&Crs::default()))));
    }
}

pub fn state(bytes: &[u8]) {
    thread_local!(static PLAN: Plan = plan_of_every_state());
    drop(Values::from_bytes(bytes).map(|values| Vec::from_iter(values.map(|value| value.to_string()))));
    PLAN.with(|plan| {
        let Aggregation { aggregates, columns, .. } = plan.aggregation().expect("it aggregates");
        let keys = vec![Value::Null; columns.len() - aggregates.columns().len()];
        if let Ok(mut states) = aggregates.restore(Stored::Alone, Values::default(), bytes) {
            let same = states.clone();
            drop(aggregates.merge(&mut states, &same));
            drop(aggregates.results(&states, &keys, &Arena::new(), &mut Row::new()));
        }
    });
}

fn planner() -> Planner {
    Planner { plugins: Plugins::default(), worker: Config::default() }
}

fn plan(path: &str, key: &str, value: &str) -> Option<Plan> {
    let ends = [("connector.class", "PostgresSink"), ("source.class", "FileSource"), ("source.path", path)];
    planner().plan(&ends.into_iter().chain([("name", "fuzz"), (key, value)]).collect(), false).ok()
}

fn plan_of_every_state() -> Plan {
    plan("unread.csv", "aggregates", EVERY_STATE).expect("the list is valid")
}

/// What `hexline check` does with a file of these bytes. It gives the number of rows.
fn preview(extension: &str, bytes: &[u8], select: &str) -> Option<usize> {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Builder::new_current_thread().build().expect("a runtime"));
    let path = std::env::temp_dir().join(format!("hexline-fuzz-{:x}.{extension}", fastrand::u64(..)));
    let plan = plan(&path.to_string_lossy(), "select", select)?;
    let _inside = RUNTIME.enter();
    let unused = DatabaseUrl::parse("postgres:///unused", None, None).expect("a valid URL");
    std::fs::write(&path, bytes).expect("the temporary folder can be written");
    let preview = Preview::of(&Host::new(String::new(), planner(), unused), plan, 1000);
    drop(std::fs::remove_file(&path));
    Some(preview.ok()?.rows.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line of `fuzz/seeds.txt` is a target and an input, with `%0A` and the like for bytes.
    fn seeds(target: &str) -> Vec<Vec<u8>> {
        let lines =
            include_str!("../fuzz/seeds.txt").lines().filter_map(|line| line.strip_prefix(target)?.strip_prefix(' '));
        lines.map(|seed| percent_encoding::percent_decode_str(seed).collect()).collect()
    }

    #[test]
    fn the_seeds_reach_past_the_first_check() {
        assert!(seeds("csv").iter().all(|seed| preview("csv", seed, "*") > Some(0)));
        assert!(seeds("expression").iter().all(|it| preview("jsonl", RECORD, str::from_utf8(it).unwrap()) == Some(1)));
        let plan = plan_of_every_state();
        let aggregates = &plan.aggregation().unwrap().aggregates;
        let (mut states, mut saved) = (Vec::from_iter(aggregates.fresh()), Vec::new());
        aggregates
            .update(&mut states, &vec![Value::Float(2.0); aggregates.argument_count()], Default::default())
            .unwrap();
        aggregates.save(Stored::Alone, &states, &mut saved);
        let spelled = percent_encoding::percent_encode(&saved, percent_encoding::NON_ALPHANUMERIC);
        assert!(seeds("state").contains(&saved), "the seed should be: state {spelled}");
    }

    #[test]
    fn no_parser_panics_on_a_seed_with_a_few_bytes_changed() {
        let targets = [json, csv, expression, time, duration, properties, geometry, state];
        let names = ["json", "csv", "expression", "time", "duration", "properties", "geometry", "state"];
        let mut random = fastrand::Rng::with_seed(1);
        for (name, target) in names.into_iter().zip(targets) {
            let seeds = seeds(name);
            for _ in 0..300 {
                let mut bytes = random.choice(&seeds).expect(name).clone();
                for _ in 0..random.usize(..3) {
                    let (at, other) = (random.usize(..bytes.len()), bytes[random.usize(..bytes.len())]);
                    bytes[at] = if random.bool() { other } else { random.u8(..) };
                }
                target(&bytes);
            }
        }
    }
}
