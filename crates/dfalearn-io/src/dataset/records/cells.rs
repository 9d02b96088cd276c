//! Reads every cell of a table, with no roles for its columns.

use dfalearn_core::output::UNSUPPORTED_TABLES;
use dfalearn_core::sample::{AnySampleBuilder, SampleBuilder};
use dfalearn_core::{Error, ModelKind, Result};

use super::rows::TableSource;
use crate::dataset::applicability::OptionTracker;
use crate::dataset::context::{LabelPolicy, ReadContext};
use crate::dataset::error::DatasetError;
use crate::dataset::options::{Clutter, SampleOptions};
use crate::dataset::schema::{DELIMITERS, PREVIEW_LINES, Preview};
use crate::input::Input;

/// Receives the header and the rows of a table.
pub trait TableSink {
    /// Receives the names of the columns, before any row.
    ///
    /// # Errors
    /// Any error stops the reader.
    fn set_header(&mut self, names: &[String]) -> Result<()>;

    /// Receives the row that starts on `line`, with one cell for each column.
    ///
    /// # Errors
    /// Any error stops the reader.
    fn add_row(&mut self, line: u64, cells: &mut dyn Iterator<Item = &str>) -> Result<()>;
}

/// Reads a CSV or TSV file whose first row, after any title, is its header into `sink`. Cells are passed on unmodified.
///
/// # Errors
/// Fails if `input` is unreadable, empty or malformed, or if `sink` fails.
pub fn read_cells(input: Input<'_>, sink: &mut dyn TableSink) -> Result<()> {
    let name = input.name().to_owned();
    read_rows(input, sink).map_err(|error| error.in_file(name))
}

fn read_rows(input: Input<'_>, sink: &mut dyn TableSink) -> Result<()> {
    let extension = input.extension();
    if UNSUPPORTED_TABLES.contains(&extension.as_str()) {
        return Err(Error::input(DatasetError::UnsupportedExtension { extension }));
    } else if matches!(extension.as_str(), "xlsx" | "xlsm" | "json" | "jsonl" | "ndjson" | "xes") {
        return Err(Error::input(CellError::NotDelimited { extension }));
    }
    let options = SampleOptions { clutter: Some(Clutter::Keep), ..SampleOptions::default() };
    let (mut words, mut tracker) = (AnySampleBuilder::new(ModelKind::Dfa, SampleBuilder::new()), OptionTracker::new(1));
    let context =
        &mut ReadContext::new(&mut words, &options, &mut tracker, Some(ModelKind::Dfa), LabelPolicy::Ignored)?;
    let (text, input) = input.with_encoding(None)?.peek_lines(PREVIEW_LINES)?;
    // The delimiter splits the header, and as many rows as possible into as many cells. The comma is the default.
    let count_full_rows = |preview: &Preview| {
        let width = preview.rows.first().map_or(0, |header| header.cells.len());
        let row_count = preview.rows.iter().filter(|row| width > 1 && row.cells.len() == width).count();
        (row_count, width, preview.dialect.delimiter == b',')
    };
    let previews = DELIMITERS.iter().map(|&delimiter| Preview::parse(&text, delimiter, context));
    let mut preview = previews.max_by_key(count_full_rows).unwrap_or_default();
    if preview.rows.is_empty() {
        return Err(Error::input(DatasetError::EmptyFile).at_line(1));
    }
    // A spreadsheet pads a title with empty cells. Only the name of an index is empty in a header, and that is first.
    let count_values = |cells: &[String]| cells.iter().filter(|cell| !cell.trim().is_empty()).count();
    let max_value_count = preview.rows.iter().map(|row| count_values(&row.cells)).max().unwrap_or(0);
    let is_title = |cells: &[String]| {
        cells.len() >= max_value_count && !cells[0].is_empty() && count_values(cells) + 1 < max_value_count
    };
    preview.set_header(preview.rows.iter().take_while(|row| is_title(&row.cells)).count());
    let mut names = Vec::from_iter(preview.names().iter().map(|name| name.trim().to_owned()));
    // A delimiter at the end of each line adds no column.
    while names.len() > 1 && names[names.len() - 1].is_empty() && preview.column(names.len() - 1).all(str::is_empty) {
        names.pop();
    }
    sink.set_header(&names)?;
    TableSource::new(input, preview).for_each_row(Some(names.len()), &[], context, |row, _| {
        sink.add_row(row.line, &mut (0..names.len()).map(|column| row.get(column).unwrap_or("")))
    })
}

dfalearn_core::diagnostics! {
    /// Why the cells of a file cannot be read.
    pub enum CellError {
        NotDelimited { extension: String } => "this command reads CSV and TSV tables: convert the .{extension} file first";
    }
}
