//! RPNI on an excerpt of a large tree, which gives what the whole would without folding it.
//!
//! A merge that the excerpt refutes is refuted by the whole, and one that it allows is allowed if the result gives
//! every output of the whole. The moves come in the same order if the excerpt has the smallest prefix that ends with
//! each transition. So the excerpt is grown until both hold.

use super::task::Task;
use crate::merge::rpni;
use crate::merge::{Code, Engine};
use dfalearn_core::automaton::{EdgeOutputs, Kind, StateOutputs, Table};
use dfalearn_core::{Model, StateId, Symbol};

/// The first excerpt has one trace in this many, and each round adds as many of the shortest errors.
const STRIDE: usize = 64;

/// It fails after `MAX_ROUNDS` rounds, or if the excerpt exceeds the node count divided by `MAX_SIZE_DIVISOR`.
const MAX_ROUNDS: usize = 10;
const MAX_SIZE_DIVISOR: usize = 4;

impl Task<'_> {
    /// The machine that RPNI learns from the sample, if an excerpt of it returns the same.
    pub(super) fn rpni_from_excerpt(&self) -> Option<Model> {
        if self.is_mealy() { self.grow_excerpt::<EdgeOutputs>() } else { self.grow_excerpt::<StateOutputs>() }
    }

    fn grow_excerpt<K: Kind<Output = Option<Symbol>>>(&self) -> Option<Model> {
        let (words, nodes) = (self.sample.words(), self.sample.words().prefixes().len());
        let mut kept = vec![false; nodes];
        words.endings().iter().step_by(STRIDE).for_each(|ending| kept[ending.node as usize] = true);
        for _ in 0..MAX_ROUNDS {
            let excerpt = words.excerpt(&mut kept);
            let codes = kept.iter().zip(&self.codes.by_node[1..]).filter_map(|(&kept, &code)| kept.then_some(code));
            let codes: Vec<Code> = [0].into_iter().chain(codes).collect();
            let mut engine = Engine::with_outputs(&excerpt, self.labelled(), &codes);
            // Where the excerpt is too sparse, RPNI would take quadratic time to show that.
            if codes.len() > nodes / MAX_SIZE_DIVISOR
                || !rpni::merge_within(&mut engine, &excerpt, nodes as u64, self.control)
            {
                return None;
            }
            let output = |index| self.codes.outputs[engine.graph().code(index) as usize];
            let (table, outputs) = engine.to_table::<K>(words.alphabet().len(), None, &output, None).ok()?;
            let required = self.find_required_nodes::<K>(&table, &outputs);
            if required.iter().all(|&node| kept[node as usize]) {
                return self.build_model(&engine, None, &|index| engine.graph().code(index)).ok();
            }
            required.into_iter().for_each(|node| kept[node as usize] = true);
        }
        None
    }

    /// The smallest prefix that ends with each transition, and the smallest few after which the output is wrong.
    fn find_required_nodes<K: Kind<Output = Option<Symbol>>>(&self, table: &Table, outputs: &[K::Output]) -> Vec<u32> {
        const NONE: (u32, u32) = (u32::MAX, 0);
        let (words, labels) = (self.sample.words(), self.sample.labels());
        let (mut path, mut firsts, mut mistakes) =
            (vec![StateId::INITIAL], vec![NONE; table.targets().len()], Vec::new());
        for ((node, prefix), &label) in (0..).zip(words.prefixes()).zip(labels).skip(1) {
            let depth = prefix.depth as usize;
            let edge = path[depth - 1].index() * table.symbol_count() + prefix.symbol.index();
            if depth == path.len() {
                path.push(StateId::INITIAL);
            }
            path[depth] = table.targets()[edge];
            if prefix.depth < firsts[edge].0 {
                firsts[edge] = (prefix.depth, node);
            }
            let output = outputs[if K::ON_EDGES { edge } else { path[depth].index() }];
            if label != 0 && output != Some(Symbol::new(label as usize - 1)) {
                mistakes.push((prefix.depth, node));
            }
        }
        let maximum = 1 + words.len() / STRIDE;
        if mistakes.len() > maximum {
            mistakes.select_nth_unstable(maximum);
            mistakes.truncate(maximum);
        }
        firsts.into_iter().chain(mistakes).map(|(_, node)| node).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use dfalearn_core::sample::{OutputSampleBuilder, SampleBuilder};
    use dfalearn_core::{Control, ModelKind, rng};

    #[test]
    fn excerpt_yields_the_same_machine_as_the_full_sample() {
        let (rng, control) = (&mut rng::seeded(1), Control::new());
        let mut outcomes = [0; 2];
        for round in 0..240 {
            let (kind, states) = ([ModelKind::Mealy, ModelKind::Moore][round % 2], rng.random_range(1..12));
            let rows: Vec<[usize; 3]> = (0..states).map(|_| [(); 3].map(|()| rng.random_range(0..states))).collect();
            let mut builder = OutputSampleBuilder::new(kind, SampleBuilder::new());
            for _ in 0..rng.random_range(5..400) {
                let inputs: Vec<usize> = (0..rng.random_range(1..40)).map(|_| rng.random_range(0..3)).collect();
                let mut state = 0;
                let outputs = inputs.iter().map(|&input| {
                    state = rows[state][input];
                    (state % 3).to_string()
                });
                // Half of the Moore samples are labelled words.
                let unseen = if round % 4 == 3 { inputs.len() - 1 } else { 0 };
                let outputs: Vec<String> = outputs.collect();
                builder.push_names(inputs.iter().map(usize::to_string), &outputs[unseen..]).unwrap();
            }
            let sample = builder.build().unwrap();
            let task = Task::new(&sample, &control);
            let mut engine = task.create_engine();
            rpni::merge(&mut engine, sample.words(), None, &control);
            let full_model = task.build_model(&engine, None, &|index| engine.graph().code(index)).unwrap();
            let from_excerpt = task.rpni_from_excerpt();
            outcomes[usize::from(from_excerpt.is_some())] += 1;
            assert!(from_excerpt.is_none_or(|from_excerpt| from_excerpt == full_model), "round {round}");
        }
        assert!(outcomes.iter().all(|&count| count > 10), "{outcomes:?}");
    }
}
