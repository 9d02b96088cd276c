//! The generators of a Moore machine that classifies words: state merging, rules and tables over symbol classes.

use std::cell::LazyCell;

use dfalearn_core::{Model, Result, Symbol, Verdict};
use dfalearn_rules::TrainingSet;

use super::task::Task;
use crate::exceptions::with_output_exceptions;
use crate::options::SearchOptions;
use crate::rules::{RuleOr, RuleTask, ScoredRule, has_long_words};
use crate::scheduler::{Candidate, FULL_BUDGET, GOOD_SCORE, Generator, Step, Support, run_generators, scale_budget};
use crate::validation::transducer::Coverage;
use crate::validation::{Dataset, estimate_rule_verdict};

impl Task<'_> {
    pub(super) fn has_one_label_per_word(&self) -> bool {
        let mut has_one_label = !self.is_mealy();
        self.sample.for_each(|trace| has_one_label &= trace.outputs.len() == 1);
        has_one_label
    }

    /// Returns the best of the rules and the model of `merge_states`, with its rule if it was found as one.
    pub(super) fn run_generators(
        &self,
        options: SearchOptions,
        merge_states: &dyn Fn() -> Result<Model>,
    ) -> Result<(Model, Option<ScoredRule>)> {
        let Task { sample, control, .. } = *self;
        let (words, label_bits) = (sample.words(), self.codes.total_bits());
        let budget = (options.effort.max(1.0) * FULL_BUDGET) as u64;
        // The slower method for these words runs only if the other one has no good score.
        let slower_work = scale_budget(budget, GOOD_SCORE);
        let (merge_work, delay) = if has_long_words(words) { (slower_work, 0) } else { (0, slower_work) };
        let get_label = &|index: usize| {
            (sample.labels()[words.endings()[index].node as usize] as usize).checked_sub(1).map(Symbol::new)
        };
        let build_data: &dyn Fn() -> _ = &|| TrainingSet::from_outputs(sample, options.noise);
        let rules = RuleTask {
            words,
            get_label,
            label_bits,
            data: LazyCell::new(build_data),
            subsample: Default::default(),
            delay,
            options,
            control,
        };
        let mut generators = rules.create_generators();
        let merging = Generator::new(merge_work, |_, _| {
            let model = merge_states()?;
            let verdict = Coverage::new(sample, &model).estimate_verdict(self.codes.output_count(), label_bits);
            let score = verdict.model_bits / label_bits.max(1.0);
            let candidate = Candidate { model: RuleOr::Other(model), score, support: Support::Sufficient };
            Ok(Step { candidate: Some(candidate), ..Step::default() })
        });
        generators.insert(0, merging);
        Ok(match run_generators(generators, &|_, _| budget, control)?.0 {
            RuleOr::Other(model) => (model, None),
            RuleOr::Rule(rule) => {
                let exceptions = if options.noise { &[] } else { &rule.exceptions[..] };
                (with_output_exceptions(&rule.candidate.machine, exceptions)?.into(), Some(*rule))
            }
        })
    }

    pub(super) fn estimate_rule_verdict(&self, rule: &ScoredRule) -> Verdict {
        let evaluation = self.sample.evaluate(&rule.candidate.machine.clone().into());
        estimate_rule_verdict(rule, evaluation, self.sample.words(), self.codes.total_bits(), None)
    }
}
