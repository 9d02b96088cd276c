//! And-inverter graphs that can be cofactored level by level.

use std::ops::Not;

use rand::RngExt;
use rustc_hash::FxHashMap;

use dfalearn_core::{Error, Result, limits, rng};

/// A node, or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(u32);

impl Literal {
    pub(crate) const FALSE: Literal = Literal(0);
    pub(crate) const TRUE: Literal = Literal(1);

    /// Node 0 is false, the variables follow in the order of their levels, and then the gates.
    pub(crate) fn new(node: usize, negated: bool) -> Self {
        Literal(2 * node as u32 + u32::from(negated))
    }

    pub(crate) fn variable(level: usize) -> Self {
        Self::new(level + 1, false)
    }

    pub(crate) fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 % 2 == 1
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Literal(self.0 ^ u32::from(negate))
    }
}

impl Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        self.negated_if(true)
    }
}

#[derive(Clone, Copy)]
struct Node {
    operands: [Literal; 2],
    /// The first level among the variables below it.
    top_level: u32,
    /// Its cofactors by the variable of that level, once they are known.
    cofactors: [Literal; 2],
    /// Its values on 64 fixed assignments.
    signature: u64,
}

const UNKNOWN: [Literal; 2] = [Literal(u32::MAX); 2];

/// Gates are shared, and constants are propagated, so equal functions often have equal literals.
pub(crate) struct Graph {
    variables: usize,
    nodes: Vec<Node>,
    gates: FxHashMap<[Literal; 2], u32>,
    pending: Vec<usize>,
    /// The gates whose cofactors are known.
    cofactored: Vec<u32>,
}

impl Graph {
    pub(crate) fn new(variables: usize) -> Self {
        let mut rng = rng::seeded(0);
        let leaf = |top_level, signature| Node {
            operands: UNKNOWN,
            top_level,
            cofactors: [Literal::FALSE, Literal::TRUE],
            signature,
        };
        let mut nodes = vec![leaf(u32::MAX, 0)];
        nodes.extend((0..variables as u32).map(|level| leaf(level, rng.random())));
        Graph { variables, nodes, gates: FxHashMap::default(), pending: Vec::new(), cofactored: Vec::new() }
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.variables
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The operands of a node, if it is a gate.
    pub(crate) fn operands(&self, node: usize) -> Option<[Literal; 2]> {
        (node > self.variables).then(|| self.nodes[node].operands)
    }

    /// The first level among the variables below it.
    pub(crate) fn top_level(&self, literal: Literal) -> u32 {
        self.nodes[literal.node()].top_level
    }

    /// Values that are equal for equal functions.
    pub(crate) fn signature(&self, literal: Literal) -> u64 {
        self.nodes[literal.node()].signature ^ if literal.is_negated() { u64::MAX } else { 0 }
    }

    pub(crate) fn and(&mut self, left: Literal, right: Literal) -> Result<Literal> {
        let operands @ [low, high] = [left.min(right), left.max(right)];
        if low == Literal::FALSE || low == !high {
            return Ok(Literal::FALSE);
        }
        if low == Literal::TRUE || low == high {
            return Ok(high);
        }
        let new_node = self.nodes.len();
        if new_node >= limits::MAX_WORKING_GATES {
            return Err(Error::limit("gates in the function and its cofactors", limits::MAX_WORKING_GATES));
        }
        let node = *self.gates.entry(operands).or_insert(new_node as u32) as usize;
        if node == new_node {
            let top_level = self.nodes[low.node()].top_level.min(self.nodes[high.node()].top_level);
            self.nodes.push(Node {
                operands,
                top_level,
                cofactors: UNKNOWN,
                signature: self.signature(low) & self.signature(high),
            });
        }
        Ok(Literal::new(node, false))
    }

    /// The conjunction, as a chain whose outermost links have the first variables. A cofactor then
    /// rebuilds only those links.
    pub(crate) fn and_all(&mut self, mut literals: Vec<Literal>) -> Result<Literal> {
        literals.sort_unstable_by_key(|&literal| (self.top_level(literal), literal));
        literals.dedup();
        literals.into_iter().try_rfold(Literal::TRUE, |rest, literal| self.and(literal, rest))
    }

    /// The function with the variable of `level` set to 0, and to 1. It has no earlier variable.
    pub(crate) fn cofactors(&mut self, literal: Literal, level: usize) -> Result<[Literal; 2]> {
        self.pending.clear();
        loop {
            let Some(&node) = self.pending.last() else {
                match self.known_cofactors(literal, level) {
                    Some(cofactors) => return Ok(cofactors),
                    None => self.pending.push(literal.node()),
                }
                continue;
            };
            let [left, right] = self.nodes[node].operands;
            match (self.known_cofactors(left, level), self.known_cofactors(right, level)) {
                (None, _) => self.pending.push(left.node()),
                (_, None) => self.pending.push(right.node()),
                (Some(left), Some(right)) => {
                    self.nodes[node].cofactors = [self.and(left[0], right[0])?, self.and(left[1], right[1])?];
                    self.cofactored.push(node as u32);
                    self.pending.pop();
                }
            }
        }
    }

    #[inline]
    fn known_cofactors(&self, literal: Literal, level: usize) -> Option<[Literal; 2]> {
        let node = &self.nodes[literal.node()];
        if node.top_level as usize > level {
            return Some([literal; 2]);
        }
        let [low, high] = node.cofactors;
        (node.cofactors != UNKNOWN)
            .then(|| [low.negated_if(literal.is_negated()), high.negated_if(literal.is_negated())])
    }

    /// Removes every node after the first `count`, in time proportional to their number.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.cofactored.drain(..).for_each(|node| self.nodes[node as usize].cofactors = UNKNOWN);
        if self.nodes.len() > 2 * count {
            self.gates.clear();
            self.gates.extend((self.variables + 1..count).map(|node| (self.nodes[node].operands, node as u32)));
        } else {
            for node in &self.nodes[count..] {
                self.gates.remove(&node.operands);
            }
        }
        self.nodes.truncate(count);
    }
}
