//! Coordinates for the slots. Here `x` is along the direction of flow, and `y` is across it.

use super::diagram::{Diagram, Vertex};
use super::label::Label;
use super::layers::{Content, Layers};

/// The direction in which the columns follow each other on the screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Orientation {
    LeftToRight,
    /// The drawing is transposed, apart from its text.
    TopToBottom,
}

impl Orientation {
    /// Converts a width and a height on the screen to the extents along and across the flow, or the reverse.
    pub fn transpose(self, [x, y]: [f64; 2]) -> [f64; 2] {
        if self == Orientation::LeftToRight { [x, y] } else { [y, x] }
    }

    /// Returns half the extents of `label` along and across the flow.
    pub fn measure_label(self, label: &Label) -> [f64; 2] {
        self.transpose([label.width() / 2.0, label.height() / 2.0])
    }

    /// Returns half the extents of the circle or box of `vertex`, along and across the flow.
    pub fn measure_shape(self, vertex: &Vertex) -> [f64; 2] {
        let measure_box = |label| self.measure_label(label).map(|extent| extent + BOX_PADDING);
        vertex.block.as_ref().map_or([RADIUS; 2], |block| measure_box(&block.label))
    }
}

const BOX_PADDING: f64 = 7.0;
pub(super) const RADIUS: f64 = 19.0;
/// How far a loop rises above its state.
pub(super) const LOOP_HEIGHT: f64 = 25.0;
/// How far a Moore machine's output hangs below its state.
pub(super) const STEM_HEIGHT: f64 = 12.0;
pub(super) const START_ARROW: f64 = 30.0;
pub(super) const MARGIN: f64 = 14.0;
/// The minimum gap between columns, and the gap for each unit of an arrow's vertical distance.
const COLUMN_GAP: f64 = 28.0;
const GAP_PER_RISE: f64 = 0.4;
/// The budget of slot updates over all the rounds of straightening.
const MAX_SLOT_UPDATES: usize = 600_000;

/// The centre of a slot, and the extent of its content from there.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotBox {
    pub x: f64,
    pub y: f64,
    pub half_width: f64,
    pub above: f64,
    pub below: f64,
    /// For a block, half the extents of its box.
    pub rectangle: Option<[f64; 2]>,
}

impl SlotBox {
    /// Returns half the height of the circle or box of a vertex, without its self-loop and output.
    pub fn get_shape_half_height(&self) -> f64 {
        self.rectangle.map_or(RADIUS, |[_, half_height]| half_height)
    }
}

pub(super) struct Placement {
    pub boxes: Vec<SlotBox>,
    /// For each column, half its width.
    pub half_widths: Vec<f64>,
    pub width: f64,
    pub height: f64,
}

pub(super) fn compute_placement(diagram: &Diagram, layers: &Layers, orientation: Orientation) -> Placement {
    let mut boxes: Vec<SlotBox> =
        layers.slots.iter().map(|slot| measure_extent(diagram, slot.content, orientation)).collect();
    let mut is_pinned = vec![false; boxes.len()];
    for (_, path) in diagram.arrows.iter().zip(&layers.paths).filter(|(arrow, _)| arrow.is_main) {
        path.iter().for_each(|&slot| is_pinned[slot] = true);
    }
    straighten_arrows(layers, &mut boxes, &is_pinned);
    let top = boxes.iter().map(|slot_box| slot_box.y - slot_box.above).fold(f64::INFINITY, f64::min);
    boxes.iter_mut().for_each(|slot_box| slot_box.y += MARGIN - top);

    let mut half_widths = Vec::new();
    let mut right = MARGIN + START_ARROW;
    for (index, column) in layers.columns.iter().enumerate() {
        let half_width = find_max_length(column.iter().map(|&slot| boxes[slot].half_width));
        let compute_max_rise = |&slot: &usize| {
            find_max_length(
                layers.slots[slot].neighbours[0].iter().map(|&other| (boxes[slot].y - boxes[other].y).abs()),
            )
        };
        if index > 0 {
            right += COLUMN_GAP.max(GAP_PER_RISE * find_max_length(column.iter().map(compute_max_rise)));
        }
        for &slot in column {
            // The label of an arrow within one column is left-aligned, so that the arrow avoids the other labels.
            let turns_back = index % 2 == 1 && layers.slots[slot].neighbours[1].is_empty();
            boxes[slot].x = right + if turns_back { boxes[slot].half_width } else { half_width };
        }
        right += 2.0 * half_width;
        half_widths.push(half_width);
    }
    let bottom = find_max_length(boxes.iter().map(|slot_box| slot_box.y + slot_box.below));
    Placement { boxes, half_widths, width: right + MARGIN, height: bottom + MARGIN }
}

fn find_max_length(lengths: impl Iterator<Item = f64>) -> f64 {
    lengths.fold(0.0, f64::max)
}

fn measure_extent(diagram: &Diagram, content: Content, orientation: Orientation) -> SlotBox {
    match content {
        Content::State(index) => {
            let vertex = &diagram.vertices[index];
            let shape = orientation.measure_shape(vertex);
            let measure_side = |label: Option<&Label>, gap: f64| {
                let extents = label.map(|label| orientation.measure_label(label));
                extents.map_or(shape, |[along, across]| [along.max(shape[0]), shape[1] + gap + 2.0 * across])
            };
            let top = measure_side(vertex.self_loop.as_ref().map(|self_loop| &self_loop.label), LOOP_HEIGHT);
            let bottom = measure_side(vertex.output.as_ref(), STEM_HEIGHT);
            let rectangle = vertex.block.is_some().then_some(shape);
            SlotBox {
                half_width: top[0].max(bottom[0]),
                above: top[1],
                below: bottom[1],
                rectangle,
                ..SlotBox::default()
            }
        }
        Content::Label(index) => {
            let [half_width, half_height] = orientation.measure_label(&diagram.arrows[index].connection.label);
            SlotBox { half_width, above: half_height, below: half_height, ..SlotBox::default() }
        }
        Content::Line => SlotBox::default(),
    }
}

/// Moves each slot towards the weighted mean of its neighbours, column by column, preserving order and spacing. Pinned
/// slots stay on one line.
fn straighten_arrows(layers: &Layers, boxes: &mut [SlotBox], is_pinned: &[bool]) {
    let get_clearance = |slot: usize| match layers.slots[slot].content {
        Content::State(_) => 15.0,
        Content::Label(_) => 8.0,
        Content::Line => 6.0,
    };
    let compute_gap = |&[upper, lower]: &[usize; 2]| {
        boxes[upper].below + get_clearance(upper) + get_clearance(lower) + boxes[lower].above
    };
    let gaps: Vec<Vec<f64>> =
        layers.columns.iter().map(|column| column.array_windows().map(compute_gap).collect()).collect();
    let is_state = |slot: usize| matches!(layers.slots[slot].content, Content::State(_));
    let count = layers.columns.len();
    for round in 0..(MAX_SLOT_UPDATES / boxes.len()).clamp(20, 200) {
        for index in (0..count).map(|step| if round % 2 == 0 { step } else { count - 1 - step }) {
            let compute_target = |&slot: &usize| {
                let (mut sum, mut weight) = (1e-6 * boxes[slot].y, 1e-6);
                for &other in layers.slots[slot].neighbours.iter().flatten() {
                    // A long arrow is easier to follow if it bends only at its ends.
                    let edge_weight = if is_state(slot) || is_state(other) { 1.0 } else { 3.0 };
                    (sum, weight) = (sum + edge_weight * boxes[other].y, weight + edge_weight);
                }
                if is_pinned[slot] { (0.0, 1e9) } else { (sum / weight, weight) }
            };
            let targets: Vec<(f64, f64)> = layers.columns[index].iter().map(compute_target).collect();
            layers.columns[index]
                .iter()
                .zip(fit_isotonic(&targets, &gaps[index]))
                .for_each(|(&slot, y)| boxes[slot].y = y);
        }
    }
}

/// Returns the ordered values, at least `gaps` apart, that are nearest to the weighted `targets` by least squares. This
/// is isotonic regression, by pooling adjacent violators.
pub(super) fn fit_isotonic(targets: &[(f64, f64)], gaps: &[f64]) -> Vec<f64> {
    let mut offsets = vec![0.0];
    gaps.iter().for_each(|gap| offsets.push(offsets[offsets.len() - 1] + gap));
    let mut pools: Vec<(f64, f64, usize)> = Vec::new();
    for (&(preferred, mut weight), offset) in targets.iter().zip(&offsets) {
        let (mut mean, mut members) = (preferred - offset, 1);
        while let Some((other_mean, other_weight, others)) = pools.pop_if(|pool| pool.0 > mean) {
            mean = (mean * weight + other_mean * other_weight) / (weight + other_weight);
            (weight, members) = (weight + other_weight, members + others);
        }
        pools.push((mean, weight, members));
    }
    let means = pools.into_iter().flat_map(|(mean, _, members)| std::iter::repeat_n(mean, members));
    means.zip(offsets).map(|(mean, offset)| mean + offset).collect()
}
