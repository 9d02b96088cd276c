//! What a learner of samples finds out, beside the model.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::message::{Message, quote};

/// The expected accuracy of a model on one class of new words from the source of its sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassRate {
    /// The name of the class: for a DFA, `positive` or `negative`. Traces with outputs are one class, `whole`.
    #[serde(skip)]
    pub class: String,
    /// The number of cases of this class in the sample, repeats included.
    pub cases: u64,
    /// The expected accuracy. Each distinct word of the sample is one trial, so repeats never raise it.
    pub rate: f64,
    /// A lower bound on `rate`, at 95% confidence.
    pub at_least: f64,
    /// The expected accuracy on words that are not in the sample, estimated from its least frequent words.
    pub unseen_rate: f64,
}

/// Whether a model can be relied on for new words from the source of its sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "VerdictJson")]
pub struct Verdict {
    /// Whether the lower bound of each class in `expected` reaches [`Self::PROMISED_RATE`].
    pub trusted: bool,
    /// A rate for each class that the sample has. Nothing is known about any other class.
    pub expected: Vec<ClassRate>,
    /// The description length of the model.
    pub model_bits: f64,
    /// The reduction in the description length of the sample, given the model.
    pub explained_bits: f64,
    /// A limitation of the rates.
    pub caveat: Option<Message>,
}

#[derive(Serialize)]
struct VerdictJson {
    verdict: String,
    trusted: bool,
    #[serde(serialize_with = "serialize_by_class")]
    expected: Vec<ClassRate>,
    model_bits: f64,
    explained_bits: f64,
}

impl From<Verdict> for VerdictJson {
    fn from(verdict: Verdict) -> Self {
        let (model_bits, explained_bits) = (verdict.model_bits.round(), verdict.explained_bits.round());
        VerdictJson {
            verdict: verdict.to_string(),
            trusted: verdict.trusted,
            expected: verdict.expected,
            model_bits,
            explained_bits,
        }
    }
}

impl Verdict {
    /// The minimum accuracy of a trusted model on each class.
    pub const PROMISED_RATE: f64 = 0.9;

    /// Creates a verdict with no caveat, which is trusted if the `expected` rates justify that.
    pub fn new(expected: Vec<ClassRate>, model_bits: f64, explained_bits: f64) -> Self {
        let trusted = !expected.is_empty() && expected.iter().all(|class| class.at_least >= Self::PROMISED_RATE);
        Verdict { trusted, expected, model_bits, explained_bits: explained_bits.max(0.0), caveat: None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opening =
            if self.trusted { "Likely to hold on new words like these." } else { "Not to be trusted on new words." };
        write!(f, "{opening}")?;
        if !self.expected.is_empty() {
            write!(f, " Expected to be right on {}", format_rates(&self.expected))?;
        }
        self.caveat.iter().try_for_each(|caveat| write!(f, " {caveat}"))
    }
}

/// Rates measured by learning again without some of the words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(into = "ValidationJson")]
pub struct Validation {
    /// The distinct words that were held out.
    pub words: u64,
    /// A rate for each class that the sample has.
    pub expected: Vec<ClassRate>,
}

#[derive(Serialize)]
struct ValidationJson {
    words: u64,
    accuracy: f64,
    balanced_rate: Option<f64>,
    #[serde(serialize_with = "serialize_by_class")]
    expected: Vec<ClassRate>,
}

impl From<Validation> for ValidationJson {
    fn from(validation: Validation) -> Self {
        let (accuracy, balanced_rate) = (validation.accuracy(), validation.balanced_rate());
        ValidationJson { words: validation.words, accuracy, balanced_rate, expected: validation.expected }
    }
}

impl Validation {
    /// Returns the mean of the rates, weighted by the number of cases in each class.
    pub fn accuracy(&self) -> f64 {
        let right: f64 = self.expected.iter().map(|class| class.rate * class.cases as f64).sum();
        right / self.expected.iter().map(|class| class.cases).sum::<u64>().max(1) as f64
    }

    /// The harmonic mean of the classes' rates, if there are several.
    pub fn balanced_rate(&self) -> Option<f64> {
        let inverses: f64 = self.expected.iter().map(|class| class.rate.recip()).sum();
        (self.expected.len() > 1).then(|| self.expected.len() as f64 / inverses)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "With {} words held out, a fifth at a time, right on {}", self.words, format_rates(&self.expected))
    }
}

/// Formats `rates` as the end of a sentence, followed by the rates on unseen words if those differ.
fn format_rates(rates: &[ClassRate]) -> String {
    const MAX_LISTED_CLASSES: usize = 4;
    let mut shown: Vec<&ClassRate> = rates.iter().collect();
    if rates.len() > MAX_LISTED_CLASSES {
        shown.sort_by(|left, right| left.at_least.total_cmp(&right.at_least));
        shown.truncate(MAX_LISTED_CLASSES);
    }
    // Rounded down, so that a rate never seems to reach a level that it misses.
    let percent = |rate: f64| format!("{:.1}%", (1000.0 * rate + 1e-9).floor() / 10.0);
    let members = |ClassRate { class, .. }: &ClassRate, noun: &str| match class.as_str() {
        "positive" | "negative" => format!("{class} {noun}"),
        "whole" if rates.len() == 1 => "whole traces".to_owned(),
        _ => format!("{} {noun}", quote(class)),
    };
    let list = |format_class: &dyn Fn(&ClassRate) -> String| {
        Vec::from_iter(shown.iter().copied().map(format_class)).join(" and ")
    };
    let mut text = list(&|class| {
        format!("{} of {} (at least {})", percent(class.rate), members(class, "cases"), percent(class.at_least))
    });
    if shown.len() < rates.len() {
        text += &format!(", the least certain of {} classes", rates.len());
    }
    // A list accepts no unseen word by design, and its caveat says so.
    if shown.iter().any(|class| class.unseen_rate > 0.0 && (class.rate - class.unseen_rate).abs() >= 0.01) {
        let unseen = list(&|class| format!("{} of {}", percent(class.unseen_rate), members(class, "ones")));
        text += &format!(". Among words never seen, on {unseen}");
    }
    text + "."
}

fn serialize_by_class<S: Serializer>(rates: &[ClassRate], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(rates.iter().map(|rate| (&rate.class, rate)))
}

/// A word whose label a model contradicts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Suspect<Label = bool> {
    /// The names of its symbols.
    pub word: Vec<String>,
    /// Its label in the sample.
    pub label: Label,
}

/// A much smaller model than the one learned, which contradicts a few labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct NoisyAlternative {
    /// Its number of states.
    pub states: usize,
    /// The labels that it contradicts.
    pub errors: u64,
}

/// What a learner of samples found out. Each field has its name in the JSON of a [`Report`](crate::Report).
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Findings {
    /// Whether to trust the model. In JSON this is its text, and its fields stand beside it.
    #[serde(flatten)]
    pub verdict: Option<Verdict>,
    /// The cross-validation, if it was requested.
    pub validation: Option<Validation>,
    /// From a learner that has several methods: the one that found the model.
    pub method: Option<&'static str>,
    /// Where noise is allowed: the words believed to be mislabelled, shortest first.
    pub mislabelled: Option<Vec<Suspect>>,
    /// The same for a machine with outputs, under the same key in JSON: each row, up to its first wrong output.
    #[serde(rename = "mislabelled", skip_serializing_if = "Option::is_none")]
    pub suspect_outputs: Option<Vec<Suspect<String>>>,
    /// For a machine with outputs: the transitions that the sample never showed.
    pub unknown_transitions: Option<usize>,
    /// Where noise is not allowed: the model that allowing it would give.
    pub noisy_alternative: Option<NoisyAlternative>,
    /// For the format of a column of strings: the model's regular expression, if that is short.
    pub expression: Option<String>,
    /// For a model that was found as a short rule: that rule, without the exceptions that make it fit every word.
    pub rule: Option<String>,
    /// For a format, where noise is not allowed: the positive words that are unlike the others, shortest first.
    pub strays: Option<Vec<String>>,
    /// From exact search: no DFA with fewer states fits.
    pub lower_bound: Option<usize>,
    /// From exact search, if it was asked: whether no other DFA of this size fits.
    pub unique: Option<bool>,
    /// If another fits: the names of the symbols of a word on which the two differ.
    pub deciding_word: Option<Vec<String>>,
    /// From guided REDIRECT: the size of the model that guided the teacher.
    pub guide_states: Option<usize>,
    /// For a detector: its false alarm rate on held-out traces.
    pub false_alarms: Option<FalseAlarms>,
    /// For a detector: the names of the events of each trace that was set aside as a likely fault.
    pub set_aside: Option<Vec<Vec<String>>>,
    /// For a detector: how many planted faults it finds.
    pub sensitivity: Option<crate::Sensitivity>,
    /// For a detector: the infrequent variants that it accepts, the highest score first.
    pub rarest_normal: Option<Vec<crate::Variant>>,
}

/// How often a detector raises an alarm on a normal trace.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct FalseAlarms {
    /// The requested false alarm rate.
    pub bound: f64,
    /// The upper bound on that rate at 90% confidence. With too few held-out traces it exceeds `bound`.
    pub shown: f64,
    /// The traces that were held out in turn, including any that were set aside.
    pub held_out: u64,
    /// Those of them that raised an alarm.
    pub alarms: u64,
}

impl Findings {
    /// Returns the fields that have a value, as a JSON object.
    pub fn to_json(&self) -> Map<String, Value> {
        let Value::Object(mut fields) = json!(self) else { unreachable!("a struct is serialised as an object") };
        fields.retain(|_, value| !value.is_null());
        fields
    }
}
