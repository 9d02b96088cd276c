//! What a learner returns, and what it can honestly claim.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Instant;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::message::{OptionFormatter, OptionRef};
use crate::{Dfa, Findings, Message, Stop};

/// What was established about a model, and never more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "guarantee", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Guarantee {
    /// It fits every word of the sample.
    Consistent,
    /// It fits the sample, and no complete DFA with fewer states does.
    Minimal,
    /// The teacher has no counterexample.
    Equivalent,
    /// It is right on every word up to a length.
    Bounded {
        /// That length.
        #[serde(rename = "bound")]
        length: usize,
    },
    /// It made no error in a number of tests.
    Tested {
        /// That number.
        tests: u64,
    },
    /// It contradicts some labels of the sample.
    Approximate {
        /// The number of sample words that it gets wrong.
        errors: u64,
    },
    /// Its probabilities or thresholds are estimates from the sample.
    Estimated,
    /// The learner was stopped early.
    #[serde(serialize_with = "serialize_stop")]
    Incomplete(Stop),
}

fn serialize_stop<S: Serializer>(stop: &Stop, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("stopped", stop.to_string())])
}

impl Guarantee {
    /// Returns the keyword that the JSON has under `guarantee`.
    pub fn name(&self) -> &'static str {
        match self {
            Guarantee::Consistent => "consistent",
            Guarantee::Minimal => "minimal",
            Guarantee::Equivalent => "equivalent",
            Guarantee::Bounded { .. } => "bounded",
            Guarantee::Tested { .. } => "tested",
            Guarantee::Approximate { .. } => "approximate",
            Guarantee::Estimated => "estimated",
            Guarantee::Incomplete(_) => "incomplete",
        }
    }

    /// As it is displayed, but for a Boolean function, which has a table in place of a sample.
    pub fn about_function(&self) -> String {
        match self {
            Guarantee::Consistent => format!("{} (fits every row of the table)", self.name()),
            other => other.to_string(),
        }
    }
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (", self.name())?;
        match self {
            Guarantee::Consistent => write!(f, "fits every word of the sample"),
            Guarantee::Minimal => write!(f, "no smaller complete DFA fits the sample"),
            Guarantee::Equivalent => write!(f, "the teacher has no counterexample"),
            Guarantee::Bounded { length } => write!(f, "right on all words up to length {length}"),
            Guarantee::Tested { tests } => write!(f, "no error in {tests} tests"),
            Guarantee::Approximate { errors } => write!(f, "contradicts {errors} of the labels"),
            Guarantee::Estimated => write!(f, "from how often things happen in the sample"),
            Guarantee::Incomplete(stop) => write!(f, "{stop}"),
        }?;
        write!(f, ")")
    }
}

crate::diagnostics! {
    /// Notes that a [`Report`] adds itself.
    pub enum ReportNote {
        CompleteSuitePassed { teacher: &'static str, states: usize } =>
            "It passed the complete Wp suite: it is exact unless the {teacher} needs more than {states} states.";
    }
}

/// How a model was learned.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The learner's name, as on the command line.
    pub algorithm: &'static str,
    /// What was established.
    #[serde(flatten)]
    pub guarantee: Guarantee,
    /// Wall time spent learning.
    pub seconds: f64,
    /// Counterexamples received from a teacher.
    pub counterexamples: Option<u64>,
    /// Distinct words that a teacher was asked to label.
    pub membership_queries: Option<u64>,
    /// Hypotheses put to a teacher.
    pub equivalence_queries: Option<u64>,
    /// Resets of a system.
    pub resets: Option<u64>,
    /// Inputs given to a system.
    pub steps: Option<u64>,
    /// The resets and steps that had been made when the model last changed. The rest were tests that it passed.
    pub last_change: Option<u64>,
    /// The number of times that a system gave another output than before on the same history.
    #[serde(rename = "disputes")]
    pub output_conflicts: Option<u64>,
    /// The fraction of a system's steps whose output was attributed to noise.
    pub noise_rate: Option<f64>,
    /// The number of outputs that belong to a transition, besides its usual one.
    pub minority_outputs: Option<u64>,
    /// The expected total variation between a stochastic Mealy machine's next output and the system's.
    pub expected_error: Option<f64>,
    /// Distinct words that were asked or given as counterexamples.
    pub labelled_words: Option<u64>,
    /// Answers about words that the teacher gave in this run, votes and rechecks included.
    pub calls: Option<u64>,
    /// Words that were asked again.
    pub rechecks: Option<u64>,
    /// Answers that the cache file gave.
    pub cached_answers: Option<u64>,
    /// The model is exact unless the teacher needs more states than this.
    pub exact_up_to_states: Option<u64>,
    /// After learning from a sample: the verdict, and what else was found out.
    #[serde(flatten)]
    pub findings: Findings,
    /// Words that crashed or hung the teacher, where learning continued.
    pub failures: Option<u64>,
    /// After learning the words of one length.
    #[serde(flatten)]
    pub leveled: Option<LeveledFigures>,
    /// Once it is [counted](Learned::counted): where the sample goes in the model. This is not in the JSON.
    #[serde(skip)]
    pub visit_counts: Option<std::sync::Arc<crate::sample::Counts>>,
    /// After learning an OBDD.
    #[serde(flatten)]
    pub diagram: Option<DiagramFigures>,
    /// Messages for the user about the model.
    #[serde(skip)]
    pub notes: Vec<Message>,
}

impl Report {
    /// A report on work that began at `started` and ends now.
    pub fn new(algorithm: &'static str, guarantee: Guarantee, started: Instant) -> Self {
        Report {
            algorithm,
            guarantee,
            seconds: started.elapsed().as_secs_f64(),
            counterexamples: None,
            membership_queries: None,
            equivalence_queries: None,
            resets: None,
            steps: None,
            last_change: None,
            output_conflicts: None,
            noise_rate: None,
            minority_outputs: None,
            expected_error: None,
            labelled_words: None,
            calls: None,
            rechecks: None,
            cached_answers: None,
            exact_up_to_states: None,
            findings: Findings::default(),
            failures: None,
            leveled: None,
            visit_counts: None,
            diagram: None,
            notes: Vec::new(),
        }
    }

    /// Appends `note` to the notes.
    pub fn add_note(&mut self, note: impl Into<Message>) {
        self.notes.push(note.into());
    }

    /// Records that the model passed the complete suite for `states` states of the `teacher`, a noun.
    pub fn prove_up_to(&mut self, states: usize, teacher: &'static str) {
        self.exact_up_to_states = Some(states as u64);
        self.add_note(ReportNote::CompleteSuitePassed { teacher, states });
    }

    /// The query counts that apply, by their names in JSON.
    pub fn counts(&self) -> impl Iterator<Item = (&'static str, u64)> {
        [
            ("counterexamples", self.counterexamples),
            ("membership_queries", self.membership_queries),
            ("equivalence_queries", self.equivalence_queries),
            ("resets", self.resets),
            ("steps", self.steps),
        ]
        .into_iter()
        .filter_map(|(name, count)| Some((name, count?)))
    }

    /// Returns the fields that have a value, as one JSON object.
    pub fn to_json(&self) -> Map<String, Value> {
        self.to_json_with(OptionRef::to_string)
    }

    /// As [`Self::to_json`], with the options in its notes formatted by `format_option`.
    pub fn to_json_with(&self, format_option: OptionFormatter) -> Map<String, Value> {
        let Value::Object(mut fields) = json!(self) else { unreachable!("a struct is serialised as an object") };
        fields.retain(|_, value| !value.is_null());
        if !self.notes.is_empty() {
            fields.insert("notes".to_owned(), self.notes.iter().map(|note| note.render(format_option)).collect());
        }
        fields
    }
}

/// The size of a leveled DFA. Each field has its name in the JSON of a [`Report`].
#[derive(Clone, Debug, Serialize)]
pub struct LeveledFigures {
    /// The length of its words.
    pub length: usize,
    /// Their number, as text, since it may be beyond what a reader of JSON holds exactly.
    pub accepted_words: String,
    /// Its states.
    pub leveled_states: usize,
}

/// The size of an OBDD, and how it was found. Each field has its name in the JSON of a [`Report`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct DiagramFigures {
    /// Its nodes.
    pub obdd_nodes: usize,
    /// The assignments that satisfy it, as text, since their number may be huge.
    pub models: String,
    /// The name of its output.
    pub output: String,
    /// The number of outputs that the circuit has.
    pub outputs: usize,
    /// The input that each level reads.
    #[serde(serialize_with = "serialize_slice")]
    pub order: std::sync::Arc<[String]>,
    /// What the teacher answered from: `bdd` or `sat`.
    pub backend: &'static str,
    /// The calls made to the SAT solver.
    pub solver_calls: u64,
    /// The equivalence queries of attempts that were abandoned for another backend. The other counts leave them out.
    pub abandoned_queries: u64,
    /// Where some rows do not matter: the way of filling them that gave the smallest diagram.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completion: Option<&'static str>,
    /// The size that each way gave.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub completions: BTreeMap<&'static str, DiagramSize>,
}

fn serialize_slice<S: Serializer>(names: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    names.serialize(serializer)
}

/// The size of one diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct DiagramSize {
    /// As a leveled DFA.
    pub states: usize,
    /// As an OBDD.
    pub obdd_nodes: usize,
}

/// A model, and the report on it.
#[derive(Clone, Debug)]
pub struct Learned<Model = Dfa> {
    /// What was learned.
    pub model: Model,
    /// How, and with what guarantee.
    pub report: Report,
}
