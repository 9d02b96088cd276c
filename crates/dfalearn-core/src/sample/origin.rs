//! Where each row of a sample came from.

/// The files, lines and cases of rows, which are numbered in the order in which they come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct RowOrigins {
    /// The row at which lines stop counting up by one, and its line.
    line_jumps: Vec<(usize, u64)>,
    /// The first row of each file, and its name.
    pub(super) files: Vec<(usize, String)>,
    /// The rows that are cases of a log, and their names.
    pub(super) cases: Vec<(usize, Box<str>)>,
}

/// Where a row came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RowOrigin {
    /// Its file, if it is from one.
    pub file: Option<String>,
    /// The line on which it starts, or its number from 1 in a list.
    pub line: u64,
    /// The name of its case, if it is from an event log.
    pub case: Option<String>,
}

impl RowOrigins {
    #[inline]
    pub(super) fn add(&mut self, row: usize, line: u64) {
        if self.line_jumps.last().is_none_or(|&(first, start)| start + (row - first) as u64 != line) {
            self.line_jumps.push((row, line));
        }
    }

    pub(super) fn of(&self, row: usize) -> RowOrigin {
        let (first, line) = self.line_jumps[self.line_jumps.partition_point(|jump| jump.0 <= row) - 1];
        let last_named = self.cases[..self.cases.partition_point(|case| case.0 <= row)].last();
        RowOrigin {
            file: self.files.iter().rfind(|file| file.0 <= row).map(|file| file.1.clone()),
            line: line + (row - first) as u64,
            case: last_named.filter(|case| case.0 == row).map(|case| case.1.to_string()),
        }
    }
}

/// The case, or else the line.
impl std::fmt::Display for RowOrigin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.case {
            Some(case) => write!(f, "case {}", crate::message::quote(case)),
            None => write!(f, "line {}", self.line),
        }
    }
}
