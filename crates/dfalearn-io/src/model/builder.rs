//! The automaton under construction that the DOT, JFLAP and AT&T readers share.

use super::error::{ModelError, ModelNote};
use super::loaded::LoadedModel;
use super::states::check_states;
use dfalearn_core::alphabet::Interner;
use dfalearn_core::automaton::Table;
use dfalearn_core::automaton::nfa::{Move, Nfa};
use dfalearn_core::limits::{self, MAX_IMPORTED_EDGES};
use dfalearn_core::sample::split_for;
use dfalearn_core::{Alphabet, Control, Dfa, Error, Model, Result, Split, StateId, Symbol};

/// The spellings of epsilon, including Unicode homoglyphs.
pub(super) const EPSILONS: &[&str] =
    &["ε", "ϵ", "ɛ", "𝜀", "𝜖", "∊", "eps", "epsilon", "EPS", "\\epsilon", "\\varepsilon"];
/// Names that tools reserve for an epsilon transition.
pub(super) const RESERVED_EPSILONS: &[&str] = &["<eps>", "<EPS>", "<epsilon>", "@0@", "@_EPSILON_SYMBOL_@", "@epsilon"];

/// Returns true if `label`, in DOT or JFLAP, denotes an epsilon transition.
pub(super) fn is_epsilon(label: &str) -> bool {
    label == "λ" || EPSILONS.contains(&label) || RESERVED_EPSILONS.contains(&label)
}

#[derive(Default)]
pub(super) struct AutomatonBuilder {
    pub nfa: Nfa,
    pub symbols: Interner,
    /// Set in a file that dfalearn wrote, where each label is exactly one symbol.
    pub split: Option<Split>,
    /// Whether the order in which the file first uses its symbols is that of the alphabet.
    pub is_ordered: bool,
    pub notes: Vec<ModelNote>,
}

impl AutomatonBuilder {
    pub fn add_state(&mut self, accepts: bool) -> Result<StateId> {
        check_states(self.nfa.accepting.len())?;
        self.nfa.accepting.push(accepts);
        Ok(StateId::new(self.nfa.accepting.len() - 1))
    }

    pub fn symbol(&mut self, name: &str) -> Result<Symbol> {
        let symbol = self.symbols.intern(name);
        limits::check_table(1, symbol.index() + 1).map(|()| symbol)
    }

    pub fn add_move(&mut self, source: StateId, symbol: Option<Symbol>, target: StateId) -> Result<()> {
        check_edges(self.nfa.moves.len())?;
        self.nfa.moves.push(Move { source, symbol, target });
        Ok(())
    }

    pub fn finish(mut self, control: &Control) -> Result<LoadedModel<Model>> {
        if self.nfa.accepting.is_empty() {
            return Err(Error::input(ModelError::NoStates));
        }
        if self.nfa.starts.is_empty() {
            return Err(Error::input(ModelError::NoInitialState));
        }
        let names = self.symbols.names();
        let alphabet = build_alphabet(names, self.split, self.is_ordered)?;
        let sorted_symbols: Vec<Option<Symbol>> = names.iter().map(|name| alphabet.symbol(name)).collect();
        self.nfa
            .moves
            .iter_mut()
            .for_each(|step| step.symbol = step.symbol.and_then(|symbol| sorted_symbols[symbol.index()]));
        let is_empty = !self.nfa.accepting.contains(&true);
        let model = match to_dense_dfa(&self.nfa, &alphabet) {
            Some(dfa) => dfa.minimize(),
            None => {
                self.notes.extend(describe_nondeterminism(&mut self.nfa));
                self.nfa.minimal_dfa(alphabet, control)?
            }
        };
        self.notes.extend(is_empty.then_some(ModelNote::NoAcceptingState));
        Ok(LoadedModel::new(model.into(), self.notes))
    }
}

/// Builds the alphabet of `names`. They are sorted unless `is_ordered` is true or the file declares its `split`.
pub(super) fn build_alphabet(names: &[String], split: Option<Split>, is_ordered: bool) -> Result<Alphabet> {
    let alphabet = if is_ordered || split.is_some() { Alphabet::new(names) } else { Alphabet::sorted(names) };
    Ok(alphabet?.with_split(split.unwrap_or_else(|| split_for(names))))
}

/// Returns `nfa` as a DFA if it is deterministic and at least half complete, which avoids the subset construction.
fn to_dense_dfa(nfa: &Nfa, alphabet: &Alphabet) -> Option<Dfa> {
    let (states, symbols) = (nfa.accepting.len(), alphabet.len());
    let &[start] = &nfa.starts[..] else { return None };
    if states.saturating_mul(symbols) > 2 * nfa.moves.len() {
        return None;
    }
    let dead_state = StateId::new(states);
    let mut targets = vec![dead_state; (states + 1) * symbols];
    for step in &nfa.moves {
        let previous_target =
            std::mem::replace(&mut targets[step.source.index() * symbols + step.symbol?.index()], step.target);
        if previous_target != dead_state {
            return None;
        }
    }
    let table = Table::from_targets(states + 1, symbols, targets).ok()?;
    Some(Dfa::new(alphabet.clone(), table, [&nfa.accepting[..], &[false]].concat()).ok()?.starting_at(start))
}

/// Returns a note if the automaton is nondeterministic. Sorts its transitions.
fn describe_nondeterminism(Nfa { moves, starts, .. }: &mut Nfa) -> Option<ModelNote> {
    if moves.iter().any(|step| step.symbol.is_none()) {
        return Some(ModelNote::Determinized { has_epsilon: true });
    }
    moves.sort_unstable();
    let is_nondeterministic =
        |[left, right]: &[Move; 2]| left != right && *left == Move { target: left.target, ..*right };
    (starts.iter().any(|&start| start != starts[0]) || moves.array_windows().any(is_nondeterministic))
        .then_some(ModelNote::Determinized { has_epsilon: false })
}

/// Returns an error if `count` edges already reach the limit.
pub(super) fn check_edges(count: usize) -> Result<()> {
    if count < MAX_IMPORTED_EDGES { Ok(()) } else { Err(Error::limit("edges in this format", MAX_IMPORTED_EDGES)) }
}

/// Returns the line number, from 1, of the byte at `offset`.
pub(super) fn get_line_number(text: &str, offset: usize) -> u64 {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count() as u64
}

/// Encodes `split` in letters, digits and spaces, which are safe in any attribute or comment.
pub(super) fn format_split_tag(split: &Split) -> String {
    match split {
        Split::Unstated => "unstated".to_owned(),
        Split::Characters => "characters".to_owned(),
        Split::Whitespace => "whitespace".to_owned(),
        Split::Separator(text) => text.chars().fold("separator".to_owned(), |tag, c| format!("{tag} {:x}", c as u32)),
    }
}

pub(super) fn parse_split_tag(tag: &str) -> Result<Split> {
    let character = |code| char::from_u32(u32::from_str_radix(code, 16).ok()?);
    let split = match tag.strip_prefix("separator ") {
        Some(codes) => codes.split(' ').map(character).collect::<Option<String>>().map(Split::Separator),
        None => {
            [Split::Unstated, Split::Characters, Split::Whitespace].into_iter().find(|one| format_split_tag(one) == tag)
        }
    };
    split.ok_or_else(|| Error::input(ModelError::UnknownSplitTag { tag: tag.to_owned() }))
}
