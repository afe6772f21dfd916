//! A record's location, and its way to the last stage once for each cell that it is in.

use geo::{Coord, Geometry, Point};
use hexline_api::{Error, Result, Value};

use crate::plan::{Location, LocationSource, Part, slot};
use crate::runtime::pipeline::{Fate, Folding, Last, Line, Passing};
use crate::scalar::number::to_f64;
use crate::spatial::{Cell, Shape, Share, WGS84, circle, coordinates, ewkb, on_earth};

pub(super) enum Place {
    /// The record lacks the location that the config asks for.
    None,
    /// Without a grid, all cells are one.
    Cell(Cell),
    /// They are in `Staging::shares`.
    Cells,
}

impl<'p> Line<'p> {
    #[inline]
    pub(super) fn locate<'a>(&mut self, passing: &mut Passing<'_, 'a>) -> Result<Place>
    where
        'p: 'a,
    {
        let Some(location) = &self.reading.stages.location else { return Ok(Place::Cell(Cell::default())) };
        let cx = passing.context();
        match &location.source {
            LocationSource::LonLat(lon, lat) => {
                let blame = |error: Error| error.at(format_args!("fields {} and {}", lon.text(), lat.text()));
                let given = coordinates(lon.eval(&cx)?, lat.eval(&cx)?).map_err(blame)?;
                given.map_or(Ok(Place::None), |given| self.place_point(given, location, passing).map_err(blame))
            }
            LocationSource::Geometry(field) => {
                let placed = Shape::read(field.eval(&cx)?).and_then(|shape| match shape {
                    None => Ok(Place::None),
                    Some(Shape { geometry: Geometry::Point(point), .. })
                        if shape
                            .as_ref()
                            .is_some_and(|it| it.crs(&location.crs).is_ok_and(|it| it == location.crs)) =>
                    {
                        self.place_point(point.0, location, passing)
                    }
                    Some(shape) => self.place_shape(shape.in_degrees(&location.crs)?, location, passing),
                });
                placed.map_err(|error| error.at(format_args!("field {}", field.text())))
            }
        }
    }

    #[inline]
    fn place_point<'a>(&mut self, given: Coord, location: &'p Location, passing: &mut Passing<'_, 'a>) -> Result<Place>
    where
        'p: 'a,
    {
        let degrees = on_earth(given, &location.crs)?;
        let cell = match &self.reading.stages.grid {
            grid if location.radius.is_some() || grid.as_ref().is_some_and(|grid| grid.has_levels()) => {
                return self.place_shape(Point(degrees).into(), location, passing);
            }
            None => Cell::default(),
            Some(grid) if location.crs.is_wgs84() => grid.cell(degrees)?,
            Some(grid) => grid.cell_in(&location.crs, given).unwrap_or_else(|| grid.cell(degrees))?,
        };
        if self.staging.needs_geom {
            passing.slots[slot::GEOM] = Value::Geometry(ewkb(&Point(degrees).into(), WGS84, passing.arena));
        }
        self.enter(Share { cell, part: 1.0 }, passing);
        Ok(Place::Cell(cell))
    }

    #[inline(never)]
    fn place_shape<'a>(
        &mut self,
        mut shape: Geometry,
        location: &'p Location,
        passing: &mut Passing<'_, 'a>,
    ) -> Result<Place>
    where
        'p: 'a,
    {
        if let (Geometry::Point(centre), Some(radius)) = (&shape, &location.radius) {
            let metres = to_f64(radius.eval(&passing.context())?);
            let widened = metres.and_then(|metres| circle(centre.0, metres.unwrap_or(0.0)));
            shape = widened.map_err(|error| error.at(format_args!("location.radius {}", radius.text())))?;
        }
        if self.staging.needs_geom {
            passing.slots[slot::GEOM] = Value::Geometry(ewkb(&shape, WGS84, passing.arena));
        }
        let Some(grid) = &self.reading.stages.grid else { return Ok(Place::Cell(Cell::default())) };
        grid.cover(&shape, location.most_cells, &mut self.staging.shares)?;
        if let Last::Group(_) = self.last {
            return Ok(Place::Cells);
        }
        // A record is one row, so it takes the cell that holds the most of it.
        let largest = self.staging.shares.iter().copied().rev().max_by(|a, b| a.part.total_cmp(&b.part));
        Ok(largest.map_or(Place::None, |share| {
            self.enter(share, passing);
            Place::Cell(share.cell)
        }))
    }

    /// Sets `_cell` and `_share`.
    #[inline]
    fn enter(&mut self, share: Share, passing: &mut Passing<'_, '_>) {
        if self.staging.needs_cell
            && let Some(grid) = &self.reading.stages.grid
        {
            let name = grid.name(share.cell, &mut self.staging.cell_name);
            passing.slots[slot::CELL] = name.map_or(Value::Null, |name| Value::Text(passing.arena.alloc_str(name)));
            passing.slots[slot::SHARE] = Value::Float(share.part);
        }
    }

    /// The record counts in each cell where the filter keeps it.
    #[inline(never)]
    pub(super) fn fold_cells<'a>(
        &mut self,
        passing: &mut Passing<'_, 'a>,
        time: i64,
        folding: &mut Folding<'_>,
    ) -> Result<Fate>
    where
        'p: 'a,
    {
        let filters_cells = self.reading.stages.filter_uses.contains(&Part::Cell);
        if !filters_cells && !self.is_kept(passing)? {
            return Ok(Fate::Filtered);
        }
        let mut fate = Fate::Filtered;
        // An expression can fail in one cell alone, and a bad record must leave no trace in the others.
        let rounds: &[bool] = if self.staging.needs_cell { &[true, false] } else { &[false] };
        for &is_trial in rounds {
            for at in 0..self.staging.shares.len() {
                let share = self.staging.shares[at];
                self.enter(share, passing);
                let is_kept = !filters_cells || self.is_kept(passing)?;
                match &mut self.last {
                    Last::Group(grouper) if is_kept && is_trial => grouper.evaluate(passing)?,
                    Last::Group(grouper) if is_kept => fate = grouper.fold(passing, time, share.cell, folding)?,
                    _ => {}
                }
            }
        }
        Ok(fate)
    }
}
