//! Symbols, their names and order, and how text splits into them.

use std::collections::HashMap;
use std::sync::Arc;

use crate::message::quote;
use crate::{Error, Result, Symbol, Word, limits};

crate::diagnostics! {
    /// Why an alphabet, or a word over it, was refused.
    pub enum AlphabetError {
        EmptyName => "a symbol's name is empty";
        DuplicateSymbol { name: String } => "the alphabet lists {} twice", quote(name);
        UnknownSymbol { name: String } => "{} is not in the alphabet", quote(name);
    }
}

/// How a word's text splits into the names of its symbols.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// Inferred from the alphabet: into characters if every name is one character, and otherwise at white space.
    /// White space between characters is skipped, unless the alphabet has it as a symbol.
    #[default]
    Unstated,
    /// Every character is a symbol.
    Characters,
    /// Runs of white space separate symbols.
    Whitespace,
    /// This text separates symbols.
    Separator(String),
}

impl Split {
    /// Calls `visit` with each name in `text`. Without an alphabet, `Unstated` gives characters.
    #[inline]
    pub fn for_each<'t>(&self, text: &'t str, mut visit: impl FnMut(&'t str)) {
        match self {
            Split::Unstated | Split::Characters => {
                text.char_indices().for_each(|(offset, c)| visit(&text[offset..offset + c.len_utf8()]));
            }
            Split::Whitespace => text.split_whitespace().for_each(visit),
            Split::Separator(_) if text.is_empty() => {}
            Split::Separator(separator) => text.split(separator.as_str()).for_each(visit),
        }
    }
}

/// Names in the order in which they were first seen, with a fast lookup of the symbol for a name.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Interner {
    names: Vec<String>,
    /// Most symbols are one ASCII character, and this avoids hashing them.
    ascii: [Option<Symbol>; 128],
    non_ascii: HashMap<String, Symbol, rustc_hash::FxBuildHasher>,
}

impl Default for Interner {
    fn default() -> Self {
        Interner { names: Vec::new(), ascii: [None; 128], non_ascii: HashMap::default() }
    }
}

impl Interner {
    /// Returns the symbol of `name`, if it has been interned.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Symbol> {
        match *name.as_bytes() {
            [byte] => self.ascii[usize::from(byte & 127)],
            _ => self.non_ascii.get(name).copied(),
        }
    }

    /// Returns the symbol of `name`, which is added if it is new.
    #[inline]
    pub fn intern(&mut self, name: &str) -> Symbol {
        self.get(name).unwrap_or_else(|| self.add(name))
    }

    #[cold]
    fn add(&mut self, name: &str) -> Symbol {
        let symbol = Symbol::new(self.names.len());
        match *name.as_bytes() {
            [byte] => self.ascii[usize::from(byte)] = Some(symbol),
            _ => drop(self.non_ascii.insert(name.to_owned(), symbol)),
        }
        self.names.push(name.to_owned());
        symbol
    }

    /// Returns the names, indexed by symbol.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

/// The names of the symbols, in the order of letters. Cloning is cheap.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::Alphabet;
///
/// let alphabet = Alphabet::new(["open", "read", "close"])?;
/// let word = alphabet.parse("open close")?;
/// assert_eq!(word[1].index(), 2);
/// assert_eq!(alphabet.text(&word), "open close");
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Alphabet {
    interner: Arc<Interner>,
    split: Split,
    reader_settings: Option<Arc<str>>,
    single_characters: bool,
    has_whitespace: bool,
}

impl Alphabet {
    /// The alphabet with these names, in this order. No name may be empty or repeated.
    ///
    /// # Errors
    ///
    /// [`AlphabetError::EmptyName`] or [`AlphabetError::DuplicateSymbol`], or an error past the limit on symbols.
    pub fn new<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let alphabet = Self::of_outputs(names)?;
        if alphabet.symbol("").is_some() { Err(Error::input(AlphabetError::EmptyName)) } else { Ok(alphabet) }
    }

    /// As [`Self::new`], but one name may be empty, since a machine may answer an input with no output.
    ///
    /// # Errors
    ///
    /// [`AlphabetError::DuplicateSymbol`], or an error past the limit on symbols.
    pub fn of_outputs<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut interner = Interner::default();
        for (index, name) in names.into_iter().enumerate() {
            let name = name.as_ref();
            limits::check_table(1, index + 1)?;
            if interner.intern(name).index() != index {
                return Err(Error::input(AlphabetError::DuplicateSymbol { name: name.to_owned() }));
            }
        }
        let names = interner.names();
        Ok(Alphabet {
            single_characters: names.iter().all(|name| name.chars().nth(1).is_none()),
            has_whitespace: names.iter().any(|name| name.contains(char::is_whitespace)),
            interner: Arc::new(interner),
            split: Split::Unstated,
            reader_settings: None,
        })
    }

    /// The alphabet of names found in data, in an order that does not depend on their order in `names`:
    /// by code point, except that names of digits alone go shortest first (`9` before `10`).
    ///
    /// # Errors
    ///
    /// [`AlphabetError::EmptyName`], or an error past the limit on symbols.
    pub fn sorted<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Result<Self> {
        Self::new(Self::in_order(names))
    }

    /// The distinct names, in the order of [`Self::sorted`].
    pub fn in_order<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Vec<S> {
        let mut names: Vec<S> = names.into_iter().collect();
        names.sort_by(|left, right| left.as_ref().cmp(right.as_ref()));
        names.dedup_by(|left, right| left.as_ref() == right.as_ref());
        if names.iter().all(|name| name.as_ref().bytes().all(|byte| byte.is_ascii_digit())) {
            names.sort_by_key(|name| name.as_ref().len());
        }
        names
    }

    /// One symbol for each character, in the order given.
    ///
    /// # Errors
    ///
    /// [`AlphabetError::DuplicateSymbol`], or an error past the limit on symbols.
    pub fn from_characters(characters: &str) -> Result<Self> {
        Self::new(characters.chars().map(String::from))
    }

    /// The symbols `0`, `1`, … up to `size - 1`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the result would exceed the [limits].
    pub fn numbered(size: usize) -> Result<Self> {
        limits::check_table(1, size)?;
        Self::new((0..size).map(|number| number.to_string()))
    }

    /// The same symbols, with a stated way of splitting text.
    #[must_use]
    pub fn with_split(mut self, split: Split) -> Self {
        self.split = split;
        self
    }

    /// How text splits into symbols.
    pub fn split(&self) -> &Split {
        &self.split
    }

    /// The same symbols, with the settings of the reader that derived them from a log.
    #[must_use]
    #[doc(hidden)]
    pub fn with_reader_settings(mut self, settings: Option<Arc<str>>) -> Self {
        self.reader_settings = settings;
        self
    }

    /// Returns the JSON object that `dfalearn-io` stored to read other logs in the same way, if there is one.
    #[doc(hidden)]
    pub fn reader_settings(&self) -> Option<&Arc<str>> {
        self.reader_settings.as_ref()
    }

    /// The number of symbols.
    #[inline]
    pub fn len(&self) -> usize {
        self.interner.names.len()
    }

    /// Whether there is no symbol, so that λ is the only word.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The symbols, in order.
    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = Symbol> + ExactSizeIterator + Clone + use<> {
        (0..self.len()).map(Symbol::new)
    }

    /// The names, in order.
    pub fn names(&self) -> &[String] {
        self.interner.names()
    }

    /// The name of a symbol of this alphabet.
    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.interner.names[symbol.index()]
    }

    /// The symbol with this name, if there is one.
    #[inline]
    pub fn symbol(&self, name: &str) -> Option<Symbol> {
        self.interner.get(name)
    }

    /// As [`Self::symbol`], but an unknown name gives the symbol after the last, which every machine rejects.
    #[inline]
    pub fn symbol_or_unknown(&self, name: &str) -> Symbol {
        self.symbol(name).unwrap_or(Symbol::new(self.len()))
    }

    /// These symbols, followed by those that only `other` has.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the result would exceed the [limits].
    pub fn union(&self, other: &Alphabet) -> Result<Alphabet> {
        let new = other.names().iter().filter(|name| self.symbol(name).is_none());
        let union = Self::of_outputs(self.names().iter().chain(new))?;
        Ok(union.with_split(self.split.clone()).with_reader_settings(self.reader_settings.clone()))
    }

    /// Returns the word whose symbols have these `names`.
    ///
    /// # Errors
    ///
    /// [`AlphabetError::UnknownSymbol`] for a name outside the alphabet.
    pub fn word<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Result<Word> {
        let unknown = |name: &str| Error::input(AlphabetError::UnknownSymbol { name: name.to_owned() });
        names.into_iter().map(|name| self.symbol(name.as_ref()).ok_or_else(|| unknown(name.as_ref()))).collect()
    }

    /// Calls `visit` with each name in `text`, known or not.
    #[inline]
    pub fn for_each_name<'t>(&self, text: &'t str, mut visit: impl FnMut(&'t str)) {
        match self.split {
            Split::Unstated if !self.single_characters => Split::Whitespace.for_each(text, visit),
            Split::Unstated if !self.has_whitespace => Split::Characters.for_each(text, |name| {
                if !name.starts_with(char::is_whitespace) {
                    visit(name);
                }
            }),
            // People put a space after a comma.
            Split::Separator(_) => self.split.for_each(text, |name| match name.trim_ascii() {
                trimmed if trimmed.len() < name.len() && !trimmed.is_empty() && self.symbol(name).is_none() => {
                    visit(trimmed)
                }
                _ => visit(name),
            }),
            ref split => split.for_each(text, visit),
        }
    }

    /// Splits `text` into names, and returns their word.
    ///
    /// # Errors
    ///
    /// [`AlphabetError::UnknownSymbol`] for a name outside the alphabet.
    pub fn parse(&self, text: &str) -> Result<Word> {
        let mut names = Vec::new();
        self.for_each_name(text, |name| names.push(name));
        self.word(names)
    }

    /// Returns the separator between symbols in a word's text.
    pub fn separator(&self) -> &str {
        match &self.split {
            Split::Separator(separator) => separator,
            Split::Characters => "",
            Split::Unstated if self.single_characters => "",
            Split::Unstated | Split::Whitespace => " ",
        }
    }

    /// The names of a word's symbols.
    pub fn decode(&self, word: &[Symbol]) -> Vec<&str> {
        word.iter().map(|&symbol| self.name(symbol)).collect()
    }

    /// A word as text.
    pub fn text(&self, word: &[Symbol]) -> String {
        self.decode(word).join(self.separator())
    }

    /// A word for a message: quoted, and truncated if it is long.
    pub fn quote(&self, word: &[Symbol]) -> String {
        quote(&self.text(word))
    }
}

/// Alphabets are equal when they have the same names in the same order, however text splits.
impl PartialEq for Alphabet {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.interner, &other.interner) || self.names() == other.names()
    }
}

impl Eq for Alphabet {}
