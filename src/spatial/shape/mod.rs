//! Geometries as records carry them: GeoJSON, WKT, WKB or Debezium's struct. Heights and measures are left out.

mod geojson;
mod wkb;

use std::str::FromStr;

use geo::{CoordsIter, Geometry, LineString, MapCoords, Polygon};
use hexline_api::{Error, Result, Value};

pub use self::geojson::{GeoJson, NamedCrs};
pub use self::wkb::ewkb;
use super::{Crs, on_earth};
use crate::scalar::message::excerpt;

/// Of collections within collections.
const MOST_DEPTH: usize = 32;

/// Not empty, with finite coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub geometry: Geometry,
    /// Where the value itself names one.
    pub srid: Option<u32>,
}

impl Shape {
    /// `None` for NULL, blank text and an empty geometry.
    pub fn read(value: Value<'_>) -> Result<Option<Self>> {
        let read = match value {
            Value::Null => Ok(None),
            Value::Geometry(bytes) | Value::Bytes(bytes) => wkb::read(bytes),
            Value::Text(text) | Value::Untyped(text) | Value::Json(text) => Self::from_text(text.trim()),
            // Debezium's struct has its bytes in base64 once it is JSON, but not in Avro.
            Value::Struct(fields) => match field(fields, "wkb") {
                Value::Bytes(bytes) => wkb::read(bytes).map(|shape| match field(fields, "srid") {
                    Value::Int(srid) => shape.map(|shape| shape.or_in(srid)),
                    _ => shape,
                }),
                _ => geojson::read(&value.json().to_string()),
            },
            _ => Err(Error::record("it is not GeoJSON, WKT or WKB")),
        };
        read.map_err(|cause| {
            let fix = "For two numbers, use location.lon and location.lat";
            Error::record(format!("{} is not a geometry: {cause}. {fix}.", excerpt(value)))
        })
    }

    /// Checked, and in EPSG:4326. `crs` is that of a shape that names none.
    pub fn in_degrees(self, crs: &Crs) -> Result<Geometry> {
        let crs = &self.crs(crs)?;
        if crs.is_wgs84() {
            self.geometry.coords_iter().try_for_each(|given| on_earth(hair_inside(given), crs).map(drop))?;
            return Ok(self.geometry);
        }
        self.geometry.try_map_coords(|given| on_earth(given, crs))
    }

    pub fn crs(&self, otherwise: &Crs) -> Result<Crs> {
        self.srid.map_or_else(|| Ok(otherwise.clone()), |srid| Crs::of_srid(srid).map_err(Error::record))
    }

    fn from_text(text: &str) -> Result<Option<Self>> {
        match text.as_bytes() {
            [] => Ok(None),
            [b'{', ..] => geojson::read(text),
            [b'0', b'0' | b'1', ..] => wkb::read_hex(text),
            [b'\\', b'x', ..] => wkb::read_hex(&text[2..]),
            // How WKB begins in base64, which is what JSON makes of bytes.
            [b'A', b'A' | b'Q', ..] => wkb::read_base64(text),
            _ => from_wkt(text),
        }
    }

    fn new(geometry: Geometry) -> Result<Option<Self>> {
        check(&geometry)?;
        Ok((geometry.coords_count() > 0).then_some(Self { geometry, srid: None }))
    }

    /// PostGIS writes 0, and once wrote -1, for no SRID.
    fn or_in(self, srid: i64) -> Self {
        Self { srid: self.srid.or(u32::try_from(srid).ok().filter(|srid| *srid > 0)), ..self }
    }
}

/// Outlines that were cut at the antimeridian often end at 180.00000000000006.
fn hair_inside(given: geo::Coord) -> geo::Coord {
    let inside =
        |value: f64, limit: f64| if (value.abs() - limit).abs() < 1e-9 { limit.copysign(value) } else { value };
    geo::Coord { x: inside(given.x, 180.0), y: inside(given.y, 90.0) }
}

fn field<'a>(mut fields: hexline_api::Values<'a>, name: &str) -> Value<'a> {
    let mut pairs = std::iter::from_fn(|| Some((fields.next()?, fields.next()?)));
    pairs.find(|pair| pair.0 == Value::Text(name)).map_or(Value::Null, |pair| pair.1)
}

fn from_wkt(text: &str) -> Result<Option<Shape>> {
    let (srid, text) = match text.split_once(';') {
        Some((head, rest)) if head.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("SRID=")) => {
            (head[5..].trim().parse().map_err(|_| Error::record("its SRID is not a whole number"))?, rest)
        }
        _ => (0, text),
    };
    // The parser recurses without limit, and does not look at what follows the geometry.
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        depth += isize::from(byte == b'(') - isize::from(byte == b')');
        if depth > MOST_DEPTH as isize {
            return Err(Error::record(format!("it is nested more than {MOST_DEPTH} levels deep")));
        }
        if byte == b')' && depth == 0 && at + 1 < text.len() {
            return Err(Error::record("its brackets do not enclose one geometry"));
        }
    }
    // PostGIS writes a height with no Z before it.
    let parsed = wkt::Wkt::<f64>::from_str(text).or_else(|_| wkt::Wkt::from_str(&text.replacen('(', " Z (", 1)));
    let geometry = parsed.ok().and_then(|parsed| Geometry::try_from(parsed).ok());
    let shape = Shape::new(geometry.ok_or_else(|| Error::record("it is not GeoJSON, WKT or WKB"))?)?;
    Ok(shape.map(|shape| shape.or_in(srid)))
}

/// Refuses what PostGIS would.
fn check(geometry: &Geometry) -> Result<()> {
    let has = |line: &LineString, least: usize| line.0.is_empty() || line.0.len() >= least;
    let has_rings = |it: &Polygon| {
        has(it.exterior(), 4) && it.interiors().iter().all(|hole| hole.0.len() >= 4 && !it.exterior().0.is_empty())
    };
    let has_enough_points = match geometry {
        Geometry::LineString(line) => has(line, 2),
        Geometry::MultiLineString(lines) => lines.iter().all(|line| has(line, 2)),
        Geometry::Polygon(polygon) => has_rings(polygon),
        Geometry::MultiPolygon(polygons) => polygons.iter().all(has_rings),
        Geometry::GeometryCollection(members) => return members.iter().try_for_each(check),
        _ => true,
    };
    if !has_enough_points {
        Err(Error::record("a line needs two points, and a ring three"))
    } else if geometry.coords_iter().any(|at| !at.x.is_finite() || !at.y.is_finite()) {
        Err(Error::record("a coordinate must be a finite number"))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_geometry_is_no_location() {
        let nan_point = "0101000000000000000000F87F000000000000F87F";
        for text in [" ", "POINT EMPTY", "polygon empty", r#"{"type":"Point","coordinates":[]}"#, nan_point] {
            assert_eq!(Shape::read(Value::Text(text)), Ok(None), "{text}");
        }
    }

    #[test]
    fn damaged_input_is_refused() {
        let deep = format!("{}POINT(1 2){}", "GEOMETRYCOLLECTION(".repeat(100_000), ")".repeat(100_000));
        for text in [
            "POINT(1 2) POINT(3 4)",
            "POINT(1 NaN)",
            "POINT(1 1e999)",
            "LINESTRING(1 2)",
            "(37.7, -122.4)",
            "0102000000FFFFFFFF",
            "01010000",
            r#"{"type":"Point","coordinates":[1]}"#,
            r#"{"type":"Polygon","coordinates":[[1,2],[3,4]]}"#,
            r#"{"lon":1,"lat":2}"#,
            &deep,
        ] {
            assert!(Shape::read(Value::Text(text)).is_err(), "{text:.40}");
        }
    }
}
