//! Learning from a sample and from the answers to questions that tell competing models apart.

use dfalearn_core::message::option;
use dfalearn_passive::{Algorithm, PassiveNote};

use super::learner::Learner;
use crate::{Control, Error, Learned, ModelKind, Result, Sample};

/// The maximum number of questions. Each answer can bring up new alternatives, so they need not run out.
const MAX_QUESTIONS: usize = 50;

impl Learner {
    /// Learns a DFA from `sample`, and asks for the label of a word for as long as another simple model fits.
    ///
    /// `ask` takes the text of the word, and returns its label, or `None` to end the questions. The result is the
    /// model, and `sample` with the answers.
    ///
    /// ```
    /// use dfalearn::{Control, Sample, passive::Learner};
    ///
    /// let sample = Sample::from_texts(["AB-104", "XK-237", "QD-910", "MM-446", "TZ-773"], [])?;
    /// let expected = regex::Regex::new("^[A-Z]{2}-[0-9]{3,4}$").unwrap();
    /// let ask = &mut |text: &str| Ok(Some(expected.is_match(text)));
    /// let (learned, _) = Learner::default().learn_interactively(None, &sample, &Control::new(), ask)?;
    /// assert_eq!(learned.model.to_regex()?, "[A-Z]{2}-[0-9]{3,4}");
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`], and any error of `ask`. Fails if `kind` is not a DFA, with noise, and with an algorithm
    /// other than `auto` and `exact`.
    pub fn learn_interactively(
        &self,
        kind: Option<ModelKind>,
        sample: &Sample,
        control: &Control,
        ask: &mut dyn FnMut(&str) -> Result<Option<bool>>,
    ) -> Result<(Learned, Sample)> {
        let subject = match (kind, self.algorithm) {
            (Some(kind), _) if kind != ModelKind::Dfa => Some(format!("a {}", kind.noun())),
            _ if self.search.noise => Some("a sample with noise".to_owned()),
            (_, Algorithm::Auto | Algorithm::Exact) => None,
            (_, algorithm) => Some(format!("the {algorithm} algorithm")),
        };
        subject.map_or(Ok(()), |subject| Err(Error::inapplicable(option("interactive"), &subject)))?;
        let learner = Learner { unique: self.unique || self.algorithm == Algorithm::Exact, ..*self };
        let (mut sample, mut answers) = (sample.clone(), Vec::new());
        let mut learned = learner.learn(&sample, control)?;
        while let Some(names) = learned.report.findings.deciding_word.as_ref().filter(|_| answers.len() < MAX_QUESTIONS)
            && let word = names.join(sample.alphabet().separator())
            && let Some(label) = ask(&word)?
        {
            sample = sample.with_word(names, label)?;
            answers.push(PassiveNote::Answer { word, label }.into());
            learned = learner.learn(&sample, control)?;
        }
        learned.report.notes.extend(answers);
        Ok((learned, sample))
    }
}
