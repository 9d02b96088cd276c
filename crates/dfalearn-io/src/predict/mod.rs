//! Prediction: runs a model on each word of an input, and writes the results.

mod classification;
mod drift;
mod error;
mod open_cases;
mod predictor;
mod ranking;
mod scores;
mod stream;
mod summary;
mod verdicts;

pub use classification::{Classification, Explanation};
pub use error::{PredictError, PredictNote};
pub use predictor::{PredictOptions, PredictionEvent, VisitEvent, classify, predict};
pub use ranking::RankedWord;
pub use stream::predict_stream;
pub use summary::PredictionSummary;
pub use verdicts::{VerdictStyle, write_verdicts};
