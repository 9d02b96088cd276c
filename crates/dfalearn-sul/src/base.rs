//! The supertrait of every teacher and system.

use dfalearn_core::Alphabet;

/// A source of answers about a language or a system.
pub trait Teacher {
    /// The symbols, in the order that "smallest" refers to.
    fn alphabet(&self) -> &Alphabet;
}
