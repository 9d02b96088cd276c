//! Checks a model against a teacher.

use std::time::Instant;

use dfalearn_core::{Alphabet, Control, Error, Guarantee, Model, ModelKind, Report, Result, StateId, UsageError, Word};
use dfalearn_sul::{AnyTeacher, AutomatonTeacher, Hypothesis, StepCounter, attach_findings};

use super::outcome::{CheckSubject, Checked, Finding};
use super::shrink;
use crate::algorithm::Algorithm;
use crate::driver::{Driver, SystemBackend, WordBackend};
use crate::error::CheckError;
use crate::note::QueryNote;
use crate::options::{Learner, reject_options};

impl Learner {
    /// Does what `dfalearn check` does: [tests](Self::find_difference) `model` on the teacher, and shortens any
    /// difference.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`]. If no difference is found, also [`Error::Stopped`] if the tests did not finish, and a
    /// [`CheckError`] if the model has unknown transitions or lacks an input of the system.
    pub fn check(&self, model: &Model, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Checked> {
        model.check_is_machine()?;
        match (model.kind(), teacher.system().is_some()) {
            (ModelKind::Dfa, true) => return Err(Error::input(CheckError::DfaNeedsWords)),
            (ModelKind::Dfa, false) => self.reject_system_options()?,
            (kind, false) => return Err(Error::input(CheckError::MachineNeedsSystem { kind: kind.noun() })),
            (_, true) => self.reject_word_options()?,
        }
        // A known language rejects the symbols that it lacks.
        if let Some(target) = teacher.target()
            && let symbols = target.alphabet().union(model.alphabet())?
            && symbols.len() > target.alphabet().len()
        {
            return self.check(
                model,
                &mut AutomatonTeacher::new(&target.over(&symbols)?).with_control(control),
                control,
            );
        }
        let (finding, mut report) =
            self.find_and_shrink(model, teacher, control).map_err(|error| attach_findings(error, teacher))?;
        teacher.add_findings(&mut report);
        let mut notes = std::mem::take(&mut report.notes);
        if finding.is_none() {
            check_is_conclusive(model, teacher.alphabet(), report.guarantee)?;
            let has_same_symbols = teacher.alphabet().len() == model.alphabet().len();
            if model.kind() == ModelKind::Dfa && has_same_symbols && teacher.equivalence().is_none() {
                notes.push(QueryNote::TestedAlphabet { symbols: model.alphabet().names().to_vec() }.into());
            }
        }
        Ok(Checked { finding, report: Some(report), notes, subject: CheckSubject::Conformance })
    }

    /// Tests `model` as a hypothesis would be tested. Returns a word, over the teacher's alphabet, whose last output
    /// the model has wrong. If there is none, the report's guarantee says whether the tests finished. Unknown
    /// transitions are not tested.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`], and [`CheckError::SymbolNotInTeacher`].
    pub fn find_difference(
        &self,
        model: &Model,
        teacher: &mut dyn AnyTeacher,
        control: &Control,
    ) -> Result<(Option<Word>, Report)> {
        let (model, mut steps) =
            (self.align_model(model, teacher)?, StepCounter::with_limit(self.get_step_limit(teacher)));
        self.run_tests(&model, teacher, &mut steps, control)
    }

    /// Validates the options of a check, and returns the minimal form of `model` over the teacher's alphabet.
    fn align_model(&self, model: &Model, teacher: &dyn AnyTeacher) -> Result<Model> {
        let options = [
            ("algorithm", self.algorithm != Algorithm::Auto),
            ("max_states", self.max_states.is_some()),
            ("max_length", self.max_length.is_some()),
        ];
        reject_options(options, |option| UsageError::InapplicableOption { option, subject: "a check".to_owned() })?;
        match model.alphabet().names().iter().find(|name| teacher.alphabet().symbol(name).is_none()) {
            Some(name) => Err(Error::input(CheckError::SymbolNotInTeacher { name: name.clone() })),
            None => Ok(model.over(teacher.alphabet())?.minimize()),
        }
    }

    fn run_tests(
        &self,
        model: &Model,
        teacher: &mut dyn AnyTeacher,
        steps: &mut StepCounter,
        control: &Control,
    ) -> Result<(Option<Word>, Report)> {
        if let Model::Dfa(dfa) = model {
            return Driver::<WordBackend<'_>>::open(self, Some(model), teacher, None, control)?
                .find_difference(dfa.acceptor());
        }
        let mealy = model.machine().to_mealy();
        Driver::<SystemBackend<'_>>::open(self, Some(model), teacher, Some(steps), control)?
            .find_difference(mealy.borrowed())
    }

    fn find_and_shrink(
        &self,
        model: &Model,
        teacher: &mut dyn AnyTeacher,
        control: &Control,
    ) -> Result<(Option<Finding>, Report)> {
        let (model, mut steps) =
            (self.align_model(model, teacher)?, StepCounter::with_limit(self.get_step_limit(teacher)));
        // This repeats only if the system invalidates its outputs, which it does a bounded number of times.
        loop {
            let (difference, mut report) = match query_equivalence(&model, teacher)? {
                Some((None, exact)) if self.membership.is_any_set() => {
                    let (difference, report) = self.run_tests(&model, teacher, &mut steps, control)?;
                    let has_passed = difference.is_none() && !matches!(report.guarantee, Guarantee::Incomplete(_));
                    (
                        difference,
                        Report { guarantee: if has_passed { exact.guarantee } else { report.guarantee }, ..report },
                    )
                }
                Some(answer) => answer,
                None => self.run_tests(&model, teacher, &mut steps, control)?,
            };
            let Some(word) = difference else { return Ok((None, report)) };
            let is_known = teacher.smallest().is_some() || teacher.target_machine().is_some();
            let is_shortest = is_known && report.guarantee == Guarantee::Equivalent;
            if let Some(finding) =
                shrink::shrink_difference(self, &model, word, is_shortest, teacher, &mut steps, control)?
            {
                (report.resets, report.steps) = report.steps.map(|_| (steps.resets, steps.steps)).unzip();
                return Ok((Some(finding), report));
            }
        }
    }
}

/// Returns the teacher's own counterexample to `model`, or `None` if the model must be tested instead.
fn query_equivalence(model: &Model, teacher: &mut dyn AnyTeacher) -> Result<Option<(Option<Word>, Report)>> {
    let started = Instant::now();
    let (difference, guarantee) = match (model, teacher.target_machine().cloned(), teacher.equivalence()) {
        (Model::Dfa(dfa), _, Some(teacher)) => (teacher.counterexample(&Hypothesis::of(dfa))?, teacher.guarantee()),
        (_, Some(target), _) if model.kind() == target.kind() && find_unknown_transition(model).is_none() => {
            (model.witnesses(&target, 1)?.pop(), Guarantee::Equivalent)
        }
        _ => return Ok(None),
    };
    Ok(Some((difference, Report::new("equivalence", guarantee, started))))
}

/// Returns the smallest input sequence whose last output `model` leaves unknown.
pub(super) fn find_unknown_transition(model: &Model) -> Option<Word> {
    let machine = model.machine();
    let paths = machine.table().shortest_paths(StateId::INITIAL);
    paths.order().iter().find_map(|&state| {
        let input = machine.alphabet().symbols().find(|&input| machine.step(state, input).1.is_none())?;
        Some(Word::concat(&[&paths.word(state), &[input]]))
    })
}

/// Fails unless the absence of a difference shows that `model` describes a teacher over `alphabet`.
fn check_is_conclusive(model: &Model, alphabet: &Alphabet, guarantee: Guarantee) -> Result<()> {
    let missing_input = alphabet.names().iter().find(|name| model.alphabet().symbol(name).is_none());
    let cause = match (guarantee, missing_input, find_unknown_transition(model)) {
        (Guarantee::Incomplete(stop), ..) => return Err(Error::Stopped(stop)),
        // A DFA rejects the symbols that it lacks, and that has been tested.
        (_, Some(name), _) if model.kind() != ModelKind::Dfa => CheckError::InputNotInModel { name: name.clone() },
        (_, _, Some(word)) => CheckError::UnknownTransition { inputs: model.alphabet().quote(&word) },
        (Guarantee::Tested { tests: 0 }, ..) => CheckError::NoTests,
        _ => return Ok(()),
    };
    Err(Error::input(cause))
}
