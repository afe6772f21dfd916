//! The shapes of spatial joins and geofences: keeping them fresh, and joining points with them.

use std::time::Instant;

use hexline_api::{Packer, Result, Value};
use hexline_postgres::{Database, DatabaseUrl};

use super::step::Pairing;
use crate::plan::{FeaturesToRead, Holding, Join, RegionSource};
use crate::runtime::pipeline::{Cohort, Moving};
use crate::runtime::regions;
use crate::spatial::{Features, single_point};

pub struct FeatureReader<'p> {
    database: Database,
    /// Each with when it was last read.
    wanted: Vec<(&'p FeaturesToRead, Option<Instant>)>,
}

impl<'p> FeatureReader<'p> {
    pub fn new(url: &DatabaseUrl, holding: &'p Holding) -> Result<Self> {
        Ok(Self { database: Database::new(url)?, wanted: holding.features().map(|it| (it, None)).collect() })
    }

    /// A file is read once.
    pub async fn refresh(&mut self) -> Result<()> {
        for (FeaturesToRead { key, source, id, refresh, shared }, read_at) in &mut self.wanted {
            if read_at.is_none_or(|time| matches!(source, RegionSource::Table(_)) && time.elapsed() >= *refresh) {
                let read = regions::read(&self.database, source, id.as_deref()).await;
                let features = read.and_then(|features| Features::new(features, id.as_deref()));
                shared.replace(features.map_err(|error| error.at(format_args!("{key}: {source}")))?);
                *read_at = Some(Instant::now());
            }
        }
        Ok(())
    }
}

pub fn join<'p: 'a, 'a>(
    join: &'p Join,
    features: &FeaturesToRead,
    nearest_metres: Option<f64>,
    cohort: &mut Cohort<'p, 'a>,
    moving: Vec<Moving<'a>>,
    pairing: &mut Pairing<'p, 'a>,
) -> Result<()> {
    let (features, arena) = (features.shared.current(), cohort.arena());
    for record in moving {
        let point = match record.is_gone {
            true => Ok(None),
            false => cohort.values(&record, join.on.iter()).and_then(|values| single_point(values[0])),
        };
        let matches = match (cohort.or_bad(record.at, point)?, nearest_metres) {
            (None, _) => continue,
            (Some(None), _) => Vec::new(),
            (Some(Some(point)), None) => {
                features.covering(point).into_iter().map(|at| features.fields(at).copy_to(arena)).collect()
            }
            (Some(Some(point)), Some(most)) => Vec::from_iter(features.nearest(point, most).map(|(at, metres)| {
                let mut fields = Packer::new(arena);
                features.fields(at).pairs().filter(|it| it.0 != "distance_m").for_each(|it| fields.field(it.0, it.1));
                fields.field("distance_m", Value::Float(metres));
                fields.finish()
            })),
        };
        pairing.pair(record, matches.into_iter())?;
    }
    Ok(())
}
