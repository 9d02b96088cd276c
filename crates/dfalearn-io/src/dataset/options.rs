//! The options for reading a file of words.

use std::time::Duration;

use dfalearn_core::sample::Conflicts;
use dfalearn_core::{Alphabet, Error, Result, Split};

dfalearn_core::diagnostics! {
    /// Why the value of a reading option is invalid.
    pub enum SampleOptionError {
        EmptySeparator => "the separator is empty";
    }
}

dfalearn_core::named_enum! {
    /// A file format for words.
    pub enum SampleFormat as "sample format" {
        /// A header `WORDS SYMBOLS`, then rows `LABEL LENGTH SYMBOL…`.
        Abbadingo = "abbadingo",
        /// As Abbadingo, but `:ATTRIBUTES` and `/DATA` after a symbol are no part of it.
        FlexFringe = "flexfringe",
        /// PAutomaC's and SPiCe's: a header `WORDS SYMBOLS`, then rows `LENGTH SYMBOL…`, all positive.
        Pautomac = "pautomac",
        /// Rows `LABEL SYMBOL…`, with the label `+`, `-` or `?`.
        Stamina = "stamina",
        /// A table of words or of events, with commas, semicolons, tabs or bars between cells.
        Csv = "csv",
        /// A table with tabs between cells.
        Tsv = "tsv",
        /// A table with one symbol in each cell, and the label last.
        Wide = "wide",
        /// One JSON object on each line, which is a word or an event.
        JsonLines = "jsonl",
        /// An event log in XML.
        Xes = "xes",
        /// One word on each line, with no label. A blank line before the last word is the empty word.
        List = "list",
        /// A raw text log, with one event on each line.
        RawLog = "log",
    }
}

impl SampleFormat {
    /// Returns the format that the lower-case `extension` denotes, if any.
    pub fn of_extension(extension: &str) -> Option<Self> {
        match extension {
            "tab" => Some(SampleFormat::Tsv),
            "ndjson" => Some(SampleFormat::JsonLines),
            // Tables and lists have this extension too.
            "log" => None,
            other => other.parse().ok(),
        }
    }
}

dfalearn_core::named_enum! {
    /// How to read a date such as `01/02/2024`.
    pub enum DateOrder as "order of dates" {
        /// As the first of February.
        DayFirst = "day-first",
        /// As the second of January.
        MonthFirst = "month-first",
    }
}

dfalearn_core::named_enum! {
    /// The order of a case's events that have the same time.
    pub enum Ties as "order of ties" {
        /// As in the file.
        File = "file",
        /// The last in the file first, as suits a log that lists the newest event first.
        Reversed = "reversed",
    }
}

dfalearn_core::named_enum! {
    /// The meaning of a quote in a table.
    pub enum Quotes as "rule for quotes" {
        /// It opens a cell, even one that spans lines that look like rows.
        Multiline = "multiline",
        /// It is plain text, and so is an apostrophe before a formula.
        None = "none",
    }
}

dfalearn_core::named_enum! {
    /// The treatment of text that may not be data: white space around a word, a blank line, a comment, a missing
    /// value, or a row of units or totals.
    pub enum Clutter as "rule for clutter" {
        /// Read every line and cell verbatim.
        Keep = "keep",
        /// Omit the ambiguous lines, and count them.
        Drop = "drop",
    }
}

/// The columns to read, if their names are not conventional. Each is a name or a number from 1.
/// They also name keys in JSON Lines and attributes in XES.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Columns {
    /// The word.
    pub word: Option<String>,
    /// The label of the word or case; with `none`, all are positive.
    pub label: Option<String>,
    /// The case that an event belongs to.
    pub case: Option<String>,
    /// An event's symbol.
    pub activity: Option<String>,
    /// What orders a case's events; `none` keeps the order of the file.
    pub time: Option<String>,
    /// The end of an event's span, whose start is `time`; with `none`, events have no span.
    pub end_time: Option<String>,
    /// A number or time that orders events with the same `time`; with `none`, no column does.
    pub tie: Option<String>,
    /// An event's output, or a word's outputs; with `none`, any are ignored.
    pub output: Option<String>,
}

/// How to read a file of words. An option that does not apply to the file is an error.
#[derive(Clone, Debug, Default)]
pub struct SampleOptions {
    /// The symbols and their order, instead of those found in the words.
    pub alphabet: Option<Alphabet>,
    /// What to do with a word that has both labels.
    pub conflicts: Conflicts,
    /// See [`SampleBuilder::for_scoring`](dfalearn_core::sample::SampleBuilder::for_scoring).
    pub for_scoring: bool,
    /// The format, instead of the one that the extension or the content shows.
    pub format: Option<SampleFormat>,
    /// How text splits into symbols. Failing this it splits as for [`Self::split_like`], then as for
    /// [`Self::alphabet`], and then into characters.
    pub split: Option<Split>,
    /// The alphabet of a model that the words are intended for. They may hold symbols that it lacks.
    pub split_like: Option<Alphabet>,
    /// The labels that mean positive, instead of the standard ones.
    pub positive_labels: Vec<String>,
    /// The labels that mean negative, instead of the standard ones.
    pub negative_labels: Vec<String>,
    /// The columns to read.
    pub columns: Columns,
    /// A regular expression whose first group is the case of a line in a raw log, instead of the inferred key.
    pub case_pattern: Option<String>,
    /// An event that follows the previous one of its case by more than this starts a new case.
    pub case_timeout: Option<Duration>,
    /// How to read dates that could be either day first or month first.
    pub date_order: Option<DateOrder>,
    /// The format of a log's times, as for `strptime`, or `number`.
    pub time_format: Option<String>,
    /// The order of events with the same time. By default it is the file's, unless the file is not in order of time.
    pub ties: Option<Ties>,
    /// The source of an event's symbol: the name of a classifier in an XES log, or keys or columns between spaces.
    pub classifier: Option<String>,
    /// The label of the text's encoding, such as `windows-1252`, instead of UTF-8.
    pub encoding: Option<String>,
    /// What quotes in a table mean.
    pub quotes: Option<Quotes>,
    /// What to do with clutter. By default it is dropped, or refused if it could be data.
    pub clutter: Option<Clutter>,
    /// The sheet of a workbook, by name or by number from 1, instead of the first.
    pub sheet: Option<String>,
}

/// Returns the keys of `classifier`, which XES separates with spaces and may quote.
pub(crate) fn parse_classifier(classifier: &str) -> Vec<String> {
    shlex::split(classifier).filter(|keys| !keys.is_empty()).unwrap_or_else(|| vec![classifier.to_owned()])
}

/// Returns the classifier with these `keys`.
pub(crate) fn format_classifier(keys: impl Iterator<Item: AsRef<str>>) -> String {
    let quote_key = |key: &str| if key.contains(' ') { format!("'{key}'") } else { key.to_owned() };
    keys.map(|key| quote_key(key.as_ref().trim())).collect::<Vec<_>>().join(" ")
}

impl SampleOptions {
    pub(crate) fn parse_classifier_keys(&self) -> Option<Vec<String>> {
        self.classifier.as_deref().map(parse_classifier)
    }

    /// Returns an alphabet that splits text as the readers do under these options.
    ///
    /// # Errors
    /// Fails if the separator is empty.
    pub fn splitter(&self) -> Result<Alphabet> {
        self.build_explicit_tokenizer()?.map_or_else(|| build_tokenizer(Split::Characters), Ok)
    }

    /// Returns an alphabet that splits text, if these options specify a split.
    pub(crate) fn build_explicit_tokenizer(&self) -> Result<Option<Alphabet>> {
        match &self.split {
            Some(Split::Unstated) | None => Ok(self.split_like.clone().or_else(|| self.alphabet.clone())),
            Some(split) => build_tokenizer(split.clone()).map(Some),
        }
    }
}

/// Returns an empty alphabet that splits text by `split`.
fn build_tokenizer(split: Split) -> Result<Alphabet> {
    if split == Split::Separator(String::new()) {
        return Err(Error::input(SampleOptionError::EmptySeparator));
    }
    Ok(Alphabet::numbered(0)?.with_split(split))
}

/// Parses a split: `characters`, `space`, `comma`, `semicolon`, `tab`, or the separator itself.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::{Split, format::parse_split};
///
/// assert_eq!(parse_split(" "), Split::Whitespace);
/// assert_eq!(parse_split("->"), Split::Separator("->".into()));
/// ```
pub fn parse_split(text: &str) -> Split {
    match text.to_lowercase().as_str() {
        "" | "characters" | "character" | "chars" | "char" => Split::Characters,
        " " | "space" | "spaces" | "whitespace" | "tokens" | "words" => Split::Whitespace,
        "comma" => Split::Separator(",".into()),
        "semicolon" => Split::Separator(";".into()),
        "tab" | "\\t" => Split::Separator("\t".into()),
        _ => Split::Separator(text.into()),
    }
}
