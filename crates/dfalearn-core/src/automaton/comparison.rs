//! The differences between two models of any kind, as a person or a script reads them.

use serde_json::{Value, json};

use super::{Model, ModelKind};
use crate::{Alphabet, Result, Word};

/// A word on which two models differ, with the outputs of each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Witness {
    /// The word, over the [comparison's alphabet](Comparison::alphabet).
    pub word: Word,
    /// What each model [responds](Model::respond).
    pub outputs: [Vec<Option<String>>; 2],
}

/// One witness for each distinct cause of the differences between two models.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The kind of both.
    pub kind: ModelKind,
    /// The union of their alphabets.
    pub alphabet: Alphabet,
    /// Smallest first. There is none if the two behave alike.
    pub witnesses: Vec<Witness>,
}

impl Model {
    /// Compares it with a model of the same kind, and gives up to `count` [witnesses](super::Machine::witnesses).
    ///
    /// # Errors
    ///
    /// As [`Model::witnesses`].
    pub fn compare(&self, other: &Model, count: usize) -> Result<Comparison> {
        let alphabet = self.alphabet().union(other.alphabet())?;
        let witness = |word: Word| {
            let outputs = |model: &Model| {
                model.respond(alphabet.decode(&word)).into_iter().map(|name| name.map(str::to_owned)).collect()
            };
            Witness { outputs: [self, other].map(outputs), word }
        };
        let witnesses = self.witnesses(other, count)?.into_iter().map(witness).collect();
        Ok(Comparison { kind: self.kind(), alphabet, witnesses })
    }
}

impl Comparison {
    /// Returns a JSON object with the keys `equivalent` and `differences`.
    pub fn to_json(&self) -> Value {
        let describe = |witness: &Witness| {
            let word = self.alphabet.decode(&witness.word);
            match self.accepted_by(witness) {
                Some(side) => json!({"word": word, "accepted_by": (["first", "second"][side])}),
                None => json!({"word": word, "first": witness.outputs[0], "second": witness.outputs[1]}),
            }
        };
        let differences = Value::from_iter(self.witnesses.iter().map(describe));
        json!({"equivalent": self.witnesses.is_empty(), "differences": differences})
    }

    /// Returns the witnesses as text, with the two models called `names`.
    pub fn describe(&self, names: [&str; 2]) -> String {
        if self.witnesses.is_empty() {
            return "Equivalent".to_owned();
        }
        let mut lines = vec!["Different. The smallest word for each cause:".to_owned()];
        for witness in &self.witnesses {
            let word = self.alphabet.text(&witness.word);
            if let Some(side) = self.accepted_by(witness) {
                lines.push(format!("  {word:?} is accepted only by {}", names[side]));
                continue;
            }
            lines.push(format!("  {word:?}"));
            let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
            for (name, outputs) in names.iter().zip(&witness.outputs) {
                let quoted =
                    outputs.iter().map(|name| name.as_ref().map_or("unknown".to_owned(), |n| format!("{n:?}")));
                lines.push(format!("    {name:width$} gives {}", Vec::from_iter(quoted).join(" ")));
            }
        }
        lines.join("\n")
    }

    /// Which of two DFAs accepts a witness.
    fn accepted_by(&self, witness: &Witness) -> Option<usize> {
        let accepts = |outputs: &Vec<Option<String>>| outputs.last().is_some_and(|last| last.as_deref() == Some("1"));
        witness.outputs.iter().position(accepts).filter(|_| self.kind == ModelKind::Dfa)
    }
}
