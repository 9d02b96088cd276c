//! Collects rows, and resolves their alphabet, repeats and conflicts.

use super::conflict::{Conflict, Conflicts, first_row, get_word_at, prune};
use super::confusables::find_confusables;
use super::origin::{RowOrigin, RowOrigins};
use super::row_order::{MAX_ORDERED_LENGTH, OrderedSubsample};
use super::sort::{Row, Rows};
use super::timed::TimedRows;
use super::{
    Ending, Example, LabelConflict, Prefix, RowLocation, Sample, SampleError, SampleNote, WordCursor, WordSink,
};
use crate::alphabet::{AlphabetError, Interner};
use crate::automaton::EventDurations;
use crate::{Alphabet, Control, Error, Message, Result, Split, Symbol, Word, limits};

/// How many conflicts an error lists.
const MAX_LISTED_CONFLICTS: usize = 3;

/// Builds a [`Sample`] from words in any order.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::sample::SampleBuilder;
///
/// let mut builder = SampleBuilder::new();
/// builder.push_names(["open", "close"], true)?;
/// builder.push_names(["close"], false)?;
/// assert_eq!(builder.build()?.alphabet().names(), ["close", "open"]);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct SampleBuilder {
    /// The alphabet, when it was given and is not to be found in the words.
    fixed_alphabet: Option<Alphabet>,
    split: Split,
    reader_settings: Option<std::sync::Arc<str>>,
    conflicts: Conflicts,
    control: Control,
    interner: Interner,
    rows: Rows,
    ordered_positives: OrderedSubsample<Word>,
    symbol_count: usize,
    /// The number of names that have been checked, and their bytes.
    checked_name_count: usize,
    name_bytes: usize,
    origins: RowOrigins,
    for_scoring: bool,
    unlabelled: u64,
    notes: Vec<Message>,
    buffer: Word,
    pub(super) timed_rows: Option<TimedRows>,
}

impl SampleBuilder {
    /// A builder whose alphabet is the [sorted](Alphabet::sorted) names in its words.
    pub fn new() -> Self {
        Self::default()
    }

    /// A builder over a given alphabet, outside which a symbol is an error.
    pub fn over(alphabet: &Alphabet) -> Self {
        let mut builder = Self::new().with_split(alphabet.split().clone());
        for name in alphabet.names() {
            builder.interner.intern(name);
        }
        builder.fixed_alphabet = Some(alphabet.clone());
        builder
    }

    /// Sets how text splits into symbols, here and in models learned from the sample.
    #[must_use]
    pub fn with_split(mut self, split: Split) -> Self {
        self.split = split;
        self
    }

    /// As [`Self::with_split`], once there are words.
    pub fn set_split(&mut self, split: Split) {
        self.split = split;
    }

    /// Sets the [`Alphabet::reader_settings`] of the sample.
    #[doc(hidden)]
    pub fn set_reader_settings(&mut self, settings: &str) {
        self.reader_settings = Some(settings.into());
    }

    /// Sets what happens to a word with both labels.
    #[must_use]
    pub fn with_conflicts(mut self, conflicts: Conflicts) -> Self {
        self.conflicts = conflicts;
        self
    }

    /// Sets whether the sample is to score a model on. If so, its [mistakes](Sample::mistakes) say where they came
    /// from, and [`Conflicts::Majority`] leaves out no row.
    #[must_use]
    pub fn for_scoring(mut self, for_scoring: bool) -> Self {
        self.for_scoring = for_scoring;
        self
    }

    /// Lets `control` stop the building.
    #[must_use]
    pub fn with_control(mut self, control: &Control) -> Self {
        self.control = control.clone();
        self
    }

    /// Records that the following rows come from the file `name`.
    pub fn begin_file(&mut self, name: &str) {
        self.origins.files.push((self.rows.len(), name.to_owned()));
    }

    /// Records that the next row is the case `name`.
    pub fn begin_case(&mut self, name: &str) {
        if self.for_scoring {
            self.origins.cases.push((self.rows.len(), name.into()));
        }
    }

    /// Adds `note` to the sample's [notes](Sample::notes).
    pub fn note(&mut self, note: impl Into<Message>) {
        self.notes.push(note.into());
    }

    /// Adds a word over the alphabet given to [`Self::over`].
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    pub fn push(&mut self, word: &[Symbol], label: bool) -> Result<()> {
        if word.iter().any(|symbol| symbol.index() >= self.interner.names().len()) {
            return Err(Error::input(SampleError::SymbolOutOfRange));
        }
        self.word(word, Some(label), self.rows.len() as u64 + 1)
    }

    /// Adds the word with these symbols' names.
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    pub fn push_names<S: AsRef<str>>(&mut self, names: impl IntoIterator<Item = S>, label: bool) -> Result<()> {
        self.buffer.extend(names.into_iter().map(|name| self.interner.intern(name.as_ref())));
        self.push_buffer(label)
    }

    /// Adds the word that `text` splits into.
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    pub fn push_text(&mut self, text: &str, label: bool) -> Result<()> {
        let add = |name| self.buffer.push(self.interner.intern(name));
        match &self.fixed_alphabet {
            Some(alphabet) if self.split == Split::Unstated => alphabet.for_each_name(text, add),
            _ => self.split.for_each(text, add),
        }
        self.push_buffer(label)
    }

    fn push_buffer(&mut self, label: bool) -> Result<()> {
        let mut word = std::mem::take(&mut self.buffer);
        let result = self.word(&word, Some(label), self.rows.len() as u64 + 1);
        word.clear();
        self.buffer = word;
        result
    }

    /// Sorts the words into a sample.
    ///
    /// # Errors
    ///
    /// [`SampleError::LabelConflicts`] if a word has both labels, unless [`Conflicts`] resolves that.
    pub fn build(mut self) -> Result<Sample> {
        self.sort(|_, _| {})
    }

    pub(super) fn conflicts(&self) -> Conflicts {
        self.conflicts
    }

    /// As [`Self::build`], and calls `visit` with the node and the rows of each distinct word.
    pub(super) fn sort(&mut self, mut visit: impl FnMut(u32, &[Row])) -> Result<Sample> {
        let names = self.interner.names();
        let split = match (&self.fixed_alphabet, &self.split) {
            (None, Split::Unstated) => split_for(names),
            (_, stated) => stated.clone(),
        };
        let alphabet = self.fixed_alphabet.clone().map_or_else(|| Alphabet::sorted(names), Ok)?.with_split(split);
        let alphabet = alphabet.with_reader_settings(self.reader_settings.clone());
        let order = alphabet.word(names)?;
        let timed_traces = self.timed_rows.take().unwrap_or_default().into_sorted(&order, self.rows.len());
        let ordered_words = std::mem::take(&mut self.ordered_positives).into_rows();
        let to_text = |word: Word| word.iter().map(|symbol| names[symbol.index()].as_str()).collect();
        let ordered_positives = ordered_words.filter(|_| *alphabet.split() == Split::Characters).map(to_text).collect();
        let mut endings = Vec::new();
        let mut conflicts = Vec::new();
        let (mut minority_examples, mut first_rows, mut dropped) = (Vec::new(), Vec::new(), 0);
        let mut prefixes = std::mem::take(&mut self.rows).into_tree(&order, &self.control, |tree, rows| {
            let node = tree.len() as u32 - 1;
            visit(node, rows);
            let positive = rows.iter().filter(|row| row.label()).count() as u32;
            let negative = rows.len() as u32 - positive;
            let ending = Ending { node, count: positive.max(negative), label: positive > negative };
            if positive > 0 && negative > 0 {
                conflicts.push(Conflict::new(node, rows));
                let minority = Ending { node, count: positive.min(negative), label: !ending.label };
                if self.conflicts == Conflicts::Drop || (positive == negative && !self.for_scoring) {
                    dropped += 1;
                    return minority_examples.extend([ending, minority].into_iter().filter(|_| !self.for_scoring));
                }
                minority_examples.push(minority);
            }
            endings.push(ending);
            if self.for_scoring {
                first_rows.push(first_row(rows, ending.label) as u32);
            }
        })?;
        let mut cursor = WordCursor::new(&prefixes);
        let minority_examples: Vec<_> = minority_examples.iter().map(|ending| cursor.example(ending)).collect();

        let mut notes = std::mem::take(&mut self.notes);
        notes.extend(find_confusables(&alphabet).filter(|_| self.fixed_alphabet.is_none()).map(Into::into));
        if self.unlabelled > 0 {
            notes.push(SampleNote::UnlabelledWords { count: self.unlabelled }.into());
        }
        if !conflicts.is_empty() {
            let words = conflicts.len() as u64;
            let note = match self.conflicts {
                Conflicts::Refuse => return Err(self.conflict_error(conflicts, &alphabet, &prefixes)),
                Conflicts::Drop => SampleNote::ConflictsDropped { words },
                Conflicts::Majority if self.for_scoring => {
                    let rows = conflicts.iter().zip(&minority_examples);
                    first_rows.extend(rows.map(|(conflict, minority)| conflict.row(minority.label) as u32));
                    let min_errors = minority_examples.iter().map(|minority| u64::from(minority.count)).sum();
                    SampleNote::ConflictsScored { words, min_errors }
                }
                Conflicts::Majority if dropped == 0 => SampleNote::ConflictsResolved { words },
                Conflicts::Majority => SampleNote::ConflictsResolvedWithTies { words, ties: dropped },
            };
            notes.push(note.into());
        }
        if dropped > 0 {
            prune(&mut prefixes, &mut endings);
        }
        let origins = self.for_scoring.then(|| (self.origins.clone(), first_rows));
        Ok(Sample {
            alphabet,
            is_alphabet_stated: self.fixed_alphabet.is_some(),
            prefixes,
            endings,
            minority_examples,
            origins,
            notes,
            timed_traces,
            ordered_positives,
        })
    }

    /// Refuses the names that have come since the last check, if they cannot be symbols.
    ///
    /// # Errors
    ///
    /// A [`SampleError`](super::SampleError) for an invalid row, or an error past the [limits].
    #[inline]
    pub fn check_names(&mut self) -> Result<()> {
        if self.checked_name_count < self.interner.names().len() { self.check_new_names() } else { Ok(()) }
    }

    #[cold]
    fn check_new_names(&mut self) -> Result<()> {
        let names = self.interner.names();
        if let Some(name) = self.fixed_alphabet.as_ref().and_then(|alphabet| names.get(alphabet.len())) {
            return Err(Error::input(AlphabetError::UnknownSymbol { name: name.clone() }));
        }
        let new = &names[self.checked_name_count..];
        if new.iter().any(String::is_empty) {
            return Err(Error::input(SampleError::EmptySymbol));
        }
        self.name_bytes += new.iter().map(String::len).sum::<usize>();
        self.checked_name_count = names.len();
        if self.name_bytes > limits::MAX_NAME_BYTES {
            return Err(Error::limit("bytes in the names of symbols", limits::MAX_NAME_BYTES));
        }
        limits::check_table(1, names.len())
    }

    pub(super) fn origin(&self, row: usize) -> RowOrigin {
        self.origins.of(row)
    }

    /// Returns the location of `row`, for a message.
    pub(super) fn locate_row(&self, row: usize) -> RowLocation {
        match self.origin(row) {
            RowOrigin { file: None, line, .. } => RowLocation::Row(line),
            RowOrigin { file: Some(name), line, .. } if self.origins.files.len() > 1 => {
                RowLocation::FileLine(name, line)
            }
            RowOrigin { line, .. } => RowLocation::Line(line),
        }
    }

    /// Returns an error with `cause`, at the file and line of `row`.
    pub(super) fn error_at_row(&self, row: usize, cause: SampleError) -> Error {
        let RowOrigin { file, line, .. } = self.origin(row);
        Error::Input { line: file.as_ref().map(|_| line), file, message: cause.into() }
    }

    fn conflict_error(&self, mut conflicts: Vec<Conflict>, alphabet: &Alphabet, prefixes: &[Prefix]) -> Error {
        conflicts.sort_by_key(Conflict::detection_row);
        let examples = conflicts.iter().take(MAX_LISTED_CONFLICTS).map(|conflict| LabelConflict {
            word: alphabet.text(&get_word_at(prefixes, conflict.node)),
            positive: self.locate_row(conflict.row(true)),
            negative: self.locate_row(conflict.row(false)),
        });
        let cause = SampleError::LabelConflicts { count: conflicts.len() as u64, examples: examples.collect() };
        self.error_at_row(conflicts[0].detection_row(), cause)
    }
}

impl SampleBuilder {
    /// Makes the builder keep the durations that [`Self::set_durations`] gives.
    #[must_use]
    pub fn with_durations(mut self) -> Self {
        self.timed_rows.get_or_insert_default();
        self
    }

    /// Returns true after [`Self::with_durations`].
    pub fn keeps_durations(&self) -> bool {
        self.timed_rows.is_some()
    }

    /// Sets the durations of each event of the next word. A duration that is not finite counts as missing.
    pub fn set_durations(&mut self, durations: impl IntoIterator<Item = EventDurations>) {
        let keep_finite = |EventDurations { delay, span }| {
            let [delay, span] = [delay, span].map(|seconds| seconds.filter(|seconds| seconds.is_finite()));
            EventDurations { delay, span }
        };
        self.timed_rows.get_or_insert_default().pending = durations.into_iter().map(keep_finite).collect();
    }
}

impl WordSink for SampleBuilder {
    #[inline]
    fn symbol(&mut self, name: &str) -> Symbol {
        // Past the limit the word will be refused, and more names would only take memory.
        if self.interner.names().len() > limits::MAX_SYMBOLS { Symbol::new(0) } else { self.interner.intern(name) }
    }

    #[inline]
    fn word(&mut self, word: &[Symbol], label: Option<bool>, line: u64) -> Result<()> {
        self.check_names()?;
        let Some(label) = label else {
            self.unlabelled += 1;
            return Ok(());
        };
        self.symbol_count += word.len() + 1;
        if self.symbol_count > limits::MAX_SAMPLE_SYMBOLS {
            return Err(Error::limit("symbols in a sample", limits::MAX_SAMPLE_SYMBOLS));
        }
        let row = self.rows.len();
        if row == limits::MAX_SAMPLE_WORDS {
            return Err(Error::limit("words in a sample", limits::MAX_SAMPLE_WORDS));
        }
        self.origins.add(row, line);
        self.timed_rows.iter_mut().for_each(|rows| rows.push(word, label));
        if label && word.len() <= MAX_ORDERED_LENGTH {
            self.ordered_positives.push_with(|| word.iter().copied().collect());
        }
        self.rows.push(word, label, self.interner.names().len());
        Ok(())
    }
}

/// Names such as `Send Fine` cannot be told apart by white space, so they need a separator.
pub fn split_for(names: &[String]) -> Split {
    let any_contains = |test: &dyn Fn(char) -> bool| names.iter().any(|name| name.contains(test));
    if !any_contains(&char::is_whitespace) || names.iter().all(|name| name.chars().nth(1).is_none()) {
        return Split::Unstated;
    }
    let unused = [',', ';', '|', '\t'].into_iter().find(|&separator| !any_contains(&|c| c == separator));
    unused.map_or(Split::Unstated, |separator| Split::Separator(separator.into()))
}

impl Sample {
    /// Returns this sample and one more word, which has the symbols `names` and is not in the sample.
    ///
    /// # Errors
    ///
    /// A [`SampleError`] if the word has the other label, or an error if a name is outside a stated
    /// alphabet.
    pub fn with_word(&self, names: &[String], label: bool) -> Result<Sample> {
        let alphabet = if self.is_alphabet_stated {
            self.alphabet.clone()
        } else {
            Alphabet::sorted(
                Alphabet::new(names.iter().collect::<std::collections::BTreeSet<_>>())?.union(&self.alphabet)?.names(),
            )?
            .with_split(self.alphabet.split().clone())
        };
        let translate = |example: &Example| {
            Ok(Example { word: alphabet.word(self.alphabet.decode(&example.word))?, ..example.clone() })
        };
        let mut builder = SampleBuilder::over(&alphabet);
        builder.push_names(names, label)?;
        for example in self.examples() {
            let Example { word, label, count } = translate(&example)?;
            (0..count).try_for_each(|_| builder.push(&word, label))?;
        }
        let sample = builder.build()?;
        Ok(Sample {
            alphabet: sample.alphabet.with_reader_settings(self.alphabet.reader_settings().cloned()),
            is_alphabet_stated: self.is_alphabet_stated,
            minority_examples: self.minority_examples.iter().map(translate).collect::<Result<_>>()?,
            notes: self.notes.clone(),
            ordered_positives: self.ordered_positives.clone(),
            ..sample
        })
    }
}
