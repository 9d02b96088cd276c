//! A sparse transition table with counts.

use std::sync::OnceLock;

use super::{Dfa, Edge, StateId, Table};
use crate::{Alphabet, Error, Result, Symbol, limits};

crate::diagnostics! {
    /// Why the parameters of a stochastic model or a detector are invalid.
    pub enum EstimateError {
        ShapeMismatch { target_count: usize, count_count: usize, state_count: usize, symbol_count: usize } =>
            "{target_count} transitions and {count_count} counts do not fit {state_count} states with endings and \
             {symbol_count} symbols";
        StateOutOfRange { state: usize, state_count: usize } =>
            "state {state} does not exist: there are {state_count} states";
        InvalidRow { state: usize } => "the transitions of state {state} must have distinct symbols of the alphabet";
        RowCountMismatch => r#""transitions", "counts" and "endings" must each have an entry for each state"#;
        NonzeroInitialState => "a model with counts starts in state 0";
        SmoothingOutOfRange { smoothing: f64, min: f64, max: f64 } =>
            "the smoothing is from {min} to {max}, not {smoothing}";
        InvalidHiddenStates => "the hidden states do not fit together, or a weight is out of range";
        InvalidScale => "a threshold is a number from 0.001 up, and quantiles rise towards it";
        ViewMismatch =>
            r#""thresholds" and "quantiles" must have the same keys, with one for each view that the detector has"#;
        InvalidView { key: &'static str } => "the detector's {key} do not fit the alphabet, or are out of range";
        NoPositiveWordToScore => "a stochastic model is scored on positive words, and there is none";
    }
}

/// A transition that the sample took at least once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CountedTransition {
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The next state, if it is known.
    pub target: Option<StateId>,
    /// How often it was taken.
    pub count: u32,
}

/// How often words took each transition and ended in each state. It is never minimized: two states that allow the
/// same words may differ in their counts.
#[derive(Clone, Debug)]
pub struct Frequencies {
    alphabet: Alphabet,
    /// The transitions of each state, sorted by symbol.
    rows: Vec<Vec<CountedTransition>>,
    endings: Vec<u32>,
    /// Built on first use, since it takes memory for every pair of a state and a symbol.
    support: OnceLock<Dfa>,
}

impl PartialEq for Frequencies {
    fn eq(&self, other: &Self) -> bool {
        (&self.alphabet, &self.rows, &self.endings) == (&other.alphabet, &other.rows, &other.endings)
    }
}

impl Eq for Frequencies {}

impl Frequencies {
    /// Creates a table from dense, row-major `targets` and `counts`, and the `endings` of each state. State 0 is
    /// initial. A transition with a count of 0 is absent.
    ///
    /// # Errors
    ///
    /// An [`EstimateError`] if the lengths disagree or a target does not exist.
    pub fn new(alphabet: Alphabet, targets: &[Option<StateId>], counts: &[u32], endings: &[u32]) -> Result<Self> {
        let (state_count, symbol_count) = (endings.len(), alphabet.len());
        let (target_count, count_count) = (targets.len(), counts.len());
        if state_count == 0 || target_count != state_count * symbol_count || count_count != target_count {
            let cause = EstimateError::ShapeMismatch { target_count, count_count, state_count, symbol_count };
            return Err(Error::input(cause));
        }
        let build_row = |state: usize| {
            let cells = alphabet.symbols().zip(state * symbol_count..).filter(|&(_, index)| counts[index] > 0);
            let transition = |(symbol, index): (_, usize)| CountedTransition {
                symbol,
                target: targets[index],
                count: counts[index],
            };
            cells.map(transition).collect()
        };
        let rows = (0..state_count).map(build_row).collect();
        Self::from_rows(alphabet, rows, endings.to_vec())
    }

    /// Creates a table from the transitions of each state, in any order.
    ///
    /// # Errors
    ///
    /// An [`EstimateError`] if the lengths disagree or a symbol or target does not exist, or an error past the
    /// [limits].
    pub fn from_rows(alphabet: Alphabet, mut rows: Vec<Vec<CountedTransition>>, endings: Vec<u32>) -> Result<Self> {
        let state_count = rows.len();
        limits::check_table(state_count + 1, alphabet.len())?;
        if state_count == 0 || endings.len() != state_count {
            return Err(Error::input(EstimateError::RowCountMismatch));
        }
        for (state, row) in rows.iter_mut().enumerate() {
            row.retain(|transition| transition.count > 0);
            row.sort_unstable_by_key(|transition| transition.symbol);
            let is_in_alphabet = row.last().is_none_or(|last| last.symbol.index() < alphabet.len());
            if !(is_in_alphabet && row.is_sorted_by(|left, right| left.symbol < right.symbol)) {
                return Err(Error::input(EstimateError::InvalidRow { state }));
            }
            let mut targets = row.iter().filter_map(|transition| transition.target.map(StateId::index));
            if let Some(state) = targets.find(|&target| target >= state_count) {
                return Err(Error::input(EstimateError::StateOutOfRange { state, state_count }));
            }
        }
        Ok(Frequencies { alphabet, rows, endings, support: OnceLock::new() })
    }

    /// Returns the DFA of the words that take only counted transitions. It has the same states, and then a dead one.
    pub fn support(&self) -> &Dfa {
        self.support.get_or_init(|| {
            let dead = self.state_count();
            let target =
                |state, symbol| self.next(StateId::new(state), Symbol::new(symbol)).map_or(dead, StateId::index);
            let accepting = self.endings.iter().map(|&count| count > 0).chain([false]).collect();
            Table::from_fn(dead + 1, self.alphabet.len(), target)
                .and_then(|table| Dfa::new(self.alphabet.clone(), table, accepting))
                .expect("the size and the targets were checked on construction")
        })
    }

    /// Returns the symbols.
    #[inline]
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// Returns the number of states.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.rows.len()
    }

    /// Returns the states, in order.
    pub fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// Returns the transitions of `state`, sorted by symbol. The dead state has none.
    #[inline]
    pub fn transitions(&self, state: StateId) -> &[CountedTransition] {
        self.rows.get(state.index()).map_or(&[], Vec::as_slice)
    }

    /// Returns the transition of `state` on `symbol`, and its index in [`Self::transitions`].
    #[inline]
    pub fn find_transition(&self, state: StateId, symbol: Symbol) -> Option<(usize, CountedTransition)> {
        let row = self.transitions(state);
        let index = row.binary_search_by_key(&symbol, |transition| transition.symbol).ok()?;
        Some((index, row[index]))
    }

    /// Returns the target of `state` on `symbol`, if it is known.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> Option<StateId> {
        self.find_transition(state, symbol)?.1.target
    }

    /// Returns how often `edge` was taken.
    pub fn on(&self, edge: Edge) -> u32 {
        self.find_transition(edge.source, edge.symbol).map_or(0, |(_, transition)| transition.count)
    }

    /// Returns how many words ended in `state`.
    pub fn endings(&self, state: StateId) -> u32 {
        self.endings.get(state.index()).copied().unwrap_or(0)
    }

    /// Returns how often words were in `state`.
    pub fn visits(&self, state: StateId) -> u64 {
        let counts = self.transitions(state).iter().map(|transition| transition.count);
        counts.chain([self.endings(state)]).map(u64::from).sum()
    }

    /// Returns the number of words that were counted.
    pub fn words(&self) -> u64 {
        self.endings.iter().copied().map(u64::from).sum()
    }

    /// Returns a dense row for `state`: the count of each symbol, and then the count of endings.
    pub fn outcomes(&self, state: StateId) -> Vec<u32> {
        let mut counts = vec![0; self.alphabet.len()];
        self.transitions(state).iter().for_each(|transition| counts[transition.symbol.index()] = transition.count);
        counts.push(self.endings(state));
        counts
    }

    /// Returns, for each symbol, the states that it enters and how often, in descending order of that count.
    pub(super) fn count_targets_by_symbol(&self) -> Vec<Vec<(StateId, u64)>> {
        let mut counts = vec![std::collections::BTreeMap::new(); self.alphabet.len()];
        for &CountedTransition { symbol, target, count } in self.rows.iter().flatten() {
            if let Some(target) = target {
                *counts[symbol.index()].entry(target).or_insert(0) += u64::from(count);
            }
        }
        let mut targets: Vec<Vec<_>> = counts.into_iter().map(Vec::from_iter).collect();
        targets.iter_mut().for_each(|row| row.sort_by_key(|&(_, count)| std::cmp::Reverse(count)));
        targets
    }
}
