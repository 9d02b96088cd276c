//! Restores consistency with the tree: by another guessed target where one fits, and else by queries.

use super::Lsharp;
use crate::oracle::{Flow, Interrupt, Node, Tree, TreeStore};
use dfalearn_core::automaton::Edge;
use dfalearn_core::{StateId, Stop, Symbol};

/// How many steps before a conflict another guess is looked for.
const MAX_BACKTRACK_STEPS: usize = 14;

/// The factor on the odds that an edge caused a conflict, for each step between them.
const DISTANCE_DECAY: f32 = 0.65;

/// The probability that an edge which was never seen has a given output.
const UNSEEN_OUTPUT_PROBABILITY: f32 = 0.17;

/// Below these odds against the present guess, a new state is the likelier cause, and queries decide.
const MIN_ODDS: f32 = 0.0006;

/// How much each stride in the analysis of a counterexample exceeds the last.
const STRIDE_GROWTH: f32 = 1.5;

impl Lsharp {
    /// Folds in what is new, and resolves every conflict.
    pub(super) fn resolve_conflicts(&mut self, store: &mut TreeStore<'_>) -> Flow<()> {
        loop {
            self.fold.fold_new_nodes(store.tree());
            self.guess_targets(store.tree());
            self.report_change(store);
            let Some(node) = self.fold.find_conflict(store.tree()) else { return Ok(()) };
            store.control().check()?;
            let tree = store.tree();
            let edge = self.fold.edge(tree, node);
            let witness = self.fold.evidence[self.fold.slot(edge)].witness.expect("an edge with a visit has a witness");
            let source = self.fold.basis[edge.source.index()];
            if self.try_other_target(tree, node)
                || (tree.parent(witness) != source && self.try_other_target(tree, witness))
            {
                continue;
            }
            if tree.parent(witness) != source {
                store.step(source, edge.symbol)?;
                continue;
            }
            store.confirm(node)?;
            store.confirm(witness)?;
            let frontier = self.find_wrong_edge(node, store)?;
            self.identify_target(frontier, store)?;
        }
    }

    /// Points each edge with a new output at the likeliest target that its visits allow.
    fn guess_targets(&mut self, tree: &Tree) {
        let fold = &mut self.fold;
        let mut guessed = Vec::new();
        while let Some(edge) = fold.edges_without_target.pop() {
            if fold.output(edge.source, edge.symbol).is_none() || fold.is_certain(edge) || guessed.contains(&edge) {
                continue;
            }
            guessed.push(edge);
            let mut ranked = fold.rank_targets(edge).into_iter();
            if let Some(target) = ranked.find(|&state| fold.find_refutation(tree, edge, state).is_none()) {
                fold.redirect(tree, edge, target);
            }
        }
    }

    /// Looks for one edge on the path to `node` whose likeliest other target would account for the output there.
    fn try_other_target(&mut self, tree: &Tree, node: Node) -> bool {
        let fold = &self.fold;
        let path: Vec<_> = tree.ancestors(node).take(MAX_BACKTRACK_STEPS).collect();
        let mut best: Option<(f32, Edge, StateId)> = None;
        for (index, &visit) in path.iter().enumerate().skip(1).take_while(|&(_, &visit)| !fold.is_basis(visit)) {
            let edge = fold.edge(tree, visit);
            if fold.is_certain(edge) {
                continue;
            }
            let evidence = &fold.evidence[fold.slot(edge)];
            let mut prior = None;
            for alternative in fold.table.states().filter(|alternative| !evidence.refuted_targets.contains(alternative))
            {
                // The probability of the outputs that follow, if the edge leads to the alternative.
                let (mut state, mut probability) = (alternative, 1.0);
                for &next in path[..index].iter().rev() {
                    probability *= match fold.output(state, tree.input(next)) {
                        _ if state == fold.state(tree.parent(next)) => 0.0,
                        Some(output) => f32::from(output == tree.output(next)),
                        None => UNSEEN_OUTPUT_PROBABILITY,
                    };
                    if probability == 0.0 {
                        break;
                    }
                    state = fold.next_if(edge, alternative, state, tree.input(next));
                }
                if probability == 0.0 || fold.find_refutation(tree, edge, alternative).is_some() {
                    continue;
                }
                let prior: &Vec<f32> = prior.get_or_insert_with(|| fold.compute_prior(edge));
                let odds = probability * prior[alternative.index()] / prior[fold.target(edge).index()];
                let odds = (1..index).fold(odds, |odds, _| odds * DISTANCE_DECAY);
                if odds > best.map_or(MIN_ODDS, |best| best.0) {
                    best = Some((odds, edge, alternative));
                }
            }
        }
        let Some((_, edge, target)) = best else { return false };
        self.replace_target(tree, edge, target);
        true
    }

    fn replace_target(&mut self, tree: &Tree, edge: Edge, target: StateId) {
        let (slot, old) = (self.fold.slot(edge), self.fold.target(edge));
        self.fold.evidence[slot].refuted_targets.push(old);
        self.fold.redirect(tree, edge, target);
    }

    /// Rivest and Schapire's analysis, from the end backwards in growing strides, since most faults show soon. Gives
    /// a child of a basis node that is apart from the state that it is taken for.
    fn find_wrong_edge(&mut self, conflict: Node, store: &mut TreeStore<'_>) -> Flow<Node> {
        let (fold, tree) = (&self.fold, store.tree());
        let path = tree.path(Node::ROOT, conflict);
        let word = tree.inputs(Node::ROOT, conflict);
        let expected: Vec<Symbol> =
            path.iter().map(|&node| fold.outputs[fold.slot(fold.edge(tree, node))].expect("it is visited")).collect();
        // The steps that may be at fault. Begun at the basis node before the first, the word goes wrong.
        let steps = path[..path.len() - 1].iter().map(|&node| fold.edge(tree, node)).enumerate();
        let uncertain_steps: Vec<_> = steps.filter(|&(_, edge)| !fold.is_certain(edge)).collect();
        let (mut low, mut high, mut stride) = (0, uncertain_steps.len(), 1.0f32);
        while high - low > 1 {
            let probe = high.saturating_sub(stride as usize).max(low.midpoint(high));
            let (index, edge) = uncertain_steps[probe];
            let start = fold.basis[edge.source.index()];
            match store.find_difference(start, &word[index..], expected[index..].iter().copied())? {
                Some(node) => {
                    store.confirm(node)?;
                    low = probe;
                }
                None => high = probe,
            }
            stride *= STRIDE_GROWTH;
        }
        // No shorter run has reproduced the conflict, so it may have been the system's first fault.
        if low == 0 && uncertain_steps.len() > 1 {
            store.recheck(conflict)?;
        }
        let edge = uncertain_steps[low].1;
        store.step(fold.basis[edge.source.index()], edge.symbol)
    }

    /// Finds another target for the edge of `frontier`, or shows that it is apart from every state and makes it one.
    fn identify_target(&mut self, frontier: Node, store: &mut TreeStore<'_>) -> Flow<()> {
        self.fold.fold_new_nodes(store.tree());
        let edge = self.fold.edge(store.tree(), frontier);
        let is_apart = |tree: &Tree, node: Node| tree.are_apart(frontier, node);
        // The queries may have corrected an output instead.
        if !is_apart(store.tree(), self.fold.basis[self.fold.target(edge).index()]) {
            return Ok(());
        }
        let (ranked, mut last_count) = (self.fold.rank_targets(edge), usize::MAX);
        for (index, &state) in ranked.iter().enumerate() {
            let node = self.fold.basis[state.index()];
            if is_apart(store.tree(), node) {
                continue;
            }
            let rest = ranked[index..].iter().map(|state| self.fold.basis[state.index()]);
            let candidates: Vec<_> = rest.filter(|&node| !is_apart(store.tree(), node)).collect();
            // An adaptive run pays off only while it eliminates several candidates at a time.
            if candidates.len() > 2 && candidates.len() + 1 < last_count {
                last_count = candidates.len();
                eliminate_candidates(frontier, candidates, store)?;
                self.fold.fold_new_nodes(store.tree());
            }
            if is_apart(store.tree(), node) {
                continue;
            }
            if let Some((visit, end)) = self.fold.find_refutation(store.tree(), edge, state) {
                let word = store.tree().inputs(visit, end);
                store.run(frontier, &word)?;
                if !is_apart(store.tree(), node) {
                    store.run(node, &word)?;
                }
                self.fold.fold_new_nodes(store.tree());
            }
            if !is_apart(store.tree(), node) {
                self.replace_target(store.tree(), edge, state);
                return Ok(());
            }
        }
        for &node in &self.fold.basis {
            let ends = store.tree().apartness(frontier, node);
            ends.into_iter().flatten().try_for_each(|end| store.confirm(end))?;
        }
        let states = self.fold.basis.len();
        if states >= self.bounds.max_states || store.tree().depth(frontier) > self.bounds.max_depth {
            return Err(Interrupt::Stopped(Stop::StateLimit(states)));
        } else if states >= self.capacity {
            return Err(Interrupt::LearnerFull);
        }
        self.fold.promote(store.tree(), frontier);
        Ok(())
    }
}

/// Continues from `frontier` along inputs observed after the `candidates`, so that one run distinguishes it from many.
/// Each next input is the one that is likely to eliminate the most, as in the adaptive sequences of L#.
fn eliminate_candidates(frontier: Node, mut candidates: Vec<Node>, store: &mut TreeStore<'_>) -> Flow<()> {
    let mut node = frontier;
    while candidates.len() > 1 {
        let tree = store.tree();
        let children = candidates.iter().flat_map(|&candidate| tree.children(candidate));
        let mut steps: Vec<_> = children.map(|child| (tree.input(child), tree.output(child))).collect();
        steps.sort_unstable();
        // Those that stay may be ruled out later, which counts for half.
        let score = |steps: &[(Symbol, Symbol)]| {
            let remaining: usize =
                steps.chunk_by(|left, right| left == right).map(|similar| similar.len().pow(2)).sum();
            (
                steps.len() as f32 - 0.5 * remaining as f32 / steps.len() as f32,
                remaining < steps.len().pow(2),
                steps[0].0,
            )
        };
        let inputs = steps.chunk_by(|left, right| left.0 == right.0).map(score);
        let Some((_, splits, input)) = inputs.max_by(|left, right| left.0.total_cmp(&right.0)) else { break };
        if !splits && tree.child(node, input).is_none() {
            break;
        }
        node = store.step(node, input)?;
        let tree = store.tree();
        let next = candidates.iter().filter_map(|&candidate| tree.child(candidate, input));
        candidates = next.filter(|&child| tree.output(child) == tree.output(node)).collect();
    }
    Ok(())
}
