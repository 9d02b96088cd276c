//! Writing a model in any format.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::sync::Arc;

use super::error::ModelError;
use super::format::ModelFormat;
use super::{att, dot, jflap, json, prism};
use crate::render::view::View;
use crate::render::{self, Detail, Hide, Support};
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::message::option;
use dfalearn_core::output::{extension, write_file};
use dfalearn_core::sample::Counts;
use dfalearn_core::{Dfa, Error, Guarantee, Learned, Model, Report, Result};

/// Writes the minimal form of a model of any kind.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::format::{ModelFormat, ModelWriter};
/// use dfalearn::render::Hide;
///
/// let writer = ModelWriter { format: Some(ModelFormat::Svg), hide: Some(Hide::Loops), ..ModelWriter::default() };
/// assert!(writer.text(&dfalearn::generate::tomita(4)?.into())?.contains("is a loop"));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ModelWriter {
    /// The output format. If `None`, the path's extension selects it, and [`Self::text`] returns JSON.
    pub format: Option<ModelFormat>,
    /// What a drawing omits. It applies only to SVG and HTML.
    pub hide: Option<Hide>,
    /// Whether the model's learner was stopped early, which a model file records.
    pub is_incomplete: bool,
    /// The [counts](dfalearn_core::sample::AnySample::counts) of the model, for its file and its drawings. A stochastic model
    /// and a detector have their own.
    pub counts: Option<Arc<Counts>>,
    /// A drawing omits the transitions with a lower count. It applies only to SVG and HTML.
    pub min_support: Option<Support>,
}

impl ModelWriter {
    /// Returns this writer with the counts and the completeness of `report`.
    #[must_use]
    pub fn for_report(self, report: &Report) -> Self {
        ModelWriter {
            is_incomplete: matches!(report.guarantee, Guarantee::Incomplete(_)),
            counts: report.visit_counts.clone(),
            ..self
        }
    }

    /// Checks that the drawing options apply to at least one of `formats`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `hide` or `min_support` is set and no format is a drawing.
    pub fn check_formats(&self, formats: &[ModelFormat]) -> Result<()> {
        match self.hide.map(|_| "hide").or(self.min_support.map(|_| "min_support")) {
            Some(name) if !formats.iter().any(|format| format.is_drawing()) => {
                Err(Error::inapplicable(option(name), "any format other than svg and html"))
            }
            _ => Ok(()),
        }
    }

    /// Saves `model` to `path`. AT&T text also gets OpenFst's symbol table, at `path` with `.syms` appended.
    ///
    /// One writer can save several files, so only the drawings among them use the drawing options. Call
    /// [`Self::check_formats`] with all their formats first.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the format cannot represent `model`, and [`Error::Io`] if a file cannot be written.
    /// [`ModelError::SymbolTableExists`], after the model is saved, if an unrelated file has the symbol table's name.
    pub fn save(&self, path: &Path, model: &Model) -> Result<()> {
        let format = self.format.map_or_else(|| ModelFormat::of_path(path), Ok)?;
        let model = model.minimize();
        // Standard output, pipes and devices get no symbol table, even if they are redirected to a file.
        let is_stream = path == Path::new("-") || path.starts_with("/dev") || (path.exists() && !path.is_file());
        if format != ModelFormat::Att || is_stream {
            return write_file(path, |out| self.write(out, format, &model));
        }
        let old_lines =
            File::open(path).into_iter().flat_map(|file| BufReader::new(file).lines().map_while(io::Result::ok));
        let old_table = att::format_symbol_table(att::read_first_row_labels(old_lines));
        write_file(path, |out| self.write(out, format, &model))?;
        let table = att::format_symbol_table(att::encode_labels(model.alphabet())?);
        let table_path = path.with_added_extension("syms");
        let contains = |text: &str| {
            table_path.metadata().is_ok_and(|metadata| metadata.len() == text.len() as u64)
                && fs::read(&table_path).is_ok_and(|bytes| bytes == text.as_bytes())
        };
        if table_path.symlink_metadata().is_ok() && !contains(&old_table) && !contains(&table) {
            return Err(Error::input(ModelError::SymbolTableExists).in_file(table_path.display()));
        }
        write_file(&table_path, |out| out.write_all(table.as_bytes()))
    }

    /// Returns the text that [`Self::save`] would write.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the format cannot represent `model`, or an option does not apply to the format.
    pub fn text(&self, model: &Model) -> Result<String> {
        let mut bytes = Vec::new();
        let format = self.format.unwrap_or(ModelFormat::Json);
        self.check_formats(&[format])?;
        let result = self.write(&mut bytes, format, &model.minimize());
        result.map_err(|error| error.downcast().unwrap_or_else(|error| Error::io("text", error)))?;
        Ok(String::from_utf8(bytes).expect("every format is UTF-8"))
    }

    fn write(&self, out: &mut dyn Write, format: ModelFormat, model: &Model) -> io::Result<()> {
        let needs_counts = format != ModelFormat::Json || self.min_support.is_some();
        let model_counts = model.frequencies().filter(|_| needs_counts).map(Counts::from);
        let counts = self.counts.as_deref().or(model_counts.as_ref());
        if counts.is_some_and(|counts| !counts.fit(model)) {
            return Err(ModelError::CountsMismatch.into());
        }
        let min_count = match self.min_support {
            Some(support) => support.to_min_count(counts.ok_or(ModelError::MissingCounts)?),
            None => 0,
        };
        let detail = Detail { hide: self.hide, counts, min_count, ..Detail::default() };
        let has_requested_detail = self.hide.is_some() || self.min_support.is_some();
        match format {
            ModelFormat::Svg => {
                let svg = render::render_svg(View::of(model), detail, has_requested_detail);
                out.write_all(svg.map_err(io::Error::other)?.as_bytes())
            }
            ModelFormat::Html => out.write_all(
                render::render_page(model, detail, has_requested_detail).map_err(io::Error::other)?.as_bytes(),
            ),
            ModelFormat::Json => json::write_model(out, model, self.is_incomplete, counts),
            ModelFormat::Dot | ModelFormat::LearnLib if let Model::StochasticMealy(machine) = model => {
                dot::write_stochastic(out, machine)
            }
            ModelFormat::Prism => prism::write(out, model),
            ModelFormat::Dot => dot::write(out, View::of(model), dot::Style::Aalpy),
            ModelFormat::LearnLib => dot::write(out, View::of(model), dot::Style::LearnLib),
            ModelFormat::Jflap => jflap::write(out, require_dfa(format, model)?),
            ModelFormat::Att => att::write(out, require_dfa(format, model)?),
            ModelFormat::Regex => {
                writeln!(out, "{}", require_dfa(format, model)?.to_regex().map_err(io::Error::other)?)
            }
        }
    }
}

fn require_dfa(format: ModelFormat, model: &Model) -> io::Result<&Dfa> {
    model.try_into().map_err(|_| ModelError::FormatRequiresDfa { format, kind: model.kind() }.into())
}

/// Saves a leveled DFA: level by level in DOT, and in any other format as the DFA of its language.
///
/// # Errors
///
/// As [`ModelWriter::save`].
pub fn write_leveled(path: &Path, learned: &Learned<LeveledDfa>) -> Result<()> {
    match ModelFormat::of_path(path)? {
        ModelFormat::Dot | ModelFormat::LearnLib => write_file(path, |out| dot::write_leveled_dot(out, &learned.model)),
        _ => ModelWriter::default().for_report(&learned.report).save(path, &learned.model.to_dfa().into()),
    }
}

impl ModelFormat {
    /// Returns the format for the extension of `path`, or JSON if it has none.
    ///
    /// # Errors
    ///
    /// [`ModelError::UnknownExtension`] if no format has that extension.
    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = extension(path);
        Self::from_extension(&extension)
            .ok_or_else(|| Error::input(ModelError::UnknownExtension { extension }).in_file(path.display()))
    }

    /// Writes `model` without minimizing it. Drawings and regular expressions require a minimal model.
    ///
    /// # Errors
    ///
    /// The error of `out`, or a wrapped [`ModelError`] if this format cannot represent `model`.
    pub fn write(self, out: &mut dyn Write, model: &(impl Clone + Into<Model>)) -> io::Result<()> {
        ModelWriter::default().write(out, self, &model.clone().into())
    }

    /// Returns the minimized `model` as text in this format.
    ///
    /// # Errors
    ///
    /// As [`ModelWriter::text`].
    ///
    /// ```
    /// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
    /// use dfalearn::format::{Input, ModelFormat, parse_model};
    ///
    /// let dfa = dfalearn::generate::tomita(4)?;
    /// let text = ModelFormat::Jflap.text(&dfa)?;
    /// assert_eq!(parse_model(Input::new("example", text.as_bytes()))?, dfa);
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    pub fn text(self, model: &(impl Clone + Into<Model>)) -> Result<String> {
        ModelWriter { format: Some(self), ..ModelWriter::default() }.text(&model.clone().into())
    }

    /// Saves the minimized `model` in this format, regardless of the extension of `path`.
    ///
    /// # Errors
    ///
    /// As [`ModelWriter::save`].
    pub fn save(self, path: &Path, model: &(impl Clone + Into<Model>)) -> Result<()> {
        ModelWriter { format: Some(self), ..ModelWriter::default() }.save(path, &model.clone().into())
    }
}
