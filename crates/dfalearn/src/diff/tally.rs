//! Runs the cases of two logs through one automaton, and sums what each transition observes.

use std::collections::BTreeMap;

use dfalearn_core::automaton::{DurationKind, EventDurations, Frequencies};
use dfalearn_core::{StateId, Symbol};

use super::statistics::OutcomeSums;

/// A state, and an event or the end of a case.
pub(super) type Outcome = (StateId, Option<Symbol>);

/// The kinds of duration, in the order of [`Tally::durations`].
pub(super) const DURATION_KINDS: [DurationKind; 2] = [DurationKind::Delay, DurationKind::Span];

/// `count` cases with the same events and durations.
pub(super) struct Case<'a> {
    pub events: Vec<Symbol>,
    /// An entry for each event, or none.
    pub durations: &'a [EventDurations],
    pub count: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub outcomes: BTreeMap<Outcome, OutcomeSums>,
    pub visits: BTreeMap<StateId, OutcomeSums>,
    /// For each kind of duration, transition and log, the mean of each case that has one.
    pub durations: [BTreeMap<Outcome, [Vec<f32>; 2]>; 2],
}

impl Tally {
    /// Adds `case` to the log with the index `side`.
    pub fn add_case(&mut self, automaton: &Frequencies, side: usize, case: &Case<'_>) {
        // Each outcome with its index in the case.
        let (mut steps, mut state) = (Vec::new(), Some(StateId::INITIAL));
        for (index, event) in case.events.iter().copied().map(Some).chain([None]).enumerate() {
            let Some(source) = state else { break };
            steps.push(((source, event), index));
            state = event.and_then(|event| automaton.next(source, event));
        }
        steps.sort_unstable();
        for visits in steps.chunk_by(|left, right| left.0.0 == right.0.0) {
            let add_count = |sums: &mut OutcomeSums, count: usize| {
                sums.counts[side] += case.count * count as u64;
                sums.squares += case.count as f64 * count as f64 * count as f64;
                sums.products += case.count as f64 * count as f64 * visits.len() as f64;
            };
            add_count(self.visits.entry(visits[0].0.0).or_default(), visits.len());
            for repeats in visits.chunk_by(|left, right| left.0 == right.0) {
                let outcome = repeats[0].0;
                add_count(self.outcomes.entry(outcome).or_default(), repeats.len());
                for (kind, samples) in DURATION_KINDS.into_iter().zip(&mut self.durations) {
                    let durations = repeats.iter().filter_map(|&(_, index)| case.durations.get(index));
                    let seconds =
                        durations.filter_map(|it| if kind == DurationKind::Delay { it.delay } else { it.span });
                    let (sum, count) = seconds.fold((0.0, 0), |(sum, count), seconds| (sum + seconds, count + 1));
                    if count > 0 {
                        samples.entry(outcome).or_default()[side].push(sum / count as f32);
                    }
                }
            }
        }
    }
}
