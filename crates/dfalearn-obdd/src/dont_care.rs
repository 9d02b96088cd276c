//! Tables with don't-cares: teachers that accept any hypothesis that is right on every row that matters.

use rustc_hash::FxHashSet;

use super::backend::Costs;
use crate::Obdd;
use dfalearn_active::Redirect;
use dfalearn_core::automaton::{Acceptor, LeveledDfa};
use dfalearn_core::{Alphabet, Control, DiagramFigures, DiagramSize, Error, Result, StateId, Stop, Word, limits};
use dfalearn_sul::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, SmallestCounterexampleTeacher, Teacher};

/// The smallest diagram found between two completions, and the reason if the search was stopped.
pub(super) fn find_smallest_completion(
    completions: [&LeveledDfa; 2],
    max_states: usize,
    control: &Control,
    costs: &mut Costs,
    figures: &mut DiagramFigures,
) -> Result<(LeveledDfa, Option<Stop>)> {
    let bounds = || Bounds::new(completions, control);
    let mut found = vec![("filled_with_0", completions[0].clone()), ("filled_with_1", completions[1].clone())];
    let mut stopped = None;
    let teachers: [(_, &mut dyn SmallestCounterexampleTeacher); 3] = [
        ("adaptive", &mut Adaptive(bounds())),
        ("guided_by_0", &mut Guided::new(completions[0], bounds())),
        ("guided_by_1", &mut Guided::new(completions[1], bounds())),
    ];
    let learner = Redirect { max_states: Some(max_states), ..Redirect::default() };
    for (name, teacher) in teachers {
        match learner
            .learn_leveled(completions[0].length(), teacher, control, None)
            .and_then(|run| costs.record_run(run))
        {
            Ok(model) => found.push((name, model)),
            // A diagram that exceeds a limit is larger than the completions.
            Err(Error::Stopped(Stop::StateLimit(_)) | Error::Input { .. }) => {}
            Err(Error::Stopped(stop)) => stopped = Some(stop),
            Err(error) => return Err(error),
        }
    }
    let size = |(_, model): &(_, LeveledDfa)| {
        Ok(DiagramSize { states: model.state_count(), obdd_nodes: Obdd::from_leveled(model)?.node_count() })
    };
    let sizes: Vec<DiagramSize> = found.iter().map(size).collect::<Result<_>>()?;
    figures.completions = found.iter().map(|found| found.0).zip(sizes.iter().copied()).collect();
    let (name, model) = found.swap_remove((0..sizes.len()).min_by_key(|&index| sizes[index]).unwrap_or(0));
    figures.completion = Some(name);
    Ok((model, stopped))
}

/// A partial function, as its two extreme completions. A hypothesis must lie between them.
pub(super) struct Bounds<'a> {
    with_zeros: &'a LeveledDfa,
    with_ones: &'a LeveledDfa,
    control: &'a Control,
    /// States of the hypothesis and of the completions, from which no row is misclassified.
    verified: FxHashSet<[StateId; 3]>,
}

impl<'a> Bounds<'a> {
    pub(super) fn new([with_zeros, with_ones]: [&'a LeveledDfa; 2], control: &'a Control) -> Self {
        Bounds { with_zeros, with_ones, control, verified: FxHashSet::default() }
    }

    fn misclassifies(&self, hypothesis: Acceptor<'_>, word: &Word) -> bool {
        if hypothesis.accepts_from(StateId::INITIAL, word) {
            !self.with_ones.accepts(word)
        } else {
            self.with_zeros.accepts(word)
        }
    }

    /// The first row that matters on which `hypothesis` is wrong, when bits are tried in the order `bits`.
    pub(super) fn find_misclassified_row(
        &mut self,
        hypothesis: Acceptor<'_>,
        bits: [usize; 2],
    ) -> Result<Option<Word>> {
        let mut stack = vec![([StateId::INITIAL; 3], 0)];
        while let Some(&(states @ [state, low, high], next_bit)) = stack.last() {
            let level = stack.len() - 1;
            if level == self.with_zeros.length() {
                let accepts = hypothesis.outputs[state.index()];
                if if accepts { !self.with_ones.is_accepting(high) } else { self.with_zeros.is_accepting(low) } {
                    return Ok(Some(Word::from_indices(
                        stack[..level].iter().map(|&(_, next_bit)| bits[next_bit - 1]),
                    )));
                }
            } else if let Some(&bit) = bits.get(next_bit) {
                stack[level].1 += 1;
                let next =
                    [hypothesis.table.row(state)[bit], self.with_zeros.row(low)[bit], self.with_ones.row(high)[bit]];
                if !self.verified.contains(&next) {
                    stack.push((next, 0));
                }
                continue;
            }
            stack.pop();
            self.verified.insert(states);
            if self.verified.len().is_multiple_of(1 << 12) {
                self.control.check()?;
                if self.verified.len() > limits::MAX_WORKING_GATES {
                    return Err(Error::limit("states in a check of the rows that matter", limits::MAX_WORKING_GATES));
                }
            }
        }
        Ok(None)
    }
}

/// The paper's proposal: teach one completion, and stop at the first hypothesis within the bounds.
struct Guided<'a> {
    guide: AutomatonTeacher,
    bounds: Bounds<'a>,
    /// A row that the last hypothesis misclassified. The largest is kept, since it is the last to be learned.
    misclassified_row: Option<Word>,
}

impl<'a> Guided<'a> {
    fn new(guide: &LeveledDfa, bounds: Bounds<'a>) -> Self {
        Guided {
            guide: AutomatonTeacher::new(guide.unrolled()).with_control(bounds.control),
            bounds,
            misclassified_row: None,
        }
    }
}

impl Teacher for Guided<'_> {
    fn alphabet(&self) -> &Alphabet {
        self.guide.alphabet()
    }
}

impl EquivalenceTeacher for Guided<'_> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        if !self.misclassified_row.as_ref().is_some_and(|word| self.bounds.misclassifies(hypothesis.acceptor, word)) {
            self.bounds.verified = FxHashSet::default();
            self.misclassified_row = self.bounds.find_misclassified_row(hypothesis.acceptor, [1, 0])?;
        }
        if self.misclassified_row.is_some() { self.guide.counterexample(hypothesis) } else { Ok(None) }
    }
}

impl SmallestCounterexampleTeacher for Guided<'_> {}

/// Teaches the completion that agrees with the learner: a row that does not matter takes the value that the
/// hypothesis gives it when the counterexamples pass it.
///
/// It serves `redirect-tree` only. That learner never changes a row that is smaller than a counterexample, so
/// verified states stay verified.
struct Adaptive<'a>(Bounds<'a>);

impl Teacher for Adaptive<'_> {
    fn alphabet(&self) -> &Alphabet {
        self.0.with_zeros.alphabet()
    }
}

impl EquivalenceTeacher for Adaptive<'_> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        self.0.find_misclassified_row(hypothesis.acceptor, [0, 1])
    }
}

impl SmallestCounterexampleTeacher for Adaptive<'_> {}
