//! The result of reading a model.

use std::sync::Arc;

use dfalearn_core::message::{Message, OptionRef};
use dfalearn_core::sample::Counts;
use dfalearn_core::{Dfa, Result};

/// A model that has been read, with the metadata of its file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoadedModel<M = Dfa> {
    /// The minimized model.
    pub model: M,
    /// How the file was interpreted. Each is a [`ModelNote`](crate::ModelNote).
    pub notes: Vec<Message>,
    /// Whether the file records that its learner was stopped early.
    pub is_incomplete: bool,
    /// The visit counts in the file.
    pub counts: Option<Arc<Counts>>,
    /// The options that did not apply to this file. It is empty unless
    /// [`keep_marked_start`](crate::ModelReader::keep_marked_start) is set.
    pub unused_options: Vec<OptionRef>,
}

impl<M> LoadedModel<M> {
    pub(super) fn new(model: M, notes: impl IntoIterator<Item: Into<Message>>) -> Self {
        let notes = notes.into_iter().map(Into::into).collect();
        LoadedModel { model, notes, is_incomplete: false, counts: None, unused_options: Vec::new() }
    }

    pub(super) fn try_map<N>(self, convert: impl FnOnce(M) -> Result<N>) -> Result<LoadedModel<N>> {
        let LoadedModel { model, notes, is_incomplete, counts, unused_options } = self;
        Ok(LoadedModel { model: convert(model)?, notes, is_incomplete, counts, unused_options })
    }
}
