//! The teacher that answers from the circuit itself, with a SAT solver.

mod solver;
mod teacher;

pub(super) use teacher::SatTeacher;
