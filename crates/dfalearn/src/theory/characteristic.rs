//! Short prefixes, the kernel, and the characteristic sample of Parekh and Honavar's Lemma 1.
//!
//! The lemma's sample is each kernel word followed by each suffix above its state in the
//! [`SuffixTree`]. After a short prefix, a suffix's first letter makes another kernel word, whose
//! path holds the rest of the suffix. Skipping those leaves every word once, with no set of words held.

use super::suffix_tree::{Node, SuffixTree};
use crate::automaton::{Edge, ShortestPaths};
use crate::{Dfa, Error, Result, Sample, StateId, Word, limits};

dfalearn_core::named_enum! {
    /// How a characteristic sample treats the dead state.
    #[derive(Default)]
    pub enum Form as "form of characteristic sample" {
        /// As in the paper: the dead state has no short prefix. Enough for [`Rpni`](dfalearn_passive::Rpni).
        #[default]
        Paper = "paper",
        /// The dead state is like any other, as the red-blue RPNI of other tools needs.
        Complete = "complete",
    }
}

/// A word of the kernel.
#[derive(Clone, Copy, Debug)]
pub(super) struct KernelWord {
    /// The transition that follows a short prefix; none for λ.
    edge: Option<Edge>,
    pub(super) state: StateId,
    pub(super) is_short_prefix: bool,
    /// How many words of the sample come from earlier kernel words.
    words_before: u64,
}

/// The characteristic sample S_c of a language, whose words are built on demand.
///
/// For N states and k symbols it has at most N(kN + 1) words, each of length at most 2N − 1.
///
/// ```
/// use dfalearn::theory::{Characteristic, Form};
/// use dfalearn::{Control, generate, passive::Rpni};
///
/// let target = generate::simple_pac_figure()?;
/// let characteristic = Characteristic::new(&target, Form::Paper)?;
/// assert_eq!(characteristic.len(), 7);
/// assert_eq!(Rpni.learn(&characteristic.to_sample()?, &Control::new())?.model, target);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Characteristic {
    dfa: Dfa,
    /// The dead state, if this form leaves it out.
    omitted: Option<StateId>,
    paths: ShortestPaths,
    pub(super) tree: SuffixTree,
    pub(super) kernel: Vec<KernelWord>,
    len: u64,
}

impl Characteristic {
    /// The sample for the language of `dfa`, which need not be minimal.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the sample would exceed [`limits::MAX_SAMPLE_SYMBOLS`].
    pub fn new(dfa: &Dfa, form: Form) -> Result<Self> {
        let dfa = dfa.minimize();
        let omitted = dfa.dead_state().filter(|_| form == Form::Paper);
        let (paths, tree) = (dfa.table().shortest_paths(StateId::INITIAL), SuffixTree::new(&dfa));
        let mut sample = Characteristic { dfa, omitted, paths, tree, kernel: Vec::new(), len: 0 };

        // States are numbered breadth first, so row order is standard order.
        let edges = sample.dfa.table().edges().map(|(edge, target)| (Some(edge), target));
        let ends = std::iter::once((None, StateId::INITIAL)).chain(edges).filter(|end| Some(end.1) != omitted);
        let mut pairs = 0;
        for (edge, state) in ends {
            let is_short_prefix = edge == sample.paths.last_edge(state);
            let word = KernelWord { edge, state, is_short_prefix, words_before: sample.len };
            pairs += sample.tree.depth(state);
            if pairs > limits::MAX_SAMPLE_SYMBOLS {
                return Err(Error::limit("words in a characteristic sample", limits::MAX_SAMPLE_SYMBOLS));
            }
            sample.len += if is_short_prefix { sample.suffixes(word).count() } else { sample.tree.depth(state) } as u64;
            sample.kernel.push(word);
        }
        Ok(sample)
    }

    /// The minimal automaton of the language.
    pub fn target(&self) -> &Dfa {
        &self.dfa
    }

    /// S_p(L): the smallest word that leads to each live state, in order.
    pub fn short_prefixes(&self) -> impl Iterator<Item = Word> {
        self.kernel.iter().filter(|word| word.is_short_prefix).map(|&word| self.build_word(word))
    }

    /// N(L): λ, and each short prefix with one more letter that does not lead to the dead state, in order.
    /// For the empty language there is no such word.
    pub fn kernel(&self) -> impl Iterator<Item = Word> {
        self.kernel.iter().map(|&word| self.build_word(word))
    }

    /// The number of words.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there is no word, as for the empty language.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each word once.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.words_where(|_| true)
    }

    /// The words whose length satisfies `is_selected`, which is called lazily. The others are never built.
    pub(super) fn words_where(&self, is_selected: impl Fn(usize) -> bool + Copy) -> impl Iterator<Item = Word> {
        self.kernel.iter().flat_map(move |&word| {
            let prefix = self.build_word(word);
            let build = move |node| {
                is_selected(prefix.len() + self.tree.length(node)).then(|| self.tree.append_suffix(&prefix, node))
            };
            self.suffixes(word).filter_map(build)
        })
    }

    /// The word at this index in [`Self::words`].
    pub fn word(&self, index: u64) -> Option<Word> {
        let word = *self.kernel[..self.kernel.partition_point(|word| word.words_before <= index)].last()?;
        let node = self.suffixes(word).nth((index - word.words_before) as usize)?;
        Some(self.tree.append_suffix(&self.build_word(word), node))
    }

    /// The words with their labels.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if it would exceed the [`limits`] of a sample.
    pub fn to_sample(&self) -> Result<Sample> {
        label_words(&self.dfa, self.words())
    }

    pub(super) fn build_word(&self, word: KernelWord) -> Word {
        word.edge.map_or_else(Word::new, |edge| {
            let mut symbols = self.paths.word(edge.source);
            symbols.push(edge.symbol);
            symbols
        })
    }

    /// The suffixes that follow `word` and give a word that no longer kernel word gives.
    fn suffixes(&self, word: KernelWord) -> impl Iterator<Item = Node> {
        self.tree.path(word.state).filter(move |&node| {
            let leaves_kernel = |symbol| Some(self.dfa.table().next(word.state, symbol)) == self.omitted;
            !word.is_short_prefix || self.tree.suffix(node).next().is_none_or(leaves_kernel)
        })
    }
}

/// The sample of these words, as `dfa` labels them.
pub(super) fn label_words(dfa: &Dfa, words: impl Iterator<Item = Word>) -> Result<Sample> {
    let label = |word: Word| {
        let accepted = dfa.accepts(&word);
        (word, accepted)
    };
    Sample::from_words(dfa.alphabet(), words.map(label))
}
