//! REDIRECT, as in Table 1 of Birkendorf, Böker and Simon.

use super::diagram::NerodeDiagram;
use super::learner_state::LearnerState;
use super::round::Action;
use dfalearn_core::automaton::Edge;
use dfalearn_core::{Result, StateId, Word};

/// Runs the rounds, from a partially correct diagram and its smallest counterexample.
pub(super) fn learn(learner: &mut LearnerState<'_, '_>, first: Word) -> Result<()> {
    let mut candidates = Candidates::default();
    candidates.add_state(&learner.diagram, StateId::INITIAL);
    let mut next = Some(first);
    while let Some(counterexample) = next {
        next = run_round(learner, &mut candidates, &counterexample)?;
    }
    Ok(())
}

/// Round k: from `M_k` and `c_k` to `M_{k+1}` and `c_{k+1}`.
fn run_round(learner: &mut LearnerState<'_, '_>, candidates: &mut Candidates, c: &Word) -> Result<Option<Word>> {
    // Step 1.
    let (edge, suffix) = learner.blame(c)?;
    let ra = Word::from(&c[..c.len() - suffix.len()]);
    let s = learner.diagram.target(edge);
    // Step 2, by Lemma 3.1.
    candidates.eliminate(edge, s);
    // Steps 3, 4 and 4.1. Returning stands for SAMEROUND ← FALSE.
    while let Some(candidate) = candidates.next(edge, &ra) {
        // Steps 4.2 to 4.4, by Lemma 3.2.
        match learner.test(edge, candidate)? {
            Some(answer) if answer <= *c && !answer.starts_with(&ra) => {
                return Err(learner.contradiction_error(&answer));
            }
            Some(answer) if answer <= *c => {
                candidates.eliminate(edge, candidate);
                learner.record_eliminated(&[candidate]);
            }
            answer => {
                // Step 5, else.
                learner.redirect(edge, candidate);
                learner.end_round(c, Some((edge, s)), Action::Redirect(candidate));
                return Ok(answer);
            }
        }
    }
    let new = extend(learner, c, edge, suffix.is_empty())?;
    // Steps 5.4 and 5.5.
    candidates.add_state(&learner.diagram, new);
    ask_after_extending(learner, c, suffix.is_empty())
}

/// Steps 5.1 and 5.2. `flip` says that `c` is the word of `edge`.
pub(super) fn extend(learner: &mut LearnerState<'_, '_>, c: &Word, edge: Edge, flip: bool) -> Result<StateId> {
    let s = learner.diagram.target(edge);
    let new = learner.extend(edge, flip)?;
    learner.end_round(c, Some((edge, s)), Action::Extend(new));
    Ok(new)
}

/// Step 5.3. By the proof of Lemma 3.4, the answer is beyond `c` after a flip, and otherwise `c` again.
pub(super) fn ask_after_extending(learner: &mut LearnerState<'_, '_>, c: &Word, flipped: bool) -> Result<Option<Word>> {
    if flipped {
        return learner.ask_beyond(c);
    }
    match learner.ask()? {
        Some(answer) if answer == *c => Ok(Some(answer)),
        answer => Err(learner.contradiction_error(answer.as_ref().unwrap_or(c))),
    }
}

/// The sets `C(r, a)`: the states below `ra` that have not been eliminated.
///
/// Candidates are tried in the order in which they were added, so a set is a index in that order. Only
/// the state that EXTEND copied into the edge is eliminated out of turn.
#[derive(Default)]
struct Candidates {
    representants: Vec<Word>,
    /// By state and symbol.
    sets: Vec<Vec<CandidateSet>>,
}

#[derive(Clone, Copy, Default)]
struct CandidateSet {
    next: usize,
    eliminated_early: Option<StateId>,
}

impl Candidates {
    /// Gives a new state its full sets, and so inserts it into every set whose word is larger.
    fn add_state(&mut self, diagram: &NerodeDiagram, state: StateId) {
        self.representants.push(diagram.representant(state));
        self.sets.push(vec![CandidateSet::default(); diagram.alphabet().len()]);
    }

    fn next(&mut self, edge: Edge, ra: &Word) -> Option<StateId> {
        let set = &mut self.sets[edge.source.index()][edge.symbol.index()];
        while self.representants.get(set.next)? >= ra || set.eliminated_early == Some(StateId::new(set.next)) {
            set.next += 1;
        }
        Some(StateId::new(set.next))
    }

    fn eliminate(&mut self, edge: Edge, state: StateId) {
        let set = &mut self.sets[edge.source.index()][edge.symbol.index()];
        if state.index() == set.next {
            set.next += 1;
        } else {
            set.eliminated_early = Some(state);
        }
    }
}
