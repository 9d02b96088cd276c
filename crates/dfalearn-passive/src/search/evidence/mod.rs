//! The gain of a merge: the increase in the log likelihood of the sample, in bits.

mod labels;
mod model;
mod noisy;
mod outputs;
mod traces;

pub(crate) use labels::Labels;
pub(crate) use model::Evidence;
pub(crate) use noisy::NoisyLabels;
pub(crate) use outputs::{NoisyOutputs, Outputs};
pub(crate) use traces::{TraceModel, Traces};
