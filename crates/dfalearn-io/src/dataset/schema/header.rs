//! Recognises headers with unconventional names, and missing values, by comparing a cell with the rest of its column.

use std::collections::HashSet;

use dfalearn_core::{Error, ModelKind, Result};

use super::preview::Preview;
use crate::dataset::context::ReadContext;
use crate::dataset::error::{LabelError, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::role::Role;

/// The number of leading characters of a cell that are compared.
const MAX_COMPARED_CHARACTERS: usize = 100;

/// The minimum number of cells among which an outlier is significant.
const MIN_COMPARED_CELLS: usize = 5;

/// A column with at most this many distinct letters, such as `abba`, holds no natural-language name.
const MAX_FORMAL_ALPHABET: usize = 3;

/// Decides whether the first row is the header, given the `word` and `label` columns. Fails if that is ambiguous.
pub(crate) fn resolve_header(
    preview: &mut Preview,
    word: usize,
    label: Option<usize>,
    context: &mut ReadContext<'_>,
) -> Result<()> {
    let (columns, is_moore) = (&context.options.columns, context.kind == Some(ModelKind::Moore));
    let fail_ambiguous = |role: Role, name: &str, column: usize| {
        Err(Error::input(TableError::AmbiguousHeader { option: role.option(), name: name.into(), number: column + 1 }))
    };
    let words = Vec::from_iter(preview.column(word));
    let labels = Vec::from_iter(label.into_iter().flat_map(|label| preview.column(label)));
    match (&preview.header, &preview.rows[..], label) {
        // `accepted` may be the name of a column, or a label in it.
        (Some(header), _, Some(label)) if context.is_label(header.cell(label)) && !header.is_range_index() => {
            let name = header.cell(label);
            let is_similar = |cell: &&str| cell.eq_ignore_ascii_case(name) || cell.to_lowercase().starts_with("reject");
            if context.label_parser.is_custom() || labels.iter().any(is_similar) {
                if columns.label.is_none() {
                    return fail_ambiguous(Role::Label, name, label);
                } else if Role::Label.is_numbered(columns) {
                    (preview.skipped_lines, preview.header) = (header.line - 1, None);
                }
            }
        }
        (None, [first, rest @ ..], Some(label))
            if !is_moore && !rest.is_empty() && !context.is_label(labels[0]) && !first.is_range_index() =>
        {
            // With one custom label, the first other label is the opposite one, unless a second competes with it.
            let is_anomalous = (preview.count_labels(label, context) == rest.len()) != context.label_parser.is_custom();
            if labels[0].is_empty() && context.requires_labels() {
                return Err(Error::input(LabelError::EmptyInFirstRow));
            } else if is_anomalous && is_first_unique(&labels) && labels[0].contains(char::is_alphabetic) {
                if !has_own_characters(&words, 0) && !lacks_common_class(&words) {
                    return Err(Error::input(LabelError::UnknownInFirstRow { label: labels[0].into() }));
                }
                context.add_note(DatasetNote::DetectedLabelHeader { line: first.line });
                preview.set_header(0);
            }
        }
        (None, [first, _, ..], _) if !Role::Word.is_numbered(columns) => {
            let is_range_index = first.is_range_index() && first.cell(0) == "0";
            // Any text may be a Moore machine's label, but the name of a column does not recur.
            let may_have_label_name = is_moore && label.is_some() && is_first_unique(&labels);
            let is_ambiguous = match label {
                // `0,1` is also the first row of many samples over two digits.
                Some(_) if is_range_index => is_moore || is_first_outlier(&words) || is_first_outlier(&labels),
                Some(_) => {
                    may_have_label_name && (is_name(labels[0]) || may_be_header(&labels) || may_be_header(&words))
                }
                None => may_be_header(&words),
            };
            // A name that is empty, or is the number of a column, cannot be specified.
            let (role, column) = match label {
                Some(label) if words[0].is_empty() || is_range_index && label == 0 => (Role::Label, label),
                _ => (Role::Word, word),
            };
            if is_ambiguous && !role.is_numbered(columns) {
                if !is_certain_header(&words) {
                    return fail_ambiguous(role, first.cell(column), column);
                }
                context.add_note(DatasetNote::DetectedHeader { line: first.line, word_column: word + 1 });
                preview.set_header(0);
            }
        }
        _ => {}
    }
    Ok(())
}

/// Returns true if the first of a list's `words` may be a header. Lists rarely have one, so it must be distinctive.
pub(crate) fn has_list_header(words: &[&str]) -> bool {
    is_certain_header(words) || words.len() >= MIN_COMPARED_CELLS && is_name(words[0]) && is_first_disjoint(words)
}

/// Returns those of `markers` that resemble none of `cells`. `NA` among country codes is a value, and not missing.
pub(crate) fn find_missing_markers<'a>(
    cells: impl Iterator<Item = &'a str>,
    markers: &[&'static str],
) -> Vec<&'static str> {
    let values = Vec::from_iter(cells.filter(|cell| !markers.contains(cell)));
    let resembles = |marker: &str, value: &str| {
        value.len().abs_diff(marker.len()) <= 1 && get_classes(value) == get_classes(marker)
    };
    markers.iter().copied().filter(|marker| !values.iter().any(|value| resembles(marker, value))).collect()
}

fn is_certain_header(cells: &[&str]) -> bool {
    cells.len() >= MIN_COMPARED_CELLS
        && cells[0].len() > 1
        && cells[0].starts_with(char::is_alphabetic)
        && (lacks_common_class(cells) || are_others_codes(cells) && is_first_disjoint(cells))
}

fn may_be_header(cells: &[&str]) -> bool {
    let letters: HashSet<char> = cells.iter().flat_map(|cell| get_prefix(cell)).filter(|c| c.is_alphabetic()).collect();
    is_first_unique(cells)
        && ((matches!(cells[0], "0" | "#") || cells[0].contains(char::is_alphabetic)) && is_first_outlier(cells)
            || is_name(cells[0]) && (letters.len() > MAX_FORMAL_ALPHABET || has_own_characters(cells, 0)))
}

/// Returns true if no other cell has the character classes of the first, or if all others are long codes.
fn is_first_outlier(cells: &[&str]) -> bool {
    cells.len() >= MIN_COMPARED_CELLS && are_others_codes(cells) && cells[1].len() > 3
        || cells[1..].iter().all(|cell| get_classes(cell) != get_classes(cells[0]))
}

/// Returns true if all cells but the first have one length, which the first does not have.
fn are_others_codes(cells: &[&str]) -> bool {
    let get_length = |index: usize| cells[index].chars().count();
    (0..cells.len()).all(|index| (get_length(index) == get_length(1)) == (index > 0))
}

/// Returns true if the first cell lacks a character class that all others have, as `email` lacks `@`.
fn lacks_common_class(cells: &[&str]) -> bool {
    let others = cells[1..].iter().filter(|cell| !cell.is_empty()).map(|cell| get_classes(cell));
    others.reduce(|common, classes| common & classes).is_some_and(|common| common & !get_classes(cells[0]) != 0)
}

/// Returns the character classes in `cell` as a bit set: capitals, other letters, digits, and each punctuation mark.
fn get_classes(cell: &str) -> u128 {
    let get_class = |c: char| match c {
        _ if c.is_uppercase() => 'A',
        _ if c.is_numeric() => '0',
        _ if c.is_alphabetic() || !c.is_ascii() => 'a',
        punctuation => punctuation,
    };
    get_prefix(cell).filter(|c| !c.is_whitespace()).fold(0, |set, c| set | 1 << u32::from(get_class(c)))
}

/// Returns true if most characters of the cell at `index` occur in no other cell.
fn has_own_characters(cells: &[&str], index: usize) -> bool {
    let is_own = |&c: &char| cells.iter().enumerate().all(|(other, cell)| other == index || !cell.contains(c));
    get_prefix(cells[index]).filter(is_own).count() * 2 > get_prefix(cells[index]).count()
}

/// Returns true if [`has_own_characters`] holds for the first cell and no other.
fn is_first_disjoint(cells: &[&str]) -> bool {
    (0..cells.len()).all(|index| has_own_characters(cells, index) == (index == 0))
}

fn is_first_unique(cells: &[&str]) -> bool {
    !cells[1..].iter().any(|cell| cell.eq_ignore_ascii_case(cells[0]))
}

fn is_name(cell: &str) -> bool {
    cell.len() > 1 && cell.chars().all(|c| c.is_alphabetic() || " _-".contains(c))
}

fn get_prefix(cell: &str) -> impl Iterator<Item = char> {
    cell.chars().take(MAX_COMPARED_CHARACTERS)
}
