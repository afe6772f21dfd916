//! PostGIS's functions. An argument may be anything that `location.geometry` takes.

use geo::{Centroid, Geometry, MapCoords, Point};
use hexline_api::{Arena, Error, Result, Type, Value};
use wkt::ToWkt;

use super::Rule::{Gives, Special};
use super::{Arguments, Body, Function, function};
use crate::expr::compile::Builder;
use crate::expr::eval::{Expr, Op};
use crate::scalar::number::{print, to_f64};
use crate::spatial::{Crs, Pair, Shape, WGS84, ewkb, on_earth};

pub(super) static FUNCTIONS: &[Function] = &[
    function("st_point", 2..=3, Special(|b, a| making(b, a, point, Srid::Argument(2), "Point"))),
    function("st_makepoint", 2..=2, Special(|b, a| making(b, a, point, Srid::Argument(2), "Point"))),
    function("st_geomfromtext", 1..=2, Special(|b, a| making(b, a, labelled, Srid::ArgumentOrOwn, "Geometry"))),
    function("st_geomfromewkt", 1..=1, Special(|b, a| making(b, a, labelled, Srid::Own, "Geometry"))),
    function("st_geomfromgeojson", 1..=1, Special(|b, a| making(b, a, labelled, Srid::Own, "Geometry"))),
    function("st_setsrid", 2..=2, Special(|b, a| making(b, a, labelled, Srid::Argument(1), "Geometry"))),
    function("st_transform", 2..=2, Special(compile_transform)),
    function("st_centroid", 1..=1, Special(|b, a| making(b, a, centroid, Srid::Own, "Point"))),
    function("st_x", 1..=1, Gives(Type::Float, |a| coordinate(a, Point::x))),
    function("st_y", 1..=1, Gives(Type::Float, |a| coordinate(a, Point::y))),
    function("st_srid", 1..=1, Gives(Type::Int, |a| of_one(a, |shape| Ok(Value::Int(srid_of(&shape).into()))))),
    function(
        "st_astext",
        1..=1,
        Gives(Type::Text, |a| of_one(a, |it| Ok(Value::Text(print(it.geometry.to_wkt(), a.arena))))),
    ),
    function("st_distance", 2..=2, Gives(Type::Float, |a| of_two(a, |pair| pair.distance().map(Value::Float)))),
    function("st_dwithin", 3..=3, Gives(Type::Bool, is_within_distance)),
    function("st_intersects", 2..=2, Gives(Type::Bool, |a| of_two(a, |pair| Ok(Value::Bool(pair.intersects()))))),
    function("st_contains", 2..=2, Gives(Type::Bool, |a| of_two(a, |pair| pair.contains().map(Value::Bool)))),
    function("st_within", 2..=2, Gives(Type::Bool, |a| of_two(a, |pair| pair.swapped().contains().map(Value::Bool)))),
    function("st_covers", 2..=2, Gives(Type::Bool, |a| of_two(a, |pair| pair.covers().map(Value::Bool)))),
];

/// Where a result's SRID comes from.
enum Srid {
    /// This argument, or else it is 4326.
    Argument(usize),
    /// The first argument's own.
    Own,
    ArgumentOrOwn,
}

/// Compiles a function that gives a geometry. Its column gets `shape` and an index if it is sure to be in EPSG:4326.
fn making(builder: &Builder<'_>, arguments: Vec<Expr>, body: Body, srid: Srid, shape: &'static str) -> Result<Expr> {
    let names_degrees = |at: usize| arguments.get(at).map(|srid| srid.constant() == Some(Value::Int(WGS84.into())));
    let is_in_degrees = match srid {
        Srid::Argument(at) => names_degrees(at).unwrap_or(true),
        Srid::Own => arguments[0].shape.is_some(),
        Srid::ArgumentOrOwn => names_degrees(1).unwrap_or(arguments[0].shape.is_some()),
    };
    Ok(Expr { shape: is_in_degrees.then_some(shape), ..builder.node(Op::Call(body), arguments, Some(Type::Geometry))? })
}

fn compile_transform(builder: &Builder<'_>, arguments: Vec<Expr>) -> Result<Expr> {
    if let Some(Value::Int(srid)) = arguments[1].constant() {
        Crs::of_srid(srid.try_into().unwrap_or(0))?;
    }
    making(builder, arguments, transform, Srid::Argument(1), "Geometry")
}

/// What `value::geometry` gives.
pub(in crate::expr) fn to_geometry<'a>(value: Value<'_>, arena: &'a Arena) -> Result<Value<'a>> {
    Ok(Shape::read(value)?.map_or(Value::Null, |it| Value::Geometry(ewkb(&it.geometry, srid_of(&it), arena))))
}

fn srid_of(shape: &Shape) -> u32 {
    shape.srid.unwrap_or(WGS84)
}

impl<'a> Arguments<'_, 'a> {
    fn srid_or(&self, index: usize, absent: u32) -> Result<u32> {
        let srid = if index < self.values.len() { self.int(index)? } else { absent.into() };
        let known = u32::try_from(srid).ok().filter(|srid| (1..=998_999).contains(srid));
        known.ok_or_else(|| Error::record(format!("{srid} is not an SRID. Give an EPSG code, such as 4326.")))
    }

    fn float(&self, index: usize) -> Result<Option<f64>> {
        match to_f64(self.values[index])? {
            Some(number) if !number.is_finite() => Err(Error::record(format!("{number} is not a finite number."))),
            number => Ok(number),
        }
    }

    fn geometry(&self, geometry: &Geometry, srid: u32) -> Value<'a> {
        Value::Geometry(ewkb(geometry, srid, self.arena))
    }
}

/// An empty geometry is NULL.
fn of_one<'a>(arguments: &Arguments<'_, 'a>, compute: impl FnOnce(Shape) -> Result<Value<'a>>) -> Result<Value<'a>> {
    Shape::read(arguments.values[0])?.map_or(Ok(Value::Null), compute)
}

fn of_two<'a>(arguments: &Arguments<'_, 'a>, compute: impl FnOnce(Pair) -> Result<Value<'a>>) -> Result<Value<'a>> {
    let (a, b) = (Shape::read(arguments.values[0])?, Shape::read(arguments.values[1])?);
    a.zip(b).map_or(Ok(Value::Null), |(a, b)| compute(Pair::new(a, b)?))
}

fn point<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    let (place, srid) = (arguments.float(0)?.zip(arguments.float(1)?), arguments.srid_or(2, WGS84)?);
    Ok(place.map_or(Value::Null, |place| arguments.geometry(&Point::from(place).into(), srid)))
}

fn labelled<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    of_one(arguments, |shape| Ok(arguments.geometry(&shape.geometry, arguments.srid_or(1, srid_of(&shape))?)))
}

fn transform<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    of_one(arguments, |shape| {
        let srid = arguments.srid_or(1, WGS84)?;
        if srid == srid_of(&shape) {
            return Ok(arguments.geometry(&shape.geometry, srid));
        }
        let (from, to) = (&shape.crs(&Crs::default())?, &Crs::of_srid(srid).map_err(Error::record)?);
        Ok(arguments.geometry(&shape.geometry.try_map_coords(|given| to.project(on_earth(given, from)?))?, srid))
    })
}

fn centroid<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    of_one(arguments, |shape| {
        Ok(shape.geometry.centroid().map_or(Value::Null, |centre| arguments.geometry(&centre.into(), srid_of(&shape))))
    })
}

fn coordinate<'a>(arguments: &Arguments<'_, 'a>, pick: fn(Point) -> f64) -> Result<Value<'a>> {
    of_one(arguments, |shape| match shape.geometry {
        Geometry::Point(point) => Ok(Value::Float(pick(point))),
        _ => Err(Error::record("the geometry is not a point. Take its ST_Centroid first.")),
    })
}

fn is_within_distance<'a>(arguments: &Arguments<'_, 'a>) -> Result<Value<'a>> {
    let Some(reach) = arguments.float(2)? else { return Ok(Value::Null) };
    of_two(arguments, |pair| Ok(Value::Bool(pair.distance()? <= reach)))
}
