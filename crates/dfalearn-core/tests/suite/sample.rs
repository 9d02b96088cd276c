//! Building a sample, against counting words in a map.

use std::collections::{BTreeMap, BTreeSet};

use dfalearn_core::rng::{Rng, seeded};
use dfalearn_core::sample::{Conflicts, SampleBuilder, WordSink};
use dfalearn_core::{Error, Sample, Split, Symbol, Word};
use rand::RngExt;
use rand::seq::SliceRandom;

use dfalearn_testing::{alphabet, assert_refused, random_word, raw_dfa, words_up_to};

type Rows = Vec<(Word, bool)>;

/// Words that share long prefixes and repeat, so that they cross the sort's 64-bit keys.
fn generate_related_rows(symbols: usize, count: usize, rng: &mut Rng) -> Rows {
    let mut rows: Rows = vec![(random_word(symbols, 150, rng), true)];
    while rows.len() < count {
        let mut word = rows[rng.random_range(0..rows.len())].0.clone();
        if rng.random_bool(0.6) {
            let kept = rng.random_range(0..=word.len());
            word.truncate(kept);
            word.extend_from_slice(&random_word(symbols, if rng.random() { 2 } else { 70 }, rng));
        }
        rows.push((word, rng.random()));
    }
    rows
}

/// For each word, in dictionary order, how often it is negative and positive.
fn count_labels(rows: &Rows) -> BTreeMap<Vec<Symbol>, [u32; 2]> {
    let mut counts = BTreeMap::<_, [u32; 2]>::new();
    rows.iter().for_each(|(word, label)| counts.entry(word.to_vec()).or_default()[usize::from(*label)] += 1);
    counts
}

fn build(symbols: usize, rows: &Rows, conflicts: Conflicts) -> Result<Sample, Error> {
    let mut builder = SampleBuilder::over(&alphabet(symbols)).with_conflicts(conflicts);
    rows.iter().try_for_each(|(word, label)| builder.push(word, *label))?;
    builder.build()
}

fn list_examples(sample: &Sample) -> Vec<(Vec<Symbol>, bool, u32)> {
    sample.examples().map(|example| (example.word.to_vec(), example.label, example.count)).collect()
}

#[test]
fn sample_equals_a_map_of_counts_in_any_row_order() {
    let rng = &mut seeded(1);
    for symbols in [1, 2, 3, 4, 15, 16, 126, 127, 128, 129, 300, 20_000] {
        for count in [1, 2, 5, 40, 400] {
            let mut rows = generate_related_rows(symbols, count, rng);
            for rule in [Conflicts::Majority, Conflicts::Drop] {
                let is_retained = |[no, yes]: [u32; 2]| no.min(yes) == 0 || rule == Conflicts::Majority && no != yes;
                let kept = count_labels(&rows).into_iter().filter(|&(_, counts)| is_retained(counts));
                let expected: Vec<_> = kept.map(|(word, [no, yes])| (word, yes > no, no.max(yes))).collect();
                let sample = build(symbols, &rows, rule).unwrap();
                assert_eq!(list_examples(&sample), expected);
                rows.shuffle(rng);
                assert_eq!(build(symbols, &rows, rule).unwrap(), sample);
            }
        }
    }
}

#[test]
fn the_alphabet_does_not_depend_on_which_name_comes_first() {
    let rng = &mut seeded(2);
    for symbols in [2, 11, 127, 128, 5_000] {
        let mut rows = generate_related_rows(symbols, 200, rng);
        rows.iter_mut().for_each(|(word, label)| *label = word.len() % 3 == 0);
        let by_names = |rows: &Rows| {
            let mut builder = SampleBuilder::new();
            for (word, label) in rows {
                builder.push_names(word.iter().map(|symbol| symbol.index().to_string()), *label).unwrap();
            }
            builder.build().unwrap()
        };
        let sample = by_names(&rows);
        let number = |symbol: &Symbol| Symbol::new(sample.alphabet().name(*symbol).parse().unwrap());
        let words: Vec<Vec<Symbol>> = sample.examples().map(|e| e.word.iter().map(number).collect()).collect();
        assert_eq!(words, count_labels(&rows).into_keys().collect::<Vec<_>>());
        rows.shuffle(rng);
        assert_eq!(by_names(&rows), sample);
    }
}

#[test]
fn dropping_conflicts_equals_omitting_their_rows() {
    let rng = &mut seeded(3);
    for _ in 0..200 {
        let rows: Rows = (0..30).map(|_| (random_word(2, 6, rng), rng.random())).collect();
        let counts = count_labels(&rows);
        let clean: Rows = rows.iter().filter(|row| counts[&row.0.to_vec()].contains(&0)).cloned().collect();
        let dropped = build(2, &rows, Conflicts::Drop).unwrap();
        let expected = build(2, &clean, Conflicts::Refuse).unwrap();
        assert_eq!((dropped.prefixes(), dropped.endings()), (expected.prefixes(), expected.endings()));
        let dfa = raw_dfa(4, 2, rng);
        let errors = clean.iter().filter(|(word, label)| dfa.accepts(word) != *label).count();
        assert_eq!(dropped.score(&dfa).errors(), errors as u64);
    }
}

#[test]
fn a_refusal_counts_the_conflicts_and_starts_with_the_earliest() {
    let rng = &mut seeded(4);
    for _ in 0..50 {
        let rows = generate_related_rows(2, 60, rng);
        let conflicts = count_labels(&rows).values().filter(|counts| !counts.contains(&0)).count();
        let mut seen = BTreeSet::new();
        let (word, _) =
            rows.iter().find(|(word, label)| seen.insert((word, *label)) && seen.contains(&(word, !label))).unwrap();
        let first = |label| rows.iter().position(|row| *row == (word.clone(), label)).unwrap() + 1;
        let message = build(2, &rows, Conflicts::Refuse).unwrap_err().to_string();
        assert!(message.starts_with(&format!("{conflicts} word")), "{message}");
        let locations = format!("positive on row {} and negative on row {}", first(true), first(false));
        let expected = format!("  {} is {locations}", alphabet(2).quote(word));
        assert_eq!(message.lines().nth(1), Some(&*expected));
    }
}

#[test]
fn long_words_that_differ_at_the_end_stay_distinct() {
    let long = Word::from_indices((0..200_000).map(|index: usize| index.count_ones() as usize % 2));
    let longer = |symbol| Word::concat(&[&long, &[Symbol::new(symbol)]]);
    let rows = vec![(longer(1), true), (long.clone(), false), (longer(0), false), (longer(1), true)];
    let expected = [(long.to_vec(), false, 1), (longer(0).to_vec(), false, 1), (longer(1).to_vec(), true, 2)];
    assert!(list_examples(&build(2, &rows, Conflicts::Refuse).unwrap()) == expected);
}

#[test]
fn confusable_names_stay_distinct_and_are_noted() {
    let mut builder = SampleBuilder::new();
    builder.push_names(["a", "A", "close", "Close "], true).unwrap();
    let sample = builder.build().unwrap();
    assert_eq!(sample.alphabet().len(), 4);
    assert_eq!(sample.notes(), [r#""Close " and "close" look alike, but are different symbols."#]);
}

#[test]
fn names_with_spaces_get_a_separator_that_none_of_them_holds() {
    let mut builder = SampleBuilder::new();
    builder.push_names(["Send fine", "Pay, late"], true).unwrap();
    let sample = builder.build().unwrap();
    assert_eq!(sample.alphabet().split(), &Split::Separator(";".into()));
    let word = sample.examples().next().unwrap().word;
    assert_eq!(sample.alphabet().parse(&sample.alphabet().text(&word)).unwrap(), word);
}

#[test]
fn scores_and_mistakes_follow_their_definitions() {
    let rng = &mut seeded(5);
    for _ in 0..100 {
        let target = raw_dfa(4, 3, rng);
        let rows: Rows =
            (0..60).map(|_| random_word(3, 4, rng)).map(|word| (word.clone(), target.accepts(&word))).collect();
        // The model lacks the third symbol.
        let (sample, model) = (build(3, &rows, Conflicts::Refuse).unwrap(), raw_dfa(4, 2, rng));
        let count = |test: &dyn Fn(&Word, bool) -> bool| rows.iter().filter(|row| test(&row.0, row.1)).count() as u64;
        let score = sample.score(&model);
        assert_eq!(sample.count(true), count(&|_, label| label));
        assert_eq!(score.unknown_symbol_words, count(&|word, _| word.contains(&Symbol::new(2))));
        let rate = |side| {
            count(&|word, label| label == side && model.accepts(word) == side) as f64 / sample.count(side) as f64
        };
        let harmonic = 2.0 / (1.0 / rate(true) + 1.0 / rate(false));
        assert!(score.balanced_rate().map_or(harmonic.is_nan(), |rate| (rate - harmonic).abs() < 1e-12));

        let misclassified: BTreeSet<_> =
            rows.iter().filter(|(word, label)| model.accepts(word) != *label).cloned().collect();
        for max_count in [0, 1, 5, 60] {
            let mistakes = sample.mistakes(&model, max_count).into_iter().map(|mistake| (mistake.word, mistake.label));
            assert!(mistakes.eq(misclassified.iter().take(max_count).cloned()));
        }
    }
}

#[test]
fn omitted_and_resolved_rows_are_noted() {
    let notes = |conflicts, rows: &[(&str, Option<bool>)]| {
        let mut builder = SampleBuilder::new().with_conflicts(conflicts);
        for (line, &(name, label)) in (1..).zip(rows) {
            let symbol = builder.symbol(name);
            builder.word(&[symbol], label, line).unwrap();
        }
        builder.build().unwrap().notes()[0].clone()
    };
    let (yes, no) = (Some(true), Some(false));
    let rows = [("a", yes), ("a", yes), ("a", no), ("b", yes), ("b", no)];
    assert_eq!(notes(Conflicts::Refuse, &[("a", None), ("b", yes), ("b", None)]), "Left out 2 words without a label.");
    assert_eq!(notes(Conflicts::Drop, &rows), "Dropped 2 words with both labels.");
    assert_eq!(notes(Conflicts::Majority, &rows[..3]), "Settled 1 word with both labels by majority.");
    assert!(
        notes(Conflicts::Majority, &rows)
            .to_string()
            .ends_with("2 words with both labels by majority, and dropped the 1 that tied.")
    );
}

#[test]
fn a_conflict_between_files_names_both() {
    let mut builder = SampleBuilder::new();
    for (file, label, line) in [("good", true, 7), ("bad", false, 3)] {
        builder.begin_file(file);
        builder.word(&[], Some(label), line).unwrap();
    }
    assert_refused(builder.build(), "positive on line 7 of good and negative on line 3 of bad");
}

#[test]
fn millions_of_rows_are_sorted_in_parts() {
    let words: Vec<Word> = words_up_to(2, 6).collect();
    let (mut builder, mut counts) = (SampleBuilder::over(&alphabet(2)), vec![0; words.len()]);
    for index in (0..2_200_000).map(|row: usize| row * row % 127) {
        builder.push(&words[index], true).unwrap();
        counts[index] += 1;
    }
    let mut expected: Vec<_> = words.iter().zip(counts).map(|(word, count)| (word.to_vec(), true, count)).collect();
    expected.retain(|example| example.2 > 0);
    expected.sort();
    assert_eq!(list_examples(&builder.clone().build().unwrap()), expected);
    assert!(matches!(builder.with_control(&dfalearn_testing::cancel_after(0)).build(), Err(Error::Stopped(_))));
}
