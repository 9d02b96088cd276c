//! The highest probability of an output.

use dfalearn_core::automaton::{Branch, BranchTable, Edge};
use dfalearn_core::{Control, Model, StateId, StochasticMealy, Symbol, rng};
use dfalearn_mdp::Reachability;
use dfalearn_testing::stochastic::build_stochastic_mealy;
use dfalearn_testing::{alphabet, assert_refused};
use rand::RngExt;

/// Expands the tree of all runs. `choose_inputs(step, state)` lists the inputs that are allowed.
fn search_runs(
    machine: &StochasticMealy,
    step: usize,
    source: StateId,
    choose_inputs: &dyn Fn(usize, usize) -> Vec<usize>,
) -> f64 {
    let compute_value = |input| {
        let values = machine.table().branches(Edge { source, symbol: Symbol::new(input) }).iter().map(|branch| {
            let is_goal = branch.output.index() == 3;
            branch.probability
                * if is_goal { 1.0 } else { search_runs(machine, step + 1, branch.target.unwrap(), choose_inputs) }
        });
        values.sum()
    };
    if step == 5 { 0.0 } else { choose_inputs(step, source.index()).into_iter().map(compute_value).fold(0.0, f64::max) }
}

#[test]
fn the_probability_is_that_of_exhaustive_search_and_the_strategy_achieves_it() {
    for seed in 0..30 {
        let mut rng = rng::seeded(seed);
        let machine = build_stochastic_mealy(5, 2, |state, _| {
            [0, if state > 2 { 3 } else { 1 }]
                .map(|output| (output, rng.random_range(0..5), rng.random_range(1..9)))
                .to_vec()
        });
        let found = Reachability::compute(&machine.clone().into(), "3", 5, &Control::new()).unwrap();
        let best = search_runs(&machine, 0, StateId::INITIAL, &|_, _| vec![0, 1]);
        let achieved =
            search_runs(&machine, 0, StateId::INITIAL, &|step, state| Vec::from_iter(found.strategy[step][state]));
        assert!(
            [found.probability, found.upper_bound, achieved].iter().all(|value| (value - best).abs() < 1e-12),
            "seed {seed}"
        );
        assert_eq!(found.outputs.last().map(String::as_str), (best > 0.0).then_some("3"));
        assert!(machine.compute_probability(found.inputs.iter().zip(&found.outputs)) > 0.0);
    }
}

#[test]
fn a_bound_is_not_met_by_what_is_unknown() {
    let cell =
        vec![Branch::counted(Symbol::new(0), None, 3), Branch::counted(Symbol::new(1), Some(StateId::INITIAL), 1)];
    let model: Model =
        StochasticMealy::new(alphabet(1), BranchTable::new(alphabet(2), 1, 1, vec![cell]).unwrap()).unwrap().into();
    let check_bound = |bound| Reachability::compute(&model, "1", 2, &Control::new())?.with_bound(Some(bound), false);
    assert!(!check_bound(0.2).unwrap().passed && check_bound(1.0).unwrap().passed);
    assert_refused(check_bound(0.5), "nothing was shown");
    assert_refused(check_bound(f64::NAN), "no probability");
    assert_refused(Reachability::compute(&model, "2", 2, &Control::new()), r#"no output "2""#);
    assert_refused(Reachability::compute(&model, "1", usize::MAX, &Control::new()), "steps times states");
}
