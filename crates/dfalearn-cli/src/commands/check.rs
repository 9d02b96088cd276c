use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use dfalearn::active::{Checked, Learner, MembershipOptions};
use dfalearn::automaton::{Formula, Property, Rule};
use dfalearn::format::{SampleOptions, read_any_sample};
use dfalearn::mdp::Reachability;
use dfalearn::message::Diagnostic;
use dfalearn::sample::AnySample;
use dfalearn::{Alphabet, Control, Error, Result};

use crate::Status;
use crate::alphabet::{self, parse_alphabet};
use crate::model_input::ModelInput;
use crate::options::Common;
use crate::sample_input::{Examples, HEADING};
use crate::teacher_input::TeacherInput;
use crate::terminal::{self, exit_on_stop, format_flag};

const SOURCES: [&str; 5] = ["target", "regex", "teacher", "accepts", "system"];

/// The options that apply only if there is a teacher.
const TEACHER_OPTIONS: [&str; 11] = [
    "tests",
    "extra_states",
    "votes",
    "max_steps",
    "retry_outputs",
    "black_box",
    "word_as",
    "reject_status",
    "query_timeout",
    "keep_going",
    "failures",
];

/// Test a model against a teacher, or either against a rule; exit 1 if it fails, and 2 if nothing was shown
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn check model.json --system server.toml\n  \
    dfalearn check model.json --accepts ./validator\n  \
    dfalearn check ftp.json --never RNTO/250 --before PASS/230\n  \
    dfalearn check --system shop.toml --ltl 'G(\"CANCEL/200\" -> X !\"PAY/200\")'\n  \
    dfalearn check --system server.toml --replay tests.jsonl")]
#[command(mut_group("Source", |group| group.required(false)))]
#[command(group(ArgGroup::new("rule").args(["never", "ltl"]).conflicts_with_all(["alphabet", "max_queries", "examples"])))]
#[command(group(ArgGroup::new("criterion").args(["never", "ltl", "reach"]).args(SOURCES).multiple(true).required(true)))]
#[command(group(ArgGroup::new("teacher_options").args(TEACHER_OPTIONS).multiple(true).requires("Source")))]
// These are for --examples alone, and `learn --help` lists them.
#[command(mut_args(|arg| if arg.get_help_heading() == Some(HEADING) { arg.hide(true).requires("examples") } else { arg }))]
pub struct Check {
    /// The model, in any format. With both a rule and a system it is optional, and is a hint for learning
    #[arg(required_unless_present_any = ["rule", "replay"])]
    model: Option<PathBuf>,
    /// Find the shortest run, written input/output input/output, that matches this pattern
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    never: Option<String>,
    /// Allow anything once this has matched
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, requires = "never", conflicts_with = "ltl")]
    before: Option<String>,
    /// Find the shortest run that violates this formula, which has G F X U W ! & | -> and a quoted pattern for each step
    #[arg(long, value_name = "FORMULA")]
    ltl: Option<String>,
    /// Print the highest probability, over all choices of inputs, that the model gives this output
    #[arg(long, value_name = "OUTPUT", allow_hyphen_values = true, requires_all = ["within", "model"])]
    #[arg(conflicts_with_all = ["rule", "before", "replay", "Source", "teacher_options", "alphabet", "max_queries", "examples"])]
    reach: Option<String>,
    /// With --reach: the number of inputs
    #[arg(long, value_name = "N", requires = "reach", conflicts_with_all = ["rule", "Source"])]
    within: Option<usize>,
    /// With --reach: exit 1 if the probability is higher
    #[arg(long, value_name = "P", requires = "reach", conflicts_with_all = ["rule", "Source"])]
    max_probability: Option<f64>,
    /// With no model: run these traces on the system, as `generate tests` writes them
    #[arg(long, value_name = "FILE", conflicts_with_all = [
        "model", "never", "ltl", "alphabet", "tests", "extra_states", "votes", "max_steps", "max_queries", "examples",
    ])]
    replay: Option<PathBuf>,
    #[command(flatten)]
    teacher: TeacherInput,
    #[arg(long, value_parser = parse_alphabet, help = format!("{} [default: the model's]", alphabet::HELP))]
    alphabet: Option<Alphabet>,
    /// The tests that the model must pass [default: grows with the model]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    tests: Option<u64>,
    /// Run the complete Wp suite: the model is then exact unless the teacher needs over E more states
    #[arg(long, value_name = "E")]
    extra_states: Option<usize>,
    /// Take the majority of N answers, for a noisy teacher (N is odd)
    #[arg(long, value_name = "N")]
    votes: Option<usize>,
    /// Outputs which mean that the input was lost: it is then sent again
    #[arg(long, value_name = "OUTPUT", num_args = 1.., conflicts_with = "replay")]
    retry_outputs: Vec<String>,
    /// Give up if the tests of a system need over N resets and steps
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    /// Give up if the tests of a DFA need over N words
    #[arg(long, value_name = "N")]
    max_queries: Option<u64>,
    #[command(flatten)]
    model_input: ModelInput,
    #[command(flatten)]
    examples: Examples,
}

impl Check {
    pub fn run(&self, common: &Common) -> Result<Status> {
        if let (Some(path), Some(output), Some(within)) = (&self.model, &self.reach, self.within) {
            let control = common.control();
            let loaded = exit_on_stop(&control, || self.model_input.read_any(path, &control))?;
            let found = Reachability::compute(&loaded.model, output, within, &control)?;
            let found = found.with_bound(self.max_probability, loaded.is_incomplete)?;
            terminal::print(common.format_result(serde_json::json!(found), found.to_string()))?;
            return Ok(if found.passed { Status::Done } else { Status::Negative });
        }
        let checked = self.run_check(common.seed, &common.control())?;
        terminal::print(common.format_result(checked.to_json_with(format_flag), checked.render(format_flag)))?;
        Ok(if checked.finding.is_none() { Status::Done } else { Status::Negative })
    }

    fn run_check(&self, seed: u64, control: &Control) -> Result<Checked> {
        let rule: Option<Box<dyn Property>> = match (self.never.clone(), &self.ltl) {
            (Some(never), _) => Some(Box::new(Rule { never, before: self.before.clone() })),
            (_, Some(formula)) => Some(Box::new(formula.parse::<Formula>()?)),
            _ => None,
        };
        let read_model = |path| exit_on_stop(control, || self.model_input.read_any(path, control));
        let loaded = self.model.as_deref().map(read_model).transpose()?;
        if let Some(rule) = rule.as_deref().filter(|_| !self.teacher.is_given()) {
            let loaded = loaded.ok_or_else(|| Error::input("a rule needs a model, or a system to learn (--system)"))?;
            let check_rule = if loaded.is_incomplete { Checked::of_rule_on_incomplete } else { Checked::of_rule };
            return check_rule(&loaded.model, rule, control);
        }
        let (model, source) = (loaded.map(|loaded| loaded.model), self.teacher.source(&self.model_input, control)?);
        let options = self.teacher.options(self.alphabet.as_ref());
        let options = model.iter().fold(options, |options, model| options.for_model(model, Some(&source)));
        let examples = self.examples.read(options.alphabet.as_ref(), control)?;
        let suite =
            self.replay.as_deref().map(|path| exit_on_stop(control, || read_suite(path, control))).transpose()?;
        let mut teacher = options.start(&source, examples.as_ref(), control)?;
        let Check { tests, extra_states, votes, max_steps, max_queries, .. } = *self;
        let membership = MembershipOptions { examples, tests, extra_states, votes, seed, ..Default::default() };
        let mut learner = Learner {
            max_steps,
            max_queries,
            retry_outputs: self.retry_outputs.clone(),
            membership,
            ..Learner::default()
        };
        match (rule, model) {
            (Some(rule), model) => {
                learner.membership.start_from = model;
                learner.check_rule(&*rule, teacher.as_mut(), control)
            }
            (None, Some(model)) => learner.check(&model, teacher.as_mut(), control),
            (None, None) => Checked::of_suite(&suite.expect("one of the three is required"), teacher.as_mut(), control),
        }
    }
}

fn read_suite(path: &Path, control: &Control) -> Result<AnySample> {
    read_any_sample(&[(path, None)], None, &SampleOptions::default(), control)
}
