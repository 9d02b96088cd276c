//! The sizes past which input is refused.

use crate::{Error, Result};

/// The most symbols in an alphabet.
pub const MAX_SYMBOLS: usize = 1_000_000;

/// The most transitions (states times symbols) in an automaton.
pub const MAX_TRANSITIONS: usize = 200_000_000;

/// The most symbols in all the words of a sample together, counting each word's end as one.
pub const MAX_SAMPLE_SYMBOLS: usize = 500_000_000;

/// The most outputs in all the rows of a sample together.
pub const MAX_SAMPLE_OUTPUTS: usize = 60_000_000;

/// The most words in a generated STAMINA problem or a shattered set, which are held in memory.
pub const MAX_GENERATED_WORDS: usize = 5_000_000;

/// The most symbols in a word that is drawn at random.
pub const MAX_DRAWN_LENGTH: usize = 10_000_000;

/// The most bytes of exact counts, which drawing uniformly among rare words needs.
pub const MAX_COUNT_BYTES: usize = 600 << 20;

/// The most transitions in an automaton that a random program builds.
pub const MAX_DESCRIBED_TRANSITIONS: usize = 4096;

/// The most draws in all the trials of Algorithm A together.
pub const MAX_PAC_DRAWS: usize = 100_000_000;

/// The most symbols in the distinct words of one trial of Algorithm A.
pub const MAX_TRIAL_SYMBOLS: usize = 20_000_000;

/// The most symbols in the words that a sample lacks to be characteristic.
pub const MAX_MISSING_SYMBOLS: usize = 50_000_000;

/// The most automata, equivalent ones included, in a class that is listed in full.
pub const MAX_CLASS_AUTOMATA: usize = 2_000_000;

/// The most words in a sample, repeats included.
pub const MAX_SAMPLE_WORDS: usize = 25_000_000;

/// The most events in a log that is a table.
pub const MAX_LOG_EVENTS: usize = 25_000_000;

/// The most cases in a log that is a table.
pub const MAX_LOG_CASES: usize = 3_000_000;

/// The most events in one trace of an XES log.
pub const MAX_TRACE_EVENTS: usize = 2_000_000;

/// The most bytes in the times and labels of one trace of an XES log.
pub const MAX_TRACE_BYTES: usize = 100 << 20;

/// The most bytes in the globals and classifiers of an XES log.
pub const MAX_XES_DECLARED_BYTES: usize = 64 << 10;

/// The most bytes in an Excel workbook once it is unpacked, and in one of its sheets as text.
pub const MAX_WORKBOOK_BYTES: usize = 512 << 20;

/// The most columns in a table.
pub const MAX_COLUMNS: usize = 100_000;

/// The deepest nesting of elements in an XES log.
pub const MAX_XES_DEPTH: usize = 100;

/// The most bytes in the distinct names of a sample's symbols, of its outputs, or of a log's cases.
pub const MAX_NAME_BYTES: usize = 128 << 20;

/// The most bytes in one line of a text file.
pub const MAX_LINE_BYTES: usize = 64 << 20;

/// The most values in one line of JSON.
pub const MAX_JSON_VALUES: usize = 2_000_000;

/// The most times that gzip may grow when it is unpacked, beyond [`MAX_FREELY_UNPACKED_BYTES`].
pub const MAX_GZIP_RATIO: usize = 200;

/// The most bytes that are unpacked from gzip however small it is.
pub const MAX_FREELY_UNPACKED_BYTES: usize = 128 << 20;

/// The most bytes in a model file.
pub const MAX_MODEL_BYTES: usize = 500 << 20;

/// The most values in a model file of any kind but a DFA.
pub const MAX_MODEL_VALUES: usize = 90_000_000;

/// The most levels in a leveled DFA, and so the most variables of a Boolean function.
pub const MAX_LEVELS: usize = 100_000;

/// The most transitions in a leveled DFA before it is reduced.
pub const MAX_LEVELED_TRANSITIONS: usize = 50_000_000;

/// The most bytes in a PLA, CNF or AIGER file.
pub const MAX_CIRCUIT_BYTES: usize = 128 << 20;

/// The most gates in a circuit, or literals and clauses in a formula.
pub const MAX_CIRCUIT_GATES: usize = 4_000_000;

/// The most gates in a Boolean function together with the cofactors that one query needs.
pub const MAX_WORKING_GATES: usize = 12_000_000;

/// The most states in the diagrams of all the outputs of a circuit, before the last is learned.
pub const MAX_STATES_OF_OUTPUTS: usize = 10_000_000;

/// The most bytes spent on the automaton of a regular expression.
pub const MAX_REGEX_BYTES: usize = 256 << 20;

/// The most words that a predicate is asked about, one after another.
pub const MAX_ENUMERATED_WORDS: usize = 1 << 30;

/// The most bytes that the words asked of a teacher may fill, at about one for each symbol.
pub const MAX_ANSWER_BYTES: usize = 1 << 30;

/// The most steps of a system that are kept, each distinct history counted once.
pub const MAX_OBSERVED_STEPS: usize = 20_000_000;

/// The most lines in a file of keywords or of test words.
pub const MAX_LISTED_WORDS: usize = 1_000_000;

/// The most bytes in a file of keywords or of test words.
pub const MAX_LISTED_BYTES: usize = 32 << 20;

/// The most bytes in a system file.
pub const MAX_SYSTEM_BYTES: usize = 1 << 20;

/// The most messages in a system file, and the most outputs and captures.
pub const MAX_SYSTEM_ENTRIES: usize = 1_000;

/// The most bytes in an OpenAPI document.
pub const MAX_OPENAPI_BYTES: usize = 16 << 20;

/// The most bytes that the values of a YAML document take once its aliases are expanded.
pub const MAX_EXPANDED_YAML_BYTES: usize = 256 << 20;

/// The most visits to schemas, and bytes of examples, in drafting a system file.
pub const MAX_SCHEMA_VISITS: usize = 20_000_000;

/// The most runs that a system file may have open at once.
pub const MAX_PARALLEL_RUNS: usize = 64;

/// The most bytes that a server may send in answer to one input.
pub const MAX_REPLY_BYTES: usize = 1 << 20;

/// The most replies that a server may send in answer to one input.
pub const MAX_REPLIES: usize = 1_000;

/// The most different outputs that one input may have on a server. A counter passes it before learning stops at
/// a state that is 100 steps deep, and so is named.
pub const MAX_OUTPUTS_OF_INPUT: usize = 90;

/// The most states in a DOT, JFLAP or AT&T file.
pub const MAX_IMPORTED_STATES: usize = 4_000_000;

/// The most edges in a DOT, JFLAP or AT&T file, and the most transitions of a Mealy or Moore machine in one.
pub const MAX_IMPORTED_EDGES: usize = 20_000_000;

/// The most subgraphs that a DOT file nests inside each other.
pub const MAX_DOT_DEPTH: usize = 1_000_000;

/// The most subgraphs with names in a DOT file.
pub const MAX_DOT_SUBGRAPHS: usize = 1_000_000;

/// The most states that determinising an NFA may add to those that it has.
pub const MAX_DETERMINISED_STATES: usize = 1_000_000;

/// The most moves followed and transitions written in determinising an NFA, beyond its own size.
pub const MAX_DETERMINISING_STEPS: usize = 100_000_000;

/// The most pairs of states that are visited to list the smallest words on which two DFAs differ.
pub const MAX_COMPARED_PAIRS: usize = 10_000_000;

/// The most combinations of a state and a progress through the patterns that checking a rule visits.
pub const MAX_RULE_STATES: usize = 4_000_000;

/// The most bytes in a formula of temporal logic.
pub const MAX_FORMULA_BYTES: usize = 10_000;

/// The most distinct patterns in a formula.
pub const MAX_FORMULA_PATTERNS: usize = 64;

/// The most temporal operators in one top-level conjunct of a formula. Each doubles the size of its automaton.
pub const MAX_TEMPORAL_OPERATORS: usize = 12;

/// The most evaluations of subformulas in building the automata of a formula.
pub const MAX_FORMULA_EVALUATIONS: usize = 200_000_000;

/// The most edges in the product of a model and a formula, and the most that are followed to shorten a loop.
pub const MAX_FORMULA_EDGES: usize = 20_000_000;

/// The most inputs in a conformance suite, before tests that are prefixes of others are removed.
pub const MAX_SUITE_STEPS: usize = 50_000_000;

/// The most symbols in a stochastic model or a detector.
pub const MAX_COUNTED_SYMBOLS: usize = 100_000;

/// The most transitions that learning gives a stochastic model or a detector. From there on it adds no state.
pub const MAX_COUNTED_TRANSITIONS: usize = 4_000_000;

/// The most transitions in a stochastic model or a detector that is read, or in any model of FlexFringe's.
pub const MAX_READ_COUNTED_TRANSITIONS: usize = 40_000_000;

/// The most events in the open cases of a stream. From there on, the longest idle case is ended early.
pub const MAX_OPEN_EVENTS: usize = 500_000;

/// The most events that the search for a trace's repair scores, beyond 256 times its length.
pub const MAX_REPAIR_STEPS: usize = 100_000;

/// The most states in a drawing.
pub const MAX_DRAWN_STATES: usize = 200;

/// The most transitions in a model that is saved as a page.
pub const MAX_PAGE_TRANSITIONS: usize = 1_000_000;

/// The most arrows in a drawing, once parallel edges are joined.
pub const MAX_DRAWN_ARROWS: usize = 2_500;

/// The most bytes in an exported regular expression, and the most states that one is made from.
pub const MAX_EXPRESSION_BYTES: usize = 100_000;

/// The deepest nesting in an exported regular expression. The `regex` crate reads 250 levels.
pub const MAX_EXPRESSION_DEPTH: usize = 240;

/// Refuses an automaton of this size if it passes [`MAX_SYMBOLS`] or [`MAX_TRANSITIONS`].
///
/// # Errors
///
/// [`UsageError::LimitExceeded`](crate::UsageError::LimitExceeded) if it does.
pub fn check_table(states: usize, symbols: usize) -> Result<()> {
    if symbols > MAX_SYMBOLS {
        return Err(Error::limit("symbols in an alphabet", MAX_SYMBOLS));
    }
    if states.saturating_mul(symbols.max(1)) > MAX_TRANSITIONS {
        return Err(Error::limit(format!("transitions ({states} states times {symbols} symbols)"), MAX_TRANSITIONS));
    }
    Ok(())
}

/// Refuses a table with counts if it passes [`MAX_READ_COUNTED_TRANSITIONS`].
#[doc(hidden)]
pub fn check_counted_table(states: usize, symbols: usize) -> Result<()> {
    if states.saturating_mul(symbols + 1) > MAX_READ_COUNTED_TRANSITIONS {
        return Err(Error::limit("transitions with counts", MAX_READ_COUNTED_TRANSITIONS));
    }
    Ok(())
}

/// Refuses a line of JSON that passes [`MAX_JSON_VALUES`], since a value takes far more memory than text.
#[doc(hidden)]
pub fn check_json_line(line: &[u8]) -> Result<()> {
    let count_delimiters = || line.iter().filter(|byte| b",:[".contains(byte)).count();
    if line.len() > MAX_JSON_VALUES && count_delimiters() > MAX_JSON_VALUES {
        return Err(Error::limit("values in a line of JSON", MAX_JSON_VALUES));
    }
    Ok(())
}

/// Grows a full list as pushing would, but not past its `limit`: doubling there claims memory that is never used.
#[inline]
#[doc(hidden)]
pub fn reserve_within_limit<T>(items: &mut Vec<T>, limit: usize) {
    if items.len() == items.capacity() {
        items.reserve_exact(items.len().min(limit.saturating_sub(items.len())));
    }
}
