//! Random tests of words: accepted ones, with and without changes, and the Wp method with random parts.

use rand::RngExt;

use super::language::Language;
use dfalearn_core::rng::Rng;
use dfalearn_core::{StateId, Symbol, Word};

/// The mean number of random steps before a walk takes a shortest path.
const MEAN_WALK_LENGTH: u32 = 8;

/// The maximum number of symbols that repeating a substring adds.
const MAX_PUMPED_SYMBOLS: usize = 40;

/// The samples taken to find two symbols that are equivalent at one state and not at another.
const MAX_BOUNDARY_SAMPLES: usize = 100;

/// One sample in this many is biased to the latest states and counterexamples.
const RECENCY_BIAS_PERIOD: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mutation {
    /// A word that the hypothesis accepts.
    None,
    Edits,
    BoundaryChange,
    Number,
    /// A run of letters and digits instead of another, from the same word or from another.
    Field,
    /// The start of one accepted word and the end of another, from states that are similar.
    Splice,
    /// The same from states with equal completions, since states that share one context often share others.
    Crossover,
    RandomWp,
}

pub(super) struct Mutator<'a> {
    pub(super) language: &'a Language<'a>,
    pub(super) rng: &'a mut Rng,
}

impl Mutator<'_> {
    pub(super) fn generate_test(&mut self, mutation: Mutation) -> Word {
        match mutation {
            Mutation::None => self.sample_walk(),
            Mutation::Edits => self.sample_edited(),
            Mutation::BoundaryChange => self.sample_boundary_change(),
            Mutation::Number => self.sample_number_change(),
            Mutation::Field => self.sample_field_swap(),
            Mutation::Crossover => self.sample_crossover(),
            Mutation::Splice => self.sample_splice(),
            Mutation::RandomWp => self.sample_wp(),
        }
    }

    fn choose<'t, T>(&mut self, items: &'t [T]) -> Option<&'t T> {
        items.get(self.rng.random_range(0..items.len().max(1)))
    }

    fn choose_member(&mut self, symbols: &[Symbol]) -> Symbol {
        symbols[self.rng.random_range(0..symbols.len())]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.random_ratio(1, count)
    }

    /// A class first and then a member, so that a rare separator counts as much as all the letters.
    fn sample_symbol(&mut self) -> Symbol {
        let classes = &self.language.classes;
        let class = self.rng.random_range(0..classes.len());
        self.choose_member(&classes[class])
    }

    /// Samples an index below `count`, biased to the latest items, which have had the fewest tests.
    fn sample_recent(&mut self, count: usize) -> usize {
        let halvings = if self.one_in(RECENCY_BIAS_PERIOD) { self.rng.random_range(0..=count.ilog2()) } else { 0 };
        count - 1 - self.rng.random_range(0..count >> halvings)
    }

    fn sample_state(&mut self) -> StateId {
        StateId::new(self.sample_recent(self.language.analysis.state_count()))
    }

    /// A word that leads to `state`, found by walking backwards.
    fn sample_prefix(&mut self, mut state: StateId) -> Word {
        let (Language { analysis, sources, .. }, mut tail) = (self.language, Word::new());
        while !self.one_in(MEAN_WALK_LENGTH) {
            let Some(&index) = self.choose(&sources[state.index()]) else { break };
            tail.push(self.choose_member(&analysis.groups[index].symbols));
            state = analysis.groups[index].source;
        }
        tail.reverse();
        Word::concat(&[&self.randomize_symbols(StateId::INITIAL, analysis.access(state)), &tail])
    }

    /// A word that `state` accepts, unless it is dead.
    fn sample_suffix(&mut self, mut state: StateId) -> Word {
        let (analysis, mut head) = (self.language.analysis, Word::new());
        while !self.one_in(MEAN_WALK_LENGTH) {
            let mut live = analysis.groups_of(state).iter().filter(|group| analysis.is_live(group.target));
            let Some(group) = live.nth(self.rng.random_range(0..live.clone().count().max(1))) else { break };
            head.push(self.choose_member(&group.symbols));
            state = group.target;
        }
        Word::concat(&[&head, &self.randomize_symbols(state, analysis.completion(state))])
    }

    /// Another word that goes through the same states.
    fn randomize_symbols(&mut self, mut state: StateId, mut word: Word) -> Word {
        let analysis = self.language.analysis;
        for symbol in word.iter_mut() {
            let target = analysis.next(state, *symbol);
            let group = analysis.groups_of(state).iter().find(|group| group.target == target);
            *symbol = group.map_or(*symbol, |group| self.choose_member(&group.symbols));
            state = target;
        }
        word
    }

    /// A word through a random state, which the hypothesis accepts unless that state is dead.
    fn sample_walk(&mut self) -> Word {
        let state = self.sample_state();
        Word::concat(&[&self.sample_prefix(state), &self.sample_suffix(state)])
    }

    /// A word that the teacher or the hypothesis accepts.
    fn sample_accepted(&mut self) -> Word {
        let lexicon = self.language.lexicon;
        let known = if self.one_in(3) { &lexicon.accepted[..lexicon.examples] } else { &lexicon.accepted[..] };
        if known.is_empty() || self.one_in(2) {
            self.sample_walk()
        } else {
            known[self.sample_recent(known.len())].clone()
        }
    }

    /// An accepted word after an edit or a few.
    fn sample_edited(&mut self) -> Word {
        let mut word = self.sample_accepted();
        self.apply_edit(&mut word);
        while self.one_in(3) {
            self.apply_edit(&mut word);
        }
        word
    }

    fn apply_edit(&mut self, word: &mut Word) {
        let start = self.rng.random_range(0..=word.len());
        let next = word.len().min(start + 1);
        let end = self.rng.random_range(next..=word.len().min(start + 6));
        let substring = &word[start..end];
        let (end, new) = match self.rng.random_range(0..18) {
            0..4 => (start, vec![self.sample_symbol()]),
            4..8 => (next, vec![self.sample_symbol()]),
            8 => (next, Vec::new()),
            9 | 10 => (end, Vec::new()),
            11 => (end, substring.iter().rev().copied().collect()),
            12 => (start, substring.to_vec()),
            13 => (start, substring.repeat(self.rng.random_range(0..=MAX_PUMPED_SYMBOLS / substring.len().max(1)))),
            kind @ (14 | 15) => {
                let keyword = self.choose(&self.language.keywords).map(|keyword| keyword.to_vec());
                (if kind == 14 { start } else { end }, keyword.unwrap_or_default())
            }
            kind => {
                let other = self.sample_accepted();
                let from = self.rng.random_range(0..=other.len());
                let to = if kind == 16 { self.rng.random_range(from..=other.len()) } else { other.len() };
                (if kind == 16 { end } else { word.len() }, other[from..to].to_vec())
            }
        };
        word.splice(start..end, new);
    }

    /// An accepted word with one or two of its numbers replaced.
    fn sample_number_change(&mut self) -> Word {
        let (mut word, lexicon) = (self.sample_accepted(), self.language.lexicon);
        loop {
            let Some(run) = self.choose(&lexicon.numbers(&word)).cloned() else { return self.sample_edited() };
            // Fields of a fixed width may follow one another with nothing between.
            let start = if self.one_in(3) { self.rng.random_range(run.clone()) } else { run.start };
            let end = if self.one_in(3) { self.rng.random_range(start + 1..=run.end) } else { run.end };
            let number = self.sample_number(end - start);
            let width = if self.one_in(2) { end - start } else { 1 };
            word.splice(start..end, lexicon.encode_number(number, width).iter().copied());
            if !self.one_in(3) {
                return word;
            }
        }
    }

    /// Samples a number that is small, or has `digits` digits, or is near a common integer limit.
    fn sample_number(&mut self, digits: usize) -> u64 {
        let bits = if self.one_in(4) { self.rng.random_range(1..=8) * 8 } else { self.rng.random_range(1..=8) };
        let maximum = u64::MAX >> (64 - bits);
        match self.rng.random_range(0..6) {
            0 => self.rng.random_range(0..=64),
            1 => self.rng.random_range(0..=300),
            2 => self.rng.random_range(0..10u64.pow(digits.min(19) as u32)),
            3 => (maximum >> self.rng.random_range(0..2)).saturating_add_signed(self.rng.random_range(-1..=2)),
            4 => self.rng.random_range(0..=maximum),
            _ => self.rng.random_range(0..=maximum.max(255)) >> (bits - 1) << (bits - 1),
        }
    }

    fn sample_field_swap(&mut self) -> Word {
        let (mut word, lexicon) = (self.sample_accepted(), self.language.lexicon);
        loop {
            let source_word = if self.one_in(2) { word.clone() } else { self.sample_accepted() };
            let [old, new] = [&word, &source_word].map(|word| self.choose(&lexicon.fields(word)).cloned());
            let (Some(old), Some(new)) = (old, new) else { return self.sample_edited() };
            word.splice(old, source_word[new].iter().copied());
            if !self.one_in(3) {
                return word;
            }
        }
    }

    /// Cuts an accepted word, and gives one of its parts to a state that has the same completion as that at the cut.
    fn sample_crossover(&mut self) -> Word {
        let (Language { analysis, completion_groups, completion_group_of, .. }, word) =
            (self.language, self.sample_accepted());
        let (head, tail) = word.split_at(self.rng.random_range(0..=word.len()));
        let state = analysis.machine.table.run(StateId::INITIAL, head);
        let peers = completion_groups.get(completion_group_of[state.index()]).map_or(&[][..], Vec::as_slice);
        match self.choose(peers) {
            Some(&other) if self.one_in(2) => Word::concat(&[head, &self.sample_suffix(other)]),
            Some(&other) => Word::concat(&[&self.sample_prefix(other), tail]),
            None => self.sample_edited(),
        }
    }

    /// Joins a prefix and a suffix of two sibling states, which often accept more common suffixes than is known.
    fn sample_splice(&mut self) -> Word {
        let Language { analysis, sources, .. } = self.language;
        let start = self.sample_state();
        let Some(&index) = self.choose(&sources[start.index()]) else { return self.sample_edited() };
        let siblings: Vec<_> = self.language.live_edges(analysis.groups[index].source).collect();
        let (mut own, mut other) = (start, self.choose(&siblings).map_or(start, |sibling| sibling.1));
        let mut word = self.sample_prefix(start);
        // Both advance for a few steps, so that the test does not depend on one symbol.
        while self.one_in(2) {
            let Some(&(symbol, next)) = self.choose(&self.language.live_edges(own).collect::<Vec<_>>()) else { break };
            let others: Vec<_> = self.language.live_edges(other).collect();
            word.push(symbol);
            (own, other) = (next, self.choose(&others).map_or(other, |edge| edge.1));
        }
        Word::concat(&[&word, &self.sample_suffix(other)])
    }

    /// A path into a state, a few symbols, and a suffix that distinguishes states.
    fn sample_wp(&mut self) -> Word {
        let (analysis, start) = (self.language.analysis, self.sample_state());
        let mut word = if self.one_in(4) { analysis.access(start) } else { self.sample_prefix(start) };
        word.push(self.sample_symbol());
        while self.one_in(2) {
            word.push(self.sample_symbol());
        }
        let reached = analysis.machine.table.run(StateId::INITIAL, &word);
        if !analysis.is_live(reached) || self.one_in(4) {
            let state = if analysis.is_live(reached) {
                reached
            } else if self.one_in(2) {
                start
            } else {
                self.sample_state()
            };
            word.extend_from_slice(&self.sample_suffix(state));
        } else if let Some(suffix) = self.choose(analysis.identifiers(reached)) {
            word.extend_from_slice(suffix);
        }
        word
    }

    /// Samples an accepted word with one symbol replaced by another that is equivalent at some other state but not at
    /// this one. At such a boundary, the path into a state is most likely to matter.
    fn sample_boundary_change(&mut self) -> Word {
        let analysis = self.language.analysis;
        for _ in 0..MAX_BOUNDARY_SAMPLES {
            let (state_here, other_state, original, other) =
                (self.sample_state(), self.sample_state(), self.sample_symbol(), self.sample_symbol());
            let (target, shared) = (analysis.next(state_here, original), analysis.next(other_state, original));
            let diverges_here = analysis.is_live(target) && analysis.next(state_here, other) != target;
            if diverges_here && analysis.is_live(shared) && analysis.next(other_state, other) == shared {
                let suffix = if self.one_in(2) {
                    self.sample_suffix(target)
                } else {
                    self.sample_suffix(analysis.next(state_here, other))
                };
                return Word::concat(&[&self.sample_prefix(state_here), &[other], &suffix]);
            }
        }
        self.sample_edited()
    }
}
