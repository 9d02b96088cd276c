use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use dfalearn::active::{Algorithm, Learner, MembershipOptions, NerodeDiagram, Queried, Round, Trace};
use dfalearn::format::{ModelFormat, ModelWriter, read_word_list, write_file, write_leveled};
use dfalearn::teacher::Trial;
use dfalearn::{Alphabet, Control, Error, Learned, Model, Result};

use crate::alphabet::{self, parse_alphabet};
use crate::model_input::ModelInput;
use crate::options::{Common, ModelOutputs, choice};
use crate::sample_input::{Examples, HEADING};
use crate::teacher_input::TeacherInput;
use crate::{Status, summary, terminal};

/// Learn a DFA, or the state machine of a system, by asking a teacher
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn query --regex '(a|b)*abb' --trace\n  \
    dfalearn query --teacher 'python3 teacher.py' -o model.json\n  \
    dfalearn query --system server.toml -o model.svg\n  \
    dfalearn query --accepts ./validator --examples words.txt --cache answers.jsonl -o model.json")]
#[command(group(ArgGroup::new("model_file").args(["initial", "zero"]).multiple(true).conflicts_with_all(["regex", "teacher", "accepts", "system"])))]
#[command(mut_arg("kind", |arg| arg.help(
    "The kind of model to learn, or to read --target as [default for a system: mealy or moore, or stochastic-mealy if it is random]"
)))]
#[command(group(ArgGroup::new("samples").args(["examples", "traces"]).multiple(true)))]
#[command(mut_args(|arg| if arg.get_help_heading() == Some(HEADING) { arg.requires("samples") } else { arg }))]
pub struct Query {
    #[command(flatten)]
    teacher: TeacherInput,
    #[arg(help = format!("{} [default for --accepts: printable ASCII]", alphabet::HELP))]
    #[arg(long, value_parser = parse_alphabet, conflicts_with = "teacher")]
    alphabet: Option<Alphabet>,
    /// The learner
    #[arg(long, default_value_t, value_parser = choice::<Algorithm>(Algorithm::NAMES))]
    algorithm: Algorithm,
    /// Outputs which mean that the input was lost: it is then sent again
    #[arg(long, value_name = "OUTPUT", num_args = 1..)]
    retry_outputs: Vec<String>,
    /// Learn the words of this length, as a leveled DFA
    #[arg(long, value_name = "M")]
    length: Option<usize>,
    /// Find smallest counterexamples by asking about every word up to this length
    #[arg(long, value_name = "LENGTH", conflicts_with = "length")]
    max_length: Option<usize>,
    #[arg(long, value_name = "N", help = format!(
        "Stop with the last hypothesis rather than pass N states [default for a program: {}]",
        Learner::DEFAULT_MAX_STATES
    ))]
    max_states: Option<usize>,
    #[arg(long, value_name = "N", help = format!(
        "Stop with the last hypothesis after N queries [default where hypotheses are tested: {}]",
        MembershipOptions::DEFAULT_MAX_QUERIES
    ))]
    max_queries: Option<u64>,
    #[arg(long, value_name = "N", help = format!(
        "Stop with the best model so far rather than pass N resets and steps of a system [default: {}]",
        Learner::DEFAULT_MAX_STEPS
    ))]
    max_steps: Option<u64>,
    /// Print each round on standard error: the counterexample, the blamed edge and what was done
    #[arg(long)]
    trace: bool,
    /// Learn nothing: give a system these inputs, or each of its inputs, and show the bytes beside the outputs
    #[arg(long = "try", value_name = "INPUT", num_args = 0.., conflicts_with_all = [
        "paths", "Membership", "algorithm", "length", "max_length", "max_states", "max_queries", "max_steps", "trace", "examples",
        "retry_outputs",
    ])]
    trial: Option<Vec<String>>,
    #[command(flatten)]
    outputs: ModelOutputs,
    #[command(flatten)]
    model_input: ModelInput,
    #[command(flatten)]
    membership: Membership,
    #[command(flatten)]
    examples: Examples,
}

#[derive(Args)]
#[command(next_help_heading = "Options of lsharp, lstar and ttt")]
struct Membership {
    /// Keep every answer in this file, and resume from it
    #[arg(long, value_name = "FILE")]
    cache: Option<PathBuf>,
    /// Take the majority of N answers, for a noisy teacher (N is odd)
    #[arg(long, value_name = "N")]
    votes: Option<usize>,
    /// The tests that a model must pass [default: grows with the model, and with how late its last fault was found]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    tests: Option<u64>,
    /// Run the complete Wp suite: the model is then exact unless the teacher needs over E more states
    #[arg(long, value_name = "E")]
    extra_states: Option<usize>,
    /// Substrings that random tests would not generate, one on each line
    #[arg(long, value_name = "FILE")]
    keywords: Option<PathBuf>,
    /// Words that the model must get right, one on each line and with no labels
    #[arg(long, value_name = "FILE")]
    test_words: Option<PathBuf>,
    /// Recorded runs of the system, as hints that are verified against it
    #[arg(long, value_name = "FILE")]
    traces: Option<PathBuf>,
    /// The model of an earlier version, as a hint that is verified
    #[arg(long, value_name = "MODEL")]
    start_from: Option<PathBuf>,
}

impl Query {
    pub fn run(&self, common: &Common) -> Result<Status> {
        let Membership { cache, keywords, test_words, traces, .. } = &self.membership;
        let files = [cache, keywords, test_words, traces].into_iter().filter_map(Option::as_deref);
        let inputs = self.teacher.paths().chain(self.examples.path()).chain(files);
        self.outputs.check_models(&inputs.collect::<Vec<_>>())?;
        if self.length.is_some() {
            self.outputs.drawing.reject_all("a leveled DFA, which has no loops or counts")?;
        }
        if cache.as_ref().is_some_and(|cache| self.outputs.paths.contains(cache)) {
            return Err(Error::input("the cache is also an output, and would be overwritten: choose another name"));
        }
        let control = common.control();
        let examples = self.examples.read(self.alphabet.as_ref(), &control)?;
        let membership = self.membership_options(common.seed, &control)?;
        let source = self.teacher.source(&self.model_input, &control)?;
        let mut teacher = self.teacher.options(self.alphabet.as_ref()).start(&source, examples.as_ref(), &control)?;
        if let Some(inputs) = &self.trial {
            let trial = Trial::run(teacher.as_mut(), inputs, &control)?;
            return terminal::print(common.format_result(serde_json::json!(trial), trial.to_string()))
                .map(|()| Status::Done);
        }
        let membership = MembershipOptions { examples, ..membership };
        let Query { algorithm, max_states, max_queries, max_steps, max_length, .. } = *self;
        let (kind, retry_outputs) = (self.model_input.kind, self.retry_outputs.clone());
        let learner =
            Learner { algorithm, kind, retry_outputs, max_states, max_queries, max_steps, max_length, membership };
        let mut print = |round: &Round<'_>| terminal::eprint(round);
        let trace = self.trace.then_some(&mut print as Trace<'_>);
        let queried = learner.query(teacher.as_mut(), self.length, &control, trace)?;
        drop(teacher);
        let learned = match queried {
            Queried::Model(learned) => return self.finish(&learned, common),
            Queried::Leveled(learned) => learned,
        };
        let saved = self.outputs.save_learned(&learned.report, |path| write_leveled(path, &learned));
        let words = format!("Words of length {}: {}", learned.model.length(), learned.model.count_words());
        let Learned { model, report } = &learned;
        saved.and(summary::print_report(
            model.state_count(),
            report,
            report.guarantee,
            Some(words),
            &self.outputs,
            common,
        ))
    }

    /// All but the examples, which the teacher needs too.
    fn membership_options(&self, seed: u64, control: &Control) -> Result<MembershipOptions> {
        let Membership { ref cache, votes, tests, extra_states, ref keywords, ref test_words, .. } = self.membership;
        let list = |path: &Option<PathBuf>| match path {
            Some(path) => terminal::exit_on_stop(control, || read_word_list(path, control)),
            None => Ok(Vec::new()),
        };
        let read_model = |path| terminal::exit_on_stop(control, || self.model_input.read_one_of_several(path, control));
        Ok(MembershipOptions {
            examples: None,
            cache: cache.clone(),
            votes,
            tests,
            extra_states,
            keywords: list(keywords)?,
            test_words: list(test_words)?,
            traces: self
                .membership
                .traces
                .as_deref()
                .map(|path| self.examples.read_traces(path, control))
                .transpose()?,
            start_from: self.membership.start_from.as_deref().map(read_model).transpose()?,
            seed,
        })
    }

    /// Saves a DFA's DOT as the Nerode diagram, and everything else as any learner does.
    fn finish(&self, learned: &Learned<Model>, common: &Common) -> Result<Status> {
        let write = |writer: &ModelWriter, path: &Path, model: &Model| match (ModelFormat::of_path(path)?, model) {
            (ModelFormat::Dot, Model::Dfa(dfa)) => write_file(path, |out| NerodeDiagram::of(dfa).write_dot(out)),
            _ => writer.save(path, model),
        };
        summary::finish_with(learned, &self.outputs, common, write)
    }
}
