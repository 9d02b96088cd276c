//! The learning algorithms. `lstar`, `ttt` and `lsharp` run under the driver. Those in `redirect` ask only
//! equivalence queries, and so need neither stored answers nor tests.

mod conjecture;
mod interface;
mod lsharp;
mod lstar;
pub(crate) mod redirect;
mod refinement;
mod ttt;

pub(crate) use interface::{ActiveLearner, Bounds};
pub(crate) use lsharp::Lsharp;
pub(crate) use refinement::Refinement;
pub(crate) use ttt::Guessing;
