//! Counts the outputs of an unreliable system on the transitions of its learned machine.

use dfalearn_core::automaton::{AnyMachine, Branch, BranchTable, Edge};
use dfalearn_core::message::quote;
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Model, Report, Result, StateId, Symbol};
use dfalearn_mdp::Attribution;
use rand::RngExt;

use crate::note::QueryNote;
use crate::oracle::{Counter, Flow, Interrupt};

/// Suspected transitions are repeated for this many resets and steps, or for an eighth of the cost so far.
const MIN_SAMPLING_COST: u64 = 2000;

/// The number of inputs that identify the state after a minority output.
const IDENTIFICATION_LENGTH: usize = 8;

/// A run that repeats a transition ends after this many steps.
const MAX_RUN_LENGTH: usize = 30;

/// The summary lists this many minority outputs.
const MAX_LISTED_OUTPUTS: usize = 10;

/// A system is random if a transition's own minority outputs are surely more frequent than this.
const MAX_MINORITY_PROBABILITY: f64 = 0.1;

/// The outputs of a system on each transition of a model.
pub(super) struct Observations {
    table: BranchTable,
    failed_reset_count: u64,
}

impl Observations {
    /// Attributes the logged outputs to the transitions of `model`. Those that may have a minority output of their own
    /// are first repeated. Returns `None` if the system has always given the model's output.
    pub(super) fn collect(counter: &mut Counter<'_>, model: &Model, seed: u64) -> Flow<Option<Self>> {
        let attribute = |counter: &Counter<'_>| Attribution::new(&counter.log, model, counter.output_names.names());
        let mut attribution = attribute(counter);
        if attribution.is_faultless() {
            return Ok(None);
        }
        let suspects = attribution.list_suspects();
        if !suspects.is_empty() {
            match repeat_transitions(counter, model.machine(), &suspects, &mut rng::stream(seed, 2)) {
                Ok(()) | Err(Interrupt::Stopped(_)) => attribution = attribute(counter),
                Err(interrupt) => return Err(interrupt),
            }
        }
        Ok(Some(Observations { table: attribution.to_table()?, failed_reset_count: attribution.failed_reset_count }))
    }

    /// Lists the branches that differ from the output of `model`.
    fn list_minorities<'s>(&'s self, model: &'s Model) -> impl Iterator<Item = (Edge, &'s Branch)> {
        let branches = self.table.cells().flat_map(|(edge, cell)| cell.iter().map(move |branch| (edge, branch)));
        branches.filter(move |(edge, branch)| {
            let usual = model.machine().output_name(model.machine().step(edge.source, edge.symbol).1);
            usual != Some(self.table.output_alphabet().name(branch.output))
        })
    }

    /// Returns true if a minority output is too frequent for `model` to describe the system.
    pub(super) fn is_random(&self, model: &Model) -> bool {
        let is_frequent =
            |branch: &Branch| branch.confidence_interval().is_some_and(|[low, _]| low > MAX_MINORITY_PROBABILITY);
        self.list_minorities(model).any(|(_, branch)| !branch.is_noise && is_frequent(branch))
    }

    /// Adds the noise and the minority outputs to `report`, and returns `model` with these observations.
    pub(super) fn attach(self, model: Model, report: &mut Report) -> Result<Model> {
        let (noise, mut own): (Vec<_>, Vec<_>) = self.list_minorities(&model).partition(|(_, branch)| branch.is_noise);
        let step_count: u64 = self.table.cells().flat_map(|(_, cell)| cell).map(|branch| branch.count).sum();
        let fault_count: u64 = noise.iter().map(|(_, branch)| branch.count).sum();
        (report.noise_rate, report.minority_outputs) =
            (Some(fault_count as f64 / step_count as f64), Some(own.len() as u64));
        report.notes.extend((fault_count > 0).then(|| QueryNote::EvenNoise { fault_count, step_count }.into()));
        let count = self.failed_reset_count;
        report.notes.extend((count > 0).then(|| QueryNote::FailedResets { count }.into()));
        own.sort_by_key(|(_, branch)| std::cmp::Reverse(branch.count));
        let format_line = |&(edge, branch): &(Edge, &Branch)| {
            let (input, output) =
                (model.alphabet().name(edge.symbol), self.table.output_alphabet().name(branch.output));
            let target =
                branch.target.map_or("an unknown state".to_owned(), |target| format!("state {}", target.index()));
            let (source, total) = (edge.source.index(), branch.total_count().unwrap_or(0));
            format!(
                "\n  state {source}: {input} → {} in {} of {total} steps, then {target}",
                quote(output),
                branch.count
            )
        };
        let lines = String::from_iter(own.iter().take(MAX_LISTED_OUTPUTS).map(format_line));
        report
            .notes
            .extend((!own.is_empty()).then(|| QueryNote::MinorityOutputs { count: own.len() as u64, lines }.into()));
        Ok(match model {
            Model::Moore(moore) => moore.with_observations(self.table)?.into(),
            Model::Mealy(mealy) => mealy.with_observations(self.table)?.into(),
            other => other,
        })
    }
}

/// Takes each of `edges` in turn, and identifies the state after any output that `machine` does not predict.
fn repeat_transitions(counter: &mut Counter<'_>, machine: &dyn AnyMachine, edges: &[Edge], rng: &mut Rng) -> Flow<()> {
    let end_cost = counter.step_count() + MIN_SAMPLING_COST.max(counter.step_count() / 8);
    let paths = machine.table().shortest_paths(StateId::INITIAL);
    for &edge in edges.iter().cycle() {
        if counter.step_count() >= end_cost {
            break;
        }
        let is_loop = machine.table().next(edge.source, edge.symbol) == edge.source;
        let (prefix, mut state) = (paths.word(edge.source), StateId::INITIAL);
        let repeats = std::iter::repeat_n(edge.symbol, if is_loop { MAX_RUN_LENGTH } else { 1 });
        counter.send(None)?;
        for input in prefix.iter().copied().chain(repeats) {
            let (output, (target, expected)) = (counter.send(Some(input))?, machine.step(state, input));
            if counter.output_name(output) != machine.output_name(expected) {
                identify_state(counter, machine, rng)?;
                break;
            }
            state = target;
        }
    }
    Ok(())
}

/// Sends the inputs that best tell apart the states of `machine` which fit the outputs since this call.
fn identify_state(counter: &mut Counter<'_>, machine: &dyn AnyMachine, rng: &mut Rng) -> Flow<()> {
    let mut candidates = Vec::from_iter(machine.table().states());
    for _ in 0..IDENTIFICATION_LENGTH {
        // The pairs of candidates that an input merges for good, and then those that it leaves undistinguished.
        let mut count_pairs = |input: Symbol| {
            let mut steps = Vec::from_iter(
                candidates.iter().map(|&state| machine.step(state, input)).map(|(target, output)| (output, target)),
            );
            steps.sort_unstable();
            let merged: usize = steps.chunk_by(|left, right| left == right).map(|group| group.len().pow(2)).sum();
            let alike: usize = steps.chunk_by(|left, right| left.0 == right.0).map(|group| group.len().pow(2)).sum();
            (merged + alike, rng.random::<u32>())
        };
        let input =
            machine.alphabet().symbols().min_by_key(|&input| count_pairs(input)).expect("an input was just sent");
        let output = counter.send(Some(input))?;
        let steps = candidates.iter().map(|&state| machine.step(state, input));
        let fitting = steps.filter(|&(_, expected)| machine.output_name(expected) == counter.output_name(output));
        candidates = fitting.map(|(target, _)| target).collect();
        candidates.sort_unstable();
        candidates.dedup();
    }
    Ok(())
}
