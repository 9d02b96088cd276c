//! Systematic tests of words, state by state, starting with the least recently tested state.

use std::collections::BTreeSet;

use super::language::Language;
use super::subject::Subject;
use crate::oracle::{Batch, Flow};
use dfalearn_core::{StateId, Symbol, Word};

/// Repeats that find a bound on the length of a run, such as 16, 32 or 64.
const PUMP_COUNTS: [usize; 3] = [4, 12, 70];

/// Every number up to this is tried wherever a number begins: a little more than a byte holds.
const SWEPT_NUMBERS: u64 = 260;

/// Numbers that all lead to this few states are taken to differ only by a leading zero.
const MAX_TRIVIAL_END_STATES: usize = 2;

/// A keyword is tried instead of fewer symbols than this.
const MAX_REPLACED_SYMBOLS: usize = 12;

/// The widths of the integers that programs keep numbers in, with a sign or without.
const INTEGER_BITS: [u32; 8] = [10, 12, 15, 16, 24, 31, 32, 63];

/// The number of examples, spread over all of them, that get boundary-value tests.
const MAX_BOUNDARY_EXAMPLES: usize = 4;

/// The smallest words of all are tried in this many parts of this many words.
const SHORT_WORDS: (usize, usize) = (64, 256);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sweep {
    ShortWords,
    /// Insertions and substitutions of one symbol from each class.
    Classes,
    Insertions,
    Substitutions,
    LiveEdges,
    /// The Wp method with no extra states.
    AllEdges,
    /// Where that is too large, each rejected symbol with as many of the shortest completions as are affordable.
    Endings,
    Paths,
    Pairs,
    Brackets,
    Keywords,
    Pumps,
    Numbers,
    Replacements,
    /// Numeric fields of an example, each varied at the boundaries of the others.
    Boundaries,
}

/// The progress of one sweep. Its parts are mostly states, whose ids are stable from one hypothesis to the next.
#[derive(Default)]
pub(super) struct Sweeper {
    /// For each part, when it was last finished, or 0.
    finished: Vec<u64>,
    clock: u64,
    /// The parts that this hypothesis has yet to pass, from last to first. It is `None` until the first is requested.
    pending: Option<Vec<usize>>,
    current: Option<usize>,
    words: Batch,
    taken: usize,
}

impl Sweeper {
    pub(super) fn restart(&mut self) {
        (self.pending, self.current, self.taken) = (None, None, 0);
        self.words.clear();
    }

    /// Runs the tests that are left, up to one that fails.
    pub(super) fn finish(
        &mut self,
        sweep: Sweep,
        language: &Language<'_>,
        subject: &mut dyn Subject,
    ) -> Flow<Option<Word>> {
        let (mut batch, mut found) = (Batch::default(), None);
        while found.is_none() {
            batch.clear();
            self.fill(sweep, language, subject.batch_size(), &mut batch);
            if batch.len() == 0 {
                break;
            }
            found = subject.run(&batch)?;
        }
        Ok(found)
    }

    /// Fills `batch` up to `size` tests, or as far as there are any left.
    pub(super) fn fill(&mut self, sweep: Sweep, language: &Language<'_>, size: usize, batch: &mut Batch) {
        while batch.len() < size {
            if self.taken < self.words.len() {
                batch.push(&[self.words.get(self.taken)]);
                self.taken += 1;
                continue;
            }
            if let Some(part) = self.current {
                self.clock += 1;
                self.finished[part] = self.clock;
            }
            let pending = self.pending.get_or_insert_with(|| {
                self.finished.resize(language.count_parts(sweep), 0);
                let mut parts: Vec<_> = (0..self.finished.len()).rev().collect();
                parts.sort_by_key(|&part| std::cmp::Reverse(self.finished[part]));
                parts
            });
            self.current = pending.pop();
            let Some(part) = self.current else { return };
            self.words.clear();
            self.taken = 0;
            language.add_sweep_tests(sweep, part, &mut self.words);
        }
    }
}

impl Language<'_> {
    fn count_parts(&self, sweep: Sweep) -> usize {
        match sweep {
            Sweep::ShortWords => SHORT_WORDS.0,
            Sweep::Replacements => self.lexicon.examples,
            Sweep::Boundaries => self.lexicon.examples.clamp(1, MAX_BOUNDARY_EXAMPLES),
            _ => self.analysis.state_count(),
        }
    }

    fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.analysis.symbol_count()).map(Symbol::new)
    }

    /// The number of tests in [`Sweep::AllEdges`], unless that is over `limit`.
    pub(super) fn wp_size(&self, limit: usize) -> Option<usize> {
        let mut sizes =
            self.analysis.groups.iter().map(|to| to.symbols.len() * self.analysis.identifiers(to.target).len());
        sizes.try_fold(0, |total, size| Some(total + size).filter(|&total| total <= limit))
    }

    fn add_sweep_tests(&self, sweep: Sweep, part: usize, tests: &mut Batch) {
        let (analysis, state) = (self.analysis, StateId::new(part));
        match sweep {
            Sweep::ShortWords => {
                // Over one symbol they would soon be long.
                let words = Word::all(analysis.symbol_count()).take_while(|word| word.len() < SHORT_WORDS.1);
                return words.skip(part * SHORT_WORDS.1).take(SHORT_WORDS.1).for_each(|word| tests.push(&[&word]));
            }
            Sweep::Replacements => return self.add_replacement_tests(&self.lexicon.accepted[part], tests),
            Sweep::Boundaries => {
                let example =
                    self.lexicon.accepted.get(part * self.lexicon.examples / self.count_parts(sweep)).cloned();
                return self
                    .add_boundary_tests(&example.unwrap_or_else(|| analysis.completion(StateId::INITIAL)), tests);
            }
            _ if !analysis.is_live(state) && state != StateId::INITIAL && sweep != Sweep::AllEdges => return,
            _ => {}
        }
        let (access, completion) = (analysis.access(state), analysis.completion(state));
        let mut test = |infix: &[Symbol], suffix: &[Symbol]| tests.push(&[&access, infix, suffix]);
        let rejected = || self.symbols().filter(|&symbol| !analysis.is_live(analysis.next(state, symbol)));
        match sweep {
            Sweep::Classes => {
                let mut suffixes = self.continuations(state);
                suffixes.insert(completion);
                for &representative in self
                    .representatives
                    .iter()
                    .filter(|&&representative| !analysis.is_live(analysis.next(state, representative)))
                {
                    suffixes.iter().for_each(|suffix| test(&[representative], suffix));
                }
            }
            // Every symbol, followed by the completion of its target or, if that is dead, of its source.
            Sweep::Insertions => {
                rejected().for_each(|symbol| test(&[symbol], &completion));
                for group in analysis.groups_of(state).iter().filter(|group| analysis.is_live(group.target)) {
                    let completion = analysis.completion(group.target);
                    group.symbols.iter().for_each(|&symbol| test(&[symbol], &completion));
                }
            }
            // Each symbol that the hypothesis rejects, instead of each that it allows.
            Sweep::Substitutions => {
                self.continuations(state)
                    .iter()
                    .for_each(|suffix| rejected().for_each(|symbol| test(&[symbol], suffix)));
            }
            Sweep::LiveEdges | Sweep::AllEdges => {
                let is_eligible = |symbol| sweep == Sweep::AllEdges || analysis.is_live(analysis.next(state, symbol));
                for symbol in self.symbols().filter(|&symbol| is_eligible(symbol)) {
                    analysis
                        .identifiers(analysis.next(state, symbol))
                        .iter()
                        .for_each(|suffix| test(&[symbol], suffix));
                }
            }
            Sweep::Endings => {
                self.endings().iter().for_each(|ending| rejected().for_each(|symbol| test(&[symbol], ending)));
            }
            // A missing state mostly looks like a known one, and shows only a step or two later.
            Sweep::Paths => {
                for (first, next) in self.live_edges(state) {
                    for (second, end) in self.live_edges(next) {
                        analysis.identifiers(end).iter().for_each(|suffix| test(&[first, second], suffix));
                        self.live_edges(end)
                            .for_each(|(third, last)| test(&[first, second, third], &analysis.completion(last)));
                    }
                }
            }
            // Two symbols, as an escape needs.
            Sweep::Pairs => {
                for &first in &self.representatives {
                    self.representatives.iter().for_each(|&second| test(&[first, second], &completion));
                }
            }
            Sweep::Brackets => {
                for &[open, close] in &self.lexicon.brackets {
                    test(&[open, close], &completion);
                    test(&[open], &Word::concat(&[&completion, &[close]]));
                }
            }
            // A few edits cannot produce a keyword. It is inserted before a symbol, or replaces one or another keyword.
            Sweep::Keywords => {
                let mut suffixes = self.continuations(state);
                suffixes.extend(self.forced_words(state).iter().map(|&(_, end)| analysis.completion(end)));
                // The keyword that one of the user's replaces may have branches, and then shows no end.
                let tails = (1..completion.len().min(MAX_REPLACED_SYMBOLS)).map(|cut| Word::from(&completion[cut..]));
                for tail in tails.filter(|tail| !suffixes.contains(tail)) {
                    self.lexicon.keywords.iter().for_each(|keyword| test(keyword, &tail));
                }
                suffixes.extend([completion, Word::new()]);
                self.keywords.iter().for_each(|keyword| suffixes.iter().for_each(|suffix| test(keyword, suffix)));
            }
            Sweep::Pumps => {
                for (symbol, _) in self.live_edges(state).filter(|&(_, target)| target == state) {
                    PUMP_COUNTS.iter().for_each(|&count| test(&vec![symbol; count], &completion));
                }
            }
            Sweep::Numbers => self.add_number_tests(state, &access, &completion, test),
            Sweep::ShortWords | Sweep::Replacements | Sweep::Boundaries => {}
        }
    }

    /// Every short number, some with leading zeros, and the usual bounds, where one may begin.
    fn add_number_tests(
        &self,
        state: StateId,
        access: &[Symbol],
        completion: &[Symbol],
        mut test: impl FnMut(&[Symbol], &[Symbol]),
    ) {
        let (analysis, digits) = (self.analysis, &self.lexicon.digits);
        let live_digit = digits.iter().find(|&&digit| analysis.is_live(analysis.next(state, digit)));
        let Some(&digit) = live_digit.filter(|_| access.last().is_none_or(|last| !digits.contains(last))) else {
            return;
        };
        let original = if completion.first().is_some_and(|first| digits.contains(first)) {
            Word::from(completion)
        } else {
            Word::concat(&[&[digit], &analysis.completion(analysis.next(state, digit))])
        };
        let width = original.iter().take_while(|symbol| digits.contains(symbol)).count();
        let numbers =
            (0..SWEPT_NUMBERS).flat_map(|number| [1, width.min(4)].map(|to| self.lexicon.encode_number(number, to)));
        let bounds = INTEGER_BITS.iter().map(|bits| 1 << bits).chain((3..=12).map(|digits| 10u64.pow(digits)));
        let numbers =
            numbers.chain(bounds.flat_map(|bound| [bound - 1, bound]).map(|n| self.lexicon.encode_number(n, 1)));
        let padded = (0..=10).flat_map(|number| [2, 3].map(|to| self.lexicon.encode_number(number, to)));
        let numbers: BTreeSet<_> = numbers.chain(padded).collect();
        let ends: BTreeSet<_> = numbers.iter().map(|number| analysis.machine.table.run(state, number)).collect();
        let mut continuations = BTreeSet::from([Word::from(&original[width..])]);
        // Where numbers differ in what may follow them, each is tried with what follows any other.
        if ends.len() > MAX_TRIVIAL_END_STATES {
            for &end in &ends {
                let live_edges = self.live_edges(end).filter(|(symbol, _)| !digits.contains(symbol));
                continuations
                    .extend(live_edges.map(|(symbol, next)| Word::concat(&[&[symbol], &analysis.completion(next)])));
            }
        }
        for number in &numbers {
            let end = analysis.machine.table.run(state, number);
            let identifiers = if ends.len() > MAX_TRIVIAL_END_STATES && analysis.is_live(end) {
                analysis.identifiers(end)
            } else {
                &[]
            };
            continuations.iter().chain(identifiers).for_each(|continuation| test(number, continuation));
        }
    }

    /// Replaces a symbol wherever it stands in an example, as a choice of separator or quote needs.
    fn add_replacement_tests(&self, example: &[Symbol], tests: &mut Batch) {
        let repeated = |symbol: &&Symbol| example.iter().filter(|other| other == symbol).nth(1).is_some();
        // A symbol that is equivalent to others is a digit or a letter, not a separator.
        let separators = self.classes.iter().filter(|class| class.len() <= 2).flatten();
        for &old in separators.filter(repeated).filter(|symbol| !self.lexicon.digits.contains(symbol)) {
            let substrings = || example.split(|&symbol| symbol == old).collect::<Vec<_>>();
            tests.push(&[&substrings().concat()]);
            self.symbols().for_each(|new| tests.push(&[&substrings().join(&new)]));
        }
    }
}
