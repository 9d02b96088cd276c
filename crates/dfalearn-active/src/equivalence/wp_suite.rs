//! The complete suite of the Wp method (Fujiwara and others, 1991).

use std::collections::BTreeSet;

use super::analysis::Analysis;
use super::subject::Subject;
use crate::oracle::{Batch, Flow, Interrupt};
use dfalearn_core::automaton::Kind;
use dfalearn_core::{Stop, Symbol, Word};

/// Buffers tests, and runs them whenever a batch is full.
struct Runner<'s> {
    subject: &'s mut dyn Subject,
    batch: Batch,
}

impl Runner<'_> {
    fn push(&mut self, parts: &[&[Symbol]]) -> Flow<Option<Word>> {
        self.batch.push(parts);
        if self.batch.len() < self.subject.batch_size() { Ok(None) } else { self.flush() }
    }

    fn flush(&mut self) -> Flow<Option<Word>> {
        self.subject.control().check()?;
        let found = self.subject.run(&self.batch)?;
        self.batch.clear();
        Ok(found)
    }
}

/// A subject that passes behaves as the hypothesis does, or needs more than `extra_states` states beyond its own.
pub(super) fn complete<K: Kind>(
    analysis: &Analysis<'_, K>,
    extra_states: usize,
    subject: &mut dyn Subject,
) -> Flow<Option<Word>> {
    let (symbols, limit) = (analysis.symbol_count() as u64, subject.max_cost());
    let infix_count = symbols.saturating_pow(u32::try_from(extra_states).unwrap_or(u32::MAX));
    let tests = infix_count.saturating_mul(analysis.state_count() as u64 * symbols.saturating_sub(1) + 1);
    let tests = tests.max(extra_states as u64 * symbols.min(1));
    let too_large = Interrupt::Stopped(Stop::SuiteTooLarge { tests, limit });
    // Asking up to the limit would prove nothing.
    if tests > limit {
        return Err(too_large);
    }
    match run(analysis, extra_states, true, subject) {
        Err(Interrupt::Stopped(Stop::QueryLimit(_) | Stop::StepLimit(_))) => Err(too_large),
        outcome => outcome,
    }
}

/// Identifies where every word of up to `extra_states + 1` symbols leads from every state. With `characterize`, the
/// shorter words are followed by the identifiers of all states, as the proof needs.
pub(super) fn run<K: Kind>(
    analysis: &Analysis<'_, K>,
    extra_states: usize,
    characterize: bool,
    subject: &mut dyn Subject,
) -> Flow<Option<Word>> {
    let table = analysis.machine.table;
    let mut characterizing = BTreeSet::from([Word::new()]);
    for state in table.states().filter(|_| characterize) {
        subject.control().check()?;
        characterizing.extend(analysis.identifiers(state).iter().cloned());
    }
    let characterizing = Vec::from_iter(characterizing);
    let mut runner = Runner { subject, batch: Batch::default() };
    for infix in Word::all(table.symbol_count()).take_while(|infix| infix.len().saturating_sub(1) <= extra_states) {
        for state in table.states() {
            let (access, identifiers) = (analysis.access(state), analysis.identifiers(table.run(state, &infix)));
            let is_last = infix.len() > extra_states && !identifiers.is_empty();
            for suffix in if is_last { identifiers } else { &characterizing } {
                if let Some(word) = runner.push(&[&access, &infix, suffix])? {
                    return Ok(Some(word));
                }
            }
        }
    }
    runner.flush()
}
