//! Turns a model's results on the words of a sample into its rate on each class.
//!
//! Repeats are no evidence that a model generalises, since copied rows cannot be told from a source with few words. So
//! each distinct word is one trial, whatever its count. A count matters only where it makes a known error larger.

use dfalearn_core::ClassRate;

/// The normal quantile for one-sided confidence of 95%.
const QUANTILE: f64 = 1.645;

/// The least frequent words of a class represent its unseen words. At least this many are used.
const MIN_RARE_WORDS: usize = 10;

/// A distinct word of a sample, and a model's result on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub(crate) class: u32,
    /// The number of rows with this word.
    pub(crate) count: u32,
    pub(crate) is_wrong: bool,
}

/// A number of trials, and the sum of their miss probabilities.
#[derive(Clone, Copy, Debug, Default)]
struct Trials {
    count: u64,
    misses: f64,
}

impl Trials {
    fn add(&mut self, miss_probability: f64) {
        self.count += 1;
        self.misses += miss_probability;
    }

    fn miss_rate(self) -> f64 {
        if self.count == 0 { 1.0 } else { self.misses / self.count as f64 }
    }
}

#[derive(Clone, Debug, Default)]
struct ClassStatistics {
    name: String,
    case_count: u64,
    word_count: usize,
    /// The fraction of cases that are known to be wrong, beyond the weight that their words have as trials.
    excess_error_rate: f64,
    /// The highest count of a word that represents unseen words.
    max_rare_count: u32,
    trials: Trials,
    rare_trials: Trials,
}

/// A model's results on the distinct words of a sample, and the trials that have been added for them.
#[derive(Clone, Debug)]
pub struct Evaluation {
    classes: Vec<ClassStatistics>,
    pub(super) outcomes: Vec<Outcome>,
}

impl Evaluation {
    /// Creates an evaluation with no trials. `excluded` are the rows that the rule for conflicts hid from the learner.
    pub(super) fn new(class_names: &[impl AsRef<str>], outcomes: Vec<Outcome>, excluded: &[Outcome]) -> Self {
        let mut counts = vec![Vec::new(); class_names.len()];
        outcomes.iter().for_each(|outcome| counts[outcome.class as usize].push(outcome.count));
        let mut classes = Vec::from_iter(class_names.iter().zip(counts).map(|(name, mut counts)| {
            let rank = counts.len().min(MIN_RARE_WORDS).checked_sub(1);
            ClassStatistics {
                name: name.as_ref().to_owned(),
                case_count: counts.iter().copied().map(u64::from).sum(),
                word_count: counts.len(),
                max_rare_count: rank.map_or(0, |rank| *counts.select_nth_unstable(rank).1),
                ..ClassStatistics::default()
            }
        }));
        excluded.iter().for_each(|row| classes[row.class as usize].case_count += u64::from(row.count));
        for (rows, trial_count) in [(&outcomes[..], 1.0), (excluded, 0.0)] {
            for row in rows.iter().filter(|row| row.is_wrong) {
                let class = &mut classes[row.class as usize];
                let trial_weight = trial_count / class.word_count.max(1) as f64;
                class.excess_error_rate += (f64::from(row.count) / class.case_count as f64 - trial_weight).max(0.0);
            }
        }
        Evaluation { classes, outcomes }
    }

    pub(super) fn class_count(&self) -> usize {
        self.classes.len()
    }

    /// Returns the number of distinct words in the smallest class that has any.
    pub(super) fn min_class_size(&self) -> usize {
        self.classes.iter().map(|class| class.word_count).filter(|&count| count > 0).min().unwrap_or(1)
    }

    pub(super) fn trial_count(&self) -> u64 {
        self.classes.iter().map(|class| class.trials.count).sum()
    }

    /// Adds a trial for each word to which `miss_probability`, given its index and outcome, assigns a value.
    pub(crate) fn add_trials(&mut self, mut miss_probability: impl FnMut(usize, Outcome) -> Option<f64>) {
        for (index, &outcome) in self.outcomes.iter().enumerate() {
            let Some(probability) = miss_probability(index, outcome) else { continue };
            let class = &mut self.classes[outcome.class as usize];
            class.trials.add(probability);
            if outcome.count <= class.max_rare_count {
                class.rare_trials.add(probability);
            }
        }
    }

    /// Returns the rates of the classes that have a case.
    pub(crate) fn rates(&self) -> Vec<ClassRate> {
        let rate_of = |class: &ClassStatistics| {
            let rate = (1.0 - class.trials.miss_rate() - class.excess_error_rate).max(0.0);
            let unseen_trials = if class.rare_trials.count == 0 { class.trials } else { class.rare_trials };
            ClassRate {
                class: class.name.clone(),
                cases: class.case_count,
                rate,
                at_least: wilson_lower_bound(rate, class.trials.count.max(1) as f64),
                unseen_rate: 1.0 - unseen_trials.miss_rate(),
            }
        };
        self.classes.iter().filter(|class| class.case_count > 0).map(rate_of).collect()
    }
}

/// Returns the lower end of Wilson's score interval for a success `rate` in `trials` trials.
pub(super) fn wilson_lower_bound(rate: f64, trials: f64) -> f64 {
    let prior = QUANTILE * QUANTILE / trials;
    ((rate + prior / 2.0 - (prior * (rate * (1.0 - rate) + prior / 4.0)).sqrt()) / (1.0 + prior)).max(0.0)
}
