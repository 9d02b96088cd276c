//! The nodes and edges of a DOT file.

use std::borrow::Cow;

use super::token::Token;
use crate::model::builder::{get_line_number, is_epsilon};
use crate::model::error::{ModelError, ModelNote};
use crate::model::states::StateNames;
use dfalearn_core::{Error, ModelKind, Split, StateId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Single,
    Double,
    Record,
    /// A point, or text with no outline, as start markers have.
    Bare,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Back,
    Both,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stroke {
    Plain,
    Bold,
    Invisible,
}

/// The attributes that are relevant to an automaton.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    /// An index into [`Graph::node_labels`] or [`Graph::edge_labels`].
    pub label: Option<u32>,
    pub shape: Option<Shape>,
    /// Whether `peripheries` exceeds 1. An empty value restores the shape's default.
    pub has_peripheries: Option<Option<bool>>,
    pub stroke: Option<Stroke>,
    pub is_root: Option<bool>,
    pub direction: Option<Direction>,
}

impl Attributes {
    /// Returns these attributes, with the unset ones taken from `defaults`.
    pub fn with_defaults(self, defaults: Attributes) -> Attributes {
        Attributes {
            label: self.label.or(defaults.label),
            shape: self.shape.or(defaults.shape),
            has_peripheries: self.has_peripheries.or(defaults.has_peripheries),
            stroke: self.stroke.or(defaults.stroke),
            is_root: self.is_root.or(defaults.is_root),
            direction: self.direction.or(defaults.direction),
        }
    }

    pub fn is_double(&self) -> bool {
        self.has_peripheries.flatten().unwrap_or(self.shape == Some(Shape::Double))
    }
}

#[derive(Clone, Copy)]
pub(super) struct GraphEdge {
    pub source: StateId,
    pub target: StateId,
    pub label: Option<u32>,
    /// The byte offset of its statement.
    pub offset: u32,
}

/// The `dfalearn_*` attributes of a file that dfalearn wrote.
#[derive(Default)]
pub(super) struct Metadata<'a> {
    pub split: Option<Split>,
    pub kind: ModelKind,
    /// The separator before the output in a label.
    pub separator: Cow<'a, str>,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub text: &'a str,
    pub name: Cow<'a, str>,
    pub names: StateNames<'a>,
    pub nodes: Vec<Attributes>,
    pub edges: Vec<GraphEdge>,
    /// The unescaped node labels.
    pub node_labels: Vec<Cow<'a, str>>,
    /// The distinct edge labels, unescaped and as source tokens.
    pub edge_labels: Vec<Cow<'a, str>>,
    pub edge_tokens: Vec<Token<'a>>,
    /// The index and source token of each node label that contains escapes.
    pub escaped_node_tokens: Vec<(usize, Token<'a>)>,
    pub metadata: Metadata<'a>,
    pub notes: Vec<ModelNote>,
}

impl Graph<'_> {
    /// Replaces each quoted label with its source text, without Graphviz's escapes. AALpy writes names verbatim, and
    /// LearnLib, whose graphs are called `g`, escapes only backslashes and quotes.
    pub fn restore_verbatim_labels(&mut self) {
        let is_learnlib = self.name == "g";
        let restore = |label: &mut Cow<'_, str>, token: &Token<'_>| match token {
            Token::Quoted(_) if is_epsilon(label) => {}
            Token::Quoted(text) if is_learnlib => *label = text.replace(r"\\", r"\").into(),
            Token::Quoted(text) => *label = text.to_string().into(),
            _ => {}
        };
        self.edge_labels.iter_mut().zip(&self.edge_tokens).for_each(|(label, token)| restore(label, token));
        self.escaped_node_tokens.iter().for_each(|(index, token)| restore(&mut self.node_labels[*index], token));
    }

    /// Returns true if each edge label is HTML with the inputs on one line and the output on the next, as in the
    /// Automata Wiki.
    pub fn has_output_lines(&self) -> bool {
        let labels = self.used_edge_labels().into_iter().map(|index| index as usize);
        let lines = |index: usize| self.edge_labels[index].trim().lines();
        labels.clone().all(|index| matches!(self.edge_tokens[index], Token::Html(_)) && lines(index).count() == 2)
            && labels.clone().any(|index| lines(index).any(|line| !line.contains('/')))
    }

    pub fn edge_text(&self, label: Option<u32>) -> &str {
        label.map_or("", |label| &self.edge_labels[label as usize])
    }

    pub fn node_text(&self, node: StateId) -> &str {
        self.nodes[node.index()].label.map_or("", |label| &self.node_labels[label as usize])
    }

    /// Returns the node called `name`, or else the first with that label.
    pub fn find(&self, name: &str) -> Option<StateId> {
        self.names
            .get(name)
            .or_else(|| (0..self.nodes.len()).map(StateId::new).find(|&node| self.node_text(node) == name))
    }

    /// Returns the nodes with an incident edge, which excludes titles, legends and start markers.
    pub fn states(&self) -> Vec<StateId> {
        let mut is_incident = vec![false; self.nodes.len()];
        self.edges.iter().flat_map(|edge| [edge.source, edge.target]).for_each(|end| is_incident[end.index()] = true);
        (0..self.nodes.len()).filter(|&node| is_incident[node]).map(StateId::new).collect()
    }

    /// Returns the indices of the edge labels in use, in order of first use.
    pub fn used_edge_labels(&self) -> Vec<u32> {
        let mut seen = vec![false; self.edge_labels.len()];
        let indices = self.edges.iter().filter_map(|edge| edge.label);
        indices.filter(|&index| !std::mem::replace(&mut seen[index as usize], true)).collect()
    }

    /// Returns true if each state has each label exactly once, as in a complete DFA.
    pub fn has_each_label_at_each_state(&self) -> bool {
        let (states, labels) = (self.states(), self.used_edge_labels());
        if states.len() * labels.len() != self.edges.len() {
            return false;
        }
        let (mut rows, mut columns) = (vec![0; self.nodes.len()], vec![0; self.edge_labels.len()]);
        states.iter().zip(0u32..).for_each(|(state, row)| rows[state.index()] = row);
        labels.iter().zip(0..).for_each(|(&label, column)| columns[label as usize] = column);
        let mut is_defined = vec![false; self.edges.len()];
        self.edges.iter().all(|edge| {
            let cell = |label: u32| rows[edge.source.index()] as usize * labels.len() + columns[label as usize];
            edge.label.is_some_and(|label| !std::mem::replace(&mut is_defined[cell(label)], true))
        })
    }

    /// Returns an error located at the line of `edge`.
    pub fn error_at(&self, edge: &GraphEdge, cause: ModelError) -> Error {
        Error::input(cause).at_line(get_line_number(self.text, edge.offset as usize))
    }
}

/// Splits `label` at commas and line breaks outside brackets and quotes, so `ACK(V,V,0)` is one item.
pub(super) fn split_list(label: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0usize, false);
    let has_pairs = |open, close| label.find(open).is_some_and(|index| label[index + 1..].contains(close));
    let (has_brackets, has_quotes) =
        (has_pairs('(', ')') || has_pairs('[', ']') || has_pairs('{', '}'), has_pairs('"', '"'));
    let is_separator = |character| {
        match character {
            '(' | '[' | '{' if has_brackets => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '"' if has_quotes => is_quoted = !is_quoted,
            _ => {}
        }
        depth == 0 && !is_quoted && matches!(character, ',' | '\n')
    };
    let items: Vec<&str> = label.split(is_separator).map(str::trim).filter(|item| !item.is_empty()).collect();
    // A single item is trimmed, unless it is only whitespace.
    if items.len() > 1 { items } else { vec![if label.trim().is_empty() { label } else { label.trim() }] }
}

/// Returns the output in `name|output`, `{ name | output }` or LearnLib's `name / output`.
pub(super) fn parse_state_output(label: &str) -> Option<&str> {
    let label = label.trim();
    let label = label.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(label);
    Some(label.split_once(['|', '/'])?.1.trim())
}
