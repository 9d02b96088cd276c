//! Active learning: learners that query a teacher, and checks of a model against one.
//!
//! ```
//! # mod dfalearn { pub use {dfalearn_core::*, dfalearn_active as active, dfalearn_sul as teacher}; }
//! use dfalearn::{Control, active::Learner, teacher::AutomatonTeacher};
//!
//! let target = dfalearn::generate::divisible(7)?;
//! let learned = Learner::default().learn(&mut AutomatonTeacher::new(&target), &Control::new())?;
//! assert_eq!(learned.model, target);
//! # Ok::<(), dfalearn::Error>(())
//! ```

// Each of these uses only those before it: oracle, learner, options, equivalence, driver, query, check.
mod algorithm;
mod check;
mod driver;
mod equivalence;
mod error;
mod learner;
mod note;
mod options;
mod oracle;
mod query;

pub use algorithm::Algorithm;
pub use check::{Checked, Finding, generate_tests};
pub use error::{AnswerError, CacheError, CheckError, QueryError};
#[doc(hidden)]
pub use learner::redirect::compact::{CompactTeacher, Mistake, SuffixId, learn_compact};
pub use learner::redirect::{Action, Method, NerodeDiagram, Redirect, Round, Test, Trace};
pub use note::QueryNote;
pub use options::{Learner, MembershipOptions};
pub use query::Queried;
