//! A model as a self-contained, interactive HTML page.

use serde::Serialize;

use super::drawing::{Detail, SvgDrawing};
use super::levels::{enable_blocks, list_levels};
use super::view::{Transition, View};
use dfalearn_core::limits::MAX_PAGE_TRANSITIONS;
use dfalearn_core::message::format_count;
use dfalearn_core::{Alphabet, Error, Model, Result};

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
/// The scripts share one scope, and each uses only those before it. `tsconfig.json` checks their types.
const SCRIPT: &str = concat!(
    include_str!("model.js"),
    include_str!("trace.js"),
    include_str!("viewport.js"),
    include_str!("picture.js"),
    include_str!("panel.js"),
    include_str!("main.js"),
);

/// The data that the scripts read. `model.js` declares the same types.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PageData<'a> {
    kind: &'static str,
    title: String,
    alphabet: &'a [String],
    separator: &'a str,
    skips_whitespace: bool,
    case_count: Option<u64>,
    states: Vec<StateData<'a>>,
    levels: Vec<SvgDrawing>,
    initial_level: usize,
}

#[derive(Default, Serialize)]
struct StateData<'a> {
    accepts: bool,
    dead: bool,
    output: Option<&'a str>,
    endings: Option<u32>,
    /// The transitions that a trace follows.
    next: Vec<TransitionData<'a>>,
    /// Every output of each transition, if some have several.
    #[serde(skip_serializing_if = "Option::is_none")]
    branches: Option<Vec<TransitionData<'a>>>,
}

/// The symbol, target, output, count and duration of a transition.
type TransitionData<'a> = (usize, usize, Option<&'a str>, Option<u32>, Option<String>);

/// Renders the page of the minimal `model`. It opens with the `requested` detail if `is_explicit`, and otherwise at the
/// most detailed readable level.
pub(crate) fn render_page(model: &Model, requested: Detail<'_>, is_explicit: bool) -> Result<String> {
    let view = View::of(model);
    if model.state_count().saturating_mul(model.alphabet().len()) > MAX_PAGE_TRANSITIONS {
        return Err(Error::limit("transitions in a page", MAX_PAGE_TRANSITIONS));
    }
    let (levels, initial_level) = draw_levels(view, enable_blocks(view, requested), is_explicit)?;
    let counts = requested.counts;
    // The view may omit the dead state.
    let mut states = Vec::from_iter((0..view.state_bound()).map(|_| StateData { dead: true, ..StateData::default() }));
    let has_branches = view.has_branches();
    let to_data = |Transition { edge, target, output }| {
        let count = counts.map(|counts| counts.on(edge));
        (edge.symbol.index(), target.index(), output, count, view.format_duration(edge))
    };
    for node in view.nodes() {
        states[node.id.index()] = StateData {
            accepts: node.accepts,
            dead: node.is_dead,
            output: node.output,
            endings: counts.map(|counts| counts.endings(node.id)),
            next: view.transitions_from(node.id).map(to_data).collect(),
            branches: has_branches.then(|| view.branches_from(node.id).map(to_data).collect()),
        };
    }
    let data = PageData {
        kind: model.kind().name(),
        title: format!("A {} of {}", model.kind().noun(), format_count(model.state_count() as u64, "state")),
        alphabet: model.alphabet().names(),
        separator: model.alphabet().separator(),
        skips_whitespace: skips_whitespace(model.alphabet()),
        case_count: counts.map(|counts| counts.cases()),
        states,
        levels,
        initial_level,
    };
    // With `<` escaped, no name can end the script element or open a comment.
    let data = serde_json::to_string(&data).expect("the data has no map keys").replace('<', "\\u003c");
    Ok(TEMPLATE.replacen("/* script */", SCRIPT, 1).replacen("/* style */", STYLE, 1).replacen("/* data */", &data, 1))
}

/// Returns true if white space in the text of a word is never a symbol.
fn skips_whitespace(alphabet: &Alphabet) -> bool {
    let mut has_symbol = false;
    alphabet.for_each_name(" ", |_| has_symbol = true);
    !has_symbol
}

/// Returns the distinct drawings of the slider, and the index of the initial one.
fn draw_levels(view: View<'_>, requested: Detail<'_>, is_explicit: bool) -> Result<(Vec<SvgDrawing>, usize)> {
    let (mut drawings, mut initial_level) = (Vec::<SvgDrawing>::new(), 0);
    for detail in list_levels(view, requested) {
        // The slider ends before the first level that exceeds the drawing limits.
        let drawing = match SvgDrawing::of(view, Detail { is_tagged: true, ..detail }) {
            Err(_) if !drawings.is_empty() => break,
            drawing => drawing?,
        };
        drawings.pop_if(|last| last.transition_count == drawing.transition_count);
        let is_requested = detail.min_count >= requested.min_count
            && (requested.counts.is_some() || (detail.hide == requested.hide && !detail.hides_all_loops));
        if detail.has_blocks == requested.has_blocks && if is_explicit { is_requested } else { drawing.is_readable } {
            initial_level = drawings.len();
        }
        drawings.push(drawing);
    }
    Ok((drawings, initial_level))
}
