//! The state that the learners share: the diagram, the teacher, the counts and the limits.

use super::diagram::NerodeDiagram;
use super::round::{Action, Round, Test, Trace};
use crate::error::AnswerError;
use dfalearn_core::automaton::Edge;
use dfalearn_core::{Control, Error, Result, StateId, Stop, Symbol, Word};
use dfalearn_sul::{Hypothesis, SmallestCounterexampleTeacher};

/// A query can be cheaper than reading the clock, so that is done once in this many symbols of answers.
/// A teacher that is slow for another reason watches the clock itself.
const SYMBOLS_BETWEEN_CHECKS: usize = 256;

/// The lengths of the words to be learned.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Lengths {
    All,
    UpTo(usize),
    /// Words of this length, with a leveled diagram.
    Exactly(usize),
}

pub(super) struct LearnerState<'a, 't> {
    pub(super) diagram: NerodeDiagram,
    pub(super) lengths: Lengths,
    pub(super) queries: u64,
    pub(super) counterexamples: u64,
    /// Whether the teacher's last answer was a word too long to matter.
    pub(super) ended_on_longer_word: bool,
    teacher: &'a mut dyn SmallestCounterexampleTeacher,
    max_states: Option<usize>,
    max_queries: Option<u64>,
    control: &'a Control,
    trace: Option<Trace<'t>>,
    /// The edges changed since the last query, unless more than edges changed.
    changed: Option<Vec<Edge>>,
    rounds: u64,
    tests: Vec<Test>,
    unchecked_symbols: usize,
}

impl<'a, 't> LearnerState<'a, 't> {
    pub(super) fn new(
        max_states: Option<usize>,
        max_queries: Option<u64>,
        length: Option<usize>,
        teacher: &'a mut dyn SmallestCounterexampleTeacher,
        control: &'a Control,
        trace: Option<Trace<'t>>,
    ) -> Result<Self> {
        let diagram = match length {
            None => NerodeDiagram::trivial(teacher.alphabet(), false),
            Some(length) => NerodeDiagram::chain(teacher.alphabet(), length)?,
        };
        Ok(LearnerState {
            diagram,
            lengths: length.map_or(Lengths::All, Lengths::Exactly),
            queries: 0,
            counterexamples: 0,
            ended_on_longer_word: false,
            teacher,
            max_states,
            max_queries,
            control,
            trace,
            changed: None,
            rounds: 0,
            tests: Vec::new(),
            unchecked_symbols: SYMBOLS_BETWEEN_CHECKS,
        })
    }

    /// Makes the diagram partially correct, and gives its smallest counterexample `c₁`.
    pub(super) fn initialize(&mut self) -> Result<Option<Word>> {
        let Some(first) = self.ask()? else { return Ok(None) };
        if let Lengths::Exactly(length) = self.lengths
            && first.len() < length
        {
            // The teacher also has shorter words, and no leveled hypothesis can get past them. It is
            // the smallest word of the language, so it is the first answer to the general learner too.
            self.lengths = Lengths::UpTo(length);
            self.diagram = NerodeDiagram::trivial(self.teacher.alphabet(), false);
            self.changed = None;
        }
        if self.diagram.first_backward_edge(&first).is_some() {
            return Ok(Some(first));
        }
        let state = self.diagram.table().run(StateId::INITIAL, &first);
        self.diagram.flip(state);
        self.changed = None;
        self.end_round(&first, None, Action::Accept(state));
        self.ask_beyond(&first)
    }

    /// `find_smallest_counterexample(M, M*)` for the current diagram.
    pub(super) fn ask(&mut self) -> Result<Option<Word>> {
        if let Some(limit) = self.max_queries.filter(|&limit| self.queries >= limit) {
            return Err(Error::Stopped(Stop::QueryLimit(limit)));
        }
        self.check_control()?;
        self.queries += 1;
        let (alphabet, acceptor) = (self.diagram.alphabet(), self.diagram.acceptor());
        let answer =
            self.teacher.counterexample(&Hypothesis { alphabet, acceptor, changed: self.changed.as_deref() })?;
        self.changed.get_or_insert_default().clear();
        let Some(word) = answer else { return Ok(None) };
        self.counterexamples += 1;
        self.unchecked_symbols += 1 + word.len();
        if word.iter().any(|symbol| symbol.index() >= alphabet.len()) {
            return Err(self.teacher_error(AnswerError::SymbolOutsideAlphabet));
        }
        match self.lengths {
            Lengths::UpTo(length) | Lengths::Exactly(length) if word.len() > length => {
                self.ended_on_longer_word = true;
                Ok(None)
            }
            Lengths::Exactly(length) if word.len() < length && self.queries > 1 => Err(self.contradiction_error(&word)),
            _ => Ok(Some(word)),
        }
    }

    /// As [`Self::ask`], when the diagram is known to be right on every word up to `verified`.
    pub(super) fn ask_beyond(&mut self, verified: &Word) -> Result<Option<Word>> {
        match self.ask()? {
            Some(word) if word <= *verified => Err(self.contradiction_error(&word)),
            answer => Ok(answer),
        }
    }

    /// Steps 4.2 and 4.3: the answer to the TEST-DFA in which `edge` leads to `candidate`. The diagram stays as it was.
    pub(super) fn test(&mut self, edge: Edge, candidate: StateId) -> Result<Option<Word>> {
        let old = self.diagram.target(edge);
        self.redirect(edge, candidate);
        let answer = self.ask();
        self.redirect(edge, old);
        if let (Ok(answer), Some(_)) = (&answer, &self.trace) {
            self.tests.push(Test { candidate, counterexample: answer.clone(), eliminated: Vec::new() });
        }
        answer
    }

    /// Records in the trace that the last test eliminated `states`.
    pub(super) fn record_eliminated(&mut self, states: &[StateId]) {
        if let Some(test) = self.tests.last_mut() {
            test.eliminated.extend_from_slice(states);
        }
    }

    /// Step 1: the first B-edge on the path of a counterexample, and the suffix after it.
    #[inline]
    pub(super) fn blame<'w>(&self, counterexample: &'w [Symbol]) -> Result<(Edge, &'w [Symbol])> {
        self.diagram.first_backward_edge(counterexample).ok_or_else(|| self.contradiction_error(counterexample))
    }

    #[inline]
    pub(super) fn redirect(&mut self, edge: Edge, state: StateId) {
        self.diagram.set_target(edge, state);
        self.record_change(edge);
    }

    pub(super) fn extend(&mut self, edge: Edge, flip: bool) -> Result<StateId> {
        if let Some(limit) = self.max_states.filter(|&limit| self.state_count() >= limit) {
            return Err(Error::Stopped(Stop::StateLimit(limit)));
        }
        // One long counterexample can add as many states as it has symbols.
        self.unchecked_symbols += 1;
        self.check_control()?;
        self.record_change(edge);
        self.diagram.extend(edge, flip)
    }

    #[inline]
    fn check_control(&mut self) -> Result<()> {
        if self.unchecked_symbols >= SYMBOLS_BETWEEN_CHECKS {
            self.unchecked_symbols = 0;
            self.control.check()?;
            self.control.progress("states", self.state_count() as u64, None);
        }
        Ok(())
    }

    #[inline]
    fn record_change(&mut self, edge: Edge) {
        if let Some(changed) = self.changed.as_mut().filter(|changed| changed.last() != Some(&edge)) {
            changed.push(edge);
        }
    }

    /// The sink after a leveled diagram does not count.
    fn state_count(&self) -> usize {
        self.diagram.table().state_count() - usize::from(matches!(self.lengths, Lengths::Exactly(_)))
    }

    #[inline]
    pub(super) fn end_round(&mut self, counterexample: &[Symbol], blamed: Option<(Edge, StateId)>, action: Action) {
        if let Some(trace) = &mut self.trace {
            self.rounds += 1;
            let (number, diagram) = (self.rounds, &self.diagram);
            trace(&Round { number, counterexample, blamed, tests: &self.tests, action, diagram });
            self.tests.clear();
        }
    }

    pub(super) fn contradiction_error(&self, word: &[Symbol]) -> Error {
        let word = self.diagram.alphabet().quote(word);
        self.teacher_error(AnswerError::NotSmallest { word })
    }

    fn teacher_error(&self, reason: AnswerError) -> Error {
        Error::teacher(format!("equivalence query {}", self.queries), reason)
    }
}
