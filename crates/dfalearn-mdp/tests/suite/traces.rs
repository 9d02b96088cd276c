//! Learning stochastic Mealy machines from traces.

use dfalearn_core::sample::{OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Control, Guarantee, Learned, ModelKind, StateId, StochasticMealy, Stop, rng};
use dfalearn_mdp::learn_from_traces;
use dfalearn_testing::random_word;
use dfalearn_testing::stochastic::{build_lossy_queue, build_stochastic_mealy, compute_total_variation, draw_output};

type NamedTrace<'m> = (Vec<&'m str>, Vec<&'m str>);

fn draw_traces(machine: &StochasticMealy, count: usize, seed: u64) -> Vec<NamedTrace<'_>> {
    let mut rng = rng::seeded(seed);
    let draw_trace = |_| {
        let inputs = machine.alphabet().decode(&random_word(machine.alphabet().len(), 24, &mut rng));
        let mut state = StateId::INITIAL;
        let outputs = inputs.iter().map(|input| draw_output(machine, &mut state, input, &mut rng)).collect();
        (inputs, outputs)
    };
    (0..count).map(draw_trace).collect()
}

fn learn_machine(traces: &[NamedTrace<'_>], control: &Control) -> Learned<StochasticMealy> {
    let mut builder = OutputSampleBuilder::new(ModelKind::StochasticMealy, SampleBuilder::new());
    traces.iter().for_each(|(inputs, outputs)| builder.push_names(inputs, outputs).unwrap());
    learn_from_traces(&builder.build().unwrap(), control).unwrap()
}

#[test]
fn the_states_and_probabilities_are_found_in_any_order_of_the_traces() {
    let target = build_lossy_queue();
    let mut traces = draw_traces(&target, 800, 0);
    let Learned { model, report } = learn_machine(&traces, &Control::new());
    let error = compute_total_variation(&target, &model);
    assert_eq!((model.state_count(), report.guarantee), (4, Guarantee::Estimated));
    assert!(error < 0.02 && (0.3..3.0).contains(&(error / report.expected_error.unwrap())), "{error}, {report:?}");
    traces.reverse();
    assert_eq!(learn_machine(&traces, &Control::new()).model, model);
}

#[test]
fn states_that_differ_only_in_later_probabilities_are_kept_apart() {
    // Input 0 advances a counter modulo 3 with no sign. Input 1 tosses a coin, which is biased only at count 2.
    let target = build_stochastic_mealy(3, 2, |count, input| match input {
        0 => vec![(0, (count + 1) % 3, 1)],
        _ => vec![(1, count, if count == 2 { 4 } else { 1 }), (2, count, 1)],
    });
    let model = learn_machine(&draw_traces(&target, 1000, 1), &Control::new()).model;
    assert!(model.state_count() == 3 && compute_total_variation(&target, &model) < 0.015, "{model:?}");
}

#[test]
fn sampling_error_gives_no_states_and_intervals_cover_the_probability() {
    let (coin, mut covered_count) = (build_stochastic_mealy(1, 1, |_, _| vec![(0, 0, 3), (1, 0, 7)]), 0);
    for seed in 0..40 {
        let model = learn_machine(&draw_traces(&coin, 25, seed), &Control::new()).model;
        assert_eq!(model.state_count(), 1, "seed {seed}");
        let [low, high] = model.table().cells().next().unwrap().1[0].confidence_interval().unwrap();
        assert!(high - low < 0.15);
        covered_count += usize::from((low..high).contains(&0.3));
    }
    assert!(covered_count >= 35, "{covered_count}");
}

#[test]
fn cancelling_gives_an_incomplete_model() {
    let (target, control) = (build_lossy_queue(), Control::new());
    control.cancel();
    assert_eq!(
        learn_machine(&draw_traces(&target, 50, 0), &control).report.guarantee,
        Guarantee::Incomplete(Stop::Cancelled)
    );
}
