//! Predicates for the text that lists and tables contain besides their data.

use super::label::parse_standard_label;

/// What R, pandas, spreadsheets and databases write for a missing value.
pub const MISSING_MARKERS: &[&str] = &[
    "NA", "<NA>", "NaN", "nan", "NULL", "(null)", "N/A", "n/a", "\\N", "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?",
];

/// Returns true if `line` is a comment, or a Markdown code fence.
#[inline]
pub(crate) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes(), [b'#', b' ', ..] | [b'`', b'`', b'`', ..])
}

pub(crate) fn is_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && cell.chars().all(|c| c.is_ascii_digit() || " +-.,%eE".contains(c))
}

/// Returns true if `text` is how a spreadsheet saves an integer of 12 or more digits, such as `1.00101E+11`.
#[inline(always)]
pub(crate) fn is_rounded(text: &str) -> bool {
    matches!(text.as_bytes(), [b'1'..=b'9', .., b'E', b'+', b'1'..=b'9', b'0'..=b'9'])
        && !text.ends_with("10")
        && is_number(text)
}

/// Returns true if `cells` include a real number that is not a rounded integer, so that exponents are expected.
pub(crate) fn has_real_numbers<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    cells.any(|cell| {
        cell.contains(['.', ',', 'E']) && !is_rounded(cell) && cell.replace(',', ".").parse::<f64>().is_ok()
    })
}

#[inline]
pub(crate) fn is_total_label(cell: &str) -> bool {
    let name = cell.trim_end_matches(['s', 'S', ':']);
    ["total", "grand total"].iter().any(|total| total.eq_ignore_ascii_case(name))
}

/// Returns true if the `cells` after the word `Total` are numbers, other than a single binary label.
pub(crate) fn are_totals(cells: &[&str], has_binary_labels: bool) -> bool {
    cells.iter().all(|cell| is_number(cell))
        && !matches!(cells, [label] if has_binary_labels && parse_standard_label(label).is_some())
}

/// Returns true if `cell` is a list or a tuple of strings or numbers, as Python prints one.
pub(crate) fn is_printed_list(cell: &str) -> bool {
    let ([b'[', items @ .., b']'] | [b'(', items @ .., b')']) = cell.as_bytes() else { return false };
    matches!(items, [b'\'' | b'"', .., b'\'' | b'"' | b','] | [b'n', b'p', b'.', ..])
        || items.iter().all(|byte| b"0123456789-., ".contains(byte))
}

/// Removes surrounding white space, and the byte-order mark of a concatenated file.
#[inline]
pub(crate) fn trim_padding(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

/// Returns true if a reader could mistake `cell` for clutter unless it is quoted.
#[inline]
pub(crate) fn resembles_clutter(cell: &str) -> bool {
    trim_padding(cell).len() < cell.len()
        || is_comment(cell)
        || is_rounded(cell)
        || is_total_label(cell)
        || MISSING_MARKERS.contains(&cell)
}
