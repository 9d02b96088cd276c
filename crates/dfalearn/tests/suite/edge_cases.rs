//! Edge cases: the last size within a limit, and inputs that are empty, long or rare.

use dfalearn::active::{NerodeDiagram, Redirect, Round};
use dfalearn::limits::{MAX_DESCRIBED_TRANSITIONS, MAX_DRAWN_LENGTH, MAX_PAC_DRAWS};
use dfalearn::passive::{Algorithm, Learner};
use dfalearn::sample::{AnySample, Conflicts, OutputSampleBuilder, SampleBuilder};
use dfalearn::teacher::AutomatonTeacher;
use dfalearn::theory::{Characteristic, Class, Distribution, Form, Pac, SampleBound, Sampling, word_bits};
use dfalearn::{Control, Dfa, Error, ModelKind, Sample, StateId, Word, generate};

use dfalearn_testing::cancel_after;
use dfalearn_testing::{alphabet, assert_refused, words_up_to};

#[test]
fn an_option_of_other_learners_does_not_apply_to_a_model_with_counts() {
    let rpni = Learner { algorithm: Algorithm::Rpni, ..Learner::default() };
    assert_refused(rpni.learn_stochastic(&Sample::from_texts(["a"], []).unwrap(), &Control::new()), "algorithm");
}

#[test]
fn traces_with_outputs_drop_a_conflict_and_are_no_labelled_words() {
    let mut builder = OutputSampleBuilder::new(ModelKind::Mealy, SampleBuilder::new().with_conflicts(Conflicts::Drop));
    for (input, output) in [("a", "x"), ("a", "x"), ("a", "y"), ("b", "z")] {
        builder.push_names([input], [output]).unwrap();
    }
    let sample = AnySample::Outputs(builder.build().unwrap());
    assert_eq!(sample.notes(), ["Dropped the outputs after 1 history with several."]);
    let model = Learner::default().learn_any(&sample, &Control::new()).unwrap().model;
    assert_eq!([model.respond(["a"]), model.respond(["b"])], [[None], [Some("z")]]);
    assert_refused(sample.labelled(), "have outputs");
    assert_refused(Sample::try_from(sample), "have outputs");
}

#[test]
fn the_empty_language_has_no_characteristic_word_and_no_error_position() {
    let empty_language = Dfa::from_fn(alphabet(2), 1, |_, _| 0, |_| false).unwrap();
    let is_empty = |dfa: &Dfa| Characteristic::new(dfa, Form::Paper).unwrap().is_empty();
    assert!(is_empty(&empty_language) && !is_empty(&empty_language.complement()));
    let sample = Sample::from_texts(["01"], []).unwrap();
    assert_eq!(
        sample.mistakes(&empty_language, 1)[0].describe(sample.alphabet()),
        "\"01\" is positive, but rejected, as every word is"
    );
}

#[test]
fn a_trace_truncates_long_words_and_shows_a_flipped_label() {
    let diagram = NerodeDiagram::of(&generate::lock(&alphabet(2), &Word::from_indices([0; 101])).unwrap());
    let hundred = "0".repeat(100);
    assert_eq!(diagram.name(StateId::new(100)), hundred);
    assert_eq!(diagram.name(StateId::new(101)), format!("\"{hundred}\"… (101 symbols)"));

    let mut lines = Vec::new();
    let mut teacher = AutomatonTeacher::new(&generate::counter(1).unwrap());
    let mut trace = |round: &Round<'_>| lines.push(round.to_string());
    Redirect::default().learn_traced(&mut teacher, &Control::new(), Some(&mut trace)).unwrap();
    assert_eq!(lines, ["round 1: counterexample λ: make λ accepting"]);
}

#[test]
fn the_domain_of_a_class_is_the_words_that_distinguish_its_members() {
    assert_eq!(Class::dfas(&alphabet(2), 2).unwrap().domain(), Vec::from_iter(words_up_to(2, 2)));
    assert_eq!(Class::leveled(&alphabet(2), 2, 5).unwrap().domain(), Vec::from_iter(words_up_to(2, 2).skip(3)));
}

#[test]
fn random_words_have_no_form_and_may_be_as_long_as_the_limit() {
    let (target, control) = (generate::counter(1).unwrap(), Control::new());
    let formed = Sampling { form: Form::Complete, ..Sampling::new(Distribution::Uniform) };
    assert_refused(formed.words(&target, &control), "only a characteristic sample has a form");
    let longest = Sampling { max_length: Some(MAX_DRAWN_LENGTH), ..Sampling::new(Distribution::Simple) };
    assert!(longest.words(&target, &control).is_ok());
}

/// Why Algorithm A made no trial.
fn get_skip_reason(pac: &Pac, target: &Dfa, distribution: Distribution) -> String {
    pac.run(target, distribution, &Control::new().with_threads(1)).unwrap().measured.unwrap_err().to_string()
}

#[test]
fn algorithm_a_reports_why_it_runs_no_trial() {
    let (target, single_trial) =
        (generate::counter(2).unwrap(), Pac { trials: 1, size: Some(10_000), ..Pac::default() });
    assert!(get_skip_reason(&Pac::default(), &target, Distribution::Walk).contains("no sample size for walk"));
    assert!(get_skip_reason(&single_trial, &target, Distribution::Characteristic).contains("not drawn at random"));
    // Uniform words are then about 2,000 symbols long, and all differ.
    let long = generate::words_of_length(&alphabet(2), 1_000).unwrap();
    let single_trial = Pac { learner: |_, _| Err(Error::input("the sample was drawn")), ..single_trial };
    assert!(
        get_skip_reason(&single_trial, &long, Distribution::Uniform).contains("symbols in the sample of one trial")
    );
}

#[test]
fn algorithm_a_starts_on_as_many_draws_as_the_limit_and_no_more() {
    let target = generate::counter(2).unwrap();
    let pac = |draws: usize| Pac { trials: 1, size: Some(draws as u64), ..Pac::default() };
    let started = pac(MAX_PAC_DRAWS).run(&target, Distribution::Uniform, &cancel_after(0));
    assert!(matches!(started, Err(Error::Stopped(_))));
    assert!(get_skip_reason(&pac(MAX_PAC_DRAWS + 1), &target, Distribution::Uniform).contains("too many draws"));
    let control = Control::new().with_time_limit(std::time::Duration::from_secs(10));
    assert_refused(pac(MAX_PAC_DRAWS + 1).curve(&target, Distribution::Uniform, &control), "too many draws");
}

#[test]
fn a_sample_size_is_given_while_it_fits_63_bits() {
    let size = |lg_size| SampleBound { characteristic_words: 1, bits: 0.0, lg_size }.size();
    assert_eq!([62.0, 63.0].map(size), [Some(1 << 62), None]);
}

#[test]
fn a_target_that_no_program_can_build_is_bounded_by_its_words_alone() {
    const SYMBOLS: usize = 1024;
    let bits = |states: usize| {
        // Programs describe it in few bits, and its characteristic words in many.
        let target = generate::words_of_length(&alphabet(SYMBOLS), states - 2).unwrap();
        let words = Characteristic::new(&target, Form::Paper).unwrap();
        let longest = words.words().map(|word| word_bits(&word, SYMBOLS)).max().unwrap();
        let bound = Pac::default().bound(&target, Distribution::Simple, &Control::new()).unwrap().unwrap();
        (bound.bits, longest as f64)
    };
    let [(built, literal_bits), (unbuilt, expected)] =
        [0, 1].map(|over| bits(MAX_DESCRIBED_TRANSITIONS / SYMBOLS + over));
    assert!(built < literal_bits, "{built} {literal_bits}");
    assert_eq!(unbuilt, expected);
}
