//! The functions that a table of cubes defines, with the rows that do not matter filled in.

use super::{Circuit, Cover, Graph, Literal, Logic};
use crate::CircuitError;
use dfalearn_core::{Error, Result, Symbol};

impl Circuit {
    pub(super) fn cover_completions(
        &self,
        cover: &Cover,
        output: usize,
        graph: &mut Graph,
        variables: &[Literal],
    ) -> Result<[Literal; 2]> {
        let mut union = |marks: &[u8]| {
            let mut outside = Vec::new();
            for (cube, _) in marks.iter().flat_map(|&mark| self.rows(cover, output, mark)) {
                let fixed = cube.iter().zip(variables).filter(|(cell, _)| **cell != b'-');
                outside
                    .push(!graph.and_all(fixed.map(|(&cell, variable)| variable.negated_if(cell == b'0')).collect())?);
            }
            Ok::<_, Error>(!graph.and_all(outside)?)
        };
        let with_zeros = match (cover.lists_on, cover.lists_dont_cares) {
            (true, _) => union(b"1")?,
            (false, true) => !union(b"0-")?,
            (false, false) => !union(b"0")?,
        };
        let with_ones = match (cover.lists_off, cover.lists_dont_cares) {
            (true, false) if !cover.lists_on => with_zeros,
            (true, _) => !union(b"0")?,
            (false, true) => union(b"1-")?,
            (false, false) => with_zeros,
        };
        Ok([with_zeros, with_ones])
    }

    /// The cubes that have `mark` for an output, with their lines.
    fn rows<'a>(&self, cover: &'a Cover, output: usize, mark: u8) -> impl Iterator<Item = (&'a [u8], u64)> + use<'a> {
        let inputs = self.inputs.len();
        let rows = cover.cells.chunks(inputs + self.outputs.len()).zip(&cover.lines);
        rows.filter(move |(row, _)| row[inputs + output] == mark).map(move |(row, &line)| (&row[..inputs], line))
    }

    /// The error for a row, given as the word that is read in `order`, that is both on and off.
    pub(crate) fn conflict_error(&self, output: usize, order: &[usize], word: &[Symbol]) -> Error {
        let mut row = vec!['0'; order.len()];
        order.iter().zip(word).filter(|(_, bit)| bit.index() == 1).for_each(|(&input, _)| row[input] = '1');
        let row = String::from_iter(row);
        let line = |mark| {
            let Logic::Table(cover) = &self.logic else { return 0 };
            let covers = |cube: &[u8]| cube.iter().zip(row.bytes()).all(|(&cell, bit)| cell == b'-' || cell == bit);
            self.rows(cover, output, mark).find(|(cube, _)| covers(cube)).map_or(0, |(_, line)| line)
        };
        let (on_line, off_line, output) = (line(b'1'), line(b'0'), self.outputs[output].clone());
        Error::input(CircuitError::ConflictingRow { row, on_line, off_line, output }).at_line(on_line.max(off_line))
    }
}
