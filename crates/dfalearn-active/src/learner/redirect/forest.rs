//! The discrimination trees of `redirect-tree`, whose inner nodes hold distinguishing suffixes.
//!
//! Most are shallow. A target that accepts few words makes one as deep as it has states, so no step here
//! walks a whole path: long paths have shortcuts, and their counts are brought up to date in batches.

use std::cmp::Ordering;

use dfalearn_core::{StateId, Symbol};

/// The maximum number of ancestors that an insertion updates at once, and that a search visits without penalty.
const MAX_SHORT_PATH: usize = 64;

/// Up to this many nodes, whole paths are cheap enough, and every count stays exact.
const MAX_SMALL_FOREST: usize = 4_096;

/// The parent of a root.
const NONE: u32 = u32::MAX;

/// The rank of every suffix that is too long to have one of its own.
const LONG: u64 = u64::MAX;

/// A leaf or an inner node.
#[derive(Clone, Copy)]
struct Node {
    /// The shortlex rank of an inner node's suffix, which avoids comparing symbols.
    rank: u64,
    parent: u32,
    /// Some ancestor, or none. Insertions leave an ancestor an ancestor.
    shortcut: u32,
    children: [u32; 2],
    leaves: u32,
    /// The leaf reached by always descending to the child with more leaves.
    majority: StateId,
}

/// After EXTEND, the rest of the same suffix is the next to be looked for, and is then found or inserted.
/// So a suffix of any length is stored as one symbol and the node that holds its rest.
#[derive(Clone, Copy, Default)]
struct LongSuffix {
    length: u32,
    first: Symbol,
    rest: u32,
}

pub(super) enum Location {
    /// A node on the path holds the suffix, and this is the majority leaf on its other side.
    Known(StateId),
    /// None does, and one that did would stand just above this node.
    Above(u32),
}

/// One tree for each state of the first hypothesis, and so one for each level of a leveled diagram.
pub(super) struct Forest {
    symbols: u64,
    nodes: Vec<Node>,
    /// The node of each state.
    leaves: Vec<u32>,
    /// By inner node, as far as the last one whose rank is [`LONG`].
    long_suffixes: Vec<LongSuffix>,
    /// The node whose long suffix has no `rest` yet.
    unfinished: Option<u32>,
    /// Steps spent on long paths since the last refresh.
    slow_steps: usize,
}

impl Forest {
    pub(super) fn new(states: usize, symbols: usize) -> Self {
        let mut forest = Forest {
            symbols: symbols as u64,
            nodes: Vec::new(),
            leaves: Vec::new(),
            long_suffixes: Vec::new(),
            unfinished: None,
            slow_steps: 0,
        };
        (0..states).for_each(|state| forest.add_leaf(StateId::new(state), NONE));
        forest
    }

    fn add_leaf(&mut self, state: StateId, parent: u32) {
        self.leaves.push(self.nodes.len() as u32);
        self.nodes.push(Node { rank: LONG, parent, shortcut: NONE, children: [NONE; 2], leaves: 1, majority: state });
    }

    #[inline]
    fn rank(&self, suffix: &[Symbol]) -> u64 {
        let step = |rank: u64, symbol: &Symbol| rank.checked_mul(self.symbols)?.checked_add(symbol.index() as u64 + 1);
        suffix.iter().try_fold(0, step).unwrap_or(LONG)
    }

    fn compare_long(&self, mut node: u32, mut suffix: &[Symbol]) -> Ordering {
        while let Some(stored) = self.long_suffixes.get(node as usize).filter(|stored| stored.length > 0) {
            match (stored.length as usize, Some(&stored.first)).cmp(&(suffix.len(), suffix.first())) {
                Ordering::Equal => (node, suffix) = (stored.rest, &suffix[1..]),
                order => return order,
            }
        }
        self.nodes[node as usize].rank.cmp(&self.rank(suffix))
    }

    /// Records that `node` holds the suffix of the last search.
    #[inline]
    fn finish_suffix(&mut self, node: u32) {
        if let Some(longer) = self.unfinished.take() {
            self.long_suffixes[longer as usize].rest = node;
        }
    }

    /// Looks for `suffix` on the path from `state` to its root.
    #[inline]
    pub(super) fn locate(&mut self, state: StateId, suffix: &[Symbol]) -> Location {
        self.locate_rank(state, self.rank(suffix), suffix)
    }

    /// As [`Self::locate`], with any rank that keeps the order within a tree. `suffix` is read only if that is [`LONG`].
    #[inline]
    pub(super) fn locate_rank(&mut self, state: StateId, rank: u64, suffix: &[Symbol]) -> Location {
        if self.slow_steps > self.nodes.len() {
            self.refresh();
        }
        let order = |node: u32| match (self.nodes.get(node as usize).map(|node| node.rank), rank) {
            (None, _) => Ordering::Less,
            (Some(LONG), LONG) => self.compare_long(node, suffix),
            (Some(stored), rank) => stored.cmp(&rank),
        };
        let mut below = self.leaves[state.index()];
        let mut steps = 0_usize;
        let location = loop {
            let Node { parent, shortcut, .. } = self.nodes[below as usize];
            match order(parent) {
                Ordering::Greater => below = if order(shortcut).is_gt() { shortcut } else { parent },
                Ordering::Equal => {
                    self.finish_suffix(parent);
                    let children = self.nodes[parent as usize].children;
                    break Location::Known(self.nodes[children[usize::from(children[0] == below)] as usize].majority);
                }
                Ordering::Less => break Location::Above(below),
            }
            steps += 1;
        };
        self.slow_steps += steps.saturating_sub(MAX_SHORT_PATH);
        location
    }

    /// Puts a node that holds `suffix` above `below`, with the new state as its other child.
    pub(super) fn insert(&mut self, below: u32, suffix: &[Symbol], state: StateId) {
        self.insert_rank(below, self.rank(suffix), suffix, state);
    }

    /// As [`Self::insert`], with the rank that [`Self::locate_rank`] was given.
    pub(super) fn insert_rank(&mut self, below: u32, rank: u64, suffix: &[Symbol], state: StateId) {
        let fork = self.nodes.len() as u32;
        self.finish_suffix(fork);
        if rank == LONG {
            self.long_suffixes.resize(fork as usize, LongSuffix::default());
            self.long_suffixes.push(LongSuffix { length: suffix.len() as u32, first: suffix[0], rest: NONE });
            self.unfinished = Some(fork);
        }
        let parent = std::mem::replace(&mut self.nodes[below as usize].parent, fork);
        let mut shortcut = NONE;
        if let Some(node) = self.nodes.get_mut(parent as usize) {
            shortcut = node.shortcut;
            node.children[usize::from(node.children[1] == below)] = fork;
        }
        self.nodes.push(Node { rank, parent, shortcut, children: [below, fork + 1], leaves: 0, majority: state });
        self.add_leaf(state, fork);
        // The counts of the node below are carried up, so that each step reads only its sibling.
        let (mut child, mut leaves, mut majority, mut index) = (fork + 1, 1, state, fork);
        for _ in 0..if self.nodes.len() <= MAX_SMALL_FOREST { MAX_SMALL_FOREST } else { MAX_SHORT_PATH } {
            let [older, newer] = self.nodes[index as usize].children;
            let sibling = self.nodes[(older ^ newer ^ child) as usize];
            // The older child wins a tie.
            let is_sibling_larger = sibling.leaves + u32::from(child == newer) > leaves;
            majority = std::hint::select_unpredictable(is_sibling_larger, sibling.majority, majority);
            leaves += sibling.leaves;
            let node = &mut self.nodes[index as usize];
            (node.leaves, node.majority) = (leaves, majority);
            (child, index) = (index, node.parent);
            if index == NONE {
                return;
            }
        }
        self.slow_steps += MAX_SHORT_PATH / 8;
    }

    /// Recomputes an inner node from its children.
    #[inline]
    fn recount(&mut self, index: u32) -> &Node {
        let [older, newer] = self.nodes[index as usize].children;
        let (older, newer) = (self.nodes[older as usize], self.nodes[newer as usize]);
        let node = &mut self.nodes[index as usize];
        node.leaves = older.leaves + newer.leaves;
        node.majority = if newer.leaves > older.leaves { newer.majority } else { older.majority };
        node
    }

    /// Makes every count exact, and lays Myers's skew-binary shortcuts, with which a search takes O(lg n) steps.
    #[cold]
    fn refresh(&mut self) {
        let is_inner = |node: &Node| node.children[0] != NONE;
        let is_root = |&index: &u32| self.nodes[index as usize].parent == NONE && is_inner(&self.nodes[index as usize]);
        let mut inner: Vec<u32> = (0..self.nodes.len() as u32).filter(is_root).collect();
        inner.iter().for_each(|&root| self.nodes[root as usize].shortcut = root);
        let mut depths = vec![0_u32; self.nodes.len()];
        let mut visited = 0;
        while let Some(&parent) = inner.get(visited) {
            visited += 1;
            let Node { children, shortcut: near, .. } = self.nodes[parent as usize];
            let far = self.nodes[near as usize].shortcut;
            let [depth, near_depth, far_depth] = [parent, near, far].map(|index| depths[index as usize]);
            for child in children {
                depths[child as usize] = depth + 1;
                let node = &mut self.nodes[child as usize];
                node.shortcut = if depth - near_depth == near_depth - far_depth { far } else { parent };
                inner.extend(is_inner(node).then_some(child));
            }
        }
        for &index in inner.iter().rev() {
            if self.recount(index).parent == NONE {
                self.nodes[index as usize].shortcut = NONE;
            }
        }
        self.slow_steps = 0;
    }
}
