//! The learners that search for a DFA: `auto` and `beam`. Each is a list of generators for the scheduler.

mod beam_search;
mod column;
mod merging;
mod noisy_alternative;
mod report;
mod suffix_dependence;
mod task;
mod tuning;
mod walkers;

use std::cell::LazyCell;
use std::time::Instant;

use dfalearn_core::{Control, Learned, Result, Sample, Symbol};
use dfalearn_rules::TrainingSet;

use crate::description::compute_label_bits;
use crate::expression::refine;
use crate::options::SearchOptions;
use crate::rules::{RuleTask, has_long_words};
use crate::search::evidence::{Evidence, Labels};
use column::create_format_generator;
use merging::*;
use task::Task;

/// The default learner. It runs independent generators of models, the cheapest first, compares their models by
/// description length, and searches further only while the best one explains the sample poorly.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_passive as passive}; }
/// use dfalearn::{Control, Sample, passive::Auto};
///
/// // Positive words alone are read as runs of a system.
/// let runs = ["ab", "abab", "ababab", "abababab"];
/// let learned = Auto::default().learn(&Sample::from_texts(runs, [])?, &Control::new())?;
/// assert!(learned.model.accepts_text("ababababab") && !learned.model.accepts_text("ba"));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Auto(pub SearchOptions);

impl Auto {
    /// Learns a DFA that fits every word of `sample`, unless noise is allowed.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the model would exceed the [limits](dfalearn_core::limits),
    /// or if the effort is invalid.
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let (started, options) = (Instant::now(), self.0);
        let mut task = Task::new(sample, options, control)?;
        task.may_reduce_budget = task.has_both_labels() && !options.noise;
        // Rules go before merging on long words, and after its first passes on short ones.
        let merge_work = 2 * Labels::PAIR_COST * task.get_pass_work();
        let (merge_delay, delay) = if has_long_words(sample) { (merge_work, 0) } else { (0, merge_work) };
        let get_label = &|index: usize| Some(Symbol::new(sample.endings()[index].label.into()));
        let build_data: &dyn Fn() -> _ = &|| TrainingSet::from_sample(sample, options.noise);
        let (label_bits, data) = (compute_label_bits(sample), LazyCell::new(build_data));
        let rules = RuleTask {
            words: sample,
            get_label,
            label_bits,
            data,
            subsample: Default::default(),
            delay,
            options,
            control,
        };

        let mut generators = vec![create_format_generator(&task)];
        generators.extend(match (task.has_both_labels(), options.noise) {
            (false, _) => vec![create_trace_generator(&task)],
            (true, true) => vec![create_noisy_generator(&task, merge_delay)],
            (true, false) => {
                vec![create_edsm_generator(&task), create_rpni_generator(&task), create_trace_generator(&task)]
            }
        });
        generators.extend(rules.create_generators());
        refine(task.learn("auto", generators, started)?, sample, options, control, started)
    }
}

/// Beam search on the posterior, with evidence from labels or from traces. It is [`Auto`] without
/// the other generators.
#[derive(Clone, Copy, Debug, Default)]
pub struct Beam(pub SearchOptions);

impl Beam {
    /// Learns a DFA that fits every word of `sample`, unless noise is allowed.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the model would exceed the [limits](dfalearn_core::limits),
    /// or if the effort is invalid.
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let (started, task) = (Instant::now(), Task::new(sample, self.0, control)?);
        let generators = match (task.has_both_labels(), self.0.noise) {
            (false, _) => vec![create_trace_generator(&task)],
            (true, true) => vec![create_noisy_generator(&task, 0)],
            (true, false) => vec![create_label_generator(&task, None), create_trace_generator(&task)],
        };
        task.learn("beam", generators, started)
    }
}
