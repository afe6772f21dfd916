//! A grid whose cells are the user's own polygons.

use std::ops::ControlFlow;

use geo::{Area, Centroid, Coord, CoordsIter, Geometry, Line, LineString, MultiPolygon, Rect, unary_union};
use hexline_api::{Error, Result, Value};
use rstar::{AABB, RTree};

use super::part::Part;
use super::{Cell, Feature};
use crate::scalar::message::excerpt;

/// With the group's values, an id has to fit in an entry of the table's index.
const LONGEST_ID: usize = 500;

/// A cell is a region's place in the order of the ids. Where regions meet or overlap, the first has the point.
pub struct Regions {
    regions: Vec<Region>,
    centres: Vec<Option<Coord>>,
    parts: RTree<Part>,
}

pub struct Region {
    id: String,
    outline: MultiPolygon,
}

impl Region {
    /// `id` names the property that names it.
    pub fn new(feature: Feature, id: &str) -> Result<Self> {
        let id = feature.name(id)?;
        let blame =
            |cause: &dyn std::fmt::Display| Error::config(format!("the region {}: {cause}", excerpt(Value::Text(&id))));
        if id.len() > LONGEST_ID || id.contains('\0') {
            return Err(blame(&format_args!("an id has at most {LONGEST_ID} bytes, and no NUL character.")));
        }
        let mut outline = MultiPolygon(Vec::new());
        add_polygons(feature.shape.in_degrees(&feature.crs).map_err(|error| blame(&error))?, &mut outline);
        if outline.0.is_empty() {
            return Err(blame(&"it is a point or a line. Each region must be a polygon or several."));
        }
        Ok(Self { id, outline })
    }
}

pub(super) fn add_polygons(geometry: Geometry, out: &mut MultiPolygon) {
    match geometry {
        Geometry::Polygon(polygon) => out.0.push(polygon),
        Geometry::MultiPolygon(polygons) => out.0.extend(polygons),
        Geometry::GeometryCollection(members) => members.into_iter().for_each(|member| add_polygons(member, out)),
        _ => {}
    }
}

impl Regions {
    /// The cell of the places that are in no region.
    pub(super) const NOWHERE: Cell = Cell(u64::MAX);

    /// Those that share an id become one.
    pub fn new(mut given: Vec<Region>) -> Result<Self> {
        if given.is_empty() {
            return Err(Error::config("it holds no polygon."));
        }
        given.sort_by(|a, b| a.id.cmp(&b.id));
        let (mut regions, mut parts) = (Vec::new(), Vec::new());
        for same in given.chunk_by_mut(|a, b| a.id == b.id) {
            let cell = Cell(regions.len() as u64);
            parts.extend(same.iter().flat_map(|region| &region.outline).filter_map(|part| Part::new(cell, part)));
            let outline = match same {
                [only] => MultiPolygon(std::mem::take(&mut only.outline.0)),
                _ => {
                    let oriented =
                        same.iter().map(|it| geo::Orient::orient(&it.outline, geo::orient::Direction::Default));
                    unary_union(&Vec::from_iter(oriented))
                }
            };
            regions.push(Region { id: std::mem::take(&mut same[0].id), outline });
        }
        // The centroid of all parts could be anywhere: Fiji's is in the Indian Ocean.
        let centre = |region: &Region| {
            let largest = region.outline.iter().max_by(|a, b| a.unsigned_area().total_cmp(&b.unsigned_area()));
            largest?.centroid().map(Coord::from)
        };
        Ok(Self { centres: regions.iter().map(centre).collect(), regions, parts: RTree::bulk_load(parts) })
    }

    #[inline]
    pub(super) fn cell(&self, point: Coord) -> Cell {
        let mut first = Self::NOWHERE;
        _ = self.parts.locate_in_envelope_intersecting_int(AABB::from_point(point.into()), |part| {
            if part.cell < first && part.covers(point) {
                first = part.cell;
            }
            ControlFlow::<()>::Continue(())
        });
        first
    }

    pub(super) fn name(&self, cell: Cell) -> Option<&str> {
        Some(&self.regions.get(cell.0 as usize)?.id)
    }

    pub(super) fn named(&self, id: &str) -> Option<Cell> {
        self.regions.binary_search_by(|region| region.id.as_str().cmp(id)).ok().map(|at| Cell(at as u64))
    }

    pub(super) fn centre(&self, cell: Cell) -> Option<Coord> {
        *self.centres.get(cell.0 as usize)?
    }

    pub(super) fn outline(&self, cell: Cell) -> Option<&MultiPolygon> {
        Some(&self.regions.get(cell.0 as usize)?.outline)
    }

    pub(super) fn most_corners(&self) -> usize {
        self.regions.iter().map(|region| region.outline.coords_count()).max().unwrap_or(0)
    }

    /// The fractions of the line at which it may pass into another region, in order from 0 to 1.
    pub(super) fn crossings(&self, line: Line) -> Vec<f64> {
        let mut fractions = vec![0.0, 1.0];
        self.parts_in(Rect::new(line.start, line.end)).for_each(|part| part.add_crossings(line, &mut fractions));
        fractions.sort_by(f64::total_cmp);
        fractions
    }

    /// The rings of each polygon that may reach into the box, in the order of the regions.
    pub(super) fn near(&self, bounds: Rect) -> Vec<(Cell, &[LineString])> {
        let mut near = Vec::from_iter(self.parts_in(bounds).map(|part| (part.cell, &part.rings[..])));
        near.sort_by_key(|part| part.0);
        near
    }

    fn parts_in(&self, bounds: Rect) -> impl Iterator<Item = &Part> {
        self.parts.locate_in_envelope_intersecting(AABB::from_corners(bounds.min().into(), bounds.max().into()))
    }
}
