//! Learning live systems whose outputs are random.

use dfalearn_active::{Checked, Learner, MembershipOptions};
use dfalearn_core::automaton::Rule;
use dfalearn_core::{Control, Guarantee, Learned, Model, ModelKind, Result, StateId, StochasticMealy, rng};
use dfalearn_sul::ClosureSystem;
use dfalearn_testing::stochastic::{build_lossy_queue, build_stochastic_mealy, compute_total_variation, draw_output};
use dfalearn_testing::{alphabet, assert_refused};

fn learn_live(learner: &Learner, target: &StochasticMealy, seed: u64) -> Result<Learned<Model>> {
    let mut rng = rng::seeded(seed);
    let step = |state: &mut StateId, input: &str| Ok(draw_output(target, state, input, &mut rng));
    let system = ClosureSystem::new(target.alphabet().clone(), || Ok(StateId::INITIAL), step);
    learner.learn_system(&mut system.named("random"), &Control::new())
}

fn create_learner(max_steps: u64) -> Learner {
    Learner { kind: Some(ModelKind::StochasticMealy), max_steps: Some(max_steps), ..Default::default() }
}

#[test]
fn the_budget_is_used_and_every_output_is_possible_in_a_check() {
    let target = build_lossy_queue();
    let Learned { model, report } = learn_live(&create_learner(10_000), &target, 0).unwrap();
    assert_eq!((report.guarantee, report.resets.unwrap() + report.steps.unwrap()), (Guarantee::Estimated, 10_000));
    assert!(model.state_count() == 4 && compute_total_variation(&target, (&model).try_into().unwrap()) < 0.02);
    let find_witness = |never: &str| {
        let checked = Checked::of_rule(&model, &Rule { never: never.to_owned(), before: None }, &Control::new());
        checked.unwrap().finding.map(|finding| finding.inputs.join(" "))
    };
    assert_eq!((find_witness("1/4").as_deref(), find_witness("1/4 1/2")), (Some("0 1"), None));
}

#[test]
fn a_random_system_is_recognised_without_an_option() {
    let target = build_stochastic_mealy(2, 2, |state, input| match (state, input) {
        (1, 1) => vec![(1, 0, 1), (2, 1, 1)],
        _ => vec![(0, 1 - input, 1)],
    });
    let Learned { model, report } = learn_live(&Learner::default(), &target, 0).unwrap();
    assert!(report.guarantee == Guarantee::Estimated && report.notes[0].to_string().contains("is random"));
    assert!(model.state_count() == 2 && compute_total_variation(&target, (&model).try_into().unwrap()) < 0.01);
}

#[test]
fn outputs_that_never_repeat_are_an_error() {
    let mut clock = 0..;
    let mut system = ClosureSystem::new(alphabet(2), || Ok(()), |(), _| Ok(clock.next().unwrap()));
    let error = Learner::default().learn_system(&mut system, &Control::new()).unwrap_err();
    assert!(error.to_string().contains("no time or random number"), "{error}");
}

#[test]
fn cached_runs_are_used_unless_their_frequencies_have_changed() {
    let directory = tempfile::tempdir().unwrap();
    let membership = MembershipOptions { cache: Some(directory.path().join("cache")), ..Default::default() };
    let learn_coin = |weight, seed| {
        let coin = build_stochastic_mealy(1, 1, |_, _| vec![(0, 0, weight), (1, 0, 1)]);
        let Learned { model, report } =
            learn_live(&Learner { membership: membership.clone(), ..create_learner(2000) }, &coin, seed).unwrap();
        (model.branches().unwrap().cells().next().unwrap().1[0], report)
    };
    let (first, second) = (learn_coin(1, 0).0, learn_coin(1, 1).0);
    assert!(first.total_count() < Some(2000) && second.total_count() > Some(3000));
    let (changed, report) = learn_coin(9, 2);
    assert!(changed.probability > 0.85 && report.notes[0].to_string().contains("discarded"), "{changed:?}");
}

#[test]
fn options_of_deterministic_learners_are_refused() {
    let membership = MembershipOptions { tests: Some(5), ..Default::default() };
    assert_refused(
        learn_live(&Learner { membership, ..create_learner(9) }, &build_lossy_queue(), 0),
        "tests does not apply",
    );
    let learner = Learner { kind: Some(ModelKind::Detector), ..Default::default() };
    assert_refused(learn_live(&learner, &build_lossy_queue(), 0), "not learned as a detector");
}
