//! Functions as teachers.

use crate::base::Teacher;
use crate::fingerprint::fingerprint_of;
use crate::system::System;
use crate::teacher::{AnyTeacher, MembershipTeacher};
use dfalearn_core::{Alphabet, Dfa, Result, Symbol};

/// Answers membership queries by calling a function. An error from it ends the run, unchanged.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::Alphabet;
/// use dfalearn::teacher::{ClosureTeacher, MembershipTeacher};
///
/// let digits = Alphabet::from_characters("0123456789")?;
/// let mut teacher = ClosureTeacher::of_text(digits.clone(), |text| Ok(text.parse::<u8>().is_ok()));
/// assert!(!teacher.accepts(&digits.parse("256")?)?);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub struct ClosureTeacher<'a> {
    alphabet: Alphabet,
    function: Function<'a>,
    name: Option<String>,
}

type Function<'a> = Box<dyn FnMut(&[Symbol]) -> Result<bool> + 'a>;

impl<'a> ClosureTeacher<'a> {
    /// A teacher whose function takes symbols.
    pub fn new(alphabet: Alphabet, function: impl FnMut(&[Symbol]) -> Result<bool> + 'a) -> Self {
        ClosureTeacher { alphabet, function: Box::new(function), name: None }
    }

    /// A teacher whose function takes the [text](Alphabet::text) of a word.
    pub fn of_text(alphabet: Alphabet, mut function: impl FnMut(&str) -> Result<bool> + 'a) -> Self {
        Self::new(alphabet.clone(), move |word| function(&alphabet.text(word)))
    }

    pub(crate) fn of_dfa(dfa: Dfa) -> Self {
        let name = fingerprint_of(dfa.acceptor());
        Self::new(dfa.alphabet().clone(), move |word| Ok(dfa.accepts(word))).named(name)
    }

    /// Names the function, which a cache file needs. Change the name when its answers change.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }
}

impl Teacher for ClosureTeacher<'_> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl MembershipTeacher for ClosureTeacher<'_> {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        (self.function)(word)
    }
}

impl AnyTeacher for ClosureTeacher<'_> {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        self.name.clone()
    }
}

/// A system made of two functions: one creates the initial state, and one applies an input to it, by name.
/// An error from either ends the run, unchanged.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::teacher::{ClosureSystem, System};
/// use dfalearn::{Alphabet, Symbol};
///
/// let mut turnstile = ClosureSystem::new(Alphabet::new(["coin", "push"])?, || Ok(false), |paid, input| {
///     let had_paid = std::mem::replace(paid, input == "coin");
///     Ok(if *paid { "thanks" } else if had_paid { "open" } else { "locked" })
/// });
/// turnstile.reset()?;
/// assert_eq!(turnstile.step(Symbol::new(1))?, "locked");
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub struct ClosureSystem<'a, State> {
    alphabet: Alphabet,
    create_state: Box<dyn FnMut() -> Result<State> + 'a>,
    step: Step<'a, State>,
    state: Option<State>,
    output: String,
    name: Option<String>,
}

type Step<'a, State> = Box<dyn FnMut(&mut State, &str) -> Result<String> + 'a>;

impl<'a, State> ClosureSystem<'a, State> {
    /// Each reset drops the state, and then calls `create_state`.
    pub fn new<Output: ToString>(
        alphabet: Alphabet,
        create_state: impl FnMut() -> Result<State> + 'a,
        mut step: impl FnMut(&mut State, &str) -> Result<Output> + 'a,
    ) -> Self {
        let step = Box::new(move |state: &mut State, input: &str| Ok(step(state, input)?.to_string()));
        ClosureSystem {
            alphabet,
            create_state: Box::new(create_state),
            step,
            state: None,
            output: String::new(),
            name: None,
        }
    }

    /// Names the system, which a cache file needs. Change the name when its answers change.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }
}

impl<State> Teacher for ClosureSystem<'_, State> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl<State> System for ClosureSystem<'_, State> {
    fn reset(&mut self) -> Result<Option<&str>> {
        self.state = None;
        self.state = Some((self.create_state)()?);
        Ok(None)
    }

    fn step(&mut self, input: Symbol) -> Result<&str> {
        let state = match &mut self.state {
            Some(state) => state,
            none => none.insert((self.create_state)()?),
        };
        self.output = (self.step)(state, self.alphabet.name(input))?;
        Ok(&self.output)
    }
}

impl<State> AnyTeacher for ClosureSystem<'_, State> {
    fn system(&mut self) -> Option<&mut dyn System> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        self.name.clone()
    }
}
