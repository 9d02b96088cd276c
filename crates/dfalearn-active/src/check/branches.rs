//! Checks a rule on a machine whose transitions have several outputs.

use dfalearn_core::automaton::{Branch, BranchTable, Edge, RunGraph, Violation};
use dfalearn_core::{Machine, Message, Model, Result, StateId};

use crate::note::QueryNote;

/// The outputs that a rule counts as possible: all but those attributed to noise.
pub(super) struct PossibleOutputs<'m> {
    table: &'m BranchTable,
    /// The usual outputs. Its last state is dead, and stands for unknown targets.
    usual: Model,
}

impl<'m> PossibleOutputs<'m> {
    /// Returns `None` if `model` has one output on each transition.
    pub(super) fn of(model: &'m Model) -> Result<Option<Self>> {
        let Some(table) = model.branches() else { return Ok(None) };
        let machine = model.machine();
        let (inputs, outputs) = (machine.alphabet().clone(), machine.output_alphabet().clone());
        let mut transitions = machine.table().clone();
        transitions.push(vec![StateId::new(machine.table().state_count()); inputs.len()]);
        let usual = if let Model::Moore(moore) = model {
            Model::Moore(Machine::with_outputs(inputs, outputs, transitions, [moore.outputs(), &[None]].concat())?)
        } else {
            let known = machine.table().edges().map(|(edge, _)| machine.step(edge.source, edge.symbol).1);
            let labels = known.chain(vec![None; inputs.len()]).collect();
            Model::Mealy(Machine::with_outputs(inputs, outputs, transitions, labels)?)
        };
        Ok(Some(PossibleOutputs { table, usual }))
    }

    fn is_usual(&self, edge: Edge, branch: &Branch) -> bool {
        let machine = self.usual.machine();
        machine.output_name(machine.step(edge.source, edge.symbol).1) == Some(self.get_name(branch))
    }

    fn get_name(&self, branch: &Branch) -> &str {
        self.table.output_alphabet().name(branch.output)
    }

    /// Returns the graph of the runs on which every output is possible.
    pub(super) fn build_graph(&self) -> Result<RunGraph<'_>> {
        let mut graph = RunGraph::new(&self.usual)?;
        let dead = StateId::new(self.usual.machine().table().state_count() - 1);
        for (edge, cell) in self.table.cells() {
            for branch in cell.iter().filter(|branch| !branch.is_noise && !self.is_usual(edge, branch)) {
                graph.add_edge(edge.source, edge.symbol, self.get_name(branch), branch.target.unwrap_or(dead));
            }
        }
        Ok(graph)
    }

    /// Says how often each unusual output of `violation` was seen or, if there is no violation, what was left out.
    pub(super) fn list_notes(&self, violation: Option<&Violation>) -> Vec<Message> {
        let Some(Violation { inputs, outputs, .. }) = violation else {
            let noise = self.table.cells().flat_map(|(_, cell)| cell).filter(|branch| branch.is_noise);
            let count = noise.map(|branch| branch.count).fold(0, u64::saturating_add);
            return Vec::from_iter((count > 0).then(|| QueryNote::NoiseIgnored { count }.into()));
        };
        let (mut notes, mut source) = (Vec::new(), StateId::INITIAL);
        for (step, (&symbol, output)) in (1..).zip(inputs.iter().zip(&outputs[outputs.len() - inputs.len()..])) {
            let edge = Edge { source, symbol };
            let Some(branch) = self.table.branches(edge).iter().find(|branch| self.get_name(branch) == output) else {
                break;
            };
            if !self.is_usual(edge, branch) {
                let (output, probability) = (output.clone(), branch.probability);
                notes.push(match branch.total_count() {
                    Some(total) => QueryNote::OutputFrequency { step, output, count: branch.count, total }.into(),
                    None => QueryNote::OutputProbability { step, output, probability }.into(),
                });
            }
            let Some(target) = branch.target else { break };
            source = target;
        }
        notes
    }
}
