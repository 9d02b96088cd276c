//! Learns a [`Profile`] from a table.

use std::collections::BTreeMap;

use dfalearn_core::sample::OrderedSubsample;
use dfalearn_core::{Control, Error, Result};
use dfalearn_io::{Input, TableSink, read_cells};
use dfalearn_passive::validation::has_sufficient_rows;
use dfalearn_pattern::{ColumnFormat, detect_drift, learn_format};
use rayon::prelude::*;

use super::{ColumnProfile, FORMAT_NAME, Profile, ProfileError, VERSION, check_unique_names, is_missing_marker};

/// The maximum memory for the cells of a table, each of which takes its text and an offset.
const MAX_TABLE_BYTES: usize = 2_000_000_000;

/// The cells of one column.
#[derive(Default)]
struct ColumnCells {
    name: String,
    /// The concatenated values that are not missing, and the offset at which each ends.
    text: String,
    ends: Vec<u32>,
    marker_counts: BTreeMap<String, u64>,
}

#[derive(Default)]
struct TableCells {
    columns: Vec<ColumnCells>,
    row_count: u64,
    byte_count: usize,
}

impl TableSink for TableCells {
    fn set_header(&mut self, names: &[String]) -> Result<()> {
        self.columns = names.iter().map(|name| ColumnCells { name: name.clone(), ..ColumnCells::default() }).collect();
        check_unique_names(names)
    }

    fn add_row(&mut self, _line: u64, cells: &mut dyn Iterator<Item = &str>) -> Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.byte_count += cell.len() + size_of::<u32>();
            if is_missing_marker(cell) {
                *column.marker_counts.entry(cell.to_owned()).or_default() += 1;
            } else {
                column.text.push_str(cell);
                column.ends.push(column.text.len() as u32);
            }
        }
        self.row_count += 1;
        if self.byte_count > MAX_TABLE_BYTES { Err(Error::limit("bytes in a table", MAX_TABLE_BYTES)) } else { Ok(()) }
    }
}

impl Profile {
    /// Learns the format of each column of a CSV or TSV table with a header.
    ///
    /// # Errors
    ///
    /// Fails if `input` is unreadable, malformed or too large, or if `control` stops the work.
    pub fn learn(input: Input<'_>, control: &Control) -> Result<Self> {
        let (name, mut table) = (input.name().to_owned(), TableCells::default());
        read_cells(input, &mut table)?;
        if table.row_count == 0 {
            return Err(Error::input(ProfileError::NoRows).in_file(name));
        }
        let profile_all =
            || table.columns.into_par_iter().map(|cells| profile_column(cells, control)).collect::<Result<_>>();
        let columns = control.parallel(profile_all)?;
        Ok(Profile { format: FORMAT_NAME.to_owned(), version: VERSION, row_count: table.row_count, columns })
    }
}

fn profile_column(cells: ColumnCells, control: &Control) -> Result<ColumnProfile> {
    let ColumnCells { name, text, ends, mut marker_counts } = cells;
    let starts = [0].into_iter().chain(ends.iter().copied());
    let mut values = Vec::from_iter(starts.zip(&ends).map(|(start, &end)| &text[start as usize..end as usize]));
    let mut profile = ColumnProfile {
        name,
        expression: None,
        missing_values: Vec::new(),
        missing_count: 0,
        outlier_count: 0,
        trusted: true,
    };
    // `NA` among country codes is a value. Its rows have lost their order, so they are no part of the test for drift.
    let mut ordered_rows = OrderedSubsample::default();
    values.iter().for_each(|&value| ordered_rows.push_with(|| value));
    let is_value = |marker: &String, _: &mut u64| values.iter().any(|value| have_same_shape(marker, value));
    let value_counts = Vec::from_iter(marker_counts.extract_if(.., is_value));
    values
        .extend(value_counts.iter().flat_map(|(marker, count)| std::iter::repeat_n(marker.as_str(), *count as usize)));
    if let Some(ColumnFormat { matcher, miss_rate }) = learn_format(&values, control)?
        && let Ok(expression) = matcher.model().to_regex()
    {
        profile.expression = Some(expression);
        profile.outlier_count = values.iter().filter(|value| !matcher.is_match(value)).count() as u64;
        let (ordered_rows, row_count) = (Vec::from_iter(ordered_rows.into_rows()), values.len() as u64);
        let outlier_fraction = profile.outlier_count as f64 / row_count as f64;
        profile.trusted = has_sufficient_rows(&ordered_rows, row_count, outlier_fraction, miss_rate)
            && !detect_drift(matcher.model(), &ordered_rows);
    }
    profile.missing_count = marker_counts.values().sum();
    profile.missing_values = marker_counts.into_keys().collect();
    Ok(profile)
}

/// Returns true if `left` and `right` differ only by letters of the same case.
fn have_same_shape(left: &str, right: &str) -> bool {
    let get_shape = |byte: u8| match byte {
        b'a'..=b'z' => b'a',
        b'A'..=b'Z' => b'A',
        _ => byte,
    };
    left.len() == right.len() && left.bytes().map(get_shape).eq(right.bytes().map(get_shape))
}
