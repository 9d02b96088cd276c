//! The totals of a prediction.

use serde::Serialize;
use serde_json::{Value, json};

use super::RankedWord;
use dfalearn_core::{Message, ModelKind};

/// How many words got each verdict.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PredictionSummary {
    /// The kind of the model.
    pub kind: ModelKind,
    /// All the words.
    pub words: u64,
    /// The words that a DFA accepts, or that a detector finds normal.
    pub accepted: u64,
    /// A detector's few highest-scoring anomalies, in descending order.
    pub ranked: Vec<RankedWord>,
    /// The words with an output that a Mealy or Moore machine does not know.
    pub unknown_output_words: u64,
    /// The words with a symbol that the model lacks.
    pub unknown_symbol_words: u64,
    /// Whether a detector's alarms ever ran far above its bound.
    pub drift: bool,
    /// Notes on how the input was read.
    pub notes: Vec<Message>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum SummaryJson<'a> {
    Dfa {
        words: u64,
        accepted: u64,
        rejected: u64,
        unknown_symbol_words: u64,
    },
    Stochastic {
        words: u64,
        unknown_symbol_words: u64,
    },
    Detector {
        words: u64,
        normal: u64,
        anomalous: u64,
        unknown_symbol_words: u64,
        drift: bool,
        ranked: &'a [RankedWord],
    },
    Transducer {
        words: u64,
        unknown_output_words: u64,
        unknown_symbol_words: u64,
    },
}

impl PredictionSummary {
    /// Returns the totals that apply to the kind of model, as a JSON object.
    pub fn to_json(&self) -> Value {
        let PredictionSummary { words, accepted, unknown_output_words, unknown_symbol_words, drift, .. } = *self;
        let (rejected, ranked) = (words - accepted, &self.ranked[..]);
        json!(match self.kind {
            ModelKind::Dfa => SummaryJson::Dfa { words, accepted, rejected, unknown_symbol_words },
            ModelKind::Stochastic => SummaryJson::Stochastic { words, unknown_symbol_words },
            ModelKind::Detector => {
                SummaryJson::Detector {
                    words,
                    normal: accepted,
                    anomalous: rejected,
                    unknown_symbol_words,
                    drift,
                    ranked,
                }
            }
            _ => SummaryJson::Transducer { words, unknown_output_words, unknown_symbol_words },
        })
    }
}
