//! The columns of a table that is already in memory.

use dfalearn_core::sample::{AnySampleBuilder, SampleBuilder};
use dfalearn_core::{ModelKind, Result};

use super::applicability::{OptionTracker, RecordKind};
use super::context::{LabelPolicy, ReadContext};
use super::options::{SampleFormat, SampleOptions};
use super::role::{Role, is_same_name};
use super::schema::{ColumnResolver, Preview, Schema};

/// The indices of the columns with a table's words, labels and outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WordColumns {
    /// The words.
    pub word: usize,
    /// The labels, if there are any.
    pub label: Option<usize>,
    /// The outputs of each word, if it has those.
    pub output: Option<usize>,
    /// Whether the words split at white space, unless an option specifies the split.
    pub holds_tokens: bool,
}

impl WordColumns {
    /// Finds them as for a file, from the header and the first `rows`. Returns `None` for an event log.
    ///
    /// # Errors
    /// Fails if a column is missing or ambiguous, or if an option does not apply.
    ///
    /// ```
    /// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
    /// use dfalearn::format::{SampleOptions, WordColumns};
    ///
    /// let rows = [["ok", "email"], ["yes", "a@b"]].map(|row| row.map(String::from).into()).into();
    /// let columns = WordColumns::find(rows, &SampleOptions::default(), None, true)?.unwrap();
    /// assert_eq!((columns.word, columns.label), (1, Some(0)));
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    pub fn find(
        rows: Vec<Vec<String>>,
        options: &SampleOptions,
        kind: Option<ModelKind>,
        needs_labels: bool,
    ) -> Result<Option<Self>> {
        let (preview, mut sink) = (Preview::from_rows(rows), AnySampleBuilder::Labelled(SampleBuilder::new()));
        let (policy, mut tracker) =
            (if needs_labels { LabelPolicy::for_kind(kind) } else { LabelPolicy::Ignored }, OptionTracker::new(1));
        let context = &mut ReadContext::new(&mut sink, options, &mut tracker, kind, policy)?;
        let Schema::Words { word, label, output } = (ColumnResolver { preview: &preview, context }).infer_schema()?
        else {
            return Ok(None);
        };
        context.check_options(SampleFormat::Csv, RecordKind::Word)?;
        preview.check_printed_lists(&[word, output.unwrap_or(word)], context)?;
        let label = label.filter(|_| output.is_none() && !Role::Label.is_disabled(&options.columns));
        let holds_tokens = preview.names().get(word).is_some_and(|name| is_same_name(name, "tokens"));
        Ok(Some(WordColumns { word, label, output, holds_tokens }))
    }
}
