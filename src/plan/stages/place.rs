//! Where a record is, and the grid that it is counted in.

use std::sync::{Arc, OnceLock};

use hexline_api::{Error, Key, Result, Settings};
use hexline_postgres::TableName;
use jiff::tz::TimeZone;

use super::{expression, forbid, require};
use crate::plan::{Fields, Location, LocationSource, Part, RegionSource, keys};
use crate::spatial::{Crs, Grid, Lattice, Levels, Pyramid, Regions, in_metres, parse_radius};

const GRID_KEYS: [Key; 7] = [
    keys::GRID_RADIUS,
    keys::GRID_SIZE,
    keys::GRID_CRS,
    keys::GRID_LEVEL,
    keys::REGIONS,
    keys::REGIONS_ID,
    keys::MAX_CELLS,
];

/// The polygons that the connector has to read when it starts.
pub struct RegionsToRead {
    pub source: RegionSource,
    pub id: String,
    /// Shared with the grid.
    pub regions: Arc<OnceLock<Regions>>,
}

pub(super) fn plan_location(settings: &Settings, fields: &mut Fields, zone: &TimeZone) -> Option<Location> {
    let [lon, lat, geometry, radius] = [keys::LON, keys::LAT, keys::GEOMETRY, keys::LOCATION_RADIUS]
        .map(|key| expression(settings, &key, fields, zone));
    let is_any_set = |keys: &[Key]| keys.iter().any(|key| settings.is_set(key));
    let has_shapes = is_any_set(&[keys::GEOMETRY, keys::LOCATION_RADIUS]);
    if settings.is_set(&keys::GEOMETRY) {
        forbid(settings, &[keys::LON, keys::LAT], "location.geometry already gives the location");
    } else if has_shapes || is_any_set(&[keys::LON, keys::LAT]) {
        require(settings, &[keys::LON, keys::LAT], "without location.geometry, a location");
    } else if is_grid_asked(settings) {
        require(settings, &[keys::LON, keys::LAT], "without location.geometry, a grid");
    }
    if has_shapes || is_any_set(&[keys::LON, keys::LAT]) || is_grid_asked(settings) {
        fields.provide_geom(if has_shapes { "Geometry" } else { "Point" });
    }
    let (crs, most_cells) = (settings.parse(&keys::LOCATION_CRS, Crs::parse), settings.int(&keys::MAX_CELLS));
    let source = geometry.map(LocationSource::Geometry).or_else(|| Some(LocationSource::LonLat(lon?, lat?)))?;
    Some(Location { source, crs: crs?, radius, most_cells: most_cells? as usize })
}

fn is_grid_asked(settings: &Settings) -> bool {
    let naming_keys = [keys::GRID_TYPE, keys::GRID_RADIUS, keys::GRID_SIZE, keys::GRID_LEVEL, keys::REGIONS];
    naming_keys.iter().any(|key| settings.is_set(key))
}

pub(super) fn plan_grid(settings: &Settings, fields: &mut Fields) -> Option<(Grid, Option<RegionsToRead>)> {
    if is_grid_asked(settings) {
        require(settings, &[keys::GRID_TYPE], "a grid");
        fields.provide(Part::Cell);
    }
    let kind = settings.choice(&keys::GRID_TYPE)?;
    let own_keys: &[Key] = match kind {
        "hexbin" => &[keys::GRID_RADIUS, keys::GRID_CRS],
        "square" => &[keys::GRID_SIZE, keys::GRID_CRS],
        "regions" => &[keys::REGIONS, keys::REGIONS_ID],
        _ => &[keys::GRID_LEVEL],
    };
    require(settings, &own_keys[..1], &format!("grid.type={kind}"));
    let is_foreign = |key: &Key| key.name != keys::MAX_CELLS.name && own_keys.iter().all(|own| own.name != key.name);
    let reason = format!("grid.type={kind} takes {} instead", own_keys[0].name);
    forbid(settings, &Vec::from_iter(GRID_KEYS.into_iter().filter(is_foreign)), &reason);

    let lattice = |make: fn(f64, Crs) -> Result<Lattice>| {
        let crs = settings.parse(&keys::GRID_CRS, Crs::parse)?;
        settings.parse(&own_keys[0], |text| make(parse_size(text, &crs)?, crs)).map(Grid::lattice)
    };
    let pyramid = |pyramid| settings.parse(&keys::GRID_LEVEL, |text| Ok(Grid::pyramid(&Levels::parse(text, pyramid)?)));
    let grid = match kind {
        "hexbin" => lattice(Lattice::hexagons),
        "square" => lattice(Lattice::squares),
        "h3" => pyramid(Pyramid::H3),
        "quadkey" => pyramid(Pyramid::Quadkey),
        "geohash" => pyramid(Pyramid::Geohash),
        _ => {
            let (source, id) = (settings.parse(&keys::REGIONS, region_source)?, settings.text(&keys::REGIONS_ID)?);
            let to_read = RegionsToRead { source, id: id.to_owned(), regions: Arc::default() };
            return Some((Grid::regions(to_read.regions.clone()), Some(to_read)));
        }
    }?;
    if grid.has_levels() && !crate::plan::Aggregation::is_asked(settings) {
        let fix = "Give one level, or set aggregates.";
        settings.fault(&keys::GRID_LEVEL, format_args!("a record that becomes a row has one cell. {fix}"));
    }
    Some((grid, None))
}

pub fn region_source(text: &str) -> Result<RegionSource> {
    let extension = text.rsplit_once('.').map(|parts| parts.1.to_ascii_lowercase()).unwrap_or_default();
    match extension.as_str() {
        "shp" | "gpkg" | "zip" | "kml" => Err(Error::config(
            "a file of regions must be GeoJSON. Convert it with: ogr2ogr -t_srs EPSG:4326 regions.geojson FILE",
        )),
        _ if text.contains("://") => {
            Err(Error::config("regions are not fetched. Download the file, and name it here."))
        }
        "geojson" | "json" => Ok(RegionSource::File(text.into())),
        _ if text.contains('/') => Ok(RegionSource::File(text.into())),
        _ => TableName::parse(text).map(|_| RegionSource::Table(text.to_owned())),
    }
}

/// In the unit of `crs`.
fn parse_size(text: &str, crs: &Crs) -> Result<f64> {
    let Some(metres) = in_metres(text).transpose()? else { return parse_radius(text) };
    crs.metres_per_unit().map(|unit| metres / unit).ok_or_else(|| {
        Error::config(format!(
            "{text} is a length, and the grid is laid out in degrees. Set grid.crs to a projected CRS: EPSG:6933 \
             gives cells of equal area worldwide, EPSG:3035 in Europe and EPSG:5070 in the USA; a national grid or \
             UTM zone keeps their shape too."
        ))
    })
}
