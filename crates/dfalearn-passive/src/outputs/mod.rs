//! Learns Mealy and Moore machines, with the engine and the search driver that learn DFAs.

mod codes;
mod excerpt;
mod rules;
mod search;
mod task;

use std::time::Instant;

use dfalearn_core::sample::{OutputSample, OutputScore};
use dfalearn_core::{Control, Error, Learned, Model, Report, Result, Suspect, Verdict};

use crate::error::PassiveError;
use crate::merge::{edsm, rpni};
use crate::note::{Caveat, PassiveNote};
use crate::options::{Algorithm, SearchOptions};
use crate::report::{MAX_LISTED_WORDS, create_report, record_errors, report_rule, stores_most_symbols};
use crate::rules::ScoredRule;
use crate::validation::transducer::Coverage;
use crate::validation::{CrossValidation, FOLD_COUNT, add_validation, cross_validate};
use task::Task;

/// An estimated rate below this is cross-validated. Where outputs say little about states, as with a balance, many
/// traces can take a wrong transition without an error, and the estimate has had about ten times too few errors.
const VALIDATION_THRESHOLD: f64 = 0.995;

/// The runs of that cross-validation together get the effort of the search divided by this.
const VALIDATION_DIVISOR: f64 = 3.0;

/// They learn from about this many rows in total, or else run once, so that a rare label does not slow a large job.
const VALIDATION_ROWS: usize = 10_000;

/// Learns Mealy and Moore machines.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutputLearner {
    /// The algorithm.
    pub algorithm: Algorithm,
    /// The options of the algorithms that search.
    pub search: SearchOptions,
    /// Whether to cross-validate the result.
    pub validate: bool,
}

impl OutputLearner {
    /// Learns a Mealy or Moore machine, whichever `sample` is for. What the sample never shows stays unknown.
    ///
    /// # Errors
    ///
    /// [`PassiveError::UnsupportedKind`] if the algorithm learns only DFAs, or [`Error::Input`] if the machine would
    /// exceed the [limits](dfalearn_core::limits).
    pub fn learn(&self, sample: &OutputSample, control: &Control) -> Result<Learned<Model>> {
        let started = Instant::now();
        let task = Task::new(sample, control);
        let (model, rule) = self.fit_model(&task)?;
        let (stop, coverage) = (control.stopped(), Coverage::new(sample, &model));
        let verdict = match &rule {
            Some(rule) => task.estimate_rule_verdict(rule),
            None => coverage.estimate_verdict(task.codes.output_count(), task.codes.total_bits()),
        };
        let is_uncertain = rule.is_none() && verdict.expected.iter().any(|class| class.rate < VALIDATION_THRESHOLD);
        let validation = (self.validate || is_uncertain).then(|| self.cross_validate(sample, &model, control));
        let verdict = match &validation {
            Some(Ok(validation)) => validation.correct_verdict(verdict, model.state_count()),
            Some(Err(_)) if is_uncertain => {
                Verdict { trusted: false, caveat: Some(Caveat::NotValidated.into()), ..verdict }
            }
            _ => verdict,
        };
        let mut report = create_report(self.algorithm.name(), verdict, coverage.trace_count, stop, started);
        report.notes.splice(0..0, sample.notes().iter().cloned());
        if stores_most_symbols(coverage.edge_counts().iter().copied(), coverage.symbol_count) {
            report.add_note(PassiveNote::ListsWords);
        }
        if let Some(rule) = &rule {
            report_rule(&mut report, rule, self.search.noise);
        }
        report_unknown_transitions(&model, &mut report);
        if self.search.noise || sample.has_conflicts() {
            list_wrong_outputs(sample, &model, &mut report);
        }
        if let Some(validation) = validation.filter(|_| self.validate) {
            add_validation(validation, &mut report)?;
        }
        Ok(Learned { model, report })
    }

    /// Cross-validates with the full effort if `self.validate` is set, and otherwise with a reduced one.
    fn cross_validate(&self, sample: &OutputSample, model: &Model, control: &Control) -> Result<CrossValidation> {
        let max_runs = if self.validate { FOLD_COUNT } else { VALIDATION_ROWS.div_ceil(sample.len().max(1)) };
        cross_validate(sample, model, self.search.seed, max_runs, &mut |part, run_count| {
            let effort = self.search.effort / if self.validate { 1.0 } else { VALIDATION_DIVISOR * run_count as f64 };
            control.check()?;
            let learner = OutputLearner { search: SearchOptions { effort, ..self.search }, ..*self };
            let fold_model = learner.fit_model(&Task::new(part, control));
            control.check().and(fold_model).map(|(model, _)| Some(model))
        })
    }

    /// Returns the model, with its rule if it was found as one.
    fn fit_model(&self, task: &Task<'_>) -> Result<(Model, Option<ScoredRule>)> {
        if self.algorithm == Algorithm::Auto && task.has_one_label_per_word() {
            return task.run_generators(self.search, &|| self.merge_states(task));
        }
        Ok((self.merge_states(task)?, None))
    }

    fn merge_states(&self, task: &Task<'_>) -> Result<Model> {
        let Task { sample, control, .. } = *task;
        // A machine that fits all of a large sample, although learned from an excerpt, needs no search either.
        let allows_excerpt = matches!(self.algorithm, Algorithm::Auto | Algorithm::Rpni) && !self.search.noise;
        if allows_excerpt
            && task.exceeds_search_budget(&self.search)
            && let Some(model) = task.rpni_from_excerpt()
        {
            return Ok(model);
        }
        let (engine, stop) = match self.algorithm {
            Algorithm::Auto | Algorithm::Beam => return task.search(&self.search),
            Algorithm::Edsm => edsm::merge(task.create_engine(), control),
            Algorithm::Rpni => {
                let mut engine = task.create_engine();
                let (stop, _) = rpni::merge(&mut engine, sample.words(), None, control);
                (engine, stop)
            }
            Algorithm::Exact | Algorithm::Redirect => {
                let cause = PassiveError::UnsupportedKind { algorithm: self.algorithm.name(), kind: sample.kind() };
                return Err(Error::input(cause));
            }
        };
        task.build_model(&engine, stop, &|index| engine.graph().code(index))
    }
}

fn report_unknown_transitions(model: &Model, report: &mut Report) {
    let count = match model {
        Model::Mealy(mealy) => mealy.unknown_transitions(),
        Model::Moore(moore) => moore.unknown_transitions(),
        _ => 0,
    };
    report.findings.unknown_transitions = Some(count);
    if count > 0 {
        report.add_note(PassiveNote::UnknownTransitions { count, total: model.state_count() * model.alphabet().len() });
    }
}

/// Adds the first output of each row that `model` does not produce to the findings and notes of `report`.
fn list_wrong_outputs(sample: &OutputSample, model: &Model, report: &mut Report) {
    let OutputScore { steps, mistakes, .. } = sample.score(model, usize::MAX);
    let names = |word| sample.alphabet().decode(word).into_iter().map(str::to_owned).collect();
    let rows = mistakes.iter().map(|mistake| Suspect { word: names(&mistake.word), label: mistake.expected.clone() });
    report.findings.suspect_outputs = Some(rows.collect());
    let count = steps.total() - steps.right;
    if count > 0 {
        record_errors(report, count);
        report.add_note(PassiveNote::WrongOutputs { count });
    }
    for mistake in mistakes.iter().take(MAX_LISTED_WORDS) {
        report.add_note(PassiveNote::ListItem { text: mistake.describe(sample.alphabet()) });
    }
}
