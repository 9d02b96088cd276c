//! Boolean files and their diagrams, against an independent BDD library.

use std::collections::{HashMap, HashSet};

use biodivine_lib_bdd::{Bdd, BddVariableSet};
use dfalearn_active::Algorithm;
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Control, Guarantee, Learned, Result};
use dfalearn_io::Input;
use dfalearn_obdd::circuit::parse_circuit;
use dfalearn_obdd::{Backend, Diagram, Learner, write_diagram, write_diagrams};
use rand::RngExt;
use rand::seq::SliceRandom;

use dfalearn_testing::assert_refused;

pub fn learn(name: &str, bytes: impl AsRef<[u8]>, learner: &Learner) -> Result<Learned<Diagram>> {
    learner.learn(&parse_circuit(Input::new(name, bytes.as_ref()))?, &Control::new())
}

/// The library's variables, one for each input, in a random order.
struct Peer {
    set: BddVariableSet,
    inputs: Vec<Bdd>,
    learner: Learner,
}

impl Peer {
    fn new(inputs: usize, rng: &mut Rng) -> Self {
        let mut order: Vec<usize> = (0..inputs).collect();
        order.shuffle(rng);
        let algorithm = if rng.random() { Algorithm::Auto } else { Algorithm::LeveledRedirect };
        Self::with(Learner { algorithm, order: Some(order), ..Learner::default() })
    }

    fn with(learner: Learner) -> Self {
        let order = learner.order.as_ref().unwrap();
        let set = BddVariableSet::new_anonymous(order.len() as u16);
        let level = |input| order.iter().position(|&other| other == input).unwrap();
        let inputs = (0..order.len()).map(|input| set.mk_var(set.variables()[level(input)])).collect();
        Peer { set, inputs, learner }
    }

    fn signed(&self, input: usize, positive: bool) -> Bdd {
        if positive { self.inputs[input].clone() } else { self.inputs[input].not() }
    }

    /// The function of a learned diagram, having checked its OBDD's size and its number of models.
    fn build_checked_bdd(&self, diagram: &Diagram) -> Bdd {
        let leveled = &diagram.leveled;
        let constant = |value| if value { self.set.mk_true() } else { self.set.mk_false() };
        let mut functions: HashMap<_, _> =
            leveled.level(leveled.length()).map(|state| (state, constant(leveled.is_accepting(state)))).collect();
        for (level, &input) in diagram.order.iter().enumerate().rev() {
            for state in leveled.level(level) {
                let [low, high] = [0, 1].map(|bit| &functions[&leveled.row(state)[bit]]);
                functions.insert(state, Bdd::if_then_else(&self.inputs[input], high, low));
            }
        }
        let function = functions.remove(&dfalearn_core::StateId::INITIAL).unwrap();
        // The library keeps the false terminal even where nothing leads to it.
        assert_eq!(diagram.obdd.node_count(), function.size() - usize::from(function.is_true()));
        assert_eq!(leveled.count_words().to_string(), function.exact_cardinality().to_string());
        function
    }

    /// What the SAT teacher taught, having checked that the others teach the same with as many queries.
    fn confirm(&self, name: &str, bytes: impl AsRef<[u8]>, expected: &Bdd) -> Learned<Diagram> {
        let [learned, others @ ..] = [Backend::Sat, Backend::Bdd, Backend::Auto]
            .map(|backend| learn(name, &bytes, &Learner { backend, ..self.learner.clone() }).unwrap());
        assert!(self.build_checked_bdd(&learned.model).xor(expected).is_false());
        assert_eq!(learned.report.guarantee, Guarantee::Equivalent);
        assert_eq!([&learned, &others[0]].map(|run| run.report.to_json()["backend"].clone()), ["sat", "bdd"]);
        others.iter().for_each(|other| assert_same(other, &learned));
        learned
    }

    /// The function of each output of a netlist.
    fn blif(&self, text: &str) -> Vec<Bdd> {
        let commands: Vec<Vec<Vec<&str>>> = text
            .split('.')
            .skip(1)
            .map(|command| command.lines().map(|line| line.split(' ').collect()).collect())
            .collect();
        let mut signals: HashMap<&str, Bdd> = commands[1][0][1..].iter().copied().zip(self.inputs.clone()).collect();
        assert_eq!(signals.len(), self.inputs.len());
        for command in commands.iter().filter(|command| command[0][0] == "names") {
            let (name, operands) = command[0][1..].split_last().unwrap();
            let cube = |row: &Vec<&str>| {
                operands.iter().zip(row[0].chars()).fold(self.set.mk_true(), |cube, (operand, cell)| match cell {
                    '1' => cube.and(&signals[operand]),
                    '0' => cube.and_not(&signals[operand]),
                    _ => cube,
                })
            };
            let function = command[1..].iter().fold(self.set.mk_false(), |cover, row| cover.or(&cube(row)));
            assert!(signals.insert(name, function).is_none(), "{name} is defined twice");
        }
        commands[2][0][1..].iter().map(|output| signals[output].clone()).collect()
    }
}

pub fn assert_same(left: &Learned<Diagram>, right: &Learned<Diagram>) {
    assert_eq!((&left.model.leveled, &left.model.obdd), (&right.model.leveled, &right.model.obdd));
    assert!(left.report.counts().eq(right.report.counts()), "{:?} {:?}", left.report, right.report);
}

/// A circuit under construction, with the function of each literal.
struct Gates {
    inputs: usize,
    functions: Vec<Bdd>,
    gates: Vec<[usize; 3]>,
}

impl Gates {
    fn new(peer: &Peer) -> Self {
        let nodes = [peer.set.mk_false()].into_iter().chain(peer.inputs.iter().cloned());
        Gates {
            inputs: peer.inputs.len(),
            functions: nodes.flat_map(|f| [f.clone(), f.not()]).collect(),
            gates: Vec::new(),
        }
    }

    fn and(&mut self, left: usize, right: usize) -> usize {
        let (literal, function) = (self.functions.len(), self.functions[left].and(&self.functions[right]));
        self.functions.extend([function.clone(), function.not()]);
        self.gates.push([literal, left.max(right), left.min(right)]);
        literal
    }

    fn xor(&mut self, left: usize, right: usize) -> usize {
        let both = self.and(left, right);
        // Circuits encode it in both of these ways.
        if self.gates.len().is_multiple_of(3) {
            let [only_left, only_right] = [left, right].map(|operand| self.and(operand, both ^ 1));
            return self.and(only_left ^ 1, only_right ^ 1) ^ 1;
        }
        let both_false = self.and(left ^ 1, right ^ 1);
        self.and(both ^ 1, both_false ^ 1)
    }

    /// An inner product summed from both ends. The sums cancel, but it takes the solver to see that.
    fn hidden_zero(&mut self, inputs: std::ops::Range<usize>) -> usize {
        let half = inputs.len() / 2;
        let terms: Vec<usize> =
            inputs.take(half).map(|input| self.and(2 * input + 2, 2 * (input + half) + 2)).collect();
        let up = terms.iter().fold(0, |sum, &term| self.xor(sum, term));
        let reversed_sum = terms.iter().rev().fold(0, |sum, &term| self.xor(sum, term));
        self.xor(up, reversed_sum)
    }

    fn header(&self, kind: &str) -> String {
        format!("{kind} {} {} 0 1 {}\n", self.inputs + self.gates.len(), self.inputs, self.gates.len())
    }

    /// With its gates in a random order.
    fn text(&self, output: usize, rng: &mut Rng) -> String {
        let mut gates: Vec<String> =
            self.gates.iter().map(|[gate, left, right]| format!("{gate} {left} {right}\n")).collect();
        gates.shuffle(rng);
        let inputs: String = (1..=self.inputs).map(|input| format!("{}\n", 2 * input)).collect();
        format!("{}{inputs}{output}\n{}", self.header("aag"), gates.concat())
    }

    fn binary(&self, output: usize) -> Vec<u8> {
        let mut bytes = format!("{}{output}\n", self.header("aig")).into_bytes();
        for mut distance in self.gates.iter().flat_map(|&[gate, left, right]| [gate - left, left - right]) {
            while distance >= 128 {
                bytes.push(distance as u8 | 128);
                distance /= 128;
            }
            bytes.push(distance as u8);
        }
        bytes
    }
}

#[test]
fn random_circuits_in_both_encodings() {
    let mut solver_calls = 0;
    for seed in 0..80 {
        let mut rng = rng::seeded(seed);
        let peer = Peer::new(rng.random_range(0..19), &mut rng);
        let mut circuit = Gates::new(&peer);
        let mut output = 1;
        for _ in 0..rng.random_range(0..40) {
            let [left, right] = [(); 2].map(|()| rng.random_range(0..circuit.functions.len()));
            let term = circuit.and(left, right);
            output = if rng.random_bool(0.8) { circuit.xor(output, term) } else { circuit.and(output, term ^ 1) ^ 1 };
        }
        // Few true rows, so that sampling does not find the differences.
        for input in (1..=circuit.inputs).filter(|_| seed % 2 == 0 && rng.random_bool(0.6)) {
            output = circuit.and(output, 2 * input + input % 2);
        }
        let zero = circuit.hidden_zero(0..circuit.inputs);
        let output = circuit.xor(output, zero);
        peer.confirm("-", circuit.text(output, &mut rng), &circuit.functions[output]);
        let learned = peer.confirm("-", circuit.binary(output), &circuit.functions[output]);
        solver_calls += learned.report.diagram.as_ref().unwrap().solver_calls;
    }
    assert!(solver_calls > 100, "{solver_calls}");
}

#[test]
fn one_row_in_two_to_the_sixty_four() {
    let mut rng = rng::seeded(1);
    let peer = Peer::with(Learner { order: Some((0..64).collect()), ..Learner::default() });
    let mut circuit = Gates::new(&peer);
    let needle = (1..=64).fold(1, |all, input| circuit.and(all, 2 * input + rng.random_range(0..2)));
    let zero = circuit.hidden_zero(40..56);
    let output = circuit.xor(zero, needle);
    let learned = peer.confirm("needle.aig", circuit.binary(output), &circuit.functions[output]);
    assert_eq!(learned.model.leveled.count_words(), 1u32.into());
    assert!(learned.report.to_json()["solver_calls"].as_u64() > Some(10));
}

#[test]
fn the_solver_proves_an_equivalence_that_search_cannot() {
    let peer = Peer::with(Learner { order: Some((0..48).collect()), ..Learner::default() });
    let mut circuit = Gates::new(&peer);
    let zero = circuit.hidden_zero(0..16);
    // With this many gates, a solver is replaced after each question.
    let padding_gates = (0..801).fold(0, |sum, step| circuit.xor(sum, 2 * (41 + step % 8)));
    let zero = circuit.and(zero, padding_gates);
    let output = (17..=48).fold(zero, |sum, input| circuit.xor(sum, 2 * input));
    let report = peer.confirm("parity.aig", circuit.binary(output), &circuit.functions[output]).report;
    assert!((1..40).contains(&report.to_json()["solver_calls"].as_u64().unwrap()), "{report:?}");
    assert_eq!(report.equivalence_queries, report.counterexamples.map(|count| count + 1));
    assert!(report.counterexamples > Some(30));
}

#[test]
fn random_formulas() {
    for seed in 0..80 {
        let mut rng = rng::seeded(seed);
        let variables = rng.random_range(1..17);
        let peer = Peer::new(variables, &mut rng);
        let clauses = rng.random_range(0..4 * variables);
        let (mut text, mut expected) = (format!("c seed {seed}\np cnf {variables} {clauses}\n"), peer.set.mk_true());
        for _ in 0..clauses {
            let mut clause = peer.set.mk_false();
            for _ in 0..3 {
                let (variable, positive) = (rng.random_range(0..variables), rng.random());
                text += &format!(
                    "{}{}{}",
                    if positive { "" } else { "-" },
                    variable + 1,
                    [" ", "\n"][rng.random_range(0..2)]
                );
                clause = clause.or(&peer.signed(variable, positive));
            }
            text += "0\n";
            expected = expected.and(&clause);
        }
        peer.confirm("-", text + "%\n0\n", &expected);
    }
}

#[test]
fn random_tables_of_every_type() {
    let (mut conflicts, mut guided_gains, mut adaptive_gains) = (0, 0, 0);
    for (seed, kind) in (0..600).zip(["f", "fd", "fr", "fdr", "r", "dr"].into_iter().cycle()) {
        let mut rng = rng::seeded(seed);
        let inputs = rng.random_range(1..10);
        let mut peer = Peer::new(inputs, &mut rng);
        peer.learner.output = 1;
        let mut text = format!(".i {inputs}\n.o 2\n.type {kind}\n");
        let mut sets = [(); 4].map(|()| peer.set.mk_false());
        for _ in 0..rng.random_range(0..3 * inputs) {
            let mut cube = peer.set.mk_true();
            for input in 0..inputs {
                let cell = [0, 1, 0, 1, 2][rng.random_range(0..5)];
                text.push(['0', '1', '-'][cell]);
                cube = if cell == 2 { cube } else { cube.and(&peer.signed(input, cell == 1)) };
            }
            let mark = rng.random_range(0..4);
            text += &format!(" 1{}\n", ['0', '1', '-', '~'][mark]);
            sets[mark] = sets[mark].or(&cube);
        }
        let [off, on, free, _] = sets;
        let on = match kind {
            "r" => off.not(),
            "dr" => off.or(&free).not(),
            _ => on,
        };
        let upper_bound = match kind {
            "f" => on.clone(),
            "fd" => on.or(&free),
            _ => off.not(),
        };
        let outcome = learn("table.pla", &text, &peer.learner);
        if !on.imp(&upper_bound).is_true() {
            assert!(outcome.unwrap_err().to_string().contains("both on"));
            conflicts += 1;
        } else if on.xor(&upper_bound).is_false() {
            peer.confirm("table.pla", &text, &on);
        } else {
            let Learned { model, report } = outcome.unwrap();
            let function = peer.build_checked_bdd(&model);
            assert!(on.imp(&function).and(&function.imp(&upper_bound)).is_true(), "{text}");
            assert_eq!(report.guarantee, Guarantee::Consistent);
            let size = |name: &str, key: &str| report.to_json()["completions"][name][key].as_u64().unwrap() as usize;
            assert_eq!(size("filled_with_0", "obdd_nodes"), on.size() - usize::from(on.is_true()));
            let [zeros, ones] = ["filled_with_0", "filled_with_1"].map(|name| size(name, "states"));
            assert!(model.leveled.state_count() <= zeros.min(ones));
            guided_gains += usize::from(size("guided_by_0", "states") < zeros);
            adaptive_gains += usize::from(size("adaptive", "states") < zeros.min(ones));
        }
    }
    assert!(conflicts > 10 && guided_gains > 5 && adaptive_gains > 5, "{conflicts} {guided_gains} {adaptive_gains}");
}

#[test]
fn blif_is_the_function_whatever_its_names() {
    let peer = Peer::with(Learner { order: Some(vec![2, 0, 1]), ..Learner::default() });
    let circuit = "aag 5 3 0 1 2\n2\n4\n6\n11\n8 2 5\n10 9 7\ni0 a b\ni1 a#b\ni2 obdd2\no0 obdd2\n";
    let expected = peer.inputs[0].and_not(&peer.inputs[1]).or(&peer.inputs[2]);
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("out.blif");
    write_diagram(&path, &peer.confirm("-", circuit, &expected)).unwrap();

    assert!(peer.blif(&std::fs::read_to_string(path).unwrap())[0].xor(&expected).is_false());
}

#[test]
fn all_outputs_are_learned_as_each_is_alone() {
    let (directory, mut backends) = (tempfile::tempdir().unwrap(), HashSet::new());
    for seed in 0..30 {
        let mut rng = rng::seeded(seed);
        let peer = Peer::new(rng.random_range(1..13), &mut rng);
        let mut circuit = Gates::new(&peer);
        for _ in 0..60 {
            let [left, right] = [(); 2].map(|()| rng.random_range(0..circuit.functions.len()));
            let _ = if rng.random() { circuit.and(left, right) } else { circuit.xor(left, right) };
        }
        let roots: Vec<usize> = (0..8).map(|_| rng.random_range(0..circuit.functions.len())).collect();
        let lines = Vec::from_iter(roots.iter().map(usize::to_string)).join("\n");
        let text =
            circuit.text(usize::MAX, &mut rng).replace(&usize::MAX.to_string(), &lines).replacen(" 0 1 ", " 0 8 ", 1);
        let parsed = parse_circuit(Input::new("-", text.as_bytes())).unwrap();
        let Learned { model: outputs, report } = peer.learner.learn_all(&parsed, &Control::new()).unwrap();
        let mut queries = 0;
        for (output, learned) in outputs.iter().enumerate() {
            let single_output_learner = Learner { output, backend: Backend::Sat, ..peer.learner.clone() };
            assert_same(learned, &single_output_learner.learn(&parsed, &Control::new()).unwrap());
            queries += learned.report.equivalence_queries.unwrap();
            backends.insert(learned.report.diagram.as_ref().unwrap().backend);
        }
        assert_eq!((report.equivalence_queries, report.counterexamples), (Some(queries), Some(queries - 8)));

        let path = directory.path().join("all.blif");
        write_diagrams(&path, &Vec::from_iter(outputs.iter().map(|output| &output.model))).unwrap();
        let saved = peer.blif(&std::fs::read_to_string(path).unwrap());
        assert_eq!(saved.len(), 8);
        assert!(saved.iter().zip(&roots).all(|(saved, &root)| saved.xor(&circuit.functions[root]).is_false()));
    }
    assert_eq!(backends.len(), 2);
}

#[test]
fn all_outputs_have_the_weakest_guarantee_and_a_limit() {
    let learn_all = |text: &str| {
        Learner::default().learn_all(&parse_circuit(Input::new("a.pla", text.as_bytes())).unwrap(), &Control::new())
    };
    assert_eq!(learn_all(".i 1\n.o 3\n1 111\n").unwrap().report.guarantee, Guarantee::Equivalent);
    assert_eq!(learn_all(".i 1\n.o 3\n1 1-1\n").unwrap().report.guarantee, Guarantee::Consistent);
    assert_refused(learn_all(".i 10000\n.o 1000\n"), "too many states in the diagrams of all outputs");

    let [first, second] = ["p cnf 1 0", "p cnf 2 0"].map(|text| learn("-", text, &Learner::default()).unwrap().model);
    let path = tempfile::tempdir().unwrap().path().join("two.blif");
    assert_refused(write_diagrams(&path, &[&first, &second]), "the same inputs");
    assert_refused(write_diagrams(&path, &[]), "one or more");
}
