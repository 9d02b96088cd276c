//! The three forms of a test must agree: bit-sliced evaluation, the compiled machine, and the text.

use dfalearn_core::{Sample, StateId, rng};
use rand::RngExt;
use regex::Regex;

use super::compile::Compiler;
use super::modular::{Relation, Scheme};
use super::pattern::{Link, Pattern};
use super::planes::{Planes, contains_word};
use super::predicate::Predicate;
use crate::TrainingSet;

const CHARACTERS: [char; 4] = ['1', 'a', 'b', '.'];

/// Returns random words of up to 12 symbols, whose columns are the indices into `CHARACTERS`.
fn generate_data() -> TrainingSet {
    let rng = &mut rng::seeded(1);
    let mut draw_word = |_| (0..rng.random_range(0..13)).map(|_| CHARACTERS[rng.random_range(0..4)]).collect();
    let words: Vec<String> = (0..400).map(&mut draw_word).collect();
    let select_words = |parity| words.iter().filter(move |word| word.len() % 2 == parity).map(String::as_str);
    TrainingSet::from_sample(&Sample::from_texts(select_words(0), select_words(1)).unwrap(), false).unwrap()
}

fn assert_agreement(data: &TrainingSet, predicate: &Predicate, is_expected: impl Fn(&str) -> bool) {
    let planes = Planes::new(&Vec::from_iter(data.words.iter().map(|word| &word.columns[..])), data.columns.count);
    let matches = predicate.evaluate(data, &planes);
    let leaves = Box::new([0, 1].map(|label| super::decision::Node::Leaf { label }));
    let root = super::decision::Node::Split { test: 0, children: leaves };
    let machine = Compiler::new(data, &[predicate]).unwrap().compile_tree(&root, &[predicate]).unwrap();
    for (index, word) in data.words.iter().enumerate() {
        let text = String::from_iter(word.columns.iter().map(|&column| CHARACTERS[usize::from(column)]));
        let state = machine.table().run(StateId::INITIAL, &machine.alphabet().parse(&text).unwrap());
        let is_accepted = machine.output_name(machine.outputs()[state.index()]) == Some("1");
        assert_eq!([contains_word(&matches, index), is_accepted], [is_expected(&text); 2], "{predicate:?} on {text:?}");
    }
}

#[test]
fn patterns_agree_with_the_regex_crate() {
    let (data, rng) = (generate_data(), &mut rng::seeded(2));
    for _ in 0..150 {
        let length = rng.random_range(1..5);
        let mut pattern = Pattern {
            classes: (0..length).map(|_| rng.random_range(1..16)).collect(),
            links: (0..=length).map(|_| if rng.random() { Link::Gap } else { Link::Adjacent }).collect(),
            ignored: if rng.random() { rng.random_range(1..15) } else { 0 },
            min_count: 1,
        };
        pattern.min_count = rng.random_range(1..=pattern.get_max_count().min(4));
        let format_link = |index| match pattern.get_skipped(index, &data.columns) {
            0 => String::new(),
            skipped => data.columns.format_set(skipped) + "*",
        };
        let body: String = (0..length).map(|i| format_link(i) + &data.columns.format_set(pattern.classes[i])).collect();
        let [prefix, whole] =
            [String::new(), format_link(length)].map(|end| Regex::new(&format!("^{body}{end}$")).unwrap());
        assert_agreement(&data, &Predicate::Pattern(pattern.clone()), |text| {
            whole.is_match(text)
                && (0..=text.len()).filter(|&end| prefix.is_match(&text[..end])).count() >= pattern.min_count
        });
    }
}

#[test]
fn relations_agree_with_direct_sums() {
    let (data, rng) = (generate_data(), &mut rng::seeded(3));
    for (modulus, radix, period, is_from_end) in [(7, 3, 1, false), (4, 1, 3, false), (5, 1, 3, true), (2, 1, 2, true)]
    {
        let weights = Vec::from_iter((0..4 * period).map(|_| rng.random_range(0..modulus)));
        let scheme = Scheme { modulus, radix, period, is_from_end };
        assert_agreement(
            &data,
            &Predicate::Relation(Relation { scheme, weights: weights.clone(), remainder: 1 }),
            |text| {
                let get_weight = |(index, character)| {
                    let index = if is_from_end { text.len() - 1 - index } else { index };
                    weights[index % period * 4 + CHARACTERS.iter().position(|&other| other == character).unwrap()]
                };
                text.char_indices().map(get_weight).fold(0, |sum, weight| (sum * radix + weight) % modulus) == 1
            },
        );
    }
}

#[test]
fn count_bounds_agree_with_direct_counts() {
    assert_agreement(&generate_data(), &Predicate::MinCount(0b0110, 5), |text| text.matches(['a', 'b']).count() >= 5);
}
