//! Automata whose state is a summary of the prefix, such as its last few symbols.
//!
//! Merging chooses the target of a transition from the words that reach it first, with one visit for each word. A few
//! long words are too little evidence for that, while these counts use every symbol.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use dfalearn_core::automaton::{CountedTransition, Frequencies};
use dfalearn_core::{Result, Sample, StateId, Symbol, limits};
use dfalearn_passive::merge::sum_subtrees;

/// Returns the automaton of the last `length` symbols, or `None` if it would have too many states.
pub(super) fn build_suffix_automaton(sample: &Sample, weights: &[u32], length: usize) -> Result<Option<Frequencies>> {
    let shift =
        |suffix: &Vec<Symbol>, symbol| [&suffix[(suffix.len() + 1).saturating_sub(length)..], &[symbol]].concat();
    build_automaton(sample, weights, Vec::new(), shift)
}

/// Returns the automaton of the first symbol's count minus that of the others. A rare difference leads to a state that
/// allows anything, since tracking could not recover from an unobserved one.
pub(super) fn build_difference_automaton(sample: &Sample, weights: &[u32]) -> Result<Option<Frequencies>> {
    const MIN_VISITS: u64 = 64;
    let step = |difference: i64, symbol: Symbol| if symbol.index() == 0 { difference + 1 } else { difference - 1 };
    let mut visits = FxHashMap::<i64, u64>::default();
    for (example, &weight) in sample.examples().zip(weights) {
        example.word.iter().fold(0, |difference, &symbol| {
            *visits.entry(step(difference, symbol)).or_default() += u64::from(weight);
            step(difference, symbol)
        });
    }
    let is_common = |difference: &i64| visits.get(difference).is_some_and(|&count| count >= MIN_VISITS);
    build_automaton(sample, weights, Some(0), |&difference, symbol| Some(step(difference?, symbol)).filter(is_common))
}

/// Counts the words in the automaton whose states are the summaries that `update` reaches from `initial`.
fn build_automaton<S: Clone + Eq + Hash>(
    sample: &Sample,
    weights: &[u32],
    initial: S,
    update: impl Fn(&S, Symbol) -> S,
) -> Result<Option<Frequencies>> {
    let max_states = limits::MAX_COUNTED_TRANSITIONS / (sample.alphabet().len() + 1);
    let mut end_weights = vec![0; sample.prefixes().len() + 1];
    sample.endings().iter().zip(weights).for_each(|(ending, &weight)| end_weights[ending.node as usize + 1] = weight);
    let visits = sum_subtrees(sample, end_weights.clone());

    let (mut summaries, mut states) = (vec![initial.clone()], FxHashMap::from_iter([(initial, 0)]));
    let (mut rows, mut endings) = (vec![Vec::<CountedTransition>::new()], vec![end_weights[1]]);
    let mut path = vec![0];
    for (prefix, node) in sample.prefixes().iter().zip(1..).skip(1).filter(|&(_, node)| visits[node] > 0) {
        path.truncate(prefix.depth as usize);
        let (source, symbol) = (path[path.len() - 1], prefix.symbol);
        let index = rows[source].partition_point(|transition| transition.symbol < symbol);
        if rows[source].get(index).is_none_or(|transition| transition.symbol != symbol) {
            let target = *states.entry(update(&summaries[source], symbol)).or_insert_with_key(|summary| {
                summaries.push(summary.clone());
                summaries.len() - 1
            });
            if summaries.len() > max_states {
                return Ok(None);
            }
            rows.resize(summaries.len(), Vec::new());
            endings.resize(summaries.len(), 0);
            rows[source].insert(index, CountedTransition { symbol, target: Some(StateId::new(target)), count: 0 });
        }
        rows[source][index].count += visits[node];
        let target = rows[source][index].target.map_or(0, StateId::index);
        endings[target] += end_weights[node];
        path.push(target);
    }
    Frequencies::from_rows(sample.alphabet().clone(), rows, endings).map(Some)
}
