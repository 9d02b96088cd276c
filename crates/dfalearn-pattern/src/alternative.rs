//! A second model that fits a sample, and a word whose label would rule out one of the two.

use dfalearn_core::{Dfa, Result, StateId, Word, rng};
use rand::seq::IteratorRandom;

/// An alternative is plausible if its description length exceeds that of the best model by at most this many bits.
pub const MAX_ALTERNATIVE_BITS: f64 = 14.0;

/// A model that fits a sample almost as briefly as the learned one.
pub struct Alternative {
    /// Its first symbols are the sample's.
    pub model: Dfa,
    /// The names of the symbols of a word that exactly one of the two accepts.
    pub deciding_word: Vec<String>,
}

impl Alternative {
    /// Returns `None` if `model` and `learned` have the same language.
    ///
    /// # Errors
    ///
    /// Fails if their product exceeds the limits.
    pub fn new(model: Dfa, learned: &Dfa, seed: u64) -> Result<Option<Self>> {
        let difference = learned.combine(&model, |left, right| left != right)?;
        let to_names = |word: Word| difference.alphabet().decode(&word).into_iter().map(str::to_owned).collect();
        Ok(draw_shortest_word(&difference, seed).map(|word| Alternative { model, deciding_word: to_names(word) }))
    }
}

/// Returns a random one of the shortest words that `model` accepts. The first of them, such as `0000-AA`, would be
/// misleading evidence about the classes of a pattern.
fn draw_shortest_word(model: &Dfa, seed: u64) -> Option<Word> {
    let table = model.table();
    let paths = table.shortest_paths(StateId::INITIAL);
    let length = paths.word(*paths.order().iter().find(|&&state| model.is_accepting(state))?).len();
    // For each length, whether each state accepts some word of that length.
    let mut layers = vec![model.accepting().to_vec()];
    for index in 1..length {
        let has_successor = |state| table.row(state).iter().any(|target| layers[index - 1][target.index()]);
        layers.push(table.states().map(has_successor).collect());
    }
    let (rng, mut state) = (&mut rng::seeded(seed), StateId::INITIAL);
    let draw_symbol = |layer: &Vec<bool>| {
        let symbol =
            model.alphabet().symbols().filter(|&symbol| layer[table.next(state, symbol).index()]).choose(rng)?;
        state = table.next(state, symbol);
        Some(symbol)
    };
    layers[..length].iter().rev().map(draw_symbol).collect()
}
