//! Labelled words.

mod any;
mod builder;
mod conflict;
mod confusables;
mod counts;
mod error;
mod estimates_score;
mod origin;
mod outputs;
mod outputs_builder;
mod outputs_score;
mod row_order;
mod score;
mod sort;
mod timed;

pub use any::AnySample;
#[doc(hidden)]
pub use any::{AnySampleBuilder, has_outputs};
pub use builder::SampleBuilder;
#[doc(hidden)]
pub use builder::split_for;
pub use conflict::Conflicts;
pub use counts::Counts;
pub use error::{LabelConflict, RowLocation, SampleError, SampleNote};
pub use estimates_score::{Alarms, Likelihood};
pub use origin::RowOrigin;
pub use outputs::{OutputSample, Trace};
pub use outputs_builder::OutputSampleBuilder;
pub use outputs_score::{Outcomes, OutputMistake, OutputScore};
#[doc(hidden)]
pub use row_order::OrderedSubsample;
pub use score::{Mistake, Score};
pub use timed::TimedTrace;

use crate::{Alphabet, Message, Result, Symbol, Word};

/// Takes words one at a time, from a reader or a generator.
pub trait WordSink {
    /// The symbol that stands for `name` in the words given to [`Self::word`].
    fn symbol(&mut self, name: &str) -> Symbol;

    /// Takes a word, its label if it has one, and the line (or row) that it came from.
    ///
    /// # Errors
    ///
    /// Whatever prevents the sink from storing the word.
    fn word(&mut self, word: &[Symbol], label: Option<bool>, line: u64) -> Result<()>;
}

/// One distinct word of a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// The word.
    pub word: Word,
    /// Whether it is in the language.
    pub label: bool,
    /// How often it was given.
    pub count: u32,
}

/// A node of the prefix tree. Nodes are kept in preorder, so a node's parent is the last one before
/// it that is one level higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Prefix {
    /// The length of the prefix.
    pub depth: u32,
    /// The last symbol of the prefix; meaningless at the root.
    pub symbol: Symbol,
}

/// A node at which a word ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The index of the node.
    pub node: u32,
    /// The number of rows with this word.
    pub count: u32,
    /// Whether the word is positive.
    pub label: bool,
}

/// Reconstructs the words of endings that come in order, in one pass over the tree.
struct WordCursor<'a> {
    prefixes: &'a [Prefix],
    next_node: usize,
    word: Word,
}

impl<'a> WordCursor<'a> {
    fn new(prefixes: &'a [Prefix]) -> Self {
        WordCursor { prefixes, next_node: 1, word: Word::new() }
    }

    fn example(&mut self, ending: &Ending) -> Example {
        Example { word: self.word(ending).clone(), label: ending.label, count: ending.count }
    }

    fn word(&mut self, ending: &Ending) -> &Word {
        for prefix in &self.prefixes[self.next_node..ending.node as usize + 1] {
            self.word.truncate(prefix.depth as usize - 1);
            self.word.push(prefix.symbol);
        }
        self.next_node = ending.node as usize + 1;
        &self.word
    }
}

/// Words with one label each, kept as a prefix tree that does not depend on the order of the rows.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::Sample;
///
/// let sample = Sample::from_texts(["ab", "ab", "b"], [""])?;
/// assert_eq!((sample.len(), sample.count(true)), (3, 3));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample {
    alphabet: Alphabet,
    /// Whether the alphabet was given, and not gathered from the words.
    is_alphabet_stated: bool,
    prefixes: Vec<Prefix>,
    /// In the order of their nodes.
    endings: Vec<Ending>,
    /// The rows that the rule for conflicts excluded. No model has to fit them, but they count in its verdict.
    minority_examples: Vec<Example>,
    /// In a sample for scoring: where rows came from, and the first row of each ending and each minority_examples word.
    origins: Option<(origin::RowOrigins, Vec<u32>)>,
    notes: Vec<Message>,
    timed_traces: Vec<TimedTrace>,
    ordered_positives: Vec<String>,
}

/// Samples are equal when they hold the same rows and notes, however their alphabets and rows were given.
impl PartialEq for Sample {
    fn eq(&self, other: &Self) -> bool {
        (&self.alphabet, &self.prefixes, &self.endings, &self.minority_examples, &self.notes)
            == (&other.alphabet, &other.prefixes, &other.endings, &other.minority_examples, &other.notes)
            && self.timed_traces == other.timed_traces
    }
}

impl Eq for Sample {}

impl Sample {
    /// The sample of these positive and negative texts, each character a symbol.
    ///
    /// # Errors
    ///
    /// A [`SampleError`] if a word has both labels, or an error past the [limits](crate::limits).
    pub fn from_texts<'t>(
        positive: impl IntoIterator<Item = &'t str>,
        negative: impl IntoIterator<Item = &'t str>,
    ) -> Result<Sample> {
        let mut builder = SampleBuilder::new().with_split(crate::Split::Characters);
        positive.into_iter().try_for_each(|text| builder.push_text(text, true))?;
        negative.into_iter().try_for_each(|text| builder.push_text(text, false))?;
        builder.build()
    }

    /// The sample of these words over `alphabet`.
    ///
    /// # Errors
    ///
    /// A [`SampleError`] if a word has both labels or a symbol outside `alphabet`.
    pub fn from_words(alphabet: &Alphabet, words: impl IntoIterator<Item = (Word, bool)>) -> Result<Sample> {
        let mut builder = SampleBuilder::over(alphabet);
        words.into_iter().try_for_each(|(word, label)| builder.push(&word, label))?;
        builder.build()
    }

    /// Its symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The number of distinct words.
    pub fn len(&self) -> usize {
        self.endings.len()
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        self.endings.is_empty()
    }

    /// The number of words with this label, repeats included.
    pub fn count(&self, label: bool) -> u64 {
        self.endings.iter().filter(|ending| ending.label == label).map(|ending| u64::from(ending.count)).sum()
    }

    /// What was done to the rows as given, such as leaving out unlabelled ones.
    pub fn notes(&self) -> &[Message] {
        &self.notes
    }

    /// The distinct words, in dictionary order.
    pub fn examples(&self) -> impl Iterator<Item = Example> {
        self.examples_at(&self.endings)
    }

    /// The words of some endings, which come in order.
    pub fn examples_at<'e>(&self, endings: impl IntoIterator<Item = &'e Ending>) -> impl Iterator<Item = Example> {
        let mut cursor = WordCursor::new(&self.prefixes);
        endings.into_iter().map(move |ending| cursor.example(ending))
    }

    /// Returns true if the alphabet was given, and not inferred from the words.
    pub fn has_stated_alphabet(&self) -> bool {
        self.is_alphabet_stated
    }

    /// The fraction of distinct words that are positive, kept away from 0 and 1.
    pub fn positive_fraction(&self) -> f64 {
        (self.distinct(true) as f64 + 0.5) / (self.len() as f64 + 1.0)
    }

    /// The number of distinct words with this label.
    pub fn distinct(&self, label: bool) -> usize {
        self.endings.iter().filter(|ending| ending.label == label).count()
    }

    /// Returns the rows that the rule for conflicts excluded.
    pub fn minority_examples(&self) -> &[Example] {
        &self.minority_examples
    }

    /// The words that `keep` picks by their index and label, over the same alphabet.
    pub fn part(&self, mut keep: impl FnMut(usize, bool) -> bool) -> Sample {
        let retained = self.endings.iter().enumerate().filter(|(index, ending)| keep(*index, ending.label));
        let (mut prefixes, mut endings) = (self.prefixes.clone(), Vec::from_iter(retained.map(|(_, &ending)| ending)));
        conflict::prune(&mut prefixes, &mut endings);
        let alphabet = self.alphabet.clone();
        let (minority_examples, notes, timed_traces, ordered_positives) = Default::default();
        Sample {
            alphabet,
            prefixes,
            endings,
            minority_examples,
            origins: None,
            notes,
            timed_traces,
            ordered_positives,
            ..*self
        }
    }

    /// The nodes that are `kept`, each as a positive word. Their ancestors are kept too.
    pub fn excerpt(&self, retained: &mut [bool]) -> Sample {
        conflict::keep_ancestors(&self.prefixes, retained);
        let prefixes =
            Vec::from_iter(self.prefixes.iter().zip(retained).filter_map(|(&node, retained)| retained.then_some(node)));
        let endings = (0..prefixes.len() as u32).map(|node| Ending { node, count: 1, label: true }).collect();
        let alphabet = self.alphabet.clone();
        let (minority_examples, notes, timed_traces, ordered_positives) = Default::default();
        Sample {
            alphabet,
            prefixes,
            endings,
            minority_examples,
            origins: None,
            notes,
            timed_traces,
            ordered_positives,
            ..*self
        }
    }

    /// Returns the nodes of the prefix tree, in preorder.
    pub fn prefixes(&self) -> &[Prefix] {
        &self.prefixes
    }

    /// Returns the nodes at which words end, in preorder.
    pub fn endings(&self) -> &[Ending] {
        &self.endings
    }

    /// As [`Self::descend`], but visits the words, each with its index among them.
    #[inline]
    pub fn descend_to_endings<T: Copy>(
        &self,
        root: T,
        step: impl FnMut(T, Symbol) -> T,
        mut visit: impl FnMut(usize, &Ending, T),
    ) {
        let mut endings = self.endings.iter().enumerate().peekable();
        self.descend(root, step, |node, value| {
            if let Some((index, ending)) = endings.next_if(|(_, ending)| ending.node as usize == node) {
                visit(index, ending, value);
            }
        });
    }

    /// Visits each node in order with a value that starts as `root` and takes `step` along each edge.
    #[inline]
    pub fn descend<T: Copy>(&self, root: T, mut step: impl FnMut(T, Symbol) -> T, mut visit: impl FnMut(usize, T)) {
        let mut path = vec![root];
        visit(0, root);
        for (node, prefix) in self.prefixes.iter().enumerate().skip(1) {
            path.truncate(prefix.depth as usize);
            let value = step(path[path.len() - 1], prefix.symbol);
            path.push(value);
            visit(node, value);
        }
    }
}
