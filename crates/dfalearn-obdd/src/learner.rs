//! Learning the outputs of a circuit.

use std::sync::Arc;
use std::time::Instant;

use super::backend::{Costs, Teachers};
use super::circuit::{Circuit, Functions};
use super::dont_care::{Bounds, find_smallest_completion};
use super::{Backend, Diagram};
use crate::Obdd;
use crate::{DiagramError, DiagramNote};
use dfalearn_active::{Algorithm, Method};
use dfalearn_core::{Control, DiagramFigures, Error, Guarantee, Learned, Report, Result, Stop, limits};

/// Learns outputs of a [`Circuit`] from smallest counterexamples, which a BDD or a SAT solver gives.
///
/// Where rows do not matter, the result is the smallest of several diagrams that are right on all the others,
/// and its guarantee is [`Guarantee::Consistent`]. If the function itself cannot be learned within the limits,
/// the result is an error, never a partial diagram.
#[derive(Clone, Debug)]
pub struct Learner {
    /// `redirect-tree`, which `auto` picks, or `leveled-redirect`.
    pub algorithm: Algorithm,
    /// The representation from which the teacher answers.
    pub backend: Backend,
    /// The output's index in [`Circuit::outputs`]. [`Self::learn_all`] ignores it.
    pub output: usize,
    /// The input that each level reads, as its index in [`Circuit::inputs`]. With none, the file's order.
    pub order: Option<Vec<usize>>,
    /// The maximum number of states in the diagram of one output.
    pub max_states: usize,
}

impl Default for Learner {
    fn default() -> Self {
        Learner { algorithm: Algorithm::Auto, backend: Backend::Auto, output: 0, order: None, max_states: 500_000 }
    }
}

impl Learner {
    /// The names of the algorithms that learn an OBDD.
    pub const ALGORITHMS: &[&str] = &[
        Algorithm::NAMES[Algorithm::Auto as usize],
        Algorithm::NAMES[Algorithm::RedirectTree as usize],
        Algorithm::NAMES[Algorithm::LeveledRedirect as usize],
    ];

    /// Learns the chosen output.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an option is invalid, a row is both on and off, or a limit is exceeded, and
    /// [`Error::Stopped`] if `control` stops it.
    pub fn learn(&self, circuit: &Circuit, control: &Control) -> Result<Learned<Diagram>> {
        let method = self.method()?;
        let learned =
            CircuitLearner::new(self, method, circuit, control).and_then(|mut learner| learner.learn(self.output));
        learned.map_err(|error| error.in_file(&circuit.source))
    }

    /// Learns every output, each with its own report. That is quicker than one at a time, since they share gates.
    ///
    /// The outer report sums the queries, and has the weakest of the guarantees.
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`].
    ///
    /// ```
    /// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, obdd::circuit}; pub mod obdd { pub use dfalearn_obdd::*; } }
    /// use dfalearn::{circuit::parse_circuit, format::Input};
    /// use dfalearn::{Control, obdd::Learner};
    ///
    /// let half_adder = parse_circuit(Input::new("half.pla", ".i 2\n.o 2\n01 10\n10 10\n11 01".as_bytes()))?;
    /// let outputs = Learner::default().learn_all(&half_adder, &Control::new())?.model;
    /// assert_eq!(Vec::from_iter(outputs.iter().map(|output| output.model.obdd.node_count())), [5, 4]);
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    pub fn learn_all(&self, circuit: &Circuit, control: &Control) -> Result<Learned<Vec<Learned<Diagram>>>> {
        let (started, method) = (Instant::now(), self.method()?);
        let learned = CircuitLearner::new(self, method, circuit, control).and_then(CircuitLearner::learn_all);
        let outputs = learned.map_err(|error| error.in_file(&circuit.source))?;
        let reports = || outputs.iter().map(|output| &output.report);
        let weakest = reports().map(|report| report.guarantee).max_by_key(|&guarantee| {
            (guarantee != Guarantee::Equivalent, matches!(guarantee, Guarantee::Incomplete(_)))
        });
        let mut report = Report::new(method.name(true), weakest.unwrap_or(Guarantee::Equivalent), started);
        report.counterexamples = reports().map(|report| report.counterexamples).sum();
        report.equivalence_queries = reports().map(|report| report.equivalence_queries).sum();
        Ok(Learned { model: outputs, report })
    }

    fn method(&self) -> Result<Method> {
        Method::on_levels(self.algorithm)
            .ok_or_else(|| Error::input(DiagramError::UnsupportedAlgorithm { algorithm: self.algorithm }))
    }
}

/// What the outputs of a circuit share while they are learned.
struct CircuitLearner<'a> {
    algorithm: &'static str,
    max_states: usize,
    circuit: &'a Circuit,
    control: &'a Control,
    order: Vec<usize>,
    /// The name of each level's input.
    variables: Arc<[String]>,
    functions: Functions<'a>,
    teachers: Teachers<'a>,
}

impl<'a> CircuitLearner<'a> {
    fn new(options: &Learner, method: Method, circuit: &'a Circuit, control: &'a Control) -> Result<Self> {
        let order = options.order.clone().unwrap_or_else(|| (0..circuit.inputs.len()).collect());
        Ok(CircuitLearner {
            algorithm: method.name(true),
            max_states: options.max_states,
            circuit,
            control,
            functions: circuit.functions(&order)?,
            variables: order.iter().map(|&input| circuit.inputs[input].clone()).collect(),
            order,
            teachers: Teachers::new(options.backend, method, options.max_states, control),
        })
    }

    fn learn_all(mut self) -> Result<Vec<Learned<Diagram>>> {
        let (count, levels) = (self.circuit.outputs.len(), self.order.len() + 1);
        let (mut outputs, mut states) = (Vec::new(), 0);
        for output in 0..count {
            // Each remaining output has a state on every level.
            if levels.saturating_mul(count - output).saturating_add(states) > limits::MAX_STATES_OF_OUTPUTS {
                return Err(Error::limit("states in the diagrams of all outputs", limits::MAX_STATES_OF_OUTPUTS));
            }
            let learned = self.learn(output)?;
            states += learned.model.leveled.state_count();
            outputs.push(learned);
        }
        Ok(outputs)
    }

    fn learn(&mut self, output: usize) -> Result<Learned<Diagram>> {
        self.learn_within_limits(output).map_err(|error| {
            let Error::Stopped(Stop::StateLimit(limit)) = error else { return error };
            Error::input(DiagramError::StateLimitExceeded { output: self.circuit.outputs[output].clone(), limit })
        })
    }

    fn learn_within_limits(&mut self, output: usize) -> Result<Learned<Diagram>> {
        let (started, circuit, control) = (Instant::now(), self.circuit, self.control);
        let (mut costs, mut figures) = (Costs::default(), DiagramFigures::default());
        let [with_zeros, with_ones] = self.functions.completions(output)?;
        let mut learn = |function| self.teachers.learn(&mut self.functions.graph, function, &mut costs);
        let low = learn(with_zeros)?;
        let high = (with_ones != with_zeros).then(|| learn(with_ones)).transpose()?;
        let (leveled, guarantee, notes) = match high.filter(|high| *high != low) {
            None => (low, Guarantee::Equivalent, Vec::new()),
            Some(high) => {
                let mut bounds = Bounds::new([&low, &high], control);
                if let Some(word) = bounds.find_misclassified_row(low.unrolled().acceptor(), [0, 1])? {
                    return Err(circuit.conflict_error(output, &self.order, &word));
                }
                let (model, stopped) =
                    find_smallest_completion([&low, &high], self.max_states, control, &mut costs, &mut figures)?;
                let note = DiagramNote::DontCares {
                    states_with_zeros: low.state_count(),
                    states_with_ones: high.state_count(),
                };
                (model, stopped.map_or(Guarantee::Consistent, Guarantee::Incomplete), vec![note.into()])
            }
        };

        let (inputs, order, output) = (circuit.inputs.clone(), self.order.clone(), circuit.outputs[output].clone());
        let model = Diagram { obdd: Obdd::from_leveled(&leveled)?, leveled, inputs, order, output };
        let figures = DiagramFigures {
            obdd_nodes: model.obdd.node_count(),
            models: model.leveled.count_words().to_string(),
            output: model.output.clone(),
            outputs: circuit.outputs.len(),
            order: self.variables.clone(),
            backend: costs.backend.name(),
            solver_calls: costs.solver_calls,
            abandoned_queries: costs.abandoned_queries,
            ..figures
        };
        let mut report = Report::new(self.algorithm, guarantee, started);
        (report.counterexamples, report.equivalence_queries) = (Some(costs.counterexamples), Some(costs.queries));
        (report.diagram, report.notes) = (Some(figures), notes);
        Ok(Learned { model, report })
    }
}
