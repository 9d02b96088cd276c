use std::path::PathBuf;

use clap::Args;
use dfalearn::active::Algorithm;
use dfalearn::circuit::read_circuit;
use dfalearn::obdd::{Backend, Diagram, DiagramFormat, Learner, write_diagram, write_diagrams};
use dfalearn::{DiagramFigures, Learned, Result};
use serde_json::{Value, json};

use crate::options::{Common, Outputs, choice};
use crate::{Status, summary, terminal};

/// A longer name of an output overflows its column.
const MAX_NAME_WIDTH: usize = 40;

/// Learn the leveled DFA and the OBDD of a PLA table, a CNF formula or an AIGER circuit
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn obdd adder.aig --output-index 2 -o carry.blif -o carry.obdd.dot\n\n\
    A .blif or .obdd.dot file gets the OBDD, a .dot file the leveled DFA, and any other model file the DFA of its language.")]
pub struct Obdd {
    /// The function, or - for standard input
    file: PathBuf,
    /// Which output, by number from 0 or by name
    #[arg(long, value_name = "I", default_value = "0")]
    output_index: String,
    /// Learn every output. They are saved as one OBDD with a root for each, in .blif or .obdd.dot
    #[arg(long, conflicts_with = "output_index")]
    all_outputs: bool,
    /// The variable order: "reverse", or every input between commas, by name or number [default: the file's]
    #[arg(long)]
    order: Option<String>,
    /// The learner
    #[arg(long, default_value_t, value_parser = choice::<Algorithm>(Learner::ALGORITHMS))]
    algorithm: Algorithm,
    /// The teacher's backend: a BDD or a SAT solver. The diagram is the same
    #[arg(long, default_value_t, value_parser = choice::<Backend>(Backend::NAMES))]
    backend: Backend,
    /// Fail if one output needs more than N states
    #[arg(long, value_name = "N", default_value_t = Learner::default().max_states)]
    max_states: usize,
    #[command(flatten)]
    outputs: Outputs,
}

impl Obdd {
    pub fn run(&self, common: &Common) -> Result<Status> {
        let format_of = if self.all_outputs { DiagramFormat::of_shared_path } else { DiagramFormat::of_path };
        self.outputs.paths.iter().try_for_each(|path| format_of(path).map(drop))?;
        self.outputs.check(&[&self.file])?;
        let control = common.control();
        let circuit = terminal::exit_on_stop(&control, || read_circuit(&self.file, &control))?;
        let order = self.order.as_deref().map(|order| circuit.parse_order(order)).transpose()?;
        let output = circuit.parse_output(&self.output_index)?;
        let Obdd { algorithm, backend, max_states, .. } = *self;
        let learner = Learner { algorithm, backend, output, order, max_states };
        if self.all_outputs {
            self.finish_all(&learner.learn_all(&circuit, &control)?, common)
        } else {
            self.finish(&learner.learn(&circuit, &control)?, output, common)
        }
    }

    fn finish(&self, learned: &Learned<Diagram>, index: usize, common: &Common) -> Result<Status> {
        let saved = self.outputs.save_learned(&learned.report, |path| write_diagram(path, learned));
        let DiagramFigures { output, outputs, order, obdd_nodes, models, .. } = get_metrics(learned);
        let details = format!(
            "{}\nOutput: {} (index {index} of {outputs})\nVariables: {}\nOBDD nodes: {obdd_nodes}\nModels: {models}",
            format_backends(std::slice::from_ref(learned)),
            output.escape_debug(),
            order.len(),
        );
        let (states, guarantee) = (learned.model.leveled.state_count(), learned.report.guarantee.about_function());
        saved.and(summary::print_report(states, &learned.report, guarantee, Some(details), &self.outputs, common))
    }

    fn finish_all(&self, learned: &Learned<Vec<Learned<Diagram>>>, common: &Common) -> Result<Status> {
        let Learned { model: outputs, report } = learned;
        let diagrams: Vec<&Diagram> = outputs.iter().map(|output| &output.model).collect();
        let saved = self.outputs.save_learned(report, |path| write_diagrams(path, &diagrams));
        let states = diagrams.iter().map(|diagram| diagram.leveled.state_count()).sum();
        if common.json {
            let mut object = summary::to_json(states, report);
            object.insert("order".to_owned(), json!(*get_metrics(&outputs[0]).order));
            let entry = |output: &Learned<Diagram>| {
                let mut entry = summary::to_json(output.model.leveled.state_count(), &output.report);
                entry.shift_remove("order");
                entry
            };
            object.insert("diagrams".to_owned(), outputs.iter().map(entry).collect());
            return saved
                .and(self.outputs.print_summary(Value::Object(object).to_string()))
                .map(|()| summary::get_exit_status(report));
        }
        let mut details = format!("{}\nVariables: {}\n\n", format_backends(outputs), diagrams[0].order.len());
        let names: Vec<String> = diagrams.iter().map(|diagram| diagram.output.escape_debug().to_string()).collect();
        let width = names.iter().map(|name| name.chars().count()).fold("Output".len(), usize::max).min(MAX_NAME_WIDTH);
        details += &format!("{:width$}    States  OBDD nodes  Models", "Output");
        for (name, output) in names.iter().zip(outputs) {
            let DiagramFigures { obdd_nodes, models, .. } = get_metrics(output);
            details += &format!("\n{name:width$}  {:8}  {obdd_nodes:10}  {models}", output.model.leveled.state_count());
        }
        let guarantee = report.guarantee.about_function();
        saved.and(summary::print_report(states, report, guarantee, Some(details), &self.outputs, common))
    }
}

fn get_metrics(learned: &Learned<Diagram>) -> &DiagramFigures {
    learned.report.diagram.as_ref().expect("the report on a diagram has metrics")
}

/// Returns the line that names the backends, with the query count of abandoned attempts.
fn format_backends(outputs: &[Learned<Diagram>]) -> String {
    let answered = |backend: &&str| outputs.iter().any(|output| get_metrics(output).backend == *backend);
    let backends: Vec<&str> = Backend::NAMES.iter().copied().filter(answered).collect();
    let line = format!("Backend: {}", backends.join(" and "));
    match outputs.iter().map(|output| get_metrics(output).abandoned_queries).sum::<u64>() {
        0 => line,
        abandoned => format!("{line} (queries in abandoned tries: {abandoned})"),
    }
}
