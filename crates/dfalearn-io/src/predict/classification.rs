//! A model's result for one word, and the word's path.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::dataset::EventMetadata;
use dfalearn_core::automaton::Diagnosis;
use dfalearn_core::message::quote;
use dfalearn_core::{Model, ModelKind, StateId, Symbol, Word};

/// The diagnoses of recent words, since anomalies often repeat.
#[derive(Default)]
pub(super) struct DiagnosisCache {
    pub(super) entries: FxHashMap<Word, Diagnosis>,
    /// Roughly proportional to their memory.
    pub(super) size: usize,
}

/// A model's result for one word.
#[derive(Clone, Copy)]
pub struct Classification<'v> {
    /// Whether the model is a DFA that accepts the word, or a detector that finds it normal.
    pub accepted: bool,
    /// A detector's score for the word, or a stochastic model's bits.
    pub score: Option<f64>,
    /// How many words of the input it represents: 1, unless they are [ranked](super::PredictOptions::top).
    pub copies: u64,
    /// The line on which the word, or its case, starts.
    pub line: u64,
    /// The name of the case, if the word is from an event log.
    pub case: Option<&'v str>,
    pub(super) model: &'v Model,
    pub(super) word: &'v [Symbol],
    /// An entry for each symbol of a case that a detector scores, and otherwise empty.
    pub(super) events: &'v [EventMetadata],
    pub(super) diagnoses: &'v RefCell<DiagnosisCache>,
    /// The names of the symbols after the model's.
    pub(super) unknown_names: &'v [String],
    pub(super) outputs: &'v [Option<Symbol>],
}

/// The path of a word through a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    /// The initial state and the state after each symbol, up to a dead state or an unknown symbol.
    pub path: Vec<StateId>,
    /// The length of the shortest prefix that has no accepted continuation, or none with a known output. The name is
    /// that of its key in JSON.
    pub hopeless_at: Option<usize>,
    /// Whether that prefix ends in a symbol that the model lacks.
    pub unknown_symbol: bool,
}

impl<'v> Classification<'v> {
    /// Returns the names of the word's symbols.
    pub fn names(&self) -> Vec<&'v str> {
        self.word.iter().map(|&symbol| self.get_name(symbol)).collect()
    }

    /// Returns a Mealy machine's output on each input, or a Moore machine's one output. `None` is unknown.
    pub fn outputs(&self) -> impl Iterator<Item = Option<&'v str>> + use<'v> {
        let model = self.model;
        self.outputs.iter().map(|&output| model.machine().output_name(output))
    }

    #[inline]
    pub(super) fn get_name(&self, symbol: Symbol) -> &'v str {
        let (known, index) = (self.model.alphabet().names(), symbol.index());
        known.get(index).or_else(|| self.unknown_names.get(index - known.len())).map_or("…", String::as_str)
    }

    /// Returns the names of the word's symbols, joined by the alphabet's separator.
    pub(super) fn format_word(&self) -> String {
        let (known, separator) = (self.model.alphabet().names(), self.model.alphabet().separator());
        let mut text = String::with_capacity(self.word.len() * (1 + separator.len()));
        for (index, &symbol) in self.word.iter().enumerate() {
            if index > 0 && !separator.is_empty() {
                text += separator;
            }
            push_name(&mut text, known.get(symbol.index()).map_or_else(|| self.get_name(symbol), String::as_str));
        }
        text
    }

    /// Returns the word's path. The model must be minimal, as one that was read or learned is.
    pub fn explain(&self) -> Explanation {
        let (machine, mut state) = (self.model.machine(), StateId::INITIAL);
        let (table, symbol_count) = (machine.table(), machine.alphabet().len());
        let mut path = Vec::with_capacity(self.word.len() + 1);
        path.push(state);
        for &symbol in self.word {
            if machine.is_dead(state) {
                break;
            } else if symbol.index() >= symbol_count {
                return Explanation { hopeless_at: Some(path.len()), path, unknown_symbol: true };
            }
            state = table.next(state, symbol);
            path.push(state);
        }
        Explanation { hopeless_at: machine.is_dead(state).then_some(path.len() - 1), path, unknown_symbol: false }
    }

    /// Returns [`Self::explain`] as one line of text.
    pub(super) fn describe_path(&self) -> String {
        let Explanation { mut path, hopeless_at: dead_length, unknown_symbol } = self.explain();
        let is_dfa = self.model.kind() == ModelKind::Dfa;
        // The state that stands for unknown outputs is not in the model's file.
        if !is_dfa && !unknown_symbol && dead_length.is_some_and(|length| length > 0) {
            path.pop();
        }
        let mut digits = core::fmt::NumBuffer::new();
        let mut text = String::with_capacity(8 * path.len() + 64) + path[0].index().format_into(&mut digits);
        for (&symbol, state) in self.word.iter().zip(&path[1..]) {
            text += " -";
            match self.get_name(symbol) {
                name if name.chars().all(char::is_alphanumeric) => push_name(&mut text, name),
                name => text += &quote(name),
            }
            text += "-> ";
            push_name(&mut text, state.index().format_into(&mut digits));
        }
        text + &match dead_length {
            None if !is_dfa => String::new(),
            None if self.accepted => ", which accepts".to_owned(),
            None => ", which rejects, but a longer word could be accepted".to_owned(),
            Some(0) if is_dfa => ", hopeless from the start: the model accepts nothing".to_owned(),
            Some(0) => ", unknown from the start".to_owned(),
            Some(length) => {
                let status = if is_dfa { "hopeless" } else { "unknown" };
                let reason = if unknown_symbol { ", which the model has never seen" } else { "" };
                format!(", {status} at symbol {length}, {}{reason}", quote(self.get_name(self.word[length - 1])))
            }
        }
    }
}

/// Appends `name`. Most names are one byte, for which a call to `memcpy` is slower.
#[inline]
fn push_name(text: &mut String, name: &str) {
    if let &[byte] = name.as_bytes() { text.push(byte.into()) } else { text.push_str(name) }
}
