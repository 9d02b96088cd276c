//! The claims of Parekh and Honavar, with [`Machine`](crate::theory::Machine) in place of **m**.

use super::Experiment;
use crate::theory::characteristic::label_words;
use crate::theory::{Characteristic, Class, Coverage, Distribution, Form, Pac, Rate, Sampling};
use crate::{Alphabet, Dfa, Error, Result, Sample, generate, rng};

const TRIALS: u64 = 200;

fn lock(combination: &str) -> Result<Dfa> {
    let binary = Alphabet::numbered(2)?;
    generate::lock(&binary, &binary.parse(combination)?)
}

fn length(length: usize) -> Result<Dfa> {
    generate::words_of_length(&Alphabet::numbered(2)?, length)
}

impl Experiment<'_> {
    fn pac(&self) -> Pac {
        Pac { trials: TRIALS, learner: self.options.passive, seed: self.options.seed, ..Pac::default() }
    }

    fn identifies(&self, sample: &Sample, target: &Dfa) -> Result<bool> {
        Ok((self.options.passive)(sample, self.control)?.difference(target)?.is_none())
    }

    pub(super) fn lemma_1(&mut self) -> Result<()> {
        let mut rng = rng::seeded(self.options.seed);
        let mut targets = Class::dfas(&Alphabet::numbered(2)?, 3)?.members().to_vec();
        for (symbols, states) in [2, 3, 5].into_iter().flat_map(|symbols| [10, 30, 100].map(|states| (symbols, states)))
        {
            let alphabet = Alphabet::numbered(symbols)?;
            targets.push(generate::random_dfa_exact(&alphabet, states, &mut rng)?);
            targets.push(generate::forest_fire_dfa(&alphabet, states, &mut rng, self.control)?);
        }
        let (mut characteristic, mut learned, mut lengths, mut sizes) = (vec![], vec![], vec![], vec![]);
        for (seed, target) in (self.options.seed % (1 << 32)..).zip(&targets) {
            let lemma = Characteristic::new(target, Form::Paper)?;
            let sample = lemma.to_sample()?;
            characteristic.push(Coverage::of(&sample, target, Form::Paper, self.control)?.is_characteristic());
            let noise = Sampling { count: Some(50), seed, ..Sampling::new(Distribution::Length) };
            let noise = noise.words(target, self.control)?.to_sample()?;
            let superset = label_words(target, lemma.words().chain(noise.examples().map(|example| example.word)))?;
            learned.push(self.identifies(&sample, target)? && self.identifies(&superset, target)?);
            let (n, k) = (target.state_count() as f64, target.alphabet().len() as f64);
            lengths.extend(lemma.words().map(|word| (word.len() as f64, 2.0 * n - 1.0)));
            sizes.push((lemma.len() as f64, 2.0 * n * n * k + 2.0 * n * n + n * k - n));
        }
        self.record_all("the set S_c is characteristic", "targets", characteristic);
        self.record_all("RPNI is exact on it, and on a superset", "targets", learned);
        self.record_within("its words have at most 2N − 1 letters", lengths);
        self.record_within("it has at most 2N²k + 2N² + Nk − N words", sizes);

        // A tag, then a tag and γ(n) for the automaton, then an index below N(2N + 1).
        let mut programs = Vec::new();
        for n in (1..=8).map(|bits| 1 << bits) {
            for target in [generate::counter(n)?, length(n)?] {
                let allowed = 4.0 * (target.state_count() as f64).log2() + 8.0;
                programs
                    .extend(self.pac().bound(&target, Distribution::Simple, self.control)?.map(|b| (b.bits, allowed)));
            }
        }
        self.record_within("its words are simple: here, 4 lg N + 8 bits", programs);
        Ok(())
    }

    /// Finds how often the `event` fails at Lemma 2's sample size.
    pub(super) fn algorithm_a(&mut self, event: &str, successes: fn(&Rate) -> u64) -> Result<()> {
        let figure = generate::simple_pac_figure;
        let teaching = [figure()?, generate::tomita(3)?, generate::counter(10)?, length(10)?, lock("1001110101")?];
        let simple = [figure()?, generate::tomita(1)?, generate::counter(3)?, length(2)?];
        let pac = self.pac();
        for (distribution, targets) in [(Distribution::Simple, &simple[..]), (Distribution::Teaching, &teaching)] {
            let mut worst = TRIALS;
            for target in targets {
                worst =
                    worst.min(successes(&pac.run(target, distribution, self.control)?.measured.map_err(Error::input)?));
            }
            let claimed = format!("{event} with probability {}: {distribution} examples", 1.0 - pac.delta);
            let measured = format!("{worst} of {TRIALS} on the worst of {} targets", targets.len());
            self.record(claimed, measured, (TRIALS - worst) as f64 <= pac.delta * TRIALS as f64);
        }
        Ok(())
    }

    pub(super) fn curves(&mut self) -> Result<()> {
        if !self.options.curves {
            return Ok(());
        }
        for (file, title, target, size) in [
            ("learning-counter", "Algorithm A on a counter modulo 8", generate::counter(8)?, 1 << 14),
            ("learning-lock", "Algorithm A on a combination lock of 16 letters", lock("1001110101100010")?, 1 << 14),
        ] {
            let pac = Pac { trials: 40, size: Some(size), ..self.pac() };
            self.results.plots.push((file, pac.plot(title, &target, Pac::COMPARED, self.control)?));
        }
        Ok(())
    }

    pub(super) fn second_example(&mut self) -> Result<()> {
        let target = generate::simple_pac_figure()?;
        let lemma = Characteristic::new(&target, Form::Paper)?;
        self.record_words("S_p(L)", "λ, a, b, aa", &target, lemma.short_prefixes());
        self.record_words("N(L)", "λ, a, b, aa, aaa", &target, lemma.kernel());
        let mut words: Vec<_> = lemma.words().collect();
        words.sort();
        for (name, printed, label) in [("S+", "b, aa, aaaa", true), ("S−", "λ, a, aaa, baa", false)] {
            self.record_words(
                name,
                printed,
                &target,
                words.iter().filter(|word| target.accepts(word) == label).cloned(),
            );
        }
        let sample = Sample::from_texts(["b", "aa", "aaaa"], ["", "a", "aaa", "baa"])?;
        let coverage = Coverage::of(&sample, &target, Form::Paper, self.control)?;
        let holds = coverage.structurally_complete && coverage.is_characteristic();
        self.record(
            "S is structurally complete and characteristic",
            format!("{} words missing", coverage.missing.len()),
            holds,
        );
        let model = (self.options.passive)(&sample, self.control)?;
        let exact = model.difference(&target)?.is_none();
        self.record("RPNI learns its paper's Figure 1 from S", format!("{} states", model.state_count()), exact);
        Ok(())
    }
}
