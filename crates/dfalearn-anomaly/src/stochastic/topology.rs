//! Chooses how the states of an automaton are defined.

use dfalearn_core::automaton::Frequencies;
use dfalearn_core::{Control, Result, Sample};
use dfalearn_passive::log2::sequence_bits;

use super::merge::{CONCENTRATION, merge_states};
use super::summary_automata::{build_difference_automaton, build_suffix_automaton};

/// With this many prefixes for each distinct word, the words share few prefixes, and their last few symbols may predict
/// more than merging finds.
const MIN_PREFIXES_PER_WORD: usize = 24;
const MAX_SUFFIX_LENGTH: usize = 6;

/// How the states of an automaton are defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Topology {
    /// By merging the prefix tree.
    Merged,
    /// A state is the suffix of this length.
    Suffix(usize),
    /// A state is the count of the first symbol minus that of the second.
    Difference,
}

impl Topology {
    /// Returns the automaton of the words, each counted as often as `weights` says. It falls back to merging if there
    /// would be too many states.
    pub(crate) fn learn(self, sample: &Sample, weights: &[u32], control: &Control) -> Result<Frequencies> {
        let table = match self {
            Topology::Merged => None,
            Topology::Suffix(length) => build_suffix_automaton(sample, weights, length)?,
            Topology::Difference => build_difference_automaton(sample, weights)?,
        };
        table.map_or_else(|| merge_states(sample, weights, control), Ok)
    }
}

/// Returns the topology and automaton with the shortest description of the words, each counted as `weights` says.
pub(crate) fn choose_topology(sample: &Sample, weights: &[u32], control: &Control) -> Result<(Topology, Frequencies)> {
    let merged = merge_states(sample, weights, control)?;
    if sample.prefixes().len() < MIN_PREFIXES_PER_WORD * sample.len() {
        return Ok((Topology::Merged, merged));
    }
    let outcome_count = sample.alphabet().len() + 1;
    let compute_bits = |table: &Frequencies| {
        let compute_row_bits = |state| {
            let counts = table.transitions(state).iter().map(|transition| transition.count);
            sequence_bits(counts.chain([table.endings(state)]), outcome_count, CONCENTRATION / outcome_count as f64)
        };
        table.states().map(compute_row_bits).sum::<f64>()
    };
    // The target of a merged transition must be encoded, while a suffix implies it.
    let edge_count: usize =
        merged.states().map(|state| merged.transitions(state).len() + usize::from(merged.endings(state) > 0)).sum();
    let mut best_bits = compute_bits(&merged) + edge_count as f64 * (merged.state_count() as f64).log2();
    let (mut best, mut previous_bits) = ((Topology::Merged, merged), f64::INFINITY);
    for length in (1..=MAX_SUFFIX_LENGTH).take_while(|_| control.stopped().is_none()) {
        let Some(table) = build_suffix_automaton(sample, weights, length)? else { break };
        let bits = compute_bits(&table);
        if bits >= std::mem::replace(&mut previous_bits, bits) {
            break;
        } else if bits < best_bits {
            (best_bits, best) = (bits, (Topology::Suffix(length), table));
        }
    }
    Ok(best)
}
