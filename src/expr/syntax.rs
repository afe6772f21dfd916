//! A parsed expression, and its canonical text: one spelling, which parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use hexline_api::{AggregatePlugin, Path, Step};

use super::arithmetic::Operator;
use super::cast::Target;
use super::compare::Comparison;
use crate::scalar::message::write_joined;

/// Words that are a field's name only in double quotes.
const RESERVED: &str = "and or not is in like ilike between when then else as select distinct null true false \
                        current_date current_time current_timestamp localtime localtimestamp";

#[derive(Clone, Debug, PartialEq)]
pub struct Syntax {
    pub(super) form: Form,
    pub(super) parts: Vec<Syntax>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Star,
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    Field(Path),
    Aggregate(Box<AggregateCall>),
    Call(String),
    Cast(Target),
    Negate,
    Arithmetic(Operator),
    Concat,
    Matches {
        ignores_case: bool,
    },
    /// The text, the pattern and perhaps the escape character.
    Like {
        ignores_case: bool,
    },
    Between,
    In,
    Compare(Comparison),
    /// `IS TRUE`, `IS FALSE` or, with no value, `IS NULL`.
    Is {
        value: Option<bool>,
        is_negated: bool,
    },
    Not,
    And,
    Or,
    /// The subject (`TRUE` where none is written), each `WHEN` and its `THEN`, and the `ELSE`.
    Case,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    /// In lower case.
    pub name: String,
    pub plugin: Option<AggregatePlugin>,
    pub distinct: bool,
    /// Empty for `count(*)`.
    pub arguments: Vec<Syntax>,
    pub filter: Option<Syntax>,
}

/// How tightly a form holds its parts, loosest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Or,
    And,
    Not,
    Test,
    Concat,
    Sum,
    Product,
    Power,
    Sign,
    Atom,
}

pub(super) fn is_reserved(word: &str) -> bool {
    RESERVED.split(' ').any(|reserved| reserved.eq_ignore_ascii_case(word))
}

impl Form {
    pub(super) fn of(self, parts: impl Into<Vec<Syntax>>) -> Syntax {
        Syntax { form: self, parts: parts.into() }
    }

    fn binding(&self) -> Binding {
        match self {
            Form::Or => Binding::Or,
            Form::And => Binding::And,
            Form::Not => Binding::Not,
            Form::Is { .. } | Form::Compare(_) | Form::Between | Form::In | Form::Like { .. } => Binding::Test,
            Form::Matches { .. } => Binding::Test,
            Form::Concat => Binding::Concat,
            Form::Arithmetic(Operator::Add | Operator::Subtract) => Binding::Sum,
            Form::Arithmetic(Operator::Power) => Binding::Power,
            Form::Arithmetic(_) => Binding::Product,
            Form::Negate => Binding::Sign,
            Form::Number(digits) if digits.starts_with('-') => Binding::Sign,
            _ => Binding::Atom,
        }
    }
}

impl Syntax {
    /// Whether this is the item `*` of a list.
    pub fn is_star(&self) -> bool {
        self.form == Form::Star
    }

    /// The two sides of each `=`, if this is one or several of them with `AND`.
    pub fn equalities(&self) -> Option<Vec<[&Syntax; 2]>> {
        match (&self.form, &self.parts[..]) {
            (Form::Compare(Comparison::Equal), [left, right]) => Some(vec![[left, right]]),
            (Form::And, parts) => Some(parts.iter().map(Syntax::equalities).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }

    /// If this is just a field.
    pub fn as_path(&self) -> Option<&Path> {
        if let Form::Field(path) = &self.form { Some(path) } else { None }
    }

    /// Every field that it reads, outside aggregates.
    pub fn paths(&self) -> Vec<&Path> {
        self.as_path().into_iter().chain(self.parts.iter().flat_map(Syntax::paths)).collect()
    }

    /// The name of a list's item that has no `AS`.
    pub(super) fn default_name(&self) -> Option<&str> {
        match &self.form {
            Form::Field(path) => path.0.iter().rev().find_map(|step| match step {
                Step::Field(name) => Some(name.as_str()),
                Step::Index(_) => None,
            }),
            Form::Cast(_) => self.parts[0].default_name(),
            Form::Call(name) => Some(name),
            Form::Aggregate(call) => Some(&call.name),
            Form::Star => Some("*"),
            _ => None,
        }
    }

    /// A part, in parentheses where it would otherwise come apart.
    fn part(&self, index: usize) -> String {
        let part = &self.parts[index];
        let (inner, outer) = (part.form.binding(), self.form.binding());
        let chains = index == 0 && !matches!(outer, Binding::Test | Binding::Sign);
        let is_safe = match (&self.form, inner) {
            (Form::Matches { .. }, Binding::Concat) => false,
            (_, Binding::Sign) if outer == Binding::Power => false,
            _ => inner > outer || (inner == outer && chains),
        };
        if is_safe { part.to_string() } else { format!("({part})") }
    }
}

impl Display for Syntax {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let part = |index| self.part(index);
        let mut infix = |operator: &str| write_joined(f, (0..self.parts.len()).map(part), &format!(" {operator} "));
        match &self.form {
            Form::Arithmetic(operator) => infix(operator.symbol()),
            Form::Compare(comparison) => infix(comparison.symbol()),
            Form::Concat => infix("||"),
            Form::Matches { ignores_case } => infix(if *ignores_case { "~*" } else { "~" }),
            Form::And => infix("AND"),
            Form::Or => infix("OR"),
            Form::Star => f.write_str("*"),
            Form::Null => f.write_str("NULL"),
            Form::Bool(flag) => f.write_str(if *flag { "TRUE" } else { "FALSE" }),
            Form::Number(digits) => f.write_str(digits),
            Form::Text(text) => write!(f, "'{}'", text.replace('\'', "''")),
            Form::Field(path) => write_path(path, f),
            Form::Aggregate(call) => call.fmt(f),
            Form::Call(name) => match &self.parts[..] {
                [unit, time] if name == "extract" => write!(f, "extract({unit} FROM {time})"),
                arguments => write_list(f, name, arguments),
            },
            Form::Cast(target) => write!(f, "{}::{target}", part(0)),
            Form::Negate => write!(f, "-{}", part(0)),
            Form::Not => write!(f, "NOT {}", part(0)),
            Form::Between => write!(f, "{} BETWEEN {} AND {}", part(0), part(1), part(2)),
            Form::In => write_list(f, &format!("{} IN ", part(0)), &self.parts[1..]),
            Form::Like { ignores_case } => {
                write!(f, "{} {} {}", part(0), if *ignores_case { "ILIKE" } else { "LIKE" }, part(1))?;
                (2..self.parts.len()).try_for_each(|escape| write!(f, " ESCAPE {}", part(escape)))
            }
            Form::Is { value, is_negated } => {
                let value = value.map_or(Form::Null, Form::Bool).of([]);
                write!(f, "{} IS {}{value}", part(0), if *is_negated { "NOT " } else { "" })
            }
            Form::Case => write_case(&self.parts, f),
        }
    }
}

impl Display for AggregateCall {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}({}", self.name, if self.distinct { "DISTINCT " } else { "" })?;
        write_joined(f, &self.arguments, ", ")?;
        f.write_str(if self.arguments.is_empty() { "*)" } else { ")" })?;
        self.filter.iter().try_for_each(|filter| write!(f, " FILTER (WHERE {filter})"))
    }
}

fn write_list(f: &mut Formatter<'_>, head: &str, items: &[Syntax]) -> fmt::Result {
    write!(f, "{head}(")?;
    write_joined(f, items, ", ")?;
    f.write_str(")")
}

fn write_case(parts: &[Syntax], f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str("CASE")?;
    if parts[0].form != Form::Bool(true) {
        write!(f, " {}", parts[0])?;
    }
    for branch in parts[1..].chunks(2) {
        match branch {
            [when, then] => write!(f, " WHEN {when} THEN {then}")?,
            [otherwise] if otherwise.form != Form::Null => write!(f, " ELSE {otherwise}")?,
            _ => {}
        }
    }
    f.write_str(" END")
}

fn write_path(path: &Path, f: &mut Formatter<'_>) -> fmt::Result {
    let is_plain = |name: &str| {
        name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            && !is_reserved(name)
            && !name.eq_ignore_ascii_case("case")
    };
    path.0.iter().enumerate().try_for_each(|(depth, step)| {
        let dot = if depth == 0 { "" } else { "." };
        match step {
            Step::Field(name) if is_plain(name) => write!(f, "{dot}{name}"),
            Step::Field(name) => write!(f, "{dot}\"{}\"", name.replace('"', "\"\"")),
            Step::Index(index) => write!(f, "[{index}]"),
        }
    })
}
