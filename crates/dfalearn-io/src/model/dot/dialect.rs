//! Detects the tool that wrote a DOT graph, its initial states and its kind of machine.

use super::graph::{Attributes, Graph, Shape, Stroke, parse_state_output, split_list};
use crate::model::error::{ModelError, ModelNote};
use dfalearn_core::{Error, ModelKind, Result, StateId};

/// Names of a node that is only the tail of a start arrow. FlexFringe's is `I`.
const MARKER_NAMES: [&str; 5] = ["I", "start", "init", "initial", "fake"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// Written by dfalearn: every label is exact, and the kind is declared.
    Dfalearn,
    /// AALpy, LearnLib and the Automata Wiki: an edge for each symbol.
    AalpyOrLearnLib,
    FlexFringe,
    /// foma's `print dot`: each symbol of a label ends in a space or a line break.
    Foma,
    /// OpenFst's `fstdraw`: a label is `input:output/weight`, or a part of that.
    OpenFst,
    /// Written by hand, where a label often lists symbols.
    HandWritten,
}

impl Dialect {
    pub fn detect(graph: &Graph<'_>) -> Self {
        let has_node = |name| graph.names.get(name).is_some();
        let is_numbered =
            || has_node("0") && graph.names.find_matching(|name| name.parse::<u64>().is_err()).next().is_none();
        let is_flexfringe = || graph.text.starts_with("// produced with flexfringe") || has_final_counts(graph);
        match &*graph.name {
            _ if graph.metadata.split.is_some() => Dialect::Dfalearn,
            _ if has_node("__start0") => Dialect::AalpyOrLearnLib,
            _ if has_node("I") && is_flexfringe() => Dialect::FlexFringe,
            "A" if is_numbered() && graph.edge_labels.iter().all(|label| label.ends_with([' ', '\n'])) => Dialect::Foma,
            "FST" if is_numbered() => Dialect::OpenFst,
            _ => Dialect::HandWritten,
        }
    }

    /// Splits an edge `label` into its symbols. Only hand-written labels are lists.
    pub fn split_label(self, label: &str) -> Vec<&str> {
        if self == Dialect::HandWritten { split_list(label) } else { vec![label] }
    }

    /// Returns a note on how the first label that looks like a list is interpreted.
    pub fn describe_lists(self, graph: &Graph<'_>) -> Option<ModelNote> {
        let mut labels = graph.used_edge_labels().into_iter().map(|index| graph.edge_text(Some(index)));
        let label = labels.find(|label| split_list(label).len() > 1)?.to_owned();
        match self {
            Dialect::HandWritten => Some(ModelNote::LabelSplit { label }),
            Dialect::AalpyOrLearnLib => Some(ModelNote::LabelNotSplit { label }),
            _ => None,
        }
    }

    /// Removes the start markers' edges from `graph`, and returns the initial states.
    pub fn take_starts(self, graph: &mut Graph<'_>) -> Vec<StateId> {
        let marked = |graph: &Graph<'_>, test: fn(&Attributes) -> bool| -> Vec<StateId> {
            (0..graph.nodes.len()).filter(|&node| test(&graph.nodes[node])).map(StateId::new).collect()
        };
        match self {
            Dialect::Foma => graph.names.get("0").into_iter().collect(),
            Dialect::OpenFst => marked(graph, |node| node.stroke == Some(Stroke::Bold)),
            _ => [take_start_edges(graph), marked(graph, |node| node.is_root == Some(true))].concat(),
        }
    }

    /// Returns the kind of machine. Ambiguous labels are an error unless a kind is `requested`.
    pub fn infer_kind(self, graph: &mut Graph<'_>, requested: Option<ModelKind>) -> Result<ModelKind> {
        match self {
            Dialect::Dfalearn => Ok(graph.metadata.kind),
            Dialect::AalpyOrLearnLib | Dialect::HandWritten if requested != Some(ModelKind::Dfa) => {
                let (kind, note) = infer_kind_from_labels(graph, self, requested)?;
                graph.notes.extend(note);
                Ok(kind)
            }
            _ => Ok(ModelKind::Dfa),
        }
    }
}

pub(super) fn has_final_counts(graph: &Graph<'_>) -> bool {
    graph.node_labels.iter().any(|label| label.contains("fin:"))
}

/// Removes the edges from start markers, and returns their targets.
fn take_start_edges(graph: &mut Graph<'_>) -> Vec<StateId> {
    let [is_blank_node, is_blank_edge] = [&graph.node_labels, &graph.edge_labels]
        .map(|labels| labels.iter().map(|label| label.trim().is_empty()).collect::<Vec<bool>>());
    let is_borderless = |node: &Attributes| node.shape == Some(Shape::Bare) || node.stroke == Some(Stroke::Invisible);
    let is_hidden =
        |node: &Attributes| is_borderless(node) || node.label.is_some_and(|label| is_blank_node[label as usize]);
    let mut is_marker: Vec<bool> = graph.nodes.iter().map(is_hidden).collect();
    let is_marker_name = |name: &str| {
        let name = name.trim_matches('_').trim_end_matches(|last: char| last.is_ascii_digit());
        MARKER_NAMES.iter().any(|marker| marker.eq_ignore_ascii_case(name))
    };
    graph.names.find_matching(is_marker_name).for_each(|node| is_marker[node.index()] = true);
    for edge in &graph.edges {
        let is_start_label = is_borderless(&graph.nodes[edge.source.index()])
            && graph.edge_text(edge.label).eq_ignore_ascii_case("start");
        is_marker[edge.source.index()] &=
            is_start_label || edge.label.is_none_or(|label| is_blank_edge[label as usize]);
        is_marker[edge.target.index()] = false;
    }
    // Some published models have a spurious label on the edge from `__start0`.
    graph.names.get("__start0").into_iter().for_each(|node| is_marker[node.index()] = true);
    graph.edges.extract_if(.., |edge| is_marker[edge.source.index()]).map(|edge| edge.target).collect()
}

/// Infers the kind from the labels, with a note if another interpretation is possible.
fn infer_kind_from_labels(
    graph: &Graph<'_>,
    dialect: Dialect,
    requested: Option<ModelKind>,
) -> Result<(ModelKind, Option<ModelNote>)> {
    let edges: Vec<&str> =
        graph.used_edge_labels().into_iter().map(|index| graph.edge_text(Some(index)).trim()).collect();
    let states: Vec<&str> = graph.states().into_iter().map(|state| graph.node_text(state)).collect();
    let has_accepting = graph.nodes.iter().any(Attributes::is_double);
    let has_records = graph.nodes.iter().any(|node| node.shape == Some(Shape::Record));
    let is_on_edges = graph.has_output_lines() || all_match(&edges, |label| label.contains('/'));
    let is_on_states = all_match(&states, |label| parse_state_output(label).is_some());
    let ambiguous_kind = |label: &str, kinds| Err(ModelError::AmbiguousKind { label: label.to_owned(), kinds }.into());
    let read_as = |kind, label: &str, alternative| {
        Ok((kind, Some(ModelNote::InferredKind { kind, label: label.to_owned(), alternative })))
    };
    // AALpy writes a probability of one as `1` or `1.0`.
    let ends_in_probability = |label: &str| label.rsplit(':').next().is_some_and(is_probability);
    let has_probabilities = !has_accepting
        && all_match(&edges, |label| ends_in_probability(label) || label.ends_with(":1"))
        && edges.iter().any(|label| ends_in_probability(label));
    if requested == Some(ModelKind::StochasticMealy)
        || (has_probabilities
            && all_match(&edges, |label| label.contains(':'))
            && (requested.is_none() || !is_on_edges || has_branching_input(graph)))
    {
        return Ok((ModelKind::StochasticMealy, None));
    } else if let Some(requested) = requested {
        let kind = match (is_on_edges, is_on_states) {
            (true, false) => ModelKind::Mealy,
            (false, true) => ModelKind::Moore,
            (false, false) if has_accepting => ModelKind::Dfa,
            _ => requested,
        };
        return Ok((kind, None));
    }
    if has_probabilities {
        return Err(build_label_error("a Markov chain", edges[0]));
    }
    let is_complete = graph.has_each_label_at_each_state();
    if !(is_complete && states.len() > 1) && (has_accepting || !(is_on_edges || is_on_states)) {
        refuse_compound_labels(&edges, dialect)?;
    }
    // A slash in a path, as in `GET /a`, does not introduce an output.
    let is_path = |label: &&str| label.starts_with('/') || (label.contains(" /") && !label.contains(" / "));
    match (is_on_edges, is_on_states, has_accepting) {
        (true, true, false) => ambiguous_kind(edges[0], [ModelKind::Mealy, ModelKind::Moore]),
        (_, true, false) => Ok((ModelKind::Moore, None)),
        (_, true, true) if has_records => read_as(ModelKind::Moore, states[0], ModelKind::Dfa),
        (_, true, true) if states[0].contains(" / ") => ambiguous_kind(states[0], [ModelKind::Dfa, ModelKind::Moore]),
        (true, _, false) if is_complete => read_as(ModelKind::Mealy, edges[0], ModelKind::Dfa),
        (true, _, false) => Ok((ModelKind::Mealy, None)),
        (true, _, true) if (is_complete && states.len() > 1) || edges.iter().any(is_path) => {
            read_as(ModelKind::Dfa, edges[0], ModelKind::Mealy)
        }
        (true, _, true) => ambiguous_kind(edges[0], [ModelKind::Dfa, ModelKind::Mealy]),
        // With no accepting state, this is more likely a transducer with a missing output, which its reader reports.
        (false, false, false) if states.iter().any(|label| parse_state_output(label).is_some()) => {
            Ok((ModelKind::Moore, None))
        }
        (false, false, false) if edges.iter().any(|label| label.contains('/')) => Ok((ModelKind::Mealy, None)),
        (false, ..) => Ok((ModelKind::Dfa, None)),
    }
}

/// Returns true if two edges from one state have the same text before a slash.
fn has_branching_input(graph: &Graph<'_>) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    !graph.edges.iter().all(|edge| seen.insert((edge.source, graph.edge_text(edge.label).split('/').next())))
}

fn all_match(labels: &[&str], test: impl Fn(&str) -> bool) -> bool {
    !labels.is_empty() && labels.iter().all(|label| test(label))
}

fn is_probability(text: &str) -> bool {
    text.contains('.') && text.trim().parse().is_ok_and(|probability| (0.0..=1.0).contains(&probability))
}

/// Returns an error for labels in the notation of a stack, a weight, an output or a range.
fn refuse_compound_labels(labels: &[&str], dialect: Dialect) -> Result<()> {
    let has_infix = |label: &str, delimiter: &str| {
        label.split_once(delimiter).is_some_and(|sides| {
            [sides.0, sides.1].map(str::trim).iter().all(|side| side.trim_matches(',') == *side && !side.is_empty())
        })
    };
    if let Some(label) = labels.iter().find(|label| has_infix(label, "/ push(") || has_infix(label, "/ pop(")) {
        return Err(build_label_error("a pushdown automaton", label));
    } else if dialect == Dialect::AalpyOrLearnLib {
        // AALpy and LearnLib write none of the notations below, so such a label is a symbol.
        return Ok(());
    }
    let uses_stack = |label: &&&str| {
        ["→", " -> "].iter().any(|delimiter| has_infix(label, delimiter))
            || ["->", ";", "/"]
                .iter()
                .any(|delimiter| has_infix(label, delimiter) && is_symbol_and_stack_top(label, delimiter))
    };
    let is_weighted = |label: &&&str| label.rsplit_once('/').is_some_and(|(_, weight)| is_probability(weight));
    let has_range = |label: &&&str| split_list(label).into_iter().any(is_range);
    if let Some(label) = labels.iter().find(uses_stack) {
        Err(build_label_error("a pushdown automaton or a transducer", label))
    } else if let Some(label) = labels.iter().find(is_weighted) {
        Err(build_label_error("a weighted automaton", label))
    } else if all_match(labels, |label| has_infix(label, ":")) {
        Err(build_label_error("a transducer", labels[0]))
    } else if let Some(label) = labels.iter().find(has_range) {
        Err(Error::input(ModelError::AmbiguousRange { label: label.to_string() }))
    } else {
        Ok(())
    }
}

/// Returns true if two items precede `delimiter`, as in `a,Z/AZ`.
fn is_symbol_and_stack_top(label: &str, delimiter: &str) -> bool {
    label.split_once(delimiter).is_some_and(|(read, _)| split_list(read).len() == 2)
}

fn is_range(item: &str) -> bool {
    let kinds = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let is_range_pattern =
        |&[first, dash, last]: &[u8; 3]| dash == b'-' && first < last && kinds.iter().any(|is| is(&first) && is(&last));
    (item.len() == 3 || item.starts_with('[')) && item.as_bytes().array_windows().any(is_range_pattern)
}

/// Returns the error for a `label` that indicates an unsupported `machine`.
pub(super) fn build_label_error(machine: &'static str, label: &str) -> Error {
    Error::input(ModelError::UnsupportedLabel { machine, label: label.to_owned() })
}
