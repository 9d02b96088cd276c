//! Recorded traces, an earlier model and test words, as sources of tests. Only the teacher's answers are trusted.

use rustc_hash::FxHashSet;

use super::subject::Subject;
use crate::error::QueryError;
use crate::options::MembershipOptions;
use crate::oracle::{Batch, Flow};
use dfalearn_core::sample::AnySample;
use dfalearn_core::{Alphabet, Error, Model, ModelKind, Result, Word};

#[derive(Default)]
pub(super) struct Hints {
    earlier: Option<Model>,
    /// Inputs, with the names of the last outputs that were recorded for them.
    traces: Vec<(Word, Vec<String>)>,
    /// The user's test words, which every hypothesis must pass.
    words: Vec<Word>,
    tried: FxHashSet<Word>,
}

impl Hints {
    pub(super) fn new(options: &MembershipOptions, alphabet: &Alphabet) -> Result<Self> {
        let earlier = options.start_from.as_ref().map(|model| model.over(alphabet)).transpose()?;
        let mut traces = Vec::new();
        if let Some(sample) = &options.traces {
            let AnySample::Outputs(sample) = sample else { return Err(Error::input(QueryError::TracesWithoutOutputs)) };
            sample.for_each(|trace| {
                // A trace is of use up to the first input that the system no longer has.
                let known = trace.inputs.iter().map_while(|&input| alphabet.symbol(sample.alphabet().name(input)));
                let inputs: Word = known.collect();
                let kept = trace.outputs.len().saturating_sub(trace.inputs.len() - inputs.len());
                let outputs = sample.output_alphabet().decode(&trace.outputs[..kept]);
                traces.push((inputs, outputs.into_iter().map(str::to_owned).collect()));
            });
        }
        let words = options.test_words.iter().map(|names| encode_word(names, alphabet, "test words"));
        Ok(Hints { earlier, traces, words: words.collect::<Result<_>>()?, tried: FxHashSet::default() })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.earlier.is_none() && self.traces.is_empty() && self.words.is_empty()
    }

    /// Tries the words on which `hypothesis` differs from the earlier model or a trace, and then the user's own.
    pub(super) fn find_counterexample(&mut self, hypothesis: &Model, subject: &mut dyn Subject) -> Flow<Option<Word>> {
        let mut candidates = Vec::new();
        if let Some(earlier) = &self.earlier {
            let kind = if hypothesis.kind() == ModelKind::Dfa { ModelKind::Dfa } else { ModelKind::Mealy };
            let [earlier, hypothesis] = [earlier, hypothesis].map(|model| model.clone().into_kind(kind));
            let (earlier, hypothesis) = (earlier?, hypothesis?);
            let edges = earlier.machine().table().edges().count();
            candidates = hypothesis.witnesses(&earlier, edges.max(2))?;
        }
        for (inputs, recorded) in &self.traces {
            let predicted = hypothesis.respond(hypothesis.alphabet().decode(inputs));
            let differ = predicted.iter().rev().zip(recorded.iter().rev()).map(|(is, was)| *is != Some(was));
            let from_end = differ.enumerate().filter_map(|(index, differ)| differ.then_some(index)).next_back();
            candidates.extend(from_end.map(|index| Word::from(&inputs[..inputs.len() - index])));
        }
        candidates.sort_unstable();
        let mut batch = Batch::default();
        for word in candidates.into_iter().filter(|word| !self.tried.contains(word)).collect::<Vec<_>>() {
            batch.clear();
            batch.push(&[&word]);
            if let Some(found) = subject.run(&batch)? {
                return Ok(Some(found));
            }
            self.tried.insert(word);
        }
        for words in self.words.chunks(subject.batch_size()) {
            batch.clear();
            words.iter().for_each(|word| batch.push(&[word]));
            if let Some(found) = subject.run(&batch)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

/// Encodes a word from the user's `list`, given as the names of its symbols or as one name that is its text.
pub(super) fn encode_word(names: &[String], alphabet: &Alphabet, list: &'static str) -> Result<Word> {
    let word = match names {
        [text] if alphabet.symbol(text).is_none() => alphabet.parse(text).or_else(|_| alphabet.parse(text.trim())),
        _ => alphabet.word(names),
    };
    word.map_err(|error| Error::input(QueryError::InvalidWord { list, cause: error.into() }))
}
