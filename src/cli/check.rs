//! `hexline check`: validates a config, and shows what its first records would become.

use std::path::PathBuf;

use clap::Args;
use hexline_api::{Config, Error, Result, Type, Value};
use hexline_postgres::DatabaseUrl;

use super::{Options, files, host_name, print, summary};
use crate::plan::{Plan, Target};
use crate::runtime::preview::Preview;
use crate::runtime::{Counters, Host};

const SHOWN_ROWS: usize = 10;
const SHOWN_FAULTS: usize = 5;
const CELL_WIDTH: usize = 28;
/// A wider table is turned on its side.
const TABLE_WIDTH: usize = 160;

#[derive(Args)]
pub struct Check {
    /// The connector's config: JSON or .properties
    file: PathBuf,
    /// How many records to try
    #[arg(long, default_value = "1000", value_parser = clap::value_parser!(u32).range(0..=100_000))]
    records: u32,
    /// Prints the counters, every row and every fault as JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub(super) async fn run(self, options: &Options) -> Result<()> {
        let config = files::with_name(files::read(&self.file)?, &self.file);
        let plan = options.plan(&config, &self.file, false)?;
        if self.records == 0 {
            eprintln!("{} is valid.", self.file.display());
            return Ok(());
        }
        let (target, keeps_bad_records) = (summary::target(&plan), plan.keeps_bad_records);
        let preview = preview(options, plan, self.records as usize).await?;
        if self.json {
            print(preview.json())?;
        } else {
            print(format!("{} is valid. Nothing was written.", self.file.display()))?;
            print(format!("Of its first records, {}", summary::counters(&preview.counters, 0)))?;
            if !preview.rows.is_empty() {
                print(format!("They give {} rows for {target}:\n\n{}", preview.rows.len(), table(&preview)))?;
            }
            preview.faults.iter().take(SHOWN_FAULTS).for_each(|fault| eprintln!("bad: {fault}"));
        }
        match preview.counters {
            Counters { read: 0, .. } => eprintln!("warning: the input has no records."),
            Counters { processed: 0, filtered: 0, .. } => {
                let fields = preview.fields_seen.join(", ");
                let fields = if fields.is_empty() { fields } else { format!(" The fields seen were: {fields}.") };
                return Err(Error::fatal(format!("none of these records could be used.{fields}")));
            }
            Counters { bad: 1.., .. } if !keeps_bad_records => {
                return Err(Error::fatal(
                    "a run would stop at the first bad record. With errors.tolerance=all, such records go to \
                     hexline.dead_letters.",
                ));
            }
            _ => {}
        }
        Ok(())
    }
}

pub(super) async fn preview(options: &Options, plan: Plan, records: usize) -> Result<Preview> {
    // The private database is started only for a config that reads a table from it.
    let needs_database = plan.reads_tables() && !matches!(&plan.target, Target::Table(table) if table.url.is_some());
    let database = if needs_database {
        options.database()?
    } else {
        DatabaseUrl::parse("postgres://localhost/unused", None, None)?
    };
    let host = Host::new(format!("{}:check", host_name()), options.planner(Config::default()), database);
    tokio::task::spawn_blocking(move || Preview::of(&host, plan, records)).await.map_err(Error::fatal)?
}

/// Each column's name, type and first values.
fn table(Preview { columns, rows, .. }: &Preview) -> String {
    let column = |(at, name): (usize, &String)| {
        let values = || rows.iter().map(|row| row.values().get(at));
        let kind = values().filter_map(Value::type_of).reduce(Type::widest).map(|kind| kind.to_string());
        let head = [printable(name), kind.unwrap_or_default()];
        let most = if columns.len() <= 2 { TABLE_WIDTH - CELL_WIDTH - 4 } else { CELL_WIDTH };
        Vec::from_iter(head.into_iter().chain(values().take(SHOWN_ROWS).map(|value| cell(value, most))))
    };
    let columns = Vec::from_iter(columns.iter().enumerate().map(column));
    let lines = (0..2 + rows.len().min(SHOWN_ROWS)).map(|at| Vec::from_iter(columns.iter().map(|it| it[at].clone())));
    let upright = aligned(&Vec::from_iter(lines));
    if upright.lines().all(|line| line.chars().count() <= TABLE_WIDTH) {
        return upright;
    }
    aligned(&Vec::from_iter(columns.into_iter().map(|column| column.into_iter().take(2 + 3).collect())))
}

fn aligned(lines: &[Vec<String>]) -> String {
    let width = |at: usize| lines.iter().map(|line| line[at].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..lines.first().map_or(0, Vec::len)).map(width));
    let padded = |line: &Vec<String>| {
        String::from_iter(line.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}")))
    };
    Vec::from_iter(lines.iter().map(|line| padded(line).trim_end().to_owned())).join("\n")
}

fn cell(value: Value<'_>, most: usize) -> String {
    const SHAPES: [&str; 7] =
        ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "Collection"];
    let mut text = match value {
        Value::Geometry([1, kind @ 1..=7, ..]) => format!("({})", SHAPES[usize::from(*kind) - 1]),
        _ => printable(&value.to_string()),
    };
    if let Some((end, _)) = text.char_indices().nth(most - 1).filter(|_| text.chars().count() > most) {
        text.replace_range(end.., "…");
    }
    text
}

/// Data must not steer the terminal.
pub(super) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
