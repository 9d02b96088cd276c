//! Mealy and Moore machines, against brute force.

use std::collections::{HashMap, HashSet};

use dfalearn_core::automaton::{EdgeOutputs, Kind, StateOutputs};
use dfalearn_core::{Alphabet, Control, Dfa, Machine, Mealy, Model, ModelKind, StateId, Symbol, Word, generate, rng};

use dfalearn_testing::every_small_machine;
use dfalearn_testing::{alphabet, assert_refused, words_up_to};

/// The last output on each word, read straight off the tables.
fn collect_outputs<K: Kind>(machine: &Machine<K>, start: StateId, words: &[Word]) -> Vec<Option<K::Output>> {
    let last = |word: &Word| match word.split_last() {
        Some((last, rest)) if K::ON_EDGES => {
            Some(machine.outputs()[2 * machine.table().run(start, rest).index() + last.index()])
        }
        None if K::ON_EDGES => None,
        _ => Some(machine.outputs()[machine.table().run(start, word).index()]),
    };
    words.iter().map(last).collect()
}

/// Checks every small machine, and gives the distinct minimal ones.
pub fn list_minimal_small_machines<K: Kind<Output = Option<Symbol>>>() -> Vec<Machine<K>> {
    // Two machines of 3 states differ within 5 inputs, if at all.
    let words: Vec<Word> = words_up_to(2, 5).collect();
    let (mut by_behaviour, mut distinct) = (HashMap::new(), Vec::new());
    for machine in every_small_machine::<K>() {
        let (minimal, outputs) = (machine.minimize(), collect_outputs(&machine, StateId::INITIAL, &words));
        let index = *by_behaviour.entry(outputs.clone()).or_insert(distinct.len());
        if index == distinct.len() {
            let reached: HashSet<_> = words[..7].iter().map(|w| machine.table().run(StateId::INITIAL, w)).collect();
            let residuals: HashSet<_> = reached.iter().map(|&state| collect_outputs(&machine, state, &words)).collect();
            assert_eq!(minimal.state_count(), residuals.len());
            assert_eq!(collect_outputs(&minimal, StateId::INITIAL, &words), outputs);
            distinct.push(minimal.clone());
        }
        assert_eq!(minimal, distinct[index]);
        assert_eq!(machine.separating_word(&minimal).unwrap(), None);
    }
    distinct
}

fn assert_comparison_matches_brute_force<K: Kind<Output = Option<Symbol>>>() -> usize {
    let (machines, words) = (list_minimal_small_machines::<K>(), Vec::from_iter(words_up_to(2, 5)));
    let outputs: Vec<_> = machines.iter().map(|machine| collect_outputs(machine, StateId::INITIAL, &words)).collect();
    // Each against its neighbours, which are much like it, and against a few far ones.
    for first in 0..machines.len() {
        for second in [1, 2, 3, 64, 997].map(|step| (first + step) % machines.len()) {
            let expected = (0..words.len()).find(|&index| outputs[first][index] != outputs[second][index]);
            let witnesses = machines[first].witnesses(&machines[second], 4).unwrap();
            assert_eq!(witnesses.first(), expected.map(|index| &words[index]));
            let [left, right] =
                [first, second].map(|side| collect_outputs(&machines[side], StateId::INITIAL, &witnesses));
            assert!(left.iter().zip(right).all(|(left, right)| *left != right));
        }
    }
    machines.len()
}

#[test]
fn every_small_mealy_machine_is_minimised_and_compared_as_brute_force_says() {
    assert_comparison_matches_brute_force::<EdgeOutputs>();
}

#[test]
fn every_small_moore_machine_is_minimised_and_compared_as_brute_force_says() {
    // As many as there are languages of at most 3 states.
    assert_eq!(assert_comparison_matches_brute_force::<StateOutputs>(), 1054);
}

#[test]
fn converting_between_the_two_keeps_every_output() {
    let rng = &mut rng::seeded(1);
    for (states, kind) in (1..12).zip([ModelKind::Mealy, ModelKind::Moore].into_iter().cycle()) {
        let model = generate::random_model(kind, &alphabet(3), &alphabet(4), states, rng).unwrap();
        assert_eq!(model.state_count(), states);
        let [mealy, moore] = [ModelKind::Mealy, ModelKind::Moore].map(|kind| model.clone().into_kind(kind).unwrap());
        for word in words_up_to(3, 4) {
            let names = model.alphabet().decode(&word);
            assert_eq!(mealy.respond(&names), moore.respond(&names)[1..]);
        }
        assert_eq!(moore.into_kind(ModelKind::Mealy).unwrap(), mealy);
        assert_refused(mealy.into_kind(ModelKind::Dfa), "a DFA is needed");
    }
}

#[test]
fn what_is_unknown_is_no_state_and_differs_from_every_output() {
    let (to, to_output) = (|state| Some(StateId::new(state)), |output| Some(Symbol::new(output)));
    let (inputs, outputs) = (Alphabet::from_characters("ab").unwrap(), Alphabet::of_outputs(["", "x"]).unwrap());
    let (targets, answers) = ([None, to(1), to(0), to(1)], vec![None, to_output(0), to_output(1), to_output(1)]);
    let partial = Mealy::partial(inputs.clone(), outputs.clone(), 2, &targets, answers.clone()).unwrap().minimize();
    assert_eq!((partial.known_state_count(), partial.unknown_transitions()), (2, 1));
    assert_eq!(partial.respond(["b", "a", "a", "b"]), [Some(""), Some("x"), None, None]);
    let complete = Mealy::from_steps(inputs.clone(), outputs.clone(), 2, |state, input| (input, state)).unwrap();
    assert_eq!(partial.witnesses(&complete, 9).unwrap(), [inputs.parse("a").unwrap()]);
    assert_refused(Mealy::partial(inputs, outputs, 2, &[None, to(2), to(0), to(1)], answers), "only 2 states");
}

#[test]
fn outputs_and_inputs_are_matched_by_name() {
    let machine = |inputs, outputs, flip: usize| {
        let [inputs, outputs] = [inputs, outputs].map(|names| Alphabet::from_characters(names).unwrap());
        Mealy::from_steps(inputs, outputs, 2, |state, input| (input ^ flip, state ^ flip)).unwrap()
    };
    assert_eq!(machine("ab", "xy", 0).separating_word(&machine("ba", "yx", 1)).unwrap(), None);
    assert!(machine("ab", "xy", 0).separating_word(&machine("ab", "yx", 0)).unwrap().is_some());
}

#[test]
fn each_cause_gets_one_witness() {
    let dfa = |pattern| Model::from(Dfa::from_regex(pattern, None, &Control::new()).unwrap());
    let found = dfa(r"[0-9]+(_[0-9]+)*|inf").compare(&dfa(r"[0-9]+|0x[0-9a-f]+(\.[0-9a-f]*)?|inf(inity)?"), 9).unwrap();
    let words: Vec<String> = found.witnesses.iter().map(|witness| found.alphabet.text(&witness.word)).collect();
    assert_eq!(words, ["0_0", "0x0", "infinity"]);

    // One redirected edge makes almost every pair of states differ, and is still one cause.
    let rng = &mut rng::seeded(2);
    let target = generate::random_model(ModelKind::Mealy, &alphabet(4), &alphabet(3), 40, rng).unwrap();
    let target = Mealy::try_from(target).unwrap();
    let changed = Mealy::from_steps(alphabet(4), alphabet(3), 40, |state, input| {
        let (next, output) = target.borrowed().step(StateId::new(state), Symbol::new(input));
        let output = output.unwrap().index();
        match (state, input) {
            (39, 3) => ((next.index() + 1) % 39, output),
            (20, 1) => (next.index(), (output + 1) % 3),
            _ => (next.index(), output),
        }
    });
    assert_eq!(target.witnesses(&changed.unwrap(), 100).unwrap().len(), 2);
}

#[test]
fn two_long_counters_are_compared_without_their_product() {
    let [first, second] = [30_000, 30_001].map(|modulus| generate::counter(modulus).unwrap());
    assert_eq!(first.witnesses(&second, 5).unwrap()[0].len(), 30_000);
}
