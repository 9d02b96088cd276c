//! The graph of a stochastic Mealy machine, with the steps of a log assigned to its arcs.

use dfalearn_core::automaton::{Branch, BranchTable};
use dfalearn_core::{Alphabet, Result, StateId, StochasticMealy, Symbol};

use crate::run_log::{RunLog, Step};

/// The transition of one state on one input and output.
#[derive(Clone)]
pub(crate) struct Transition {
    pub step: Step,
    /// It is `None` until the learner has decided it. Runs are not followed past such a transition.
    pub target: Option<usize>,
    pub count: u32,
    /// The position after each of its occurrences. It is empty once the transition has a target.
    pub positions: Vec<u32>,
}

/// For each state, its transitions in the order of their steps. State 0 is the initial one.
#[derive(Clone)]
pub struct Graph {
    pub(crate) states: Vec<Vec<Transition>>,
}

/// One state, with no transitions.
impl Default for Graph {
    fn default() -> Self {
        Graph { states: vec![Vec::new()] }
    }
}

impl Graph {
    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Adds a state with no transitions.
    pub(crate) fn add_state(&mut self) -> usize {
        self.states.push(Vec::new());
        self.states.len() - 1
    }

    /// Every transition, with its source and its index in that state.
    pub(crate) fn transitions(&self) -> impl Iterator<Item = ((usize, usize), &Transition)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(source, row)| row.iter().enumerate().map(move |(index, found)| ((source, index), found)))
    }

    /// The transitions of each state and input that has any.
    pub(crate) fn cells(&self) -> impl Iterator<Item = &[Transition]> {
        self.states.iter().flat_map(|row| row.chunk_by(|left, right| left.step.input == right.step.input))
    }

    /// The transitions of `state` on `input`.
    pub(crate) fn cell(&self, state: usize, input: Symbol) -> &[Transition] {
        let row = &self.states[state];
        let rest = &row[row.partition_point(|transition| transition.step.input < input)..];
        &rest[..rest.partition_point(|transition| transition.step.input == input)]
    }

    /// Returns the index of the transition of `state` on `step`, or else the index at which it belongs.
    #[inline]
    pub(crate) fn find(&self, state: usize, step: Step) -> std::result::Result<usize, usize> {
        self.states[state].binary_search_by_key(&step, |transition| transition.step)
    }

    /// Counts one occurrence of `step` in `state`, and returns its transition, which is added if it is new.
    #[inline]
    pub(crate) fn count_step(&mut self, state: usize, step: Step) -> &mut Transition {
        let index = self.find(state, step).unwrap_or_else(|index| {
            self.states[state].insert(index, Transition { step, target: None, count: 0, positions: Vec::new() });
            index
        });
        let transition = &mut self.states[state][index];
        transition.count += 1;
        transition
    }

    /// Counts the steps of `log` from `position` on, starting in `state`, up to the first undecided transition.
    pub(crate) fn count_suffix(&mut self, log: &RunLog, mut state: usize, mut position: u32) {
        while let step = log.get(position)
            && step != Step::END
        {
            position += 1;
            let transition = self.count_step(state, step);
            let Some(target) = transition.target else { return transition.positions.push(position) };
            state = target;
        }
    }

    /// Replaces all counts with those of `log`.
    pub fn recount(&mut self, log: &RunLog) {
        self.count_runs(log, log.starts());
    }

    /// Replaces all counts with those of the runs of `log` at `starts`.
    pub(crate) fn count_runs(&mut self, log: &RunLog, starts: impl Iterator<Item = u32>) {
        self.states
            .iter_mut()
            .flatten()
            .for_each(|transition| (transition.count, transition.positions) = (0, Vec::new()));
        starts.for_each(|position| self.count_suffix(log, 0, position));
    }

    /// Removes the transitions and states that no run takes, and numbers the states breadth first.
    pub(crate) fn remove_unused(&mut self) {
        let mut new_states = vec![None; self.states.len()];
        new_states[0] = Some(0);
        let mut states = vec![std::mem::take(&mut self.states[0])];
        for source in 0.. {
            let Some(mut row) = states.get_mut(source).map(std::mem::take) else { break };
            row.retain(|transition| transition.count > 0);
            for target in row.iter_mut().filter_map(|transition| transition.target.as_mut()) {
                *target = *new_states[*target].get_or_insert_with(|| {
                    states.push(std::mem::take(&mut self.states[*target]));
                    states.len() - 1
                });
            }
            states[source] = row;
        }
        self.states = states;
    }

    /// Returns the machine over `alphabet`. `output_names` has the name of each output of the log, by index.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the machine would exceed the limits.
    pub fn to_machine(&self, alphabet: &Alphabet, output_names: &[String]) -> Result<StochasticMealy> {
        let to_branch = |transition: &Transition| {
            Branch::counted(transition.step.output, transition.target.map(StateId::new), transition.count.into())
        };
        let cells = (0..self.states.len()).flat_map(|state| {
            alphabet.symbols().map(move |input| self.cell(state, input).iter().map(to_branch).collect())
        });
        let table = build_table(self.states.len(), alphabet.len(), cells.collect(), output_names)?;
        StochasticMealy::starting_at(alphabet.clone(), &table, StateId::INITIAL)
    }
}

/// Builds the table of `cells`, whose outputs index `output_names`, over the sorted names that it uses.
pub(crate) fn build_table(
    state_count: usize,
    input_count: usize,
    mut cells: Vec<Vec<Branch>>,
    output_names: &[String],
) -> Result<BranchTable> {
    let mut is_used = vec![false; output_names.len()];
    cells.iter().flatten().for_each(|branch| is_used[branch.output.index()] = true);
    let used_names = output_names.iter().zip(is_used).filter_map(|(name, is_used)| is_used.then_some(name));
    let outputs = Alphabet::of_outputs(Alphabet::in_order(used_names))?;
    for branch in cells.iter_mut().flatten() {
        branch.output = outputs.symbol_or_unknown(&output_names[branch.output.index()]);
    }
    BranchTable::new(outputs, state_count, input_count, cells)
}
