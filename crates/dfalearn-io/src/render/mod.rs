//! Drawings, tables and plots.

mod difference;
mod drawing;
mod error;
mod levels;
mod page;
mod plot;
mod support;
mod table;
pub(crate) mod view;

pub use difference::DifferenceDrawing;
pub(crate) use drawing::Detail;
#[doc(hidden)]
pub use drawing::{Direction, Highlight};
pub use drawing::{Hide, drawing};
pub use error::RenderError;
pub(crate) use levels::render_svg;
pub(crate) use page::render_page;
pub use plot::{Plot, Scale, Series};
pub use support::Support;
pub use table::transition_table;
