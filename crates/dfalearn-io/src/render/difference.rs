//! One drawing of the differences between two machines or two logs.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::drawing::{Detail, Direction, Highlight};
use super::error::RenderError;
use super::levels::{draw_readable_level, list_levels};
use super::page::render_page;
use super::view::View;
use dfalearn_core::alphabet::Interner;
use dfalearn_core::limits::MAX_PAGE_TRANSITIONS;
use dfalearn_core::message::quote;
use dfalearn_core::output::{extension, write_file};
use dfalearn_core::sample::Counts;
use dfalearn_core::{Alphabet, Error, Mealy, Model, Result, StateId, Word};

/// A model with some transitions in colour. They are always drawn, with as much of the rest as stays readable.
#[derive(Clone, Debug)]
pub struct DifferenceDrawing {
    model: Model,
    highlights: Vec<Highlight>,
    legend: Vec<String>,
}

impl DifferenceDrawing {
    /// `highlights` are transitions of `model`, and the sentences of `legend` explain them.
    #[doc(hidden)]
    pub fn new(model: Model, highlights: Vec<Highlight>, legend: Vec<String>) -> Self {
        DifferenceDrawing { model, highlights, legend }
    }

    /// Returns the product of two machines called `names`, in which up to `count` [witnesses](Model::witnesses) end in a
    /// coloured transition. A DFA or a Moore machine is drawn as a Mealy machine.
    ///
    /// # Errors
    ///
    /// As [`Model::witnesses`], and [`Error::Input`] if the product has more than [`MAX_PAGE_TRANSITIONS`].
    pub fn from_machines(machines: [&Model; 2], names: [&str; 2], count: usize) -> Result<Self> {
        let witnesses = machines[0].witnesses(machines[1], count)?;
        let alphabet = machines[0].alphabet().union(machines[1].alphabet())?;
        let [first, second] =
            machines.map(|model| model.over(&alphabet).map(|model| model.machine().to_mealy().minimize()));
        let machines = [first?, second?];
        let product = build_product(&machines)?;
        let highlights = witnesses.iter().map(|word| find_first_difference(&machines, &product, word)).collect();
        let [first_name, second_name] = names.map(quote);
        let mut legend = vec![
            format!("First: {first_name}. Second: {second_name}."),
            if witnesses.is_empty() {
                "They are equivalent."
            } else {
                "Different outputs are first ≠ second. The listed ones are red."
            }
            .to_owned(),
        ];
        let model = Model::from(product);
        let dead_state = View::of(&model).nodes().find(|node| node.is_dead);
        legend.extend(dead_state.map(|node| format!("State {} is where the comparison stops.", node.id.index())));
        Ok(DifferenceDrawing { model, highlights, legend })
    }

    /// Returns the drawing as SVG.
    ///
    /// # Errors
    ///
    /// [`RenderError::TooLarge`] if the paths to the differences exceed the limits of a drawing.
    pub fn to_svg(&self) -> Result<String> {
        let (view, counts) = (View::of(&self.model), self.model.frequencies().map(Counts::from));
        Ok(draw_readable_level(view, &list_levels(view, self.get_detail(counts.as_ref())))?.svg)
    }

    /// Returns the drawing as an interactive page.
    ///
    /// # Errors
    ///
    /// As [`Self::to_svg`].
    pub fn to_html(&self) -> Result<String> {
        render_page(&self.model, self.get_detail(self.model.frequencies().map(Counts::from).as_ref()), false)
    }

    /// Saves the drawing to `path`, as a page if it ends in `.html`.
    ///
    /// # Errors
    ///
    /// As [`Self::to_svg`] and [`Self::check_path`], and [`Error::Io`] if the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<()> {
        Self::check_path(path)?;
        let text = if extension(path) == "html" { self.to_html() } else { self.to_svg() }?;
        write_file(path, |out| out.write_all(text.as_bytes()))
    }

    /// Checks that `path` ends in `.svg` or `.html`, or is `-`.
    ///
    /// # Errors
    ///
    /// [`RenderError::DifferenceExtension`] otherwise.
    pub fn check_path(path: &Path) -> Result<()> {
        match path == Path::new("-") || ["svg", "html"].contains(&extension(path).as_str()) {
            true => Ok(()),
            false => Err(Error::input(RenderError::DifferenceExtension).in_file(path.display())),
        }
    }

    fn get_detail<'a>(&'a self, counts: Option<&'a Counts>) -> Detail<'a> {
        Detail { counts, highlights: &self.highlights, legend: &self.legend, ..Detail::default() }
    }
}

/// Returns the machine over the pairs of states that `machines`, which have one alphabet, reach with equal outputs. A
/// transition with two outputs leads to its pair of targets if that is among them, and otherwise to the dead state.
fn build_product(machines: &[Mealy; 2]) -> Result<Mealy> {
    let alphabet = machines[0].alphabet();
    let mut pairs = vec![[StateId::INITIAL; 2]];
    let mut indices = FxHashMap::from_iter([(pairs[0], StateId::INITIAL)]);
    let (mut target_pairs, mut outputs, mut output_names) = (Vec::new(), Vec::new(), Interner::default());
    let mut visited_count = 0;
    while let Some(&sources) = pairs.get(visited_count) {
        visited_count += 1;
        if visited_count * alphabet.len() > MAX_PAGE_TRANSITIONS {
            return Err(Error::limit("transitions in the product of two machines", MAX_PAGE_TRANSITIONS));
        }
        for symbol in alphabet.symbols() {
            let steps = [0, 1].map(|side| machines[side].borrowed().step(sources[side], symbol));
            let [first, second] = [0, 1].map(|side| machines[side].output_name(steps[side].1));
            let targets = steps.map(|step| step.0);
            if first == second {
                indices.entry(targets).or_insert_with(|| {
                    pairs.push(targets);
                    StateId::new(pairs.len() - 1)
                });
            }
            target_pairs.push(targets);
            outputs.push(match first == second {
                true => first.map(|name| output_names.intern(name)),
                false => Some(output_names.intern(&format!("{} ≠ {}", first.unwrap_or("?"), second.unwrap_or("?")))),
            });
        }
    }
    let targets = Vec::from_iter(target_pairs.iter().map(|pair| indices.get(pair).copied()));
    Mealy::partial(alphabet.clone(), Alphabet::of_outputs(output_names.names())?, pairs.len(), &targets, outputs)
}

/// Returns the transition of `product` at which `machines` first differ on `word`, or else its initial state.
fn find_first_difference(machines: &[Mealy; 2], product: &Mealy, word: &Word) -> Highlight {
    let [first, second] = machines.each_ref().map(|machine| machine.respond(machine.alphabet().decode(word)));
    let index = first.iter().zip(&second).position(|(left, right)| left != right);
    Highlight {
        state: product.table().run(StateId::INITIAL, &word[..index.unwrap_or(0)]),
        symbol: index.map(|index| word[index]),
        note: index.is_none().then(|| "differs at the start".to_owned()),
        direction: Direction::Increase,
    }
}
