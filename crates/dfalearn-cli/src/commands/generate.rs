use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use dfalearn::active::generate_tests;
use dfalearn::format::{write_traces, write_words};
use dfalearn::generate::{self, Abbadingo, Problem, Stamina};
use dfalearn::message::format_count;
use dfalearn::{Alphabet, Control, Model, ModelKind, Result, rng};
use serde_json::json;

use crate::alphabet::{self, parse_alphabet};
use crate::model_input::ModelInput;
use crate::options::{Common, Drawing, Outputs, choice, reject_options, save_each};
use crate::{Status, terminal};

/// Make a target automaton, a problem to learn from, or a conformance suite
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn generate tomita 4 -o tomita4.json\n  \
    dfalearn generate abbadingo --states 64 --words 4456 --prefix problem")]
pub struct Generate {
    #[command(subcommand)]
    kind: Kind,
    /// Save the target to this file (repeatable) [default: standard output]
    #[arg(short = 'o', long = "output", value_name = "FILE", global = true)]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Subcommand)]
enum Kind {
    /// A problem by the recipe of the Abbadingo One competition
    #[command(after_help = "Example:\n  dfalearn generate abbadingo --states 64 --words 4456 --prefix problem")]
    Abbadingo {
        #[command(flatten)]
        size: ProblemSize,
        /// The longest word [default: 2 lg STATES + 3]
        #[arg(long)]
        max_length: Option<usize>,
        /// Draw until the target has exactly STATES states
        #[arg(long)]
        exact_size: bool,
        /// The probability that a training label is flipped
        #[arg(long, default_value_t = 0.0)]
        noise: f64,
    },
    /// A problem by the recipe of the STAMINA competition: a sparse target, and words from random walks
    #[command(
        after_help = "Example:\n  dfalearn generate stamina --states 50 --symbols 5 --words 5000 --prefix problem"
    )]
    Stamina {
        #[command(flatten)]
        size: ProblemSize,
        #[command(flatten)]
        alphabet_options: AlphabetOptions,
    },
    /// A random minimal DFA, Mealy or Moore machine of exactly this size
    #[command(after_help = "Example:\n  dfalearn generate random --states 100 --alphabet abc --seed 1 -o target.json")]
    Random {
        /// The number of states
        #[arg(long)]
        states: usize,
        #[command(flatten)]
        alphabet_options: AlphabetOptions,
        /// The kind of model
        #[arg(long, default_value_t, value_parser = choice::<ModelKind>(ModelKind::NAMES))]
        kind: ModelKind,
        /// The number of outputs of a Mealy or Moore machine, named 0, 1 and so on [default: 2]
        #[arg(long = "outputs", value_name = "COUNT")]
        output_count: Option<usize>,
    },
    /// Traces of a Mealy or Moore machine on uniform inputs, as JSON Lines
    #[command(after_help = "Example:\n  dfalearn generate traces model.dot --words 500 -o traces.jsonl")]
    Traces {
        /// The machine
        model: PathBuf,
        /// The number of traces
        #[arg(long)]
        words: usize,
        /// The minimum number of inputs in a trace
        #[arg(long, default_value_t = 10)]
        min_length: usize,
        /// The maximum number of inputs in a trace
        #[arg(long, default_value_t = 30)]
        max_length: usize,
        #[command(flatten)]
        input: ModelInput,
    },
    /// A conformance suite for a Mealy or Moore machine, by the Wp method, as JSON Lines
    #[command(after_help = "Example:\n  dfalearn generate tests model.json -o tests.jsonl")]
    Tests {
        /// The machine
        model: PathBuf,
        /// Detect every fault of a system with up to E more states than the model
        #[arg(long, value_name = "E", default_value_t = 0)]
        extra_states: usize,
        #[command(flatten)]
        input: ModelInput,
    },
    /// One of Tomita's seven languages
    #[command(after_help = "Example:\n  dfalearn generate tomita 4 -o target.svg")]
    Tomita {
        /// 1 to 7
        number: usize,
    },
    /// Binary words whose number of 1s is a multiple of MODULUS
    #[command(after_help = "Example:\n  dfalearn generate counter 5 -o target.json")]
    Counter { modulus: usize },
    /// Binary numbers that are multiples of DIVISOR
    #[command(after_help = "Example:\n  dfalearn generate divisible 7 -o target.json")]
    Divisible { divisor: usize },
    /// A combination lock that a wrong symbol resets
    #[command(after_help = "Example:\n  dfalearn generate lock abba --alphabet ab -o target.json")]
    Lock {
        /// The word that opens it
        combination: String,
        #[command(flatten)]
        alphabet_options: AlphabetOptions,
    },
    /// All words of one length
    #[command(after_help = "Example:\n  dfalearn generate length 8 -o target.json")]
    Length {
        length: usize,
        #[command(flatten)]
        alphabet_options: AlphabetOptions,
    },
    /// Figure 1 of the paper on smallest counterexamples
    #[command(after_help = "Example:\n  dfalearn generate redirect-figure -o figure.svg")]
    RedirectFigure,
    /// Figure 1 of the paper on simple examples
    #[command(after_help = "Example:\n  dfalearn generate simple-pac-figure -o figure.svg")]
    SimplePacFigure,
}

#[derive(Args)]
struct ProblemSize {
    /// The nominal number of states
    #[arg(long)]
    states: usize,
    /// The number of training words
    #[arg(long)]
    words: usize,
    /// The number of test words, none of them a training word [default: as in the competition]
    #[arg(long)]
    test_words: Option<usize>,
    /// Write PREFIX.train, PREFIX.test and, without -o, the target as PREFIX.json
    #[arg(long)]
    prefix: PathBuf,
}

#[derive(Args)]
struct AlphabetOptions {
    #[arg(long, help = alphabet::HELP, value_parser = parse_alphabet, conflicts_with = "symbols")]
    alphabet: Option<Alphabet>,
    /// The number of symbols, named 0, 1 and so on
    #[arg(long, default_value_t = 2)]
    symbols: usize,
}

impl AlphabetOptions {
    fn alphabet(&self) -> Result<Alphabet> {
        self.alphabet.clone().map_or_else(|| Alphabet::numbered(self.symbols), Ok)
    }
}

impl Generate {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        let outputs = Outputs { paths: self.outputs.clone() };
        let (model_paths, inputs) = match &self.kind {
            Kind::Traces { model, .. } | Kind::Tests { model, .. } => (&[][..], vec![model.as_path()]),
            _ => (&self.outputs[..], Vec::new()),
        };
        self.drawing.check_paths(model_paths)?;
        outputs.check(&inputs)?;
        let target = match &self.kind {
            &Kind::Traces { ref model, words, min_length, max_length, ref input } => {
                let (model, rng) = (input.read_any(model, control)?.model, &mut rng::seeded(common.seed));
                let traces = generate::random_traces(&model, words, min_length..=max_length, rng)?;
                return save_each(outputs.or_standard_output(), |path| write_traces(path, &traces))
                    .map(|()| Status::Done);
            }
            Kind::Tests { model, extra_states, input } => {
                reject_options([("seed", common.seed != 0)], "a conformance suite, which is not random")?;
                let tests = generate_tests(&input.read_any(model, control)?.model, *extra_states, control)?;
                return save_each(outputs.or_standard_output(), |path| write_traces(path, &tests))
                    .map(|()| Status::Done);
            }
            &Kind::Abbadingo { ref size, max_length, exact_size, noise } => {
                let generator = Abbadingo::new(size.states, size.words, common.seed);
                let test_words = size.test_words.unwrap_or(generator.test_words);
                let generator = Abbadingo { test_words, max_length, exact_size, noise, ..generator };
                return self.save_problem(&generator.generate(control)?, &size.prefix, common);
            }
            Kind::Stamina { size, alphabet_options } => {
                let mut generator = Stamina::new(size.states, alphabet_options.alphabet()?, size.words, common.seed);
                generator.test_words = size.test_words.unwrap_or(generator.test_words);
                return self.save_problem(&generator.generate(control)?, &size.prefix, common);
            }
            &Kind::Random { states, ref alphabet_options, kind, output_count } => {
                reject_options([("outputs", kind == ModelKind::Dfa && output_count.is_some())], "a DFA")?;
                let (names, rng) = (Alphabet::numbered(output_count.unwrap_or(2))?, &mut rng::seeded(common.seed));
                return self
                    .save(&generate::random_model(kind, &alphabet_options.alphabet()?, &names, states, rng)?, common);
            }
            Kind::Tomita { number } => generate::tomita(*number)?,
            Kind::Counter { modulus } => generate::counter(*modulus)?,
            Kind::Divisible { divisor } => generate::divisible(*divisor)?,
            Kind::Lock { combination, alphabet_options } => {
                let alphabet = alphabet_options.alphabet()?;
                generate::lock(&alphabet, &alphabet.parse(combination)?)?
            }
            Kind::Length { length, alphabet_options } => {
                generate::words_of_length(&alphabet_options.alphabet()?, *length)?
            }
            Kind::RedirectFigure => generate::redirect_figure()?,
            Kind::SimplePacFigure => generate::simple_pac_figure()?,
        };
        reject_options([("seed", common.seed != 0)], "a target that is not random")?;
        self.save(&target.into(), common)
    }

    fn save(&self, target: &Model, common: &Common) -> Result<Status> {
        let outputs = Outputs { paths: self.outputs.clone() };
        save_each(outputs.or_standard_output(), |path| self.drawing.writer().save(path, target))?;
        print_size(target.state_count(), &outputs, common)
    }

    fn save_problem(&self, problem: &Problem, prefix: &Path, common: &Common) -> Result<Status> {
        let [train, test, model] = ["train", "test", "json"].map(|extension| prefix.with_added_extension(extension));
        let outputs = Outputs { paths: if self.outputs.is_empty() { vec![model] } else { self.outputs.clone() } };
        let samples = [(&train, Some(&problem.train)), (&test, Some(&problem.test))];
        let files = samples.into_iter().chain(outputs.paths.iter().map(|path| (path, None)));
        save_each(files, |(path, words)| match words {
            Some(words) => write_words(path, problem.target.alphabet(), words.len() as u64, |write| {
                words.iter().try_for_each(|(word, label)| write(word, *label))
            }),
            None => self.drawing.writer().save(path, &problem.target.clone().into()),
        })?;
        print_size(problem.target.state_count(), &outputs, common)
    }
}

/// Prints the target's size, unless the target itself was printed.
fn print_size(states: usize, outputs: &Outputs, common: &Common) -> Result<Status> {
    if !outputs.paths.is_empty() && !outputs.use_standard_output() {
        terminal::print(common.format_result(
            json!({"states": states}),
            format!("The target has {}.", format_count(states as u64, "state")),
        ))?;
    }
    Ok(Status::Done)
}
