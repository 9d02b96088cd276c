//! Generates conformance suites, and replays them on a system.

use dfalearn_core::sample::{AnySample, OutputSample, OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Control, Error, Model, Result, Symbol, Word};
use dfalearn_sul::{AnyTeacher, Outcome, StepCounter, System, attach_findings};

use super::model::find_unknown_transition;
use super::outcome::{CheckSubject, Checked, Finding};
use super::shrink::observe_word;
use crate::equivalence::list_wp_tests;
use crate::error::{AnswerError, CheckError};

/// Returns the traces of `model` on the tests of the Wp method. A system that passes them behaves as the model does,
/// or needs more than `extra_states` states beyond those of the minimal model.
///
/// # Errors
///
/// A [`CheckError`] unless `model` is a Mealy or Moore machine with no unknown transition, or an error past the
/// [limits](dfalearn_core::limits).
pub fn generate_tests(model: &Model, extra_states: usize, control: &Control) -> Result<OutputSample> {
    let (model, alphabet) = (model.minimize(), model.alphabet());
    let tests = match (&model, find_unknown_transition(&model)) {
        (Model::Mealy(mealy), None) => list_wp_tests(mealy.borrowed(), extra_states, control)?,
        (Model::Moore(moore), None) => list_wp_tests(moore.borrowed(), extra_states, control)?,
        (Model::Mealy(_) | Model::Moore(_), Some(word)) => {
            return Err(Error::input(CheckError::SuiteNeedsCompleteModel { inputs: alphabet.quote(&word) }));
        }
        _ => return Err(Error::input(CheckError::SuiteNeedsOutputs)),
    };
    let mut builder = OutputSampleBuilder::new(model.kind(), SampleBuilder::over(alphabet));
    for inputs in tests.iter().map(|test| alphabet.decode(test)) {
        builder.push_names(&inputs, model.respond(&inputs).into_iter().flatten())?;
    }
    builder.build()
}

impl Checked {
    /// Replays the traces of `suite` on a system, shortest first, until one has another output.
    ///
    /// # Errors
    ///
    /// A [`CheckError`] if the suite is empty or has an input that the system lacks, or [`Error::Teacher`] if the
    /// system fails, or differs once and then does not.
    pub fn of_suite(suite: &AnySample, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Self> {
        let AnySample::Outputs(suite) = suite else { return Err(Error::input(CheckError::SuiteNeedsOutputs)) };
        let find_input = |name: &String| {
            let missing = || Error::input(CheckError::SuiteInputNotInSystem { name: name.clone() });
            teacher.alphabet().symbol(name).ok_or_else(missing)
        };
        let inputs = suite.alphabet().names().iter().map(find_input).collect::<Result<Vec<_>>>()?;
        let mut tests = Vec::new();
        suite.for_each_distinct(|trace, _| {
            let word = Word::from_iter(trace.inputs.iter().map(|input| inputs[input.index()]));
            tests.extend((!trace.outputs.is_empty()).then(|| (word, suite.output_alphabet().decode(trace.outputs))));
        });
        tests.sort_by_key(|(word, _)| word.len());
        if tests.is_empty() {
            return Err(Error::input(CheckError::NoTests));
        }
        let finding = find_failure(suite, &tests, teacher, control).map_err(|error| attach_findings(error, teacher))?;
        Ok(Checked { finding, report: None, notes: Vec::new(), subject: CheckSubject::Suite(tests.len()) })
    }
}

/// Runs `tests`, each a word with its last outputs, and observes the first failure once more.
fn find_failure(
    suite: &OutputSample,
    tests: &[(Word, Vec<&str>)],
    teacher: &mut dyn AnyTeacher,
    control: &Control,
) -> Result<Option<Finding>> {
    let (mut steps, mut index) = (StepCounter::default(), 0);
    while let Some((word, outputs)) = tests.get(index) {
        control.check()?;
        control.progress("tests", index as u64, Some(tests.len() as u64));
        let system = teacher.system().ok_or_else(|| Error::input(CheckError::SuiteNeedsSystem))?;
        index = match find_mismatch(system, word, outputs, &mut steps)? {
            Outcome::Invalidated => 0,
            Outcome::Valid(None) => index + 1,
            Outcome::Valid(Some(length)) => {
                let expected = outputs[..outputs.len() + length - word.len()].iter().map(|&name| Some(name.into()));
                let mut finding =
                    Finding::of_trace(suite.kind(), teacher.alphabet(), &word[..length], expected.collect());
                let was_invalidated;
                (finding.observed, was_invalidated) = observe_word(teacher, &word[..length], &mut steps)?;
                if finding.observed[length].output.as_deref() != Some(finding.last_expected()) {
                    return Ok(Some(finding));
                } else if !was_invalidated {
                    let query = format!("the inputs {}", teacher.alphabet().quote(&word[..length]));
                    return Err(Error::teacher(query, AnswerError::UnrepeatableDifference));
                }
                0
            }
        };
    }
    Ok(None)
}

/// Returns the length of the shortest prefix of `word` whose output is not the expected one. The last of `expected`
/// is for the whole word.
fn find_mismatch(
    system: &mut dyn System,
    word: &[Symbol],
    expected: &[&str],
    steps: &mut StepCounter,
) -> Result<Outcome<Option<usize>>> {
    for (length, input) in std::iter::once(None).chain(word.iter().copied().map(Some)).enumerate() {
        let Outcome::Valid(output) = system.execute(input, steps)? else { return Ok(Outcome::Invalidated) };
        let expected = (expected.len() + length).checked_sub(word.len() + 1).map(|index| expected[index]);
        if expected.is_some() && output != expected {
            return Ok(Outcome::Valid(Some(length)));
        }
    }
    Ok(Outcome::Valid(None))
}
