//! Detects the format of a file.

use dfalearn_core::{Error, ModelKind, Result};

use super::preview::{DELIMITERS, Preview};
use crate::dataset::abbadingo::{Header, has_length_field, is_stamina_row};
use crate::dataset::context::{LabelPolicy, ReadContext};
use crate::dataset::error::DatasetError;
use crate::dataset::note::DatasetNote;
use crate::dataset::options::{Columns, SampleFormat};
use crate::input::split_lines;

/// Returns the format of a file that starts with `text`. Fails if its lines could also be plain words.
pub(crate) fn detect_format(text: &str, context: &mut ReadContext<'_>) -> Result<SampleFormat> {
    let lines: Vec<&str> = split_lines(text).map(|(line, _)| line).filter(|line| !line.trim().is_empty()).collect();
    let Some((format, is_certain)) = match_format(text, &lines, context) else { return Ok(SampleFormat::List) };
    if !is_certain && !context.requires_labels() && may_be_list(&lines, context) {
        return Err(Error::input(DatasetError::AmbiguousFormat { format }));
    } else if !is_certain && context.label_policy == LabelPolicy::Ignored {
        context.add_note(DatasetNote::DetectedFormat { format });
    }
    Ok(format)
}

/// Returns true if a file that starts with `text` is a JSON array of objects.
pub(crate) fn is_json_array(text: &str) -> bool {
    text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
}

/// Returns true if a file that starts with `text` has the structure of a format, or a column of labels.
pub(crate) fn is_structured(text: &str, lines: &[&str], context: &ReadContext<'_>) -> bool {
    match match_format(text, lines, context) {
        Some((_, true) | (SampleFormat::JsonLines, _)) => true,
        Some(_) => has_label_column(&Preview::new(text, DELIMITERS, context), context),
        None => false,
    }
}

fn has_label_column(preview: &Preview, context: &ReadContext<'_>) -> bool {
    (0..preview.width()).any(|column| preview.count_labels(column, context) * 2 > preview.rows.len())
}

/// Returns true if there is no model, or if most `lines` are words over its alphabet.
fn may_be_list(lines: &[&str], context: &ReadContext<'_>) -> bool {
    let Some(alphabet) = &context.options.split_like else { return true };
    // Some models skip white space, but users do not put tabs inside words.
    let allows_tabs = alphabet.symbol("\t").is_some()
        || context.options.splitter().is_ok_and(|tokenizer| tokenizer.separator().contains('\t'));
    is_true_for_majority(lines, |line| context.is_known_word(line) && (allows_tabs || !line.contains('\t')))
}

/// Returns the format that `lines` match, and whether the match excludes a plain list.
fn match_format(text: &str, lines: &[&str], context: &ReadContext<'_>) -> Option<(SampleFormat, bool)> {
    let (&first, rest) = lines.split_first()?;
    let (requires_labels, start) = (context.requires_labels(), first.trim());
    let selects_columns = context.options.columns != Columns::default();
    if ["<?xml", "<!--", "<log"].iter().any(|prefix| start.starts_with(prefix)) && text.contains("<log") {
        return Some((SampleFormat::Xes, true));
    }
    let is_json = start.starts_with("{\"") || start.starts_with("{ ") || start.starts_with("[\"") && !requires_labels;
    if is_json && serde_json::from_str::<serde::de::IgnoredAny>(start).is_ok()
        || requires_labels && (is_json_array(text) || matches!(start, "[" | "{"))
    {
        // A DFA may describe JSON text, but objects are never the traces of a model with counts.
        let has_objects =
            context.kind.is_some_and(ModelKind::has_counts) && lines.iter().all(|line| line.starts_with('{'));
        return Some((SampleFormat::JsonLines, selects_columns || has_objects));
    }
    if let Ok(header) = Header::parse(first) {
        // Rows of both formats state their length. With a tab, `01 1` could also be a word and its label.
        let [unlabelled, labelled] = [0, 1].map(|index| rest.iter().filter(|row| has_length_field(row, index)).count());
        let format = if labelled >= unlabelled { SampleFormat::Abbadingo } else { SampleFormat::Pautomac };
        let (matches, has_spaces) = (labelled.max(unlabelled), !first.contains('\t'));
        let has_symbols = rest.iter().any(|row| row.split_ascii_whitespace().nth(2).is_some());
        let is_certain = matches == rest.len() && matches >= 2 && has_symbols && header.word_count >= matches as u64;
        let is_likely = matches * 2 >= rest.len() && (matches > 0 || header.word_count == 0);
        if is_certain || requires_labels && has_spaces || (has_spaces || has_symbols) && is_likely {
            return Some((format, is_certain));
        }
    }
    // A single line such as `-` or `a,1` is a word to classify.
    if !requires_labels && rest.is_empty() && !first.contains([' ', '\t']) && !selects_columns {
        return None;
    }
    if is_stamina_row(first) && is_true_for_majority(lines, is_stamina_row) {
        return Some((SampleFormat::Stamina, false));
    }
    let preview = Preview::new(text, DELIMITERS, context);
    let format = if preview.dialect.delimiter == b'\t' { SampleFormat::Tsv } else { SampleFormat::Csv };
    let has_labels = has_label_column(&preview, context);
    let is_table = requires_labels || has_labels || preview.header.is_some() || format == SampleFormat::Tsv;
    (selects_columns || preview.width() > 1 && is_table).then_some((format, selects_columns || preview.role_count > 1))
}

fn is_true_for_majority(lines: &[&str], predicate: impl Fn(&str) -> bool) -> bool {
    lines.iter().filter(|line| predicate(line)).count() * 2 >= lines.len()
}
