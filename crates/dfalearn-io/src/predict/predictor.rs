//! Runs a model on each word of an input, as the words arrive.

use std::cell::RefCell;
use std::time::Duration;

use super::classification::{Classification, DiagnosisCache};
use super::drift::DriftMonitor;
use super::open_cases::{OpenCase, OpenCases};
use super::ranking::{RankedWord, Ranking};
use super::summary::PredictionSummary;
use super::{PredictError, PredictNote};
use crate::Input;
use crate::dataset::{EventMetadata, EventMode, SampleOptions, Sink, compute_durations, read_unlabelled};
use dfalearn_core::alphabet::Interner;
use dfalearn_core::automaton::{Kind, Output, Scorer};
use dfalearn_core::sample::WordSink;
use dfalearn_core::{Alphabet, Detector, Error, Machine, Model, ModelKind, Result, StateId, Symbol, limits};

/// The most bytes of names that the model lacks which are kept for display.
const MAX_UNKNOWN_NAME_BYTES: usize = 1 << 18;

/// The most anomalies in [`PredictionSummary::ranked`].
const MAX_RANKED_ANOMALIES: usize = 10;

/// Which words [`predict`] reports, and when.
#[derive(Clone, Copy, Debug, Default)]
pub struct PredictOptions {
    /// Report only this many distinct words, at the end: those with the highest score, in descending order.
    pub top: Option<usize>,
    /// End a case of an event log once it has been idle this long, instead of reading the whole log first.
    pub case_timeout: Option<Duration>,
}

/// What [`predict`] reports while it runs.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum PredictionEvent<'v> {
    /// The result for one word.
    Verdict(&'v Classification<'v>),
    /// A note that should not wait for the end of the input.
    Warning(&'v PredictNote),
    /// The input has no data for now, so buffered output should be flushed.
    Idle,
}

/// Receives each [`PredictionEvent`]. An error stops the prediction.
pub type VisitEvent<'a> = dyn FnMut(PredictionEvent<'_>) -> Result<()> + 'a;

/// Calls `visit` once for each word of `input`, in order. Labels and outputs are not needed, and are ignored.
///
/// Text splits as it does for the model, unless `options` says otherwise. Memory does not grow with
/// the number of words, except for an event log in a table, whose rows must be grouped first.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::format::{Input, SampleOptions, classify};
///
/// let even_ones = dfalearn::generate::counter(2)?.into();
/// let mut verdicts = Vec::new();
/// let words = Input::new("words", "101\n\n1\n".as_bytes());
/// classify(&even_ones, words, &SampleOptions::default(), &mut |verdict| Ok(verdicts.push(verdict.accepted)))?;
/// assert_eq!(verdicts, [true, true, false]);
/// # Ok::<(), dfalearn::Error>(())
/// ```
///
/// # Errors
///
/// An error if `input` is unreadable or malformed, or the error of `visit`.
pub fn classify(
    model: &Model,
    input: Input<'_>,
    options: &SampleOptions,
    visit: &mut dyn FnMut(&Classification<'_>) -> Result<()>,
) -> Result<PredictionSummary> {
    predict(model, input, options, PredictOptions::default(), &mut |event| match event {
        PredictionEvent::Verdict(verdict) => visit(verdict),
        _ => Ok(()),
    })
}

/// As [`classify`], with `options`, and with warnings as well as verdicts.
///
/// # Errors
///
/// As [`classify`], or [`PredictError::NoScores`] if words are to be ranked by a model that gives no scores.
pub fn predict(
    model: &Model,
    input: Input<'_>,
    sample_options: &SampleOptions,
    options: PredictOptions,
    visit: &mut VisitEvent<'_>,
) -> Result<PredictionSummary> {
    run_predictor(&RefCell::new(Predictor::new(model, options, visit)?), input, sample_options)
}

/// Reads `input` into `predictor`, which is not borrowed while `input` waits for data.
pub(super) fn run_predictor(
    predictor: &RefCell<Predictor<'_, '_>>,
    input: Input<'_>,
    options: &SampleOptions,
) -> Result<PredictionSummary> {
    let model = predictor.borrow().model;
    let options = SampleOptions { split_like: Some(model.alphabet().clone()), ..options.clone() };
    let mut sink = PredictorSink { predictor, alphabet: model.alphabet() };
    let notes = read_unlabelled(input, &options, model.kind(), &mut sink)?;
    let mut summary = predictor.borrow_mut().finish()?;
    summary.notes.splice(..0, notes);
    Ok(summary)
}

pub(super) struct Predictor<'m, 'v> {
    model: &'m Model,
    options: PredictOptions,
    visit: &'m mut VisitEvent<'v>,
    scorer: Option<Scorer<'m>>,
    /// The names that the model lacks. Their symbols come after the model's.
    unknown_names: Interner,
    unknown_name_bytes: usize,
    /// The name and the events of the next word, if it is a case.
    case: Option<String>,
    events: Vec<EventMetadata>,
    outputs: Vec<Option<Symbol>>,
    open_cases: OpenCases,
    has_evicted_case: bool,
    has_read_times: bool,
    drift: DriftMonitor,
    ranking: Ranking,
    diagnoses: RefCell<DiagnosisCache>,
    summary: PredictionSummary,
}

impl<'m, 'v> Predictor<'m, 'v> {
    pub(super) fn new(model: &'m Model, options: PredictOptions, visit: &'m mut VisitEvent<'v>) -> Result<Self> {
        if let Model::StochasticMealy(_) = model {
            model.check_is_machine()?;
        }
        if options.top.is_some() && model.frequencies().is_none() {
            return Err(Error::input(PredictError::NoScores { kind: model.kind() }));
        }
        let bound = <&Detector>::try_from(model).ok().and_then(Detector::false_alarm_bound);
        Ok(Predictor {
            model,
            options,
            visit,
            scorer: model.scorer(),
            unknown_names: Interner::default(),
            unknown_name_bytes: 0,
            case: None,
            events: Vec::new(),
            outputs: Vec::new(),
            open_cases: OpenCases::new(options.case_timeout.unwrap_or_default()),
            has_evicted_case: false,
            has_read_times: false,
            // At a bound of 1, no rate of alarms is drift.
            drift: DriftMonitor::new(bound.unwrap_or(1.0).max(Detector::FALSE_ALARMS)),
            ranking: Ranking::new(options.top.unwrap_or(MAX_RANKED_ANOMALIES)),
            diagnoses: RefCell::default(),
            summary: PredictionSummary { kind: model.kind(), ..PredictionSummary::default() },
        })
    }

    /// Returns the index of `name` among the unknown names. Past their limit, all new names share one.
    #[cold]
    fn intern_unknown(&mut self, name: &str) -> usize {
        match self.unknown_names.get(name) {
            Some(symbol) => symbol.index(),
            None if self.unknown_name_bytes + name.len() >= MAX_UNKNOWN_NAME_BYTES => MAX_UNKNOWN_NAME_BYTES,
            None => {
                self.unknown_name_bytes += name.len();
                self.unknown_names.intern(name).index()
            }
        }
    }

    fn classify_word(&mut self, word: &[Symbol], line: u64) -> Result<()> {
        let mut score = self.scorer.as_mut().map(|scorer| scorer(word));
        let accepted = match self.model {
            Model::Dfa(dfa) => dfa.accepts(word),
            Model::Mealy(machine) => compute_outputs(machine, word, &mut self.outputs),
            Model::Moore(machine) => compute_outputs(machine, word, &mut self.outputs),
            Model::Stochastic(_) | Model::StochasticMealy(_) => false,
            Model::Detector(detector) => {
                if self.events.first().is_some_and(|event| event.time.is_some()) {
                    self.has_read_times = true;
                    let duration_score = detector.score_durations(word, &compute_durations(&self.events));
                    score = score.map(|score| score.max(duration_score));
                }
                score <= Some(Detector::THRESHOLD)
            }
        };
        let verdict = Classification {
            accepted,
            score,
            copies: 1,
            line,
            case: self.case.as_deref(),
            model: self.model,
            word,
            events: &self.events,
            diagnoses: &self.diagnoses,
            unknown_names: self.unknown_names.names(),
            outputs: &self.outputs,
        };
        let (summary, symbol_count) = (&mut self.summary, self.model.alphabet().len());
        summary.words += 1;
        summary.accepted += u64::from(accepted);
        summary.unknown_output_words += u64::from(self.outputs.contains(&None));
        // Without an early exit, this loop is vectorized.
        if word.iter().fold(false, |any, symbol| any | (symbol.index() >= symbol_count)) {
            summary.unknown_symbol_words += 1;
            let first = word.iter().find(|symbol| summary.unknown_symbol_words == 1 && symbol.index() >= symbol_count);
            let to_note = |&symbol| PredictNote::UnknownSymbol { name: verdict.get_name(symbol).to_owned(), line };
            summary.notes.extend(first.map(|symbol| to_note(symbol).into()));
        }
        if let Some(score) = score.filter(|_| self.options.top.is_some() || !accepted) {
            self.ranking.insert(word, &self.events, score, line, verdict.case);
        }
        if self.options.top.is_none() {
            (self.visit)(PredictionEvent::Verdict(&verdict))?;
        }
        if summary.kind == ModelKind::Detector
            && let Some(note) = self.drift.record(!accepted, line)
        {
            summary.drift = true;
            (self.visit)(PredictionEvent::Warning(&note))?;
        }
        Ok(())
    }

    fn classify_case(&mut self, case: OpenCase) -> Result<()> {
        let word: Vec<Symbol>;
        (word, self.events) = case.events.into_iter().unzip();
        (*case.name).clone_into(self.case.get_or_insert_default());
        self.classify_word(&word, self.events.iter().map(|event| event.line).min().unwrap_or(0))
    }

    fn classify_expired_cases(&mut self, is_input_idle: bool) -> Result<()> {
        while let Some(case) = self.open_cases.pop_expired(is_input_idle) {
            self.classify_case(case)?;
        }
        Ok(())
    }

    fn add_event(&mut self, case: &str, activity: Symbol, metadata: EventMetadata) -> Result<()> {
        self.open_cases.advance_watermark(metadata.with_inferred_unit().time);
        self.classify_expired_cases(false)?;
        self.open_cases.add_event(case, activity, metadata);
        while self.open_cases.is_over_limit()
            && let Some(case) = self.open_cases.pop_oldest()
        {
            if !std::mem::replace(&mut self.has_evicted_case, true) {
                let note = PredictNote::TooManyOpenEvents { line: metadata.line, limit: limits::MAX_OPEN_EVENTS };
                (self.visit)(PredictionEvent::Warning(&note))?;
            }
            self.classify_case(case)?;
        }
        Ok(())
    }

    pub(super) fn handle_idle_input(&mut self) -> Result<()> {
        self.classify_expired_cases(true)?;
        (self.visit)(PredictionEvent::Idle)
    }

    /// Ends the open cases, and reports the ranked words.
    fn finish(&mut self) -> Result<PredictionSummary> {
        while let Some(case) = self.open_cases.pop_oldest() {
            self.classify_case(case)?;
        }
        let (mut summary, detector) = (std::mem::take(&mut self.summary), <&Detector>::try_from(self.model).ok());
        if detector.is_some_and(|detector| detector.duration_tables().next().is_some()) && !self.has_read_times {
            summary.notes.extend(self.case.is_some().then(|| PredictNote::MissingTimes.into()));
        }
        for (word, ranked, events) in std::mem::take(&mut self.ranking).into_sorted() {
            let RankedWord { score, line, copies, .. } = ranked;
            let accepted = detector.is_some() && score <= Detector::THRESHOLD;
            if self.options.top.is_some() {
                (self.visit)(PredictionEvent::Verdict(&Classification {
                    accepted,
                    score: Some(score),
                    copies,
                    line,
                    case: ranked.case.as_deref(),
                    model: self.model,
                    word: &word,
                    events: &events,
                    diagnoses: &self.diagnoses,
                    unknown_names: self.unknown_names.names(),
                    outputs: &[],
                }))?;
            }
            summary.ranked.extend((detector.is_some() && !accepted).then_some(ranked));
        }
        summary.ranked.truncate(MAX_RANKED_ANOMALIES);
        Ok(summary)
    }
}

/// Replaces `outputs` with those of `word`, which are unknown from the first symbol that `machine` lacks. Returns
/// false, since a machine with outputs accepts nothing.
fn compute_outputs<K: Kind>(machine: &Machine<K>, word: &[Symbol], outputs: &mut Vec<Option<Symbol>>) -> bool {
    let known = &word[..word.iter().take_while(|symbol| symbol.index() < machine.alphabet().len()).count()];
    let steps = machine.borrowed().run(StateId::INITIAL, known);
    outputs.clear();
    if K::ON_EDGES {
        outputs.extend(steps.map(Output::symbol));
        outputs.resize(word.len(), None);
    } else {
        outputs.push(steps.last().unwrap_or(machine.outputs()[0]).symbol().filter(|_| known.len() == word.len()));
    }
    false
}

struct PredictorSink<'p, 'm, 'v> {
    predictor: &'p RefCell<Predictor<'m, 'v>>,
    alphabet: &'p Alphabet,
}

impl WordSink for PredictorSink<'_, '_, '_> {
    fn symbol(&mut self, name: &str) -> Symbol {
        let intern = || Symbol::new(self.alphabet.len() + self.predictor.borrow_mut().intern_unknown(name));
        self.alphabet.symbol(name).unwrap_or_else(intern)
    }

    fn word(&mut self, word: &[Symbol], _: Option<bool>, line: u64) -> Result<()> {
        self.predictor.borrow_mut().classify_word(word, line)
    }
}

impl Sink for PredictorSink<'_, '_, '_> {
    fn case(&mut self, name: &str) {
        name.clone_into(self.predictor.borrow_mut().case.get_or_insert_default());
    }

    fn event_mode(&self) -> EventMode {
        match &*self.predictor.borrow() {
            Predictor { options: PredictOptions { case_timeout: Some(_), .. }, .. } => EventMode::Stream,
            Predictor { model: Model::Detector(_), .. } => EventMode::TimedTraces,
            _ => EventMode::Traces,
        }
    }

    fn set_event_metadata(&mut self, events: &[EventMetadata]) {
        events.clone_into(&mut self.predictor.borrow_mut().events);
    }

    fn stream_event(&mut self, case: &str, activity: Symbol, metadata: EventMetadata) -> Result<()> {
        self.predictor.borrow_mut().add_event(case, activity, metadata.with_inferred_unit())
    }
}
