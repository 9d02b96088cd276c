//! Words that are plain text: the lines of a list, and the word cells of a table.

use dfalearn_core::{Error, ModelKind, Result};

use crate::dataset::applicability::RecordKind;
use crate::dataset::clutter::{has_real_numbers, is_comment, is_rounded, trim_padding};
use crate::dataset::context::{Label, LabelPolicy, ReadContext};
use crate::dataset::error::{ClutterKind, DatasetError, LabelError, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::SampleFormat;
use crate::dataset::schema::{PREVIEW_LINES, check_printed_lists, has_list_header};
use crate::input::{Input, split_lines};

/// If no word is shorter than this, a blank is more likely to be a missing value than the empty word.
const MIN_LONG_WORD: usize = 4;

/// Reads one word from each line of `input`.
pub(super) fn read_list(mut input: Input<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    if context.requires_labels() {
        let is_mealy = context.targets(ModelKind::Mealy);
        return Err(
            if is_mealy { Error::input(DatasetError::NoOutputs) } else { Error::input(LabelError::Missing) }.at_line(1)
        );
    }
    context.check_options(SampleFormat::List, RecordKind::Word)?;
    let (mut text, is_training) = (String::new(), context.label_policy != LabelPolicy::Ignored);
    if !context.keeps_clutter() || !context.has_explicit_split {
        (text, input) = input.peek_lines(PREVIEW_LINES)?;
    }
    let lines = (1..).zip(split_lines(&text).map(|(line, _)| trim_padding(line)));
    let (numbers, words): (Vec<u64>, Vec<&str>) =
        lines.filter(|(_, line)| !line.is_empty() && !is_comment(line)).unzip();
    if is_training {
        check_printed_lists(numbers.iter().copied().zip(words.iter().copied()), context)?;
    }
    if context.kind.is_some_and(ModelKind::has_counts) && !context.has_explicit_split {
        infer_trace_split(&words, context)?;
    }
    let header_line = (is_training && has_list_header(&words)).then(|| numbers[0]);
    let (may_be_rounded, mut reader) = (!has_real_numbers(words.iter().copied()), TextWordReader::default());
    input.for_each_line(|line, number| {
        if header_line == Some(number) && context.should_drop(ClutterKind::Header, number, 1)?
            || is_rounded(line) && may_be_rounded && should_drop_rounded(line, number, context)?
        {
            return Ok(());
        }
        reader.read_line(line, false, number, context)
    })?;
    reader.finish(context)
}

/// Splits traces at white space if `lines` contain any. Fails if another separator is as likely.
fn infer_trace_split(lines: &[&str], context: &mut ReadContext<'_>) -> Result<()> {
    for separator in [",", ";", "|", "->"] {
        // A separator in brackets is part of an event, as in `ACK(1,2)`.
        let count = lines.iter().filter(|line| line.contains(separator) && !line.contains(['(', '[', '{'])).count();
        if count * 2 > lines.len() {
            return Err(Error::input(DatasetError::AmbiguousSeparator { separator }).at_line(1));
        }
    }
    if lines.iter().any(|line| line.contains([' ', '\t'])) {
        context.expect_tokens();
    }
    Ok(())
}

/// Returns true if `line` must be omitted because it contains `text`, which may be a rounded number.
#[cold]
pub(super) fn should_drop_rounded(text: &str, line: u64, context: &mut ReadContext<'_>) -> Result<bool> {
    Ok(!context.is_known_word(text)
        && context.should_drop(ClutterKind::RoundedNumber { text: text.into() }, line, 1)?)
}

/// Returns true if words are classified by a DFA over characters, which must see a cell as its expression would.
fn is_checking_text(context: &ReadContext<'_>) -> bool {
    context.label_policy == LabelPolicy::Ignored
        && context.kind == Some(ModelKind::Dfa)
        && context
            .options
            .split_like
            .as_ref()
            .is_some_and(|alphabet| *alphabet.split() == dfalearn_core::Split::Characters)
}

/// Removes padding from words, and decides which blanks are the empty word.
#[derive(Default)]
pub(super) struct TextWordReader {
    /// Whether the words are the cells of a table.
    pub(super) is_table: bool,
    first_trimmed_line: Option<u64>,
    first_skipped_line: Option<u64>,
    /// The first line and the count of the blank lines that are words only if another word follows.
    pending_blanks: Option<(u64, u64)>,
    /// The same for empty words, which are deferred until the lengths of all other words are known.
    empty_words: Option<(u64, u64)>,
    has_short_word: bool,
}

impl TextWordReader {
    /// Returns `text` without padding that would become symbols, unless it `is_quoted`, and without formula escapes.
    #[inline(always)]
    pub(super) fn clean_text<'t>(
        &mut self,
        text: &'t str,
        is_quoted: bool,
        label: Option<Label>,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<&'t str> {
        let is_unpadded = matches!(text.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | []);
        let is_literal =
            is_unpadded || is_quoted || context.keeps_clutter() || self.is_table && is_checking_text(context);
        let text = if is_literal { text } else { self.trim_text(text, label, line, context)? };
        Ok(if self.is_table { context.unescape_cell(text, line) } else { text })
    }

    fn trim_text<'t>(
        &mut self,
        text: &'t str,
        label: Option<Label>,
        line: u64,
        context: &ReadContext<'_>,
    ) -> Result<&'t str> {
        let (text, trimmed) = (text.trim_start_matches('\u{feff}'), trim_padding(text));
        if trimmed.len() == text.len() || !context.encodes_spaces() {
            return Ok(text);
        }
        // The padding may be the reason that a word is not positive.
        let is_positive =
            label.map_or(context.label_policy != LabelPolicy::Constant(false), |label| label == Label::Binary(true));
        if context.clutter.is_none() && (!is_positive || context.is_known_word(text) || context.is_known_word(" ")) {
            return Err(Error::input(TableError::AmbiguousClutter {
                kind: ClutterKind::Padding { text: text.into() },
            }));
        }
        self.first_trimmed_line.get_or_insert(line);
        Ok(trimmed)
    }

    /// Reads a line of a list, or a row of a table with one column.
    #[inline]
    pub(super) fn read_line(
        &mut self,
        text: &str,
        is_quoted: bool,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<()> {
        if !context.keeps_clutter() && !is_quoted {
            if text.trim_start().is_empty() {
                // Classification gives one result for each line.
                match context.label_policy == LabelPolicy::Ignored || text.is_empty() && !self.is_table {
                    true => self.pending_blanks.get_or_insert((line, 0)).1 += 1,
                    false => self.first_skipped_line = self.first_skipped_line.or(Some(line)),
                }
                return Ok(());
            } else if is_comment(text)
                && !context.is_known_word(text)
                && context.should_drop(ClutterKind::Comment, line, 1)?
            {
                return Ok(());
            }
        }
        if self.pending_blanks.is_some() {
            self.flush_blanks(context)?;
        }
        self.read_unlabelled(text, is_quoted, line, context)
    }

    /// Reads a word that has no label to confirm that it is data.
    #[inline(always)]
    pub(super) fn read_unlabelled(
        &mut self,
        text: &str,
        is_quoted: bool,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<()> {
        let text = self.clean_text(text, is_quoted, None, line, context)?;
        context.encode_word(text);
        let length = context.encoder.word.len();
        if length == 0 && context.label_policy != LabelPolicy::Ignored && !context.keeps_clutter() {
            self.empty_words.get_or_insert((line, 0)).1 += 1;
            return Ok(());
        }
        self.has_short_word |= length < MIN_LONG_WORD;
        context.emit_word(None, line)
    }

    #[cold]
    fn flush_blanks(&mut self, context: &mut ReadContext<'_>) -> Result<()> {
        let (first, count) = self.pending_blanks.take().unwrap_or_default();
        (first..first + count).try_for_each(|line| self.read_unlabelled("", false, line, context))
    }

    /// Emits the deferred empty words, and adds notes on what was omitted.
    pub(super) fn finish(mut self, context: &mut ReadContext<'_>) -> Result<()> {
        if context.word_count == 0 {
            self.has_short_word = true;
            self.flush_blanks(context)?;
        }
        if let Some((line, count)) = self.empty_words {
            let is_double_spaced = count > 1 && context.word_count.abs_diff(count) <= 1;
            let is_ambiguous =
                is_double_spaced || !self.has_short_word && context.label_policy != LabelPolicy::Constant(false);
            if !(is_ambiguous && context.should_drop(ClutterKind::Blank, line, count)?) {
                (0..count).try_for_each(|_| context.emit_word(None, line).map_err(|error| error.at_line(line)))?;
                context.add_note(DatasetNote::EmptyWord { line });
            }
        }
        let skipped_line = self.first_skipped_line.or(self.pending_blanks.map(|(line, _)| line));
        let notes = [
            self.first_trimmed_line.map(|line| DatasetNote::TrimmedWords { line }),
            skipped_line.map(|line| DatasetNote::SkippedBlankLines { line }),
        ];
        if context.clutter.is_none() {
            notes.into_iter().flatten().for_each(|note| context.add_note(note));
        }
        Ok(())
    }
}
