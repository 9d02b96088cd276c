//! Compares two event logs by the frequency and the duration of each transition of their joint automaton.

mod statistics;
mod tally;

use std::collections::{BTreeMap, BTreeSet};

use dfalearn_core::automaton::{DurationKind, Frequencies, format_seconds};
use dfalearn_core::message::{format_count, quote};
use dfalearn_core::sample::{Conflicts, SampleBuilder};
use dfalearn_core::{Alphabet, Control, Error, Guarantee, Model, ModelKind, Result, Sample, StateId, Symbol};
use dfalearn_io::render::{DifferenceDrawing, Direction, Highlight};
use dfalearn_io::{Input, SampleOptions, generalize_new_activities, parse_any_sample};
use serde::Serialize;
use serde_json::{Value, json};

use crate::passive::SearchOptions;
use statistics::{compare_fractions, compare_ranks};
use tally::{Case, DURATION_KINDS, Outcome, Tally};

/// The probability that two logs of the same process have any change.
const FALSE_ALARM_RATE: f64 = 0.05;

/// What changed in a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The fraction of the visits to its source that take it.
    Frequency,
    /// The median number of seconds since the previous event.
    Delay,
    /// The median number of seconds from the event's start to its end.
    Span,
}

/// A difference between two logs that is statistically significant.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// The source of the transition, as the drawing numbers it.
    pub state: usize,
    /// The most frequent event into `state`, or `None` if most of its visits are the start of a case.
    pub after: Option<String>,
    /// The event of the transition, or `None` for the end of a case.
    pub event: Option<String>,
    /// The unit of `first` and `second`.
    pub measure: Measure,
    /// The value in the first log.
    pub first: f64,
    /// The value in the second log.
    pub second: f64,
    /// A chi-squared statistic with one degree of freedom.
    pub statistic: f64,
}

impl Change {
    fn format_values(&self) -> String {
        let [first, second] = [self.first, self.second].map(|value| match self.measure {
            Measure::Frequency => format!("{:.1}%", 100.0 * value),
            _ => format_seconds(value),
        });
        format!("{first} → {second}")
    }
}

/// The changes between two logs, such as those of two weeks or two versions.
///
/// ```
/// use dfalearn::diff::LogComparison;
/// use dfalearn::{Control, Sample};
///
/// let before = Sample::from_texts(["ab", "ab", "ab", "ac"].repeat(50), [])?;
/// let after = Sample::from_texts(["ab", "ac", "ac", "ac"].repeat(50), [])?;
/// let comparison = LogComparison::new([&before, &after], 10, &Control::new())?;
/// assert_eq!((comparison.changes[0].first, comparison.changes[0].second), (0.75, 0.25));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogComparison {
    /// The largest changes, by decreasing statistic.
    pub changes: Vec<Change>,
    /// The number of significant changes, of which `changes` may list only some.
    pub change_count: usize,
    /// The number of cases in each log.
    pub case_counts: [u64; 2],
    /// The stochastic model of both logs together.
    model: Model,
}

impl LogComparison {
    /// Reads two logs, the second with the templates and the case key of the first, and compares them as [`Self::new`].
    ///
    /// # Errors
    ///
    /// As [`parse_any_sample`] and [`Self::new`].
    pub fn read(inputs: [Input<'_>; 2], options: &SampleOptions, count: usize, control: &Control) -> Result<Self> {
        let [first, second] = inputs;
        let mut options = SampleOptions { conflicts: Conflicts::Majority, for_scoring: true, ..options.clone() };
        // A detector's sample keeps the durations.
        let first = parse_any_sample(first, Some(ModelKind::Detector), &options, control)?;
        options.split_like = Some(first.alphabet().clone());
        let second = parse_any_sample(second, Some(ModelKind::Detector), &options, control)?;
        let second_names = generalize_new_activities(second.alphabet(), &options)?;
        Self::compare([first.labelled()?, second.labelled()?], &second_names, count, control)
    }

    /// Compares all the cases of two `logs`, whatever their labels, and keeps the `count` largest changes.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if together they exceed the [limits](crate::limits), and [`Error::Stopped`] if `control` stops it.
    pub fn new(logs: [&Sample; 2], count: usize, control: &Control) -> Result<Self> {
        Self::compare(logs, logs[1].alphabet().names(), count, control)
    }

    /// `second_names` has a name for each symbol of the second log, and may repeat one.
    fn compare(logs: [&Sample; 2], second_names: &[String], count: usize, control: &Control) -> Result<Self> {
        let alphabet = logs[0].alphabet().union(&Alphabet::of_outputs(BTreeSet::from_iter(second_names))?)?;
        let cases =
            [list_cases(logs[0], logs[0].alphabet().names(), &alphabet), list_cases(logs[1], second_names, &alphabet)];
        let mut builder = SampleBuilder::over(&alphabet).with_control(control);
        for case in cases.iter().flatten() {
            (0..case.count).try_for_each(|_| builder.push(&case.events, true))?;
        }
        // With no effort there are no hidden states. The learner cannot tell the logs apart, so it does not bias the tests.
        let search = SearchOptions { effort: 0.0, ..SearchOptions::default() };
        let learned = dfalearn_anomaly::learn_stochastic(&builder.build()?, &search, control)?;
        if let Guarantee::Incomplete(stop) = learned.report.guarantee {
            return Err(Error::Stopped(stop));
        }
        let (automaton, mut tally) = (learned.model.frequencies(), Tally::default());
        for (side, cases) in cases.iter().enumerate() {
            cases.iter().try_for_each(|case| control.check().map(|()| tally.add_case(automaton, side, case)))?;
        }
        let mut changes = find_changes(automaton, tally);
        let change_count = changes.len();
        changes.truncate(count);
        let case_counts = cases.map(|cases| cases.iter().map(|case| case.count).sum());
        Ok(LogComparison { changes, change_count, case_counts, model: learned.model.into() })
    }

    /// Returns a JSON object with the keys `cases`, `change_count` and `changes`.
    pub fn to_json(&self) -> Value {
        json!({"cases": self.case_counts, "change_count": self.change_count, "changes": self.changes})
    }

    /// Returns the changes as text, with the two logs called `names`.
    pub fn describe(&self, names: [&str; 2]) -> String {
        let [first, second] =
            [0, 1].map(|side| format!("{} ({})", names[side], format_count(self.case_counts[side], "case")));
        let mut text = match self.change_count {
            0 => format!("No significant change from {first} to {second}."),
            count => format!(
                "{} from {first} to {second}, the clearest first:",
                format_count(count as u64, "significant change")
            ),
        };
        for change @ Change { state, after, event, measure, .. } in &self.changes {
            let position = after.as_deref().map_or("at the start".to_owned(), |name| format!("after {}", quote(name)));
            let event = event.as_deref().map_or("The end".to_owned(), quote);
            let measure = match measure {
                Measure::Frequency => "frequency",
                Measure::Delay => "median delay",
                Measure::Span => "median span",
            };
            text += &format!("\n  {event} {position} (state {state}): {measure} {}", change.format_values());
        }
        if self.change_count > self.changes.len() {
            text += &format!("\n  … {} more", self.change_count - self.changes.len());
        }
        text
    }

    /// Returns the joint automaton with [`Self::changes`] in colour, and with the two logs called `names`.
    pub fn draw(&self, names: [&str; 2]) -> DifferenceDrawing {
        let highlights = self.changes.iter().map(|change| Highlight {
            state: StateId::new(change.state),
            symbol: change.event.as_ref().and_then(|name| self.model.alphabet().symbol(name)),
            note: Some(format!("{}{}", if change.event.is_none() { "end " } else { "" }, change.format_values())),
            direction: if change.second > change.first { Direction::Increase } else { Direction::Decrease },
        });
        let [first, second] = names.map(quote);
        let legend = match self.change_count {
            0 => format!("No significant change from {first} to {second}."),
            _ => format!("From {first} to {second}. Red: more often or slower. Blue: less often or quicker."),
        };
        DifferenceDrawing::new(
            self.model.clone(),
            highlights.collect(),
            vec![legend, "Counts are of both logs.".to_owned()],
        )
    }
}

/// Returns the cases of `log`, whose symbols have `names`, over `alphabet`.
fn list_cases<'a>(log: &'a Sample, names: &[String], alphabet: &Alphabet) -> Vec<Case<'a>> {
    let symbols = Vec::from_iter(names.iter().map(|name| alphabet.symbol_or_unknown(name)));
    let translate = |word: &[Symbol]| word.iter().map(|symbol| symbols[symbol.index()]).collect();
    if log.timed_traces().is_empty() {
        let examples = log.examples().chain(log.minority_examples().iter().cloned());
        return examples
            .map(|it| Case { events: translate(&it.word), durations: &[], count: it.count.into() })
            .collect();
    }
    log.timed_traces()
        .iter()
        .map(|it| Case { events: translate(&it.word), durations: &it.durations, count: 1 })
        .collect()
}

/// Returns the significant changes in `tally`, by decreasing statistic.
fn find_changes(automaton: &Frequencies, tally: Tally) -> Vec<Change> {
    let mut tests: Vec<(Outcome, Measure, [f64; 2], f64)> = Vec::new();
    for (&outcome, sums) in &tally.outcomes {
        let visits = &tally.visits[&outcome.0];
        if !visits.counts.contains(&0) && sums.counts != visits.counts {
            let fractions = [0, 1].map(|side| sums.counts[side] as f64 / visits.counts[side] as f64);
            tests.push((outcome, Measure::Frequency, fractions, compare_fractions(sums, visits)));
        }
    }
    for (kind, durations) in DURATION_KINDS.into_iter().zip(tally.durations) {
        for (outcome, mut samples) in durations.into_iter().filter(|(_, samples)| !samples.iter().any(Vec::is_empty)) {
            samples.iter_mut().for_each(|sample| sample.sort_by(f32::total_cmp));
            let medians = samples.each_ref().map(|sample| f64::from(sample[sample.len() / 2]));
            let measure = if kind == DurationKind::Delay { Measure::Delay } else { Measure::Span };
            tests.push((outcome, measure, medians, compare_ranks(&samples)));
        }
    }
    // The Bonferroni correction, with exp(-x / 2) as a bound on the tail of the chi-squared distribution.
    let threshold = 2.0 * (tests.len() as f64 / FALSE_ALARM_RATE).ln();
    tests.retain(|&(_, _, [first, second], statistic)| statistic > threshold && first != second);
    tests.sort_by(|left, right| right.3.total_cmp(&left.3));

    let mut entry_counts = BTreeMap::from([((StateId::INITIAL, None), automaton.words())]);
    for (&(source, event), sums) in &tally.outcomes {
        if let Some(target) = event.and_then(|event| automaton.next(source, event)) {
            *entry_counts.entry((target, event)).or_default() += sums.counts[0] + sums.counts[1];
        }
    }
    let get_name = |event: Symbol| automaton.alphabet().name(event).to_owned();
    let to_change = |((state, event), measure, [first, second], statistic): (Outcome, _, [f64; 2], _)| {
        let entries = entry_counts.range((state, None)..).take_while(|(key, _)| key.0 == state);
        let after = entries.max_by_key(|entry| entry.1).and_then(|(key, _)| key.1).map(get_name);
        Change { state: state.index(), after, event: event.map(get_name), measure, first, second, statistic }
    };
    tests.into_iter().map(to_change).collect()
}
