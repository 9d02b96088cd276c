//! Evidence where positive words are runs of a system.
//!
//! Each state allows a few of the symbols and perhaps ending, and picks among those with fixed
//! probabilities. Which ones and with what probabilities is integrated out. A negative word vetoes
//! merges, and shows that its state does not accept.

use std::sync::Arc;

use super::model::{ABORT_GAIN_BITS, Evidence, VisitCounts};
use crate::log2::{log2_choose, log2_rising, log2_sum};
use crate::merge::{Blue, Engine, FoldObserver, Label, Move, NodeId, Red, Slot, TrailMark, Trailed, subtree_sums};
use dfalearn_core::Sample;

/// Allowed symbols that were never seen: more than this many add nothing to a sum over them.
const UNSEEN_SYMBOLS: u32 = 24;

/// Nor does a term this far below the sum so far.
const NEGLIGIBLE_BITS: f64 = 8.0;

/// Past this many allowed symbols, more are no less likely, which keeps the probability above zero.
const MAX_POWER: u32 = 200;

/// The prior probability that a state allows no symbol at all.
const FINAL_STATES: f64 = 0.1;

/// The prior over a state's behaviour. Beside these, a state accepts with probability one half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TraceModel {
    /// The Dirichlet weight of each allowed symbol: the larger, the more even their probabilities.
    pub(crate) concentration: f64,
    /// The probability that a state allows one more symbol, given that it allows this many.
    pub(crate) branching: f64,
}

impl TraceModel {
    fn get_ending_weight(&self) -> f64 {
        self.concentration / 2.0
    }

    /// Returns the part of a state's log likelihood that is independent of the counts of individual symbols.
    fn compute_support_bits(&self, symbols: u32, Visits { total, ends, degree, rejects, .. }: Visits) -> f64 {
        if total == 0 {
            return -f64::from(rejects);
        }
        let term = |allowed: u32, accepts: bool| {
            let probability = match allowed.checked_sub(1) {
                None => FINAL_STATES,
                Some(more) => {
                    let stop_probability = if allowed == symbols { 1.0 } else { 1.0 - self.branching };
                    (1.0 - FINAL_STATES) * stop_probability / 2.0 * self.branching.powf(f64::from(more.min(MAX_POWER)))
                }
            };
            let weight = f64::from(allowed) * self.concentration + f64::from(accepts) * self.get_ending_weight();
            probability.log2() + log2_choose(allowed, degree) - log2_rising(weight, total)
        };
        let mut sum = f64::NEG_INFINITY;
        for accepts in [(!rejects).then_some(true), (ends == 0).then_some(false)].into_iter().flatten() {
            for allowed in degree..=symbols.min(degree + UNSEEN_SYMBOLS) {
                let bits = term(allowed, accepts);
                if bits < sum - NEGLIGIBLE_BITS {
                    break;
                }
                sum = log2_sum([sum, bits]);
            }
        }
        sum - log2_choose(symbols, degree)
    }
}

/// The positive words at a node.
#[derive(Clone, Copy, Debug, Default)]
struct Visits {
    total: u32,
    ends: u32,
    /// The distinct symbols that they continue with.
    degree: u32,
    /// Whether a negative word ends here.
    rejects: bool,
    support_bits: f64,
}

/// Caches recent values of [`TraceModel::compute_support_bits`], and the rising factorials of small counts.
#[derive(Clone, Debug)]
struct Tables {
    model: TraceModel,
    symbols: u32,
    supports: Vec<(u64, f64)>,
    /// For a symbol, and for ending.
    rising: Arc<[Vec<f64>; 2]>,
}

impl Tables {
    const MAX_TABULATED: u32 = 1 << 18;

    fn new(model: TraceModel, symbols: u32, visits: u32) -> Self {
        let size = visits.min(Self::MAX_TABULATED);
        let table = |weight| (0..=size).map(|count| log2_rising(weight, count)).collect();
        let supports = vec![(u64::MAX, 0.0); (4 * size as usize).next_power_of_two()];
        Tables {
            model,
            symbols,
            supports,
            rising: Arc::new([table(model.concentration), table(model.get_ending_weight())]),
        }
    }

    #[inline]
    fn compute_support_bits(&mut self, visits: Visits) -> f64 {
        let Visits { total, ends, degree, rejects, .. } = visits;
        let kind = 4 * degree + u32::from(ends > 0) + 2 * u32::from(rejects);
        let key = u64::from(kind) << 32 | u64::from(total);
        let index = (total as usize + kind as usize * 40_503) & (self.supports.len() - 1);
        if self.supports[index].0 != key {
            self.supports[index] = (key, self.model.compute_support_bits(self.symbols, visits));
        }
        self.supports[index].1
    }

    #[inline]
    fn get_log_rising_factorial(&self, ending: bool, count: u32) -> f64 {
        match self.rising[usize::from(ending)].get(count as usize) {
            Some(&bits) => bits,
            None => log2_rising(if ending { self.model.get_ending_weight() } else { self.model.concentration }, count),
        }
    }

    /// The gain when two counts of one outcome become one.
    #[inline]
    fn compute_merge_gain(&self, ending: bool, [left, right]: [u32; 2]) -> f64 {
        self.get_log_rising_factorial(ending, left + right)
            - self.get_log_rising_factorial(ending, left)
            - self.get_log_rising_factorial(ending, right)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Traces {
    visit_counts: VisitCounts,
    visits: Trailed<Visits>,
    tables: Tables,
    tree_bits: f64,
}

impl Traces {
    pub(crate) fn new(sample: &Sample, engine: &Engine, model: TraceModel) -> Self {
        let totals = count_runs_by_node(sample);
        let visit_counts = VisitCounts::new(engine, &totals);
        let all_visits = totals.iter().fold(1u32, |sum, &total| sum.saturating_add(total));
        let mut tables = Tables::new(model, sample.alphabet().len() as u32, all_visits);
        let mut slots = Vec::new();
        let mut tree_bits = 0.0;
        let visits = (0..).zip(&totals).map(|(node, &total)| {
            engine.graph().edges_of(node, &mut slots);
            let mut visits =
                Visits { total, ends: total, rejects: engine.graph().label(node).negative, ..Visits::default() };
            for count in slots.iter().map(|&slot| visit_counts.on(slot)).filter(|&count| count > 0) {
                visits.ends -= count;
                visits.degree += 1;
                tree_bits += tables.get_log_rising_factorial(false, count);
            }
            visits.support_bits = tables.compute_support_bits(visits);
            tree_bits += visits.support_bits + tables.get_log_rising_factorial(true, visits.ends);
            visits
        });
        let visits = Trailed::new(visits.collect());
        Traces { visit_counts, visits, tables, tree_bits }
    }

    /// The log likelihood of the sample on the unmerged tree, which gains are counted from.
    pub(crate) fn tree_bits(&self) -> f64 {
        self.tree_bits
    }

    fn observer(&mut self) -> CountObserver<'_> {
        CountObserver { traces: self, new_symbols: 0, gain: 0.0 }
    }
}

/// Returns the weighted number of runs that reach each node. A word's weight is the square root of its count over the
/// lower quartile of the counts. So copying the file changes nothing, and filtered or inflated counts add few states.
fn count_runs_by_node(sample: &Sample) -> Vec<u32> {
    let mut counts: Vec<u32> = sample.endings().iter().filter(|end| end.label).map(|end| end.count).collect();
    counts.sort_unstable();
    let unit = f64::from(counts.get(counts.len() / 4).copied().unwrap_or(1));

    subtree_sums(sample, |label, count| u32::from(label) * ((f64::from(count) / unit).sqrt().round() as u32).max(1))
}

/// Pools the counts of folded nodes.
struct CountObserver<'a> {
    traces: &'a mut Traces,
    /// The symbols that the node being folded into has gained.
    new_symbols: u32,
    gain: f64,
}

impl FoldObserver for CountObserver<'_> {
    const SUPPORTS_OUTPUTS: bool = false;

    #[inline]
    fn on_edge(&mut self, _: NodeId, into: Slot, from: Slot, shared: bool) {
        match self.traces.visit_counts.join(into, from, shared) {
            [_, 0] => {}
            [0, _] => self.new_symbols += 1,
            counts => self.gain += self.traces.tables.compute_merge_gain(false, counts),
        }
    }

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, _: [Label; 2]) {
        let Traces { visits, tables, .. } = self.traces;
        let (kept, removed) = (visits[into], visits[from]);
        if removed.total == 0 && !removed.rejects {
            return;
        }
        let degree = kept.degree + std::mem::take(&mut self.new_symbols);
        let mut joined = Visits {
            total: kept.total + removed.total,
            ends: kept.ends + removed.ends,
            degree,
            rejects: kept.rejects | removed.rejects,
            ..kept
        };
        joined.support_bits = tables.compute_support_bits(joined);
        self.gain += joined.support_bits - kept.support_bits - removed.support_bits;
        if removed.ends > 0 {
            self.gain += tables.compute_merge_gain(true, [kept.ends, removed.ends]);
        }
        visits.set(into, joined);
    }

    #[inline]
    fn should_abort(&self) -> bool {
        self.gain < ABORT_GAIN_BITS
    }
}

impl Evidence for Traces {
    type Mark = [TrailMark; 2];

    const PAIR_COST: u64 = 40;
    const BITS_PER_WORD: f64 = 2.0;

    fn visit_counts(&self) -> &VisitCounts {
        &self.visit_counts
    }

    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64> {
        let mark = self.mark();
        let mut observer = self.observer();
        let gain = engine.trial(blue, red, &mut observer).then_some(observer.gain);
        self.undo(mark);
        gain
    }

    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64 {
        let mut observer = self.observer();
        engine.apply(selected, &mut observer);
        observer.gain
    }

    fn clear_undo_log(&mut self) {
        self.visit_counts.0.clear_undo_log();
        self.visits.clear_undo_log();
    }

    fn mark(&self) -> Self::Mark {
        [self.visit_counts.0.mark(), self.visits.mark()]
    }

    fn undo(&mut self, [edges, nodes]: Self::Mark) {
        self.visit_counts.0.undo(edges);
        self.visits.undo(nodes);
    }
}
