use std::io;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use dfalearn::format::{SampleOptions, read_sample, write_file, write_sample, write_words};
use dfalearn::theory::{Coverage, Distribution, Form, Sampling};
use dfalearn::{Alphabet, Control, Dfa, Error, Model, Result, Stochastic, Symbol, rng};
use serde_json::json;

use crate::Status;
use crate::alphabet::{self, parse_alphabet};
use crate::model_input::ModelInput;
use crate::options::{Common, Outputs, choice, reject_options, save_each};
use crate::sample_input::WordOptions;

/// How many missing words the text summary lists.
const MAX_LISTED_WORDS: usize = 20;

/// How many words are drawn from a stochastic model, unless a count is given.
const DEFAULT_WORD_COUNT: u64 = 1000;

/// Gives each word, with its label, to a visitor.
type ForEachWord<'w> = dyn Fn(&mut dyn FnMut(&[Symbol], bool) -> Result<()>) -> Result<()> + 'w;

/// Draw labelled words from a model, or check that a sample is characteristic for it
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn sample model.json --distribution characteristic -o words.train\n  \
    dfalearn sample model.json --distribution uniform --count 500 --length 40 --only accepted\n  \
    dfalearn sample model.json --check words.train")]
#[command(mut_group("WordOptions", |group| group.requires("check")))]
pub struct Sample {
    /// The model that labels the words; a stochastic one draws them with its own probabilities
    model: PathBuf,
    /// Which words to take
    #[arg(long, default_value_t = Distribution::Characteristic, value_parser = choice::<Distribution>(Distribution::NAMES))]
    distribution: Distribution,
    /// The number of words to draw; they may repeat [default: 1000]
    #[arg(long, short = 'n', visible_alias = "words")]
    count: Option<u64>,
    /// The length of every word
    #[arg(long, conflicts_with_all = ["min_length", "max_length"])]
    length: Option<usize>,
    /// The shortest word
    #[arg(long, default_value_t = 0)]
    min_length: usize,
    /// The longest word [default: from the model's size]
    #[arg(long)]
    max_length: Option<usize>,
    /// Keep words with this label alone
    #[arg(long)]
    only: Option<Label>,
    /// The form of a characteristic sample; the RPNI of other tools needs complete
    #[arg(long, default_value_t, value_parser = choice::<Form>(Form::NAMES))]
    form: Form,
    #[arg(long, help = format!("{} [default: the model's]", alphabet::HELP), value_parser = parse_alphabet)]
    alphabet: Option<Alphabet>,
    /// Say whether this sample is characteristic, and which words to add (-o saves them); exit 1 if it is not
    #[arg(long, value_name = "SAMPLE", conflicts_with_all = ["distribution", "count", "length", "min_length", "max_length", "only"])]
    check: Option<PathBuf>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    model_input: ModelInput,
    #[command(flatten)]
    reading: WordOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Label {
    Accepted,
    Rejected,
}

impl Sample {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        let inputs: Vec<&Path> = std::iter::once(&self.model).chain(&self.check).map(PathBuf::as_path).collect();
        self.outputs.check(&inputs)?;
        let mut model = match self.model_input.read_any(&self.model, control)?.model {
            Model::Stochastic(model) => return self.draw_stochastic(&model, common, control),
            other => Dfa::try_from(other).map_err(|error| error.in_file(self.model.display()))?,
        };
        reject_options(
            [("seed", common.seed != 0 && self.distribution == Distribution::Characteristic)],
            "a characteristic sample",
        )?;
        if let Some(alphabet) = &self.alphabet {
            model = model.over(alphabet)?;
        }
        match &self.check {
            Some(path) => self.check(path, &model, common, control),
            None => self.draw(&model, common, control),
        }
    }

    fn draw(&self, model: &Dfa, common: &Common, control: &Control) -> Result<Status> {
        let sampling = Sampling {
            distribution: self.distribution,
            count: self.count,
            min_length: self.length.unwrap_or(self.min_length),
            max_length: self.length.or(self.max_length),
            only: self.only.map(|label| label == Label::Accepted),
            form: self.form,
            seed: common.seed,
        };
        let words = sampling.words(model, control)?;
        self.write(words.alphabet(), words.count(), &|visit| words.for_each(visit), common)
    }

    fn draw_stochastic(&self, model: &Stochastic, common: &Common, control: &Control) -> Result<Status> {
        let options = [
            ("distribution", self.distribution != Distribution::Characteristic),
            ("length", self.length.is_some()),
            ("min_length", self.min_length > 0),
            ("max_length", self.max_length.is_some()),
            ("only", self.only.is_some()),
            ("form", self.form != Form::default()),
            ("alphabet", self.alphabet.is_some()),
            ("check", self.check.is_some()),
        ];
        reject_options(options, "a stochastic model, which has its own distribution: add --kind dfa")?;
        let count = self.count.unwrap_or(DEFAULT_WORD_COUNT);
        let for_each = |visit: &mut dyn FnMut(&[Symbol], bool) -> Result<()>| {
            let mut rng = rng::seeded(common.seed);
            (0..count).try_for_each(|_| control.check().and_then(|()| visit(&model.draw(&mut rng)?, true)))
        };
        self.write(model.alphabet(), count, &for_each, common)
    }

    fn write(&self, alphabet: &Alphabet, count: u64, for_each: &ForEachWord<'_>, common: &Common) -> Result<Status> {
        if common.json && self.outputs.paths.is_empty() {
            return print_json(alphabet, count, for_each);
        }
        let mut counted = None;
        save_each(self.outputs.or_standard_output(), |path| {
            let mut accepted = 0;
            write_words(path, alphabet, count, |write| {
                let written = for_each(&mut |word, label| {
                    accepted += u64::from(label);
                    write(word, label)
                        .map_err(|error| error.downcast().unwrap_or_else(|e| Error::io(path.display(), e)))
                });
                written.map_err(io::Error::other)
            })?;
            counted = Some(accepted);
            Ok(())
        })?;
        if let Some(accepted) = counted.filter(|_| !self.outputs.paths.is_empty()) {
            let rejected = count - accepted;
            let object = json!({"words": count, "accepted": accepted, "rejected": rejected});
            let text = format!("Wrote {count} words: {accepted} accepted and {rejected} rejected.");
            self.outputs.print_summary(common.format_result(object, text))?;
        }
        Ok(Status::Done)
    }

    fn check(&self, path: &Path, model: &Dfa, common: &Common, control: &Control) -> Result<Status> {
        let split_like = Some(model.alphabet().clone());
        let options = SampleOptions { alphabet: self.alphabet.clone(), split_like, ..self.reading.options() };
        let sample = read_sample(path, &options, control)?;
        let coverage = Coverage::of(&sample, model, self.form, control).map_err(|e| e.in_file(path.display()))?;
        let (missing, alphabet) = (&coverage.missing, coverage.missing.alphabet());
        save_each(&self.outputs.paths, |path| write_sample(path, missing))?;

        let mut text = match (coverage.is_characteristic(), coverage.structurally_complete) {
            (true, _) => "Characteristic".to_owned(),
            (false, true) => format!("Structurally complete, but not characteristic. Words to add: {}", missing.len()),
            (false, false) => {
                format!("Neither structurally complete nor characteristic. Words to add: {}", missing.len())
            }
        };
        for example in missing.examples().take(MAX_LISTED_WORDS) {
            text += &format!("\n  {} {:?}", u8::from(example.label), alphabet.text(&example.word));
        }
        if missing.len() > MAX_LISTED_WORDS {
            text += &format!("\n  and {} more; -o FILE saves them all", missing.len() - MAX_LISTED_WORDS);
        }
        let listed: Vec<_> =
            missing.examples().map(|e| json!({"word": alphabet.decode(&e.word), "label": e.label})).collect();
        let object = json!({"characteristic": coverage.is_characteristic(),
            "structurally_complete": coverage.structurally_complete, "missing": listed});
        self.outputs.print_summary(common.format_result(object, text))?;
        Ok(if coverage.is_characteristic() { Status::Done } else { Status::Negative })
    }
}

/// Prints the words inside one object, as they are drawn.
fn print_json(alphabet: &Alphabet, count: u64, for_each: &ForEachWord<'_>) -> Result<Status> {
    write_file(Path::new("-"), |out| {
        write!(out, "{{\"words\":{count},\"sample\":[")?;
        let mut comma = "";
        let written = for_each(&mut |word, label| {
            let row = json!({"word": alphabet.decode(word), "label": label});
            write!(out, "{}{row}", std::mem::replace(&mut comma, ",")).map_err(|error| Error::io("-", error))
        });
        written.map_err(io::Error::other)?;
        writeln!(out, "]}}")
    })?;
    Ok(Status::Done)
}
