//! Reads the user's shapes from a GeoJSON file or a PostGIS table: for a grid, a spatial join or geofences.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use hexline_api::{Error, Result, Value, loosely_equal};
use hexline_postgres::{Database, TableName};

use super::Host;
use crate::plan::{Plan, RegionSource};
use crate::spatial::{Crs, Feature, Region, Regions, Shape, read_features};

/// Of the file, or of the table's geometries. With their index they take up to six times as much memory.
const MOST_MEBIBYTES: u64 = 512;

/// Comes before the plan's first record. It does nothing for other grids, or a second time.
pub fn load(host: &Host, plan: &Plan) -> Result<()> {
    let Some(wanted) = plan.stages.regions.as_ref().filter(|it| it.regions.get().is_none()) else { return Ok(()) };
    let features =
        host.runtime.block_on(read(&Database::new(host.database_of(plan))?, &wanted.source, Some(&wanted.id)));
    let regions = features.and_then(|all| all.into_iter().map(|it| Region::new(it, &wanted.id)).collect());
    let blame = |error: Error| error.at(format_args!("grid.regions: {}", wanted.source));
    let regions = regions.and_then(Regions::new).map_err(blame)?;
    wanted.regions.get_or_init(|| regions);
    Ok(())
}

/// With an `id`, the other properties may be left out.
pub async fn read(database: &Database, source: &RegionSource, id: Option<&str>) -> Result<Vec<Feature>> {
    match source {
        RegionSource::File(path) => from_file(path),
        RegionSource::Table(table) => from_table(database, &TableName::parse(table)?, id).await,
    }
}

fn from_file(path: &Path) -> Result<Vec<Feature>> {
    let unreadable = |error| Error::config(format!("it cannot be read: {error}"));
    // Opening a pipe would wait for a writer.
    let facts = path.metadata().map_err(unreadable)?;
    if !facts.is_file() {
        return Err(Error::config("it is not a file."));
    }
    check_size(facts.len())?;
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(facts.len()).read_to_end(&mut bytes)).map_err(unreadable)?;
    read_features(&bytes)
}

async fn from_table(database: &Database, table: &TableName, id: Option<&str>) -> Result<Vec<Feature>> {
    const COLUMNS: &str = "SELECT attname::text, quote_ident(attname), typname IN ('geometry', 'geography') \
        FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid \
        WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum";
    let tx = database.begin().await?;
    let missing = || Error::config("it does not exist. Name a table or view, or a file that ends in .geojson.");
    let columns = tx.query(COLUMNS, &[&table.oid(&tx).await?.ok_or_else(missing)?]).await?;
    let (shapes, others): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.get(2));

    let properties = match id {
        None => Vec::from_iter(others.iter().map(|column| column.get::<_, &str>(1))).join(", "),
        Some(id) => {
            let named = others.iter().find(|it| it.get::<_, &str>(0) == id);
            let column = named.or_else(|| others.iter().find(|it| loosely_equal(it.get(0), id))).ok_or_else(|| {
                let names = Vec::from_iter(others.iter().map(|column| column.get::<_, &str>(0))).join(", ");
                Error::config(format!("it has no column {id:?}. Set regions.id to one of: {names}."))
            })?;
            format!("{}::text", column.get::<_, &str>(1))
        }
    };
    let geom = shapes.iter().find(|it| shapes.len() == 1 || it.get::<_, &str>(0) == "geom");
    let geom =
        geom.ok_or_else(|| Error::config("it needs one geometry column, or one named geom. Name a view that has."))?;
    let geom: &str = geom.get(1);

    // PostGIS converts them itself, since it may have grid files that hexline lacks.
    let postgis = hexline_postgres::ensure_postgis(&tx).await?;
    let rows =
        format!("{table}, LATERAL (SELECT {geom}::{postgis}.geometry) AS _region (_shape) WHERE _shape IS NOT NULL");
    let size = format!("SELECT coalesce(sum({postgis}.ST_MemSize(_shape)), 0)::bigint FROM {rows}");
    check_size(tx.query_one(&size, &[]).await?.get::<_, i64>(0).unsigned_abs())?;
    // In an order, so that of two that tie the same one always wins.
    let read = format!(
        "SELECT (SELECT to_jsonb(_properties) FROM (SELECT {properties}) _properties), \
         {postgis}.ST_AsBinary(CASE {postgis}.ST_SRID(_shape) WHEN 0 THEN _shape \
         ELSE {postgis}.ST_Transform(_shape, 4326) END) FROM {rows} ORDER BY 1"
    );
    let mut features = Vec::new();
    for (number, row) in (1..).zip(tx.query(&read, &[]).await?) {
        let serde_json::Value::Object(properties) = row.get(0) else { continue };
        if let Some(id) = id.filter(|_| properties.values().any(|name| name.is_null())) {
            return Err(Error::config(format!("a region's {id} is NULL. Give each one a name.")));
        }
        let shape = Shape::read(Value::Bytes(row.get(1)));
        let shape = shape.map_err(|error| Error::config(error.at(serde_json::json!(properties))))?;
        features.extend(shape.map(|shape| Feature { number, properties, shape, crs: Crs::default() }));
    }
    Ok(features)
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MOST_MEBIBYTES << 20 {
        return Err(Error::config(format!("it is larger than {MOST_MEBIBYTES} MiB. Simplify the polygons.")));
    }
    Ok(())
}
