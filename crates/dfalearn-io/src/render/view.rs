//! A model of any kind as a labelled graph, which is the input of DOT, drawings and tables.

use std::collections::BTreeMap;

use dfalearn_core::automaton::{
    Acceptor, AnyMachine, Branch, BranchTable, DurationKind, DurationTable, Edge, Table, format_seconds,
};
use dfalearn_core::{Alphabet, Detector, Model, ModelKind, StateId, Symbol};

/// A borrowed model. Nothing is copied, so a large model can be streamed.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub kind: ModelKind,
    pub alphabet: &'a Alphabet,
    table: &'a Table,
    outputs: Outputs<'a>,
    /// The state that rejects every word, or the target of the unknown transitions.
    dead: Option<StateId>,
    /// A detector's spans or, if it has none, its delays.
    durations: Option<(DurationKind, &'a DurationTable)>,
    /// The outputs of a machine whose transitions have several.
    branches: Option<&'a BranchTable>,
}

#[derive(Clone, Copy)]
enum Outputs<'a> {
    Accepting(&'a [bool]),
    Machine(&'a dyn AnyMachine),
}

/// A state and its label.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub id: StateId,
    pub accepts: bool,
    pub is_dead: bool,
    /// In a Moore machine, unless it is unknown.
    pub output: Option<&'a str>,
}

/// A transition and its label.
#[derive(Clone, Copy)]
pub(crate) struct Transition<'a> {
    pub edge: Edge,
    pub target: StateId,
    /// In a Mealy machine, unless it is unknown.
    pub output: Option<&'a str>,
}

/// Transitions that differ only in their inputs.
pub(crate) struct TransitionGroup<'a> {
    pub source: StateId,
    pub target: StateId,
    pub output: Option<&'a str>,
    /// In the alphabet's order.
    pub inputs: Vec<Symbol>,
}

impl<'a> View<'a> {
    pub fn of(model: &'a Model) -> Self {
        let machine = model.machine();
        let dead = model.frequencies().map(|table| StateId::new(table.state_count())).or_else(|| machine.dead_state());
        let outputs = Outputs::Machine(machine);
        let durations = <&Detector>::try_from(model).ok().and_then(|detector| detector.duration_tables().last());
        View {
            kind: machine.kind(),
            alphabet: machine.alphabet(),
            table: machine.table(),
            outputs,
            dead,
            durations,
            branches: model.branches(),
        }
    }

    /// Returns the view of a hypothesis, which has no designated dead state.
    pub fn of_acceptor(alphabet: &'a Alphabet, Acceptor { table, outputs }: Acceptor<'a>) -> Self {
        View {
            kind: ModelKind::Dfa,
            alphabet,
            table,
            outputs: Outputs::Accepting(outputs),
            dead: None,
            durations: None,
            branches: None,
        }
    }

    /// Returns the median duration of `edge` and the range within one spread of it, if the model has them.
    pub fn format_duration(&self, edge: Edge) -> Option<String> {
        // The first event of a case has no delay, so that of the initial state is only from the cases that return to it.
        let (_, table) =
            self.durations.filter(|&(kind, _)| kind == DurationKind::Span || edge.source != StateId::INITIAL)?;
        let usual = table.find_statistics(Some(edge.source), edge.symbol).filter(|usual| usual.state.is_some())?;
        let [low, high] = table.compute_range(usual).map(format_seconds);
        Some(format!("{} ({low} to {high})", format_seconds(usual.median)))
    }

    pub fn dead(&self) -> Option<StateId> {
        self.dead
    }

    /// Returns the states in order. A transducer's dead state is omitted unless it is initial or a known transition
    /// enters it.
    pub fn nodes(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let is_reachable = |dead| dead == StateId::INITIAL || self.transitions().any(|step| step.target == dead);
        let omitted = self.dead.filter(|&dead| self.kind != ModelKind::Dfa && !is_reachable(dead));
        self.table.states().filter(move |&id| Some(id) != omitted).map(move |id| Node {
            id,
            accepts: self.kind == ModelKind::Dfa && self.can_end_in(id),
            is_dead: Some(id) == self.dead,
            output: self.get_output(ModelKind::Moore, |machine| machine.state_output(id)),
        })
    }

    /// Returns the transition on `edge`, or `None` if both its target and its output are unknown.
    #[inline]
    pub fn transition(&self, edge: Edge) -> Option<Transition<'a>> {
        let target = self.table.next(edge.source, edge.symbol);
        let output = self.get_output(ModelKind::Mealy, |machine| machine.step(edge.source, edge.symbol).1);
        let is_known = self.kind == ModelKind::Dfa || output.is_some() || Some(target) != self.dead;
        is_known.then_some(Transition { edge, target, output })
    }

    /// The known transitions, row by row.
    pub fn transitions(self) -> impl Iterator<Item = Transition<'a>> {
        self.table.edges().filter_map(move |(edge, _)| self.transition(edge))
    }

    /// The known transitions out of a state.
    pub fn transitions_from(self, source: StateId) -> impl Iterator<Item = Transition<'a>> {
        self.alphabet.symbols().filter_map(move |symbol| self.transition(Edge { source, symbol }))
    }

    /// Returns an exclusive upper bound on the state indices.
    pub fn state_bound(&self) -> usize {
        self.table.state_count()
    }

    /// Returns false if `state` is a rejecting state of a DFA.
    pub fn can_end_in(&self, state: StateId) -> bool {
        match self.outputs {
            Outputs::Accepting(accepting) => accepting[state.index()],
            Outputs::Machine(machine) => {
                self.kind != ModelKind::Dfa || machine.state_output(state) == Some(Symbol::new(1))
            }
        }
    }

    /// Returns true if a transition has several outputs that are not noise.
    pub fn has_branches(&self) -> bool {
        let has_several = |(_, cell): (_, &[Branch])| cell.iter().filter(|branch| !branch.is_noise).count() > 1;
        self.branches.is_some_and(|table| table.cells().any(has_several))
    }

    /// Returns the number of observed steps whose output was noise, and the number of all observed steps.
    pub fn count_noisy_steps(&self) -> [u64; 2] {
        let branches = self.branches.into_iter().flat_map(|table| table.cells()).flat_map(|(_, cell)| cell);
        branches.fold([0, 0], |[noisy, total], it| [noisy + u64::from(it.is_noise) * it.count, total + it.count])
    }

    /// As [`Self::transitions_from`], but an edge with several outputs that are not noise has a transition for each.
    pub fn branches_from(self, source: StateId) -> impl Iterator<Item = Transition<'a>> {
        self.transitions_from(source).flat_map(move |step| {
            let branches = self.split_branches(step);
            branches.is_empty().then_some(step).into_iter().chain(branches)
        })
    }

    /// Returns each output of the edge of `step` with its probability, or nothing unless several are not noise. A branch
    /// whose target is unknown is shown as a loop.
    fn split_branches(self, step: Transition<'a>) -> Vec<Transition<'a>> {
        let Some(table) = self.branches.filter(|_| self.kind == ModelKind::Mealy) else { return Vec::new() };
        let branches = table.branches(step.edge).iter().zip(table.labels(step.edge));
        let steps = Vec::from_iter(branches.filter(|(branch, _)| !branch.is_noise).map(|(branch, label)| Transition {
            edge: step.edge,
            target: branch.target.unwrap_or(step.edge.source),
            output: Some(label),
        }));
        if steps.len() > 1 { steps } else { Vec::new() }
    }

    /// Returns the known transitions, grouped by source, target and output.
    pub fn group_transitions(self) -> Vec<TransitionGroup<'a>> {
        self.group_filtered_transitions(|_| true)
    }

    /// Groups only the transitions that satisfy `keep`.
    pub fn group_filtered_transitions(self, keep: impl FnMut(&Transition<'a>) -> bool) -> Vec<TransitionGroup<'a>> {
        let mut groups = BTreeMap::<_, Vec<Symbol>>::new();
        for Transition { edge, target, output } in
            self.table.states().flat_map(|source| self.branches_from(source)).filter(keep)
        {
            groups.entry((edge.source, target, output)).or_default().push(edge.symbol);
        }
        let group = |((source, target, output), inputs)| TransitionGroup { source, target, output, inputs };
        let mut groups: Vec<TransitionGroup<'a>> = groups.into_iter().map(group).collect();
        groups.sort_by_key(|group| (group.source, group.target, group.inputs[0]));
        groups
    }

    /// Returns the name of the output that `select` returns, if the machine is of `kind`.
    #[inline]
    fn get_output(&self, kind: ModelKind, select: impl Fn(&dyn AnyMachine) -> Option<Symbol>) -> Option<&'a str> {
        match self.outputs {
            Outputs::Machine(machine) if kind == self.kind => machine.output_name(select(machine)),
            _ => None,
        }
    }
}
