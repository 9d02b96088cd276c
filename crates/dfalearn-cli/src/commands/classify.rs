use std::path::{Path, PathBuf};

use clap::Args;
use dfalearn::format::{
    PredictOptions, PredictionEvent, PredictionSummary, VerdictStyle, predict_stream, write_verdicts,
};
use dfalearn::{Control, Error, Message, ModelKind, Result};

use crate::model_input::ModelInput;
use crate::options::{Common, Outputs};
use crate::sample_input::WordOptions;
use crate::{Status, terminal};

/// Print 1 or 0 for each word: whether the model accepts it or finds it normal. Other kinds print outputs or bits
#[derive(Args)]
#[command(after_help = "Examples:\n  echo abba | dfalearn classify model.json --explain\n  \
    dfalearn classify model.json log.xes -o verdicts.csv\n  \
    tail -f -n +1 log.csv | dfalearn classify detector.json --case-timeout 5m --explain")]
pub struct Classify {
    /// The model
    model: PathBuf,
    /// The words: one on each line (a blank line among them is the empty word), or in any format that `learn` reads
    #[arg(default_value = "-")]
    words: PathBuf,
    /// Show each word's path, and the symbol at which it reaches a dead state; for a detector, where it deviates and
    /// what would repair it
    #[arg(long)]
    explain: bool,
    /// With a detector or a stochastic model, explain only this many words: those with the highest scores, in order
    #[arg(long, value_name = "COUNT")]
    top: Option<usize>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    model_input: ModelInput,
    #[command(flatten)]
    reading: WordOptions,
}

impl Classify {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        self.outputs.check(&[&self.model, &self.words])?;
        if self.model == Path::new("-") && self.words == self.model {
            return Err(Error::input("the model and the words cannot both come from standard input"));
        }
        let model = self.model_input.read_any(&self.model, control)?.model;
        let (options, paths) = (self.reading.options(), self.outputs.or_standard_output());
        let prints_verdicts = paths.contains(&Path::new("-"));
        let explain = self.explain || self.top.is_some();
        let style = VerdictStyle { explain, json: common.json && prints_verdicts, kind: model.kind() };
        let predict_options = PredictOptions { top: self.top, case_timeout: options.case_timeout };
        let summary = write_verdicts(&paths, style, &mut |visit| {
            predict_stream(&model, &self.words, &options, predict_options, control, &mut |event| {
                visit(event)?;
                if let PredictionEvent::Warning(note) = event {
                    print_notes(&[note.clone().into()]);
                }
                Ok(())
            })
        })?;
        let PredictionSummary { words, accepted, unknown_output_words, unknown_symbol_words, .. } = summary;
        if !prints_verdicts {
            let text = match summary.kind {
                ModelKind::Dfa => format!("Accepted {accepted} and rejected {}.", words - accepted),
                ModelKind::Detector => format!("Anomalous: {} of {words}", words - accepted),
                _ => format!("Words classified: {words}"),
            };
            terminal::print(common.format_result(summary.to_json(), text))?;
        }
        print_notes(&summary.notes);
        if self.explain && self.top.is_none() && !common.json && !summary.ranked.is_empty() {
            let lines = summary.ranked.iter().map(|word| format!("\n  {:.2} {}", word.score, word.format_origin()));
            terminal::eprint(format!("The worst anomalies, which --top explains alone:{}", String::from_iter(lines)));
        }
        if unknown_symbol_words > 0 && model.frequencies().is_some() {
            terminal::eprint(format!("Words with a symbol that the model has never seen: {unknown_symbol_words}"));
        } else if unknown_output_words > 0 {
            terminal::eprint(format!("Words with an output that the model does not know: {unknown_output_words}"));
        } else if unknown_symbol_words > 0 {
            terminal::eprint(describe_unknown_symbols(unknown_symbol_words));
        }
        Ok(Status::Done)
    }
}

fn print_notes(notes: &[Message]) {
    terminal::render_notes(notes).iter().for_each(terminal::eprint);
}

pub(super) fn describe_unknown_symbols(words: u64) -> String {
    format!("Words rejected for a symbol that the model has never seen: {words}")
}
