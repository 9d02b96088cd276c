//! Which reading options apply to which input. An option that applies to none of the inputs is an error.

use dfalearn_core::message::option;
use dfalearn_core::{Error, Result};

use super::options::{SampleFormat, SampleOptions};
use super::role::Role;

/// What each record of an input represents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Word,
    /// An event of a log that keeps the order of the file.
    Event,
    /// An event of a log that is sorted by time.
    TimedEvent,
}

/// The properties of an input that determine which options apply.
#[derive(Clone, Copy)]
pub(crate) struct InputKind {
    pub(crate) format: SampleFormat,
    pub(crate) records: RecordKind,
    pub(crate) is_workbook: bool,
    /// Whether the result stores the split, which then applies even if no text is split.
    pub(crate) stores_split: bool,
}

impl InputKind {
    /// Returns the names of the specified `options` that have no effect on this input.
    fn find_inapplicable(self, options: &SampleOptions) -> Vec<&'static str> {
        use SampleFormat::{Csv, JsonLines, List, Pautomac, RawLog, Tsv, Wide, Xes};
        let (InputKind { format, records, is_workbook, stores_split }, columns) = (self, &options.columns);
        let (is_log, is_sorted) = (records != RecordKind::Word, records == RecordKind::TimedEvent);
        let (is_table, has_columns) = (matches!(format, Csv | Tsv | Wide), matches!(format, Csv | Tsv | JsonLines));
        let has_text = format == List || has_columns && !is_log;
        let (has_label_field, is_all_positive) =
            (has_columns || matches!(format, Wide | Xes), Role::Label.is_disabled(columns));
        let has_event_fields = is_log && format != RawLog;
        // Each row is an option's name, whether it is specified, and whether it applies.
        let rules = [
            ("format", options.format.is_some(), !is_workbook || matches!(options.format, Some(Csv | Wide))),
            ("sheet", options.sheet.is_some(), is_workbook),
            ("encoding", options.encoding.is_some(), !is_workbook),
            ("quotes", options.quotes.is_some(), is_table && !is_workbook),
            ("clutter", options.clutter.is_some(), is_table || format == List || format == JsonLines && is_log),
            ("split", options.split.is_some(), has_text || stores_split),
            ("word_column", columns.word.is_some(), has_columns && !is_log),
            (
                "label_column",
                columns.label.is_some(),
                has_label_field || is_all_positive && matches!(format, List | Pautomac | RawLog),
            ),
            ("positive_label", !options.positive_labels.is_empty(), has_label_field && !is_all_positive),
            ("negative_label", !options.negative_labels.is_empty(), has_label_field && !is_all_positive),
            ("output_column", columns.output.is_some(), has_columns || format == Xes),
            ("case_pattern", options.case_pattern.is_some(), format == RawLog),
            ("case_timeout", options.case_timeout.is_some(), is_log),
            ("case_column", columns.case.is_some(), has_event_fields),
            ("activity_column", columns.activity.is_some(), has_event_fields && options.classifier.is_none()),
            ("classifier", options.classifier.is_some(), has_event_fields),
            ("time_column", columns.time.is_some(), has_event_fields),
            ("time_format", options.time_format.is_some(), is_sorted),
            ("date_order", options.date_order.is_some(), is_sorted && options.time_format.is_none()),
            ("ties", options.ties.is_some(), is_sorted),
            ("tie_column", columns.tie.is_some(), is_sorted),
            ("end_time_column", columns.end_time.is_some(), is_sorted),
        ];
        rules.into_iter().filter(|&(_, is_specified, applies)| is_specified && !applies).map(|rule| rule.0).collect()
    }

    /// Returns the noun phrase for this input in the error for the option called `name`.
    fn describe(self, name: &str, options: &SampleOptions) -> String {
        let is_log = self.records != RecordKind::Word;
        let format = if self.is_workbook { "xlsx" } else { self.format.name() };
        match name {
            _ if self.format == SampleFormat::RawLog => "a raw text log".into(),
            "positive_label" | "negative_label" if Role::Label.is_disabled(&options.columns) => {
                "unlabelled words".into()
            }
            "activity_column" if is_log => "a log with a classifier".into(),
            "date_order" if self.records == RecordKind::TimedEvent => "times with a specified format".into(),
            "time_format" | "date_order" | "ties" | "tie_column" | "end_time_column" if is_log => {
                "a log that is not sorted by time".into()
            }
            _ => format!("{} in the {format} format", if is_log { "an event log" } else { "words" }),
        }
    }
}

/// Tracks the options that have applied to none of the inputs so far.
pub(crate) struct OptionTracker {
    remaining_inputs: usize,
    unused: Option<Vec<&'static str>>,
}

impl OptionTracker {
    pub(crate) fn new(input_count: usize) -> Self {
        OptionTracker { remaining_inputs: input_count, unused: None }
    }

    /// Records the kind of the next input. At the last input, fails if an option has applied to none.
    pub(crate) fn check_input(&mut self, input: InputKind, options: &SampleOptions) -> Result<()> {
        let mut unused = input.find_inapplicable(options);
        unused.retain(|name| self.unused.as_ref().is_none_or(|previous| previous.contains(name)));
        self.remaining_inputs -= 1;
        match self.unused.insert(unused).first() {
            Some(&name) if self.remaining_inputs == 0 => {
                Err(Error::inapplicable(option(name), input.describe(name, options)))
            }
            _ => Ok(()),
        }
    }
}
