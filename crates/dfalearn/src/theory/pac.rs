//! Algorithm A of Parekh and Honavar, with Lemma 2's sample size, measured over many trials.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::TheoryError;
use super::characteristic::label_words;
use super::complexity::count_literal_bits;
use super::program::TAG_BITS;
use super::sampling::Sampler;
use super::{Characteristic, Distribution, Form, Machine, Sampling, dfa_bits, word_bits};
use crate::generate::{RandomBits, index_bits};
use crate::{Control, Dfa, Error, Message, Result, Sample, Word, limits, rng};
use dfalearn_io::render::{Plot, Scale, Series};
use dfalearn_passive::Rpni;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// The draws, or for long words the symbols, in all the trials of a curve whose size is not given.
const CURVE_BUDGET: u64 = 30_000_000;

/// A learner from labelled words.
pub type PassiveLearner = fn(&Sample, &Control) -> Result<Dfa>;

pub(super) fn rpni(sample: &Sample, control: &Control) -> Result<Dfa> {
    Ok(Rpni.learn(sample, control)?.model)
}

/// Lemma 2: with ln(|S_c| / δ) / p_min draws, all of S_c is drawn with probability at least 1 − δ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SampleBound {
    /// |S_c|, the size of the characteristic sample.
    pub characteristic_words: u64,
    /// Each word of S_c has probability at least 2^−bits.
    pub bits: f64,
    /// The binary logarithm of the number of draws, which itself may be beyond any number type.
    pub lg_size: f64,
}

impl SampleBound {
    /// The number of draws, if it is below 2^63.
    pub fn size(&self) -> Option<u64> {
        (self.lg_size < 63.0).then(|| self.lg_size.exp2().ceil() as u64)
    }
}

/// The results of the trials at one sample size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Rate {
    /// The number of draws in each trial.
    pub size: u64,
    /// The trials that were finished.
    pub trials: u64,
    /// Those in which the learner returned the target.
    pub exact: u64,
    /// Those whose sample contained all of S_c.
    pub covered: u64,
}

impl Rate {
    /// The fraction of trials that were exact.
    pub fn rate(&self) -> f64 {
        self.exact as f64 / self.trials as f64
    }

    /// Wilson's 95% confidence interval for the probability of exact identification.
    pub fn interval(&self) -> (f64, f64) {
        let (exact, trials) = (self.exact as f64, self.trials as f64);
        let spread = Z * (exact * (trials - exact) / trials + Z * Z / 4.0).sqrt();
        let end = |offset: f64| ((exact + Z * Z / 2.0 + offset) / (trials + Z * Z)).clamp(0.0, 1.0);
        (end(-spread).min(self.rate()), end(spread).max(self.rate()))
    }

    /// Returns the counts, the rate and its interval as JSON.
    pub fn to_json(&self) -> Value {
        let mut object = json!(self);
        (object["rate"], object["interval"]) = (json!(self.rate()), json!(self.interval()));
        object
    }
}

/// What [`Pac::run`] found.
#[derive(Clone, Debug)]
pub struct PacOutcome {
    /// The distribution.
    pub distribution: Distribution,
    /// Lemma 2's size; none for walks, which give no lower bound on the probability of a word.
    pub bound: Option<SampleBound>,
    /// The trials, or the reason why there were none.
    pub measured: std::result::Result<Rate, Message>,
}

impl PacOutcome {
    /// Returns the outcome as JSON, with the derived sample size.
    pub fn to_json(&self) -> Value {
        let mut bound = json!(self.bound);
        self.bound.inspect(|known| bound["size"] = json!(known.size()));
        let measured = self.measured.as_ref().ok().map(Rate::to_json);
        let not_attempted = self.measured.as_ref().err().map(Message::to_string);
        json!({"distribution": self.distribution.name(), "bound": bound, "measured": measured, "not_attempted": not_attempted})
    }
}

/// Algorithm A: draw a sample, keep the words of length at most 2N − 1, and run RPNI.
///
/// A program that prints nothing, or too long a word, counts as a draw.
///
/// ```
/// use dfalearn::theory::{Distribution, Pac};
/// use dfalearn::{Control, generate};
///
/// let outcome = Pac::default().run(&generate::tomita(4)?, Distribution::Teaching, &Control::new())?;
/// assert!(outcome.measured.is_ok_and(|measured| measured.rate() >= 0.95));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pac {
    /// δ, the probability of failure that is allowed.
    pub delta: f64,
    /// The number of trials.
    pub trials: u64,
    /// The number of draws in a trial, in place of Lemma 2's.
    pub size: Option<u64>,
    /// The learner, in place of RPNI.
    pub learner: PassiveLearner,
    /// The seed.
    pub seed: u64,
}

impl Default for Pac {
    fn default() -> Self {
        Pac { delta: 0.05, trials: 100, size: None, learner: rpni, seed: 0 }
    }
}

impl Pac {
    /// The distributions of the paper's two models.
    pub const MODELS: &[Distribution] = &[Distribution::Teaching, Distribution::Simple];

    /// The distributions that a plot compares by default.
    pub const COMPARED: &[Distribution] =
        &[Distribution::Teaching, Distribution::Simple, Distribution::Length, Distribution::Uniform];

    /// Lemma 2's sample size.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `delta` or `trials` is out of range or the target is too large, and [`Error::Stopped`]
    /// if `control` stops it.
    pub fn bound(&self, target: &Dfa, distribution: Distribution, control: &Control) -> Result<Option<SampleBound>> {
        if !(self.delta > 0.0 && self.delta <= 1.0) {
            return Err(Error::input(TheoryError::InvalidDelta { delta: self.delta }));
        }
        if self.trials == 0 {
            return Err(Error::input(TheoryError::NoTrials));
        }
        let lemma = Characteristic::new(target, Form::Paper)?;
        let (states, symbols) = (lemma.target().state_count(), target.alphabet().len());
        let (k, lengths) = (symbols.max(1) as f64, 2.0 * states as f64);
        let indexed = u64::from(TAG_BITS + index_bits(lemma.len()));
        let bits = match distribution {
            Distribution::Characteristic | Distribution::Walk => return Ok(None),
            Distribution::Uniform if symbols < 2 => lengths.log2(),
            Distribution::Uniform => lengths * k.log2() + ((1.0 - k.powf(-lengths)) / (k - 1.0)).log2(),
            Distribution::Length => {
                let longest = Cell::new(0);
                lemma.words_where(|length| length > longest.get()).for_each(|word| longest.set(word.len()));
                lengths.log2() + longest.get() as f64 * k.log2()
            }
            Distribution::Teaching => longest_program(&lemma, indexed, control)?,
            Distribution::Simple if Machine::simple(target.alphabet(), 2 * states - 1).can_build(states) => {
                longest_program(&lemma, indexed + dfa_bits(target)?, control)?
            }
            Distribution::Simple => longest_program(&lemma, u64::MAX, control)?,
        };
        let lg_size = (bits + ((lemma.len() as f64).ln() - self.delta.ln()).max(0.0).log2()).max(0.0);
        Ok(Some(SampleBound { characteristic_words: lemma.len(), bits, lg_size }))
    }

    /// Runs the trials, unless there would be more than [`limits::MAX_PAC_DRAWS`] draws in all or a
    /// sample is too large. If it is stopped, the rate is that of the trials that were finished.
    ///
    /// # Errors
    ///
    /// As for [`Self::bound`], and those of the learner.
    pub fn run(&self, target: &Dfa, distribution: Distribution, control: &Control) -> Result<PacOutcome> {
        let bound = self.bound(target, distribution, control)?;
        let measured = match self.size.or(bound.map(|bound| bound.size().unwrap_or(u64::MAX))) {
            None => Err(TheoryError::NoSampleSize { distribution: distribution.name() }.into()),
            Some(size) if !self.can_draw(size) => Err(self.draw_limit_error().into()),
            Some(size) => match self.measure_rates(target, distribution, &[size], control) {
                Err(Error::Input { message, .. }) => Err(message),
                rates => Ok(rates?[0]),
            },
        };
        Ok(PacOutcome { distribution, bound, measured })
    }

    /// The rate at sizes that double up to [`Self::size`], or else past Lemma 2's size for teaching,
    /// as far as is quick.
    ///
    /// # Errors
    ///
    /// As for [`Self::run`], and [`Error::Input`] if there would be too many draws.
    pub fn curve(&self, target: &Dfa, distribution: Distribution, control: &Control) -> Result<Vec<Rate>> {
        let teaching_size = self.bound(target, Distribution::Teaching, control)?.and_then(|bound| bound.size());
        let preferred_size = (2 * teaching_size.unwrap_or(0)).next_power_of_two().max(1 << 12);
        // Programs mostly print the same few short words. Other words are new and long, and slow RPNI down.
        let budget_per_trial = match Self::MODELS.contains(&distribution) {
            true => CURVE_BUDGET,
            false => CURVE_BUDGET / (2 * target.state_count() as u64),
        } / self.trials.max(1);
        let largest = self.size.unwrap_or(preferred_size.min(1 << budget_per_trial.max(4).ilog2()));
        if !self.can_draw(largest) {
            return Err(self.draw_limit_error());
        }
        let sizes: Vec<u64> =
            (2..).map(|power| 1 << power).take_while(|&size| size < largest).chain([largest]).collect();
        self.measure_rates(target, distribution, &sizes, control)
    }

    /// The [curves](Self::curve) of several distributions, with their confidence intervals.
    ///
    /// # Errors
    ///
    /// As for [`Self::curve`].
    pub fn plot(&self, title: &str, target: &Dfa, distributions: &[Distribution], control: &Control) -> Result<Plot> {
        let mut plot = Plot::new(title, "words drawn", "rate of exact identification", Scale::Share);
        for &distribution in distributions {
            let curve = self.curve(target, distribution, control)?;
            control.check()?;
            let points = curve.iter().map(|rate| (rate.size as f64, rate.rate()));
            let intervals = curve.iter().map(Rate::interval).collect();
            plot.series.push(Series { intervals, ..Series::measured(distribution.name(), points) });
        }
        Ok(plot)
    }

    fn can_draw(&self, size: u64) -> bool {
        size.saturating_mul(self.trials) <= limits::MAX_PAC_DRAWS as u64
    }

    fn draw_limit_error(&self) -> Error {
        Error::limit(format!("draws in {} trials together", self.trials), limits::MAX_PAC_DRAWS)
    }

    /// Each trial grows one sample through all the `sizes`, which increase.
    fn measure_rates(
        &self,
        target: &Dfa,
        distribution: Distribution,
        sizes: &[u64],
        control: &Control,
    ) -> Result<Vec<Rate>> {
        let lemma = Characteristic::new(target, Form::Paper)?;
        let max_length = Some(2 * lemma.target().state_count() - 1);
        let sampler = Sampling { max_length, ..Sampling::new(distribution) }.sampler(lemma.target(), control)?;
        // The learner's own progress would hide that of the trials.
        let silent_control = control.clone().with_progress(|_| {});
        let completed_count = AtomicU64::new(0);
        let trial = |sampler: &mut Sampler, index| {
            let rates = self.run_trial(&lemma, sampler, index, sizes, &silent_control);
            control.progress(distribution.name(), completed_count.fetch_add(1, Ordering::Relaxed), Some(self.trials));
            if matches!(rates, Err(Error::Stopped(_))) { None } else { Some(rates) }
        };
        let add = |sums: Vec<Rate>, rates: Vec<Rate>| {
            let sum = |(a, b): (Rate, Rate)| Rate {
                size: a.size,
                trials: a.trials + b.trials,
                exact: a.exact + b.exact,
                covered: a.covered + b.covered,
            };
            Ok(sums.into_iter().zip(rates).map(sum).collect())
        };
        let trials = (0..self.trials).into_par_iter().map_init(|| sampler.clone(), trial);
        let sums = control.parallel(|| trials.while_some().try_reduce_with(add));
        sums.unwrap_or_else(|| control.check().map(|()| Vec::new()))
    }

    fn run_trial(
        &self,
        lemma: &Characteristic,
        sampler: &mut Sampler,
        index: u64,
        sizes: &[u64],
        control: &Control,
    ) -> Result<Vec<Rate>> {
        let target = lemma.target();
        let mut bit_source = RandomBits::new(rng::stream(self.seed, index));
        let (mut distinct, mut word) = (FxHashSet::default(), Word::new());
        let (mut drawn, mut symbol_count) = (0, 0);
        let mut rates = Vec::new();
        for &size in sizes {
            for draw in drawn..size {
                if draw % 256 == 0 {
                    control.check()?;
                }
                if sampler.draw(&mut bit_source, &mut word)? && !distinct.contains(&word) {
                    symbol_count += word.len() + 1;
                    if symbol_count > limits::MAX_TRIAL_SYMBOLS {
                        return Err(Error::limit("symbols in the sample of one trial", limits::MAX_TRIAL_SYMBOLS));
                    }
                    distinct.insert(word.clone());
                }
            }
            drawn = size;
            let model = (self.learner)(&label_words(target, distinct.iter().cloned())?, control)?;
            // A learner that was stopped returns what it has, which is no failure.
            control.check()?;
            let exact = model.difference(target)?.is_none().into();
            rates.push(Rate { size, trials: 1, exact, covered: lemma.words().all(|w| distinct.contains(&w)).into() });
        }
        Ok(rates)
    }
}

/// The most bits that a word of S_c needs, when any of them can be picked by index in `indexed` bits.
fn longest_program(lemma: &Characteristic, indexed: u64, control: &Control) -> Result<f64> {
    let (longest, symbols) = (Cell::new(0), lemma.target().alphabet().len());
    for word in lemma.words_where(|length| count_literal_bits(length, symbols) > longest.get()) {
        control.check()?;
        longest.set(word_bits(&word, symbols).clamp(longest.get(), indexed));
        if longest.get() == indexed {
            break;
        }
    }
    Ok(longest.get() as f64)
}
