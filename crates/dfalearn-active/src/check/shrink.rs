//! Shortens a difference between a model and its teacher.

use dfalearn_core::{Control, Error, Model, Result, Symbol, Word};
use dfalearn_sul::trial::run_word;
use dfalearn_sul::{AnyTeacher, Observation, Outcome, StepCounter};

use super::outcome::Finding;
use crate::driver::{Driver, SystemBackend, WordBackend};
use crate::error::AnswerError;
use crate::options::{Learner, MembershipOptions};

/// Every shorter word is tried if there are no more than this many.
const MAX_ENUMERATED_WORDS: usize = 1000;

/// The default limit on the queries or steps for learning the teacher, to compare two models.
const DEFAULT_RELEARNING_COST: u64 = 50_000;

/// An unreliable system is run at most this often for one transcript without a fault.
pub(super) const MAX_RUNS: usize = 200;

/// A difference must show in this many runs before any run agrees with the model. Otherwise it is noise.
const MIN_REPETITIONS: usize = 5;

/// Shortens `word` unless it `is_shortest`, and observes it once more. `model` has the teacher's alphabet. Returns
/// `None` if the difference has vanished because the system invalidated its outputs.
pub(super) fn shrink_difference(
    options: &Learner,
    model: &Model,
    mut word: Word,
    is_shortest: bool,
    teacher: &mut dyn AnyTeacher,
    steps: &mut StepCounter,
    control: &Control,
) -> Result<Option<Finding>> {
    let limit = options.get_step_limit(teacher);
    // The last run shows the difference, so its steps are reserved.
    let step_limit = limit.saturating_sub(1 + word.len() as u64);
    let mut shrinker = Shrinker {
        model,
        teacher,
        control,
        steps: limit_steps(*steps, step_limit),
        step_limit,
        was_invalidated: false,
    };
    let is_shortest = is_shortest || default_if_stopped(shrinker.shrink(&mut word, options))?;
    shrinker.steps = limit_steps(shrinker.steps, limit);
    let finding = Finding::new(model, &word, default_if_stopped(shrinker.observe_difference(&word))?, is_shortest);
    *steps = shrinker.steps;
    if finding.observed.last().is_none_or(|last| last.output.as_deref() != Some(finding.last_expected())) {
        Ok(Some(finding))
    } else if shrinker.was_invalidated {
        Ok(None)
    } else {
        Err(Error::teacher(
            format_args!("the inputs {}", model.alphabet().quote(&word)),
            AnswerError::UnrepeatableDifference,
        ))
    }
}

/// Runs `word` on a system, and returns the observations and whether earlier outputs were invalidated meanwhile. A
/// teacher of words has no observations.
pub(super) fn observe_word(
    teacher: &mut dyn AnyTeacher,
    word: &[Symbol],
    steps: &mut StepCounter,
) -> Result<(Vec<Observation>, bool)> {
    let mut was_invalidated = false;
    while let Some(system) = teacher.system() {
        match run_word(system, word, steps)? {
            Outcome::Valid(observations) => return Ok((observations, was_invalidated)),
            Outcome::Invalidated => was_invalidated = true,
        }
    }
    Ok((Vec::new(), false))
}

/// A difference stands even if shrinking it is stopped.
fn default_if_stopped<T: Default>(outcome: Result<T>) -> Result<T> {
    if let Err(Error::Stopped(_)) = outcome { Ok(T::default()) } else { outcome }
}

/// Returns the counts of `steps` with another `limit`.
fn limit_steps(steps: StepCounter, limit: u64) -> StepCounter {
    let mut limited = StepCounter::with_limit(limit);
    (limited.resets, limited.steps) = (steps.resets, steps.steps);
    limited
}

struct Shrinker<'a> {
    model: &'a Model,
    teacher: &'a mut dyn AnyTeacher,
    control: &'a Control,
    steps: StepCounter,
    step_limit: u64,
    was_invalidated: bool,
}

impl Shrinker<'_> {
    /// Runs `word` on a system. The result is empty for a teacher of words.
    fn observe(&mut self, word: &[Symbol]) -> Result<Vec<Observation>> {
        let (observations, was_invalidated) = observe_word(self.teacher, word, &mut self.steps)?;
        self.was_invalidated |= was_invalidated;
        Ok(observations)
    }

    /// Runs `word` on a system, and returns the observations with the number of inputs up to the first wrong output.
    fn compare_run(&mut self, word: &[Symbol]) -> Result<(Vec<Observation>, Option<usize>)> {
        let (expected, observed) = (self.model.respond(self.model.alphabet().decode(word)), self.observe(word)?);
        let mut pairs = observed.iter().enumerate().skip(word.len() + 1 - expected.len()).zip(expected);
        let wrong = pairs.find(|((_, observation), expected)| {
            observation.output.as_deref().zip(*expected).is_some_and(|(live, expected)| live != expected)
        });
        let end = wrong.map(|((end, _), _)| end);
        Ok((observed, end))
    }

    /// Returns a run of `word`, preferably one whose last output is the first wrong one.
    fn observe_difference(&mut self, word: &[Symbol]) -> Result<Vec<Observation>> {
        let mut run = self.compare_run(word)?;
        for _ in 1..MAX_RUNS {
            if run.1.is_none_or(|end| end == word.len()) {
                break;
            }
            run = self.compare_run(word)?;
        }
        Ok(run.0)
    }

    /// Returns the number of inputs of `word` after which a system repeatedly differs from the model.
    fn find_repeated_difference(&mut self, word: &[Symbol]) -> Result<Option<usize>> {
        let mut differences = Vec::new();
        while differences.len() < MAX_RUNS {
            let (mut observed, Some(end)) = self.compare_run(word)? else { break };
            // A run that was right for longer shows that the earlier differences were faults.
            let difference = (end, observed.swap_remove(end).output);
            differences.push(difference.clone());
            let is_latest = differences.iter().all(|other| other.0 <= end);
            if is_latest && differences.iter().filter(|&other| *other == difference).count() >= MIN_REPETITIONS {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    /// Shortens `word`. Returns true if every shorter word was tried.
    fn shrink(&mut self, word: &mut Word, options: &Learner) -> Result<bool> {
        self.delete_substrings(word)?;
        let shorter = || Word::all(self.model.alphabet().len()).take_while(|other| other.len() < word.len());
        let is_exhaustive = shorter().nth(MAX_ENUMERATED_WORDS).is_none();
        let mut candidates =
            if is_exhaustive { shorter().collect() } else { self.compare_with_relearned(word, options)? };
        candidates.retain(|candidate| candidate < word);
        *word = self.find_first_difference(candidates)?.unwrap_or(std::mem::take(word));
        Ok(is_exhaustive)
    }

    /// Learns the teacher, and returns the smallest words on which that model differs from the checked one.
    fn compare_with_relearned(&mut self, word: &Word, options: &Learner) -> Result<Vec<Word>> {
        let test_words = vec![self.model.alphabet().decode(word).into_iter().map(str::to_owned).collect()];
        let MembershipOptions { examples, votes, tests, seed, .. } = options.membership.clone();
        let start_from = Some(self.model.clone());
        let membership =
            MembershipOptions { examples, votes, tests, seed, test_words, start_from, ..Default::default() };
        let mut learner = Learner { membership, ..Learner::default() };
        let learned = if self.teacher.system().is_some() {
            let limit = self.step_limit;
            let allowed = if options.max_steps.is_some() {
                limit
            } else {
                limit.min(self.steps.total() + DEFAULT_RELEARNING_COST)
            };
            let mut steps = limit_steps(self.steps, allowed);
            let learned =
                Driver::<SystemBackend<'_>>::open(&learner, None, self.teacher, Some(&mut steps), self.control)
                    .and_then(Driver::learn);
            self.steps = limit_steps(steps, limit);
            learned
        } else {
            learner.max_queries = options.max_queries.or(Some(DEFAULT_RELEARNING_COST));
            Driver::<WordBackend<'_>>::open(&learner, None, self.teacher, None, self.control).and_then(Driver::learn)
        };
        match learned {
            // A teacher that accepts nothing cannot be learned, and still differs.
            Err(Error::Input { .. }) => Ok(Vec::new()),
            learned => self.model.witnesses(&learned?.model.into_kind(self.model.kind())?, MAX_ENUMERATED_WORDS),
        }
    }

    /// Deletes ever shorter substrings of `word`, for as long as a difference remains.
    fn delete_substrings(&mut self, word: &mut Word) -> Result<()> {
        let mut size = word.len();
        while size > 0 {
            let starts = (0..=word.len() - size).step_by(size.div_ceil(4));
            match self.find_first_difference(
                starts.map(|start| Word::concat(&[&word[..start], &word[start + size..]])).collect(),
            )? {
                Some(shorter) => (size, *word) = (size.min(shorter.len()), shorter),
                None => size -= size.div_ceil(4),
            }
        }
        Ok(())
    }

    /// Returns the first of `words` on which the teacher differs from the model, truncated after the first output that does.
    fn find_first_difference(&mut self, words: Vec<Word>) -> Result<Option<Word>> {
        for word in words {
            self.control.check()?;
            let end = match (self.model, self.teacher.membership()) {
                (Model::Dfa(dfa), Some(teacher)) => {
                    (teacher.accepts(&word)? != dfa.accepts(&word)).then_some(word.len())
                }
                _ => self.find_repeated_difference(&word)?,
            };
            if let Some(end) = end {
                return Ok(Some(word[..end].into()));
            }
        }
        Ok(None)
    }
}
