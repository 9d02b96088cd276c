//! How well a machine with outputs fits traces.

use std::collections::BinaryHeap;

use serde_json::{Value, json};

use super::{OutputSample, RowOrigin};
use crate::message::quote;
use crate::{Alphabet, Model, ModelKind, Symbol, Word};

/// Counts of right, wrong and unknown answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outcomes {
    /// Those that agree with the sample.
    pub right: u64,
    /// Those that contradict it.
    pub wrong: u64,
    /// Those that the machine does not know.
    pub unknown: u64,
}

impl Outcomes {
    /// All of them.
    pub fn total(&self) -> u64 {
        self.right + self.wrong + self.unknown
    }

    /// The fraction that is right; 1 if there are none.
    pub fn accuracy(&self) -> f64 {
        1.0 - (self.wrong + self.unknown) as f64 / self.total().max(1) as f64
    }
}

/// The first position in a row at which a machine's output is wrong or unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputMistake {
    /// The inputs up to there, over the sample's alphabet.
    pub word: Word,
    /// The output in the sample.
    pub expected: String,
    /// The machine's output, unless it is unknown.
    pub found: Option<String>,
    /// The row, in a sample [for scoring](super::SampleBuilder::for_scoring).
    pub origin: Option<RowOrigin>,
}

impl OutputMistake {
    /// Returns a one-line description. `alphabet` is the sample's.
    pub fn describe(&self, alphabet: &Alphabet) -> String {
        let location = self.origin.as_ref().map(|origin| format!("{origin}: ")).unwrap_or_default();
        let found = self.found.as_deref().map_or("does not know".to_owned(), |found| format!("gives {}", quote(found)));
        format!("{location}{} gives {}, but the model {found}", alphabet.quote(&self.word), quote(&self.expected))
    }

    /// Returns it as a JSON object. `alphabet` is the sample's.
    pub fn to_json(&self, alphabet: &Alphabet) -> Value {
        let origin = self.origin.as_ref();
        json!({
            "word": alphabet.decode(&self.word),
            "expected": self.expected,
            "found": self.found,
            "case": origin.and_then(|origin| origin.case.as_ref()),
            "line": origin.map(|origin| origin.line),
        })
    }
}

/// The score of a machine on an [`OutputSample`]. Every row counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputScore {
    /// Rows. One is wrong if any of its outputs is, and otherwise unknown if any is.
    pub rows: Outcomes,
    /// Single outputs.
    pub steps: Outcomes,
    /// The shortest mistakes.
    pub mistakes: Vec<OutputMistake>,
}

impl OutputScore {
    /// Returns it as a JSON object. `alphabet` is the sample's.
    pub fn to_json(&self, alphabet: &Alphabet) -> Value {
        let OutputScore { rows, steps, mistakes } = self;
        json!({
            "words": rows.total(),
            "accuracy": rows.accuracy(),
            "wrong": rows.wrong,
            "unknown": rows.unknown,
            "steps": steps.total(),
            "step_accuracy": steps.accuracy(),
            "wrong_steps": steps.wrong,
            "unknown_steps": steps.unknown,
            "mistakes": Value::from_iter(mistakes.iter().map(|mistake| mistake.to_json(alphabet))),
        })
    }
}

impl OutputSample {
    /// Runs `model` on every row, and lists up to `max_mistakes` of the shortest mistakes. Symbols and outputs are matched
    /// by name.
    pub fn score(&self, model: &Model, max_mistakes: usize) -> OutputScore {
        let machine = model.machine();
        let map_symbols = |source: &Alphabet, target: &Alphabet| {
            Vec::from_iter(source.names().iter().map(|name| target.symbol(name)))
        };
        let (inputs, unknown_input) =
            (map_symbols(self.alphabet(), machine.alphabet()), Symbol::new(machine.alphabet().len()));
        let outputs = map_symbols(&self.output_alphabet, machine.output_alphabet());
        let (mut score, mut word) = (OutputScore::default(), Word::new());
        let mut shortest = BinaryHeap::<(Word, Symbol, u32, Option<Symbol>)>::new();
        self.walk(|row, trace, _| {
            let (before, mut first_mistake) = (score.steps, None);
            word.clear();
            word.extend(trace.inputs.iter().map(|input| inputs[input.index()].unwrap_or(unknown_input)));
            let answers = (machine.kind() == ModelKind::Mealy).then_some(None).into_iter().chain(machine.run(&word));
            for (index, (&expected, found)) in
                trace.outputs.iter().zip(answers.skip(trace.first_observed())).enumerate()
            {
                match found {
                    None => score.steps.unknown += 1,
                    _ if found != outputs[expected.index()] => score.steps.wrong += 1,
                    _ => {
                        score.steps.right += 1;
                        continue;
                    }
                }
                first_mistake.get_or_insert((trace.first_observed() + index, expected, found));
            }
            match first_mistake {
                None => score.rows.right += 1,
                _ if score.steps.wrong > before.wrong => score.rows.wrong += 1,
                _ => score.rows.unknown += 1,
            }
            if let Some((length, expected, found)) = first_mistake.filter(|_| max_mistakes > 0) {
                shortest.push((trace.inputs[..length].into(), expected, row.number, found));
                if shortest.len() > max_mistakes {
                    shortest.pop();
                }
            }
        });
        let mistake = |(word, expected, row, found): (Word, Symbol, u32, Option<Symbol>)| OutputMistake {
            word,
            expected: self.output_alphabet.name(expected).to_owned(),
            found: found.map(|found| machine.output_alphabet().name(found).to_owned()),
            origin: self.words.origins.as_ref().map(|(origins, _)| origins.of(row as usize)),
        };
        OutputScore { mistakes: shortest.into_sorted_vec().into_iter().map(mistake).collect(), ..score }
    }
}
