//! Asks a SAT solver whether two functions differ.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, Var, lbool};
use dfalearn_core::Result;
use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::circuit::{Graph, Literal};

/// A solver assigns every variable that it has ever seen, so past this many it is replaced.
const MAX_VARIABLES: u32 = 2_000;

/// The cost of one conflict in the search, where making or encoding a gate costs one step.
const STEPS_PER_CONFLICT: u64 = 64;

/// Charges each conflict to the budget, and stops the search once that is exhausted.
struct BudgetCallbacks {
    budget: Budget,
    is_exhausted: bool,
}

impl Callbacks for BudgetCallbacks {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if matches!(kind, ClauseKind::Learnt) {
            self.is_exhausted = self.budget.spend(STEPS_PER_CONFLICT).is_err();
        }
    }

    fn stop(&self) -> bool {
        self.is_exhausted
    }
}

/// One incremental solver, which receives the clauses of each gate when a query first needs it.
pub(super) struct Solver {
    sat: batsat::Solver<BudgetCallbacks>,
    /// The solver's variable for each encoded node.
    variables: FxHashMap<usize, Var>,
    clause_buffer: Vec<Lit>,
    budget: Budget,
}

impl Solver {
    pub(super) fn new(budget: &Budget) -> Self {
        let callbacks = BudgetCallbacks { budget: budget.clone(), is_exhausted: false };
        let mut sat = batsat::Solver::new(SolverOpts::default(), callbacks);
        let constant = sat.new_var_default();
        let variables = FxHashMap::from_iter([(Literal::FALSE.node(), constant)]);
        let mut solver = Solver { sat, variables, clause_buffer: Vec::new(), budget: budget.clone() };
        solver.add_clause(&[Lit::new(constant, false)]);
        solver
    }

    /// Returns true if some assignment gives `left` and `right` different values. [`Self::value`] then reads it.
    pub(super) fn differ(&mut self, graph: &Graph, left: Literal, right: Literal) -> Result<bool> {
        if self.sat.num_vars() > MAX_VARIABLES {
            *self = Self::new(&self.budget);
        }
        let previous_count = self.sat.num_vars();
        let (left, right) = (self.encode(graph, left), self.encode(graph, right));
        let differ = Lit::new(self.sat.new_var_default(), true);
        self.add_clause(&[!differ, left, right]);
        self.add_clause(&[!differ, !left, !right]);
        let outcome = self.sat.solve_limited(&[differ]);
        // Only the budget stops the solver without an answer, and then this fails too.
        self.budget.spend(u64::from(self.sat.num_vars() - previous_count) + graph.variable_count() as u64)?;
        if outcome == lbool::FALSE {
            self.add_clause(&[!left, right]);
            self.add_clause(&[left, !right]);
        }
        Ok(outcome == lbool::TRUE)
    }

    /// Returns the value of the input at `level` in the assignment just found.
    pub(super) fn value(&self, level: usize) -> bool {
        let variable = self.variables.get(&Literal::variable(level).node());
        variable.is_some_and(|&variable| self.sat.value_var(variable) == lbool::TRUE)
    }

    /// Adds Tseitin's encoding of the gates below `root` that are new to the solver, and returns the literal of `root`.
    fn encode(&mut self, graph: &Graph, root: Literal) -> Lit {
        let mut pending = Vec::new();
        let encoded = self.intern(root, &mut pending);
        while let Some((node, gate)) = pending.pop() {
            let Some(operands) = graph.operands(node) else { continue };
            let [left, right] = operands.map(|operand| self.intern(operand, &mut pending));
            self.add_clause(&[!gate, left]);
            self.add_clause(&[!gate, right]);
            self.add_clause(&[gate, !left, !right]);
        }
        encoded
    }

    /// Returns the solver's literal for `literal`. A node that has no variable yet gets one, and joins `pending`.
    fn intern(&mut self, literal: Literal, pending: &mut Vec<(usize, Lit)>) -> Lit {
        let variable = *self.variables.entry(literal.node()).or_insert_with(|| {
            let variable = self.sat.new_var_default();
            pending.push((literal.node(), Lit::new(variable, true)));
            variable
        });
        Lit::new(variable, !literal.is_negated())
    }

    fn add_clause(&mut self, literals: &[Lit]) {
        literals.clone_into(&mut self.clause_buffer);
        self.sat.add_clause_reuse(&mut self.clause_buffer);
    }
}
