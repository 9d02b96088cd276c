//! The inputs of the verdict and of cross-validation, for a DFA. Class 0 is positive, and class 1 negative.

use dfalearn_core::{ClassRate, Dfa, Result, Sample, StateId, Verdict};

use super::cross_validation::Dataset;
use super::estimate::{DEFAULT_EXPONENT, PathSupport, Tiers, memorised_fraction};
use super::evaluation::{Evaluation, Outcome};
use crate::description::{GraphCode, ScoredDfa, get_node_state};
use crate::note::Caveat;

const CLASS_NAMES: [&str; 2] = ["positive", "negative"];

fn make_outcome(label: bool, count: u32, is_accepted: bool) -> Outcome {
    Outcome { class: u32::from(!label), count, is_wrong: is_accepted != label }
}

fn make_evaluation(sample: &Sample, model: &Dfa, outcomes: Vec<Outcome>) -> Evaluation {
    let excluded =
        sample.minority_examples().iter().map(|row| make_outcome(row.label, row.count, model.accepts(&row.word)));
    Evaluation::new(&CLASS_NAMES, outcomes, &Vec::from_iter(excluded))
}

impl Dataset for Sample {
    type Model = Dfa;

    fn evaluate(&self, model: &Dfa) -> Evaluation {
        let mut outcomes = Vec::with_capacity(self.len());
        self.descend_to_endings(
            StateId::INITIAL,
            |state, symbol| model.table().next(state, symbol),
            |_, ending, state| outcomes.push(make_outcome(ending.label, ending.count, model.is_accepting(state))),
        );
        make_evaluation(self, model, outcomes)
    }

    fn select(&self, keep: &dyn Fn(usize) -> bool) -> Result<Self> {
        Ok(self.part(|index, _| keep(index)))
    }

    fn count_states(model: &Dfa) -> usize {
        model.state_count()
    }
}

impl ScoredDfa {
    /// Returns the expected rates on new words, for the `sample` that the model was scored on.
    pub(crate) fn estimate_rates(&self, sample: &Sample, exponent: f64) -> Vec<ClassRate> {
        let ScoredDfa { model, usage, .. } = self;
        let word_counts = Vec::from_iter(usage.words.iter().map(|counts| counts[0] + counts[1]));
        let tiers =
            Tiers::new(&word_counts, GraphCode::new(model.table(), |edge| word_counts[edge] > 0).iterate_edge_bits());
        let (mut outcomes, mut paths) = (Vec::with_capacity(sample.len()), Vec::with_capacity(sample.len()));
        // For each depth: the lowest tier on the path, and whether some edge on it has only one positive word.
        let (mut stack, mut next_node) = (vec![(tiers.last(), false); usage.height], 1);
        for ending in sample.endings() {
            let (nodes, mut depth) = (next_node..ending.node as usize + 1, 0);
            next_node = nodes.end;
            for (prefix, &edge) in sample.prefixes()[nodes.clone()].iter().zip(&usage.edge_of_node[nodes]) {
                depth = prefix.depth as usize;
                let ((tier, has_singleton), edge) = (stack[depth - 1], edge as usize);
                stack[depth] = (tier.min(tiers.by_edge[edge]), has_singleton | (usage.words[edge][1] == 1));
            }
            let ((tier, has_singleton), state) =
                (stack[depth], get_node_state(model, &usage.edge_of_node, ending.node));
            // An unsupported path rejects, so only a positive word can be lost with its support.
            let is_lost = ending.label & (has_singleton | (usage.ends[state.index()][1] == 1));
            paths.push(PathSupport { tier, loss_probability: f32::from(is_lost) });
            outcomes.push(make_outcome(ending.label, ending.count, model.is_accepting(state)));
        }
        // A model of traces may also have memorised the positive words themselves.
        let memorised = self.traces.map_or(0.0, |traces| memorised_fraction(traces.ratio(), DEFAULT_EXPONENT));
        tiers.estimate_rates(make_evaluation(sample, model, outcomes), &paths, &[memorised, 0.0], exponent)
    }

    /// Returns the verdict for the `expected` rates.
    pub(crate) fn make_verdict(&self, expected: Vec<ClassRate>) -> Verdict {
        let description = self.description();
        let mut verdict = Verdict::new(expected, description.model_bits, description.explained_bits);
        if let [only] = &verdict.expected[..] {
            let is_constant = self.model.state_count() == 1;
            verdict.caveat = Some(Caveat::OneClass { label: only.class == CLASS_NAMES[0], is_constant }.into());
            verdict.trusted &= !is_constant;
        }
        verdict
    }
}
