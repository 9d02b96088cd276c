//! The options that locate a sample and specify how to read it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use dfalearn::format::{
    Clutter, Columns, DateOrder, Input, Quotes, SampleFormat, SampleOptions, Ties, parse_examples, parse_split,
    read_any_sample,
};
use dfalearn::sample::{AnySample, Conflicts};
use dfalearn::{Alphabet, Control, Model, ModelKind, Result, Sample, Split};

use crate::alphabet::{self, parse_alphabet};
use crate::options::choice;
use crate::terminal::exit_on_stop;

pub const HEADING: &str = "Reading words";

/// How to find the words in a file.
#[derive(Args, Default, PartialEq)]
pub struct WordOptions {
    /// The format of the words [default: by extension, or else by content]
    #[arg(long, help_heading = HEADING, value_parser = choice::<SampleFormat>(SampleFormat::NAMES))]
    format: Option<SampleFormat>,
    /// What separates a word's symbols: space, comma, tab, any other text, or characters [default: as
    /// the model splits words, or else characters]
    #[arg(long, help_heading = HEADING, value_name = "SEPARATOR", num_args = 0..=1, default_missing_value = "space")]
    #[arg(value_parser = parse_separator)]
    split: Option<Split>,
    /// The column of words, by name or by number from 1
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    word_column: Option<String>,
    /// The column of labels, or none to treat every word or case as positive
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    label_column: Option<String>,
    /// In an event log, the column that names each event's case
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    case_column: Option<String>,
    /// In a raw text log, a regular expression whose first group is each line's case [default: the model's, or inferred]
    #[arg(long, help_heading = HEADING, value_name = "REGEX", allow_hyphen_values = true)]
    case_pattern: Option<String>,
    /// In a log, end a case once it has been idle this long, such as 90s, 5m, 2h or 1d; classify then reports it at once
    /// [default: the model's, or none]
    #[arg(long, help_heading = HEADING, value_name = "DURATION", value_parser = parse_duration)]
    case_timeout: Option<Duration>,
    /// In an event log, the column of symbols
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    activity_column: Option<String>,
    /// In an event log, the column that orders a case's events, or none for the order of the file
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    time_column: Option<String>,
    /// In an event log, the column of numbers or times that orders events with the same time, or none [default: a
    /// column of integers named seq or step]
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    tie_column: Option<String>,
    /// In an event log, the column with the end of each event's span, or none [default: the counterpart of a start time]
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    end_time_column: Option<String>,
    /// In an event log, the column of each event's output, for a Mealy machine
    #[arg(long, help_heading = HEADING, value_name = "COLUMN")]
    output_column: Option<String>,
    /// How to read a date such as 01/02/2024 [default: inferred from the log's other dates]
    #[arg(long, help_heading = HEADING, value_name = "ORDER", value_parser = choice::<DateOrder>(DateOrder::NAMES))]
    date_order: Option<DateOrder>,
    /// The format of a log's times, as for strptime ("%d-%m-%Y %H.%M"), or number [default: the standard format that matches them all]
    #[arg(long, help_heading = HEADING, value_name = "FORMAT")]
    time_format: Option<String>,
    /// The order of events with the same time [default: file, if the rows go from oldest to newest]
    #[arg(long, help_heading = HEADING, value_name = "ORDER", value_parser = choice::<Ties>(Ties::NAMES))]
    ties: Option<Ties>,
    /// The source of an event's symbol: a classifier of the XES log, or keys or columns, as in "concept:name lifecycle:transition"
    #[arg(long, help_heading = HEADING, conflicts_with = "activity_column")]
    classifier: Option<String>,
    /// The encoding of the text, such as windows-1252 or shift_jis [default: UTF-8]
    #[arg(long, help_heading = HEADING, value_name = "LABEL")]
    encoding: Option<String>,
    /// In a table, let quoted cells span lines that look like rows, or read quotes as plain text
    #[arg(long, help_heading = HEADING, value_name = "RULE", value_parser = choice::<Quotes>(Quotes::NAMES))]
    quotes: Option<Quotes>,
    /// Keep or drop text that may not be data: spaces around words, blanks, comments, missing values, rounded numbers, units and totals
    /// [default: fail if it could be data]
    #[arg(long, help_heading = HEADING, value_name = "RULE", value_parser = choice::<Clutter>(Clutter::NAMES))]
    clutter: Option<Clutter>,
    /// The sheet of a workbook, by name or by number from 1 [default: the first]
    #[arg(long, help_heading = HEADING)]
    sheet: Option<String>,
    /// A label that means positive, instead of 1, true, yes, + and accept (repeatable)
    #[arg(long, help_heading = HEADING, value_name = "LABEL", allow_negative_numbers = true)]
    positive_label: Vec<String>,
    /// A label that means negative, where there are more than two labels (repeatable)
    #[arg(long, help_heading = HEADING, value_name = "LABEL", allow_negative_numbers = true)]
    negative_label: Vec<String>,
}

impl WordOptions {
    pub fn options(&self) -> SampleOptions {
        SampleOptions {
            format: self.format,
            split: self.split.clone(),
            positive_labels: self.positive_label.clone(),
            negative_labels: self.negative_label.clone(),
            columns: Columns {
                word: self.word_column.clone(),
                label: self.label_column.clone(),
                case: self.case_column.clone(),
                activity: self.activity_column.clone(),
                time: self.time_column.clone(),
                end_time: self.end_time_column.clone(),
                tie: self.tie_column.clone(),
                output: self.output_column.clone(),
            },
            case_pattern: self.case_pattern.clone(),
            case_timeout: self.case_timeout,
            date_order: self.date_order,
            time_format: self.time_format.clone(),
            ties: self.ties,
            classifier: self.classifier.clone(),
            encoding: self.encoding.clone(),
            quotes: self.quotes,
            clutter: self.clutter,
            sheet: self.sheet.clone(),
            ..SampleOptions::default()
        }
    }
}

/// Parses a positive number with the unit `ms`, `s`, `m`, `min`, `h` or `d`. With no unit it is in seconds.
fn parse_duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let units = [("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0), ("", 1.0)];
    let parse = |(unit, seconds): (_, f64)| Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * seconds);
    let duration = units.into_iter().find_map(parse).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a positive duration, such as 90s, 5m, 2h or 1d")
}

/// `--split` may have no value, and must not then consume the next file as its separator.
fn parse_separator(text: &str) -> std::result::Result<Split, &'static str> {
    match parse_split(text) {
        Split::Separator(separator) if separator == text && text.len() > 1 && Path::new(text).is_file() => {
            Err("this is a file: put the separator first, as in --split space")
        }
        split => Ok(split),
    }
}

/// How to read words and their labels.
#[derive(Args)]
struct LabelledOptions {
    /// What to do with a word that has both labels [default: refuse, or majority with learn --noise; score counts every row]
    #[arg(long, help_heading = HEADING, value_parser = choice::<Conflicts>(Conflicts::NAMES))]
    conflicts: Option<Conflicts>,
    #[command(flatten)]
    words: WordOptions,
}

impl LabelledOptions {
    fn build_options(&self, alphabet: Option<&Alphabet>) -> SampleOptions {
        let conflicts = self.conflicts.unwrap_or_default();
        SampleOptions { alphabet: alphabet.cloned(), conflicts, ..self.words.options() }
    }
}

/// A sample that a command needs.
#[derive(Args)]
pub struct SampleInput {
    /// Labelled words or an event log (raw text, CSV, TSV, Excel, JSON Lines, XES, Abbadingo, PAutomaC or STAMINA,
    /// gzipped or not), or - for standard input
    #[arg(required_unless_present_any = ["positive", "negative"])]
    sample: Option<PathBuf>,
    /// Positive words, one on each line; a blank line among them is the empty word (repeatable)
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    positive: Vec<PathBuf>,
    /// Negative words, likewise
    #[arg(long, help_heading = HEADING, value_name = "FILE")]
    negative: Vec<PathBuf>,
    #[arg(long, help_heading = HEADING, value_parser = parse_alphabet)]
    #[arg(help = format!("{} [default: those in the words]", alphabet::HELP))]
    alphabet: Option<Alphabet>,
    #[command(flatten)]
    reading: LabelledOptions,
}

impl SampleInput {
    /// The files that will be read.
    pub fn paths(&self) -> Vec<&Path> {
        self.files().into_iter().map(|file| file.0).collect()
    }

    /// Reads words whose labels may be `noisy`, for a model of this kind, or else of the kind inferred from the file.
    pub fn read(&self, kind: Option<ModelKind>, noisy: bool, control: &Control) -> Result<AnySample> {
        let conflicts = self.reading.conflicts.unwrap_or(Conflicts::default_for(noisy));
        let options = SampleOptions { conflicts, ..self.reading.build_options(self.alphabet.as_ref()) };
        exit_on_stop(control, || read_any_sample(&self.files(), kind, &options, control))
    }

    /// Reads words to score `model` on, which split as its words do.
    pub fn read_for(&self, model: &Model, control: &Control) -> Result<AnySample> {
        let split_like = Some(model.alphabet().clone());
        let conflicts = self.reading.conflicts.unwrap_or(Conflicts::default_for(true));
        let options = SampleOptions {
            split_like,
            conflicts,
            for_scoring: true,
            ..self.reading.build_options(self.alphabet.as_ref())
        };
        read_any_sample(&self.files(), Some(model.kind()), &options, control)
    }

    fn files(&self) -> Vec<(&Path, Option<bool>)> {
        let groups = [(self.sample.as_slice(), None), (&self.positive, Some(true)), (&self.negative, Some(false))];
        groups.into_iter().flat_map(|(paths, label)| paths.iter().map(move |path| (path.as_path(), label))).collect()
    }
}

/// A sample that a command may be given.
#[derive(Args)]
pub struct Examples {
    /// Words to start from: accepted ones, one on each line, or labelled ones in any format that `learn` reads
    #[arg(long, value_name = "FILE")]
    examples: Option<PathBuf>,
    #[command(flatten)]
    reading: LabelledOptions,
}

impl Examples {
    /// The file that will be read, if there is one.
    pub fn path(&self) -> Option<&Path> {
        self.examples.as_deref()
    }

    /// Reads recorded runs with the same options. They are only hints, so two outputs for one history are no error.
    pub fn read_traces(&self, path: &Path, control: &Control) -> Result<AnySample> {
        let options = SampleOptions { conflicts: Conflicts::Majority, ..self.reading.build_options(None) };
        exit_on_stop(control, || read_any_sample(&[(path, None)], Some(ModelKind::Mealy), &options, control))
    }

    /// Reads the file, if there is one: over `alphabet` and with its split, if it is given.
    pub fn read(&self, alphabet: Option<&Alphabet>, control: &Control) -> Result<Option<Sample>> {
        let read = |path| parse_examples(Input::open(path, control)?, &self.reading.build_options(alphabet), control);
        self.path().map(|path| exit_on_stop(control, || read(path))).transpose()
    }
}
