//! The AT&T text of OpenFst, foma and HFST: an arc or a final state on each line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::builder::{AutomatonBuilder, EPSILONS, RESERVED_EPSILONS};
use super::error::{ModelError, ModelNote};
use super::format::ModelFormat;
use super::options::{ReadOptions, ZeroLabel};
use super::states::StateNames;
use crate::input::split_lines;
use dfalearn_core::automaton::nfa::Move;
use dfalearn_core::{Alphabet, Control, Dfa, Error, ModelKind, Result, StateId, Symbol};

/// HFST's escapes for the field delimiters.
const ESCAPES: [(&str, &str); 2] = [(" ", "@_SPACE_@"), ("\t", "@_TAB_@")];
/// The labels of foma and HFST, and by custom of OpenFst, that match whatever no other arc does.
const WILDCARDS: &[&str] =
    &["@_IDENTITY_SYMBOL_@", "@_UNKNOWN_SYMBOL_@", "@_DEFAULT_SYMBOL_@", "<phi>", "<rho>", "<sigma>"];

/// Returns the symbol name in `label`, or `None` for an epsilon transition.
#[inline]
pub(super) fn parse_symbol(label: &str) -> Result<Option<&str>> {
    match label.as_bytes() {
        [b'@', b'P' | b'N' | b'D' | b'R' | b'C' | b'U' | b'E', b'.', _, .., b'@'] => {
            Err(Error::input(ModelError::FlagDiacritic { label: label.to_owned() }))
        }
        [b'@' | b'<', ..] if WILDCARDS.contains(&label) => Err(ModelError::Wildcard { label: label.to_owned() }.into()),
        [b'@' | b'<', ..] if RESERVED_EPSILONS.contains(&label) => Ok(None),
        _ => Ok(Some(label)),
    }
}

fn is_integer(field: &str) -> bool {
    !field.is_empty() && field.bytes().all(|byte| byte.is_ascii_digit())
}

fn unescape_label(label: &str) -> String {
    ESCAPES.iter().fold(label.to_owned(), |label, (character, escape)| label.replace(escape, character))
}

/// Splits `rest` at tabs and `delimiter` into `fields`. It stops at six, since a valid line has at most five.
#[inline]
fn split_fields<'a>(mut rest: &'a str, delimiter: u8, fields: &mut Vec<&'a str>) {
    fields.clear();
    while !rest.is_empty() && fields.len() < 6 {
        let end = rest.bytes().position(|byte| byte == b'\t' || byte == delimiter).unwrap_or(rest.len());
        let field = if end == 1 { &rest[..end] } else { rest[..end].trim_matches(' ') };
        fields.extend((!field.is_empty()).then_some(field));
        rest = rest.get(end + 1..).unwrap_or("");
    }
}

/// Calls `visit` with the fields of each line that has any.
fn for_each_row<'a>(text: &'a str, control: &Control, mut visit: impl FnMut(&[&'a str]) -> Result<()>) -> Result<()> {
    let mut fields = Vec::new();
    for (number, (line, _)) in (1u64..).zip(split_lines(text)) {
        if number.is_multiple_of(1 << 16) {
            control.check()?;
        }
        // Between tabs, a label may hold spaces or be one.
        split_fields(line, b'\t', &mut fields);
        if fields.len() < 3 || !fields[..2].iter().all(|field| is_integer(field)) {
            split_fields(line, b' ', &mut fields);
        }
        if !fields.is_empty() {
            visit(&fields).map_err(|error| error.at_line(number))?;
        }
    }
    Ok(())
}

/// Returns true if the fourth field is an acceptor's weight, not a transducer's output: it is always numeric, and some
/// arc omits it or has a non-integer.
fn has_weights(text: &str, options: &ReadOptions<'_>, control: &Control) -> Result<bool> {
    let (mut is_certain, mut fourth_is_number) = (options.reader.kind == Some(ModelKind::Dfa), true);
    for_each_row(text, control, |fields| {
        is_certain |= fields.len() == 3;
        if let [_, _, _, fourth, ref weight @ ..] = *fields {
            is_certain |= fourth.contains('.') || fourth == "Infinity";
            fourth_is_number &= weight.is_empty() && fourth.parse::<f64>().is_ok();
        }
        Ok(())
    })?;
    Ok(fourth_is_number && is_certain)
}

/// Returns `number` without its leading zeros.
fn strip_leading_zeros(number: &str) -> &str {
    &number[number.bytes().take(number.len().saturating_sub(1)).take_while(|&digit| digit == b'0').count()..]
}

pub(super) fn read(text: &str, options: &ReadOptions<'_>, control: &Control) -> Result<AutomatonBuilder> {
    let mut builder = AutomatonBuilder::default();
    let mut states = StateNames::default();
    let (mut is_weighted, mut fourth_is_weight, mut ends_with_arc) = (false, false, false);
    for_each_row(text, control, |fields| {
        if !fourth_is_weight && matches!(*fields, [_, _, input, fourth] if input != fourth) {
            fourth_is_weight = has_weights(text, options, control)?;
        }
        let mut state = |field| match is_integer(field) {
            true => states.intern(strip_leading_zeros(field).into()),
            false if fields.len() == 2 && is_integer(fields[1]) => Err(Error::input(ModelError::SymbolTableAsInput)),
            false => Err(Error::input(ModelError::InvalidStateNumber { field: String::from(field) })),
        };
        let source = state(fields[0])?;
        let (arc, weight) = match *fields {
            [_] | [_, _] => (None, fields.get(1)),
            [_, target, label] => (Some((state(target)?, label)), None),
            [_, target, label, _] if fourth_is_weight => (Some((state(target)?, label)), fields.get(3)),
            [_, _, _, _, _, _] => return Err(Error::input(ModelError::TooManyFields)),
            _ if fields[2] == fields[3] => (Some((state(fields[1])?, fields[2])), fields.get(4)),
            [_, _, _, output] if output.parse::<f64>().is_ok() => {
                return Err(ModelError::OutputOrWeight { output: output.into() }.into());
            }
            _ => return Err(ModelError::TransducerArc { input: fields[2].into(), output: fields[3].into() }.into()),
        };
        builder.nfa.accepting.resize(states.len(), false);
        let parse_weight = |field: &&str| {
            field.parse().map_err(|_| Error::input(ModelError::InvalidWeight { field: field.to_string() }))
        };
        let weight: f64 = weight.map_or(Ok(0.0), parse_weight)?;
        is_weighted |= weight != 0.0 && weight != f64::INFINITY;
        ends_with_arc = arc.is_some();
        match arc {
            // In OpenFst, an infinite weight means that the final state or the arc is absent.
            None => builder.nfa.accepting[source.index()] = weight != f64::INFINITY,
            Some(_) if weight == f64::INFINITY => {}
            Some((target, label)) => {
                let name = if label.contains('@') { unescape_label(label).into() } else { Cow::Borrowed(label) };
                let symbol = parse_symbol(&name)?.map(|name| builder.symbol(name)).transpose()?;
                builder.add_move(source, symbol, target)?;
            }
        }
        Ok(())
    })?;
    builder.notes.extend(is_weighted.then_some(ModelNote::WeightsDropped));
    builder.nfa.starts =
        options.resolve_starts(vec![StateId::INITIAL], |name| states.get(strip_leading_zeros(name)))?;
    // A complete table, row by row, is what `write` gives. So is OpenFst's closure of a state that loops on all else.
    let may_be_closure = !ends_with_arc && !builder.nfa.accepting.contains(&false);
    builder.is_ordered = is_complete_table(&builder);
    let is_own = builder.is_ordered && !may_be_closure;
    resolve_epsilon_label(builder, options.use_zero().or(is_own.then_some(ZeroLabel::Symbol)))
}

fn is_complete_table(AutomatonBuilder { nfa, symbols, .. }: &AutomatonBuilder) -> bool {
    let width = symbols.names().len();
    let is_row = |row: &[Move]| {
        row.iter().enumerate().all(|(at, step)| step.source == row[0].source && step.symbol == Some(Symbol::new(at)))
    };
    nfa.moves.len() == width * nfa.accepting.len() && nfa.moves.chunks(width.max(1)).all(is_row)
}

/// Applies `zero` to the labels of `builder`. OpenFst writes epsilon as `0` or as its name in the symbol table, while
/// foma uses the same labels as symbols. Without `zero` such a label is an error, unless the file has other epsilon
/// transitions.
pub(super) fn resolve_epsilon_label(
    mut builder: AutomatonBuilder,
    zero: Option<ZeroLabel>,
) -> Result<AutomatonBuilder> {
    let names = builder.symbols.names().to_vec();
    let find_first_used =
        |labels: &[&'static str]| labels.iter().copied().find(|label| builder.symbols.get(label).is_some());
    match zero {
        Some(ZeroLabel::Empty) => {
            let Some(empty) = find_first_used(EPSILONS).or(find_first_used(&["λ", "0"])) else { return Ok(builder) };
            builder.symbols = Default::default();
            let intern_unless_epsilon = |name: &String| (name != empty).then(|| builder.symbols.intern(name));
            let symbols: Vec<_> = names.iter().map(intern_unless_epsilon).collect();
            builder
                .nfa
                .moves
                .iter_mut()
                .for_each(|step| step.symbol = step.symbol.and_then(|old| symbols[old.index()]));
            Ok(builder)
        }
        None if builder.nfa.moves.iter().all(|step| step.symbol.is_some()) => {
            match find_first_used(if names.iter().all(|name| is_integer(name)) { &["0"] } else { EPSILONS }) {
                Some(label) => Err(Error::input(ModelError::AmbiguousEpsilon { label })),
                None => Ok(builder),
            }
        }
        _ => Ok(builder),
    }
}

pub(super) fn write(out: &mut dyn Write, dfa: &Dfa) -> io::Result<()> {
    let labels = encode_labels(dfa.alphabet())?;
    let write_finals = |out: &mut dyn Write| {
        let mut accepting = dfa.table().states().filter(|&state| dfa.is_accepting(state));
        accepting.try_for_each(|state| writeln!(out, "{}", state.index()))
    };
    // Final states come first to distinguish the file from OpenFst's output, where 0 is epsilon.
    let has_finals_first = !dfa.accepting().contains(&false);
    if has_finals_first {
        write_finals(out)?;
    } else if labels.is_empty() && !dfa.is_accepting(StateId::INITIAL) {
        // The first line names the start, so there must be one.
        writeln!(out, "0\tInfinity")?;
    }
    for (edge, target) in dfa.table().edges() {
        let label = &labels[edge.symbol.index()];
        writeln!(out, "{}\t{}\t{label}\t{label}", edge.source.index(), target.index())?;
    }
    if has_finals_first { Ok(()) } else { write_finals(out) }
}

/// Returns OpenFst's symbol table for `labels`. Without it, OpenFst parses labels as numbers and 0 as epsilon.
pub(super) fn format_symbol_table(labels: Vec<String>) -> String {
    let symbols = ["<eps>".to_owned()].into_iter().chain(labels);
    symbols.enumerate().map(|(number, label)| format!("{label}\t{number}\n")).collect()
}

/// Returns the labels of the first arcs from state 0 in `lines`. If [`write()`] produced them, that is the alphabet.
pub(super) fn read_first_row_labels(lines: impl Iterator<Item = String>) -> Vec<String> {
    let first_row = lines.skip_while(|line| is_integer(line)).take_while(|line| line.starts_with("0\t"));
    first_row.filter_map(|line| line.split('\t').nth(2).map(str::to_owned)).collect()
}

/// Returns the escaped label of each symbol of `alphabet`.
pub(super) fn encode_labels(alphabet: &Alphabet) -> std::result::Result<Vec<String>, ModelError> {
    let label = |name: &String| {
        let label = ESCAPES.iter().fold(name.clone(), |label, (character, escape)| label.replace(character, escape));
        if !matches!(parse_symbol(name), Ok(Some(_)))
            || name.contains(['\n', '\r', '\0'])
            || unescape_label(&label) != *name
        {
            return Err(ModelError::UnrepresentableSymbol { format: ModelFormat::Att, name: name.clone() });
        }
        Ok(label)
    };
    alphabet.names().iter().map(label).collect()
}
