//! Creates schema `hexline` and brings it up to date.

use hexline_api::{Error, ErrorKind, Result};
use hexline_postgres::{Database, Transaction};

/// A released migration never changes; its number is its place here, from 1.
const MIGRATIONS: &[&str] = &[include_str!("../../migrations/001_schema.sql")];

pub async fn migrate(database: &Database) -> Result<()> {
    let tx = database.begin().await?;
    tx.lock_own_schema().await?;
    let role: String = tx.query_one("SELECT quote_ident(current_user)", &[]).await?.get(0);
    let applied = version(&tx).await.map_err(|error| with_the_fix(error, tx.own_schema(), &role))?;
    let Some(pending) = MIGRATIONS.get(applied..) else {
        return Err(Error::config(format!(
            "schema hexline is at version {applied}, and this hexline knows only {}. Upgrade hexline.",
            MIGRATIONS.len()
        )));
    };
    for (number, sql) in (applied as i32 + 1..).zip(pending) {
        tx.batch(sql).await?;
        tx.execute("INSERT INTO hexline.migrations (version) VALUES ($1)", &[&number]).await?;
    }
    tx.commit().await
}

/// Looks before it creates, since IF NOT EXISTS needs the right to create even when there is nothing to do.
async fn version(tx: &Transaction) -> Result<usize> {
    let found = tx.query_one(include_str!("sql/find_schema.sql"), &[&tx.own_schema()]).await?;
    if !found.get::<_, bool>("has_schema") {
        tx.batch(&format!("CREATE SCHEMA \"{}\"", tx.own_schema())).await?;
    }
    if !found.get::<_, bool>("has_migrations") {
        tx.batch("CREATE TABLE hexline.migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now())")
            .await?;
    }
    let row = tx.query_one("SELECT coalesce(max(version), 0) FROM hexline.migrations", &[]).await?;
    Ok(row.get::<_, i32>(0) as usize)
}

fn with_the_fix(error: Error, schema: &str, role: &str) -> Error {
    if error.kind() != ErrorKind::Config {
        return error;
    }
    Error::config(format!(
        "hexline keeps its offsets in a schema of its own. {error}\n\
         An administrator can make it with: CREATE SCHEMA {schema} AUTHORIZATION {role};\n\
         Or name a schema that this role may create tables in, with offsets.schema or the URL's hexline_schema."
    ))
}
