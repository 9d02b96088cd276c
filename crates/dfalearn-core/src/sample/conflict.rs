//! Words that are given with both labels.

use super::sort::Row;
use super::{Ending, Prefix};
use crate::Word;

crate::named_enum! {
    /// What to do with a word that is given with both labels.
    #[derive(Default)]
    pub enum Conflicts as "rule for conflicts" {
        /// Fail, and say where.
        #[default]
        Refuse = "refuse",
        /// Keep the more frequent label, and drop the word on a tie.
        Majority = "majority",
        /// Drop the word.
        Drop = "drop",
    }
}

impl Conflicts {
    /// The rule where none is chosen. Conflicts are `expected` among noisy labels, and in words that are only scored.
    pub fn default_for(expected: bool) -> Self {
        if expected { Conflicts::Majority } else { Conflicts::default() }
    }
}

/// A word with both labels.
pub(super) struct Conflict {
    pub(super) node: u32,
    /// The first negative row, and the first positive one.
    rows: [usize; 2],
}

impl Conflict {
    pub(super) fn new(node: u32, rows: &[Row]) -> Self {
        Conflict { node, rows: [false, true].map(|label| first_row(rows, label)) }
    }

    pub(super) fn row(&self, label: bool) -> usize {
        self.rows[usize::from(label)]
    }

    pub(super) fn detection_row(&self) -> usize {
        self.rows[0].max(self.rows[1])
    }
}

pub(super) fn first_row(rows: &[Row], label: bool) -> usize {
    rows.iter().filter(|row| row.label() == label).map(Row::number).min().unwrap_or(0)
}

pub(super) fn get_word_at(prefixes: &[Prefix], node: u32) -> Word {
    let mut word = Word::new();
    for prefix in &prefixes[1..=node as usize] {
        word.truncate(prefix.depth as usize - 1);
        word.push(prefix.symbol);
    }
    word
}

/// Removes the nodes that lead to no word.
pub(super) fn prune(prefixes: &mut Vec<Prefix>, endings: &mut [Ending]) {
    let mut needed = vec![false; prefixes.len()];
    endings.iter().for_each(|ending| needed[ending.node as usize] = true);
    keep_ancestors(prefixes, &mut needed);
    let mut retained_count = 0;
    let mut endings = endings.iter_mut().peekable();
    for node in (0..prefixes.len()).filter(|&node| needed[node]) {
        prefixes[retained_count] = prefixes[node];
        if let Some(ending) = endings.next_if(|ending| ending.node as usize == node) {
            ending.node = retained_count as u32;
        }
        retained_count += 1;
    }
    prefixes.truncate(retained_count);
}

/// Marks the root, and every node above a marked one.
pub(super) fn keep_ancestors(prefixes: &[Prefix], retained_count: &mut [bool]) {
    retained_count[0] = true;
    // Going backwards, a node shallower than the last one kept is its ancestor.
    let mut depth_kept = 0;
    for (prefix, retained_count) in prefixes.iter().zip(retained_count).rev() {
        *retained_count |= prefix.depth < depth_kept;
        if *retained_count {
            depth_kept = prefix.depth;
        }
    }
}
