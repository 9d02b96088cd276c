//! The JSON form of a [`BranchTable`]: the body of a stochastic Mealy machine, or the `observations` of another machine.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::schema::{Body, parse};
use crate::model::error::ModelError;
use dfalearn_core::automaton::{Branch, BranchTable, Edge};
use dfalearn_core::{Alphabet, Error, Model, Result, StateId, StochasticMealy, Symbol};

/// A stored probability may differ by this much from the ratio of the counts, since other programs round it.
const ROUNDING_TOLERANCE: f64 = 0.01;

#[derive(Deserialize, Serialize)]
pub(super) struct StoredTable {
    pub output_alphabet: Vec<String>,
    /// The branches of each state on each input.
    pub transitions: Vec<Vec<Vec<StoredBranch>>>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct StoredBranch {
    output: u32,
    target: Option<u32>,
    #[serde(default)]
    count: u64,
    probability: Option<f64>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    interval: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    noise: bool,
}

impl From<&BranchTable> for StoredTable {
    fn from(table: &BranchTable) -> Self {
        let store_branch = |branch: &Branch| StoredBranch {
            output: branch.output.index() as u32,
            target: branch.target.map(|target| target.index() as u32),
            count: branch.count,
            probability: Some(branch.probability),
            interval: branch.confidence_interval().map(|bounds| bounds.map(|bound| (bound * 1e6).round() / 1e6)),
            noise: branch.is_noise,
        };
        let store_row = |source| {
            let edges = (0..table.input_count()).map(|input| Edge { source, symbol: Symbol::new(input) });
            edges.map(|edge| table.branches(edge).iter().map(store_branch).collect()).collect()
        };
        let transitions = (0..table.state_count()).map(StateId::new).map(store_row).collect();
        StoredTable { output_alphabet: table.output_alphabet().names().to_vec(), transitions }
    }
}

impl StoredTable {
    fn to_table(&self, input_count: usize) -> Result<BranchTable> {
        if let Some(state) = self.transitions.iter().position(|row| row.len() != input_count) {
            return Err(Error::input(ModelError::BranchRowLength { state, input_count }));
        }
        let load_branch = |stored: &StoredBranch| Branch {
            output: Symbol::new(stored.output as usize),
            target: stored.target.map(|target| StateId::new(target as usize)),
            count: stored.count,
            probability: stored.probability.unwrap_or(0.0),
            is_noise: stored.noise,
        };
        let stored_cells = || self.transitions.iter().flatten();
        for (index, cell) in stored_cells().enumerate() {
            let total: f64 = cell.iter().map(|stored| stored.count as f64).sum();
            let differs = |stored: &StoredBranch| {
                stored.probability.is_some_and(|given| (given - stored.count as f64 / total).abs() > ROUNDING_TOLERANCE)
            };
            if total > 0.0 && cell.iter().any(differs) {
                let (state, input) = (index / input_count, index % input_count);
                return Err(Error::input(ModelError::ProbabilityMismatch { state, input }));
            }
        }
        let cells = stored_cells().map(|cell| cell.iter().map(load_branch).collect()).collect();
        BranchTable::new(Alphabet::of_outputs(&self.output_alphabet)?, self.transitions.len(), input_count, cells)
    }
}

pub(super) fn read_stochastic_mealy(
    text: &str,
    body: Body<IgnoredAny, IgnoredAny>,
    alphabet: Alphabet,
) -> Result<Model> {
    let table = parse::<StoredTable>(text)?.to_table(alphabet.len())?;
    let (state, state_count) = (body.initial as usize, table.state_count());
    if state >= state_count {
        return Err(Error::input(ModelError::StateOutOfRange { role: "initial", state, state_count }));
    }
    Ok(match state {
        0 => StochasticMealy::new(alphabet, table)?.into(),
        _ => StochasticMealy::starting_at(alphabet, &table, StateId::new(state))?.into(),
    })
}

/// Reads the key `observations` of the model file `text`.
pub(super) fn read_observations(text: &str, input_count: usize) -> Result<BranchTable> {
    #[derive(Deserialize)]
    struct Fields {
        observations: StoredTable,
    }
    parse::<Fields>(text)?.observations.to_table(input_count)
}
