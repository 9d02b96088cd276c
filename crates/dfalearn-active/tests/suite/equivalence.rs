//! Equivalence by testing, judged by the words that the teacher was asked.

use std::collections::HashMap;

use dfalearn_active::MembershipOptions;
use dfalearn_core::{Control, Dfa, Guarantee, Learned, Sample, StateId, Symbol, Word, generate, rng};
use dfalearn_sul::{AcceptsTeacher, ClosureTeacher};

use crate::driver_words::{learn_by_testing, with};
use dfalearn_testing::{alphabet, labelled_by, words_up_to};

/// Learns `target`, and counts how often each word is asked.
fn learn_and_count(target: &Dfa, options: MembershipOptions) -> (Learned, HashMap<Word, u64>) {
    let mut asked = HashMap::new();
    let learned = with(options).learn(
        &mut ClosureTeacher::new(target.alphabet().clone(), |word| {
            *asked.entry(Word::from(word)).or_default() += 1;
            Ok(target.accepts(word))
        }),
        &Control::new(),
    );
    (learned.unwrap(), asked)
}

fn complete(extra_states: usize) -> MembershipOptions {
    MembershipOptions { extra_states: Some(extra_states), tests: Some(1), ..Default::default() }
}

/// The conditions of Dorofeeva, El-Fakih and Yevtushenko's H method, which make any suite complete.
#[test]
fn the_complete_suite_tells_apart_every_pair_of_words_that_the_proof_needs() {
    for seed in 0..30 {
        let (symbols, extra) = (2 + seed % 2, seed % 3);
        let target = generate::random_dfa_exact(&alphabet(symbols), 3 + seed, &mut rng::seeded(seed as u64));
        let target = target.unwrap();
        let target = if target.accepts(&[]) { target } else { target.complement() };
        let (Learned { model, .. }, asked) = learn_and_count(&target, complete(extra));
        let mut suffixes = HashMap::<&[Symbol], Vec<&[Symbol]>>::new();
        for word in asked.keys() {
            (0..=word.len()).for_each(|cut| suffixes.entry(&word[..cut]).or_default().push(&word[cut..]));
        }
        let are_apart = |left: &[Symbol], right: &[Symbol]| {
            let state = |word| model.table().run(StateId::INITIAL, word);
            let separates = |suffix: &&[Symbol]| {
                let [left, right] = [left, right].map(|prefix| Word::concat(&[prefix, suffix]));
                model.accepts(&left) != model.accepts(&right) && asked.contains_key(&right)
            };
            state(left) == state(right) || suffixes[left].iter().any(separates)
        };
        let paths = model.table().shortest_paths(StateId::INITIAL);
        let cover = Vec::from_iter(model.table().states().map(|state| paths.word(state)));
        for (access, middle) in
            cover.iter().flat_map(|access| words_up_to(symbols, extra + 1).map(move |m| (access, m)))
        {
            let word = Word::concat(&[access, &middle]);
            assert!(cover.iter().all(|other| are_apart(&word, other)), "seed {seed}");
            assert!((access.len()..word.len()).all(|cut| are_apart(&word, &word[..cut])), "seed {seed}");
        }
    }
}

#[test]
fn half_a_million_words_are_kept_apart() {
    let report = learn_by_testing(&with(complete(17)), &generate::counter(1).unwrap()).unwrap().report;
    assert!(report.membership_queries >= Some((1 << 19) - 1), "{report:?}");
    assert!(report.notes[0].to_string().ends_with("more than 18 states."));
}

#[test]
fn the_number_of_tests_is_the_number_asked_for() {
    for (target, tests) in [(generate::tomita(3), 500), (generate::counter(1), 77), (generate::divisible(9), 1234)] {
        let target = target.unwrap();
        let (Learned { report, .. }, asked) =
            learn_and_count(&target, MembershipOptions { tests: Some(tests), ..Default::default() });
        assert!(report.guarantee == Guarantee::Tested { tests } && asked.len() as u64 >= tests, "{report:?}");
        assert_eq!(report.equivalence_queries, report.counterexamples.map(|count| count + 1));
        assert_eq!(
            report.notes.iter().any(|note| note.to_string().contains("accepted every word")),
            target.state_count() == 1
        );
    }
    let only_the_empty_word = Dfa::from_fn(alphabet(0), 1, |_, _| 0, |_| true).unwrap();
    assert_eq!(
        learn_and_count(&only_the_empty_word, Default::default()).0.report.guarantee,
        Guarantee::Tested { tests: 1 }
    );
}

#[test]
fn a_word_is_asked_just_until_its_majority_is_certain() {
    // Symbols from 128 on take two bytes in the store.
    let target = Dfa::from_fn(alphabet(260), 2, |q, a| (q + a / 128) % 2, |q| q == 1).unwrap();
    for votes in [1, 3, 5] {
        let examples = Some(labelled_by(&target, words_up_to(260, 1)));
        let options = MembershipOptions { votes: Some(votes), tests: Some(500), examples, ..Default::default() };
        let (Learned { model, report }, asked) = learn_and_count(&target, options);
        let majority = votes as u64 / 2 + 1;
        let repeated = asked.values().filter(|&&count| count != majority).count() as u64;
        assert_eq!(model, target);
        assert!(repeated <= report.rechecks.unwrap() + 20 * (majority - 1), "{repeated}");
        assert_eq!(report.calls, Some(asked.values().sum::<u64>()));
    }
}

#[test]
fn the_default_alphabet_is_ascii_unless_the_examples_are_tokens() {
    let size = |examples: &Sample| AcceptsTeacher::default_alphabet(Some(examples)).unwrap().len();
    assert_eq!(size(&Sample::from_texts(["aé"], []).unwrap()), 96);
    assert_eq!(size(&Sample::from_words(&alphabet(11), []).unwrap()), 11);
}

fn texts(words: &[&str]) -> Vec<Vec<String>> {
    words.iter().map(|&word| vec![word.to_owned()]).collect()
}

/// The smallest text on which the model of `pattern`, learned over printable ASCII, is wrong.
fn first_error(pattern: &str, examples: &[&str], options: MembershipOptions) -> Option<String> {
    let ascii = AcceptsTeacher::default_alphabet(None).unwrap();
    let target = Dfa::from_regex(pattern, Some(&ascii), &Control::new()).unwrap();
    let examples = Some(Sample::from_texts(examples.iter().copied(), []).unwrap());
    let Learned { model, report } =
        learn_by_testing(&with(MembershipOptions { examples, ..options }), &target).unwrap();
    assert!(report.notes[0].to_string().starts_with("Tests are no proof"));
    model.separating_word(&target).unwrap().map(|word| ascii.text(&word))
}

#[test]
fn a_second_form_a_bound_and_brackets_need_no_example() {
    for (pattern, example) in [
        (r"[0-9]+(\.[0-9]+)?|0[xX][0-9a-f]+(p[0-9]+)?", "1.5"),
        ("port ([1-5]?[0-9]{1,4}|6[0-4][0-9]{3}|65[0-4][0-9]{2}|655[0-2][0-9]|6553[0-5])", "port 80"),
        ("x=(7|64|213)", "x=7"),
        (r"nan(\([a-z]*\))?", "nan"),
    ] {
        assert_eq!(first_error(pattern, &[example], MembershipOptions::default()), None);
    }
}

#[test]
fn fields_that_depend_on_one_another_are_learned() {
    // A number, and a mask that must keep all of its bits, or the complement of one.
    let is_masked = |text: &str| {
        let fields: Vec<_> =
            text.split(['.', '/']).map(|field| field.parse::<u8>().ok().filter(|n| n.to_string() == field)).collect();
        let [Some(number), Some(high), Some(low)] = fields[..] else { return false };
        let (mask, is_laid_out) = (u16::from_be_bytes([high, low]), text == format!("{number}/{high}.{low}"));
        let keeps =
            |mask: u16| mask.leading_ones() + mask.trailing_zeros() == 16 && u16::from(number) << 8 & !mask == 0;
        is_laid_out && (keeps(mask) || keeps(!mask))
    };
    let halves = [0, 1, 2, 3, 7, 15, 31, 63, 64, 127, 128, 192, 224, 240, 248, 252, 254, 255];
    for seed in 0..2 {
        let alphabet = dfalearn_core::Alphabet::from_characters("./0123456789").unwrap();
        let mut teacher = ClosureTeacher::of_text(alphabet, |text| Ok(is_masked(text)));
        let learner = crate::driver_words::from_examples(&["10/255.0"], seed);
        let model = learner.learn(&mut teacher, &Control::new()).unwrap().model;
        for (number, high) in (0..=256).flat_map(|number| halves.map(|high| (number, high))) {
            for text in halves.map(|low| format!("{number}/{high}.{low}")) {
                assert_eq!(model.accepts_text(&text), is_masked(&text), "{text}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_field_is_varied_at_the_boundaries_of_the_others() {
    // `order` has the positions of the day, the month and the year.
    let is_date = |text: &str, order: [usize; 3]| {
        let parse = |field: &str| field.parse::<usize>().ok().filter(|_| field.len() == 2);
        let Some(fields) = text.split('/').map(parse).collect::<Option<Vec<_>>>().filter(|fields| fields.len() == 4)
        else {
            return false;
        };
        let [day, month, year] = order.map(|index| fields[index]);
        let lengths = [0, 31, 28 + usize::from(year % 4 == 0), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
        fields[3] < 24 && lengths.get(month).is_some_and(|&length| (1..=length).contains(&day))
    };
    for (order, example) in [([0, 1, 2], "21/06/22/14"), ([1, 0, 2], "06/21/24/14"), ([2, 1, 0], "22/06/21/14")] {
        for seed in 0..2 {
            let alphabet = dfalearn_core::Alphabet::from_characters("/0123456789").unwrap();
            let mut teacher = ClosureTeacher::of_text(alphabet, |text| Ok(is_date(text, order)));
            let model = crate::driver_words::from_examples(&[example], seed)
                .learn(&mut teacher, &Control::new())
                .unwrap()
                .model;
            for number in 0..33 * 33 * 33 {
                let text = format!("{:02}/{:02}/{:02}/10", number / 33 / 33, number / 33 % 33, number % 33);
                assert_eq!(model.accepts_text(&text), is_date(&text, order), "{text}, seed {seed}");
            }
        }
    }
}

#[test]
fn keywords_test_words_and_an_earlier_model_find_what_tests_cannot() {
    let pattern = "[0-9]+(-(alpha|preview)[0-9]*)?";
    let error = |options| first_error(pattern, &["1-alpha2"], MembershipOptions { tests: Some(4000), ..options });
    assert_eq!(error(Default::default()).as_deref(), Some("0-preview"));
    assert_eq!(error(MembershipOptions { keywords: texts(&["preview", "unused"]), ..Default::default() }), None);
    assert_eq!(error(MembershipOptions { test_words: texts(&["7-preview", "7-beta"]), ..Default::default() }), None);
    let earlier = Dfa::from_regex("[0-9](-(preview|gamma))?", None, &Control::new()).unwrap();
    assert_eq!(error(MembershipOptions { start_from: Some(earlier.into()), ..Default::default() }), None);
    let months = MembershipOptions { keywords: texts(&["jun", "oct"]), ..Default::default() };
    assert_eq!(first_error("(ma[ry]|jun|oct) [1-9]:[0-5]", &["mar 1:2"], months), None);
    let foreign = with(MembershipOptions { keywords: texts(&["2"]), ..Default::default() });
    dfalearn_testing::assert_refused(learn_by_testing(&foreign, &generate::counter(2).unwrap()), "in the keywords");
}

#[test]
fn guessed_edges_end_right_where_few_states_accept_any_one_suffix() {
    for seed in 0..3 {
        let mut rng = rng::seeded(seed);
        let words: Vec<_> = (0..4)
            .map(|_| (0..9).map(|_| rand::RngExt::random_range(&mut rng, 0..4).to_string()).collect::<String>())
            .collect();
        let pattern = format!("({})({})?", words[..2].join("|"), words[2..].join("|"));
        let target = Dfa::from_regex(&pattern, Some(&alphabet(4)), &Control::new()).unwrap();
        let examples = [[0, 2], [1, 3]].map(|[head, tail]| words[head].clone() + &words[tail]);
        let learner = crate::driver_words::from_examples(&[&examples[0], &examples[1]], seed);
        assert_eq!(learn_by_testing(&learner, &target).unwrap().model, target, "{pattern}");
    }
}
