//! The text on an arrow or under a state.

use crate::render::view::TransitionGroup;
use dfalearn_core::{Alphabet, Symbol};

pub(super) const FONT_SIZE: f64 = 14.0;
pub(super) const LINE_HEIGHT: f64 = 17.0;
/// The advance width of common monospaced fonts, so text can be measured without a font file.
pub(super) const CHARACTER_WIDTH: f64 = 0.61 * FONT_SIZE;

/// The numbers of characters at which lines may be wrapped, the preferred one first.
pub(super) const LINE_LENGTHS: [usize; 3] = [24, 17, 12];
/// The length at which a single item is truncated.
const ITEM_CHARACTERS: usize = 80;
const MAX_LINES: usize = 12;

/// The prefix of an output. It does not count towards the length of a line.
const OUTPUT_PREFIX: &str = "/ ";
const MAX_LINES_WITH_OUTPUTS: usize = 24;

const ALL: &str = "any";
const ALL_BUT: &str = "any but";
pub(super) const OTHER: &str = "other";
const UNKNOWN: &str = "?";

#[derive(Default)]
pub(super) struct Label {
    pub lines: Vec<Line>,
    /// The full text, if `lines` abbreviates or wraps it.
    pub tooltip: Option<String>,
}

/// A line of a label. Outputs are kept apart, to have a colour of their own.
#[derive(Default)]
pub(super) struct Line {
    pub inputs: String,
    pub output: String,
}

/// Some of the transitions on an arrow of a Mealy machine.
pub(super) struct Part<'b, 'a> {
    pub group: &'b TransitionGroup<'a>,
    /// Whether its inputs are shown as "other".
    pub is_others: bool,
}

impl Label {
    /// The label for `symbols`, which are in the alphabet's order.
    pub fn of_inputs(alphabet: &Alphabet, symbols: &[Symbol], line_length: usize) -> Self {
        let (lines, full_text) = format_inputs(alphabet, symbols, line_length);
        let tooltip = (lines.len() > 1 || lines[0] != full_text).then_some(full_text);
        Label { lines: lines.into_iter().map(Line::of_inputs).collect(), tooltip }
    }

    /// The text in the box of a block: `heading`, and then each of `events` on a new line.
    pub fn of_block(heading: &str, alphabet: &Alphabet, events: &[Symbol], line_length: usize) -> Self {
        let heading = wrap_words(heading, line_length + 2).into_iter().map(Line::of_output);
        let events = events.iter().flat_map(|&event| format_inputs(alphabet, &[event], line_length).0);
        Label { lines: heading.chain(events.map(Line::of_inputs)).collect(), tooltip: None }
    }

    /// The label of a state of a Moore machine.
    pub fn of_output(output: Option<&str>, line_length: usize) -> Self {
        let full_text = format_output(output);
        let lines: Vec<Line> = wrap_output(&full_text, line_length).into_iter().map(Line::of_output).collect();
        Label { tooltip: (lines.len() > 1).then_some(full_text), lines }
    }

    /// The label of an arrow of a Mealy machine: `inputs / output` for each part.
    pub fn with_outputs(alphabet: &Alphabet, mut parts: Vec<Part<'_, '_>>, line_length: usize) -> Self {
        parts.sort_by_key(|part| part.is_others);
        let (mut lines, mut full_texts) = (Vec::new(), Vec::new());
        for (index, Part { group, is_others }) in parts.iter().enumerate() {
            let (input_lines, full_text) = format_inputs(alphabet, &group.inputs, line_length);
            let output = format!("{OUTPUT_PREFIX}{}", format_output(group.output));
            full_texts.push(format!("{full_text} {output}"));
            if lines.len() >= MAX_LINES_WITH_OUTPUTS {
                continue;
            }
            let input_lines = if *is_others { vec![OTHER.to_owned()] } else { input_lines };
            lines.extend(input_lines.into_iter().map(Line::of_inputs));
            match lines.last_mut() {
                Some(last)
                    if last.inputs.chars().count() + output.chars().count() < line_length + OUTPUT_PREFIX.len() =>
                {
                    (last.inputs, last.output) = (format!("{} ", last.inputs), output);
                }
                _ => lines.extend(wrap_output(&output, line_length).into_iter().map(Line::of_output)),
            }
            if lines.len() >= MAX_LINES_WITH_OUTPUTS && index + 1 < parts.len() {
                lines.push(Line::of_inputs(format!("… {} more", parts.len() - index - 1)));
            }
        }
        let full_text = full_texts.join("\n");
        let is_fully_visible = matches!(&lines[..], [line] if full_text == format!("{}{}", line.inputs, line.output));
        Label { lines, tooltip: (!is_fully_visible).then_some(full_text) }
    }

    /// Adds `note` as an extra line.
    pub fn add_note(&mut self, note: String) {
        self.lines.push(Line::of_output(note));
    }

    /// Adds `note` after the previous note if it fits on that line, and `full_text` to the tooltip.
    pub fn add_abbreviated_note(&mut self, note: &str, full_text: &str, line_length: usize) {
        let tooltip = self.tooltip.take().map_or(String::new(), |tooltip| tooltip + "\n");
        self.tooltip = Some(tooltip + full_text);
        match self.lines.last_mut() {
            Some(line)
                if line.inputs.is_empty() && measure_columns(&line.output) + measure_columns(note) < line_length =>
            {
                line.output += &format!(", {note}");
            }
            _ => self.add_note(note.to_owned()),
        }
    }

    /// Returns `note` after the start of `name`, which is the input that it applies to.
    pub fn qualify_note(name: &str, note: &str, line_length: usize) -> String {
        format!("{}: {note}", truncate(&quote_if_ambiguous(name), line_length * 2 / 3))
    }

    pub fn width(&self) -> f64 {
        let widest = self.lines.iter().map(|line| measure_columns(&line.inputs) + measure_columns(&line.output)).max();
        widest.unwrap_or(0) as f64 * CHARACTER_WIDTH + 8.0
    }

    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * LINE_HEIGHT
    }
}

impl Line {
    fn of_inputs(inputs: String) -> Self {
        Line { inputs, ..Line::default() }
    }

    fn of_output(output: String) -> Self {
        Line { output, ..Line::default() }
    }
}

/// Returns the width of `text` in columns. Characters from U+1100 count as two.
pub(super) fn measure_columns(text: &str) -> usize {
    text.chars().map(|character| 1 + usize::from(character >= '\u{1100}')).sum()
}

/// Returns the abbreviated lines for `symbols`, and their full list.
fn format_inputs(alphabet: &Alphabet, symbols: &[Symbol], line_length: usize) -> (Vec<String>, String) {
    let mut items = collapse_ranges(alphabet.decode(symbols));
    let full_text = items.join(", ");
    if full_text.chars().count() > LINE_LENGTHS[0] && 2 * symbols.len() > alphabet.len() {
        let missing = alphabet.symbols().filter(|symbol| symbols.binary_search(symbol).is_err());
        let mut others = collapse_ranges(missing.map(|symbol| alphabet.name(symbol)).collect());
        match others.first_mut() {
            Some(first) => *first = format!("{ALL_BUT} {first}"),
            None => others.push(ALL.to_owned()),
        }
        if 2 * others.join(", ").len() < full_text.len() {
            items = others;
        }
    }
    (wrap_items(&items, line_length), full_text)
}

fn format_output(output: Option<&str>) -> String {
    match output {
        Some(name) if [UNKNOWN, ""].contains(&name) || has_invisible_characters(name) => format!("{name:?}"),
        name => name.unwrap_or(UNKNOWN).to_owned(),
    }
}

/// Wraps `output` after the characters that usually separate messages.
fn wrap_output(output: &str, line_length: usize) -> Vec<String> {
    let max_length = line_length + OUTPUT_PREFIX.len();
    let mut lines: Vec<String> = Vec::new();
    let output = truncate(output, 2 * ITEM_CHARACTERS);
    let fragments = output.split_inclusive([' ', '|', '+', '&', ';']).flat_map(|part| part.split_inclusive("__"));
    // Only an overlong fragment is split at commas, since they also separate the fields of a message.
    for fragment in fragments.flat_map(|part| part.split_inclusive(move |c| c == ',' && part.len() > max_length)) {
        match lines.last_mut() {
            Some(line) if line.len() < 3 || line.chars().count() + fragment.chars().count() <= max_length => {
                *line += fragment
            }
            _ => lines.push(fragment.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end().to_owned()).collect()
}

fn truncate(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Returns true if a comma in `name` could be mistaken for a list separator, unlike those in `ACK(V,V,0)`.
fn has_separator_comma(name: &str) -> bool {
    let outside = name.strip_suffix(')').and_then(|rest| rest.split_once('(')).filter(|parts| !parts.1.contains(')'));
    outside.map_or(name, |parts| parts.0).contains(',') || name.contains(", ")
}

fn has_invisible_characters(name: &str) -> bool {
    name.trim() != name || name.contains(|c: char| !c.is_ascii_graphic() && c.escape_debug().len() > 1)
}

/// Returns `names`, with each run of four or more digits or letters as a range.
fn collapse_ranges(mut names: Vec<&str>) -> Vec<String> {
    let parse_code = |name: &str| name.parse::<char>().ok().filter(|one| one.is_alphanumeric()).map(u32::from);
    let parse_number = |name: &str| name.parse::<u32>().ok().filter(|number| number.to_string() == name);
    let is_successor = |key: &dyn Fn(&str) -> Option<u32>, left, right| {
        key(left).zip(key(right)).is_some_and(|(left, right)| left.checked_add(1) == Some(right))
    };
    names.sort_by_key(|name| {
        (parse_number(name).is_none(), parse_number(name), parse_code(name).is_none(), parse_code(name))
    });
    let runs = names
        .chunk_by(|left, right| is_successor(&parse_code, left, right) || is_successor(&parse_number, left, right));
    runs.flat_map(|run| match run {
        [first, _, _, .., last] => vec![format!("{first}-{last}")],
        _ => run.iter().map(|name| quote_if_ambiguous(name)).collect(),
    })
    .collect()
}

/// Quotes `name` if it could be mistaken for a list, a range, a keyword or empty text.
fn quote_if_ambiguous(name: &str) -> String {
    let is_end = |part: &str| part.chars().count() == 1 || part.parse::<u32>().is_ok();
    let is_ambiguous = has_separator_comma(name)
        || has_invisible_characters(name)
        || (name.len() > 1 && name.starts_with('"'))
        || [ALL, OTHER].contains(&name)
        || name.starts_with(ALL_BUT)
        || name.split_once('-').is_some_and(|(first, last)| is_end(first) && is_end(last));
    if is_ambiguous { format!("{name:?}") } else { name.to_owned() }
}

fn wrap_items(items: &[String], line_length: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let mut item = truncate(item, ITEM_CHARACTERS);
        item.extend((index + 1 < items.len()).then_some(','));
        let is_full = lines.len() >= MAX_LINES;
        match lines.last_mut() {
            Some(line) if line.chars().count() + item.chars().count() < line_length => *line += &format!(" {item}"),
            _ if is_full => {
                lines.push(format!("… {} more", items.len() - index));
                break;
            }
            _ => lines.extend(wrap_words(&item, line_length)),
        }
    }
    lines
}

/// Wraps `item` at spaces into lines of similar length.
fn wrap_words(item: &str, line_length: usize) -> Vec<String> {
    let length = item.chars().count();
    let target_length = length / length.div_ceil(line_length).max(1);
    let mut lines: Vec<String> = Vec::new();
    for word in item.split(' ') {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() / 2 <= target_length => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
