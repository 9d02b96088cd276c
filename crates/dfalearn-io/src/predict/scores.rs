//! The explanation of a detector's score or a stochastic model's bits, as text and as JSON.

use serde::Serialize;
use serde_json::{Map, Value};

use super::classification::{Classification, DiagnosisCache};
use crate::dataset::compute_durations;
use dfalearn_core::Model;
use dfalearn_core::automaton::Diagnosis;
use dfalearn_core::message::quote;

/// The cache of diagnoses is cleared at this size. Each counts its symbols and [`ENTRY_SIZE`].
const MAX_CACHE_SIZE: usize = 1 << 20;
const ENTRY_SIZE: usize = 64;

/// The most probable next symbols that a line lists.
const MAX_LISTED_SYMBOLS: usize = 3;

/// The keys that a scored word has in JSON.
#[derive(Default, Serialize)]
struct ScoreFields {
    #[serde(skip_serializing_if = "Option::is_none")]
    bits: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    copies: Option<u64>,
    #[serde(flatten)]
    steps: Option<StepFields>,
    #[serde(flatten)]
    diagnosis: Option<Value>,
}

#[derive(Serialize)]
struct StepFields {
    step_bits: Vec<f64>,
    end: Option<f64>,
    next: Map<String, Value>,
}

impl Classification<'_> {
    /// Returns why the word has its score, if the model is a detector.
    pub fn diagnosis(&self) -> Option<Diagnosis> {
        let Model::Detector(detector) = self.model else { return None };
        let cache = &mut *self.diagnoses.borrow_mut();
        if cache.size > MAX_CACHE_SIZE {
            *cache = DiagnosisCache::default();
        }
        let diagnose = || {
            cache.size += self.word.len() + ENTRY_SIZE;
            detector.diagnose(self.word)
        };
        let mut diagnosis = cache.entries.entry(self.word.into()).or_insert_with(diagnose).clone();
        detector.diagnose_durations(self.word, &compute_durations(self.events), &mut diagnosis);
        diagnosis.lines = self.events.iter().map(|event| event.line).collect();
        Some(diagnosis)
    }

    /// Returns why the word has its score as one line of text, if the model gives scores.
    pub fn describe_score(&self) -> Option<String> {
        let Model::Stochastic(model) = self.model else {
            return Some(self.diagnosis()?.describe(self.model.alphabet(), &self.names()));
        };
        let names = self.names().into_iter().map(quote).chain(["the end".to_owned()]);
        let steps = names.zip(model.step_bits(self.word)).map(|(name, bits)| format!("{name} {bits:.2}"));
        let names = model.alphabet().names().iter().map(|name| quote(name)).chain(["the end".to_owned()]);
        let mut next = Vec::from_iter(names.zip(model.next_probabilities(self.word)));
        next.sort_by(|left, right| right.1.total_cmp(&left.1));
        next.truncate(MAX_LISTED_SYMBOLS);
        let next = next.iter().map(|(name, probability)| format!("{name} {:.1}%", 100.0 * probability));
        Some(format!("{}; likeliest next: {}", Vec::from_iter(steps).join(", "), Vec::from_iter(next).join(", ")))
    }

    /// Returns the JSON keys of the word's score and, with `explain`, of its explanation.
    pub fn get_score_fields(&self, explain: bool) -> impl Serialize + use<> {
        let (line, copies) = (explain.then_some(self.line), (self.copies > 1).then_some(self.copies));
        let common = ScoreFields { line, copies, ..ScoreFields::default() };
        if let Model::Stochastic(model) = self.model {
            let steps = explain.then(|| {
                let mut probabilities = model.next_probabilities(self.word);
                let end = probabilities.pop();
                let next = model.alphabet().names().iter().cloned().zip(probabilities.into_iter().map(Value::from));
                StepFields { step_bits: model.step_bits(self.word), end, next: next.collect() }
            });
            return ScoreFields { bits: self.score, steps, ..common };
        }
        // A diagnosis has the score too.
        let diagnosis = explain.then(|| self.diagnosis()).flatten();
        let diagnosis = diagnosis.map(|diagnosis| diagnosis.to_json(self.model.alphabet(), &self.names()));
        ScoreFields {
            label: Some(self.accepted),
            score: self.score.filter(|_| diagnosis.is_none()),
            diagnosis,
            ..common
        }
    }
}
