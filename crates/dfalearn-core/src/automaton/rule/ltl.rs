//! Checks formulas of linear temporal logic.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::error::{RuleError, RuleNote};
use super::graph::{Product, RunGraph, RunStep, Violation, ViolationAutomaton};
use super::lasso::find_shortest_lasso;
use super::monitor::{Matcher, Pattern, RunSyntax};
use super::names::find_unseen_outputs;
use super::property::Property;
use super::syntax::{NegatedFormula, Subformula};
use super::tableau::{Letter, Tableau, Transition};
use crate::message::option;
use crate::{Alphabet, Control, Error, Mealy, Message, ModelKind, Result, StateId, Symbol, limits};

/// A formula with at most this many patterns is tested for being a tautology, on all their combinations.
const MAX_TAUTOLOGY_PATTERNS: usize = 8;

/// The letter of each pair of input and output.
type Letters = FxHashMap<(Option<Symbol>, Symbol), Letter>;

/// A formula of linear temporal logic that every infinite run of a Mealy or Moore machine must satisfy.
///
/// It has `G F X U W ! & | -> <->`, `true` and `false`. An atom is a pattern for one step in double quotes, written as
/// in a [`Rule`](super::Rule).
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::automaton::{Formula, Property, RunGraph};
/// use dfalearn::{Alphabet, Control, Mealy};
///
/// let (inputs, outputs) = (Alphabet::new(["coin", "push"])?, Alphabet::new(["thanks", "locked", "open"])?);
/// let turnstile = Mealy::from_steps(inputs, outputs, 2, |paid, input| [(1, 0), (0, 1 + paid)][input])?.into();
/// let formula: Formula = r#"G("coin" -> F "push/open")"#.parse()?;
/// let violation = formula.find_violation(&RunGraph::new(&turnstile)?, &Control::new())?.unwrap();
/// assert_eq!((violation.outputs, violation.loop_length), (vec!["thanks".to_owned(); 2], 1));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula(NegatedFormula);

impl std::str::FromStr for Formula {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let formula = Formula(NegatedFormula::parse(text)?);
        formula.0.patterns.iter().try_for_each(|pattern| Pattern::parse(pattern).map(drop))?;
        formula.create_tableaux()?;
        Ok(formula)
    }
}

impl Formula {
    /// Returns a tableau for the negation of each conjunct, which avoids the product of their sizes.
    fn create_tableaux(&self) -> Result<Vec<Tableau<'_>>> {
        let NegatedFormula { subformulas, root, .. } = &self.0;
        let (mut is_disjunct, mut tableaux) = (vec![false; root + 1], Vec::new());
        is_disjunct[*root] = true;
        for index in (0..=*root).rev() {
            match subformulas[index] {
                _ if !is_disjunct[index] => {}
                Subformula::Or(left, right) => (is_disjunct[left], is_disjunct[right]) = (true, true),
                _ => tableaux.push(Tableau::new(subformulas, index)?),
            }
        }
        tableaux.reverse();
        Ok(tableaux)
    }

    /// Validates each pattern, and matches it against the steps of `graph`.
    fn compute_letters(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Letters> {
        let syntax = RunSyntax::new(graph).for_one_step();
        let mut letters = Letters::from_iter(graph.list_labels().into_iter().map(|label| (label, 0)));
        for (index, text) in self.0.patterns.iter().enumerate() {
            let pattern = Pattern::parse(text)?;
            find_unseen_outputs(&pattern, graph)?;
            pattern.check_branches(&syntax, control)?;
            let matcher = Matcher::new(&pattern, &syntax)?;
            for (&(input, output), letter) in &mut letters {
                let step = syntax.format_step(input, &graph.output_names()[output.index()], true);
                *letter |= Letter::from(matcher.matches_text(&step)) << index;
            }
        }
        Ok(letters)
    }

    /// Returns the shortest finite witness in `graph`, or else the shortest lasso.
    fn search_graph(&self, graph: &RunGraph<'_>, letters: &Letters, control: &Control) -> Result<Option<Violation>> {
        let (mut violations, mut completeness, mut cost) = (Vec::new(), Ok(()), 0);
        for tableau in self.create_tableaux()? {
            let mut transitions = FxHashMap::default();
            for letter in letters.values().map(|letter| letter & tableau.letter_mask) {
                if let Entry::Vacant(entry) = transitions.entry(letter) {
                    cost += tableau.cost_per_letter();
                    if cost > limits::MAX_FORMULA_EVALUATIONS {
                        return Err(Error::limit("evaluations of subformulas", limits::MAX_FORMULA_EVALUATIONS));
                    }
                    entry.insert(tableau.list_transitions(letter, control)?);
                }
            }
            let product =
                Product::explore(graph, &FormulaAutomaton { tableau: &tableau, letters, transitions }, control)?;
            if let Some(node) = product.accepting_node {
                violations.push(graph.create_violation(&product.get_path(node)));
            } else if let Some(lasso) = find_shortest_lasso(&product, tableau.required_sets, control)? {
                let (loop_length, is_shortest) = (lasso.cycle_length, lasso.is_shortest);
                violations.push(Violation { loop_length, is_shortest, ..graph.create_violation(&lasso.steps) });
            }
            completeness = completeness.and_then(|()| product.check_is_complete(graph));
        }
        let are_all_shortest = violations.iter().all(|violation| violation.is_shortest);
        match violations.into_iter().min_by_key(|violation| (violation.loop_length > 0, violation.inputs.len())) {
            Some(best) => Ok(Some(Violation { is_shortest: are_all_shortest || best.loop_length == 0, ..best })),
            None => completeness.map(|()| None),
        }
    }

    /// Returns true if no sequence of steps violates the formula, whichever patterns they match.
    fn is_tautology(&self, control: &Control) -> Result<bool> {
        let (inputs, outputs) = (Alphabet::numbered(1 << self.0.patterns.len())?, Alphabet::numbered(1)?);
        let to_entry = |input: Symbol| ((Some(input), Symbol::new(0)), input.index() as Letter);
        let letters = inputs.symbols().map(to_entry).collect();
        let universal = Mealy::from_steps(inputs, outputs, 1, |_, _| (0, 0))?.into();
        Ok(self.search_graph(&RunGraph::new(&universal)?, &letters, control)?.is_none())
    }
}

impl Property for Formula {
    fn find_violation(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Option<Violation>> {
        if graph.machine.kind() == ModelKind::Dfa {
            return Err(Error::inapplicable(option("ltl"), "a DFA, whose runs are finite and have no outputs"));
        }
        let violation = self.search_graph(graph, &self.compute_letters(graph, control)?, control)?;
        if violation.is_none() && self.0.patterns.len() <= MAX_TAUTOLOGY_PATTERNS && self.is_tautology(control)? {
            return Err(Error::input(RuleError::Tautology));
        }
        Ok(violation)
    }

    fn list_notes(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Vec<Message>> {
        let matched = self.compute_letters(graph, control)?.values().fold(0, |matched, letter| matched | letter);
        let unmatched = self.0.patterns.iter().enumerate().filter(|(index, _)| matched >> index & 1 == 0);
        Ok(unmatched.map(|(_, text)| RuleNote::UnmatchedPattern { pattern: text.clone() }.into()).collect())
    }
}

struct FormulaAutomaton<'a> {
    tableau: &'a Tableau<'a>,
    letters: &'a Letters,
    transitions: FxHashMap<Letter, Vec<Transition>>,
}

impl ViolationAutomaton for FormulaAutomaton<'_> {
    type State = u32;
    const HAS_LOOPS: bool = true;

    fn list_initial_states(&self) -> Vec<u32> {
        self.tableau.initial_states().collect()
    }

    fn list_successors(&self, state: u32, step: RunStep) -> impl Iterator<Item = (u32, u32)> {
        let transitions = &self.transitions[&(self.letters[&(step.input, step.output)] & self.tableau.letter_mask)];
        let first = transitions.partition_point(|transition| transition.0 < state);
        let from_state = transitions[first..].iter().take_while(move |transition| transition.0 == state);
        from_state.map(|&(_, target, acceptance_sets)| (target, acceptance_sets))
    }

    fn is_accepting(&self, state: u32, _: StateId) -> bool {
        state == 0
    }
}
