//! `lstar` and `ttt` with teachers that say yes or no.

use std::collections::HashMap;

use dfalearn_active::{Algorithm, Learner, MembershipOptions};
use dfalearn_core::{
    Alphabet, Control, Dfa, Error, Guarantee, Learned, Result, Sample, Stop, Symbol, Word, generate, rng,
};
use dfalearn_sul::{
    AcceptsTeacher, AnyTeacher, ClosureTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, Teacher,
};
use rand::RngExt;

use dfalearn_testing::{alphabet, named_targets, random_word, raw_dfa, small_languages};

pub fn with(membership: MembershipOptions) -> Learner {
    Learner { membership, ..Learner::default() }
}

pub fn from_examples(accepted: &[&str], seed: u64) -> Learner {
    let examples = Some(Sample::from_texts(accepted.iter().copied(), []).unwrap());
    with(MembershipOptions { examples, seed, ..Default::default() })
}

fn learn_text(learner: &Learner, characters: &str, mut accepts: impl FnMut(&str) -> bool) -> Result<Learned> {
    let alphabet = Alphabet::from_characters(characters).unwrap();
    learner.learn(&mut ClosureTeacher::of_text(alphabet, |text| Ok(accepts(text))), &Control::new())
}

pub fn learn_by_testing(learner: &Learner, target: &Dfa) -> Result<Learned> {
    learner.learn(&mut ClosureTeacher::new(target.alphabet().clone(), |word| Ok(target.accepts(word))), &Control::new())
}

/// Gives long random counterexamples where it can, and logs every query.
pub struct RandomCounterexampleTeacher {
    pub target: Dfa,
    pub rng: rng::Rng,
    pub queries: usize,
    /// It fails on the query after this many.
    pub max_queries: usize,
}

impl RandomCounterexampleTeacher {
    pub fn new(target: &Dfa, seed: u64) -> Self {
        RandomCounterexampleTeacher {
            target: target.clone(),
            rng: rng::seeded(seed),
            queries: 0,
            max_queries: usize::MAX,
        }
    }

    fn count(&mut self) -> Result<()> {
        if self.queries == self.max_queries {
            return Err(Error::teacher("a query", "it has reached max_queries"));
        }
        self.queries += 1;
        Ok(())
    }
}

impl Teacher for RandomCounterexampleTeacher {
    fn alphabet(&self) -> &Alphabet {
        self.target.alphabet()
    }
}

impl MembershipTeacher for RandomCounterexampleTeacher {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        self.count().map(|()| self.target.accepts(word))
    }
}

impl EquivalenceTeacher for RandomCounterexampleTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        self.count()?;
        let (model, symbols) = (hypothesis.to_dfa()?, self.target.alphabet().len());
        let mut words = (0..20).map(|_| random_word(symbols, 60, &mut self.rng));
        let long = words.find(|word| model.accepts(word) != self.target.accepts(word));
        Ok(long.or(model.difference(&self.target)?.map(|difference| difference.word)))
    }
}

impl AnyTeacher for RandomCounterexampleTeacher {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        Some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        Some("random".to_owned())
    }
}

#[test]
fn long_random_counterexamples_give_the_minimal_dfa() {
    for seed in 0..200 {
        let target = raw_dfa(1 + seed as usize % 40, 1 + seed as usize % 7, &mut rng::seeded(seed));
        for (algorithm, name) in [(Algorithm::Auto, "ttt"), (Algorithm::Lstar, "lstar")] {
            let learner = Learner { algorithm, ..Learner::default() };
            let Learned { model, report } =
                learner.learn(&mut RandomCounterexampleTeacher::new(&target, seed), &Control::new()).unwrap();
            assert_eq!(model, target.minimize(), "{name}, seed {seed}");
            assert_eq!((report.algorithm, report.guarantee), (name, Guarantee::Equivalent));
        }
    }
}

#[test]
fn ttt_asks_little_more_than_the_bits_in_the_target() {
    for symbols in [2, 10] {
        let target = generate::random_dfa_exact(&alphabet(symbols), 1000, &mut rng::seeded(1)).unwrap();
        let learner = Learner { algorithm: Algorithm::Ttt, ..Learner::default() };
        let learned = learner.learn(&mut dfalearn_sul::AutomatonTeacher::new(&target), &Control::new()).unwrap();
        assert_eq!(learned.model, target);
        let bits = (symbols - 1) as f64 * 1000.0 * 1000f64.log2();
        assert!((learned.report.membership_queries.unwrap() as f64) < 1.06 * bits, "{:?}", learned.report);
    }
}

#[test]
fn ttt_asks_a_few_words_for_each_state_of_a_lock() {
    for (symbols, seed) in [(2, 0), (2, 1), (5, 2)] {
        let mut rng = rng::seeded(seed);
        let combination = Word::from_indices((0..600).map(|_| rng.random_range(0..symbols)));
        let target = generate::lock(&alphabet(symbols), &combination).unwrap();
        let learner = Learner { algorithm: Algorithm::Ttt, ..Learner::default() };
        let learned = learner.learn(&mut dfalearn_sul::AutomatonTeacher::new(&target), &Control::new()).unwrap();
        assert_eq!(learned.model, target);
        // To sift every edge through the whole tree takes 300 words for each.
        assert!(learned.report.membership_queries < Some(15 * 600 * symbols as u64), "{:?}", learned.report);
    }
}

#[test]
fn states_that_were_not_proved_new_do_no_harm() {
    // Long chains earn the right to skip proofs, and the edges back into them would then make copies.
    for seed in 0..30 {
        let (mut rng, states) = (rng::seeded(seed), 150);
        let next = |q: usize, a| match a {
            _ if q < states && a == q * q / 7 % 3 => q + 1,
            _ if q < states && rng.random_ratio(1, 10) => rng.random_range(0..states),
            _ => states,
        };
        let target = Dfa::from_fn(alphabet(3), states + 1, next, |q| q == states - 1).unwrap().minimize();
        let learned =
            Learner::default().learn(&mut RandomCounterexampleTeacher::new(&target, seed), &Control::new()).unwrap();
        assert_eq!(learned.model, target, "seed {seed}");
    }
}

#[test]
fn testing_finds_the_small_named_targets() {
    // No test is likely to open the longest lock, and the other large targets take long to test.
    let targets = named_targets().into_iter().filter(|(name, _)| !name.ends_with(" 13"));
    for ((name, target), algorithm) in
        targets.zip([Algorithm::Ttt, Algorithm::Lstar, Algorithm::Ttt].into_iter().cycle())
    {
        let learned = learn_by_testing(&Learner { algorithm, ..Learner::default() }, &target).unwrap();
        assert_eq!(learned.model, target, "{algorithm} on {name}");
        assert!(matches!(learned.report.guarantee, Guarantee::Tested { tests: 1.. }));
    }
}

#[test]
fn validators_are_exact_over_printable_ascii() {
    let (digits, number) = ("[0-9](_?[0-9])*", "(0|[1-9][0-9]*)");
    let octet = "(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])";
    let (part, tag) = ("[0-9a-zA-Z-]+", format!("({number}|[0-9]*[a-zA-Z-][0-9a-zA-Z-]*)"));
    let float = format!(r" *[+-]?(({digits}(\.({digits})?)?|\.{digits})([eE][+-]?{digits})?|(?i-u:inf(inity)?|nan)) *");
    let cases: [(String, &[&str]); 7] = [
        (float, &["1.5", "infinity", "nan"]),
        (format!(r"{octet}(\.{octet}){{3}}"), &["1.2.3.4"]),
        (format!(r"-?{number}(\.[0-9]+)?([eE][+-]?[0-9]+)?"), &["12"]),
        (format!(r"{number}\.{number}\.{number}(-{tag}(\.{tag})*)?(\+{part}(\.{part})*)?"), &["1.2.3"]),
        (r"[0-9]+|null|\[([0-9]+|null)(,([0-9]+|null))*\]".to_owned(), &["null", "[1,2]"]),
        ("[a-z][a-z0-9_]{2,31}".to_owned(), &["alice"]),
        ("[0-9a-f]{2}((:[0-9a-f]{2}){5}|(-[0-9a-f]{2}){5})".to_owned(), &["00:1a:2b:3c:4d:5e"]),
    ];
    let ascii = AcceptsTeacher::default_alphabet(None).unwrap();
    for ((pattern, examples), seed) in cases.into_iter().zip((0..3).cycle()) {
        let target = Dfa::from_regex(&pattern, Some(&ascii), &Control::new()).unwrap();
        let learned = learn_by_testing(&from_examples(examples, seed), &target).unwrap();
        let difference = learned.model.difference(&target).unwrap();
        assert_eq!(difference.map(|difference| ascii.text(&difference.word)), None, "{pattern}, seed {seed}");
        assert!(learned.report.membership_queries < Some(35_000), "{pattern}: {:?}", learned.report);
    }
}

#[test]
fn symbols_past_one_byte_are_stored_whole() {
    let target = Dfa::from_fn(alphabet(300), 3, |q, a| (q + usize::from(a % 128 == 5)) % 3, |q| q == 1).unwrap();
    assert_eq!(learn_by_testing(&Learner::default(), &target).unwrap().model, target.minimize());
}

#[test]
fn only_rechecks_repeat_a_word_and_the_model_fits_every_answer() {
    let mut asked: HashMap<String, u64> = HashMap::new();
    // So few tests leave the model wrong, which is when it could contradict an answer.
    let learner = with(MembershipOptions { tests: Some(40), ..Default::default() });
    let accepts = |text: &str| text.parse::<u16>().is_ok_and(|number| number % 7 != 3);
    let Learned { model, report } = learn_text(&learner, "0123456789", |text| {
        *asked.entry(text.to_owned()).or_default() += 1;
        accepts(text)
    })
    .unwrap();
    assert!(asked.keys().all(|text| model.accepts_text(text) == accepts(text)));
    let repeats: u64 = asked.values().map(|count| count - 1).sum();
    assert_eq!(report.membership_queries, Some(asked.len() as u64));
    assert_eq!(report.rechecks, Some(repeats));
    assert!((1..=30 + asked.len() as u64 / 2000).contains(&repeats), "{repeats}");
}

#[test]
fn the_wp_suite_proves_what_it_says() {
    // One random test is next to none, so the suite does the work.
    let options = |extra| with(MembershipOptions { extra_states: Some(extra), tests: Some(1), ..Default::default() });
    for target in small_languages().iter().filter(|target| target.accepting().contains(&true)) {
        assert_eq!(&learn_by_testing(&options(2), target).unwrap().model, target);
    }
    let mut missed = 0;
    for seed in 0..300 {
        let mut rng = rng::seeded(seed);
        let (states, extra) = (rng.random_range(2..9), seed as usize % 3);
        let next = |q, _| if rng.random_bool(0.5) { (q + 1) % states } else { 0 };
        let target = Dfa::from_fn(alphabet(2), states, next, |q| q + 1 < states).unwrap().minimize();
        let Learned { model, report } = learn_by_testing(&options(extra), &target).unwrap();
        assert_eq!(report.exact_up_to_states, Some((model.state_count() + extra) as u64));
        assert!(model == target || target.state_count() > model.state_count() + extra, "seed {seed}");
        missed += usize::from(model != target);
    }
    assert!(missed > 0, "the bound was never put to the test");
    let oversized = learn_by_testing(&options(usize::MAX), &generate::counter(3).unwrap()).unwrap().report;
    assert!(matches!(oversized.guarantee, Guarantee::Incomplete(Stop::SuiteTooLarge { .. })));
    assert!(oversized.exact_up_to_states.is_none());
}

#[test]
fn a_suite_that_is_too_large_is_named_with_its_size() {
    let target = Dfa::from_fn(alphabet(8), 2, |q, a| (q + a) % 2, |q| q == 0).unwrap();
    let learner = with(MembershipOptions { extra_states: Some(9), ..Default::default() });
    let Learned { model, report } = learn_by_testing(&learner, &target).unwrap();
    let stop = Stop::SuiteTooLarge { tests: 15 * 8u64.pow(9), limit: 1_000_000 };
    assert_eq!((model, report.guarantee), (target, Guarantee::Incomplete(stop)));
    assert!(stop.to_string().contains("too large: its 2013265920 or more tests"));
    assert!(report.notes.iter().all(|note| !note.to_string().contains("regular")));
}

#[test]
fn a_language_with_no_known_word_needs_examples() {
    let accepts = |text: &str| text == "abbabaabbbabaababbba";
    let error = learn_text(&Learner::default(), "ab", accepts).unwrap_err();
    assert!(matches!(error, Error::Input { .. }) && error.to_string().contains("examples"), "{error}");
    assert_eq!(
        learn_text(&from_examples(&["abbabaabbbabaababbba"], 0), "ab", accepts).unwrap().model.state_count(),
        22
    );
    let error = learn_text(&from_examples(&["ab"], 0), "ab", accepts).unwrap_err();
    assert!(matches!(error, Error::Teacher { .. }) && error.to_string().contains(r#""ab": it rejected"#), "{error}");
}

#[test]
fn noise_is_reported_and_votes_overcome_it() {
    let accepts = |text: &str| text.matches('a').count() % 3 == 1;
    let clean = learn_text(&Learner::default(), "ab", accepts).unwrap().model;
    for seed in 0..10 {
        for noise in [0.003, 0.03, 0.3] {
            let mut rng = rng::seeded(seed);
            let error = learn_text(&Learner::default(), "ab", |text| accepts(text) != rng.random_bool(noise));
            let message = error.map(|learned| learned.report).unwrap_err().to_string();
            assert!(["changed its answer", "accepted", "rejected"].iter().all(|part| message.contains(part)));
        }
        let (voting, mut rng) = (with(MembershipOptions { votes: Some(5), ..Default::default() }), rng::seeded(seed));
        assert_eq!(learn_text(&voting, "ab", |text| accepts(text) != rng.random_bool(0.03)).unwrap().model, clean);
    }
    let even = with(MembershipOptions { votes: Some(2), ..Default::default() });
    assert!(learn_text(&even, "ab", accepts).unwrap_err().to_string().contains("odd"));
}

#[test]
fn a_language_that_is_not_regular_stops_at_a_limit() {
    let balanced = |text: &str| text == "a".repeat(text.len() / 2) + &"b".repeat(text.len() / 2);
    for (max_states, max_queries, stop) in [
        (None, None, Stop::StateLimit(201)),
        (Some(12), None, Stop::StateLimit(12)),
        (None, Some(300), Stop::QueryLimit(300)),
    ] {
        let learner = Learner { max_states, max_queries, ..Learner::default() };
        let report = learn_text(&learner, "ab", balanced).unwrap().report;
        assert_eq!(report.guarantee, Guarantee::Incomplete(stop));
        assert!(report.notes[0].to_string().contains("may not be regular"));
        assert!(report.membership_queries <= max_queries.or(Some(50_000)));
    }
}

#[test]
fn a_closure_can_fail_or_cancel() {
    let mut failing = ClosureTeacher::new(alphabet(2), |word| match word.len() {
        3 => Err(Error::Callback("callback failed".into())),
        length => Ok(length == 1),
    });
    let error = Learner::default().learn(&mut failing, &Control::new()).unwrap_err();
    assert!(matches!(error, Error::Callback(inner) if inner.to_string() == "callback failed"));

    let (control, mut calls) = (Control::new(), 0);
    let mut cancelling = ClosureTeacher::new(alphabet(2), |word| {
        calls += 1;
        if calls == 50 {
            control.cancel();
        }
        Ok(word.len() % 9 == 0)
    });
    let report = Learner::default().learn(&mut cancelling, &control).unwrap().report;
    assert_eq!((report.guarantee, report.calls), (Guarantee::Incomplete(Stop::Cancelled), Some(50)));
}
