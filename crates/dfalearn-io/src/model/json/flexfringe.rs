//! Reading the JSON in which FlexFringe saves a model.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::schema::parse;
use crate::model::error::{ModelError, ModelNote};
use crate::model::loaded::LoadedModel;
use dfalearn_core::automaton::Frequencies;
use dfalearn_core::{Alphabet, Dfa, Error, Model, Result, StateId, Stochastic, limits};

#[derive(Deserialize)]
struct File {
    /// The class labels, in order of first occurrence.
    types: Vec<String>,
    alphabet: Vec<String>,
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
struct Node {
    id: Number,
    data: Option<Data>,
}

#[derive(Default, Deserialize)]
struct Data {
    /// Keyed by the index of the class in [`File::types`].
    final_counts: Option<BTreeMap<String, Number>>,
    /// Only its probabilistic heuristics keep these.
    trans_counts: Option<BTreeMap<String, Number>>,
}

#[derive(Deserialize)]
struct Edge {
    source: Number,
    target: Number,
    name: String,
}

/// FlexFringe writes some numbers in quotes.
#[derive(Deserialize)]
#[serde(untagged)]
enum Number {
    Plain(i64),
    Quoted(String),
}

impl Number {
    fn parse_integer<T: TryFrom<i64>>(&self) -> Result<T> {
        let text = match self {
            Number::Plain(number) => &number.to_string(),
            Number::Quoted(text) => text,
        };
        let parsed = text.parse::<i64>().ok().and_then(|number| number.try_into().ok());
        parsed.ok_or_else(|| Error::input(ModelError::FlexFringeNumber { text: text.clone() }))
    }
}

/// Returns a stochastic model if the file has transition counts, and otherwise the DFA of the words of type 1.
pub(super) fn read(text: &str) -> Result<LoadedModel<Model>> {
    let File { types, alphabet, nodes, edges } = parse(text)?;
    if !nodes.iter().flat_map(|node| &node.data).any(|data| data.final_counts.is_some() || data.trans_counts.is_some())
    {
        return Err(Error::input(ModelError::FlexFringeNoCounts));
    }
    let positive = types.iter().position(|label| label == "1").map(|index| index.to_string());
    let alphabet = Alphabet::sorted(alphabet)?;
    let (states, symbols) = (nodes.len(), alphabet.len());
    limits::check_counted_table(states, symbols)?;
    let cell_index = |state: usize, name: &str| match alphabet.symbol(name) {
        Some(symbol) => Ok(state * symbols + symbol.index()),
        None => Err(Error::input(ModelError::UnknownSymbol { name: name.to_owned() })),
    };
    // The root is written first.
    let ids = nodes.iter().zip(0..).map(|(node, state)| Ok((node.id.parse_integer::<i64>()?, state)));
    let ids: FxHashMap<i64, usize> = ids.collect::<Result<_>>()?;
    let mut targets = vec![None; states * symbols];
    for Edge { source, target, name } in &edges {
        // Sinks are left out of the file, but not always the edges to them.
        if let (Some(&source), Some(&target)) = (ids.get(&source.parse_integer()?), ids.get(&target.parse_integer()?))
            && targets[cell_index(source, name)?].replace(StateId::new(target)).is_some_and(|old| old.index() != target)
        {
            return Err(Error::input(ModelError::FlexFringeGuard { symbol: name.clone() }));
        }
    }

    let (mut counts, mut endings, mut accepting) =
        (vec![0; targets.len()], vec![0u32; states], vec![false; states + 1]);
    for (state, node) in nodes.into_iter().enumerate() {
        let data = node.data.unwrap_or_default();
        for (name, count) in data.trans_counts.iter().flatten() {
            counts[cell_index(state, name)?] = count.parse_integer()?;
        }
        let mut accepted = 0;
        for (index, count) in data.final_counts.iter().flatten() {
            endings[state] = endings[state].saturating_add(count.parse_integer()?);
            accepted += if Some(index) == positive.as_ref() { count.parse_integer()? } else { 0 };
        }
        accepting[state] = accepted > endings[state] / 2;
    }
    let (model, note) = if counts.iter().any(|&count| count > 0) {
        let model = Stochastic::from(Frequencies::new(alphabet, &targets, &counts, &endings)?);
        (model.into(), ModelNote::FlexFringeStochastic)
    } else if positive.is_none() {
        return Err(Error::input(ModelError::FlexFringeNoPositiveType { types }));
    } else {
        let target = |state, symbol| targets.get(state * symbols + symbol).copied().flatten();
        let next = |state: usize, symbol: usize| target(state, symbol).map_or(states, StateId::index);
        let dfa = Dfa::from_fn(alphabet, states + 1, next, |state| accepting[state])?;
        (dfa.into(), ModelNote::FlexFringeDfa)
    };
    Ok(LoadedModel::new(model, [note]))
}
