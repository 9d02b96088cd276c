//! The claims of Birkendorf, Böker and Simon.

use rand::RngExt;

use super::Experiment;
use crate::automaton::LeveledDfa;
use crate::generate::{self, index_bits};
use crate::rng::{self, Rng};
use crate::theory::{Adversary, Class, Construction, Shattering, sc_dimension, vc_dimension};
use crate::{Alphabet, Dfa, Result, Word};
use dfalearn_active::{Method, NerodeDiagram};
use dfalearn_io::render::{Plot, Scale, Series};
use dfalearn_sul::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, SmallestCounterexampleTeacher, Teacher};

const METHODS: [Method; 2] = [Method::Published, Method::Tree];

/// The classes that are plotted, by their maximum state count. Lemma 4.5 fits a quarter as many rows in them.
const SIZES: [usize; 7] = [8, 16, 32, 64, 128, 256, 512];

/// The random targets of each size and alphabet.
const TARGETS_PER_SIZE: usize = 3;

/// Counts the counterexamples of the teacher that it wraps.
struct CountingTeacher<'a>(&'a mut dyn SmallestCounterexampleTeacher, usize);

impl Teacher for CountingTeacher<'_> {
    fn alphabet(&self) -> &Alphabet {
        self.0.alphabet()
    }
}

impl EquivalenceTeacher for CountingTeacher<'_> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        self.0.counterexample(hypothesis).inspect(|answer| self.1 += usize::from(answer.is_some()))
    }
}

impl SmallestCounterexampleTeacher for CountingTeacher<'_> {}

/// One learner on one target.
struct Measurement {
    target: Dfa,
    length: Option<usize>,
    exact: bool,
    counterexamples: usize,
}

/// Theorem 3.3's bound.
fn compute_quadratic_bound(symbols: usize, states: usize) -> f64 {
    (1 + symbols * states * (states - 1)) as f64
}

/// Theorem 4.3's bound, less its o(1).
fn compute_log_linear_bound(symbols: usize, states: usize) -> f64 {
    (symbols * states) as f64 * (states as f64).log2()
}

/// What halving gives for size_runs widths of levels: 1 + Σ (k w_{j−1} − 1) ⌈lg w_j⌉.
fn compute_halving_bound(target: &LeveledDfa) -> f64 {
    let width = |level| target.level(level).len();
    let edges_into = |level: usize| target.alphabet().len() * width(level - 1) - 1;
    (1..=target.length()).map(|j| edges_into(j) * index_bits(width(j) as u64) as usize).sum::<usize>() as f64 + 1.0
}

/// A random target of at most `states` states, with the length of its words if it is `leveled`.
fn generate_target(alphabet: &Alphabet, states: usize, leveled: bool, rng: &mut Rng) -> Result<(Dfa, Option<usize>)> {
    if !leveled {
        return Ok((generate::random_dfa_exact(alphabet, states, rng)?, None));
    }
    let length = 2 * states.ilog2() as usize;
    let width = states / (length + 1);
    let dead = (length + 1) * width;
    let next = |state: usize, _| dead.min((state / width + 1) * width + rng.random_range(0..width));
    let accepts = |state| state / width == length && state % 2 == 0;
    Ok((Dfa::from_fn(alphabet.clone(), dead + 1, next, accepts)?.minimize(), Some(length)))
}

impl Experiment<'_> {
    fn run_learner(
        &self,
        method: Method,
        length: Option<usize>,
        teacher: &mut dyn SmallestCounterexampleTeacher,
    ) -> Result<(Dfa, usize)> {
        self.control.check()?;
        let mut counting = CountingTeacher(teacher, 0);
        Ok(((self.options.active)(method, length, &mut counting, self.control)?, counting.1))
    }

    fn learn(&self, method: Method, target: &Dfa, length: Option<usize>) -> Result<Measurement> {
        let (model, counterexamples) = self.run_learner(method, length, &mut AutomatonTeacher::new(target))?;
        Ok(Measurement { exact: model == *target, target: target.clone(), length, counterexamples })
    }

    fn against_adversary(
        &self,
        method: Method,
        shattering: impl Shattering,
        length: Option<usize>,
    ) -> Result<Measurement> {
        let mut adversary = Adversary::new(shattering)?;
        let (model, counterexamples) = self.run_learner(method, length, &mut adversary)?;
        // A learner that stops early may still have a counterexample.
        let exact = adversary.counterexample(&Hypothesis::of(&model))?.is_none();
        Ok(Measurement { exact, target: adversary.target().clone(), length, counterexamples })
    }

    /// Runs the published learner on every member of a class, on random targets and against the
    /// adversary, and plots the worst cases over two letters beside those of `redirect-tree`.
    fn measure_class(
        &mut self,
        class: &Class,
        length: Option<usize>,
        names: [&'static str; 3],
    ) -> Result<Vec<Measurement>> {
        let ([file, published, upper], leveled) = (names, length.is_some());
        let small = class.members().iter().map(|target| self.learn(Method::Published, target, length));
        let mut runs = small.collect::<Result<Vec<_>>>()?;
        let mut rng = rng::seeded(self.options.seed);
        for symbols in [3, 5, 10] {
            for &states in &SIZES[..4] {
                let (target, length) = generate_target(&Alphabet::numbered(symbols)?, states, leveled, &mut rng)?;
                runs.push(self.learn(Method::Published, &target, length)?);
            }
        }

        let binary = Alphabet::numbered(2)?;
        let bound = if leveled { compute_log_linear_bound } else { compute_quadratic_bound };
        let mut lines = [
            Series::bound(upper, SIZES.map(|states| (states as f64, bound(2, states)))),
            Series::measured(published, []),
            Series::measured("redirect-tree", []),
            Series::bound("Lemmas 4.4 and 4.5: |S|", []),
        ];
        for states in SIZES {
            let construction = Construction::new(&binary, states / 4)?;
            lines[3].points.push((states as f64, construction.points().len() as f64));
            let targets = (0..TARGETS_PER_SIZE).map(|_| generate_target(&binary, states, leveled, &mut rng));
            let targets = targets.collect::<Result<Vec<_>>>()?;
            for (method, line) in METHODS.into_iter().zip(&mut lines[1..]) {
                let against_adversary =
                    self.against_adversary(method, construction.clone(), length.map(|_| construction.length()));
                let learned = targets.iter().map(|(target, length)| self.learn(method, target, *length));
                let size_runs = learned.chain([against_adversary]).collect::<Result<Vec<_>>>()?;
                line.points
                    .push((states as f64, size_runs.iter().map(|run| run.counterexamples).max().unwrap_or(0) as f64));
                runs.extend(size_runs);
            }
        }
        let kind = if leveled { "Leveled DFAs" } else { "DFAs" };
        let title = format!("{kind} over two letters: the worst of random targets and the adversary");
        let plot = Plot::new(&title, "most states n", "smallest counterexamples", Scale::Logarithmic);
        self.results.plots.push((file, Plot { series: lines.into(), ..plot }));
        self.record_all(format!("{published} returns the target"), "runs", runs.iter().map(|run| run.exact));
        Ok(runs)
    }

    pub(super) fn theorem_3_3(&mut self) -> Result<()> {
        let names = ["counterexamples", "REDIRECT", "Theorem 3.3: 1 + kn² − kn"];
        let runs = self.measure_class(&Class::dfas(&Alphabet::numbered(2)?, 3)?, None, names)?;
        let bound = |run: &Measurement| compute_quadratic_bound(run.target.alphabet().len(), run.target.state_count());
        let pairs = runs.iter().map(|run| (run.counterexamples as f64, bound(run)));
        self.record_within("it takes at most 1 + kn² − kn counterexamples", pairs);
        Ok(())
    }

    pub(super) fn theorem_4_3(&mut self) -> Result<()> {
        let names = ["counterexamples-leveled", "LEVELED-REDIRECT", "Theorem 4.3: kn lg n"];
        let runs = self.measure_class(&Class::leveled(&Alphabet::numbered(2)?, 3, usize::MAX)?, Some(3), names)?;
        let (mut printed, mut explicit) = (Vec::new(), Vec::new());
        for run in runs {
            let target = LeveledDfa::from_dfa(&run.target, run.length.unwrap_or(0))?;
            printed.push((
                run.counterexamples as f64,
                compute_log_linear_bound(target.alphabet().len(), target.state_count()),
            ));
            explicit.push((run.counterexamples as f64, compute_halving_bound(&target)));
        }
        self.record_within("it takes at most kn lg n counterexamples", printed);
        self.record_within("by halving, at most 1 + Σ (k w[j−1] − 1) ⌈lg w[j]⌉", explicit);
        Ok(())
    }

    pub(super) fn lemma_4_4(&mut self) -> Result<()> {
        let mut adversary_runs = Vec::new();
        for (symbols, rows) in [(2, 2), (2, 16), (2, 64), (3, 32), (5, 8)] {
            let construction = Construction::new(&Alphabet::numbered(symbols)?, rows)?;
            for method in METHODS {
                for length in [None, Some(construction.length())] {
                    adversary_runs.push((
                        self.against_adversary(method, construction.clone(), length)?,
                        construction.points().len(),
                    ));
                }
            }
        }
        for (_, class, length) in list_small_classes()? {
            let shattering = class.shattering(self.control)?;
            for method in METHODS {
                adversary_runs
                    .push((self.against_adversary(method, shattering.clone(), length)?, shattering.points().len()));
            }
        }
        let forced = adversary_runs.iter().map(|(run, points)| run.exact && run.counterexamples >= *points);
        self.record_all("the adversary forces |S| counterexamples", "runs of 4 learners", forced);
        Ok(())
    }

    pub(super) fn lemma_4_5(&mut self) -> Result<()> {
        let mut rng = rng::seeded(self.options.seed);
        let (mut realized, mut sizes) = (Vec::new(), Vec::new());
        for (symbols, rows) in (1..=12).flat_map(|bits| [(2, 1 << bits), (3, 1 << bits)]) {
            self.control.check()?;
            let construction = Construction::new(&Alphabet::numbered(symbols)?, rows)?;
            let pattern: Vec<bool> = construction.points().iter().map(|_| rng.random()).collect();
            let leveled = LeveledDfa::from_dfa(&construction.realize(&pattern)?, construction.length())?;
            let nothing_else = leveled.count_words() == pattern.iter().filter(|&&value| value).count().into();
            realized.push(nothing_else && construction.points().iter().map(|word| leveled.accepts(word)).eq(pattern));
            sizes.push((leveled.state_count() as f64, (4 * rows - 1) as f64));
        }
        self.record_all("kn ⌊lg n − lg lg n⌋ words are SC-shattered", "patterns, n ≤ 4096", realized);
        self.record_within("by leveled DFAs of at most 4n − 1 states", sizes);

        let classes = list_small_classes()?;
        for family in classes.chunk_by(|a, b| a.2 == b.2) {
            let (mut holds, mut sc, mut vc) = (true, Vec::new(), Vec::new());
            for (states, class, _) in family {
                let tables = class.truth_tables();
                let sc_size = sc_dimension(&tables, self.control)?.dimension();
                let vc_size = vc_dimension(&tables, self.control)?.dimension();
                holds &= sc_size <= vc_size
                    && vc_size as f64
                        <= compute_log_linear_bound(2, *states) + (*states as f64).log2() + *states as f64;
                sc.push(sc_size.to_string());
                vc.push(vc_size.to_string());
            }
            let (kind, relation) = family[0].2.map_or(("DFAs", "≥ "), |_| ("3 levels", ""));
            let claimed =
                format!("SC ≤ VC ≤ lg(n 2^n n^kn): {kind}, n = {} to {}", family[0].0, family[family.len() - 1].0);
            self.record(claimed, format!("SC {}; VC {relation}{}", sc.join(" "), vc.join(" ")), holds);
        }
        Ok(())
    }

    pub(super) fn first_example(&mut self) -> Result<()> {
        let target = generate::redirect_figure()?;
        let (model, _) = self.run_learner(Method::Published, None, &mut AutomatonTeacher::new(&target))?;
        self.record("REDIRECT learns its paper's Figure 1", format!("{} states", model.state_count()), model == target);
        let diagram = NerodeDiagram::of(&model);
        let representants = diagram.table().states().map(|state| diagram.representant(state));
        self.record_words("R(L)", "λ, 0, 00, 01, 001", &model, representants);
        Ok(())
    }
}

/// Classes over two letters: the most states, the class, and the length of its words if it is leveled.
fn list_small_classes() -> Result<Vec<(usize, Class, Option<usize>)>> {
    let binary = Alphabet::numbered(2)?;
    let leveled = (4..=9).map(|states| Ok((states, Class::leveled(&binary, 3, states)?, Some(3))));
    leveled.chain((1..=3).map(|states| Ok((states, Class::dfas(&binary, states)?, None)))).collect()
}
