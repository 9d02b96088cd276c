use std::path::Path;

use clap::Args;
use dfalearn::passive::{Algorithm, Learner, SearchOptions};
use dfalearn::sample::AnySample;
use dfalearn::{Control, Error, Learned, Model, ModelKind, Result, Split};

use crate::options::{Common, ModelOutputs, choice};
use crate::sample_input::SampleInput;
use crate::{Status, summary, terminal};

/// Learn a model from labelled words, traces or an event log
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn learn words.csv -o model.json -o model.svg")]
pub struct Learn {
    /// The kind of model [default: dfa, or mealy where the words have outputs]
    #[arg(long, value_parser = choice::<ModelKind>(ModelKind::NAMES))]
    kind: Option<ModelKind>,
    /// The learner
    #[arg(long, default_value_t, value_parser = choice::<Algorithm>(Algorithm::NAMES))]
    algorithm: Algorithm,
    /// How hard to search; at 1, at most 30 to 40 s of CPU on a sample of competition size
    #[arg(long, default_value_t = SearchOptions::default().effort)]
    effort: f64,
    /// Allow for wrong labels or outputs: trade errors against states, and list the suspected errors
    #[arg(long)]
    noise: bool,
    /// Also estimate accuracy, by learning again without some of the words
    #[arg(long)]
    validate: bool,
    /// With --algorithm exact, also tell whether another DFA of the same size fits
    #[arg(long)]
    unique: bool,
    /// While another simple pattern fits, ask whether a string is valid, and read y or n from standard input
    #[arg(long, conflicts_with_all = ["false_alarms", "time_limit"])]
    interactive: bool,
    /// With --kind detector, the fraction of normal traces that may raise an alarm [default: 0.001]
    #[arg(long, value_name = "FRACTION")]
    false_alarms: Option<f64>,
    #[command(flatten)]
    outputs: ModelOutputs,
    #[command(flatten)]
    input: SampleInput,
}

impl Learn {
    pub fn run(&self, common: &Common) -> Result<Status> {
        self.outputs.check_models(&self.input.paths())?;
        if self.interactive && self.input.paths().iter().any(|path| *path == Path::new("-")) {
            return Err(Error::input(
                "--interactive reads its answers from standard input, so the words must be in a file",
            ));
        }
        let control = common.control();
        let mut sample =
            self.input.read(self.kind, self.noise || self.kind.is_some_and(ModelKind::has_counts), &control)?;
        let search = SearchOptions { effort: self.effort, noise: self.noise, seed: common.seed };
        let learner = Learner { algorithm: self.algorithm, search, unique: self.unique, validate: self.validate };
        let mut learned = if self.interactive {
            let ask = &mut |text: &str| ask_label(text, &control);
            let (Learned { model, report }, answered) =
                learner.learn_interactively(self.kind, sample.labelled()?, &control, ask)?;
            sample = AnySample::Labelled(answered);
            Learned { model: model.into(), report }
        } else {
            learner.learn_kind(self.kind, self.false_alarms, &sample, &control)?
        };
        if !self.outputs.paths.is_empty() {
            learned = learned.counted(&sample);
        }
        // A model that is not saved is shown. The report of a format has its expression already.
        if let Model::Dfa(dfa) = &learned.model
            && !common.json
            && self.outputs.paths.is_empty()
            && learned.report.findings.expression.is_none()
            && *dfa.alphabet().split() == Split::Characters
        {
            learned.report.notes.extend(dfa.short_regex().map(|text| format!("Expression: {text}").into()));
        }
        summary::finish(&learned, &self.outputs, common)
    }
}

/// Asks on standard error whether `text` is valid, and reads the answer. Returns `None` for `q` or the end of input.
fn ask_label(text: &str, control: &Control) -> Result<Option<bool>> {
    loop {
        // The question is not truncated, as a quoted word in a message is.
        terminal::eprint(format_args!("Is {} valid? [y]es, [n]o or [q]uit", serde_json::Value::from(text)));
        let Some(line) = terminal::exit_on_stop(control, || std::io::stdin().lines().next()) else { return Ok(None) };
        match line.map_err(|error| Error::io("standard input", error))?.trim().to_lowercase().as_str() {
            "y" | "yes" => return Ok(Some(true)),
            "n" | "no" => return Ok(Some(false)),
            "q" | "quit" => return Ok(None),
            _ => {}
        }
    }
}
