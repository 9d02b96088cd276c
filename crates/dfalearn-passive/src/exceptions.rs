//! Changes the output of a machine on individual words.

use dfalearn_core::automaton::{Edge, Table};
use dfalearn_core::sample::Example;
use dfalearn_core::{Dfa, Moore, Result, StateId, Symbol, Word, limits};

/// Returns `model`, changed to give each of `exceptions` its label.
pub(crate) fn with_exceptions(model: &Dfa, exceptions: &[Example]) -> Result<Dfa> {
    let exceptions = Vec::from_iter(exceptions.iter().map(|example| (&example.word, example.label)));
    let (table, accepting, start) = copy_paths(model.table(), model.accepting(), &exceptions)?;
    Ok(Dfa::new(model.alphabet().clone(), table, accepting)?.starting_at(start).minimize())
}

/// Returns `model`, changed to give each word of `exceptions` its output.
pub(crate) fn with_output_exceptions(model: &Moore, exceptions: &[(Word, Symbol)]) -> Result<Moore> {
    let exceptions = Vec::from_iter(exceptions.iter().map(|(word, output)| (word, Some(*output))));
    let (table, outputs, start) = copy_paths(model.table(), model.outputs(), &exceptions)?;
    let changed = Moore::with_outputs(model.alphabet().clone(), model.output_alphabet().clone(), table, outputs)?;
    Ok(changed.starting_at(start).minimize())
}

/// Gives each prefix of an exception its own copy of the state that it reaches. Returns the table, the output of each
/// state, and the new initial state.
fn copy_paths<Output: Copy>(
    table: &Table,
    outputs: &[Output],
    exceptions: &[(&Word, Output)],
) -> Result<(Table, Vec<Output>, StateId)> {
    let symbol_count: usize = exceptions.iter().map(|(word, _)| word.len()).sum();
    limits::check_table(table.state_count() + 1 + symbol_count, table.symbol_count())?;
    let (mut table, mut outputs) = (table.clone(), outputs.to_vec());
    let start = table.push_copy(StateId::INITIAL);
    outputs.push(outputs[0]);
    for &(word, output) in exceptions {
        let mut source = start;
        for &symbol in word.iter() {
            let target = table.next(source, symbol);
            if target < start {
                let copy = table.push_copy(target);
                table.set(Edge { source, symbol }, copy);
                outputs.push(outputs[target.index()]);
            }
            source = table.next(source, symbol);
        }
        outputs[source.index()] = output;
    }
    Ok((table, outputs, start))
}
