//! Iterates over the data rows of a table, without repeated headers, comments, units and totals.

use dfalearn_core::{Error, ModelKind, Result};

use super::list::should_drop_rounded;
use crate::dataset::clutter::{are_totals, has_real_numbers, is_comment, is_rounded, is_total_label};
use crate::dataset::context::ReadContext;
use crate::dataset::csv::{CsvParser, OwnedRow, Row};
use crate::dataset::error::{ClutterKind, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::schema::{Preview, PreviewRow, find_missing_markers};
use crate::input::Input;

/// A workbook cell that has no usable value.
pub(super) struct InvalidCell {
    pub(super) line: u64,
    pub(super) column: usize,
    pub(super) cause: TableError,
}

/// A table whose rows have not been read yet.
pub(super) struct TableSource<'a> {
    pub(super) input: Input<'a>,
    pub(super) preview: Preview,
    pub(super) invalid_cells: Vec<InvalidCell>,
    /// Each column that must have a value, and the texts that denote a missing one in it.
    missing_markers: Vec<(usize, Vec<&'static str>)>,
    /// Whether a row with such a text is counted and omitted by default, rather than refused as ambiguous.
    pub(super) omits_missing_values: bool,
}

impl<'a> TableSource<'a> {
    pub(super) fn new(input: Input<'a>, preview: Preview) -> Self {
        TableSource {
            input,
            preview,
            invalid_cells: Vec::new(),
            missing_markers: Vec::new(),
            omits_missing_values: false,
        }
    }

    /// Fails if a data row has an invalid cell in a column for which `is_used` returns true.
    pub(super) fn check_cells(&self, is_used: impl Fn(usize) -> bool) -> Result<()> {
        let cell =
            self.invalid_cells.iter().find(|cell| cell.line > self.preview.skipped_lines && is_used(cell.column));
        cell.map_or(Ok(()), |cell| Err(Error::input(cell.cause.clone()).at_line(cell.line)))
    }

    /// Treats those of `markers` that are unlike the values of `column` as clutter there.
    pub(super) fn require_values(&mut self, column: usize, markers: &[&'static str]) {
        self.missing_markers.push((column, find_missing_markers(self.preview.column(column), markers)));
    }

    /// Calls `visit` with each data row, which has at most `width` cells.
    ///
    /// `keys` are the columns that a word or an event consists of. Blank rows are skipped unless `width` is 1.
    #[inline]
    pub(super) fn for_each_row<'c>(
        self,
        width: Option<usize>,
        keys: &[usize],
        context: &mut ReadContext<'c>,
        mut visit: impl FnMut(Row<'_>, &mut ReadContext<'c>) -> Result<()>,
    ) -> Result<()> {
        let TableSource { input, preview, missing_markers, omits_missing_values, .. } = self;
        let (mut first_missing_line, mut missing_count) = (None, 0);
        let (last_column, max_cells, delimiter) =
            (preview.width() - 1, width.unwrap_or(usize::MAX), preview.dialect.delimiter);
        let is_header = |row: Row<'_>| {
            // The length of the last cell excludes nearly every row.
            let may_repeat =
                |header: &&PreviewRow| row.get(last_column).map(str::len) == Some(header.cells[last_column].len());
            preview.header.as_ref().filter(may_repeat).is_some_and(|header| header.is_repeated_by(row.cells()))
        };
        let has_all_cells = |line: &str| width.is_none_or(|width| line.split(char::from(delimiter)).count() >= width);
        let integer_keys = Vec::from_iter(keys.iter().copied().filter(|&key| !has_real_numbers(preview.column(key))));
        let has_binary_labels = !context.targets(ModelKind::Moore);
        let (units_line, checks_quotes) =
            (preview.find_units_line(has_binary_labels), context.options.quotes.is_none() && !context.is_workbook);
        let (mut parser, mut pending_total) = (CsvParser::new(preview.dialect), None::<OwnedRow>);
        // For each line of a multi-line row, whether it could be a row by itself.
        let mut complete_lines = Vec::new();
        input.for_each_terminated_line(|line, ending, number| {
            if number <= preview.skipped_lines {
                return Ok(());
            }
            let row = parser.parse_line(line, ending, number)?;
            if row.is_none_or(|row| row.line < number) && checks_quotes {
                complete_lines.extend((!line.trim_ascii().is_empty()).then(|| has_all_cells(line)));
                if let Some(row) = row.filter(|_| are_separate_rows(&std::mem::take(&mut complete_lines))) {
                    return Err(Error::input(TableError::QuoteSpansRows { last_line: number }).at_line(row.line));
                }
            }
            let Some(row) = row else { return Ok(()) };
            if row.len() > max_cells && row.cells().skip(max_cells).any(|cell| !cell.trim_ascii().is_empty()) {
                let (actual, expected, delimiter) = (row.len(), max_cells, delimiter.into());
                return Err(Error::input(TableError::TooManyCells { actual, expected, delimiter }));
            } else if is_header(row) || max_cells > 1 && row.is_blank() {
                return Ok(());
            }
            // The last letter excludes nearly every row.
            let may_be_total = matches!(row.get_first_cell_suffix(), Some(b'l' | b'L' | b's' | b'S' | b':'));
            let is_total = may_be_total && is_total_row(row, has_binary_labels) && !context.keeps_clutter();
            let get_unquoted = |column: usize| row.get(column).filter(|_| !row.is_quoted(column));
            let is_dropped = if row.len() == 1 && max_cells > 1 && is_comment(line) {
                context.should_drop(ClutterKind::Comment, row.line, 1)?
            } else if units_line == Some(row.line) {
                context.should_drop(ClutterKind::Units, row.line, 1)?
            } else if is_total && keys.iter().any(|&key| row.get(key) == Some("")) {
                context.should_drop(ClutterKind::Totals, row.line, 1)?
            } else if let Some(text) = missing_markers.iter().find_map(|(column, markers)| {
                get_unquoted(*column).filter(|text| {
                    matches!(text.as_bytes(), [b'N' | b'n' | b'<' | b'#' | b'\\' | b'(', ..]) && markers.contains(text)
                })
            }) {
                if omits_missing_values && context.clutter.is_none() {
                    (first_missing_line, missing_count) = (first_missing_line.or(Some(row.line)), missing_count + 1);
                    return Ok(());
                }
                context.should_drop(ClutterKind::MissingValue { text: text.into() }, row.line, 1)?
            } else if row.has_exponent(&integer_keys)
                && let Some(text) =
                    integer_keys.iter().find_map(|&key| get_unquoted(key).filter(|text| is_rounded(text)))
            {
                should_drop_rounded(text, row.line, context)?
            } else {
                false
            };
            if is_dropped {
                return Ok(());
            }
            // A total with every key is ambiguous only in the last row, so it is deferred until the next.
            if let Some(total) = &pending_total {
                visit(total.as_row(), context).map_err(|error| error.at_line(total.line))?;
                pending_total = None;
            }
            if is_total {
                pending_total = Some(OwnedRow::new(row));
                return Ok(());
            }
            visit(row, context).map_err(|error| error.at_line(row.line))
        })?;
        parser.check_closed()?;
        if let Some(line) = first_missing_line {
            context.add_note(DatasetNote::MissingValues { count: missing_count, line });
        }
        pending_total.map_or(Ok(()), |total| context.should_drop(ClutterKind::Totals, total.line, 1).map(drop))
    }
}

/// Returns true if `row` has the unquoted word `Total` and then only numbers.
#[inline(never)]
fn is_total_row(row: Row<'_>, has_binary_labels: bool) -> bool {
    let mut cells = row.cells().zip(0..).filter(|(cell, _)| !cell.is_empty());
    row.len() > 1
        && cells.next().is_some_and(|(name, column)| is_total_label(name) && !row.is_quoted(column))
        && are_totals(&Vec::from_iter(cells.map(|(cell, _)| cell)), has_binary_labels)
}

/// Returns true if the first and most other lines of a row are complete, as between two unmatched quotes.
#[cold]
fn are_separate_rows(complete_lines: &[bool]) -> bool {
    matches!(complete_lines, [true, others @ ..] if others.iter().filter(|&&is_complete| is_complete).count() * 2 > others.len())
}

/// Returns `cell`, or the error for a row that lacks `column`.
#[inline]
pub(super) fn require_cell(cell: Option<&str>, column: usize) -> Result<&str> {
    cell.ok_or_else(|| Error::input(TableError::MissingCell { column: column + 1 }))
}
