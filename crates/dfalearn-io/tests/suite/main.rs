//! The crate's integration tests, in one binary so that they link once.

mod dataset;
mod model_interop;
mod model_reader;
mod model_regex;
mod model_stochastic;
mod model_transducer;
mod model_writer;
mod render_drawing;
mod render_levels;
mod render_support;
