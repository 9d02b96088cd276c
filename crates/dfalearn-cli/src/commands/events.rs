use std::path::{Path, PathBuf};

use clap::Args;
use dfalearn::format::{Input, SampleOptions, write_events};
use dfalearn::message::format_count;
use dfalearn::{Control, Result};
use serde_json::json;

use crate::model_input::ModelInput;
use crate::options::{Common, Outputs};
use crate::sample_input::WordOptions;
use crate::{Status, terminal};

/// Show how a log is read: write the line, case, activity and timestamp of each event
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn events auth.log -o events.csv")]
pub struct Events {
    /// A raw text log, or an event log in any format that `learn` reads
    log: PathBuf,
    /// Read the log as this model does, with its templates
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Save the events to this CSV or TSV file
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    reading: WordOptions,
}

impl Events {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        let outputs = Outputs { paths: vec![self.output.clone()] };
        outputs.check(&[&self.log, self.model.as_ref().unwrap_or(&self.log)])?;
        let read_alphabet =
            |path: &Path| ModelInput::default().read_any(path, control).map(|loaded| loaded.model.alphabet().clone());
        let split_like = self.model.as_deref().map(read_alphabet).transpose()?;
        let options = SampleOptions { split_like, ..self.reading.options() };
        let summary = write_events(&self.output, Input::open(&self.log, control)?, &options)?;
        let notes = terminal::render_notes(&summary.notes);
        let text = notes
            .iter()
            .fold(format!("Wrote {}.", format_count(summary.event_count, "event")), |text, note| text + "\n" + note);
        outputs.print_summary(common.format_result(json!({"events": summary.event_count, "notes": notes}), text))?;
        Ok(Status::Done)
    }
}
