//! A server's response after each sequence of inputs, which distinguishes a late reply from a changed one.

use dfalearn_core::{Alphabet, Error, Result, Symbol, limits};
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::{ServerError, SystemNote};
use crate::redaction::{escape_bytes, find_matches};

/// The node of the empty sequence.
pub(super) const ROOT: usize = 0;

/// All replies to one input.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Response {
    pub(super) output: String,
    /// For the input and each follow-up, the request's index and its number of replies. A close counts as a reply.
    pub(super) reply_counts: Vec<(usize, usize)>,
}

impl Response {
    pub(super) fn is_silent(&self) -> bool {
        self.reply_counts.iter().all(|&(_, count)| count == 0)
    }
}

/// A prefix tree of inputs, with the first response at each node.
#[derive(Default)]
pub(super) struct ResponseTree {
    /// The child of a node on an input. The response of node `n` is `responses[n - 1]`.
    children: FxHashMap<(usize, Symbol), usize>,
    responses: Vec<Response>,
    distinct_outputs: FxHashMap<Symbol, FxHashSet<String>>,
    /// The first case of a new output at a node that had another.
    pub(super) first_change: Option<SystemNote>,
}

impl ResponseTree {
    /// Returns the child of `node` on `input`, and its response.
    pub(super) fn get_child(&self, node: usize, input: Symbol) -> Option<(usize, &Response)> {
        self.children.get(&(node, input)).map(|&child| (child, &self.responses[child - 1]))
    }

    /// Returns the child of `node` on `input`, which is created with `response` if it is new.
    pub(super) fn insert(
        &mut self,
        node: usize,
        input: Symbol,
        response: &Response,
        inputs: &Alphabet,
    ) -> Result<usize> {
        let child = *self.children.entry((node, input)).or_insert_with(|| {
            self.responses.push(response.clone());
            self.responses.len()
        });
        let (first, outputs) = (&self.responses[child - 1].output, self.distinct_outputs.entry(input).or_default());
        if outputs.insert(response.output.clone()) && *first != response.output && self.first_change.is_none() {
            let (input, first, second) = (inputs.name(input).to_owned(), first.clone(), response.output.clone());
            self.first_change = Some(SystemNote::ChangedReply { input, first, second });
        }
        if outputs.len() > limits::MAX_OUTPUTS_OF_INPUT {
            let cause = ServerError::TooManyOutputs { example: response.output.clone() };
            return Err(Error::teacher(format_args!("the input {}", inputs.quote(&[input])), cause));
        }
        Ok(child)
    }

    /// Returns true if `value` occurs in any output.
    pub(super) fn contains_value(&self, value: &[u8]) -> bool {
        let escaped = escape_bytes(value);
        let mut outputs = self.distinct_outputs.values().flatten();
        outputs.any(|output| !find_matches(output.as_bytes(), escaped.as_bytes()).is_empty())
    }
}
