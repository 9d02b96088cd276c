//! Transitions with several outputs, each of which has its own target, count and probability.

use std::sync::OnceLock;

use super::{Edge, StateId};
use crate::message::quote;
use crate::{Alphabet, Error, Result, Symbol, limits};

/// The probabilities of one transition must sum to 1 within this tolerance.
const PROBABILITY_TOLERANCE: f64 = 1e-6;

crate::diagnostics! {
    /// Why a [`BranchTable`] could not be built, or does not fit its machine.
    pub enum BranchError {
        CellCount { states: usize, inputs: usize, cells: usize } =>
            "{states} states and {inputs} inputs do not fit {cells} lists of outputs";
        OutputOutOfRange { state: usize, output: usize, outputs: usize } =>
            "state {state} has output {output}, but only {outputs} are named";
        TargetOutOfRange { state: usize, target: usize, states: usize } =>
            "state {state} leads to state {target}, but there are only {states} states";
        DuplicateOutput { state: usize, output: String } =>
            "state {state} has the output {} twice on one input, but the output must determine the target", quote(output);
        InvalidProbabilities { state: usize, input: usize } =>
            "the probabilities of state {state} on input {input} must be positive and sum to 1";
        MachineMismatch => "the observed outputs do not fit the machine's states and inputs";
    }
}

/// One output of a transition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// A symbol of the table's [output alphabet](BranchTable::output_alphabet).
    pub output: Symbol,
    /// The next state, or `None` if it is unknown.
    pub target: Option<StateId>,
    /// The number of observations. It is 0 in a model that was given only probabilities.
    pub count: u64,
    /// The probability of the output, given the state and the input.
    pub probability: f64,
    /// Whether the output is no more frequent here than on other transitions, and so is attributed to the link.
    pub is_noise: bool,
}

/// A table holds no NaN.
impl Eq for Branch {}

impl Branch {
    /// Creates a branch whose probability [`BranchTable::new`] computes from `count`.
    pub fn counted(output: Symbol, target: Option<StateId>, count: u64) -> Self {
        Branch { output, target, count, probability: 0.0, is_noise: false }
    }

    /// Returns the 95% Wilson interval of the probability, or `None` if there is no count.
    pub fn confidence_interval(&self) -> Option<[f64; 2]> {
        const Z: f64 = 1.959_964;
        let (rate, total) = (self.probability, self.total_count()? as f64);
        let center = rate + Z * Z / (2.0 * total);
        let radius = Z * (rate * (1.0 - rate) / total + (Z / (2.0 * total)).powi(2)).sqrt();
        Some([center - radius, center + radius].map(|bound| (bound / (1.0 + Z * Z / total)).clamp(0.0, 1.0)))
    }

    /// Returns the number of observations of all outputs of its transition, or `None` if there is no count.
    pub fn total_count(&self) -> Option<u64> {
        (self.count > 0).then(|| (self.count as f64 / self.probability).round() as u64)
    }
}

/// For each state and input, a list of [`Branch`]es with distinct outputs, in the order of those. An empty list is a
/// transition that was never observed.
///
/// It is the content of a [`StochasticMealy`](super::StochasticMealy), and holds the
/// [minority outputs](super::Machine::observations) of a machine that was learned from an unreliable system.
#[derive(Clone, Debug)]
pub struct BranchTable {
    output_alphabet: Alphabet,
    state_count: usize,
    input_count: usize,
    cells: Vec<Vec<Branch>>,
    labels: OnceLock<Vec<Vec<String>>>,
}

impl PartialEq for BranchTable {
    fn eq(&self, other: &Self) -> bool {
        (&self.output_alphabet, self.state_count, &self.cells)
            == (&other.output_alphabet, other.state_count, &other.cells)
    }
}

impl Eq for BranchTable {}

impl BranchTable {
    /// Creates the table whose `cells` are listed row by row. Where a cell has counts, they determine its probabilities.
    ///
    /// # Errors
    ///
    /// A [`BranchError`] if the sizes disagree or a cell is invalid.
    pub fn new(
        output_alphabet: Alphabet,
        state_count: usize,
        input_count: usize,
        mut cells: Vec<Vec<Branch>>,
    ) -> Result<Self> {
        limits::check_table(state_count, input_count)?;
        if cells.len() != state_count * input_count {
            let cause = BranchError::CellCount { states: state_count, inputs: input_count, cells: cells.len() };
            return Err(Error::input(cause));
        }
        for (index, cell) in cells.iter_mut().enumerate() {
            let total: f64 = cell.iter().map(|branch| branch.count as f64).sum();
            if total > 0.0 {
                cell.iter_mut().for_each(|branch| branch.probability = branch.count as f64 / total);
            }
            cell.sort_by_key(|branch| branch.output);
            let position = (index / input_count, index % input_count);
            find_error(cell, position, state_count, &output_alphabet)
                .map_or(Ok(()), |cause| Err(Error::input(cause)))?;
        }
        Ok(BranchTable { output_alphabet, state_count, input_count, cells, labels: OnceLock::new() })
    }

    /// The names of the outputs.
    pub fn output_alphabet(&self) -> &Alphabet {
        &self.output_alphabet
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.state_count
    }

    /// The number of inputs.
    pub fn input_count(&self) -> usize {
        self.input_count
    }

    /// The branches of `edge`. There are none if its source is not in the table.
    pub fn branches(&self, edge: Edge) -> &[Branch] {
        self.cells.get(edge.source.index() * self.input_count + edge.symbol.index()).map_or(&[], Vec::as_slice)
    }

    /// Every transition with its branches, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (Edge, &[Branch])> {
        self.cells.iter().enumerate().map(|(index, cell)| {
            let (source, symbol) = (StateId::new(index / self.input_count), Symbol::new(index % self.input_count));
            (Edge { source, symbol }, &cell[..])
        })
    }

    /// For each of the [branches](Self::branches) of `edge`, its output and, unless that is certain, its probability.
    #[doc(hidden)]
    pub fn labels(&self, edge: Edge) -> &[String] {
        let format_label = |branch: &Branch| {
            let (name, percent) = (self.output_alphabet.name(branch.output), 100.0 * branch.probability);
            match percent {
                100.0.. => name.to_owned(),
                10.0..99.0 => format!("{name} ({percent:.0}%)"),
                _ => format!("{name} ({:.1}%)", percent.clamp(0.1, 99.9)),
            }
        };
        let format_all = || self.cells.iter().map(|cell| cell.iter().map(format_label).collect()).collect();
        let labels = self.labels.get_or_init(format_all);
        labels.get(edge.source.index() * self.input_count + edge.symbol.index()).map_or(&[], Vec::as_slice)
    }

    /// Returns the table whose rows are those of `members`, with each target replaced by its entry in `new_states`.
    pub(super) fn renumber(&self, members: &[StateId], new_states: &[Option<StateId>]) -> Self {
        let renumber_cell = |edge| {
            let renumber = |branch: &Branch| Branch {
                target: branch.target.and_then(|target| new_states[target.index()]),
                ..*branch
            };
            self.branches(edge).iter().map(renumber).collect()
        };
        let edges = members
            .iter()
            .flat_map(|&source| (0..self.input_count).map(move |input| Edge { source, symbol: Symbol::new(input) }));
        BranchTable {
            output_alphabet: self.output_alphabet.clone(),
            state_count: members.len(),
            input_count: self.input_count,
            cells: edges.map(renumber_cell).collect(),
            labels: OnceLock::new(),
        }
    }
}

/// Validates the sorted `cell` of one state and input.
fn find_error(cell: &[Branch], (state, input): (usize, usize), states: usize, names: &Alphabet) -> Option<BranchError> {
    let sum: f64 = cell.iter().map(|branch| branch.probability).sum();
    let is_distribution =
        cell.iter().all(|branch| branch.probability > 0.0) && (sum - 1.0).abs() < PROBABILITY_TOLERANCE;
    if let Some(branch) = cell.last().filter(|branch| branch.output.index() >= names.len()) {
        Some(BranchError::OutputOutOfRange { state, output: branch.output.index(), outputs: names.len() })
    } else if let Some(target) = cell.iter().filter_map(|branch| branch.target).find(|target| target.index() >= states)
    {
        Some(BranchError::TargetOutOfRange { state, target: target.index(), states })
    } else if let Some([branch, _]) = cell.array_windows().find(|[first, second]| first.output == second.output) {
        Some(BranchError::DuplicateOutput { state, output: names.name(branch.output).to_owned() })
    } else {
        (!cell.is_empty() && !is_distribution).then_some(BranchError::InvalidProbabilities { state, input })
    }
}
