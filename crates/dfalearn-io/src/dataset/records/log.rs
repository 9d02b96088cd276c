//! Converts the records of a table or of JSON Lines to events.

use dfalearn_core::{Control, Result};

use super::rows::require_cell;
use crate::dataset::applicability::RecordKind;
use crate::dataset::context::ReadContext;
use crate::dataset::events::{Event, EventTime, KEY_SEPARATOR, TraceBuilder};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::{SampleFormat, format_classifier};
use crate::dataset::role::Role;
use crate::dataset::schema::{ColumnResolver, LogSchema, Preview};
use crate::dataset::settings::StoredColumns;

/// Reads one event from each record.
pub(super) struct LogReader<'a> {
    pub(super) schema: LogSchema,
    builder: TraceBuilder<'a>,
    /// Whether cells may have formula escapes.
    is_table: bool,
    /// The classifier that would distinguish lifecycle transitions.
    lifecycle_classifier: String,
    /// The joined cells of the case, the activity and the time.
    buffers: [String; 3],
}

impl<'a> LogReader<'a> {
    pub(super) fn new(
        mut schema: LogSchema,
        preview: &Preview,
        format: SampleFormat,
        control: &Control,
        context: &mut ReadContext<'a>,
    ) -> Result<Self> {
        context
            .check_options(format, if schema.time.is_empty() { RecordKind::Event } else { RecordKind::TimedEvent })?;
        if schema.output.is_some() && !context.expect_outputs()? {
            schema.output = None;
        }
        context.settings.columns = StoredColumns::from_options(context.options);
        list_notes(&schema, preview, context).for_each(|note| context.add_note(note));
        let keys = schema.activity.iter().chain(&schema.lifecycle).filter_map(|&column| preview.names().get(column));
        Ok(LogReader {
            builder: TraceBuilder::new(context, schema.output.is_some(), control),
            is_table: format != SampleFormat::JsonLines,
            lifecycle_classifier: format_classifier(keys),
            buffers: Default::default(),
            schema,
        })
    }

    /// Returns the columns that determine the traces.
    pub(super) fn list_columns(&self) -> Vec<usize> {
        let LogSchema { case, activity, time, tie, label, output, .. } = &self.schema;
        case.iter().chain(activity).chain(time).chain(tie).chain(label).chain(output).copied().collect()
    }

    /// Reads the record on `line`, whose cell in each column `get_cell` returns.
    #[inline(always)]
    pub(super) fn read_record<'r>(
        &mut self,
        get_cell: impl Fn(usize) -> Option<&'r str>,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<()> {
        let (schema, is_verbatim, [case, activity, time]) = (&self.schema, context.keeps_clutter(), &mut self.buffers);
        let get_text = |column| get_cell(column).map(|cell| if is_verbatim { cell } else { cell.trim_ascii() });
        let mut unescape = |cell| if self.is_table { context.unescape_cell(cell, line) } else { cell };
        let case = join_cells(get_text, &schema.case, KEY_SEPARATOR, case)?;
        let mut event = Event {
            activity: unescape(join_cells(get_text, &schema.activity, KEY_SEPARATOR, activity)?),
            // A case's label may be on only one of its rows.
            label: schema.label.and_then(get_text).filter(|label| !label.is_empty()),
            lifecycle: schema.lifecycle.and_then(get_text),
            span_time: schema.span.map(|column| get_cell(column).unwrap_or("")),
            tie_key: schema.tie.map(|column| get_cell(column).unwrap_or("")),
            line,
            ..Event::default()
        };
        if !event.activity.is_empty() {
            if let Some(column) = schema.output {
                event.output = Some(unescape(require_cell(get_text(column), column)?));
            }
            if !schema.time.is_empty() {
                event.time = EventTime::SortKey(join_cells(get_text, &schema.time, " ", time)?);
            }
        }
        self.builder.push_event(case, &event, context)
    }

    /// Passes the traces to the sink.
    pub(super) fn finish(mut self, context: &mut ReadContext<'_>) -> Result<()> {
        self.builder.emit_cases(None, self.schema.label.is_some(), context)?;
        self.builder.add_notes(self.schema.label.is_some(), self.lifecycle_classifier, context);
        Ok(())
    }
}

/// Returns the cells in `columns`, joined by `separator` in `buffer`, or the empty string if all are empty.
#[inline(always)]
fn join_cells<'b, 'r: 'b>(
    get_cell: impl Fn(usize) -> Option<&'r str>,
    columns: &[usize],
    separator: &str,
    buffer: &'b mut String,
) -> Result<&'b str> {
    if let &[column] = columns {
        return require_cell(get_cell(column), column);
    }
    buffer.clear();
    for (index, &column) in columns.iter().enumerate() {
        buffer.extend([if index > 0 { separator } else { "" }, require_cell(get_cell(column), column)?]);
    }
    Ok(if buffer.len() == separator.len() * (columns.len() - 1) { "" } else { buffer })
}

/// Returns the notes on the selected columns, and on unused ones that may hold outputs or labels.
fn list_notes(
    schema: &LogSchema,
    preview: &Preview,
    context: &ReadContext<'_>,
) -> impl Iterator<Item = DatasetNote> + use<> {
    let describe = |column| preview.describe_column(column);
    let used = [&schema.case, &schema.activity, &schema.time];
    let [case, activity, order] =
        used.map(|columns| Vec::from_iter(columns.iter().copied().map(describe)).join(" with "));
    let (resolver, is_unlabelled) =
        (ColumnResolver { preview, context }, schema.label.or(schema.output).is_none() && context.requires_labels());
    let output = resolver.find_column(Role::Output).ok().flatten().filter(|_| is_unlabelled && context.kind.is_none());
    let mut unused =
        (0..preview.width()).filter(|column| is_unlabelled && !used.iter().any(|used| used.contains(column)));
    let notes = [
        Some(match schema.time.is_empty() {
            true => DatasetNote::UnsortedLogColumns { case, activity },
            false => DatasetNote::LogColumns { case, activity, order },
        }),
        schema.tie.map(|column| DatasetNote::TieColumn { column: describe(column) }),
        schema.output.map(|column| DatasetNote::OutputColumn { column: describe(column) }),
        output.map(|column| DatasetNote::UnusedOutputColumn { column: describe(column) }),
        unused
            .find(|&column| resolver.has_labels(column))
            .map(|column| DatasetNote::UnusedLabelColumn { column: describe(column) }),
    ];
    notes.into_iter().flatten()
}
