//! Reads and writes datasets and models, and renders models. The path `-` is standard input or output.

mod dataset;
mod input;
mod model;
mod predict;
pub mod render;

pub use dataset::*;
pub use dfalearn_core::output::extension;
pub use dfalearn_core::output::{check_writable, write_file};
pub use input::{Input, TextError};
pub use model::*;
pub use predict::*;
