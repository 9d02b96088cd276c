//! Tables in which each row is a word or an event.

use dfalearn_core::Result;

use super::list::TextWordReader;
use super::log::LogReader;
use super::rows::{TableSource, require_cell};
use crate::dataset::applicability::RecordKind;
use crate::dataset::clutter::MISSING_MARKERS;
use crate::dataset::context::{LabelPolicy, ReadContext};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::SampleFormat;
use crate::dataset::role::{Role, is_same_name};
use crate::dataset::schema::{ColumnResolver, LogSchema, Schema, resolve_header};

/// What denotes a missing case, besides [`MISSING_MARKERS`]. These could be words, but do not identify a case.
const MISSING_CASE_MARKERS: &[&str] = &["null", "None"];

pub(super) fn read_table(
    mut table: TableSource<'_>,
    format: SampleFormat,
    context: &mut ReadContext<'_>,
) -> Result<()> {
    let preview = &mut table.preview;
    let line = preview.header.as_ref().or(preview.rows.first()).map_or(1, |row| row.line);
    if preview.has_title {
        context.add_note(DatasetNote::SkippedTitle { line });
    }
    match (ColumnResolver { preview, context }).infer_schema().map_err(|error| error.at_line(line))? {
        Schema::Words { word, mut label, mut output } => {
            context.check_options(format, RecordKind::Word)?;
            if output.is_none() {
                resolve_header(preview, word, label, context).map_err(|error| error.at_line(line))?;
            }
            let uses_labels =
                context.label_policy != LabelPolicy::Ignored && !Role::Label.is_disabled(&context.options.columns);
            label = label.filter(|_| uses_labels && output.is_none());
            if output.is_some() && !context.expect_outputs()? {
                output = None;
            }
            read_words(table, word, label, output, context)
        }
        Schema::Log(schema) => {
            if preview.header.is_none() {
                context.add_note(DatasetNote::NoLogHeader { line });
            }
            read_events(table, schema, format, context)
        }
    }
}

fn read_words(
    mut table: TableSource<'_>,
    word: usize,
    label: Option<usize>,
    output: Option<usize>,
    context: &mut ReadContext<'_>,
) -> Result<()> {
    let (preview, width) = (&table.preview, table.preview.width());
    if let Some(label) = label {
        context.expect_labels();
        context.set_label_name(preview.names().get(label).map(String::as_str));
        if width > 2 {
            let [word, label] = [word, label].map(|column| preview.describe_column(column));
            context.add_note(DatasetNote::WordColumns { word, label });
        }
    }
    if preview.names().get(word).is_some_and(|name| is_same_name(name, "tokens")) {
        context.expect_tokens();
    }
    preview.check_printed_lists(&[word, output.unwrap_or(word)], context)?;
    table.check_cells(|column| [Some(word), label, output].contains(&Some(column)))?;
    if label.or(output).is_none() && context.label_policy != LabelPolicy::Ignored {
        table.require_values(word, MISSING_MARKERS);
        table.omits_missing_values = true;
    }
    let mut reader = TextWordReader::default();
    reader.is_table = true;
    table.for_each_row(Some(width), &[word], context, |row, context| {
        let (text, is_quoted, line) = (require_cell(row.get(word), word)?, row.is_quoted(word), row.line);
        match (label, output) {
            (Some(column), _) => {
                let label = context.unescape_cell(require_cell(row.get(column), column)?, line);
                let label = context.parse_label(label)?;
                let text = reader.clean_text(text, is_quoted, label, line, context)?;
                context.encode_word(text);
                context.emit_word(label, line)
            }
            (None, Some(column)) => {
                let outputs = require_cell(row.get(column), column)?;
                let inputs = reader.clean_text(text, is_quoted, None, line, context)?;
                let outputs = reader.clean_text(outputs, row.is_quoted(column), None, line, context)?;
                context.encode_word(inputs);
                context.encode_outputs(outputs);
                context.emit_split_trace(line)
            }
            (None, None) if width == 1 => reader.read_line(text, is_quoted, line, context),
            (None, None) => reader.read_unlabelled(text, is_quoted, line, context),
        }
    })?;
    reader.finish(context)
}

fn read_events(
    mut table: TableSource<'_>,
    schema: LogSchema,
    format: SampleFormat,
    context: &mut ReadContext<'_>,
) -> Result<()> {
    let mut reader = LogReader::new(schema, &table.preview, format, table.input.control(), context)?;
    let (schema, width) = (&reader.schema, table.preview.width());
    let (keys, columns) = ([&schema.case[..], &schema.activity, &schema.time].concat(), reader.list_columns());
    table.check_cells(|column| columns.contains(&column))?;
    table.preview.check_printed_lists(&schema.activity, context)?;
    if let [case] = schema.case[..] {
        table.require_values(case, &[MISSING_MARKERS, MISSING_CASE_MARKERS].concat());
    }
    // `NULL` may name an activity, but a spreadsheet's error value does not.
    let error_values = Vec::from_iter(MISSING_MARKERS.iter().copied().filter(|marker| marker.starts_with('#')));
    schema.activity.iter().for_each(|&column| table.require_values(column, &error_values));
    table.for_each_row(Some(width), &keys, context, |row, context| {
        reader.read_record(|column| row.get(column), row.line, context)
    })?;
    reader.finish(context)
}
