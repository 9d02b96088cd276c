//! The supported time formats, which `jiff` parses.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

const ISO_DATE: &str = "%Y-%m-%d";
const DATES: &str = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d/%m/%Y|%d.%m.%Y|%d-%m-%Y|%m/%d/%Y|%m.%d.%Y|%m-%d-%Y|\
    %d-%b-%Y|%d/%b/%Y|%d %b %Y|%d %B %Y|%Y-%b-%d|%Y/%b/%d|%Y %b %d|\
    %b %d, %Y|%B %d, %Y|%b %d %Y|%B %d %Y|%a, %d %b %Y|\
    %Y%m%d|%d%m%Y|%m%d%Y|%d%m%y|%m%d%y";
/// The formats of syslog, `ctime` and Android's logcat.
const PATTERNS: [&str; 4] =
    ["%b %d %H:%M:%S%.f", "%a %b %d %H:%M:%S%.f %Y", "%a %b %d %H:%M:%S%.f", "%m-%d %H:%M:%S%.f"];
/// Programs omit fields that are zero, so one log may mix these.
const TIMES_OF_DAY: [&str; 6] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H%M%S", "%H%M"];
const OFFSETS: [&str; 3] = ["%z", "%:z", "%:::z"];

pub(super) const SECOND: i128 = 1_000_000_000;

const EPOCH: Date = Date::constant(1970, 1, 1);

/// A time in nanoseconds since 1970, and whether it has a time zone.
pub(super) type Timestamp = (i128, bool);

/// The format of a column of times.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TimeFormat<'f> {
    /// A step number, a spreadsheet's serial day, or units since an epoch.
    Number,
    TimeOfDay,
    /// A date in this format, and perhaps a time of day.
    Date(&'static str),
    /// One of [`PATTERNS`].
    Pattern(&'static str),
    /// The caller's format.
    Explicit(&'f str),
}

impl<'f> TimeFormat<'f> {
    /// Returns the formats that are tried when the caller specifies none.
    pub(super) fn list_standard() -> impl Iterator<Item = Self> {
        let dates = DATES.split('|').map(TimeFormat::Date);
        [TimeFormat::Number, TimeFormat::TimeOfDay].into_iter().chain(dates).chain(PATTERNS.map(TimeFormat::Pattern))
    }

    /// The value of the `time_format` option for this format, or for its date.
    pub(super) fn pattern(self) -> &'f str {
        match self {
            TimeFormat::Number => "number",
            TimeFormat::TimeOfDay => "%H:%M:%S",
            TimeFormat::Date(format) | TimeFormat::Pattern(format) | TimeFormat::Explicit(format) => format,
        }
    }

    #[inline]
    pub(super) fn parse_time(self, text: &str) -> Option<Timestamp> {
        match self {
            // `1,234` may be over a thousand.
            TimeFormat::Number if matches!(text.as_bytes(), [b'1'..=b'9', .., b',', _, _, _] if text.len() < 8) => None,
            TimeFormat::Number | TimeFormat::Explicit("number") => {
                parse_number(text).map(|nanoseconds| (nanoseconds, false))
            }
            TimeFormat::TimeOfDay => parse_time_of_day(EPOCH, text).filter(|_| text.contains(':')),
            TimeFormat::Date(ISO_DATE) => parse_iso(text).or_else(|| parse_date(ISO_DATE, text)),
            // A spreadsheet drops the first zero of `01022024`.
            TimeFormat::Date(format) if text.len() % 2 == 1 && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                parse_date(format, &format!("0{text}"))
            }
            TimeFormat::Date(format) => parse_date(format, text),
            TimeFormat::Pattern(format) | TimeFormat::Explicit(format) => parse_pattern(format, text),
        }
    }
}

/// Returns true if `text` is a calendar date, and not a number.
pub(crate) fn is_date(text: &str) -> bool {
    let format = TimeFormat::list_standard().find(|format| format.parse_time(text.trim_ascii()).is_some());
    matches!(format, Some(TimeFormat::Date(_) | TimeFormat::Pattern(_)))
}

/// Parses a number, a time of day or an ISO 8601 time, none of which has an ambiguous order.
pub(super) fn parse_tie_key(text: &str) -> Option<i128> {
    let formats = [TimeFormat::Number, TimeFormat::TimeOfDay, TimeFormat::Date(ISO_DATE)];
    formats.iter().find_map(|format| format.parse_time(text.trim_ascii())).map(|(time, _)| time)
}

#[inline]
fn parse_number(text: &str) -> Option<i128> {
    let fraction = || text.replacen(',', ".", 1).parse().ok().filter(|value: &f64| value.abs() < 1e20);
    text.parse::<i64>().ok().map(|integer| i128::from(integer) * SECOND).or_else(|| Some((fraction()? * 1e9) as i128))
}

/// Parses a time in ISO 8601.
#[inline]
pub(crate) fn parse_iso(text: &str) -> Option<Timestamp> {
    let pieces = Pieces::parse(text).ok().filter(|_| text.as_bytes().get(4) == Some(&b'-'))?;
    Some(to_timestamp(pieces.date(), pieces.time().unwrap_or_default(), pieces.to_numeric_offset()))
}

fn parse_date(format: &str, text: &str) -> Option<Timestamp> {
    let (mut fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
    let year = match fields.year()? {
        // In `Dec 10 06:15:46` the second number is the hour.
        0..100 if format.ends_with("%d %Y") && text.get(length..)?.starts_with(':') => return None,
        // Two-digit years follow POSIX.
        year @ 0..100 => year + if year < 69 { 2000 } else { 1900 },
        year => Some(year).filter(|&year| year >= 1899)?,
    };
    fields.set_year(Some(year)).ok()?;
    match text.get(length..)?.trim_start_matches([' ', 'T', ',', ':', '_']) {
        "" => Some(to_timestamp(fields.to_date().ok()?, Time::midnight(), None)),
        time_of_day => parse_time_of_day(fields.to_date().ok()?, time_of_day),
    }
}

/// Parses a time of day on `date`, with an optional offset from UTC.
fn parse_time_of_day(date: Date, text: &str) -> Option<Timestamp> {
    TIMES_OF_DAY.iter().find_map(|format| {
        let (fields, length) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let offset = match text.get(length..)?.trim_start() {
            "" => None,
            "Z" | "UTC" | "GMT" => Some(Offset::UTC),
            zone => {
                let zone = zone.trim_start_matches("UTC").trim_start_matches("GMT");
                Some(OFFSETS.iter().find_map(|format| BrokenDownTime::parse(format, zone).ok()?.offset())?)
            }
        };
        Some(to_timestamp(date, fields.to_time().ok()?, offset))
    })
}

fn parse_pattern(format: &str, text: &str) -> Option<Timestamp> {
    let mut fields = BrokenDownTime::parse(format, text).ok()?;
    if let Some(timestamp) = fields.timestamp() {
        return Some((timestamp.as_nanosecond(), true));
    }
    // A field that the format omits is the same for every event. The year 2000 has a leap day.
    fields.set_year(fields.year().or(Some(2000))).ok()?;
    fields.set_hour(fields.hour().or(Some(0))).ok()?;
    if fields.to_date().is_err() {
        fields.set_weekday(None);
        fields.set_month(fields.month().or(Some(1))).ok()?;
        fields.set_day(fields.day().or(Some(1))).ok()?;
    }
    // There is no time zone database, so a zone name needs an offset.
    let is_resolved = fields.offset().is_some() || fields.iana_time_zone().is_none();
    is_resolved.then_some(to_timestamp(fields.to_date().ok()?, fields.to_time().ok()?, fields.offset()))
}

#[inline]
fn to_timestamp(date: Date, time: Time, offset: Option<Offset>) -> Timestamp {
    let seconds = date.duration_since(EPOCH).as_secs() + time.duration_since(Time::midnight()).as_secs();
    let seconds = seconds - i64::from(offset.map_or(0, Offset::seconds));
    (i128::from(seconds) * SECOND + i128::from(time.subsec_nanosecond()), offset.is_some())
}
