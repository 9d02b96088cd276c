//! Labelled words from an automaton, by any of the distributions.

use std::ops::RangeInclusive;

use super::TheoryError;
use super::{Characteristic, Coverage, Form, Machine};
use crate::generate::{RandomBits, Uniform, Walk};
use crate::sample::SampleBuilder;
use crate::{Alphabet, Control, Dfa, Error, Result, Sample, StateId, Symbol, Word, limits, rng};

/// How many draws in a row may miss the requested lengths and label before the search ends.
const MAX_ATTEMPTS: usize = 2_000_000;

/// How many symbols are drawn between checks of the [`Control`].
const SYMBOLS_BETWEEN_CHECKS: usize = 1 << 14;

dfalearn_core::named_enum! {
    /// Which words to take from an automaton.
    pub enum Distribution as "distribution" {
        /// The [`Characteristic`] sample, each word once. Nothing is random.
        Characteristic = "characteristic",
        /// Every word in the range of lengths is equally likely, so most are long.
        Uniform = "uniform",
        /// Every length is equally likely, and then every word of that length.
        Length = "length",
        /// Half are random walks to an accepting state, and half are rejected edits of such walks, as in STAMINA.
        Walk = "walk",
        /// What random programs for [`Machine::simple`] print.
        Simple = "simple",
        /// What random programs for [`Machine::teaching`] print.
        Teaching = "teaching",
    }
}

impl Distribution {
    /// The names of those that draw at random.
    pub const RANDOM_NAMES: &[&str] = Self::NAMES.split_at(1).1;
}

/// What to draw from an automaton.
///
/// ```
/// use dfalearn::theory::{Distribution, Sampling};
/// use dfalearn::{Control, generate};
///
/// let sampling = Sampling { count: Some(50), only: Some(true), ..Sampling::new(Distribution::Uniform) };
/// let sample = sampling.words(&generate::divisible(7)?, &Control::new())?.to_sample()?;
/// assert_eq!((sample.count(true), sample.count(false)), (50, 0));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampling {
    /// The distribution.
    pub distribution: Distribution,
    /// The number of draws, which may repeat; by default [`Self::COUNT`].
    pub count: Option<u64>,
    /// The shortest word.
    pub min_length: usize,
    /// The longest word. By default, for N states: 2N − 1 from programs, 1,000 more than the shortest
    /// accepted word from walks, and otherwise 5 more than the automaton's depth.
    pub max_length: Option<usize>,
    /// The one label to keep.
    pub only: Option<bool>,
    /// The form of a characteristic sample.
    pub form: Form,
    /// The seed.
    pub seed: u64,
}

impl Sampling {
    /// The default number of draws.
    pub const COUNT: u64 = 1000;

    /// The defaults for a distribution.
    pub fn new(distribution: Distribution) -> Self {
        Sampling { distribution, count: None, min_length: 0, max_length: None, only: None, form: Form::Paper, seed: 0 }
    }

    /// Prepares to draw from `dfa`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an option does not apply or no word has the requested length and label, and
    /// [`Error::Stopped`] if `control` stops it.
    pub fn words(&self, dfa: &Dfa, control: &Control) -> Result<Words> {
        let dfa = dfa.minimize();
        let (count, origin) = if self.distribution == Distribution::Characteristic {
            self.characteristic(&dfa, control)?
        } else if self.form == Form::Paper {
            (self.count.unwrap_or(Self::COUNT), Origin::Drawn(self.sampler(&dfa, control)?, self.seed))
        } else {
            return Err(Error::input(TheoryError::FormOfRandomSample { distribution: self.distribution.name() }));
        };
        Ok(Words { dfa, count, only: self.only, origin, control: control.clone() })
    }

    fn characteristic(&self, dfa: &Dfa, control: &Control) -> Result<(u64, Origin)> {
        if self.count.is_some() || self.min_length > 0 || self.max_length.is_some() {
            return Err(Error::input(TheoryError::SizeOfCharacteristicSample));
        }
        let lemma = Characteristic::new(dfa, self.form)?;
        // Which words are needed depends on the order of the letters. A file of words does not
        // record it, and its reader sorts them, so the sample must serve that order too.
        let sorted = Alphabet::sorted(dfa.alphabet().names())?;
        let mut extra = Vec::new();
        if sorted.names() != dfa.alphabet().names() {
            let mut reread = SampleBuilder::over(&sorted);
            for word in lemma.words() {
                control.check()?;
                reread.push_names(dfa.alphabet().decode(&word), dfa.accepts(&word))?;
            }
            for example in Coverage::of(&reread.build()?, dfa, self.form, control)?.missing.examples() {
                extra.push(dfa.alphabet().word(sorted.decode(&example.word))?);
            }
        }
        let count = match self.only {
            Some(label) => lemma
                .words()
                .chain(extra.clone())
                .try_fold(0, |count, word| control.check().map(|()| count + u64::from(dfa.accepts(&word) == label)))?,
            None => lemma.len() + extra.len() as u64,
        };
        Ok((count, Origin::Listed(lemma, extra)))
    }

    /// The random source of words for a minimal automaton.
    pub(super) fn sampler(&self, dfa: &Dfa, control: &Control) -> Result<Sampler> {
        let default = match self.distribution {
            Distribution::Simple | Distribution::Teaching => 2 * dfa.state_count() - 1,
            Distribution::Walk => Walk::default_max_length(dfa),
            _ => dfa.table().shortest_paths(StateId::INITIAL).depth() + 5,
        };
        let (shortest, longest) = (self.min_length, self.max_length.unwrap_or(default.max(self.min_length)));
        if longest > limits::MAX_DRAWN_LENGTH {
            return Err(Error::limit("symbols in a drawn word", limits::MAX_DRAWN_LENGTH));
        }
        if shortest > longest {
            return Err(Error::input(TheoryError::EmptyLengthRange { min_length: shortest, max_length: longest }));
        }
        let uniform = |by_length| Uniform::new(dfa, shortest..=longest, by_length, self.only, control);
        let source = match self.distribution {
            Distribution::Characteristic => return Err(Error::input(TheoryError::NotRandom)),
            Distribution::Uniform => Source::Uniform(uniform(false)?),
            Distribution::Length => Source::Uniform(uniform(true)?),
            // With one state there is no rejected word to find.
            Distribution::Walk => {
                Source::Walk(Walk::new(dfa, longest)?, self.only.or((dfa.state_count() == 1).then_some(true)))
            }
            Distribution::Simple => Source::Programs(Machine::simple(dfa.alphabet(), longest).into()),
            Distribution::Teaching => Source::Programs(Machine::teaching(dfa, longest)?.into()),
        };
        Ok(Sampler { source, lengths: shortest..=longest })
    }
}

#[derive(Clone, Debug)]
enum Source {
    Uniform(Uniform),
    /// With the label of every word, if they share one.
    Walk(Walk, Option<bool>),
    Programs(Box<Machine>),
}

#[derive(Clone, Debug)]
pub(super) struct Sampler {
    source: Source,
    lengths: RangeInclusive<usize>,
}

impl Sampler {
    /// Replaces `word` with one draw, and says whether that gave a word of a requested length.
    #[inline]
    pub(super) fn draw(&mut self, bit_source: &mut RandomBits, word: &mut Word) -> Result<bool> {
        match &mut self.source {
            Source::Uniform(uniform) => uniform.draw(bit_source, word),
            Source::Walk(walk, label) => {
                walk.draw(label.unwrap_or_else(|| bit_source.next_bits(1) == 1), &mut bit_source.rng, word)?
            }
            Source::Programs(machine) => {
                return Ok(machine.draw(bit_source, word) && self.lengths.contains(&word.len()));
            }
        }
        Ok(self.lengths.contains(&word.len()))
    }
}

#[derive(Clone, Debug)]
enum Origin {
    Listed(Characteristic, Vec<Word>),
    Drawn(Sampler, u64),
}

/// Labelled words that are generated lazily, and identically on each pass.
#[derive(Clone, Debug)]
pub struct Words {
    dfa: Dfa,
    count: u64,
    only: Option<bool>,
    origin: Origin,
    control: Control,
}

impl Words {
    /// The number of words.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their symbols.
    pub fn alphabet(&self) -> &Alphabet {
        self.dfa.alphabet()
    }

    /// Calls `visit` with each word and its label, without storing them.
    ///
    /// # Errors
    ///
    /// Those of `visit`, [`Error::Stopped`], and [`Error::Input`] if too many consecutive draws are rejected.
    pub fn for_each(&self, mut visit: impl FnMut(&[Symbol], bool) -> Result<()>) -> Result<()> {
        let mut unchecked = 0;
        let mut emit = |word: &[Symbol], is_in_range: bool, emitted: u64| {
            unchecked += word.len() + 1;
            if unchecked > SYMBOLS_BETWEEN_CHECKS {
                unchecked = 0;
                self.control.progress("drawing", emitted, Some(self.count));
                self.control.check()?;
            }
            let label = Some(self.dfa.accepts(word)).filter(|&label| is_in_range && self.only != Some(!label));
            label.map_or(Ok(false), |label| visit(word, label).map(|()| true))
        };
        match &self.origin {
            Origin::Listed(lemma, extra) => {
                let mut words = lemma.words().chain(extra.iter().cloned());
                words.try_fold(0, |emitted, word| Ok(emitted + u64::from(emit(&word, true, emitted)?))).map(drop)
            }
            Origin::Drawn(sampler, seed) => {
                let (mut sampler, mut bit_source, mut word) =
                    (sampler.clone(), RandomBits::new(rng::seeded(*seed)), Word::new());
                let (mut emitted, mut misses) = (0, 0);
                while emitted < self.count {
                    let is_in_range = sampler.draw(&mut bit_source, &mut word)?;
                    (emitted, misses) =
                        if emit(&word, is_in_range, emitted)? { (emitted + 1, 0) } else { (emitted, misses + 1) };
                    if misses == MAX_ATTEMPTS {
                        return Err(Error::input(TheoryError::NoMatchingDraw { attempts: MAX_ATTEMPTS }));
                    }
                }
                Ok(())
            }
        }
    }

    /// All the words as a sample.
    ///
    /// # Errors
    ///
    /// As for [`Self::for_each`], and if the [`limits`] of a sample are exceeded.
    pub fn to_sample(&self) -> Result<Sample> {
        let mut builder = SampleBuilder::over(self.alphabet()).with_control(&self.control);
        self.for_each(|word, label| builder.push(word, label))?;
        builder.build()
    }
}
