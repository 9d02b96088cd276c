//! Combinational circuits in AIGER, as text (`aag`) or binary (`aig`).

use std::borrow::Cow;
use std::collections::HashMap;

use super::{check_count, generate_names, parse_number};
use crate::CircuitError;
use crate::circuit::{Circuit, Literal, Logic};
use dfalearn_core::{Error, Result, limits};

/// The unread part of the file.
struct Cursor<'a> {
    bytes: &'a [u8],
    line: u64,
    max_variable: usize,
    /// Whether the header ends in CR, so that a CR among binary gates may have been an LF, or nothing.
    has_converted_line_ends: bool,
}

#[derive(Clone, Copy)]
enum Definition {
    /// A gate that has no node yet, with its operands as the file has them, and its line.
    Gate([usize; 2], u64),
    /// A gate whose operands are being given nodes.
    InProgress,
    Node(usize),
}

pub(super) fn read(bytes: &[u8]) -> Result<Circuit> {
    let has_converted_line_ends = memchr::memchr2(b'\n', b'\r', bytes).is_some_and(|end| bytes[end] == b'\r');
    let mut cursor = Cursor { bytes, line: 0, max_variable: 0, has_converted_line_ends };
    read_from(&mut cursor).map_err(|error| error.at_line(cursor.line.max(1)))
}

fn read_from(cursor: &mut Cursor<'_>) -> Result<Circuit> {
    let (binary, [inputs, outputs, gates]) = cursor.read_header()?;
    let mut definitions = HashMap::from([(0, Definition::Node(0))]);
    let mut define = |literal: usize, definition| {
        if literal % 2 == 1 || definitions.insert(literal / 2, definition).is_some() {
            return Err(Error::input(CircuitError::InvalidDefinition { literal }));
        }
        Ok(())
    };
    for node in 1..=inputs {
        let [literal] = if binary { [2 * node] } else { cursor.read_literals()? };
        define(literal, Definition::Node(node))?;
    }
    let roots: Vec<_> =
        (0..outputs).map(|_| Ok((cursor.read_literals::<1>()?[0], cursor.line))).collect::<Result<_>>()?;
    for variable in inputs + 1..=inputs + gates {
        let [literal, left, right] =
            if binary { cursor.read_binary_gate(2 * variable)? } else { cursor.read_literals()? };
        define(literal, Definition::Gate([left, right], cursor.line))?;
    }
    let (mut inputs, mut outputs) = (generate_names("i", inputs), generate_names("o", outputs));
    cursor.read_symbols(&mut inputs, &mut outputs)?;
    let logic = sort_topologically(definitions, inputs.len(), &roots)?;
    Ok(Circuit { source: String::new(), inputs: inputs.into(), outputs, logic })
}

/// Puts the gates that the outputs need after their operands, which a text file need not have done.
fn sort_topologically(
    mut definitions: HashMap<usize, Definition>,
    inputs: usize,
    roots: &[(usize, u64)],
) -> Result<Logic> {
    let get_literal = |definitions: &HashMap<_, _>, literal: usize| match definitions.get(&(literal / 2)) {
        Some(&Definition::Node(node)) => Some(Literal::new(node, literal % 2 == 1)),
        _ => None,
    };
    let (mut gates, mut outputs) = (Vec::new(), Vec::new());
    for &root in roots {
        let mut path = Vec::new();
        let mut next_literal = Some(root);
        loop {
            if let Some((literal, line)) = next_literal.take() {
                let reject = |cause| Err(Error::input(cause).at_line(line));
                match definitions.get(&(literal / 2)) {
                    None => return reject(CircuitError::UndefinedLiteral { literal }),
                    Some(Definition::InProgress) => return reject(CircuitError::CyclicLiteral { literal }),
                    Some(&Definition::Gate(operands, line)) => {
                        definitions.insert(literal / 2, Definition::InProgress);
                        path.push((literal / 2, operands, line));
                    }
                    Some(Definition::Node(_)) => {}
                }
            }
            let Some(&(variable, operands, line)) = path.last() else { break };
            match operands.map(|operand| get_literal(&definitions, operand)) {
                [None, _] => next_literal = Some((operands[0], line)),
                [_, None] => next_literal = Some((operands[1], line)),
                [Some(left), Some(right)] => {
                    gates.push([left, right]);
                    definitions.insert(variable, Definition::Node(inputs + gates.len()));
                    path.pop();
                }
            }
        }
        outputs.extend(get_literal(&definitions, root.0));
    }
    Ok(Logic::Gates { gates, outputs })
}

impl<'a> Cursor<'a> {
    /// The next line that is not blank.
    fn next_line(&mut self) -> Option<Cow<'a, str>> {
        while !self.bytes.is_empty() {
            let end = memchr::memchr2(b'\n', b'\r', self.bytes)
                .map_or(self.bytes.len(), |end| end + if self.bytes[end..].starts_with(b"\r\n") { 2 } else { 1 });
            let line;
            (line, self.bytes) = self.bytes.split_at(end);
            self.line += 1;
            if !line.trim_ascii().is_empty() {
                return Some(String::from_utf8_lossy(line.trim_ascii()));
            }
        }
        None
    }

    /// Whether the file is binary, and its numbers of inputs, outputs and gates.
    fn read_header(&mut self) -> Result<(bool, [usize; 3])> {
        let line = self.next_line().unwrap_or_default();
        let mut fields = line.split_whitespace();
        let kind = fields
            .next()
            .filter(|kind| ["aag", "aig"].contains(kind))
            .ok_or_else(|| Error::input(CircuitError::MissingAigerHeader))?;
        let numbers: Vec<usize> = fields.take(9).map(parse_number).collect::<Result<_>>()?;
        let [max_variable, inputs, latches, outputs, gates, ref properties @ ..] = numbers[..] else {
            return Err(Error::input(CircuitError::MissingAigerHeader));
        };
        if latches > 0 {
            return Err(Error::input(CircuitError::Latches { count: latches }));
        }
        if properties.iter().any(|&count| count > 0) {
            return Err(Error::input(CircuitError::Properties));
        }
        if gates > limits::MAX_CIRCUIT_GATES {
            return Err(Error::limit("gates", limits::MAX_CIRCUIT_GATES));
        }
        if check_count("inputs", inputs)? + gates > max_variable {
            return Err(Error::input(CircuitError::TooFewVariables { inputs, gates, max_variable }));
        }
        self.max_variable = max_variable;
        Ok((kind == "aig", [inputs, check_count("outputs", outputs)?, gates]))
    }

    fn read_literals<const N: usize>(&mut self) -> Result<[usize; N]> {
        let line = self.next_line().ok_or_else(|| Error::input(CircuitError::TruncatedAiger))?;
        let literals: Vec<usize> = line.split_whitespace().take(N + 1).map(parse_number).collect::<Result<_>>()?;
        if let Some(&literal) = literals.iter().find(|&literal| literal / 2 > self.max_variable) {
            return Err(Error::input(CircuitError::LiteralOutOfRange { literal, max_variable: self.max_variable }));
        }
        literals
            .try_into()
            .map_err(|_| Error::input(CircuitError::LiteralCountMismatch { line: line.into_owned(), expected: N }))
    }

    /// A gate's literal and operands, each of which is stored as its distance from the one before.
    fn read_binary_gate(&mut self, literal: usize) -> Result<[usize; 3]> {
        let mut read_operand = |previous: usize| {
            let length = 1 + self
                .bytes
                .iter()
                .position(|byte| byte & 0x80 == 0)
                .ok_or_else(|| Error::input(CircuitError::TruncatedAiger))?;
            let groups;
            (groups, self.bytes) = self.bytes.split_at(length);
            if self.has_converted_line_ends && groups.contains(&b'\r') {
                return Err(Error::input(CircuitError::ConvertedLineEnds));
            }
            let distance = groups
                .iter()
                .try_rfold(0_usize, |high, group| Some(high.checked_mul(128)? | usize::from(group & 0x7f)));
            let out_of_range = || Error::input(CircuitError::OperandOutOfRange { gate: literal });
            distance.and_then(|distance| previous.checked_sub(distance)).ok_or_else(out_of_range)
        };
        let left = read_operand(literal)?;
        Ok([literal, left, read_operand(left)?])
    }

    /// Reads the names, up to the comments.
    fn read_symbols(&mut self, inputs: &mut [String], outputs: &mut [String]) -> Result<()> {
        while let Some(line) = self.next_line().filter(|line| !line.starts_with('c')) {
            let invalid_symbol = || Error::input(CircuitError::InvalidSymbol { line: line.to_string() });
            let (position, name) = line.split_once([' ', '\t']).ok_or_else(invalid_symbol)?;
            let slot = match position.split_at_checked(1).map(|(kind, index)| (kind, index.parse::<usize>())) {
                Some(("i", Ok(index))) => inputs.get_mut(index),
                Some(("o", Ok(index))) => outputs.get_mut(index),
                _ => None,
            };
            *slot.ok_or_else(invalid_symbol)? = name.trim().to_owned();
        }
        Ok(())
    }
}
