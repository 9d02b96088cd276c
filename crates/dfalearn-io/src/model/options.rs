//! The options for reading a model.

use std::cell::Cell;

use super::error::ModelError;
use dfalearn_core::message::{OptionRef, option};
use dfalearn_core::{ModelKind, Result, StateId};

dfalearn_core::named_enum! {
    /// What a label that may be an empty move means, such as `0` or `ε` in AT&T text.
    pub enum ZeroLabel as "meaning of the label 0" {
        /// A symbol like any other.
        Symbol = "symbol",
        /// An empty move, as OpenFst prints one when it has no symbol table.
        Empty = "empty",
    }
}

/// Reads JSON, DOT, JFLAP or AT&T text. The format is detected from the content.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::Control;
/// use dfalearn::format::{Input, ModelReader};
///
/// let dot = r#"digraph { q [shape=doublecircle]; p -> q [label="a, b"]; q -> p [label="ε"] }"#;
/// let reader = ModelReader { initial: Some("p".into()), ..ModelReader::default() };
/// let loaded = reader.parse(Input::new("example", dot.as_bytes()), &Control::new())?;
/// assert_eq!(loaded.model.to_regex()?, "[ab]+");
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ModelReader {
    /// The name of the initial state, which overrides any that the file marks.
    pub initial: Option<String>,
    /// For one reader that serves several files: `initial` applies only to a file that marks no start, and an option
    /// that does not apply is listed in [`unused_options`](crate::LoadedModel::unused_options) and is no error.
    pub keep_marked_start: bool,
    /// The meaning of the label `0` or `ε`. If it is `None`, an ambiguous file is refused.
    pub zero: Option<ZeroLabel>,
    /// The expected kind of model. It resolves ambiguous DOT labels, such as `a/b`. A model that is unambiguously of
    /// another kind is [converted](dfalearn_core::Model::into_kind).
    pub kind: Option<ModelKind>,
}

/// The options of one read. It records which of them the file's parser used, so that none is silently ignored.
pub(super) struct ReadOptions<'a> {
    pub reader: &'a ModelReader,
    used_initial: Cell<bool>,
    used_zero: Cell<bool>,
}

impl<'a> ReadOptions<'a> {
    pub fn new(reader: &'a ModelReader) -> Self {
        ReadOptions { reader, used_initial: Cell::new(false), used_zero: Cell::new(false) }
    }

    /// Returns the `zero` option, and marks it as used.
    pub fn use_zero(&self) -> Option<ZeroLabel> {
        self.used_zero.set(true);
        self.reader.zero
    }

    /// Returns the state that `find` gives for the `initial` option if that applies, and otherwise the `marked` states.
    pub fn resolve_starts(
        &self,
        marked: Vec<StateId>,
        find: impl FnOnce(&str) -> Option<StateId>,
    ) -> Result<Vec<StateId>> {
        let applies = marked.is_empty() || !self.reader.keep_marked_start;
        let Some(name) = self.reader.initial.as_deref().filter(|_| applies) else { return Ok(marked) };
        self.used_initial.set(true);
        Ok(vec![find(name).ok_or_else(|| ModelError::UnknownInitialState { name: name.to_owned() })?])
    }

    /// Returns the options that are set but were not used.
    pub fn list_unused(&self) -> Vec<OptionRef> {
        let initial = (self.reader.initial.is_some() && !self.used_initial.get()).then_some("initial");
        let zero = (self.reader.zero.is_some() && !self.used_zero.get()).then_some("zero");
        initial.into_iter().chain(zero).map(option).collect()
    }
}
