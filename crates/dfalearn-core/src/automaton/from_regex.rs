//! The automaton of a regular expression.

use std::fmt::Display;

use regex_automata::hybrid::dfa::DFA;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind, nfa::thompson};
use regex_syntax::ast::{self, Ast, RepetitionKind};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, translate::Translator};
use rustc_hash::FxHashMap;

use super::{Dfa, RegexError, StateId, Table};
use crate::{Alphabet, Control, Error, Result, Split, limits};

/// A class with more characters than this is `.` or a negation, and names no alphabet.
const MAX_ENUMERATED_CLASS: usize = 10_000;

impl Dfa {
    /// The minimal automaton of the words that `pattern` matches whole, in the syntax of the `regex` crate.
    ///
    /// A word's text is its symbols' names with nothing between them. Without `alphabet`, the symbols are
    /// the characters that the pattern names, and `\d`, `\s` and `\w` name their ASCII members.
    ///
    /// ```
    /// # use dfalearn_core as dfalearn;
    /// use dfalearn::{Control, Dfa};
    ///
    /// let dfa = Dfa::from_regex("a|ab", None, &Control::new())?;
    /// assert!(dfa.accepts_text("ab") && !dfa.accepts_text("abb") && !dfa.accepts_text("a b"));
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A [`RegexError`] if the pattern is malformed or does not fit `alphabet`, or an error past the limit on its size.
    pub fn from_regex(pattern: &str, alphabet: Option<&Alphabet>, control: &Control) -> Result<Dfa> {
        let hir = parse_pattern(pattern)?;
        let (literals, classes) = collect_characters(&hir);
        let alphabet = match alphabet {
            None => infer_alphabet(literals, classes)?,
            Some(alphabet) => match literals.iter().find(|&&c| !alphabet.names().iter().any(|name| name.contains(c))) {
                Some(&literal) => return Err(Error::input(RegexError::LiteralOutsideAlphabet { literal })),
                // Left unstated, the split would skip spaces, and `[0-9]+` would seem to match "1 2".
                None if *alphabet.split() == Split::Unstated && alphabet.separator().is_empty() => {
                    alphabet.clone().with_split(Split::Characters)
                }
                None => alphabet.clone(),
            },
        };
        Ok(determinize(&hir, alphabet, control)?.minimize())
    }
}

/// Parses `pattern` in the syntax of the `regex` crate.
///
/// # Errors
///
/// A [`RegexError`] if it is malformed, or has a possessive quantifier such as `a*+`. Other engines never backtrack
/// into one, whereas this syntax would read it as `(?:a*)+`, which matches other words.
pub fn parse_pattern(pattern: &str) -> Result<Hir> {
    let tree = ast::parse::Parser::new().parse(pattern).map_err(|error| build_syntax_error(pattern, error.into()))?;
    ast::visit(&tree, PossessiveCheck { pattern })?;
    Translator::new().translate(pattern, &tree).map_err(|error| build_syntax_error(pattern, error.into()))
}

/// Fails on the first `+` that directly follows another quantifier.
struct PossessiveCheck<'p> {
    pattern: &'p str,
}

impl ast::Visitor for PossessiveCheck<'_> {
    type Output = ();
    type Err = Error;

    fn finish(self) -> Result<()> {
        Ok(())
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<()> {
        if let Ast::Repetition(outer) = node
            && let (RepetitionKind::OneOrMore, Ast::Repetition(_)) = (&outer.op.kind, &*outer.ast)
        {
            let repetition = self.pattern[outer.span.start.offset..outer.span.end.offset].to_owned();
            return Err(Error::input(RegexError::PossessiveQuantifier { repetition }));
        }
        Ok(())
    }
}

/// The parser's message repeats `pattern`, so for a long one only its last line, the reason, is kept.
fn build_syntax_error(pattern: &str, source: regex_syntax::Error) -> Error {
    const MAX_REPEATED_BYTES: usize = 500;
    Error::input(match source.to_string().rsplit_once("error: ") {
        Some((_, reason)) if pattern.len() > MAX_REPEATED_BYTES => {
            RegexError::SyntaxInLongPattern { pattern: pattern.to_owned(), reason: reason.to_owned() }
        }
        _ => RegexError::Syntax { source: source.into() },
    })
}

/// The characters of the pattern's literals, and its classes.
fn collect_characters(hir: &Hir) -> (Vec<char>, Vec<ClassUnicode>) {
    let (mut literals, mut classes) = (Vec::new(), Vec::new());
    let mut pending = vec![hir];
    while let Some(hir) = pending.pop() {
        match hir.kind() {
            HirKind::Literal(literal) => literals.extend(String::from_utf8_lossy(&literal.0).chars()),
            HirKind::Class(Class::Unicode(class)) => classes.push(class.clone()),
            HirKind::Class(Class::Bytes(class)) => classes.extend(class.to_unicode_class()),
            kind => pending.extend(kind.subs()),
        }
    }
    (literals, classes)
}

fn infer_alphabet(mut characters: Vec<char>, mut classes: Vec<ClassUnicode>) -> Result<Alphabet> {
    let ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
    let shorthands = collect_characters(&parse_pattern(r"\s\d\w")?).1;
    for mut shorthand in shorthands {
        shorthand.difference(&ascii);
        for class in &mut classes {
            let mut missing = shorthand.clone();
            missing.difference(class);
            if missing.ranges().is_empty() {
                class.difference(&shorthand);
            }
        }
    }
    let mut union = ClassUnicode::empty();
    for class in classes {
        if class.iter().map(ClassUnicodeRange::len).sum::<usize>() > MAX_ENUMERATED_CLASS {
            return Err(Error::input(RegexError::AlphabetRequired));
        }
        union.union(&class);
    }
    characters.extend(union.iter().flat_map(|range| range.start()..=range.end()));
    characters.sort_unstable();
    characters.dedup();
    Ok(Alphabet::new(characters.into_iter().map(String::from))?.with_split(Split::Characters))
}

/// Builds only the states that words over `alphabet` reach.
fn determinize(hir: &Hir, alphabet: Alphabet, control: &Control) -> Result<Dfa> {
    fn build_size_error(_: impl Display) -> Error {
        Error::limit("bytes in the automaton of this pattern", limits::MAX_REGEX_BYTES)
    }
    let nfa_options = thompson::Config::new()
        .nfa_size_limit(Some(limits::MAX_REGEX_BYTES / 4))
        .which_captures(thompson::WhichCaptures::None);
    let nfa = thompson::Compiler::new().configure(nfa_options).build_from_hir(hir).map_err(build_size_error)?;
    // Clearing the cache would renumber the states, so a full cache is an error.
    let options = DFA::config()
        .match_kind(MatchKind::All)
        .unicode_word_boundary(true)
        .cache_capacity(limits::MAX_REGEX_BYTES)
        .minimum_cache_clear_count(Some(0));
    let lazy = DFA::builder().configure(options).build_from_nfa(nfa).map_err(build_size_error)?;
    let mut cache = lazy.create_cache();

    let mut states =
        vec![lazy.start_state(&mut cache, &start::Config::new().anchored(Anchored::Yes)).map_err(build_size_error)?];
    let mut state_ids = FxHashMap::from_iter([(states[0], StateId::INITIAL)]);
    let (mut table, mut accepting, mut row) = (Table::new(alphabet.len()), Vec::new(), Vec::new());
    while let Some(&state) = states.get(table.state_count()) {
        control.check()?;
        if states.len() * alphabet.len() > limits::MAX_REGEX_BYTES / size_of::<StateId>() {
            return Err(build_size_error("the table"));
        }
        if state.is_quit() {
            return Err(Error::input(RegexError::UnicodeWordBoundary));
        }
        accepting.push(lazy.next_eoi_state(&mut cache, state).map_err(build_size_error)?.is_match());
        for name in alphabet.names() {
            let step = |state, byte| lazy.next_state(&mut cache, state, byte);
            let next = name.bytes().try_fold(state, step).map_err(build_size_error)?;
            row.push(*state_ids.entry(next).or_insert_with(|| {
                states.push(next);
                StateId::new(states.len() - 1)
            }));
        }
        table.push(row.drain(..));
    }
    Dfa::new(alphabet, table, accepting)
}
