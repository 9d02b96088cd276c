//! A tree of tests as a sentence.

use dfalearn_core::Symbol;

use super::decision::Node;
use super::modular::{Relation, Scheme};
use super::pattern::{Link, Pattern};
use super::predicate::Predicate;
use crate::TrainingSet;
use crate::classes::Columns;

/// A Boolean formula over the texts of tests.
#[derive(Clone, PartialEq)]
enum Formula {
    Constant(bool),
    Literal(String),
    /// A conjunction if the flag is true, and otherwise a disjunction.
    Junction(bool, Vec<Formula>),
}

impl Formula {
    /// Returns the conjunction or disjunction of `operands`, flattened and without constants.
    fn join(is_conjunction: bool, operands: [Formula; 2]) -> Formula {
        let mut parts = Vec::new();
        for operand in operands {
            match operand {
                Formula::Constant(value) if value == is_conjunction => {}
                Formula::Constant(_) => return operand,
                Formula::Junction(kind, inner) if kind == is_conjunction => parts.extend(inner),
                _ => parts.push(operand),
            }
        }
        match parts.len() {
            0 => Formula::Constant(is_conjunction),
            1 => parts.remove(0),
            _ => Formula::Junction(is_conjunction, parts),
        }
    }

    fn format(&self, is_nested: bool) -> String {
        match self {
            Formula::Constant(value) => if *value { "is any word" } else { "is no word" }.to_owned(),
            Formula::Literal(text) => text.clone(),
            Formula::Junction(is_conjunction, parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| part.format(true)));
                let text = parts.join(if *is_conjunction { " and " } else { " or " });
                if is_nested { format!("({text})") } else { text }
            }
        }
    }
}

/// Returns the condition for acceptance or, for a Moore machine, the condition for each output.
pub(super) fn format_tree(root: &Node, predicates: &[&Predicate], data: &TrainingSet) -> String {
    let build = |label| build_formula(root, label, predicates, &data.columns);
    if data.is_acceptor {
        return build(1).format(false);
    }
    let formulas = (0..data.label_count()).map(|label| (data.label_names.name(Symbol::new(label)), build(label)));
    let formulas = formulas.filter(|(_, formula)| *formula != Formula::Constant(false));
    let mut cases = Vec::from_iter(formulas.map(|(name, formula)| (name, formula.format(false))));
    // The longest condition is left implicit.
    cases.sort_by_key(|(_, condition)| condition.len());
    let default_case = cases.pop().map(|(name, _)| format!("otherwise {name:?}"));
    let cases = cases.iter().map(|(name, condition)| format!("{name:?} if it {condition}"));
    Vec::from_iter(cases.chain(default_case)).join("; ")
}

/// Returns the condition under which `node` predicts `label`.
fn build_formula(node: &Node, label: usize, predicates: &[&Predicate], columns: &Columns) -> Formula {
    let (test, children) = match node {
        Node::Leaf { label: predicted } => return Formula::Constant(*predicted == label),
        Node::Split { test, children } => (*test, children),
    };
    let [failing, passing] = children.each_ref().map(|child| build_formula(child, label, predicates, columns));
    let [fails, passes] =
        [false, true].map(|holds| Formula::Literal(format_predicate(predicates[test], holds, columns)));
    match (failing, passing) {
        (failing, passing) if failing == passing => failing,
        (failing, Formula::Constant(true)) => Formula::join(false, [passes, failing]),
        (Formula::Constant(true), passing) => Formula::join(false, [fails, passing]),
        (failing, passing) => {
            Formula::join(false, [Formula::join(true, [passes, passing]), Formula::join(true, [fails, failing])])
        }
    }
}

/// Returns the text of `predicate`, or of its negation unless `holds`.
fn format_predicate(predicate: &Predicate, holds: bool, columns: &Columns) -> String {
    match *predicate {
        Predicate::Pattern(ref pattern) => format_pattern(pattern, holds, columns),
        Predicate::MinCount(set, count) => {
            let noun =
                if set == columns.all { "symbols".to_owned() } else { format!("of {}", columns.format_set(set)) };
            if holds { format!("has {count} or more {noun}") } else { format!("has fewer than {count} {noun}") }
        }
        Predicate::Relation(ref relation) => format_relation(relation, holds, columns),
    }
}

fn format_pattern(pattern: &Pattern, holds: bool, columns: &Columns) -> String {
    let last = pattern.classes.len();
    let mut parts = Vec::new();
    for index in 0..=last {
        let is_implicit = pattern.links[index] == Link::Gap && (index == 0 || index == last);
        match pattern.get_skipped(index, columns) {
            skipped if skipped == 0 || is_implicit => {}
            skipped => parts.push(columns.format_set(skipped) + "*"),
        }
        parts.extend(pattern.classes.get(index).map(|&set| columns.format_set(set)));
    }
    let expression = parts.join(if columns.has_character_names() { "" } else { " " });
    let verbs = match (pattern.links[0], pattern.links[last]) {
        (Link::Gap, Link::Gap) => ["does not contain", "contains"],
        (Link::Adjacent, Link::Gap) => ["does not start with", "starts with"],
        (Link::Gap, Link::Adjacent) => ["does not end with", "ends with"],
        (Link::Adjacent, Link::Adjacent) => ["does not match", "matches"],
    };
    match pattern.min_count {
        1 => format!("{} {expression}", verbs[usize::from(holds)]),
        count if holds => format!("contains {expression} {count} or more times"),
        count => format!("contains {expression} fewer than {count} times"),
    }
}

fn format_relation(relation: &Relation, holds: bool, columns: &Columns) -> String {
    let Relation { scheme: Scheme { modulus, radix, period, is_from_end }, remainder, .. } = *relation;
    let format_weights = |weights: &[u32]| {
        let select_columns = |weight| (0..weights.len()).filter(|&c| weights[c] == weight).map(|c| 1 << c).sum();
        let sets = (1..modulus).map(|weight| (select_columns(weight), weight)).filter(|&(set, _)| set != 0);
        let terms = Vec::from_iter(sets.map(|(set, weight)| format!("{}={weight}", columns.format_set(set))));
        if terms.is_empty() { "none".to_owned() } else { terms.join(" ") }
    };
    let weights = Vec::from_iter(relation.weights.chunks(columns.count).map(format_weights)).join(" / ");
    let quantity = match (relation.has_digit_weights(columns), radix, period) {
        (true, _, _) if radix == 10 % modulus => "a decimal value".to_owned(),
        (true, 1, _) => "a digit sum".to_owned(),
        (true, _, _) => format!("a value in base {radix}"),
        (false, 1, 1) => format!("a sum (weights {weights})"),
        (false, 1, _) => {
            format!("a sum (weights in turn from the {}: {weights})", if is_from_end { "end" } else { "start" })
        }
        (false, _, _) => format!("a value in base {radix} (digits {weights})"),
    };
    let negation = if holds { "" } else { "not " };
    match remainder {
        0 => format!("has {quantity} that is {negation}divisible by {modulus}"),
        _ => format!("has {quantity} that is {negation}{remainder} modulo {modulus}"),
    }
}
