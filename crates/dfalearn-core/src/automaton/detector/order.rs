//! The order view: steps that the automaton of normal traces seldom or never takes.

use serde::{Deserialize, Serialize};

use super::rarity::{PSEUDO_COUNT, Rarity};
use crate::automaton::{EstimateError, Frequencies};
use crate::{Alphabet, Error, Result, StateId, Symbol};

/// The most states that are tracked after an unobserved transition.
const MAX_TRACKED_STATES: usize = 32;

/// The average surprise is a sum over this many steps, shrunk as if the trace had as many more with no surprise.
const AVERAGED_STEPS: f64 = 20.0;

/// What one view measures in a trace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Measurement {
    /// The nonconformity, in the view's own unit.
    pub value: f64,
    /// How often the training traces showed the feature that determines `value`.
    pub support: u32,
}

impl Measurement {
    /// Returns the measurement with the greater value, or `self` on a tie.
    #[inline]
    #[must_use]
    pub fn max(self, other: Self) -> Self {
        if other.value > self.value { other } else { self }
    }
}

/// One event of a trace, or its end.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// The index of the event, or the trace's length.
    pub index: usize,
    /// The tracked state in which the step is least surprising.
    pub state: StateId,
    /// Whether `state` is the only tracked state.
    pub is_certain: bool,
    /// The surprise in bits.
    pub surprise: Measurement,
}

/// The automaton of a subset of the events, as the model file has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    /// Ascending indices into the detector's alphabet. Each has one column in the rows.
    events: Vec<u32>,
    transitions: Vec<Vec<Option<u32>>>,
    counts: Vec<Vec<u32>>,
    endings: Vec<u32>,
}

impl Projection {
    /// Stores `table`, whose symbols are indices into `events`.
    pub fn new(events: &[Symbol], table: &Frequencies) -> Self {
        let targets = |state| table.alphabet().symbols().map(move |on| Some(table.next(state, on)?.index() as u32));
        Projection {
            events: events.iter().map(|event| event.index() as u32).collect(),
            transitions: table.states().map(|state| targets(state).collect()).collect(),
            counts: table.states().map(|state| table.outcomes(state)[..events.len()].to_vec()).collect(),
            endings: table.states().map(|state| table.endings(state)).collect(),
        }
    }

    /// Returns the model of the projected order, for traces over `event_count` events.
    pub(super) fn compile(&self, event_count: usize) -> Result<OrderModel> {
        let Projection { events, transitions, counts, endings } = self;
        if !events.is_sorted_by(|a, b| a < b) || events.last().is_none_or(|&last| last as usize >= event_count) {
            return Err(Error::input(EstimateError::InvalidView { key: "projections" }));
        }
        let targets = Vec::from_iter(transitions.iter().flatten().map(|to| to.map(|to| StateId::new(to as usize))));
        let table = Frequencies::new(Alphabet::numbered(events.len())?, &targets, &counts.concat(), endings)?;
        Ok(OrderModel::new(table, Some(events.iter().map(|&event| Symbol::new(event as usize)).collect())))
    }
}

/// Measures the surprise of each step of a trace, or of its projection onto some events.
#[derive(Clone, Debug)]
pub struct OrderModel {
    pub(super) table: Frequencies,
    /// For a projection: its sorted events, and the index among them of each event up to the last.
    projection: Option<(Vec<Symbol>, Vec<Option<Symbol>>)>,
    /// By state. Outcome 0 is the end, and the transitions follow.
    rarities: Vec<Rarity>,
    /// By symbol, the states that it most often enters.
    restart_states: Vec<Vec<StateId>>,
}

impl OrderModel {
    /// With `events`, which are sorted, the symbols of `table` are indices into them, and other events are skipped.
    pub fn new(table: Frequencies, events: Option<Vec<Symbol>>) -> Self {
        let compute_rarity = |state| {
            let counts = table.transitions(state).iter().map(|transition| transition.count);
            Rarity::new(&Vec::from_iter([table.endings(state)].into_iter().chain(counts)), PSEUDO_COUNT)
        };
        let truncate = |targets: Vec<(StateId, u64)>| targets.iter().take(MAX_TRACKED_STATES).map(|t| t.0).collect();
        let index_events = |events: Vec<Symbol>| {
            let all = (0..events.last().map_or(0, |last| last.index() + 1)).map(Symbol::new);
            let indices = all.map(|event| events.binary_search(&event).ok().map(Symbol::new)).collect();
            (events, indices)
        };
        OrderModel {
            projection: events.map(index_events),
            rarities: table.states().map(compute_rarity).collect(),
            restart_states: table.count_targets_by_symbol().into_iter().map(truncate).collect(),
            table,
        }
    }

    /// Returns the automaton.
    pub fn into_table(self) -> Frequencies {
        self.table
    }

    /// Returns the index of the first event of `word` that no transition has.
    pub fn find_new_event(&self, word: &[Symbol]) -> Option<usize> {
        word.iter().position(|event| self.restart_states.get(event.index()).is_none_or(Vec::is_empty))
    }

    /// Returns the surprise and the target of `symbol` in `state`. `None` is the end of the trace.
    #[inline]
    fn evaluate_step(&self, state: StateId, symbol: Option<Symbol>) -> (Measurement, Option<StateId>) {
        let (outcome, support, target) = match symbol.map(|symbol| self.table.find_transition(state, symbol)) {
            None => (0, self.table.endings(state), None),
            Some(None) => (usize::MAX, 0, None),
            Some(Some((index, transition))) => (index + 1, transition.count, transition.target),
        };
        (Measurement { value: self.rarities[state.index()].get_bits(outcome), support }, target)
    }

    /// Calls `visit` for each event of `word` that the model reads, and for the end. After an unobserved transition it
    /// tracks every state that the event enters elsewhere, until later events exclude all but one.
    #[inline]
    pub fn for_each_step(&self, word: &[Symbol], mut visit: impl FnMut(Step)) {
        let (mut first_state, mut other_states, mut targets) = (StateId::INITIAL, Vec::new(), Vec::new());
        for index in 0..=word.len() {
            let symbol = match (word.get(index), &self.projection) {
                (Some(event), Some((_, indices))) => match indices.get(event.index()) {
                    Some(&symbol @ Some(_)) => symbol,
                    _ => continue,
                },
                (event, _) => event.copied(),
            };
            let (surprise, target) = self.evaluate_step(first_state, symbol);
            let mut step = Step { index, state: first_state, is_certain: other_states.is_empty(), surprise };
            if let Some(target) = target.filter(|_| step.is_certain) {
                first_state = target;
            } else if symbol.is_some() || !step.is_certain {
                targets.clear();
                for &state in [first_state].iter().chain(&other_states) {
                    let (surprise, target) = self.evaluate_step(state, symbol);
                    if surprise.value < step.surprise.value {
                        step = Step { state, surprise, ..step };
                    }
                    targets.extend(target.filter(|target| !targets.contains(target)));
                }
                let restart = symbol.and_then(|symbol| self.restart_states.get(symbol.index()));
                if let Some((&first, others)) = targets.split_first().or_else(|| restart?.split_first()) {
                    first_state = first;
                    others.clone_into(&mut other_states);
                }
            }
            visit(step);
        }
    }

    /// Returns the surprise of the worst step of `word`, and the average surprise of its steps.
    #[inline]
    pub fn measure(&self, word: &[Symbol]) -> (Measurement, f64) {
        let (mut worst, mut sum) = (Measurement { value: 0.0, support: u32::MAX }, 0.0);
        self.for_each_step(word, |step| (worst, sum) = (worst.max(step.surprise), sum + step.surprise.value));
        (worst, AVERAGED_STEPS * sum / (word.len() as f64 + 1.0 + AVERAGED_STEPS))
    }

    /// Returns the outcomes of `state` with at most `max_bits`, the most frequent first. `None` is the end.
    pub(super) fn list_outcomes(&self, state: StateId, max_bits: f64) -> Vec<Option<Symbol>> {
        let symbols = self.table.transitions(state).iter().map(|transition| Some(transition.symbol)).chain([None]);
        let mut outcomes = Vec::from_iter(symbols.map(|symbol| (self.evaluate_step(state, symbol).0, symbol)));
        outcomes.retain(|(surprise, _)| surprise.support > 0 && surprise.value <= max_bits);
        outcomes.sort_by_key(|(surprise, _)| std::cmp::Reverse(surprise.support));
        let to_event = |symbol: Symbol| self.projection.as_ref().map_or(symbol, |(events, _)| events[symbol.index()]);
        outcomes.into_iter().map(|(_, symbol)| symbol.map(to_event)).collect()
    }
}
