//! Reads and writes files of words.
//!
//! `schema` infers the format and the columns from the first lines, `records` reads each record as a word or as an
//! event, and `events` groups events into traces. Words and traces go to a [`Sink`].

mod abbadingo;
mod applicability;
mod clutter;
mod context;
mod csv;
mod encoder;
mod error;
mod event_writer;
mod events;
mod frame;
mod label;
mod note;
mod options;
mod records;
mod role;
mod schema;
mod settings;
mod sink;
mod write;

use std::path::Path;

use dfalearn_core::message::Message;
use dfalearn_core::sample::{AnySample, AnySampleBuilder, SampleBuilder};
use dfalearn_core::{Control, Error, ModelKind, Result, Sample, limits};

pub use error::{ClutterKind, ColumnHint, DatasetError, EventLogError, LabelError, RawLogError, TableError};
pub use event_writer::{EventRow, EventSummary, read_events, write_events};
pub use frame::WordColumns;
pub use label::LabelParser;
pub use note::DatasetNote;
pub use options::{
    Clutter, Columns, DateOrder, Quotes, SampleFormat, SampleOptionError, SampleOptions, Ties, parse_split,
};
pub(crate) use sink::compute_durations;
#[doc(hidden)]
pub use sink::{EventMetadata, EventMode, Sink};
pub use write::{WriteWord, write_sample, write_traces, write_words};
#[doc(hidden)]
pub use {
    clutter::MISSING_MARKERS,
    records::cells::{CellError, TableSink, read_cells},
    settings::generalize_new_activities,
};

pub(crate) use self::csv::{CsvWriter, escape_formula};
pub(crate) use write::{get_word_column_name, word_to_json, write_compressed};

use crate::input::{Input, get_uncompressed_extension};
use applicability::OptionTracker;
use context::{LabelPolicy, ReadContext};
use role::Role;
use settings::ReaderSettings;

/// Reads a file that has at least one labelled word, in any [`SampleFormat`].
///
/// # Errors
/// Fails if the file is unreadable, malformed, ambiguous or too large, or if one of `options` does not apply to it.
pub fn read_sample(path: &Path, options: &SampleOptions, control: &Control) -> Result<Sample> {
    read_samples(&[(path, None)], options, control)
}

/// Returns true if `path` is evidently a log and not a model: by its extension, or as a file that starts like a raw log.
///
/// # Errors
/// Fails if the file must be read and cannot be.
pub fn is_log_file(path: &Path, control: &Control) -> Result<bool> {
    let extension = get_uncompressed_extension(path);
    if SampleFormat::of_extension(&extension).is_some() || ["log", "xlsx"].contains(&extension.as_str()) {
        return Ok(true);
    } else if !path.is_file() || ["json", "dot", "gv", "jff", "att"].contains(&extension.as_str()) {
        return Ok(false);
    }
    let (text, _) = Input::open(path, control)?.peek_lines(schema::PREVIEW_LINES)?;
    Ok(dfalearn_logs::is_raw_log(&Vec::from_iter(text.lines())))
}

/// Reads a plain list of texts, one on each line, as the keywords or test words of a learner.
///
/// # Errors
/// Fails if the file is unreadable, empty or too large.
pub fn read_word_list(path: &Path, control: &Control) -> Result<Vec<Vec<String>>> {
    let (input, mut texts, mut bytes) = (Input::open(path, control)?, Vec::new(), 0);
    let empty_error = Error::input(DatasetError::NoWords).in_file(input.name());
    input.for_each_line(|line, _| {
        bytes += line.len();
        if texts.len() == limits::MAX_LISTED_WORDS {
            return Err(Error::limit("keywords or test words", limits::MAX_LISTED_WORDS));
        } else if bytes > limits::MAX_LISTED_BYTES {
            return Err(Error::limit("bytes in keywords or test words", limits::MAX_LISTED_BYTES));
        }
        texts.push(vec![line.to_owned()]);
        Ok(())
    })?;
    // The order of the lines must not change the model.
    texts.sort_unstable();
    texts.dedup();
    if texts.is_empty() { Err(empty_error) } else { Ok(texts) }
}

/// Reads several files as one sample. A file's label, if it has one, applies to all of its words,
/// and may be a plain list.
///
/// # Errors
/// As for [`read_sample`].
pub fn read_samples(files: &[(&Path, Option<bool>)], options: &SampleOptions, control: &Control) -> Result<Sample> {
    read_any_sample(files, Some(ModelKind::Dfa), options, control)?.try_into()
}

/// As [`read_samples`], for a model of any kind. With no `kind`, a single file that evidently has outputs is for a Mealy
/// machine, and all else is for a DFA.
///
/// # Errors
/// As for [`read_sample`].
pub fn read_any_sample(
    files: &[(&Path, Option<bool>)],
    kind: Option<ModelKind>,
    options: &SampleOptions,
    control: &Control,
) -> Result<AnySample> {
    if files.iter().filter(|file| file.0 == Path::new("-")).count() > 1 {
        return Err(Error::input(DatasetError::StdinRepeated));
    }
    let open_input = |&(path, label): &(_, Option<bool>)| {
        Ok((Input::open(path, control)?, label.map_or(LabelPolicy::for_kind(kind), LabelPolicy::Constant)))
    };
    build_sample(files.iter().map(open_input), kind, options, control)
}

/// As [`read_sample`], from any input.
///
/// # Errors
/// As for [`read_sample`].
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::Control;
/// use dfalearn::format::{Input, SampleOptions, parse_sample};
///
/// let table = Input::new("words.csv", "Word;Label\n01;yes\n1;no\n;no\n".as_bytes());
/// let sample = parse_sample(table, &SampleOptions::default(), &Control::new())?;
/// assert_eq!((sample.count(true), sample.count(false)), (1, 2));
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn parse_sample(input: Input<'_>, options: &SampleOptions, control: &Control) -> Result<Sample> {
    parse_any_sample(input, Some(ModelKind::Dfa), options, control)?.try_into()
}

/// As [`read_any_sample`], from any input.
///
/// # Errors
/// As for [`read_sample`].
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::format::{Input, SampleOptions, parse_any_sample};
/// use dfalearn::{Control, ModelKind};
///
/// let traces = Input::new("traces.jsonl", r#"{"inputs": ["coin", "push"], "outputs": ["thanks", "open"]}"#.as_bytes());
/// let sample = parse_any_sample(traces, None, &SampleOptions::default(), &Control::new())?;
/// assert_eq!(sample.kind(), ModelKind::Mealy);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn parse_any_sample(
    input: Input<'_>,
    kind: Option<ModelKind>,
    options: &SampleOptions,
    control: &Control,
) -> Result<AnySample> {
    build_sample([Ok((input, LabelPolicy::for_kind(kind)))].into_iter(), kind, options, control)
}

/// As [`parse_sample`], but a file with no labels, such as a plain list, holds positive words.
///
/// # Errors
/// As for [`read_sample`].
pub fn parse_examples(input: Input<'_>, options: &SampleOptions, control: &Control) -> Result<Sample> {
    build_sample([Ok((input, LabelPolicy::Optional))].into_iter(), Some(ModelKind::Dfa), options, control)?.try_into()
}

/// Passes each word of `input` to `sink` without its label, for a model of `kind`. Returns the notes on the input.
///
/// # Errors
/// Fails if `input` is unreadable, malformed or ambiguous, if an option does not apply to it, or if `sink` fails.
#[doc(hidden)]
pub fn read_unlabelled(
    input: Input<'_>,
    options: &SampleOptions,
    kind: ModelKind,
    sink: &mut dyn Sink,
) -> Result<Vec<Message>> {
    let mut input = input.with_streaming(sink.event_mode() == EventMode::Stream);
    let options = &*settings::restore_columns(options, &mut input)?;
    let (name, mut tracker) = (input.name().to_owned(), OptionTracker::new(1));
    let mut context = ReadContext::new(sink, options, &mut tracker, Some(kind), LabelPolicy::Ignored)?;
    records::read_input(input, &mut context).map_err(|error| error.in_file(name))?;
    Ok(context.finish().0)
}

/// Reads `inputs`, each with its label policy, as one sample.
fn build_sample<'a>(
    inputs: impl ExactSizeIterator<Item = Result<(Input<'a>, LabelPolicy)>>,
    kind: Option<ModelKind>,
    options: &SampleOptions,
    control: &Control,
) -> Result<AnySample> {
    let builder = options.alphabet.as_ref().map_or_else(SampleBuilder::new, SampleBuilder::over);
    let builder = builder.with_conflicts(options.conflicts).for_scoring(options.for_scoring).with_control(control);
    let (has_several_inputs, mut tracker) = (inputs.len() > 1, OptionTracker::new(inputs.len()));
    let kind = kind.or(Role::Output.get_selector(&options.columns).map(|_| ModelKind::Mealy));
    let kind = kind.or(has_several_inputs.then_some(ModelKind::Dfa));
    let (mut builder, mut name) = (AnySampleBuilder::new(kind.unwrap_or_default(), builder), String::new());
    let mut settings = ReaderSettings::from_options(options)?;
    for input in inputs {
        let (mut input, policy) = input?;
        let options = &*settings::restore_columns(options, &mut input)?;
        name = input.name().to_owned();
        builder.inputs().begin_file(&name);
        let context = ReadContext::new(&mut builder, options, &mut tracker, kind, policy);
        let mut context = context.map_err(|error| error.in_file(&name))?;
        context.settings = settings;
        records::read_input(input, &mut context).map_err(|error| error.in_file(&name))?;
        settings = std::mem::take(&mut context.settings);
        // Among other files, an empty one would go unnoticed and leave the sample with one class.
        if context.word_count == 0 && has_several_inputs {
            return Err(Error::input(DatasetError::NoWords).in_file(name));
        }
        let (notes, split) = context.finish();
        for note in notes {
            builder.inputs().note(if has_several_inputs {
                DatasetNote::InFile { file: name.clone(), note }.into()
            } else {
                note
            });
        }
        if let Some(split) = split {
            builder.inputs().set_split(split);
        }
    }
    if let Some(json) = settings.to_json() {
        builder.inputs().set_reader_settings(&json);
    }
    let sample = builder.build()?;
    if sample.is_empty() {
        let append_note =
            |error: DatasetError, note: &Message| DatasetError::WithNote { error: error.into(), note: note.clone() };
        return Err(Error::input(sample.notes().iter().fold(DatasetError::NoLabelledWords, append_note))
            .at_line(1)
            .in_file(name));
    }
    Ok(sample)
}
