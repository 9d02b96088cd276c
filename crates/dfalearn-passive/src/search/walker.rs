//! An engine with its evidence and prior, which applies and undoes scored moves.

use super::prior::Prior;
use super::shortlist::{Shortlist, ShortlistMark};
use super::transition_prior::TransitionPrior;
use crate::merge::{Blue, Code, Engine, Labelled, Mark, Move, Red, Slot, TrailMark, Trailed};
use crate::search::evidence::Evidence;
use dfalearn_core::{Control, Symbol};

/// With a table this large, a state is added only for a node that fits no other.
const SOFT_MAX_TRANSITIONS: usize = 4_000_000;

/// An edge between red nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Link {
    pub(super) source: Red,
    pub(super) symbol: Symbol,
    pub(super) target: Red,
    pub(super) visit_counts: u32,
}

/// A hypothesis, as the moves that make it, and its log posterior.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hypothesis {
    pub(crate) moves: Vec<Move>,
    pub(crate) score: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct WalkerMark<EvidenceMark> {
    engine: Mark,
    evidence: EvidenceMark,
    edges_in: TrailMark,
    shortlist: ShortlistMark,
    moves: usize,
    partial_score: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Walker<E> {
    engine: Engine,
    evidence: E,
    prior: Prior,
    transition_prior: Option<TransitionPrior>,
    soft_max_states: Red,
    /// For each red node, its number of incoming edges and its log weight as a target.
    edges_in: Trailed<(u32, f64)>,
    moves: Vec<Move>,
    shortlist: Shortlist,
    slots: Vec<Slot>,

    /// The log posterior, but for the prior's term for size.
    partial_score: f64,
}

impl<E: Evidence> Walker<E> {
    pub(crate) fn new(engine: Engine, symbols: usize, evidence: E, prior: Prior) -> Self {
        let edges_in = Trailed::new(vec![(1, prior.compute_target_weight(1))]);
        Walker {
            engine,
            evidence,
            partial_score: prior.compute_target_weight(0),
            prior,
            transition_prior: None,
            soft_max_states: (SOFT_MAX_TRANSITIONS / symbols.max(1)) as Red,
            edges_in,
            moves: Vec::new(),
            shortlist: Shortlist::default(),
            slots: Vec::new(),
        }
    }

    /// The same walker, before any move, under another prior.
    pub(crate) fn with_prior(self, prior: Prior, transition_prior: Option<TransitionPrior>) -> Self {
        let edges_in = Trailed::new(vec![(1, prior.compute_target_weight(1))]);
        Walker { partial_score: prior.compute_target_weight(0), edges_in, prior, transition_prior, ..self }
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(super) fn visit_counts(&self, blue: Blue) -> u32 {
        self.evidence.visit_counts().on(self.engine.slot(blue))
    }

    /// The log posterior, against the unmerged tree.
    pub(super) fn score(&mut self) -> f64 {
        self.partial_score + self.prior.compute_size_bits(self.moves.len() as u32 + 1, self.engine.red_count())
    }

    pub(crate) fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Calls `visit` with each move on the most visited blue node and its estimate. Returns the work done, or `None` if
    /// the hypothesis is complete. If `limited`, it tries few states, and offers a promotion only if no merge is
    /// consistent.
    ///
    /// The estimate is the score, minus the expected cost of the blue nodes with too few words to offset the cost of a
    /// merge. Without that term, a promotion would always score higher than a merge.
    pub(super) fn visit_moves(&mut self, limited: bool, mut visit: impl FnMut(Move, f64)) -> Option<u64> {
        let (edges, reds) = (self.moves.len() as u32 + 2, self.engine.red_count());
        let merge_cost = f64::from(reds).log2();
        let expected_cost =
            |words: u32| if words == 0 { 0.0 } else { (merge_cost - f64::from(words) * E::BITS_PER_WORD).max(0.0) };
        let (mut blue, mut max_words, mut pending_cost, mut scanned) = (0, 0, 0.0, 0);
        for open in self.shortlist.blues(&self.engine) {
            let words = self.visit_counts(open);
            pending_cost += expected_cost(words);
            scanned += 1;
            if words > max_words {
                (blue, max_words) = (open, words);
            }
        }
        if max_words == 0 {
            // One that was left off the shortlist may have gained words since.
            blue = self.engine.blues().find(|&open| self.visit_counts(open) > 0)?;
        }
        let estimate = self.partial_score - pending_cost + expected_cost(max_words);
        self.engine.graph().edges_of(self.engine.blue_node(blue), &mut self.slots);
        let added_cost: f64 = self.slots.iter().map(|&slot| expected_cost(self.evidence.visit_counts().on(slot))).sum();
        let promoted =
            estimate + self.prior.compute_target_weight(0) + self.prior.compute_size_bits(edges, reds + 1) - added_cost;
        let merged = estimate + self.prior.compute_size_bits(edges, reds);
        let prior_bits = self.compute_weights(blue);
        let before = self.engine.graph().work();
        let (mut must_promote, mut tried) = (true, 0);
        for red in self.engine.reds_to_try(limited) {
            tried += 1;
            if let Some(gain) = self.evidence.gain(&mut self.engine, blue, red) {
                let merge = Move::Merge(blue, red);
                let gain = if self.transition_prior.is_some() { TransitionPrior::damp_gain(gain) } else { gain };
                visit(merge, merged + self.edges_in[red].1 + gain + prior_bits(self, merge));
                must_promote = false;
            }
        }
        if must_promote || (reds < self.soft_max_states && !limited) {
            visit(Move::Promote(blue), promoted + prior_bits(self, Move::Promote(blue)));
        }
        let folded = self.engine.graph().work() - before + 2 * tried;
        Some(
            folded * E::PAIR_COST
                + 8 * scanned
                + Shortlist::estimate_update_cost(&self.engine)
                + 3 * self.compute_prior_cost(),
        )
    }

    /// The output of the edge into `blue`, if edges have any.
    fn get_edge_output(&self, blue: Blue) -> Code {
        let on_edges = self.engine.graph().labelled() == Labelled::OnEdges;
        if on_edges { self.evidence.output(&self.engine, self.engine.slot(blue)) } else { 0 }
    }

    /// Prepares the transition prior for `blue`, and returns a function that gives its term for each move.
    #[inline]
    fn compute_weights(&mut self, blue: Blue) -> impl Fn(&Self, Move) -> f64 + use<E> {
        let (mut growth, output) = ([0.0; 2], self.get_edge_output(blue));
        if let Some(transition_prior) = &mut self.transition_prior {
            transition_prior.compute_weights(&self.engine, blue, output);
            let (edges, reds) = (self.moves.len() as u32 + 1, self.engine.red_count());
            let current_bits = self.prior.compute_size_bits(edges, reds);
            growth = [0, 1].map(|new| self.prior.compute_size_bits(edges + 1, reds + new) - current_bits);
        }
        move |walker, selected| match (&walker.transition_prior, selected) {
            (None, _) => 0.0,
            (Some(transition_prior), Move::Merge(_, red)) => {
                transition_prior.bits(Some(red), growth[0] + walker.edges_in[red].1)
            }
            (Some(transition_prior), Move::Promote(_)) => {
                transition_prior.bits(None, growth[1] + walker.prior.compute_target_weight(0))
            }
        }
    }

    /// Returns the work that the transition prior adds to a move.
    pub(super) fn compute_prior_cost(&self) -> u64 {
        if self.transition_prior.is_some() { TransitionPrior::COST + u64::from(self.engine.red_count()) / 4 } else { 0 }
    }

    pub(super) fn apply_move(&mut self, selected: Move) {
        let (Move::Promote(blue) | Move::Merge(blue, _)) = selected;
        self.partial_score += self.compute_weights(blue)(self, selected);
        let output = self.get_edge_output(blue);
        if let Some(transition_prior) = &mut self.transition_prior {
            let target = if let Move::Merge(_, red) = selected { red } else { self.engine.red_count() };
            transition_prior.assign_target(&self.engine, blue, output, target);
        }
        self.partial_score += self.evidence.apply(&mut self.engine, selected);
        let (red, (edges_in, target_weight)) = match selected {
            Move::Promote(_) => (self.engine.red_count() - 1, (0, self.prior.compute_target_weight(0))),
            Move::Merge(_, red) => (red, self.edges_in[red]),
        };
        self.partial_score += target_weight;
        self.edges_in.set_or_push(red, (edges_in + 1, self.prior.compute_target_weight(edges_in + 1)));
        self.moves.push(selected);
    }

    /// Makes a move, after which [`Self::visit_moves`] may be asked for.
    pub(super) fn step(&mut self, selected: Move) {
        self.apply_move(selected);
        let visit_counts = |blue| self.evidence.visit_counts().on(self.engine.slot(blue));
        self.shortlist.update(&self.engine, self.moves.len(), visit_counts);
    }

    /// Commits the move with the best estimate until the hypothesis is complete. Subtracts its work from `budget`, and
    /// returns `None` if that runs out or on a stop. It may then be called again with `limited`.
    pub(crate) fn finish_greedily(&mut self, budget: &mut u64, limited: bool, control: &Control) -> Option<()> {
        loop {
            let mut best = (f64::NEG_INFINITY, None);
            let work = self.visit_moves(limited, |applied_move, estimate| {
                if estimate > best.0 {
                    best = (estimate, Some(applied_move));
                }
            });
            let Some(work) = work else { return Some(()) };
            *budget = budget.saturating_sub(work);
            if *budget == 0 || control.stopped().is_some() {
                return None;
            }
            self.step(best.1?);
            self.engine.clear_undo_log();
            self.evidence.clear_undo_log();
        }
    }

    /// As [`Self::finish_greedily`], but it continues `limited` once `budget` has run out. Returns the work done.
    pub(crate) fn finish_within(&mut self, budget: u64, control: &Control) -> u64 {
        let (mut remaining, mut limited_remaining) = (budget, u64::MAX);
        if self.finish_greedily(&mut remaining, false, control).is_none() {
            self.finish_greedily(&mut limited_remaining, true, control);
        }
        (budget - remaining) + (u64::MAX - limited_remaining)
    }

    pub(super) fn mark(&self) -> WalkerMark<E::Mark> {
        WalkerMark {
            engine: self.engine.mark(),
            evidence: self.evidence.mark(),
            edges_in: self.edges_in.mark(),
            shortlist: self.shortlist.mark(),
            moves: self.moves.len(),
            partial_score: self.partial_score,
        }
    }

    pub(super) fn undo(&mut self, mark: WalkerMark<E::Mark>) {
        self.engine.undo(mark.engine);
        self.evidence.undo(mark.evidence);
        self.edges_in.undo(mark.edges_in);
        self.shortlist.undo(mark.shortlist);
        self.moves.truncate(mark.moves);
        self.transition_prior.iter_mut().for_each(|transition_prior| transition_prior.undo(mark.moves));
        self.partial_score = mark.partial_score;
    }

    /// Applies `moves`, calls `inspect`, and undoes them.
    pub(crate) fn with_moves<T>(&mut self, moves: &[Move], inspect: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        for &applied_move in moves {
            self.apply_move(applied_move);
        }
        let result = inspect(self);
        self.undo(mark);
        result
    }

    pub(crate) fn evidence(&self) -> &E {
        &self.evidence
    }

    /// The edges between red nodes, in order.
    pub(super) fn list_links(&self) -> Vec<Link> {
        let link = |edge: Blue| {
            Some(Link {
                source: self.engine.parent(edge),
                symbol: self.engine.graph().symbol(self.engine.slot(edge)),
                target: self.engine.as_red(self.engine.blue_node(edge))?,
                visit_counts: self.visit_counts(edge),
            })
        };
        let mut links: Vec<Link> = (0..self.engine.fringe_len()).filter_map(link).collect();
        links.sort_unstable();
        links
    }
}
