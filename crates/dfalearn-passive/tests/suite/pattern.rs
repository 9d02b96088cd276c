//! Formats of strings, from columns of valid values.

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::sample::SampleBuilder;
use dfalearn_core::{Alphabet, Control, Dfa, Learned, Sample, Split};
use dfalearn_passive::{Algorithm, Auto, PassiveNote, SearchOptions};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::common::{has_note, learn_and_validate};

const DIGITS: &str = "0123456789";
const HEX: &str = "0123456789abcdef";
const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";

type Generator = fn(&mut Rng) -> String;

fn run(rng: &mut Rng, characters: &str, min_length: usize, max_length: usize) -> String {
    let characters = Vec::from_iter(characters.chars());
    (0..rng.random_range(min_length..=max_length)).map(|_| *characters.choose(rng).unwrap()).collect()
}

fn choose_word(rng: &mut Rng, words: &[&str]) -> String {
    (*words.choose(rng).unwrap()).to_owned()
}

fn generate_optional(rng: &mut Rng, generate_value: Generator) -> String {
    if rng.random() { generate_value(rng) } else { String::new() }
}

fn uuid(rng: &mut Rng) -> String {
    let [first, second, third, fourth, last] = [8, 4, 3, 3, 12].map(|length| run(rng, HEX, length, length));
    format!("{first}-{second}-4{third}-{}{fourth}-{last}", run(rng, "89ab", 1, 1))
}

fn zip(rng: &mut Rng) -> String {
    run(rng, DIGITS, 5, 5)
}

fn column(generate_value: impl Fn(&mut Rng) -> String, count: usize, seed: u64) -> Vec<String> {
    let rng = &mut rng::seeded(seed);
    (0..count).map(|_| generate_value(rng)).collect()
}

fn sample(positive: &[String], negative: &[String]) -> Sample {
    Sample::from_texts(positive.iter().map(String::as_str), negative.iter().map(String::as_str)).unwrap()
}

fn learn(positive: &[String], negative: &[String], noise: bool) -> Learned {
    let sample = sample(positive, negative);
    let learned = Auto(SearchOptions { noise, effort: 0.02, seed: 0 }).learn(&sample, &Control::new()).unwrap();
    assert!(noise || sample.is_consistent_with(&learned.model));
    learned
}

fn expression(learned: &Learned) -> &str {
    learned.report.findings.expression.as_deref().unwrap_or("none")
}

fn accepted(model: &Dfa, values: &[String]) -> f64 {
    values.iter().filter(|value| model.accepts_text(value)).count() as f64 / values.len() as f64
}

const UUID: &str = "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}";

const FORMATS: [(Generator, &str); 10] = [
    (
        |rng| format!("[{}]", Vec::from_iter((0..rng.random_range(1..=5)).map(|_| run(rng, LOWER, 2, 5))).join(", ")),
        r"\[[a-z]{2,5}(?:, [a-z]{2,5}){0,4}\]",
    ),
    (uuid, UUID),
    (|rng| run(rng, HEX, 32, 32), "[0-9a-f]{32}"),
    (|rng| run(rng, "ACGT", 20, 20), "[ACGT]{20}"),
    (|rng| zip(rng) + &generate_optional(rng, |rng| format!("-{}", run(rng, DIGITS, 4, 4))), "[0-9]{5}(?:-[0-9]{4})?"),
    (|rng| format!("{:02}:{:02}", rng.random_range(0..24), rng.random_range(0..60)), "(?:[01][0-9]|2[0-3]):[0-5][0-9]"),
    (
        |rng| format!("#{}", run(rng, HEX, 3, 3)) + &generate_optional(rng, |rng| run(rng, HEX, 3, 3)),
        "#[0-9a-f]{3}(?:[0-9a-f]{3})?",
    ),
    (
        |rng| format!("{} /{}", choose_word(rng, &["GET", "POST", "PUT"]), run(rng, LOWER, 3, 9)),
        "(?:GET|POST|PUT) /[a-z]{3,9}",
    ),
    (
        |rng| {
            Vec::from_iter((0..rng.random_range(1..=4)).map(|_| run(rng, LOWER, 1, 3) + "=" + &run(rng, DIGITS, 2, 2)))
                .join(";")
        },
        "[a-z]{1,3}=[0-9]{2}(?:;[a-z]{1,3}=[0-9]{2}){0,3}",
    ),
    (
        |rng| run(rng, "абвгдежзийклмнопрстуфхцчшщъыьэюя", 4, 4) + "-" + &run(rng, "٠١٢٣٤٥٦٧٨٩", 3, 3),
        "[а-я]{4}-[٠-٩]{3}",
    ),
];

#[test]
fn formats_match_the_expected_expressions() {
    for (generate_value, expected) in FORMATS {
        let learned = learn(&column(generate_value, 300, 1), &[], false);
        assert_eq!(expression(&learned), expected);
        assert_eq!(learned.model.to_regex().unwrap(), expected);
        let findings = &learned.report.findings;
        assert_eq!((findings.method, &findings.strays), (Some("format"), &None), "{expected}");
        assert!(findings.verdict.as_ref().unwrap().trusted, "{expected}");
    }
}

#[test]
fn formats_are_learned_from_small_and_large_columns() {
    for (generate_value, expected) in FORMATS {
        let small_sample_result = learn(&column(generate_value, 30, 2), &[], false);
        assert!(
            accepted(&small_sample_result.model, &column(generate_value, 300, 3)) >= 0.95,
            "{}",
            expression(&small_sample_result)
        );
        assert_eq!(expression(&learn(&column(generate_value, 2500, 4), &[], false)), expected);
    }
}

#[test]
fn a_variant_too_rare_to_be_drawn_is_still_accepted() {
    let mut values = column(|rng| format!("id-{}", zip(rng)), 20_000, 1);
    values.extend(column(|rng| format!("id-{}/{}", zip(rng), run(rng, DIGITS, 2, 2)), 12, 2));
    assert!(learn(&values, &[], false).model.accepts_text("id-00000/77"));
}

#[test]
fn serial_numbers_get_no_upper_bound() {
    for (width, expected) in [(5, "row [0-9]{5}"), (0, "row [0-9]+")] {
        let values = Vec::from_iter((1..=300).map(|number| format!("row {number:0width$}")));
        assert_eq!(expression(&learn(&values, &[], false)), expected);
    }
}

#[test]
fn rare_punctuation_in_free_text_is_accepted() {
    let name = |rng: &mut Rng| {
        let word = |rng: &mut Rng| run(rng, &LOWER.to_uppercase(), 1, 1) + &run(rng, LOWER, 2, 9);
        let separator = choose_word(rng, &[&[" "; 50][..], &["-", "'", ". "]].concat());
        word(rng) + &separator + &word(rng)
    };
    let learned = learn(&column(name, 300, 1), &[], false);
    assert!(accepted(&learned.model, &column(name, 1000, 2)) > 0.99, "{}", expression(&learned));
}

#[test]
fn classes_reach_past_the_sample_unless_its_alphabet_is_stated() {
    let values = column(|rng| run(rng, &LOWER[..25], 2, 2) + "-" + &zip(rng), 20, 1);
    assert!(learn(&values, &[], false).model.accepts_text("zz-12345"));
    let stated =
        Alphabet::from_characters(&format!("-{DIGITS}{}", &LOWER[..25])).unwrap().with_split(Split::Characters);
    let mut builder = SampleBuilder::over(&stated);
    values.iter().for_each(|value| builder.push_text(value, true).unwrap());
    let learned = Auto::default().learn(&builder.build().unwrap(), &Control::new()).unwrap();
    assert_eq!((learned.model.alphabet(), expression(&learned)), (&stated, "[a-y]{2}-[0-9]{5}"));
}

#[test]
fn correct_negative_words_never_loosen_a_format() {
    let negative_generators: [Generator; 3] = [
        |rng| if rng.random() { run(rng, DIGITS, 1, 4) } else { run(rng, DIGITS, 6, 7) },
        |rng| run(rng, DIGITS, 2, 2) + &run(rng, LOWER, 1, 1) + &run(rng, DIGITS, 2, 2),
        |rng| run(rng, LOWER, 1, 12),
    ];
    for generator in negative_generators {
        assert_eq!(expression(&learn(&column(zip, 300, 1), &column(generator, 300, 2), false)), "[0-9]{5}");
    }
}

#[test]
fn negative_words_narrow_the_format_or_become_exceptions() {
    let values = column(|rng| run(rng, &LOWER[..25], 3, 3) + "/" + &zip(rng), 40, 1);
    assert!(learn(&values, &[], false).model.accepts_text("zzz/00000"));
    let narrowed = learn(&values, &["abz/12345".to_owned()], false);
    assert!(!narrowed.model.accepts_text("zzz/00000") && narrowed.model.accepts_text("aaa/00000"));

    let negatives = [column(|rng| run(rng, DIGITS, 6, 6), 50, 2), vec!["00000".to_owned()]].concat();
    let model = learn(&column(zip, 300, 1), &negatives, false).model;
    assert!(model.accepts_text("00001") && !model.accepts_text("0000"));
}

#[test]
fn labels_with_a_pattern_inside_the_format_are_still_learned() {
    let is_multiple = |text: &String| text[2..].parse::<u32>().unwrap() % 3 == 0;
    let generate_value = |rng: &mut Rng| format!("n-{}", zip(rng));
    let (positive, negative): (Vec<_>, Vec<_>) = column(generate_value, 3000, 1).into_iter().partition(is_multiple);
    let model = learn(&positive, &negative, false).model;
    assert!(column(generate_value, 500, 2).iter().all(|text| model.accepts_text(text) == is_multiple(text)));
}

#[test]
fn outliers_are_reported_and_excluded_with_noise() {
    let outliers = ["", "N/A", "7c9e6679-7425-40de-944b", "7c9e6679-7425-40de-944b-e07fc1f90aeg"].map(String::from);
    for count in [300, 2000] {
        let values = [&column(uuid, count, 1)[..], &outliers].concat();
        let kept = learn(&values, &[], false);
        assert_eq!(kept.report.findings.strays.as_deref(), Some(&outliers[..]));
        assert!(has_note(
            &kept,
            |note| matches!(note, PassiveNote::Outliers { regex: Some(regex), .. } if regex == UUID)
        ));
        let cleaned = learn(&values, &[], true);
        assert_eq!(expression(&cleaned), UUID);
        let listed = cleaned.report.findings.mislabelled.unwrap();
        assert_eq!(Vec::from_iter(listed.iter().map(|entry| entry.word.concat())), outliers);
    }
    let values = [column(zip, 300, 1), vec!["1234".to_owned()]].concat();
    assert!(!learn(&values, &[], false).model.accepts_text("4321"));
}

#[test]
fn traces_written_as_characters_are_not_taken_for_a_format() {
    let generate_value = |rng: &mut Rng| {
        let steps: String =
            (0..rng.random_range(0..8)).map(|_| choose_word(rng, &["cd", "efg", "hig", "jk"])).collect();
        format!("ab{steps}l")
    };
    let learned = learn(&column(generate_value, 300, 1), &[], false);
    assert_eq!(learned.report.findings.method, Some("traces"));
    assert!(learned.model.accepts_text(&format!("ab{}l", "cd".repeat(20))) && !learned.model.accepts_text("abcgl"));
}

#[test]
fn the_expected_rate_is_near_the_true_one_and_can_be_validated() {
    // Ever rarer marks turn up, so some new values have one that was never seen.
    let generate_value = |rng: &mut Rng| {
        let mark = "-_.:/+#@!%&=".chars().find(|_| rng.random_bool(0.4)).unwrap_or('~');
        format!("{}{mark}{}", run(rng, LOWER, 3, 3), zip(rng))
    };
    let (mut expected, mut found) = (0.0, 0.0);
    for seed in 0..20 {
        let learned = learn(&column(generate_value, 40, seed), &[], false);
        expected += learned.report.findings.verdict.unwrap().expected[0].rate / 20.0;
        found += accepted(&learned.model, &column(generate_value, 500, 100 + seed)) / 20.0;
    }
    assert!(expected <= found + 0.01 && found <= expected + 0.08, "{expected} {found}");
    assert_eq!(learn_and_validate(Algorithm::Auto, 1.0, &sample(&column(uuid, 40, 1), &[])).1.accuracy(), 1.0);
}

#[test]
fn any_column_is_fitted_and_written_exactly() {
    let pieces =
        ["", "a", "Zq", "0", "17", "255", "-", ".", " ", ", ", "\\", "[", "^", "é", "Ж", "ő", "語", "😀", "\t"];
    for seed in 0..12 {
        let rng = &mut rng::seeded(seed);
        let slots = Vec::from_iter(
            (0..1 + seed % 5).map(|_| Vec::from_iter(pieces.sample(rng, 1 + seed as usize % 6).copied())),
        );
        let generate_value = |rng: &mut Rng| {
            let mut part = |slot: &Vec<&str>| choose_word(rng, slot) + &run(rng, DIGITS, 0, seed as usize % 3);
            slots.iter().map(&mut part).collect::<String>() + &run(rng, LOWER, 0, 2)
        };
        let (values, others) =
            (column(generate_value, 10 + seed as usize, seed), column(generate_value, 30, 1000 + seed));
        let model = learn(&values, &[], false).model;
        let compiled = regex::Regex::new(&format!("^{}$", model.to_regex().unwrap())).unwrap();
        for text in others.iter().flat_map(|text| [text.clone(), text.chars().skip(1).collect(), text.repeat(2)]) {
            assert_eq!(compiled.is_match(&text), model.accepts_text(&text), "{compiled} {text:?}");
        }
    }
}

#[test]
fn stopped_search_does_not_report_a_list_of_words_as_a_format() {
    let passwords = column(|rng| run(rng, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJ01234", 5, 14), 300, 1);
    let is_strong = |word: &String| word.len() >= 8 && word.contains(|c: char| c.is_ascii_digit());
    let (strong, weak): (Vec<_>, Vec<_>) = passwords.into_iter().partition(is_strong);
    let handle = Control::new();
    let control = handle.clone().with_progress(move |progress| {
        if progress.stage.starts_with("searching") {
            handle.cancel();
        }
    });
    let report = Auto::default().learn(&sample(&strong, &weak), &control).unwrap().report;
    assert_eq!(report.guarantee.name(), "incomplete");
    assert_ne!(report.findings.method, Some("format"));
}

#[test]
fn copied_values_do_not_raise_the_expected_rate_of_a_format() {
    // The pattern search takes the extremes of copied values for hard bounds.
    let generate_value = |rng: &mut Rng| format!("n-{}", run(rng, LOWER, 1, 200));
    let (mut expected, mut actual) = (0.0, 0.0);
    for seed in 0..4 {
        let copied =
            column(generate_value, 28, seed).into_iter().zip(0..).flat_map(|(value, row)| vec![value; 4 + row % 5]);
        let learned = learn(&Vec::from_iter(copied), &[], false);
        assert_eq!(learned.report.findings.method, Some("format"));
        expected += learned.report.findings.verdict.unwrap().expected[0].rate / 4.0;
        actual += accepted(&learned.model, &column(generate_value, 500, 100)) / 4.0;
    }
    assert!(actual < 0.98 && expected <= actual + 0.02, "{expected} and {actual}");
}

#[test]
fn repeated_codes_and_decimals_are_not_taken_for_traces() {
    let codes = column(|rng| run(rng, LOWER, 2, 2), 50, 1);
    let model = learn(&column(|rng| codes.choose(rng).unwrap().clone(), 1000, 2), &[], false).model;
    let others = column(|rng| run(rng, LOWER, 2, 2), 1000, 3);
    assert!(others.iter().all(|code| model.accepts_text(code) == codes.contains(code)));

    let to_celsius =
        |rng: &mut Rng| format!("{:.1}", f64::from(rng.random_range(-12..18) + rng.random_range(0..18)) / 1.8);
    let model = learn(&column(to_celsius, 900, 1), &[], false).model;
    assert!(model.accepts_text("-1.1") && !model.accepts_text("--1-1.1"));
}
