//! The distributions of words, the code behind two of them, and Algorithm A.

use std::collections::{HashMap, HashSet};

use dfalearn::sample::SampleBuilder;
use dfalearn::theory::{
    Characteristic, Coverage, Distribution, Form, Machine, Pac, Rate, Sampling, dfa_bits, word_bits,
};
use dfalearn::{Alphabet, Control, Dfa, Error, Symbol, Word, generate, rng};

use dfalearn_testing::{alphabet, words_up_to};

type Probabilities = HashMap<Word, f64>;

fn draw_words(sampling: &Sampling, dfa: &Dfa) -> Vec<Word> {
    let mut words = Vec::new();
    let take = |word: &[Symbol], label| {
        assert_eq!(label, dfa.accepts(word));
        words.push(word.into());
        Ok(())
    };
    sampling.words(dfa, &Control::new()).unwrap().for_each(take).unwrap();
    words
}

fn create_sampling(distribution: Distribution, count: u64, lengths: (usize, usize), only: Option<bool>) -> Sampling {
    let (min_length, max_length) = (lengths.0, Some(lengths.1));
    Sampling { count: Some(count), min_length, max_length, only, ..Sampling::new(distribution) }
}

/// Asserts that each word is drawn within 5 standard deviations, and `tolerance`, of its probability.
#[track_caller]
fn assert_frequencies(words: &[Word], weights: &Probabilities, tolerance: f64) {
    let mut counts = HashMap::<&Word, f64>::new();
    words.iter().for_each(|word| *counts.entry(word).or_default() += 1.0);
    assert!(counts.keys().all(|&word| weights.contains_key(word)));
    let total: f64 = weights.values().sum();
    for (word, weight) in weights {
        let (expected, found) = (weight / total * words.len() as f64, counts.get(word).copied().unwrap_or(0.0));
        let allowed = 5.0 * expected.sqrt() + 1.0 + tolerance * words.len() as f64;
        assert!((found - expected).abs() <= allowed, "{word:?}: drawn {found} times, expected {expected}");
    }
}

/// Every program of at most `longest` bits, as its bits and its word.
fn enumerate_programs(machine: &mut Machine, longest: usize) -> Vec<(Vec<bool>, Word)> {
    let texts = words_up_to(2, longest).map(|text| text.iter().map(|bit| bit.index() == 1).collect::<Vec<_>>());
    texts.filter_map(|bits| machine.run(&bits).map(|word| (bits, word))).collect()
}

fn sum_probabilities(programs: &[(Vec<bool>, Word)]) -> Probabilities {
    let mut probabilities = Probabilities::new();
    programs
        .iter()
        .for_each(|(bits, word)| *probabilities.entry(word.clone()).or_default() += 0.5f64.powi(bits.len() as i32));
    probabilities
}

#[test]
fn the_code_is_prefix_free_and_its_kraft_sum_is_at_most_1() {
    let target = generate::tomita(4).unwrap();
    for mut machine in [Machine::simple(&alphabet(3), 1000), Machine::teaching(&target, 1000).unwrap()] {
        let programs = enumerate_programs(&mut machine, 16);
        let codes: HashSet<&[bool]> = programs.iter().map(|program| &program.0[..]).collect();
        assert!(codes.iter().all(|code| (0..code.len()).all(|end| !codes.contains(&code[..end]))));
        let kraft: f64 = sum_probabilities(&programs).values().sum();
        assert!(kraft > 0.25 && kraft <= 1.0, "{kraft}");
    }
}

#[test]
fn teaching_frequencies_solve_the_codes_equations() {
    // The probability of a word is the sum over the four kinds of program, which is solved by iteration.
    let target = generate::simple_pac_figure().unwrap();
    let taught: HashSet<Word> = Characteristic::new(&target, Form::Paper).unwrap().words().collect();
    let gamma = |number: usize| 0.5f64.powi(2 * number.ilog2() as i32 + 1);
    let mut probabilities: Probabilities = words_up_to(2, 4).map(|word| (word, 0.0)).collect();
    for _ in 0..50 {
        let probability = |word: &Word| {
            let (length, part) = (word.len(), |part: &[Symbol]| probabilities[&part.into()]);
            let powers = (1..=length).filter(|&count| word[..length / count].repeat(count) == **word);
            let repeated = powers.map(|count| gamma(count) * part(&word[..length / count])).sum();
            let joined: f64 = (0..=length).map(|cut| part(&word[..cut]) * part(&word[cut..])).sum();
            let literal = gamma(length + 1) * 0.5f64.powi(length as i32);
            (literal
                + if length == 0 { part(word) } else { repeated }
                + joined
                + f64::from(taught.contains(word)) / 8.0)
                / 4.0
        };
        probabilities = probabilities.keys().map(|word| (word.clone(), probability(word))).collect();
    }
    assert_frequencies(
        &draw_words(&create_sampling(Distribution::Teaching, 200_000, (0, 4), None), &target),
        &probabilities,
        0.0,
    );
}

#[test]
fn simple_frequencies_match_the_programs_that_print_each_word() {
    let probabilities = sum_probabilities(&enumerate_programs(&mut Machine::simple(&alphabet(2), 3), 18));
    let words =
        draw_words(&create_sampling(Distribution::Simple, 200_000, (0, 3), None), &generate::counter(2).unwrap());
    // Longer programs are not listed, and add a little.
    assert_frequencies(&words, &probabilities, 0.015);
    for (word, probability) in &probabilities {
        assert!(words.iter().filter(|&drawn| drawn == word).count() as f64 >= probability * words.len() as f64);
    }
}

#[test]
fn program_lengths_are_those_of_real_programs() {
    // The empty language has no characteristic word, so these programs only use literals, repetition and concatenation.
    let empty_language = Dfa::from_fn(alphabet(2), 1, |_, _| 0, |_| false).unwrap();
    let mut seen = HashSet::new();
    for (bits, word) in enumerate_programs(&mut Machine::teaching(&empty_language, 100).unwrap(), 17) {
        if seen.insert(word.clone()) {
            assert_eq!(word_bits(&word, 2), bits.len() as u64, "{word:?}");
        }
    }

    let lock = generate::lock(&alphabet(2), &Word::from_indices([1, 0])).unwrap();
    let counter = generate::counter(5).unwrap();
    let length = generate::words_of_length(&alphabet(2), 3).unwrap();
    let table = generate::tomita(1).unwrap();
    for (dfa, code) in [(length, "00 011"), (counter, "01 00101"), (lock, "10 00 011 10"), (table, "11 010 101 110")] {
        let code = code.replace(' ', "");
        assert_eq!(dfa_bits(&dfa).unwrap(), code.len() as u64);
        let lemma = Characteristic::new(&dfa, Form::Paper).unwrap();
        let width = lemma.len().next_power_of_two().ilog2() as usize;
        for (index, word) in lemma.words().enumerate() {
            let program: Vec<bool> = format!("11{code}{index:0width$b}").chars().map(|bit| bit == '1').collect();
            assert_eq!(Machine::simple(&alphabet(2), 100).run(&program), Some(word));
        }
    }
}

#[test]
fn uniform_and_length_are_exact_for_common_and_for_rare_labels() {
    let lock = generate::lock(&alphabet(3), &Word::from_indices([2, 0, 1, 1, 0])).unwrap();
    let rare = Some(true);
    let unary = generate::words_of_length(&alphabet(1), 3).unwrap();
    for (dfa, only, lengths) in [
        (&lock, None, (1, 3)),
        (&lock, rare, (0, 7)),
        (&generate::words_of_length(&alphabet(4), 2).unwrap(), None, (0, 3)),
        (&generate::divisible(3).unwrap(), Some(false), (0, 5)),
        (&generate::tomita(5).unwrap(), Some(true), (1, 5)),
        (&unary, Some(false), (0, 6)),
    ] {
        let is_selected = |word: &Word| word.len() >= lengths.0 && only.is_none_or(|label| dfa.accepts(word) == label);
        let words: Vec<Word> = words_up_to(dfa.alphabet().len(), lengths.1).filter(is_selected).collect();
        for distribution in [Distribution::Uniform, Distribution::Length] {
            let count_alternatives = |word: &Word| match distribution {
                Distribution::Length => words.iter().filter(|other| other.len() == word.len()).count() as f64,
                _ => 1.0,
            };
            let weights = words.iter().map(|word| (word.clone(), 1.0 / count_alternatives(word))).collect();
            assert_frequencies(&draw_words(&create_sampling(distribution, 20_000, lengths, only), dfa), &weights, 0.0);
        }
    }
}

#[test]
fn uniform_stays_exact_where_floating_point_cannot() {
    // Of the 2^1200 words of this length, 1,201 are in 0*1*.
    let sorted = Dfa::from_fn(alphabet(2), 3, |q, a| [[0, 1], [2, 1], [2, 2]][q][a], |q| q < 2).unwrap();
    let words = draw_words(&create_sampling(Distribution::Uniform, 2000, (1200, 1200), Some(true)), &sorted);
    let decile = |word: &Word| Word::from_indices([word.iter().filter(|bit| bit.index() == 1).count() / 121]);
    let weights = (0..10).map(|decile| (Word::from_indices([decile]), 1.0)).collect();
    assert_frequencies(&words.iter().map(decile).collect::<Vec<_>>(), &weights, 0.0);
}

#[test]
fn walks_follow_the_stamina_recipe() {
    let target = generate::simple_pac_figure().unwrap();
    // `b` is a dead end. After each `aa` there is one exit, so the walk stops with probability 1/3.
    let mut probabilities = Probabilities::from([(Word::from_indices([1]), 0.5)]);
    probabilities.extend(
        (1..100).map(|pairs| (Word::from_indices([0, 0].repeat(pairs)), (2.0f64 / 3.0).powi(pairs as i32) / 4.0)),
    );
    assert_frequencies(
        &draw_words(&create_sampling(Distribution::Walk, 20_000, (0, 1000), Some(true)), &target),
        &probabilities,
        0.0,
    );

    let mixed = draw_words(&create_sampling(Distribution::Walk, 2000, (0, 6), None), &target);
    assert!((900..1100).contains(&mixed.iter().filter(|word| target.accepts(word)).count()));
    assert!(mixed.iter().all(|word| word.len() <= 6));
    // A blind walk would need about 2^40 steps here.
    let lock = generate::lock(&alphabet(2), &Word::from_indices([1; 40])).unwrap();
    assert_eq!(draw_words(&Sampling { count: Some(20), ..Sampling::new(Distribution::Walk) }, &lock).len(), 20);
}

#[test]
fn impossible_requests_are_errors() {
    let universal_language = generate::counter(1).unwrap();
    let get_error = |sampling: Sampling, dfa: &Dfa| {
        sampling.words(dfa, &Control::new()).and_then(|words| words.to_sample()).unwrap_err().to_string()
    };
    assert!(
        get_error(create_sampling(Distribution::Uniform, 1, (0, 9), Some(false)), &universal_language)
            .contains("no rejected word")
    );
    assert!(
        get_error(create_sampling(Distribution::Walk, 1, (0, 9), Some(false)), &universal_language)
            .contains("no rejected word")
    );
    assert!(get_error(Sampling::new(Distribution::Walk), &universal_language.complement()).contains("accepts no word"));
    assert!(
        get_error(create_sampling(Distribution::Length, 1, (5, 4), None), &universal_language)
            .contains("above the longest")
    );
    assert!(
        get_error(create_sampling(Distribution::Teaching, 1, (0, 1), Some(false)), &universal_language)
            .contains("none of")
    );
}

#[test]
fn at_lemma_2s_size_algorithm_a_fails_no_more_often_than_delta() {
    let lock = |length| generate::lock(&alphabet(2), &Word::from_indices([1, 0, 0, 1, 1, 1, 0, 1][..length].to_vec()));
    let length = |length| generate::words_of_length(&alphabet(2), length);
    let taught = [lock(8), generate::counter(7), length(6), generate::tomita(3), generate::simple_pac_figure()];
    let simple = [generate::counter(2), generate::counter(3), length(1), generate::tomita(1)];
    let pac = Pac { delta: 0.1, trials: 40, ..Pac::default() };
    for (distribution, targets) in [(Distribution::Teaching, &taught[..]), (Distribution::Simple, &simple)] {
        for target in targets {
            let outcome = pac.run(target.as_ref().unwrap(), distribution, &Control::new()).unwrap();
            let rate = outcome.measured.unwrap();
            assert_eq!(Some(rate.size), outcome.bound.unwrap().size());
            assert!(rate.trials == 40 && rate.covered >= 36 && rate.exact >= rate.covered, "{target:?} {rate:?}");
        }
    }
}

#[test]
fn lemma_2s_size_follows_its_formula() {
    // The paper's example has 7 characteristic words, the longest of 4 letters, and 2N − 1 = 9.
    let target = generate::simple_pac_figure().unwrap();
    let size = |distribution| Pac::default().bound(&target, distribution, &Control::new()).unwrap()?.size();
    let expected = |inverse_chance: f64| Some((inverse_chance * (7.0f64 / 0.05).ln()).ceil() as u64);
    assert_eq!(size(Distribution::Teaching), expected(32.0));
    assert_eq!(size(Distribution::Simple), expected(2048.0));
    assert_eq!(size(Distribution::Uniform), expected(1023.0));
    assert_eq!(size(Distribution::Length), expected(160.0));
    assert_eq!(size(Distribution::Walk), None);
}

#[test]
fn a_size_that_cannot_be_drawn_is_not_attempted() {
    let target = generate::random_dfa_exact(&alphabet(2), 60, &mut rng::seeded(1)).unwrap();
    for distribution in [Distribution::Simple, Distribution::Uniform] {
        let outcome = Pac::default().run(&target, distribution, &Control::new()).unwrap();
        assert!(
            outcome.bound.unwrap().lg_size > 24.0
                && outcome.measured.unwrap_err().to_string().contains("too many draws")
        );
    }
}

#[test]
fn trials_do_not_depend_on_threads_and_can_be_stopped() {
    let (pac, target) = (Pac { size: Some(64), ..Pac::default() }, generate::tomita(4).unwrap());
    let curve = |control: Control| pac.curve(&target, Distribution::Simple, &control);
    let rates = curve(Control::new().with_threads(1)).unwrap();
    assert_eq!(rates, curve(Control::new().with_threads(3)).unwrap());
    assert_eq!(rates.iter().map(|rate| rate.size).collect::<Vec<_>>(), [4, 8, 16, 32, 64]);
    let cancelled = Control::new();
    cancelled.cancel();
    assert!(matches!(curve(cancelled), Err(Error::Stopped(_))));
}

#[test]
fn the_interval_is_wilsons() {
    // Each end p solves (rate − p)² = z² p (1 − p) / trials.
    for exact in [0, 37, 100] {
        let rate = Rate { size: 1, trials: 100, exact, covered: 0 };
        let (low, high) = rate.interval();
        let residue = |p: f64| (rate.rate() - p).powi(2) - 1.96f64.powi(2) * p * (1.0 - p) / 100.0;
        assert!(low < high && residue(low).abs() < 1e-6 && residue(high).abs() < 1e-6);
    }
}

#[test]
fn a_characteristic_sample_is_one_in_sorted_order_too_and_knows_its_size() {
    let (backwards, control) = (Alphabet::from_characters("cba").unwrap(), Control::new());
    for seed in 0..20 {
        let target = generate::random_dfa_exact(&backwards, 8, &mut rng::seeded(seed)).unwrap();
        let listed = |only| Sampling { only, ..Sampling::new(Distribution::Characteristic) };
        let mut reread = SampleBuilder::new();
        for word in draw_words(&listed(None), &target) {
            reread.push_names(backwards.decode(&word), target.accepts(&word)).unwrap();
        }
        assert!(Coverage::of(&reread.build().unwrap(), &target, Form::Paper, &control).unwrap().is_characteristic());
        for only in [None, Some(true)] {
            assert_eq!(
                listed(only).words(&target, &control).unwrap().count(),
                draw_words(&listed(only), &target).len() as u64
            );
        }
    }
}

#[test]
fn lemma_2s_size_over_three_letters_and_the_trials_below_it() {
    let target = generate::random_dfa_exact(&alphabet(3), 3, &mut rng::seeded(1)).unwrap();
    let lemma = Characteristic::new(&target, Form::Paper).unwrap();
    let longest = lemma.words().map(|word| word.len() as u32).max().unwrap();
    // Words of up to 2N − 1 = 5 letters are drawn.
    for (distribution, inverse_chance) in [(Distribution::Uniform, 364), (Distribution::Length, 6 * 3u32.pow(longest))]
    {
        let bound = Pac::default().bound(&target, distribution, &Control::new()).unwrap().unwrap();
        assert_eq!(bound.size(), Some((f64::from(inverse_chance) * (lemma.len() as f64 / 0.05).ln()).ceil() as u64));
    }
    let pac = Pac { size: Some(8), trials: 20, ..Pac::default() };
    let rates = pac.curve(&target, Distribution::Teaching, &Control::new()).unwrap();
    assert!(lemma.len() > 8 && rates.iter().all(|rate| rate.covered == 0));
}
