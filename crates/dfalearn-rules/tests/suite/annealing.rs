use dfalearn_core::{Control, rng};
use dfalearn_rules::Annealing;
use dfalearn_rules::kernel::{Batches, Column, LANE_COUNT};
use rand::RngExt;
use regex::Regex;

use crate::support::{Target, build_budget, run_search};

#[test]
fn both_kernels_agree_with_a_direct_run() {
    let rng = &mut rng::seeded(1);
    for class_count in [1, 3, 12] {
        let table: Vec<Column> = (0..class_count).map(|_| std::array::from_fn(|_| rng.random_range(0..16))).collect();
        let draw_word = |_| (0..rng.random_range(0..40)).map(|_| rng.random_range(0..class_count)).collect();
        let words: Vec<Vec<u8>> = (0..2 * LANE_COUNT + 7).map(draw_word).collect();
        let run_word =
            |word: &Vec<u8>| word.iter().fold(0, |state, &class| table[usize::from(class)][usize::from(state)]);
        let expected = Vec::from_iter(words.iter().map(run_word));
        let batches = Batches::new(&Vec::from_iter(words.iter().map(Vec::as_slice)));
        for run in [Batches::run_vector, Batches::run_scalar] {
            let mut states = Vec::new();
            run(&batches, &table, &mut states);
            assert_eq!(states.as_flattened()[..words.len()], expected);
        }
    }
}

#[test]
fn finds_quoted_strings_with_escapes_on_any_thread_count() {
    let expression = Regex::new(r#"^([^"]|"([^"\\]|\\.)*")*$"#).unwrap();
    let target =
        Target { characters: r#"abcdefgh01""\\"#, lengths: 10..=25, is_valid: &|word| expression.is_match(word) };
    let data = target.build_training_set();
    let [first, second] = [1, 3].map(|thread_count| {
        run_search(Annealing::new(&data, build_budget(&Control::new().with_threads(thread_count))))
            .unwrap()
            .to_dfa()
            .unwrap()
    });
    assert_eq!((first.state_count(), target.count_errors(&first)), (3, 0));
    assert_eq!(first, second);
}
