//! A record's longitude and latitude become a point, or a reason why not.

use geo::Coord;
use hexline_api::{Error, Result, Value};

use super::Crs;
use crate::scalar::message::excerpt;
use crate::scalar::number::to_f64;

/// The two numbers as they are given; `None` when the record has no location.
#[inline]
pub fn coordinates(lon: Value<'_>, lat: Value<'_>) -> Result<Option<Coord>> {
    let (x, y) = (number(lon, "longitude", ['E', 'W'])?, number(lat, "latitude", ['N', 'S'])?);
    Ok(x.zip(y).map(Coord::from))
}

/// The longitude and latitude of coordinates in `crs`.
#[inline]
pub fn on_earth(given: Coord, crs: &Crs) -> Result<Coord> {
    if crs.is_wgs84() && given.x.abs() <= 180.0 && given.y.abs() <= 90.0 { Ok(given) } else { convert(given, crs) }
}

fn convert(given: Coord, crs: &Crs) -> Result<Coord> {
    let Coord { x, y } = given;
    if crs.metres_per_unit().is_none() && !(x.abs() <= 180.0 && y.abs() <= 90.0) {
        return Err(out_of_range(x, y));
    }
    let Some(Coord { x: lon, y: lat }) = crs.unproject(given) else {
        return Err(Error::record(format!("x {x}, y {y} is not a place in {}. Check location.crs.", crs.name())));
    };
    // A prime meridian other than Greenwich can carry it past 180.
    Ok(Coord { x: if lon.abs() > 180.0 { lon - 360_f64.copysign(lon) } else { lon }, y: lat })
}

#[inline]
fn number(value: Value<'_>, axis: &str, hemispheres: [char; 2]) -> Result<Option<f64>> {
    let number = match value {
        Value::Float(number) => return Ok(Some(number)),
        Value::Text(text) | Value::Untyped(text) if text.trim().is_empty() => return Ok(None),
        Value::Text(text) | Value::Untyped(text) => {
            with_hemisphere(text.trim(), hemispheres).map_or_else(|| to_f64(value), |number| Ok(Some(number)))
        }
        _ => to_f64(value),
    };
    number.map_err(|_| Error::record(format!("the {axis} {} is not a number.", excerpt(value))))
}

/// Reads `12.9S` and `117.7° E`.
fn with_hemisphere(text: &str, [positive, negative]: [char; 2]) -> Option<f64> {
    let letter = text.chars().next_back()?.to_ascii_uppercase();
    let sign = [(positive, 1.0), (negative, -1.0)].into_iter().find(|side| side.0 == letter)?.1;
    let digits = text[..text.len() - 1].trim_end_matches([' ', '°']);
    digits.starts_with(|c: char| c.is_ascii_digit()).then(|| digits.parse::<f64>().ok()).flatten().map(|n| sign * n)
}

#[cold]
fn out_of_range(lon: f64, lat: f64) -> Error {
    let cause = if !lon.is_finite() || !lat.is_finite() {
        "is not a place: a coordinate must be a finite number."
    } else if lon.abs() > 1000.0 || lat.abs() > 1000.0 {
        "looks like metres in a projected CRS. Name it in location.crs, such as EPSG:3857."
    } else if lon.abs() <= 90.0 && lat.abs() <= 180.0 {
        "looks swapped: a latitude is from -90 to 90. The longitude goes in location.lon, or first in a geometry."
    } else {
        "is out of range: a longitude is from -180 to 180, and a latitude from -90 to 90."
    };
    Error::record(format!("longitude {lon}, latitude {lat} {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locate(lon: Value<'_>, lat: Value<'_>) -> Result<Option<Coord>> {
        coordinates(lon, lat)?.map(|given| on_earth(given, &Crs::default())).transpose()
    }

    #[test]
    fn a_missing_or_blank_coordinate_is_no_location() {
        assert_eq!(locate(Value::Null, Value::Float(1.0)), Ok(None));
        assert_eq!(locate(Value::Text(" "), Value::Untyped("")), Ok(None));
    }

    #[test]
    fn a_hemisphere_letter_gives_the_sign() {
        assert_eq!(locate(Value::Untyped("117.7° w"), Value::Untyped("12.9N")), Ok(Some((-117.7, 12.9).into())));
        assert!(locate(Value::Untyped("12.9N"), Value::Untyped("117.7E")).is_err());
        assert!(locate(Value::Untyped("-1W"), Value::Int(0)).is_err());
    }

    #[test]
    fn a_point_off_the_earth_is_refused_with_the_likely_cause() {
        for (lon, lat, cause) in [
            (233000.0, 582000.0, "metres"),
            (37.7, -122.4, "swapped"),
            (10.0, 200.0, "out of range"),
            (f64::NAN, 0.0, "finite"),
            (0.0, f64::INFINITY, "finite"),
        ] {
            let message = locate(Value::Float(lon), Value::Float(lat)).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
