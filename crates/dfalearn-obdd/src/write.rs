//! Saving Boolean functions.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Branch, Diagram};
use crate::DiagramError;
use dfalearn_core::{Error, Learned, Result};
use dfalearn_io::{ModelFormat, dot_string, extension, write_file, write_leveled};

/// A way to write a [`Diagram`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagramFormat {
    /// The OBDD as a BLIF netlist of multiplexers: `.blif`.
    Blif,
    /// The OBDD for Graphviz: `.obdd.dot`.
    ObddDot,
    /// The leveled DFA, as [`write_leveled`] writes it.
    Leveled,
}

impl DiagramFormat {
    /// The format that a path's extension selects.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the extension is unknown.
    pub fn of_path(path: &Path) -> Result<Self> {
        match ModelFormat::of_path(path) {
            Ok(ModelFormat::Dot) if extension(&path.with_extension("")) == "obdd" => Ok(DiagramFormat::ObddDot),
            Ok(_) => Ok(DiagramFormat::Leveled),
            Err(_) if extension(path) == "blif" => Ok(DiagramFormat::Blif),
            Err(_) => Err(Error::input(DiagramError::UnknownExtension).in_file(path.display())),
        }
    }

    /// As [`Self::of_path`], for several functions in one file.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] unless the extension is `.blif` or `.obdd.dot`.
    pub fn of_shared_path(path: &Path) -> Result<Self> {
        match Self::of_path(path)? {
            DiagramFormat::Leveled => Err(Error::input(DiagramError::SingleFunctionFormat).in_file(path.display())),
            format => Ok(format),
        }
    }
}

/// Saves a function in the [format](DiagramFormat) that the extension selects.
///
/// # Errors
///
/// [`Error::Input`] if the extension is unknown, and [`Error::Io`] if writing fails.
pub fn write_diagram(path: &Path, learned: &Learned<Diagram>) -> Result<()> {
    let shared = || SharedObdd::new(&[&learned.model]);
    match DiagramFormat::of_path(path)? {
        DiagramFormat::Blif => write_file(path, |out| write_blif(out, &shared())),
        DiagramFormat::ObddDot => write_file(path, |out| write_dot(out, &shared(), false)),
        DiagramFormat::Leveled => {
            write_leveled(path, &Learned { model: learned.model.leveled.clone(), report: learned.report.clone() })
        }
    }
}

/// Saves functions of the same inputs, in the same order, as one OBDD with a root for each: `.blif` or `.obdd.dot`.
///
/// # Errors
///
/// [`Error::Input`] for another extension or if the inputs differ, and [`Error::Io`] if writing fails.
pub fn write_diagrams(path: &Path, diagrams: &[&Diagram]) -> Result<()> {
    let format = DiagramFormat::of_shared_path(path)?;
    let differ = |pair: &[&Diagram]| pair[0].order != pair[1].order || pair[0].inputs != pair[1].inputs;
    if diagrams.is_empty() || diagrams.windows(2).any(differ) {
        return Err(Error::input(DiagramError::IncompatibleDiagrams));
    }
    let shared = SharedObdd::new(diagrams);
    write_file(path, |out| match format {
        DiagramFormat::Blif => write_blif(out, &shared),
        _ => write_dot(out, &shared, true),
    })
}

/// Several OBDDs in which equal functions are one node. Nodes 0 and 1 are the terminals.
struct SharedObdd<'a> {
    /// The first function, for the inputs and their order.
    first: &'a Diagram,
    /// From node 2 on: the level, and where 0 and 1 lead.
    decisions: Vec<(usize, [usize; 2])>,
    roots: Vec<(&'a str, usize)>,
}

impl<'a> SharedObdd<'a> {
    fn new(diagrams: &[&'a Diagram]) -> Self {
        let (mut decisions, mut roots, mut node_indices) = (Vec::new(), Vec::new(), FxHashMap::default());
        let node = |nodes: &[usize], branch| match branch {
            Branch::Terminal(value) => usize::from(value),
            Branch::Decision(index) => nodes[index],
        };
        for diagram in diagrams {
            let mut nodes = Vec::new();
            for decision in diagram.obdd.decisions() {
                let key = (decision.level, decision.branches.map(|branch| node(&nodes, branch)));
                nodes.push(*node_indices.entry(key).or_insert_with(|| {
                    decisions.push(key);
                    decisions.len() + 1
                }));
            }
            roots.push((diagram.output.as_str(), node(&nodes, diagram.obdd.root())));
        }
        SharedObdd { first: diagrams[0], decisions, roots }
    }

    /// The terminals that can be reached.
    fn terminals(&self) -> impl Iterator<Item = usize> {
        (0..2).filter(|&value| !self.decisions.is_empty() || self.roots.iter().any(|root| root.1 == value))
    }
}

fn write_dot(out: &mut dyn Write, shared: &SharedObdd<'_>, names_roots: bool) -> io::Result<()> {
    let labels: Vec<String> = shared.first.variables().map(dot_string).collect();
    writeln!(out, "digraph obdd {{")?;
    for value in shared.terminals() {
        writeln!(out, "n{value} [label=\"{value}\", shape=box];")?;
    }
    let mut decisions: Vec<_> = shared.decisions.iter().zip(2..).collect();
    decisions.sort_by_key(|((level, _), _)| std::cmp::Reverse(level));
    for level in decisions.chunk_by(|((left, _), _), ((right, _), _)| left == right) {
        let mut rank = String::new();
        for &(&(level, [low, high]), node) in level {
            writeln!(out, "n{node} [label={}];", labels[level])?;
            writeln!(out, "n{node} -> n{low} [style=dashed];\nn{node} -> n{high};")?;
            rank += &format!(" n{node};");
        }
        writeln!(out, "{{rank=same;{rank}}}")?;
    }
    for (index, (name, root)) in shared.roots.iter().enumerate().filter(|_| names_roots) {
        writeln!(out, "f{index} [label={}, shape=plaintext];\nf{index} -> n{root};", dot_string(name))?;
    }
    writeln!(out, "}}")
}

fn write_blif(out: &mut dyn Write, shared: &SharedObdd<'_>) -> io::Result<()> {
    // BLIF has no quoting, so delimiters in a name are replaced, and a suffix makes it unique.
    let mut used_names = HashSet::new();
    let mut signal = |name: &str| {
        let safe = name.replace(|c: char| c.is_whitespace() || c.is_control() || "#\\=".contains(c), "_");
        let mut unique = safe.clone();
        let mut suffix = used_names.len();
        while !used_names.insert(unique.clone()) {
            suffix += 1;
            unique = format!("{safe}_{suffix}");
        }
        unique
    };
    let inputs: Vec<String> = shared.first.inputs.iter().map(|name| signal(name)).collect();
    let outputs: Vec<String> = shared.roots.iter().map(|(name, _)| signal(name)).collect();
    let nodes: Vec<String> = (0..shared.decisions.len() + 2).map(|node| signal(&format!("obdd{node}"))).collect();
    let model = if let [only] = &outputs[..] { only } else { "obdd" };
    writeln!(out, ".model {model}\n.inputs {}\n.outputs {}", inputs.join(" "), outputs.join(" "))?;
    for value in shared.terminals() {
        writeln!(out, ".names {}{}", nodes[value], if value == 1 { "\n1" } else { "" })?;
    }
    for (&(level, branches), node) in shared.decisions.iter().zip(&nodes[2..]) {
        let [low, high] = branches.map(|branch| &nodes[branch]);
        writeln!(out, ".names {} {low} {high} {node}\n01- 1\n1-1 1", inputs[shared.first.order[level]])?;
    }
    for (&(_, root), output) in shared.roots.iter().zip(&outputs) {
        writeln!(out, ".names {} {output}\n1 1", nodes[root])?;
    }
    writeln!(out, ".end")
}
