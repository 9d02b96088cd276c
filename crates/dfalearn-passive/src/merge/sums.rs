//! Sums over the subtrees of a prefix tree, by the engine's node numbers.

use dfalearn_core::Sample;

/// For each node, the sum of `weight` over the words that pass through or end at it.
pub fn subtree_sums(sample: &Sample, weight: impl Fn(bool, u32) -> u32) -> Vec<u32> {
    let mut sums = vec![0; sample.prefixes().len() + 1];
    for ending in sample.endings() {
        sums[ending.node as usize + 1] = weight(ending.label, ending.count);
    }
    sum_subtrees(sample, sums)
}

/// Adds to each node's value those of all the nodes below it.
pub fn sum_subtrees(sample: &Sample, mut sums: Vec<u32>) -> Vec<u32> {
    // In reverse preorder, the sum accumulated one level down belongs to the next node at this level.
    let mut level_sums = vec![0];
    for (prefix, sum) in sample.prefixes().iter().zip(&mut sums[1..]).rev() {
        let depth = prefix.depth as usize;
        if level_sums.len() < depth + 2 {
            level_sums.resize(depth + 2, 0);
        }
        *sum += std::mem::take(&mut level_sums[depth + 1]);
        level_sums[depth] += *sum;
    }
    sums
}
