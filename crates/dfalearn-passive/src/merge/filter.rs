//! Rules out most merges of one blue node without folding anything.
//!
//! A merge fails if a word below the blue node has the other label below the red one. Following a few
//! such words from many red nodes at once only reads, and the reads do not wait for each other.

use std::ops::Range;

use super::engine::{Blue, Engine, Red};
use super::types::{NodeId, Slot};
use dfalearn_core::Symbol;

/// The maximum and minimum number of red nodes in a batch.
const MAX_BATCH: usize = 128;
const MIN_BATCH: usize = 24;

/// The maximum number of words that are followed, and of nodes that are searched for them.
const MAX_WORDS: usize = 12;
const MAX_SEARCHED_NODES: usize = 96;

/// Filtering ends after this many consecutive words have excluded no node.
const MAX_IDLE_WORDS: u32 = 2;

/// About this many steps along a word take the time of one folded pair.
const STEPS_PER_PAIR: usize = 4;

#[derive(Clone, Debug, Default)]
pub(super) struct MergeFilter {
    /// The blue node, until its words have been found.
    pending_blue: Option<Blue>,
    /// Words below it, as ranges of `symbols`, and their labels.
    words: Vec<(Range<usize>, bool)>,
    symbols: Vec<Symbol>,
    /// The red nodes of the batch that are left, last first.
    remaining: Vec<Red>,
    reached: Vec<NodeId>,
    path: Vec<Symbol>,
    unvisited: Vec<(usize, Slot)>,
    slots: Vec<Slot>,
}

impl MergeFilter {
    /// Resets the filter for `blue`.
    pub(super) fn start(&mut self, blue: Blue) {
        self.pending_blue = Some(blue);
        self.remaining.clear();
    }

    /// Returns the next of `reds` that the filter does not exclude.
    #[inline]
    pub(super) fn next(&mut self, engine: &mut Engine, reds: &mut impl Iterator<Item = Red>) -> Option<Red> {
        while self.remaining.is_empty() {
            self.remaining.push(reds.next()?);
            self.remaining.extend(reds.by_ref().take(MAX_BATCH - 1));
            self.remaining.reverse();
            if self.remaining.len() >= MIN_BATCH && engine.periods.is_none() {
                self.filter_batch(engine);
            }
        }
        self.remaining.pop()
    }

    fn filter_batch(&mut self, engine: &mut Engine) {
        if let Some(blue) = self.pending_blue.take() {
            self.find_words(engine, blue);
        }
        let (mut idle, mut steps) = (0, 0);
        for (word, label) in &self.words {
            let before = self.remaining.len();
            self.reached.clear();
            self.reached.extend(self.remaining.iter().map(|&red| engine.red_node(red)));
            self.symbols[word.clone()].iter().for_each(|&symbol| engine.graph.step_all(&mut self.reached, symbol));
            // Which ones stay is close to random, so this is written without branches.
            let mut kept = 0;
            for (index, &node) in self.reached.iter().enumerate() {
                let found = engine.graph.label(node);
                self.remaining[kept] = self.remaining[index];
                kept += usize::from(!if *label { found.negative } else { found.positive });
            }
            self.remaining.truncate(kept);
            steps += before * (word.len() + 1);
            idle = if kept == before { idle + 1 } else { 0 };
            if kept == 0 || idle == MAX_IDLE_WORDS {
                break;
            }
        }
        engine.graph.add_work((steps / STEPS_PER_PAIR) as u64);
    }

    /// Collects words below `blue` depth first, since every leaf has a label.
    fn find_words(&mut self, engine: &Engine, blue: Blue) {
        let graph = &engine.graph;
        self.words.clear();
        self.symbols.clear();
        self.path.clear();
        self.unvisited.clear();
        let mut node = engine.blue_node(blue);
        for _ in 0..MAX_SEARCHED_NODES {
            let label = graph.label(node);
            if label.positive || label.negative {
                self.symbols.extend_from_slice(&self.path);
                self.words.push((self.symbols.len() - self.path.len()..self.symbols.len(), label.positive));
            }
            graph.edges_of(node, &mut self.slots);
            self.unvisited.extend(self.slots.iter().map(|&slot| (self.path.len(), slot)));
            let Some((depth, slot)) = self.unvisited.pop().filter(|_| self.words.len() < MAX_WORDS) else { break };
            self.path.truncate(depth);
            self.path.push(graph.symbol(slot));
            node = graph.target(slot);
        }
        self.words.sort_by_key(|(word, _)| word.len());
    }
}
