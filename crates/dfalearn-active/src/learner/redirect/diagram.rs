//! Nerode diagrams and their partially correct subdiagrams: section 2 of Birkendorf, Böker and Simon.

use std::io::{self, Write};

use dfalearn_core::automaton::{Acceptor, Edge, Table, check_shape};
use dfalearn_core::{Alphabet, Dfa, Error, Result, StateId, Symbol, Word};
use dfalearn_io::write_named_dot;

use crate::error::QueryError;

/// The maximum number of symbols in a label or a line of the trace.
const MAX_DISPLAYED_SYMBOLS: usize = 100;

/// A DFA whose states are a prefix-closed set of words, their *representants*.
///
/// The edge from `r` on `a` is an *F-edge* if it leads to `ra`. Otherwise it is a *B-edge*, and leads
/// to a smaller word. The F-edges form the prefix tree of the representants.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_active as active, dfalearn_sul as teacher}; }
/// use dfalearn::active::NerodeDiagram;
///
/// let target = dfalearn::generate::redirect_figure()?;
/// let diagram = NerodeDiagram::of(&target);
/// let names: Vec<String> = diagram.table().states().map(|state| diagram.name(state)).collect();
/// assert_eq!(names, ["λ", "0", "00", "01", "001"]);
/// assert!(diagram.is_partially_correct_for(&target));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct NerodeDiagram {
    alphabet: Alphabet,
    table: Table,
    accepting: Vec<bool>,
    /// The F-edge into each state but the first.
    forward_edges: Vec<Option<Edge>>,
}

impl NerodeDiagram {
    /// The diagram with the one state λ (Figure 4).
    pub fn trivial(alphabet: &Alphabet, accepting: bool) -> Self {
        let mut table = Table::new(alphabet.len());
        table.push(alphabet.symbols().map(|_| StateId::INITIAL));
        NerodeDiagram { alphabet: alphabet.clone(), table, accepting: vec![accepting], forward_edges: vec![None] }
    }

    /// The Nerode diagram of `dfa`'s language, whose representants are the minimum ones.
    pub fn of(dfa: &Dfa) -> Self {
        Self::with_states_of(&dfa.minimize())
    }

    /// The rejecting chain of Figure 5, and a sink that makes it an ordinary DFA for any teacher.
    pub(super) fn chain(alphabet: &Alphabet, length: usize) -> Result<Self> {
        check_shape(alphabet, length)?;
        let sink = length + 1;
        Ok(Self::with_states_of(&Dfa::from_fn(alphabet.clone(), sink + 1, |q, _| sink.min(q + 1), |_| false)?))
    }

    fn with_states_of(dfa: &Dfa) -> Self {
        let paths = dfa.table().shortest_paths(StateId::INITIAL);
        NerodeDiagram {
            alphabet: dfa.alphabet().clone(),
            table: dfa.table().clone(),
            accepting: dfa.accepting().to_vec(),
            forward_edges: dfa.table().states().map(|state| paths.last_edge(state)).collect(),
        }
    }

    /// Its symbols.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// Its edges. States are numbered in the order in which they were added.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// Its edges and acceptance.
    #[inline]
    pub fn acceptor(&self) -> Acceptor<'_> {
        Acceptor { table: &self.table, outputs: &self.accepting }
    }

    /// The same automaton, state for state.
    pub fn to_dfa(&self) -> Dfa {
        Dfa::new(self.alphabet.clone(), self.table.clone(), self.accepting.clone()).expect("a diagram is complete")
    }

    /// Where `edge` leads.
    #[inline]
    pub fn target(&self, edge: Edge) -> StateId {
        self.table.next(edge.source, edge.symbol)
    }

    /// Whether `edge` is an F-edge.
    #[inline]
    pub fn is_forward(&self, edge: Edge) -> bool {
        self.forward_edges[self.target(edge).index()] == Some(edge)
    }

    /// The word that `state` stands for: its smallest visitor (Lemma 2.2).
    pub fn representant(&self, state: StateId) -> Word {
        self.forward_edges[state.index()].map_or_else(Word::new, |edge| self.word_of(edge))
    }

    /// The word `ra` of the edge from `r` on `a`.
    pub fn word_of(&self, edge: Edge) -> Word {
        edge.word(|state| self.forward_edges[state.index()])
    }

    /// Formats the representant of `state`.
    pub fn name(&self, state: StateId) -> String {
        self.format_word(&self.representant(state))
    }

    pub(super) fn format_word(&self, word: &[Symbol]) -> String {
        let text = self.alphabet.text(&word[..word.len().min(MAX_DISPLAYED_SYMBOLS)]);
        match word.len() {
            0 => "λ".to_owned(),
            1..=MAX_DISPLAYED_SYMBOLS if text.contains(|c: char| c.is_whitespace() || c.is_control()) => {
                format!("{text:?}")
            }
            1..=MAX_DISPLAYED_SYMBOLS => text,
            length => format!("{text:?}… ({length} symbols)"),
        }
    }

    /// The first B-edge `r –a→ s` on the path of `word`, and the suffix `z` for which `word` is `raz`.
    /// Lemma 3.1 blames it for a smallest counterexample.
    #[inline]
    pub fn first_backward_edge<'w>(&self, word: &'w [Symbol]) -> Option<(Edge, &'w [Symbol])> {
        self.first_backward_edge_from(StateId::INITIAL, word)
    }

    #[inline]
    pub(super) fn first_backward_edge_from<'w>(
        &self,
        mut source: StateId,
        word: &'w [Symbol],
    ) -> Option<(Edge, &'w [Symbol])> {
        for (read, &symbol) in word.iter().enumerate() {
            let edge = Edge { source, symbol };
            if !self.is_forward(edge) {
                return Some((edge, &word[read + 1..]));
            }
            source = self.target(edge);
        }
        None
    }

    /// Whether its representants are minimum representants of `target`'s language, rightly labelled.
    pub fn is_partially_correct_for(&self, target: &Dfa) -> bool {
        let whole = Self::of(target);
        let mut images = vec![StateId::INITIAL];
        self.alphabet == whole.alphabet
            && self.forward_edges.iter().flatten().all(|edge| {
                let image = Edge { source: images[edge.source.index()], symbol: edge.symbol };
                images.push(whole.target(image));
                whole.is_forward(image)
            })
            && images.iter().map(|image| &whole.accepting[image.index()]).eq(&self.accepting)
    }

    /// Points a B-edge `r –a→ s` at another state below `ra`, which gives the TEST-DFA `M(r, a, s′)`.
    ///
    /// # Errors
    ///
    /// [`QueryError::InvalidRedirect`] if `edge` is an F-edge, or if `state` is not below its word.
    pub fn redirect(&mut self, edge: Edge, state: StateId) -> Result<()> {
        if self.is_forward(edge) || self.representant(state) >= self.word_of(edge) {
            return Err(Error::input(QueryError::InvalidRedirect));
        }
        self.set_target(edge, state);
        Ok(())
    }

    /// [`Self::redirect`] without its check, for learners that have a proof.
    #[inline]
    pub(super) fn set_target(&mut self, edge: Edge, state: StateId) {
        self.table.set(edge, state);
    }

    /// EXTEND: makes the word `ra` of a B-edge `r –a→ s` a state, with a copy of the edges of `s`. It
    /// accepts as `s` does, unless `flip`.
    ///
    /// # Errors
    ///
    /// [`QueryError::InvalidExtension`] if `edge` is an F-edge, or a limit on the size of the table.
    pub fn extend(&mut self, edge: Edge, flip: bool) -> Result<StateId> {
        if self.is_forward(edge) {
            return Err(Error::input(QueryError::InvalidExtension));
        }
        dfalearn_core::limits::check_table(self.accepting.len() + 1, self.alphabet.len())?;
        let old = self.target(edge);
        // Steps E1 and E3. The copy comes before E2 so that, when s is r, it holds only B-edges.
        let new = self.table.push_copy(old);
        // Step E2.
        self.table.set(edge, new);
        self.forward_edges.push(Some(edge));
        // Step E4.
        self.accepting.push(self.accepting[old.index()] != flip);
        Ok(new)
    }

    pub(super) fn flip(&mut self, state: StateId) {
        self.accepting[state.index()] ^= true;
    }

    /// Writes it for Graphviz, with states named by their representants and F-edges drawn thick.
    ///
    /// # Errors
    ///
    /// Any error of `out`.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        write_named_dot(out, &self.alphabet, self.acceptor(), |state| self.name(state), |edge| self.is_forward(edge))
    }
}
