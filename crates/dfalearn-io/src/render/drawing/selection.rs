//! Selects the states and transitions that a drawing shows, and writes the caption that lists the omissions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::blocks::{Block, find_blocks};
use super::detail::{Detail, Hide};
use crate::render::error::RenderError;
use crate::render::support::{PathTree, format_covered_fraction, is_common};
use crate::render::view::{Node, Transition, TransitionGroup, View};
use dfalearn_core::automaton::Edge;
use dfalearn_core::limits::{MAX_DRAWN_ARROWS, MAX_DRAWN_STATES};
use dfalearn_core::message::{format_count, quote};
use dfalearn_core::sample::Counts;
use dfalearn_core::{Error, ModelKind, Result, StateId, Symbol};

/// The minimum number of predecessors for a state to count as part of a sink. With fewer, it may be the end of a normal
/// run.
const MIN_SINK_SOURCES: usize = 4;

/// The part of a model that is drawn. A *vertex* is a state, or all the states of a block.
pub(super) struct Selection<'a> {
    pub view: View<'a>,
    pub detail: Detail<'a>,
    blocks: Vec<Block>,
    /// For each state, the index of its block.
    block_indices: Vec<Option<usize>>,
    /// The first state of each vertex, in breadth-first order.
    pub vertices: Vec<StateId>,
    /// For the first state of each vertex, its index in `vertices`.
    vertex_indices: Vec<Option<usize>>,
    /// Sorted by [`Self::get_endpoints`].
    pub groups: Vec<TransitionGroup<'a>>,
    /// For each vertex, whether no drawn route leads from it to the end of a case.
    pub is_dead_end: Vec<bool>,
    /// Whether it is pruned by counts and has several routes, of which some may occur in no case.
    pub has_unverified_routes: bool,
    pub caption: Vec<String>,
}

/// Which filters omitted a transition.
#[derive(Default)]
struct Omissions {
    has_rare: bool,
    has_unreachable: bool,
    reasons: Vec<String>,
}

impl<'a> Selection<'a> {
    /// The model must be minimal, or have its own counts.
    pub fn new(view: View<'a>, detail: Detail<'a>) -> Result<Self> {
        let blocks = detail.counts.filter(|_| detail.has_blocks).map_or_default(|counts| find_blocks(view, counts));
        let mut block_indices = vec![None; view.state_bound()];
        for (index, block) in blocks.iter().enumerate() {
            block.states.iter().for_each(|state| block_indices[state.index()] = Some(index));
        }
        let (vertices, vertex_indices, groups, is_dead_end, has_unverified_routes, caption) = Default::default();
        let mut selection = Selection {
            view,
            detail,
            blocks,
            block_indices,
            vertices,
            vertex_indices,
            groups,
            is_dead_end,
            has_unverified_routes,
            caption,
        };
        let mut omissions = selection.filter_transitions()?;
        omissions.has_unreachable = selection.order_vertices();
        check_size(selection.vertices.len(), "states", MAX_DRAWN_STATES, detail)?;
        check_size(selection.split_arrows().count(), "arrows", MAX_DRAWN_ARROWS, detail)?;
        selection.is_dead_end = selection.find_dead_ends(omissions.has_rare);
        selection.has_unverified_routes =
            omissions.has_rare && detail.legend.is_empty() && selection.groups.len() >= selection.vertices.len();
        selection.caption = selection.write_caption(omissions);
        Ok(selection)
    }

    pub fn get_block(&self, state: StateId) -> Option<&Block> {
        self.block_indices[state.index()].map(|index| &self.blocks[index])
    }

    /// Returns the index of the vertex that contains `state`, if it is drawn.
    pub fn get_vertex_index(&self, state: StateId) -> Option<usize> {
        self.vertex_indices[self.get_first_state(state).index()]
    }

    /// Returns the vertex indices of the source and the target of a drawn `group`.
    pub fn get_endpoints(&self, group: &TransitionGroup<'_>) -> [usize; 2] {
        [group.source, group.target].map(|state| self.get_vertex_index(state).expect("the group is drawn"))
    }

    /// Returns the groups of each arrow.
    pub fn split_arrows(&self) -> impl Iterator<Item = &[TransitionGroup<'a>]> {
        self.groups.chunk_by(|left, right| self.get_endpoints(left) == self.get_endpoints(right))
    }

    /// Returns true if the box at either end of a transition lists its `symbol`, so that the arrow need not.
    pub fn is_listed_by_block(&self, source: StateId, symbol: Symbol, target: StateId) -> bool {
        let is_internal = self.get_first_state(source) == self.get_first_state(target);
        let mut blocks = [source, target].into_iter().filter_map(|state| self.get_block(state));
        blocks.any(|block| (is_internal || !block.repeats) && block.events.contains(&symbol))
    }

    /// Returns the number of cases that end in the vertex of `first_state`, or 0 if such an ending counts as rare.
    pub fn count_endings(&self, counts: &Counts, first_state: StateId) -> u32 {
        let states = self.get_block(first_state).map_or(std::slice::from_ref(&first_state), |block| &block.states);
        let total = states.iter().map(|&state| counts.endings(state)).fold(0, u32::saturating_add);
        let is_common_ending = states.iter().any(|&state| is_common(counts, state, counts.endings(state)));
        if total >= self.detail.min_count || is_common_ending { total } else { 0 }
    }

    fn get_first_state(&self, state: StateId) -> StateId {
        self.get_block(state).map_or(state, |block| block.states[0])
    }

    /// Returns a key that is equal for transitions that the blocks make indistinguishable.
    fn get_merge_key(&self, &Transition { edge, target, .. }: &Transition<'_>) -> (StateId, Option<Symbol>, StateId) {
        let symbol = Some(edge.symbol).filter(|&symbol| !self.is_listed_by_block(edge.source, symbol, target));
        (self.get_first_state(edge.source), symbol, self.get_first_state(target))
    }

    /// Fills `self.groups` with the transitions that pass every filter of `self.detail`.
    fn filter_transitions(&mut self) -> Result<Omissions> {
        let (view, detail) = (self.view, self.detail);
        let Detail { hide, counts, min_count, max_states, .. } = detail;
        let dead = view.dead().filter(|_| view.kind == ModelKind::Dfa);
        let hides_sink = matches!(hide, Some(Hide::Sink | Hide::Both)) && view.kind != ModelKind::Dfa;
        let sinks = if hides_sink { find_sinks(view) } else { Vec::from_iter(dead) };
        if min_count == 0 && max_states.is_none() && self.blocks.is_empty() {
            // Reject an oversized model before grouping its transitions.
            check_size(view.nodes().count() - sinks.len(), "states", MAX_DRAWN_STATES, detail)?;
        }
        let mut merged_counts = BTreeMap::<_, u64>::new();
        if let Some(counts) = counts.filter(|_| !self.blocks.is_empty()) {
            for step in view.transitions().filter(|step| counts.on(step.edge) > 0) {
                *merged_counts.entry(self.get_merge_key(&step)).or_default() += u64::from(counts.on(step.edge));
            }
        }
        let is_rare = |step: &Transition<'_>| {
            let count = counts.map_or(u64::MAX, |counts| counts.on(step.edge).into());
            let merged_count = (count > 0).then(|| merged_counts.get(&self.get_merge_key(step)).copied()).flatten();
            merged_count.unwrap_or(count) < min_count.into()
        };
        let is_in_range = |step: &Transition<'_>| {
            !sinks.contains(&step.target)
                && max_states.is_none_or(|max| step.target.max(step.edge.source).index() < max)
        };
        let hidden_loop_output = matches!(hide, Some(Hide::Loops | Hide::Both))
            .then(|| find_most_frequent_loop_output(view.transitions().filter(|it| is_in_range(it) && !is_rare(it))))
            .flatten();
        let required_edges = list_required_edges(view, detail);
        let mut omissions = Omissions::default();
        self.groups = view.group_filtered_transitions(|step| {
            let (source, symbol, target) = self.get_merge_key(step);
            if source == target && symbol.is_none() {
                return false;
            }
            let is_hidden_loop =
                source == target && (detail.hides_all_loops || hidden_loop_output == Some(step.output));
            required_edges.contains(&step.edge)
                || is_in_range(step) && !is_hidden_loop && {
                    let is_rare = is_rare(step);
                    omissions.has_rare |= is_rare;
                    !is_rare
                }
        });

        let reasons = &mut omissions.reasons;
        reasons.extend(
            omissions.has_rare.then(|| format!("is taken fewer than {}", format_count(min_count.into(), "time"))),
        );
        reasons.extend(max_states.map(|max_states| match max_states {
            0 => "is not on the way to a coloured one".to_owned(),
            _ => format!("joins a state past the first {max_states}"),
        }));
        if max_states != Some(0) {
            reasons.extend(
                (!sinks.is_empty())
                    .then(|| dead.map_or_else(|| describe_sinks(view, &sinks), |_| "rejects".to_owned())),
            );
            reasons.extend(hidden_loop_output.map(|output| match output.filter(|_| !detail.hides_all_loops) {
                Some(name) => format!("is a loop with the output {}", quote(name)),
                None => "is a loop".to_owned(),
            }));
            reasons.extend((view.dead().is_some() && dead.is_none()).then(|| "is unknown".to_owned()));
        }
        Ok(omissions)
    }

    /// Orders the vertices breadth first, and removes the groups that are not reached. Returns true if there were any.
    fn order_vertices(&mut self) -> bool {
        let mut groups = std::mem::take(&mut self.groups);
        groups.sort_by_key(|group| self.get_first_state(group.source));
        // The initial state has the lowest number, so it is the first state of its vertex.
        let (mut vertices, mut indices) = (vec![StateId::INITIAL], vec![None; self.view.state_bound()]);
        indices[0] = Some(0);
        let mut visited_count = 0;
        while let Some(&source) = vertices.get(visited_count) {
            visited_count += 1;
            let outgoing = &groups[groups.partition_point(|group| self.get_first_state(group.source) < source)..];
            for group in outgoing.iter().take_while(|group| self.get_first_state(group.source) == source) {
                let target = self.get_first_state(group.target);
                indices[target.index()].get_or_insert_with(|| {
                    vertices.push(target);
                    vertices.len() - 1
                });
            }
        }
        (self.vertices, self.vertex_indices) = (vertices, indices);
        let group_count = groups.len();
        groups.retain(|group| self.get_vertex_index(group.source).is_some());
        groups.sort_by_key(|group| self.get_endpoints(group));
        self.groups = groups;
        self.groups.len() < group_count
    }

    fn find_dead_ends(&self, is_pruned: bool) -> Vec<bool> {
        let Some(counts) = self.detail.counts.filter(|_| is_pruned && self.detail.highlights.is_empty()) else {
            return vec![false; self.vertices.len()];
        };
        let mut is_dead_end: Vec<bool> =
            self.vertices.iter().map(|&state| self.count_endings(counts, state) == 0).collect();
        let arrows: Vec<[usize; 2]> = self.split_arrows().map(|groups| self.get_endpoints(&groups[0])).collect();
        while let Some(&[source, _]) = arrows.iter().find(|&&[from, to]| is_dead_end[from] && !is_dead_end[to]) {
            is_dead_end[source] = false;
        }
        is_dead_end
    }

    fn write_caption(&self, Omissions { has_rare, has_unreachable, mut reasons }: Omissions) -> Vec<String> {
        let Detail { counts, min_count, hide, legend, .. } = self.detail;
        let has_blocks = self.vertices.iter().any(|&state| self.get_block(state).is_some());
        let mut caption = legend.to_vec();
        if let Some(counts) = counts.filter(|_| legend.is_empty() && (has_rare || hide != Some(Hide::Counts))) {
            let fraction = match has_rare {
                // A block and a merged arrow also stand for transitions below `min_count`.
                true => format_covered_fraction(self.view, counts, min_count, has_blocks),
                false => "all".to_owned(),
            };
            caption.push(format!("The paths of {fraction} of {} are shown.", format_count(counts.cases(), "case")));
        }
        reasons.extend((has_rare && has_unreachable).then(|| "starts at a hidden state".to_owned()));
        caption.extend((!reasons.is_empty()).then(|| format!("A missing arrow {}.", reasons.join(", or "))));
        if let [noisy_count @ (1..), step_count] = self.view.count_noisy_steps() {
            caption
                .push(format!("Noise is not drawn: {noisy_count} of {}.", format_count(step_count, "observed step")));
        }
        if self.groups.iter().any(|group| self.is_dead_end[self.get_endpoints(group)[1]]) {
            caption.push("The cases on a dashed arrow continue on missing ones.".to_owned());
        }
        caption
    }
}

/// Returns the highlighted transitions, and those on the most probable path to each.
fn list_required_edges(view: View<'_>, detail: Detail<'_>) -> BTreeSet<Edge> {
    let mut edges = BTreeSet::new();
    if !detail.highlights.is_empty() {
        let paths = PathTree::new(view, detail.counts, 0);
        for highlight in detail.highlights {
            edges.extend(paths.get_path(highlight.state).into_iter().map(|(edge, _)| edge));
            edges.extend(highlight.symbol.map(|symbol| Edge { source: highlight.state, symbol }));
        }
    }
    edges
}

/// Returns the absorbing state, or pair of states, that the most transitions enter. A closed connection is often a
/// pair.
fn find_sinks(view: View<'_>) -> Vec<StateId> {
    if view.nodes().count() > MAX_DRAWN_STATES + 2 {
        return Vec::new();
    }
    let mut edges = view.group_transitions();
    edges.retain(|group| group.source != group.target);
    let list_successors =
        |state| edges.iter().filter(|it| it.source == state).map(|it| it.target).collect::<BTreeSet<_>>();
    let list_predecessors =
        |state| edges.iter().filter(|it| it.target == state).map(|it| it.source).collect::<BTreeSet<_>>();
    let find_component = |state: StateId| match Vec::from_iter(list_successors(state))[..] {
        [] => Some(vec![state]),
        [next]
            if list_successors(next).iter().all(|&back| back == state)
                && list_predecessors(state).len() >= MIN_SINK_SOURCES =>
        {
            Some(vec![state.min(next), state.max(next)])
        }
        _ => None,
    };
    let count_entries = |component: &Vec<StateId>| -> usize {
        edges
            .iter()
            .filter(|it| component.contains(&it.target) && !component.contains(&it.source))
            .map(|it| it.inputs.len())
            .sum()
    };
    let components = view
        .nodes()
        .filter_map(|node| find_component(node.id))
        .filter(|component| !component.contains(&StateId::INITIAL));
    components.min_by_key(|component| Reverse(count_entries(component))).unwrap_or_default()
}

fn describe_sinks(view: View<'_>, sinks: &[StateId]) -> String {
    let format_name = |node: Node<'_>| {
        format!("{}{}", node.id.index(), node.output.map_or(String::new(), |name| format!(" ({})", quote(name))))
    };
    let names: Vec<String> = view.nodes().filter(|node| sinks.contains(&node.id)).map(format_name).collect();
    format!("leads to the sink {}", names.join(" or "))
}

/// Returns the most frequent output of the self-loops among `transitions`, or `None` if there are none.
fn find_most_frequent_loop_output<'a>(transitions: impl Iterator<Item = Transition<'a>>) -> Option<Option<&'a str>> {
    let mut counts = BTreeMap::<_, usize>::new();
    for step in transitions.filter(|step| step.edge.source == step.target) {
        *counts.entry(step.output).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map(|(output, _)| output)
}

fn check_size(count: usize, quantity: &'static str, limit: usize, detail: Detail<'_>) -> Result<()> {
    match detail.counts {
        _ if count <= limit => Ok(()),
        Some(_) => Err(Error::input(RenderError::SupportTooLow { count, quantity, limit })),
        None => Err(Error::input(RenderError::TooLarge { count, quantity, limit })),
    }
}
