//! In-memory indexes of the answers in a cache file. Outputs are laid out as in a response of an oracle.

use dfalearn_core::{Error, Result, Symbol, Word, limits};

use super::tree::{Node, Tree};
use super::word_set::WordSet;

pub(super) trait CacheIndex {
    /// Adds an answer of an earlier run.
    fn load(&mut self, word: &[Symbol], outputs: &[Symbol]) -> Result<()>;

    /// Returns the last output of `word` from an earlier run. Each record is replayed once at most.
    fn replay(&mut self, word: &[Symbol]) -> Option<Symbol>;

    /// Returns the outputs of `word` from an earlier run.
    fn get(&self, word: &[Symbol]) -> Option<Vec<Symbol>>;

    /// Returns words that cover all answers of earlier runs.
    fn list_words(&self) -> Vec<Word>;

    /// Adds an answer of this run. Returns true if it should be written to the file.
    fn insert(&mut self, word: &[Symbol], outputs: &[Symbol]) -> bool;

    /// Adds an answer of this run, which replaces any output that it contradicts.
    fn overwrite(&mut self, _word: &[Symbol], _outputs: &[Symbol]) {}
}

/// Labelled words. Each vote is a record, and only those for the majority label are replayed.
#[derive(Default)]
pub(super) struct WordIndex {
    words: WordSet,
    /// For each word, the number of records that reject it, that accept it, and that have been replayed.
    counts: Vec<[u32; 3]>,
}

impl WordIndex {
    fn majority_label(&self, id: usize) -> Option<Symbol> {
        let [rejections, acceptances, _] = self.counts[id];
        (rejections != acceptances).then(|| Symbol::new((acceptances > rejections).into()))
    }
}

impl CacheIndex for WordIndex {
    fn load(&mut self, word: &[Symbol], outputs: &[Symbol]) -> Result<()> {
        let id = self.words.insert(word);
        self.counts.resize(self.words.len(), [0; 3]);
        self.counts[id][outputs[0].index()] += 1;
        Ok(())
    }

    fn replay(&mut self, word: &[Symbol]) -> Option<Symbol> {
        let id = self.words.find(word)?;
        let label = self.majority_label(id).filter(|label| self.counts[id][2] < self.counts[id][label.index()])?;
        self.counts[id][2] += 1;
        Some(label)
    }

    fn get(&self, word: &[Symbol]) -> Option<Vec<Symbol>> {
        Some(vec![self.majority_label(self.words.find(word)?)?])
    }

    fn list_words(&self) -> Vec<Word> {
        (0..self.words.len()).map(|id| self.words.word(id)).collect()
    }

    fn insert(&mut self, _: &[Symbol], _: &[Symbol]) -> bool {
        true
    }
}

/// Runs of a system. Where two records disagree, the later one corrects the earlier.
#[derive(Default)]
pub(super) struct RunIndex {
    tree: Tree,
    /// For each node that was loaded, whether it has been replayed. The nodes of this run follow those.
    is_replayed: Vec<bool>,
}

impl RunIndex {
    fn find_loaded(&self, word: &[Symbol]) -> Option<Node> {
        self.tree.descendant(Node::ROOT, word).filter(|node| !word.is_empty() && node.index() < self.is_replayed.len())
    }
}

impl CacheIndex for RunIndex {
    fn load(&mut self, word: &[Symbol], outputs: &[Symbol]) -> Result<()> {
        if self.tree.len() + word.len() > limits::MAX_OBSERVED_STEPS {
            return Err(Error::limit("steps in a cache", limits::MAX_OBSERVED_STEPS));
        }
        self.overwrite(word, outputs);
        self.is_replayed.resize(self.tree.len(), false);
        Ok(())
    }

    fn replay(&mut self, word: &[Symbol]) -> Option<Symbol> {
        let node = self.find_loaded(word)?;
        (!std::mem::replace(&mut self.is_replayed[node.index()], true)).then(|| self.tree.output(node))
    }

    fn get(&self, word: &[Symbol]) -> Option<Vec<Symbol>> {
        Some(self.tree.outputs(self.find_loaded(word)?))
    }

    fn list_words(&self) -> Vec<Word> {
        let is_loaded = |node: &Node| node.index() < self.is_replayed.len();
        let leaves = self
            .tree
            .nodes()
            .take_while(is_loaded)
            .filter(|&node| !self.tree.children(node).any(|child| is_loaded(&child)));
        leaves.map(|leaf| self.tree.inputs(Node::ROOT, leaf)).filter(|word| self.find_loaded(word).is_some()).collect()
    }

    /// A run is written if it has a new step and contradicts no earlier one, since it may have been noise.
    fn insert(&mut self, word: &[Symbol], outputs: &[Symbol]) -> bool {
        let (mut node, mut known) = (Node::ROOT, 0);
        while let Some(child) = word.get(known).and_then(|&input| self.tree.child(node, input)) {
            (node, known) = (child, known + 1);
        }
        let is_new = known < word.len() && (self.tree.len() == 1 || outputs.starts_with(&self.tree.outputs(node)));
        if is_new {
            self.overwrite(word, outputs);
        }
        is_new
    }

    fn overwrite(&mut self, word: &[Symbol], outputs: &[Symbol]) {
        let mut node = Node::ROOT;
        self.tree.replace_output(node, outputs[0]);
        for (&input, &output) in word.iter().zip(&outputs[1..]) {
            node = self.tree.child(node, input).unwrap_or_else(|| self.tree.add(node, input, output));
            self.tree.replace_output(node, output);
        }
    }
}
