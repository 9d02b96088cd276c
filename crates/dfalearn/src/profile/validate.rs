//! Finds the cells of a table that violate a [`Profile`].

use std::fmt;

use dfalearn_core::message::quote;
use dfalearn_core::{Control, Dfa, Error, Result};
use dfalearn_io::{Input, TableSink, read_cells};
use dfalearn_pattern::TextMatcher;
use serde::Serialize;

use super::{ColumnProfile, Profile, ProfileError, check_unique_names, is_missing_marker};

/// How a cell violates its column's profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ViolationKind {
    /// It does not match the expression.
    Format,
    /// It is a missing value that the column does not allow.
    Missing,
}

/// A cell that violates its column's profile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation {
    /// The number of its row, from 1 below the header.
    pub row: u64,
    /// The line of the file on which that row starts.
    pub line: u64,
    /// The name of its column.
    pub column: String,
    /// Its text.
    pub value: String,
    /// What is wrong with it.
    pub kind: ViolationKind,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self.kind {
            ViolationKind::Format => "does not match the format",
            ViolationKind::Missing => "is an unexpected missing value",
        };
        write!(f, "Line {}, column {}: {} {reason}", self.line, quote(&self.column), quote(&self.value))
    }
}

struct Validator<'a> {
    profile: &'a Profile,
    /// The matcher of each column of the profile.
    matchers: Vec<Option<TextMatcher>>,
    /// For each column of the table, its index in the profile.
    profile_indices: Vec<Option<usize>>,
    row_count: u64,
    visit: &'a mut dyn FnMut(Violation) -> Result<()>,
}

impl TableSink for Validator<'_> {
    fn set_header(&mut self, names: &[String]) -> Result<()> {
        let columns = &self.profile.columns;
        if let Some(column) = columns.iter().find(|column| !names.contains(&column.name)) {
            return Err(Error::input(ProfileError::MissingColumn { name: column.name.clone() }));
        }
        self.profile_indices =
            names.iter().map(|name| columns.iter().position(|column| column.name == *name)).collect();
        check_unique_names(names)
    }

    fn add_row(&mut self, line: u64, cells: &mut dyn Iterator<Item = &str>) -> Result<()> {
        self.row_count += 1;
        for (index, cell) in self.profile_indices.iter().zip(cells).filter_map(|(index, cell)| Some(((*index)?, cell)))
        {
            let column = &self.profile.columns[index];
            if let Some(kind) = check_cell(cell, column, self.matchers[index].as_ref()) {
                let (row, column, value) = (self.row_count, column.name.clone(), cell.to_owned());
                (self.visit)(Violation { row, line, column, value, kind })?;
            }
        }
        Ok(())
    }
}

fn check_cell(cell: &str, column: &ColumnProfile, matcher: Option<&TextMatcher>) -> Option<ViolationKind> {
    if matcher.is_some_and(|matcher| matcher.is_match(cell))
        || column.missing_values.iter().any(|marker| marker == cell)
    {
        None
    } else if is_missing_marker(cell) {
        Some(ViolationKind::Missing)
    } else {
        matcher.map(|_| ViolationKind::Format)
    }
}

impl Profile {
    /// Calls `visit` with each cell of `input` that violates the profile, and returns the number of rows. Columns are
    /// matched by name, and those that the profile lacks are ignored.
    ///
    /// # Errors
    ///
    /// Fails if an expression is invalid, if `input` is malformed or lacks a column, or if `visit` fails.
    pub fn validate(
        &self,
        input: Input<'_>,
        control: &Control,
        visit: &mut dyn FnMut(Violation) -> Result<()>,
    ) -> Result<u64> {
        let compile = |expression: &str| Dfa::from_regex(expression, None, control).map(TextMatcher::new);
        let matchers = self.columns.iter().map(|column| column.expression.as_deref().map(compile).transpose());
        let matchers = matchers.collect::<Result<_>>()?;
        let mut validator = Validator { profile: self, matchers, profile_indices: Vec::new(), row_count: 0, visit };
        read_cells(input, &mut validator)?;
        Ok(validator.row_count)
    }
}
