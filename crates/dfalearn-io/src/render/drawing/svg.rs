//! Renders a laid-out diagram as SVG.

use std::fmt;

use quick_xml::escape::partial_escape;

use super::detail::{Detail, Direction};
use super::diagram::{Connection, Diagram, Vertex};
use super::label::{CHARACTER_WIDTH, FONT_SIZE, LINE_HEIGHT, Label, Line, measure_columns};
use super::placement::{LOOP_HEIGHT, Orientation, RADIUS, START_ARROW, STEM_HEIGHT};
use super::route::{HEAD_LENGTH, Knot, Point};
use super::wrap::Geometry;

const BACKGROUND: &str = "#ffffff";
const FOREGROUND: &str = "#1f2933";
const ACCEPTING: &str = "#d5f0dc";
const OUTPUT: Colours = Colours { line: "#0b5cad", label: "#fff6cc" };
/// Arrows that point against the flow have a colour of their own, so they can be followed at a crossing.
const FORWARD: Colours = Colours { line: "#44546a", label: "#e9eef6" };
const BACKWARD: Colours = Colours { line: "#b4651a", label: "#fcecd9" };
const INCREASE: Colours = Colours { line: "#c81e1e", label: "#fde0e0" };
const DECREASE: Colours = Colours { line: "#1554d1", label: "#d6e4ff" };
const UNCHANGED: Colours = Colours { line: "#8792a2", label: "#f1f3f6" };
const FONTS: &str = "'DejaVu Sans Mono', Menlo, Consolas, monospace";

/// The extra stroke width of the arrow with the maximum count.
const MAX_EXTRA_WIDTH: f64 = 6.0;

/// In pixels on the screen.
const CAPTION_SIZE: f64 = 11.0;

struct Colours {
    line: &'static str,
    label: &'static str,
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1},{:.1}", self.x, self.y)
    }
}

/// Returns the SVG document, whose `width` and `height` are multiplied by `scale`.
pub(super) fn render_document(diagram: &Diagram, geometry: &Geometry, detail: Detail<'_>, scale: f64) -> String {
    let (lines, shapes) = Default::default();
    let mut canvas = Canvas { orientation: geometry.orientation, detail, lines, shapes, labels: String::new() };
    let (east, radius) = (Point { x: 1.0, y: 0.0 }, geometry.orientation.measure_shape(&diagram.vertices[0])[0]);
    let start = [START_ARROW, HEAD_LENGTH].map(|distance| geometry.vertices[0].along(east, -radius - distance));
    canvas.lines = canvas.render_curve(&start.map(|at| Knot { at, heading: east }), FOREGROUND, &Connection::default());
    for (arrow, route) in diagram.arrows.iter().zip(&geometry.routes) {
        let colours = if route.is_backward { BACKWARD } else { FORWARD };
        canvas.add_connection(&arrow.connection, &route.knots, route.label_centre, colours);
    }
    diagram.vertices.iter().zip(&geometry.vertices).for_each(|(vertex, &centre)| canvas.add_vertex(vertex, centre));

    let Canvas { lines, shapes, mut labels, .. } = canvas;
    let (caption, caption_size) = (if detail.is_tagged { &[] } else { &diagram.caption[..] }, CAPTION_SIZE / scale);
    let measure_line = |line: &String| (measure_columns(line) + 3) as f64 * CHARACTER_WIDTH * caption_size / FONT_SIZE;
    let [width, mut height] = geometry.size.map(f64::ceil);
    let width = caption.iter().map(measure_line).fold(width, f64::max).ceil();
    for line in caption {
        height += (1.4 * caption_size).ceil();
        let (x, y, line) = (width / 2.0, height - 8.0, partial_escape(line));
        labels +=
            &format!("<text x=\"{x}\" y=\"{y}\" font-size=\"{caption_size:.1}\" fill-opacity=\"0.7\">{line}</text>\n");
    }
    // The page scales the drawing itself, and its states can have the focus.
    let (role, scale) = if detail.is_tagged { ("group", 1.0) } else { ("img", scale) };
    let [screen_width, screen_height] = [width, height].map(|extent| (extent * scale).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{screen_width}\" height=\"{screen_height}\" \
         viewBox=\"0 0 {width} {height}\" role=\"{role}\" font-family=\"{FONTS}\" font-size=\"{FONT_SIZE}\" \
         text-anchor=\"middle\" fill=\"{FOREGROUND}\" stroke-width=\"1.3\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"6\" fill=\"{BACKGROUND}\"/>\n{lines}{shapes}{labels}</svg>\n"
    )
}

/// The markup of the three layers of a drawing, from back to front. Its methods take layout coordinates.
struct Canvas<'a> {
    orientation: Orientation,
    detail: Detail<'a>,
    lines: String,
    shapes: String,
    labels: String,
}

impl Canvas<'_> {
    /// Converts layout coordinates to those of the screen.
    fn project(&self, point: Point) -> Point {
        let [x, y] = self.orientation.transpose([point.x, point.y]);
        Point { x, y }
    }

    /// For the page, wraps `markup` in a group whose attribute `data-{key}` lists `values`.
    fn add_tag(&self, key: &str, values: impl Iterator<Item = String>, markup: String) -> String {
        if self.detail.is_tagged {
            format!("<g data-{key}=\"{}\">{markup}</g>", Vec::from_iter(values).join(" "))
        } else {
            markup
        }
    }

    fn tag_edges(&self, connection: &Connection, markup: String) -> String {
        let keys = connection
            .edges
            .iter()
            .map(|(edge, target)| format!("{}:{}:{}", edge.source.index(), edge.symbol.index(), target.index()));
        self.add_tag("edges", keys, markup)
    }

    fn add_connection(&mut self, connection: &Connection, knots: &[Knot], label_centre: Point, colours: Colours) {
        let colours = if self.detail.highlights.is_empty() { colours } else { UNCHANGED };
        let colours = connection.direction.map_or(colours, get_highlight_colours);
        self.lines += &self.tag_edges(connection, self.render_curve(knots, colours.line, connection));
        self.labels += &self.tag_edges(connection, self.render_label(&connection.label, label_centre, colours.label));
    }

    fn add_vertex(&mut self, vertex: &Vertex, centre: Point) {
        let (shape, Point { x, y }) = (self.orientation.measure_shape(vertex), self.project(centre));
        let markup = if let Some(block) = &vertex.block {
            let [width, height] = self.orientation.transpose(shape).map(|half| 2.0 * half);
            let (x, y) = (x - width / 2.0, y - height / 2.0);
            let outline = format!(
                "<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height}\" rx=\"4\" fill=\"{BACKGROUND}\" stroke=\"{FOREGROUND}\"/>\n"
            );
            outline + &self.tag_edges(block, self.render_label(&block.label, centre, FORWARD.label))
        } else {
            let fill = if vertex.accepts { ACCEPTING } else { BACKGROUND };
            let circles = [RADIUS].into_iter().chain(vertex.accepts.then_some(RADIUS - 3.5)).map(|radius| {
                format!(
                    "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"{fill}\" stroke=\"{FOREGROUND}\"/>\n"
                )
            });
            String::from_iter(circles) + &render_text(&vertex.states[0].index().to_string(), Point { x, y })
        };
        self.shapes += &self.add_tag("states", vertex.states.iter().map(|state| state.index().to_string()), markup);
        let get_offset_point = |distance: f64| Point { y: centre.y + distance, ..centre };
        if let Some(output) = &vertex.output {
            let colours = vertex.direction.map_or(OUTPUT, get_highlight_colours);
            let label_centre = get_offset_point(shape[1] + STEM_HEIGHT + self.orientation.measure_label(output)[1]);
            let end = self.project(label_centre);
            self.lines += &format!(
                "<line x1=\"{x:.1}\" y1=\"{y:.1}\" x2=\"{:.1}\" y2=\"{:.1}\" stroke=\"{}\"/>\n",
                end.x, end.y, colours.line
            );
            self.labels += &self.render_label(output, label_centre, colours.label);
        }
        if let Some(self_loop) = &vertex.self_loop {
            let label_centre =
                get_offset_point(-shape[1] - LOOP_HEIGHT - self.orientation.measure_label(&self_loop.label)[1]);
            self.add_connection(
                self_loop,
                &compute_loop_knots(get_offset_point(RADIUS - shape[1])),
                label_centre,
                FORWARD,
            );
        }
    }

    /// Renders a curve through `knots` in the style of `connection`, with an arrowhead after the last knot.
    fn render_curve(&self, knots: &[Knot], colour: &str, connection: &Connection) -> String {
        let highlight_width = if connection.direction.is_some() { 1.5 } else { 0.0 };
        let extra_width = (MAX_EXTRA_WIDTH * connection.weight.powf(0.7)).max(highlight_width);
        let mut style =
            if extra_width > 0.0 { format!(" stroke-width=\"{:.1}\"", 1.0 + extra_width) } else { String::new() };
        style += if connection.is_dashed { " stroke-dasharray=\"5 4\"" } else { "" };
        let mut path = format!("M{}", self.project(knots[0].at));
        for [from, to] in knots.array_windows() {
            let (run, rise) = (to.at.x - from.at.x, to.at.y - from.at.y);
            // A handle that passed the other knot sideways would make a kink.
            let measure_handle =
                |heading: Point| (0.4 * run.hypot(rise)).min(0.6 * run.abs().max(14.0) / heading.x.abs());
            let handles = [
                from.at.along(from.heading, measure_handle(from.heading)),
                to.at.along(to.heading, -measure_handle(to.heading)),
            ];
            path += &format!("C{} {} {}", self.project(handles[0]), self.project(handles[1]), self.project(to.at));
        }
        let Knot { at, heading } = knots[knots.len() - 1];
        let (across, half_width) = (Point { x: heading.y, y: -heading.x }, 3.6 + 0.7 * extra_width);
        let [tip, left, right] =
            [at.along(heading, HEAD_LENGTH), at.along(across, half_width), at.along(across, -half_width)]
                .map(|point| self.project(point));
        format!(
            "<path d=\"{path}\" fill=\"none\" stroke=\"{colour}\"{style}/><polygon points=\"{tip} {left} {right}\" fill=\"{colour}\"/>\n"
        )
    }

    /// Renders `label` on an opaque box at `centre`.
    fn render_label(&self, label: &Label, centre: Point, fill: &str) -> String {
        let (centre, width, height) = (self.project(centre), label.width(), label.height());
        let (x, y) = (centre.x - width / 2.0, centre.y - height / 2.0);
        let tooltip = label.tooltip.as_ref().map_or_default(|text| format!("<title>{}</title>", partial_escape(text)));
        let render_line = |(index, Line { inputs, output }): (usize, &Line)| {
            let mut markup = partial_escape(inputs).into_owned();
            if !output.is_empty() {
                markup += &format!("<tspan fill=\"{}\">{}</tspan>", OUTPUT.line, partial_escape(output));
            }
            render_text(&markup, Point { y: y + (index as f64 + 0.5) * LINE_HEIGHT, ..centre })
        };
        let lines: String = label.lines.iter().enumerate().map(render_line).collect();
        format!(
            "<g>{tooltip}<rect x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height}\" rx=\"5\" fill=\"{fill}\"/>\
             {lines}</g>\n"
        )
    }
}

fn get_highlight_colours(direction: Direction) -> Colours {
    match direction {
        Direction::Increase => INCREASE,
        Direction::Decrease => DECREASE,
    }
}

/// Returns the knots of a self-loop on the circle at `centre`.
fn compute_loop_knots(centre: Point) -> [Knot; 3] {
    let (out, back) = (Point::unit(-0.42, -1.0), Point::unit(-0.42, 1.0));
    let top = Point { y: centre.y - RADIUS - LOOP_HEIGHT + 2.0, ..centre };
    [
        Knot { at: centre.along(out, RADIUS), heading: out },
        Knot { at: top, heading: Point { x: 1.0, y: 0.0 } },
        Knot { at: centre.along(back, -RADIUS - HEAD_LENGTH), heading: back },
    ]
}

/// `centre` is in the coordinates of the screen.
fn render_text(markup: &str, centre: Point) -> String {
    // Not every viewer supports `dominant-baseline`.
    let (x, y) = (centre.x, centre.y + 0.35 * FONT_SIZE);
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\">{markup}</text>")
}
