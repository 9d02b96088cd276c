//! The errors of drawings and plots.

use dfalearn_core::message::{option, quote};

dfalearn_core::diagnostics! {
    /// Why a drawing or a plot could not be made.
    pub enum RenderError {
        TooLarge { count: usize, quantity: &'static str, limit: usize } =>
            "this model has {count} {quantity}, and a drawing holds at most {limit}: \
             explore it as a page (.html), or save it as DOT (.dot) for Graphviz";
        SupportTooLow { count: usize, quantity: &'static str, limit: usize } =>
            "this model has {count} {quantity}, and a drawing holds at most {limit}: hide rare transitions with {}, \
             explore it as a page (.html), or save it as DOT (.dot) for Graphviz", option("min_support");
        InvalidSupport { text: String } => "a support is a number of cases, or a fraction such as 5%, not {}", quote(text);
        DifferenceExtension => "the name of a drawing of differences must end in .svg or .html";
        PlotExtension { extensions: &'static [&'static str] } => "a plot's name must end in .{}", extensions.join(" or .");
    }
}
