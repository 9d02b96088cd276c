//! Boolean functions, as tables, formulas and circuits give them.

mod completions;
mod cover;
mod graph;
mod order;
mod read;

use std::sync::Arc;

use cover::Cover;
pub(super) use graph::{Graph, Literal};
pub use read::{parse_circuit, read_circuit};

use crate::{CircuitError, DiagramError};
use dfalearn_core::{Error, Result};

/// Named outputs as functions of named inputs. See [`read_circuit`].
#[derive(Clone, Debug)]
pub struct Circuit {
    /// The file's name, for messages.
    pub(super) source: String,
    pub(super) inputs: Arc<[String]>,
    pub(super) outputs: Vec<String>,
    logic: Logic,
}

/// Here the literal of node `i + 1` is input `i`.
#[derive(Clone, Debug)]
enum Logic {
    Table(Cover),
    Clauses(Vec<Vec<Literal>>),
    /// The gates are the nodes after the inputs, and each comes after its operands.
    Gates {
        gates: Vec<[Literal; 2]>,
        outputs: Vec<Literal>,
    },
}

/// A circuit's outputs in one variable order, as literals of one graph.
pub(super) struct Functions<'a> {
    circuit: &'a Circuit,
    pub(super) graph: Graph,
    /// The graph's literal for each node of the circuit.
    nodes: Vec<Literal>,
}

impl Circuit {
    /// The names of the inputs, in the file's order.
    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// The names of the outputs.
    pub fn outputs(&self) -> &[String] {
        &self.outputs
    }

    pub(super) fn functions(&self, order: &[usize]) -> Result<Functions<'_>> {
        if self.outputs.is_empty() {
            return Err(Error::input(CircuitError::NoOutputs));
        }
        let mut graph = Graph::new(self.inputs.len());
        let mut nodes = vec![Literal::FALSE];
        nodes.extend(self.levels(order)?.into_iter().map(Literal::variable));
        if let Logic::Gates { gates, .. } = &self.logic {
            for &[left, right] in gates {
                nodes.push(graph.and(translate(&nodes, left), translate(&nodes, right))?);
            }
        }
        Ok(Functions { circuit: self, graph, nodes })
    }
}

impl Functions<'_> {
    /// An output with its don't-cares as 0, and as 1.
    pub(super) fn completions(&mut self, output: usize) -> Result<[Literal; 2]> {
        let Functions { circuit, graph, nodes } = self;
        let last = circuit.outputs.len() - 1;
        if output > last {
            return Err(Error::input(DiagramError::OutputOutOfRange { index: output, last }));
        }
        match &circuit.logic {
            Logic::Table(cover) => circuit.cover_completions(cover, output, graph, &nodes[1..]),
            Logic::Clauses(clauses) => {
                let mut any =
                    |clause: &Vec<Literal>| Ok(!graph.and_all(clause.iter().map(|&l| !translate(nodes, l)).collect())?);
                let clauses = clauses.iter().map(&mut any).collect::<Result<_>>()?;
                Ok([graph.and_all(clauses)?; 2])
            }
            Logic::Gates { outputs, .. } => Ok([translate(nodes, outputs[output]); 2]),
        }
    }
}

fn translate(nodes: &[Literal], literal: Literal) -> Literal {
    nodes[literal.node()].negated_if(literal.is_negated())
}
