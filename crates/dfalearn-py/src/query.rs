//! Learning from a teacher.

use std::path::PathBuf;

use dfalearn::active::{Checked, Learner, MembershipOptions, Queried, Round, Trace};
use dfalearn::automaton::{Formula, Property, Rule};
use dfalearn::format::Input;
use dfalearn::teacher::{AnyTeacher, Draft, DraftOptions, SystemFile, TeacherOptions, TeacherSource, Trial};
use dfalearn::{Control, Learned, Model, Result};
use pyo3::prelude::*;

use crate::automaton::Automaton;
use crate::error::{BindingError, BindingResult};
use crate::functions::Functions;
use crate::job::Job;
use crate::options::{Options, to_duration};
use crate::sample::Sample;
use crate::words::Form;

struct Query {
    learner: Learner,
    length: Option<usize>,
    trace: Option<Py<PyAny>>,
}

impl Query {
    fn new(options: &Options<'_>) -> BindingResult<Self> {
        let learner = Learner {
            algorithm: options.choice("algorithm")?.unwrap_or_default(),
            kind: options.choice("learned_kind")?,
            retry_outputs: options.or("retry_outputs", Vec::new())?,
            max_states: options.get("max_states")?,
            max_queries: options.get("max_queries")?,
            max_steps: options.get("max_steps")?,
            max_length: options.get("max_length")?,
            membership: MembershipOptions {
                examples: options
                    .get::<PyRef<'_, Sample>>("examples")?
                    .map(|sample| sample.0.labelled().cloned())
                    .transpose()?,
                cache: options.get("cache")?,
                votes: options.get("votes")?,
                tests: options.get::<std::num::NonZeroU64>("tests")?.map(u64::from),
                extra_states: options.get("extra_states")?,
                seed: options.or("seed", 0)?,
                keywords: read_word_list(options, "keywords")?,
                test_words: read_word_list(options, "test_words")?,
                traces: options.get::<PyRef<'_, Sample>>("traces")?.map(|sample| sample.0.clone()),
                start_from: options.get::<PyRef<'_, Automaton>>("start_model")?.map(|earlier| earlier.model.clone()),
            },
        };
        let trace = options.get::<Bound<'_, PyAny>>("trace")?.map(Bound::unbind);
        Ok(Query { learner, length: options.get("length")?, trace })
    }

    fn run(&self, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<(Automaton, String)> {
        let mut raised = None;
        let mut show = |round: &Round<'_>| {
            if let (Some(trace), None) = (&self.trace, &raised) {
                raised = Python::attach(|py| trace.call1(py, (round.to_string(),)).err()).inspect(|_| control.cancel());
            }
        };
        let trace = self.trace.is_some().then_some(&mut show as Trace<'_>);
        let queried = self.learner.query(teacher, self.length, control, trace);
        let (model, report) =
            match raised.map_or(queried, |raised| Err(BindingError::from(raised).into_callback_error()))? {
                Queried::Model(Learned { model, report }) => (model, report),
                Queried::Leveled(Learned { model, report }) => (model.to_dfa().into(), report),
            };
        Ok(Automaton::learned(Learned { model, report }))
    }
}

/// The option of this name: a file, or each word as its text or as the names of its symbols.
fn read_word_list(options: &Options<'_>, name: &str) -> BindingResult<Vec<Vec<String>>> {
    match options.get::<PathBuf>(name) {
        Ok(Some(path)) => Ok(dfalearn::format::read_word_list(&path, &Control::new())?),
        _ => options.or(name, Vec::new()),
    }
}

/// Learns from the teacher that the options describe.
#[pyfunction]
pub fn query<'py>(form: Form<'py>, options: Options<'py>, job: &Job) -> BindingResult<(Automaton, String)> {
    let query = Query::new(&options)?;
    let examples = query.learner.membership.examples.as_ref();
    with_teacher(form, &options, examples, None, job, |teacher, control| query.run(teacher, control))
}

/// Checks a model against the rule or else the teacher that the options describe. Returns JSON and text.
#[pyfunction]
pub fn check<'py>(
    model: &Automaton,
    form: Form<'py>,
    options: Options<'py>,
    job: &Job,
) -> BindingResult<(String, String)> {
    let check_rule = if model.is_incomplete { Checked::of_rule_on_incomplete } else { Checked::of_rule };
    let (model, learner) = (&model.model, Query::new(&options)?.learner);
    let checked = match parse_rule(&options)? {
        Some(rule) => job.run(options.py(), |control| check_rule(model, &*rule, control)),
        None => {
            with_teacher(form, &options, learner.membership.examples.as_ref(), Some(model), job, |teacher, control| {
                learner.check(model, teacher, control)
            })
        }
    }?;
    Ok((checked.to_json().to_string(), checked.to_string()))
}

/// Checks a system against the rule in the options, or else replays their traces. Returns JSON and text.
#[pyfunction]
pub fn check_system<'py>(form: Form<'py>, options: Options<'py>, job: &Job) -> BindingResult<(String, String)> {
    let (rule, learner) = (parse_rule(&options)?, Query::new(&options)?.learner);
    let checked = with_teacher(form, &options, None, None, job, |teacher, control| match &rule {
        Some(rule) => learner.check_rule(&**rule, teacher, control),
        None => Checked::of_suite(learner.membership.traces.as_ref().expect("Python gives one"), teacher, control),
    })?;
    Ok((checked.to_json().to_string(), checked.to_string()))
}

fn parse_rule(options: &Options<'_>) -> BindingResult<Option<Box<dyn Property>>> {
    Ok(match (options.get("never")?, options.get::<String>("ltl")?) {
        (Some(never), _) => Some(Box::new(Rule { never, before: options.get("before")? })),
        (_, Some(formula)) => Some(Box::new(formula.parse::<Formula>()?)),
        _ => None,
    })
}

/// Returns the text of a system file for the OpenAPI document at `path`.
#[pyfunction]
pub fn draft_system(path: PathBuf, address: Option<String>, start: Option<String>) -> BindingResult<String> {
    Ok(Draft::from_openapi(Input::open(&path, &Control::new())?, &DraftOptions { address, start })?.text)
}

/// Sends `inputs` to a system. Returns JSON and text.
#[pyfunction]
pub fn try_inputs<'py>(
    inputs: Vec<String>,
    form: Form<'py>,
    options: Options<'py>,
    job: &Job,
) -> BindingResult<(String, String)> {
    let trial =
        with_teacher(form, &options, None, None, job, |teacher, control| Trial::run(teacher, &inputs, control))?;
    Ok((serde_json::json!(trial).to_string(), trial.to_string()))
}

/// Starts the teacher that the options describe, and passes it to `work`.
fn with_teacher<'py, T: Send>(
    form: Form<'py>,
    options: &Options<'py>,
    examples: Option<&dfalearn::Sample>,
    checked: Option<&Model>,
    job: &Job,
    work: impl FnOnce(&mut dyn AnyTeacher, &Control) -> Result<T> + Send,
) -> BindingResult<T> {
    let teacher_options = TeacherOptions {
        alphabet: options.alphabet()?,
        black_box: options.or("black_box", false)?,
        query_timeout: to_duration("query_timeout", options.get("query_timeout")?)?,
        word_as: options.choice("word_as")?,
        reject_status: options.or("reject_status", Vec::new())?,
        keep_going: options.or("keep_going", false)?,
        failures: options.get("failures")?,
    };
    let read = |path: PathBuf| job.run(options.py(), |control| SystemFile::read(&path, control));
    let sources = [
        options.get("system")?.map(read).transpose()?.map(|file| TeacherSource::System(Box::new(file))),
        options.get::<PyRef<'_, Automaton>>("target")?.map(|target| TeacherSource::Model(target.model.clone())),
        options.get("program")?.map(TeacherSource::Program),
        options.get("command")?.map(TeacherSource::Accepts),
    ];
    let source = sources.into_iter().flatten().next();
    let teacher_options = checked
        .into_iter()
        .fold(teacher_options, |teacher_options, model| teacher_options.for_model(model, source.as_ref()));
    match source {
        Some(source) => {
            job.run(options.py(), |control| work(teacher_options.start(&source, examples, control)?.as_mut(), control))
        }
        None => {
            let mut functions = Functions::new(form, teacher_options.alphabet_for_callback(examples)?, options, job)?;
            Ok(work(&mut functions, &job.control).map_err(|error| functions.attribute_error(error))?)
        }
    }
}
