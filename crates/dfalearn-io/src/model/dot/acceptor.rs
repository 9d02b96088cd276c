//! Interprets the labels of a DOT graph as the transitions of a DFA or an NFA.

use std::borrow::Cow;

use super::dialect::{Dialect, build_label_error, has_final_counts};
use super::graph::{Attributes, Graph};
use crate::model::att;
use crate::model::builder::{AutomatonBuilder, is_epsilon};
use crate::model::error::ModelError;
use crate::model::options::{ReadOptions, ZeroLabel};
use dfalearn_core::{ModelKind, Result, StateId};

/// The symbols of one label. `None` is epsilon.
type Symbols<'l> = Vec<Option<&'l str>>;

pub(super) fn read(
    mut graph: Graph<'_>,
    dialect: Dialect,
    starts: Vec<StateId>,
    options: &ReadOptions<'_>,
) -> Result<AutomatonBuilder> {
    let mut builder = AutomatonBuilder {
        split: graph.metadata.split.take(),
        notes: std::mem::take(&mut graph.notes),
        ..AutomatonBuilder::default()
    };
    builder.nfa.starts = starts;
    builder.nfa.accepting = match dialect {
        Dialect::FlexFringe => parse_final_counts(&graph)?,
        _ => graph.nodes.iter().map(Attributes::is_double).collect(),
    };
    let is_literal = options.reader.kind == Some(ModelKind::Dfa);
    if dialect == Dialect::OpenFst
        && !is_literal
        && let Some(label) = graph.node_labels.iter().find(|label| label.contains('/'))
    {
        return Err(build_label_error("a weighted automaton", label));
    }
    let symbols = parse_labels(&graph, dialect, options)?;
    builder.notes.extend(dialect.describe_lists(&graph));
    let mut interned = vec![Vec::new(); symbols.len()];
    for index in graph.used_edge_labels() {
        let names = symbols[index as usize].iter().map(|name| name.map(|name| builder.symbol(name)).transpose());
        interned[index as usize] = names.collect::<Result<_>>()?;
    }
    for edge in &graph.edges {
        let Some(symbols) = edge.label.map(|label| &interned[label as usize]).filter(|symbols| !symbols.is_empty())
        else {
            return Err(graph.error_at(edge, ModelError::UnlabelledEdge));
        };
        symbols.iter().try_for_each(|&symbol| builder.add_move(edge.source, symbol, edge.target))?;
    }
    if dialect == Dialect::OpenFst { att::resolve_epsilon_label(builder, options.use_zero()) } else { Ok(builder) }
}

/// Returns the symbols of each edge label, by label index.
fn parse_labels<'g>(graph: &'g Graph<'_>, dialect: Dialect, options: &ReadOptions<'_>) -> Result<Vec<Symbols<'g>>> {
    let reads_epsilon = matches!(dialect, Dialect::HandWritten | Dialect::AalpyOrLearnLib)
        && match options.use_zero() {
            Some(zero) => zero == ZeroLabel::Empty,
            None => dialect == Dialect::HandWritten || !graph.has_each_label_at_each_state(),
        };
    // The FlexFringe heuristics that append a count to edge labels also add a line of totals to state labels.
    let has_totals =
        |label: &Cow<'_, str>| label.split_once("path:").is_some_and(|(_, rest)| rest.trim_end().contains('\n'));
    let has_counts = dialect == Dialect::FlexFringe && graph.node_labels.iter().any(has_totals);
    let mut symbols = vec![Vec::new(); graph.edge_labels.len()];
    for index in graph.used_edge_labels() {
        let label = graph.edge_text(Some(index));
        symbols[index as usize] = match dialect {
            _ if label.is_empty() => Vec::new(),
            Dialect::FlexFringe => parse_flexfringe_label(label, has_counts)?,
            Dialect::Foma => parse_foma_label(label)?,
            Dialect::OpenFst if options.reader.kind == Some(ModelKind::Dfa) => vec![att::parse_symbol(label)?],
            Dialect::OpenFst => vec![parse_openfst_label(label)?],
            _ => {
                let names = dialect.split_label(label).into_iter();
                names.map(|name| (!(reads_epsilon && is_epsilon(name))).then_some(name)).collect()
            }
        };
    }
    Ok(symbols)
}

/// Parses FlexFringe's edge label: the symbol, then a count if `has_count`, then one line for each guard.
fn parse_flexfringe_label(label: &str, has_count: bool) -> Result<Symbols<'_>> {
    let (first_line, guards) = label.split_once('\n').unwrap_or((label, ""));
    let symbol = match first_line.trim().rsplit_once(' ') {
        Some((symbol, count)) if has_count && count.parse::<u64>().is_ok() => symbol.trim_end(),
        _ => first_line.trim(),
    };
    if guards.contains(" >= ") || guards.contains(" < ") {
        return Err(ModelError::FlexFringeGuard { symbol: symbol.to_owned() }.into());
    }
    Ok(Vec::from_iter((!symbol.is_empty()).then_some(Some(symbol))))
}

/// foma writes `0` for an empty move and `@` or `?` for any other symbol, and quotes the symbols of those names.
fn parse_foma_label(label: &str) -> Result<Symbols<'_>> {
    let symbol = |item| match item {
        "0" => Ok(None),
        "\"0\"" => Ok(Some("0")),
        "\"?\"" => Ok(Some("?")),
        "@" | "?" => Err(ModelError::Wildcard { label: String::from(item) }.into()),
        "" => Err(ModelError::FomaSpace.into()),
        _ if let Some((input, output)) = item.strip_circumfix('<', '>').and_then(|pair| pair.split_once(':')) => {
            Err(ModelError::TransducerArc { input: input.to_owned(), output: output.to_owned() }.into())
        }
        _ => att::parse_symbol(item),
    };
    label.split_terminator([' ', '\n']).map(symbol).collect()
}

/// Without `--acceptor`, fstdraw writes each symbol twice.
fn parse_openfst_label(label: &str) -> Result<Option<&str>> {
    if label.rsplit_once('/').is_some_and(|(_, weight)| weight.parse::<f64>().is_ok()) {
        return Err(build_label_error("a weighted automaton", label));
    }
    match label.split_at_checked(label.len() / 2) {
        Some((input, rest)) if !input.is_empty() && rest.strip_prefix(':') == Some(input) => att::parse_symbol(input),
        _ if label.contains(':') && label != ":" => Err(build_label_error("a transducer", label)),
        _ => att::parse_symbol(label),
    }
}

/// Returns whether each state accepts, from FlexFringe's counts of words by class, such as `fin: 0:21 , 1:438`.
fn parse_final_counts(graph: &Graph<'_>) -> Result<Vec<bool>> {
    if !has_final_counts(graph) {
        return Err(ModelError::FlexFringeNoCounts.into());
    }
    let accepts = |label: &Cow<'_, str>| {
        let counts = label.split_once("fin:").map_or("", |(_, rest)| rest.split("path:").next().unwrap_or(rest));
        let mut positive_margin = 0.0;
        for (class, count) in counts.split([',', '\n']).filter_map(|entry| entry.trim().split_once(':')) {
            match (class, count.trim().parse::<f64>()) {
                ("1", Ok(count)) => positive_margin += count,
                ("0", Ok(count)) => positive_margin -= count,
                ("-1", _) | (_, Err(_)) => {}
                _ => return Err(ModelError::FlexFringeClass { class: class.to_owned() }.into()),
            }
        }
        Ok(positive_margin > 0.0)
    };
    let by_label: Vec<bool> = graph.node_labels.iter().map(accepts).collect::<Result<_>>()?;
    Ok(graph.nodes.iter().map(|node| node.label.is_some_and(|label| by_label[label as usize])).collect())
}
