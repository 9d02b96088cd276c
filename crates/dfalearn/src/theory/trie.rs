//! A prefix tree of labelled words that can grow.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use crate::Symbol;

/// Over more symbols than this, a child is found by hashing and not by going through its siblings.
const MAX_SYMBOLS_FOR_LINEAR_SEARCH: usize = 8;

/// A node's links are 0 where there is no such node, since the root has no parent.
#[derive(Clone, Copy, Default)]
struct Node {
    symbol: Symbol,
    first_child: u32,
    next_sibling: u32,
    label: Option<bool>,
    leads_to_positive: bool,
}

pub(super) struct Trie {
    nodes: Vec<Node>,
    hashed: Option<FxHashMap<(u32, Symbol), u32>>,
    pairs: VecDeque<(u32, u32)>,
}

impl Trie {
    const ROOT: u32 = 0;

    pub(super) fn new(symbols: usize) -> Self {
        let hashed = (symbols > MAX_SYMBOLS_FOR_LINEAR_SEARCH).then(FxHashMap::default);
        Trie { nodes: vec![Node::default()], hashed, pairs: VecDeque::new() }
    }

    fn node(&self, node: u32) -> &Node {
        &self.nodes[node as usize]
    }

    fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let link = |link: u32| (link != 0).then_some(link);
        std::iter::successors(link(self.node(node).first_child), move |&child| link(self.node(child).next_sibling))
    }

    fn child(&self, node: u32, symbol: Symbol) -> Option<u32> {
        let first = Some(self.node(node).first_child).filter(|&first| first != 0)?;
        match &self.hashed {
            Some(hashed) if self.node(first).symbol != symbol => hashed.get(&(node, symbol)).copied(),
            _ => self.children(node).find(|&child| self.node(child).symbol == symbol),
        }
    }

    /// Whether `suffix` leads from `node` to a word.
    pub(super) fn contains_suffix(&self, node: u32, mut suffix: impl Iterator<Item = Symbol>) -> bool {
        let end = suffix.try_fold(node, |node, symbol| self.child(node, symbol));
        end.is_some_and(|end| self.node(end).label.is_some())
    }

    /// Whether a positive word goes on from `node`.
    pub(super) fn leads_to_positive(&self, node: u32) -> bool {
        self.node(node).leads_to_positive
    }

    /// The node of `word`, which is created if it is absent. If `word` is `positive`, its prefixes are marked.
    pub(super) fn get_or_insert(&mut self, word: &[Symbol], positive: bool) -> u32 {
        word.iter().fold(Self::ROOT, |node, &symbol| {
            self.nodes[node as usize].leads_to_positive |= positive;
            self.child(node, symbol).unwrap_or_else(|| self.add_child(node, symbol))
        })
    }

    fn add_child(&mut self, node: u32, symbol: Symbol) -> u32 {
        let child = self.nodes.len() as u32;
        let next_sibling = std::mem::replace(&mut self.nodes[node as usize].first_child, child);
        self.nodes.push(Node { symbol, next_sibling, ..Node::default() });
        // Most nodes have one child, so the first is never hashed.
        if let Some(hashed) = self.hashed.as_mut().filter(|_| next_sibling != 0) {
            hashed.insert((node, self.nodes[next_sibling as usize].symbol), next_sibling);
        }
        child
    }

    /// Adds a word, and returns whether it is new.
    pub(super) fn insert(&mut self, word: &[Symbol], label: bool) -> bool {
        let node = self.get_or_insert(word, label);
        self.nodes[node as usize].label.replace(label).is_none()
    }

    /// Whether some suffix leads from two nodes to opposite labels. It goes through the tree below `second`,
    /// so that should be the smaller.
    pub(super) fn are_distinguishable(&mut self, first: u32, second: u32) -> bool {
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.clear();
        let differ = |(left, right)| self.node(left).label.zip(self.node(right).label).is_some_and(|(l, r)| l != r);
        let mut found = differ((first, second));
        pairs.push_back((first, second));
        while !found && let Some((left, right)) = pairs.pop_front() {
            let pair = |child: u32| Some((self.child(left, self.node(child).symbol)?, child));
            found = self.children(right).filter_map(pair).inspect(|&pair| pairs.push_back(pair)).any(differ);
        }
        self.pairs = pairs;
        found
    }
}
