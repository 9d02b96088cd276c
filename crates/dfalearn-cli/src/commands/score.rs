use std::path::PathBuf;

use clap::Args;
use dfalearn::format::{LoadedModel, ModelWriter};
use dfalearn::sample::{AnySample, Outcomes, OutputSample};
use dfalearn::{Control, Dfa, Error, Model, Result, Sample};

use super::classify::describe_unknown_symbols;
use crate::model_input::ModelInput;
use crate::options::{Common, ModelOutputs, reject_options, save_each};
use crate::sample_input::SampleInput;
use crate::{Status, terminal};

const DEFAULT_MISTAKE_COUNT: usize = 5;

/// Measure a model on labelled words or traces; -o saves or draws it with their counts
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn score model.json words.test")]
pub struct Score {
    /// The model
    model: PathBuf,
    /// How many of the shortest mistakes to list [default: 5]
    #[arg(long, value_name = "COUNT")]
    mistakes: Option<usize>,
    #[command(flatten)]
    outputs: ModelOutputs,
    #[command(flatten)]
    model_input: ModelInput,
    #[command(flatten)]
    input: SampleInput,
}

impl Score {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        self.outputs.check_models(&[&[self.model.as_path()], &self.input.paths()[..]].concat())?;
        if self.outputs.use_standard_output() {
            return Err(Error::input("the score goes to standard output: give -o the name of a file"));
        }
        let LoadedModel { model, is_incomplete, .. } = self.model_input.read_any(&self.model, control)?;
        reject_options(
            [("mistakes", self.mistakes.is_some() && model.kind().has_counts())],
            &format!("a {}", model.kind().noun()),
        )?;
        if let Model::StochasticMealy(_) = model {
            model.check_is_machine()?;
        }
        let sample = self.input.read_for(&model, control)?;
        let counts = (!self.outputs.paths.is_empty()).then(|| sample.counts(&model).into());
        let writer = ModelWriter { is_incomplete, counts, ..self.outputs.drawing.writer() };
        let saved = save_each(&self.outputs.paths, |path| writer.save(path, &model));
        match sample {
            AnySample::Labelled(sample) => match &model {
                Model::Stochastic(model) => {
                    let found = sample.likelihood(model)?;
                    print_with_notes(found.to_json(), found.describe(), &sample, common)
                }
                Model::Detector(detector) => {
                    let alarms = sample.alarms(detector);
                    print_with_notes(alarms.to_json(), alarms.describe(), &sample, common)
                }
                _ => self.print_label_score(&sample, (&model).try_into()?, common),
            },
            AnySample::Outputs(sample) => self.print_output_score(&sample, &model, common),
        }?;
        saved.map(|()| Status::Done)
    }

    fn print_output_score(&self, sample: &OutputSample, model: &Model, common: &Common) -> Result<()> {
        let score = sample.score(model, self.mistakes.unwrap_or(DEFAULT_MISTAKE_COUNT));
        let mut metrics = score.to_json(sample.alphabet());
        metrics["notes"] = terminal::render_notes(sample.notes()).into();
        let line = |name, found: Outcomes| {
            let Outcomes { wrong, unknown, .. } = found;
            format!("{name}: {:.4} ({wrong} wrong and {unknown} unknown of {})", found.accuracy(), found.total())
        };
        let mut lines = vec![line("Accuracy", score.rows)];
        lines.extend((score.steps.total() != score.rows.total()).then(|| line("Single outputs", score.steps)));
        lines.extend(terminal::render_notes(sample.notes()));
        lines.extend(format_mistakes(score.mistakes.iter().map(|mistake| mistake.describe(sample.alphabet()))));
        terminal::print(common.format_result(metrics, lines.join("\n")))
    }

    fn print_label_score(&self, sample: &Sample, model: &Dfa, common: &Common) -> Result<()> {
        let score = sample.score(model);
        let count = self.mistakes.unwrap_or(DEFAULT_MISTAKE_COUNT).min(score.errors() as usize);
        let mistakes = if count > 0 { sample.mistakes(model, count) } else { Vec::new() };
        let alphabet = sample.alphabet();
        if common.json {
            let mistakes = mistakes.iter().map(|mistake| mistake.to_json(alphabet));
            let mut metrics = score.to_json();
            (metrics["mistakes"], metrics["notes"]) =
                (mistakes.collect(), terminal::render_notes(sample.notes()).into());
            return terminal::print(metrics);
        }
        let balanced =
            score.balanced_rate().map_or("none (it needs both labels)".to_owned(), |rate| format!("{rate:.4}"));
        let mut lines = vec![
            format!("Accuracy: {:.4} ({} wrong of {})", score.accuracy(), score.errors(), score.words()),
            format!("Balanced rate: {balanced}\n"),
            "           accepted   rejected".to_owned(),
            format!("positive {:>10} {:>10}", score.true_positives, score.false_negatives),
            format!("negative {:>10} {:>10}", score.false_positives, score.true_negatives),
        ];
        if score.unknown_symbol_words > 0 {
            lines.push(format!("\n{}", describe_unknown_symbols(score.unknown_symbol_words)));
        }
        lines.extend(terminal::render_notes(sample.notes()));
        lines.extend(format_mistakes(mistakes.iter().map(|mistake| mistake.describe(alphabet))));
        terminal::print(lines.join("\n"))
    }
}

fn print_with_notes(mut metrics: serde_json::Value, text: String, sample: &Sample, common: &Common) -> Result<()> {
    metrics["notes"] = terminal::render_notes(sample.notes()).into();
    terminal::print(
        common.format_result(metrics, [vec![text], terminal::render_notes(sample.notes())].concat().join("\n")),
    )
}

fn format_mistakes(mistakes: impl ExactSizeIterator<Item = String>) -> impl Iterator<Item = String> {
    let heading = (mistakes.len() > 0).then(|| "\nShortest mistakes:".to_owned());
    heading.into_iter().chain(mistakes.map(|mistake| format!("  {mistake}")))
}
