//! The errors and notes of this crate.

use dfalearn_active::Algorithm;
use dfalearn_core::message::{option, quote};
use dfalearn_io::ModelFormat;

dfalearn_core::diagnostics! {
    /// Why a PLA, DIMACS CNF or AIGER file was rejected.
    pub enum CircuitError {
        UnknownFormat => "this is not a PLA, DIMACS CNF or AIGER file. For a truth table, put the two lines \".i INPUTS\" \
            and \".o OUTPUTS\", with the numbers of such columns, in place of its header";
        InvalidNumber { text: String } => "{} is not a whole number", quote(text);
        NoOutputs => "it has no outputs";
        MissingPlaHeader => "a PLA file must begin with .i and .o";
        TruncatedTable { expected: usize, found: usize } => ".p says {expected} rows, but the file ends after {found}";
        NameCountMismatch { names: usize, columns: usize } => "{names} names are given for {columns} columns";
        DuplicateKeyword { keyword: String } => "{keyword} is given twice";
        UnsupportedKeyword { keyword: String } => "the keyword {} is not supported in a PLA file", quote(keyword);
        UnknownPlaType { name: String } => "the type {} is not one of f, fd, fr, fdr, r and dr", quote(name);
        InvalidCell { cell: char } => "a row holds 0, 1 and -, not {}", quote(&cell.to_string());
        RowWidthMismatch { row: String, inputs: usize, outputs: usize } =>
            "the row {} has the wrong width for {inputs} inputs and {outputs} outputs", quote(row);
        ConflictingRow { row: String, on_line: u64, off_line: u64, output: String } =>
            "the row {} is both on (line {on_line}) and off (line {off_line}) for output {}", quote(row), quote(output);
        MissingCnfHeader => "a CNF file must begin with \"p cnf VARIABLES CLAUSES\"";
        InvalidLiteral { text: String } => "{} is not a literal", quote(text);
        VariableOutOfRange { variable: u64, count: usize } => "variable {variable} is out of range: the header says {count}";
        ClauseCountMismatch { expected: usize, found: usize } => "the header says {expected} clauses, but there are {found}";
        MissingAigerHeader => "an AIGER file must begin with \"aag\" or \"aig\" and five numbers";
        Latches { count: usize } => "the circuit has latches ({count}), and only a combinational one has an OBDD";
        Properties => "the circuit has properties or constraints: only outputs are supported";
        TooFewVariables { inputs: usize, gates: usize, max_variable: usize } =>
            "{inputs} inputs and {gates} gates are out of range for {max_variable} variables";
        InvalidDefinition { literal: usize } => "the literal {literal} cannot be defined: it is odd, constant or taken";
        UndefinedLiteral { literal: usize } => "the literal {literal} is never defined";
        CyclicLiteral { literal: usize } => "the literal {literal} depends on itself";
        LiteralOutOfRange { literal: usize, max_variable: usize } =>
            "the literal {literal} is out of range: the last variable is {max_variable}";
        LiteralCountMismatch { line: String, expected: usize } => "{} is not a line of {expected} literals", quote(line);
        ConvertedLineEnds => "its line ends were converted: a binary AIGER file is damaged if it is saved or sent as text";
        OperandOutOfRange { gate: usize } =>
            "an operand of the gate {gate} is out of range: a binary AIGER file is damaged if it is saved or sent as text";
        InvalidSymbol { line: String } => "{} is not the name of an input or output: is the header right?", quote(line);
        TruncatedAiger => "the file ends before all that its header lists";
    }
}

dfalearn_core::diagnostics! {
    /// Why a diagram could not be learned, built or saved.
    pub enum DiagramError {
        UnknownOutput { name: String, outputs: Vec<String> } =>
            "there is no output {} among {}", quote(name), quote(&outputs.join(", "));
        OutputOutOfRange { index: usize, last: usize } => "output {index} is out of range: the outputs are 0 to {last}";
        UnknownInput { name: String } => "the order has {}, which is no input", quote(name);
        InputOutOfRange { count: usize } => "the order has a variable out of range: there are {count} inputs";
        DuplicateInput { name: String } => "the order has {} twice", quote(name);
        MissingInput { name: String, count: usize } => "the order lacks {}: it must list all {count} inputs", quote(name);
        NonBinaryAlphabet { symbol_count: usize } => "an OBDD needs 2 symbols, not {symbol_count}";
        UnsupportedAlgorithm { algorithm: Algorithm } => "{algorithm} learns no OBDD: choose redirect-tree or leveled-redirect";
        StateLimitExceeded { output: String, limit: usize } =>
            "the diagram of output {} exceeds the limit of {limit} states: try another variable order ({}), or a higher limit ({})",
            quote(output), option("order"), option("max_states");
        BddBudgetExceeded =>
            "the BDD exceeds its budget or the memory: try another {}, or leave out {}", option("order"), option("backend");
        UnknownExtension => "the extension is no format: use one of blif, {}", ModelFormat::NAMES.join(", ");
        SingleFunctionFormat =>
            "this format holds one function: save all outputs as .blif or .obdd.dot, or choose one with {}", option("output_index");
        IncompatibleDiagrams => "one file takes one or more functions of the same inputs, in the same order";
    }
}

dfalearn_core::diagnostics! {
    /// A note in the report on a diagram.
    pub enum DiagramNote {
        DontCares { states_with_zeros: usize, states_with_ones: usize } => "It is right on every row that matters. \
            Filling the others with 0 takes {states_with_zeros} states, and with 1 takes {states_with_ones}.";
    }
}
