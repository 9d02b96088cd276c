//! Safety rules: regular expressions that no run of a model may match.

use super::error::{RuleError, RuleNote};
use super::graph::{Product, RunGraph, RunStep, Violation, ViolationAutomaton};
use super::monitor::{Monitor, MonitorState, Pattern, RunSyntax, escape_name};
use super::names;
use super::property::Property;
use crate::{Control, Error, Message, Model, Result, StateId, Word};

/// A pattern that no run of a model may match, or none before another pattern has matched.
///
/// A run of a machine with outputs is written `input/output input/output …`, and a run of a DFA is a word that it
/// accepts. A pattern is a regular expression that may match anywhere in a run, but not within a name. White
/// space or a slash in a name is written `_`, so that `\S+` is always one step. If each pattern is one step, the rule is
/// the [`Formula`](super::Formula) `!"never" W "before"`.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::automaton::Rule;
/// use dfalearn::{Alphabet, Control, Mealy};
///
/// let (inputs, outputs) = (Alphabet::new(["coin", "push"])?, Alphabet::new(["thanks", "locked", "open"])?);
/// let turnstile = Mealy::from_steps(inputs, outputs, 2, |paid, input| [(1, 0), (0, 1 + paid)][input])?.into();
/// let rule = Rule { never: "push/open".to_owned(), before: Some("coin".to_owned()) };
/// assert_eq!(rule.witness(&turnstile, &Control::new())?, None);
/// assert_eq!(Rule { before: None, ..rule }.witness(&turnstile, &Control::new())?.unwrap().len(), 2);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rule {
    /// The forbidden pattern.
    pub never: String,
    /// The rule no longer applies from the step that completes a match of this pattern.
    pub before: Option<String>,
}

impl Rule {
    /// Returns the name of an input or output as it is written in a run.
    pub fn token(name: &str) -> String {
        escape_name(name)
    }

    /// Returns the smallest input sequence on which `model` violates the rule. `None` proves that there is none.
    ///
    /// # Errors
    ///
    /// A [`RuleError`] if a pattern is invalid or misspelt, if the rule would hold for any outputs, or if there is no
    /// violation but the rule still applies at an unknown transition.
    pub fn witness(&self, model: &Model, control: &Control) -> Result<Option<Word>> {
        Ok(self.find_violation(&RunGraph::new(model)?, control)?.map(|violation| violation.inputs))
    }

    /// Returns the names in `never` that are neither inputs nor outputs of `model`, and so stand for unseen outputs.
    ///
    /// # Errors
    ///
    /// A [`RuleError`] if the pattern is invalid or misspelt.
    pub fn find_unseen_outputs(&self, model: &Model) -> Result<Vec<String>> {
        names::find_unseen_outputs(&Pattern::parse(&self.never)?, &RunGraph::new(model)?)
    }

    /// Compiles both patterns, and rejects a rule of which any part could have no effect.
    fn compile(&self, syntax: &RunSyntax<'_>, control: &Control) -> Result<Monitor> {
        let (never, before) = (Pattern::parse(&self.never)?, self.before.as_deref().map(Pattern::parse).transpose()?);
        let monitor = Monitor::new(&never, before.as_ref(), syntax)?;
        let vacuous = || Error::input(RuleError::Vacuous { before: self.before.clone().unwrap_or_default() });
        if before.as_ref().is_some_and(Pattern::matches_empty) {
            return Err(vacuous());
        }
        for pattern in [&never].into_iter().chain(&before) {
            names::find_unseen_outputs(pattern, syntax.graph)?;
            pattern.check_branches(syntax, control)?;
        }
        if monitor.can_be_violated(syntax, control)? { Ok(monitor) } else { Err(vacuous()) }
    }
}

impl Property for Rule {
    fn find_violation(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Option<Violation>> {
        let syntax = RunSyntax::new(graph);
        let automaton = PatternAutomaton { monitor: self.compile(&syntax, control)?, syntax };
        let product = Product::explore(graph, &automaton, control)?;
        if let Some(node) = product.accepting_node {
            return Ok(Some(graph.create_violation(&product.get_path(node))));
        }
        product.check_is_complete(graph)?;
        let reachable = graph.machine.table().shortest_paths(StateId::INITIAL);
        match reachable.order().iter().any(|&state| automaton.syntax.can_end_in(state)) {
            true => Ok(None),
            false => Err(Error::input(RuleError::EmptyLanguage)),
        }
    }

    fn list_notes(&self, graph: &RunGraph<'_>, _: &Control) -> Result<Vec<Message>> {
        let names = names::find_unseen_outputs(&Pattern::parse(&self.never)?, graph)?;
        Ok(Vec::from_iter((!names.is_empty()).then(|| RuleNote::UnseenOutputs { names }.into())))
    }
}

struct PatternAutomaton<'g> {
    monitor: Monitor,
    syntax: RunSyntax<'g>,
}

impl ViolationAutomaton for PatternAutomaton<'_> {
    /// The monitor's state, and whether the run is still empty.
    type State = (MonitorState, bool);
    const HAS_LOOPS: bool = false;

    fn list_initial_states(&self) -> Vec<Self::State> {
        vec![(self.monitor.start(), true)]
    }

    fn list_successors(
        &self,
        (state, is_first): Self::State,
        step: RunStep,
    ) -> impl Iterator<Item = (Self::State, u32)> {
        let text =
            self.syntax.format_step(step.input, &self.syntax.graph.output_names()[step.output.index()], is_first);
        self.monitor.step(state, &text).map(|successor| ((successor, false), 0)).into_iter()
    }

    fn is_accepting(&self, (state, _): Self::State, model_state: StateId) -> bool {
        self.monitor.is_violated(state) && self.syntax.can_end_in(model_state)
    }
}
