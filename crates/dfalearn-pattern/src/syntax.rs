//! A format as a tree, and its automaton.

use std::rc::Rc;

use super::characters::Class;
use dfalearn_core::automaton::nfa::{Move, Nfa};
use dfalearn_core::{Alphabet, Control, Dfa, Error, Result, StateId};

/// The maximum number of states of a format. A pattern with more is too ambiguous to be useful.
pub(super) const MAX_STATES: usize = 5000;

/// The absence of an upper bound.
pub(super) const UNBOUNDED: u32 = u32::MAX;

/// The values that are allowed, from the first to the second, and the extremes that were seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub(super) allowed: [u32; 2],
    pub(super) seen: [u32; 2],
}

impl Bounds {
    fn list_narrowings(self) -> impl Iterator<Item = Bounds> {
        let sides = [[self.seen[0], self.allowed[1]], [self.allowed[0], self.seen[1]]];
        sides.into_iter().filter(move |&side| side != self.allowed).map(move |allowed| Bounds { allowed, ..self })
    }
}

/// A set of strings. Where it allows more than was seen, it remembers what was.
#[derive(Clone, Debug)]
pub(super) enum Pattern {
    Text(String),
    /// One character.
    Class {
        allowed: Class,
        seen: Class,
    },
    /// A whole number, with zeros before it to make up this width.
    Number {
        bounds: Bounds,
        width: u32,
    },
    Sequence(Vec<Rc<Pattern>>),
    Choice(Vec<Rc<Pattern>>),
    /// Copies of an item, with this text between them.
    Repeat {
        item: Rc<Pattern>,
        separator: String,
        copies: Bounds,
    },
}

impl Pattern {
    /// Returns the choice between `pattern` and the empty string.
    pub(super) fn make_optional(pattern: Rc<Pattern>) -> Rc<Pattern> {
        Rc::new(Pattern::Choice(vec![Rc::new(Pattern::Text(String::new())), pattern]))
    }

    /// Returns the patterns that narrow one class or bound of this one to the observed values. With `only_lengths`,
    /// that is one bound of a repetition that has two.
    pub(super) fn list_narrowings(&self, only_lengths: bool) -> Vec<Pattern> {
        let in_parts = |parts: &[Rc<Pattern>], join: fn(Vec<Rc<Pattern>>) -> Pattern| {
            let with = |index: usize, part| join([&parts[..index], &[Rc::new(part)], &parts[index + 1..]].concat());
            let of_part = |index: usize| {
                parts[index].list_narrowings(only_lengths).into_iter().map(move |part| with(index, part))
            };
            (0..parts.len()).flat_map(of_part).collect()
        };
        match self {
            Pattern::Class { .. } | Pattern::Number { .. } if only_lengths => Vec::new(),
            Pattern::Class { allowed, seen } if allowed != seen => {
                vec![Pattern::Class { allowed: seen.clone(), seen: seen.clone() }]
            }
            Pattern::Text(_) | Pattern::Class { .. } => Vec::new(),
            &Pattern::Number { bounds, width } => {
                bounds.list_narrowings().map(|bounds| Pattern::Number { bounds, width }).collect()
            }
            Pattern::Sequence(parts) => in_parts(parts, Pattern::Sequence),
            Pattern::Choice(parts) => in_parts(parts, Pattern::Choice),
            Pattern::Repeat { item, separator, copies } => {
                let repeat = |item, copies| Pattern::Repeat { item, separator: separator.clone(), copies };
                let inner = item.list_narrowings(only_lengths).into_iter().map(|item| repeat(Rc::new(item), *copies));
                copies
                    .list_narrowings()
                    .filter(|_| !only_lengths || copies.allowed[1] != UNBOUNDED)
                    .map(|copies| repeat(item.clone(), copies))
                    .chain(inner)
                    .collect()
            }
        }
    }

    /// Appends every character class of the pattern to `classes`.
    pub(super) fn collect_classes(&self, classes: &mut Vec<Class>) {
        match self {
            Pattern::Text(_) => {}
            Pattern::Class { allowed, .. } => classes.push(allowed.clone()),
            Pattern::Number { .. } => classes.push(Class::new(std::iter::once('0'..='9'))),
            Pattern::Sequence(parts) | Pattern::Choice(parts) => {
                parts.iter().for_each(|part| part.collect_classes(classes));
            }
            Pattern::Repeat { item, .. } => item.collect_classes(classes),
        }
    }

    /// Returns the minimal DFA of its strings over `alphabet`.
    pub(super) fn to_dfa(&self, alphabet: &Alphabet, control: &Control) -> Result<Dfa> {
        let mut builder = Builder { nfa: Nfa::default(), alphabet };
        let start = builder.add_state();
        let end = builder.add_pattern(self, start)?;
        builder.nfa.starts.push(start);
        builder.nfa.accepting[end.index()] = true;
        Ok(builder.nfa.determinize(alphabet.clone(), MAX_STATES, control)?.minimize())
    }
}

/// Thompson's construction. No move leads back to a state from which a part was begun.
struct Builder<'a> {
    nfa: Nfa,
    alphabet: &'a Alphabet,
}

impl Builder<'_> {
    fn add_state(&mut self) -> StateId {
        self.nfa.accepting.push(false);
        StateId::new(self.nfa.accepting.len() - 1)
    }

    fn add_empty_move(&mut self, source: StateId, target: StateId) {
        self.nfa.moves.push(Move { source, symbol: None, target });
    }

    fn add_class(&mut self, source: StateId, characters: impl IntoIterator<Item = char>) -> StateId {
        let target = self.add_state();
        let symbols =
            characters.into_iter().filter_map(|character| self.alphabet.symbol(character.encode_utf8(&mut [0; 4])));
        self.nfa.moves.extend(symbols.map(|symbol| Move { source, symbol: Some(symbol), target }));
        target
    }

    fn add_text(&mut self, start: StateId, text: &str) -> StateId {
        text.chars().fold(start, |state, character| self.add_class(state, [character]))
    }

    /// Adds the paths of `pattern` from `start`, and returns the state at which they end.
    fn add_pattern(&mut self, pattern: &Pattern, start: StateId) -> Result<StateId> {
        if self.nfa.accepting.len() > MAX_STATES {
            return Err(Error::limit("states in a format", MAX_STATES));
        }
        Ok(match pattern {
            Pattern::Text(text) => self.add_text(start, text),
            Pattern::Class { allowed, .. } => self.add_class(start, allowed.members()),
            Pattern::Number { bounds, width } => self.add_numbers(start, bounds.allowed, *width),
            Pattern::Sequence(parts) => parts.iter().try_fold(start, |state, part| self.add_pattern(part, state))?,
            Pattern::Choice(parts) => {
                let end = self.add_state();
                for part in parts {
                    let reached = self.add_pattern(part, start)?;
                    self.add_empty_move(reached, end);
                }
                end
            }
            Pattern::Repeat { item, separator, copies: Bounds { allowed: [minimum, maximum], .. } } => {
                let (end, mut reached) = (self.add_state(), start);
                for copy in 1..=if *maximum == UNBOUNDED { *minimum } else { *maximum } {
                    let entry = self.add_state();
                    let separated = if copy == 1 { start } else { self.add_text(reached, separator) };
                    self.add_empty_move(separated, entry);
                    reached = self.add_pattern(item, entry)?;
                    if copy >= *minimum {
                        self.add_empty_move(reached, end);
                    }
                    if copy == *minimum && *maximum == UNBOUNDED {
                        let separated = self.add_text(reached, separator);
                        self.add_empty_move(separated, entry);
                    }
                }
                end
            }
        })
    }

    /// Covers the numbers with the largest blocks that share their first digits.
    fn add_numbers(&mut self, start: StateId, [mut next, last]: [u32; 2], width: u32) -> StateId {
        let end = self.add_state();
        while next <= last {
            let digits = format!("{next:0width$}", width = width as usize);
            let fits = |&suffix_length: &u32| {
                next % 10u32.pow(suffix_length) == 0 && next + 10u32.pow(suffix_length) - 1 <= last
            };
            let suffix_length = (0..digits.len() as u32).take_while(fits).last().unwrap_or(0);
            let fixed = self.add_text(start, &digits[..digits.len() - suffix_length as usize]);
            let reached = (0..suffix_length).fold(fixed, |state, _| self.add_class(state, '0'..='9'));
            self.add_empty_move(reached, end);
            next += 10u32.pow(suffix_length);
        }
        end
    }
}
