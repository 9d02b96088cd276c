//! Encodes text as the symbols of a sink.

use dfalearn_core::{Alphabet, Result, Symbol};

use super::sink::Sink;

/// The code of a byte that has no symbol yet. No symbol has this bit set.
const UNASSIGNED: u32 = 1 << 31;

/// Builds each word for a sink. Symbols of one ASCII character are looked up in a table, without branches.
pub(crate) struct WordEncoder<'a> {
    pub(crate) sink: &'a mut dyn Sink,
    /// The symbols and outputs of the current word.
    pub(crate) word: Vec<Symbol>,
    pub(crate) outputs: Vec<Symbol>,
    byte_codes: [u32; 256],
}

impl<'a> WordEncoder<'a> {
    pub(crate) fn new(sink: &'a mut dyn Sink) -> Self {
        WordEncoder { sink, word: Vec::new(), outputs: Vec::new(), byte_codes: [UNASSIGNED; 256] }
    }

    #[inline]
    pub(crate) fn push_symbol(&mut self, name: &str) {
        let symbol = self.sink.symbol(name);
        if let &[byte] = name.as_bytes() {
            self.byte_codes[usize::from(byte)] = symbol.index() as u32;
        }
        self.word.push(symbol);
    }

    #[inline]
    pub(crate) fn push_output(&mut self, name: &str) {
        self.outputs.push(self.sink.output(name));
    }

    /// Encodes `text`, in which white space precedes each symbol.
    #[inline]
    pub(crate) fn encode_fields(&mut self, text: &str) {
        let (pairs, rest) = text.trim_ascii_end().as_bytes().as_chunks();
        let get_code =
            |codes: &[u32; 256], &[space, byte]: &[u8; 2]| codes[usize::from(byte)] | u32::from(space != b' ') << 31;
        if !(rest.is_empty() && self.try_encode(pairs, get_code)) {
            text.split_ascii_whitespace().for_each(|name| self.push_symbol(name));
        }
    }

    /// Encodes `text`, as `tokenizer` splits it.
    #[inline]
    pub(crate) fn encode_text(&mut self, text: &str, tokenizer: &Alphabet) {
        let get_code = |codes: &[u32; 256], &byte: &u8| codes[usize::from(byte)];
        if !(tokenizer.separator().is_empty() && self.try_encode(text.as_bytes(), get_code)) {
            tokenizer.for_each_name(text, |name| self.push_symbol(name));
        }
    }

    /// Encodes each item as one symbol. Returns false, and clears the word, if an item has no code yet.
    #[inline]
    fn try_encode<T>(&mut self, items: &[T], get_code: impl Fn(&[u32; 256], &T) -> u32) -> bool {
        let mut all_bits = 0;
        self.word.extend(items.iter().map(|item| {
            let code = get_code(&self.byte_codes, item);
            all_bits |= code;
            Symbol::new(code as usize)
        }));
        if all_bits >= UNASSIGNED {
            self.word.clear();
        }
        all_bits < UNASSIGNED
    }

    /// Returns true if `byte` has occurred as a symbol.
    pub(crate) fn has_symbol(&self, byte: u8) -> bool {
        self.byte_codes[usize::from(byte)] != UNASSIGNED
    }

    /// Passes the current word to the sink, and clears it.
    #[inline]
    pub(crate) fn emit_word(&mut self, label: Option<bool>, line: u64) -> Result<()> {
        let result = self.sink.word(&self.word, label, line);
        self.word.clear();
        result
    }

    /// Passes the current word and its outputs to the sink, and clears both.
    #[inline]
    pub(crate) fn emit_trace(&mut self, line: u64) -> Result<()> {
        let result = self.sink.trace(&self.word, &self.outputs, line);
        self.word.clear();
        self.outputs.clear();
        result
    }
}
