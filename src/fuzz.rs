//! A way into each parser that hexline wrote itself, for the targets in `fuzz/`. Any bytes may be refused; none may panic.

use hexline_api::{Arena, Config, DateOrder, Path, Result, Row, Settings, Step, Task, Value, Values, parse_duration};
use hexline_file::FILE_SOURCE;
use hexline_postgres::DatabaseUrl;
use jiff::tz::TimeZone;

use crate::aggregate::Stored;
use crate::convert::Selector;
use crate::expr::{Context, Scope, Slot, Syntax};
use crate::plan::{Aggregation, Plan, Planner, Plugins, config_from_bytes};
use crate::runtime::preview::sample;
use crate::spatial::{Crs, Shape};
use crate::time::{TimeFormat, TimeReader};
use crate::window::Length;

/// The fields of `tests/fixtures/expressions.sql`, whose lines are seeds too. Any other is NULL.
const RECORD: [(&str, Value<'static>); 11] = [
    ("id", Value::Int(i64::MIN)),
    ("a", Value::Float(-1.5)),
    ("b", Value::Decimal("12345678901234567890.125")),
    ("n", Value::Int(7)),
    ("s", Value::Text("añb")),
    ("p", Value::Text("%ñ_")),
    ("k", Value::Text("0 180.0 -90.0")),
    ("flag", Value::Bool(true)),
    ("t", Value::Text("2024-03-01T10:05Z")),
    ("u", Value::Timestamp(-1)),
    ("doc", Value::Json(r#"{"tags": [1, {"b": null}]}"#)),
];
const EVERY_STATE: &str = "count(*), sum(x), avg(x), var_pop(x), min(x), last(x), max_by(x, x), array_agg(x), \
    count(DISTINCT x) AS n, top_k(x, 2), approx_count_distinct(x), approx_percentile(x, 0.5)";

pub fn json(bytes: &[u8]) {
    drop(decode(bytes));
}

pub fn json_file(bytes: &[u8]) {
    drop(read_file("json", bytes));
}

pub fn csv(bytes: &[u8]) {
    drop(read_file("csv", bytes));
}

pub fn expression(bytes: &[u8]) {
    drop(evaluate(&String::from_utf8_lossy(bytes)));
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

fn plan(path: &str, aggregates: &str) -> Plan {
    let ends = [("connector.class", "PostgresSink"), ("source.class", "FileSource"), ("source.path", path)];
    let config = ends.into_iter().chain([("name", "fuzz"), ("aggregates", aggregates)]).collect();
    Planner { plugins: Plugins::default(), worker: Config::default() }.plan(&config, false).expect("it is valid")
}

fn plan_of_every_state() -> Plan {
    plan("unread.csv", EVERY_STATE)
}

/// In each of the three ways in which a pipeline does.
fn decode(bytes: &[u8]) -> Result<String> {
    thread_local!(static PLAN: Plan = plan("unread.jsonl", "count(*)"));
    let field = |name: &str| Step::Field(name.into());
    let paths =
        [vec![field("n")], vec![field("s")], vec![field("a")], vec![field("a"), Step::Index(1), field("b")]].map(Path);
    let (arena, mut decoder) = (Arena::new(), PLAN.with(|plan| plan.value_converter.decoder(&paths)));
    let mut slots = [Value::Null; 4];
    drop(decoder.decode(bytes, &arena, &mut slots));
    drop(decoder.each_field(bytes, &arena, &mut |_, value| drop(value.to_string())));
    let whole = decoder.read(bytes, &arena)?;
    Selector::new(&paths).select(&whole, &arena, &mut slots)?;
    Ok(whole.value.json().to_string())
}

/// Gives the number of records.
fn read_file(extension: &str, bytes: &[u8]) -> Result<usize> {
    let path = std::env::temp_dir().join(format!("hexline-fuzz-{:x}.{extension}", fastrand::u64(..)));
    let keys = Config::from_iter([("path", &*path.to_string_lossy())]);
    let input = (FILE_SOURCE.configure)(&Settings::new(&keys, &Config::default())).expect("a path is all it needs");
    std::fs::write(&path, bytes).expect("the temporary folder can be written");
    let mut records = 0;
    let outcome = sample(&*input, Task::default(), 1000, |_, count| {
        records += count;
        Ok(())
    });
    drop(std::fs::remove_file(&path));
    outcome.map(|()| records)
}

/// The values of the fields that expressions have asked for.
struct Slots(Vec<Value<'static>>);

impl Scope for Slots {
    fn field(&mut self, path: &Path) -> Result<Slot> {
        let name = path.to_string();
        self.0.push(RECORD.iter().find(|field| field.0 == name).map_or(Value::Null, |field| field.1));
        Ok(Slot { index: self.0.len() - 1, kind: None })
    }
}

fn evaluate(list: &str) -> Result<Vec<String>> {
    let (mut slots, arena, mut values) = (Slots(Vec::new()), Arena::new(), Vec::new());
    for item in Syntax::parse_list(list)? {
        let expr = item.syntax.compile(&mut slots, &TimeZone::UTC)?;
        values.push(expr.eval(&Context { slots: &slots.0, arena: &arena, now: 0 })?.to_string());
    }
    Ok(values)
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
        seeds("json").iter().for_each(|seed| drop(decode(seed).unwrap()));
        assert!(seeds("json_file").iter().all(|seed| read_file("json", seed).unwrap() > 0));
        assert!(seeds("csv").iter().all(|seed| read_file("csv", seed).unwrap() > 0));
        seeds("expression").iter().for_each(|seed| drop(evaluate(str::from_utf8(seed).unwrap()).unwrap()));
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
        let targets = [json, json_file, csv, expression, time, duration, properties, geometry, state];
        let names = ["json", "json_file", "csv", "expression", "time", "duration", "properties", "geometry", "state"];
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
