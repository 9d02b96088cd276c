//! Generators and helpers that the tests fraction.

use dfalearn_core::rng::Rng;
use dfalearn_core::{Control, Detector, Learned, Model, Sample, Stochastic, Symbol, Word};
use dfalearn_testing::alphabet;
use rand::RngExt;

/// Symbol, target and probability.
type EdgeList = Vec<(usize, usize, f64)>;

/// A source whose states each allow some symbols, with probabilities of their own.
pub struct Source {
    pub symbols: usize,
    /// For each state, its probability of ending and its edges.
    pub states: Vec<(f64, EdgeList)>,
}

impl Source {
    /// Each state has two symbols, and every third may end.
    pub fn random(states: usize, symbols: usize, rng: &mut Rng) -> Self {
        let state = |state: usize| {
            let (end, fraction) = (if state % 3 == 2 { 0.3 } else { 0.0 }, rng.random_range(0.3..0.7));
            let first = rng.random_range(0..symbols);
            let second = (first + rng.random_range(1..symbols)) % symbols;
            let onward = (first, (state + 1) % states, (1.0 - end) * fraction);
            (end, vec![onward, (second, rng.random_range(0..states), (1.0 - end) * (1.0 - fraction))])
        };
        Source { symbols, states: (0..states).map(state).collect() }
    }

    pub fn draw(&self, rng: &mut Rng) -> Word {
        let (mut word, mut state) = (Word::new(), 0);
        loop {
            let mut remaining: f64 = rng.random();
            let edge = self.states[state].1.iter().find(|edge| {
                remaining -= edge.2;
                remaining < 0.0
            });
            let Some(&(symbol, target, _)) = edge else { return word };
            word.push(Symbol::new(symbol));
            state = target;
        }
    }

    /// The sum over all of a word's paths.
    pub fn probability(&self, word: &[Symbol]) -> f64 {
        let mut weights = vec![0.0; self.states.len()];
        weights[0] = 1.0;
        for symbol in word {
            let mut next = vec![0.0; weights.len()];
            for ((_, edges), weight) in self.states.iter().zip(weights) {
                edges.iter().filter(|edge| edge.0 == symbol.index()).for_each(|edge| next[edge.1] += weight * edge.2);
            }
            weights = next;
        }
        self.states.iter().zip(weights).map(|(state, weight)| state.0 * weight).sum()
    }

    pub fn sample(&self, words: usize, rng: &mut Rng) -> Sample {
        build_positive_sample(self.symbols, (0..words).map(|_| self.draw(rng)))
    }

    /// The mean bits for a word that `model` needs beyond the source's own.
    pub fn compute_excess_bits(&self, model: &Stochastic, rng: &mut Rng) -> f64 {
        let words = (0..1000).map(|_| self.draw(rng));
        words.map(|word| model.bits(&word) + self.probability(&word).log2()).sum::<f64>() / 1000.0
    }
}

pub fn build_positive_sample(symbols: usize, words: impl IntoIterator<Item = Word>) -> Sample {
    Sample::from_words(&alphabet(symbols), words.into_iter().map(|word| (word, true))).unwrap()
}

pub fn load_any(text: &str) -> dfalearn_core::Result<dfalearn_io::LoadedModel<Model>> {
    let input = dfalearn_io::Input::new("model", text.as_bytes());
    dfalearn_io::ModelReader::default().parse_any(input, &Control::new())
}

pub fn learn(sample: &Sample, false_alarm_rate: f64) -> Learned<Detector> {
    dfalearn_anomaly::learn_detector(sample, false_alarm_rate, 0, &Control::new()).unwrap()
}

/// Returns how many of `trace_count` traces from `draw` raise an alarm.
pub fn count_alarms(detector: &Detector, trace_count: usize, mut draw: impl FnMut() -> Word) -> usize {
    (0..trace_count).filter(|_| !detector.is_normal(&draw())).count()
}
