//! A small model as text for a terminal.

use super::view::{Node, View};
use dfalearn_core::automaton::Edge;
use dfalearn_core::{Model, ModelKind};

/// The largest table, in states and in columns.
const MAX_STATES: usize = 24;
const MAX_COLUMNS: usize = 12;
/// A Mealy machine whose table is wider than this is listed instead, in at most this many lines.
const MAX_MEALY_WIDTH: usize = 120;
const MAX_LIST_LINES: usize = 60;
const UNKNOWN: &str = "?";

/// Returns the transition table of `model`, or `None` if it is too large for a terminal.
///
/// Symbols with identical columns are merged. A Mealy machine's cells hold the next state and the output, and `?` is
/// unknown.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// let table = dfalearn::render::transition_table(&dfalearn::generate::tomita(1)?.into());
/// assert_eq!(table.unwrap(), "state      0   1\n0  accept  1   0\n1  dead    1   1");
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn transition_table(model: &Model) -> Option<String> {
    if model.state_count() > MAX_STATES {
        return None;
    }
    let view = View::of(model);
    match format_grid(view).filter(|_| !view.has_branches()) {
        Some(text)
            if view.kind != ModelKind::Mealy || text.lines().all(|line| measure_width(line) <= MAX_MEALY_WIDTH) =>
        {
            Some(text)
        }
        _ if view.kind == ModelKind::Mealy => format_list(view),
        _ => None,
    }
}

fn format_grid(view: View<'_>) -> Option<String> {
    let nodes: Vec<Node<'_>> = view.nodes().collect();
    let mut groups: Vec<(Vec<&str>, Vec<String>)> = Vec::new();
    for symbol in view.alphabet.symbols() {
        let format_cell = |node: &Node<'_>| match view.transition(Edge { source: node.id, symbol }) {
            Some(step) if view.kind == ModelKind::Mealy => {
                format!("{}/{}", step.target.index(), format_output(step.output))
            }
            Some(step) => step.target.index().to_string(),
            None => UNKNOWN.to_owned(),
        };
        let (name, cells) = (view.alphabet.name(symbol), nodes.iter().map(format_cell).collect());
        match groups.iter().position(|group| group.1 == cells) {
            Some(group) => groups[group].0.push(name),
            None if groups.len() < MAX_COLUMNS => groups.push((vec![name], cells)),
            None => return None,
        }
    }
    let format_role = |node: &Node<'_>| match view.kind {
        ModelKind::Moore => format_output(node.output),
        ModelKind::Dfa if node.accepts => "accept".to_owned(),
        ModelKind::Dfa if node.is_dead => "dead".to_owned(),
        _ => String::new(),
    };
    let states = nodes.iter().map(|node| format!("{:<2} {:<6}", node.id.index(), format_role(node)));
    let mut columns = vec![["state".to_owned()].into_iter().chain(states).collect::<Vec<_>>()];
    columns.extend(groups.into_iter().map(|(names, cells)| [vec![format_heading(&names)], cells].concat()));
    let widths: Vec<usize> =
        columns.iter().map(|cells| cells.iter().map(|cell| measure_width(cell)).fold(2, usize::max)).collect();
    let format_line = |row: usize| {
        let cells: Vec<String> =
            columns.iter().zip(&widths).map(|(cells, width)| format!("{:<width$}", cells[row])).collect();
        cells.join("  ").trim_end().to_owned()
    };
    Some((0..=nodes.len()).map(format_line).collect::<Vec<_>>().join("\n"))
}

/// Returns one line for each source, target and output.
fn format_list(view: View<'_>) -> Option<String> {
    let groups = view.group_transitions();
    let lines = groups.iter().map(|group| {
        let (inputs, output) = (format_heading(&view.alphabet.decode(&group.inputs)), format_output(group.output));
        format!("{:<2} -> {:<2}  {inputs} / {output}", group.source.index(), group.target.index())
    });
    (groups.len() <= MAX_LIST_LINES).then(|| lines.collect::<Vec<_>>().join("\n"))
}

fn measure_width(text: &str) -> usize {
    text.chars().count()
}

fn format_heading(names: &[&str]) -> String {
    const MAX_NAMES: usize = 10;
    let join_names = |names: &[&str]| names.iter().map(|name| quote_if_ambiguous(name)).collect::<Vec<_>>().join(",");
    match names.len() {
        count if count > MAX_NAMES => format!("{} … ({count} symbols)", join_names(&names[..3])),
        _ => join_names(names),
    }
}

fn format_output(name: Option<&str>) -> String {
    match name {
        Some(name @ (UNKNOWN | "")) => format!("{name:?}"),
        name => name.map_or(UNKNOWN.to_owned(), quote_if_ambiguous),
    }
}

/// Quotes `name` if it contains whitespace, a comma or a control character.
fn quote_if_ambiguous(name: &str) -> String {
    let is_ambiguous = name.contains(|c: char| c.is_whitespace() || c.is_control() || c == ',');
    if is_ambiguous { format!("{name:?}") } else { name.to_owned() }
}
