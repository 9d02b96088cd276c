//! Parses linear temporal logic into negation normal form.

use rustc_hash::FxHashMap;

use super::error::RuleError;
use crate::{Error, Result, limits};

/// A subformula, whose operands are the indices of earlier subformulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Subformula {
    Constant(bool),
    /// The index of a pattern, and whether the step must match it or must not.
    Atom(usize, bool),
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    WeakUntil(usize, usize),
}

/// The indices of a subformula and of its negation.
type Operand = [usize; 2];

/// Each operator with its precedence. A spelling precedes any that is its prefix.
const OPERATORS: [(&str, u8); 12] = [
    ("<->", 1),
    ("->", 2),
    ("||", 3),
    ("|", 3),
    ("&&", 4),
    ("&", 4),
    ("U", 5),
    ("W", 5),
    ("!", UNARY),
    ("G", UNARY),
    ("F", UNARY),
    ("X", UNARY),
];
const UNARY: u8 = 6;

/// The negation of a formula, with equal subformulas shared.
#[derive(Clone, Debug, Default)]
pub(super) struct NegatedFormula {
    pub(super) patterns: Vec<String>,
    pub(super) subformulas: Vec<Subformula>,
    pub(super) root: usize,
}

impl NegatedFormula {
    /// Parses `text` by the shunting-yard algorithm. Binary operators associate to the right.
    pub(super) fn parse(text: &str) -> Result<Self> {
        if text.len() > limits::MAX_FORMULA_BYTES {
            return Err(Error::limit("bytes in a formula", limits::MAX_FORMULA_BYTES));
        }
        let (mut parser, mut rest, mut needs_operand) = (Parser::default(), text.trim_start(), true);
        let reject = |expected, rest: &str| Error::input(RuleError::InvalidFormula { expected, rest: rest.to_owned() });
        while needs_operand || !rest.is_empty() {
            let operator = OPERATORS.into_iter().find(|(spelling, _)| rest.starts_with(spelling));
            let length = if let Some(operator) = operator.filter(|operator| (operator.1 == UNARY) == needs_operand) {
                parser.reduce_above(operator.1);
                parser.operators.push(operator);
                needs_operand = true;
                operator.0.len()
            } else if !needs_operand {
                parser.reduce_above(0);
                if !rest.starts_with(')') || parser.operators.pop().is_none() {
                    return Err(reject("one of U W & | -> <->", rest));
                }
                1
            } else if rest.starts_with('(') {
                parser.operators.push(("(", 0));
                1
            } else {
                needs_operand = false;
                parser
                    .push_operand(rest)?
                    .ok_or_else(|| reject("a pattern in double quotes, or one of G F X ! (", rest))?
            };
            rest = rest[length..].trim_start();
        }
        parser.reduce_above(0);
        match (&parser.operators[..], &parser.operands[..]) {
            ([], &[[_, root]]) => Ok(NegatedFormula { root, ..parser.formula }),
            _ => Err(reject("a closing parenthesis", rest)),
        }
    }
}

#[derive(Default)]
struct Parser {
    formula: NegatedFormula,
    indices: FxHashMap<Subformula, usize>,
    operands: Vec<Operand>,
    operators: Vec<(&'static str, u8)>,
}

impl Parser {
    fn intern(&mut self, subformulas: [Subformula; 2]) -> Operand {
        subformulas.map(|subformula| {
            *self.indices.entry(subformula).or_insert_with(|| {
                self.formula.subformulas.push(subformula);
                self.formula.subformulas.len() - 1
            })
        })
    }

    /// Pushes the constant or quoted pattern at the start of `text`, and returns its length.
    fn push_operand(&mut self, text: &str) -> Result<Option<usize>> {
        let constant = [true, false].into_iter().find(|value| text.starts_with(&value.to_string()));
        let mut is_escaped = false;
        let is_closing = |character| {
            let was_escaped = is_escaped;
            is_escaped = character == '\\' && !was_escaped;
            character == '"' && !was_escaped
        };
        let (subformulas, length) = if let Some(value) = constant {
            ([value, !value].map(Subformula::Constant), value.to_string().len())
        } else if let Some((pattern, _)) = text.strip_prefix('"').and_then(|inner| inner.split_once(is_closing)) {
            let patterns = &mut self.formula.patterns;
            let index = patterns.iter().position(|known| known == pattern).unwrap_or(patterns.len());
            if index == limits::MAX_FORMULA_PATTERNS {
                return Err(Error::limit("patterns in a formula", limits::MAX_FORMULA_PATTERNS));
            }
            patterns.extend((index == patterns.len()).then(|| pattern.to_owned()));
            ([true, false].map(|must_match| Subformula::Atom(index, must_match)), pattern.len() + 2)
        } else {
            return Ok(None);
        };
        let operand = self.intern(subformulas);
        self.operands.push(operand);
        Ok(Some(length))
    }

    /// Applies the pending operators whose precedence exceeds `precedence`.
    fn reduce_above(&mut self, precedence: u8) {
        while let Some((operator, own_precedence)) = self.operators.pop_if(|operator| operator.1 > precedence) {
            let right = self.operands.pop().expect("an operator is applied only after its operands");
            let left = self.operands.pop_if(|_| own_precedence != UNARY).unwrap_or(right);
            let result = self.apply(operator, left, right);
            self.operands.push(result);
        }
    }

    fn apply(&mut self, operator: &str, [left, not_left]: Operand, [right, not_right]: Operand) -> Operand {
        use Subformula::{And, Constant, Next, Or, Until, WeakUntil};
        let [top, bottom] = self.intern([Constant(true), Constant(false)]);
        let [either, neither] = self.intern([Or(left, right), And(not_left, not_right)]);
        let [both, not_both] = self.intern([And(left, right), Or(not_left, not_right)]);
        match operator {
            "!" => [not_right, right],
            "&" | "&&" => [both, not_both],
            "|" | "||" => [either, neither],
            "->" => self.intern([Or(not_left, right), And(left, not_right)]),
            "<->" => self.intern([Or(both, neither), And(either, not_both)]),
            "X" => self.intern([Next(right), Next(not_right)]),
            "F" => self.intern([Until(top, right), WeakUntil(not_right, bottom)]),
            "G" => self.intern([WeakUntil(right, bottom), Until(top, not_right)]),
            "U" => self.intern([Until(left, right), WeakUntil(not_right, neither)]),
            _ => self.intern([WeakUntil(left, right), Until(not_right, neither)]),
        }
    }
}
