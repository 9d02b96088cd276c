//! Graphviz's DOT. It is written in the dialects of AALpy and LearnLib, and read in several.
//!
//! [`parse`] builds the [`graph`] with Graphviz's semantics, and [`dialect`] detects the producing tool and the kind of
//! machine. Then [`acceptor`] or [`transducer`] interprets the labels.

mod acceptor;
mod dialect;
mod edges;
mod graph;
mod parse;
mod stochastic;
mod token;
mod transducer;
mod write;

pub(super) use stochastic::write_stochastic;
pub(super) use write::{Style, write, write_leveled_dot};
pub use write::{dot_string, write_named_dot};

use super::loaded::LoadedModel;
use super::options::ReadOptions;
use dfalearn_core::{Control, Model, ModelKind, Result};
use dialect::Dialect;

pub(super) fn read(text: String, options: &ReadOptions<'_>, control: &Control) -> Result<LoadedModel<Model>> {
    let mut graph = parse::parse(&text, control)?;
    let dialect = Dialect::detect(&graph);
    let starts = options.resolve_starts(dialect.take_starts(&mut graph), |name| graph.find(name))?;
    if dialect == Dialect::AalpyOrLearnLib {
        graph.restore_verbatim_labels();
    }
    match dialect.infer_kind(&mut graph, options.reader.kind)? {
        ModelKind::Dfa | ModelKind::Stochastic | ModelKind::Detector => {
            let builder = acceptor::read(graph, dialect, starts, options)?;
            drop(text);
            builder.finish(control)
        }
        ModelKind::StochasticMealy => stochastic::read(&graph, dialect, &starts),
        ModelKind::Mealy => transducer::read_mealy(graph, dialect, &starts),
        ModelKind::Moore => transducer::read_moore(graph, dialect, &starts),
    }
}
