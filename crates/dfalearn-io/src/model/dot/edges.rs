//! The edges of a DOT graph. As in Graphviz, a statement may change an edge that is there already.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::graph::{Attributes, Direction, GraphEdge, Stroke};
use crate::model::builder::check_edges;
use crate::model::error::ModelNote;
use dfalearn_core::limits::{MAX_IMPORTED_EDGES, reserve_within_limit};
use dfalearn_core::{Result, StateId};

/// The attributes that an edge statement gives to each of its edges.
pub(super) struct Statement<'a> {
    pub attributes: Attributes,
    /// These apply to new edges only.
    pub defaults: Attributes,
    pub key: Option<Cow<'a, str>>,
    pub offset: u32,
}

#[derive(Default)]
pub(super) struct Edges<'a> {
    /// A strict graph has at most one edge from one node to another.
    pub is_strict: bool,
    edges: Vec<GraphEdge>,
    /// The stroke and direction of each edge.
    styles: Vec<(Option<Stroke>, Option<Direction>)>,
    keys: FxHashMap<Cow<'a, str>, u32>,
    /// The index of each edge that a later statement can modify, by its endpoints and key.
    edge_indices: FxHashMap<(StateId, StateId, Option<u32>), u32>,
    /// The node pairs and subgraph members processed so far, which can be quadratic in the file's size.
    work: usize,
    lost_label_count: u64,
}

impl<'a> Edges<'a> {
    /// Returns the distinct nodes in these `ranges` of `mentions`.
    pub fn collect_members(&mut self, mentions: &[StateId], ranges: &[Range<usize>]) -> Result<Vec<StateId>> {
        self.charge_work(ranges.iter().map(Range::len).sum())?;
        let mut nodes: Vec<StateId> = ranges.iter().flat_map(|range| &mentions[range.clone()]).copied().collect();
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
    }

    #[inline]
    pub fn add_edges(&mut self, tails: &[StateId], heads: &[StateId], statement: &Statement<'a>) -> Result<()> {
        self.charge_work(tails.len().saturating_mul(heads.len()))?;
        let next_key = self.keys.len() as u32;
        let key = statement.key.clone().map(|key| *self.keys.entry(key).or_insert(next_key));
        for &source in tails {
            for &target in heads {
                self.add(source, target, key, statement);
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, source: StateId, target: StateId, key: Option<u32>, statement: &Statement<'a>) {
        let (new, offset) = (statement.attributes, statement.offset);
        if self.is_strict || key.is_some() {
            if let Some(&index) = self.edge_indices.get(&(source, target, key)) {
                let (edge, style) = (&mut self.edges[index as usize], &mut self.styles[index as usize]);
                self.lost_label_count += u64::from(edge.label.zip(new.label).is_some_and(|(old, new)| old != new));
                *edge = GraphEdge { label: new.label.or(edge.label), offset, ..*edge };
                *style = (new.stroke.or(style.0), new.direction.or(style.1));
                return;
            }
            let index = self.edges.len() as u32;
            // In a strict graph, an edge with another key is dropped.
            if self.is_strict && *self.edge_indices.entry((source, target, None)).or_insert(index) != index {
                self.lost_label_count += 1;
                return;
            }
            self.edge_indices.insert((source, target, key), index);
        }
        let Attributes { label, stroke, direction, .. } = new.with_defaults(statement.defaults);
        reserve_within_limit(&mut self.edges, MAX_IMPORTED_EDGES);
        self.edges.push(GraphEdge { source, target, label, offset });
        self.styles.push((stroke, direction));
    }

    #[inline]
    fn charge_work(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        check_edges(self.work.saturating_sub(1))
    }

    pub fn describe_merged_edges(&self) -> Option<ModelNote> {
        (self.lost_label_count > 0)
            .then_some(ModelNote::EdgesMerged { is_strict: self.is_strict, label_count: self.lost_label_count })
    }

    /// Returns the edges with `dir` applied. Invisible edges affect only the layout, and are dropped.
    pub fn into_edges(self) -> Vec<GraphEdge> {
        let Edges { mut edges, styles, .. } = self;
        let (mut styles, mut reverse_edges) = (styles.into_iter(), Vec::new());
        edges.retain_mut(|edge| {
            let reversed = GraphEdge { source: edge.target, target: edge.source, ..*edge };
            match styles.next().unwrap_or_default() {
                (Some(Stroke::Invisible), _) => return false,
                (_, Some(Direction::Back)) => *edge = reversed,
                (_, Some(Direction::Both)) => reverse_edges.push(reversed),
                _ => {}
            }
            true
        });
        edges.extend(reverse_edges);
        edges
    }
}
