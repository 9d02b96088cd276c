//! Parses and writes rows as in RFC 4180.
//!
//! The `csv` crate skips blank lines, which may be the empty word and must be counted, and silently reads the rest of
//! a file after an unclosed quote. It cannot be configured to quote spaces either.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use dfalearn_core::{Error, Result, limits};

use super::clutter::resembles_clutter;
use super::error::TableError;
use super::options::SampleFormat;

/// The syntax of a table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    pub(crate) delimiter: u8,
    /// Whether a space follows each delimiter.
    pub(crate) skips_space: bool,
    /// Whether a quote can open a cell, or is plain text.
    pub(crate) has_quotes: bool,
    /// Whether all text is quoted, as R does, so that quotes do not mark a cell as literal.
    pub(crate) quotes_all: bool,
}

/// One row of a table.
#[derive(Clone, Copy)]
pub(crate) struct Row<'r> {
    text: &'r str,
    cells: &'r [Range<usize>],
    /// The columns whose cells are marked as literal by quotes.
    quoted: &'r [usize],
    /// The line on which it starts.
    pub(crate) line: u64,
}

impl<'r> Row<'r> {
    pub(crate) fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(crate) fn get(&self, column: usize) -> Option<&'r str> {
        self.cells.get(column).map(|cell| &self.text[cell.clone()])
    }

    #[inline]
    pub(crate) fn is_quoted(self, column: usize) -> bool {
        self.quoted.contains(&column)
    }

    /// Returns true if a cell in `columns` has a plus before its last two bytes. This is a fast filter for exponents.
    #[inline(always)]
    pub(crate) fn has_exponent(&self, columns: &[usize]) -> bool {
        let has_plus = |cell: &Range<usize>| cell.end > cell.start + 3 && self.text.as_bytes()[cell.end - 3] == b'+';
        columns.iter().any(|&column| self.cells.get(column).is_some_and(has_plus))
    }

    /// Returns the last byte of the first non-empty cell.
    #[inline]
    pub(crate) fn get_first_cell_suffix(self) -> Option<u8> {
        self.cells.iter().find(|cell| cell.start < cell.end).map(|cell| self.text.as_bytes()[cell.end - 1])
    }

    pub(crate) fn cells(self) -> impl Iterator<Item = &'r str> {
        self.cells.iter().map(move |cell| &self.text[cell.clone()])
    }

    #[inline]
    pub(crate) fn is_blank(self) -> bool {
        self.cells().all(|cell| cell.trim_ascii().is_empty())
    }
}

/// A [`Row`] that owns its text.
pub(crate) struct OwnedRow {
    text: String,
    cells: Vec<Range<usize>>,
    quoted: Vec<usize>,
    pub(crate) line: u64,
}

impl OwnedRow {
    pub(crate) fn new(Row { text, cells, quoted, line }: Row<'_>) -> Self {
        OwnedRow { text: text.to_owned(), cells: cells.to_vec(), quoted: quoted.to_vec(), line }
    }

    pub(crate) fn as_row(&self) -> Row<'_> {
        Row { text: &self.text, cells: &self.cells, quoted: &self.quoted, line: self.line }
    }
}

/// An incremental parser from lines to rows.
pub(crate) struct CsvParser {
    dialect: Dialect,
    cells: Vec<Range<usize>>,
    quoted: Vec<usize>,
    /// The unescaped cells of a row that has quotes.
    unquoted: String,
    /// The line on which the row started, while a quoted cell continues on the next line.
    open_row_line: Option<u64>,
}

impl CsvParser {
    pub(crate) fn new(dialect: Dialect) -> Self {
        CsvParser { dialect, cells: Vec::new(), quoted: Vec::new(), unquoted: String::new(), open_row_line: None }
    }

    /// Parses `line`, which has this `ending` and `number`. Returns the row that it completes, if any.
    #[inline]
    pub(crate) fn parse_line<'s>(&'s mut self, line: &'s str, ending: &str, number: u64) -> Result<Option<Row<'s>>> {
        if self.open_row_line.is_none() {
            self.cells.clear();
            if self.split_plain(line) {
                return Ok(Some(Row { text: line, cells: &self.cells, quoted: &[], line: number }));
            }
            self.cells.clear();
            self.quoted.clear();
            self.unquoted.clear();
        }
        let first_line = self.open_row_line.unwrap_or(number);
        if self.split_quoted(line).map_err(|error| error.at_line(first_line))? {
            self.open_row_line = None;
            return Ok(Some(Row { text: &self.unquoted, cells: &self.cells, quoted: &self.quoted, line: first_line }));
        }
        self.open_row_line = Some(first_line);
        self.unquoted.push_str(ending);
        if self.unquoted.len() > limits::MAX_LINE_BYTES {
            self.check_closed()?;
        }
        Ok(None)
    }

    /// Fails if a quoted cell is still open.
    pub(crate) fn check_closed(&self) -> Result<()> {
        self.open_row_line.map_or(Ok(()), |line| Err(Error::input(TableError::UnclosedQuote).at_line(line)))
    }

    /// Splits `line` on the fast path. Returns false if it needs [`Self::split_quoted`].
    #[inline]
    fn split_plain(&mut self, line: &str) -> bool {
        if self.dialect.skips_space || line.len() >= limits::MAX_COLUMNS {
            return false;
        }
        // Cells are too short to amortise a call to `memchr`, so scan eight bytes at a time.
        let (mut start, mut offset, mut quotes) = (0, 0, 0);
        let (chunks, rest) = line.as_bytes().as_chunks();
        let last = rest.iter().rfold(0, |last, &byte| last << 8 | u64::from(byte));
        for chunk in chunks.iter().map(|&bytes| u64::from_le_bytes(bytes)).chain([last]) {
            quotes |= match_bytes(b'"', chunk);
            let mut delimiters = match_bytes(self.dialect.delimiter, chunk);
            while delimiters != 0 {
                let index = offset + delimiters.trailing_zeros() as usize / 8;
                self.cells.push(start..index);
                start = index + 1;
                delimiters &= delimiters - 1;
            }
            offset += 8;
        }
        self.cells.push(start..line.len());
        quotes == 0
    }

    /// Appends the line `rest` to the row. Returns true if the row is complete.
    fn split_quoted(&mut self, mut rest: &str) -> Result<bool> {
        let mut in_quotes = self.open_row_line.is_some();
        loop {
            if !in_quotes
                && self.dialect.has_quotes
                && let Some(quoted) = rest.strip_prefix('"')
            {
                (rest, in_quotes) = (quoted, true);
            }
            let was_quoted = in_quotes;
            while in_quotes {
                let Some(index) = memchr::memchr(b'"', rest.as_bytes()) else {
                    self.unquoted.push_str(rest);
                    return Ok(false);
                };
                // A doubled quote is an escaped quote.
                in_quotes = rest[index + 1..].starts_with('"');
                let length = index + usize::from(in_quotes);
                self.unquoted.push_str(&rest[..length]);
                rest = &rest[length + 1..];
            }
            let end = memchr::memchr(self.dialect.delimiter, rest.as_bytes());
            let cell = &rest[..end.unwrap_or(rest.len())];
            if !was_quoted {
                self.unquoted.push_str(cell);
            } else if !cell.trim_ascii().is_empty() {
                return Err(Error::input(TableError::TextAfterQuote));
            }
            if self.cells.len() == limits::MAX_COLUMNS {
                return Err(Error::limit("columns", limits::MAX_COLUMNS));
            }
            let cell = self.cells.last().map_or(0, |last| last.end)..self.unquoted.len();
            let is_literal = was_quoted && (cell.is_empty() || !self.dialect.quotes_all);
            self.quoted.extend(is_literal.then_some(self.cells.len()));
            self.cells.push(cell);
            let Some(end) = end else { return Ok(true) };
            rest = &rest[end + 1..];
            if self.dialect.skips_space {
                rest = rest.strip_prefix(' ').unwrap_or(rest);
            }
        }
    }
}

/// Writes rows of two or more cells.
pub(crate) struct CsvWriter<'o> {
    out: &'o mut dyn Write,
    delimiter: u8,
    line: Vec<u8>,
}

impl<'o> CsvWriter<'o> {
    pub(crate) fn new(out: &'o mut dyn Write, format: SampleFormat) -> Self {
        CsvWriter { out, delimiter: if format == SampleFormat::Tsv { b'\t' } else { b',' }, line: Vec::new() }
    }

    pub(crate) fn write<'c>(&mut self, cells: impl IntoIterator<Item = &'c str>) -> io::Result<()> {
        self.line.clear();
        for cell in cells {
            if needs_quotes(cell, self.delimiter) {
                write!(self.line, "\"{}\"", cell.replace('"', "\"\""))?;
            } else {
                self.line.extend_from_slice(cell.as_bytes());
            }
            self.line.push(self.delimiter);
        }
        self.line.pop();
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }
}

/// Returns true if `cell` has a special character, or must be marked as data because it resembles clutter.
#[inline]
pub(crate) fn needs_quotes(cell: &str, delimiter: u8) -> bool {
    let is_special = |byte| matches!(byte, b'"' | b'\n' | b'\r') | (byte == delimiter);
    cell.bytes().fold(false, |any, byte| any | is_special(byte)) || resembles_clutter(cell)
}

/// Returns a mask with the top bit of each byte of `chunk` that equals `byte`.
#[inline]
fn match_bytes(byte: u8, chunk: u64) -> u64 {
    const LOW_BITS: u64 = u64::from_ne_bytes([0x7f; 8]);
    let differences = chunk ^ u64::from_ne_bytes([byte; 8]);
    !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS)
}

#[inline]
fn is_formula(text: &str) -> bool {
    matches!(text.bytes().find(|&byte| byte != b'\''), Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
}

/// Prefixes an apostrophe if a spreadsheet would evaluate `text`, ignoring existing apostrophes so that it is reversible.
#[inline]
pub(crate) fn escape_formula(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Reverses [`escape_formula`], or unwraps `="0011"`, with which exports preserve leading zeros.
#[inline]
pub(crate) fn unescape_formula(cell: &str) -> Option<&str> {
    match cell.as_bytes().first()? {
        b'\'' => Some(&cell[1..]).filter(|text| is_formula(text)),
        b'=' => cell.strip_prefix("=\"")?.strip_suffix('"').filter(|text| !text.contains('"')),
        _ => None,
    }
}
