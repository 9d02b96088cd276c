//! The count view: events that are missing or too frequent, whatever their order.

use serde::{Deserialize, Serialize};

use super::rarity::Rarity;
use crate::automaton::EstimateError;
use crate::{Error, Result, Symbol};

/// A count that already varies is likely to take a new value, so it gets this many pseudo-counts for one.
const DIVERSITY_WEIGHT: f64 = 20.0;

/// Counts up to this have a bin each. Larger ones have a bin for each factor of √2.
const MAX_EXACT_COUNT: u32 = 12;

/// The surprise of each doubling of a count above its observed range, or each halving below it.
const BITS_PER_DOUBLING: f64 = 3.0;

/// Returns the histogram bin of `count`.
#[inline]
pub fn get_bin(count: u32) -> usize {
    match count {
        0..=MAX_EXACT_COUNT => count as usize,
        _ => MAX_EXACT_COUNT as usize + 1 + (2.0 * (f64::from(count) / f64::from(MAX_EXACT_COUNT)).log2()) as usize,
    }
}

/// How often events occur in normal traces, as the model file has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountRules {
    /// The length of the longest trace.
    #[serde(rename = "longest")]
    pub max_length: u32,
    /// By symbol.
    pub events: Vec<CountDistribution>,
    /// The linear invariants.
    #[serde(rename = "balances")]
    pub invariants: Vec<Invariant>,
}

/// The distribution of one event's count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CountDistribution {
    /// The number of traces in each [bin](get_bin).
    #[serde(rename = "levels")]
    pub histogram: Vec<u32>,
    /// The minimum and maximum count in a trace that has the event.
    pub range: [u32; 2],
    /// The distribution given the most informative other event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub given: Option<ConditionalCounts>,
}

/// The histograms of one event's count, given that of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConditionalCounts {
    /// The other event.
    pub event: u32,
    /// A histogram for each of its bins.
    #[serde(rename = "levels")]
    pub histograms: Vec<Vec<u32>>,
}

/// A weighted sum of counts that is the same in nearly every trace, such as opens minus closes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Invariant {
    /// Events and their coefficients.
    pub terms: Vec<(u32, i16)>,
    /// The constant.
    pub total: i64,
    /// The number of traces that confirm it, and the number that violate it.
    pub traces: [u32; 2],
}

impl Invariant {
    /// Returns the weighted sum of the counts that `get_count` gives.
    #[inline]
    pub fn evaluate(&self, get_count: impl Fn(u32) -> u32) -> i64 {
        let products = self.terms.iter().map(|&(event, factor)| i64::from(factor) * i64::from(get_count(event)));
        products.fold(0, i64::saturating_add)
    }
}

/// The count of each event in one trace.
#[derive(Clone, Debug, Default)]
pub struct EventCounter {
    counts: Vec<u32>,
    present_events: Vec<u32>,
}

impl EventCounter {
    /// Counts the events of `word` that are below `event_count`, in time proportional to its length.
    #[inline]
    pub fn count_word(&mut self, word: &[Symbol], event_count: usize) -> &Self {
        self.present_events.drain(..).for_each(|event| self.counts[event as usize] = 0);
        self.counts.resize(event_count, 0);
        for event in word.iter().map(|event| event.index()).filter(|&event| event < event_count) {
            if self.counts[event] == 0 {
                self.present_events.push(event as u32);
            }
            self.counts[event] += 1;
        }
        self
    }

    /// Returns the count of `event`.
    #[inline]
    pub fn get(&self, event: u32) -> u32 {
        self.counts[event as usize]
    }

    /// Returns the events that occur, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.present_events.iter().map(|&event| (event, self.get(event)))
    }
}

/// An event that a trace has too seldom or too often.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Miscount {
    /// The event.
    pub event: Symbol,
    /// Its count in the trace.
    pub found: u32,
    /// Its usual count, given the others.
    pub expected: u32,
    /// The other events that determine the usual count, with their counts in the trace.
    pub given: Vec<(Symbol, u32)>,
}

impl Miscount {
    pub(super) fn new(counter: &EventCounter, event: u32, expected: u32, given: impl Iterator<Item = u32>) -> Self {
        let given =
            given.filter(|&other| other != event).map(|other| (Symbol::new(other as usize), counter.get(other)));
        Miscount { event: Symbol::new(event as usize), found: counter.get(event), expected, given: given.collect() }
    }
}

/// One test of a trace's counts.
#[derive(Clone, Copy)]
pub(super) enum CountRule<'r> {
    /// The event's histogram, from the bin `first_bin` on.
    Marginal {
        event: u32,
        first_bin: usize,
    },
    Conditional {
        event: u32,
        given: &'r ConditionalCounts,
    },
    Invariant(&'r Invariant),
}

#[derive(Clone, Debug)]
struct EventRarities {
    presence: Rarity,
    /// From bin 1 on.
    positive_count: Rarity,
    /// By bin of the other event, if a trace had that bin.
    conditional: Vec<Option<Rarity>>,
}

/// Measures the surprise of a trace's counts under [`CountRules`].
#[derive(Clone, Debug)]
pub struct CountModel {
    rules: CountRules,
    rarities: Vec<EventRarities>,
    /// The events whose absence can be surprising.
    required_events: Vec<u32>,
}

impl CountModel {
    /// Compiles `rules` for traces over `event_count` events.
    ///
    /// # Errors
    ///
    /// [`EstimateError::InvalidView`] if a rule names an event that does not exist.
    pub fn new(rules: CountRules, event_count: usize) -> Result<Self> {
        let conditions = rules.events.iter().filter_map(|event| Some(event.given.as_ref()?.event));
        let mut events = conditions.chain(rules.invariants.iter().flat_map(|rule| &rule.terms).map(|term| term.0));
        if rules.events.len() != event_count || events.any(|event| event as usize >= event_count) {
            return Err(Error::input(EstimateError::InvalidView { key: "rules" }));
        }
        let rarity = |counts: &[u32]| Rarity::new(counts, DIVERSITY_WEIGHT);
        let compute_rarities = |event: &CountDistribution| {
            let (&absent, positive) = event.histogram.split_first().unwrap_or((&0, &[]));
            let histograms = event.given.iter().flat_map(|given| &given.histograms);
            EventRarities {
                presence: rarity(&[absent, positive.iter().copied().fold(0, u32::saturating_add)]),
                positive_count: rarity(positive),
                conditional: histograms.map(|counts| (!counts.is_empty()).then(|| rarity(counts))).collect(),
            }
        };
        let rarities: Vec<_> = rules.events.iter().map(compute_rarities).collect();
        let is_required = |event: &EventRarities| event.presence.get_bits(0) > 0.0 || !event.conditional.is_empty();
        let required_events = (0..).zip(&rarities).filter(|entry| is_required(entry.1)).map(|entry| entry.0).collect();
        Ok(CountModel { rules, rarities, required_events })
    }

    /// Calls `visit` with each rule that the trace in `counter` may violate, and its surprise in bits.
    #[inline]
    pub(super) fn for_each_rule<'r>(&'r self, counter: &EventCounter, mut visit: impl FnMut(CountRule<'r>, f64)) {
        let length: f64 = counter.iter().map(|(_, count)| f64::from(count)).sum();
        let absent_events = self.required_events.iter().filter(|&&event| counter.get(event) == 0);
        for &event in counter.present_events.iter().chain(absent_events) {
            let (distribution, rarities) = (&self.rules.events[event as usize], &self.rarities[event as usize]);
            let (count, bin) = (f64::from(counter.get(event)), get_bin(counter.get(event)));
            visit(CountRule::Marginal { event, first_bin: 0 }, rarities.presence.get_bits(bin.min(1)));
            let conditional = distribution.given.as_ref().and_then(|given| {
                Some((given, rarities.conditional.get(get_bin(counter.get(given.event)))?.as_ref()?))
            });
            if let Some((given, rarity)) = conditional {
                visit(CountRule::Conditional { event, given }, rarity.get_bits(bin));
            }
            let [min, max] = distribution.range.map(f64::from);
            if count > 0.0 && max > 0.0 {
                // A long run may have more of every event, but a burst of one event is a fault.
                let max_length = f64::from(self.rules.max_length.max(1));
                let max = if length - count > max_length { max * length / max_length } else { max };
                let doublings = if count > max || count < min { (count / max).max(min / count).log2() } else { 0.0 };
                if conditional.is_none() || doublings > 0.0 {
                    let bits = rarities.positive_count.get_bits(bin - 1) + BITS_PER_DOUBLING * doublings;
                    visit(CountRule::Marginal { event, first_bin: 1 }, bits);
                }
            }
        }
        for invariant in &self.rules.invariants {
            if invariant.evaluate(|event| counter.get(event)) != invariant.total {
                visit(CountRule::Invariant(invariant), Rarity::new(&invariant.traces, DIVERSITY_WEIGHT).get_bits(1));
            }
        }
    }

    /// Returns the highest surprise of any rule.
    #[inline]
    pub fn measure(&self, counter: &EventCounter) -> f64 {
        let mut worst = 0.0;
        self.for_each_rule(counter, |_, bits| worst = bits.max(worst));
        worst
    }

    /// Returns the count that would satisfy `rule`, if there is one.
    pub(super) fn explain_rule(&self, rule: CountRule<'_>, counter: &EventCounter) -> Option<Miscount> {
        let (event, histogram, first_bin, given) = match rule {
            CountRule::Marginal { event, first_bin } => {
                (event, &self.rules.events[event as usize].histogram, first_bin, None)
            }
            CountRule::Conditional { event, given } => {
                (event, &given.histograms[get_bin(counter.get(given.event))], 0, Some(given.event))
            }
            CountRule::Invariant(invariant) => {
                let deficit = invariant.total.checked_sub(invariant.evaluate(|event| counter.get(event)))?;
                return invariant.terms.iter().find_map(|&(event, factor)| {
                    let change = deficit.checked_div(factor.into()).filter(|c| c * i64::from(factor) == deficit)?;
                    let expected = change.checked_add(counter.get(event).into())?.try_into().ok()?;
                    Some(Miscount::new(counter, event, expected, invariant.terms.iter().map(|term| term.0)))
                });
            }
        };
        let mode = histogram.iter().enumerate().skip(first_bin).rev().max_by_key(|entry| entry.1)?.0 as u32;
        let bin_center = |excess: u32| f64::from(MAX_EXACT_COUNT) * ((f64::from(excess) - 0.5) / 2.0).exp2();
        let expected = if mode <= MAX_EXACT_COUNT { mode } else { bin_center(mode - MAX_EXACT_COUNT) as u32 };
        Some(Miscount::new(counter, event, expected, given.into_iter()))
    }
}
