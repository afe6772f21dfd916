//! The stages that every record passes: time, location, filter and grid.

mod location;
mod place;

use hexline_api::{Error, Input, Key, Settings, Type};
use jiff::tz::TimeZone;

pub use self::location::{Location, LocationSource, RegionSource};
pub(super) use self::place::region_source;
use self::place::{RegionsToRead, plan_grid, plan_location};
use super::{Fields, Part, keys};
use crate::expr::{Expr, Scope, Syntax};
use crate::spatial::{Crs, Grid};
use crate::time::{TimeFormat, TimeReader, parse_zone};

pub struct Stages {
    /// In expressions it is what the session's time zone is in PostgreSQL.
    pub zone: TimeZone,
    /// The array. Its item is the first named part.
    pub unnest: Option<Expr>,
    pub time: TimeStage,
    pub location: Option<Location>,
    pub filter: Option<Expr>,
    pub filter_uses: Vec<Part>,
    pub grid: Option<Grid>,
    pub regions: Option<RegionsToRead>,
}

pub struct TimeStage {
    /// With none, the time is the record's own timestamp.
    pub field: Option<Expr>,
    pub reader: TimeReader,
    /// Whether records have a time at all.
    pub exists: bool,
}

impl Stages {
    /// As far as the time. The other stages are added in their turn.
    pub(super) fn plan(settings: &Settings, fields: &mut Fields, input: Option<&dyn Input>) -> Self {
        let zone = settings.parse(&keys::TIME_ZONE, parse_zone).unwrap_or(TimeZone::UTC);
        let unnest = settings.parse(&keys::UNNEST, |text| {
            let [item] = &Syntax::parse_list(text)?[..] else { return Err(Error::config("name one array.")) };
            let name = if item.is_named { &item.name } else { "item" };
            let array = item.syntax.compile(fields, &zone)?;
            fields.reserve(name)?;
            fields.provide_named(name);
            Ok(array)
        });
        super::holding::reserve_names(settings, fields);
        Self { unnest, ..Self::of_time(settings, fields, input, None) }
    }

    /// `usual_zone` holds unless the settings name one.
    pub(super) fn of_time(
        settings: &Settings,
        fields: &mut Fields,
        input: Option<&dyn Input>,
        usual_zone: Option<&TimeZone>,
    ) -> Self {
        let given_zone = settings.parse(&keys::TIME_ZONE, parse_zone).or(usual_zone.cloned());
        let zone = given_zone.clone().unwrap_or(TimeZone::UTC);

        let format = settings.parse(&keys::TIME_FORMAT, TimeFormat::parse).unwrap_or(TimeFormat::Auto);
        let mut reader = TimeReader::new(format, given_zone);
        if settings.is_set(&keys::WINDOW_ZONE) && !settings.is_set(&keys::TIME_ZONE) {
            reader = reader.requiring_zone();
        }
        let exists = settings.is_set(&keys::TIME_FIELD) || input.is_none_or(Input::has_timestamps);
        let field = expression(settings, &keys::TIME_FIELD, fields, &zone);
        Self::with_time(zone, TimeStage { field, reader, exists }, fields)
    }

    /// A processor's outputs come with their time, and their place is the column `geom`.
    pub(super) fn of_outputs(
        settings: &Settings,
        fields: &mut Fields,
        zone: TimeZone,
        columns: &[(String, Option<Type>)],
    ) -> Self {
        let time = TimeStage { field: None, reader: TimeReader::new(TimeFormat::Auto, None), exists: true };
        let mut stages = Self::with_time(zone, time, fields);
        if columns.iter().all(|column| column.0 != "geom") {
            forbid(settings, &[keys::GRID_TYPE], "the processor's outputs have no column geom to place in a grid");
            return stages;
        }
        let geom = Syntax::parse("geom").and_then(|geom| geom.compile(fields, &stages.zone));
        stages.location = geom.ok().zip(settings.int(&keys::MAX_CELLS)).map(|(geom, most_cells)| Location {
            source: LocationSource::Geometry(geom),
            crs: Crs::default(),
            radius: None,
            most_cells: most_cells as usize,
        });
        fields.provide_geom("Geometry");
        stages.plan_grid(settings, fields);
        stages
    }

    pub(super) fn plan_place(&mut self, settings: &Settings, fields: &mut Fields, has_grid: bool) {
        self.location = plan_location(settings, fields, &self.zone);
        if has_grid {
            self.plan_grid(settings, fields);
        }
    }

    pub(super) fn plan_filter(&mut self, settings: &Settings, fields: &mut Fields) {
        (self.filter, self.filter_uses) =
            fields.watching(|fields| expression(settings, &keys::FILTER, fields, &self.zone));
    }

    fn plan_grid(&mut self, settings: &Settings, fields: &mut Fields) {
        let (grid, regions) = plan_grid(settings, fields).unzip();
        (self.grid, self.regions) = (grid, regions.flatten());
    }

    fn with_time(zone: TimeZone, time: TimeStage, fields: &mut Fields) -> Self {
        if time.exists {
            fields.provide(Part::Time);
        }
        let (unnest, location, filter, grid, regions) = (None, None, None, None, None);
        Self { zone, unnest, time, location, filter, filter_uses: Vec::new(), grid, regions }
    }
}

fn expression(settings: &Settings, key: &Key, scope: &mut dyn Scope, zone: &TimeZone) -> Option<Expr> {
    settings.parse(key, |text| Syntax::parse(text)?.compile(scope, zone))
}

pub(super) fn require(settings: &Settings, keys: &[Key], by: &str) {
    for key in keys.iter().filter(|key| !settings.is_set(key)) {
        settings.fault(key, format_args!("{by} needs this key. {}", key.help));
    }
}

pub(super) fn forbid(settings: &Settings, keys: &[Key], reason: &str) {
    for key in keys.iter().filter(|key| settings.is_set(key)) {
        settings.fault(key, format_args!("{reason}. Remove this key."));
    }
}
