//! Breaks a long layout into rows, as text is wrapped. An arrow that crosses a break returns in a lane between the rows.

use std::ops::Range;

use super::diagram::Diagram;
use super::label::FONT_SIZE;
use super::layers::Layers;
use super::placement::{MARGIN, Orientation, Placement, compute_placement};
use super::route::{Knot, Point, compute_routes};

/// The pixels that a browser window of 1366×680 has for a drawing, between the page's header and footer.
const VIEWPORT: [f64; 2] = [1366.0, 550.0];
/// The scale at which text is 11 pixels high.
pub(super) const MIN_READABLE_SCALE: f64 = 11.0 / FONT_SIZE;

/// The distance between two lanes, and the radius of their corners.
const LANE_GAP: f64 = 9.0;
/// The maximum number of arrows that cross one break. More are hard to follow.
const MAX_LANES: usize = 8;
/// The ratio of each scale that is tried to the previous one.
const SCALE_STEP: f64 = 0.98;

/// The final layout coordinates of a drawing.
pub(super) struct Geometry {
    pub orientation: Orientation,
    /// The centre of each vertex.
    pub vertices: Vec<Point>,
    /// The route of each arrow.
    pub routes: Vec<Route>,
    /// The width and the height on the screen.
    pub size: [f64; 2],
    /// The scale, at most 1, at which it fits the viewport.
    pub scale: f64,
}

pub(super) struct Route {
    pub knots: Vec<Knot>,
    pub label_centre: Point,
    pub is_backward: bool,
}

/// The part of the layout from one possible break to the next: a column of vertices, and the labels after it.
struct Segment {
    x: Range<f64>,
    y: Range<f64>,
    /// The `y` of each arrow that crosses its right edge, sorted.
    lanes: Vec<f64>,
}

/// Returns the coordinates of `diagram` that best fit the viewport.
pub(super) fn compute_geometry(
    diagram: &Diagram,
    layers: &Layers,
    orientation: Orientation,
    allows_wrapping: bool,
) -> Geometry {
    let placement = compute_placement(diagram, layers, orientation);
    let get_centre = |slot: usize| Point { x: placement.boxes[slot].x, y: placement.boxes[slot].y };
    let routes = compute_routes(layers, &placement).into_iter().zip(&layers.paths).map(|(knots, path)| {
        let is_backward = get_centre(path[path.len() - 1]).x < get_centre(path[0]).x;
        Route { knots, label_centre: get_centre(path[1]), is_backward }
    });
    let (mut vertices, mut routes) =
        (Vec::from_iter((0..diagram.vertices.len()).map(get_centre)), Vec::from_iter(routes));
    let [max_width, max_height] = orientation.transpose(VIEWPORT);
    let compute_scale = |[width, height]: [f64; 2]| (max_width / width.ceil()).min(max_height / height.ceil()).min(1.0);
    let mut size = [placement.width, placement.height];
    if allows_wrapping {
        let segments = split_segments(layers, &placement, &routes);
        let scales = std::iter::successors(Some(1.0), |scale| Some(scale * SCALE_STEP));
        let unwrapped_scale = compute_scale(size);
        let layouts = scales.take_while(|&scale| scale > unwrapped_scale).filter_map(|scale| {
            let (height, rows) = break_rows(&segments, max_width / scale)?;
            (height <= max_height / scale).then_some((scale, rows))
        });
        // Text that is readable need not be larger at the cost of more rows.
        let is_candidate = |(index, (scale, _)): &(usize, (f64, _))| *index == 0 || *scale >= MIN_READABLE_SCALE;
        let candidates = layouts.enumerate().take_while(is_candidate).map(|(_, (_, rows))| rows);
        if let Some(rows) = candidates.min_by_key(Vec::len) {
            size = move_to_rows(&rows, &mut vertices, &mut routes);
        }
    }
    Geometry { orientation, vertices, routes, size: orientation.transpose(size), scale: compute_scale(size) }
}

fn split_segments(layers: &Layers, placement: &Placement, routes: &[Route]) -> Vec<Segment> {
    let mut segments: Vec<Segment> = Vec::new();
    for (columns, half_widths) in layers.columns.chunks(2).zip(placement.half_widths.chunks(2)) {
        let boxes = columns.iter().flatten().map(|&slot| placement.boxes[slot]);
        // A slot is at most as far from the left edge of its column as the column's centre.
        let last_column = columns[columns.len() - 1].iter().map(|&slot| placement.boxes[slot].x);
        let right = last_column.fold(0.0, f64::max) + half_widths[half_widths.len() - 1] + 1.0;
        let top = boxes.clone().map(|slot_box| slot_box.y - slot_box.above).fold(f64::INFINITY, f64::min);
        let bottom = boxes.map(|slot_box| slot_box.y + slot_box.below).fold(0.0, f64::max);
        let left = segments.last().map_or(MARGIN, |previous| previous.x.end);
        segments.push(Segment { x: left..right, y: top..bottom, lanes: Vec::new() });
    }
    for [from, to] in routes.iter().flat_map(|route| route.knots.array_windows()) {
        let (left, right) = if from.at.x < to.at.x { (from.at, to.at) } else { (to.at, from.at) };
        let [left_index, right_index] = [left, right].map(|point| find_segment(&segments, point));
        for (index, y) in [(left_index, left.y), (right_index, left.y), (right_index, right.y)] {
            segments[index].y = segments[index].y.start.min(y)..segments[index].y.end.max(y);
        }
        segments[left_index].lanes.extend((left_index != right_index).then_some(left.y));
    }
    segments.iter_mut().for_each(|segment| segment.lanes.sort_by(f64::total_cmp));
    segments
}

fn find_segment(segments: &[Segment], point: Point) -> usize {
    segments[1..].partition_point(|segment| segment.x.start <= point.x)
}

/// Returns the segments in `range` as one.
fn join_segments(segments: &[Segment], range: Range<usize>) -> Segment {
    let joined = &segments[range];
    let (first, last) = (&joined[0], &joined[joined.len() - 1]);
    let y = joined.iter().fold(first.y.clone(), |y, next| y.start.min(next.y.start)..y.end.max(next.y.end));
    Segment { x: first.x.start..last.x.end, y, lanes: last.lanes.clone() }
}

/// Returns the width of `lane_count` lanes, with the margin beside them.
fn measure_lanes(lane_count: usize) -> f64 {
    MARGIN + LANE_GAP * lane_count as f64
}

/// Returns the extents of `row` with its lanes, after a row with `entering_count` lanes.
fn measure_row(row: &Segment, entering_count: usize) -> [f64; 2] {
    let lane_width = measure_lanes(row.lanes.len());
    let gap = if row.lanes.is_empty() { 0.0 } else { LANE_GAP };
    [measure_lanes(entering_count) + row.x.end - row.x.start + lane_width, row.y.end - row.y.start + lane_width + gap]
}

/// Returns the minimum total height of rows that are at most `max_width` wide, and those rows.
fn break_rows(segments: &[Segment], max_width: f64) -> Option<(f64, Vec<Segment>)> {
    // For each number of leading segments, their minimum height and the start of their last row.
    let mut best: Vec<Option<(f64, usize)>> = vec![Some((MARGIN, 0))];
    for end in 1..=segments.len() {
        let starts = (0..end).rev().take_while(|&start| segments[end - 1].x.end - segments[start].x.start <= max_width);
        let candidates = starts.filter(|_| segments[end - 1].lanes.len() <= MAX_LANES).filter_map(|start| {
            let entering_count = start.checked_sub(1).map_or(0, |previous| segments[previous].lanes.len());
            let [width, height] = measure_row(&join_segments(segments, start..end), entering_count);
            (width <= max_width).then_some((best[start]?.0 + height, start))
        });
        best.push(candidates.min_by(|left, right| left.0.total_cmp(&right.0)));
    }
    let (mut rows, mut end) = (Vec::new(), segments.len());
    while end > 0 {
        let start = best[end]?.1;
        rows.push(join_segments(segments, start..end));
        end = start;
    }
    rows.reverse();
    Some((best[segments.len()]?.0, rows))
}

/// Moves every point to its row, and routes the arrows that cross a break. Returns the width and the height.
fn move_to_rows(rows: &[Segment], vertices: &mut [Point], routes: &mut [Route]) -> [f64; 2] {
    let (mut offsets, mut size, mut entering_count) = (Vec::new(), [0.0, MARGIN], 0);
    for row in rows {
        offsets.push(Point { x: measure_lanes(entering_count) - row.x.start, y: size[1] - row.y.start });
        let [width, height] = measure_row(row, entering_count);
        (size, entering_count) = ([width.max(size[0]), size[1] + height], row.lanes.len());
    }
    let translate = |point: Point| point.along(offsets[find_segment(rows, point)], 1.0);
    vertices.iter_mut().for_each(|centre| *centre = translate(*centre));
    for route in routes {
        let mut knots = vec![Knot { at: translate(route.knots[0].at), ..route.knots[0] }];
        for [from, to] in route.knots.array_windows() {
            let [from_row, to_row] = [from, to].map(|knot| find_segment(rows, knot.at));
            if from_row < to_row {
                knots.extend(route_lane(&rows[from_row], from.at.y, [offsets[from_row], offsets[to_row]]));
            } else if to_row < from_row {
                let lane = route_lane(&rows[to_row], to.at.y, [offsets[to_row], offsets[from_row]]);
                knots.extend(lane.into_iter().rev().map(Knot::reverse));
            }
            knots.push(Knot { at: translate(to.at), ..*to });
        }
        (route.knots, route.label_centre) = (knots, translate(route.label_centre));
    }
    size
}

/// Returns the knots of the lane that leaves `row` at `y` and enters the next row. `offsets` are those of both rows.
fn route_lane(row: &Segment, y: f64, offsets: [Point; 2]) -> Vec<Knot> {
    // The top arrow is outermost in the first turn and innermost in the second, so lanes do not cross.
    let index = row.lanes.partition_point(|&other| other < y);
    let outer_distance = LANE_GAP * (row.lanes.len() - index) as f64;
    let right = row.x.end + offsets[0].x + outer_distance;
    let left = row.x.end + offsets[1].x - LANE_GAP * (index + 1) as f64;
    let middle = row.y.end + offsets[0].y + LANE_GAP + outer_distance;
    let [east, south, west] = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)].map(|(x, y)| Point { x, y });
    let corners = [
        (right, y + offsets[0].y, east, south),
        (right, middle, south, west),
        (left, middle, west, south),
        (left, y + offsets[1].y, south, east),
    ];
    let round_corner = |(x, y, before, after): (f64, f64, Point, Point)| {
        [(before, -LANE_GAP), (after, LANE_GAP)]
            .map(|(heading, distance)| Knot { at: Point { x, y }.along(heading, distance), heading })
    };
    corners.into_iter().flat_map(round_corner).collect()
}
