//! The observation tree: every history that a system was given, with the output of each step.

use rustc_hash::FxHashMap;

use dfalearn_core::{Symbol, Word, limits};

/// A node with more children than this finds them by hashing.
const MAX_SCANNED_CHILDREN: u32 = 8;

/// The output of the root, where a reset shows none.
pub(super) const NO_OUTPUT: Symbol = Symbol::new(u32::MAX as usize);

/// A history of inputs. Nodes are numbered in the order in which they were observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node(u32);

impl Node {
    pub(crate) const ROOT: Node = Node(0);

    #[inline]
    pub(crate) fn new(index: usize) -> Self {
        Node(index as u32)
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The root is never a child or a sibling, so it terminates those lists.
    #[inline]
    fn non_root(self) -> Option<Node> {
        (self != Node::ROOT).then_some(self)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    parent: Node,
    input: Symbol,
    output: Symbol,
    depth: u32,
    children: u32,
    first_child: Node,
    next_sibling: Node,
}

pub(crate) struct Tree {
    entries: Vec<Entry>,
    hashed_children: FxHashMap<(Node, Symbol), Node>,
}

impl Default for Tree {
    fn default() -> Self {
        let (parent, first_child, next_sibling) = (Node::ROOT, Node::ROOT, Node::ROOT);
        let (input, output) = (Symbol::new(0), NO_OUTPUT);
        let root = Entry { parent, input, output, depth: 0, children: 0, first_child, next_sibling };
        Tree { entries: vec![root], hashed_children: FxHashMap::default() }
    }
}

impl Tree {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Every node but the root, each after its parent.
    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = Node> + use<> {
        (1..self.len()).map(Node::new)
    }

    #[inline]
    pub(crate) fn parent(&self, node: Node) -> Node {
        self.entries[node.index()].parent
    }

    /// The last input of the history.
    #[inline]
    pub(crate) fn input(&self, node: Node) -> Symbol {
        self.entries[node.index()].input
    }

    /// The answer to the last input.
    #[inline]
    pub(crate) fn output(&self, node: Node) -> Symbol {
        self.entries[node.index()].output
    }

    #[inline]
    pub(crate) fn depth(&self, node: Node) -> usize {
        self.entries[node.index()].depth as usize
    }

    #[inline]
    pub(crate) fn children(&self, node: Node) -> impl Iterator<Item = Node> {
        let first = self.entries[node.index()].first_child.non_root();
        std::iter::successors(first, |child| self.entries[child.index()].next_sibling.non_root())
    }

    #[inline]
    pub(crate) fn child(&self, node: Node, input: Symbol) -> Option<Node> {
        if self.entries[node.index()].children > MAX_SCANNED_CHILDREN {
            return self.hashed_children.get(&(node, input)).copied();
        }
        self.children(node).find(|&child| self.input(child) == input)
    }

    pub(crate) fn descendant(&self, node: Node, word: &[Symbol]) -> Option<Node> {
        word.iter().try_fold(node, |node, &input| self.child(node, input))
    }

    /// Adds a child that `parent` does not have.
    pub(crate) fn add(&mut self, parent: Node, input: Symbol, output: Symbol) -> Node {
        let (node, entry) = (Node::new(self.len()), &mut self.entries[parent.index()]);
        let next_sibling = std::mem::replace(&mut entry.first_child, node);
        entry.children += 1;
        let (depth, siblings) = (entry.depth + 1, entry.children);
        limits::reserve_within_limit(&mut self.entries, limits::MAX_OBSERVED_STEPS);
        self.entries.push(Entry { parent, input, output, depth, children: 0, first_child: Node::ROOT, next_sibling });
        if siblings == MAX_SCANNED_CHILDREN + 1 {
            let children: Vec<_> = self.children(parent).map(|child| ((parent, self.input(child)), child)).collect();
            self.hashed_children.extend(children);
        } else if siblings > MAX_SCANNED_CHILDREN {
            self.hashed_children.insert((parent, input), node);
        }
        node
    }

    /// Sets the output of `node`. If it changes, the descendants are detached, but keep their indexes until the tree is
    /// [pruned](Self::pruned).
    pub(crate) fn replace_output(&mut self, node: Node, output: Symbol) {
        if self.output(node) != output {
            for input in self.children(node).map(|child| self.input(child)).collect::<Vec<_>>() {
                self.hashed_children.remove(&(node, input));
            }
            let entry = &mut self.entries[node.index()];
            *entry = Entry { output, children: 0, first_child: Node::ROOT, ..*entry };
        }
    }

    /// Returns the tree without detached nodes, and the new node for each old index.
    pub(crate) fn pruned(&self) -> (Tree, Vec<Option<Node>>) {
        let (mut tree, mut mapping) = (Tree::default(), vec![Some(Node::ROOT)]);
        tree.entries[0].output = self.output(Node::ROOT);
        for node in self.nodes() {
            let (parent, input) = (self.parent(node), self.input(node));
            let is_attached = self.child(parent, input) == Some(node);
            let parent = mapping[parent.index()].filter(|_| is_attached);
            mapping.push(parent.map(|parent| tree.add(parent, input, self.output(node))));
        }
        (tree, mapping)
    }

    /// The number of steps from `from` down to `to`, if the one leads to the other.
    #[inline]
    pub(crate) fn distance(&self, from: Node, to: Node) -> Option<usize> {
        let steps = self.depth(to).checked_sub(self.depth(from))?;
        (self.ancestors(to).nth(steps).unwrap_or(Node::ROOT) == from).then_some(steps)
    }

    /// The nodes from `node` up to the root, without the root.
    #[inline]
    pub(crate) fn ancestors(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(node.non_root(), |&node| self.parent(node).non_root())
    }

    /// The nodes after `from` on the way down to `to`.
    pub(crate) fn path(&self, from: Node, to: Node) -> Vec<Node> {
        let mut path: Vec<_> = self.ancestors(to).take(self.depth(to) - self.depth(from)).collect();
        path.reverse();
        path
    }

    /// The inputs that lead from `from` down to `to`.
    pub(crate) fn inputs(&self, from: Node, to: Node) -> Word {
        let mut word = Word::new();
        self.write_inputs(from, to, &mut word);
        word
    }

    /// As [`Self::inputs`], into a buffer.
    pub(super) fn write_inputs(&self, from: Node, to: Node, word: &mut Word) {
        word.clear();
        self.ancestors(to).take(self.depth(to) - self.depth(from)).for_each(|node| word.push(self.input(node)));
        word.reverse();
    }

    /// The outputs of the root and of each node down to `node`.
    pub(super) fn outputs(&self, node: Node) -> Vec<Symbol> {
        [Node::ROOT].into_iter().chain(self.path(Node::ROOT, node)).map(|node| self.output(node)).collect()
    }

    /// Whether some word was observed after both nodes, with different outputs.
    pub(crate) fn are_apart(&self, left: Node, right: Node) -> bool {
        self.apartness(left, right).is_some()
    }

    /// Returns the two end nodes of such a word.
    pub(crate) fn apartness(&self, left: Node, right: Node) -> Option<[Node; 2]> {
        let (mut next, mut pairs) = (Some((left, right)), Vec::new());
        while let Some((left, right)) = next.take().or_else(|| pairs.pop()) {
            for child in self.children(left) {
                match self.child(right, self.input(child)) {
                    Some(other) if self.output(child) != self.output(other) => return Some([child, other]),
                    Some(other) => pairs.extend(next.replace((child, other))),
                    None => {}
                }
            }
        }
        None
    }
}
