//! Where no DFA fits the source, mixes in automata with hidden states, as far as held-out words favour them.

use rayon::prelude::*;

use super::baum_welch::{HiddenFit, WeightedWords};
use super::choose_topology;
use super::goodness_of_fit::is_fit_rejected;
use dfalearn_core::automaton::{Frequencies, HiddenWeights};
use dfalearn_core::{Control, Result, Sample, Stochastic, Word, rng};
use dfalearn_passive::SearchOptions;

/// With more symbols, the hidden states are too few.
const MAX_SYMBOLS: usize = 32;

/// At an effort of 1, a fit reads this many symbols, or the whole sample this many times if that is less.
const SYMBOL_BUDGET: usize = 1_000_000;
const MAX_EPOCHS: usize = 12;

/// Longer words are left out.
const MAX_WORD_LENGTH: usize = 10_000;

/// More effort goes in equal parts to longer fits and to more of them, up to these bounds.
const MAX_FITS: usize = 8;
const MAX_BUDGET_FACTOR: f64 = 100.0;

/// The pooling of the fits, in turn. The second makes a hidden Markov model, which has fewer weights to learn.
const POOLINGS: [f32; 2] = [5.0, 1e9];

/// One word in this many is held out, for this fraction of a fit. The rest of it reads them all.
const HOLDOUT_INTERVAL: u32 = 10;
const VALIDATION_POINT: f32 = 0.75;

/// The hidden states have to save this many bits on those words, and each fit has to give this fraction of them.
const MIN_GAIN_BITS: f64 = 4.0;
const MIN_MIXTURE_WEIGHT: f64 = 0.03;

/// The fractions of words that may make a prefix common. They are compared on this many steps of each word.
const COMMON_PREFIX_FRACTIONS: [Option<f32>; 5] = [None, Some(1.0), Some(0.1), Some(0.01), Some(0.001)];
const COMPARED_STEPS: usize = 8;

/// Returns the hidden states to mix in, or `None` if `counted`, the automaton of all the words, is as good alone.
pub(super) fn fit_hidden_states(
    sample: &Sample,
    weights: &[u32],
    counted: &Frequencies,
    options: &SearchOptions,
    control: &Control,
) -> Result<Option<HiddenWeights>> {
    let is_enabled = options.effort > 0.0 && control.stopped().is_none() && sample.alphabet().len() <= MAX_SYMBOLS;
    if !(is_enabled && is_fit_rejected(counted, sample, weights)) {
        return Ok(None);
    }
    control.progress("fitting hidden states", 0, None);
    let held_out_weights = sample_systematically(weights, HOLDOUT_INTERVAL);
    let training_weights: Vec<u32> =
        weights.iter().zip(&held_out_weights).map(|(all, held_out_weights)| all - held_out_weights).collect();
    let pdfa = Stochastic::from(choose_topology(sample, &training_weights, control)?.1);

    let fits = (options.effort.sqrt() as usize).clamp(1, MAX_FITS);
    let symbols = counted.states().map(|state| counted.visits(state)).sum::<u64>() as usize;
    let length = (options.effort / fits as f64).min(MAX_BUDGET_FACTOR);
    let budget = (length * SYMBOL_BUDGET.min(MAX_EPOCHS * symbols) as f64).ceil() as usize;
    // Words beyond the budget are subsampled. A stride that is coprime to the holdout interval keeps the held-out
    // fraction.
    let stride = ((symbols / budget.max(SYMBOL_BUDGET)) as u32..).find(|n| n % 2 == 1 && n % 5 != 0).unwrap_or(1);
    let sampled_weights = sample_systematically(weights, stride);
    let examples = sample.examples().map(|example| example.word).enumerate();
    let words: Vec<(usize, Word)> =
        examples.filter(|(index, word)| sampled_weights[*index] > 0 && word.len() <= MAX_WORD_LENGTH).collect();
    let select_words = |copies: &[u32]| -> Vec<(&Word, u32)> {
        let fraction = |index: usize| {
            (u64::from(copies[index]) * u64::from(sampled_weights[index]) / u64::from(weights[index])) as u32
        };
        words.iter().map(|(index, word)| (word, fraction(*index))).filter(|word| word.1 > 0).collect()
    };
    let (training, validation) = (select_words(&training_weights), select_words(&held_out_weights));
    if training.is_empty() || validation.is_empty() {
        return Ok(None);
    }

    let train_fit = |index: usize| {
        let pooling = POOLINGS[index % POOLINGS.len()];
        let mut fit = HiddenFit::new(pdfa.frequencies(), pooling, rng::stream(options.seed, index as u64));
        fit.train(&training, budget, 0.0..VALIDATION_POINT, control);
        fit
    };
    let fits: Vec<HiddenFit> = control.parallel(|| (0..fits).into_par_iter().map(train_fit).collect());
    let mut bits = vec![Vec::from_iter(validation.iter().map(|word| pdfa.bits(word.0)))];
    bits.extend(fits.iter().map(|fit| fit.compute_bits(&validation)));
    let (fractions, gain) = fit_mixture_weights(&bits, &validation);
    if gain.is_nan() || gain < MIN_GAIN_BITS {
        return Ok(None);
    }

    let mut chosen: Vec<(HiddenFit, &f64)> =
        fits.into_iter().zip(&fractions[1..]).filter(|fit| *fit.1 >= MIN_MIXTURE_WEIGHT).collect();
    if chosen.is_empty() {
        return Ok(None);
    }
    let common = choose_common_fraction(&pdfa, &mix_fits(&chosen), &validation)?;
    let all = select_words(weights);
    control.parallel(|| {
        chosen.par_iter_mut().for_each(|(fit, _)| fit.train(&all, budget, VALIDATION_POINT..1.0, control))
    });
    Ok(Some(HiddenWeights { common, ..mix_fits(&chosen) }))
}

fn mix_fits(fits: &[(HiddenFit, &f64)]) -> HiddenWeights {
    let mut hidden = HiddenWeights::default();
    // The automaton with counts always keeps a fraction, since only it finds no word impossible.
    fits.iter().for_each(|(fit, fraction)| fit.add_to(&mut hidden, (*fraction * (1.0 - MIN_MIXTURE_WEIGHT)) as f32));
    hidden
}

/// Returns the value for [`HiddenWeights::common`] under which the first steps of the `words` are likeliest.
fn choose_common_fraction(pdfa: &Stochastic, hidden: &HiddenWeights, words: &WeightedWords<'_>) -> Result<Option<f32>> {
    let mixture = pdfa.clone().with_hidden(Some(hidden.clone()))?;
    // For each step, the fraction of words with its prefix, its probability under the counts and the mixture, and its copies.
    let mut steps = Vec::new();
    for &(word, copies) in words {
        let [counted, mixed] = [pdfa, &mixture].map(|model| model.step_bits(&word[..word.len().min(COMPARED_STEPS)]));
        let mut prefix = 1.0;
        for (counted, mixed) in counted.into_iter().zip(mixed).take(COMPARED_STEPS) {
            steps.push((prefix, (-counted).exp2(), (-mixed).exp2(), f64::from(copies)));
            prefix *= (-counted).exp2();
        }
    }
    let bits = |common: Option<f32>| {
        let step = |&(prefix, counted, mixed, copies): &(f64, f64, f64, f64)| {
            let prefix_weight = common.map_or(0.0, |fraction| prefix / f64::from(fraction));
            -copies * ((prefix_weight * counted + mixed) / (prefix_weight + 1.0)).log2()
        };
        (steps.iter().map(step).sum::<f64>(), common)
    };
    Ok(COMMON_PREFIX_FRACTIONS.map(bits).into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).and_then(|best| best.1))
}

/// Returns the number of copies of each word in a systematic sample of every `n`th copy.
fn sample_systematically(weights: &[u32], n: u32) -> Vec<u32> {
    let mut position = 0;
    let count_sampled = |&copies: &u32| {
        let before = position / n;
        position += copies;
        position / n - before
    };
    weights.iter().map(count_sampled).collect()
}

/// Returns the maximum-likelihood mixture weights, given each model's `bits` for each word, and the bits that the mixture
/// saves over the first model alone.
fn fit_mixture_weights(bits: &[Vec<f64>], words: &WeightedWords<'_>) -> (Vec<f64>, f64) {
    let min_bits: Vec<f64> = (0..words.len())
        .map(|index| bits.iter().map(|component_bits| component_bits[index]).fold(f64::MAX, f64::min))
        .collect();
    let relative = |component_bits: &Vec<f64>| {
        component_bits
            .iter()
            .zip(&min_bits)
            .map(|(component_bits, min_bits)| (min_bits - component_bits).exp2())
            .collect()
    };
    let probabilities: Vec<Vec<f64>> = bits.iter().map(relative).collect();
    let copies: Vec<f64> = words.iter().map(|word| f64::from(word.1)).collect();
    let (mut fractions, all) = (vec![1.0 / bits.len() as f64; bits.len()], copies.iter().sum::<f64>());
    let mixed = |fractions: &[f64], index: usize| {
        fractions.iter().zip(&probabilities).map(|(s, component_bits)| s * component_bits[index]).sum::<f64>()
    };
    for _ in 0..200 {
        let scales: Vec<f64> = (0..words.len()).map(|index| copies[index] / mixed(&fractions, index) / all).collect();
        for (fraction, component_bits) in fractions.iter_mut().zip(&probabilities) {
            *fraction *=
                component_bits.iter().zip(&scales).map(|(probability, scale)| probability * scale).sum::<f64>();
        }
    }
    let gain = (0..words.len())
        .map(|index| copies[index] * (bits[0][index] - min_bits[index] + mixed(&fractions, index).log2()))
        .sum();
    (fractions, gain)
}
