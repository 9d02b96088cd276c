//! The input that the generators of DFAs share, and the score of their models.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use dfalearn_core::{Control, Dfa, Result, Sample};
use dfalearn_pattern::Format;

use super::suffix_dependence::has_suffix_dependence;
use super::tuning::*;
use super::walkers::run_greedy_traces;
use crate::description::{ScoredDfa, compute_label_bits};
use crate::options::SearchOptions;
use crate::rules::{FULL_BUDGET_BITS, RuleOr, get_error_weight, has_long_words};
use crate::scheduler::{Candidate, FULL_BUDGET, Generator, Step, Support};
use crate::search::evidence::{Evidence, Labels};

/// The model of any generator of DFAs.
pub(super) type AnyFit = RuleOr<Rc<Fit>>;
pub(super) type DfaGenerator<'a> = Generator<'a, AnyFit>;
pub(super) type DfaStep<'a> = Step<'a, AnyFit>;

/// The method that found a model.
#[derive(Clone)]
pub(super) enum Method {
    Rpni,
    Edsm,
    Labels,
    NoisyLabels,
    Traces,
    PrefixTree,
    Format(Rc<Format>),
}

impl Method {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Method::Rpni => "rpni",
            Method::Edsm => "edsm",
            Method::Labels => "labels",
            Method::NoisyLabels => "noisy-labels",
            Method::Traces => "traces",
            Method::PrefixTree => "prefix-tree",
            Method::Format(_) => "format",
        }
    }
}

/// A DFA, and the method that found it.
#[derive(Clone)]
pub(super) struct Fit {
    pub(super) scored: ScoredDfa,
    pub(super) method: Method,
}

impl Fit {
    pub(super) fn savings(&self) -> f64 {
        self.scored.description().savings()
    }

    /// Returns true if the model is short against what it explains.
    pub(super) fn compresses(&self) -> bool {
        self.scored.description().ratio() <= COMPRESSING_RATIO
            && self.scored.singleton_fraction() <= MAX_SINGLETON_FRACTION
    }

    /// Returns true if it models traces that are so dense that no search is expected to improve it.
    pub(super) fn has_conclusive_traces(&self) -> bool {
        self.compresses()
            && self
                .scored
                .traces
                .is_some_and(|traces| traces.ratio() <= CONCLUSIVE_RATIO && traces.has_few_uncertain_edges())
    }
}

/// A sample with its budget, and the statistics that decide where a long search pays. They are computed on demand.
pub(super) struct Task<'a> {
    pub(super) sample: &'a Sample,
    pub(super) options: SearchOptions,
    pub(super) control: &'a Control,
    /// The work of the beam searches, unless it is reduced.
    pub(super) budget: u64,
    /// Whether the budget is reduced if the labels show no pattern, and whether that has happened.
    pub(super) may_reduce_budget: bool,
    pub(super) is_budget_reduced: Cell<bool>,
    negative_match_fraction: OnceCell<f64>,
    is_patternless: OnceCell<bool>,
}

impl<'a> Task<'a> {
    pub(super) fn new(sample: &'a Sample, options: SearchOptions, control: &'a Control) -> Result<Self> {
        options.check()?;
        let prefixes = sample.prefixes().len() as f64;
        let size_fraction = (prefixes / FULL_BUDGET_PREFIXES)
            .min(compute_label_bits(sample).max(sample.distinct(true) as f64) / FULL_BUDGET_BITS)
            .min(prefixes / sample.alphabet().len() as f64 / FULL_BUDGET_PREFIXES_PER_SYMBOL);
        let budget = (options.effort * FULL_BUDGET * size_fraction.min(1.0).powi(3)).min(1e17) as u64;
        let (may_reduce_budget, is_budget_reduced, negative_match_fraction, is_patternless) = Default::default();
        Ok(Task {
            sample,
            options,
            control,
            budget,
            may_reduce_budget,
            is_budget_reduced,
            negative_match_fraction,
            is_patternless,
        })
    }

    pub(super) fn has_both_labels(&self) -> bool {
        (1..self.sample.len()).contains(&self.sample.distinct(true))
    }

    /// Returns the work within which a greedy pass ends if the words are dense.
    pub(super) fn get_pass_work(&self) -> u64 {
        PASS_WORK_PER_PREFIX * self.sample.prefixes().len() as u64
    }

    /// Returns the work that greedy generators may do at any effort.
    pub(super) fn get_greedy_budget(&self) -> u64 {
        GREEDY_WORK + Labels::PAIR_COST * self.get_pass_work()
    }

    /// Returns the budget of a sample with no pattern.
    pub(super) fn get_reduced_budget(&self) -> u64 {
        self.budget.min((self.options.effort * FULL_BUDGET) as u64 / PATTERNLESS_DIVISOR)
    }

    /// Returns true if `score` shows no compression, the labels do not depend on how words end, and the negative words
    /// look just like the positive ones.
    fn lacks_pattern(&self, score: f64) -> bool {
        let is_patternless =
            || !has_suffix_dependence(self.sample) && self.get_negative_match_fraction() > PATTERNLESS_MATCH_FRACTION;
        let lacks_pattern =
            self.may_reduce_budget && score > MAX_REFINABLE_RATIO && *self.is_patternless.get_or_init(is_patternless);
        self.is_budget_reduced.update(|was_reduced| was_reduced || lacks_pattern);
        lacks_pattern
    }

    /// Returns the total budget of all generators, given the best `score` and the `work` done so far.
    pub(super) fn get_total_budget(&self, score: f64, work: u64) -> u64 {
        // A run that ends sooner than this does not pay for the test.
        if (work > GREEDY_WORK / 4 || self.is_patternless.get().is_some()) && self.lacks_pattern(score) {
            return self.get_reduced_budget().max(GREEDY_WORK);
        }
        self.budget + self.get_greedy_budget()
    }

    /// Returns true if the sample is large and shows no pattern, so that EDSM could not finish within its budget.
    pub(super) fn is_edsm_unaffordable(&self) -> bool {
        4 * Labels::PAIR_COST * self.get_pass_work() > self.get_reduced_budget().max(GREEDY_WORK)
            && self.lacks_pattern(f64::INFINITY)
    }

    /// Returns the budget of a beam search from a model with `score`, or `None` if it would not pay for one pass.
    pub(super) fn get_beam_budget(&self, score: f64) -> Option<u64> {
        if !self.may_reduce_budget {
            return Some(self.budget);
        }
        // On long words that are no traces, too few merges have evidence for a long search to pay.
        let is_reduced = self.lacks_pattern(score) || (has_long_words(self.sample) && !self.has_informative_traces());
        self.is_budget_reduced.update(|was_reduced| was_reduced || is_reduced);
        let budget = if is_reduced { self.get_reduced_budget() } else { self.budget };
        (budget >= 3 * self.get_pass_work()).then_some(budget)
    }

    /// Returns true if the pattern of the positive words excludes most negative ones. Otherwise compressing the
    /// positive words says nothing about the labels, and a model must be scored by those.
    pub(super) fn has_informative_traces(&self) -> bool {
        !self.has_both_labels() || self.get_negative_match_fraction() <= MAX_NEGATIVE_MATCH_FRACTION
    }

    /// Returns the fraction of negative words that fit the pattern of the positive ones, or 0 if none is quickly found.
    fn get_negative_match_fraction(&self) -> f64 {
        let Task { sample, control, .. } = *self;
        *self.negative_match_fraction.get_or_init(|| {
            let (stride, mut indices) = (sample.distinct(true).div_ceil(PATTERN_WORDS), 0..);
            let positives = sample.part(|_, label| label && indices.next().is_some_and(|index| index % stride == 0));
            let mut budget = GREEDY_WORK / 3 + PASS_WORK_PER_PREFIX * positives.prefixes().len() as u64;
            let score = run_greedy_traces(&positives, &mut budget, control).map(|pattern| sample.score(&pattern));
            score.map_or(0.0, |score| score.false_positives as f64 / sample.count(false) as f64)
        })
    }

    /// Scores `model` as an encoding of the labels or, if `method` reads informative traces and that explains more, of
    /// the positive words.
    pub(super) fn create_fit(&self, model: Dfa, method: Method) -> Fit {
        if !matches!(method, Method::Traces) || !self.has_informative_traces() {
            return Fit { scored: ScoredDfa::from_labels(model, self.sample), method };
        }
        let mut scored = ScoredDfa::from_traces(model, self.sample);
        let label_bits = compute_label_bits(self.sample);
        scored.traces.take_if(|traces| self.has_both_labels() && TRACE_BIT_WEIGHT * traces.explained_bits < label_bits);
        Fit { scored, method }
    }

    /// Returns the [score](Candidate::score) of `scored`.
    fn compute_score(&self, scored: &ScoredDfa) -> f64 {
        let label_bits = compute_label_bits(self.sample).max(1.0);
        let explained_bits =
            scored.traces.map_or(label_bits, |traces| (TRACE_BIT_WEIGHT * traces.explained_bits).max(1.0));
        let error_bits = if scored.labels.has_errors { label_bits - scored.labels.explained_bits } else { 0.0 };
        scored.description().model_bits / explained_bits + get_error_weight(&self.options) * error_bits / label_bits
    }

    pub(super) fn create_candidate(&self, fit: Rc<Fit>) -> Candidate<AnyFit> {
        let is_sufficient = fit.scored.description().has_few_uncertain_edges();
        Candidate {
            score: self.compute_score(&fit.scored),
            support: if is_sufficient { Support::Sufficient } else { Support::Partial },
            model: RuleOr::Other(fit),
        }
    }
}
