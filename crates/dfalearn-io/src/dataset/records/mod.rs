//! Reads the records of each format, and passes them on as words or as events.

pub(super) mod cells;
mod jsonl;
mod list;
mod log;
mod messages;
mod raw_log;
mod rows;
mod table;
mod wide;
#[cfg(feature = "xlsx")]
mod workbook;
mod xes;

use dfalearn_core::output::UNSUPPORTED_TABLES;
use dfalearn_core::{Error, ModelKind, Result};

use super::abbadingo;
use super::context::ReadContext;
use super::error::DatasetError;
use super::options::SampleFormat;
use super::schema::{DELIMITERS, PREVIEW_LINES, Preview, detect_format};
use crate::input::Input;
use rows::TableSource;

/// Reads `input`, in any format, into the sink of `context`.
pub(super) fn read_input(input: Input<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    let (options, extension) = (context.options, input.extension());
    let mut input = input.with_encoding(options.encoding.as_deref())?;
    #[cfg(feature = "xlsx")]
    if matches!(extension.as_str(), "xlsx" | "xlsm")
        || input.peek_bytes()?.starts_with(b"PK\x03\x04") && extension.is_empty()
    {
        return workbook::read_workbook(input, context);
    }
    if options.format.is_none() && UNSUPPORTED_TABLES.contains(&extension.as_str()) {
        return Err(Error::input(DatasetError::UnsupportedExtension { extension }));
    }
    let known_format = options.format.or(SampleFormat::of_extension(&extension));
    let known_format = known_format.or((extension == "json").then_some(SampleFormat::JsonLines));
    if matches!(known_format, None | Some(SampleFormat::Xes)) {
        let declared = xes::find_declared_encoding(input.peek_bytes()?).filter(|_| options.encoding.is_none());
        input = input.with_encoding(declared.as_deref())?;
    }
    let mut text = String::new();
    if !matches!(known_format, Some(SampleFormat::List | SampleFormat::Xes)) {
        (text, input) = input.peek_lines(PREVIEW_LINES)?;
        if text.trim().is_empty() && context.requires_labels() && known_format != Some(SampleFormat::JsonLines) {
            return Err(Error::input(DatasetError::EmptyFile).at_line(1));
        }
    }
    match extension.as_str() {
        _ if options.format.is_some() => {}
        "pla" | "cnf" | "aag" => return Err(Error::input(DatasetError::UnexpectedCircuit)),
        "dot" | "gv" | "jff" | "att" => return Err(Error::input(DatasetError::UnexpectedModel)),
        _ if text.starts_with(r#"{"format": "dfalearn""#) => return Err(Error::input(DatasetError::UnexpectedModel)),
        _ => {}
    }
    let known_format = known_format.or_else(|| raw_log::is_raw_log(&text, context).then_some(SampleFormat::RawLog));
    match known_format.map_or_else(|| detect_format(&text, context), Ok).map_err(|error| error.at_line(1))? {
        SampleFormat::Abbadingo if known_format.is_none() && !context.targets(ModelKind::Mealy) => {
            abbadingo::read_words(input, abbadingo::detect_dialect(&text)?, context)
        }
        format @ (SampleFormat::Abbadingo
        | SampleFormat::FlexFringe
        | SampleFormat::Pautomac
        | SampleFormat::Stamina) => abbadingo::read_words(input, format, context),
        format @ (SampleFormat::Csv | SampleFormat::Tsv) => {
            let delimiters = if format == SampleFormat::Tsv && !context.requires_labels() { b"\t" } else { DELIMITERS };
            table::read_table(TableSource::new(input, Preview::new(&text, delimiters, context)), format, context)
        }
        SampleFormat::Wide => {
            let previews = DELIMITERS.iter().rev().map(|&delimiter| Preview::parse(&text, delimiter, context));
            let preview = previews.max_by_key(Preview::count_split_rows).unwrap_or_default();
            wide::read_wide_table(TableSource::new(input, preview), context)
        }
        SampleFormat::JsonLines => jsonl::read_json(input, &text, context),
        SampleFormat::Xes => xes::read_xes(input, context),
        SampleFormat::RawLog => raw_log::read_raw_log(input, context),
        SampleFormat::List => list::read_list(input, context),
    }
}
