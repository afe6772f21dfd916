//! From sqlparser's tree, which holds the SQL of many databases, to ours. What ours cannot hold is refused.

use hexline_api::{AggregatePlugin, Error, Path, Result, Step, Type};
use sqlparser::ast::{
    self, AccessExpr, BinaryOperator, CastKind, CeilFloorKind, CharacterLength, DataType, DateTimeField,
    DuplicateTreatment, ExactNumberInfo, Expr as Sql, FunctionArg, FunctionArgExpr, FunctionArguments, InTarget,
    Subscript, TrimWhereField, UnaryOperator,
};

use super::arithmetic::Operator;
use super::cast::Target;
use super::compare::Comparison;
use super::syntax::{AggregateCall, Form, Syntax, is_reserved};
use super::{AGGREGATES, function};
use crate::scalar::message::shorten;
use crate::scalar::number::MAX_DIGITS;

/// Everything that walks a [`Syntax`] or an `Expr` recurses, and relies on this.
pub(super) const MAX_DEPTH: usize = 100;

/// What surrounds a piece of SQL.
#[derive(Clone, Copy)]
pub(super) struct Within<'a> {
    pub depth: usize,
    pub plugins: &'a [AggregatePlugin],
}

impl Within<'_> {
    fn deeper(self) -> Self {
        Self { depth: self.depth + 1, ..self }
    }
}

pub(super) fn too_deep() -> Error {
    Error::config(format!("the expression is more than {MAX_DEPTH} operations deep. Make it simpler."))
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::config(format!("{what} is not supported. docs/expressions.md lists what is."))
}

pub(super) fn lower(sql: &Sql, within: Within<'_>) -> Result<Syntax> {
    if within.depth > MAX_DEPTH {
        return Err(too_deep());
    }
    let node = |form: Form, parts: &[&Sql]| Ok(form.of(lower_all(parts.iter().copied(), within)?));
    let call = |name: &str, parts: &[&Sql]| node(Form::Call(name.to_owned()), parts);
    let is = |value, is_negated, part: &Sql| node(Form::Is { value, is_negated }, &[part]);
    match sql {
        Sql::Nested(inner) => lower(inner, within),
        Sql::Value(value) => literal(&value.value),
        Sql::Identifier(name) if name.quote_style.is_none() && is_reserved(&name.value) => {
            Err(Error::config(format!("{name} is out of place. If it is a column's name, put it in double quotes.")))
        }
        Sql::Identifier(name) => Ok(field([name])),
        Sql::CompoundIdentifier(names) if names.len() > MAX_DEPTH => Err(too_deep()),
        Sql::CompoundIdentifier(names) => Ok(field(names)),
        Sql::CompoundFieldAccess { root, access_chain } => {
            access_chain.iter().try_fold(lower(root, within.deeper())?, |path, access| match access {
                AccessExpr::Dot(Sql::Identifier(name)) => extend(path, Form::Text(name.value.clone())),
                AccessExpr::Subscript(Subscript::Index { index }) => extend(path, lower(index, within.deeper())?.form),
                _ => Err(unsupported("a slice, or a call after a dot,")),
            })
        }
        Sql::IsNull(part) | Sql::IsUnknown(part) => is(None, false, part),
        Sql::IsNotNull(part) | Sql::IsNotUnknown(part) => is(None, true, part),
        Sql::IsTrue(part) => is(Some(true), false, part),
        Sql::IsNotTrue(part) => is(Some(true), true, part),
        Sql::IsFalse(part) => is(Some(false), false, part),
        Sql::IsNotFalse(part) => is(Some(false), true, part),
        Sql::IsDistinctFrom(left, right) => node(Form::Compare(Comparison::Distinct), &[left, right]),
        Sql::IsNotDistinctFrom(left, right) => node(Form::Compare(Comparison::NotDistinct), &[left, right]),
        Sql::In { expr, target: InTarget::List(list), negated, global: false } => {
            Ok(negate_if(*negated, Form::In.of(lower_all([&**expr].into_iter().chain(list), within)?)))
        }
        Sql::Between { expr, negated, low, high } => Ok(negate_if(*negated, node(Form::Between, &[expr, low, high])?)),
        Sql::Like { negated, any: false, expr, pattern, escape_char }
        | Sql::ILike { negated, any: false, expr, pattern, escape_char } => {
            let parts = lower_all([&**expr, pattern].into_iter().chain(escape_char.as_deref()), within)?;
            Ok(negate_if(*negated, Form::Like { ignores_case: matches!(sql, Sql::ILike { .. }) }.of(parts)))
        }
        Sql::BinaryOp { op: op @ (BinaryOperator::And | BinaryOperator::Or), .. } => junction(sql, op, within),
        Sql::BinaryOp { left, op, right } => binary(lower(left, within.deeper())?, op, lower(right, within.deeper())?),
        Sql::UnaryOp { op: UnaryOperator::Not, expr } => node(Form::Not, &[expr]),
        Sql::UnaryOp { op: UnaryOperator::Minus, expr } => negative(expr, within.deeper()),
        Sql::UnaryOp { op: UnaryOperator::Plus, expr } => lower(expr, within.deeper()),
        Sql::UnaryOp { op, .. } => Err(unsupported(format_args!("the operator {op}"))),
        Sql::Cast { kind: CastKind::Cast | CastKind::DoubleColon, expr, data_type, format: None } => {
            node(Form::Cast(target(data_type)?), &[expr])
        }
        Sql::TypedString(typed) => Ok(Form::Cast(target(&typed.data_type)?).of([literal(&typed.value.value)?])),
        Sql::Interval(written) => interval(written, within),
        Sql::Case { operand, conditions, else_result, .. } => {
            let or =
                |part: Option<&Sql>, absent: Form| part.map_or(Ok(absent.of([])), |part| lower(part, within.deeper()));
            let mut parts = vec![or(operand.as_deref(), Form::Bool(true))?];
            parts.extend(lower_all(conditions.iter().flat_map(|when| [&when.condition, &when.result]), within)?);
            parts.push(or(else_result.as_deref(), Form::Null)?);
            Ok(Form::Case.of(parts))
        }
        Sql::Function(function) => function_call(function, within),
        Sql::Extract { field, expr, .. } => {
            let unit = Form::Text(field.to_string().trim_matches(['\'', '"']).to_lowercase()).of([]);
            Ok(Form::Call("extract".to_owned()).of([unit, lower(expr, within.deeper())?]))
        }
        Sql::Ceil { expr, field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) } => call("ceil", &[expr]),
        Sql::Floor { expr, field: CeilFloorKind::DateTimeField(DateTimeField::NoDateTime) } => call("floor", &[expr]),
        Sql::Position { expr, r#in } => call("strpos", &[r#in, expr]),
        Sql::Substring { expr, substring_from, substring_for, shorthand, .. } => {
            let given = [Some(expr), substring_from.as_ref(), substring_for.as_ref()];
            let mut parts = lower_all(given.into_iter().flatten().map(Box::as_ref), within)?;
            if substring_from.is_none() && substring_for.is_some() {
                parts.insert(1, Form::Number("1".to_owned()).of([]));
            }
            if !shorthand && matches!(parts.get(1), Some(Syntax { form: Form::Text(_), .. })) {
                return Err(Error::config("substring() takes no pattern here. Use regexp_substr(text, pattern)."));
            }
            Ok(Form::Call(if *shorthand { "substr" } else { "substring" }.to_owned()).of(parts))
        }
        Sql::Trim { trim_where, trim_what, expr, trim_characters } => {
            let name = match trim_where {
                Some(TrimWhereField::Leading) => "ltrim",
                Some(TrimWhereField::Trailing) => "rtrim",
                Some(TrimWhereField::Both) | None => "btrim",
            };
            let characters = trim_what.as_deref().into_iter().chain(trim_characters.iter().flatten());
            call(name, &[&**expr].into_iter().chain(characters).collect::<Vec<_>>())
        }
        Sql::AtTimeZone { .. } => Err(Error::config("AT TIME ZONE is not supported. Set the key `time.zone`.")),
        Sql::Subquery(_) | Sql::Exists { .. } | Sql::In { .. } => Err(unsupported("a subquery")),
        Sql::AnyOp { .. } | Sql::AllOp { .. } => Err(Error::config("ANY and ALL are not supported. Use IN (…).")),
        Sql::Collate { .. } => Err(unsupported("COLLATE")),
        Sql::SimilarTo { .. } => Err(Error::config("SIMILAR TO is not supported. Use LIKE or ~.")),
        _ => Err(unsupported("some of this SQL")),
    }
}

fn lower_all<'s>(parts: impl IntoIterator<Item = &'s Sql>, within: Within<'_>) -> Result<Vec<Syntax>> {
    parts.into_iter().map(|part| lower(part, within.deeper())).collect()
}

fn literal(value: &ast::Value) -> Result<Syntax> {
    let form = match value {
        ast::Value::Null => Form::Null,
        ast::Value::Boolean(flag) => Form::Bool(*flag),
        ast::Value::Number(digits, false) => Form::Number(digits.replace('_', "")),
        ast::Value::SingleQuotedString(text)
        | ast::Value::EscapedStringLiteral(text)
        | ast::Value::UnicodeStringLiteral(text) => Form::Text(text.clone()),
        ast::Value::DollarQuotedString(quoted) => Form::Text(quoted.value.clone()),
        other => return Err(unsupported(format_args!("the literal {}", shorten(other, 40)))),
    };
    Ok(form.of([]))
}

fn field<'s>(names: impl IntoIterator<Item = &'s ast::Ident>) -> Syntax {
    Form::Field(Path(names.into_iter().map(|name| Step::Field(name.value.clone())).collect())).of([])
}

fn extend(mut syntax: Syntax, step: Form) -> Result<Syntax> {
    let Form::Field(path) = &mut syntax.form else {
        return Err(Error::config("only a field can be followed by a dot, a subscript, -> or ->>."));
    };
    let refuse = || Error::config("a step of a path must be a name in single quotes, or an index from 0.");
    path.0.push(match step {
        Form::Text(name) => Step::Field(name),
        Form::Number(digits) => Step::Index(digits.parse().map_err(|_| refuse())?),
        _ => return Err(refuse()),
    });
    if path.0.len() > MAX_DEPTH { Err(too_deep()) } else { Ok(syntax) }
}

fn negate_if(is_negated: bool, syntax: Syntax) -> Syntax {
    if is_negated { Form::Not.of([syntax]) } else { syntax }
}

fn negative(sql: &Sql, within: Within<'_>) -> Result<Syntax> {
    // In PostgreSQL -2 ^ 2 is 4; sqlparser takes the power first.
    if let Sql::BinaryOp { left, op: op @ BinaryOperator::PGExp, right } = sql
        && within.depth <= MAX_DEPTH
    {
        return binary(negative(left, within.deeper())?, op, lower(right, within.deeper())?);
    }
    let part = lower(sql, within)?;
    Ok(match &part.form {
        Form::Number(digits) if !digits.starts_with('-') => Form::Number(format!("-{digits}")).of([]),
        _ => Form::Negate.of([part]),
    })
}

/// `a OR b OR c` becomes one node, so that its length does not count as depth.
fn junction(mut sql: &Sql, junction: &BinaryOperator, within: Within<'_>) -> Result<Syntax> {
    let mut parts = Vec::new();
    while let Sql::BinaryOp { left, op, right } = sql
        && op == junction
    {
        parts.push(&**right);
        sql = left;
    }
    parts.push(sql);
    let form = if *junction == BinaryOperator::And { Form::And } else { Form::Or };
    let mut parts = lower_all(parts.into_iter().rev(), within)?;
    if parts[0].form == form {
        let first = parts.remove(0);
        parts.splice(..0, first.parts);
    }
    Ok(form.of(parts))
}

fn binary(left: Syntax, operator: &BinaryOperator, right: Syntax) -> Result<Syntax> {
    use BinaryOperator::*;
    let form = match operator {
        Plus => Form::Arithmetic(Operator::Add),
        Minus => Form::Arithmetic(Operator::Subtract),
        Multiply => Form::Arithmetic(Operator::Multiply),
        Divide => Form::Arithmetic(Operator::Divide),
        Modulo => Form::Arithmetic(Operator::Remainder),
        PGExp => Form::Arithmetic(Operator::Power),
        Eq => Form::Compare(Comparison::Equal),
        NotEq => Form::Compare(Comparison::NotEqual),
        Lt => Form::Compare(Comparison::Less),
        LtEq => Form::Compare(Comparison::AtMost),
        Gt => Form::Compare(Comparison::Greater),
        GtEq => Form::Compare(Comparison::AtLeast),
        StringConcat => Form::Concat,
        PGRegexMatch | PGRegexNotMatch => Form::Matches { ignores_case: false },
        PGRegexIMatch | PGRegexNotIMatch => Form::Matches { ignores_case: true },
        Arrow => return extend(left, right.form),
        LongArrow => return Ok(Form::Cast(Target::Plain(Type::Text)).of([extend(left, right.form)?])),
        other => return Err(unsupported(format_args!("the operator {}", shorten(other, 20)))),
    };
    Ok(negate_if(matches!(operator, PGRegexNotMatch | PGRegexNotIMatch), form.of([left, right])))
}

fn interval(written: &ast::Interval, within: Within<'_>) -> Result<Syntax> {
    let is_plain = written.leading_precision.or(written.fractional_seconds_precision).is_none();
    let text = match (lower(&written.value, within.deeper())?.form, &written.leading_field, &written.last_field) {
        (Form::Text(text), None, None) if is_plain => text,
        (Form::Text(count), Some(unit), None) if is_plain && count.parse::<i64>().is_ok() => {
            format!("{count} {}", unit.to_string().to_lowercase())
        }
        _ => return Err(Error::config("write an interval like this: INTERVAL '1 hour 30 minutes'")),
    };
    Ok(Form::Cast(Target::Plain(Type::Interval)).of([Form::Text(text).of([])]))
}

fn function_call(function: &ast::Function, within: Within<'_>) -> Result<Syntax> {
    let ast::Function { name, uses_odbc_syntax: _, parameters, args, within_group, filter, null_treatment, over } =
        function;
    let name = name.to_string().to_lowercase();
    let (distinct, written, clauses) = match args {
        FunctionArguments::List(list) => {
            (list.duplicate_treatment == Some(DuplicateTreatment::Distinct), &list.args[..], &list.clauses[..])
        }
        FunctionArguments::None => (false, &[][..], &[][..]),
        FunctionArguments::Subquery(_) => return Err(unsupported("a subquery")),
    };
    let refused = [
        (over.is_some(), "OVER"),
        (!within_group.is_empty(), "WITHIN GROUP"),
        (!clauses.is_empty(), "a clause such as ORDER BY inside a call"),
        (null_treatment.is_some(), "IGNORE NULLS or RESPECT NULLS"),
        (*parameters != FunctionArguments::None, "a second list of arguments"),
    ];
    if let Some((_, clause)) = refused.into_iter().find(|(is_present, _)| *is_present) {
        return Err(unsupported(clause));
    }

    let counts_rows = name == "count" && !distinct && written == [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)];
    let arguments = written.iter().filter(|_| !counts_rows).map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(argument)) => lower(argument, within.deeper()),
        _ => Err(unsupported("a named argument, or * anywhere but in count(*),")),
    });
    let arguments = arguments.collect::<Result<Vec<_>>>()?;

    let plugin = within.plugins.iter().find(|plugin| plugin.name == name).copied();
    if plugin.is_some() || AGGREGATES.contains(&name.as_str()) {
        if written.is_empty() {
            return Err(Error::config(format!("{name}() needs an argument, as in count(*) or sum(amount).")));
        }
        let filter = filter.as_ref().map(|filter| lower(filter, within.deeper())).transpose()?;
        return Ok(Form::Aggregate(Box::new(AggregateCall { name, plugin, distinct, arguments, filter })).of([]));
    }
    let now = || Form::Call("now".to_owned()).of([]);
    let syntax = match name.as_str() {
        "current_timestamp" if written.is_empty() => now(),
        "current_date" if written.is_empty() => Form::Cast(Target::Plain(Type::Date)).of([now()]),
        _ => Form::Call(function::find(&name)?.name.to_owned()).of(arguments),
    };
    if distinct || filter.is_some() {
        return Err(Error::config(format!("{name} is not an aggregate, so it takes neither DISTINCT nor FILTER.")));
    }
    Ok(syntax)
}

fn target(written: &DataType) -> Result<Target> {
    use DataType::*;
    let numeric = |precision: u64, scale: i64| match (u32::try_from(precision), u32::try_from(scale)) {
        (Ok(precision @ 1..), Ok(scale)) if scale <= precision.min(MAX_DIGITS) => {
            Ok(Target::Numeric { precision, scale })
        }
        _ => Err(Error::config(format!("{written} needs a scale from 0 to its precision, and {MAX_DIGITS} at most."))),
    };
    Ok(Target::Plain(match written {
        SmallInt(None) | Int2(None) => return Ok(Target::SmallInt),
        Int(None) | Int4(None) | Integer(None) => return Ok(Target::Integer),
        Numeric(size) | Decimal(size) | Dec(size) => match *size {
            ExactNumberInfo::None => Type::Decimal,
            ExactNumberInfo::Precision(precision) => return numeric(precision, 0),
            ExactNumberInfo::PrecisionAndScale(precision, scale) => return numeric(precision, scale),
        },
        Varchar(Some(CharacterLength::IntegerLength { length, unit: None }))
        | CharacterVarying(Some(CharacterLength::IntegerLength { length, unit: None })) => {
            return Ok(Target::Varchar(usize::try_from(*length).unwrap_or(usize::MAX)));
        }
        Bool | Boolean => Type::Bool,
        BigInt(None) | Int8(None) => Type::Int,
        DoublePrecision | Float8 | Float4 | Real | Float(ExactNumberInfo::None) | Double(ExactNumberInfo::None) => {
            Type::Float
        }
        Text | Varchar(None) | CharacterVarying(None) => Type::Text,
        Bytea => Type::Bytes,
        Timestamp(None, _) => Type::Timestamp,
        Date => Type::Date,
        Interval { fields: None, precision: None } => Type::Interval,
        JSON | JSONB => Type::Json,
        Custom(name, modifiers)
            if modifiers.is_empty()
                && ["geometry", "geography"].contains(&name.to_string().to_lowercase().as_str()) =>
        {
            Type::Geometry
        }
        other => return Err(unsupported(format_args!("the type {}", shorten(other, 40)))),
    }))
}
