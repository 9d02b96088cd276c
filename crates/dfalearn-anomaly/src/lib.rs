//! Learners that estimate a model from positive words: stochastic models and anomaly detectors.

mod detector;
mod error;
mod stochastic;

pub use detector::learn_detector;
pub use error::{EstimatorError, EstimatorNote};
pub use stochastic::learn_stochastic;
