//! Checking a finished model: against a teacher, a rule or another model.

use dfalearn_active::{Checked, Learner, MembershipOptions};
use dfalearn_core::automaton::Rule;
use dfalearn_core::{Alphabet, Control, Dfa, Error, Guarantee, Mealy, Model, Moore, Result, Sample, StateId, Stop};
use dfalearn_core::{Symbol, generate, rng};
use dfalearn_sul::{AnyTeacher, AutomatonTeacher, ClosureTeacher, MachineSystem};
use serde_json::json;

use dfalearn_testing::{alphabet, assert_refused, product_search, raw_dfa, words_up_to};

fn check(model: impl Into<Model>, teacher: &mut dyn AnyTeacher) -> Result<Checked> {
    Learner::default().check(&model.into(), teacher, &Control::new())
}

fn create_black_box(target: &Dfa) -> ClosureTeacher<'_> {
    ClosureTeacher::new(target.alphabet().clone(), |word| Ok(target.accepts(word)))
}

fn create_constant_dfa(symbols: usize, accepts: bool) -> Dfa {
    Dfa::from_fn(alphabet(symbols), 1, |_, _| 0, |_| accepts).unwrap()
}

/// It opens after so many coins.
pub fn turnstile(price: usize) -> Mealy {
    let names = (Alphabet::new(["coin", "push"]).unwrap(), Alphabet::new(["thanks", "locked", "open"]).unwrap());
    let step = |paid: usize, input: usize| [(price.min(paid + 1), 0), (0, 1 + usize::from(paid == price))][input];
    Mealy::from_steps(names.0, names.1, price + 1, step).unwrap()
}

/// Nothing is known of where `1` leads.
pub fn partial_moore() -> Moore {
    let targets = [Some(StateId::INITIAL), None];
    Moore::partial(alphabet(2), alphabet(1), 1, &targets, vec![Some(Symbol::new(0))]).unwrap()
}

#[test]
fn tests_of_a_black_box_find_a_shortest_difference() {
    for seed in 0..30 {
        let rng = &mut rng::seeded(seed);
        let (model, target) = (raw_dfa(4, 2, rng), raw_dfa(4, 2, rng));
        let finding = check(model.clone(), &mut create_black_box(&target)).unwrap().finding;
        let word = finding.map(|finding| model.alphabet().word(finding.inputs).unwrap());
        let smallest = product_search(&model, StateId::INITIAL, &target, StateId::INITIAL);
        assert_eq!(word.as_ref().map(|word| word.len()), smallest.map(|word| word.len()), "seed {seed}");
        assert!(word.is_none_or(|word| model.accepts(&word) != target.accepts(&word)));
    }
}

#[test]
fn a_difference_says_who_accepts() {
    let get_message = |accepts| {
        check(create_constant_dfa(2, accepts), &mut create_black_box(&create_constant_dfa(2, !accepts)))
            .unwrap()
            .to_string()
    };
    assert!(get_message(true).contains("The model accepts it, and the teacher rejects it."));
    assert!(get_message(false).contains("The model rejects it, and the teacher accepts it."));
}

#[test]
fn a_model_that_passes_the_complete_suite_is_exact_up_to_a_size() {
    let target = generate::divisible(5).unwrap();
    let membership = MembershipOptions { extra_states: Some(2), tests: Some(20), ..MembershipOptions::default() };
    let learner = Learner { membership, ..Learner::default() };
    let checked = learner.check(&target.clone().into(), &mut create_black_box(&target), &Control::new()).unwrap();
    let report = checked.report.unwrap();
    assert!(checked.finding.is_none() && matches!(report.guarantee, Guarantee::Tested { tests: 20.. }));
    assert_eq!(report.exact_up_to_states, Some(7));
}

#[test]
fn an_example_shows_a_difference_that_no_test_would() {
    let secret = "0110100110010110100101100110100110010110";
    let mut teacher = ClosureTeacher::of_text(alphabet(2), |text| Ok(text == secret));
    let examples = Some(Sample::from_texts([secret], []).unwrap());
    let membership = MembershipOptions { examples, tests: Some(0), ..MembershipOptions::default() };
    let learner = Learner { membership, ..Learner::default() };
    let (word, _) =
        learner.find_difference(&create_constant_dfa(2, false).into(), &mut teacher, &Control::new()).unwrap();
    assert_eq!(word, Some(alphabet(2).parse(secret).unwrap()));
}

#[test]
fn tests_that_are_cut_short_are_no_pass() {
    let target = generate::divisible(5).unwrap();
    let learner = Learner { max_queries: Some(3), ..Learner::default() };
    let outcome = learner.check(&target.clone().into(), &mut create_black_box(&target), &Control::new());
    assert!(matches!(outcome, Err(Error::Stopped(Stop::QueryLimit(3)))));
}

#[test]
fn no_option_of_a_check_is_ignored() {
    let (dfa, control) = (generate::divisible(5).unwrap(), Control::new());
    let check = |learner: Learner| learner.check(&dfa.clone().into(), &mut AutomatonTeacher::new(&dfa), &control);
    assert_refused(check(Learner { max_states: Some(9), ..Learner::default() }), "max_states does not apply");
    assert_refused(check(Learner { max_steps: Some(9), ..Learner::default() }), "max_steps is for a system");
    let membership = MembershipOptions { extra_states: Some(1), tests: Some(5), ..MembershipOptions::default() };
    let report = check(Learner { membership, ..Learner::default() }).unwrap().report.unwrap();
    assert_eq!((report.guarantee, report.exact_up_to_states), (Guarantee::Equivalent, Some(6)));
}

#[test]
fn a_teacher_must_suit_the_model() {
    let dfa = create_constant_dfa(2, true);
    assert_refused(check(dfa.clone(), &mut MachineSystem::new(turnstile(1)).unwrap()), "against a teacher of words");
    assert_refused(check(turnstile(1), &mut create_black_box(&dfa)), "against a system with state");
    assert_refused(
        check(create_constant_dfa(3, true), &mut create_black_box(&dfa)),
        "the symbol \"2\", which the teacher lacks",
    );
}

#[test]
fn a_known_language_rejects_the_symbols_that_it_lacks() {
    let checked =
        check(create_constant_dfa(3, true), &mut AutomatonTeacher::new(&create_constant_dfa(2, true))).unwrap();
    assert_eq!(checked.finding.unwrap().inputs, ["2"]);
}

#[test]
fn a_known_model_proves_equivalence_without_tests() {
    let dfa = generate::divisible(5).unwrap();
    let of_dfa = check(dfa.clone(), &mut AutomatonTeacher::new(&dfa));
    let of_machine = check(turnstile(2), &mut MachineSystem::new(turnstile(2)).unwrap());
    assert_eq!(
        [of_dfa, of_machine].map(|checked| checked.unwrap().report.unwrap().guarantee),
        [Guarantee::Equivalent; 2]
    );
    let finding = check(turnstile(2), &mut MachineSystem::new(turnstile(3)).unwrap()).unwrap().finding;
    assert_eq!(finding.unwrap().inputs, ["coin", "coin", "push"]);
}

fn create_rule(pattern: &str) -> Rule {
    Rule { never: pattern.to_owned(), before: None }
}

#[test]
fn a_rule_on_a_dfa_is_broken_by_the_smallest_accepted_word_that_matches() {
    for seed in 0..30 {
        let dfa = raw_dfa(3, 2, &mut rng::seeded(seed));
        // The 3 states and the 4 of the pattern leave no smallest word of more than 11 symbols.
        let breaks = |text: &String| text.contains("101") && dfa.accepts_text(text);
        let expected = words_up_to(2, 11).map(|word| dfa.alphabet().text(&word)).find(breaks);
        let outcome = Checked::of_rule(&dfa.clone().into(), &create_rule("101"), &Control::new());
        if dfa.minimize() == create_constant_dfa(2, false) {
            assert_refused(outcome, "accepts no word");
            continue;
        }
        let checked = outcome.unwrap();
        assert!(expected.iter().all(|text| checked.to_string().ends_with(&format!("\n\"{text}\""))));
        assert_eq!(checked.finding.map(|finding| finding.inputs.concat()), expected, "seed {seed}");
    }
}

#[test]
fn a_space_in_a_name_is_an_underscore_in_a_rule() {
    let names = Alphabet::new(["log in", "pay"]).unwrap();
    let model = Dfa::from_fn(names.clone(), 1, |_, _| 0, |_| true).unwrap().into();
    let found = create_rule("pay log_in").witness(&model, &Control::new()).unwrap();
    assert_eq!(found, Some(names.word(["pay", "log in"]).unwrap()));
}

#[test]
fn a_misspelt_rule_is_refused_since_it_would_always_hold() {
    assert_refused(create_rule("push/opn").witness(&turnstile(1).into(), &Control::new()), "input/output");
    assert_refused(
        create_rule("2").witness(&create_constant_dfa(2, true).into(), &Control::new()),
        "can match nothing",
    );
}

#[test]
fn a_moore_machine_with_an_unknown_transition_does_not_pass() {
    let model = Model::from(partial_moore());
    assert_refused(Checked::of_rule(&model, &create_rule("1/0"), &Control::new()), "on \"1\" is unknown");
    assert_refused(
        check(model.clone(), &mut MachineSystem::new(create_constant_dfa(2, false).to_moore().unwrap()).unwrap()),
        "is unknown",
    );
}

#[test]
fn a_comparison_of_machines_shows_the_outputs_of_each() {
    let comparison = Model::from(turnstile(1)).compare(&turnstile(2).into(), 1).unwrap();
    let difference = json!({"word": ["coin", "push"], "first": ["thanks", "open"], "second": ["thanks", "locked"]});
    assert_eq!(comparison.to_json(), json!({"equivalent": false, "differences": [difference]}));
    let lines = "    cheap gives \"thanks\" \"open\"\n    dear  gives \"thanks\" \"locked\"";
    assert!(comparison.describe(["cheap", "dear"]).ends_with(lines));
}
