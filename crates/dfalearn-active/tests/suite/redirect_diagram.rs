//! Section 2 of Birkendorf, Böker and Simon, on every language of up to 3 states.

use std::collections::HashMap;

use dfalearn_active::NerodeDiagram;
use dfalearn_core::{StateId, Word};

use dfalearn_testing::{small_languages, words_up_to};

#[test]
fn lemmas_2_1_and_2_2() {
    for target in small_languages() {
        let diagram = NerodeDiagram::of(&target);
        let mut smallest_with_tails = HashMap::new();
        for word in words_up_to(2, 4) {
            let tails: Vec<bool> =
                words_up_to(2, 2).map(|tail| target.accepts(&Word::concat(&[&word, &tail]))).collect();
            let representant = diagram.representant(diagram.table().run(StateId::INITIAL, &word));
            assert_eq!(&representant, smallest_with_tails.entry(tails).or_insert(word.clone()));
            assert_eq!(representant == word, diagram.first_backward_edge(&word).is_none(), "Lemma 2.2");
        }
        let representants: Vec<Word> = smallest_with_tails.into_values().collect();
        let mut parents = representants.iter().filter_map(|word| word.split_last());
        assert!(parents.all(|(_, parent)| representants.contains(&parent.into())), "Lemma 2.1");
    }
}
