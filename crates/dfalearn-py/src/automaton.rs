//! A model of any kind.

use std::path::PathBuf;
use std::sync::Arc;

use dfalearn::format::{self, Input, ModelFormat, ModelReader, ModelWriter, ZeroLabel};
use dfalearn::render::{Hide, Support};
use dfalearn::sample::Counts;
use dfalearn::{Control, Dfa, Guarantee, Learned, Model, ModelKind, Report, StateId, Symbol, Word};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::error::BindingResult;
use crate::job::{Job, poll_signals};
use crate::options::{Arg, Choice, Names, Options, Symbols};
use crate::source::Source;
use crate::words::{Form, WordReader};

/// A word's names, whether it is accepted, its case, the length of its shortest dead prefix, and its outputs.
type Verdict = (Vec<String>, bool, Option<String>, Option<usize>, Vec<Option<String>>);

/// A model, with what its file records of how it was learned.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Automaton {
    pub model: Model,
    pub is_incomplete: bool,
    counts: Option<Arc<Counts>>,
}

impl Automaton {
    pub fn new(model: impl Into<Model>) -> Self {
        Automaton { model: model.into(), is_incomplete: false, counts: None }
    }

    /// The model, and its report as JSON.
    pub fn learned(Learned { model, report }: Learned<impl Into<Model>>) -> (Self, String) {
        let is_incomplete = matches!(report.guarantee, Guarantee::Incomplete(_));
        (
            Automaton { model: model.into(), is_incomplete, counts: report.visit_counts.clone() },
            report_json(&report, report.guarantee),
        )
    }

    /// The same model, with other counts.
    pub fn with_counts(&self, counts: Counts) -> Self {
        Automaton { model: self.model.minimize(), is_incomplete: self.is_incomplete, counts: Some(counts.into()) }
    }

    pub fn dfa(&self) -> dfalearn::Result<&Dfa> {
        (&self.model).try_into()
    }

    fn writer(
        &self,
        format: Option<Choice<ModelFormat>>,
        hide: Option<Choice<Hide>>,
        min_support: Option<Choice<Support>>,
    ) -> ModelWriter {
        let (format, hide, min_support) = (format.map(|f| f.0), hide.map(|h| h.0), min_support.map(|s| s.0));
        ModelWriter { format, hide, is_incomplete: self.is_incomplete, counts: self.counts.clone(), min_support }
    }

    /// Replaces `symbols` with those of `word`. A name that the model lacks becomes a symbol past its last.
    #[inline]
    pub fn read_word<'py>(
        &self,
        word: &Bound<'py, PyAny>,
        tokens: &mut WordReader<'_, 'py>,
        symbols: &mut Word,
    ) -> BindingResult<()> {
        let alphabet = self.model.alphabet();
        let symbol = |name: &str| alphabet.symbol(name).unwrap_or(Symbol::new(alphabet.len()));
        tokens.read(word, alphabet, symbols, symbol)
    }

    #[inline]
    fn accepts_word<'py>(
        &self,
        word: &Bound<'py, PyAny>,
        tokens: &mut WordReader<'_, 'py>,
        symbols: &mut Word,
    ) -> BindingResult<bool> {
        if let Ok(text) = word.cast::<PyString>() {
            return Ok(self.dfa()?.accepts_text(text.to_str()?));
        }
        self.read_word(word, tokens, symbols)?;
        Ok(self.dfa()?.accepts(symbols))
    }
}

/// Returns `report` as the JSON text that Python's `Report` parses.
pub fn report_json(report: &Report, claim: impl ToString) -> String {
    let mut object = report.to_json();
    object.insert("notes".to_owned(), report.notes.iter().map(ToString::to_string).collect());
    object.insert("claim".to_owned(), claim.to_string().into());
    serde_json::Value::Object(object).to_string()
}

#[pymethods]
impl Automaton {
    /// Reads a model in any format, and returns it with the reader's notes.
    #[staticmethod]
    fn read(
        py: Python<'_>,
        source: Source,
        initial: Option<String>,
        zero: Option<Choice<ZeroLabel>>,
        kind: Option<Choice<ModelKind>>,
        job: &Job,
    ) -> BindingResult<(Self, Vec<String>)> {
        let reader =
            ModelReader { initial, zero: zero.map(|zero| zero.0), kind: kind.map(|kind| kind.0), ..<_>::default() };
        let loaded = job.run(py, |control| reader.parse_any(source.open(control)?, control))?;
        let notes = loaded.notes.iter().map(ToString::to_string).collect();
        Ok((Automaton { model: loaded.model, is_incomplete: loaded.is_incomplete, counts: loaded.counts }, notes))
    }

    /// Parses the model file in a pickle, whose report says whether the model `is_incomplete`.
    #[staticmethod]
    fn restore(text: &str, is_incomplete: bool) -> BindingResult<Self> {
        let loaded = ModelReader::default().parse_any(Input::new("model", text.as_bytes()), &Control::new())?;
        Ok(Automaton {
            model: loaded.model,
            is_incomplete: is_incomplete || loaded.is_incomplete,
            counts: loaded.counts,
        })
    }

    #[staticmethod]
    fn from_regex(py: Python<'_>, pattern: &str, alphabet: Option<Names>, job: &Job) -> BindingResult<Self> {
        let alphabet = alphabet.map(|names| names.0);
        job.run(py, |control| Dfa::from_regex(pattern, alphabet.as_ref(), control)).map(Automaton::new)
    }

    fn kind(&self) -> &str {
        self.model.kind().name()
    }

    fn state_count(&self) -> usize {
        self.model.state_count()
    }

    /// The states of the minimal form, but for a dead one.
    fn live_state_count(&self) -> usize {
        let minimal = self.model.minimize();
        minimal.machine().table().state_count() - usize::from(minimal.machine().dead_state().is_some())
    }

    #[getter]
    fn alphabet(&self) -> Symbols {
        Symbols(self.model.alphabet().clone())
    }

    fn separator(&self) -> &str {
        self.model.alphabet().separator()
    }

    fn tokens<'py>(&self, form: Form<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        Ok(form.writer(self.model.alphabet())?.tokens)
    }

    fn output_names(&self) -> &[String] {
        self.model.machine().output_alphabet().names()
    }

    /// Returns the output indices of each state: one for each input in a Mealy machine, and otherwise one.
    fn outputs(&self) -> Vec<Vec<Option<usize>>> {
        let machine = self.model.machine();
        let row = |state| match machine.kind() {
            ModelKind::Mealy => {
                machine.alphabet().symbols().map(|input| machine.step(state, input).1.map(Symbol::index)).collect()
            }
            _ => vec![machine.state_output(state).map(Symbol::index)],
        };
        (0..self.state_count()).map(StateId::new).map(row).collect()
    }

    /// For each state: how often each transition was taken, and how many cases ended there.
    fn counts(&self) -> Option<Vec<(Vec<u32>, u32)>> {
        let model_counts = self.model.frequencies().map(Counts::from);
        let (counts, states) =
            (self.counts.as_deref().or(model_counts.as_ref())?, (0..self.state_count()).map(StateId::new));
        Some(states.map(|state| (counts.row(state).to_vec(), counts.endings(state))).collect())
    }

    fn transitions(&self) -> Vec<Vec<Option<usize>>> {
        let (table, states) = (self.model.machine().table(), self.state_count());
        let known = |target: &StateId| Some(target.index()).filter(|&target| target < states);
        table.states().take(states).map(|state| table.row(state).iter().map(known).collect()).collect()
    }

    /// For each word, the list of its outputs or only the `last`, each as one of `named` or `None`.
    fn respond<'py>(
        &self,
        words: &Bound<'py, PyList>,
        form: Form<'py>,
        named: &Bound<'py, PyTuple>,
        last: bool,
    ) -> BindingResult<Bound<'py, PyList>> {
        let (py, named, mut symbols) = (words.py(), Vec::from_iter(named), Word::new());
        let (all, mut tokens) = (PyList::empty(py), WordReader::new(&form, words.len(), false));
        for word in words {
            poll_signals(py, all.len())?;
            self.read_word(&word, &mut tokens, &mut symbols)?;
            let mut outputs = self.model.machine().run(&symbols).into_iter().map(|output| named.get(output?.index()));
            if last { all.append(outputs.next_back().flatten())? } else { all.append(Vec::from_iter(outputs))? }
        }
        Ok(all)
    }

    fn accepts<'py>(&self, word: &Bound<'py, PyAny>, form: Form<'py>) -> BindingResult<bool> {
        self.accepts_word(word, &mut WordReader::new(&form, 1, false), &mut Word::new())
    }

    fn predict<'py>(&self, words: &Bound<'py, PyList>, form: Form<'py>) -> BindingResult<Vec<bool>> {
        let (mut verdicts, mut symbols) = (Vec::with_capacity(words.len()), Word::new());
        let mut tokens = WordReader::new(&form, words.len(), false);
        for word in words {
            poll_signals(words.py(), verdicts.len())?;
            verdicts.push(self.accepts_word(&word, &mut tokens, &mut symbols)?);
        }
        Ok(verdicts)
    }

    fn classify(&self, source: Source, options: Options<'_>, job: &Job) -> BindingResult<Vec<Verdict>> {
        let (reading, mut verdicts) = (options.reading()?, Vec::new());
        job.run(options.py(), |control| {
            format::classify(&self.model, source.open(control)?, &reading, &mut |verdict| {
                let names = verdict.names().into_iter().map(str::to_owned).collect();
                let case = verdict.case.map(str::to_owned);
                let outputs = verdict.outputs().map(|output| output.map(str::to_owned)).collect();
                verdicts.push((names, verdict.accepted, case, verdict.explain().hopeless_at, outputs));
                Ok(())
            })
        })?;
        Ok(verdicts)
    }

    /// The highest probability of `output` within this many inputs, as JSON and text.
    fn reach(
        &self,
        py: Python<'_>,
        output: &str,
        within: Arg<usize>,
        bound: Option<f64>,
        job: &Job,
    ) -> BindingResult<(String, String)> {
        let found = job.run(py, |control| {
            dfalearn::mdp::Reachability::compute(&self.model, output, within.0, control)?
                .with_bound(bound, self.is_incomplete)
        })?;
        Ok((serde_json::json!(found).to_string(), found.to_string()))
    }

    fn as_kind(&self, py: Python<'_>, kind: &str) -> BindingResult<Self> {
        Ok(Automaton::new(py.detach(|| self.model.clone().into_kind(kind.parse()?))?))
    }

    fn complement(&self) -> BindingResult<Self> {
        Ok(Automaton::new(self.dfa()?.complement()))
    }

    fn over(&self, alphabet: Names) -> BindingResult<Self> {
        Ok(Automaton::new(self.model.over(&alphabet.0)?.minimize()))
    }

    /// The product whose states accept as `truth_table[left][right]` says.
    fn combine(&self, py: Python<'_>, other: &Self, truth_table: [[bool; 2]; 2]) -> BindingResult<Self> {
        let keep = |left, right| truth_table[usize::from(left)][usize::from(right)];
        Ok(Automaton::new(py.detach(|| self.dfa()?.combine(other.dfa()?, keep))?))
    }

    /// The smallest words on which two DFAs differ, and for each whether this one accepts it.
    fn differences<'py>(&self, other: &Self, form: Form<'py>, count: Arg<usize>) -> BindingResult<Bound<'py, PyList>> {
        let found = form.py().detach(|| self.dfa()?.differences(other.dfa()?, count.0))?;
        let writer = form.writer(&self.model.alphabet().union(other.model.alphabet())?)?;
        writer.pairs(found.into_iter().map(|difference| (difference.word, difference.first_accepts)))
    }

    /// A word for each cause of the differences between the two.
    fn witnesses<'py>(
        &self,
        other: &Self,
        form: Form<'py>,
        count: Arg<usize>,
    ) -> BindingResult<Vec<Bound<'py, PyAny>>> {
        let found = form.py().detach(|| self.model.witnesses(&other.model, count.0))?;
        let writer = form.writer(&self.model.alphabet().union(other.model.alphabet())?)?;
        Ok(found.iter().map(|word| writer.word(word)).collect::<PyResult<_>>()?)
    }

    fn to_regex(&self, py: Python<'_>, dialect: Option<Choice<dfalearn::Dialect>>) -> BindingResult<String> {
        Ok(py.detach(|| match dialect {
            Some(Choice(dialect)) => dialect.format_regex(self.dfa()?),
            None => self.dfa()?.to_regex(),
        })?)
    }

    fn text(
        &self,
        py: Python<'_>,
        format: Option<Choice<ModelFormat>>,
        hide: Option<Choice<Hide>>,
        min_support: Option<Choice<Support>>,
    ) -> BindingResult<String> {
        let writer = self.writer(format, hide, min_support);
        writer.check_formats(writer.format.as_slice())?;
        Ok(py.detach(|| writer.text(&self.model))?)
    }

    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<Choice<ModelFormat>>,
        hide: Option<Choice<Hide>>,
        min_support: Option<Choice<Support>>,
    ) -> BindingResult<()> {
        let writer = self.writer(format, hide, min_support);
        writer.check_formats(&[writer.format.map_or_else(|| ModelFormat::of_path(&path), Ok)?])?;
        Ok(py.detach(|| writer.save(&path, &self.model))?)
    }
}
