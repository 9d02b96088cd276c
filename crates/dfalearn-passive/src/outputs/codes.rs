//! Encodes the outputs of a sample for the engine, with the surprisal of each.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::merge::Code;
use dfalearn_core::sample::OutputSample;
use dfalearn_core::{ModelKind, Symbol};

/// A Mealy machine has a code for each output of each input, since the input says much about the output.
/// A Moore machine has one for each output.
pub(super) struct Codes {
    /// The code of each of the engine's nodes.
    pub(super) by_node: Vec<Code>,
    /// The output that each code stands for.
    pub(super) outputs: Arc<[Option<Symbol>]>,
    /// The surprisal of each code, in bits.
    pub(super) bits: Arc<[f64]>,
}

impl Codes {
    pub(super) fn new(sample: &OutputSample) -> Self {
        let by_input = sample.kind() == ModelKind::Mealy;
        let mut numbers = FxHashMap::default();
        // For each pair of an input and a label, the nodes that have it.
        let mut pairs: Vec<(usize, u32, u32)> = Vec::new();
        let mut by_node = vec![0; sample.labels().len() + 1];
        for ((prefix, &label), code) in sample.words().prefixes().iter().zip(sample.labels()).zip(&mut by_node[1..]) {
            if label != 0 {
                let input = if by_input { prefix.symbol.index() } else { 0 };
                let number = *numbers.entry((input, label)).or_insert_with(|| {
                    pairs.push((input, label, 0));
                    pairs.len()
                });
                pairs[number - 1].2 += 1;
                *code = 2 * number as Code;
            }
        }
        let (mut totals, mut most_frequent) =
            (vec![0; sample.alphabet().len() + 1], vec![(0, 0); sample.alphabet().len() + 1]);
        for &(input, label, count) in &pairs {
            totals[input] += count;
            most_frequent[input] = most_frequent[input].max((count, label));
        }
        for code in by_node.iter_mut().filter(|code| **code != 0) {
            let (input, label, _) = pairs[*code as usize / 2 - 1];
            *code += Code::from(most_frequent[input].1 != label);
        }
        let pair = |code: usize| (code / 2).checked_sub(1).map(|number| pairs[number]);
        let codes = 0..2 * pairs.len() + 2;
        let surprisal = |(input, _, count): (usize, u32, u32)| (f64::from(totals[input]) / f64::from(count)).log2();
        Codes {
            outputs: codes.clone().map(|code| pair(code).map(|pair| Symbol::new(pair.1 as usize - 1))).collect(),
            bits: codes.map(|code| pair(code).map_or(0.0, surprisal)).collect(),
            by_node,
        }
    }

    /// Returns the number of prefixes that have an output.
    pub(super) fn output_count(&self) -> usize {
        self.by_node.iter().filter(|&&code| code != 0).count()
    }

    /// Returns the part of [`Self::total_bits`] for the first occurrence of each output, which no merge can save.
    pub(super) fn first_occurrence_bits(&self) -> f64 {
        // Each output has an even and an odd code.
        self.bits.iter().step_by(2).sum()
    }

    /// Returns the description length of the outputs with no model.
    pub(super) fn total_bits(&self) -> f64 {
        self.by_node.iter().map(|&code| self.bits[code as usize]).sum()
    }
}
