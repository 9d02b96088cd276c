//! Reads the model files of stochastic models and detectors.

use serde::Deserialize;

use super::schema::{Body, List, Rows, UNKNOWN, parse, required};
use crate::model::error::ModelError;
use dfalearn_core::automaton::{CountedTransition, EstimateError, Frequencies, HiddenWeights};
use dfalearn_core::{Alphabet, Detector, Error, Model, Result, StateId, Stochastic, Symbol, limits};

/// The source, symbol, target and count of a transition.
type CountedEdge = (u32, u32, Option<u32>, u32);

/// The keys that hold the counts.
#[derive(Deserialize)]
struct CountFields {
    counts: Option<Rows>,
    /// A large table has these in place of rows.
    edges: Option<Vec<CountedEdge>>,
    endings: List,
}

#[derive(Deserialize)]
struct StochasticFields {
    smoothing: Option<f64>,
    hidden: Option<HiddenWeights>,
}

pub(super) fn read_stochastic(text: &str, body: Body<()>, alphabet: Alphabet) -> Result<Model> {
    let (frequencies, fields) = (read_frequencies(text, body, alphabet)?, parse::<StochasticFields>(text)?);
    let model = match fields.smoothing {
        Some(smoothing) => Stochastic::new(frequencies, smoothing)?,
        None => frequencies.into(),
    };
    Ok(model.with_hidden(fields.hidden)?.into())
}

pub(super) fn read_detector(text: &str, body: Body<()>, alphabet: Alphabet) -> Result<Model> {
    Ok(Detector::new(read_frequencies(text, body, alphabet)?, parse(text)?)?.into())
}

fn read_frequencies(text: &str, body: Body<()>, alphabet: Alphabet) -> Result<Frequencies> {
    let CountFields { counts, edges, endings: List(endings) } = parse(text)?;
    limits::check_counted_table(endings.len(), alphabet.len())?;
    let to_state = |index: u32| StateId::new(index as usize);
    if body.initial != 0 {
        return Err(Error::input(EstimateError::NonzeroInitialState));
    } else if counts.iter().flat_map(|rows| &rows.cells).chain(&endings).any(|&count| count == UNKNOWN) {
        return Err(Error::input(ModelError::NullCount));
    } else if let Some(edges) = edges.filter(|_| body.transitions.rows == 0) {
        let mut rows = vec![Vec::new(); endings.len()];
        for (source, symbol, target, count) in edges {
            let missing =
                || Error::input(EstimateError::StateOutOfRange { state: source as usize, state_count: endings.len() });
            let transition =
                CountedTransition { symbol: Symbol::new(symbol as usize), target: target.map(to_state), count };
            rows.get_mut(source as usize).ok_or_else(missing)?.push(transition);
        }
        return Frequencies::from_rows(alphabet, rows, endings);
    }
    let counts = required("counts", counts)?;
    if [counts.rows, endings.len()] != [body.transitions.rows; 2] {
        return Err(Error::input(EstimateError::RowCountMismatch));
    }
    let targets = Vec::from_iter(body.transitions.cells.iter().map(|&cell| (cell != UNKNOWN).then(|| to_state(cell))));
    Frequencies::new(alphabet, &targets, &counts.cells, &endings)
}
