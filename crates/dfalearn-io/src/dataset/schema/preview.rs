//! The first rows of a table, with its delimiter and any header that has conventional names.

use std::cmp::Reverse;

use dfalearn_core::message::quote;
use dfalearn_core::{Error, Result};

use crate::dataset::clutter::{is_comment, is_number, is_printed_list};
use crate::dataset::context::ReadContext;
use crate::dataset::csv::{CsvParser, Dialect, needs_quotes};
use crate::dataset::error::TableError;
use crate::dataset::label::parse_standard_label;
use crate::dataset::options::Quotes;
use crate::dataset::role::Role;
use crate::input::split_lines;

/// In order of priority: if several split every row, the rarer one is more likely to be the delimiter.
pub(crate) const DELIMITERS: &[u8] = b"\t;,|";

const MAX_TITLE_ROWS: usize = 20;

/// A row that is not blank.
pub(crate) struct PreviewRow {
    pub(crate) line: u64,
    pub(crate) cells: Vec<String>,
}

impl PreviewRow {
    pub(crate) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// Returns true if `cells` repeat this header, as in concatenated files. A single cell or a label may be data.
    #[inline]
    pub(crate) fn is_repeated_by(&self, mut cells: impl Iterator<Item: AsRef<str>>) -> bool {
        let is_repeated = |name: &String| {
            cells.next().is_some_and(|cell| name.eq_ignore_ascii_case(cell.as_ref().trim_start_matches('\u{feff}')))
                && parse_standard_label(name).is_none()
        };
        self.cells.len() > 1 && self.cells.iter().all(is_repeated)
    }

    /// Returns true for `0,1,2…`, perhaps after an empty cell, which are the default column names of pandas.
    pub(crate) fn is_range_index(&self) -> bool {
        let names = &self.cells[usize::from(self.cells.len() > 1 && self.cell(0).is_empty())..];
        names.iter().enumerate().all(|(index, name)| name.trim() == index.to_string())
    }

    fn count_nonempty(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.trim().is_empty()).count()
    }
}

/// The start of a table.
#[derive(Default)]
pub(crate) struct Preview {
    pub(crate) dialect: Dialect,
    /// The number of lines before the data.
    pub(crate) skipped_lines: u64,
    pub(crate) has_title: bool,
    pub(crate) header: Option<PreviewRow>,
    pub(crate) rows: Vec<PreviewRow>,
    /// The number of roles that the header names.
    pub(crate) role_count: usize,
}

impl Preview {
    /// Splits `text` by the one of `delimiters` that gives the best header, or else the most labels.
    pub(crate) fn new(text: &str, delimiters: &[u8], context: &ReadContext<'_>) -> Self {
        let get_score = |preview: &Preview| {
            let columns = (0..preview.width()).filter(|_| preview.width() > 1);
            let label_count = columns.map(|column| preview.count_labels(column, context)).max();
            (preview.role_count, label_count.unwrap_or(0), preview.count_split_rows(), preview.rows.len())
        };
        let parse = |&delimiter: &u8| Preview::parse(text, delimiter, context).with_header(context);
        let best = delimiters.iter().rev().map(parse).max_by_key(get_score);
        // In a single column, a bar or semicolon is likely to be part of a word.
        best.filter(|best| best.width() > 1 || delimiters.len() == 1).unwrap_or_else(|| parse(&b','))
    }

    /// Creates a preview whose first row is known to be the header.
    pub(crate) fn from_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let mut rows = (1..).zip(rows).map(|(line, cells)| PreviewRow { line, cells });
        Preview { header: rows.next(), rows: rows.collect(), ..Preview::default() }
    }

    /// Splits `text` into rows, with no header. A first line such as Excel's `sep=;` overrides `delimiter`.
    pub(crate) fn parse(text: &str, delimiter: u8, context: &ReadContext<'_>) -> Self {
        let declaration = split_lines(text).next().and_then(|(line, _)| line.strip_prefix("sep="));
        let (delimiter, skipped_lines) = match declaration.map(str::as_bytes) {
            Some(&[declared @ (b'\t' | b' '..)]) => (declared, 1),
            _ => (delimiter, 0),
        };
        let parse_rows = |skips_space| {
            let has_quotes = context.options.quotes != Some(Quotes::None);
            let dialect = Dialect { delimiter, skips_space, has_quotes, quotes_all: false };
            let (mut parser, mut rows, mut overquoted_rows) = (CsvParser::new(dialect), Vec::new(), 0);
            for (number, (line, ending)) in (1..).zip(split_lines(text)).skip(skipped_lines as usize) {
                match parser.parse_line(line, ending, number) {
                    Ok(Some(row)) if row.len() == 1 && is_comment(line) && !context.keeps_clutter() => {}
                    Ok(Some(row)) if !row.is_blank() => {
                        let is_overquoted = |(cell, column): (&str, usize)| {
                            row.is_quoted(column) && !cell.is_empty() && !needs_quotes(cell, delimiter)
                        };
                        overquoted_rows += usize::from(row.cells().zip(0..).any(is_overquoted));
                        rows.push(PreviewRow { line: row.line, cells: row.cells().map(str::to_owned).collect() });
                    }
                    Ok(_) => {}
                    // The full pass reports the error.
                    Err(_) => parser = CsvParser::new(dialect),
                }
            }
            let dialect = Dialect { quotes_all: overquoted_rows * 2 >= rows.len().max(1), ..dialect };
            Preview { dialect, skipped_lines, rows, ..Preview::default() }
        };
        let preview = parse_rows(false);
        let later_cells = preview.rows.iter().flat_map(|row| &row.cells[1..]).filter(|cell| !cell.is_empty());
        if later_cells.map(|cell| cell.starts_with(' ')).min() == Some(true) { parse_rows(true) } else { preview }
    }

    fn with_header(mut self, context: &ReadContext<'_>) -> Self {
        let candidates = (0..self.rows.len().min(MAX_TITLE_ROWS + 1)).map(|row| (self.count_roles(row, context), row));
        let best = candidates.max_by_key(|&(count, row)| (count, self.rows[row].count_nonempty(), Reverse(row)));
        // Columns are numbered from 1, so `0` is a name.
        let selects_zero = Role::PRIMARY.iter().any(|role| role.get_selector(&context.options.columns) == Some("0"));
        let range_index = (selects_zero && self.rows.first().is_some_and(PreviewRow::is_range_index)).then_some((1, 0));
        if let Some((role_count @ 1.., row)) = range_index.or(best) {
            self.role_count = role_count;
            self.set_header(row);
        }
        self
    }

    /// Makes the row at `index` the header, and discards the rows above it.
    pub(crate) fn set_header(&mut self, index: usize) {
        self.header = self.rows.drain(..=index).next_back();
        self.rows.retain(|row| !self.header.as_ref().is_some_and(|header| header.is_repeated_by(row.cells.iter())));
        self.skipped_lines = self.header.as_ref().map_or(0, |header| header.line);
        self.has_title = index > 0;
    }

    /// Returns the number of roles that the row at `index` names, or 0 if it cannot be the header.
    fn count_roles(&self, index: usize, context: &ReadContext<'_>) -> usize {
        let (row, below, columns) = (&self.rows[index], &self.rows[index + 1..], &context.options.columns);
        let mut roles: Vec<_> =
            Role::PRIMARY.iter().filter_map(|&role| Some((role, role.find_name(&row.cells, columns)?))).collect();
        roles.dedup_by_key(|&mut (_, column)| column);
        // Only a title, which has fewer cells, may precede the header of a table of words.
        let is_first = self.rows[..index].iter().all(|title| title.count_nonempty() < row.count_nonempty());
        match roles[..] {
            [(Role::Time, _)] => 0,
            // One match may be a coincidence: `text` is also a word, and `x` is more likely to be one.
            [(role, column)] if role.get_selector(columns).is_none() || role.is_numbered(columns) => {
                let is_value = |(cell, column): (&String, usize)| {
                    context.is_label(cell) || !cell.is_empty() && below.iter().any(|other| other.cell(column) == cell)
                };
                let is_title = below.iter().filter(|row| row.cells.len() > 1).count() * 2 > below.len();
                let is_excluded = if row.cells.len() == 1 { is_title } else { row.cells.iter().zip(0..).any(is_value) };
                usize::from(is_first && !is_excluded && row.cell(column).len() > 1)
            }
            [(Role::Word, _), (Role::Label, column)] if !is_first && context.is_label(row.cell(column)) => 0,
            _ => roles.len(),
        }
    }

    /// The number of columns in the header, or else the median over the rows.
    pub(crate) fn width(&self) -> usize {
        let mut widths = Vec::from_iter(self.rows.iter().map(|row| row.cells.len()));
        widths.sort_unstable();
        self.header.as_ref().map_or(widths.get(widths.len() / 2).copied().unwrap_or(1), |header| header.cells.len())
    }

    /// The cells of the header, if there is one.
    pub(crate) fn names(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.cells)
    }

    /// The trimmed cells of `column`, below any header.
    pub(crate) fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().map(move |row| row.cell(column))
    }

    pub(crate) fn count_split_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.cells.len() > 1).count()
    }

    pub(crate) fn count_labels(&self, column: usize, context: &ReadContext<'_>) -> usize {
        self.column(column).filter(|cell| context.is_label(cell)).count()
    }

    /// Returns true if the header names `column` as a row index.
    pub(crate) fn is_index(&self, column: usize) -> bool {
        let name = self.names().get(column).map(|name| name.trim().to_lowercase());
        matches!(name.as_deref(), Some("" | "id" | "index" | "#" | "unnamed: 0"))
    }

    /// Returns the line below the header if it has text only above numbers, and an empty cell or no binary label.
    pub(crate) fn find_units_line(&self, has_binary_labels: bool) -> Option<u64> {
        let (Some(_), [first, _, _, ..]) = (&self.header, &self.rows[..]) else { return None };
        let nonempty = Vec::from_iter((0..self.width()).filter(|&column| !first.cell(column).is_empty()));
        let is_unit = |&column: &usize| !is_number(first.cell(column)) && self.column(column).skip(1).all(is_number);
        ((nonempty.len() < self.width() || !has_binary_labels) && nonempty.iter().all(is_unit)).then_some(first.line)
    }

    /// Applies [`check_printed_lists`] to each of `columns`.
    pub(crate) fn check_printed_lists(&self, columns: &[usize], context: &ReadContext<'_>) -> Result<()> {
        let get_cells = |column| self.rows.iter().map(move |row| (row.line, row.cell(column)));
        columns.iter().try_for_each(|&column| check_printed_lists(get_cells(column), context))
    }

    /// Returns the name or number of `column`, for a message.
    pub(crate) fn describe_column(&self, column: usize) -> String {
        format!("column {}", self.names().get(column).map_or((column + 1).to_string(), |name| quote(name.trim())))
    }
}

/// Fails if at least half of `cells`, each with its line, are lists that Python printed.
pub(crate) fn check_printed_lists<'a>(
    cells: impl Iterator<Item = (u64, &'a str)>,
    context: &ReadContext<'_>,
) -> Result<()> {
    let (lists, others): (Vec<_>, Vec<_>) =
        cells.filter(|(_, cell)| !cell.is_empty()).partition(|(_, cell)| is_printed_list(cell));
    match lists.iter().find(|(_, cell)| cell.contains(['\'', '"', ',', ' ']) && !context.is_known_word(cell)) {
        Some(&(line, cell)) if lists.len() >= others.len() && !context.keeps_clutter() => {
            Err(Error::input(TableError::PrintedList { cell: cell.into() }).at_line(line))
        }
        _ => Ok(()),
    }
}
