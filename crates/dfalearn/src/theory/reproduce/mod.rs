//! Runs the claims of both papers, and reports the measurement for each.

mod simple;
mod smallest;

use std::fmt::Display;
use std::path::Path;

use serde::Serialize;

use super::PassiveLearner;
use crate::{Control, Dfa, Result, Word};
use dfalearn_active::{Method, Redirect};
use dfalearn_io::render::Plot;
use dfalearn_io::write_file;
use dfalearn_sul::SmallestCounterexampleTeacher;

dfalearn_core::named_enum! {
    /// What the papers claim, by their own numbering.
    pub enum Claim as "claim" {
        /// REDIRECT needs at most 1 + kn² − kn smallest counterexamples.
        Theorem3_3 = "theorem-3.3",
        /// LEVELED-REDIRECT needs at most kn lg n (1 + o(1)).
        Theorem4_3 = "theorem-4.3",
        /// Every learner needs as many as the SC-dimension.
        Lemma4_4 = "lemma-4.4",
        /// The SC-dimension of DFAs is of the order kn lg n.
        Lemma4_5 = "lemma-4.5",
        /// A simple DFA has a characteristic sample of short and simple words.
        Lemma1 = "lemma-1",
        /// A sample of polynomial size probably holds it.
        Lemma2 = "lemma-2",
        /// Algorithm A probably returns the target.
        Theorem1 = "theorem-1",
        /// The worked examples of both papers.
        Examples = "examples",
    }
}

impl Claim {
    /// Its name in its paper.
    pub fn title(self) -> String {
        self.name()[..1].to_uppercase() + &self.name()[1..].replace('-', " ")
    }
}

/// One part of a claim, beside what was measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The claim's [title](Claim::title).
    pub claim: String,
    /// What the paper says.
    pub claimed: String,
    /// What happened.
    pub measured: String,
    /// Whether they agree.
    pub holds: bool,
}

/// A learner from smallest counterexamples, which is leveled if it is given a length.
pub type ActiveLearner = fn(Method, Option<usize>, &mut dyn SmallestCounterexampleTeacher, &Control) -> Result<Dfa>;

fn redirect(
    method: Method,
    length: Option<usize>,
    teacher: &mut dyn SmallestCounterexampleTeacher,
    control: &Control,
) -> Result<Dfa> {
    let learner = Redirect { method, ..Redirect::default() };
    Ok(match length {
        None => learner.learn(teacher, control)?.model,
        Some(length) => learner.learn_leveled(length, teacher, control, None)?.model.to_dfa(),
    })
}

/// The experiment. Counterexamples are counted at the teacher, and every model is compared with its
/// target, so no result depends on a learner's own report.
///
/// ```
/// use dfalearn::Control;
/// use dfalearn::theory::{Claim, Reproduce};
///
/// assert!(Reproduce::default().run(&[Claim::Examples], &Control::new())?.holds());
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reproduce {
    /// The learner for the first paper, in place of [`Redirect`].
    pub active: ActiveLearner,
    /// The learner for the second, in place of RPNI.
    pub passive: PassiveLearner,
    /// Whether to measure the learning curves, which no claim depends on.
    pub curves: bool,
    /// The seed.
    pub seed: u64,
}

impl Default for Reproduce {
    fn default() -> Self {
        Reproduce { active: redirect, passive: super::pac::rpni, curves: false, seed: 0 }
    }
}

impl Reproduce {
    /// Runs these claims, or all of them if there are none. A learner's error fails its claim.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`](crate::Error::Stopped) if `control` stops it.
    pub fn run(&self, claims: &[Claim], control: &Control) -> Result<Reproduction> {
        let mut results = Reproduction::default();
        let claims: Vec<_> = Claim::ALL.iter().filter(|claim| claims.is_empty() || claims.contains(claim)).collect();
        let silent_control = control.clone().with_progress(|_| {});
        for (completed_count, &&claim) in claims.iter().enumerate() {
            control.progress(claim.name(), completed_count as u64, Some(claims.len() as u64));
            let mut experiment = Experiment { options: self, control: &silent_control, claim, results: &mut results };
            let outcome = match claim {
                Claim::Theorem3_3 => experiment.theorem_3_3(),
                Claim::Theorem4_3 => experiment.theorem_4_3(),
                Claim::Lemma4_4 => experiment.lemma_4_4(),
                Claim::Lemma4_5 => experiment.lemma_4_5(),
                Claim::Lemma1 => experiment.lemma_1(),
                Claim::Lemma2 => experiment.algorithm_a("S_c is drawn", |rate| rate.covered),
                Claim::Theorem1 => {
                    experiment.algorithm_a("RPNI is exact", |rate| rate.exact).and_then(|()| experiment.curves())
                }
                Claim::Examples => experiment.first_example().and_then(|()| experiment.second_example()),
            };
            // A learner that was stopped returns what it has, which must not count against the claim.
            control.check()?;
            if let Err(error) = outcome {
                experiment.record("the experiment runs to its end", error, false);
            }
        }
        Ok(results)
    }
}

/// What [`Reproduce::run`] found.
#[derive(Clone, Debug, Default)]
pub struct Reproduction {
    /// The findings, in the order of the papers.
    pub findings: Vec<Finding>,
    /// The plots, each with a name for its files.
    pub plots: Vec<(&'static str, Plot)>,
}

impl Reproduction {
    /// Whether every finding agrees with its claim.
    pub fn holds(&self) -> bool {
        self.findings.iter().all(|finding| finding.holds)
    }

    /// Saves `claims.csv`, and each plot as a table and a picture, in a directory that exists.
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) for the first file that cannot be written.
    pub fn write(&self, directory: &Path) -> Result<()> {
        let mut saved = write_file(&directory.join("claims.csv"), |out| {
            let mut table = csv::Writer::from_writer(out);
            self.findings.iter().try_for_each(|finding| table.serialize(finding))?;
            table.flush()
        });
        // Every file is attempted, even after a failure.
        for (name, plot) in &self.plots {
            for extension in Plot::EXTENSIONS {
                saved = saved.and(plot.write(&directory.join(name).with_extension(extension)));
            }
        }
        saved
    }
}

/// The work on one claim.
struct Experiment<'a> {
    options: &'a Reproduce,
    control: &'a Control,
    claim: Claim,
    results: &'a mut Reproduction,
}

impl Experiment<'_> {
    fn record(&mut self, claimed: impl Display, measured: impl Display, holds: bool) {
        let (claimed, measured) = (claimed.to_string(), measured.to_string());
        self.results.findings.push(Finding { claim: self.claim.title(), claimed, measured, holds });
    }

    /// A claim about each of many items, which `noun` names.
    fn record_all(&mut self, claimed: impl Display, noun: &str, results: impl IntoIterator<Item = bool>) {
        let (passed, all) =
            results.into_iter().fold((0, 0), |(passed, all), holds| (passed + usize::from(holds), all + 1));
        self.record(claimed, format!("{passed} of {all} {noun}"), passed == all);
    }

    /// A claim that each value is at most its bound.
    fn record_within(&mut self, claimed: impl Display, pairs: impl IntoIterator<Item = (f64, f64)>) {
        let worst = pairs.into_iter().map(|(value, bound)| value / bound).fold(0.0, f64::max);
        self.record(claimed, format!("at most {worst:.2} of that"), worst <= 1.0);
    }

    /// A claim that a list of words is as printed.
    fn record_words(&mut self, name: &str, printed: &str, dfa: &Dfa, words: impl Iterator<Item = Word>) {
        let show = |word: Word| if word.is_empty() { "λ".to_owned() } else { dfa.alphabet().text(&word) };
        let found = words.map(show).collect::<Vec<_>>().join(", ");
        self.record(format!("{name} = {{{printed}}}"), format!("{{{found}}}"), found == printed);
    }
}
