//! Counterexamples from a known machine, for a learner that does not need the smallest.

use std::collections::VecDeque;

use dfalearn_core::automaton::{Edge, Kind, Machine, MachineRef, Separator};
use dfalearn_core::{StateId, Word};

/// Gives short counterexamples at the cost of only the edges that changed since the last query.
///
/// It maps each state of the hypothesis to the target's state for one word that leads there. If every
/// edge and output agrees with that map, the machines are equivalent. An edge that disagrees joins two
/// words that the target tells apart, and the hypothesis is wrong on an extension of one of them.
pub(crate) struct KnownTarget<K: Kind> {
    target: Machine<K>,
    separator: Separator,
    images: Vec<Option<Image>>,
    /// Edges out of mapped states that are not yet known to agree.
    unchecked: VecDeque<Edge>,
    queued: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Image {
    state: StateId,
    /// The last edge of the word that the state is mapped by.
    edge: Option<Edge>,
}

impl<K: Kind> KnownTarget<K> {
    pub(crate) fn new(target: &Machine<K>) -> Self {
        let (images, unchecked, queued) = Default::default();
        KnownTarget { target: target.minimize(), separator: Separator::new(), images, unchecked, queued }
    }

    fn slot(&self, edge: Edge) -> usize {
        edge.source.index() * self.target.alphabet().len() + edge.symbol.index()
    }

    fn enqueue(&mut self, edge: Edge) {
        let slot = self.slot(edge);
        if !std::mem::replace(&mut self.queued[slot], true) {
            self.unchecked.push_back(edge);
        }
    }

    fn map(&mut self, source: StateId, image: Image) {
        self.images[source.index()] = Some(image);
        self.target.alphabet().symbols().for_each(|symbol| self.enqueue(Edge { source, symbol }));
    }

    fn access(&self, state: StateId) -> Word {
        let last_edge = |state: StateId| self.images[state.index()].and_then(|image| image.edge);
        last_edge(state).map_or_else(Word::new, |edge| edge.word(last_edge))
    }

    /// Checks edges until one disagrees, and gives the two words that it wrongly joins.
    fn find_disagreement(&mut self, hypothesis: MachineRef<'_, K>) -> Option<[Word; 2]> {
        while let Some(&edge) = self.unchecked.front() {
            let (reached, output) = hypothesis.step(edge.source, edge.symbol);
            let (state, expected) = self.target.borrowed().step(self.images[edge.source.index()]?.state, edge.symbol);
            let word = |known: &Self| Word::concat(&[&known.access(edge.source), &[edge.symbol]]);
            match self.images[reached.index()] {
                _ if output != expected => {
                    return Some([word(self), word(self)]);
                }
                None => self.map(reached, Image { state, edge: Some(edge) }),
                Some(image) if image.state == state => {}
                Some(image) => {
                    let suffix = self.separator.states(self.target.borrowed(), state, image.state)?;
                    return Some([word(self), self.access(reached)].map(|prefix| Word::concat(&[&prefix, &suffix])));
                }
            }
            let slot = self.slot(edge);
            self.queued[slot] = false;
            self.unchecked.pop_front();
        }
        None
    }

    /// Returns the smallest counterexample, by a search of the product automaton.
    pub(crate) fn find_smallest_counterexample(&mut self, hypothesis: MachineRef<'_, K>) -> Option<Word> {
        self.separator.automata(hypothesis, self.target.borrowed())
    }

    /// A word whose last output `hypothesis` has wrong. See [`Hypothesis::changed`](dfalearn_sul::Hypothesis).
    pub(crate) fn find_counterexample(
        &mut self,
        hypothesis: MachineRef<'_, K>,
        changed: Option<&[Edge]>,
    ) -> Option<Word> {
        let changed = changed.filter(|_| !self.images.is_empty());
        if changed.is_none() {
            (self.images, self.unchecked, self.queued) = Default::default();
            if !K::ON_EDGES && hypothesis.outputs[0] != self.target.outputs()[0] {
                return Some(Word::new());
            }
        }
        self.images.resize(hypothesis.table.state_count(), None);
        self.queued.resize(self.images.len() * hypothesis.table.symbol_count(), false);
        match changed {
            None => self.map(StateId::INITIAL, Image { state: StateId::INITIAL, edge: None }),
            Some(edges) => edges.iter().for_each(|&edge| {
                if self.images[edge.source.index()].is_some() {
                    self.enqueue(edge);
                }
            }),
        }
        let words = self.find_disagreement(hypothesis)?;
        let last = |machine: MachineRef<'_, K>, word: &Word| machine.run(StateId::INITIAL, word).last();
        let is_wrong = |word: &Word| last(hypothesis, word) != last(self.target.borrowed(), word);
        // Neither is wrong only if an edge that the map rests on was redirected.
        words.into_iter().find(is_wrong).or_else(|| self.find_counterexample(hypothesis, None))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use dfalearn_core::{Alphabet, Dfa, generate, rng};

    /// Learners seldom break an edge that was right, so their runs do not show that it is checked again.
    #[test]
    fn any_change_is_noticed() {
        let (alphabet, mut rng) = (Alphabet::numbered(2).unwrap(), rng::seeded(1));
        for _ in 0..500 {
            let target = generate::random_dfa_exact(&alphabet, 4, &mut rng).unwrap();
            let mut known = KnownTarget::new(&target);
            assert_eq!(known.find_counterexample(target.complement().acceptor(), None), Some(Word::new()));
            let (mut table, mut changed) = (target.table().clone(), None);
            for _ in 0..6 {
                let model = Dfa::new(alphabet.clone(), table.clone(), target.accepting().to_vec()).unwrap();
                match known.find_counterexample(model.acceptor(), changed.as_deref()) {
                    Some(word) => assert_ne!(model.accepts(&word), target.accepts(&word)),
                    None => assert_eq!(model.minimize(), target),
                }
                let (edge, _) = table.edges().nth(rng.random_range(0..8)).unwrap();
                table.set(edge, StateId::new(rng.random_range(0..4)));
                changed = Some(vec![edge]);
            }
        }
    }
}
