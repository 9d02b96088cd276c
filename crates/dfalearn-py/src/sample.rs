//! Labelled words, and learning from them.

use std::iter::repeat_n;
use std::path::PathBuf;

use dfalearn::format::{self, LabelParser, SampleOptions, WordColumns};
use dfalearn::message::option;
use dfalearn::passive::{Algorithm, Learner, SearchOptions};
use dfalearn::sample::{AnySample, OutputSampleBuilder, SampleBuilder, WordSink};
use dfalearn::{Error, ModelKind, Word};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyString};

use crate::automaton::Automaton;
use crate::error::{BindingError, BindingResult};
use crate::job::{Job, poll_signals};
use crate::options::{Arg, Choice, Options, typed_dict};
use crate::source::Source;
use crate::words::{Form, WordReader, for_each_item};

/// Labelled words, or words with outputs.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Sample(pub AnySample);

typed_dict! {
    struct LearnOptions {
        algorithm: Option<Choice<Algorithm>>, effort: Option<f64>, noise: bool, seed: u64, unique: bool, validate: bool,
        false_alarms: Option<f64>, interactive: Option<Py<PyAny>>,
    }
}

#[pymethods]
impl Sample {
    /// Reads lists of words, each with a list of as many labels or with one truth value for all, and lists of
    /// pairs, with `None`.
    #[staticmethod]
    fn from_lists<'py>(
        lists: Vec<(Bound<'py, PyList>, Bound<'py, PyAny>)>,
        form: Form<'py>,
        options: Options<'py>,
        job: &Job,
    ) -> BindingResult<Self> {
        let (py, reading) = (options.py(), options.reading()?);
        let mut reader = WordReader::new(&form, lists.iter().map(|list| list.0.len()).sum(), true);
        let rule = reading.splitter()?;
        let mut builder = create_builder(&form, &rule, &reading, job);
        let mut labels = Labels::new(LabelParser::new(&reading.positive_labels, &reading.negative_labels));
        let (mut symbols, mut row, is_text) = (Word::new(), 0, form.is_text());
        for (words, given) in lists {
            let each = given.cast::<PyList>().ok();
            let (are_pairs, all) = (given.is_none(), given.is_truthy()?);
            for (index, item) in words.iter().enumerate() {
                poll_signals(py, row)?;
                row += 1;
                let add_row_number = |error: Error| BindingError::input(format!("row {row}: {error}"));
                let (word, label) = match are_pairs {
                    true => extract_pair(&item).map(|(word, label)| (word, Some(label)))?,
                    false => (item, each.map(|each| each.get_item(index)).transpose()?),
                };
                reader.read(&word, &rule, &mut symbols, |name| builder.symbol(name))?;
                check_form(&word, &symbols, is_text).map_err(add_row_number)?;
                let label = match label {
                    Some(label) => labels.parse(label)?.map_err(add_row_number)?,
                    None => all,
                };
                builder.word(&symbols, Some(label), row as u64).map_err(add_row_number)?;
            }
        }
        job.run(py, |_| builder.build()).map(AnySample::Labelled).map(Sample)
    }

    /// Reads rows whose `shape` is "steps" (lists of an input and its output), "outputs" (a word and its outputs) or
    /// "label" (a word and its one output).
    #[staticmethod]
    fn from_traces<'py>(
        rows: Bound<'py, PyList>,
        shape: &str,
        forms: (Form<'py>, Form<'py>),
        options: Options<'py>,
        job: &Job,
    ) -> BindingResult<Self> {
        let (py, reading, (form, output_form)) = (options.py(), options.reading()?, forms);
        let mut input_reader = WordReader::new(&form, rows.len(), true);
        let mut output_reader = WordReader::new(&output_form, rows.len(), true);
        let rule = reading.splitter()?;
        let kind = options.choice("kind")?.unwrap_or(ModelKind::Mealy);
        let mut builder = OutputSampleBuilder::new(kind, create_builder(&form, &rule, &reading, job));
        let (mut inputs, mut outputs, is_text) = (Word::new(), Word::new(), form.is_text());
        for (row, item) in (1..).zip(rows) {
            poll_signals(py, row)?;
            let add_row_number = |error: Error| BindingError::input(format!("row {row}: {error}"));
            inputs.clear();
            outputs.clear();
            if shape == "steps" {
                for_each_item(&item, |step| {
                    let to_error =
                        |_| add_row_number(Error::input(format!("a step is (input, output), but found {step:.60?}")));
                    let (input, output) = extract_pair(step).map_err(to_error)?;
                    inputs.push(input_reader.symbol(&input, |name| builder.inputs().symbol(name))?);
                    outputs.push(output_reader.symbol(&output, |name| builder.output(name))?);
                    Ok(())
                })?;
            } else {
                let (word, given) = extract_pair(&item)?;
                input_reader.read(&word, &rule, &mut inputs, |name| builder.inputs().symbol(name))?;
                check_form(&word, &inputs, is_text).map_err(add_row_number)?;
                match shape {
                    "label" => outputs.push(output_reader.symbol(&given, |name| builder.output(name))?),
                    _ => output_reader.read(&given, &rule, &mut outputs, |name| builder.output(name))?,
                }
            }
            builder.push(&inputs, &outputs, row as u64).map_err(add_row_number)?;
        }
        job.run(py, |_| builder.build()).map(AnySample::Outputs).map(Sample)
    }

    /// Reads files, each of which may give one label to all of its words.
    #[staticmethod]
    fn from_files(files: Vec<(PathBuf, Option<bool>)>, options: Options<'_>, job: &Job) -> BindingResult<Self> {
        let (files, reading): (Vec<_>, _) = (files.iter().map(|f| (f.0.as_path(), f.1)).collect(), options.reading()?);
        let kind = options.choice("kind")?;
        job.run(options.py(), |control| format::read_any_sample(&files, kind, &reading, control)).map(Sample)
    }

    /// With the option `are_examples`, a file needs no labels.
    #[staticmethod]
    fn parse(source: Source, options: Options<'_>, job: &Job) -> BindingResult<Self> {
        let (reading, kind, are_examples) =
            (options.reading()?, options.choice("kind")?, options.or("are_examples", false)?);
        job.run(options.py(), |control| match are_examples {
            true => format::parse_examples(source.open(control)?, &reading, control).map(AnySample::Labelled),
            false => format::parse_any_sample(source.open(control)?, kind, &reading, control),
        })
        .map(Sample)
    }

    fn kind(&self) -> &'static str {
        self.0.kind().name()
    }

    fn names(&self) -> &[String] {
        self.0.alphabet().names()
    }

    fn separator(&self) -> &str {
        self.0.alphabet().separator()
    }

    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(|note| note.to_string()).collect()
    }

    /// Each word with its label, or with its outputs.
    fn pairs<'py>(&self, form: Form<'py>, output_form: Form<'py>) -> BindingResult<Bound<'py, PyList>> {
        let writer = form.writer(self.0.alphabet())?;
        let sample = match &self.0 {
            AnySample::Labelled(sample) => {
                return writer.pairs(sample.examples().flat_map(|e| repeat_n((e.word, e.label), e.count as usize)));
            }
            AnySample::Outputs(sample) => sample,
        };
        let (outputs, mut pairs) = (output_form.writer(sample.output_alphabet())?, Vec::new());
        sample.for_each(|trace| {
            let given = match trace.outputs {
                [label] if sample.kind() == ModelKind::Moore => Ok(outputs.tokens[label.index()].clone()),
                all => outputs.word(all),
            };
            pairs.push(given.and_then(|given| Ok((writer.word(trace.inputs)?, given))));
        });
        Ok(PyList::new(form.py(), pairs.into_iter().collect::<PyResult<Vec<_>>>()?)?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> BindingResult<()> {
        Ok(py.detach(|| match &self.0 {
            AnySample::Labelled(sample) => format::write_sample(&path, sample),
            AnySample::Outputs(sample) => format::write_traces(&path, sample),
        })?)
    }

    fn learn(
        &self,
        py: Python<'_>,
        kind: Option<Choice<ModelKind>>,
        options: LearnOptions,
        job: &Job,
    ) -> BindingResult<(Automaton, String)> {
        let LearnOptions { algorithm, effort, noise, seed, unique, validate, false_alarms, interactive } = options;
        let search = SearchOptions { effort: effort.unwrap_or(SearchOptions::default().effort), noise, seed };
        let (learner, kind) = (
            Learner { algorithm: algorithm.map(|name| name.0).unwrap_or_default(), search, unique, validate },
            kind.map(|kind| kind.0),
        );
        if let Some(callback) = interactive {
            if false_alarms.is_some() {
                return Err(dfalearn::Error::inapplicable(option("false_alarms"), "any model but a detector").into());
            }
            // The callback runs on the calling thread, where `input` can be interrupted.
            let ask = |text: &str| {
                let answer = Python::attach(|py| job.poll(py).and_then(|()| callback.call1(py, (text,))?.extract(py)));
                answer.map_err(|error| BindingError::from(error).into_callback_error())
            };
            let sample = self.0.labelled()?;
            let (dfalearn::Learned { model, report }, answered) =
                py.detach(|| learner.learn_interactively(kind, sample, &job.control, &mut { ask }))?;
            let learned = dfalearn::Learned { model: dfalearn::Model::from(model), report };
            return Ok(Automaton::learned(learned.counted(&AnySample::Labelled(answered))));
        }
        let learned =
            job.run(py, |control| Ok(learner.learn_kind(kind, false_alarms, &self.0, control)?.counted(&self.0)))?;
        Ok(Automaton::learned(learned))
    }

    /// The model, with the counts of these words.
    fn count(&self, py: Python<'_>, model: &Automaton) -> Automaton {
        py.detach(|| model.with_counts(self.0.counts(&model.model)))
    }

    /// The metrics and mistakes of a machine with outputs, as JSON.
    fn score_outputs(&self, py: Python<'_>, model: &Automaton, mistakes: Arg<usize>) -> BindingResult<String> {
        let AnySample::Outputs(sample) = &self.0 else { return Err(BindingError::input("the words have no outputs")) };
        Ok(py.detach(|| sample.score(&model.model, mistakes.0)).to_json(sample.alphabet()).to_string())
    }

    /// The metrics as JSON, and the smallest mistakes.
    fn score<'py>(
        &self,
        model: &Automaton,
        form: Form<'py>,
        mistakes: Arg<usize>,
    ) -> BindingResult<(String, Bound<'py, PyList>)> {
        let (count, sample, model) = (mistakes.0, self.0.labelled()?, model.dfa()?);
        let (score, mistakes) = form.py().detach(|| (sample.score(model), sample.mistakes(model, count)));
        let mut metrics = score.to_json();
        metrics["mistakes"] = mistakes.iter().map(|mistake| mistake.to_json(self.0.alphabet())).collect();
        let mistakes = mistakes.into_iter().map(|mistake| (mistake.word, mistake.label));
        Ok((metrics.to_string(), form.writer(self.0.alphabet())?.pairs(mistakes)?))
    }
}

fn create_builder(form: &Form<'_>, rule: &dfalearn::Alphabet, reading: &SampleOptions, job: &Job) -> SampleBuilder {
    let builder = reading.alphabet.as_ref().map_or_else(SampleBuilder::new, SampleBuilder::over);
    let builder = if form.is_text() { builder.with_split(rule.split().clone()) } else { builder };
    builder.with_conflicts(reading.conflicts).for_scoring(reading.for_scoring).with_control(&job.control)
}

/// `("open")` for `("open",)` would otherwise become four symbols.
#[inline]
fn check_form(word: &Bound<'_, PyAny>, symbols: &Word, is_text: bool) -> dfalearn::Result<()> {
    if word.is_instance_of::<PyString>() != is_text && !symbols.is_empty() {
        return Err(Error::input(format!("{word:.60?} mixes strings with sequences of tokens")));
    }
    Ok(())
}

#[inline]
fn extract_pair<'py>(item: &Bound<'py, PyAny>) -> BindingResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
    // Unpacking would take a string of two characters for a word and its label.
    let is_text = || item.is_instance_of::<PyString>() || item.is_instance_of::<PyBytes>();
    let listed = || item.extract::<[_; 2]>().ok().filter(|_| !is_text()).map(<(_, _)>::from);
    item.extract().ok().or_else(listed).ok_or_else(|| {
        BindingError::input(
            "expected (word, label) pairs: for plain words, give labels too, or use positive= and negative=",
        )
    })
}

/// Reads labels by their text. Most are the same few objects, whose text need not be made again.
struct Labels<'py> {
    parser: LabelParser,
    last: [Option<Bound<'py, PyAny>>; 2],
}

impl<'py> Labels<'py> {
    fn new(parser: LabelParser) -> Self {
        Labels { parser, last: [None, None] }
    }

    #[inline]
    fn parse(&mut self, label: Bound<'py, PyAny>) -> PyResult<dfalearn::Result<bool>> {
        let [is_negative, is_positive] = self.last.each_ref().map(|last| last.as_ref().is_some_and(|l| l.is(&label)));
        if is_negative | is_positive {
            return Ok(Ok(is_positive));
        }
        let is_missing = label.is_none() || label.ne(&label).unwrap_or(true);
        let parsed = if is_missing { self.parser.parse("") } else { self.parser.parse(label.str()?.to_str()?) };
        Ok(parsed.inspect(|&side| self.last[usize::from(side)] = Some(label)))
    }
}

/// Returns whether `text` is a standard positive or negative label, or `None` if it is neither.
#[pyfunction]
pub fn parse_label(text: &str) -> Option<bool> {
    LabelParser::default().parse(text).ok()
}

/// The indices of a frame's words, labels and outputs, and whether spaces split the words.
type FrameColumns = (usize, Option<usize>, Option<usize>, bool);

/// Finds a frame's columns from its names and first rows.
#[pyfunction]
pub fn find_word_columns(
    rows: Vec<Vec<String>>,
    needs_labels: bool,
    options: Options<'_>,
) -> BindingResult<Option<FrameColumns>> {
    let found = WordColumns::find(rows, &options.reading()?, options.choice("kind")?, needs_labels)?;
    Ok(found.map(|columns| (columns.word, columns.label, columns.output, columns.holds_tokens)))
}
