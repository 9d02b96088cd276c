//! Lists the tests of the Wp method instead of running them.

use dfalearn_core::automaton::{Kind, MachineRef};
use dfalearn_core::{Control, Error, Result, Stop, Word, limits};

use super::analysis::Analysis;
use super::subject::Subject;
use super::wp_suite;
use crate::oracle::{Batch, Flow, Interrupt};

/// A subject that records each test, and passes it.
struct Recorder<'c> {
    tests: Vec<Word>,
    step_count: u64,
    control: &'c Control,
}

impl Subject for Recorder<'_> {
    fn control(&self) -> &Control {
        self.control
    }

    fn cost(&self) -> u64 {
        self.step_count
    }

    fn max_cost(&self) -> u64 {
        limits::MAX_SUITE_STEPS as u64
    }

    fn passed_count(&self) -> u64 {
        self.tests.len() as u64
    }

    fn run(&mut self, tests: &Batch) -> Flow<Option<Word>> {
        for test in (0..tests.len()).map(|index| tests.get(index)) {
            self.step_count += test.len() as u64;
            self.tests.push(test.into());
        }
        if self.cost() > self.max_cost() { Err(Interrupt::Stopped(Stop::StepLimit(self.max_cost()))) } else { Ok(None) }
    }
}

/// Returns the complete Wp suite of the minimal `machine` for `extra_states`, in dictionary order, without the tests
/// that are prefixes of others.
pub(crate) fn list_wp_tests<K: Kind>(
    machine: MachineRef<'_, K>,
    extra_states: usize,
    control: &Control,
) -> Result<Vec<Word>> {
    let mut recorder = Recorder { tests: Vec::new(), step_count: 0, control };
    if wp_suite::complete(&Analysis::new(machine), extra_states, &mut recorder).is_err() {
        control.check()?;
        return Err(Error::limit("inputs in a conformance suite", limits::MAX_SUITE_STEPS));
    }
    let mut tests = recorder.tests;
    tests.sort_unstable_by(|left, right| right[..].cmp(&left[..]));
    tests.dedup_by(|test, longer| longer.starts_with(test));
    tests.reverse();
    Ok(tests)
}
