//! An iterative parser for DOT.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::edges::{Edges, Statement};
use super::graph::{Attributes, Direction, Graph, Shape, Stroke};
use super::token::{Lexer, Token};
use crate::model::builder::{check_edges, get_line_number, parse_split_tag};
use crate::model::error::ModelError;
use crate::model::states::check_states;
use dfalearn_core::limits::{MAX_DOT_DEPTH, MAX_DOT_SUBGRAPHS, MAX_SYMBOLS};
use dfalearn_core::{Control, Error, Result, StateId};

/// The element that an attribute list applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AttributeTarget {
    Graph,
    Node,
    Edge,
}

/// The defaults set by `node [...]` and `edge [...]`.
#[derive(Clone, Copy, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

/// The graph, or a subgraph that is open.
#[derive(Clone, Copy, Default)]
struct Scope {
    /// Its defaults, which override those of the enclosing scopes.
    defaults: Defaults,
    /// Identifies the scope, since a subgraph's name is local to it.
    id: usize,
    /// Its index in `subgraphs`, if it is named.
    subgraph: Option<usize>,
    /// Where its nodes begin in `node_references`.
    first_reference: usize,
    /// Where its current statement begins in `operands`.
    first_operand: usize,
}

/// A subgraph with a name, which keeps its nodes and defaults for when it is opened again.
#[derive(Default)]
struct Subgraph {
    id: usize,
    defaults: Defaults,
    node_references: Vec<Range<usize>>,
}

/// One side of an edge operator.
enum Operand {
    /// A list of nodes, as a range of `node_references`.
    Nodes(Range<usize>),
    /// A subgraph with no name, likewise.
    Braces(Range<usize>),
    /// An index into `subgraphs`.
    Named(usize),
}

#[derive(Default)]
struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    /// The byte offset of the previous token.
    previous_start: usize,
    graph: Graph<'a>,
    label_indices: FxHashMap<Token<'a>, u32>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    scopes_opened: usize,
    subgraphs: Vec<Subgraph>,
    subgraph_indices: FxHashMap<(usize, Cow<'a, str>), usize>,
    /// The nodes named in the current statement of the graph, those in its subgraphs included, after the
    /// `retained_reference_count` that named subgraphs refer to.
    node_references: Vec<StateId>,
    retained_reference_count: usize,
    /// The operands of the unfinished edge statements.
    operands: Vec<Operand>,
    /// The `key` among the attributes that were read last.
    key: Option<Cow<'a, str>>,
    edges: Edges<'a>,
}

pub(super) fn parse<'a>(text: &'a str, control: &Control) -> Result<Graph<'a>> {
    let mut parser = Parser { lexer: Lexer::new(text), ..Parser::default() };
    parser.parse_file(control).map_err(|error| error.at_line(get_line_number(text, parser.lexer.start)))?;
    let notes = parser.edges.describe_merged_edges().into_iter().collect();
    Ok(Graph { text, edges: parser.edges.into_edges(), notes, ..parser.graph })
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<()> {
        self.previous_start = self.lexer.start;
        self.token = self.lexer.next()?;
        Ok(())
    }

    #[inline]
    fn is_at(&self, punctuation: u8) -> bool {
        matches!(self.token, Token::Punctuation(found) if found == punctuation)
    }

    #[inline]
    fn eat(&mut self, punctuation: u8) -> Result<bool> {
        if self.is_at(punctuation) { self.advance().map(|()| true) } else { Ok(false) }
    }

    #[inline]
    fn eat_keyword(&mut self, keyword: &str) -> Result<bool> {
        if self.token.is_keyword(keyword) { self.advance().map(|()| true) } else { Ok(false) }
    }

    #[inline]
    fn parse_name(&mut self, expected: &'static str) -> Result<Cow<'a, str>> {
        let name = self.token.name().ok_or_else(|| self.token.unexpected(expected))?;
        self.advance().map(|()| name)
    }

    /// Parses an optional name and an opening brace.
    fn parse_opening(&mut self) -> Result<Option<Cow<'a, str>>> {
        let name = if self.is_at(b'{') { None } else { Some(self.parse_name("a name or \"{\"")?) };
        if self.eat(b'{')? { Ok(name) } else { Err(self.token.unexpected("\"{\"")) }
    }

    fn parse_file(&mut self, control: &Control) -> Result<()> {
        self.advance()?;
        self.edges.is_strict = self.eat_keyword("strict")?;
        if self.token.is_keyword("graph") {
            return Err(ModelError::UndirectedGraph.into());
        }
        if !self.eat_keyword("digraph")? {
            return Err(self.token.unexpected("\"digraph\""));
        }
        self.graph.name = self.parse_opening()?.unwrap_or_default();
        loop {
            control.check()?;
            let is_after_edge_operator = self.operands.len() > self.scope.first_operand;
            if self.is_at(b'{') || self.eat_keyword("subgraph")? {
                self.open_subgraph()?;
            } else if is_after_edge_operator {
                let name = self.parse_name("a node after \"->\"")?;
                self.parse_nodes(name)?;
            } else if self.eat(b'}')? {
                let Some(outer) = self.outer_scopes.pop() else { break };
                self.close_subgraph(outer)?;
            } else if !self.eat(b';')? {
                self.parse_statement()?;
            }
        }
        self.eat(b';')?;
        if self.token == Token::End { Ok(()) } else { Err(self.token.unexpected("one graph and no more")) }
    }

    fn open_subgraph(&mut self) -> Result<()> {
        if self.outer_scopes.len() == MAX_DOT_DEPTH {
            return Err(Error::limit("subgraphs inside each other", MAX_DOT_DEPTH));
        }
        let outer = self.scope;
        self.outer_scopes.push(outer);
        self.scopes_opened += 1;
        let (first_reference, first_operand) = (self.node_references.len(), self.operands.len());
        self.scope = Scope { id: self.scopes_opened, subgraph: None, first_reference, first_operand, ..outer };
        let Some(name) = self.parse_opening()? else { return Ok(()) };
        let index = *self.subgraph_indices.entry((outer.id, name)).or_insert(self.subgraphs.len());
        if index == self.subgraphs.len() {
            if index == MAX_DOT_SUBGRAPHS {
                return Err(Error::limit("subgraphs with names", MAX_DOT_SUBGRAPHS));
            }
            self.subgraphs.push(Subgraph { id: self.scope.id, ..Subgraph::default() });
        }
        let Subgraph { id, defaults, .. } = self.subgraphs[index];
        (self.scope.id, self.scope.subgraph) = (id, Some(index));
        self.set_defaults(defaults);
        Ok(())
    }

    fn close_subgraph(&mut self, outer: Scope) -> Result<()> {
        let inner = std::mem::replace(&mut self.scope, outer);
        let node_references = inner.first_reference..self.node_references.len();
        let Some(index) = inner.subgraph else { return self.parse_operand(Operand::Braces(node_references)) };
        if !node_references.is_empty() {
            self.retained_reference_count = node_references.end;
            self.subgraphs[index].node_references.push(node_references);
        }
        self.parse_operand(Operand::Named(index))
    }

    fn set_defaults(&mut self, new: Defaults) {
        let stored = self.scope.subgraph.map(|index| &mut self.subgraphs[index].defaults);
        for old in stored.into_iter().chain([&mut self.scope.defaults]) {
            *old = Defaults { node: new.node.with_defaults(old.node), edge: new.edge.with_defaults(old.edge) };
        }
    }

    fn parse_statement(&mut self) -> Result<()> {
        if self.eat_keyword("node")? {
            let node = self.parse_attributes(AttributeTarget::Node)?;
            self.set_defaults(Defaults { node, ..Defaults::default() });
        } else if self.eat_keyword("edge")? {
            let edge = self.parse_attributes(AttributeTarget::Edge)?;
            self.set_defaults(Defaults { edge, ..Defaults::default() });
        } else if self.eat_keyword("graph")? {
            self.parse_attributes(AttributeTarget::Graph)?;
        } else {
            let name = self.parse_name("a statement or \"}\"")?;
            if self.eat(b'=')? {
                self.parse_attribute(AttributeTarget::Graph, &name, &mut Attributes::default())?
            } else {
                self.parse_nodes(name)?
            }
        }
        Ok(())
    }

    /// Parses the rest of a comma-separated node list that starts with `name`.
    fn parse_nodes(&mut self, mut name: Cow<'a, str>) -> Result<()> {
        let first = self.node_references.len();
        loop {
            let node = self.graph.names.intern(name)?;
            if node.index() == self.graph.nodes.len() {
                self.graph.nodes.push(self.scope.defaults.node);
            }
            check_edges(self.node_references.len() / 2)?;
            self.node_references.push(node);
            while self.eat(b':')? {
                self.parse_name("a port")?;
            }
            if !self.eat(b',')? {
                return self.parse_operand(Operand::Nodes(first..self.node_references.len()));
            }
            name = self.parse_name("a node")?;
        }
    }

    /// Pushes `operand`, and ends the statement unless `->` follows.
    fn parse_operand(&mut self, operand: Operand) -> Result<()> {
        check_edges(self.operands.len())?;
        self.operands.push(operand);
        if matches!(self.token, Token::Arrow) {
            return self.advance();
        }
        if self.operands.len() > self.scope.first_operand + 1 {
            self.join_operands()?;
        } else {
            let attributes = self.parse_attributes(AttributeTarget::Node)?;
            if let Some(Operand::Nodes(node_references)) = self.operands.last() {
                for node in &self.node_references[node_references.clone()] {
                    let node = &mut self.graph.nodes[node.index()];
                    *node = attributes.with_defaults(*node);
                }
            }
        }
        self.operands.truncate(self.scope.first_operand);
        if self.outer_scopes.is_empty() {
            self.node_references.truncate(self.retained_reference_count);
        }
        Ok(())
    }

    fn join_operands(&mut self) -> Result<()> {
        let offset = self.previous_start as u32;
        self.key = None;
        let attributes = self.parse_attributes(AttributeTarget::Edge)?;
        let Parser { operands, node_references, subgraphs, edges, .. } = self;
        let statement = Statement { attributes, defaults: self.scope.defaults.edge, key: self.key.take(), offset };
        for [tails, heads] in operands[self.scope.first_operand..].array_windows() {
            if let (Operand::Nodes(tails), Operand::Nodes(heads)) = (tails, heads) {
                edges.add_edges(&node_references[tails.clone()], &node_references[heads.clone()], &statement)?;
                continue;
            }
            let [tails, heads] = [tails, heads].map(|operand| match operand {
                Operand::Nodes(range) => Ok(Cow::Borrowed(&node_references[range.clone()])),
                Operand::Braces(range) => {
                    edges.collect_members(node_references, std::slice::from_ref(range)).map(Cow::Owned)
                }
                Operand::Named(index) => {
                    edges.collect_members(node_references, &subgraphs[*index].node_references).map(Cow::Owned)
                }
            });
            edges.add_edges(&tails?, &heads?, &statement)?;
        }
        Ok(())
    }

    /// Parses any number of attribute lists in square brackets.
    fn parse_attributes(&mut self, target: AttributeTarget) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        while self.eat(b'[')? {
            while !self.eat(b']')? {
                let key = self.parse_name("an attribute or \"]\"")?;
                if self.eat(b'=')? {
                    self.parse_attribute(target, &key, &mut attributes)?;
                }
                while self.eat(b',')? || self.eat(b';')? {}
            }
        }
        Ok(attributes)
    }

    /// Reads the value for `key`.
    fn parse_attribute(&mut self, target: AttributeTarget, key: &str, attributes: &mut Attributes) -> Result<()> {
        let value = self.token.name().ok_or_else(|| self.token.unexpected("a value"))?;
        let is_one_of = |choices: &[&str]| choices.iter().any(|choice| choice.eq_ignore_ascii_case(value.trim()));
        match key {
            "label" => attributes.label = self.parse_label(target)?,
            "xlabel" if attributes.label.is_none() => attributes.label = self.parse_label(target)?,
            "shape" if is_one_of(&["doublecircle", "doubleoctagon"]) => attributes.shape = Some(Shape::Double),
            "shape" if is_one_of(&["record", "Mrecord"]) => attributes.shape = Some(Shape::Record),
            "shape" if is_one_of(&["none", "point", "plaintext", "plain"]) => attributes.shape = Some(Shape::Bare),
            "shape" => attributes.shape = Some(Shape::Single),
            "peripheries" => attributes.has_peripheries = Some((!is_one_of(&[""])).then(|| !is_one_of(&["0", "1"]))),
            "style" if value.contains("invis") => attributes.stroke = Some(Stroke::Invisible),
            "style" => attributes.stroke = Some(if value.contains("bold") { Stroke::Bold } else { Stroke::Plain }),
            "key" => self.key = Some(value),
            "root" | "initial" => attributes.is_root = Some(is_one_of(&["true", "yes", "1"])),
            "dir" if is_one_of(&["back"]) => attributes.direction = Some(Direction::Back),
            "dir" if is_one_of(&["both"]) => attributes.direction = Some(Direction::Both),
            "dir" => attributes.direction = Some(Direction::Forward),
            // AutomataLib stores the timers of a timed machine and the modality of a transition in attributes.
            "timers" | "resets" | "modality" if !is_one_of(&[""]) => {
                let machine = if key == "modality" { "a modal transition system" } else { "a machine with timers" };
                return Err(ModelError::UnsupportedAttribute { machine, name: key.to_owned() }.into());
            }
            "dfalearn_split" => self.graph.metadata.split = Some(parse_split_tag(&value)?),
            "dfalearn_kind" => self.graph.metadata.kind = value.parse()?,
            "dfalearn_separator" => self.graph.metadata.separator = value,
            _ => {}
        }
        self.advance()
    }

    /// Interns the current token as a label, and returns its index.
    fn parse_label(&mut self, target: AttributeTarget) -> Result<Option<u32>> {
        let Graph { node_labels, edge_labels, edge_tokens, escaped_node_tokens, .. } = &mut self.graph;
        check_states((node_labels.len() + edge_labels.len()).saturating_sub(MAX_SYMBOLS))?;
        let add = |labels: &mut Vec<_>| {
            labels.push(self.token.unescape());
            labels.len() as u32 - 1
        };
        Ok(match target {
            AttributeTarget::Graph => None,
            AttributeTarget::Node => {
                let index = add(node_labels);
                if matches!(node_labels[index as usize], Cow::Owned(_)) {
                    escaped_node_tokens.push((index as usize, self.token.clone()));
                }
                Some(index)
            }
            AttributeTarget::Edge => Some(*self.label_indices.entry(self.token.clone()).or_insert_with(|| {
                edge_tokens.push(self.token.clone());
                add(edge_labels)
            })),
        })
    }
}
