//! Whether a given sample is structurally complete or characteristic, as Parekh and Honavar define it.

use super::TheoryError;
use super::characteristic::label_words;
use super::trie::Trie;
use super::{Characteristic, Form};
use crate::limits::MAX_MISSING_SYMBOLS;
use crate::{Alphabet, Control, Dfa, Error, Result, Sample, StateId, Word};

/// What a sample lacks, for the language of an automaton.
///
/// ```
/// use dfalearn::theory::{Coverage, Form};
/// use dfalearn::{Control, Sample, generate};
///
/// let sample = Sample::from_texts(["b", "aa", "aaaa"], ["", "a", "aaa"])?;
/// let coverage = Coverage::of(&sample, &generate::simple_pac_figure()?, Form::Paper, &Control::new())?;
/// assert!(coverage.structurally_complete && !coverage.is_characteristic());
/// assert_eq!(coverage.missing, Sample::from_texts([], ["baa"])?);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Coverage {
    /// Whether the positive words use every transition between live states, and end in every accepting one.
    pub structurally_complete: bool,
    /// Words that make the sample characteristic when they are added.
    pub missing: Sample,
}

impl Coverage {
    /// Checks both conditions of the definition. Any separating suffix will do, not only the smallest.
    ///
    /// Letters are in the sample's order, which is the one that RPNI will use, or sorted if it lacks
    /// some.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `dfa` contradicts a label or a limit is exceeded, and [`Error::Stopped`] if `control`
    /// stops it.
    pub fn of(sample: &Sample, dfa: &Dfa, form: Form, control: &Control) -> Result<Self> {
        let model_alphabet = dfa.alphabet();
        let ordered =
            Alphabet::new(sample.alphabet().names().iter().filter(|name| model_alphabet.symbol(name).is_some()))?;
        let alphabet =
            if ordered.len() == model_alphabet.len() { ordered } else { Alphabet::sorted(model_alphabet.names())? };
        let lemma = Characteristic::new(&dfa.over(&alphabet.with_split(model_alphabet.split().clone()))?, form)?;
        let dfa = lemma.target();

        let mut completion = Completion {
            lemma: &lemma,
            trie: Trie::new(model_alphabet.len()),
            missing: Vec::new(),
            missing_symbols: 0,
        };
        let (mut used, mut ends) =
            (vec![false; dfa.state_count() * model_alphabet.len()], vec![false; dfa.state_count()]);
        let symbols: Vec<_> = sample.alphabet().names().iter().map(|name| dfa.alphabet().symbol(name)).collect();
        for example in sample.examples() {
            control.check()?;
            let word: Option<Word> = example.word.iter().map(|symbol| symbols[symbol.index()]).collect();
            if word.as_ref().is_some_and(|word| dfa.accepts(word)) != example.label {
                let word = sample.alphabet().quote(&example.word);
                return Err(Error::input(if example.label {
                    TheoryError::RejectedPositive { word }
                } else {
                    TheoryError::AcceptedNegative { word }
                }));
            }
            let Some(word) = word else { continue };
            completion.trie.insert(&word, example.label);
            if example.label {
                let end = word.iter().fold(StateId::INITIAL, |source, &symbol| {
                    used[source.index() * model_alphabet.len() + symbol.index()] = true;
                    dfa.table().next(source, symbol)
                });
                ends[end.index()] = true;
            }
        }
        let structurally_complete =
            used.iter().filter(|&&used| used).count() == dfa.live_edges().count() && ends == dfa.accepting();
        completion.reach_kernel(control)?;
        completion.separate_kernel(control)?;
        Ok(Coverage { structurally_complete, missing: label_words(dfa, completion.missing.into_iter())? })
    }

    /// Whether nothing is missing.
    pub fn is_characteristic(&self) -> bool {
        self.missing.is_empty()
    }
}

/// A sample to which its missing words are being added.
struct Completion<'a> {
    lemma: &'a Characteristic,
    trie: Trie,
    missing: Vec<Word>,
    missing_symbols: usize,
}

impl Completion<'_> {
    fn require_word(&mut self, word: Word) -> Result<()> {
        if self.trie.insert(&word, self.lemma.target().accepts(&word)) {
            self.missing_symbols += word.len();
            self.missing.push(word);
        }
        if self.missing_symbols > MAX_MISSING_SYMBOLS {
            return Err(Error::limit("symbols in the words that the sample lacks", MAX_MISSING_SYMBOLS));
        }
        Ok(())
    }

    /// The first condition: each kernel word is positive, or else leads on to a positive word.
    fn reach_kernel(&mut self, control: &Control) -> Result<()> {
        let (dfa, tree) = (self.lemma.target(), &self.lemma.tree);
        let dead = dfa.dead_state().unwrap_or(StateId::new(dfa.state_count()));
        // Longer words first, since they also serve their prefixes.
        for &kernel_word in self.lemma.kernel.iter().rev() {
            control.check()?;
            let word = self.lemma.build_word(kernel_word);
            let node = self.trie.get_or_insert(&word, false);
            if dfa.is_accepting(kernel_word.state) || kernel_word.state == dead {
                self.require_word(word)?;
            } else if !self.trie.leads_to_positive(node) {
                self.require_word(tree.append_suffix(&word, tree.separator(kernel_word.state, dead)))?;
            }
        }
        Ok(())
    }

    /// The second: some suffix has different labels after a short prefix and a kernel word of another state.
    ///
    /// Two words that both have Lemma 1's suffix for their states need no search. So each word that lacks
    /// one is compared with those that it would separate, until one comparison fails and the suffix is added.
    fn separate_kernel(&mut self, control: &Control) -> Result<()> {
        let (lemma, tree) = (self.lemma, &self.lemma.tree);
        // For each state, its kernel words and their nodes, the short prefix first.
        let mut by_state = vec![Vec::new(); lemma.target().state_count() + 1];
        for &word in &lemma.kernel {
            control.check()?;
            by_state[word.state.index()].push((word, self.trie.get_or_insert(&lemma.build_word(word), false)));
        }
        for (completed_count, &(word, node)) in by_state.iter().flatten().enumerate() {
            control.progress("checking", completed_count as u64, Some(lemma.kernel.len() as u64));
            control.check()?;
            let compared = if word.is_short_prefix { usize::MAX } else { 1 };
            for split in tree.path(word.state) {
                if self.trie.contains_suffix(node, tree.suffix(split)) {
                    continue;
                }
                let mut others =
                    tree.separated_states(split, word.state).flat_map(|q| by_state[q.index()].iter().take(compared));
                let are_distinguished = |trie: &mut Trie, other| match word.is_short_prefix {
                    true => trie.are_distinguishable(node, other),
                    false => trie.are_distinguishable(other, node),
                };
                if let Some(&(other, _)) = others.find(|other| !are_distinguished(&mut self.trie, other.1)) {
                    self.require_word(tree.append_suffix(&lemma.build_word(word), split))?;
                    self.require_word(tree.append_suffix(&lemma.build_word(other), split))?;
                }
            }
        }
        Ok(())
    }
}
