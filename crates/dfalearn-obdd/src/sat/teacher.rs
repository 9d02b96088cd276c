//! Smallest counterexamples from a circuit, for leveled hypotheses.
//!
//! On levels, the smallest counterexample runs through the lexicographically first wrong B-edge. So the
//! teacher walks the hypothesis depth first, and resumes where it stopped. A B-edge `r –a→ s` is right when
//! the circuit's cofactors by `ra` and by `s` are one function, which is a question for the solver.

use rustc_hash::FxHashMap;

use super::solver::Solver;
use crate::budget::Budget;
use crate::circuit::{Graph, Literal};
use dfalearn_core::automaton::{Edge, Table};
use dfalearn_core::{Alphabet, Result, StateId, Symbol, Word};
use dfalearn_sul::{EquivalenceTeacher, Hypothesis, SmallestCounterexampleTeacher, Teacher};

/// Cofactors are only a cache, which is emptied when it has this many gates.
const CACHED_GATES: usize = 3_000_000;

/// How many pairs of cofactors a search may prove equal before it calls the solver.
const MAX_BACKTRACKS_WITHOUT_SOLVER: usize = 16;

/// A state that the walk has reached.
#[derive(Clone, Copy)]
struct Visit {
    level: usize,
    /// The F-edge into it.
    entry: Option<Edge>,
    /// The circuit's cofactor by its representant.
    function: Option<Literal>,
    /// Where its edges led when the walk passed them.
    passed: [Option<StateId>; 2],
}

/// A step of the search for a suffix.
struct Pair {
    function: Literal,
    state: StateId,
    /// The number of symbols tried from here.
    next_bit: usize,
}

enum Comparison {
    Equal,
    /// They first differ on this suffix.
    Differ(Word),
    Inconclusive,
}

pub(crate) struct SatTeacher<'a> {
    alphabet: Alphabet,
    graph: &'a mut Graph,
    circuit_nodes: usize,
    cached_gates: usize,
    root: Literal,
    solver: Solver,
    pub(crate) solver_calls: u64,
    budget: Budget,
    visits: Vec<Option<Visit>>,
    /// The edge that the walk is at on each level.
    path: Vec<Edge>,
    /// By level and function, the state that is known to compute it.
    proved: FxHashMap<(u32, Literal), StateId>,
}

impl<'a> SatTeacher<'a> {
    pub(crate) fn new(graph: &'a mut Graph, root: Literal, budget: Budget) -> Result<Self> {
        Ok(SatTeacher {
            alphabet: Alphabet::numbered(2)?,
            circuit_nodes: graph.node_count(),
            cached_gates: CACHED_GATES,
            graph,
            root,
            solver: Solver::new(&budget),
            solver_calls: 0,
            budget,
            visits: Vec::new(),
            path: Vec::new(),
            proved: FxHashMap::default(),
        })
    }

    fn visit(&mut self, state: StateId) -> &mut Visit {
        self.visits[state.index()].as_mut().expect("the walk has reached this state")
    }

    fn enter(&mut self, state: StateId, entry: Option<Edge>) {
        let function = entry.is_none().then_some(self.root);
        self.visits[state.index()] = Some(Visit { level: self.path.len(), entry, function, passed: [None; 2] });
        self.path.push(Edge { source: state, symbol: Symbol::new(0) });
    }

    /// Whether the edges that the walk has passed are as they were.
    fn can_resume(&self, hypothesis: &Hypothesis<'_>) -> bool {
        let unchanged = |edge: &Edge| {
            let visit = self.visits.get(edge.source.index()).and_then(Option::as_ref);
            let passed = visit.and_then(|visit| visit.passed[edge.symbol.index()]);
            passed.is_none_or(|state| state == hypothesis.acceptor.table.next(edge.source, edge.symbol))
        };
        !self.visits.is_empty() && hypothesis.changed.is_some_and(|changed| changed.iter().all(unchanged))
    }

    /// Returns the cofactors of `function`, and charges the gates that they add to the budget.
    fn cofactors(&mut self, function: Literal, level: usize) -> Result<[Literal; 2]> {
        let known = self.graph.node_count();
        let cofactors = self.graph.cofactors(function, level)?;
        self.budget.spend(1 + (self.graph.node_count() - known) as u64)?;
        Ok(cofactors)
    }

    /// The circuit's cofactor by the representant of `state`.
    fn get_cofactor(&mut self, mut state: StateId) -> Result<Literal> {
        let mut ancestors = Vec::new();
        let mut function = loop {
            match *self.visit(state) {
                Visit { function: Some(function), .. } => break function,
                Visit { entry: None, .. } => break self.root,
                Visit { entry: Some(edge), level, .. } => {
                    ancestors.push((state, level, edge.symbol));
                    state = edge.source;
                }
            }
        };
        for (state, level, symbol) in ancestors.into_iter().rev() {
            function = self.cofactors(function, level - 1)?[symbol.index()];
            self.visit(state).function = Some(function);
            self.proved.insert((level as u32, function), state);
        }
        Ok(function)
    }

    fn clear_cache(&mut self) {
        self.graph.truncate(self.circuit_nodes);
        self.visits.iter_mut().flatten().for_each(|visit| visit.function = None);
        self.proved.clear();
        self.solver = Solver::new(&self.budget);
    }

    /// Searches depth first for the smallest suffix on which `function` differs from a state whose edges
    /// are all right. With the solver it enters only pairs that differ, and so never backtracks.
    fn compare(&mut self, table: &Table, function: Literal, state: StateId, use_solver: bool) -> Result<Comparison> {
        let first_level = self.visit(state).level;
        let mut stack: Vec<Pair> = Vec::new();
        let mut next = Some((function, state));
        let mut backtracks = 0;
        // Whether the solver's last assignment leads through every pair on the stack since it was found.
        let mut on_assignment = false;
        let mut assignment = Vec::new();
        loop {
            let level = first_level + stack.len();
            if let Some((mut function, state)) = next.take() {
                let other = self.get_cofactor(state)?;
                let known = self.proved.get(&(level as u32, function)).copied();
                if function == other || known == Some(state) {
                    continue;
                }
                if level == self.graph.variable_count() {
                    return Ok(Comparison::Differ(Word::from_indices(stack.iter().map(|pair| pair.next_bit - 1))));
                }
                let symbol = stack.last().map(|pair| pair.next_bit - 1);
                let follows = on_assignment && symbol == Some(usize::from(assignment[level - 1]));
                // If the pair above differs, and not on 0, then it differs on 1.
                let differs = follows
                    || symbol == Some(1)
                    || known.is_some()
                    || self.graph.signature(function) != self.graph.signature(other);
                if differs || !use_solver {
                    on_assignment = follows;
                } else {
                    self.solver_calls += 1;
                    if !self.solver.differ(self.graph, function, other)? {
                        self.proved.insert((level as u32, function), state);
                        continue;
                    }
                    assignment = (0..self.graph.variable_count()).map(|level| self.solver.value(level)).collect();
                    on_assignment = true;
                }
                if let Some(known) = known {
                    // All of the cofactors of a state's own function are known.
                    function = self.get_cofactor(known)?;
                }
                stack.push(Pair { function, state, next_bit: 0 });
                continue;
            }
            let Some(pair) = stack.last_mut() else { return Ok(Comparison::Equal) };
            if pair.next_bit < 2 {
                let cofactor = self.cofactors(pair.function, level - 1)?[pair.next_bit];
                next = Some((cofactor, table.row(pair.state)[pair.next_bit]));
                pair.next_bit += 1;
                continue;
            }
            self.proved.insert((level as u32 - 1, pair.function), pair.state);
            stack.pop();
            backtracks += 1;
            if backtracks > MAX_BACKTRACKS_WITHOUT_SOLVER && !use_solver {
                return Ok(Comparison::Inconclusive);
            }
        }
    }

    /// The smallest suffix on which a B-edge from `level` is wrong.
    fn check_edge(&mut self, table: &Table, edge: Edge, level: usize) -> Result<Option<Word>> {
        if self.graph.node_count() > self.circuit_nodes + self.cached_gates {
            self.clear_cache();
        }
        let source = self.get_cofactor(edge.source)?;
        let function = self.cofactors(source, level)?[edge.symbol.index()];
        let mut use_solver = false;
        loop {
            match self.compare(table, function, table.next(edge.source, edge.symbol), use_solver)? {
                Comparison::Equal => return Ok(None),
                Comparison::Differ(suffix) => return Ok(Some(suffix)),
                Comparison::Inconclusive => use_solver = true,
            }
        }
    }

    /// The word that the walk has read on the first `levels` levels, and then `suffix`.
    fn build_word(&self, levels: usize, suffix: &[Symbol]) -> Word {
        self.path[..levels].iter().map(|edge| &edge.symbol).chain(suffix).collect()
    }
}

impl Teacher for SatTeacher<'_> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl EquivalenceTeacher for SatTeacher<'_> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        let table = hypothesis.acceptor.table;
        let resume = self.can_resume(hypothesis);
        self.visits.resize(table.state_count(), None);
        if !resume {
            self.visits.fill(None);
            self.path.clear();
            self.proved.clear();
            self.enter(StateId::INITIAL, None);
        }
        while let Some(&edge) = self.path.last() {
            let (level, symbol) = (self.path.len() - 1, edge.symbol.index());
            if level == self.graph.variable_count() {
                if (self.get_cofactor(edge.source)? == Literal::TRUE)
                    != hypothesis.acceptor.outputs[edge.source.index()]
                {
                    return Ok(Some(self.build_word(level, &[])));
                }
                self.path.pop();
            } else if symbol == 2 {
                self.path.pop();
            } else if self.visit(edge.source).passed[symbol].is_some() {
                self.path[level].symbol = Symbol::new(symbol + 1);
            } else {
                let state = table.next(edge.source, edge.symbol);
                if self.visits[state.index()].is_none() {
                    self.enter(state, Some(edge));
                } else if let Some(suffix) = self.check_edge(table, edge, level)? {
                    return Ok(Some(self.build_word(level + 1, &suffix)));
                }
                self.visit(edge.source).passed[symbol] = Some(state);
            }
        }
        Ok(None)
    }
}

impl SmallestCounterexampleTeacher for SatTeacher<'_> {}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use dfalearn_active::Redirect;
    use dfalearn_core::Control;

    #[test]
    fn clearing_the_cache_changes_no_answer() {
        let (control, mut rng) = (Control::new(), dfalearn_core::rng::seeded(1));
        let learn = |cached_gates, clauses: &[[Literal; 3]]| {
            let mut graph = Graph::new(16);
            let clauses = clauses.iter().map(|clause| !graph.and_all(clause.to_vec()).unwrap()).collect();
            let root = graph.and_all(clauses).unwrap();
            let mut teacher = SatTeacher {
                cached_gates,
                ..SatTeacher::new(&mut graph, root, Budget::new(u64::MAX, &control)).unwrap()
            };
            let learned = Redirect::default().learn_leveled(16, &mut teacher, &control, None).unwrap();
            (learned.model, learned.report.counterexamples)
        };
        let mut literal = |()| Literal::variable(rng.random_range(0..16)).negated_if(rng.random());
        let clauses: Vec<_> = (0..25).map(|_| [(); 3].map(&mut literal)).collect();
        let expected = learn(CACHED_GATES, &clauses);
        assert!(expected.0.state_count() > 100);
        assert_eq!(learn(0, &clauses), expected);
    }
}
