//! The state that the readers of all formats share.

use dfalearn_core::message::Message;
use dfalearn_core::{Alphabet, Error, ModelKind, Result, Split, Symbol};

use super::applicability::{InputKind, OptionTracker, RecordKind};
use super::csv::unescape_formula;
use super::encoder::WordEncoder;
use super::error::{ClutterKind, DatasetError, LabelError, TableError};
use super::label::{LabelParser, parse_standard_label};
use super::note::DatasetNote;
use super::options::{Clutter, Quotes, SampleFormat, SampleOptions};
use super::role::Role;
use super::settings::ReaderSettings;
use super::sink::Sink;

/// How the labels of a file are used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LabelPolicy {
    Required,
    /// Every word has this label, which the file may omit.
    Constant(bool),
    /// A file with no labels at all holds positive words.
    Optional,
    Ignored,
}

impl LabelPolicy {
    /// Returns the policy for training a model of `kind`. Models with counts need no labels.
    pub(crate) fn for_kind(kind: Option<ModelKind>) -> Self {
        if kind.is_some_and(ModelKind::has_counts) { LabelPolicy::Optional } else { LabelPolicy::Required }
    }
}

/// A word's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    /// Whether the word is positive.
    Binary(bool),
    /// One of a Moore machine's outputs.
    Class(Symbol),
}

/// The state of reading one file.
pub(crate) struct ReadContext<'a> {
    pub(crate) encoder: WordEncoder<'a>,
    pub(crate) options: &'a SampleOptions,
    /// The kind of model that the words are for, or `None` until the file determines it.
    pub(crate) kind: Option<ModelKind>,
    pub(crate) label_policy: LabelPolicy,
    pub(crate) label_parser: LabelParser,
    pub(crate) clutter: Option<Clutter>,
    pub(crate) is_workbook: bool,
    pub(crate) notes: Vec<Message>,
    pub(crate) word_count: u64,
    pub(crate) has_explicit_split: bool,
    /// How the model's log or an earlier input was read. A reader of logs updates it.
    pub(crate) settings: ReaderSettings,
    option_tracker: &'a mut OptionTracker,
    /// An alphabet that is used only to split text.
    tokenizer: Alphabet,
    has_split_text: bool,
    first_unescaped_line: Option<u64>,
    /// The first line that [`Clutter::Drop`] omitted, and the number of such lines.
    dropped_lines: Option<(u64, u64)>,
}

impl<'a> ReadContext<'a> {
    pub(crate) fn new(
        sink: &'a mut dyn Sink,
        options: &'a SampleOptions,
        option_tracker: &'a mut OptionTracker,
        kind: Option<ModelKind>,
        label_policy: LabelPolicy,
    ) -> Result<Self> {
        // The traces of both kinds are written alike.
        let kind = kind.map(|kind| if kind == ModelKind::StochasticMealy { ModelKind::Mealy } else { kind });
        let has_outputs = matches!(kind, Some(ModelKind::Mealy | ModelKind::Moore));
        let label_parser = LabelParser::new(&options.positive_labels, &options.negative_labels);
        if has_outputs && label_policy != LabelPolicy::Ignored && label_parser.is_custom()
            || kind == Some(ModelKind::Mealy) && matches!(label_policy, LabelPolicy::Constant(_))
        {
            return Err(Error::input(LabelError::NotBinary { kind: kind.unwrap_or_default() }));
        }
        let is_all_positive = Role::Label.is_disabled(&options.columns)
            && matches!(label_policy, LabelPolicy::Required | LabelPolicy::Optional)
            && !has_outputs;
        // A script that classifies arbitrary words needs one result for each unmodified line.
        let is_exact = label_policy == LabelPolicy::Ignored && options.format == Some(SampleFormat::List);
        Ok(ReadContext {
            encoder: WordEncoder::new(sink),
            options,
            kind,
            label_policy: if is_all_positive { LabelPolicy::Constant(true) } else { label_policy },
            label_parser,
            clutter: options.clutter.or(is_exact.then_some(Clutter::Keep)),
            is_workbook: false,
            notes: Vec::new(),
            word_count: 0,
            has_explicit_split: options.build_explicit_tokenizer()?.is_some(),
            settings: ReaderSettings::from_options(options)?,
            option_tracker,
            tokenizer: options.splitter()?,
            has_split_text: false,
            first_unescaped_line: None,
            dropped_lines: None,
        })
    }

    /// Fails if an option does not apply. Each reader calls this once, before its first record.
    pub(crate) fn check_options(&mut self, format: SampleFormat, records: RecordKind) -> Result<()> {
        let (is_workbook, stores_split) = (self.is_workbook, self.label_policy != LabelPolicy::Ignored);
        self.option_tracker.check_input(InputKind { format, records, is_workbook, stores_split }, self.options)
    }

    pub(crate) fn add_note(&mut self, note: DatasetNote) {
        self.notes.push(note.into());
    }

    /// Splits text at white space, unless the options specify a split.
    pub(crate) fn expect_tokens(&mut self) {
        if !self.has_explicit_split {
            self.tokenizer = self.tokenizer.clone().with_split(Split::Whitespace);
        }
    }

    /// Declares that the file has labels, so that a word without one is not read as positive.
    #[inline]
    pub(crate) fn expect_labels(&mut self) {
        if self.label_policy == LabelPolicy::Optional {
            self.label_policy = LabelPolicy::Required;
        }
    }

    /// Declares, before its first word, that the file has outputs. Returns true if they must be read.
    pub(crate) fn expect_outputs(&mut self) -> Result<bool> {
        match self.kind {
            _ if !self.requires_labels() => return Ok(false),
            Some(ModelKind::Mealy | ModelKind::Moore) => {}
            None if !self.label_parser.is_custom() => {
                self.encoder.sink.expect_traces();
                self.kind = Some(ModelKind::Mealy);
            }
            _ => return Err(dfalearn_core::sample::has_outputs()),
        }
        Ok(true)
    }

    #[inline]
    pub(crate) fn requires_labels(&self) -> bool {
        self.label_policy == LabelPolicy::Required
    }

    /// Returns true if the words train or score a model of `kind`.
    #[inline]
    pub(crate) fn targets(&self, kind: ModelKind) -> bool {
        self.kind == Some(kind) && self.requires_labels()
    }

    /// Records the `name` of the label column, which selects the error for an unknown label.
    pub(crate) fn set_label_name(&mut self, name: Option<&str>) {
        let rank = name.and_then(|name| Role::Output.rank_name(name, &self.options.columns));
        self.label_parser.may_be_outputs = rank.is_some();
    }

    #[inline]
    pub(crate) fn keeps_clutter(&self) -> bool {
        self.clutter == Some(Clutter::Keep)
    }

    /// Returns true if `count` ambiguous lines from `line` on must be omitted. Fails unless the options decide it.
    #[cold]
    pub(crate) fn should_drop(&mut self, kind: ClutterKind, line: u64, count: u64) -> Result<bool> {
        let clutter = self.clutter.ok_or_else(|| Error::input(TableError::AmbiguousClutter { kind }).at_line(line))?;
        if clutter == Clutter::Drop {
            let (first_line, total) = self.dropped_lines.unwrap_or((line, 0));
            self.dropped_lines = Some((first_line.min(line), total + count));
        }
        Ok(clutter == Clutter::Drop)
    }

    /// Removes from `cell` the escape that stops a spreadsheet from evaluating it.
    #[inline]
    pub(crate) fn unescape_cell<'c>(&mut self, cell: &'c str, line: u64) -> &'c str {
        match unescape_formula(cell) {
            Some(text) if self.options.quotes != Some(Quotes::None) && !self.keeps_clutter() => {
                self.first_unescaped_line.get_or_insert(line);
                text
            }
            _ => cell,
        }
    }

    /// Splits `text` into the symbols of the next word.
    #[inline]
    pub(crate) fn encode_word(&mut self, text: &str) {
        self.has_split_text = true;
        self.encoder.encode_text(text, &self.tokenizer);
    }

    /// Splits `text` into the outputs of the next word.
    pub(crate) fn encode_outputs(&mut self, text: &str) {
        self.tokenizer.for_each_name(text, |name| self.encoder.push_output(name));
    }

    /// Returns true if each space in a text would become a symbol.
    pub(crate) fn encodes_spaces(&self) -> bool {
        self.tokenizer.separator().is_empty() && !self.tokenizer.parse(" ").is_ok_and(|word| word.is_empty())
    }

    /// Returns true if `text` is a word over the specified alphabet, or over that of the model.
    pub(crate) fn is_known_word(&self, text: &str) -> bool {
        let Some(alphabet) = self.options.split_like.as_ref().or(self.options.alphabet.as_ref()) else { return false };
        let mut is_known = true;
        self.tokenizer.for_each_name(text, |name| is_known &= alphabet.symbol(name).is_some());
        is_known
    }

    pub(crate) fn is_label(&self, cell: &str) -> bool {
        // With a decimal comma, `1,0` could also be two cells.
        parse_standard_label(cell).is_some() && !cell.contains(',')
            || self.label_parser.is_custom() && self.label_parser.look_up(cell).is_some()
    }

    /// Parses `text` as a label. Returns `None` if labels are not used.
    #[inline]
    pub(crate) fn parse_label(&mut self, text: &str) -> Result<Option<Label>> {
        if self.label_policy == LabelPolicy::Ignored || self.targets(ModelKind::Mealy) {
            Ok(None)
        } else if self.targets(ModelKind::Moore) && !text.trim().is_empty() {
            Ok(Some(Label::Class(self.encoder.sink.output(text.trim()))))
        } else {
            self.label_parser.parse(text).map(|label| Some(Label::Binary(label)))
        }
    }

    /// Passes the encoded word to the sink.
    #[inline]
    pub(crate) fn emit_word(&mut self, label: Option<Label>, line: u64) -> Result<()> {
        let label = match label {
            _ if self.targets(ModelKind::Mealy) => return Err(Error::input(DatasetError::NoOutputs)),
            Some(Label::Class(output)) => {
                self.encoder.outputs.push(output);
                return self.emit_trace(line);
            }
            Some(Label::Binary(label)) => Some(label),
            None => None,
        };
        self.word_count += 1;
        match self.label_policy {
            LabelPolicy::Constant(constant) if label == Some(!constant) => {
                let (expected, actual) = if constant { ("positive", "negative") } else { ("negative", "positive") };
                Err(Error::input(LabelError::ContradictsFile { actual, expected }))
            }
            LabelPolicy::Constant(constant) => self.encoder.emit_word(Some(constant), line),
            LabelPolicy::Optional => self.encoder.emit_word(Some(true), line),
            LabelPolicy::Required | LabelPolicy::Ignored => self.encoder.emit_word(label, line),
        }
    }

    /// Passes the encoded word and its outputs to the sink.
    #[inline]
    pub(crate) fn emit_trace(&mut self, line: u64) -> Result<()> {
        self.word_count += 1;
        self.encoder.emit_trace(line)
    }

    /// As [`Self::emit_trace`], for text: the error for unequal lengths suggests another split.
    pub(crate) fn emit_split_trace(&mut self, line: u64) -> Result<()> {
        let lengths_differ = self.encoder.word.len() != self.encoder.outputs.len();
        self.emit_trace(line).map_err(|error| match error {
            Error::Input { message, .. } if lengths_differ => {
                Error::input(DatasetError::UnsplitTrace { cause: message })
            }
            other => other,
        })
    }

    /// Returns the notes, and the split that a model should store, if there is one.
    pub(crate) fn finish(mut self) -> (Vec<Message>, Option<Split>) {
        let has_default_split = self.has_split_text && !self.has_explicit_split;
        let has_spaces = has_default_split && self.tokenizer.separator().is_empty() && self.encoder.has_symbol(b' ');
        let split_note =
            if self.encoder.has_symbol(b',') { DatasetNote::CommasAreSymbols } else { DatasetNote::SpacesAreSymbols };
        let notes = [
            self.dropped_lines.map(|(line, count)| DatasetNote::DroppedClutter { count, line }),
            has_spaces.then_some(split_note),
            self.first_unescaped_line.map(|line| DatasetNote::UnescapedFormula { line }),
        ];
        self.notes.extend(notes.into_iter().flatten().map(Message::from));
        (self.notes, (self.has_split_text || self.has_explicit_split).then(|| self.tokenizer.split().clone()))
    }
}
