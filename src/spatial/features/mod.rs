//! The user's own shapes with their properties, and which of them are at or near a point.

mod file;

use std::sync::Arc;

use geo::{BoundingRect, Coord, Geometry, MultiPolygon, Point};
use hexline_api::{Arena, Error, Result, Row, Value, Values, loosely_equal};
use parking_lot::RwLock;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use serde_json::{Map, Value as Json};

pub use self::file::read_features;
use super::pair::metres_between;
use super::part::Part;
use super::regions::add_polygons;
use super::{Cell, Crs, Shape};
use crate::scalar::message::excerpt;

/// The least length of a degree of latitude, and so of longitude at the equator too.
const METRES_PER_DEGREE: f64 = 110_500.0;
const FIRST_SEARCH_METRES: f64 = 100.0;

pub struct Feature {
    /// Its place in the file or table, from 1.
    pub number: usize,
    pub properties: Map<String, Json>,
    pub shape: Shape,
    /// That of a shape that names none.
    pub crs: Crs,
}

/// Features are known by their place in the order in which they were given.
#[derive(Default)]
pub struct Features {
    members: Vec<Member>,
    parts: RTree<Part>,
    boxes: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
}

struct Member {
    name: String,
    fields: Row,
    geometry: Geometry,
}

/// The host reads them, and again when they may have changed.
#[derive(Clone, Default)]
pub struct SharedFeatures(Arc<RwLock<Arc<Features>>>);

impl SharedFeatures {
    pub fn current(&self) -> Arc<Features> {
        Arc::clone(&self.0.read())
    }

    pub fn replace(&self, features: Features) {
        *self.0.write() = Arc::new(features);
    }
}

impl Feature {
    /// The property `id`, as text.
    pub fn name(&self, id: &str) -> Result<String> {
        let loosely = || self.properties.iter().find(|it| loosely_equal(it.0, id)).map(|it| it.1);
        match self.properties.get(id).or_else(loosely) {
            Some(Json::String(name)) => Ok(name.clone()),
            Some(Json::Number(number)) => Ok(number.to_string()),
            _ => {
                let names = Vec::from_iter(self.properties.keys().take(50).map(String::as_str)).join(", ");
                Err(self.blame(format_args!(
                    "it has no text or number named {id:?}. Set regions.id to one of its properties: {names}."
                )))
            }
        }
    }

    fn blame(&self, cause: impl std::fmt::Display) -> Error {
        Error::config(format!("feature {}: {cause}", self.number))
    }
}

impl Features {
    /// With an `id` they are fences: each needs that property, and an area.
    pub fn new(given: Vec<Feature>, id: Option<&str>) -> Result<Self> {
        let (mut members, mut parts, mut boxes, mut arena) = (Vec::new(), Vec::new(), Vec::new(), Arena::new());
        for (at, feature) in given.into_iter().enumerate() {
            let geometry = feature.shape.clone().in_degrees(&feature.crs).map_err(|error| feature.blame(error))?;
            let mut polygons = MultiPolygon(Vec::new());
            add_polygons(geometry.clone(), &mut polygons);
            if id.is_some() && polygons.0.is_empty() {
                return Err(feature.blame("it is a point or a line. A fence is a polygon or several."));
            }
            parts.extend(polygons.iter().filter_map(|polygon| Part::new(Cell(at as u64), polygon)));
            let corners = geometry.bounding_rect().map(|it| Rectangle::from_corners(it.min().into(), it.max().into()));
            boxes.extend(corners.map(|corners| GeomWithData::new(corners, at)));

            arena.reset();
            let pairs = feature.properties.iter().map(|it| [Value::Text(it.0), Value::from_json(it.1, &arena)]);
            let name = id.map(|id| feature.name(id)).transpose()?.unwrap_or_default();
            members.push(Member { name, fields: pairs.flatten().collect(), geometry });
        }
        Ok(Self { members, parts: RTree::bulk_load(parts), boxes: RTree::bulk_load(boxes) })
    }

    pub fn name(&self, at: usize) -> &str {
        &self.members[at].name
    }

    /// Names and values, in turn.
    pub fn fields(&self, at: usize) -> Values<'_> {
        self.members[at].fields.values()
    }

    /// As `ST_Covers`, in order.
    pub fn covering(&self, point: Coord) -> Vec<usize> {
        let near = self.parts.locate_in_envelope_intersecting(AABB::from_point(point.into()));
        let mut found = Vec::from_iter(near.filter(|part| part.covers(point)).map(|part| part.cell.0 as usize));
        found.sort_unstable();
        found.dedup();
        found
    }

    /// With its distance in metres. Of equals, the first.
    pub fn nearest(&self, point: Coord, most_metres: f64) -> Option<(usize, f64)> {
        if let Some(&at) = self.covering(point).first() {
            return Some((at, 0.0));
        }
        let (here, mut reach) = (Geometry::Point(Point(point)), FIRST_SEARCH_METRES.min(most_metres));
        loop {
            let near = boxes_around(point, reach).flat_map(|it| self.boxes.locate_in_envelope_intersecting(it));
            let measured = near.map(|it| (it.data, metres_between(&here, &self.members[it.data].geometry)));
            let best = measured.min_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            // One that is further than the reach may have a nearer rival outside the box.
            if best.is_some_and(|best| best.1 <= reach) || reach >= most_metres {
                return best.filter(|best| best.1 <= reach);
            }
            reach = best.map_or(4.0 * reach, |best| best.1).min(most_metres);
        }
    }
}

/// Together they hold every place within that distance, beyond the antimeridian too.
fn boxes_around(centre: Coord, metres: f64) -> impl Iterator<Item = AABB<[f64; 2]>> {
    let height = metres / METRES_PER_DEGREE;
    let width = (height / (centre.y.abs() + height).min(90.0).to_radians().cos()).min(180.0);
    let around = move |x: f64| AABB::from_corners([x - width, centre.y - height], [x + width, centre.y + height]);
    [centre.x, centre.x - 360.0, centre.x + 360.0].into_iter().map(around)
}

/// In degrees; `None` for NULL.
pub fn single_point(value: Value<'_>) -> Result<Option<Coord>> {
    match Shape::read(value)?.map(|shape| shape.in_degrees(&Crs::default())).transpose()? {
        None => Ok(None),
        Some(Geometry::Point(point)) => Ok(Some(point.0)),
        Some(_) => Err(Error::record(format!("{} is not a point. Give one, as with ST_Centroid.", excerpt(value)))),
    }
}
