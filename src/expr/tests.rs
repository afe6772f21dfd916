//! Parsing, messages, limits, and the rules for fields that PostgreSQL cannot judge because it has no such fields.

use hexline_api::Value::{Bool, Decimal, Float, Int, Null, Text, Timestamp, Untyped};
use hexline_api::{ErrorKind, Step};
use jiff::tz::TimeZone;

use super::*;
use crate::scalar::number::settle;

/// Gives slots in the order in which things are first read.
#[derive(Default)]
struct Fields(Vec<Path>);

impl Scope for Fields {
    fn field(&mut self, path: &Path) -> Result<Slot> {
        let index = self.0.iter().position(|known| known == path).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(path.clone());
        }
        Ok(Slot { index, kind: None })
    }
}

fn compile(text: &str) -> Result<Expr> {
    Syntax::parse(text)?.compile(&mut Fields::default(), &TimeZone::UTC)
}

fn eval(text: &str, slots: &[Value<'_>]) -> Result<String> {
    let (expr, arena) = (compile(text)?, Arena::new());
    Ok(expr.eval(&Context { slots, arena: &arena, now: 0 })?.to_string())
}

fn paths(text: &str) -> Vec<Path> {
    let mut fields = Fields::default();
    Syntax::parse(text).unwrap().compile(&mut fields, &TimeZone::UTC).unwrap();
    fields.0
}

fn name(text: &str) -> Step {
    Step::Field(text.to_owned())
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = compile(text).map(|expr| expr.text().to_owned()).expect_err(cause);
    assert_eq!(error.kind(), ErrorKind::Config, "{error}");
    assert!(error.to_string().contains(cause) && error.to_string().len() < 400, "{error}");
}

#[test]
fn a_bare_column_name_is_one_field() {
    let names = "Incident Datetime|Peak Brightness Date/Time (UT)|Latitude (deg.)|Altitude (km)|Length (m)|\
        Velocity (km/s)|speed (mph)|Speed [km/h]|Humidity %|Incident #|Incident No.|Price ($)|2020 Population|\
        Case Number|End Time|Date of Birth|Time Zone|Created At|Checked In|Is Active|Interval Start|@timestamp|\
        Temperatura (°C)|timestamp|time|date|order|end|user|interval|trim|floor|case|position|count|Left|point";
    for column in names.split('|') {
        assert_eq!(paths(&format!(" {column} ")), [Path(vec![name(column)])]);
    }
}

#[test]
fn a_keyword_is_a_field_inside_an_expression() {
    let fields = paths("user.id > 0 AND end - interval - 1 < timestamp AND trim = order.end AND time.zone IS NULL");
    let fields: Vec<String> = fields.iter().map(Path::to_string).collect();
    assert_eq!(fields, ["user.id", "end", "interval", "timestamp", "trim", "order.end", "time.zone"]);
}

#[test]
fn arrows_and_subscripts_lengthen_a_path() {
    for text in ["geo.at[0].x", "geo -> 'at' -> 0 ->> 'x'", "\"geo\"['at'][0].\"x\""] {
        assert_eq!(paths(text), [Path(vec![name("geo"), name("at"), Step::Index(0), name("x")])], "{text}");
    }
}

#[test]
fn a_mistake_never_passes_for_a_column() {
    let mistakes = "speed >|speed > > 5|speed /|speed -|a - b c|lowr(x)|lower(x|lower(x y)|a AND|a and not|a IS NUL|\
        a IN|x::|x::intt|geo.|geo..lat|a[|a[b]|a[-1]|'open|a, b|a = 1 b|CASE WHEN a THEN b|(a b)|a; b|geo.at.0|*||5 5";
    for text in mistakes.split('|') {
        assert_eq!(Syntax::parse(text).map_err(|error| error.kind()), Err(ErrorKind::Config), "{text}");
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (text, cause) in [
        ("lowr(x)", "nearest is lower()"),
        ("summ(x)", "nearest is sum()"),
        ("sum(x)", "aggregates belong in the key `aggregates`"),
        ("sum(x) OVER ()", "OVER"),
        ("string_agg(x, ',' ORDER BY y)", "ORDER BY"),
        ("max(x) WITHIN GROUP (ORDER BY y)", "WITHIN GROUP"),
        ("count()", "needs an argument"),
        ("sum(*)", "count(*)"),
        ("lower(DISTINCT x)", "not an aggregate"),
        ("lower(x) FILTER (WHERE y)", "not an aggregate"),
        ("(SELECT 1)", "subquery"),
        ("x IN (SELECT 1)", "subquery"),
        ("x COLLATE german", "COLLATE"),
        ("x AT TIME ZONE zone", "time.zone"),
        ("x & 1", "operator &"),
        ("x::uuid", "type UUID"),
        ("x ~ y", "constant"),
        ("x ~ '('", "unclosed group"),
        ("substring(x FROM '[0-9]')", "regexp_substr"),
        ("x + INTERVAL '1 month'", "fixed length"),
        ("left(x)", "takes 2 arguments, not 1"),
        ("x + 1 / 0", "divided by zero"),
        ("now() > 5", "do not go together"),
        ("x AND 5", "a condition is needed"),
    ] {
        assert_refused(text, cause);
    }
}

#[test]
fn items_are_named_as_in_a_select_list() {
    let list =
        "user.id, geo.at[0]::int,\n lower(é) AS \"Low, er\", COUNT(*), a + 1, Peak Time (UT), Bus Stop as end, *";
    let items = Syntax::parse_list(list).unwrap();
    let found: Vec<_> = items.iter().map(|item| (&*item.name, item.is_named, item.syntax.to_string())).collect();
    let expected = [
        ("id", false, "user.id"),
        ("at", false, "geo.at[0]::integer"),
        ("Low, er", true, "lower(é)"),
        ("count", false, "count(*)"),
        ("column5", false, "a + 1"),
        ("Peak Time (UT)", false, "\"Peak Time (UT)\""),
        ("end", true, "\"Bus Stop\""),
        ("*", false, "*"),
    ];
    assert_eq!(found, expected.map(|(name, is_named, text)| (name, is_named, text.to_owned())));
    assert!(items[7].syntax.is_star() && !items[0].syntax.is_star());
    assert!(items[7].syntax.compile(&mut Fields::default(), &TimeZone::UTC).is_err());
}

#[test]
fn a_faulty_list_is_refused() {
    for (list, cause) in [("a.x, b.x", "two items"), ("a,, b", "empty"), ("a,", "empty"), ("count(*) n", "AS")] {
        let error = Syntax::parse_list(list).unwrap_err().to_string();
        assert!(error.contains(cause), "{list}: {error}");
    }
}

#[test]
fn spellings_of_one_expression_share_a_canonical_text() {
    let syntax =
        Syntax::parse("COUNT( distinct (\"a\") ) filter(where CAST(b AS int8)!=1 and(c or d)) -- why").unwrap();
    assert_eq!(syntax.to_string(), "count(DISTINCT a) FILTER (WHERE b::bigint <> 1 AND (c OR d))");
}

#[test]
fn canonical_text_parses_back_to_the_same_tree() {
    let lines = include_str!("../../tests/fixtures/expressions.sql").lines();
    let parsed: Vec<Syntax> = lines.filter_map(|line| Syntax::parse(line).ok()).collect();
    assert!(parsed.len() > 400);
    for syntax in parsed {
        assert_eq!(Syntax::parse(&syntax.to_string()).as_ref(), Ok(&syntax), "{syntax}");
    }
}

#[test]
fn a_number_gives_one_result_however_its_format_holds_it() {
    for (text, expected) in [
        ("x / 2", "2.5"),
        ("x::int / 2", "2"),
        ("-x % 5", "0"),
        ("x * 1.5", "7.5"),
        ("x = 5 AND x < 10 AND x IN (4, 5.0)", "true"),
        ("round(x, 2)", "5.00"),
        ("greatest(x, 10)", "10"),
        ("coalesce(x, 0)", "5"),
    ] {
        for five in [Int(5), Float(5.0), Untyped("5"), Untyped("5.0"), Text("5"), Untyped(" 5 ")] {
            assert_eq!(eval(text, &[five]).unwrap(), expected, "{text} with {five:?}");
        }
    }
}

#[test]
fn a_field_takes_the_type_of_what_it_meets() {
    for (text, slots, expected) in [
        ("code = 'A12'", &[Int(101)][..], "false"),
        ("code IN ('A12', '101')", &[Int(101)], "true"),
        ("code = '3074'", &[Untyped("03074")], "false"),
        ("version = '1.1'", &[Untyped("1.10")], "false"),
        ("a = b", &[Untyped("007"), Untyped("7")], "false"),
        ("a = b", &[Untyped("7.0"), Untyped("7")], "true"),
        ("a = b", &[Int(1), Text("x")], "false"),
        ("a > b", &[Untyped("9"), Untyped("10")], "false"),
        ("a > '10'", &[Untyped("9")], "false"),
        ("a > b", &[Text("9"), Text("10")], "true"),
        ("id = 12345678901234567890", &[Untyped("12345678901234567891")], "false"),
        ("speed > 5", &[Text("")], "NULL"),
        ("nullif(speed, 'N/A') > 5", &[Untyped("N/A")], "NULL"),
        ("flag AND TRUE", &[Untyped("Y")], "true"),
        ("price = 0.1", &[Decimal("0.10")], "true"),
        ("price * 3", &[Decimal("0.10")], "0.30"),
        ("t > '2023-11-14'", &[Timestamp(1_700_000_000_000_000)], "true"),
        ("t > now()", &[Untyped("2023-11-14T00:00:00Z")], "true"),
        ("t + INTERVAL '1 day'", &[Text("1700000000000")], "2023-11-15 22:13:20+00"),
        ("b - a", &[Timestamp(90_000_000), Timestamp(0)], "00:01:30"),
    ] {
        assert_eq!(eval(text, slots).unwrap(), expected, "{text} with {slots:?}");
    }
}

#[test]
fn a_bad_record_names_the_expression_the_value_and_the_fix() {
    let long = "x".repeat(10_000);
    for (text, slots, message) in [
        ("TRUE AND speed > 5", &[Text("N/A")][..], "speed > 5: \"N/A\" is not a number. Correct it"),
        ("speed = 5", &[Untyped("N/A")], "speed = 5: \"N/A\" is not a number"),
        ("a < b", &[Int(1), Text("x")], "a < b: \"x\" is not a number"),
        ("1 + sqrt(a)", &[Text(&long)], "a: \"xxxxxxxx"),
        ("1 + a / b", &[Int(4), Int(0)], "a / b: 4 is divided by zero. To get NULL"),
        ("a + 1", &[Int(i64::MAX)], "a + 1: 9223372036854775807 + 1 is out of range for bigint"),
        ("NOT a", &[Int(7)], "a: 7 is not true or false"),
        ("a::date", &[Text("03/04/2024")], "a::date: \"03/04/2024\" is not a time with one clear meaning"),
        ("to_timestamp(a)", &[Int(1_700_000_000_000)], "to_timestamp(a): 1700000000000 seconds is outside"),
        ("a::numeric", &[Float(1e40)], "a::numeric: 1e+40 does not fit the 28 digits"),
        ("repeat('ab', a)", &[Int(i64::MAX)], "repeat('ab', a): the result would be longer than 16 MB"),
    ] {
        let error = eval(text, slots).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Record, "{error}");
        assert!(error.to_string().starts_with(message) && error.to_string().len() < 300, "{error}");
    }
}

#[test]
fn types_and_constants_are_known_before_any_record() {
    for (text, kind) in [
        ("a", None),
        ("a + 1", None),
        ("coalesce(a, 0)", None),
        ("a / 2", Some(Type::Float)),
        ("a::int / 2", Some(Type::Int)),
        ("round(a, 2)", Some(Type::Decimal)),
        ("CASE WHEN a THEN 'x' END", Some(Type::Text)),
        ("a + INTERVAL '1h'", Some(Type::Timestamp)),
    ] {
        assert_eq!(compile(text).unwrap().kind(), kind, "{text}");
    }
    assert_eq!(compile("upper('a') || 2 * 3").unwrap().constant(), Some(Text("A6")));
    assert_eq!(compile("now() - INTERVAL '1h'").unwrap().constant(), None);
}

#[test]
fn no_value_causes_a_panic_or_a_result_of_another_type_than_promised() {
    let values = [
        Int(i64::MIN),
        Int(i64::MAX),
        Float(f64::NAN),
        Float(-1e308),
        Float(5e-324),
        Decimal("-79228162514264337593543950335"),
        Decimal("0.0000000000000000000000000001"),
        Untyped("1e-999999999999"),
        Untyped("2.5"),
        Text("é"),
        Text(""),
        Bool(true),
        Timestamp(i64::MIN),
        Value::Date(i32::MAX),
        Value::Interval(i64::MIN),
        Value::Json("{}"),
        Null,
    ];
    for expr in include_str!("../../tests/fixtures/expressions.sql").lines().filter_map(|line| compile(line).ok()) {
        for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (*a, *b))) {
            let arena = Arena::new();
            let value = expr.eval(&Context { slots: &[a, b, a, b], arena: &arena, now: 0 });
            if let Some((found, promised)) = value.ok().and_then(Value::type_of).zip(expr.kind()) {
                assert_eq!(found, promised, "{} with {a:?}, {b:?}", expr.text());
            }
        }
    }
}

#[test]
fn values_have_one_order_across_their_types() {
    let ascending: &[&[Value<'_>]] = &[
        &[Bool(true)],
        &[Float(f64::NEG_INFINITY)],
        &[Decimal("-0.10000000000000000001")],
        &[Float(-0.1), Decimal("-0.10")],
        &[Int(0), Float(-0.0), Decimal("0.0")],
        &[Untyped("9"), Untyped("09"), Int(9)],
        &[Untyped("10"), Float(10.0), Text("10")],
        &[Int(1 << 62), Float((1_i64 << 62) as f64)],
        &[Int((1 << 62) + 1)],
        &[Int(i64::MAX)],
        &[Float(i64::MAX as f64), Decimal("9223372036854775808")],
        &[Float(f64::NAN)],
        &[Text("B"), Untyped("B")],
        &[Text("a")],
        &[Value::Date(1), Timestamp(86_400_000_000)],
    ];
    let ranked = || ascending.iter().enumerate().flat_map(|(rank, equals)| equals.iter().map(move |v| (rank, *v)));
    for (i, a) in ranked() {
        for (j, b) in ranked() {
            assert_eq!(compare(a, b), i.cmp(&j), "{a:?}, {b:?}");
        }
    }
}

#[test]
fn untyped_text_settles_as_a_number_only_if_nothing_is_lost() {
    assert_eq!(["-12", "0.5"].map(|text| settle(Untyped(text))), [Int(-12), Float(0.5)]);
    for text in ["03074", "1.10", "+5", " 5", "1e3", "NaN", "Infinity", "12345678901234567890", ""] {
        assert_eq!(settle(Untyped(text)), Text(text));
    }
}

#[test]
fn limits_hold_on_a_small_stack() {
    let nested = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    let checks = move || {
        assert_eq!(eval(&nested("", " + 1", 100), &[Int(0)]).unwrap(), "100");
        assert_eq!(eval(&nested("abs(", ")", 100), &[Int(-1)]).unwrap(), "1");
        assert_eq!(eval(&nested("CASE WHEN a THEN ", " END", 100), &[Bool(true)]).unwrap(), "true");
        assert_eq!(eval(&nested("", " OR a = 1", 1000), &[Int(0)]).unwrap(), "false");
        assert_eq!(eval(&format!("a IN ({}7)", "1,".repeat(20_000)), &[Int(7)]).unwrap(), "true");
        for (open, close) in [("", "+1"), ("", "::int"), ("", "[0]"), ("", ".a"), ("(", ")"), ("abs(", ")"), ("- ", "")]
        {
            assert_refused(&nested(open, close, 1300), "deep");
        }
        assert_refused(&nested("NOT ", "", 1300), "");
        assert_refused(&nested("", "+1", 30_000), "more than 4000");
        assert_refused(&nested("", " ", 65_536), "the limit is 65536");
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(checks).unwrap().join().unwrap();
}
