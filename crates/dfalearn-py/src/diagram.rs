//! Boolean functions as decision diagrams.

use std::path::PathBuf;

use dfalearn::active::Algorithm;
use dfalearn::circuit::{Circuit, parse_circuit};
use dfalearn::obdd::{self, Backend, Learner, write_diagram, write_diagrams};
use dfalearn::{Control, Guarantee, Learned, Report, Stop};
use pyo3::prelude::*;

use crate::automaton::{Automaton, report_json};
use crate::error::BindingResult;
use crate::job::Job;
use crate::options::{Arg, Choice};
use crate::source::Source;

/// The inputs, their order, and the output.
type Names = (Vec<String>, Vec<usize>, String);

/// One learned output of a circuit.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Diagram(Learned<obdd::Diagram>);

/// The algorithm, the backend, the maximum state count, the output and the variable order.
type DiagramOptions = (Choice<Algorithm>, Choice<Backend>, Arg<Option<usize>>, String, Option<String>);

/// Reads a circuit, and calls `learn` with the learner that the options describe.
fn learn_from<T: Send>(
    py: Python<'_>,
    source: Source,
    (Choice(algorithm), Choice(backend), Arg(max_states), output, order): DiagramOptions,
    job: &Job,
    learn: fn(&Learner, &Circuit, &Control) -> dfalearn::Result<T>,
) -> BindingResult<T> {
    let max_states = max_states.unwrap_or(Learner::default().max_states);
    job.run(py, |control| {
        let circuit = parse_circuit(source.open(control)?)?;
        let output = circuit.parse_output(&output)?;
        let order = order.map(|order| circuit.parse_order(&order)).transpose()?;
        learn(&Learner { algorithm, backend, output, order, max_states }, &circuit, control)
    })
}

#[pymethods]
impl Diagram {
    #[new]
    fn new(py: Python<'_>, source: Source, options: DiagramOptions, job: &Job) -> BindingResult<Self> {
        learn_from(py, source, options, job, Learner::learn).map(Diagram)
    }

    /// Every output, and the report on them all.
    #[staticmethod]
    fn learn_all(
        py: Python<'_>,
        source: Source,
        options: DiagramOptions,
        job: &Job,
    ) -> BindingResult<(Vec<Self>, String)> {
        let Learned { model, report } = learn_from(py, source, options, job, Learner::learn_all)?;
        Ok((model.into_iter().map(Diagram).collect(), report_json(&report, report.guarantee.about_function())))
    }

    #[staticmethod]
    fn save_all(py: Python<'_>, diagrams: Vec<Bound<'_, Self>>, path: PathBuf) -> BindingResult<()> {
        let diagrams: Vec<_> = diagrams.iter().map(|diagram| &diagram.get().0.model).collect();
        Ok(py.detach(|| write_diagrams(&path, &diagrams))?)
    }

    /// Rebuilds a diagram from its automaton and its [`Self::names`].
    #[staticmethod]
    fn restore(automaton: &Automaton, names: Names, incomplete: bool) -> BindingResult<Self> {
        let model = obdd::Diagram::restore(automaton.dfa()?, names.0, names.1, names.2)?;
        // A saved file records nothing else of the report.
        let guarantee = if incomplete { Guarantee::Incomplete(Stop::Cancelled) } else { Guarantee::Consistent };
        Ok(Diagram(Learned { model, report: Report::new("", guarantee, std::time::Instant::now()) }))
    }

    fn names(&self) -> Names {
        let obdd::Diagram { inputs, order, output, .. } = &self.0.model;
        (inputs.to_vec(), order.clone(), output.clone())
    }

    fn report(&self) -> String {
        report_json(&self.0.report, self.0.report.guarantee.about_function())
    }

    fn node_count(&self) -> usize {
        self.0.model.obdd.node_count()
    }

    fn state_count(&self) -> usize {
        self.0.model.leveled.state_count()
    }

    /// The number of satisfying rows, least significant byte first.
    fn model_count(&self, py: Python<'_>) -> Vec<u8> {
        py.detach(|| self.0.model.leveled.count_words().to_bytes_le())
    }

    fn automaton(&self, py: Python<'_>) -> Automaton {
        Automaton::new(py.detach(|| self.0.model.leveled.to_dfa()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> BindingResult<()> {
        Ok(py.detach(|| write_diagram(&path, &self.0))?)
    }
}
