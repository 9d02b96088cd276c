//! Stochastic Mealy machines in AALpy's DOT.
//!
//! An edge of a stochastic Mealy machine is labelled `input/output:probability`. An edge of an MDP is labelled
//! `input:probability`, and its output is its target's label. An edge of a nondeterministic machine is labelled
//! `input/output`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::dialect::Dialect;
use super::graph::{Graph, GraphEdge};
use super::transducer::{intern_names, parse_own_label};
use super::write::{escape_label, escape_slashes, write_footer, write_header, write_state};
use crate::model::builder::build_alphabet;
use crate::model::error::{ModelError, ModelNote};
use crate::model::loaded::LoadedModel;
use dfalearn_core::automaton::{Branch, BranchTable};
use dfalearn_core::{Alphabet, Error, Model, ModelKind, Result, StateId, StochasticMealy, limits};

/// AALpy rounds probabilities to two decimals, so each may be off by this much.
const ROUNDING_TOLERANCE: f64 = 0.0051;

/// An edge of the file, with the parts of its label.
struct LabelledEdge<'g> {
    edge: &'g GraphEdge,
    input: Cow<'g, str>,
    output: Cow<'g, str>,
    probability: Option<f64>,
}

/// Splits `text` before a final `:probability`.
fn split_probability(text: &str) -> Option<(&str, f64)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.trim().parse().ok().filter(|probability| (0.0..=1.0).contains(probability))?))
}

fn parse_edges<'g>(graph: &'g Graph<'_>, dialect: Dialect) -> Result<Vec<LabelledEdge<'g>>> {
    let labels = || graph.edges.iter().map(|edge| graph.edge_text(edge.label));
    let has_probabilities = labels().all(|label| split_probability(label).is_some());
    let is_mdp = has_probabilities && !labels().all(|label| label.contains('/'));
    let parse = |edge: &'g GraphEdge| {
        let label = graph.edge_text(edge.label);
        if dialect == Dialect::Dfalearn {
            let (input, rest) = parse_own_label(&graph.edge_tokens[edge.label? as usize], "/").pop()?;
            let (output, probability) = split_probability(rest.as_deref()?)?;
            return Some(LabelledEdge {
                edge,
                input,
                output: output.to_owned().into(),
                probability: Some(probability),
            });
        }
        let parts = split_probability(label).filter(|_| has_probabilities);
        let (names, probability) = parts.map_or((label, None), |(names, probability)| (names, Some(probability)));
        let (input, output) = if is_mdp { (names, graph.node_text(edge.target)) } else { names.split_once('/')? };
        Some(LabelledEdge { edge, input: input.trim().into(), output: output.trim().into(), probability })
    };
    let report_malformed = |edge: &GraphEdge| {
        let (expected, label) = ("input/output:probability", graph.edge_text(edge.label).to_owned());
        graph.error_at(edge, ModelError::MalformedEdgeLabel { kind: ModelKind::StochasticMealy, expected, label })
    };
    graph.edges.iter().map(|edge| parse(edge).ok_or_else(|| report_malformed(edge))).collect()
}

/// Merges the `edges` of one state and input into branches whose probabilities sum to 1.
fn build_cell(graph: &Graph<'_>, edges: &[LabelledEdge<'_>], outputs: &Alphabet) -> Result<Vec<Branch>> {
    let (first, mut branches) = (&edges[0], BTreeMap::new());
    let name_cell = || (graph.names.find_name(first.edge.source), first.input.to_string());
    let sum: f64 = edges.iter().map(|edge| edge.probability.unwrap_or(1.0)).sum();
    if first.probability.is_some() && (sum == 0.0 || (sum - 1.0).abs() > ROUNDING_TOLERANCE * edges.len() as f64) {
        let (state, input) = name_cell();
        return Err(graph.error_at(first.edge, ModelError::ProbabilitySum { state, input, sum }));
    }
    // Dividing by a sum that is 1 but for its last bits would only disturb the stated values.
    let divisor = if (sum - 1.0).abs() < 1e-9 { 1.0 } else { sum };
    for labelled in edges.iter().filter(|edge| edge.probability != Some(0.0)) {
        let (output, target) = (outputs.symbol_or_unknown(&labelled.output), Some(labelled.edge.target));
        let branch = branches.entry(output).or_insert(Branch::counted(output, target, 0));
        if branch.target != target {
            let ((state, input), output) = (name_cell(), labelled.output.to_string());
            return Err(graph.error_at(labelled.edge, ModelError::UnobservableTarget { state, input, output }));
        }
        branch.probability += labelled.probability.unwrap_or(1.0) / divisor;
    }
    Ok(branches.into_values().collect())
}

pub(super) fn read(graph: &Graph<'_>, dialect: Dialect, starts: &[StateId]) -> Result<LoadedModel<Model>> {
    let &[initial] = starts else {
        return Err(ModelError::InitialStateNotUnique { kind: ModelKind::StochasticMealy }.into());
    };
    let mut edges = parse_edges(graph, dialect)?;
    let inputs = intern_names(edges.iter().map(|edge| &*edge.input))?;
    let outputs = intern_names(edges.iter().map(|edge| &*edge.output))?;
    let alphabet = build_alphabet(inputs.names(), graph.metadata.split.clone(), false)?;
    let outputs = Alphabet::of_outputs(Alphabet::in_order(outputs.names()))?;
    let cell_count = graph.nodes.len().saturating_mul(alphabet.len());
    if cell_count > limits::MAX_IMPORTED_EDGES {
        return Err(Error::limit("transitions in a stochastic Mealy machine", limits::MAX_IMPORTED_EDGES));
    }
    let get_cell_index = |labelled: &LabelledEdge<'_>| {
        labelled.edge.source.index() * alphabet.len() + alphabet.symbol_or_unknown(&labelled.input).index()
    };
    edges.sort_by_cached_key(get_cell_index);
    let mut cells = vec![Vec::new(); cell_count];
    for group in edges.chunk_by(|left, right| get_cell_index(left) == get_cell_index(right)) {
        cells[get_cell_index(&group[0])] = build_cell(graph, group, &outputs)?;
    }
    let table = BranchTable::new(outputs, graph.nodes.len(), alphabet.len(), cells)?;
    let note = edges.iter().any(|edge| edge.probability.is_none()).then_some(ModelNote::UniformProbabilities);
    Ok(LoadedModel::new(StochasticMealy::starting_at(alphabet, &table, initial)?.into(), note))
}

/// Writes what AALpy loads as an `smm`. Unknown targets become one more state, which has no edges.
pub(in crate::model) fn write_stochastic(out: &mut dyn Write, machine: &StochasticMealy) -> io::Result<()> {
    let (table, kind) = (machine.table(), ModelKind::StochasticMealy);
    write_header(out, "smm {\nrankdir=LR;", machine.alphabet())?;
    writeln!(out, "dfalearn_kind=\"{kind}\";\ndfalearn_separator=\"/\";")?;
    let has_unknown = table.cells().flat_map(|(_, cell)| cell).any(|branch| branch.target.is_none());
    let mut states = (0..table.state_count() + usize::from(has_unknown)).map(StateId::new);
    states.try_for_each(|state| write_state(out, state, None, false))?;
    for (edge, cell) in table.cells() {
        let (source, input) =
            (edge.source.index(), escape_slashes(&escape_label(machine.alphabet().name(edge.symbol))));
        for branch in cell {
            // AALpy ends an output at its first colon.
            let output = escape_label(table.output_alphabet().name(branch.output)).replace(':', "&#58;");
            let target = branch.target.map_or(table.state_count(), StateId::index);
            writeln!(out, "s{source} -> s{target} [label=\"{input}/{output}:{:?}\"];", branch.probability)?;
        }
    }
    write_footer(out)
}
