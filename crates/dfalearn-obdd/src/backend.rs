//! Choosing the teacher: a BDD while it fits its budget, and a SAT solver otherwise.
//!
//! Neither cost can be foreseen. A formula with few models may have huge intermediate BDDs, and a circuit that is
//! quickly built may take a million SAT calls. So the two alternate, with growing budgets.

use super::bdd::{BddTeacher, Bdds};
use super::budget::Budget;
use super::circuit::{Graph, Literal};
use super::sat::SatTeacher;
use crate::DiagramError;
use dfalearn_active::{Method, Redirect, learn_compact};
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Control, Error, Guarantee, Learned, Result, Stop};
use dfalearn_sul::AutomatonTeacher;

dfalearn_core::named_enum! {
    /// The representation from which the teacher answers. The queries, the answers and the diagram are the same with each.
    #[derive(Default)]
    pub enum Backend as "backend" {
        /// Whichever finishes first, when both are given growing budgets.
        #[default]
        Auto = "auto",
        /// A BDD, which OxiDD builds. One that exceeds its budget is an error.
        Bdd = "bdd",
        /// The circuit itself, with the SAT solver BatSat.
        Sat = "sat",
    }
}

/// One attempt at learning a function.
#[derive(Clone, Copy)]
enum Stage {
    Sat { queries: u64, steps: u64 },
    Bdd { steps: u64 },
}

/// The stages of [`Backend::Auto`]. No BDD stage gets more than [`Teachers::max_bdd_steps`].
const STAGES: [Stage; 5] = [
    Stage::Sat { queries: 8, steps: 1 << 19 },
    Stage::Bdd { steps: 1 << 19 },
    Stage::Sat { queries: 512, steps: 1 << 21 },
    Stage::Bdd { steps: u64::MAX },
    Stage::Sat { queries: u64::MAX, steps: u64::MAX },
];

/// A BDD may take this many steps for each state that is allowed, within these bounds. A step keeps about 30 bytes.
const STEPS_PER_STATE: u64 = 16;
const BDD_STEPS: std::ops::RangeInclusive<u64> = 1 << 23..=1 << 26;

/// The query counts for one output.
#[derive(Default)]
pub(super) struct Costs {
    pub(super) counterexamples: u64,
    pub(super) queries: u64,
    /// The queries of attempts that ran out of their budget.
    pub(super) abandoned_queries: u64,
    pub(super) solver_calls: u64,
    /// The backend of the last attempt.
    pub(super) backend: Backend,
}

impl Costs {
    /// Counts the queries of a run, for which stopping early is an error.
    pub(super) fn record_run(&mut self, Learned { model, report }: Learned<LeveledDfa>) -> Result<LeveledDfa> {
        let queries = report.equivalence_queries.unwrap_or(0);
        if let Guarantee::Incomplete(Stop::QueryLimit(_) | Stop::StepLimit(_)) = report.guarantee {
            self.abandoned_queries += queries;
        } else {
            self.queries += queries;
            self.counterexamples += report.counterexamples.unwrap_or(0);
        }
        match report.guarantee {
            Guarantee::Incomplete(stop) => Err(Error::Stopped(stop)),
            _ => Ok(model),
        }
    }
}

/// The teachers of the functions of one graph.
pub(super) struct Teachers<'a> {
    method: Method,
    max_states: usize,
    control: &'a Control,
    /// The stages that have not failed yet. Outputs are alike, so each starts where the last one succeeded.
    stages: &'static [Stage],
    bdds: Option<Bdds>,
}

impl<'a> Teachers<'a> {
    pub(super) fn new(backend: Backend, method: Method, max_states: usize, control: &'a Control) -> Self {
        let stages = match backend {
            Backend::Auto => &STAGES[..],
            Backend::Bdd => &STAGES[3..4],
            Backend::Sat => &STAGES[4..],
        };
        Teachers { method, max_states, control, stages, bdds: None }
    }

    /// Learns the function of `root`.
    pub(super) fn learn(&mut self, graph: &mut Graph, root: Literal, costs: &mut Costs) -> Result<LeveledDfa> {
        while let Some((&stage, remaining)) = self.stages.split_first() {
            let result = match stage {
                Stage::Sat { queries, steps } => self.learn_from_sat(graph, root, queries, steps, costs),
                Stage::Bdd { steps } => self.learn_from_bdd(graph, root, steps, costs),
            };
            match result {
                Err(Error::Stopped(Stop::QueryLimit(_) | Stop::StepLimit(_))) => self.stages = remaining,
                result => return result,
            }
        }
        Err(Error::input(DiagramError::BddBudgetExceeded))
    }

    fn create_learner(&self, max_queries: Option<u64>) -> Redirect {
        Redirect { method: self.method, max_states: Some(self.max_states), max_queries }
    }

    fn learn_from_sat(
        &mut self,
        graph: &mut Graph,
        root: Literal,
        queries: u64,
        steps: u64,
        costs: &mut Costs,
    ) -> Result<LeveledDfa> {
        if self.stages.len() == 1 {
            self.bdds = None;
        }
        let (nodes, length) = (graph.node_count(), graph.variable_count());
        let mut teacher = SatTeacher::new(graph, root, Budget::new(steps, self.control))?;
        let learned = self.create_learner(Some(queries)).learn_leveled(length, &mut teacher, self.control, None);
        (costs.solver_calls, costs.backend) = (costs.solver_calls + teacher.solver_calls, Backend::Sat);
        graph.truncate(nodes);
        costs.record_run(learned?)
    }

    fn max_bdd_steps(&self) -> u64 {
        (self.max_states as u64).saturating_mul(STEPS_PER_STATE).clamp(*BDD_STEPS.start(), *BDD_STEPS.end())
    }

    fn learn_from_bdd(&mut self, graph: &Graph, root: Literal, steps: u64, costs: &mut Costs) -> Result<LeveledDfa> {
        let (length, control, max_steps) = (graph.variable_count(), self.control, self.max_bdd_steps());
        // Even a BDD that never grows takes a step or two for each gate.
        let budget = Budget::new(steps.saturating_add(2 * graph.node_count() as u64).min(max_steps), control);
        // A manager that is full of other outputs' gates is replaced, so that memory does not grow with their number.
        self.bdds.take_if(|bdds| !bdds.has_capacity_for(&budget));
        self.bdds = self.bdds.take().or_else(|| Bdds::new(length, 2 * max_steps));
        let bdds = self.bdds.as_mut().ok_or(Error::Stopped(Stop::StepLimit(0)))?;
        let target = bdds.build_leveled(graph, root, &budget, self.max_states)?;
        costs.backend = Backend::Bdd;
        costs.record_run(match self.method {
            Method::Tree => learn_compact(target.alphabet(), length, &mut BddTeacher::new(&target, control)?, control)?,
            Method::Published => {
                let mut teacher = AutomatonTeacher::new(target.unrolled()).with_control(control);
                self.create_learner(None).learn_leveled(length, &mut teacher, control, None)?
            }
        })
    }
}
