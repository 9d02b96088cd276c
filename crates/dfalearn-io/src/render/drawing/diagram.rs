//! The labelled vertices and arrows of a drawing, before layout.

use super::detail::{Direction, Hide};
use super::label::{Label, OTHER, Part};
use super::selection::Selection;
use crate::render::support::find_main_path;
use crate::render::view::{Node, TransitionGroup, View};
use dfalearn_core::automaton::Edge;
use dfalearn_core::sample::Counts;
use dfalearn_core::{ModelKind, StateId, Symbol};

/// An arrow shows the durations of this many of its transitions, the most frequent first.
const MAX_DURATIONS_PER_ARROW: usize = 3;

/// The minimum number of inputs that are abbreviated as "other".
const MIN_OTHER_INPUTS: usize = 4;

/// A circle for one state, or a box for the states of a block.
pub(super) struct Vertex {
    pub states: Vec<StateId>,
    pub accepts: bool,
    /// The text in its box, and the transitions that the box stands for.
    pub block: Option<Connection>,
    pub output: Option<Label>,
    /// The highlight of the cases that end here.
    pub direction: Option<Direction>,
    pub self_loop: Option<Connection>,
}

/// The label and the style of all the transitions from one vertex to another.
#[derive(Default)]
pub(super) struct Connection {
    /// Each edge with its target.
    pub edges: Vec<(Edge, StateId)>,
    pub label: Label,
    /// Its count, as a fraction of the maximum count.
    pub weight: f64,
    pub is_dashed: bool,
    pub direction: Option<Direction>,
}

/// A connection between two different vertices.
pub(super) struct Arrow {
    pub source: usize,
    pub target: usize,
    /// Whether it is an edge of the breadth-first spanning tree.
    pub is_tree_edge: bool,
    /// Whether it is on the main path.
    pub is_main: bool,
    pub connection: Connection,
}

/// What is drawn. The first vertex has the initial state.
pub(super) struct Diagram {
    pub vertices: Vec<Vertex>,
    pub arrows: Vec<Arrow>,
    pub caption: Vec<String>,
}

impl Diagram {
    /// Labels are wrapped at `line_length` characters, which affects nothing else.
    pub fn new(selection: &Selection<'_>, line_length: usize) -> Self {
        let Selection { view, detail, .. } = *selection;
        let counts = detail.counts.filter(|_| detail.hide != Some(Hide::Counts));
        let labeller = Labeller { selection, counts, line_length };
        let mut nodes: Vec<Node<'_>> =
            view.nodes().filter(|node| selection.get_vertex_index(node.id).is_some()).collect();
        nodes.sort_by_key(|node| selection.get_vertex_index(node.id));
        let vertices =
            nodes.chunk_by(|left, right| selection.get_vertex_index(left.id) == selection.get_vertex_index(right.id));
        let vertices = vertices.map(|nodes| labeller.create_vertex(nodes)).collect();
        let mut diagram = Diagram { vertices, arrows: Vec::new(), caption: selection.caption.clone() };

        let max_count = selection.split_arrows().filter_map(|groups| labeller.sum_counts(groups)).fold(1, u64::max);
        let main_path = counts.map_or_default(|counts| find_main_path(view, counts));
        let mut is_discovered: Vec<bool> = (0..diagram.vertices.len()).map(|index| index == 0).collect();
        // With several outputs for an input, "other" would be ambiguous.
        let (mut has_others, has_branches) = (false, view.has_branches());
        let get_endpoints = |group: &TransitionGroup<'_>| selection.get_endpoints(group);
        for outgoing in selection.groups.chunk_by(|left, right| get_endpoints(left)[0] == get_endpoints(right)[0]) {
            let others = find_other_group(view, outgoing).filter(|_| !has_branches);
            has_others |= others.is_some();
            for groups in outgoing.chunk_by(|left, right| get_endpoints(left) == get_endpoints(right)) {
                let connection = labeller.create_connection(groups, others, max_count);
                let [source, target] = get_endpoints(&groups[0]);
                if source == target {
                    diagram.vertices[source].self_loop = Some(connection);
                } else {
                    // Vertices are in breadth-first order, so the first arrow into one is its tree edge.
                    let is_tree_edge = !std::mem::replace(&mut is_discovered[target], true);
                    let is_main = main_path.iter().any(|step| connection.edges.contains(step));
                    diagram.arrows.push(Arrow { source, target, is_tree_edge, is_main, connection });
                }
            }
        }
        diagram
            .caption
            .extend(has_others.then(|| format!("\"{OTHER}\" is every input that has no other arrow from its state.")));
        diagram
    }
}

struct Labeller<'a> {
    selection: &'a Selection<'a>,
    /// `None` if the counts are hidden.
    counts: Option<&'a Counts>,
    line_length: usize,
}

impl Labeller<'_> {
    fn sum_counts(&self, groups: &[TransitionGroup<'_>]) -> Option<u64> {
        self.counts.map(|counts| list_edges(groups).map(|(edge, _)| u64::from(counts.on(edge))).sum())
    }

    fn create_vertex(&self, nodes: &[Node<'_>]) -> Vertex {
        let (view, node) = (self.selection.view, nodes[0]);
        let mut output = (view.kind == ModelKind::Moore).then(|| Label::of_output(node.output, self.line_length));
        let ending_count = self.counts.map_or(0, |counts| self.selection.count_endings(counts, node.id));
        let highlight = self.selection.detail.highlights.iter().find(|it| (it.state, it.symbol) == (node.id, None));
        if (ending_count > 0 && view.kind != ModelKind::Mealy) || highlight.is_some() {
            let note = highlight.and_then(|it| it.note.clone()).unwrap_or_else(|| format!("{ending_count} end"));
            output.get_or_insert_default().add_note(note);
        }
        let block = self.selection.get_block(node.id).map(|block| {
            let edges = nodes
                .iter()
                .flat_map(|node| view.transitions_from(node.id))
                .filter(|step| block.events.contains(&step.edge.symbol) && block.states.contains(&step.target));
            let heading = if block.repeats { "any order, repeated:" } else { "in any order:" };
            let label = Label::of_block(heading, view.alphabet, &block.events, self.line_length);
            Connection { edges: edges.map(|step| (step.edge, step.target)).collect(), label, ..Connection::default() }
        });
        Vertex {
            states: nodes.iter().map(|node| node.id).collect(),
            accepts: node.accepts,
            block,
            output,
            direction: highlight.map(|highlight| highlight.direction),
            self_loop: None,
        }
    }

    /// `groups` have the same endpoints. The inputs of `others` are abbreviated if it is one of them.
    fn create_connection(
        &self,
        groups: &[TransitionGroup<'_>],
        others: Option<&TransitionGroup<'_>>,
        max_count: u64,
    ) -> Connection {
        let Selection { view, detail, .. } = *self.selection;
        let mut edges: Vec<(Edge, StateId)> = list_edges(groups).collect();
        let mut symbols: Vec<Symbol> = edges.iter().map(|(edge, _)| edge.symbol).collect();
        symbols.sort_unstable();
        symbols.dedup();
        let is_listed_by_block = groups.iter().all(|group| {
            group.inputs.iter().all(|&symbol| self.selection.is_listed_by_block(group.source, symbol, group.target))
        });
        let mut label = if view.kind == ModelKind::Mealy {
            let to_part = |group| Part { group, is_others: others.is_some_and(|it| std::ptr::eq(it, group)) };
            Label::with_outputs(view.alphabet, groups.iter().map(to_part).collect(), self.line_length)
        } else if is_listed_by_block {
            Label::default()
        } else {
            Label::of_inputs(view.alphabet, &symbols, self.line_length)
        };
        // A note on one of several events names it.
        let qualify = |symbol: Symbol, note: &str| match symbols.len() {
            1 => note.to_owned(),
            _ => Label::qualify_note(view.alphabet.name(symbol), note, self.line_length),
        };
        let highlights = detail.highlights.iter().filter_map(|highlight| {
            let symbol = highlight
                .symbol
                .filter(|&symbol| edges.iter().any(|(edge, _)| *edge == Edge { source: highlight.state, symbol }))?;
            Some((highlight.note.as_deref().map(|note| qualify(symbol, note)), highlight.direction))
        });
        let (notes, directions): (Vec<_>, Vec<_>) = highlights.unzip();
        let count = self.sum_counts(groups);
        count.into_iter().for_each(|count| label.add_note(format!("×{count}")));
        notes.into_iter().flatten().for_each(|note| label.add_note(note));
        if let Some(counts) = self.counts.filter(|_| !is_listed_by_block) {
            edges.sort_by_key(|&(edge, _)| std::cmp::Reverse(counts.on(edge)));
            let mut noted_symbols = Vec::new();
            for (symbol, duration) in
                edges.iter().filter_map(|&(edge, _)| Some((edge.symbol, view.format_duration(edge)?)))
            {
                if noted_symbols.len() < MAX_DURATIONS_PER_ARROW && !noted_symbols.contains(&symbol) {
                    noted_symbols.push(symbol);
                    // The range, in parentheses after the median, goes only in the tooltip.
                    let median = duration.split(" (").next().unwrap_or_default();
                    label.add_abbreviated_note(&qualify(symbol, median), &qualify(symbol, &duration), self.line_length);
                }
            }
        }
        Connection {
            edges,
            label,
            weight: count.map_or(0.0, |count| count as f64 / max_count as f64),
            is_dashed: self.selection.is_dead_end[self.selection.get_endpoints(&groups[0])[1]],
            direction: directions.first().copied(),
        }
    }
}

fn list_edges(groups: &[TransitionGroup<'_>]) -> impl Iterator<Item = (Edge, StateId)> {
    groups
        .iter()
        .flat_map(|group| group.inputs.iter().map(|&symbol| (Edge { source: group.source, symbol }, group.target)))
}

/// Returns the largest of a Mealy state's `outgoing` groups, if they cover every input so that it can be labelled
/// "other".
fn find_other_group<'b, 'a>(view: View<'_>, outgoing: &'b [TransitionGroup<'a>]) -> Option<&'b TransitionGroup<'a>> {
    let is_complete = outgoing.iter().map(|group| group.inputs.len()).sum::<usize>() == view.alphabet.len();
    let largest = outgoing.iter().max_by_key(|group| group.inputs.len())?;
    let is_abbreviated = outgoing.len() > 1 && largest.inputs.len() >= MIN_OTHER_INPUTS;
    (view.kind == ModelKind::Mealy && is_complete && is_abbreviated).then_some(largest)
}
