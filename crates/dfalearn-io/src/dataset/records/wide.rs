//! Tables with one symbol in each cell, whose rows may differ in length.

use std::collections::BTreeMap;

use dfalearn_core::{Error, Result};

use super::rows::TableSource;
use crate::dataset::applicability::RecordKind;
use crate::dataset::context::ReadContext;
use crate::dataset::error::{ClutterKind, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::SampleFormat;
use crate::dataset::role::Role;
use crate::dataset::schema::{ColumnResolver, Preview, PreviewRow};

/// The position of the label in a row.
#[derive(Clone, Copy, PartialEq)]
enum LabelPosition {
    Column(usize),
    LastCell,
    Absent,
}

/// Reads `table`, whose preview has no header yet.
pub(super) fn read_wide_table(mut table: TableSource<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    context.check_options(SampleFormat::Wide, RecordKind::Word)?;
    let position = find_labels(&mut table.preview, context).map_err(|error| error.at_line(1))?;
    if position != LabelPosition::Absent {
        context.expect_labels();
    }
    let (has_header, width) = (table.preview.header.is_some(), table.preview.width());
    let columns =
        if has_header { find_symbol_columns(&table.preview, position, context) } else { (0..width).collect() };
    table
        .check_cells(|column| !has_header || columns.contains(&column) || position == LabelPosition::Column(column))?;
    table.preview.check_printed_lists(&columns, context)?;
    table.for_each_row(has_header.then_some(width), &columns, context, |row, context| {
        let get_symbol = |column| row.get(column).map(str::trim_ascii).filter(|name| !name.is_empty());
        let label_column = match position {
            LabelPosition::Column(column) => Some(column),
            LabelPosition::LastCell => (0..row.len()).rfind(|&column| get_symbol(column).is_some()),
            LabelPosition::Absent => None,
        };
        let label = label_column.map(|column| context.parse_label(row.get(column).unwrap_or(""))).transpose()?;
        let push_symbol = |name| context.encoder.push_symbol(name);
        match has_header {
            true => columns.iter().copied().filter_map(get_symbol).for_each(push_symbol),
            false => (0..row.len())
                .filter(|&column| Some(column) != label_column)
                .filter_map(get_symbol)
                .for_each(push_symbol),
        }
        context.emit_word(label.flatten(), row.line)
    })
}

/// Returns the longest series of numbered columns, such as `s1` and `s2`, in order, or else all columns with no role.
fn find_symbol_columns(preview: &Preview, label: LabelPosition, context: &mut ReadContext<'_>) -> Vec<usize> {
    let free = Vec::from_iter(
        (0..preview.width()).filter(|&column| !preview.is_index(column) && label != LabelPosition::Column(column)),
    );
    let mut series = BTreeMap::<_, Vec<(u64, usize)>>::new();
    for &column in &free {
        let name = preview.names()[column].trim();
        let (stem, digits) = name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        series.entry(stem.to_lowercase()).or_default().extend(digits.parse().map(|number| (number, column)));
    }
    let mut longest = series.into_values().max_by_key(Vec::len).unwrap_or_default();
    longest.sort_unstable();
    let columns = if longest.len() > 1 { longest.into_iter().map(|(_, column)| column).collect() } else { free };
    if let (Some(&first), Some(&last)) = (columns.first(), columns.last()) {
        let [first, last] = [first, last].map(|column| preview.describe_column(column));
        context.add_note(DatasetNote::SymbolColumns { count: columns.len() as u64, first, last });
    }
    columns
}

/// Returns the position of the labels. Makes the first row the header if it names them.
fn find_labels(preview: &mut Preview, context: &mut ReadContext<'_>) -> Result<LabelPosition> {
    let columns = &context.options.columns;
    let [first, rest @ ..] = &preview.rows[..] else { return Ok(LabelPosition::Absent) };
    // A symbol or a label may have a column's name too, but would recur.
    let is_unique = |cell: &String| cell.is_empty() || !rest.iter().any(|row| row.cells.contains(cell));
    let has_label = first.cells.iter().any(|cell| context.is_label(cell)) && !first.is_range_index();
    let is_outlier = !rest.is_empty() && first.cells.iter().all(is_unique) && !has_label;
    let is_selected = columns.label.is_some() && !Role::Label.is_numbered(columns);
    let names_label = Role::Label.find_name(&first.cells, columns).is_some()
        && (is_outlier || is_selected || first.cells.iter().any(|cell| cell == "label"));
    if names_label || is_outlier && context.should_drop(ClutterKind::Header, first.line, 1)? {
        preview.set_header(0);
    }
    let last =
        if preview.header.is_some() { LabelPosition::Column(preview.width() - 1) } else { LabelPosition::LastCell };
    if columns.label.as_deref() == Some("last") {
        return Ok(last);
    }
    let ends_in_label =
        |row: &PreviewRow| row.cells.iter().rfind(|cell| !cell.is_empty()).is_some_and(|cell| context.is_label(cell));
    match (ColumnResolver { preview, context }).find_column(Role::Label)? {
        Some(column) => Ok(LabelPosition::Column(column)),
        None if context.requires_labels() => Ok(last),
        None if columns.label.is_none() && preview.rows.iter().all(ends_in_label) => {
            Err(Error::input(TableError::AmbiguousLastCell))
        }
        None => Ok(LabelPosition::Absent),
    }
}
