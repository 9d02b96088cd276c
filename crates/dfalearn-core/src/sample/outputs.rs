//! Words with named outputs: the traces of a Mealy machine, or the labelled words of a Moore machine.

use super::Sample;
use crate::{Alphabet, ModelKind, Symbol};

/// One row of an [`OutputSample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trace<'a> {
    /// The inputs.
    pub inputs: &'a [Symbol],
    /// The outputs that were seen, the last of them after the last input. A labelled word has one.
    pub outputs: &'a [Symbol],
}

impl Trace<'_> {
    /// How many inputs had been given when the first of its outputs was seen.
    pub fn first_observed(&self) -> usize {
        self.inputs.len() + 1 - self.outputs.len()
    }
}

/// Where a row ends in the prefix tree, and where its outputs lie among those of all rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct TraceRow {
    pub(super) node: u32,
    pub(super) number: u32,
    pub(super) start: u32,
    pub(super) end: u32,
}

/// Inputs with the outputs that followed them, kept as a prefix tree that does not depend on the order of the rows.
/// An [`OutputSampleBuilder`](super::OutputSampleBuilder) makes one.
#[derive(Clone, Debug)]
pub struct OutputSample {
    pub(super) kind: ModelKind,
    /// The inputs alone, every word of them positive.
    pub(super) words: Sample,
    pub(super) output_alphabet: Alphabet,
    /// In the order of their nodes, and then of their outputs.
    pub(super) rows: Vec<TraceRow>,
    pub(super) outputs: Vec<Symbol>,
    /// For each node, the output after its prefix plus one, or zero if none is known.
    pub(super) labels: Vec<u32>,
    pub(super) has_conflicts: bool,
}

impl OutputSample {
    /// The kind of machine that it is a sample of.
    pub fn kind(&self) -> ModelKind {
        self.kind
    }

    /// Its inputs.
    pub fn alphabet(&self) -> &Alphabet {
        self.words.alphabet()
    }

    /// The names of its outputs.
    pub fn output_alphabet(&self) -> &Alphabet {
        &self.output_alphabet
    }

    /// The number of rows, repeats included.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether it has no row.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// What was done to the rows as given.
    pub fn notes(&self) -> &[crate::Message] {
        self.words.notes()
    }

    /// Visits every row, in dictionary order. Rows that contradict each other are there as they were given.
    pub fn for_each(&self, mut visit: impl FnMut(Trace<'_>)) {
        self.walk(|_, trace, _| visit(trace));
    }

    /// Visits each distinct row once, with the number of its copies.
    pub fn for_each_distinct(&self, mut visit: impl FnMut(Trace<'_>, u32)) {
        let (mut following_rows, mut copies) = (self.rows.iter().skip(1), 0);
        self.walk(|row, trace, _| {
            copies += 1;
            let outputs = |next: &TraceRow| &self.outputs[next.start as usize..next.end as usize];
            if following_rows.next().is_none_or(|next| next.node != row.node || outputs(next) != trace.outputs) {
                visit(trace, std::mem::take(&mut copies));
            }
        });
    }

    /// Whether some rows contradict each other.
    pub fn has_conflicts(&self) -> bool {
        self.has_conflicts
    }

    /// Visits every row with the nodes at which its outputs were seen.
    pub fn for_each_with_nodes(&self, mut visit: impl FnMut(Trace<'_>, &[u32])) {
        self.walk(|_, trace, nodes| visit(trace, nodes));
    }

    pub(super) fn walk(&self, mut visit: impl FnMut(&TraceRow, Trace<'_>, &[u32])) {
        let (mut inputs, mut path, mut next_node) = (Vec::new(), vec![0], 1);
        for row in &self.rows {
            for (node, prefix) in (next_node..=row.node).zip(&self.words.prefixes()[next_node as usize..]) {
                inputs.truncate(prefix.depth as usize - 1);
                path.truncate(prefix.depth as usize);
                inputs.push(prefix.symbol);
                path.push(node);
            }
            next_node = row.node + 1;
            let trace = Trace { inputs: &inputs, outputs: &self.outputs[row.start as usize..row.end as usize] };
            visit(row, trace, &path[trace.first_observed()..]);
        }
    }

    /// The prefix tree of the inputs.
    pub fn words(&self) -> &Sample {
        &self.words
    }

    /// For each node of [`Self::words`], the output after its prefix plus one, or zero if none is known.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }
}
