//! Words as Python has them: strings, or sequences of tokens.

use dfalearn::{Alphabet, Split, Symbol, Word};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFrozenSet, PyInt, PyIterator, PyList, PySet, PyString, PyTuple};

use crate::error::{BindingError, BindingResult};
use crate::job::poll_signals;

/// The form in which a user gives words, and gets them back.
#[derive(FromPyObject)]
pub struct Form<'py> {
    /// `str`, or the type that holds a word's tokens.
    container: Bound<'py, PyAny>,
    /// The name of each token that is not its own name.
    names: Bound<'py, PyDict>,
}

impl<'py> Form<'py> {
    pub fn py(&self) -> Python<'py> {
        self.container.py()
    }

    pub fn is_text(&self) -> bool {
        self.container.is(self.container.py().get_type::<PyString>())
    }

    /// Returns the name of `token`. With `registers_tokens`, a new token is added to the form.
    fn name(&self, token: &Bound<'py, PyAny>, registers_tokens: bool) -> BindingResult<Bound<'py, PyString>> {
        let unhashable = |_| BindingError::input(format!("a token must be hashable, but found {token:.60?}"));
        if let Some(name) = self.names.get_item(token).map_err(unhashable)? {
            return Ok(name.str()?);
        }
        if let Ok(name) = token.cast::<PyString>() {
            return Ok(name.clone());
        }
        let name = token.str()?;
        if registers_tokens {
            self.names.set_item(token, &name)?;
        }
        Ok(name)
    }

    /// A word that must be over `alphabet`.
    pub fn read(&self, word: &Bound<'py, PyAny>, alphabet: &Alphabet) -> BindingResult<dfalearn::Result<Word>> {
        if let Ok(text) = word.cast::<PyString>() {
            return Ok(alphabet.parse(text.to_str()?));
        }
        let mut names = Vec::new();
        for token in iterate_tokens(word)? {
            names.push(self.name(&token?, false)?.to_str()?.to_owned());
        }
        Ok(alphabet.word(names))
    }

    /// Returns a writer of words over `alphabet` in this form.
    pub fn writer(&self, alphabet: &Alphabet) -> PyResult<Writer<'py>> {
        let py = self.container.py();
        let mut tokens: Vec<_> = alphabet.names().iter().map(|name| PyString::new(py, name).into_any()).collect();
        for (token, name) in &self.names {
            if let Some(symbol) = alphabet.symbol(name.str()?.to_str()?) {
                tokens[symbol.index()] = token;
            }
        }
        Ok(Writer { alphabet: alphabet.clone(), tokens, container: self.container.clone(), is_text: self.is_text() })
    }
}

fn iterate_tokens<'py>(word: &Bound<'py, PyAny>) -> BindingResult<Bound<'py, PyIterator>> {
    let is_unordered =
        word.is_instance_of::<PySet>() || word.is_instance_of::<PyFrozenSet>() || word.is_instance_of::<PyDict>();
    word.try_iter().ok().filter(|_| !is_unordered).ok_or_else(|| {
        let is_number = word.extract::<f64>().is_ok();
        let advice = ": the word comes before its label, and pandas.read_csv needs dtype=str and keep_default_na=False";
        let advice = if is_number { advice } else { "" };
        BindingError::input(format!("a word is a string or a sequence of tokens, but found {word:.60?}{advice}"))
    })
}

/// The size of the token cache, per word to be read and in total.
const CACHED_TOKENS_PER_WORD: usize = 16;
const MAX_CACHED_TOKENS: usize = 1 << 15;

/// Turns strings and sequences of tokens into symbols. Symbols are cached by the address of the token.
pub struct WordReader<'f, 'py> {
    form: &'f Form<'py>,
    registers_tokens: bool,
    cache: Vec<Option<(Bound<'py, PyAny>, Symbol)>>,
    /// Equal numbers are seldom one object, so small ones are cached by value.
    numbers: Vec<Option<Symbol>>,
    /// Most text is ASCII characters, whose symbols are looked up without splitting the text.
    ascii: [Option<Symbol>; 128],
}

impl<'f, 'py> WordReader<'f, 'py> {
    /// A reader for about this many words. With `registers_tokens`, new tokens join the form.
    pub fn new(form: &'f Form<'py>, words: usize, registers_tokens: bool) -> Self {
        let capacity = (CACHED_TOKENS_PER_WORD * words.max(1)).min(MAX_CACHED_TOKENS).next_power_of_two();
        WordReader {
            form,
            registers_tokens,
            cache: vec![None; capacity],
            numbers: vec![None; capacity],
            ascii: [None; 128],
        }
    }

    /// The symbol of `token`. `to_symbol` must always give the same symbol for a name.
    #[inline]
    pub fn symbol(
        &mut self,
        token: &Bound<'py, PyAny>,
        to_symbol: impl FnOnce(&str) -> Symbol,
    ) -> BindingResult<Symbol> {
        let shift = u64::BITS - self.cache.len().trailing_zeros();
        let hash = (token.as_ptr().addr() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = match &mut self.cache[(hash >> shift) as usize] {
            Some((known, symbol)) if known.is(token) => return Ok(*symbol),
            slot => slot,
        };
        let number = token.cast_exact::<PyInt>().ok().and_then(|number| number.extract::<usize>().ok());
        let symbol = match number.and_then(|number| self.numbers.get_mut(number)) {
            Some(Some(symbol)) => *symbol,
            numbered => {
                let symbol = to_symbol(self.form.name(token, self.registers_tokens)?.to_str()?);
                numbered.into_iter().for_each(|index| *index = Some(symbol));
                symbol
            }
        };
        Ok(slot.insert((token.clone(), symbol)).1)
    }

    /// Replaces `symbols` with those of `word`, as [`Self::symbol`] gives them. A string splits as it does for `rule`.
    #[inline]
    pub fn read(
        &mut self,
        word: &Bound<'py, PyAny>,
        rule: &Alphabet,
        symbols: &mut Word,
        mut to_symbol: impl FnMut(&str) -> Symbol,
    ) -> BindingResult<()> {
        symbols.clear();
        let Ok(text) = word.cast::<PyString>() else {
            return for_each_item(word, |token| self.symbol(token, &mut to_symbol).map(|symbol| symbols.push(symbol)));
        };
        match text.to_str()? {
            text if *rule.split() == Split::Characters && text.is_ascii() => symbols.extend(text.bytes().map(|byte| {
                *self.ascii[usize::from(byte & 127)]
                    .get_or_insert_with(|| to_symbol(char::from(byte).encode_utf8(&mut [0; 4])))
            })),
            text => rule.for_each_name(text, |name| symbols.push(to_symbol(name))),
        }
        Ok(())
    }
}

/// Visits the items of a sequence.
#[inline]
pub fn for_each_item<'py>(
    items: &Bound<'py, PyAny>,
    mut visit: impl FnMut(&Bound<'py, PyAny>) -> BindingResult<()>,
) -> BindingResult<()> {
    if let Ok(tuple) = items.cast_exact::<PyTuple>() {
        tuple.iter_borrowed().try_for_each(|item| visit(&item))
    } else if let Ok(list) = items.cast_exact::<PyList>() {
        list.iter().try_for_each(|item| visit(&item))
    } else {
        iterate_tokens(items)?.try_for_each(|item| visit(&item?))
    }
}

/// Converts words to Python objects.
pub struct Writer<'py> {
    alphabet: Alphabet,
    /// The token of each symbol.
    pub tokens: Vec<Bound<'py, PyAny>>,
    container: Bound<'py, PyAny>,
    is_text: bool,
}

impl<'py> Writer<'py> {
    pub fn word(&self, word: &[Symbol]) -> PyResult<Bound<'py, PyAny>> {
        let py = self.container.py();
        if self.is_text {
            return Ok(PyString::new(py, &self.alphabet.text(word)).into_any());
        }
        self.container.call1((PyTuple::new(py, word.iter().map(|symbol| &self.tokens[symbol.index()]))?,))
    }

    /// A list of `(word, label)`.
    pub fn pairs(&self, words: impl IntoIterator<Item = (Word, bool)>) -> BindingResult<Bound<'py, PyList>> {
        let list = PyList::empty(self.container.py());
        for (row, (word, label)) in words.into_iter().enumerate() {
            poll_signals(list.py(), row)?;
            list.append((self.word(&word)?, label))?;
        }
        Ok(list)
    }
}
