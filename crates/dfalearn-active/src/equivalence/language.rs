//! Properties of a DFA hypothesis that tests use: its symbol classes, keywords and completions.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::analysis::Analysis;
use dfalearn_core::automaton::Acceptance;
use dfalearn_core::{Alphabet, StateId, Symbol, Word};

/// Pairs of symbols that are only ever allowed together, so that no single edit finds either.
const BRACKETS: [[&str; 2]; 6] = [["(", ")"], ["[", "]"], ["{", "}"], ["<", ">"], ["\"", "\""], ["'", "'"]];

/// The maximum number of tests that are a rejected symbol followed by a short completion.
const MAX_ENDING_TESTS: usize = 16_000;

/// The lexical features of the alphabet, and the user's keywords and examples.
#[derive(Default)]
pub(super) struct Lexicon {
    /// The symbols for 0 to 9, if the alphabet has them all.
    pub(super) digits: Vec<Symbol>,
    /// For each symbol, whether it is a letter or a digit.
    alphanumeric: Vec<bool>,
    pub(super) brackets: Vec<[Symbol; 2]>,
    pub(super) keywords: Vec<Word>,
    /// The accepted examples, and then the accepted counterexamples.
    pub(super) accepted: Vec<Word>,
    pub(super) examples: usize,
}

impl Lexicon {
    pub(super) fn new(alphabet: &Alphabet, keywords: Vec<Word>, accepted: Vec<Word>) -> Self {
        let digits = alphabet.word((0..10).map(|digit| digit.to_string())).unwrap_or_default().to_vec();
        let pair = |[open, close]: [&str; 2]| Some([alphabet.symbol(open)?, alphabet.symbol(close)?]);
        let brackets = BRACKETS.into_iter().filter_map(pair).collect();
        let alphanumeric = alphabet.names().iter().map(|name| name.chars().all(char::is_alphanumeric)).collect();
        Lexicon { digits, alphanumeric, brackets, keywords, examples: accepted.len(), accepted }
    }

    /// Returns `number` in decimal, padded with leading zeros to `width`.
    pub(super) fn encode_number(&self, number: u64, width: usize) -> Word {
        format!("{number:0width$}").bytes().map(|digit| self.digits[usize::from(digit - b'0')]).collect()
    }

    /// Returns the ranges of the runs of digits in `word`.
    pub(super) fn numbers(&self, word: &[Symbol]) -> Vec<Range<usize>> {
        runs(word, |symbol| self.digits.contains(symbol))
    }

    /// Returns the ranges of the runs of letters and digits in `word`.
    pub(super) fn fields(&self, word: &[Symbol]) -> Vec<Range<usize>> {
        runs(word, |symbol| self.alphanumeric[symbol.index()])
    }
}

fn runs(word: &[Symbol], belongs: impl Fn(&Symbol) -> bool) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in word.chunk_by(|left, right| belongs(left) == belongs(right)) {
        runs.extend(belongs(&run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    runs
}

pub(super) struct Language<'a> {
    pub(super) analysis: &'a Analysis<'a, Acceptance>,
    pub(super) lexicon: &'a Lexicon,
    /// The symbols, grouped where every state treats them equally.
    pub(super) classes: Vec<Vec<Symbol>>,
    /// The first symbol of each class.
    pub(super) representatives: Vec<Symbol>,
    /// For each state, the indexes among the edge groups of those that lead to it.
    pub(super) sources: Vec<Vec<usize>>,
    /// The user's keywords, and those that the hypothesis has.
    pub(super) keywords: Vec<Word>,
    /// The live states, grouped by their completions, which come shortest first.
    pub(super) completion_groups: Vec<Vec<StateId>>,
    /// For each live state, its index among those.
    pub(super) completion_group_of: Vec<usize>,
    endings: OnceCell<Vec<Word>>,
}

impl<'a> Language<'a> {
    pub(super) fn new(analysis: &'a Analysis<'a, Acceptance>, lexicon: &'a Lexicon) -> Self {
        let table = analysis.machine.table;
        let (mut classes, mut columns) = (Vec::<Vec<Symbol>>::new(), FxHashMap::default());
        for symbol in (0..table.symbol_count()).map(Symbol::new) {
            let column: Vec<_> = table.states().map(|state| table.next(state, symbol)).collect();
            let class = *columns.entry(column).or_insert(classes.len());
            classes.resize_with(columns.len(), Vec::new);
            classes[class].push(symbol);
        }
        let representatives = classes.iter().map(|class| class[0]).collect();
        let mut sources = vec![Vec::new(); table.state_count()];
        analysis.groups.iter().enumerate().for_each(|(index, group)| sources[group.target.index()].push(index));
        let ((completion_groups, completion_group_of), (keywords, endings)) =
            (analysis.group_by_completion(), Default::default());
        let mut language = Language {
            analysis,
            lexicon,
            classes,
            representatives,
            sources,
            keywords,
            completion_groups,
            completion_group_of,
            endings,
        };
        let own = analysis.live_states().flat_map(|state| language.forced_words(state)).map(|(word, _)| word);
        let keywords: BTreeSet<_> = own.filter(|word| word.len() > 1).chain(lexicon.keywords.iter().cloned()).collect();
        language.keywords = keywords.into_iter().collect();
        language
    }

    /// The shortest completions, as many as can be tried after every edge.
    pub(super) fn endings(&self) -> &[Word] {
        let count = MAX_ENDING_TESTS / (self.analysis.state_count() * self.analysis.symbol_count());
        let completions = self.completion_groups.iter().take(count).map(|peers| self.analysis.completion(peers[0]));
        self.endings.get_or_init(|| completions.collect())
    }

    /// One symbol for each live state that `state` goes on to, with that state.
    pub(super) fn live_edges(&self, state: StateId) -> impl Iterator<Item = (Symbol, StateId)> {
        let live = self.analysis.groups_of(state).iter().filter(|group| self.analysis.is_live(group.target));
        live.map(|group| (group.symbols[0], group.target))
    }

    /// The completions of the live successors of `state`.
    pub(super) fn continuations(&self, state: StateId) -> BTreeSet<Word> {
        self.live_edges(state).map(|(_, target)| self.analysis.completion(target)).collect()
    }

    /// Returns each word from `start` whose first symbol determines the rest up to case, with its end state.
    pub(super) fn forced_words(&self, start: StateId) -> Vec<(Word, StateId)> {
        let only_live_edge = |state: StateId| {
            let mut live = self.analysis.groups_of(state).iter().filter(|group| self.analysis.is_live(group.target));
            let is_forced = |size| size <= 2 && !self.analysis.accepts(state);
            let only = live.next().filter(|group| is_forced(group.symbols.len()) && live.next().is_none());
            only.map(|group| (group.symbols[0], group.target))
        };
        if start != StateId::INITIAL && only_live_edge(start).is_some() {
            return Vec::new();
        }
        let forced = |first| {
            // This ends, since a live state is on no cycle that leaves no choice.
            let steps: Vec<_> = std::iter::successors(Some(first), |&(_, state)| only_live_edge(state)).collect();
            (steps.iter().map(|step| step.0).collect(), steps[steps.len() - 1].1)
        };
        self.live_edges(start).map(forced).collect()
    }
}
