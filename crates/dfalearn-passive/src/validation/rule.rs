//! The verdict on a model that was found as a rule or as a table over symbol classes.
//!
//! Such a model is not built from the paths of the words, so a transition that few words take is no sign of a fault.
//! What it can have memorised depends only on its description length.

use dfalearn_core::{Sample, Verdict};

use super::estimate::{DEFAULT_EXPONENT, memorised_fraction};
use super::evaluation::Evaluation;
use crate::rules::ScoredRule;

/// A rule is expected to miss one word of each class for this many of its bits, had that word been held out. That is
/// about the length of one test, whose boundary depends on the closest word.
const BITS_PER_MISS: f64 = 30.0;

/// Returns the verdict on `rule`. `evaluation` has its results, without exceptions, on `words`, whose labels take
/// `label_bits` with no model. A word with an unseen symbol gets the class `default_class`, if there is one.
pub(crate) fn estimate_rule_verdict(
    rule: &ScoredRule,
    mut evaluation: Evaluation,
    words: &Sample,
    label_bits: f64,
    default_class: Option<u32>,
) -> Verdict {
    let (model_bits, explained_bits) = (rule.candidate.model_bits, (label_bits - rule.error_bits).max(0.0));
    let memorised = memorised_fraction(model_bits / explained_bits.max(f64::MIN_POSITIVE), DEFAULT_EXPONENT);
    let mut class_sizes = vec![0.0; evaluation.class_count()];
    evaluation.outcomes.iter().for_each(|outcome| class_sizes[outcome.class as usize] += 1.0);
    let (word_count, has_unique_symbol) = (evaluation.outcomes.len() as f64, find_unique_symbols(words));
    evaluation.add_trials(|index, outcome| {
        let class_size: f64 = class_sizes[outcome.class as usize];
        // A memorised label is right on a new word only as often as its class occurs.
        let overfit = (memorised * (1.0 - class_size / word_count)).max(model_bits / BITS_PER_MISS / class_size);
        let is_lost = has_unique_symbol.get(index) == Some(&true) && Some(outcome.class) != default_class;
        Some(if outcome.is_wrong || is_lost { 1.0 } else { overfit.min(1.0) })
    });
    Verdict::new(evaluation.rates(), model_bits, explained_bits)
}

/// Returns, for each distinct word, whether it has a symbol that occurs at only one node of the prefix tree.
fn find_unique_symbols(words: &Sample) -> Vec<bool> {
    let mut counts = vec![0u32; words.alphabet().len()];
    words.prefixes()[1..].iter().for_each(|prefix| counts[prefix.symbol.index()] += 1);
    let mut flags = Vec::with_capacity(words.len());
    words.descend_to_endings(
        false,
        |is_found, symbol| is_found || counts[symbol.index()] == 1,
        |_, _, is_found| flags.push(is_found),
    );
    flags
}
