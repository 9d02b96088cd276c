//! The explanation of a trace's score, as values, text and JSON.

use serde::Serialize;
use serde_json::{Map, Value};

use super::counts::{EventCounter, Miscount};
use super::durations::{DurationDeviation, DurationKind, EventDurations, format_seconds};
use super::order::OrderModel;
use super::{Detector, Edit, NOISE_FLOOR, ViewKind};
use crate::message::{format_count, quote};
use crate::{Alphabet, Symbol};

/// The most findings, expected events or edits that the text lists.
const MAX_LISTED: usize = 3;

/// A step at which a trace leaves the usual order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deviation {
    /// The index of the event, or the trace's length if it ends too early.
    pub at: usize,
    /// The surprise of the step.
    pub bits: f64,
    /// The usual events there, the most frequent first. `None` is the end.
    pub expected: Vec<Option<Symbol>>,
}

/// Why a trace has its score. Each list has only what raises an alarm.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The higher of [`Detector::score`] and [`Detector::score_durations`].
    pub score: f64,
    /// The steps that are out of order or have a new event, by index.
    pub deviations: Vec<Deviation>,
    /// The unusual counts.
    pub miscounts: Vec<Miscount>,
    /// The unusual durations, the worst first.
    pub durations: Vec<DurationDeviation>,
    /// Whether the average surprise of its steps raises an alarm.
    pub odd_throughout: bool,
    /// A few edits that make its events normal. `None` if `odd_throughout`, or if the search reached its
    /// [limit](crate::limits::MAX_REPAIR_STEPS).
    pub edits: Option<Vec<Edit>>,
    /// The source line of each event, for the text and the JSON to cite. It is empty unless the caller sets it.
    pub lines: Vec<u64>,
}

impl Detector {
    /// Explains the score of a trace's events, and searches for a repair.
    pub fn diagnose(&self, word: &[Symbol]) -> Diagnosis {
        let diagnosis = Diagnosis { score: self.score(word), ..self.find_violations(word) };
        let edits = match diagnosis.is_normal() {
            true => Some(Vec::new()),
            false if diagnosis.odd_throughout => None,
            false => self.find_repair(word),
        };
        Diagnosis { edits, ..diagnosis }
    }

    /// Adds what is unusual about `durations` to the `diagnosis` of `word`.
    pub fn diagnose_durations(&self, word: &[Symbol], durations: &[EventDurations], diagnosis: &mut Diagnosis) {
        diagnosis.score = diagnosis.score.max(self.score_durations(word, durations));
        for (kind, table) in self.duration_tables() {
            table.for_each_deviation(kind, &self.order, (word, durations), |deviation| {
                diagnosis.durations.extend((deviation.spreads > self.get_threshold(kind.into())).then_some(deviation));
            });
        }
        diagnosis.durations.sort_by(|left, right| right.spreads.total_cmp(&left.spreads));
    }

    /// Returns a diagnosis without its score and edits.
    pub(super) fn find_violations(&self, word: &[Symbol]) -> Diagnosis {
        let mut deviations = Vec::new();
        let mut add_deviations = |model: &OrderModel, view: ViewKind| {
            let (threshold, mut follows_deviation) = (self.get_threshold(view), false);
            model.for_each_step(word, |step| {
                let event = word.get(step.index..=step.index).filter(|_| view == ViewKind::Order);
                let is_new = event.is_some_and(|event| self.find_new_event(event).is_some());
                let is_surprising = step.surprise.value > threshold;
                // One fault often makes the next step surprising too.
                if is_new || (is_surprising && !follows_deviation) {
                    let expected = model.list_outcomes(step.state, NOISE_FLOOR);
                    deviations.push(Deviation { at: step.index, bits: step.surprise.value, expected });
                }
                follows_deviation = is_new || is_surprising;
            });
        };
        // A projection predicts the expected event more precisely, so it takes precedence at the same index.
        self.projections.iter().for_each(|model| add_deviations(model, ViewKind::Projections));
        add_deviations(&self.order, ViewKind::Order);
        deviations.sort_by_key(|deviation| deviation.at);
        deviations.dedup_by_key(|deviation| deviation.at);
        let has_average = self.parameters.thresholds.contains_key(&ViewKind::Average);
        let odd_throughout = has_average && self.order.measure(word).1 > self.get_threshold(ViewKind::Average);
        Diagnosis { deviations, miscounts: self.find_miscounts(word), odd_throughout, ..Diagnosis::default() }
    }

    fn find_miscounts(&self, word: &[Symbol]) -> Vec<Miscount> {
        let (mut counter, mut rules) = (EventCounter::default(), Vec::new());
        let (counter, threshold) =
            (counter.count_word(word, self.alphabet().len()), self.get_threshold(ViewKind::Count));
        self.counts.for_each_rule(counter, |rule, bits| rules.extend((bits > threshold).then_some((bits, rule))));
        rules.sort_by(|left, right| right.0.total_cmp(&left.0));
        let mut candidates = Vec::from_iter(rules.iter().filter_map(|rule| self.counts.explain_rule(rule.1, counter)));
        let (distance, nearest) = self.neighbors.find_nearest(counter);
        if distance > self.get_threshold(ViewKind::Neighbors) {
            candidates.extend(self.neighbors.list_differences(counter, &self.parameters.neighbors[nearest]));
        }
        let mut miscounts: Vec<Miscount> = Vec::new();
        for new in candidates {
            // Two counts that disagree with each other are one fault.
            let overlaps =
                |old: &Miscount| old.event == new.event || new.given.iter().any(|given| given.0 == old.event);
            if !miscounts.iter().any(overlaps) {
                miscounts.push(new);
            }
        }
        miscounts
    }
}

/// An event of a trace in JSON, with the keys of a finding about it.
#[derive(Serialize)]
struct LocatedJson<'a> {
    /// The position, from 1.
    at: usize,
    event: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(flatten)]
    finding: FindingJson<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FindingJson<'a> {
    Deviation { expected: Vec<Option<&'a str>>, bits: f64 },
    Duration { kind: DurationKind, seconds: f64, median: f64, spreads: f64 },
    Edit { edit: &'static str },
}

#[derive(Serialize)]
struct MiscountJson<'a> {
    event: &'a str,
    found: u32,
    expected: u32,
    given: Map<String, Value>,
}

#[derive(Serialize)]
struct DiagnosisJson<'a> {
    score: f64,
    deviations: Vec<LocatedJson<'a>>,
    miscounts: Vec<MiscountJson<'a>>,
    durations: Vec<LocatedJson<'a>>,
    odd_throughout: bool,
    edits: Option<Vec<LocatedJson<'a>>>,
}

impl Diagnosis {
    /// Returns true if the trace raises no alarm.
    pub fn is_normal(&self) -> bool {
        self.score <= Detector::THRESHOLD
    }

    /// Returns the line of the event at `index`, or of the last event if `index` is the end.
    fn get_line(&self, index: usize) -> Option<u64> {
        self.lines.get(index).or(self.lines.last()).copied()
    }

    /// Returns a JSON object, given the detector's `alphabet` and the names of the trace's `events`.
    pub fn to_json(&self, alphabet: &Alphabet, events: &[&str]) -> Value {
        let locate = |index: usize, finding| LocatedJson {
            at: index + 1,
            event: events.get(index).copied(),
            line: self.get_line(index),
            finding,
        };
        let deviations = self.deviations.iter().map(|Deviation { at, bits, expected }| {
            let expected = expected.iter().map(|event| event.map(|event| alphabet.name(event))).collect();
            locate(*at, FindingJson::Deviation { expected, bits: *bits })
        });
        let miscounts = self.miscounts.iter().map(|&Miscount { event, found, expected, ref given }| {
            let given = given.iter().map(|&(other, count)| (alphabet.name(other).to_owned(), count.into())).collect();
            MiscountJson { event: alphabet.name(event), found, expected, given }
        });
        let durations = self.durations.iter().map(|&DurationDeviation { at, kind, seconds, median, spreads }| {
            locate(at, FindingJson::Duration { kind, seconds, median, spreads })
        });
        let convert_edit = |edit: &Edit| {
            let (name, event) = match *edit {
                Edit::Insert(_, event) => ("insert", alphabet.name(event)),
                Edit::Replace(_, event) => ("replace", alphabet.name(event)),
                Edit::Delete(index) => ("delete", events[index]),
                Edit::Swap(index) => ("swap", events[index]),
            };
            LocatedJson { event: Some(event), ..locate(edit.index(), FindingJson::Edit { edit: name }) }
        };
        serde_json::json!(DiagnosisJson {
            score: self.score,
            deviations: deviations.collect(),
            miscounts: miscounts.collect(),
            durations: durations.collect(),
            odd_throughout: self.odd_throughout,
            edits: self.edits.as_ref().map(|edits| edits.iter().map(convert_edit).collect()),
        })
    }

    /// Returns one line of text with the first finding of each kind. The arguments are those of [`Self::to_json`].
    pub fn describe(&self, alphabet: &Alphabet, events: &[&str]) -> String {
        let name = |event: Symbol| quote(alphabet.name(event));
        let cite = |index| self.get_line(index).map_or(String::new(), |line| format!(" (line {line})"));
        let mut parts = Vec::from_iter(self.odd_throughout.then(|| "its order is unusual throughout".to_owned()));
        let is_new = |index: usize| events.get(index).is_some_and(|event| alphabet.symbol(event).is_none());
        if let Some(Deviation { at, expected, .. }) = self.deviations.first() {
            let expected = expected.iter().take(MAX_LISTED).map(|event| event.map_or("the end".to_owned(), name));
            let found = match events.get(*at) {
                Some(event) => format!("event {}{} is {}", at + 1, cite(*at), quote(event)),
                None => format!("it ends after {}{}", format_count(*at as u64, "event"), cite(*at)),
            };
            parts.push(match is_new(*at) {
                true => format!("{found}, which was never seen"),
                false => format!("{found}, where {} was expected", Vec::from_iter(expected).join(" or ")),
            });
        } else if let Some(Miscount { event, found, expected, given }) = self.miscounts.first() {
            let given = Vec::from_iter(given.iter().map(|&(other, count)| format!("{count} of {}", name(other))));
            let condition = if given.is_empty() { String::new() } else { format!(" with {}", given.join(" and ")) };
            let last_line =
                events.iter().rposition(|&other| other == alphabet.name(*event)).map_or(String::new(), cite);
            parts.push(format!("it has {found} of {}{last_line}, where {expected} is usual{condition}", name(*event)));
        }
        if let Some(&DurationDeviation { at, kind, seconds, median, .. }) = self.durations.first() {
            let speed = if seconds > median { "slow" } else { "quick" };
            let verb = if kind == DurationKind::Delay { "came after" } else { "took" };
            let (event, seconds, median) = (quote(events[at]), format_seconds(seconds), format_seconds(median));
            let position = format!("event {}{}", at + 1, cite(at));
            parts.push(format!("{position} is too {speed}: {event} {verb} {seconds}, where {median} is usual"));
        }
        let describe_edit = |edit: &Edit| match *edit {
            Edit::Insert(index, event) if index == events.len() => format!("add {} at the end", name(event)),
            Edit::Insert(index, event) => format!("insert {} before event {}", name(event), index + 1),
            Edit::Delete(index) => format!("delete event {} ({})", index + 1, quote(events[index])),
            Edit::Replace(index, event) => format!("replace event {} with {}", index + 1, name(event)),
            Edit::Swap(index) => format!("swap events {} and {}", index + 1, index + 2),
        };
        parts.extend(match self.edits.as_deref() {
            None if self.odd_throughout => None,
            None => Some("no short repair was found".to_owned()),
            Some([]) => parts.is_empty().then(|| "nothing unusual".to_owned()),
            Some(edits) if edits.len() > MAX_LISTED => Some(format!("{} edits repair it", edits.len())),
            Some(edits) => {
                let list = Vec::from_iter(edits.iter().map(describe_edit)).join(", ");
                Some(format!("{}: {list}", format_count(edits.len() as u64, "edit")))
            }
        });
        parts.join("; ")
    }
}
