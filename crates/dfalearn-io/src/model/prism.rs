//! Writes a machine with random outputs as a Markov decision process in the language of PRISM and Storm.
//!
//! The variable `state` is the machine's state, and `output` is the last output, or -1 before any input. Each input is
//! an action, and each output is a label.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::error::ModelError;
use dfalearn_core::automaton::Branch;
use dfalearn_core::{Alphabet, Model, StateId};

/// Returns a distinct identifier for each name in `alphabet`. `prefix` keeps them apart from PRISM's keywords.
fn create_identifiers(alphabet: &Alphabet, prefix: &str) -> Vec<String> {
    let mut used = FxHashSet::default();
    let create_identifier = |name: &String| {
        let stem = format!("{prefix}{}", name.replace(|character: char| !character.is_ascii_alphanumeric(), "_"));
        let mut identifier = stem.clone();
        for number in used.len().. {
            if used.insert(identifier.clone()) {
                break;
            }
            identifier = format!("{stem}_{number}");
        }
        identifier
    };
    alphabet.names().iter().map(create_identifier).collect()
}

pub(super) fn write(out: &mut dyn Write, model: &Model) -> io::Result<()> {
    let table = model.branches().ok_or(ModelError::FormatRequiresProbabilities { kind: model.kind() })?;
    let actions = create_identifiers(model.alphabet(), "in_");
    let labels = create_identifiers(table.output_alphabet(), "out_");
    // The last value of `state` stands for an unknown target.
    let unknown_state = table.state_count();
    writeln!(out, "mdp\n\nmodule machine\n  state : [0..{unknown_state}] init 0;")?;
    writeln!(out, "  output : [-1..{}] init -1;", labels.len().saturating_sub(1))?;
    let format_update = |branch: &Branch| {
        let target = branch.target.map_or(unknown_state, StateId::index);
        format!("{} : (state'={target}) & (output'={})", branch.probability, branch.output.index())
    };
    for (edge, cell) in table.cells().filter(|(_, cell)| !cell.is_empty()) {
        let updates = Vec::from_iter(cell.iter().map(format_update)).join(" + ");
        writeln!(out, "  [{}] state={} -> {updates};", actions[edge.symbol.index()], edge.source.index())?;
    }
    writeln!(out, "endmodule\n")?;
    labels.iter().enumerate().try_for_each(|(index, label)| writeln!(out, "label \"{label}\" = output={index};"))
}
