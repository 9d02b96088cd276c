//! How well a stochastic model or a detector does on a sample.

use serde::Serialize;
use serde_json::{Value, json};

use super::Sample;
use crate::automaton::{EstimateError, EventDurations};
use crate::{Alphabet, Detector, Error, Result, Stochastic, Symbol, Word};

/// How likely a stochastic model finds the positive words of a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Likelihood {
    /// The words, repeats included.
    pub words: u64,
    /// Their symbols.
    pub symbols: u64,
    /// −lg of the product of their probabilities.
    pub bits: f64,
    /// The words that hold a symbol that the model lacks.
    pub unknown_symbol_words: u64,
}

impl Likelihood {
    /// Returns 2 to the mean bits of a step, where each word's ending is a step. Guessing among n outcomes gives n.
    pub fn perplexity(&self) -> f64 {
        (self.bits / (self.symbols + self.words) as f64).exp2()
    }

    /// Returns the mean bits of a word.
    pub fn bits_per_word(&self) -> f64 {
        self.bits / self.words as f64
    }

    /// Returns the fields and the derived figures as a JSON object.
    pub fn to_json(&self) -> Value {
        #[derive(Serialize)]
        struct Json {
            #[serde(flatten)]
            totals: Likelihood,
            bits_per_word: f64,
            perplexity: f64,
        }
        json!(Json { totals: *self, bits_per_word: self.bits_per_word(), perplexity: self.perplexity() })
    }

    /// Returns the figures as text.
    pub fn describe(&self) -> String {
        let (perplexity, bits, words) = (self.perplexity(), self.bits_per_word(), self.words);
        format!("Perplexity: {perplexity:.4} for each symbol or ending\nBits: {bits:.4} for each of {words} words")
    }
}

/// The alarms that a detector raises on a sample whose positive words are normal, and whose negative ones are not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Alarms {
    /// The normal traces.
    pub normal: u64,
    /// Those of them that raise an alarm.
    pub false_alarms: u64,
    /// The anomalous traces.
    pub anomalous: u64,
    /// Those of them that raise an alarm.
    pub found: u64,
}

fn compute_fraction(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Alarms {
    /// Returns the fraction of the alarms that are true, if the sample has anomalies and there is an alarm.
    pub fn precision(&self) -> Option<f64> {
        self.recall().and(compute_fraction(self.found, self.found + self.false_alarms))
    }

    /// Returns the fraction of the anomalies that are found, if there is one.
    pub fn recall(&self) -> Option<f64> {
        compute_fraction(self.found, self.anomalous)
    }

    /// Returns the harmonic mean of precision and recall, if the sample has anomalies.
    pub fn f1(&self) -> Option<f64> {
        self.recall().and(compute_fraction(2 * self.found, self.anomalous + self.found + self.false_alarms))
    }

    /// Returns the fields and the derived figures as a JSON object.
    pub fn to_json(&self) -> Value {
        #[derive(Serialize)]
        struct Json {
            words: u64,
            #[serde(flatten)]
            counts: Alarms,
            false_alarm_rate: Option<f64>,
            precision: Option<f64>,
            recall: Option<f64>,
            f1: Option<f64>,
        }
        let (words, false_alarm_rate) =
            (self.normal + self.anomalous, compute_fraction(self.false_alarms, self.normal));
        let (precision, recall, f1) = (self.precision(), self.recall(), self.f1());
        json!(Json { words, counts: *self, false_alarm_rate, precision, recall, f1 })
    }

    /// Returns the figures as text.
    pub fn describe(&self) -> String {
        let line = |name, part, whole, kind| {
            compute_fraction(part, whole)
                .map(|rate| format!("{name}: {part} of {whole} {kind} traces ({:.3}%)", 100.0 * rate))
        };
        let lines = [
            line("False alarms", self.false_alarms, self.normal, "normal"),
            line("Found", self.found, self.anomalous, "anomalous"),
            self.f1().map(|f1| format!("F1: {f1:.4}")),
        ];
        Vec::from_iter(lines.into_iter().flatten()).join("\n")
    }
}

impl Sample {
    /// Runs `model` on every positive row. Symbols are matched by name.
    ///
    /// # Errors
    ///
    /// [`EstimateError::NoPositiveWordToScore`] if there is no such row.
    pub fn likelihood(&self, model: &Stochastic) -> Result<Likelihood> {
        let mut totals = Likelihood::default();
        self.for_each_row_over(model.alphabet(), |word, _, label, count| {
            if label {
                totals.words += count;
                totals.symbols += count * word.len() as u64;
                totals.bits += count as f64 * model.bits(word);
                totals.unknown_symbol_words += count * u64::from(word.contains(&Symbol::new(model.alphabet().len())));
            }
        });
        if totals.words == 0 {
            return Err(Error::input(EstimateError::NoPositiveWordToScore));
        }
        Ok(totals)
    }

    /// Runs `detector` on every row, with its durations if it has any. Symbols are matched by name.
    pub fn alarms(&self, detector: &Detector) -> Alarms {
        let (mut alarms, mut score) = (Alarms::default(), detector.scorer());
        self.for_each_row_over(detector.alphabet(), |word, durations, is_normal, count| {
            let Alarms { normal, false_alarms, anomalous, found } = &mut alarms;
            let (total, raised) = if is_normal { (normal, false_alarms) } else { (anomalous, found) };
            *total += count;
            *raised +=
                count * u64::from(score(word).max(detector.score_durations(word, durations)) > Detector::THRESHOLD);
        });
        alarms
    }

    /// Calls `visit` with each word in `alphabet`, its durations, its label and its count. A symbol that `alphabet`
    /// lacks becomes the one after its last.
    fn for_each_row_over(&self, alphabet: &Alphabet, mut visit: impl FnMut(&[Symbol], &[EventDurations], bool, u64)) {
        let find_symbol = |name: &String| alphabet.symbol(name).unwrap_or(Symbol::new(alphabet.len()));
        let symbols: Vec<Symbol> = self.alphabet.names().iter().map(find_symbol).collect();
        let translate = |word: &Word| Word::from_iter(word.iter().map(|symbol| symbols[symbol.index()]));
        if self.timed_traces.is_empty() {
            let examples = self.examples().chain(self.scored_minority_examples().iter().cloned());
            examples.for_each(|row| visit(&translate(&row.word), &[], row.label, row.count.into()));
        }
        self.timed_traces.iter().for_each(|row| visit(&translate(&row.word), &row.durations, row.label, 1));
    }
}
