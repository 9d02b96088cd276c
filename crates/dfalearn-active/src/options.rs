//! The options of active learning, and their validation.

use std::path::PathBuf;

use dfalearn_core::message::{Diagnostic, OptionRef, option};
use dfalearn_core::sample::AnySample;
use dfalearn_core::{Alphabet, Error, Model, ModelKind, Result, Sample, UsageError, Word};
use dfalearn_sul::AnyTeacher;

use crate::algorithm::Algorithm;
use crate::error::QueryError;
use crate::learner::Bounds;

/// Where hypotheses are tested and states have no stated limit, learning stops at a state that takes
/// this many more symbols to reach than the longest example has. A language that counts without bound
/// gets that deep long before it has many states.
const DEFAULT_MAX_DEPTH: usize = 100;

/// Any learner that asks a teacher, with the options that the command line has.
#[derive(Clone, Debug, Default)]
pub struct Learner {
    /// Which learner.
    pub algorithm: Algorithm,
    /// The kind of model. By default a system gives a Mealy or Moore machine, or a stochastic Mealy machine if it is
    /// random, and any other teacher gives a DFA.
    pub kind: Option<ModelKind>,
    /// The outputs by which a system says that an input had no effect. That input is then sent again.
    pub retry_outputs: Vec<String>,
    /// Stop rather than pass this many states. With none, and a teacher that may never be satisfied, the
    /// limit is [`Self::DEFAULT_MAX_STATES`], and a model that is tested also stops at a state that takes
    /// 100 more symbols to reach than the longest example has.
    pub max_states: Option<usize>,
    /// Stop rather than pass this many queries: distinct words for `lstar` and `ttt`, and else hypotheses.
    pub max_queries: Option<u64>,
    /// Stop rather than pass this many resets and steps of a system, tests included. By default
    /// [`Self::DEFAULT_MAX_STEPS`]. If `kind` is a stochastic Mealy machine, all of them are used.
    pub max_steps: Option<u64>,
    /// Find smallest counterexamples by asking about every word up to this length.
    pub max_length: Option<usize>,
    /// What `lstar` and `ttt` take. Setting any of it but the seed makes `auto` choose `ttt`.
    pub membership: MembershipOptions,
}

impl Learner {
    /// Where learning stops by default if the language may not be regular.
    pub const DEFAULT_MAX_STATES: usize = 10_000;

    /// Where learning a system stops by default.
    pub const DEFAULT_MAX_STEPS: u64 = 20_000_000;

    pub(crate) fn get_state_limit(&self, teacher: &dyn AnyTeacher) -> Option<usize> {
        self.max_states.or((!teacher.is_finite()).then_some(Self::DEFAULT_MAX_STATES))
    }

    /// Returns the limits on a hypothesis. Its depth is limited only if the teacher `may_be_infinite`.
    pub(crate) fn get_bounds(&self, teacher: &dyn AnyTeacher, may_be_infinite: bool, longest_example: usize) -> Bounds {
        let is_limited = may_be_infinite && self.max_states.is_none();
        let max_depth = if is_limited { DEFAULT_MAX_DEPTH + longest_example } else { usize::MAX };
        Bounds { max_states: self.get_state_limit(teacher).unwrap_or(usize::MAX), max_depth }
    }

    pub(crate) fn get_step_limit(&self, teacher: &dyn AnyTeacher) -> u64 {
        self.max_steps.unwrap_or(if teacher.is_finite() { u64::MAX } else { Self::DEFAULT_MAX_STEPS })
    }

    pub(crate) fn reject_system_options(&self) -> Result<()> {
        let options = [
            ("max_steps", self.max_steps.is_some()),
            ("traces", self.membership.traces.is_some()),
            ("retry_outputs", !self.retry_outputs.is_empty()),
            ("kind", self.kind.is_some_and(|kind| kind != ModelKind::Dfa)),
        ];
        reject_options(options, |name| QueryError::OptionNeedsSystem { name })
    }

    /// Fails if a system cannot be learned as `kind`, or if an option does not apply to that kind.
    pub(crate) fn validate_system_kind(&self) -> Result<()> {
        match self.kind {
            None | Some(ModelKind::Mealy | ModelKind::Moore) => Ok(()),
            Some(ModelKind::StochasticMealy) => {
                let options = self.membership.list_options().into_iter().filter(|&(name, _)| name != "cache");
                reject_options(options.chain([("algorithm", self.algorithm != Algorithm::Auto)]), |option| {
                    UsageError::InapplicableOption { option, subject: "a stochastic Mealy machine".to_owned() }
                })
            }
            Some(kind) => Err(Error::input(QueryError::KindNeedsOtherTeacher { kind: kind.noun() })),
        }
    }

    pub(crate) fn reject_word_options(&self) -> Result<()> {
        let options = [
            ("max_queries", self.max_queries.is_some()),
            ("max_length", self.max_length.is_some()),
            ("keywords", !self.membership.keywords.is_empty()),
            ("examples", self.membership.examples.is_some()),
        ];
        reject_options(options, |name| QueryError::OptionNeedsWords { name })
    }
}

/// Fails with `cause` on the first of `options`, each a name and whether it is set, that is set.
pub(crate) fn reject_options<D: Diagnostic>(
    options: impl IntoIterator<Item = (&'static str, bool)>,
    cause: impl FnOnce(OptionRef) -> D,
) -> Result<()> {
    options.into_iter().find(|&(_, is_set)| is_set).map_or(Ok(()), |(name, _)| Err(Error::input(cause(option(name)))))
}

/// The options of `lsharp`, `lstar` and `ttt`. A teacher that gives no counterexamples has its hypotheses tested.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_active as active, dfalearn_sul as teacher}; }
/// use dfalearn::active::{Learner, MembershipOptions};
/// use dfalearn::{Alphabet, Control, Sample, teacher::ClosureTeacher};
///
/// let mut teacher = ClosureTeacher::of_text(Alphabet::from_characters(".0123456789")?, |text| {
///     Ok(text.parse::<std::net::Ipv4Addr>().is_ok())
/// });
/// let examples = Some(Sample::from_texts(["10.0.0.1"], [])?);
/// let learner = Learner { membership: MembershipOptions { examples, ..Default::default() }, ..Default::default() };
/// let learned = learner.learn(&mut teacher, &Control::new())?;
/// assert!(learned.model.accepts_text("192.0.2.255") && !learned.model.accepts_text("192.0.2.256"));
/// assert_eq!(learned.report.guarantee.name(), "tested");
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MembershipOptions {
    /// Known words. They are asked first, and tests start from the accepted ones.
    pub examples: Option<Sample>,
    /// A file that keeps every answer, and from which a later run takes them.
    pub cache: Option<PathBuf>,
    /// The odd number of answers whose majority labels a word. By default one answer does.
    pub votes: Option<usize>,
    /// The number of tests that a model must pass. By default it grows with the model.
    pub tests: Option<u64>,
    /// Also runs the complete Wp suite for this many states beyond the model's.
    pub extra_states: Option<usize>,
    /// Substrings, such as `beta`, that tests put at every state. Each is given as a test word is.
    pub keywords: Vec<Vec<String>>,
    /// Words that every hypothesis is tested on, each as the names of its symbols or as one text.
    pub test_words: Vec<Vec<String>>,
    /// Recorded runs of a system. They show where to look, and the live system says what is true.
    pub traces: Option<AnySample>,
    /// The model of an earlier version, which is checked in the same way.
    pub start_from: Option<Model>,
    /// The seed of the random tests.
    pub seed: u64,
}

impl MembershipOptions {
    /// Where hypotheses are tested, learning stops by default after this many distinct words.
    pub const DEFAULT_MAX_QUERIES: u64 = 1_000_000;

    pub(crate) fn votes(&self) -> Result<usize> {
        let votes = self.votes.unwrap_or(1);
        if votes % 2 == 1 { Ok(votes) } else { Err(Error::input(QueryError::EvenVotes { votes })) }
    }

    /// Returns true if a hypothesis must be tested even when the teacher has no counterexample.
    pub(crate) fn requests_tests(&self) -> bool {
        let has_hints = !self.test_words.is_empty() || self.traces.is_some() || self.start_from.is_some();
        self.tests.is_some() || self.extra_states.is_some() || !self.keywords.is_empty() || has_hints
    }

    /// Returns the examples as sorted words over `alphabet`, with their labels.
    pub(crate) fn encode_examples(&self, alphabet: &Alphabet) -> Result<Vec<(Word, bool)>> {
        let mut words = Vec::new();
        for (sample, example) in
            self.examples.iter().flat_map(|sample| sample.examples().map(move |example| (sample, example)))
        {
            let word = alphabet.word(sample.alphabet().decode(&example.word));
            let word =
                word.map_err(|error| Error::input(QueryError::InvalidWord { list: "examples", cause: error.into() }))?;
            words.push((word, example.label));
        }
        words.sort();
        Ok(words)
    }

    /// The name of each option but the seed, and whether it is set.
    pub(crate) fn list_options(&self) -> [(&'static str, bool); 9] {
        [
            ("examples", self.examples.is_some()),
            ("cache", self.cache.is_some()),
            ("votes", self.votes.is_some()),
            ("tests", self.tests.is_some()),
            ("extra_states", self.extra_states.is_some()),
            ("keywords", !self.keywords.is_empty()),
            ("test_words", !self.test_words.is_empty()),
            ("traces", self.traces.is_some()),
            ("start_from", self.start_from.is_some()),
        ]
    }

    pub(crate) fn is_any_set(&self) -> bool {
        self.list_options().iter().any(|&(_, is_set)| is_set)
    }
}
