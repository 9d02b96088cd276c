//! Finds and parses the timestamp of a line.

use std::cmp::Reverse;

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::token::find_byte;

pub(crate) const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The layouts that are tried, in order of preference. See [`TimeField::layout`].
const LAYOUTS: &[&str] = &[
    "Y-m-d H:M:S",
    "Y-m-d-H.M.S",
    "Ymd H:M:S",
    "b d H:M:S Y",
    "b d Y H:M:S",
    "b d H:M:S",
    "d-b-Y H:M:S",
    "Y-b-d H:M:S",
    "m-d-Y H:M:S",
    "d-m-Y H:M:S",
    "y-m-d H:M:S",
    "d-m-y H:M:S",
    "m-d-y H:M:S",
    "m-d H:M:S",
    "d-m H:M:S",
    "Lmd H:M:S",
    "Ymd HMS",
    "ymd HMS",
    "s",
    "H:M:S",
];

/// The number of leading fields in which a timestamp may start.
const MAX_FIELD_INDEX: usize = 8;

/// The year of a timestamp that has none. It is a leap year, so that every date exists.
const DEFAULT_YEAR: i64 = 1972;

pub(crate) const NANOSECONDS_PER_SECOND: i128 = 1_000_000_000;

/// The position and layout of the timestamp in each line.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct TimeField {
    /// The number of fields before the timestamp.
    pub index: usize,
    /// `Y`, `y`, `m`, `b`, `d`, `H`, `M`, `S` and `s` are as in `strptime`, and `L` is one letter. A space or `-` is any
    /// separator. A fraction of a second, `AM` or `PM`, and an offset from UTC may follow the seconds.
    pub layout: String,
}

/// Returns true if `byte` separates the fields of a header.
#[inline]
pub(crate) fn is_field_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'|')
}

impl TimeField {
    /// Returns the field that parses in the most `lines`, if it parses in a quarter of those that are not indented.
    pub(crate) fn infer(lines: &[&str]) -> Option<Self> {
        let lines = Vec::from_iter(lines.iter().filter(|line| line.starts_with(|first: char| !first.is_whitespace())));
        let evaluate = |field: TimeField| {
            let times = Vec::from_iter(lines.iter().filter_map(|line| Some(field.parse(line)?.0)));
            // The wrong order of day and month makes time jump.
            let distance: i128 = times.array_windows().map(|[before, after]| (after - before).abs()).sum();
            (times.len() * 4 >= lines.len().max(1)).then_some((field, times.len(), distance))
        };
        let list_fields = |index| LAYOUTS.iter().map(move |&layout| TimeField { index, layout: layout.into() });
        let candidates = Vec::from_iter((0..MAX_FIELD_INDEX).flat_map(list_fields).filter_map(evaluate));
        let max_count = candidates.iter().map(|candidate| candidate.1).max()?;
        let candidates = candidates.into_iter().filter(|candidate| candidate.1 * 50 >= max_count * 49);
        let get_rank = |(field, count, distance): &(TimeField, usize, i128)| {
            (!field.layout.contains(['d', 's']), field.index, Reverse(*count), Reverse(field.has_year()), *distance)
        };
        candidates.min_by_key(get_rank).map(|candidate| candidate.0)
    }

    pub(crate) fn has_year(&self) -> bool {
        self.layout.contains(['Y', 'y', 's'])
    }

    /// Returns the nanoseconds since 1970, and the byte offset of the end of the timestamp in `line`.
    pub(crate) fn parse(&self, line: &str) -> Option<(i128, usize)> {
        let bytes = line.as_bytes();
        let mut start = find_byte(bytes, 0, |byte| !is_field_separator(byte));
        for _ in 0..self.index.min(MAX_FIELD_INDEX) {
            start = find_byte(bytes, find_byte(bytes, start, is_field_separator), |byte| !is_field_separator(byte));
        }
        let mut cursor = Cursor(&bytes[start..]);
        // Skip a prefix such as `[`, `time="` or syslog's `<13>`.
        if let Some(first) = cursor.0.first().filter(|first| !first.is_ascii_digit()) {
            let is_prefix_end = |byte| matches!(byte, b'=' | b'[' | b'(') || byte == b'>' && *first == b'<';
            let offset = find_byte(cursor.0, 0, |byte| is_prefix_end(byte) || is_field_separator(byte));
            if cursor.0.get(offset).is_some_and(|&byte| is_prefix_end(byte)) {
                cursor.0 = &cursor.0[offset + 1..];
            }
            cursor.skip_one_of(b"\"");
        }
        let time = cursor.parse_time(self.layout.as_bytes())?;
        Some((time, line.len() - cursor.0.len()))
    }
}

/// The bytes that remain to be parsed.
#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn parse_time(&mut self, layout: &[u8]) -> Option<i128> {
        let (mut year, mut month, mut day, mut hour, mut minute, mut second) = (DEFAULT_YEAR, 1, 1, 0, 0, 0);
        let mut fraction = 0;
        for (index, &code) in layout.iter().enumerate() {
            // A number needs its leading zero only if it touches another.
            let touches = |index: usize| layout.get(index).is_some_and(u8::is_ascii_alphabetic);
            let min_digits = if touches(index + 1) || touches(index.wrapping_sub(1)) { 2 } else { 1 };
            match code {
                b'Y' => year = self.parse_number(4, 4).filter(|year| (1970..2200).contains(year))?,
                b'y' => year = 2000 + self.parse_number(2, 2)?,
                b'm' => month = self.parse_number(min_digits, 2)?,
                b'd' => day = self.parse_number(min_digits, 2)?,
                b'H' => hour = self.parse_number(min_digits, 2)?,
                b'M' => minute = self.parse_number(min_digits, 2)?,
                b'S' => {
                    second = self.parse_number(min_digits, 2)?;
                    fraction = self.parse_fraction();
                }
                b'b' => {
                    month = 1 + MONTHS.iter().position(|name| self.0.starts_with(name.as_bytes()))? as i64;
                    self.0 = &self.0[3..];
                }
                b's' => return self.parse_epoch(),
                b'L' => self.skip_one_of(b"DIWEF").map(drop)?,
                b' ' | b'-' => {
                    self.skip_one_of(if code == b' ' { b" T_:,-" } else { b" -/." })?;
                    while self.skip_one_of(b" ").is_some() {}
                }
                literal => self.skip_one_of(&[literal]).map(drop)?,
            }
        }
        if let [b' ', half @ (b'A' | b'P'), b'M', rest @ ..] = self.0
            && rest.first().is_none_or(|byte| !byte.is_ascii_alphanumeric())
        {
            (hour, self.0) = (hour % 12 + if *half == b'P' { 12 } else { 0 }, rest);
        }
        let offset_seconds = self.parse_offset();
        if self.0.first().is_some_and(u8::is_ascii_alphanumeric) {
            return None;
        }
        let time =
            DateTime::new(year as i16, month as i8, day as i8, hour as i8, minute as i8, second as i8, 0).ok()?;
        let seconds = time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_secs() - offset_seconds;
        Some(i128::from(seconds) * NANOSECONDS_PER_SECOND + fraction)
    }

    /// Parses seconds or milliseconds since 1970, between the years 2001 and 2065.
    fn parse_epoch(&mut self) -> Option<i128> {
        let seconds = self.parse_number(10, 10).filter(|seconds| (1_000_000_000..3_000_000_000).contains(seconds))?;
        let fraction = self.parse_number(3, 3).map_or_else(|| self.parse_fraction(), |ms| i128::from(ms) * 1_000_000);
        let is_whole = self.0.first().is_none_or(|byte| !byte.is_ascii_alphanumeric());
        is_whole.then(|| i128::from(seconds) * NANOSECONDS_PER_SECOND + fraction)
    }

    #[inline]
    fn parse_number(&mut self, min_digits: usize, max_digits: usize) -> Option<i64> {
        let length = self.0.iter().take(max_digits).take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.0.split_off(..if length < min_digits { return None } else { length })?;
        Some(digits.iter().fold(0, |number, digit| number * 10 + i64::from(digit - b'0')))
    }

    /// Parses an optional fraction of a second, and returns its nanoseconds.
    fn parse_fraction(&mut self) -> i128 {
        let [separator @ (b'.' | b',' | b':'), rest @ ..] = self.0 else { return 0 };
        let mut cursor = Cursor(rest);
        let Some(digits) = cursor.parse_number(1, 9) else { return 0 };
        // After a colon, the digits count milliseconds and may lack leading zeros.
        let length = (rest.len() - cursor.0.len()).max(if *separator == b':' { 3 } else { 0 });
        *self = cursor;
        i128::from(digits * 10_i64.pow(9 - length as u32))
    }

    /// Parses an optional `Z`, `UTC`, `+0100` or `-01:00`, and returns the seconds ahead of UTC.
    fn parse_offset(&mut self) -> i64 {
        if let Some(rest) = self.0.strip_prefix(b"Z").or(self.0.strip_prefix(b" UTC")) {
            self.0 = rest;
            return 0;
        }
        let mut cursor = *self;
        cursor.skip_one_of(b" ");
        let mut parse = || {
            let (sign, hours) = (cursor.skip_one_of(b"+-")?, cursor.parse_number(2, 2)?);
            cursor.skip_one_of(b":");
            Some((hours * 3600 + cursor.parse_number(2, 2)? * 60) * if sign == b'+' { 1 } else { -1 })
        };
        parse().inspect(|_| *self = cursor).unwrap_or(0)
    }

    /// Consumes and returns the next byte if it is one of `choices`.
    #[inline]
    fn skip_one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| choices.iter().any(|choice| choice == *first))?;
        self.0 = rest;
        Some(first)
    }
}
