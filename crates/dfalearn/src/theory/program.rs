//! A prefix-free code whose programs print words: a computable substitute for the universal distribution.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::{Characteristic, Form};
use crate::generate::{self, RandomBits, index_bits};
use crate::{Alphabet, Dfa, Result, Symbol, Word, limits};

/// The bits that choose among the four kinds of word, or of automaton.
pub(super) const TAG_BITS: u32 = 2;

/// The most deeply nested program that is run.
const MAX_NESTING: usize = 100;

/// The most transitions in the automata that are kept from one program to the next.
const CACHED_TRANSITIONS: usize = 200_000;

/// Runs programs of this code, in which γ is Elias's gamma code:
///
/// ```text
/// word := 00 γ(length + 1) letters | 01 γ(count) word | 10 word word | 11 dfa index
/// dfa  := 00 γ(n) | 01 γ(n) | 10 word | 11 γ(n) table
/// ```
///
/// A word is a literal, repeated, concatenated from two, or picked from an automaton's [`Characteristic`]
/// sample. An automaton accepts the words of length n, counts the last symbol modulo n, is a
/// [lock](generate::lock), or is given by each state's targets and then its label.
///
/// On fair coin flips, a word with an ℓ-bit program is printed with probability at least 2^−ℓ. This is not
/// the universal distribution **m**, and most simple automata have no short program here.
///
/// ```
/// use dfalearn::{Alphabet, theory::Machine};
///
/// let alphabet = Alphabet::from_characters("ab")?;
/// // Three times: the word of one letter, b.
/// let program: Vec<bool> = "01 011 00 010 1".chars().filter(|&c| c != ' ').map(|c| c == '1').collect();
/// assert_eq!(Machine::simple(&alphabet, 100).run(&program), Some(alphabet.parse("bbb")?));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Machine {
    alphabet: Alphabet,
    max_length: usize,
    /// The target's sample, if programs are given the target and so omit `dfa`.
    target_sample: Option<Characteristic>,
    cache: FxHashMap<Description, Characteristic>,
    cached_transitions: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Description {
    Length(usize),
    Counter(usize),
    Lock(Word),
    /// Each state's targets, and then its label.
    Table(Vec<usize>),
}

impl Description {
    pub(super) fn dfa(&self, alphabet: &Alphabet) -> Result<Dfa> {
        let symbols = alphabet.len();
        match self {
            Description::Length(length) => generate::words_of_length(alphabet, *length),
            &Description::Counter(modulus) => {
                let next = |count, symbol| (count + usize::from(symbol + 1 == symbols)) % modulus;
                Dfa::from_fn(alphabet.clone(), modulus, next, |count| count == 0)
            }
            Description::Lock(combination) => generate::lock(alphabet, combination),
            Description::Table(cells) => {
                let cell = |state, column| cells[state * (symbols + 1) + column];
                Dfa::from_fn(alphabet.clone(), cells.len() / (symbols + 1), cell, |state| cell(state, symbols) == 1)
            }
        }
    }
}

impl Machine {
    /// The machine of the simple PAC model, which knows nothing of the target.
    ///
    /// A program prints nothing if a word in it is longer than `max_length`, or if it describes an
    /// automaton with n above `max_length` + 1 or past [`limits::MAX_DESCRIBED_TRANSITIONS`].
    pub fn simple(alphabet: &Alphabet, max_length: usize) -> Self {
        let (alphabet, cache) = (alphabet.clone(), FxHashMap::default());
        Machine { alphabet, max_length, target_sample: None, cache, cached_transitions: 0 }
    }

    /// The machine of the PACS model, which is given the target: its programs omit `dfa`.
    ///
    /// # Errors
    ///
    /// As for [`Characteristic::new`].
    pub fn teaching(target: &Dfa, max_length: usize) -> Result<Self> {
        let target_sample = Some(Characteristic::new(target, Form::Paper)?);
        Ok(Machine { target_sample, ..Self::simple(target.alphabet(), max_length) })
    }

    /// The word that `program` prints, if it is exactly one program. Numbers have their highest bit first.
    pub fn run(&mut self, program: &[bool]) -> Option<Word> {
        let (mut rest, mut word) = (program, Word::new());
        self.print(&mut rest, &mut word, 0)?;
        rest.is_empty().then_some(word)
    }

    /// Replaces `word` with what a random program prints, and says whether it printed.
    pub(super) fn draw(&mut self, bit_source: &mut RandomBits, word: &mut Word) -> bool {
        word.clear();
        self.print(bit_source, word, 0).is_some()
    }

    /// Whether an automaton with this n is small enough to be built.
    pub(super) fn can_build(&self, n: usize) -> bool {
        n.saturating_sub(1) <= self.max_length
            && n.saturating_mul(self.alphabet.len().max(2)) <= limits::MAX_DESCRIBED_TRANSITIONS
    }

    /// Reads one `word`, and appends it to `out`.
    fn print(&mut self, bits: &mut impl Bits, out: &mut Word, nesting: usize) -> Option<()> {
        let max_added = self.max_length.checked_sub(out.len()).filter(|_| nesting < MAX_NESTING)?;
        match bits.take(TAG_BITS)? {
            0 => {
                for _ in 0..Some(bits.gamma()? - 1).filter(|&length| length <= max_added)? {
                    out.push(Symbol::new(bits.index(self.alphabet.len() as u64)?));
                }
            }
            1 => {
                let (count, start) = (bits.gamma()?, out.len());
                self.print(bits, out, nesting + 1)?;
                let length = (out.len() - start).checked_mul(count).filter(|&length| length <= max_added)?;
                for index in start..start + length - (out.len() - start) {
                    let symbol = out[index];
                    out.push(symbol);
                }
            }
            2 => {
                self.print(bits, out, nesting + 1)?;
                self.print(bits, out, nesting + 1)?;
            }
            _ => {
                let sample = match self.target_sample {
                    Some(ref sample) => sample,
                    None => {
                        self.read_description(bits, nesting).and_then(|description| self.get_sample(description))?
                    }
                };
                out.extend_from_slice(&sample.word(bits.index(sample.len())? as u64).filter(|w| w.len() <= max_added)?);
            }
        }
        Some(())
    }

    /// Reads one `dfa`.
    fn read_description(&mut self, bits: &mut impl Bits, nesting: usize) -> Option<Description> {
        let kind = bits.take(TAG_BITS)?;
        if kind == 2 {
            let mut combination = Word::new();
            self.print(bits, &mut combination, nesting + 1)?;
            return self.can_build(combination.len()).then_some(Description::Lock(combination));
        }
        let n = bits.gamma().filter(|&n| self.can_build(n))?;
        let width = self.alphabet.len() + 1;
        let cell = |index| bits.index(if (index + 1) % width == 0 { 2 } else { n as u64 });
        Some(match kind {
            0 => Description::Length(n),
            1 => Description::Counter(n),
            _ => Description::Table((0..n * width).map(cell).collect::<Option<_>>()?),
        })
    }

    fn get_sample(&mut self, description: Description) -> Option<&Characteristic> {
        if self.cached_transitions > CACHED_TRANSITIONS {
            self.cache.clear();
            self.cached_transitions = 0;
        }
        Some(match self.cache.entry(description) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let dfa = new.key().dfa(&self.alphabet).ok()?;
                self.cached_transitions += dfa.state_count() * (self.alphabet.len() + 1);
                new.insert(Characteristic::new(&dfa, Form::Paper).ok()?)
            }
        })
    }
}

/// Where a program's bits come from.
trait Bits {
    /// The next `count` bits as a number, unless they have run out.
    fn take(&mut self, count: u32) -> Option<u64>;

    /// A number from 1: a 0 for each of its bits after the first, and then its bits.
    fn gamma(&mut self) -> Option<usize> {
        for zeros in 0..u32::BITS {
            if self.take(1)? == 1 {
                return Some((1 << zeros | self.take(zeros)?) as usize);
            }
        }
        None
    }

    /// A number in ⌈lg `count`⌉ bits, unless it is `count` or more.
    fn index(&mut self, count: u64) -> Option<usize> {
        self.take(index_bits(count)).filter(|&index| index < count).map(|index| index as usize)
    }
}

impl Bits for RandomBits {
    #[inline]
    fn take(&mut self, count: u32) -> Option<u64> {
        Some(self.next_bits(count))
    }
}

impl Bits for &[bool] {
    fn take(&mut self, count: u32) -> Option<u64> {
        Some(self.split_off(..count as usize)?.iter().fold(0, |number, &bit| number << 1 | u64::from(bit)))
    }
}
