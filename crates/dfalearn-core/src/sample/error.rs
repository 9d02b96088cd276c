//! Errors and notes from building a sample.

use std::fmt;

use super::Conflicts;
use crate::message::{format_count, option, quote};

crate::diagnostics! {
    /// Why rows do not make a sample.
    pub enum SampleError {
        SymbolOutOfRange => "a word holds a symbol from outside the sample's alphabet";
        EmptySymbol => "a symbol is empty: look for a separator that is doubled, or at an end of the word";
        OutputCount { inputs: usize, outputs: usize } => "{} and {}: each input needs one output",
            format_count(*inputs as u64, "input"), format_count(*outputs as u64, "output");
        UnexpectedOutputs =>
            "these words have outputs, as for a Mealy or Moore machine, but a DFA needs positive and negative words";
        LabelConflicts { count: u64, examples: Vec<LabelConflict> } =>
            "{} with both labels:{}\nCorrect the labels, or use {} or {}.",
            format_count(*count, "word"),
            String::from_iter(examples.iter().map(|conflict| format!("\n  {conflict}"))),
            option("conflicts").with_choice(Conflicts::Majority.name()),
            option("conflicts").with_choice(Conflicts::Drop.name());
        OutputConflicts { count: usize, history: String, outputs: [String; 2], rows: [RowLocation; 2] } =>
            "{} with two outputs:\n  {} gives {} on {} and {} on {}\nCorrect the rows or, if outputs can be wrong, use {}.",
            format_histories(*count), quote(history), quote(&outputs[0]), rows[0].to_string(), quote(&outputs[1]),
            rows[1].to_string(), option("noise");
        CountsMismatch => r#""counts" and "endings" must each have an entry for each state"#;
    }
}

crate::diagnostics! {
    /// What was noticed in, or done to, the rows of a sample.
    pub enum SampleNote {
        UnlabelledWords { count: u64 } => "Left out {} without a label.", format_count(*count, "word");
        ConflictsDropped { words: u64 } => "Dropped {} with both labels.", format_count(*words, "word");
        ConflictsResolved { words: u64 } => "Settled {} with both labels by majority.", format_count(*words, "word");
        ConflictsResolvedWithTies { words: u64, ties: u64 } =>
            "Settled {} with both labels by majority, and dropped the {ties} that tied.", format_count(*words, "word");
        ConflictsScored { words: u64, min_errors: u64 } =>
            "The data gives {} both labels, so every model gets at least {} wrong.",
            format_count(*words, "word"), format_count(*min_errors, "row");
        OutputConflictsResolved { histories: usize } =>
            "Settled {} with several outputs by majority.", format_histories(*histories);
        OutputConflictsDropped { histories: usize } =>
            "Dropped the outputs after {} with several.", format_histories(*histories);
        ConfusableNames { first: String, second: String } =>
            "{} and {} look alike, but are different symbols.", quote(first), quote(second);
        DecomposedAccent { name: String } =>
            "The symbol {} has an accent that is stored apart from its letter, so the same text with joined accents \
             will not match.", quote(name);
    }
}

fn format_histories(count: usize) -> String {
    format!("{count} {}", if count == 1 { "history" } else { "histories" })
}

/// A word with both labels, and the first row that gives it each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LabelConflict {
    /// The text of the word.
    pub word: String,
    /// The first row that labels it positive.
    pub positive: RowLocation,
    /// The first row that labels it negative.
    pub negative: RowLocation,
}

impl fmt::Display for LabelConflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is positive on {} and negative on {}", quote(&self.word), self.positive, self.negative)
    }
}

/// The location of a row, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RowLocation {
    /// A position in a list.
    Row(u64),
    /// A line of the only file.
    Line(u64),
    /// A line of the named file, which is one of several.
    FileLine(String, u64),
}

impl fmt::Display for RowLocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            RowLocation::Row(row) => write!(f, "row {row}"),
            RowLocation::Line(line) => write!(f, "line {line}"),
            RowLocation::FileLine(file, line) => write!(f, "line {line} of {file}"),
        }
    }
}
