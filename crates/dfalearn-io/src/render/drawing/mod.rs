//! A state diagram as SVG.
//!
//! [`selection`] decides what is shown, and [`diagram`] labels it. The layout is Sugiyama's: [`rank`] gives each state a
//! column, [`layers`] orders each column to avoid crossings, [`placement`] gives coordinates, and [`route`] draws curves
//! through them. Then [`wrap`] breaks a long layout into rows.

mod blocks;
mod detail;
mod diagram;
mod exclusions;
mod label;
mod layers;
mod placement;
mod rank;
mod route;
mod selection;
mod svg;
mod wrap;

pub(crate) use detail::Detail;
pub use detail::{Direction, Hide, Highlight};
use diagram::Diagram;
use label::LINE_LENGTHS;
use layers::Layers;
use placement::Orientation;
use selection::Selection;
use wrap::{Geometry, MIN_READABLE_SCALE};

use super::view::View;
use dfalearn_core::{Model, Result, rng};

/// With more arrows than this no arrangement is readable, so only the default one is computed.
const MAX_REARRANGED_ARROWS: usize = 200;

/// The search stops at this total number of slots over all layouts, or after `ATTEMPTS_PER_ARROW` layouts for each arrow.
const MAX_SEARCHED_SLOTS: usize = 30_000;
const ATTEMPTS_PER_ARROW: usize = 6;

/// Returns the minimized `model` as an SVG drawing.
///
/// Parallel edges are merged, runs of characters are shown as ranges, and a DFA's dead state is hidden. The SVG has its
/// own background and no styles, ids or scripts, so it can be embedded in any page.
///
/// # Errors
///
/// [`RenderError::TooLarge`](super::RenderError::TooLarge) past
/// [`MAX_DRAWN_STATES`](dfalearn_core::limits::MAX_DRAWN_STATES) or
/// [`MAX_DRAWN_ARROWS`](dfalearn_core::limits::MAX_DRAWN_ARROWS).
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// let svg = dfalearn::render::drawing(&dfalearn::generate::tomita(4)?)?;
/// assert!(svg.starts_with("<svg"));
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn drawing(model: &(impl Clone + Into<Model>)) -> Result<String> {
    Ok(SvgDrawing::of(View::of(&model.clone().into().minimize()), Detail::default())?.svg)
}

#[derive(serde::Serialize)]
pub(crate) struct SvgDrawing {
    pub svg: String,
    pub caption: Vec<String>,
    /// The number of transitions that have an arrow.
    #[serde(skip)]
    pub transition_count: usize,
    /// Whether its text has at least 11 pixels when all of it is in the viewport.
    #[serde(skip)]
    pub is_readable: bool,
}

impl SvgDrawing {
    /// The model must be minimal, or have its own counts.
    pub fn of(view: View<'_>, detail: Detail<'_>) -> Result<Self> {
        let selection = Selection::new(view, detail)?;
        let (diagram, geometry) = find_best_arrangement(&selection);
        let is_readable = geometry.scale >= MIN_READABLE_SCALE;
        // A readable drawing opens at the size at which it fits.
        let svg = svg::render_document(&diagram, &geometry, detail, if is_readable { geometry.scale } else { 1.0 });
        let transition_count = selection.groups.iter().map(|group| group.inputs.len()).sum();
        Ok(SvgDrawing { svg, caption: diagram.caption, transition_count, is_readable })
    }
}

/// Returns the first readable arrangement, in the order: one row, several rows, top to bottom. For each, shorter lines
/// are tried too. If none is readable, returns the one with the largest text.
fn find_best_arrangement(selection: &Selection<'_>) -> (Diagram, Geometry) {
    let create_diagram = |line_length| {
        let mut diagram = Diagram::new(selection, line_length);
        if let Some(counts) = selection.detail.counts.filter(|_| selection.has_unverified_routes) {
            exclusions::mark_exclusions(&mut diagram, counts);
        }
        diagram
    };
    let diagram = create_diagram(LINE_LENGTHS[0]);
    let layers = find_best_layers(&diagram);
    let arrange = |diagram: &Diagram, orientation, allows_wrapping| {
        wrap::compute_geometry(diagram, &layers, orientation, allows_wrapping)
    };
    let geometry = arrange(&diagram, Orientation::LeftToRight, false);
    let mut best = (diagram, geometry);
    let styles =
        [(Orientation::LeftToRight, false), (Orientation::LeftToRight, true), (Orientation::TopToBottom, true)];
    let candidates = styles.into_iter().flat_map(|style| LINE_LENGTHS.map(|line_length| (style, line_length)));
    for ((orientation, allows_wrapping), line_length) in candidates.skip(1) {
        if best.1.scale >= MIN_READABLE_SCALE || best.0.arrows.len() > MAX_REARRANGED_ARROWS {
            break;
        }
        let diagram = create_diagram(line_length);
        let geometry = arrange(&diagram, orientation, allows_wrapping);
        if geometry.scale > best.1.scale {
            best = (diagram, geometry);
        }
    }
    best
}

/// Returns the layout of lowest cost among several. The budget counts work, so the result is deterministic.
fn find_best_layers(diagram: &Diagram) -> Layers {
    let mut rng = rng::seeded(0);
    let starts = [rank::compute_depths(diagram), rank::compute_longest_paths(diagram)];
    let mut best = Layers::new(diagram, &starts[0], &mut rng);
    let mut searched_slots = best.slots.len();
    for attempt in 0..ATTEMPTS_PER_ARROW * diagram.arrows.len() {
        if searched_slots > MAX_SEARCHED_SLOTS {
            break;
        }
        // Half the attempts restart from the initial ranks, and half from the best so far.
        let start = starts.get(attempt % 4).cloned().unwrap_or_else(|| best.ranks());
        let ranks = rank::anneal_ranks(diagram, start, attempt / 4 % 6, &mut rng);
        let layers = Layers::new(diagram, &ranks, &mut rng);
        searched_slots += layers.slots.len();
        if layers.cost < best.cost {
            best = layers;
        }
    }
    best
}
