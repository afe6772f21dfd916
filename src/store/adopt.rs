//! Makes a config the one that the store follows: it goes on, starts over, or is refused.

use std::sync::Arc;

use hexline_api::{Error, ErrorKind, Result};
use hexline_postgres::{TableName, Transaction};

use super::commit::Writer;
use super::course::{Course, OldRows, Place, Request, Situation};
use super::rebuild::{self, has_rows};
use super::{Progress, Store, failpoint, holding, offsets, results};
use crate::plan::{Plan, Side, Target, Work, WriteMode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    WhereItStopped,
    /// The same, but not now. So a connector that has never read leaves it open where it begins.
    Later,
    /// From the beginning, without the results so far. If `forced`, even when input is gone.
    Over {
        forced: bool,
    },
}

impl Store {
    /// Returns the epoch under which the plan's tasks may commit. Tasks of any other config no longer can.
    pub async fn adopt(&self, plan: &Plan, start: Start) -> Result<i64> {
        let tx = self.begin().await?;
        let mut progress = lock(&tx, plan).await?;
        let is_over = matches!(start, Start::Over { .. });
        if !is_over && progress.config_hash == Some(plan.config_hash) {
            return tx.commit().await.map(|()| progress.epoch);
        }

        let existing = find_target(&tx, plan).await?;
        let place = survey(&tx, plan, &progress, existing.as_deref()).await?;
        let differences = differences(plan, &progress);
        let is_forced = plan.may_lose_input || start == Start::Over { forced: true };
        let request = match start {
            Start::Over { .. } if differences.is_empty() => Request::Reset { is_forced },
            _ if differences.is_empty() => Request::Resume,
            _ if is_over || plan.may_rebuild => Request::Rebuild,
            _ => Request::Redefine,
        };

        let has_processed = progress.has_processed();
        let course = situation(plan, &progress, request, place).course();
        match course {
            Course::GoOn => {}
            Course::Refuse => return Err(refusal(plan, &progress, place, &differences)),
            Course::StartOver(old_rows) => {
                if has_processed && !is_forced {
                    check_replay(plan, &progress, start).await?;
                }
                start_over(&tx, plan, &progress, place, old_rows).await?;
                failpoint("rebuild::cleared")?;
                let before = std::mem::replace(&mut progress, lock(&tx, plan).await?);
                // A starting point outlives a change of config, until something has been read from there.
                progress.has_start &= before.counters.read == 0 && !has_processed;
                if progress.has_start && !is_over {
                    let positions = before.marks.into_iter().map(|(at, mark)| (at, mark.position)).collect();
                    offsets::place(&tx, plan, &mut progress, positions).await?;
                }
            }
        }
        progress.has_start |= is_over || has_processed;
        if !progress.has_start && start == Start::WhereItStopped {
            offsets::find_start(&tx, plan, &mut progress).await?;
        }
        // With no hash stored, the connector is adopted again when it starts.
        let config_hash = Some(plan.config_hash).filter(|_| progress.has_start || start != Start::Later);
        Writer::open(&tx, plan, &progress).await?;
        let is_own_making = progress.is_rebuilding || progress.created_target && place != Place::New;
        if let (Course::StartOver(OldRows::AreNone), Target::Table(table)) = (course, &plan.target) {
            rebuild::swap(&tx, &table.name, &mut progress).await?;
        }

        let (epoch, is_created) = (fastrand::i64(1..), existing.is_none());
        tx.execute(
            include_str!("sql/write_definition.sql"),
            &[
                &plan.name,
                &epoch,
                &config_hash,
                &serde_json::json!(plan.definition.values),
                &plan.aggregation().is_some(),
                &find_target(&tx, plan).await?,
                &(is_created || is_own_making),
                &is_created,
                &progress.is_rebuilding,
                &progress.has_start,
            ],
        )
        .await?;
        tx.commit().await?;
        if progress.is_rebuilding {
            failpoint("rebuild::begun")?;
        }
        Ok(epoch)
    }

    /// The epoch, if the store follows this very config.
    pub async fn epoch_of(&self, plan: &Plan) -> Result<Option<i64>> {
        let progress = self.progress(&plan.name).await?;
        Ok(progress.filter(|it| it.config_hash == Some(plan.config_hash)).map(|it| it.epoch))
    }

    /// Stops the connector's tasks from committing, on whichever worker they are.
    pub async fn revoke(&self, connector: &str) -> Result<()> {
        let tx = self.begin().await?;
        revoke(&tx, connector).await?;
        tx.commit().await
    }
}

pub(super) async fn revoke(tx: &Transaction, connector: &str) -> Result<()> {
    let sql = "UPDATE hexline.progress SET epoch = 0, config_hash = NULL WHERE connector = $1";
    tx.execute(sql, &[&connector]).await.map(drop)
}

/// Locks the connector's row, and keeps other connectors from claiming its table meanwhile.
pub(super) async fn lock(tx: &Transaction, plan: &Plan) -> Result<Progress> {
    if let Target::Table(table) = &plan.target {
        tx.execute("SELECT pg_advisory_xact_lock(hashtext('hexline claim ' || $1))", &[&table.name.name()]).await?;
    }
    tx.execute("INSERT INTO hexline.progress (connector) VALUES ($1) ON CONFLICT DO NOTHING", &[&plan.name]).await?;
    let progress = Progress::lock(tx, &plan.name).await?;
    progress.ok_or_else(|| Error::outage("the connector's row in hexline.progress was deleted."))
}

/// The table's full name if it exists, or the place outside the database.
async fn find_target(tx: &Transaction, plan: &Plan) -> Result<Option<String>> {
    let table = match &plan.target {
        Target::Messages(messages) => return Ok(Some(messages.place.clone())),
        Target::Table(table) if table.routes.is_some() => return Ok(Some(format!("the tables {}", table.name))),
        Target::Table(table) => table.name.oid(tx).await?,
    };
    let sql = "SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = $1";
    Ok(tx.query_opt(sql, &[&table]).await?.map(|row| row.get(0)))
}

/// Finds out whose the target is, and fails if this connector may not write to it.
async fn survey(tx: &Transaction, plan: &Plan, progress: &Progress, existing: Option<&str>) -> Result<Place> {
    let is_new = existing.is_none() || existing != progress.target.as_deref();
    let (table, name) = match (&plan.target, existing) {
        (Target::Table(table), Some(name)) if table.routes.is_none() => (table, name),
        _ => return Ok(if is_new { Place::New } else { Place::Shared }),
    };
    let taken = |cause: &str| {
        Error::config(format!("the table {name} {cause}. Set table.name.format to another name, or drop the table."))
    };
    let aggregates = plan.aggregation().is_some();
    let other = tx.query_opt(include_str!("sql/find_other_writer.sql"), &[&name, &plan.name]).await?;
    if let Some(other) = other.as_ref().filter(|other| aggregates || other.get("aggregates")) {
        return Err(taken(&format!("belongs to the connector {:?}", other.get::<_, &str>("connector"))));
    }
    let has_written = !is_new && (progress.counters.processed > 0 || progress.is_rebuilding);
    if aggregates && !has_written && has_rows(tx, &table.name).await? {
        return Err(taken("has rows that this connector did not write"));
    }

    Ok(if is_new {
        Place::New
    } else if progress.is_rebuilding {
        Place::Rebuilding
    } else if other.is_some() || !(progress.created_target || progress.aggregates || aggregates) {
        Place::Shared
    } else if progress.created_target && !has_written && !has_rows(tx, &table.name).await? {
        Place::Blank
    } else {
        Place::Own
    })
}

/// The keys that give the results another meaning.
fn differences(plan: &Plan, progress: &Progress) -> Vec<String> {
    let mut keys = plan.definition.differences(&progress.definition);
    // Setting a key to its default is enough to make a connector aggregate.
    if keys.is_empty() && progress.aggregates != plan.aggregation().is_some() {
        keys.push("aggregates".to_owned());
    }
    keys
}

fn situation(plan: &Plan, progress: &Progress, request: Request, place: Place) -> Situation {
    let aggregates = progress.aggregates || progress.tally.binds() || plan.has_state();
    Situation {
        request,
        place,
        has_processed: progress.has_processed(),
        aggregates,
        accumulates: !matches!(&plan.work, Work::Project(row) if row.mode != Some(WriteMode::Insert)),
        offsets_move_along: !(aggregates || plan.input.is_backfill() || progress.is_rebuilding),
    }
}

fn refusal(plan: &Plan, progress: &Progress, place: Place, differences: &[String]) -> Error {
    let fix = match (&plan.target, place) {
        (Target::Messages(_), _) => "Write to another topic.",
        (_, Place::Shared) => "It cannot be rebuilt, since others may have written to it. Write to another table.",
        _ => "Set on.change=rebuild to read the input again into a new table, or write to another table.",
    };
    Error::config(format!(
        "{} holds results of another definition, which differs in: {}. {fix}",
        progress.target.as_deref().unwrap_or_default(),
        differences.join(", ")
    ))
}

async fn check_replay(plan: &Plan, progress: &Progress, start: Start) -> Result<()> {
    let mut read: Vec<_> =
        progress.marks.iter().filter_map(|(at, mark)| Some((at.clone(), mark.position.clone()?))).collect();
    let mut inputs = Vec::from_iter(plan.sides().map(|(_, side)| side.unprefixed(&read)));
    read.retain(|(partition, _)| !Side::is_any(partition));
    inputs.push((Arc::clone(&plan.input), read));
    let check = move || inputs.iter().try_for_each(|(input, read)| input.check_replay(read));
    let checked = tokio::task::spawn_blocking(check).await.map_err(Error::fatal)?;
    let fix = match start {
        Start::WhereItStopped | Start::Later => "set on.change.force=true",
        Start::Over { .. } => "add --force to the command, or ?force=true to the request",
    };
    checked.map_err(|error| match error.kind() {
        ErrorKind::Outage => error,
        _ => Error::config(format!("{error} Starting over would leave those out. To do so anyway, {fix}.")),
    })
}

async fn start_over(tx: &Transaction, plan: &Plan, progress: &Progress, place: Place, old_rows: OldRows) -> Result<()> {
    let is_first_start = progress.target.is_none() && progress.counters.read == 0 && progress.marks.is_empty();
    if is_first_start {
        return Ok(());
    }
    let purposes = results::OWN_TABLES.into_iter().chain(holding::OWN_TABLES).chain([results::timeline::OWN_TABLE]);
    let mut scraps = Vec::from_iter(purposes.map(|purpose| progress.own_table(purpose)));
    if let Some(old) = progress.target.as_deref().filter(|_| progress.is_rebuilding) {
        scraps.push(rebuild::table_being_written(&TableName::parse(old)?, progress));
    }
    for table in scraps {
        table.drop_table(tx).await?;
    }
    if let (OldRows::AreDeleted, Target::Table(table)) = (old_rows, &plan.target) {
        table.name.empty(tx).await?;
    }
    if place == Place::New {
        // The old place's messages stay out of the new one. The last row keeps the sequence rising.
        tx.execute("UPDATE hexline.outbox SET messages = NULL WHERE connector = $1", &[&plan.name]).await?;
    }
    let fills_new_table = matches!(old_rows, OldRows::AreNone | OldRows::AreRebuilt);
    tx.execute(include_str!("sql/start_over.sql"), &[&plan.name, &fills_new_table]).await.map(drop)
}
