//! Runs the generators of DFAs, and builds the verdict and the notes for their best model.

use std::rc::Rc;
use std::time::Instant;

use dfalearn_core::sample::Example;
use dfalearn_core::{Learned, Result, Sample, Symbol};

use super::merging::create_noisy_generator;
use super::noisy_alternative::{is_much_smaller, report_noisy_alternative, summarize_noisy_model};
use super::task::{DfaGenerator, Fit, Method, Task};
use super::tuning::*;
use super::walkers::{run_greedy_noisy_labels, run_greedy_traces};
use crate::description::{ScoredDfa, compute_label_bits};
use crate::exceptions::with_exceptions;
use crate::expression::report_format;
use crate::merge::Engine;
use crate::note::PassiveNote;
use crate::options::SearchOptions;
use crate::report::{list_mislabelled, report_rule, report_scored_dfa};
use crate::rules::{RuleOr, ScoredRule};
use crate::scheduler::run_generators;
use crate::validation::{
    DEFAULT_EXPONENT, Dataset, FOLD_COUNT, NOISE_FREE_EXPONENT, cross_validate, estimate_rule_verdict,
};

impl Task<'_> {
    /// Returns the best model of `generators`, with the report of `algorithm`.
    pub(super) fn learn(
        &self,
        algorithm: &'static str,
        generators: Vec<DfaGenerator<'_>>,
        started: Instant,
    ) -> Result<Learned> {
        let Task { sample, control, .. } = *self;
        let (model, work) = run_generators(generators, &|score, work| self.get_total_budget(score, work), control)?;
        let mut fit = match model {
            RuleOr::Rule(rule) => return self.report_rule(algorithm, &rule, started),
            RuleOr::Other(fit) => Rc::unwrap_or_clone(fit),
        };
        if let Method::Format(format) = &fit.method {
            return report_format(algorithm, fit.scored, format, sample, self.options, control, started);
        }
        // A model that accepts every word shows that the positive words have no pattern.
        if !self.has_both_labels() && fit.scored.model.accepting() == [true] && !sample.alphabet().is_empty() {
            let tree = Engine::new(sample).to_dfa(sample.alphabet(), None)?;
            fit = Fit { scored: ScoredDfa::from_traces(tree, sample), method: Method::PrefixTree };
        }
        self.report_merged_model(algorithm, fit, work, started)
    }

    /// The model has the exceptions of `rule`, unless labels may be wrong.
    fn report_rule(&self, algorithm: &'static str, rule: &ScoredRule, started: Instant) -> Result<Learned> {
        let (Task { sample, options, control, .. }, plain) = (self, rule.candidate.to_dfa()?);
        let build_example =
            |(word, label): &(_, Symbol)| Example { word: Clone::clone(word), label: label.index() == 1, count: 1 };
        let exceptions = Vec::from_iter(rule.exceptions.iter().filter(|_| !options.noise).map(build_example));
        let scored = ScoredDfa::from_labels(with_exceptions(&plain, &exceptions)?, sample);
        // A DFA rejects a word with an unseen symbol, and class 1 is the negative one.
        let verdict = estimate_rule_verdict(rule, sample.evaluate(&plain), sample, compute_label_bits(sample), Some(1));
        let mut learned = report_scored_dfa(algorithm, scored, verdict, sample, control.stopped(), started);
        report_rule(&mut learned.report, rule, options.noise);
        if options.noise {
            list_mislabelled(&mut learned, sample);
        } else {
            // Exceptions are evidence of wrong labels only if they are too many to be the rule's boundary cases.
            let are_exceptions_costly = rule.error_bits > rule.candidate.model_bits;
            let alternative = summarize_noisy_model(&plain, &learned.model, sample).filter(|_| are_exceptions_costly);
            report_noisy_alternative(&mut learned, alternative, sample);
        }
        Ok(learned)
    }

    /// `search_work` is the work that it took to find `fit`.
    fn report_merged_model(
        &self,
        algorithm: &'static str,
        fit: Fit,
        search_work: u64,
        started: Instant,
    ) -> Result<Learned> {
        let Task { sample, options, control, .. } = *self;
        let stop = control.stopped();
        let ended_early = self.is_budget_reduced.get() && fit.scored.labels.savings() <= 0.0 && stop.is_none();
        let search_work = if ended_early { search_work.min(GREEDY_WORK / 4) } else { search_work };
        let work = &mut if stop.is_some() { 0 } else { MIN_VALIDATION_WORK.max(search_work / VALIDATION_DIVISOR) };
        let mut verdict = fit.scored.make_verdict(fit.scored.estimate_rates(sample, DEFAULT_EXPONENT));
        // The estimate is unreliable for a model of traces, which depends on the words and not only their labels. If it
        // is low, cross-validation decides.
        let is_uncertain = match &verdict.expected[..] {
            [only] => only.unseen_rate < VALIDATION_THRESHOLD,
            _ => !verdict.trusted,
        };
        if is_uncertain && matches!(fit.method, Method::Traces) && *work >= self.get_pass_work() {
            let learn = &mut |part: &Sample, _| Ok(run_greedy_traces(part, work, control));
            let measured = cross_validate(sample, &fit.scored.model, options.seed, FOLD_COUNT, learn)?.validation;
            verdict = if measured.words > 0 { fit.scored.make_verdict(measured.expected) } else { verdict };
        }
        let noisy = self.search_noisy_alternative(&fit, work);
        if matches!(fit.method, Method::Labels) && noisy.as_ref().is_some_and(|noisy| noisy.savings() <= fit.savings())
        {
            verdict = fit.scored.make_verdict(fit.scored.estimate_rates(sample, NOISE_FREE_EXPONENT));
        }
        let alternative = noisy
            .filter(|noisy| noisy.savings() > fit.scored.labels.savings())
            .and_then(|noisy| summarize_noisy_model(&noisy.scored.model, &fit.scored.model, sample));
        let ended_early = ended_early && !verdict.trusted;
        let mut learned = report_scored_dfa(algorithm, fit.scored, verdict, sample, stop, started);
        report_noisy_alternative(&mut learned, alternative, sample);
        let report = &mut learned.report;
        report.findings.method = Some(fit.method.name());
        if ended_early && alternative.is_none() {
            report.add_note(PassiveNote::SearchEndedEarly { full_effort: options.effort * PATTERNLESS_DIVISOR as f64 });
        }
        if options.noise && !self.has_both_labels() {
            report.add_note(PassiveNote::NoiseWithOneLabel);
        }
        match fit.method {
            Method::NoisyLabels => list_mislabelled(&mut learned, sample),
            Method::PrefixTree => report.add_note(PassiveNote::NoPatternInPositives),
            _ => {}
        }
        Ok(learned)
    }

    /// Returns the result of a short search that allows wrong labels, if `fit` may have fitted noise and `work`
    /// suffices.
    fn search_noisy_alternative(&self, Fit { scored, method }: &Fit, work: &mut u64) -> Option<Fit> {
        // States that were added for a wrong label have transitions that few words take.
        let may_fit_noise = scored.labels.uncertain_edges > 0 && !matches!(method, Method::NoisyLabels);
        if !may_fit_noise || !self.has_both_labels() || *work < self.get_pass_work() {
            return None;
        }
        let greedy = self.create_fit(run_greedy_noisy_labels(self.sample, work, self.control)?, Method::NoisyLabels);
        if greedy.savings() <= scored.labels.savings().max(0.0) / 2.0
            || !is_much_smaller(&greedy.scored.model, &scored.model)
        {
            return Some(greedy);
        }
        let mut task = Task::new(self.sample, SearchOptions { noise: true, ..self.options }, self.control).ok()?;
        task.budget = (*work).min(RESTART_WORK);
        match run_generators(vec![create_noisy_generator(&task, 0)], &|_, _| task.budget, self.control) {
            Ok((RuleOr::Other(searched), _)) if searched.savings() > greedy.savings() => {
                Some(Rc::unwrap_or_clone(searched))
            }
            _ => Some(greedy),
        }
    }
}
