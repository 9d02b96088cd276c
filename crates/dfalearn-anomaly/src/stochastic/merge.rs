//! Merges the states of the prefix tree whose counts could come from the same probabilities.
//!
//! The evidence for acceptance compares a merge with the unmerged tree. That favors any merge that is roughly right,
//! which suits a language but biases probabilities. Here a merge must hold along every path below the blue node:
//! what it gains further down would be gained after a promotion too, so it cannot offset an earlier
//! mismatch.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use dfalearn_core::automaton::{CountedTransition, Frequencies};
use dfalearn_core::{Control, Result, Sample, StateId, Symbol, limits};
use dfalearn_passive::StopPoller;
use dfalearn_passive::log2::log2_rising;
use dfalearn_passive::merge::{Blue, Engine, FoldObserver, Label, Move, NodeId, Red, Slot, sum_subtrees};

/// With more red nodes than this, a blue one is tried against those that its symbol has led to, and a few others.
const MAX_TRIED_REDS: Red = 256;

/// The Dirichlet concentration of a state's outcomes. Like the next two, it can be halved or doubled with no
/// change to what is learned from a deterministic source, and with little on others.
pub(super) const CONCENTRATION: f64 = 2.0;

/// The bits that a state has to save, to be kept apart.
const STATE_COST_BITS: f64 = 1.0;

/// The most nodes below a blue one that are compared.
const MAX_PROBES: usize = 64;

/// The prior weight of all states together as a target, where each earlier edge with the same symbol has weight 1.
const NEW_TARGET_WEIGHT: f64 = 4.0;

/// The number of words on each edge and node of the engine's graph.
struct VisitCounts {
    by_slot: Vec<u32>,
    /// By node, all its words and those that end there.
    by_node: Vec<[u32; 2]>,
    is_red: Vec<bool>,
    /// The edges of red nodes that have gained words, each once, and by slot whether it is among them.
    updated_slots: Vec<Slot>,
    is_updated: Vec<bool>,
}

impl FoldObserver for VisitCounts {
    const ALLOWS_CONFLICTS: bool = true;

    #[inline]
    fn on_edge(&mut self, node: NodeId, into: Slot, from: Slot, shared: bool) {
        if into as usize == self.by_slot.len() {
            self.by_slot.push(0);
            self.is_updated.push(false);
        }
        let existing = if shared { self.by_slot[into as usize] } else { 0 };
        self.by_slot[into as usize] = existing + self.by_slot[from as usize];
        if self.is_red[node as usize] && !std::mem::replace(&mut self.is_updated[into as usize], true) {
            self.updated_slots.push(into);
        }
    }

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, _: [Label; 2]) {
        let ([total, ends], existing) = (self.by_node[from as usize], &mut self.by_node[into as usize]);
        *existing = [existing[0] + total, existing[1] + ends];
    }
}

/// A node near the top of a blue node's tree.
struct Probe {
    node: NodeId,
    /// Its edges, as a range of [`Merger::branches`].
    branches: std::ops::Range<usize>,
    /// The log likelihood of its counts in a state of their own.
    own_log_likelihood: f64,
}

struct Branch {
    symbol: Symbol,
    count: u32,
    /// The index of its target among the probes, which may be past their end.
    probe: usize,
}

struct Merger {
    outcome_count: f64,
    engine: Engine,
    visits: VisitCounts,
    probes: Vec<Probe>,
    branches: Vec<Branch>,
    slots: Vec<Slot>,
    /// For each probe, the node that a merge would join it to and the evidence on the way there.
    partners: Vec<(NodeId, f64)>,
    /// For each symbol, the red nodes that it has led to and how often.
    target_counts: FxHashMap<Symbol, Vec<(Red, u32)>>,
    work: u64,
}

/// Returns the automaton of the sample's distinct words, each counted as often as `weights` says. After a stop, the
/// remaining nodes are merged with no comparison.
pub(super) fn merge_states(sample: &Sample, weights: &[u32], control: &Control) -> Result<Frequencies> {
    let symbols = sample.alphabet().len();
    let max_states = (limits::MAX_COUNTED_TRANSITIONS / (symbols + 1)) as Red;
    let (mut merger, mut poller) = (Merger::new(sample, weights), StopPoller::new(control));
    let (mut queue, mut queued_count) = (BinaryHeap::new(), 0);
    loop {
        let Merger { engine, visits, .. } = &mut merger;
        let updated_slots = visits.updated_slots.drain(..).inspect(|&slot| visits.is_updated[slot as usize] = false);
        let updated_slots = updated_slots.filter_map(|slot| engine.as_blue(engine.graph().target(slot)));
        let to_entry = |blue| (visits.by_slot[engine.slot(blue) as usize], Reverse(blue));
        queue.extend(updated_slots.chain(queued_count..engine.fringe_len()).map(to_entry).filter(|entry| entry.0 > 0));
        queued_count = engine.fringe_len();
        let Some((_, Reverse(blue))) = queue.pop() else { return merger.into_frequencies(sample) };
        if engine.is_blue(blue) {
            let is_full = engine.red_count() >= max_states;
            let best = match poller.poll(merger.work) {
                None => {
                    merger.find_best_merge(blue).or_else(|| is_full.then(|| merger.find_most_frequent_target(blue)))
                }
                Some(_) => Some(merger.find_most_frequent_target(blue)),
            };
            merger.apply_move(blue, best);
        }
    }
}

impl Merger {
    fn new(sample: &Sample, weights: &[u32]) -> Self {
        let engine = Engine::new(sample);
        let mut ends = vec![0; engine.graph().node_bound()];
        sample.endings().iter().zip(weights).for_each(|(ending, &weight)| ends[ending.node as usize + 1] = weight);
        let total = sum_subtrees(sample, ends.clone());
        let by_slot = engine.graph().by_slot(&total);
        let mut is_red = vec![false; ends.len()];
        is_red[engine.red_node(0) as usize] = true;
        let by_node = total.into_iter().zip(ends).map(<[u32; 2]>::from).collect();
        let visits =
            VisitCounts { is_updated: vec![false; by_slot.len()], by_slot, by_node, is_red, updated_slots: Vec::new() };
        let (probes, branches, slots, partners, target_counts) = Default::default();
        let outcome_count = sample.alphabet().len() as f64 + 1.0;
        Merger { outcome_count, engine, visits, probes, branches, slots, partners, target_counts, work: 0 }
    }

    fn get_symbol(&self, blue: Blue) -> Symbol {
        self.engine.graph().symbol(self.engine.slot(blue))
    }

    fn find_most_frequent_target(&self, blue: Blue) -> Red {
        let targets = self.target_counts.get(&self.get_symbol(blue)).into_iter().flatten();
        targets.max_by_key(|target| target.1).map_or(0, |target| target.0)
    }

    /// Merges `blue` into a red node, or promotes it.
    fn apply_move(&mut self, blue: Blue, red: Option<Red>) {
        let (target, symbol) = (red.unwrap_or(self.engine.red_count()), self.get_symbol(blue));
        let targets = self.target_counts.entry(symbol).or_default();
        match targets.iter_mut().find(|known| known.0 == target) {
            Some(known) => known.1 += 1,
            None => targets.push((target, 1)),
        }
        self.visits.is_red[self.engine.blue_node(blue) as usize] = red.is_none();
        self.engine.commit(red.map_or(Move::Promote(blue), |red| Move::Merge(blue, red)), &mut self.visits);
    }

    /// Returns the compatible red node under which the words of `blue` are most probable.
    fn find_best_merge(&mut self, blue: Blue) -> Option<Red> {
        self.collect_probes(blue);
        let reds = self.engine.red_count();
        let mut frequent_targets = self.target_counts.get(&self.get_symbol(blue)).cloned().unwrap_or_default();
        frequent_targets.sort_by_key(|&(red, edges)| (Reverse(edges), red));
        frequent_targets.truncate(MAX_TRIED_REDS as usize);
        let mut known: Vec<Red> = frequent_targets.iter().map(|target| target.0).collect();
        known.sort_unstable();
        let others = self.engine.reds_to_try(reds > MAX_TRIED_REDS).filter(|red| known.binary_search(red).is_err());
        let mut best = (f64::NEG_INFINITY, None);
        for (red, edges) in frequent_targets.into_iter().chain(others.map(|red| (red, 0))) {
            let prior = (f64::from(edges) + NEW_TARGET_WEIGHT / f64::from(reds)).log2();
            if let Some(score) = self.compute_gain(blue, red).map(|gain| gain + prior).filter(|&score| score > best.0) {
                best = (score, Some(red));
            }
        }
        best.1
    }

    /// Lists the top of the tree at `blue`, breadth first.
    fn collect_probes(&mut self, blue: Blue) {
        let Merger { engine, visits, probes, branches, slots, .. } = self;
        let weight = CONCENTRATION / self.outcome_count;
        probes.clear();
        branches.clear();
        let mut nodes = vec![engine.blue_node(blue)];
        while let Some(&node) = nodes.get(probes.len()).filter(|_| probes.len() < MAX_PROBES) {
            let (first, [total, ends]) = (branches.len(), visits.by_node[node as usize]);
            let mut own_log_likelihood = RisingProduct::default();
            engine.graph().edges_of(node, slots);
            for &slot in slots.iter().filter(|&&slot| visits.by_slot[slot as usize] > 0) {
                let count = visits.by_slot[slot as usize];
                branches.push(Branch { symbol: engine.graph().symbol(slot), count, probe: nodes.len() });
                nodes.push(engine.graph().target(slot));
                own_log_likelihood.multiply_rising(weight, count);
            }
            own_log_likelihood.multiply_rising(weight, ends);
            probes.push(Probe {
                node,
                branches: first..branches.len(),
                own_log_likelihood: own_log_likelihood.log2_divided_by(CONCENTRATION, total),
            });
        }
    }

    /// Returns the log likelihood ratio of the probes after `red` to the probes alone, or `None` if a path separates them.
    fn compute_gain(&mut self, blue: Blue, red: Red) -> Option<f64> {
        let Merger { engine, visits, probes, branches, partners, .. } = self;
        let (graph, weight) = (engine.graph(), CONCENTRATION / self.outcome_count);
        let (blue, red) = (engine.blue_node(blue), engine.red_node(red));
        partners.clear();
        partners.push((red, 0.0));
        let mut gain = 0.0;
        for (index, probe) in probes.iter().enumerate() {
            let Some(&(partner, margin)) = partners.get(index) else { break };
            if partner == 0 {
                continue;
            }
            self.work += 1;
            let (probe_counts, partner_counts) =
                (visits.by_node[probe.node as usize], visits.by_node[partner as usize]);
            let (mut merged_likelihood, mut children) = (RisingProduct::default(), None);
            for branch in &branches[probe.branches.clone()] {
                let slot = graph.edge(partner, branch.symbol);
                let count = slot.map_or(0, |slot| visits.by_slot[slot as usize]);
                merged_likelihood.multiply_rising(weight + f64::from(count), branch.count);
                if let Some(slot) = slot.filter(|_| count > 0 && branch.probe < probes.len()) {
                    children.get_or_insert(branch.probe);
                    partners.resize(branch.probe, (0, 0.0));
                    partners.push((Some(graph.target(slot)).filter(|&node| node != blue).unwrap_or(red), 0.0));
                }
            }
            merged_likelihood.multiply_rising(weight + f64::from(partner_counts[1]), probe_counts[1]);
            let bits = merged_likelihood.log2_divided_by(CONCENTRATION + f64::from(partner_counts[0]), probe_counts[0])
                - probe.own_log_likelihood;
            let margin = margin + bits + STATE_COST_BITS;
            if margin < 0.0 {
                return None;
            }
            gain += bits;
            children.into_iter().for_each(|first| partners[first..].iter_mut().for_each(|child| child.1 = margin));
        }
        Some(gain)
    }

    fn into_frequencies(mut self, sample: &Sample) -> Result<Frequencies> {
        let (graph, mut rows, mut endings) = (self.engine.graph(), Vec::new(), Vec::new());
        for node in (0..self.engine.red_count()).map(|red| self.engine.red_node(red)) {
            endings.push(self.visits.by_node[node as usize][1]);
            graph.edges_of(node, &mut self.slots);
            rows.push(Vec::from_iter(self.slots.iter().map(|&slot| CountedTransition {
                symbol: graph.symbol(slot),
                target: self.engine.as_red(graph.target(slot)).map(|red| StateId::new(red as usize)),
                count: self.visits.by_slot[slot as usize],
            })));
        }
        Frequencies::from_rows(sample.alphabet().clone(), rows, endings)
    }
}

/// A ratio of rising factorials. Most counts are small, and multiplying those out avoids logarithms.
struct RisingProduct {
    product: f64,
    bits: f64,
}

impl Default for RisingProduct {
    fn default() -> Self {
        RisingProduct { product: 1.0, bits: 0.0 }
    }
}

impl RisingProduct {
    const MAX_MULTIPLIED_COUNT: u32 = 8;

    #[inline]
    fn multiply_rising(&mut self, base: f64, count: u32) {
        if count > Self::MAX_MULTIPLIED_COUNT {
            self.bits += log2_rising(base, count);
            return;
        }
        (0..count).for_each(|step| self.product *= base + f64::from(step));
        if !(1e-100..1e100).contains(&self.product) {
            *self = RisingProduct { product: 1.0, bits: self.bits + self.product.log2() };
        }
    }

    /// Returns log₂ of the product divided by the rising factorial of `base` and `count`.
    #[inline]
    fn log2_divided_by(self, base: f64, count: u32) -> f64 {
        let mut denominator = RisingProduct::default();
        denominator.multiply_rising(base, count);
        self.bits - denominator.bits + (self.product / denominator.product).log2()
    }
}
