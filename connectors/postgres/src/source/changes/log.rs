//! One reader's log of a table's changes, and the triggers that write it.

use hexline_api::{Error, Result};

use crate::name::{literal, quote};
use crate::source::columns::Columns;
use crate::{TableName, Transaction};

/// An aggregate's own column, which is no result.
pub const STATE: &str = "_state";

pub struct Log<'t> {
    pub id: i64,
    table: &'t TableName,
}

/// Those of the primary key, or else of a unique one.
pub async fn key_columns(tx: &Transaction, table: &TableName) -> Result<Vec<String>> {
    let sql = "SELECT FROM pg_class WHERE oid = $1 AND (relkind <> 'r' OR oid IN (SELECT unnest(ARRAY[inhrelid, inhparent]) FROM pg_inherits))";
    if tx.query_opt(sql, &[&table.oid(tx).await?]).await?.is_some() {
        return Err(Error::config(
            "it is a view, or has a part in partitioning or inheritance, so its triggers would miss changes. Use PostgresSource.",
        ));
    }
    let found = tx.query_opt(include_str!("../sql/unique_key.sql"), &[&table.oid(tx).await?]).await?;
    found.map(|row| row.get(0)).ok_or_else(|| {
        Error::config(
            "it has no primary or unique key, so a change cannot tell its row. Add one, or use PostgresSource.",
        )
    })
}

impl<'t> Log<'t> {
    /// A log that begins with the table's rows.
    pub async fn start(
        tx: &Transaction,
        reader: &str,
        table: &'t TableName,
        key: &[String],
        columns: &Columns,
    ) -> Result<Self> {
        tx.lock_own_schema().await?;
        let schema = quote(tx.own_schema());
        if tx.query_one("SELECT to_regnamespace($1) IS NULL", &[&schema]).await?.get(0) {
            tx.batch(&format!("CREATE SCHEMA {schema}")).await?;
        }
        tx.batch(include_str!("../sql/followed_tables.sql")).await?;

        let oid = table.oid(tx).await?;
        let sql =
            "SELECT id, removal, trimmed_until = 0 AND source::oid = $2 FROM hexline.followed_tables WHERE reader = $1";
        match tx.query_opt(sql, &[&reader, &oid]).await? {
            Some(whole) if whole.get(2) => return Ok(Self { id: whole.get(0), table }),
            Some(old) => tx.batch(old.get(1)).await?,
            None => {}
        }
        let sql = "INSERT INTO hexline.followed_tables (reader, source) VALUES ($1, $2::oid) RETURNING id";
        let id: i64 = tx.query_one(sql, &[&reader, &oid]).await?.get(0);
        let log = format!("hexline.changes_{id}");
        let removal = format!(
            "DROP FUNCTION {log} CASCADE; DROP TABLE {log}; DELETE FROM hexline.followed_tables WHERE id = {id};"
        );
        let removal = crate::own_schema::apply(tx.own_schema(), &removal);
        tx.execute("UPDATE hexline.followed_tables SET removal = $2 WHERE id = $1", &[&id, &removal]).await?;

        // As GeoJSON, a geometry would lose its last digits.
        let exact = columns
            .geometries()
            .map(|name| format!(" || (SELECT to_jsonb(exact) FROM (SELECT r.{}::text) exact)", quote(name)));
        let row = format!("(to_jsonb(r.*) - '{STATE}'){}", String::from_iter(exact));
        let key = Vec::from_iter(key.iter().map(|name| quote(name))).join(", ");
        let write = |rows: &str| format!("INSERT INTO {log} (is_delete, content) SELECT false, {row} FROM {rows} r;");
        let delete =
            |keys: &str| format!("INSERT INTO {log} (is_delete, content) SELECT true, to_jsonb(r.*) FROM ({keys}) r;");
        // With the lock, changes are numbered in the order in which they commit. It is taken before any row's lock.
        let body = format!(
            "BEGIN
                PERFORM pg_advisory_xact_lock(hashtext('hexline changes'), TG_RELID::integer);
                IF TG_WHEN = 'BEFORE' AND TG_OP <> 'TRUNCATE' THEN RETURN NULL; END IF;
                CASE TG_OP WHEN 'INSERT' THEN {} WHEN 'UPDATE' THEN {} {} WHEN 'DELETE' THEN {} ELSE {} END CASE;
                RETURN NULL;
             END",
            write("new_rows"),
            delete(&format!("SELECT {key} FROM old_rows EXCEPT SELECT {key} FROM new_rows")),
            write("new_rows"),
            delete(&format!("SELECT {key} FROM old_rows")),
            delete(&format!("SELECT {key} FROM {}", full_name(tx, table).await?)),
        );
        let triggers = [
            ("insert", "AFTER", "REFERENCING NEW TABLE new_rows"),
            ("update", "AFTER", "REFERENCING OLD TABLE old_rows NEW TABLE new_rows"),
            ("delete", "AFTER", "REFERENCING OLD TABLE old_rows"),
            ("insert OR update OR delete OR truncate", "BEFORE", ""),
        ]
        .map(|(event, time, rows)| {
            let name = if time == "BEFORE" { "before" } else { event };
            format!("CREATE TRIGGER hexline_{id}_{name} {time} {event} ON {table} {rows} EXECUTE FUNCTION {log}();")
        });
        // The triggers lock writers out, so the rows that follow miss nothing.
        tx.batch(&format!(
            "CREATE TABLE {log} (sequence bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, is_delete boolean, content jsonb);
             CREATE FUNCTION {log}() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER
                 SET search_path = pg_catalog, pg_temp SET extra_float_digits = 1 AS {};
             {} {}",
            literal(&body),
            triggers.concat(),
            write(&table.to_string()),
        ))
        .await?;
        Ok(Self { id, table })
    }

    pub async fn resume(tx: &Transaction, id: i64, table: &'t TableName, after: i64) -> Result<Self> {
        let sql = "SELECT trimmed_until FROM hexline.followed_tables WHERE id = $1 AND source::oid = $2 \
            AND 4 = (SELECT count(*) FROM pg_trigger WHERE tgrelid = $2 AND tgname ^@ ('hexline_' || id || '_') AND tgenabled <> 'D')";
        let fix =
            "To read it anew, use `hexline run --reset --force`, or DELETE /connectors/{name}/offsets?force=true.";
        match tx.query_opt(sql, &[&id, &table.oid(tx).await?]).await? {
            None => Err(Error::fatal(format!(
                "it has been replaced, or its triggers are gone, so changes were missed. {fix}"
            ))),
            // Nearly always another worker has got further.
            Some(log) if log.get::<_, i64>(0) > after => {
                Err(Error::outage(format!("its log is trimmed past the offset. {fix}")))
            }
            Some(_) => Ok(Self { id, table }),
        }
    }

    /// Gives the last sequence number that there is.
    pub async fn trim(&self, tx: &Transaction, until: i64) -> Result<i64> {
        let sql = "UPDATE hexline.followed_tables SET trimmed_until = $2 WHERE id = $1 AND trimmed_until < $2";
        if tx.execute(sql, &[&self.id, &until]).await? > 0 {
            tx.execute(&format!("DELETE FROM hexline.changes_{} WHERE sequence <= $1", self.id), &[&until]).await?;
        }
        Ok(tx
            .query_one(&format!("SELECT coalesce(max(sequence), 0) FROM hexline.changes_{}", self.id), &[])
            .await?
            .get(0))
    }

    /// The relations `log` and `source`, for a FROM.
    pub fn rows_after(&self, tx: &Transaction, after: i64, most: i64) -> String {
        format!(
            "(SELECT * FROM {}.changes_{} WHERE sequence > {after} ORDER BY sequence LIMIT {most}) log, \
             LATERAL jsonb_populate_record(NULL::{}, log.content) source",
            quote(tx.own_schema()),
            self.id,
            self.table
        )
    }
}

/// With its schema, since the trigger has no search path.
async fn full_name(tx: &Transaction, table: &TableName) -> Result<String> {
    let sql = "SELECT nspname::text FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = $1";
    let schema: String = tx.query_one(sql, &[&table.oid(tx).await?]).await?.get(0);
    Ok(TableName::new(Some(&schema), table.name()).to_string())
}
