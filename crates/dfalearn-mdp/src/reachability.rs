//! The highest probability of an output within a number of steps, over all ways to choose the inputs.

use std::fmt;

use dfalearn_core::automaton::{Branch, BranchTable, Edge, Rule};
use dfalearn_core::message::{format_count, quote};
use dfalearn_core::{Control, Error, Model, Result, StateId, Symbol};
use serde::Serialize;

use crate::diagnostics::MdpError;

/// The limit on the number of steps times the number of states, which is the size of a strategy.
const MAX_STRATEGY_SIZE: usize = 10_000_000;

/// The result of [`Reachability::compute`]. It is displayed as the command prints it.
#[derive(Clone, Debug, Serialize)]
pub struct Reachability {
    /// It is false if the probability exceeds a [bound](Self::with_bound).
    pub passed: bool,
    /// The output that is to be reached.
    pub output: String,
    /// The limit on the number of inputs.
    pub within: usize,
    /// The highest probability, if no unknown transition gives the output.
    pub probability: f64,
    /// The highest probability, if every unknown transition gives the output.
    pub upper_bound: f64,
    /// The inputs of the most probable run on which the strategy succeeds.
    pub inputs: Vec<String>,
    /// The outputs of that run.
    pub outputs: Vec<String>,
    /// After each number of steps, the best input in each state from which the output can still be reached.
    pub strategy: Vec<Vec<Option<usize>>>,
}

/// The value of every state with one more step left, and the inputs that achieve it.
fn iterate_values(
    table: &BranchTable,
    goal: Option<Symbol>,
    values: &[f64],
    unknown: f64,
) -> (Vec<f64>, Vec<Option<usize>>) {
    let get_value = |branch: &Branch| match branch.target {
        _ if Some(branch.output) == goal => 1.0,
        Some(target) => values[target.index()],
        None => unknown,
    };
    let mut best = vec![(0.0, None); table.state_count()];
    for (edge, cell) in table.cells() {
        let value = if cell.is_empty() { unknown } else { cell.iter().map(|it| it.probability * get_value(it)).sum() };
        if value > best[edge.source.index()].0 {
            best[edge.source.index()] = (f64::min(value, 1.0), Some(edge.symbol.index()));
        }
    }
    best.into_iter().unzip()
}

/// Returns the table of `model`. A machine without one gets a branch for each known transition.
fn get_table(model: &Model) -> Result<BranchTable> {
    if let Some(table) = model.branches() {
        return Ok(table.clone());
    }
    model.check_is_machine()?;
    let machine = model.machine();
    let cells = machine.table().edges().map(|(edge, target)| {
        let output = machine.step(edge.source, edge.symbol).1;
        Vec::from_iter(output.map(|output| Branch::counted(output, Some(target), 1)))
    });
    let (state_count, input_count) = (machine.table().state_count(), machine.alphabet().len());
    BranchTable::new(machine.output_alphabet().clone(), state_count, input_count, cells.collect())
}

impl Reachability {
    /// Computes the highest probability that `model` gives `output` within `within` inputs, by value iteration. Each
    /// input may depend on the outputs so far. The minority outputs of a Mealy machine count with their frequencies.
    ///
    /// # Errors
    ///
    /// [`MdpError::UnknownOutput`] if the model has no such output. [`Error::Input`] for a model without outputs or a
    /// strategy over the limit, and [`Error::Stopped`] if `control` stops the work.
    pub fn compute(model: &Model, output: &str, within: usize, control: &Control) -> Result<Self> {
        let table = get_table(model)?;
        let (names, state_count) = (table.output_alphabet(), table.state_count());
        let Some(goal) = names.symbol(output) else {
            return Err(Error::input(MdpError::UnknownOutput {
                name: output.to_owned(),
                names: names.names().to_vec(),
            }));
        };
        if within.saturating_mul(state_count) > MAX_STRATEGY_SIZE {
            return Err(Error::limit("steps times states", MAX_STRATEGY_SIZE));
        }
        let (mut values, mut upper_values, mut strategy) = (vec![0.0; state_count], vec![0.0; state_count], Vec::new());
        for _ in 0..within {
            control.check()?;
            let (next_values, mut choices) = iterate_values(&table, Some(goal), &values, 0.0);
            // Where one more step gains nothing, the earlier choice reaches the output sooner.
            for (state, choice) in
                choices.iter_mut().enumerate().filter(|&(state, _)| next_values[state] <= values[state])
            {
                *choice = strategy.last().and_then(|earlier: &Vec<Option<usize>>| earlier[state]);
            }
            strategy.push(choices);
            (values, upper_values) = (next_values, iterate_values(&table, Some(goal), &upper_values, 1.0).0);
        }
        strategy.reverse();
        let run = find_likeliest_run(&table, goal, &strategy);
        Ok(Reachability {
            passed: true,
            output: output.to_owned(),
            within,
            probability: values[0],
            upper_bound: upper_values[0],
            inputs: run.iter().map(|&(input, _)| model.alphabet().name(input).to_owned()).collect(),
            outputs: run.iter().map(|&(_, output)| names.name(output).to_owned()).collect(),
            strategy,
        })
    }

    /// Sets [`Self::passed`] to whether the probability is at most `max_probability`. A model that `is_incomplete` can
    /// only exceed a bound.
    ///
    /// # Errors
    ///
    /// [`MdpError::InvalidProbability`] unless the bound is from 0 to 1, and [`MdpError::Inconclusive`] if the answer
    /// depends on what the model leaves unknown.
    pub fn with_bound(self, max_probability: Option<f64>, is_incomplete: bool) -> Result<Self> {
        let Some(bound) = max_probability else { return Ok(self) };
        if !(0.0..=1.0).contains(&bound) {
            return Err(Error::input(MdpError::InvalidProbability { value: bound }));
        }
        // Sums of probabilities are rounded.
        let is_within = |probability: f64| probability <= bound * (1.0 + 1e-12);
        let upper_bound = if is_incomplete { 1.0 } else { self.upper_bound };
        match (is_within(self.probability), is_within(upper_bound)) {
            (true, false) => Err(Error::input(MdpError::Inconclusive { upper_bound })),
            (passed, _) => Ok(Reachability { passed, ..self }),
        }
    }
}

/// Returns the inputs and outputs of the most probable run that follows `strategy` and ends in `goal`.
fn find_likeliest_run(table: &BranchTable, goal: Symbol, strategy: &[Vec<Option<usize>>]) -> Vec<(Symbol, Symbol)> {
    // For each step from the last and each state, the log probability of the best continuation, and its first branch.
    let mut layers: Vec<Vec<(f64, Option<&Branch>)>> = vec![vec![(f64::NEG_INFINITY, None); table.state_count()]];
    for choices in strategy.iter().rev() {
        let later = &layers[layers.len() - 1];
        let find_best = |(state, choice): (usize, &Option<usize>)| {
            let edge = choice.map(|input| Edge { source: StateId::new(state), symbol: Symbol::new(input) });
            let scores = edge.into_iter().flat_map(|edge| table.branches(edge)).map(|branch| {
                let rest = branch.target.map_or(f64::NEG_INFINITY, |target| later[target.index()].0);
                (libm::log(branch.probability) + if branch.output == goal { 0.0 } else { rest }, Some(branch))
            });
            scores.fold((f64::NEG_INFINITY, None), |best, score| if score.0 > best.0 { score } else { best })
        };
        layers.push(choices.iter().enumerate().map(find_best).collect());
    }
    let (mut run, mut state) = (Vec::new(), 0);
    for (choices, layer) in strategy.iter().zip(layers.iter().rev()) {
        let Some((input, branch)) = choices[state].zip(layer[state].1) else { break };
        run.push((Symbol::new(input), branch.output));
        let Some(target) = branch.target.filter(|_| branch.output != goal) else { break };
        state = target.index();
    }
    run
}

impl fmt::Display for Reachability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (output, steps) = (quote(&self.output), format_count(self.within as u64, "step"));
        let precision = if self.probability > 0.0 { 4.max(2 - self.probability.log10().floor() as i32) } else { 0 };
        write!(
            f,
            "The highest probability of {output} within {steps} is {:.*}.",
            precision as usize, self.probability
        )?;
        if !self.passed {
            write!(f, " That exceeds the bound.")?;
        }
        if self.upper_bound > self.probability + 1e-9 {
            write!(f, " Transitions that are unknown could raise it to {:.4}.", self.upper_bound)?;
        }
        let steps = self.inputs.iter().zip(&self.outputs);
        let run =
            Vec::from_iter(steps.map(|(input, output)| format!("{}/{}", Rule::token(input), Rule::token(output))));
        if run.is_empty() {
            Ok(())
        } else {
            write!(f, "\nThe most likely run of the best strategy:\n{}", run.join(" "))
        }
    }
}
