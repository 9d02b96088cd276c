//! Formulas of temporal logic, against their definition on every short lasso.

use std::assert_matches;
use std::collections::HashSet;

use dfalearn_core::automaton::{Formula, Property, Rule, RuleError, RunGraph, Violation};
use dfalearn_core::{Alphabet, Control, Mealy, Model, Moore, Result, StateId, Symbol, generate, rng};
use dfalearn_testing::{assert_refused, words_up_to};
use rand::RngExt;

/// The brute force tries lassos of up to this many steps.
const MAX_LENGTH: usize = 5;

/// A formula as a tree, whose leaves are the input `a` and the output `y`.
#[derive(Clone)]
struct Tree(&'static str, Vec<Tree>);

/// Whether a step has the input `a`, and whether it has the output `y`.
type Step = [bool; 2];

impl Tree {
    fn format(&self) -> String {
        match &self.1[..] {
            [] => format!("{:?}", self.0),
            [operand] => format!("{} {}", self.0, operand.format()),
            operands => format!("({} {} {})", operands[0].format(), self.0, operands[1].format()),
        }
    }

    /// Evaluates the formula at `index` of the run that returns to `loop_start` after the last of `steps`.
    fn evaluate(&self, steps: &[Step], loop_start: usize, index: usize) -> bool {
        let get_next = |index: usize| if index + 1 == steps.len() { loop_start } else { index + 1 };
        let mut future = std::iter::successors(Some(index), |&index| Some(get_next(index))).take(steps.len());
        let holds = |operand: usize, index| self.1[operand].evaluate(steps, loop_start, index);
        match self.0 {
            "a" => steps[index][0],
            "y" => steps[index][1],
            "!" => !holds(0, index),
            "&" => holds(0, index) && holds(1, index),
            "|" => holds(0, index) || holds(1, index),
            "->" => !holds(0, index) || holds(1, index),
            "<->" => holds(0, index) == holds(1, index),
            "X" => holds(0, get_next(index)),
            "F" => future.any(|index| holds(0, index)),
            "G" => future.all(|index| holds(0, index)),
            _ => future.find(|&i| holds(1, i) || !holds(0, i)).map_or(self.0 == "W", |index| holds(1, index)),
        }
    }
}

/// Returns the formulas with each number of operators up to `max_size`.
fn list_formulas(max_size: usize) -> Vec<Vec<Tree>> {
    let mut by_size = vec![vec![Tree("a", vec![]), Tree("y", vec![])]];
    for size in 0..max_size {
        let mut trees = Vec::new();
        for operand in &by_size[size] {
            trees.extend(["!", "X", "F", "G"].map(|operator| Tree(operator, vec![operand.clone()])));
        }
        for (left, left_size) in (0..=size).flat_map(|n| by_size[n].iter().map(move |left| (left, n))) {
            for right in &by_size[size - left_size] {
                trees.extend(
                    ["&", "|", "->", "<->", "U", "W"].map(|name| Tree(name, vec![left.clone(), right.clone()])),
                );
            }
        }
        by_size.push(trees);
    }
    by_size
}

/// Returns the machine whose targets and outputs are the digits of `code`.
fn decode_machine(state_count: usize, code: usize) -> Mealy {
    let (inputs, outputs) = (Alphabet::new(["a", "b"]).unwrap(), Alphabet::new(["x", "y"]).unwrap());
    let get_digit = |state, input| code / (2 * state_count).pow((2 * state + input) as u32) % (2 * state_count);
    Mealy::from_steps(inputs, outputs, state_count, |q, a| (get_digit(q, a) / 2, get_digit(q, a) % 2)).unwrap()
}

fn trace_word(machine: &Mealy, word: &[Symbol]) -> Vec<Step> {
    let outputs = machine.outputs_on(word.iter().copied());
    word.iter().zip(outputs).map(|(input, output)| [input.index() == 0, output == Some(Symbol::new(1))]).collect()
}

fn find_violation(model: &Model, formula: &str) -> Result<Option<Violation>> {
    formula.parse::<Formula>()?.find_violation(&RunGraph::new(model)?, &Control::new())
}

fn compare_with_brute_force(machine: &Mealy, tree: &Tree) {
    let get_state = |word: &[Symbol]| machine.table().run(StateId::INITIAL, word);
    let lassos = Vec::from_iter(words_up_to(2, MAX_LENGTH).flat_map(|word| {
        let starts = Vec::from_iter((0..word.len()).filter(|&start| get_state(&word[..start]) == get_state(&word)));
        starts.into_iter().map(move |start| (word.clone(), start))
    }));
    let is_violation = |word: &[Symbol], start| !tree.evaluate(&trace_word(machine, word), start, 0);
    let shortest = lassos.iter().find(|(word, start)| is_violation(word, *start)).map(|(word, _)| word.len());
    let (text, context) = (tree.format(), || format!("{} on {machine:?}", tree.format()));
    let violation = match find_violation(&machine.clone().into(), &text) {
        Err(error) if matches!(error.downcast_ref(), Some(RuleError::Tautology)) => None,
        result => result.unwrap(),
    };
    match violation {
        None => assert_eq!(shortest, None, "{}", context()),
        Some(Violation { inputs, loop_length: 0, .. }) => {
            // Every continuation of a finite witness is a violation.
            let mut state = get_state(&inputs);
            for input in machine.alphabet().symbols() {
                let (mut word, mut visited) = (inputs.clone(), Vec::new());
                while !visited.contains(&state) {
                    visited.push(state);
                    word.push(input);
                    state = machine.table().next(state, input);
                }
                let start = inputs.len() + visited.iter().position(|&earlier| earlier == state).unwrap();
                assert!(is_violation(&word, start), "{}", context());
                state = visited[0];
            }
            let mut extensions = lassos.iter().filter(|(word, _)| word.starts_with(&inputs));
            assert!(extensions.all(|(word, start)| is_violation(word, *start)), "{}", context());
        }
        Some(Violation { inputs, loop_length, .. }) => {
            let start = inputs.len() - loop_length;
            assert!(get_state(&inputs[..start]) == get_state(&inputs) && is_violation(&inputs, start), "{}", context());
            assert_eq!(shortest, Some(inputs.len()).filter(|&length| length <= MAX_LENGTH), "{}", context());
        }
    }
}

#[test]
fn random_formulas_agree_with_brute_force() {
    let (formulas, rng) = (list_formulas(3).concat(), &mut rng::seeded(0));
    for _ in 0..60 {
        let operands = Vec::from_iter((0..2).map(|_| formulas[rng.random_range(0..formulas.len())].clone()));
        let tree = Tree(["U", "W", "|", "&"][rng.random_range(0..4)], operands);
        compare_with_brute_force(&decode_machine(3, rng.random_range(0..6usize.pow(6))), &tree);
    }
}

/// Compares each formula of up to `operator_count` operators on each behaviour that needs at most `state_count` states.
fn compare_all(operator_count: usize, state_count: usize) {
    let machines = (0..(2 * state_count).pow(2 * state_count as u32)).map(|code| decode_machine(state_count, code));
    let mut seen = HashSet::new();
    for machine in machines.map(|machine| machine.minimize()) {
        if seen.insert((machine.table().clone(), machine.outputs().to_vec())) {
            list_formulas(operator_count).iter().flatten().for_each(|tree| compare_with_brute_force(&machine, tree));
        }
    }
}

#[test]
fn every_formula_of_one_operator_agrees_on_every_machine_of_two_states() {
    compare_all(1, 2);
}

#[test]
fn every_formula_of_two_operators_agrees_on_every_machine_of_one_state() {
    compare_all(2, 1);
}

#[test]
fn a_pattern_for_one_step_is_a_case_of_a_formula() {
    let (inputs, outputs) = (Alphabet::new(["a", "b"]).unwrap(), Alphabet::new(["x", "y"]).unwrap());
    for (seed, kind) in (0..8).zip(["mealy", "moore"].into_iter().cycle()) {
        let model =
            generate::random_model(kind.parse().unwrap(), &inputs, &outputs, 6, &mut rng::seeded(seed)).unwrap();
        let rule = Rule { never: "a/y".to_owned(), before: Some("b/x".to_owned()) };
        let expected = rule.witness(&model, &Control::new()).unwrap().map(|word| word.len());
        assert_eq!(find_violation(&model, r#"!"a/y" W "b/x""#).unwrap().map(|found| found.inputs.len()), expected);
    }
}

#[test]
fn the_first_step_of_a_moore_machine_is_its_initial_output() {
    let (inputs, outputs) = (Alphabet::new(["tick"]).unwrap(), Alphabet::new(["off", "lit"]).unwrap());
    let (targets, names) = ([1, 0].map(|state| Some(StateId::new(state))), [0, 1].map(|i| Some(Symbol::new(i))));
    let model = Moore::partial(inputs, outputs, 2, &targets, names.into()).unwrap().into();
    assert_eq!(find_violation(&model, r#""off" & X "tick/lit" & G F "off""#).unwrap(), None);
    let violation = find_violation(&model, r#"F G "lit""#).unwrap().unwrap();
    assert_eq!((violation.outputs.join(" "), violation.loop_length), ("off lit off".to_owned(), 2));
}

#[test]
fn an_added_edge_is_part_of_the_runs() {
    let model = decode_machine(2, 0b11_11_00_00).into();
    let (mut graph, control) = (RunGraph::new(&model).unwrap(), Control::new());
    let rule = Rule { never: "y".to_owned(), before: None };
    let properties: [&dyn Property; 2] = [&rule, &r#"G !"y""#.parse::<Formula>().unwrap()];
    assert!(properties.iter().all(|property| property.find_violation(&graph, &control).unwrap().is_none()));
    graph.add_edge(StateId::INITIAL, Symbol::new(1), "bypass", StateId::new(1));
    for property in properties {
        assert_eq!(property.find_violation(&graph, &control).unwrap().unwrap().outputs, ["bypass", "y"]);
    }
}

#[test]
fn operators_have_the_usual_precedence() {
    let model = decode_machine(1, 0).into();
    for (formula, holds) in [
        (r#""x" | "x" & "y""#, true),
        (r#""y" -> "x" -> "a/y""#, true),
        (r#"!"x" U "x""#, true),
        (r#""y" & "y" U "x""#, false),
        (r#"GF"x" && !false"#, true),
        (r#"G "x|\"""#, true),
    ] {
        assert_eq!(find_violation(&model, formula).unwrap().is_none(), holds, "{formula}");
    }
}

#[test]
fn invalid_vacuous_and_huge_formulas_are_refused() {
    let model = decode_machine(1, 0).into();
    let get_error = |formula| find_violation(&model, formula).unwrap_err().downcast_ref::<RuleError>().unwrap().clone();
    for formula in ["", "G", "a", "\"a", "(\"a\"", "\"a\")", "\"a\" \"b\"", "\"a\" U", "& \"a\"", "()", "\"a\" é"] {
        assert_matches!(get_error(formula), RuleError::InvalidFormula { .. }, "{formula}");
    }
    assert_matches!(get_error(r#"G !"a/x b/x""#), RuleError::UnmatchableStep { .. });
    assert_matches!(get_error(r#"G !"a/X""#), RuleError::MisspeltName { .. });
    assert_matches!(get_error(r#"G("a" -> F "a")"#), RuleError::Tautology);
    assert_refused(find_violation(&model, &format!("{}\"a\"", "X".repeat(13))), "temporal operators");
    assert_refused(find_violation(&model, &"(".repeat(20_000)), "bytes in a formula");
    assert!(find_violation(&model, &format!("{}\"x\"{}", "(!".repeat(3000), ")".repeat(3000))).unwrap().is_none());
}
