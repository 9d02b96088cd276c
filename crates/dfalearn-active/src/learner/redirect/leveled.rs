//! LEVELED-REDIRECT, as in section 4 of Birkendorf, Böker and Simon.

use std::cmp::Ordering;

use super::learner_state::LearnerState;
use super::published::{ask_after_extending, extend};
use super::round::Action;
use dfalearn_core::automaton::Acceptor;
use dfalearn_core::{Result, StateId, Symbol, Word};

/// Runs the rounds, from the partially correct chain and its smallest counterexample.
pub(super) fn learn(learner: &mut LearnerState<'_, '_>, first: Word) -> Result<()> {
    let mut levels: Vec<Vec<StateId>> = (0..=first.len()).map(|level| vec![StateId::new(level)]).collect();
    let mut next = Some(first);
    while let Some(counterexample) = next {
        next = run_round(learner, &mut levels, &counterexample)?;
    }
    Ok(())
}

/// One round, which by Lemma 4.1 settles one edge for good.
fn run_round(learner: &mut LearnerState<'_, '_>, levels: &mut [Vec<StateId>], c: &Word) -> Result<Option<Word>> {
    // Steps 1 and 2. C(r, a) opens as the states on the level of ra.
    let (edge, suffix) = learner.blame(c)?;
    let ra = &c[..c.len() - suffix.len()];
    let s = learner.diagram.target(edge);
    let mut candidates: Vec<StateId> = levels[ra.len()].iter().copied().filter(|&state| state != s).collect();
    while !candidates.is_empty() {
        // Step 4.1.
        let selection = select(learner.diagram.acceptor(), &mut candidates, suffix.len());
        let candidate = candidates[0];
        // Steps 4.2 to 4.4.
        match learner.test(edge, candidate)? {
            Some(answer) if answer.starts_with(ra) => {
                let survivors = selection.survivors(&answer[ra.len()..]);
                learner.record_eliminated(&candidates[..survivors.start]);
                learner.record_eliminated(&candidates[survivors.end..]);
                candidates = candidates[survivors].to_vec();
            }
            Some(answer) if answer < *c => return Err(learner.contradiction_error(&answer)),
            answer => {
                // Step 5, else: by Lemma 4.1 the edge is right.
                learner.redirect(edge, candidate);
                learner.end_round(c, Some((edge, s)), Action::Redirect(candidate));
                return Ok(answer);
            }
        }
    }
    levels[ra.len()].push(extend(learner, c, edge, suffix.is_empty())?);
    ask_after_extending(learner, c, suffix.is_empty())
}

/// The recursion of the selection operator, outermost set first. Every set is a prefix of the candidates.
struct Selection(Vec<Split>);

/// A heterogeneous set `C`, which is `C_MAJ` followed by `C_MIN`.
struct Split {
    /// `d(C)`, less its prefix `ra` (Lemma 4.2.1).
    suffix: Word,
    majority: usize,
    size: usize,
}

/// The selection operator: moves `s(C)` to the front of `candidates`, which have `depth` levels below them.
fn select(diagram: Acceptor<'_>, mut candidates: &mut [StateId], depth: usize) -> Selection {
    let mut splits = Vec::new();
    while let Some(suffix) = find_first_disagreement(diagram, candidates, depth) {
        let (accepting, rejecting): (Vec<_>, Vec<_>) =
            candidates.iter().partition(|&&state| diagram.accepts_from(state, &suffix));
        let (major, minor) =
            if accepting.len() > rejecting.len() { (accepting, rejecting) } else { (rejecting, accepting) };
        let (majority, size) = (major.len(), candidates.len());
        candidates.copy_from_slice(&[major, minor].concat());
        splits.push(Split { suffix, majority, size });
        candidates = &mut candidates[..majority];
    }
    Selection(splits)
}

/// The smallest suffix on which some two of `states` disagree, or none for a homogeneous set.
///
/// The candidates and all below them precede `ra`, so their edges are settled and distinct states are
/// inequivalent. It is therefore enough to follow the first symbol on which they do not all meet.
fn find_first_disagreement(diagram: Acceptor<'_>, states: &[StateId], depth: usize) -> Option<Word> {
    let mut states = states.to_vec();
    let mut suffix = Word::new();
    for _ in 0..depth {
        let parts = |&symbol: &Symbol| {
            let first = diagram.table.next(states[0], symbol);
            states.iter().any(|&state| diagram.table.next(state, symbol) != first)
        };
        let symbol = (0..diagram.table.symbol_count()).map(Symbol::new).find(parts)?;
        states.iter_mut().for_each(|state| *state = diagram.table.next(*state, symbol));
        suffix.push(symbol);
    }
    let label = |state: &StateId| diagram.outputs[state.index()];
    states.iter().any(|state| label(state) != label(&states[0])).then_some(suffix)
}

impl Selection {
    /// The elimination operator, as the indexes of `C ∖ E(C)`, given the suffix of `c′` after `ra`.
    fn survivors(&self, answer: &[Symbol]) -> std::ops::Range<usize> {
        for split in &self.0 {
            match answer.cmp(&split.suffix) {
                // E(C) = C.
                Ordering::Less => break,
                // E(C) = C_MAJ.
                Ordering::Equal => return split.majority..split.size,
                // E(C) = C_MIN ∪ E(C_MAJ).
                Ordering::Greater => {}
            }
        }
        0..0
    }
}
