//! Interprets the labels of a DOT graph as the inputs and outputs of a Mealy or a Moore machine.

use std::borrow::Cow;

use super::dialect::Dialect;
use super::graph::{Graph, GraphEdge, parse_state_output, split_list};
use super::token::Token;
use super::write::UNKNOWN_OUTPUT;
use crate::model::builder::{build_alphabet, check_edges};
use crate::model::error::{ModelError, ModelNote};
use crate::model::loaded::LoadedModel;
use dfalearn_core::alphabet::Interner;
use dfalearn_core::automaton::{EdgeOutputs, Kind, Machine, StateOutputs};
use dfalearn_core::limits::{self, MAX_IMPORTED_EDGES};
use dfalearn_core::{Alphabet, Error, Model, Result, StateId, Symbol};

/// An input, and its output if it has a known one.
type Step<'l> = (Cow<'l, str>, Option<Cow<'l, str>>);

pub(super) fn read_mealy(graph: Graph<'_>, dialect: Dialect, starts: &[StateId]) -> Result<LoadedModel<Model>> {
    let mut notes = Vec::new();
    let steps = match dialect {
        Dialect::Dfalearn => {
            graph.edge_tokens.iter().map(|token| parse_own_label(token, &graph.metadata.separator)).collect()
        }
        _ if graph.has_output_lines() => graph.edge_labels.iter().map(|label| parse_two_line_label(label)).collect(),
        _ => parse_slash_labels(&graph, dialect, &mut notes),
    };
    build_machine::<EdgeOutputs>(&graph, starts, &steps, Vec::new(), notes)
}

pub(super) fn read_moore(graph: Graph<'_>, dialect: Dialect, starts: &[StateId]) -> Result<LoadedModel<Model>> {
    let mut outputs = vec![None; graph.nodes.len()];
    for state in graph.states().into_iter().chain(starts.iter().copied()) {
        let label = graph.node_text(state);
        outputs[state.index()] = match dialect {
            Dialect::Dfalearn => label.split_once(&*graph.metadata.separator).map(|parts| parts.1),
            _ => Some(
                parse_state_output(label)
                    .ok_or_else(|| ModelError::MissingStateOutput { state: graph.names.find_name(state) })?,
            ),
        };
    }
    let split = |label| dialect.split_label(label).into_iter().map(|input| (input.into(), None)).collect();
    let steps: Vec<Vec<Step<'_>>> = graph.edge_labels.iter().map(|label| split(label)).collect();
    build_machine::<StateOutputs>(&graph, starts, &steps, outputs, Vec::from_iter(dialect.describe_lists(&graph)))
}

/// Splits a label that dfalearn wrote at `separator` before unescaping it, since a slash in an input is escaped.
pub(super) fn parse_own_label<'l>(token: &Token<'_>, separator: &str) -> Vec<Step<'l>> {
    let unescape = |part: &str| Cow::Owned(Token::Quoted(part.into()).unescape().into_owned());
    let source = token.name().unwrap_or_default();
    let parts = source.split_once(separator);
    parts
        .map(|(input, output)| (unescape(input), (output != UNKNOWN_OUTPUT).then(|| unescape(output))))
        .into_iter()
        .collect()
}

fn parse_two_line_label(label: &str) -> Vec<Step<'_>> {
    let Some((inputs, output)) = label.trim().split_once('\n') else { return Vec::new() };
    inputs.split(" | ").map(|input| (input.trim().into(), Some(output.trim().into()))).collect()
}

/// Parses each edge label as `input/output`. A hand-written label may be a list of those, or `input, input/output`.
fn parse_slash_labels<'g>(graph: &'g Graph<'_>, dialect: Dialect, notes: &mut Vec<ModelNote>) -> Vec<Vec<Step<'g>>> {
    let used: Vec<&str> = graph.used_edge_labels().into_iter().map(|index| graph.edge_text(Some(index))).collect();
    let slash = if used.iter().all(|label| label.contains(" / ")) { " / " } else { "/" };
    let is_padded = dialect != Dialect::AalpyOrLearnLib || used.iter().all(|label| label.contains("/ "));
    let parse = |(label, token): (&'g Cow<'_, str>, &Token<'_>)| -> Vec<Step<'g>> {
        // Each row of an HTML table is a transition.
        let items = match token {
            Token::Html(_) if dialect == Dialect::AalpyOrLearnLib => label.trim().lines().collect(),
            _ => dialect.split_label(label),
        };
        let items = if items.iter().all(|item| item.contains(slash)) { items } else { vec![&**label] };
        let steps = items.into_iter().filter_map(|item| item.split_once(slash)).flat_map(|(inputs, output)| {
            // In AALpy's unpadded labels, whitespace is part of the output.
            let output = if is_padded || inputs.ends_with(' ') { output.trim() } else { output };
            dialect.split_label(inputs).into_iter().map(move |input| (input.trim().into(), Some(output.into())))
        });
        steps.collect()
    };
    let steps: Vec<_> = graph.edge_labels.iter().zip(&graph.edge_tokens).map(parse).collect();
    let find_label = |test: &dyn Fn(&str) -> bool| used.iter().find(|label| test(label)).map(|label| label.to_string());
    if let Some(index) = steps.iter().position(|steps| steps.len() > 1) {
        notes.push(ModelNote::LabelSplit { label: graph.edge_labels[index].to_string() });
    } else if let Some(label) = find_label(&|label| slash == "/" && label.matches('/').count() > 1) {
        notes.push(ModelNote::SplitAtFirstSlash { label });
    } else if let Some((input, _)) = steps.iter().flatten().find(|(input, _)| split_list(input).len() > 1) {
        notes.push(ModelNote::LabelNotSplit { label: input.to_string() });
    }
    steps
}

/// Builds the minimal machine in which each edge has the `steps` of its label. Missing transitions are unknown.
fn build_machine<K: Kind<Output = Option<Symbol>>>(
    graph: &Graph<'_>,
    starts: &[StateId],
    steps: &[Vec<Step<'_>>],
    state_outputs: Vec<Option<&str>>,
    mut notes: Vec<ModelNote>,
) -> Result<LoadedModel<Model>>
where
    Model: From<Machine<K>>,
{
    let start = match starts {
        [first, others @ ..] if others.iter().all(|other| other == first) => *first,
        _ => return Err(Error::input(ModelError::InitialStateNotUnique { kind: K::NAME })),
    };
    let steps_of = |edge: &GraphEdge| edge.label.map_or(&[][..], |label| &steps[label as usize]);
    let is_malformed =
        |edge: &&GraphEdge| steps_of(edge).is_empty() || steps_of(edge).iter().any(|step| step.0.is_empty());
    if let Some(edge) = graph.edges.iter().find(is_malformed) {
        let label = graph.edge_text(edge.label).to_owned();
        let expected = if K::ON_EDGES { "input/output" } else { "an input" };
        return Err(graph.error_at(edge, ModelError::MalformedEdgeLabel { kind: K::NAME, expected, label }));
    }
    let used: Vec<&Step<'_>> = graph.used_edge_labels().into_iter().flat_map(|index| &steps[index as usize]).collect();
    let inputs =
        build_alphabet(intern_names(used.iter().map(|step| &*step.0))?.names(), graph.metadata.split.clone(), false)?;
    let names = used.iter().map(|step| step.1.as_deref()).chain(state_outputs.iter().copied());
    let mut names = intern_names(names.flatten())?.names().to_vec();
    names.sort_unstable();
    let names = Alphabet::of_outputs(names)?;

    let (states, symbols) = (graph.nodes.len(), inputs.len());
    if states.saturating_mul(symbols) > MAX_IMPORTED_EDGES {
        return Err(Error::limit(format!("transitions ({states} states times {symbols} inputs)"), MAX_IMPORTED_EDGES));
    }
    let mut targets = vec![None; states * symbols];
    let mut outputs: Vec<Option<Symbol>> = state_outputs.iter().map(|name| names.symbol((*name)?)).collect();
    outputs.resize(states * K::outputs_per_state(symbols), None);
    let all_steps = graph.edges.iter().flat_map(|edge| steps_of(edge).iter().map(move |step| (edge, step)));
    for (count, (edge, (input, output))) in all_steps.enumerate() {
        check_edges(count)?;
        let index = edge.source.index() * symbols + inputs.symbol(input).unwrap_or_default().index();
        let output = output.as_ref().and_then(|name| names.symbol(name));
        let previous_output = if K::ON_EDGES { std::mem::replace(&mut outputs[index], output) } else { None };
        if targets[index]
            .replace(edge.target)
            .is_some_and(|previous_target| (previous_target, previous_output) != (edge.target, output))
        {
            let (state, input) = (graph.names.find_name(edge.source), input.to_string());
            let cause = match K::ON_EDGES {
                true => ModelError::SeveralOutputs { state, input },
                false => ModelError::Nondeterministic { kind: K::NAME, state, input },
            };
            return Err(graph.error_at(edge, cause));
        }
    }
    let machine = Machine::<K>::partial(inputs, names, states, &targets, outputs)?.starting_at(start).minimize();
    notes.extend(graph.notes.iter().cloned());
    let count = machine.unknown_transitions() as u64;
    notes.extend((count > 0).then_some(ModelNote::UnknownTransitions { kind: K::NAME, count }));
    Ok(LoadedModel::new(machine.into(), notes))
}

pub(super) fn intern_names<'n>(names: impl Iterator<Item = &'n str>) -> Result<Interner> {
    let mut interner = Interner::default();
    for name in names {
        limits::check_table(1, interner.intern(name).index() + 1)?;
    }
    Ok(interner)
}
