//! Learning that ends as soon as the system confirms a violation of a rule.

use dfalearn_core::{Guarantee, Learned, Model, Result, StateId, Word};

use super::{Backend, Driver, SystemBackend};
use crate::oracle::{Flow, Store};

/// Returns inputs on which a hypothesis violates a rule.
type WitnessFinder<'f> = &'f dyn Fn(&Model) -> Result<Option<Word>>;

impl<'a> Driver<'a, SystemBackend<'a>> {
    /// Learns until the system gives the hypothesis's outputs on a word from `find_witness`, and returns that
    /// hypothesis. If that never happens, the result is that of [`Self::learn_any_kind`].
    pub(crate) fn learn_until_witness(self, find_witness: WitnessFinder<'_>) -> Result<Learned<Model>> {
        let (driver, is_confirmed) = self.run(|driver| driver.attempt_confirmation(find_witness))?;
        if !is_confirmed {
            return driver.learn_any_kind();
        }
        let report = driver.create_report(driver.algorithm.name(), Guarantee::Consistent, None);
        Ok(Learned { model: driver.backend.to_model(driver.hypothesis())?, report })
    }

    fn attempt_confirmation(&mut self, find_witness: WitnessFinder<'_>) -> Flow<bool> {
        self.initialize()?;
        if self.learner.is_none() {
            self.learner = Some(self.backend.create_learner(self.algorithm)?);
        }
        let mut counterexample: Option<Word> = None;
        while let Some(learner) = &mut self.learner {
            learner.refine(counterexample.take().as_ref().map(|word| &word[..]), self.backend.store())?;
            let hypothesis = learner.hypothesis();
            if let Some(witness) = find_witness(&self.backend.to_model(hypothesis)?)? {
                for (index, predicted) in hypothesis.run(StateId::INITIAL, &witness).enumerate() {
                    if self.backend.store().ask_output(&[&witness[..=index]])? != predicted {
                        counterexample = Some(witness[..=index].into());
                        break;
                    }
                }
                if counterexample.is_none() {
                    return Ok(true);
                }
            } else if let Some(word) = self.find_counterexample()? {
                counterexample = Some(word);
            } else {
                break;
            }
        }
        Ok(false)
    }
}
