//! Format detection, and the entry points for reading a model.

use std::path::Path;

use super::error::{ModelError, ModelNote};
use super::format::ModelFormat;
use super::loaded::LoadedModel;
use super::options::{ModelReader, ReadOptions};
use super::{att, dot, jflap, json};
use crate::input::Input;
use dfalearn_core::output::extension;
use dfalearn_core::{Control, Dfa, Error, Model, ModelKind, Result, limits};

impl ModelReader {
    /// Reads a DFA from `path`, or from standard input for `-`.
    ///
    /// # Errors
    ///
    /// As [`Self::read_any`], and [`Error::Input`] for another kind of model.
    pub fn read(&self, path: &Path, control: &Control) -> Result<LoadedModel> {
        self.parse(Input::open(path, control)?, control)
    }

    /// Reads a DFA from `input`.
    ///
    /// # Errors
    ///
    /// As [`Self::read`].
    pub fn parse(&self, input: Input<'_>, control: &Control) -> Result<LoadedModel> {
        let name = input.name().to_owned();
        self.parse_any(input, control)?.try_map(Dfa::try_from).map_err(|error| error.in_file(&name))
    }

    /// Reads a model of any kind from `path`, or from standard input for `-`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the file is malformed, ambiguous or over a limit, or if an option does not apply to it.
    /// [`Error::Io`] if it cannot be read, and [`Error::Stopped`] if `control` stops the read.
    pub fn read_any(&self, path: &Path, control: &Control) -> Result<LoadedModel<Model>> {
        self.parse_any(Input::open(path, control)?, control)
    }

    /// Reads a model of any kind from `input`.
    ///
    /// # Errors
    ///
    /// As [`Self::read_any`].
    pub fn parse_any(&self, input: Input<'_>, control: &Control) -> Result<LoadedModel<Model>> {
        let name = input.name().to_owned();
        let mut text = input.into_text(limits::MAX_MODEL_BYTES)?;
        text.shrink_to_fit();
        if !text.contains('\n') && text.contains('\r') {
            text = text.replace('\r', "\n");
        }
        let options = ReadOptions::new(self);
        let mut loaded = parse_text(text, Path::new(&name), &options, control).map_err(|error| error.in_file(&name))?;
        loaded.unused_options = options.list_unused();
        if let Some(unused) = loaded.unused_options.first().filter(|_| !self.keep_marked_start) {
            return Err(Error::inapplicable(unused.clone(), "this file's format or kind of model").in_file(&name));
        }
        self.convert_kind(loaded).map_err(|error| error.in_file(&name))
    }

    fn convert_kind(&self, mut loaded: LoadedModel<Model>) -> Result<LoadedModel<Model>> {
        let Some(kind) = self.kind else { return Ok(loaded) };
        let note = match (loaded.model.kind(), kind) {
            (ModelKind::StochasticMealy, ModelKind::Mealy | ModelKind::Moore) => Some(ModelNote::MostLikelyOutputs),
            (ModelKind::Mealy, ModelKind::Moore) => Some(ModelNote::InitialOutputUnknown),
            (ModelKind::Moore | ModelKind::Dfa, ModelKind::Mealy) => Some(ModelNote::InitialOutputDropped),
            _ => None,
        };
        loaded.counts.take_if(|_| loaded.model.kind() != kind);
        loaded.notes.extend(note.map(Into::into));
        loaded.try_map(|model| model.into_kind(kind))
    }
}

fn parse_text(text: String, name: &Path, options: &ReadOptions<'_>, control: &Control) -> Result<LoadedModel<Model>> {
    let extension_format = name.extension().and_then(|_| ModelFormat::from_extension(&extension(name)));
    let builder = match extension_format
        .filter(|&format| format == ModelFormat::Regex)
        .or(detect_format(&text))
        .or(extension_format)
    {
        _ if text.trim().is_empty() => return Err(Error::input(ModelError::EmptyFile)),
        Some(ModelFormat::Json) => {
            let mut loaded = json::read(&text, options)?;
            drop(text);
            let minimal = loaded.model.minimize();
            if loaded.counts.take_if(|_| minimal != loaded.model).is_some() {
                loaded.notes.push(ModelNote::CountsDropped.into());
            }
            return Ok(LoadedModel { model: minimal, ..loaded });
        }
        Some(ModelFormat::Dot | ModelFormat::LearnLib) => return dot::read(text, options, control),
        Some(ModelFormat::Jflap) => jflap::read(&text, options, control)?,
        Some(ModelFormat::Att) => att::read(&text, options, control)?,
        Some(ModelFormat::Svg | ModelFormat::Html) => return Err(ModelError::DrawingAsInput.into()),
        Some(ModelFormat::Regex) => return Err(ModelError::RegexAsInput.into()),
        Some(ModelFormat::Prism) | None => return Err(Error::input(ModelError::UnknownFormat)),
    };
    drop(text);
    builder.finish(control)
}

/// Returns the format that the first characters of `text` indicate.
fn detect_format(text: &str) -> Option<ModelFormat> {
    let head: String = text.trim_start().chars().take(1000).collect::<String>().to_lowercase();
    let starts_with_any = |prefixes: &[&str]| prefixes.iter().any(|prefix| head.starts_with(prefix));
    let is_number = |field: &str| field.parse::<u64>().is_ok();
    if starts_with_any(&["{"]) {
        Some(ModelFormat::Json)
    } else if starts_with_any(&["digraph", "strict", "graph"])
        || (starts_with_any(&["#", "/*", "//"]) && text.to_ascii_lowercase().contains("graph"))
    {
        Some(ModelFormat::Dot)
    } else if starts_with_any(&["<"]) && head.contains("<structure") {
        Some(ModelFormat::Jflap)
    } else if starts_with_any(&["<"]) && head.contains("<svg") {
        Some(ModelFormat::Svg)
    } else {
        // The second is how a symbol table starts, which the AT&T reader refuses by name.
        (head.split_whitespace().next().is_some_and(is_number) || starts_with_any(&["<eps"]))
            .then_some(ModelFormat::Att)
    }
}
