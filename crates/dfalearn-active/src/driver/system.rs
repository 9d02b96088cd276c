//! The backend for a system with state.

use dfalearn_core::automaton::{Edge, EdgeOutputs, MachineRef};
use dfalearn_core::{Alphabet, Error, Guarantee, Mealy, Model, Moore, Report, Result, Stop, Symbol, Word};
use dfalearn_sul::AnyTeacher;

use super::backend::{Backend, BoxedLearner, Scope};
use crate::algorithm::Algorithm;
use crate::equivalence::{Budget, KnownTarget, SystemSubject, Tester};
use crate::error::QueryError;
use crate::learner::{Guessing, Lsharp, Refinement};
use crate::note::QueryNote;
use crate::options::Learner;
use crate::oracle::{Counter, Flow, Node, OracleStack, Timestamp, TreeStore};

/// `lsharp` compares each edge with each state. Above this many such pairs, `auto` passes its tree to `ttt`, whose
/// time is nearly linear.
const MAX_LSHARP_PAIRS: usize = 4_000_000;

/// The tree is scanned for every hypothesis until it has this many nodes, and then whenever it has grown by 5%.
const SMALL_TREE_NODES: usize = 300_000;

type Hypothesis<'h> = MachineRef<'h, EdgeOutputs>;

/// The progress of the tests of one model.
#[derive(Default)]
struct TestProgress {
    model: Option<Model>,
    started: Timestamp,
    /// The cost at which the random tests end, once they have begun.
    end_cost: Option<u64>,
    passed_count: u64,
}

pub(crate) struct SystemBackend<'a> {
    options: &'a Learner,
    fixed_model: Option<&'a Model>,
    store: TreeStore<'a>,
    tester: Tester,
    known_target: Option<KnownTarget<EdgeOutputs>>,
    /// `lsharp` is always consistent with the tree, and does not track its changed edges.
    is_lsharp: bool,
    node_count_at_last_scan: usize,
    is_scan_due: bool,
    progress: TestProgress,
}

impl SystemBackend<'_> {
    fn initial_output(&self) -> Option<&str> {
        self.store.oracle.counter().output_name(self.store.tree().output(Node::ROOT))
    }
}

impl<'a> Backend<'a> for SystemBackend<'a> {
    type Store = TreeStore<'a>;
    const DEFAULT_ALGORITHM: Algorithm = Algorithm::Lsharp;
    const TEACHER_NOUN: &'static str = "system";

    fn validate(options: &Learner, teacher: &mut dyn AnyTeacher) -> Result<()> {
        if !matches!(options.algorithm, Algorithm::Auto | Algorithm::Lsharp | Algorithm::Lstar | Algorithm::Ttt) {
            return Err(Error::input(QueryError::AlgorithmNeedsWords { algorithm: options.algorithm.name() }));
        }
        options.reject_word_options()?;
        teacher.system().map(drop).ok_or_else(|| Error::input(QueryError::NotASystem))
    }

    /// Numbers the outputs as in the machine that they will be compared with, and tests the reset.
    fn prepare(counter: &mut Counter<'_>, fixed_model: Option<&Model>) -> Result<()> {
        if let Some(reference) = fixed_model.or(counter.teacher.target_machine()) {
            let mealy = reference.machine().to_mealy();
            mealy.output_alphabet().names().iter().for_each(|name| _ = counter.output_names.intern(name));
        }
        let is_simulated = counter.teacher.is_finite();
        let (false, Some(system), Some(steps)) = (is_simulated, counter.teacher.system(), &mut counter.steps) else {
            return Ok(());
        };
        match dfalearn_sul::verify_reset(system, steps) {
            // The first query reports the limit again, and the result is then an incomplete model.
            Err(Error::Stopped(Stop::StepLimit(_))) => Ok(()),
            outcome => outcome,
        }
    }

    fn new(options: &'a Learner, fixed_model: Option<&'a Model>, oracle: OracleStack<'a>) -> Result<Self> {
        let counter = oracle.counter();
        Ok(SystemBackend {
            options,
            fixed_model,
            tester: Tester::for_system(&options.membership, &counter.alphabet)?,
            known_target: counter.teacher.target_machine().map(|model| KnownTarget::new(&model.machine().to_mealy())),
            store: TreeStore::new(oracle),
            is_lsharp: false,
            node_count_at_last_scan: 0,
            is_scan_due: true,
            progress: TestProgress::default(),
        })
    }

    fn into_oracle(self) -> OracleStack<'a> {
        self.store.oracle
    }

    fn oracle(&mut self) -> &mut OracleStack<'a> {
        &mut self.store.oracle
    }

    fn store(&mut self) -> &mut TreeStore<'a> {
        &mut self.store
    }

    fn initialize(&mut self) -> Flow<()> {
        self.store.initialize()
    }

    fn create_learner(&mut self, algorithm: Algorithm) -> Flow<BoxedLearner<'a, TreeStore<'a>>> {
        let (counter, is_tested) = (self.store.oracle.counter(), self.known_target.is_none());
        let bounds = self.options.get_bounds(counter.teacher, is_tested && !counter.teacher.is_finite(), 0);
        let (input_count, is_automatic) = (counter.alphabet.len(), self.options.algorithm == Algorithm::Auto);
        let capacity = if is_automatic { (MAX_LSHARP_PAIRS / input_count.max(1)).isqrt() } else { usize::MAX };
        self.is_lsharp = algorithm == Algorithm::Lsharp;
        Ok(match algorithm {
            Algorithm::Lsharp => Box::new(Lsharp::new(input_count, bounds, capacity, is_tested)),
            _ => Box::new(Refinement::new(algorithm, input_count, None, bounds, Guessing::Never)),
        })
    }

    fn teacher_guarantee(&self) -> Option<Guarantee> {
        self.known_target.as_ref().map(|_| Guarantee::Equivalent)
    }

    fn query_equivalence(&mut self, hypothesis: Hypothesis<'_>, changed: Option<&[Edge]>) -> Flow<Option<Word>> {
        Ok(self.known_target.as_mut().and_then(|target| match self.is_lsharp {
            true => target.find_smallest_counterexample(hypothesis),
            false => target.find_counterexample(hypothesis, changed),
        }))
    }

    fn find_inconsistency(&mut self, hypothesis: Hypothesis<'_>, scope: Scope) -> Flow<Option<Word>> {
        let (node_count, last_count) = (self.store.tree().len(), self.node_count_at_last_scan);
        let is_needed = match scope {
            _ if self.known_target.is_some() && !self.options.membership.requests_tests() => false,
            Scope::Complete => true,
            Scope::Amortized => {
                self.is_scan_due = node_count < SMALL_TREE_NODES || node_count > last_count + last_count / 20;
                self.node_count_at_last_scan = if self.is_scan_due { node_count } else { last_count };
                self.is_scan_due && !self.is_lsharp
            }
        };
        Ok(if is_needed { self.store.find_inconsistency(hypothesis) } else { None })
    }

    fn run_tests(&mut self, hypothesis: Hypothesis<'_>) -> Flow<Option<Word>> {
        let (options, is_fixed) = (&self.options.membership, self.fixed_model.is_some());
        let expected = self.fixed_model.and_then(|model| model.respond::<&str>([]).pop()?);
        if self.initial_output().zip(expected).is_some_and(|(observed, expected)| observed != expected) {
            return Ok(Some(Word::new()));
        }
        let needs_model = self.tester.has_hints()
            || options.extra_states.is_some()
            || !self.store.oracle.counter().teacher.is_finite();
        self.store.set_hypothesis(hypothesis);
        let model = (is_fixed || needs_model).then(|| self.to_model(hypothesis)).transpose()?;
        // An outvoted answer is no counterexample, so the tests of an unchanged model continue.
        if model.is_none() || model != self.progress.model {
            self.progress = TestProgress { model, started: self.store.last_change, ..TestProgress::default() };
            self.store.oracle.inner.clear_passed_tests();
        }
        let TestProgress { model, started, end_cost, passed_count } = &mut self.progress;
        let budget = Budget::default_for_system(hypothesis.table, started.cost);
        (self.store.last_change, self.store.test_budget) =
            (*started, (options.tests.is_none() && !is_fixed).then_some(budget));
        let max_steps = self.options.get_step_limit(self.store.oracle.counter().teacher);
        let mut subject = SystemSubject {
            store: &mut self.store,
            hypothesis,
            max_steps,
            is_scan_due: self.is_scan_due,
            passed_count,
        };
        let outcome = self.tester.run_all(model.as_ref(), options.extra_states, &mut subject, |tester, subject| {
            // A learner has already identified the target of every edge. A fixed model gets that as its first test.
            if is_fixed
                && options.tests.is_none()
                && let Some(word) = Tester::identify_edges(hypothesis, subject)?
            {
                return Ok(Some(word));
            }
            let end =
                *end_cost.get_or_insert(if is_fixed { subject.cost() } else { started.cost }.saturating_add(budget));
            tester.test_system(hypothesis, options.tests.map_or(Budget::UntilCost(end), Budget::Tests), subject)
        });
        self.store.test_budget = None;
        outcome
    }

    fn passed_count(&self) -> u64 {
        self.progress.passed_count
    }

    /// A fixed model must not fail on one faulty step.
    fn record_counterexample(&mut self, word: &[Symbol]) -> Flow<()> {
        let node = self.store.tree().descendant(Node::ROOT, word).filter(|_| self.fixed_model.is_some());
        node.map_or(Ok(()), |node| self.store.recheck(node))
    }

    fn verify_result(&mut self, hypothesis: Hypothesis<'_>, counterexamples: Vec<Word>) -> Flow<()> {
        self.store.oracle.inner.verify_evidence(counterexamples)?;
        if self.store.oracle.counter().teacher.is_finite() {
            return Ok(());
        }
        let model = self.to_model(hypothesis)?;
        self.store.oracle.inner.counter.verify_on_fresh_instance(&model)
    }

    /// The model is a Moore machine if the system has an output before any input, and else a Mealy machine.
    fn to_model(&self, MachineRef { table, outputs }: Hypothesis<'_>) -> Result<Model> {
        if let Some(model) = self.fixed_model {
            return Ok(model.clone());
        }
        let counter = self.store.oracle.counter();
        let (names, initial_output) = (counter.output_names.names(), self.initial_output());
        let mut is_used = Vec::from_iter(names.iter().map(|name| initial_output == Some(name)));
        outputs.iter().flatten().for_each(|output| is_used[output.index()] = true);
        let used_names = names.iter().zip(is_used).filter_map(|(name, is_used)| is_used.then_some(name));
        let output_alphabet = Alphabet::of_outputs(Alphabet::in_order(used_names))?;
        let symbols = Vec::from_iter(names.iter().map(|name| output_alphabet.symbol(name)));
        // An edge without an output is unknown.
        let targets = Vec::from_iter(table.edges().zip(outputs).map(|((_, target), output)| output.map(|_| target)));
        let outputs = outputs.iter().map(|output| symbols[(*output)?.index()]).collect();
        let mealy = Mealy::partial(counter.alphabet.clone(), output_alphabet, table.state_count(), &targets, outputs)?
            .minimize();
        let Some(initial_output) = initial_output else { return Ok(mealy.into()) };
        let moore = mealy.to_moore()?;
        let mut outputs = moore.outputs().to_vec();
        outputs[0] = moore.output_alphabet().symbol(initial_output);
        let (inputs, output_alphabet) = (moore.alphabet().clone(), moore.output_alphabet().clone());
        Ok(Moore::with_outputs(inputs, output_alphabet, moore.table().clone(), outputs)?.minimize().into())
    }

    fn add_to_report(&self, report: &mut Report) {
        self.store.oracle.inner.add_to_report(report);
        self.store.add_to_report(report);
    }

    fn assess_result(&self, _: &Model, report: &mut Report) -> Result<()> {
        match (report.guarantee, report.exact_up_to_states) {
            (Guarantee::Incomplete(Stop::StateLimit(_)), _) => report.add_note(QueryNote::SystemMayBeInfinite),
            (Guarantee::Tested { .. }, None) => report.add_note(QueryNote::SystemTestsAreNoProof),
            _ => {}
        }
        Ok(())
    }
}
