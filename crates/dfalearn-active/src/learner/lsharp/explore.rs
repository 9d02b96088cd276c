//! Taking each edge until one target is left for it. One run serves many edges.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Lsharp;
use crate::oracle::{Flow, Node, Tree, TreeStore};
use dfalearn_core::automaton::Edge;
use dfalearn_core::{StateId, Symbol, Word};

/// The state that the run would be in if an edge led to an alternative target, and the probability of that.
type Candidate = (StateId, f32);

/// A run of this length is not continued. The longer it is, the more a fault in it costs to locate.
const MAX_RUN_LENGTH: usize = 50;

/// The extra cost, in steps, of an observed edge that has alternatives, so that unobserved edges come first. States
/// that are found early need not be ruled out edge by edge later.
const KNOWN_EDGE_PENALTY: f32 = 5.5;

/// The extra cost of an edge that is no likely loop. Loops come first, since the run stays in their state.
const NON_LOOP_PENALTY: f32 = 0.35;

/// Once a state sends this many inputs to a sink with one output, more such edges get one check and no more.
const MIN_COMMON_REJECTIONS: usize = 24;

/// Each wrong guess that is left to a teacher takes a hypothesis. With more states than this, that takes too long.
const MAX_UNCHECKED_STATES: usize = 128;

/// The minimum fraction of outputs that a state of a designed machine has in common with its origin.
const MIN_ORIGIN_SIMILARITY: f32 = 0.5;

/// A pseudocount of differences, so that coincidences among a few states decide nothing.
const PRIOR_DIFFERENCES: f32 = 5.0;

/// An input scores the probability mass that it eliminates, plus this fraction of the mass that stays distinguishable.
const REMAINING_CANDIDATE_WEIGHT: f32 = 0.5;

/// Its bonus if its own edge has few visits, and its penalty if it ends the run in a sink.
const RARE_EDGE_BONUS: f32 = 0.07;
const SINK_PENALTY: f32 = 0.2;

impl Lsharp {
    /// Runs the system until no edge is open.
    pub(super) fn explore(&mut self, store: &mut TreeStore<'_>) -> Flow<()> {
        self.resolve_conflicts(store)?;
        while let Some((start, word, edge)) = self.plan_visit(store) {
            let slot = self.fold.slot(edge);
            let before = (self.fold.version, self.fold.evidence[slot].alternatives.len());
            let Some(visit) = self.follow_word(start, &word, store)? else { continue };
            if self.checks_targets() {
                self.eliminate_alternatives(visit, store)?;
                self.fold.is_open(store.tree(), edge);
                let (is_common, version) = (self.is_common_rejection(edge), self.fold.version);
                let evidence = &mut self.fold.evidence[slot];
                // These, and an alternative that a run cannot rule out, are left to the tests.
                if is_common {
                    (evidence.alternatives, evidence.compared) = (Vec::new(), usize::MAX);
                } else if before == (version, evidence.alternatives.len()) {
                    evidence.alternatives.pop();
                }
            }
        }
        Ok(())
    }

    /// Whether guessed targets are verified by queries. A known machine refutes wrong guesses for fewer steps, unless
    /// the states are so dissimilar that guesses are random.
    fn checks_targets(&self) -> bool {
        let (machine, origins) = (self.fold.machine(), &self.fold.origins);
        if self.is_tested || origins.len() > MAX_UNCHECKED_STATES {
            return true;
        }
        let (mut same, mut both) = (0.0, PRIOR_DIFFERENCES);
        for (state, &origin) in machine.table.states().zip(origins).skip(1) {
            for (own, other_output) in machine.outputs_of(state).iter().zip(machine.outputs_of(origin)) {
                both += f32::from(own.is_some() && other_output.is_some());
                same += f32::from(own.is_some() && own == other_output);
            }
        }
        same < MIN_ORIGIN_SIMILARITY * both
    }

    fn is_common_rejection(&self, edge: Edge) -> bool {
        let step = |symbol| self.fold.machine().step(edge.source, symbol);
        let (target, output) = step(edge.symbol);
        let similar = self.fold.inputs().filter(|&symbol| step(symbol) == (target, output));
        output.is_some() && self.fold.is_sink(target) && similar.count() >= MIN_COMMON_REJECTIONS
    }

    /// Whether the machine looks random: it has few loops and sinks, and a tenth of the guesses have failed. Deep in
    /// a run the state is then seldom the one it seems, so each edge gets a run of its own, as in L#.
    fn is_unstructured(&self) -> bool {
        let fold = &self.fold;
        let sinks: Vec<_> = fold.table.states().map(|state| fold.is_sink(state)).collect();
        let (mut seen, mut trivial, mut failed) = (0, 0, 0);
        for ((edge, target), evidence) in fold.table.edges().zip(&fold.evidence).filter(|(_, of)| of.witness.is_some())
        {
            seen += 1;
            trivial += usize::from(target == edge.source || sinks[target.index()]);
            failed += evidence.refuted_targets.len();
        }
        5 * trivial < 3 * seen && 10 * failed >= seen
    }

    /// Runs `word` from `node`, and returns the end node, unless an output refutes the predicted path.
    fn follow_word(&mut self, mut node: Node, word: &[Symbol], store: &mut TreeStore<'_>) -> Flow<Option<Node>> {
        for (index, &input) in word.iter().enumerate() {
            let expected = self.fold.table.next(self.fold.state(node), input);
            node = store.step(node, input)?;
            let cost_before = store.cost();
            self.resolve_conflicts(store)?;
            if store.cost() != cost_before || (index + 1 < word.len() && self.fold.state(node) != expected) {
                return Ok(None);
            }
        }
        Ok(Some(node))
    }

    /// Returns the cheapest start node and word that take an open edge: from the current position, or after a reset.
    fn plan_visit(&mut self, store: &TreeStore<'_>) -> Option<(Node, Word, Edge)> {
        let tree = store.tree();
        let is_unstructured = self.is_unstructured();
        let checks_targets = self.checks_targets();
        let live = store.position().filter(|&node| !is_unstructured && tree.depth(node) < MAX_RUN_LENGTH);
        let states = self.fold.basis.len();
        let mut last_edges: Vec<Option<Edge>> = vec![None; states];
        let mut best: Option<(f32, Node, Word, Edge)> = None;
        for (start, start_cost) in [(Node::ROOT, 1.0f32)].into_iter().chain(live.map(|node| (node, 0.0))) {
            let first = self.fold.state(start);
            last_edges.fill(None);
            let mut queue = VecDeque::from([(first, start_cost)]);
            while let Some((source, cost)) = queue.pop_front() {
                if best.as_ref().is_some_and(|best| best.0 <= cost) {
                    break;
                }
                let mut choice = None;
                for symbol in self.fold.inputs() {
                    let edge = Edge { source, symbol };
                    let (target, is_known) = (self.fold.target(edge), self.fold.output(source, symbol).is_some());
                    if is_known && target != first && last_edges[target.index()].is_none() {
                        last_edges[target.index()] = Some(edge);
                        queue.push_back((target, cost + 1.0));
                    }
                    let cost = cost + if is_known && !is_unstructured { KNOWN_EDGE_PENALTY } else { 0.0 };
                    let cost = cost + if target == source { 0.0 } else { NON_LOOP_PENALTY };
                    let minimum = choice.map(|(cost, _)| cost).or(best.as_ref().map(|best| best.0));
                    if minimum.is_none_or(|minimum| cost < minimum)
                        && (checks_targets || !is_known)
                        && self.fold.is_open(tree, edge)
                    {
                        choice = Some((cost, edge));
                    }
                }
                if let Some((cost, edge)) = choice {
                    let mut word = edge.word(|state| last_edges[state.index()]);
                    // What follows a basis node is certain evidence, so its own word is preferred.
                    let node = self.fold.basis[source.index()];
                    if start == Node::ROOT && (is_unstructured || tree.depth(node) <= word.len()) {
                        word = Word::concat(&[&tree.inputs(start, node), &[edge.symbol]]);
                    }
                    best = Some((cost, start, word, edge));
                }
            }
        }
        best.map(|(_, start, word, edge)| (start, word, edge))
    }

    /// Continues from the `visit` of an open edge, with the inputs that eliminate the most alternatives.
    fn eliminate_alternatives(&mut self, visit: Node, store: &mut TreeStore<'_>) -> Flow<()> {
        let (mut node, mut open_visits) = (visit, vec![visit]);
        while store.tree().depth(node) < store.tree().depth(visit) + MAX_RUN_LENGTH {
            let mut candidates = Vec::new();
            open_visits.retain(|&visit| self.add_candidates(store.tree(), visit, node, &mut candidates));
            let Some(word) = self.choose_distinguishing_word(self.fold.state(node), &candidates) else { break };
            let Some(end) = self.follow_word(node, &word, store)? else { break };
            open_visits.extend(store.tree().path(node, end));
            node = end;
        }
        Ok(())
    }

    /// Adds the candidate states at `node` for the edge of an earlier `visit`. Returns true if there are any.
    fn add_candidates(&mut self, tree: &Tree, visit: Node, node: Node, candidates: &mut Vec<Candidate>) -> bool {
        let edge = self.fold.edge(tree, visit);
        if !self.fold.is_open(tree, edge) {
            return false;
        }
        let (fold, word, known) = (&self.fold, tree.inputs(visit, node), candidates.len());
        let alternatives = &fold.evidence[fold.slot(edge)].alternatives;
        let prior = fold.compute_prior(edge);
        let total: f32 = alternatives.iter().chain([&fold.target(edge)]).map(|state| prior[state.index()]).sum();
        for &alternative in alternatives {
            let step =
                |state, &symbol| fold.output(state, symbol).map(|_| fold.next_if(edge, alternative, state, symbol));
            let state = word.iter().try_fold(alternative, step).filter(|&state| state != fold.state(node));
            candidates.extend(state.map(|state| (state, prior[alternative.index()] / total)));
        }
        candidates.len() > known
    }

    /// Returns the input that best distinguishes `state` from `candidates` or, if none does, a word that does so for one.
    fn choose_distinguishing_word(&self, state: StateId, candidates: &[Candidate]) -> Option<Word> {
        let fold = &self.fold;
        let total: f32 = candidates.iter().map(|candidate| candidate.1).sum();
        let mut best = (0.0, None);
        for symbol in fold.inputs() {
            let (output, target) = (fold.output(state, symbol), fold.table.next(state, symbol));
            let (mut eliminated, mut merged) = (0.0, 0.0);
            for &(other, probability) in candidates {
                match (output, fold.output(other, symbol)) {
                    (Some(own), Some(other_output)) if own != other_output => eliminated += probability,
                    (None, Some(_)) => {}
                    (_, Some(_)) if fold.table.next(other, symbol) != target => {}
                    _ => merged += probability,
                }
            }
            if eliminated > 0.0 {
                let evidence = &fold.evidence[fold.slot(Edge { source: state, symbol })];
                let mut score = (eliminated + REMAINING_CANDIDATE_WEIGHT * (total - eliminated - merged)) / total;
                score += RARE_EDGE_BONUS / (1 + evidence.visits.len()) as f32;
                if target != state && fold.is_sink(target) {
                    score -= SINK_PENALTY;
                }
                if best.1.is_none() || score > best.0 {
                    best = (score, Some(symbol));
                }
            }
        }
        if let Some(symbol) = best.1 {
            return Some(Word::from(vec![symbol]));
        }
        let &(other, _) = candidates.iter().max_by(|left, right| left.1.total_cmp(&right.1))?;
        self.separating_word(state, other)
    }

    /// The shortest word on which two states differ, over the edges that have been seen.
    fn separating_word(&self, left: StateId, right: StateId) -> Option<Word> {
        let fold = &self.fold;
        let mut steps = FxHashMap::from_iter([((left, right), None)]);
        let mut queue = VecDeque::from([(left, right)]);
        while let Some(pair) = queue.pop_front() {
            for symbol in fold.inputs() {
                let (Some(l), Some(r)) = (fold.output(pair.0, symbol), fold.output(pair.1, symbol)) else { continue };
                if l != r {
                    let back = std::iter::successors(Some((pair, symbol)), |(pair, _)| steps[pair]);
                    let mut word: Word = back.map(|(_, symbol)| symbol).collect();
                    word.reverse();
                    return Some(word);
                }
                let next = (fold.table.next(pair.0, symbol), fold.table.next(pair.1, symbol));
                if next.0 != next.1 && !steps.contains_key(&next) {
                    steps.insert(next, Some((pair, symbol)));
                    queue.push_back(next);
                }
            }
        }
        None
    }
}
