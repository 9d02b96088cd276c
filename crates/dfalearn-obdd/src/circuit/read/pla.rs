//! Espresso's PLA tables.

use super::{check_count, generate_names, parse_number};
use crate::CircuitError;
use crate::circuit::{Circuit, Cover, Logic};
use dfalearn_core::{Error, Result};
use dfalearn_io::Input;

#[derive(Default)]
struct Reader {
    inputs: Option<usize>,
    outputs: Option<usize>,
    /// The values of `.p`, `.ilb` and `.ob`, each with its line.
    rows: Option<(usize, u64)>,
    input_names: Option<(Vec<String>, u64)>,
    output_names: Option<(Vec<String>, u64)>,
    cover: Cover,
    ended: bool,
}

pub(super) fn read(input: Input<'_>) -> Result<Circuit> {
    let mut reader =
        Reader { cover: Cover { lists_on: true, lists_dont_cares: true, ..Cover::default() }, ..Reader::default() };
    input.for_each_line(|line, number| match line.split('#').next().unwrap_or_default().trim() {
        text if text.is_empty() || reader.ended => Ok(()),
        text if text.starts_with('.') => reader.read_keyword(text, number),
        text => reader.read_row(text, number),
    })?;
    let (inputs, outputs) = reader.widths()?;
    let found = reader.cover.lines.len();
    // Espresso ignores .p, so an edited table may disagree with it. Without .e, though, it was truncated.
    if let Some((rows, line)) = reader.rows.filter(|&(rows, _)| found < rows && !reader.ended) {
        return Err(Error::input(CircuitError::TruncatedTable { expected: rows, found }).at_line(line));
    }
    let (inputs, outputs) =
        (resolve_names(reader.input_names, "x", inputs)?, resolve_names(reader.output_names, "y", outputs)?);
    Ok(Circuit { source: String::new(), inputs: inputs.into(), outputs, logic: Logic::Table(reader.cover) })
}

fn resolve_names(given: Option<(Vec<String>, u64)>, prefix: &str, count: usize) -> Result<Vec<String>> {
    match given {
        None => Ok(generate_names(prefix, count)),
        Some((names, _)) if names.len() == count => Ok(names),
        Some((names, line)) => {
            Err(Error::input(CircuitError::NameCountMismatch { names: names.len(), columns: count }).at_line(line))
        }
    }
}

impl Reader {
    fn widths(&self) -> Result<(usize, usize)> {
        self.inputs.zip(self.outputs).ok_or_else(|| Error::input(CircuitError::MissingPlaHeader))
    }

    fn read_keyword(&mut self, text: &str, line: u64) -> Result<()> {
        let (keyword, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        // A spreadsheet fills up each row with empty cells.
        let value = value.trim_end_matches([',', ';']).trim();
        let names = || Some((value.split_whitespace().map(str::to_owned).collect(), line));
        match keyword.to_ascii_lowercase().as_str() {
            ".i" if self.inputs.is_none() => self.inputs = Some(check_count("inputs", parse_number(value)?)?),
            ".o" if self.outputs.is_none() => self.outputs = Some(check_count("outputs", parse_number(value)?)?),
            ".i" | ".o" => return Err(Error::input(CircuitError::DuplicateKeyword { keyword: keyword.to_owned() })),
            ".p" => self.rows = Some((parse_number(value)?, line)),
            ".ilb" => self.input_names = names(),
            ".ob" | ".olb" => self.output_names = names(),
            ".type" => {
                let kind = value.to_ascii_lowercase();
                if !["f", "fd", "fr", "fdr", "r", "dr"].contains(&kind.as_str()) {
                    return Err(Error::input(CircuitError::UnknownPlaType { name: value.to_owned() }));
                }
                self.cover.lists_on = kind.contains('f');
                (self.cover.lists_dont_cares, self.cover.lists_off) = (kind.contains('d'), kind.contains('r'));
            }
            ".e" | ".end" => self.ended = true,
            // These direct a minimiser, and do not change what the rows say.
            ".phase" | ".pair" => {}
            _ => return Err(Error::input(CircuitError::UnsupportedKeyword { keyword: keyword.to_owned() })),
        }
        Ok(())
    }

    fn read_row(&mut self, text: &str, line: u64) -> Result<()> {
        let (inputs, outputs) = self.widths()?;
        let is_separator = |c: char| c.is_whitespace() || matches!(c, '|' | ',' | ';');
        let start = self.cover.cells.len();
        for (column, cell) in text.chars().filter(|&c| !is_separator(c)).enumerate() {
            self.cover.cells.push(match (cell, column >= inputs) {
                ('0', _) => b'0',
                ('1', _) | ('4', true) => b'1',
                ('-' | '2', _) => b'-',
                ('~' | '3', true) => b'~',
                _ => return Err(Error::input(CircuitError::InvalidCell { cell })),
            });
        }
        let width = self.cover.cells.len() - start;
        // Separators may be anywhere, but if there are any, one divides the inputs from the outputs.
        let mut ends = text.split(is_separator).scan(0, |end, field| Some(std::mem::replace(end, *end + field.len())));
        let divided = !text.contains(is_separator) || inputs == 0 || ends.any(|end| end == inputs);
        if width != inputs + outputs || !divided {
            return Err(Error::input(CircuitError::RowWidthMismatch { row: text.to_owned(), inputs, outputs }));
        }
        self.cover.lines.push(line);
        Ok(())
    }
}
