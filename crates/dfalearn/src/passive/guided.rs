//! REDIRECT on a sample, as proposed at the end of section 1 of Birkendorf, Böker and Simon.

use std::time::Instant;

use crate::{Alphabet, Control, Guarantee, Learned, Result, Sample, StateId, Word};
use dfalearn_active::Redirect;
use dfalearn_passive::{Auto, PassiveNote, SearchOptions, report_dfa};
use dfalearn_sul::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, SmallestCounterexampleTeacher, Teacher};

/// Simulates a teacher from the model that [`Auto`] finds, and stops at the first hypothesis that
/// fits the sample. The result is never larger than that model, and rarely smaller.
#[derive(Clone, Copy, Debug, Default)]
pub struct GuidedRedirect(pub SearchOptions);

impl GuidedRedirect {
    /// Learns a DFA that fits every word of `sample`.
    ///
    /// # Errors
    ///
    /// As for [`Auto::learn`].
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let started = Instant::now();
        let guide = Auto(SearchOptions { noise: false, ..self.0 }).learn(sample, control)?.model;
        // The classes of a format may have added symbols.
        let guide = guide.over(sample.alphabet())?.minimize();
        let words = sample.examples().map(|example| (example.word, example.label)).collect();
        let mut teacher = SampleTeacher { guide: AutomatonTeacher::new(&guide), words };
        let result = Redirect::default().learn(&mut teacher, control)?;
        let guide_states = guide.state_count();
        let (model, stop) = match result.report.guarantee {
            Guarantee::Incomplete(stop) => (guide, Some(stop)),
            _ => (result.model.minimize(), None),
        };
        let mut learned = report_dfa("redirect", model, sample, stop, started);
        learned.report.counterexamples = result.report.counterexamples;
        learned.report.findings.guide_states = Some(guide_states);
        learned.report.add_note(PassiveNote::GuideSize { states: guide_states });
        Ok(learned)
    }
}

/// A teacher that accepts any hypothesis that is consistent with `words`.
struct SampleTeacher {
    guide: AutomatonTeacher,
    /// A word that refutes a hypothesis moves to the front, since it will likely refute the next.
    words: Vec<(Word, bool)>,
}

impl Teacher for SampleTeacher {
    fn alphabet(&self) -> &Alphabet {
        self.guide.alphabet()
    }
}

impl EquivalenceTeacher for SampleTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        let is_misclassified =
            |(word, label): &(Word, bool)| hypothesis.acceptor.accepts_from(StateId::INITIAL, word) != *label;
        let Some(index) = self.words.iter().position(is_misclassified) else { return Ok(None) };
        self.words[..=index].rotate_right(1);
        self.guide.counterexample(hypothesis)
    }
}

impl SmallestCounterexampleTeacher for SampleTeacher {}
