//! Counts the outputs of each transition of a deterministic machine over all runs, and tells noise, which is spread
//! evenly over the transitions, from minority outputs that belong to some of them.

use std::collections::BTreeMap;

use dfalearn_core::automaton::{Branch, BranchTable, Edge};
use dfalearn_core::{Model, Result, StateId, Symbol};
use rustc_hash::FxHashMap;

use crate::alignment::{FaultModel, Reference};
use crate::graph::build_table;
use crate::run_log::{RunLog, Step};

/// The rate of each faulty output that the first alignment assumes.
const INITIAL_OUTPUT_RATE: f64 = 0.003;

/// Runs are aligned this often, each time with the rates of the last. Only the second half uses the rates of single
/// transitions, or the consequences of an undetected fault could explain themselves.
const ALIGNMENT_COUNT: usize = 4;

/// Noise is taken for a transition's own behaviour with a probability below `exp(-SIGNIFICANCE)` in a whole model.
const SIGNIFICANCE: f64 = 6.0;

/// The target of a minority output is chosen by this many steps after each of its last [`MAX_SUFFIXES`] occurrences.
const SUFFIX_LENGTH: usize = 8;
const MAX_SUFFIXES: usize = 200;

/// The target is unknown if every state has more than this fraction of those steps wrong.
const MAX_MISMATCH_FRACTION: f64 = 0.3;

/// The observations of an output on a transition that usually gives another.
#[derive(Default)]
struct Minority {
    /// How often each state came next in the most probable paths.
    targets: BTreeMap<usize, u64>,
    /// The steps after each occurrence.
    suffixes: Vec<Vec<Step>>,
    /// The log of the inverse p-value against even noise, corrected for the number of tests.
    evidence: f64,
}

impl Minority {
    fn count(&self) -> u64 {
        self.targets.values().sum()
    }

    fn is_noise(&self) -> bool {
        self.evidence < SIGNIFICANCE
    }

    /// Returns the state after this output on `slot`. The paths do not show that for an output of the transition's own,
    /// since most runs end before states can be told apart. So it is the state that best predicts the suffixes.
    fn choose_target(&self, reference: &Reference, slot: usize) -> usize {
        if self.is_noise() {
            return self
                .targets
                .iter()
                .max_by_key(|&(_, count)| count)
                .map_or(reference.state_count, |(&state, _)| state);
        }
        let suffixes = &self.suffixes[self.suffixes.len().saturating_sub(MAX_SUFFIXES)..];
        let count_mismatches = |start: usize, suffix: &[Step]| {
            let matches = suffix.iter().scan(start, |state, step| {
                let (_, target, output) = reference.step(*state, step.input)?;
                *state = target;
                Some(output == step.output)
            });
            suffix.len() - matches.filter(|&is_match| is_match).count()
        };
        let usual = reference.transitions[slot].map(|(target, _)| target);
        let candidates = usual.into_iter().chain([slot / reference.input_count]).chain(0..reference.state_count);
        let scores = candidates
            .map(|state| (state, suffixes.iter().map(|suffix| count_mismatches(state, suffix)).sum::<usize>()));
        let max_mismatches = MAX_MISMATCH_FRACTION * suffixes.iter().map(Vec::len).sum::<usize>() as f64;
        let best = scores
            .min_by_key(|&(_, mismatches)| mismatches)
            .filter(|&(_, mismatches)| mismatches as f64 <= max_mismatches);
        best.map_or(reference.state_count, |(state, _)| state)
    }
}

/// The outputs of a log, assigned to the transitions of a machine.
pub struct Attribution {
    reference: Reference,
    output_names: Vec<String>,
    /// The number of steps on each slot.
    visit_counts: Vec<u64>,
    /// By output and slot.
    minorities: BTreeMap<(Symbol, usize), Minority>,
    /// The number of runs that are best explained by a reset that had no effect.
    pub failed_reset_count: u64,
}

impl Attribution {
    /// Aligns `log` with `model`. `output_names` has the name of each output of both, by its index in the log.
    pub fn new(log: &RunLog, model: &Model, output_names: &[String]) -> Self {
        let (machine, state_count) = (model.machine(), model.state_count());
        let symbols =
            FxHashMap::from_iter(output_names.iter().enumerate().map(|(index, name)| (&**name, Symbol::new(index))));
        let transitions = machine.table().edges().take(state_count * machine.alphabet().len()).map(|(edge, target)| {
            let name = machine.output_name(machine.step(edge.source, edge.symbol).1)?;
            Some((target.index(), *symbols.get(name)?))
        });
        let reference =
            Reference { input_count: machine.alphabet().len(), state_count, transitions: transitions.collect() };
        let (visit_counts, minorities, failed_reset_count) = Default::default();
        let output_rates = vec![INITIAL_OUTPUT_RATE; output_names.len()];
        let mut faults = FaultModel { output_rates, stay_probability: 0.5, specific_rates: FxHashMap::default() };
        let output_names = output_names.to_vec();
        let mut attribution = Attribution { reference, output_names, visit_counts, minorities, failed_reset_count };
        for round in 1..=ALIGNMENT_COUNT {
            attribution.count_outputs(log, &faults);
            if attribution.is_faultless() {
                break;
            }
            attribution.test_minorities();
            faults = attribution.estimate_faults(2 * round >= ALIGNMENT_COUNT);
        }
        attribution
    }

    /// Returns true if every step gave the output that the machine predicts.
    pub fn is_faultless(&self) -> bool {
        self.minorities.is_empty() && self.failed_reset_count == 0
    }

    /// Returns the transitions that have an output more often than even noise suggests, significantly or not.
    pub fn list_suspects(&self) -> Vec<Edge> {
        let suspects = self.minorities.iter().filter(|(_, minority)| minority.evidence > 0.0);
        let mut slots = Vec::from_iter(suspects.map(|(&(_, slot), _)| slot));
        slots.sort_unstable();
        slots.dedup();
        let input_count = self.reference.input_count;
        let to_edge = |slot| Edge { source: StateId::new(slot / input_count), symbol: Symbol::new(slot % input_count) };
        slots.into_iter().map(to_edge).collect()
    }

    /// Returns the counts as a table with the machine's states.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the table would exceed the limits.
    pub fn to_table(&self) -> Result<BranchTable> {
        let Reference { input_count, state_count, ref transitions } = self.reference;
        let to_state = |state: usize| (state < state_count).then(|| StateId::new(state));
        let (mut cells, mut usual_counts) = (vec![Vec::new(); transitions.len()], self.visit_counts.clone());
        for (&(output, slot), minority) in &self.minorities {
            let target = to_state(minority.choose_target(&self.reference, slot));
            cells[slot]
                .push(Branch { is_noise: minority.is_noise(), ..Branch::counted(output, target, minority.count()) });
            usual_counts[slot] -= minority.count();
        }
        for ((cell, transition), count) in cells.iter_mut().zip(transitions).zip(usual_counts) {
            // A transition that only a cache has answered was observed once, in an earlier run.
            cell.extend(transition.map(|(target, output)| Branch::counted(output, to_state(target), count.max(1))));
        }
        build_table(state_count, input_count, cells, &self.output_names)
    }

    fn count_outputs(&mut self, log: &RunLog, faults: &FaultModel) {
        (self.visit_counts, self.failed_reset_count) = (vec![0; self.reference.transitions.len()], 0);
        self.minorities.clear();
        let mut previous_end = 0;
        for run in log.runs() {
            let states = faults.align(&self.reference, run, previous_end);
            self.failed_reset_count += u64::from(states[0] != 0);
            previous_end = states[run.len()];
            for (index, (step, &[state, next])) in run.iter().zip(states.array_windows()).enumerate() {
                let Some((slot, _, output)) = self.reference.step(state, step.input) else { break };
                self.visit_counts[slot] += 1;
                if output != step.output {
                    let minority = self.minorities.entry((step.output, slot)).or_default();
                    *minority.targets.entry(next).or_default() += 1;
                    minority.suffixes.push(run[index + 1..].iter().copied().take(SUFFIX_LENGTH).collect());
                }
            }
        }
    }

    fn estimate_faults(&self, uses_specific_rates: bool) -> FaultModel {
        let step_count = self.visit_counts.iter().sum::<u64>() as f64 + 1.0;
        let (mut output_rates, mut specific_rates) =
            (vec![0.5 / step_count; self.output_names.len()], FxHashMap::default());
        let (mut stay_count, mut advance_count) = (1.0, 1.0);
        for (&(output, slot), minority) in &self.minorities {
            let source = slot / self.reference.input_count;
            let target = self.reference.transitions[slot].map(|(target, _)| target).filter(|&target| target != source);
            if uses_specific_rates && !minority.is_noise() {
                let rate = minority.count() as f64 / self.visit_counts[slot] as f64;
                specific_rates.insert((slot, output, minority.choose_target(&self.reference, slot)), rate);
                continue;
            }
            for (&next, &count) in &minority.targets {
                output_rates[output.index()] += count as f64 / step_count;
                stay_count += if target.is_some() && next == source { count as f64 } else { 0.0 };
                advance_count += if target == Some(next) { count as f64 } else { 0.0 };
            }
        }
        FaultModel { output_rates, stay_probability: stay_count / (stay_count + advance_count), specific_rates }
    }

    /// Sets the evidence of each minority output. Its rate is compared with that on the other transitions: for its
    /// transition alone, for all those on its input, and for all those out of its state.
    fn test_minorities(&mut self) {
        let mut outputs = Vec::from_iter(self.minorities.keys().map(|&(output, _)| output));
        outputs.dedup();
        let Reference { input_count, ref transitions, .. } = self.reference;
        let correction = libm::log((outputs.len() * transitions.len()) as f64);
        let list_groups = |slot: usize| [(0, slot), (1, slot % input_count), (2, slot / input_count)];
        for output in outputs {
            let mut minorities = Vec::from_iter(self.minorities.range_mut((output, 0)..=(output, usize::MAX)));
            // A fault cannot show on a transition that gives this output anyway.
            let mut visit_counts =
                Vec::from_iter(transitions.iter().zip(&self.visit_counts).map(|(transition, &count)| {
                    if transition.is_some_and(|(_, usual)| usual == output) { 0 } else { count }
                }));
            // Each round removes the significant ones, which would otherwise hide weaker ones.
            loop {
                let (mut groups, mut total) = (FxHashMap::<_, [u64; 2]>::default(), [0, visit_counts.iter().sum()]);
                for ((_, slot), minority) in &minorities {
                    list_groups(*slot)
                        .into_iter()
                        .for_each(|group| groups.entry(group).or_default()[0] += minority.count());
                    total[0] += minority.count();
                }
                for (slot, count) in visit_counts.iter().enumerate() {
                    list_groups(slot)
                        .into_iter()
                        .for_each(|group| _ = groups.entry(group).and_modify(|sums| sums[1] += count));
                }
                for ((_, slot), minority) in &mut minorities {
                    let evidence = list_groups(*slot).map(|group| compute_excess(groups[&group], total));
                    minority.evidence = evidence.into_iter().fold(0.0, f64::max) - correction;
                }
                let significant = minorities.extract_if(.., |(_, minority)| !minority.is_noise());
                if significant.map(|((_, slot), _)| visit_counts[*slot] = 0).count() == 0 {
                    break;
                }
            }
        }
    }
}

/// Returns Chernoff's bound on the log of the inverse probability that a group with this many faults and visits gets so
/// many of the `total` faults by chance.
fn compute_excess(group: [u64; 2], total: [u64; 2]) -> f64 {
    let [[faults, visits], [total_faults, total_visits]] = [group, total].map(|pair| pair.map(|count| count as f64));
    let expected = total_faults * visits / total_visits;
    let compute_term =
        |observed: f64, expected: f64| if observed > 0.0 { observed * libm::log(observed / expected) } else { 0.0 };
    if faults <= expected {
        0.0
    } else {
        compute_term(faults, expected) + compute_term(total_faults - faults, total_faults - expected)
    }
}
