//! Targets and samples to experiment with. Every target is minimal.

mod abbadingo;
mod error;
mod forest_fire;
mod machine;
mod named;
mod random;
mod random_bits;
mod stamina;
mod uniform;
mod walk;

pub use abbadingo::{Abbadingo, Problem};
pub use error::GenerateError;
pub use forest_fire::forest_fire_dfa;
pub use machine::{random_model, random_traces};
pub use named::{counter, divisible, lock, redirect_figure, simple_pac_figure, tomita, words_of_length};
pub use random::{random_dfa, random_dfa_exact};
#[doc(hidden)]
pub use random_bits::{RandomBits, index_bits};
pub use stamina::Stamina;
#[doc(hidden)]
pub use uniform::Uniform;
#[doc(hidden)]
pub use walk::Walk;
