//! Finds sets of events whose order among themselves may be strict, although other events interleave with them.

use std::cmp::Reverse;

use super::corpus::{Corpus, MAX_SAMPLED_EVENTS};
use crate::stochastic::Topology;
use dfalearn_core::Symbol;

/// Relations are searched among this many events.
pub(super) const MAX_RELATED_EVENTS: usize = 128;

/// An estimate needs this many observations.
pub(super) const MIN_OBSERVATIONS: f64 = 16.0;

/// A relation may fail in this fraction of its observations.
pub(super) const MAX_EXCEPTION_FRACTION: f64 = 0.01;

/// Two sets of events are one thread if this fraction of their observations shows dependence: by
/// [`Relations::compare_distances`], or by [`Relations::compare_orders`], which also holds when threads run in bursts.
const MIN_DEPENDENCES: [f64; 2] = [0.05, 0.4];

/// The sorted events of a projection, and the topology of its automaton unless that is to be searched.
pub(super) type Candidate = (Vec<Symbol>, Option<Topology>);

/// Counts of the occurrences of one event, in relation to another.
#[derive(Clone, Copy, Default)]
struct PairCounts {
    /// Those directly after the other.
    adjacent: f32,
    /// Those two positions after the other.
    one_apart: f32,
    /// Those that repeat it, with the other in between.
    separated: f32,
    /// Those after which it has occurred more often than the other.
    ahead: f32,
}

pub(super) struct Relations {
    /// The most frequent first. The other fields are indexed like this one.
    events: Vec<Symbol>,
    occurrences: Vec<f64>,
    /// The occurrences that are not the first in their trace.
    repeats: Vec<f64>,
    pairs: Vec<Vec<PairCounts>>,
    /// The occurrences below which a violation would hardly be surprising enough to raise an alarm.
    min_occurrences: f64,
}

impl Relations {
    /// Counts a subsample of the corpus's words, each as often as `weights` says.
    pub(super) fn new(corpus: &Corpus<'_>, weights: &[u32], min_bits: f64) -> Self {
        let mut totals = vec![0; corpus.sample.alphabet().len()];
        corpus.words.iter().flat_map(|word| word.iter()).for_each(|event| totals[event.index()] += 1);
        let mut events = Vec::from_iter(corpus.sample.alphabet().symbols());
        events.sort_by_key(|event| Reverse(totals[event.index()]));
        events.truncate(MAX_RELATED_EVENTS);
        let mut indices = vec![None; totals.len()];
        events.iter().enumerate().for_each(|(index, event)| indices[event.index()] = Some(index));

        let (size, stride) = (events.len(), totals.iter().sum::<usize>() / MAX_SAMPLED_EVENTS + 1);
        let (mut occurrences, mut repeats) = (vec![0.0; size], vec![0.0; size]);
        let mut pairs = vec![vec![PairCounts::default(); size]; size];
        for (word, &weight) in corpus.words.iter().zip(weights).step_by(stride) {
            // By event: the position of its last occurrence, from 1, and its count.
            let (mut history, mut previous, weight) = (vec![(0, 0i32); size], [None::<usize>; 2], weight as f32);
            let related = word.iter().filter_map(|event| indices[event.index()]);
            for (event, position) in related.take(MAX_SAMPLED_EVENTS).zip(1u32..) {
                let (last_position, count) = history[event];
                for (pair, other) in pairs[event].iter_mut().zip(&history) {
                    pair.separated += weight * f32::from(last_position > 0 && other.0 > last_position);
                    pair.ahead += weight * f32::from(other.1 <= count);
                }
                previous[0].into_iter().for_each(|other| pairs[event][other].adjacent += weight);
                previous[1].into_iter().for_each(|other| pairs[event][other].one_apart += weight);
                occurrences[event] += f64::from(weight);
                repeats[event] += f64::from(weight) * f64::from(last_position > 0);
                (history[event], previous) = ((position, count + 1), [Some(event), previous[0]]);
            }
        }
        let min_occurrences = MIN_OBSERVATIONS.max((min_bits - 1.0).exp2() / stride as f64);
        Relations { events, occurrences, repeats, pairs, min_occurrences }
    }

    /// Returns the threads, then all `event_count` events as bigrams, then the pairs in which one event leads.
    pub(super) fn list_candidates(&self, event_count: usize) -> Vec<Candidate> {
        let to_events = |indices: &[usize]| {
            let mut events = Vec::from_iter(indices.iter().map(|&index| self.events[index]));
            events.sort_unstable();
            events
        };
        let coarse = self.find_threads(Self::compare_distances, MIN_DEPENDENCES[0]);
        let mut fine = self.find_threads(Self::compare_orders, MIN_DEPENDENCES[1]);
        fine.retain(|thread| !coarse.contains(thread));
        let is_useful = |thread: &&Vec<usize>| {
            let occurrences: f64 = thread.iter().map(|&event| self.occurrences[event]).sum();
            (2..event_count).contains(&thread.len()) && occurrences >= self.min_occurrences
        };
        let threads = coarse.iter().chain(&fine).filter(is_useful).map(|thread| (to_events(thread), None));
        let all = Vec::from_iter(0..self.events.len());
        let bigrams = (all.len() == event_count).then(|| (to_events(&all), Some(Topology::Suffix(1))));
        let pairs = all.iter().flat_map(|&event| self.find_leaders(event).map(move |leader| [event, leader]));
        let pairs = pairs.take(MAX_RELATED_EVENTS / 2).map(|pair| (to_events(&pair), Some(Topology::Difference)));
        threads.chain(bigrams).chain(pairs).collect()
    }

    /// Returns the events whose count is nearly always ahead of `event`'s, except those implied by transitivity.
    fn find_leaders(&self, event: usize) -> impl Iterator<Item = usize> {
        let leads = move |leader: usize, follower: usize| {
            let (total, exceptions) = (self.occurrences[follower], f64::from(self.pairs[follower][leader].ahead));
            total >= self.min_occurrences && exceptions <= MAX_EXCEPTION_FRACTION * total
        };
        let leaders = (0..self.events.len()).filter(move |&leader| leads(leader, event));
        leaders.clone().filter(move |&leader| !leaders.clone().any(|between| leads(leader, between)))
    }

    /// Clusters the events agglomeratively, the most dependent sets first. `compare` returns the observations of two
    /// events that show dependence, and all of them.
    fn find_threads(&self, compare: fn(&Self, usize, usize) -> [f64; 2], min_dependence: f64) -> Vec<Vec<usize>> {
        let size = self.events.len();
        let count_row = |a| Vec::from_iter((0..size).map(|b| compare(self, a, b)));
        let mut links = Vec::from_iter((0..size).map(count_row));
        let mut threads = Vec::from_iter((0..size).map(|event| vec![event]));
        loop {
            let active = Vec::from_iter((0..size).filter(|&set| !threads[set].is_empty()));
            let pairs = active.iter().enumerate().flat_map(|(i, &a)| active[i + 1..].iter().map(move |&b| (a, b)));
            let dependences = pairs.map(|(a, b)| (links[a][b][0] / links[a][b][1].max(MIN_OBSERVATIONS), a, b));
            let best = dependences.max_by(|left, right| left.0.total_cmp(&right.0));
            let Some((_, target, source)) = best.filter(|best| best.0 >= min_dependence) else { return threads };
            let events = std::mem::take(&mut threads[source]);
            threads[target].extend(events);
            for other in active {
                links[target][other] = [0, 1].map(|sum| links[target][other][sum] + links[source][other][sum]);
                links[other][target] = links[target][other];
            }
        }
    }

    /// Events of different threads are adjacent as often as they are one event apart.
    fn compare_distances(&self, first: usize, second: usize) -> [f64; 2] {
        let [forward, backward] = [(first, second), (second, first)].map(|(a, b)| {
            let PairCounts { adjacent, one_apart, .. } = self.pairs[a][b];
            compare_counts(adjacent.into(), one_apart.into())
        });
        [forward[0] + backward[0], forward[1] + backward[1]]
    }

    /// Events of different threads are adjacent as often in one order as in the other. Events that alternate, such as
    /// lock and unlock, count as fully dependent.
    fn compare_orders(&self, first: usize, second: usize) -> [f64; 2] {
        let [forward, backward] = [(first, second), (second, first)].map(|(a, b)| f64::from(self.pairs[a][b].adjacent));
        let is_separated = |a: usize, b: usize| {
            let exceptions = self.repeats[a] - f64::from(self.pairs[a][b].separated);
            self.repeats[a] >= MIN_OBSERVATIONS && exceptions <= MAX_EXCEPTION_FRACTION * self.repeats[a]
        };
        let alternate = is_separated(first, second) && is_separated(second, first);
        if alternate { [forward + backward; 2] } else { compare_counts(forward, backward) }
    }
}

/// Returns the difference of two counts beyond two standard deviations, and their sum.
fn compare_counts(left: f64, right: f64) -> [f64; 2] {
    [((left - right).abs() - 2.0 * (left + right).sqrt()).max(0.0), left + right]
}
