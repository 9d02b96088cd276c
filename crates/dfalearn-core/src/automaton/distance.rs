//! How far each state is from acceptance.

use super::partition::Predecessors;
use super::{Dfa, StateId};

impl Dfa {
    /// For each state, the length of the shortest word accepted from it; `usize::MAX` if there is none.
    pub fn distances_to_acceptance(&self) -> Vec<usize> {
        let sources = Predecessors::new(self.table());
        let mut distances: Vec<usize> =
            self.accepting().iter().map(|&accepts| if accepts { 0 } else { usize::MAX }).collect();
        let mut queue: std::collections::VecDeque<_> =
            self.table().states().filter(|&state| self.is_accepting(state)).collect();
        while let Some(state) = queue.pop_front() {
            for source in sources.of_any(state.index()).iter().map(|&source| StateId::new(source as usize)) {
                if distances[source.index()] == usize::MAX {
                    distances[source.index()] = distances[state.index()] + 1;
                    queue.push_back(source);
                }
            }
        }
        distances
    }
}
