//! Draws a [`Plot`].

use std::io;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;

use super::{Plot, Scale};

const SIZE: (u32, u32) = (900, 440);
const LEGEND_WIDTH: u32 = 270;
const MAX_TICKS: usize = 9;
const FONT: &str = "sans-serif";

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type DrawResult = Result<(), DrawingAreaErrorKind<io::Error>>;

pub(super) fn draw(plot: &Plot) -> io::Result<String> {
    let mut svg = String::new();
    draw_page(plot, &SVGBackend::with_string(&mut svg, SIZE).into_drawing_area()).map_err(io::Error::other)?;
    Ok(svg)
}

fn draw_page(plot: &Plot, area: &Area<'_>) -> DrawResult {
    area.fill(&WHITE)?;
    let (left, right) = area.titled(&plot.title, (FONT, 22))?.split_horizontally(SIZE.0 - LEGEND_WIDTH);
    match plot.scale {
        Scale::Share => draw_chart(plot, &left, -0.02..1.02)?,
        Scale::Logarithmic => draw_chart(plot, &left, compute_range(plot, |point| point.1).log_scale())?,
    }
    for (index, (series, colour)) in plot.series.iter().zip(COLOURS.iter().cycle()).enumerate() {
        let y = 30 + 24 * index as i32;
        let gap = if series.is_bound { 3 } else { 0 };
        for (start, end) in [(0, 12 - gap), (12 + gap, 24)] {
            right.draw(&PathElement::new([(start, y), (end, y)], colour.stroke_width(2)))?;
        }
        right.draw(&Text::new(series.name.as_str(), (32, y - 6), (FONT, 16)))?;
    }
    area.present()
}

/// Returns a range that contains `coordinate` of every point, with a margin.
fn compute_range(plot: &Plot, coordinate: fn(&(f64, f64)) -> f64) -> Range<f64> {
    let values = || plot.series.iter().flat_map(|series| &series.points).map(coordinate).filter(|&value| value > 0.0);
    values().reduce(f64::min).unwrap_or(1.0) / 1.2..values().reduce(f64::max).unwrap_or(1.0) * 1.2
}

fn draw_chart<Y>(plot: &Plot, area: &Area<'_>, vertical: Y) -> DrawResult
where
    Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    // The horizontal axis holds binary logarithms, so that its ticks are powers of two.
    let horizontal = compute_range(plot, |point| point.0);
    let horizontal = horizontal.start.log2()..horizontal.end.log2();
    let tick_count = ((horizontal.end - horizontal.start) as usize + 1).min(MAX_TICKS);
    let mut chart = ChartBuilder::on(area)
        .margin(15)
        .x_label_area_size(45)
        .y_label_area_size(70)
        .build_cartesian_2d(horizontal, vertical)?;
    let number = |value: &f64| format!("{}", (value * 100.0).round() / 100.0 + 0.0);
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 16))
        .x_labels(tick_count)
        .x_label_formatter(&|power| number(&power.exp2()))
        .y_label_formatter(&number)
        .x_desc(&plot.x_label)
        .y_desc(&plot.y_label)
        .draw()?;
    // Earlier series have larger markers, which remain visible where series coincide.
    let mut radius = plot.series.iter().filter(|series| !series.is_bound).count() as u32 + 2;
    for (series, colour) in plot.series.iter().zip(COLOURS.iter().cycle()) {
        let (points, stroke) = (series.points.iter().map(|&(x, y)| (x.log2(), y)), colour.stroke_width(2));
        if series.is_bound {
            chart.draw_series(DashedLineSeries::new(points, 8, 5, stroke))?;
            continue;
        }
        let ends = || points.clone().zip(&series.intervals);
        let band = ends().map(|(point, ends)| (point.0, ends.0));
        let band: Vec<_> = band.chain(ends().rev().map(|(point, ends)| (point.0, ends.1))).collect();
        chart.draw_series((!band.is_empty()).then(|| Polygon::new(band, colour.mix(0.08))))?;
        radius -= 1;
        chart.draw_series(LineSeries::new(points, stroke.filled()).point_size(radius))?;
    }
    Ok(())
}
