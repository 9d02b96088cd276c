//! Checks a rule on a model, or on a live system while it is learned.

use dfalearn_core::automaton::{Property, RuleError, RunGraph, Violation};
use dfalearn_core::{Control, Error, Guarantee, Learned, Model, Result, Word};
use dfalearn_sul::{AnyTeacher, StepCounter, attach_findings};

use super::branches::PossibleOutputs;
use super::outcome::{CheckSubject, Checked, Finding};
use super::shrink::{MAX_RUNS, observe_word};
use crate::driver::{Driver, SystemBackend};
use crate::error::{AnswerError, CheckError};
use crate::note::QueryNote;
use crate::options::Learner;

/// How often a system must repeat the loop of a witness, which is enough to expose a typical retry counter.
const LOOP_REPETITIONS: usize = 30;

impl Checked {
    /// Checks that no run of `model` violates `rule`. Every output of a stochastic Mealy machine counts as possible, as
    /// does a minority output of another machine unless it is attributed to noise.
    ///
    /// # Errors
    ///
    /// As for [`Property::find_violation`].
    pub fn of_rule(model: &Model, rule: &dyn Property, control: &Control) -> Result<Self> {
        let possible = PossibleOutputs::of(model)?;
        let graph = possible.as_ref().map_or_else(|| RunGraph::new(model), PossibleOutputs::build_graph)?;
        let (violation, mut notes) = (rule.find_violation(&graph, control)?, rule.list_notes(&graph, control)?);
        notes.extend(possible.iter().flat_map(|possible| possible.list_notes(violation.as_ref())));
        let finding = violation.map(|violation| Finding::of_violation(model, violation));
        Ok(Checked { finding, report: None, notes, subject: CheckSubject::Rule })
    }

    /// As [`Self::of_rule`], for a model whose learner was stopped early. Such a model can only violate a rule.
    ///
    /// # Errors
    ///
    /// Also [`CheckError::IncompleteModel`] if there is no violation.
    pub fn of_rule_on_incomplete(model: &Model, rule: &dyn Property, control: &Control) -> Result<Self> {
        let checked = Self::of_rule(model, rule, control)?;
        if checked.finding.is_some() { Ok(checked) } else { Err(Error::input(CheckError::IncompleteModel)) }
    }
}

impl Learner {
    /// Learns a system, and checks `rule` on each hypothesis (black-box checking).
    /// A witness that the system reproduces ends the search, and any other is a counterexample.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`] and [`Property::find_violation`]. Also [`Error::Stopped`] if learning is stopped before
    /// a witness is confirmed.
    pub fn check_rule(&self, rule: &dyn Property, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Checked> {
        let mut checked =
            self.search_system(rule, teacher, control).map_err(|error| attach_findings(error, teacher))?;
        if let Some(report) = &mut checked.report {
            teacher.add_findings(report);
            checked.notes.append(&mut report.notes);
        }
        Ok(checked)
    }

    fn search_system(&self, rule: &dyn Property, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Checked> {
        teacher.system().ok_or_else(|| Error::input(CheckError::RuleNeedsSystem))?;
        let find_violation = |model: &Model| match rule.find_violation(&RunGraph::new(model)?, control) {
            // A later hypothesis may have the output that a pattern names.
            Err(error) if matches!(error.downcast_ref(), Some(RuleError::MisspeltName { .. })) => Ok(None),
            result => result,
        };
        let find_witness = |model: &Model| Ok(find_violation(model)?.as_ref().map(unroll_loop));
        let mut steps = StepCounter::with_limit(self.get_step_limit(teacher));
        let Learned { model, mut report } =
            Driver::<SystemBackend<'_>>::open(self, None, teacher, Some(&mut steps), control)?
                .learn_until_witness(&find_witness)?;
        if let Guarantee::Incomplete(stop) = report.guarantee {
            return Err(Error::Stopped(stop));
        }
        // The system has confirmed a witness exactly if learning ended before the tests.
        let is_confirmed = report.guarantee == Guarantee::Consistent;
        let Some(violation) = is_confirmed.then(|| find_violation(&model)).transpose()?.flatten() else {
            return Ok(Checked { report: Some(report), ..Checked::of_rule(&model, rule, control)? });
        };
        // This run bypasses the cache, and records the transcript.
        let witness = unroll_loop(&violation);
        let (predicted, mut attempts) = (model.respond(model.alphabet().decode(&witness)), 1..MAX_RUNS);
        let mut observed = loop {
            let (observed, _) = observe_word(teacher, &witness, &mut steps)?;
            if predicted.iter().rev().zip(observed.iter().rev()).all(|(name, step)| *name == step.output.as_deref()) {
                break observed;
            } else if attempts.next().is_none() {
                let query = format!("the inputs {}", model.alphabet().quote(&witness));
                return Err(Error::teacher(query, AnswerError::UnrepeatableViolation));
            }
        };
        observed.truncate(1 + violation.inputs.len());
        let notes = (violation.loop_length > 0).then(|| QueryNote::LoopRepeated { count: LOOP_REPETITIONS }.into());
        let mut finding = Finding::of_violation(&model, violation);
        (finding.observed, finding.is_shortest) = (observed, false);
        (report.resets, report.steps) = (Some(steps.resets), Some(steps.steps));
        let notes = Vec::from_iter(notes);
        Ok(Checked { finding: Some(finding), report: Some(report), notes, subject: CheckSubject::Rule })
    }
}

/// Returns the inputs of `violation`, with [`LOOP_REPETITIONS`] iterations of its loop.
fn unroll_loop(violation: &Violation) -> Word {
    let (path, cycle) = violation.inputs.split_at(violation.inputs.len() - violation.loop_length);
    Word::concat(&[path, &cycle.repeat(LOOP_REPETITIONS)])
}
