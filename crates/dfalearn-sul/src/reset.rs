//! Checks that a system's reset restores its initial state.
//!
//! State that survives a reset usually changes once and then stays, so a learner would see a consistent but wrong
//! machine. It shows only by comparison with the first outputs, or with those of a fresh process.

use dfalearn_core::message::quote;
use dfalearn_core::{Error, Model, Result, StateId, Symbol, Word};
use rustc_hash::FxHashSet;

use crate::system::{Outcome, StepCounter, System, try_valid};

/// A changed output is attributed to the reset once it has recurred this many times in a row. A system whose first
/// output was a fault is unlikely to go so long without another, unless faults are too rare to hit a first output.
const MIN_RECURRENCES: usize = 1000;

/// After this many recurrences, fresh processes are asked whether they give the first output.
const RECURRENCES_BEFORE_RESTART: usize = 30;

/// The number of fresh processes that must agree on an unexpected output.
const FRESH_CONFIRMATIONS: usize = 6;

dfalearn_core::diagnostics! {
    /// Evidence that state survives a reset.
    pub enum ResetError {
        OutputChanged { first: String, later: String } =>
            "the reset leaves state behind: the output was {} at first, and {} after later resets. \
            Make the reset clear all state (in a system file, with reset.restart or reset.command), \
            and keep times out of the outputs", quote(first), quote(later);
        FreshProcessDiffers { fresh: String, later: String } =>
            "the reset leaves state behind: the output is {} on a fresh process, but was {} after a reset. \
            Make the reset clear all state (in a system file, with reset.restart or reset.command), \
            and keep times out of the outputs", quote(fresh), quote(later);
    }
}

/// A word, and the expected output of its last input.
type Probe = (Word, String);

/// Checks, before learning, that each input's first output is repeated after later resets, and by a fresh process.
///
/// # Errors
///
/// [`Error::Teacher`] with a [`ResetError`] if state survives a reset, or any error of [`System::execute`].
pub fn verify_reset(system: &mut dyn System, counter: &mut StepCounter) -> Result<()> {
    let mut is_first_difference = true;
    loop {
        match compare_first_outputs(system, counter) {
            Ok(Outcome::Valid(())) => return Ok(()),
            Ok(Outcome::Invalidated) => {}
            // The output that the fresh processes contradict may have been the same fault twice.
            Err(error)
                if matches!(error.downcast_ref(), Some(ResetError::FreshProcessDiffers { .. }))
                    && std::mem::take(&mut is_first_difference) => {}
            Err(error) => return Err(error),
        }
        system.discard_process();
    }
}

/// Checks, after learning, that a fresh process gives each pair of input and output of `model` by the shortest word.
/// It does nothing unless [`System::discard_process`] is supported.
///
/// # Errors
///
/// [`Error::Teacher`] with a [`ResetError`] if an output differs, or any error of [`System::execute`].
pub fn verify_on_fresh_instance(
    system: &mut dyn System,
    model: &Model,
    counter: &mut StepCounter,
) -> Result<Outcome<()>> {
    let mut probes = collect_probes(model);
    // Of a probe that changes persistent state and one that shows it, each comes first in one of the two orders.
    try_valid!(compare_with_fresh_process(system, &probes, counter)?);
    probes.reverse();
    compare_with_fresh_process(system, &probes, counter)
}

/// Returns a shortest word for each pair of input and output in `model`, shortest first.
fn collect_probes(model: &Model) -> Vec<Probe> {
    let machine = model.machine();
    let (mut queue, mut visited) = (vec![(StateId::INITIAL, Word::new())], FxHashSet::from_iter([StateId::INITIAL]));
    let (mut probes, mut covered, mut next_index) = (Vec::new(), FxHashSet::default(), 0);
    while let Some((state, prefix)) = queue.get(next_index).cloned() {
        next_index += 1;
        for input in machine.alphabet().symbols() {
            let (target, output) = machine.step(state, input);
            let Some(name) = machine.output_name(output) else { continue };
            let word = Word::concat(&[&prefix, &[input]]);
            if covered.insert((input, output)) {
                probes.push((word.clone(), name.to_owned()));
            }
            if visited.insert(target) {
                queue.push((target, word));
            }
        }
    }
    probes
}

fn compare_first_outputs(system: &mut dyn System, counter: &mut StepCounter) -> Result<Outcome<()>> {
    let mut probes = Vec::new();
    // Reverse order, since users tend to list an input that changes state before one that shows it.
    for index in (0..system.alphabet().len()).rev() {
        let word = Word::from_indices([index]);
        let output = try_valid!(get_last_output(system, &word, counter)?);
        probes.push((word, output));
    }
    let mut repeated_probes = Vec::new();
    for (word, first) in probes.into_iter().rev() {
        let later = try_valid!(get_last_output(system, &word, counter)?);
        if later == first {
            repeated_probes.push((word, first));
            continue;
        }
        let mut recurrences = 0;
        while try_valid!(get_last_output(system, &word, counter)?) == later {
            recurrences += 1;
            let is_reproduced = recurrences == RECURRENCES_BEFORE_RESTART
                && try_valid!(is_output_of_fresh_processes(system, &word, &first, counter)?);
            if is_reproduced || recurrences == MIN_RECURRENCES {
                return Err(create_error(system, &word, ResetError::OutputChanged { first, later }));
            }
        }
    }
    compare_with_fresh_process(system, &repeated_probes, counter)
}

/// Runs `probes` in order on one fresh process. An unexpected output is confirmed on further fresh processes.
fn compare_with_fresh_process(
    system: &mut dyn System,
    probes: &[Probe],
    counter: &mut StepCounter,
) -> Result<Outcome<()>> {
    if !system.discard_process() {
        return Ok(Outcome::Valid(()));
    }
    for (word, expected) in probes {
        let fresh = try_valid!(get_last_output(system, word, counter)?);
        if fresh != *expected && try_valid!(is_output_of_fresh_processes(system, word, &fresh, counter)?) {
            return Err(create_error(system, word, ResetError::FreshProcessDiffers { fresh, later: expected.clone() }));
        }
    }
    Ok(Outcome::Valid(()))
}

/// Returns true if `word` ends in `output` on each of several fresh processes, and false if none can be started.
fn is_output_of_fresh_processes(
    system: &mut dyn System,
    word: &[Symbol],
    output: &str,
    counter: &mut StepCounter,
) -> Result<Outcome<bool>> {
    for _ in 0..FRESH_CONFIRMATIONS {
        if !system.discard_process() || try_valid!(get_last_output(system, word, counter)?) != output {
            return Ok(Outcome::Valid(false));
        }
    }
    Ok(Outcome::Valid(true))
}

/// Resets `system`, sends `word`, and returns the last output.
fn get_last_output(system: &mut dyn System, word: &[Symbol], counter: &mut StepCounter) -> Result<Outcome<String>> {
    let mut last_output = String::new();
    for input in std::iter::once(None).chain(word.iter().copied().map(Some)) {
        try_valid!(system.execute(input, counter)?).unwrap_or_default().clone_into(&mut last_output);
    }
    Ok(Outcome::Valid(last_output))
}

fn create_error(system: &dyn System, word: &[Symbol], cause: ResetError) -> Error {
    Error::teacher(format_args!("the inputs {}", system.alphabet().quote(word)), cause)
}
