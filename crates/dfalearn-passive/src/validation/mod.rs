//! Estimates the accuracy of a model on new words, from its structure or by cross-validation.
//!
//! Both methods serve every kind of machine. Each gives every distinct word a probability of being misclassified had it
//! been held out, and `evaluation` turns those into rates.

mod cross_validation;
mod dfa;
mod estimate;
mod evaluation;
mod format;
mod rule;
pub(crate) mod transducer;

pub use cross_validation::{
    CrossValidation, Dataset, FOLD_COUNT, FoldLearner, add_validation, assign_folds, cross_validate,
};
pub(crate) use estimate::{DEFAULT_EXPONENT, NOISE_FREE_EXPONENT};
pub use format::has_sufficient_rows;
pub(crate) use format::{count_accepted_words, make_format_verdict, make_list_verdict};
pub(crate) use rule::estimate_rule_verdict;
