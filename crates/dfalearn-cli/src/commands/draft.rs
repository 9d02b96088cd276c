use std::path::PathBuf;

use clap::Args;
use dfalearn::format::{Input, write_file};
use dfalearn::message::format_count;
use dfalearn::teacher::{Draft, DraftOptions};
use dfalearn::{Control, Result};
use serde_json::json;

use crate::options::{Common, Outputs, reject_options, save_each};
use crate::{Status, terminal};

/// Draft a system file from an OpenAPI document, and send nothing
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn draft openapi.json --start 'uvicorn shop:app --port {port}' -o shop.toml")]
pub struct DraftCommand {
    /// The document: OpenAPI 3, in JSON or YAML
    document: PathBuf,
    /// The URL of the API [default: http://127.0.0.1:8000, with the path of the document's server]
    #[arg(long, value_name = "URL")]
    address: Option<String>,
    /// The command that starts the server on the port {port}
    #[arg(long, value_name = "COMMAND")]
    start: Option<String>,
    /// Save the system file here [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    output: Option<PathBuf>,
}

impl DraftCommand {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        let outputs = Outputs { paths: Vec::from_iter(self.output.clone()) };
        let is_printed = outputs.paths.is_empty() || outputs.use_standard_output();
        reject_options([("seed", common.seed != 0), ("json", common.json && is_printed)], "this draft")?;
        outputs.check(&[&self.document])?;
        let options = DraftOptions { address: self.address.clone(), start: self.start.clone() };
        let Draft { text, inputs, notes } = Draft::from_openapi(Input::open(&self.document, control)?, &options)?;
        save_each(outputs.or_standard_output(), |path| write_file(path, |out| out.write_all(text.as_bytes())))?;
        if !is_printed {
            let (count, notes) = (format_count(inputs.len() as u64, "input"), terminal::render_notes(&notes));
            let summary = format!("Drafted {count}. Read the file before you use it, and try it with query --try.");
            let text = [&[summary], &notes[..]].concat().join("\n");
            terminal::print(common.format_result(json!({"inputs": inputs, "notes": notes}), text))?;
        }
        Ok(Status::Done)
    }
}
