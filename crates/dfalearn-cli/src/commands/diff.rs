use std::path::PathBuf;

use clap::Args;
use dfalearn::diff::LogComparison;
use dfalearn::format::{Input, is_log_file};
use dfalearn::render::DifferenceDrawing;
use dfalearn::{Control, Result};

use crate::Status;
use crate::model_input::ModelInput;
use crate::options::{Common, Outputs, reject_options};
use crate::sample_input::WordOptions;

/// Compare two models of one kind, or two logs by frequency and duration; exit 1 if they differ
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn diff learned.json target.dot\n  \
    dfalearn diff monday.log tuesday.log -o changes.svg")]
pub struct Diff {
    /// A model in any format, or a log in any format that `learn` reads. A symbol that a model lacks is rejected, or its
    /// output is unknown
    first: PathBuf,
    /// The other
    second: PathBuf,
    /// How many differences to list and to colour [default: 5 for models, 10 for logs]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    count: Option<u16>,
    /// Draw the differences to this .svg or .html file (repeatable)
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    #[command(flatten)]
    input: ModelInput,
    #[command(flatten)]
    reading: WordOptions,
}

impl Diff {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        let outputs = Outputs { paths: self.output.clone() };
        outputs.check(&[&self.first, &self.second])?;
        self.output.iter().try_for_each(|path| DifferenceDrawing::check_path(path))?;
        let names = [&self.first, &self.second].map(|path| path.to_string_lossy());
        let (names, options) = (names.each_ref().map(|name| &**name), self.reading.options());
        let has_logs = self.reading != WordOptions::default()
            || is_log_file(&self.first, control)?
            || is_log_file(&self.second, control)?;
        let (summary, is_different, drawing) = if has_logs {
            reject_options(self.input.list_options(), "two logs")?;
            let inputs = [Input::open(&self.first, control)?, Input::open(&self.second, control)?];
            let comparison = LogComparison::read(inputs, &options, self.count.unwrap_or(10).into(), control)?;
            let summary = common.format_result(comparison.to_json(), comparison.describe(names));
            (summary, comparison.change_count > 0, Some(Ok(comparison.draw(names))))
        } else {
            let (first, second) = self.input.read_pair(&self.first, &self.second, control)?;
            let count = self.count.unwrap_or(5).into();
            let comparison = first.compare(&second, count)?;
            let summary = common.format_result(comparison.to_json(), comparison.describe(names));
            let drawing =
                (!self.output.is_empty()).then(|| DifferenceDrawing::from_machines([&first, &second], names, count));
            (summary, !comparison.witnesses.is_empty(), drawing)
        };
        outputs.print_summary(summary)?;
        if let Some(drawing) = drawing.transpose()? {
            self.output.iter().try_for_each(|path| drawing.save(path))?;
        }
        Ok(if is_different { Status::Negative } else { Status::Done })
    }
}
