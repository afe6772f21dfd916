//! Times on a zone's clock and calendar: dates, `extract` and `date_trunc`.

use hexline_api::{Arena, Error, MICROS_PER_DAY, Result, Value};
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;

use crate::scalar::message::shorten;
use crate::scalar::number::print;
use crate::time::{TimeFormat, TimeReader};

const EPOCH: Date = Date::constant(1970, 1, 1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    Epoch,
    DayOfWeek,
    IsoDayOfWeek,
    DayOfYear,
    IsoYear,
}

/// The units that a time can be truncated to come first.
const UNITS: [(&str, Unit); 15] = [
    ("microsecond", Unit::Microsecond),
    ("millisecond", Unit::Millisecond),
    ("second", Unit::Second),
    ("minute", Unit::Minute),
    ("hour", Unit::Hour),
    ("day", Unit::Day),
    ("week", Unit::Week),
    ("month", Unit::Month),
    ("quarter", Unit::Quarter),
    ("year", Unit::Year),
    ("epoch", Unit::Epoch),
    ("dow", Unit::DayOfWeek),
    ("isodow", Unit::IsoDayOfWeek),
    ("doy", Unit::DayOfYear),
    ("isoyear", Unit::IsoYear),
];

impl Unit {
    pub(super) fn to_extract(name: &str) -> Result<Unit> {
        Unit::among(name, &UNITS)
    }

    pub(super) fn to_truncate(name: &str) -> Result<Unit> {
        Unit::among(name, &UNITS[..10])
    }

    fn among(name: &str, units: &[(&str, Unit)]) -> Result<Unit> {
        let singular = name.strip_suffix(['s', 'S']).unwrap_or(name);
        let found = units.iter().find(|(known, _)| known.eq_ignore_ascii_case(singular));
        found.map(|(_, unit)| *unit).ok_or_else(|| {
            let known: Vec<&str> = units.iter().map(|(known, _)| *known).collect();
            Error::config(format!("{:?} is not one of the units {}.", shorten(name, 40), known.join(", ")))
        })
    }
}

/// The value, if the calendar reaches that far.
pub(super) fn timestamp(micros: i64) -> Option<Value<'static>> {
    instant(micros).is_ok().then_some(Value::Timestamp(micros))
}

/// The value, if the calendar reaches that far.
pub(super) fn date(days: i64) -> Option<Value<'static>> {
    instant(days.checked_mul(MICROS_PER_DAY)?).ok().and(days.try_into().ok()).map(Value::Date)
}

/// Reads a time in any spelling that has just one meaning.
pub(super) fn read(value: Value<'_>, zone: &TimeZone) -> Option<i64> {
    TimeReader::new(TimeFormat::Auto, Some(zone.clone())).read(value, None).ok()
}

pub(super) fn day_of(micros: i64, zone: &TimeZone) -> Result<i32> {
    let offset = i64::from(zone.to_offset(instant(micros)?).seconds()) * 1_000_000;
    Ok((micros + offset).div_euclid(MICROS_PER_DAY) as i32)
}

pub(super) fn start_of_day(days: i32, zone: &TimeZone) -> Result<i64> {
    let date = EPOCH.checked_add(SignedDuration::from_hours(i64::from(days) * 24)).map_err(beyond_the_calendar)?;
    resolve(date.to_datetime(Time::midnight()), zone)
}

/// The moment when the zone's clock shows what UTC's shows at `micros`.
pub(super) fn on_local_clock(micros: i64, zone: &TimeZone) -> Result<i64> {
    resolve(Offset::UTC.to_datetime(instant(micros)?), zone)
}

pub(super) fn to_text<'a>(micros: i64, zone: &TimeZone, arena: &'a Arena) -> Result<&'a str> {
    let (clock, offset) = local(micros, zone)?;
    Ok(print(format_args!("{}{offset}", clock.strftime("%Y-%m-%d %H:%M:%S%.f")), arena))
}

pub(super) fn extract(unit: Unit, micros: i64, zone: &TimeZone) -> Result<Decimal> {
    let (clock, _) = local(micros, zone)?;
    let within_minute = i64::from(clock.second()) * 1_000_000 + i64::from(clock.subsec_nanosecond() / 1000);
    Ok(match unit {
        Unit::Epoch => Decimal::new(micros, 6),
        Unit::Microsecond => within_minute.into(),
        Unit::Millisecond => Decimal::new(within_minute, 3),
        Unit::Second => Decimal::new(within_minute, 6),
        Unit::Minute => clock.minute().into(),
        Unit::Hour => clock.hour().into(),
        Unit::Day => clock.day().into(),
        Unit::Week => clock.date().iso_week_date().week().into(),
        Unit::Month => clock.month().into(),
        Unit::Quarter => ((clock.month() + 2) / 3).into(),
        Unit::Year => clock.year().into(),
        Unit::DayOfWeek => clock.weekday().to_sunday_zero_offset().into(),
        Unit::IsoDayOfWeek => clock.weekday().to_monday_one_offset().into(),
        Unit::DayOfYear => clock.day_of_year().into(),
        Unit::IsoYear => clock.date().iso_week_date().year().into(),
    })
}

/// Whole days are split off, as they are in the difference of two times in PostgreSQL.
pub(super) fn extract_from_interval(unit: Unit, micros: i64) -> Result<Decimal> {
    Ok(match unit {
        Unit::Epoch => Decimal::new(micros, 6),
        Unit::Microsecond => (micros % 60_000_000).into(),
        Unit::Millisecond => Decimal::new(micros % 60_000_000, 3),
        Unit::Second => Decimal::new(micros % 60_000_000, 6),
        Unit::Minute => (micros / 60_000_000 % 60).into(),
        Unit::Hour => (micros / 3_600_000_000 % 24).into(),
        Unit::Day => (micros / MICROS_PER_DAY).into(),
        _ => return Err(Error::record("an interval has no such part. Extract epoch, day or a smaller unit.")),
    })
}

pub(super) fn truncate(unit: Unit, micros: i64, zone: &TimeZone) -> Result<i64> {
    let (clock, offset) = local(micros, zone)?;
    // Below a day the offset is kept, so the hour that comes twice in autumn stays two hours.
    let floor = |length: i64| Ok(micros - (micros + i64::from(offset.seconds()) * 1_000_000).rem_euclid(length));
    let date = clock.date();
    let first = match unit {
        Unit::Millisecond => return floor(1000),
        Unit::Second => return floor(1_000_000),
        Unit::Minute => return floor(60_000_000),
        Unit::Hour => return floor(3_600_000_000),
        Unit::Day => Ok(date),
        Unit::Week => {
            date.checked_sub(SignedDuration::from_hours(24 * i64::from(date.weekday().to_monday_zero_offset())))
        }
        Unit::Month => Ok(date.first_of_month()),
        Unit::Quarter => Date::new(date.year(), (date.month() - 1) / 3 * 3 + 1, 1),
        Unit::Year => Ok(date.first_of_year()),
        _ => return Ok(micros),
    };
    resolve(first.map_err(beyond_the_calendar)?.to_datetime(Time::midnight()), zone)
}

fn instant(micros: i64) -> Result<Timestamp> {
    Timestamp::from_microsecond(micros).map_err(beyond_the_calendar)
}

fn local(micros: i64, zone: &TimeZone) -> Result<(DateTime, Offset)> {
    let instant = instant(micros)?;
    let offset = zone.to_offset(instant);
    Ok((offset.to_datetime(instant), offset))
}

/// Of a clock time that comes twice, or not at all, PostgreSQL takes the later reading.
fn resolve(clock: DateTime, zone: &TimeZone) -> Result<i64> {
    Ok(zone.to_ambiguous_timestamp(clock).later().map_err(beyond_the_calendar)?.as_microsecond())
}

fn beyond_the_calendar(_: jiff::Error) -> Error {
    Error::record("the time is outside the years -9999 to 9999. Check its unit.")
}
