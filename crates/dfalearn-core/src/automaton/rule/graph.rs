//! The graph whose paths are the runs of a model, and its product with the automaton of a rule.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::error::RuleError;
use crate::alphabet::Interner;
use crate::automaton::{AnyMachine, Model, ModelKind, StateId};
use crate::{Control, Error, Result, Symbol, Word, limits};

/// One step of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct RunStep {
    /// `None` for the output of a Moore machine before any input.
    pub(super) input: Option<Symbol>,
    /// An index into [`RunGraph::output_names`].
    pub(super) output: Symbol,
    pub(super) target: StateId,
}

/// The runs that a rule is checked on: those of a model, and those through any edges that are added. So an input may
/// have several outputs and targets in one state.
pub struct RunGraph<'m> {
    pub(super) machine: &'m dyn AnyMachine,
    output_names: Interner,
    added_steps: FxHashMap<StateId, Vec<RunStep>>,
}

impl<'m> RunGraph<'m> {
    /// Creates the graph of the transitions of `model`.
    ///
    /// # Errors
    ///
    /// As for [`Model::check_is_machine`].
    pub fn new(model: &'m Model) -> Result<Self> {
        model.check_is_machine()?;
        let (machine, mut output_names) = (model.machine(), Interner::default());
        machine.output_alphabet().names().iter().for_each(|name| _ = output_names.intern(name));
        Ok(RunGraph { machine, output_names, added_steps: FxHashMap::default() })
    }

    /// Adds an edge beside the model's own. `source` and `target` are states of the model, and `output` may be new.
    pub fn add_edge(&mut self, source: StateId, input: Symbol, output: &str, target: StateId) {
        let step = RunStep { input: Some(input), output: self.output_names.intern(output), target };
        self.added_steps.entry(source).or_default().push(step);
    }

    /// The model's outputs, followed by those that only added edges have.
    pub(super) fn output_names(&self) -> &[String] {
        self.output_names.names()
    }

    /// The output of a Moore machine before any input.
    pub(super) fn initial_output(&self) -> Option<Symbol> {
        self.machine.state_output(StateId::INITIAL).filter(|_| self.machine.kind() != ModelKind::Dfa)
    }

    /// The state in which runs start. `None` precedes the initial output.
    fn start(&self) -> Option<StateId> {
        self.initial_output().is_none().then_some(StateId::INITIAL)
    }

    /// Returns the steps from `source`, and the first input whose output is unknown there.
    fn list_steps(&self, source: Option<StateId>) -> (Vec<RunStep>, Option<Symbol>) {
        let Some(source) = source else {
            let step = self.initial_output().map(|output| RunStep { input: None, output, target: StateId::INITIAL });
            return (Vec::from_iter(step), None);
        };
        let (mut steps, mut unknown_input) = (Vec::new(), None);
        for input in self.machine.alphabet().symbols() {
            match self.machine.step(source, input) {
                (target, Some(output)) => steps.push(RunStep { input: Some(input), output, target }),
                (_, None) => _ = unknown_input.get_or_insert(input),
            }
        }
        steps.extend(self.added_steps.get(&source).into_iter().flatten());
        (steps, unknown_input)
    }

    /// Returns each pair of input and output that occurs in some run, in breadth-first order.
    pub(super) fn list_labels(&self) -> Vec<(Option<Symbol>, Symbol)> {
        let (mut queue, mut visited) = (vec![self.start()], FxHashSet::from_iter([self.start()]));
        let (mut labels, mut seen_labels) = (Vec::new(), FxHashSet::default());
        for index in 0.. {
            let Some(&state) = queue.get(index) else { break };
            for RunStep { input, output, target } in self.list_steps(state).0 {
                labels.extend(seen_labels.insert((input, output)).then_some((input, output)));
                queue.extend(visited.insert(Some(target)).then_some(Some(target)));
            }
        }
        labels
    }

    pub(super) fn create_violation(&self, steps: &[RunStep]) -> Violation {
        let outputs = steps.iter().map(|step| self.output_names()[step.output.index()].clone()).collect();
        let inputs = steps.iter().filter_map(|step| step.input).collect();
        Violation { inputs, outputs, loop_length: 0, is_shortest: true }
    }
}

/// A run that violates a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The inputs, including one iteration of the loop.
    pub inputs: Word,
    /// The output of each input. A Moore machine's initial output precedes them.
    pub outputs: Vec<String>,
    /// The number of final inputs that repeat forever. It is 0 if the finite run is a violation already.
    pub loop_length: usize,
    /// Whether it is certain that no shorter witness exists. The search for the shortest loop has a work limit.
    pub is_shortest: bool,
}

/// A nondeterministic automaton that reads runs, and accepts those that violate a rule.
pub(super) trait ViolationAutomaton {
    type State: Copy + Eq + Hash;

    /// Whether it accepts infinite runs, so that the product needs its edges.
    const HAS_LOOPS: bool;

    fn list_initial_states(&self) -> Vec<Self::State>;

    /// Returns each successor of `state` on `step`, with a bit for each acceptance set that has this transition.
    fn list_successors(&self, state: Self::State, step: RunStep) -> impl Iterator<Item = (Self::State, u32)>;

    /// Whether a finite run is accepted if it ends in `state`, and in `model_state` of the graph.
    fn is_accepting(&self, state: Self::State, model_state: StateId) -> bool;
}

#[derive(Clone, Copy)]
pub(super) struct ProductEdge {
    pub(super) step: RunStep,
    pub(super) target: u32,
    pub(super) acceptance_sets: u32,
}

/// The reachable product of a graph and a [`ViolationAutomaton`], with nodes numbered in breadth-first order.
#[derive(Default)]
pub(super) struct Product {
    /// For each node but the initial ones, its parent and the step from there.
    parents: Vec<Option<(usize, RunStep)>>,
    /// The edges from each node, if the automaton has loops.
    pub(super) edges: Vec<Vec<ProductEdge>>,
    /// The first node at which a finite run is accepted. The search ends there.
    pub(super) accepting_node: Option<usize>,
    first_unknown: Option<(usize, Symbol)>,
}

impl Product {
    pub(super) fn explore<A: ViolationAutomaton>(
        graph: &RunGraph<'_>,
        automaton: &A,
        control: &Control,
    ) -> Result<Self> {
        let mut nodes = Vec::from_iter(automaton.list_initial_states().into_iter().map(|state| (graph.start(), state)));
        let mut indices = FxHashMap::from_iter(nodes.iter().copied().zip(0..));
        let (mut product, mut edge_count) = (Product { parents: vec![None; nodes.len()], ..Product::default() }, 0);
        for index in 0.. {
            let Some(&(model_state, state)) = nodes.get(index) else { break };
            if model_state.is_some_and(|model_state| automaton.is_accepting(state, model_state)) {
                product.accepting_node = Some(index);
                break;
            }
            control.check()?;
            if nodes.len() > limits::MAX_RULE_STATES {
                return Err(Error::limit("pairs of the model's states and the rule's", limits::MAX_RULE_STATES));
            } else if edge_count > limits::MAX_FORMULA_EDGES {
                return Err(Error::limit("pairs of the model's edges and the formula's", limits::MAX_FORMULA_EDGES));
            }
            limits::check_table(nodes.len(), graph.machine.alphabet().len())?;
            let ((steps, unknown_input), mut edges) = (graph.list_steps(model_state), Vec::new());
            product.first_unknown = product.first_unknown.or(unknown_input.map(|input| (index, input)));
            for step in steps {
                for (successor, acceptance_sets) in automaton.list_successors(state, step) {
                    let target = *indices.entry((Some(step.target), successor)).or_insert_with_key(|&node| {
                        nodes.push(node);
                        product.parents.push(Some((index, step)));
                        nodes.len() as u32 - 1
                    });
                    edges.extend(A::HAS_LOOPS.then_some(ProductEdge { step, target, acceptance_sets }));
                }
            }
            edge_count += edges.len();
            product.edges.extend(A::HAS_LOOPS.then_some(edges));
        }
        Ok(product)
    }

    /// Returns the steps of a shortest path to `node`.
    pub(super) fn get_path(&self, node: usize) -> Vec<RunStep> {
        let links = std::iter::successors(self.parents[node], |&(parent, _)| self.parents[parent]);
        let mut steps = Vec::from_iter(links.map(|(_, step)| step));
        steps.reverse();
        steps
    }

    /// Fails if a run reaches an unknown transition while it may still violate the rule.
    pub(super) fn check_is_complete(&self, graph: &RunGraph<'_>) -> Result<()> {
        let Some((node, input)) = self.first_unknown else { return Ok(()) };
        let word = Word::concat(&[&graph.create_violation(&self.get_path(node)).inputs, &[input]]);
        Err(Error::input(RuleError::UnknownTransition { inputs: graph.machine.alphabet().quote(&word) }))
    }
}
