//! A sample for a model of any kind.

use super::{OutputSample, OutputSampleBuilder, Sample, SampleBuilder, SampleError, WordSink};
use crate::{Alphabet, Error, ModelKind, Result, Symbol};

/// A sample whose kind is known only at run time.
#[derive(Clone, Debug)]
pub enum AnySample {
    /// Positive and negative words, for a DFA.
    Labelled(Sample),
    /// Words with outputs, for a Mealy or Moore machine.
    Outputs(OutputSample),
}

impl AnySample {
    /// The kind of model that it is a sample of.
    pub fn kind(&self) -> ModelKind {
        match self {
            AnySample::Labelled(_) => ModelKind::Dfa,
            AnySample::Outputs(sample) => sample.kind(),
        }
    }

    /// Its symbols, or inputs.
    pub fn alphabet(&self) -> &Alphabet {
        self.words().alphabet()
    }

    /// What was done to the rows as given.
    pub fn notes(&self) -> &[crate::Message] {
        self.words().notes()
    }

    /// Whether it has no word.
    pub fn is_empty(&self) -> bool {
        self.words().is_empty()
    }

    /// Its positive and negative words.
    ///
    /// # Errors
    ///
    /// [`SampleError::UnexpectedOutputs`] if it has outputs.
    pub fn labelled(&self) -> Result<&Sample> {
        match self {
            AnySample::Labelled(sample) => Ok(sample),
            AnySample::Outputs(_) => Err(has_outputs()),
        }
    }

    pub(super) fn words(&self) -> &Sample {
        match self {
            AnySample::Labelled(sample) => sample,
            AnySample::Outputs(sample) => &sample.words,
        }
    }
}

impl TryFrom<AnySample> for Sample {
    type Error = Error;

    fn try_from(sample: AnySample) -> Result<Self> {
        match sample {
            AnySample::Labelled(sample) => Ok(sample),
            AnySample::Outputs(_) => Err(has_outputs()),
        }
    }
}

/// Returns the error for a sample with outputs where labelled words are required.
pub fn has_outputs() -> Error {
    Error::input(SampleError::UnexpectedOutputs)
}

/// The builder of either kind of sample.
#[expect(clippy::large_enum_variant, reason = "there is one for a whole sample")]
pub enum AnySampleBuilder {
    /// For positive and negative words.
    Labelled(SampleBuilder),
    /// For words with outputs.
    Outputs(OutputSampleBuilder),
}

impl AnySampleBuilder {
    /// `inputs` has no words yet.
    pub fn new(kind: ModelKind, inputs: SampleBuilder) -> Self {
        match kind {
            ModelKind::Mealy | ModelKind::Moore | ModelKind::StochasticMealy => {
                AnySampleBuilder::Outputs(OutputSampleBuilder::new(kind, inputs))
            }
            ModelKind::Detector => AnySampleBuilder::Labelled(inputs.with_durations()),
            _ => AnySampleBuilder::Labelled(inputs),
        }
    }

    /// Returns the builder of the input words.
    #[inline]
    pub fn inputs(&mut self) -> &mut SampleBuilder {
        match self {
            AnySampleBuilder::Labelled(builder) => builder,
            AnySampleBuilder::Outputs(builder) => builder.inputs(),
        }
    }

    /// Sorts the rows into a sample.
    ///
    /// # Errors
    ///
    /// As [`SampleBuilder::build`] and [`OutputSampleBuilder::build`].
    pub fn build(self) -> Result<AnySample> {
        match self {
            AnySampleBuilder::Labelled(builder) => builder.build().map(AnySample::Labelled),
            AnySampleBuilder::Outputs(builder) => builder.build().map(AnySample::Outputs),
        }
    }
}

impl WordSink for AnySampleBuilder {
    fn symbol(&mut self, name: &str) -> Symbol {
        self.inputs().symbol(name)
    }

    fn word(&mut self, word: &[Symbol], label: Option<bool>, line: u64) -> Result<()> {
        match (self, label) {
            (AnySampleBuilder::Outputs(builder), Some(label)) => {
                let output = builder.output(if label { "1" } else { "0" });
                builder.push(word, &[output], line)
            }
            (builder, _) => builder.inputs().word(word, label, line),
        }
    }
}
