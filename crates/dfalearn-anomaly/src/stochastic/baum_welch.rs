//! Fits an automaton with hidden states by stepwise expectation maximisation.

use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;

use dfalearn_core::automaton::{Frequencies, HiddenWeights};
use dfalearn_core::rng::Rng;
use dfalearn_core::{Control, Symbol, Word};

/// A multiple of [`LANES`], and at most 64. Twice as many gain little, and take three times as long.
const STATE_COUNT: usize = 48;
const LANES: usize = 8;

/// The symbols in a batch.
const BATCH_SYMBOLS: usize = 1600;

/// The fit starts from this many of the DFA's most-visited states. The others start as copies, which can diverge from them.
const COPIED_STATES: usize = 32;

/// The weight of the random edges that it starts with, beside the DFA's.
const NOISE_WEIGHT: f32 = 0.5;

/// The fraction of the counts that the last batch replaces. Ten times as much leaves a fifth more excess perplexity.
const FINAL_STEP_SIZE: f32 = 0.003;

/// The count that is added to each weight, in each batch.
const PSEUDO_COUNT: f32 = 4e-4;

/// States with less of the belief than this are not followed. A threshold of 1e-3 prunes edges that would have grown.
const PRUNING_THRESHOLD: f32 = 1e-4;

/// No probability is lower, which keeps arithmetic away from underflow. An edge with less than the other is not saved.
const MIN_PROBABILITY: f32 = 1e-8;
const MIN_SAVED_PROBABILITY: f32 = 1e-5;

type Row = [f32; STATE_COUNT];

/// Words, each with its number of copies.
pub(super) type WeightedWords<'w> = [(&'w Word, u32)];

/// Probabilities, or the expected counts from which they are made.
#[derive(Clone)]
struct Weights {
    starts: Row,
    endings: Row,
    /// By symbol and source.
    edges: Vec<Row>,
}

/// The forward variables before a symbol, or before the end.
struct ForwardStep {
    states: Row,
    /// A bit for each state that is followed.
    active_states: u64,
    /// The reciprocal of the probability of the step.
    scale: f32,
}

pub(super) struct HiddenFit {
    /// How many visits are drawn, for each state and symbol, from where the state leads on any symbol. With very many,
    /// the symbol and the next state are drawn apart, as in a hidden Markov model.
    pooling: f32,
    /// The running average of each batch's expected counts.
    counts: Weights,
    probabilities: Weights,
    rng: Rng,
}

#[inline]
fn compute_dot_product(first: &Row, second: &Row) -> f32 {
    let mut sums = [0.0; LANES];
    for (first, second) in first.as_chunks::<LANES>().0.iter().zip(second.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    (sums[0] + sums[4] + (sums[2] + sums[6])) + (sums[1] + sums[5] + (sums[3] + sums[7]))
}

#[inline]
fn sum(row: &Row) -> f32 {
    compute_dot_product(row, &[1.0; STATE_COUNT])
}

#[inline]
fn add(sum: &mut Row, factor: f32, row: &Row) {
    sum.iter_mut().zip(row).for_each(|(sum, cell)| *sum += factor * cell);
}

#[inline]
fn iterate_bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let state = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        state
    })
}

impl Weights {
    fn zero(symbols: usize) -> Self {
        Weights {
            starts: [0.0; STATE_COUNT],
            endings: [0.0; STATE_COUNT],
            edges: vec![[0.0; STATE_COUNT]; symbols * STATE_COUNT],
        }
    }

    fn rows(&mut self) -> impl Iterator<Item = &mut Row> {
        [&mut self.starts, &mut self.endings].into_iter().chain(&mut self.edges)
    }

    /// Replaces `forward_steps` with those along `word`.
    fn forward(&self, word: &[Symbol], pruning_threshold: f32, forward_steps: &mut Vec<ForwardStep>) {
        forward_steps.clear();
        let mut states = self.starts;
        for symbol in word {
            let (rows, mut next) = (&self.edges[symbol.index() * STATE_COUNT..][..STATE_COUNT], [0.0; STATE_COUNT]);
            let active_states =
                (0..STATE_COUNT).fold(0, |set, state| set | u64::from(states[state] > pruning_threshold) << state);
            iterate_bits(active_states).for_each(|state| add(&mut next, states[state], &rows[state]));
            let scale = sum(&next).recip();
            forward_steps.push(ForwardStep { states, active_states, scale });
            states = next.map(|weight| weight * scale);
        }
        forward_steps.push(ForwardStep {
            states,
            active_states: 0,
            scale: compute_dot_product(&states, &self.endings).recip(),
        });
    }

    /// Adds to `gradients` how often `word` is expected to use each start, edge and ending, over its probability.
    fn accumulate_gradients(&self, word: &[Symbol], forward_steps: &mut Vec<ForwardStep>, gradients: &mut Weights) {
        self.forward(word, PRUNING_THRESHOLD, forward_steps);
        let last = &forward_steps[word.len()];
        add(&mut gradients.endings, last.scale, &last.states);
        let mut backward = self.endings.map(|probability| probability * last.scale);
        for (symbol, forward_step) in word.iter().zip(&*forward_steps).rev() {
            let first = symbol.index() * STATE_COUNT;
            let (rows, gradients) = (&self.edges[first..][..STATE_COUNT], &mut gradients.edges[first..][..STATE_COUNT]);
            let scaled_backward =
                std::mem::replace(&mut backward, [0.0; STATE_COUNT]).map(|weight| weight * forward_step.scale);
            for state in iterate_bits(forward_step.active_states) {
                add(&mut gradients[state], forward_step.states[state], &scaled_backward);
                backward[state] = compute_dot_product(&rows[state], &scaled_backward);
            }
        }
        add(&mut gradients.starts, 1.0, &backward);
    }

    /// Sets these weights to the probabilities that `counts` imply.
    fn normalize(&mut self, counts: &Weights, pooling: f32) {
        for state in 0..STATE_COUNT {
            let (rows, mut targets) = (|| counts.edges[state..].iter().step_by(STATE_COUNT), [0.0; STATE_COUNT]);
            rows().for_each(|row| add(&mut targets, 1.0, row));
            let continuation_count = sum(&targets);
            let scale = (continuation_count + counts.endings[state]).recip();
            for (probabilities, row) in self.edges[state..].iter_mut().step_by(STATE_COUNT).zip(rows()) {
                let row_weight = scale * sum(row) / (sum(row) + pooling);
                let pooled = row_weight * pooling / continuation_count;
                for index in 0..STATE_COUNT {
                    let probability = row_weight * row[index] + pooled * targets[index];
                    probabilities[index] = if probability > MIN_PROBABILITY { probability } else { MIN_PROBABILITY };
                }
            }
            self.endings[state] = (counts.endings[state] * scale).max(MIN_PROBABILITY);
        }
        let all = sum(&counts.starts);
        self.starts = counts.starts.map(|count| (count / all).max(MIN_PROBABILITY));
    }

    /// Returns random probabilities with the symbol frequencies of `table`.
    fn draw_random(table: &Frequencies, rng: &mut Rng) -> Weights {
        let symbols = table.alphabet().len();
        let count_outcome =
            |outcome: usize| table.states().map(|state| table.outcomes(state)[outcome] as f32).sum::<f32>() + 1.0;
        let mut row = || -> Row { std::array::from_fn(|_| (4.0 * rng.random::<f32>()).exp() / 13.4) };
        let mut counts =
            Weights { starts: row(), endings: row().map(|weight| weight * count_outcome(symbols)), edges: vec![] };
        let targets = Vec::from_iter((0..STATE_COUNT).map(|_| row()));
        for symbol in 0..symbols {
            let (fraction, symbol_biases) = (count_outcome(symbol) / STATE_COUNT as f32, row());
            counts.edges.extend(targets.iter().zip(symbol_biases).map(|(row, bias)| row.map(|w| w * bias * fraction)));
        }
        let mut probabilities = Weights::zero(symbols);
        probabilities.normalize(&counts, 0.0);
        probabilities
    }

    /// Returns counts that are partly random, and partly those of the most-visited states of `table`.
    fn initialize_from(table: &Frequencies, rng: &mut Rng) -> Weights {
        let mut counts = Weights::draw_random(table, rng);
        counts.rows().flatten().for_each(|count| *count *= NOISE_WEIGHT);
        counts.starts[0] += 1.0;
        let mut most_visited = Vec::from_iter(table.states());
        most_visited[1..].sort_by_key(|&state| std::cmp::Reverse(table.visits(state)));
        most_visited.truncate(COPIED_STATES);
        for (state, &original) in most_visited.iter().cycle().take(STATE_COUNT).enumerate() {
            let visits = table.visits(original).max(1) as f32;
            counts.endings[state] += table.endings(original) as f32 / visits;
            for (symbol, &count) in table.alphabet().symbols().zip(&table.outcomes(original)) {
                let first = most_visited.iter().position(|&other| Some(other) == table.next(original, symbol));
                let copies =
                    first.map_or((0..STATE_COUNT).step_by(1), |first| (first..STATE_COUNT).step_by(most_visited.len()));
                let row = &mut counts.edges[symbol.index() * STATE_COUNT + state];
                let growth = 1.0 + count as f32 / visits / copies.clone().map(|copy| row[copy]).sum::<f32>();
                copies.for_each(|copy| row[copy] *= growth);
            }
        }
        counts
    }
}

impl HiddenFit {
    /// Starts near `table`, which takes a fraction of the updates that a random start needs.
    pub(super) fn new(table: &Frequencies, pooling: f32, mut rng: Rng) -> Self {
        let (counts, mut probabilities) =
            (Weights::initialize_from(table, &mut rng), Weights::zero(table.alphabet().len()));
        probabilities.normalize(&counts, 0.0);
        HiddenFit { pooling, counts, probabilities, rng }
    }

    /// Runs the fraction `part` of a training schedule that reads `budget` symbols in all. Each batch moves the counts
    /// towards its own, with a decreasing step size.
    pub(super) fn train(&mut self, words: &WeightedWords<'_>, budget: usize, part: Range<f32>, control: &Control) {
        let copies = words.iter().flat_map(|&(word, copies)| std::iter::repeat_n(word, copies as usize));
        let (mut shuffled_words, mut position) = (Vec::from_iter(copies), 0);
        let pooling = self.pooling * BATCH_SYMBOLS as f32 / count_symbols(words) as f32;
        let (mut gradients, mut forward_steps) = (Weights::zero(self.counts.edges.len() / STATE_COUNT), Vec::new());
        let mut progress = part.start;
        while progress < part.end && control.stopped().is_none() {
            let mut size = 0;
            while size < BATCH_SYMBOLS {
                if position == 0 {
                    shuffled_words.shuffle(&mut self.rng);
                }
                self.probabilities.accumulate_gradients(shuffled_words[position], &mut forward_steps, &mut gradients);
                size += shuffled_words[position].len() + 1;
                position = (position + 1) % shuffled_words.len();
            }
            let step_size = (FINAL_STEP_SIZE + (1.0 - progress).powi(2) * (1.0 - progress).sqrt()).min(1.0);
            for ((counts, gradients), probabilities) in
                self.counts.rows().zip(gradients.rows()).zip(self.probabilities.rows())
            {
                for index in 0..STATE_COUNT {
                    // A count that has overflowed says nothing.
                    let expected_count = std::mem::take(&mut gradients[index]) * probabilities[index];
                    counts[index] = (1.0 - step_size) * counts[index]
                        + step_size * (PSEUDO_COUNT + if expected_count < 1e9 { expected_count } else { 0.0 });
                }
            }
            self.probabilities.normalize(&self.counts, pooling);
            progress += size as f32 / budget as f32;
        }
    }

    /// Returns −log₂ of each word's probability.
    pub(super) fn compute_bits(&self, words: &WeightedWords<'_>) -> Vec<f64> {
        let mut forward_steps = Vec::new();
        let bits = |&(word, _): &(&Word, u32)| {
            self.probabilities.forward(word, MIN_PROBABILITY, &mut forward_steps);
            forward_steps.iter().map(|forward_step| f64::from(forward_step.scale).log2()).sum()
        };
        words.iter().map(bits).collect()
    }

    /// Adds its states beside those of `all`, to give this fraction of the words.
    pub(super) fn add_to(&self, all: &mut HiddenWeights, fraction: f32) {
        let first = all.starts.len();
        all.fraction += fraction;
        all.starts.extend(self.probabilities.starts.map(|probability| probability * fraction));
        all.endings.extend(self.probabilities.endings);
        for (index, row) in self.probabilities.edges.iter().enumerate() {
            let (source, symbol) = ((first + index % STATE_COUNT) as u32, (index / STATE_COUNT) as u32);
            let retained =
                row.iter().zip(first as u32..).filter(|(probability, _)| **probability >= MIN_SAVED_PROBABILITY);
            all.edges.extend(retained.map(|(&probability, target)| (source, symbol, target, probability)));
        }
    }
}

/// Returns the number of symbols and endings in all the copies.
fn count_symbols(words: &WeightedWords<'_>) -> usize {
    words.iter().map(|&(word, copies)| (word.len() + 1) * copies as usize).sum()
}
