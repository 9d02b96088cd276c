//! Line plots against a logarithmic axis, as SVG or as a table.

#[cfg(feature = "draw")]
mod svg;

use std::path::Path;

use crate::render::error::RenderError;
use dfalearn_core::output::{extension, write_file};
use dfalearn_core::{Error, Result};

/// The scale of a plot's vertical axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// From 0 to 1.
    Share,
    /// Logarithmic, for positive values.
    Logarithmic,
}

/// One line of a [`Plot`].
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// Its points, from left to right.
    pub points: Vec<(f64, f64)>,
    /// For each point a confidence interval, or none at all.
    pub intervals: Vec<(f64, f64)>,
    /// Whether it is a formula, which is drawn dashed.
    pub is_bound: bool,
}

impl Series {
    /// Creates a series of measured `points`.
    pub fn measured(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Series { name: name.to_owned(), points: points.into_iter().collect(), intervals: Vec::new(), is_bound: false }
    }

    /// Creates a series of `points` from a theoretical bound.
    pub fn bound(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Series { is_bound: true, ..Self::measured(name, points) }
    }
}

/// Lines over a logarithmic horizontal axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    /// The heading.
    pub title: String,
    /// The label of the horizontal axis.
    pub x_label: String,
    /// The label of the vertical axis.
    pub y_label: String,
    /// The scale of the vertical axis.
    pub scale: Scale,
    /// The lines.
    pub series: Vec<Series>,
}

impl Plot {
    /// The extensions that [`Self::write`] knows.
    pub const EXTENSIONS: &[&str] = if cfg!(feature = "draw") { &["svg", "csv"] } else { &["csv"] };

    /// Creates a plot with no series.
    pub fn new(title: &str, x_label: &str, y_label: &str, scale: Scale) -> Self {
        Plot { title: title.into(), x_label: x_label.into(), y_label: y_label.into(), scale, series: Vec::new() }
    }

    /// Checks the extension of `path`.
    ///
    /// # Errors
    ///
    /// [`RenderError::PlotExtension`] if it is not one of [`Self::EXTENSIONS`].
    pub fn check_path(path: &Path) -> Result<()> {
        let is_supported = Self::EXTENSIONS.contains(&extension(path).as_str());
        let error = || Error::input(RenderError::PlotExtension { extensions: Self::EXTENSIONS });
        is_supported.then_some(()).ok_or_else(|| error().in_file(path.display()))
    }

    /// Saves the plot as SVG or CSV, according to the extension of `path`.
    ///
    /// # Errors
    ///
    /// As [`Self::check_path`], and [`Error::Io`] if the file cannot be written.
    pub fn write(&self, path: &Path) -> Result<()> {
        Self::check_path(path)?;
        write_file(path, |out| {
            #[cfg(feature = "draw")]
            if extension(path) == "svg" {
                return out.write_all(svg::draw(self)?.as_bytes());
            }
            let mut table = csv::Writer::from_writer(out);
            table.write_record(["series", &self.x_label, &self.y_label, "low", "high"])?;
            for series in &self.series {
                for (index, (x, y)) in series.points.iter().enumerate() {
                    let interval = series.intervals.get(index);
                    table.serialize((&series.name, x, y, interval.map(|i| i.0), interval.map(|i| i.1)))?;
                }
            }
            table.flush()
        })
    }
}
