//! The smallest consistent DFA, with proof.

use std::time::Instant;

use dfalearn_core::{Control, Dfa, Error, Guarantee, Learned, Result, Sample, Word};

use crate::description::Usage;
use crate::merge::Engine;
use crate::merge::edsm::Edsm;
use crate::note::PassiveNote;
use crate::options::SearchOptions;
use crate::portfolio::Auto;
use crate::report::report_dfa;
use crate::search::exhaustive::{complete_dfa, find_hypothesis, probe_sizes};

/// Each proof costs about twice the one before, so some sizes are skipped on the way up.
const SIZE_STEP: usize = 3;

/// Proofs up to this size are fast. Beyond it, a heuristic search for a better upper bound saves time.
const QUICK_STATES: usize = 20;

/// The pairs that may be folded before an upper bound is sought.
const PROBE_PAIRS: u64 = 200_000;

/// Finds the smallest complete DFA that fits the sample, by exhaustive search.
///
/// The problem is NP-hard, so give its [`Control`] a time limit. When stopped, it returns the best
/// model so far, and the proved `lower_bound` in the report's findings.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_passive as passive}; }
/// use dfalearn::{Control, Guarantee, Sample, passive::Exact};
///
/// let sample = Sample::from_texts(["", "aaa"], ["a", "aa"])?;
/// let learned = Exact::default().learn(&sample, &Control::new())?;
/// assert_eq!((learned.model.state_count(), learned.report.guarantee), (3, Guarantee::Minimal));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Exact {
    /// Whether also to find out if another DFA of that size fits. The report's findings then hold
    /// `unique` and, if it is false, a `deciding_word` on which two such automata differ.
    pub unique: bool,
}

impl Exact {
    /// Learns the smallest DFA that fits every word of `sample`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the model would exceed the [limits](dfalearn_core::limits).
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let started = Instant::now();
        let (lower, small_model) = probe_sizes(sample, PROBE_PAIRS, control)?;
        let first = small_model.map_or_else(|| Edsm.learn(sample, control).map(|learned| learned.model), Ok)?;
        let mut bounds = SizeBounds { sample, control, lower, best: first.clone() };
        let stop =
            match control.check().and_then(|()| bounds.update_best(&first)).and_then(|()| bounds.tighten_bounds()) {
                Err(Error::Stopped(stop)) => Some(stop),
                closed => closed.map(|()| None)?,
            };
        let alternative = (self.unique && stop.is_none()).then(|| bounds.find_deciding_word());
        let mut learned = report_dfa("exact", bounds.best, sample, stop, started);
        let report = &mut learned.report;
        report.findings.lower_bound = Some(bounds.lower);
        match stop {
            None if report.guarantee == Guarantee::Consistent => report.guarantee = Guarantee::Minimal,
            // With conflicting labels, the model is minimal only for the rows that were kept.
            _ => report.add_note(PassiveNote::LowerBound { states: bounds.lower }),
        }
        match alternative {
            None => {}
            Some(Err(Error::Stopped(stop))) => report.add_note(PassiveNote::UniquenessUnknown { stop }),
            Some(word) => {
                let (word, alphabet) = (word?, sample.alphabet());
                report.findings.unique = Some(word.is_none());
                report.add_note(match &word {
                    None => PassiveNote::Unique,
                    Some(word) => PassiveNote::NotUnique { word: format!("{:?}", alphabet.text(word)) },
                });
                report.findings.deciding_word =
                    word.map(|word| alphabet.decode(&word).into_iter().map(str::to_owned).collect());
            }
        }
        Ok(learned)
    }
}

/// Bounds on the minimum size: no DFA with fewer than `lower` states is consistent, and `best` is.
struct SizeBounds<'a> {
    sample: &'a Sample,
    control: &'a Control,
    lower: usize,
    best: Dfa,
}

impl SizeBounds<'_> {
    fn update_best(&mut self, model: &Dfa) -> Result<()> {
        let model = Usage::new(self.sample, model).redirect_unused_edges(model)?;
        if model.state_count() < self.best.state_count() {
            self.best = model;
        }
        Ok(())
    }

    fn tighten_bounds(&mut self) -> Result<()> {
        let mut searched = false;
        while self.lower < self.best.state_count() {
            if self.lower > QUICK_STATES && !std::mem::replace(&mut searched, true) {
                let options = SearchOptions { effort: 0.05, ..SearchOptions::default() };
                let model =
                    Auto(options).learn(self.sample, self.control)?.model.over(self.sample.alphabet())?.minimize();
                self.update_best(&model)?;
                continue;
            }
            // The steps end just below the best size, where the proof is needed.
            let limit = self.lower + (self.best.state_count() - 1 - self.lower) % SIZE_STEP;
            match find_hypothesis(self.sample, limit, self.control, |engine| {
                Some(complete_dfa(engine, self.sample, false))
            })? {
                Some(model) => self.update_best(&model?)?,
                None => self.lower = limit + 1,
            }
        }
        Ok(())
    }

    /// Returns a word on which `best` differs from another consistent DFA of its size, if there is one.
    fn find_deciding_word(&self) -> Result<Option<Word>> {
        let alternative = |engine: &Engine| {
            let difference = |other| {
                complete_dfa(engine, self.sample, other)
                    .and_then(|alternative| alternative.difference(&self.best))
                    .transpose()
            };
            difference(false).or_else(|| difference(true))
        };
        Ok(find_hypothesis(self.sample, self.lower, self.control, alternative)?
            .transpose()?
            .map(|difference| difference.word))
    }
}
