//! Choosing a learner by name.

use super::guided::GuidedRedirect;
use crate::Stochastic;
use crate::sample::AnySample;
use crate::sample::OutputSample;
use crate::{Control, Detector, Dfa, Error, Guarantee, Learned, Model, ModelKind, Result, Sample};
use dfalearn_core::message::option;
use dfalearn_passive::validation::{CrossValidation, FOLD_COUNT, add_validation, cross_validate};
use dfalearn_passive::{Algorithm, Auto, Beam, Edsm, Exact, OutputLearner, Rpni, SearchOptions};

/// Any learner that takes a sample, with the options that the command line has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Learner {
    /// Which learner.
    pub algorithm: Algorithm,
    /// For the learners that search.
    pub search: SearchOptions,
    /// See [`Exact::unique`].
    pub unique: bool,
    /// Whether to learn again without a fifth of the words, and report the rate for each class on those.
    pub validate: bool,
}

impl Learner {
    /// Learns a model of whichever kind `sample` is for.
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`].
    pub fn learn_any(&self, sample: &AnySample, control: &Control) -> Result<Learned<Model>> {
        match sample {
            AnySample::Labelled(sample) => {
                self.learn(sample, control).map(|Learned { model, report }| Learned { model: model.into(), report })
            }
            AnySample::Outputs(traces) if traces.kind() == ModelKind::StochasticMealy => {
                self.learn_kind(Some(traces.kind()), None, sample, control)
            }
            AnySample::Outputs(sample) => self.learn_outputs(sample, control),
        }
    }

    /// As [`Self::learn_any`], but positive words may also give a stochastic model or a detector, if that is the `kind`.
    /// Only a detector takes a bound on `false_alarms`.
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`], and if `sample` does not suit the kind.
    pub fn learn_kind(
        &self,
        kind: Option<ModelKind>,
        false_alarms: Option<f64>,
        sample: &AnySample,
        control: &Control,
    ) -> Result<Learned<Model>> {
        fn into_model(Learned { model, report }: Learned<impl Into<Model>>) -> Learned<Model> {
            Learned { model: model.into(), report }
        }
        match (kind, false_alarms) {
            (Some(ModelKind::Detector), bound) => self
                .learn_detector(sample.labelled()?, bound.unwrap_or(Detector::FALSE_ALARMS), control)
                .map(into_model),
            (_, Some(_)) => Err(Error::inapplicable(option("false_alarms"), "any model but a detector")),
            (Some(ModelKind::Stochastic), None) => self.learn_stochastic(sample.labelled()?, control).map(into_model),
            (Some(ModelKind::StochasticMealy), None) if let AnySample::Outputs(traces) = sample => {
                self.learn_stochastic_mealy(traces, control).map(into_model)
            }
            _ => self.learn_any(sample, control),
        }
    }

    /// Learns a stochastic Mealy machine from traces, as [`crate::mdp::learn_from_traces`] does.
    ///
    /// # Errors
    ///
    /// As for that function, and if an option is set, since none applies.
    pub fn learn_stochastic_mealy(
        &self,
        traces: &OutputSample,
        control: &Control,
    ) -> Result<Learned<crate::StochasticMealy>> {
        self.check_estimator_options(ModelKind::StochasticMealy)?;
        dfalearn_mdp::learn_from_traces(traces, control)
    }

    /// Learns a Mealy or Moore machine, whichever `sample` is for. What the sample never shows stays unknown.
    ///
    /// ```
    /// use dfalearn::sample::{OutputSampleBuilder, SampleBuilder};
    /// use dfalearn::{Control, ModelKind, passive::Learner};
    ///
    /// let mut traces = OutputSampleBuilder::new(ModelKind::Mealy, SampleBuilder::new());
    /// traces.push_names(["press"; 6], ["on", "off", "on", "off", "on", "off"])?;
    /// let lamp = Learner::default().learn_outputs(&traces.build()?, &Control::new())?.model;
    /// assert_eq!(lamp.respond(["press"; 7])[6], Some("on"));
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`].
    pub fn learn_outputs(&self, sample: &OutputSample, control: &Control) -> Result<Learned<Model>> {
        self.check()?;
        OutputLearner { algorithm: self.algorithm, search: self.search, validate: self.validate }.learn(sample, control)
    }

    /// Learns the probabilities of words from the positive ones of `sample`, repeats included.
    ///
    /// At an effort of 0 that is one greedy pass of merges. Otherwise a sample that no DFA fits may also get hidden states.
    ///
    /// ```
    /// use dfalearn::{Control, Sample, passive::Learner};
    ///
    /// let words = Sample::from_texts(["ab", "ab", "ab", "b"].repeat(100), [])?;
    /// let model = Learner::default().learn_stochastic(&words, &Control::new())?.model;
    /// assert!((model.probability(&model.alphabet().parse("ab")?) - 0.75).abs() < 0.01);
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`], and if `sample` does not suit the kind.
    pub fn learn_stochastic(&self, sample: &Sample, control: &Control) -> Result<Learned<Stochastic>> {
        self.check_estimator_options(ModelKind::Stochastic)?;
        dfalearn_anomaly::learn_stochastic(sample, &self.search, control)
    }

    /// Learns a detector from the positive words of `sample`, which are normal traces. At most the fraction `false_alarms`
    /// of new normal traces are to raise an alarm, and the report says how far the sample shows that.
    ///
    /// ```
    /// use dfalearn::{Control, Detector, Sample, passive::Learner};
    ///
    /// let normal = Sample::from_texts(["orc", "orrc", "owc", "orwc"].repeat(100), [])?;
    /// let detector = Learner::default().learn_detector(&normal, Detector::FALSE_ALARMS, &Control::new())?.model;
    /// assert!(detector.is_normal(&detector.alphabet().parse("orwc")?));
    /// assert!(!detector.is_normal(&detector.alphabet().parse("ocr")?));
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`], and if `sample` does not suit the kind.
    pub fn learn_detector(&self, sample: &Sample, false_alarms: f64, control: &Control) -> Result<Learned<Detector>> {
        self.check_estimator_options(ModelKind::Detector)?;
        dfalearn_anomaly::learn_detector(sample, false_alarms, self.search.seed, control)
    }

    /// Returns an error for the first option that is set and is not among those that apply to `subject`.
    fn check_options(&self, subject: &str, applicable: &[(&str, bool)]) -> Result<()> {
        self.search.check()?;
        let options = [
            ("algorithm", self.algorithm != Algorithm::Auto),
            ("effort", self.search.effort != SearchOptions::default().effort),
            ("noise", self.search.noise),
            ("unique", self.unique),
            ("validate", self.validate),
        ];
        match options.into_iter().find(|&(name, is_set)| is_set && !applicable.contains(&(name, true))) {
            Some((name, _)) => Err(Error::inapplicable(option(name), subject)),
            None => Ok(()),
        }
    }

    /// Checks the options for `kind`, which is estimated from counts.
    fn check_estimator_options(&self, kind: ModelKind) -> Result<()> {
        self.check_options(&format!("a {}", kind.noun()), &[("effort", kind == ModelKind::Stochastic)])
    }

    /// Checks the options for the algorithm.
    fn check(&self) -> Result<()> {
        let applicable = [
            ("algorithm", true),
            ("effort", self.algorithm.uses_effort()),
            ("noise", matches!(self.algorithm, Algorithm::Auto | Algorithm::Beam)),
            ("unique", self.algorithm == Algorithm::Exact),
            ("validate", true),
        ];
        self.check_options(&format!("the {} algorithm", self.algorithm), &applicable)
    }

    /// Learns a DFA from `sample`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an option does not apply to the algorithm or the kind, or if the model would exceed the
    /// [limits](crate::limits).
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        self.check()?;
        let mut learned = self.run(sample, control)?;
        learned.report.notes.splice(0..0, sample.notes().iter().cloned());
        if self.validate {
            add_validation(self.cross_validate(sample, &learned.model, control), &mut learned.report)?;
        }
        Ok(learned)
    }

    fn run(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        match self.algorithm {
            Algorithm::Auto => Auto(self.search).learn(sample, control),
            Algorithm::Rpni => Rpni.learn(sample, control),
            Algorithm::Edsm => Edsm.learn(sample, control),
            Algorithm::Beam => Beam(self.search).learn(sample, control),
            Algorithm::Exact => Exact { unique: self.unique }.learn(sample, control),
            Algorithm::Redirect => GuidedRedirect(self.search).learn(sample, control),
        }
    }

    fn cross_validate(&self, sample: &Sample, model: &Dfa, control: &Control) -> Result<CrossValidation> {
        let learn = &mut |part: &Sample, _| {
            control.check()?;
            let learned = Learner { unique: false, ..*self }.run(part, control)?;
            match learned.report.guarantee {
                Guarantee::Incomplete(stop) => Err(Error::Stopped(stop)),
                _ => Ok(Some(learned.model)),
            }
        };
        cross_validate(sample, model, self.search.seed, FOLD_COUNT, learn)
    }
}
