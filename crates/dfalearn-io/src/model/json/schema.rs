//! The fields of the model file, and deserializers that enforce the size limits while they read.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use crate::model::error::ModelError;
use dfalearn_core::{Error, Result, limits};

/// The value that represents `null`.
pub(super) const UNKNOWN: u32 = u32::MAX;

pub(super) const VERSION: u64 = 1;

/// Parsed before the body, so that another program's file or a later version gets a specific error.
#[derive(Deserialize)]
pub(super) struct Header {
    pub format: Option<String>,
    pub version: Option<u64>,
    pub kind: Option<String>,
    /// Only FlexFringe's files have these.
    pub nodes: Option<de::IgnoredAny>,
}

/// A Mealy machine's `outputs` are [`Rows`], and a Moore machine's are a [`List`].
#[derive(Deserialize)]
pub(super) struct Body<Outputs, Transitions = Rows> {
    pub alphabet: Names,
    pub output_alphabet: Option<Names>,
    pub split: Option<StoredSplit>,
    pub reader: Option<serde_json::Map<String, serde_json::Value>>,
    pub guarantee: Option<String>,
    pub initial: u32,
    pub accepting: Option<Vec<u32>>,
    pub transitions: Transitions,
    pub outputs: Option<Outputs>,
    pub observations: Option<de::IgnoredAny>,
    pub counts: Option<Rows>,
    pub endings: Option<List>,
    pub supports: Option<Vec<(u32, u32)>>,
    pub predecessors: Option<Vec<(u32, u64)>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum StoredSplit {
    Characters,
    Whitespace,
    Separator(String),
}

pub(super) fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|cause| {
        let line = cause.line() as u64;
        Error::input(ModelError::JsonSyntax { cause: cause.into() }).at_line(line)
    })
}

/// Returns `value`, or an error that the field `key` is missing.
pub(super) fn required<T>(key: &'static str, value: Option<T>) -> Result<T> {
    value.ok_or(ModelError::MissingField { key }.into())
}

/// The names of an alphabet, which are refused as soon as there are too many.
pub(super) struct Names(pub Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(Names(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Names {
    type Value = Names;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of symbols")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut names: A) -> std::result::Result<Names, A::Error> {
        while let Some(name) = names.next_element()? {
            self.0.push(name);
            limits::check_table(1, self.0.len()).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}

/// A number for each state.
pub(super) struct List(pub Vec<u32>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let mut cells = Vec::new();
        Row { cells: &mut cells, limit: limits::MAX_TRANSITIONS }.deserialize(deserializer)?;
        Ok(List(cells))
    }
}

/// A table in row-major order.
pub(super) struct Rows {
    pub rows: usize,
    pub cells: Vec<u32>,
}

impl<'de> Deserialize<'de> for Rows {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_seq(Rows { rows: 0, cells: Vec::new() })
    }
}

impl<'de> Visitor<'de> for Rows {
    type Value = Rows;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> std::result::Result<Rows, A::Error> {
        let mut first_width = None;
        while let Some(width) = rows.next_element_seed(Row { cells: &mut self.cells, limit: limits::MAX_SYMBOLS })? {
            let expected = *first_width.get_or_insert(width);
            if width != expected {
                let state = self.rows;
                return Err(de::Error::custom(format!("row {state} has {width} entries, but row 0 has {expected}")));
            }
            self.rows += 1;
        }
        Ok(self)
    }
}

/// Appends one row to `cells`, and returns its width.
struct Row<'a> {
    cells: &'a mut Vec<u32>,
    limit: usize,
}

impl<'de> DeserializeSeed<'de> for Row<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> std::result::Result<usize, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Row<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut row: A) -> std::result::Result<usize, A::Error> {
        let start = self.cells.len();
        while let Some(cell) = row.next_element::<Option<u32>>()? {
            if self.cells.len() - start == self.limit {
                return Err(de::Error::custom(Error::limit("entries in a row", self.limit)));
            }
            if cell == Some(UNKNOWN) {
                return Err(de::Error::custom(format!("the number {UNKNOWN} is out of range")));
            }
            self.cells.push(cell.unwrap_or(UNKNOWN));
        }
        Ok(self.cells.len() - start)
    }
}
