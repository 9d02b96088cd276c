//! Smooth curves through the slots of each arrow.

use super::layers::{Content, Layers};
use super::placement::{LOOP_HEIGHT, Placement, RADIUS, STEM_HEIGHT, fit_isotonic};

pub(super) const HEAD_LENGTH: f64 = 9.0;
/// In radians: the maximum angle at which an arrow meets a state, the same beside a self-loop or an output, and the
/// angle between two ports.
const MAX_ANGLE: f64 = 1.15;
const MAX_ANGLE_NEAR_LABEL: f64 = 0.75;
const PORT_GAP: f64 = 0.42;

#[derive(Clone, Copy)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn along(self, direction: Point, distance: f64) -> Point {
        Point { x: self.x + direction.x * distance, y: self.y + direction.y * distance }
    }

    /// The direction of length 1 with this heading.
    pub fn unit(x: f64, y: f64) -> Point {
        Point { x: x / x.hypot(y), y: y / x.hypot(y) }
    }
}

/// A point on a curve, and the direction of travel there.
#[derive(Clone, Copy)]
pub(super) struct Knot {
    pub at: Point,
    pub heading: Point,
}

impl Knot {
    /// Returns the same point, for travel in the opposite direction.
    pub fn reverse(self) -> Knot {
        Knot { heading: Point { x: -self.heading.x, y: -self.heading.y }, ..self }
    }
}

/// Returns, for each arrow, the knots from its source's circle to the base of its head.
pub(super) fn compute_routes(layers: &Layers, placement: &Placement) -> Vec<Vec<Knot>> {
    let router = Router {
        layers,
        placement,
        ports: compute_ports(layers, placement),
        clearances: compute_clearances(layers, placement),
    };
    layers.paths.iter().map(|path| router.route(path)).collect()
}

/// Returns, for each state, the direction of its port for each adjacent slot.
fn compute_ports(layers: &Layers, placement: &Placement) -> Vec<Vec<(usize, Point)>> {
    let boxes = &placement.boxes;
    let states = layers.slots.iter().zip(boxes).take_while(|(slot, _)| matches!(slot.content, Content::State(_)));
    let ports = states.map(|(slot, slot_box)| {
        let min_angle =
            if slot_box.above > slot_box.get_shape_half_height() { -MAX_ANGLE_NEAR_LABEL } else { -MAX_ANGLE };
        let max_angle =
            if slot_box.below > slot_box.get_shape_half_height() { MAX_ANGLE_NEAR_LABEL } else { MAX_ANGLE };
        let mut ports = Vec::new();
        for (neighbours, sign) in slot.neighbours.iter().zip([-1.0, 1.0]) {
            let mut neighbours = neighbours.clone();
            neighbours.sort_by(|&left, &right| boxes[left].y.total_cmp(&boxes[right].y));
            let compute_preferred_angle = |&other: &usize| {
                let run = (boxes[other].x - slot_box.x).abs() - placement.half_widths[layers.slots[other].column] / 2.0;
                ((boxes[other].y - slot_box.y).atan2(run).clamp(min_angle, max_angle), 1.0)
            };
            let count = neighbours.len();
            let gap = PORT_GAP.min((max_angle - min_angle) / count as f64);
            let angles =
                fit_isotonic(&neighbours.iter().map(compute_preferred_angle).collect::<Vec<_>>(), &vec![gap; count]);
            for (index, (other, angle)) in neighbours.into_iter().zip(angles).enumerate() {
                let angle = angle.max(min_angle + gap * index as f64).min(max_angle - gap * (count - 1 - index) as f64);
                ports.push((other, Point { x: sign * angle.cos(), y: angle.sin() }));
            }
        }
        ports
    });
    ports.collect()
}

/// Returns, for each slot, the free distance above and below it to the nearest state or label.
fn compute_clearances(layers: &Layers, placement: &Placement) -> Vec<[f64; 2]> {
    const CLEARANCE: f64 = 5.0;
    let mut clearances = vec![[f64::INFINITY; 2]; layers.slots.len()];
    for column in &layers.columns {
        let (mut ceiling, mut floor) = (0.0, placement.height);
        for (&down, &up) in column.iter().zip(column.iter().rev()) {
            let (upper_box, lower_box) = (placement.boxes[down], placement.boxes[up]);
            clearances[down][0] = upper_box.y - ceiling - CLEARANCE;
            clearances[up][1] = floor - lower_box.y - CLEARANCE;
            if layers.slots[down].content != Content::Line {
                ceiling = upper_box.y + upper_box.below;
            }
            if layers.slots[up].content != Content::Line {
                floor = lower_box.y - lower_box.above;
            }
        }
    }
    clearances
}

struct Router<'a> {
    layers: &'a Layers,
    placement: &'a Placement,
    ports: Vec<Vec<(usize, Point)>>,
    clearances: Vec<[f64; 2]>,
}

impl Router<'_> {
    /// Returns half the width of the column of `slot`, if it is wide enough to need a knot on each side.
    fn get_wide_half_width(&self, slot: usize) -> Option<f64> {
        Some(self.placement.half_widths[self.layers.slots[slot].column]).filter(|&half| half > RADIUS + 8.0)
    }

    fn route(&self, path: &[usize]) -> Vec<Knot> {
        let last = path.len() - 1;
        let mut knots = self.route_from_state(path[0], path[1], 0.0);
        path.array_windows()
            .for_each(|&[before, slot, after]| knots.extend(self.route_through_slot(before, slot, after)));
        knots.extend(
            self.route_from_state(path[last], path[last - 1], HEAD_LENGTH).into_iter().rev().map(Knot::reverse),
        );
        knots
    }

    /// Returns the knots from `state` towards the slot `next`, starting `gap` outside its circle.
    fn route_from_state(&self, state: usize, next: usize, gap: f64) -> Vec<Knot> {
        let slot_box = self.placement.boxes[state];
        let port = self.ports[state].iter().find(|port| port.0 == next);
        let heading = port.map_or(Point { x: 1.0, y: 0.0 }, |port| port.1);
        let centre = Point { x: slot_box.x, y: slot_box.y };
        if let Some([half_width, half_height]) = slot_box.rectangle {
            // The ports of a box are on its sides, and the arrows leave its column horizontally.
            let port = Point { y: centre.y + 0.9 * half_height * heading.y, ..centre };
            let heading = Point { x: heading.x.signum(), y: 0.0 };
            let column_edge = self.get_wide_half_width(state).filter(|&half| half > half_width + 2.0 * HEAD_LENGTH);
            let distances = [half_width + gap].into_iter().chain(column_edge);
            return distances.map(|distance| Knot { at: port.along(heading, distance), heading }).collect();
        }
        let mut knots = vec![Knot { at: centre.along(heading, RADIUS + gap), heading }];
        let Some(half) = self.get_wide_half_width(state) else { return knots };
        // The labels of self-loops widen the column. Route around them if they block the straight line.
        let [up, down] = self.clearances[state];
        let up = if slot_box.above > RADIUS { RADIUS + LOOP_HEIGHT - 8.0 } else { up };
        let down = if slot_box.below > RADIUS { RADIUS + STEM_HEIGHT - 6.0 } else { down };
        let target = self.placement.boxes[next];
        let run = (target.x - slot_box.x).abs() - self.get_wide_half_width(next).unwrap_or(0.0);
        let direct = (target.y - slot_box.y) * half / run;
        if direct < -up || direct > down {
            // Arrows keep the order of their ports.
            let rise = direct.clamp(-up, down) * (0.5 + 0.5 * heading.y.abs());
            let at = Point { x: slot_box.x + half.copysign(heading.x), y: slot_box.y + rise };
            knots.push(Knot { at, heading: Point::unit(half.copysign(heading.x), rise) });
        }
        knots
    }

    fn route_through_slot(&self, before: usize, slot: usize, after: usize) -> Vec<Knot> {
        let [from, slot_box, to] = [before, slot, after].map(|slot| self.placement.boxes[slot]);
        let at = Point { x: slot_box.x, y: slot_box.y };
        let half = self.placement.half_widths[self.layers.slots[slot].column];
        let sign = (slot_box.x - from.x).signum();
        if self.layers.slots[before].column == self.layers.slots[after].column {
            // It turns back here, just inside its label.
            let at = Point { x: at.x - (slot_box.half_width - RADIUS / 2.0).max(0.0), ..at };
            return vec![Knot { at, heading: Point { x: 0.0, y: (to.y - from.y).signum() } }];
        }
        let slopes =
            [(slot_box.y - from.y) / (slot_box.x - from.x).abs(), (to.y - slot_box.y) / (to.x - slot_box.x).abs()];
        // The harmonic mean never overshoots.
        let slope = if slopes[0] * slopes[1] > 0.0 { 2.0 / (1.0 / slopes[0] + 1.0 / slopes[1]) } else { 0.0 };
        let max_slope = self.clearances[slot][0].min(self.clearances[slot][1]) / half;
        match self.get_wide_half_width(slot) {
            None => vec![Knot { at, heading: Point::unit(sign, slope.clamp(-1.2 * max_slope, 1.2 * max_slope)) }],
            Some(half) => {
                // An arrow enters and leaves its label by the sides.
                let is_label = self.layers.slots[slot].content != Content::Line;
                let max_slope =
                    if is_label { max_slope.min(0.7 * slot_box.above / slot_box.half_width) } else { max_slope };
                let across = Point { x: sign, y: slope.clamp(-max_slope, max_slope) };
                let heading = Point::unit(across.x, across.y);
                [-half, half].map(|distance| Knot { at: at.along(across, distance), heading }).to_vec()
            }
        }
    }
}
