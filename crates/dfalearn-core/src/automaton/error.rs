//! Errors in building, converting and comparing automata.

use super::ModelKind;
use crate::message::{option, quote};

crate::diagnostics! {
    /// Why an automaton could not be built, converted or compared.
    pub enum AutomatonError {
        NoStates => "an automaton needs at least one state";
        TransitionCount { states: usize, symbols: usize, transitions: usize } =>
            "{states} states and {symbols} symbols need {} transitions, but there are {transitions}",
            (states * symbols).to_string();
        SizeMismatch { states: usize, symbols: usize, outputs: usize, alphabet_size: usize } =>
            "a table of {states} states and {symbols} symbols does not fit {outputs} outputs and an alphabet of {alphabet_size}";
        TargetOutOfRange { source: usize, symbol: String, target: usize, states: usize } =>
            "state {source} leads on {} to state {target}, but there are only {states} states", quote(symbol);
        OutputOutOfRange { output: usize, outputs: usize } => "output {output} is used, but only {outputs} are named";
        EmptyLeveledAlphabet => "a leveled DFA needs at least one symbol";
        WrongKind { actual: ModelKind, expected: ModelKind } =>
            "this is a {}, and a {} is needed", actual.noun(), expected.noun();
        IncomparableKinds { first: ModelKind, second: ModelKind } =>
            "a {} cannot be compared with a {}: convert one of them first", first.noun(), second.noun();
        RandomOutputs =>
            "this does not apply to a stochastic Mealy machine: {} gives the machine of its most likely outputs",
            option("kind").with_choice("mealy");
        NotAMachine { kind: ModelKind } =>
            "this does not apply to a {}: {} gives the DFA of the steps that it has counted",
            kind.noun(), option("kind").with_choice("dfa");
    }
}

crate::diagnostics! {
    /// Why a regular expression could not be compiled or generated.
    pub enum RegexError {
        Syntax { source: Box<regex_syntax::Error> } => "{source}";
        SyntaxInLongPattern { pattern: String, reason: String } => "in {}: {reason}", quote(pattern);
        PossessiveQuantifier { repetition: String } =>
            "{} has a possessive quantifier, which is not supported: remove the last +, or write (?:…)+ to repeat it",
            quote(repetition);
        LiteralOutsideAlphabet { literal: char } =>
            "the pattern has {}, which is not in the alphabet", quote(&literal.to_string());
        AlphabetRequired =>
            "the pattern matches characters that it does not name, as . and [^a] do: give the alphabet ({})",
            option("alphabet");
        UnicodeWordBoundary => r"\b needs ASCII symbols: write (?-u:\b) for a boundary of ASCII words";
        AmbiguousSymbol { name: String } =>
            "no regular expression can tell the symbol {} from several symbols", quote(name);
    }
}
