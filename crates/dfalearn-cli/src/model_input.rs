//! The options that say how to read a model.

use std::path::Path;

use clap::Args;
use dfalearn::format::{Input, LoadedModel, ModelReader, ZeroLabel};
use dfalearn::{Control, Dfa, Error, Model, ModelKind, Result};

use crate::options::choice;
use crate::terminal;

/// How to read another tool's automaton.
#[derive(Args, Default)]
pub struct ModelInput {
    /// The start state, by its name in the file
    #[arg(long, value_name = "STATE")]
    initial: Option<String>,
    /// What a label such as 0 or ε means, if the file is ambiguous
    #[arg(long, value_name = "MEANING", value_parser = choice::<ZeroLabel>(ZeroLabel::NAMES))]
    zero: Option<ZeroLabel>,
    /// Read the model as this kind, if the file is ambiguous; a model of another kind is converted
    #[arg(long, value_parser = choice::<ModelKind>(ModelKind::NAMES))]
    pub kind: Option<ModelKind>,
}

impl ModelInput {
    /// Returns the name of each option, and whether it is specified.
    pub fn list_options(&self) -> [(&'static str, bool); 3] {
        [("initial", self.initial.is_some()), ("zero", self.zero.is_some()), ("kind", self.kind.is_some())]
    }

    /// Reads a DFA from `path`, and prints the reader's notes on standard error.
    pub fn read(&self, path: &Path, control: &Control) -> Result<Dfa> {
        Ok(self.load(path, false, control, ModelReader::parse)?.model)
    }

    /// As [`Self::read`], for a model of any kind.
    pub fn read_any(&self, path: &Path, control: &Control) -> Result<LoadedModel<Model>> {
        self.load(path, false, control, ModelReader::parse_any)
    }

    /// As [`Self::read_any`], for options that several files share. `--initial` applies only if this file marks no start.
    pub fn read_one_of_several(&self, path: &Path, control: &Control) -> Result<Model> {
        Ok(self.load(path, true, control, ModelReader::parse_any)?.model)
    }

    /// Reads two models. Each option must apply to at least one, and `--initial` applies only to a file that marks no start.
    pub fn read_pair(&self, first: &Path, second: &Path, control: &Control) -> Result<(Model, Model)> {
        let first = self.load(first, true, control, ModelReader::parse_any)?;
        let second = self.load(second, true, control, ModelReader::parse_any)?;
        match first.unused_options.into_iter().find(|option| second.unused_options.contains(option)) {
            Some(option) => Err(Error::inapplicable(option, "either file")),
            None => Ok((first.model, second.model)),
        }
    }

    /// As [`Self::read`], but a stop during the read aborts the command, since there is no partial result yet.
    pub fn read_target(&self, path: &Path, control: &Control) -> Result<Dfa> {
        terminal::exit_on_stop(control, || self.read(path, control))
    }

    fn load<M>(
        &self,
        path: &Path,
        keep_marked_start: bool,
        control: &Control,
        parse: fn(&ModelReader, Input<'_>, &Control) -> Result<LoadedModel<M>>,
    ) -> Result<LoadedModel<M>> {
        let reader = ModelReader { initial: self.initial.clone(), keep_marked_start, zero: self.zero, kind: self.kind };
        let input = Input::open(path, control)?;
        let name = input.name().to_owned();
        let loaded = parse(&reader, input, control)?;
        loaded
            .notes
            .iter()
            .for_each(|note| terminal::eprint(format!("{name}: {}", note.render(terminal::format_flag))));
        Ok(loaded)
    }
}
