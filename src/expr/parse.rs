//! From text to [`Syntax`]: the limits, lists, and telling a bare column name from an expression.

use std::collections::HashSet;
use std::{panic, thread};

use hexline_api::{AggregatePlugin, Error, Path, Result, Step};
use sqlparser::dialect::PostgreSqlDialect;
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::{Location, Token, TokenWithSpan, Tokenizer};

use super::lower::{MAX_DEPTH, Within, lower, too_deep};
use super::syntax::{Form, Syntax, is_reserved};
use crate::scalar::message::shorten;

const MAX_BYTES: usize = 64 * 1024;
/// Of names and operators in one expression. sqlparser builds `a + b + …` as deep as it is long.
const MAX_WORDS: usize = 4000;
/// sqlparser recurses in large frames, so it gets a stack of its own. Pages that it leaves untouched cost nothing.
const PARSER_STACK: usize = 64 * 1024 * 1024;

type Plugins<'a> = &'a [AggregatePlugin];

/// One item of a select list.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub name: String,
    /// Whether the name came from `AS`.
    pub is_named: bool,
    pub syntax: Syntax,
}

impl Syntax {
    /// One expression, or a bare column name such as `Incident Datetime`.
    pub fn parse(text: &str) -> Result<Syntax> {
        Self::parse_with(text, &[])
    }

    /// A select list. Its items have different names.
    pub fn parse_list(text: &str) -> Result<Vec<Item>> {
        Self::parse_list_with(text, &[])
    }

    /// The same where these aggregates may be called too.
    pub fn parse_with(text: &str, plugins: Plugins) -> Result<Syntax> {
        within_limits(text, |text| expression_or_name(text, plugins))
    }

    pub fn parse_list_with(text: &str, plugins: Plugins) -> Result<Vec<Item>> {
        within_limits(text, |text| list(text, plugins))
    }
}

fn within_limits<T: Send>(text: &str, parse: impl FnOnce(&str) -> Result<T> + Send) -> Result<T> {
    if text.len() > MAX_BYTES {
        return Err(Error::config(format!("the expression has {} bytes; the limit is {MAX_BYTES}.", text.len())));
    }
    thread::scope(|scope| {
        let parser = thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, || parse(text));
        let parser = parser.map_err(|error| Error::outage(format!("cannot start a thread to parse SQL: {error}")))?;
        parser.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

fn list(text: &str, plugins: Plugins) -> Result<Vec<Item>> {
    let mut items: Vec<Item> = Vec::new();
    let mut names = HashSet::new();
    for (source, alias) in split(text)? {
        let syntax =
            if source == "*" && alias.is_none() { Form::Star.of([]) } else { expression_or_name(source, plugins)? };
        let is_named = alias.is_some();
        let name = alias.or_else(|| syntax.default_name().map(str::to_owned));
        let name = name.unwrap_or_else(|| format!("column{}", items.len() + 1));
        if !names.insert(name.clone()) {
            return Err(Error::config(format!("two items are named {name:?}. Give one another name with AS.")));
        }
        items.push(Item { name, is_named, syntax });
    }
    Ok(items)
}

/// Each item's text, and the name after its `AS`.
fn split(text: &str) -> Result<Vec<(&str, Option<String>)>> {
    let tokens = tokenize(text).map_err(|error| error.at(shorten(text, 80)))?;
    let mut cursor = Cursor { text, offset: 0, location: Location::new(1, 1) };
    let mut depth = 0_i32;
    let is_separator = |token: &TokenWithSpan| {
        match token.token {
            Token::LParen | Token::LBracket => depth += 1,
            Token::RParen | Token::RBracket => depth -= 1,
            _ => {}
        }
        depth == 0 && token.token == Token::Comma
    };
    let item = |tokens: &[TokenWithSpan]| {
        let (tokens, alias) = match tokens {
            [rest @ .., before, TokenWithSpan { token: Token::Word(name), .. }] if is(before, Keyword::AS) => {
                (rest, Some(name.value.clone()))
            }
            _ => (tokens, None),
        };
        match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) if alias.as_deref() != Some("") => {
                Ok((&text[cursor.seek(first.span.start)..cursor.seek(last.span.end)], alias))
            }
            _ => Err(Error::config("the list has an empty item or name. Write it like: a, b + 1 AS c")),
        }
    };
    tokens.split(is_separator).map(item).collect()
}

/// Turns the tokenizer's lines and columns into byte offsets, going forward only.
struct Cursor<'t> {
    text: &'t str,
    offset: usize,
    location: Location,
}

impl Cursor<'_> {
    fn seek(&mut self, target: Location) -> usize {
        while self.location < target
            && let Some(c) = self.text[self.offset..].chars().next()
        {
            let Location { line, column } = self.location;
            self.location = if c == '\n' { Location::new(line + 1, 1) } else { Location::new(line, column + 1) };
            self.offset += c.len_utf8();
        }
        self.offset
    }
}

fn expression_or_name(text: &str, plugins: Plugins) -> Result<Syntax> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Error::config("the expression is empty. Give a field's name, or SQL such as: speed > 5"));
    }
    match expression(text, plugins) {
        Ok(syntax) if !(has_unit(text) && could_be_name(text)) => Ok(syntax),
        Err(error) if !could_be_name(text) => Err(error.at(shorten(text, 80))),
        _ => Ok(Form::Field(Path(vec![Step::Field(text.to_owned())])).of([])),
    }
}

fn expression(text: &str, plugins: Plugins) -> Result<Syntax> {
    let mut tokens = tokenize(text)?;
    let is_data = |token: &Token| matches!(token, Token::Comma | Token::Number(..) | Token::SingleQuotedString(_));
    if tokens.iter().filter(|token| !is_data(&token.token)).count() > MAX_WORDS {
        let fix = "Use IN for a long list of values";
        return Err(Error::config(format!("the expression has more than {MAX_WORDS} names and operators. {fix}.")));
    }
    free_names(&mut tokens);
    // Parentheses use up the parser's depth too.
    let parser = Parser::new(&PostgreSqlDialect {}).with_recursion_limit(MAX_DEPTH + 2);
    let mut parser = parser.with_tokens_with_locations(tokens);
    let tree = parser.parse_expr().and_then(|tree| match parser.peek_token() {
        end if end.token == Token::EOF => Ok(tree),
        rest => parser.expected("an operator or the end", rest),
    });
    match tree {
        Ok(tree) => lower(&tree, Within { depth: 0, plugins }),
        Err(ParserError::RecursionLimitExceeded) => Err(too_deep()),
        Err(ParserError::ParserError(cause) | ParserError::TokenizerError(cause)) => Err(not_sql(&cause)),
    }
}

fn tokenize(text: &str) -> Result<Vec<TokenWithSpan>> {
    let tokens = Tokenizer::new(&PostgreSqlDialect {}, text).tokenize_with_location();
    let mut tokens = tokens.map_err(|error| not_sql(&error.to_string()))?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    Ok(tokens)
}

fn not_sql(cause: &str) -> Error {
    let cause = shorten(cause.replace("found: EOF", "found: the end"), 160);
    let fix = "A column's name may need double quotes, and a new name needs AS";
    Error::config(format!("this is not valid SQL. {cause}. {fix}."))
}

fn is(token: &TokenWithSpan, keyword: Keyword) -> bool {
    matches!(&token.token, Token::Word(word) if word.keyword == keyword)
}

/// Makes plain names of the keywords that can only be fields where they stand, as in `user.id` or `interval - 1`.
fn free_names(tokens: &mut [TokenWithSpan]) {
    for at in 0..tokens.len() {
        let (before, rest) = tokens.split_at_mut(at);
        let [TokenWithSpan { token: Token::Word(word), .. }, rest @ ..] = rest else { continue };
        let (previous, next) = (before.last(), rest.first().map(|next| &next.token));
        let is_type = previous.is_some_and(|token| token.token == Token::DoubleColon || is(token, Keyword::AS));
        let is_name = match word.keyword {
            Keyword::USER | Keyword::CURRENT_USER | Keyword::SESSION_USER | Keyword::CURRENT_CATALOG => true,
            Keyword::TRIM | Keyword::EXISTS | Keyword::STRUCT => next != Some(&Token::LParen),
            Keyword::INTERVAL => !is_type && !matches!(next, Some(Token::SingleQuotedString(_))),
            _ => false,
        };
        if is_name || next == Some(&Token::Period) {
            word.keyword = Keyword::NoKeyword;
            word.quote_style = Some('"');
        }
    }
}

/// `Length (m)` is valid SQL, but nobody writes a call that way.
fn has_unit(text: &str) -> bool {
    text.split_once(" (").is_some_and(|(word, _)| is_capitalised(word) && word.chars().all(char::is_alphabetic))
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Whether the text has none of the marks of SQL, so that a mistake in an expression never passes for a column.
fn could_be_name(text: &str) -> bool {
    let words: Vec<&str> = text.split(' ').filter(|word| !word.is_empty()).collect();
    let is_sql = |word: &str| {
        let is_clause = ["over", "collate", "similar", "isnull"].iter().any(|clause| clause.eq_ignore_ascii_case(word));
        (is_reserved(word) || is_clause) && !is_capitalised(word)
    };
    let is_operator = |word: &str| !word.contains(char::is_alphanumeric) && !word.starts_with(['(', '[']);
    let is_call_or_subscript = |word: &str| word.rfind(['(', '[']).is_some_and(|at| at > 0);
    let is_balanced = |open, close| text.matches(open).count() == text.matches(close).count();
    let Some((last, leading)) = words.split_last() else { return false };

    text.contains(char::is_alphabetic)
        && text.chars().all(|c| c.is_alphanumeric() || !c.is_ascii() || " _./-()[]%#?@$:".contains(c))
        && !text.starts_with(['(', '[', '-', '/', '.'])
        && !text.ends_with(['-', '/', ':'])
        && !["::", "..", "()", " at time zone "].iter().any(|mark| text.to_ascii_lowercase().contains(mark))
        && is_balanced('(', ')')
        && is_balanced('[', ']')
        && !words.iter().any(|word| is_sql(word.trim_matches(['(', ')'])) || is_call_or_subscript(word))
        && !leading.iter().skip(1).any(|word| is_operator(word))
        && !(leading.is_empty() && last.contains('.'))
}
