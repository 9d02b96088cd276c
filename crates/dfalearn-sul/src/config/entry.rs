//! Typed access to TOML values, such that each error has its line number.

use std::ops::Range;
use std::time::Duration;

use dfalearn_core::automaton::{RegexError, parse_pattern};
use dfalearn_core::message::Message;
use dfalearn_core::{Error, Result, limits};
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::error::ConfigError;

/// A TOML value, with its key and its byte offset in the file.
#[derive(Clone, Copy)]
pub(super) struct Entry<'t> {
    pub(super) key: &'t str,
    value: &'t DeValue<'t>,
    offset: usize,
    source: &'t str,
}

pub(super) fn parse_toml(source: &str) -> Result<DeValue<'_>> {
    let table = DeTable::parse(source).map_err(|error| {
        Error::input(ConfigError::Syntax { cause: error.message().to_owned() })
            .at_line(get_line_number(source, error.span().unwrap_or_default().start))
    })?;
    Ok(DeValue::Table(table.into_inner()))
}

fn get_line_number(source: &str, offset: usize) -> u64 {
    1 + source.bytes().take(offset).filter(|&byte| byte == b'\n').count() as u64
}

impl<'t> Entry<'t> {
    pub(super) fn root(value: &'t DeValue<'t>, source: &'t str) -> Self {
        Entry { key: "the file", value, offset: 0, source }
    }

    fn create_child(&self, key: &'t str, value: &'t DeValue<'t>, span: Range<usize>) -> Self {
        Entry { key, value, offset: span.start, source: self.source }
    }

    /// Adds this entry's line number to the error in `result`.
    pub(super) fn locate<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| error.at_line(get_line_number(self.source, self.offset)))
    }

    pub(super) fn create_error(&self, cause: impl Into<Message>) -> Error {
        Error::input(cause).at_line(get_line_number(self.source, self.offset))
    }

    /// Returns the error that this value is not `expected`, a noun phrase.
    pub(super) fn reject_value(&self, expected: &'static str) -> Error {
        self.create_error(ConfigError::InvalidValue { key: self.key.to_owned(), expected })
    }

    /// Fails if this table has `key` although `requirement`, a noun phrase, is not met.
    pub(super) fn check_applies(&self, key: &str, is_met: bool, requirement: &'static str) -> Result<()> {
        let cause = || ConfigError::InapplicableKey { key: key.to_owned(), requirement };
        self.get(key).filter(|_| !is_met).map_or(Ok(()), |entry| Err(entry.create_error(cause())))
    }

    /// Fails unless this is a table whose keys are all in `key_groups`.
    pub(super) fn check_keys(&self, key_groups: &[&[&str]]) -> Result<()> {
        let keys = key_groups.concat();
        let Some(entry) = self.list_entries()?.into_iter().find(|entry| !keys.contains(&entry.key)) else {
            return Ok(());
        };
        let known = keys.into_iter().map(str::to_owned).collect();
        Err(entry.create_error(ConfigError::UnknownKey { name: entry.key.to_owned(), known }))
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.is_table()
    }

    pub(super) fn is_array(&self) -> bool {
        self.value.is_array()
    }

    /// Returns the entries of this table, in the file's order.
    pub(super) fn list_entries(&self) -> Result<Vec<Self>> {
        let table = self.value.as_table().ok_or_else(|| self.reject_value("a table"))?;
        let mut entries: Vec<_> =
            table.iter().map(|(key, value)| self.create_child(key.get_ref(), value.get_ref(), key.span())).collect();
        entries.sort_by_key(|entry| entry.offset);
        Ok(entries)
    }

    /// Returns the entries of the optional table `key`, whose keys the user chooses. None may be in `settings`, since
    /// TOML puts a setting that follows a heading into that table.
    pub(super) fn list_named_entries(&self, key: &str, settings: &[&str]) -> Result<Vec<Self>> {
        let entries = self.read(key, Entry::list_entries)?.unwrap_or_default();
        if let Some(entry) = entries.iter().find(|entry| settings.contains(&entry.key)) {
            let (key, table) = (entry.key.to_owned(), key.to_owned());
            return Err(entry.create_error(ConfigError::MisplacedSetting { key, table }));
        }
        // Each entry may hold a pattern, which takes far more time and memory than its text.
        match entries.get(limits::MAX_SYSTEM_ENTRIES) {
            Some(entry) => entry.locate(Err(Error::limit("entries in a table", limits::MAX_SYSTEM_ENTRIES))),
            None => Ok(entries),
        }
    }

    /// Returns the items of this array, or else this one value.
    pub(super) fn list_items(&self) -> Vec<Self> {
        let Some(array) = self.value.as_array() else { return vec![*self] };
        array.iter().map(|item| self.create_child(self.key, item.get_ref(), item.span())).collect()
    }

    pub(super) fn get(&self, key: &str) -> Option<Self> {
        let (key, value) = self.value.as_table()?.get_key_value(key)?;
        Some(self.create_child(key.get_ref(), value.get_ref(), key.span()))
    }

    pub(super) fn get_required(&self, key: &'static str) -> Result<Self> {
        self.get(key).ok_or_else(|| self.create_error(ConfigError::MissingKey { table: self.key.to_owned(), key }))
    }

    /// Returns the entry for whichever of the mutually exclusive `keys` is present.
    pub(super) fn get_one_of(&self, keys: &[&str]) -> Result<Option<Self>> {
        let mut entries = keys.iter().filter_map(|key| self.get(key));
        let first = entries.next();
        let Some((first, second)) = first.zip(entries.next()) else { return Ok(first) };
        Err(second.create_error(ConfigError::ConflictingKeys { first: first.key.into(), second: second.key.into() }))
    }

    /// Applies `parse` to the value of `key`, if there is one.
    pub(super) fn read<T>(&self, key: &str, parse: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.get(key).as_ref().map(parse).transpose()
    }

    pub(super) fn parse_text(&self) -> Result<&'t str> {
        self.value.as_str().ok_or_else(|| self.reject_value("text in quotes"))
    }

    /// Returns a string, a finite number or a Boolean as a JSON value.
    pub(super) fn parse_scalar(&self) -> Result<Value> {
        let scalar = match self.value {
            DeValue::String(text) => Some(text.as_ref().into()),
            DeValue::Boolean(value) => Some((*value).into()),
            DeValue::Integer(_) => Some(self.parse_integer()?.into()),
            DeValue::Float(text) => text.as_str().parse::<f64>().ok().map(Value::from).filter(Value::is_number),
            _ => None,
        };
        scalar.ok_or_else(|| self.reject_value("text in quotes, a number, true or false"))
    }

    pub(super) fn parse_scalar_text(&self) -> Result<String> {
        self.parse_scalar().map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    pub(super) fn parse_bool(&self) -> Result<bool> {
        self.value.as_bool().ok_or_else(|| self.reject_value("true or false"))
    }

    pub(super) fn parse_integer(&self) -> Result<i64> {
        let integer = self.value.as_integer().and_then(|text| i64::from_str_radix(text.as_str(), text.radix()).ok());
        integer.ok_or_else(|| self.reject_value("a whole number"))
    }

    pub(super) fn parse_count(&self, min: usize, max: usize) -> Result<usize> {
        let count = self.parse_integer().ok().and_then(|integer| usize::try_from(integer).ok());
        (count.filter(|count| (min..=max).contains(count)))
            .ok_or_else(|| self.create_error(ConfigError::OutOfRange { key: self.key.to_owned(), min, max }))
    }

    pub(super) fn parse_duration(&self) -> Result<Duration> {
        let float = self.value.as_float().and_then(|text| text.as_str().parse().ok());
        let seconds = float.or(self.parse_integer().ok().map(|integer| integer as f64));
        (seconds.filter(|seconds| (0.001..=86_400.0).contains(seconds)).map(Duration::from_secs_f64))
            .ok_or_else(|| self.reject_value("a number of seconds from 0.001 to 86400"))
    }

    /// Compiles a pattern over bytes, in which `\xff` is one byte and `.` is any byte.
    pub(super) fn parse_pattern(&self) -> Result<Regex> {
        let mut builder = RegexBuilder::new(self.parse_text()?);
        let pattern = (builder.unicode(false).dot_matches_new_line(true).size_limit(1 << 20).build())
            .map_err(|cause| self.create_error(ConfigError::InvalidPattern { key: self.key.to_owned(), cause }))?;
        if let Err(error) = parse_pattern(self.parse_text()?)
            && let Some(RegexError::PossessiveQuantifier { .. }) = error.downcast_ref()
        {
            return self.locate(Err(error));
        }
        Ok(pattern)
    }
}
