//! The operations that build the BDD of a function, planned from its and-inverter graph.
//!
//! Joining a variable to a BDD costs one step from above, and the BDD's size from below. So a tree of like gates
//! becomes one gate, whose operands are joined from the last level up, however the file had nested them.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::circuit::{Graph, Literal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Xor,
}

/// A node of the graph as one operator on many operands.
pub(super) struct Gate {
    pub(super) node: usize,
    pub(super) operator: Operator,
    /// In the order in which to join them.
    pub(super) operands: Vec<Literal>,
}

/// The gates that `root` needs and that are not built yet, each after its operands.
pub(super) fn plan_gates(graph: &Graph, root: Literal, is_built: impl Fn(usize) -> bool) -> Vec<Gate> {
    // Whether a gate has one user, and can become part of it.
    let mut merges: FxHashMap<usize, bool> = FxHashMap::default();
    let mut pending = vec![(root, None)];
    while let Some((literal, user)) = pending.pop() {
        let Some((operator, operands)) = build_binary_gate(graph, literal.node()).filter(|_| !is_built(literal.node()))
        else {
            continue;
        };
        match merges.entry(literal.node()) {
            Entry::Occupied(mut entry) => *entry.get_mut() = false,
            Entry::Vacant(entry) => {
                entry.insert(user == Some(operator) && (operator == Operator::Xor || !literal.is_negated()));
                pending.extend(operands.map(|operand| (operand, Some(operator))));
            }
        }
    }
    let mut nodes: Vec<usize> = merges.iter().filter(|(_, merges)| !**merges).map(|(&node, _)| node).collect();
    nodes.sort_unstable();
    let gate = |node| {
        let (operator, pair) = build_binary_gate(graph, node)?;
        let (mut pending, mut operands) = (pair.to_vec(), Vec::new());
        while let Some(literal) = pending.pop() {
            if merges.get(&literal.node()) == Some(&true) {
                // Only an exclusive or can be negated here, and one of its operands takes that over.
                let [left, right] = build_binary_gate(graph, literal.node())?.1;
                pending.extend([left.negated_if(literal.is_negated()), right]);
            } else {
                operands.push(literal);
            }
        }
        operands.sort_by_key(|&operand| std::cmp::Reverse(graph.top_level(operand)));
        Some(Gate { node, operator, operands })
    };
    nodes.into_iter().filter_map(gate).collect()
}

/// What a node computes, if it is a gate. An exclusive or is one operation, and not three or four.
fn build_binary_gate(graph: &Graph, node: usize) -> Option<(Operator, [Literal; 2])> {
    let operands = graph.operands(node)?;
    let nand = |literal: Literal| graph.operands(literal.node()).filter(|_| literal.is_negated());
    let [Some(left), Some(right)] = operands.map(nand) else { return Some((Operator::And, operands)) };
    // "Not both, and not neither."
    if left.map(|literal| !literal) == right {
        return Some((Operator::Xor, left));
    }
    // Four NAND gates, of which the first is shared, and so the later operand of the next two.
    let (shared, inputs) = (left[1], [left[0].min(right[0]), left[0].max(right[0])]);
    let is_xnor = shared == right[1] && nand(shared) == Some(inputs);
    Some(if is_xnor { (Operator::Xor, [!inputs[0], inputs[1]]) } else { (Operator::And, operands) })
}
