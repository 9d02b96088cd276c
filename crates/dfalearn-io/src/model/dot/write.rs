//! Writes DOT with one edge on each line, which AALpy's reader requires.

use core::fmt::NumBuffer;
use std::borrow::Cow;
use std::io::{self, Write};

use super::token;
use crate::model::builder::format_split_tag;
use crate::render::view::{Transition, View};
use dfalearn_core::automaton::{Acceptor, Edge, LeveledDfa};
use dfalearn_core::{Alphabet, ModelKind, StateId};

/// The label of an unknown output: a question mark, in an escape that no name uses.
pub(super) const UNKNOWN_OUTPUT: &str = "&#63;";

/// How outputs are written. No one form suits every reader of Moore machines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::model) enum Style {
    /// `input/output` and `state|output`, as AALpy and the Automata Wiki have them.
    Aalpy,
    /// `input / output` and `state / output`.
    LearnLib,
}

/// Returns `text` as a quoted DOT string that Graphviz displays unchanged.
pub fn dot_string(text: &str) -> String {
    format!("\"{}\"", escape_label(text))
}

pub(super) fn escape_label(text: &str) -> String {
    let mut escaped = String::new();
    for (index, character) in text.char_indices() {
        match character {
            '\\' => escaped += "\\\\",
            '\n' => escaped += "\\n",
            // AALpy ends a label at any quote, escaped or not, and looks for its start on every line.
            '"' => escaped += "&quot;",
            '>' if text[..index].ends_with("__start0 -") => escaped += "&gt;",
            '&' if token::parse_entity_name(&text[index..]).is_some() => escaped += "&amp;",
            _ if character.is_control() && character != '\t' => escaped += &format!("&#{};", character as u32),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Every reader ends an input at its first slash, and LearnLib's takes no second one.
pub(super) fn escape_slashes(escaped: &str) -> String {
    escaped.replace('/', "&#47;")
}

pub(in crate::model) fn write(out: &mut dyn Write, view: View<'_>, style: Style) -> io::Result<()> {
    write_header(out, &format!("{} {{\nrankdir=LR;", view.kind), view.alphabet)?;
    let separator = match (style, view.kind) {
        (Style::LearnLib, _) => " / ",
        (_, ModelKind::Moore) => "|",
        _ => "/",
    };
    if view.kind != ModelKind::Dfa {
        writeln!(out, "dfalearn_kind=\"{}\";\ndfalearn_separator=\"{separator}\";", view.kind)?;
    }
    let output = |name: Option<&str>| {
        let name = name.map_or(UNKNOWN_OUTPUT.to_owned(), escape_label);
        format!("{separator}{}", if style == Style::LearnLib { escape_slashes(&name) } else { name })
    };
    for node in view.nodes() {
        if view.kind != ModelKind::Moore {
            write_state(out, node.id, None, node.accepts)?;
            continue;
        }
        // These characters are syntax in a record label.
        let is_record =
            style == Style::Aalpy && !node.output.is_some_and(|name| name.contains(['|', '{', '}', '<', '>', '\\']));
        let shape = if is_record { "record" } else { "box" };
        // AALpy takes a line with either of these for an edge.
        let output = node.output.map_or(String::new(), |name| output(Some(name)));
        let output = output.replace("->", "-&gt;").replace("__start0", "&#95;_start0");
        writeln!(out, "s{0} [label=\"s{0}{output}\", shape={shape}, style=rounded];", node.id.index())?;
    }
    let mut inputs = escape_names(view.alphabet);
    if view.kind != ModelKind::Mealy {
        return write_edges(out, view.transitions(), &inputs, |_| "\"".into());
    }
    inputs.iter_mut().for_each(|input| *input = escape_slashes(input));
    write_edges(out, view.transitions(), &inputs, |step| (output(step.output) + "\"").into())
}

/// Writes `acceptor` with each state labelled by `name`, and with a thick line for each edge that `is_bold` selects.
///
/// # Errors
///
/// The error of `out`.
pub fn write_named_dot(
    out: &mut dyn Write,
    alphabet: &Alphabet,
    acceptor: Acceptor<'_>,
    name: impl Fn(StateId) -> String,
    is_bold: impl Fn(Edge) -> bool,
) -> io::Result<()> {
    let view = View::of_acceptor(alphabet, acceptor);
    write_header(out, "nerode {", alphabet)?;
    view.nodes().try_for_each(|node| write_state(out, node.id, Some(&name(node.id)), node.accepts))?;
    let label_suffix = |step: &Transition<'_>| if is_bold(step.edge) { "\", penwidth=3" } else { "\"" }.into();
    write_edges(out, view.transitions(), &escape_names(alphabet), label_suffix)
}

/// Writes the states of each level side by side.
pub(in crate::model) fn write_leveled_dot(out: &mut dyn Write, dfa: &LeveledDfa) -> io::Result<()> {
    write_header(out, "leveled {", dfa.alphabet())?;
    for level in 0..=dfa.length() {
        writeln!(out, "{{\nrank=same;")?;
        dfa.level(level).try_for_each(|state| write_state(out, state, None, dfa.is_accepting(state)))?;
        writeln!(out, "}}")?;
    }
    let steps = (0..dfa.length()).flat_map(|level| dfa.level(level)).flat_map(|source| {
        let row = dfa.alphabet().symbols().zip(dfa.row(source));
        row.map(move |(symbol, &target)| Transition { edge: Edge { source, symbol }, target, output: None })
    });
    write_edges(out, steps, &escape_names(dfa.alphabet()), |_| "\"".into())
}

fn escape_names(alphabet: &Alphabet) -> Vec<String> {
    alphabet.names().iter().map(|name| escape_label(name)).collect()
}

pub(super) fn write_header(out: &mut dyn Write, header: &str, alphabet: &Alphabet) -> io::Result<()> {
    writeln!(out, "digraph {header}\ndfalearn_split=\"{}\";", format_split_tag(alphabet.split()))
}

pub(super) fn write_state(out: &mut dyn Write, state: StateId, name: Option<&str>, accepts: bool) -> io::Result<()> {
    let shape = if accepts { "doublecircle" } else { "circle" };
    match name {
        Some(name) => writeln!(out, "s{} [label={}, shape={shape}];", state.index(), dot_string(name)),
        None => writeln!(out, "s{0} [label=\"s{0}\", shape={shape}];", state.index()),
    }
}

/// Writes the edges, the start marker and the closing brace. `label_suffix` returns the text after an edge's input.
fn write_edges<'a>(
    out: &mut dyn Write,
    steps: impl Iterator<Item = Transition<'a>>,
    inputs: &[String],
    label_suffix: impl Fn(&Transition<'a>) -> Cow<'static, str>,
) -> io::Result<()> {
    let (mut line, mut sources, mut targets) = (String::new(), NumBuffer::new(), NumBuffer::new());
    for step in steps {
        let (source, target) =
            (step.edge.source.index().format_into(&mut sources), step.target.index().format_into(&mut targets));
        // `write!` would dominate the running time.
        line.clear();
        line = line + "s" + source + " -> s" + target + " [label=\"" + &inputs[step.edge.symbol.index()];
        line = line + &label_suffix(&step) + "];\n";
        out.write_all(line.as_bytes())?;
    }
    write_footer(out)
}

/// Writes the start marker and the closing brace.
pub(super) fn write_footer(out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "__start0 [label=\"\", shape=none];\n__start0 -> s0 [label=\"\"];\n}}")
}
