use std::path::{Path, PathBuf};

use clap::Args;
use dfalearn::format::{LoadedModel, ModelFormat, ModelWriter, write_file};
use dfalearn::{Control, Dialect, Model, Result};
use serde_json::json;

use crate::model_input::ModelInput;
use crate::options::{Common, ModelOutputs, choice, reject_options, save_each};
use crate::{Status, terminal};

/// Minimise a model, change its format or kind, draw it, or write it as a regular expression
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn convert model.dot -o model.json -o model.svg\n  \
    dfalearn convert model.json --to regex\n  \
    dfalearn convert server.dot --hide both -o server.svg\n  dfalearn convert mealy.json --kind moore -o moore.dot")]
pub struct Convert {
    /// A model file, DOT, JFLAP or AT&T text, or - for standard input
    model: PathBuf,
    #[command(flatten)]
    outputs: ModelOutputs,
    /// The format to write, whatever the extension [default: by extension, or json]
    #[arg(long, value_name = "FORMAT", value_parser = choice::<ModelFormat>(ModelFormat::NAMES))]
    to: Option<ModelFormat>,
    /// Write an anchored regular expression in the syntax of this engine
    #[arg(long, value_name = "ENGINE", value_parser = choice::<Dialect>(Dialect::NAMES))]
    dialect: Option<Dialect>,
    #[command(flatten)]
    input: ModelInput,
}

impl Convert {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        self.outputs.check(&[&self.model])?;
        let paths = self.outputs.or_standard_output();
        let format = |path: &&Path| {
            self.to.or(self.dialect.map(|_| ModelFormat::Regex)).map_or_else(|| ModelFormat::of_path(path), Ok)
        };
        let formats: Vec<ModelFormat> = paths.iter().map(format).collect::<Result<_>>()?;
        reject_options(
            [("dialect", self.dialect.is_some() && !formats.contains(&ModelFormat::Regex))],
            "a format other than regex",
        )?;
        self.outputs.drawing.writer().check_formats(&formats)?;
        let LoadedModel { model, is_incomplete, counts, .. } = self.input.read_any(&self.model, control)?;
        let mut summary = json!({"states": model.state_count(), "symbols": model.alphabet().len()});
        save_each(paths.into_iter().zip(formats), |(path, format)| {
            let writer = ModelWriter {
                format: Some(format),
                is_incomplete,
                counts: counts.clone(),
                ..self.outputs.drawing.writer()
            };
            if let (Some(dialect), Model::Dfa(dfa)) = (self.dialect, &model) {
                let expression = dialect.format_regex(dfa)?;
                if path == "-" && common.json {
                    summary[format.name()] = expression.into();
                    return Ok(());
                }
                return write_file(path, |file| writeln!(file, "{expression}"));
            }
            match format {
                // The model file is the one object that --json promises; another format goes inside one.
                ModelFormat::Json if path == "-" => summary = json!(null),
                _ if path == "-" && common.json && summary.is_object() => {
                    summary[format.name()] = writer.text(&model)?.trim_end().into();
                    return Ok(());
                }
                _ => {}
            }
            writer.save(path, &model)
        })?;
        if common.json && summary.is_object() {
            terminal::print(summary)?;
        }
        Ok(Status::Done)
    }
}
