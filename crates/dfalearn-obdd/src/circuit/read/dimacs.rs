//! Formulas in DIMACS CNF.

use super::{check_count, parse_number};
use crate::CircuitError;
use crate::circuit::{Circuit, Literal, Logic};
use dfalearn_core::{Error, Result, limits};
use dfalearn_io::Input;

pub(super) fn read(input: Input<'_>) -> Result<Circuit> {
    let mut header = None;
    let (mut clauses, mut clause) = (Vec::new(), Vec::new());
    let (mut ended, mut size) = (false, 0);
    input.for_each_line(|line, line_number| {
        match (line.trim_start().bytes().next(), header) {
            // SATLIB's files end with "%" and an extra "0".
            (Some(b'%'), Some(_)) => ended = true,
            (None | Some(b'c' | b'C'), _) => {}
            _ if ended => {}
            (_, None) => header = Some((parse_header(line)?, line_number)),
            (_, Some(((variables, _), _))) => {
                for field in line.split_whitespace() {
                    size += 1;
                    if size > limits::MAX_CIRCUIT_GATES {
                        return Err(Error::limit("literals and clauses", limits::MAX_CIRCUIT_GATES));
                    }
                    let literal: i64 = field
                        .parse()
                        .map_err(|_| Error::input(CircuitError::InvalidLiteral { text: field.to_owned() }))?;
                    match literal.unsigned_abs() {
                        0 => clauses.push(std::mem::take(&mut clause)),
                        variable if variable <= variables as u64 => {
                            clause.push(Literal::new(variable as usize, literal < 0))
                        }
                        variable => {
                            return Err(Error::input(CircuitError::VariableOutOfRange { variable, count: variables }));
                        }
                    }
                }
            }
        }
        Ok(())
    })?;
    let ((variables, declared), line) = header.ok_or_else(|| Error::input(CircuitError::MissingCnfHeader))?;
    if !clause.is_empty() {
        clauses.push(clause);
    }
    if clauses.len() != declared {
        return Err(
            Error::input(CircuitError::ClauseCountMismatch { expected: declared, found: clauses.len() }).at_line(line)
        );
    }
    let inputs = (1..=variables).map(|variable| variable.to_string()).collect();
    Ok(Circuit { source: String::new(), inputs, outputs: vec!["formula".to_owned()], logic: Logic::Clauses(clauses) })
}

fn parse_header(line: &str) -> Result<(usize, usize)> {
    match line.to_ascii_lowercase().split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p", "cnf", variables, clauses] => {
            Ok((check_count("variables", parse_number(variables)?)?, parse_number(clauses)?))
        }
        _ => Err(Error::input(CircuitError::MissingCnfHeader)),
    }
}
