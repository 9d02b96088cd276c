//! Enumerates sequences of atoms in order of description length, and keeps those that reject the negative words.
//!
//! An atom is a literal, a range of numbers, or a character class with bounds on its count.
//! A node of the search graph is an offset into
//! each positive value, and an edge is an atom that matches the text between two nodes. Dynamic programming gives the
//! exact cost from each node to the end. A* then follows the offsets that each negative word can have reached.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::rc::Rc;

use dfalearn_core::Symbol;
use rustc_hash::FxHashMap;

use super::characters::{Category, Characters, Class, Groups, iterate_groups};
use super::cost::{Cost, CostedPattern, Substring, count_rows, estimate_unseen_probability};
use super::description::{OPERATOR_BITS, count_pattern_bits, weigh_cost};
use super::leaf::{LeafFitter, NUMBER_DIGITS};
use super::syntax::{Bounds, Pattern, UNBOUNDED};
use crate::log2::sequence_bits;

/// The maximum length of a word, so that its offsets fit an [`OffsetSet`].
pub(super) const MAX_WORD_LENGTH: usize = 127;

/// The number of characters that building the graph may read. Later nodes get only the edge to the end.
const MAX_GRAPH_WORK: u64 = 3_000_000;

/// The maximum number of partial patterns that A* creates.
const MAX_PATHS: usize = 30_000;

/// A set of offsets into a negative word, with one bit for each.
type OffsetSet = u128;

/// The offset into each positive value, or [`SKIPPED`] for a value that lacks the current optional suffix.
type Offsets = Vec<u8>;
const SKIPPED: u8 = u8::MAX;

struct Edge {
    target: usize,
    /// `None` makes the rest of the pattern optional.
    atom: Option<Rc<Pattern>>,
    cost: Cost,
}

impl Edge {
    /// Returns the class of the atom, if that is a run of one class.
    fn get_class(&self) -> Option<&Class> {
        let Pattern::Repeat { item, .. } = self.atom.as_deref()? else { return None };
        if let Pattern::Class { allowed, .. } = &**item { Some(allowed) } else { None }
    }
}

struct Node {
    /// Empty if every value has been read.
    edges: Vec<Edge>,
    /// The lowest score of a path from here to the end.
    remaining_score: f64,
}

/// A partial pattern, as a link to its prefix.
struct Path {
    /// The indices of the prefix and of the edge that extends it.
    parent: Option<(usize, usize)>,
    node: usize,
    cost: Cost,
}

/// The graph of the atom sequences that match some positive values.
pub(super) struct AtomGraph<'a> {
    values: &'a [Substring<'a>],
    characters: &'a Characters,
    nodes: Vec<Node>,
    root: usize,
}

impl<'a> AtomGraph<'a> {
    /// Returns `None` if a value is longer than [`MAX_WORD_LENGTH`].
    pub(super) fn new(
        values: &'a [Substring<'a>],
        characters: &'a Characters,
        leaves: &mut LeafFitter<'_>,
    ) -> Option<Self> {
        if values.iter().any(|value| value.text.len() > MAX_WORD_LENGTH) {
            return None;
        }
        let mut graph = AtomGraph { values, characters, nodes: Vec::new(), root: 0 };
        let mut offsets = vec![vec![0; values.len()]];
        let (mut indices, mut work) = (FxHashMap::<Offsets, usize>::default(), 0);
        // The nodes are expanded best first, by the score per character of the best path that is known to reach them.
        let (mut queue, mut scores) = (BinaryHeap::from([(Reverse(0), 0)]), vec![0.0]);
        let mut edge_lists: Vec<Option<Vec<Edge>>> = vec![None];
        let total_length = values.iter().map(|value| value.text.len() * value.rows as usize).sum::<usize>();
        let mut bits_per_character = None;
        while let Some((_, index)) = queue.pop() {
            if edge_lists[index].is_some() {
                continue;
            }
            let (source, mut edges) = (offsets[index].clone(), Vec::new());
            for (target_offsets, atoms) in graph.list_steps(&source, leaves, &mut work) {
                let target = *indices.entry(target_offsets.clone()).or_insert(offsets.len());
                if target == offsets.len() {
                    offsets.push(target_offsets);
                    edge_lists.push(None);
                    scores.push(f64::INFINITY);
                }
                for (atom, cost) in atoms {
                    let score = scores[index] + weigh_cost(cost, count_rows(values));
                    let unread_length: usize =
                        graph.list_suffixes(&offsets[target]).map(|rest| rest.text.len() * rest.rows as usize).sum();
                    let rate = *bits_per_character.get_or_insert(score / total_length.max(1) as f64);
                    if score < scores[target] {
                        scores[target] = score;
                        queue.push((Reverse((score + rate * unread_length as f64) as u64), target));
                    }
                    edges.push(Edge { target, atom, cost });
                }
            }
            edge_lists[index] = Some(edges);
        }
        let into_node = |edges: Option<_>| Node { edges: edges.unwrap_or_default(), remaining_score: 0.0 };
        graph.nodes = edge_lists.into_iter().map(into_node).collect();
        // Every edge increases the sum of the offsets.
        let mut order = Vec::from_iter(0..offsets.len());
        order.sort_by_cached_key(|&index| Reverse(offsets[index].iter().map(|&item| u32::from(item)).sum::<u32>()));
        for index in order {
            let score_of =
                |edge: &Edge| weigh_cost(edge.cost, count_rows(values)) + graph.nodes[edge.target].remaining_score;
            let score = graph.nodes[index].edges.iter().map(score_of).reduce(f64::min);
            graph.nodes[index].remaining_score = score.unwrap_or(0.0);
        }
        Some(graph)
    }

    /// Returns the unread text of each value that is not skipped.
    fn list_suffixes(&self, offsets: &[u8]) -> impl Iterator<Item = Substring<'a>> {
        let active = self.values.iter().zip(offsets).filter(|(_, offset)| **offset != SKIPPED);
        active.map(|(value, &offset)| Substring { text: &value.text[offset.into()..], rows: value.rows })
    }

    /// Returns each successor of the node at `offsets`, with the atoms that lead to it. The end comes first.
    fn list_steps(&self, offsets: &[u8], leaves: &mut LeafFitter<'_>, work: &mut u64) -> Vec<(Offsets, Vec<Step>)> {
        let suffixes = Vec::from_iter(self.list_suffixes(offsets));
        let advance = |lengths: &[u8]| {
            let mut lengths = lengths.iter();
            let next = |&offset: &u8| {
                if offset == SKIPPED { SKIPPED } else { offset.saturating_add(*lengths.next().unwrap_or(&0)) }
            };
            Offsets::from_iter(offsets.iter().map(next))
        };
        let whole = Vec::from_iter(suffixes.iter().map(|suffix| suffix.text.len() as u8));
        let mut splits = if *work < MAX_GRAPH_WORK { list_splits(&suffixes, self.characters) } else { BTreeSet::new() };
        splits.remove(&whole);
        let mut steps = Vec::new();
        for lengths in [whole.clone()].into_iter().chain(splits).filter(|lengths| lengths.iter().any(|&item| item > 0))
        {
            let field = suffixes
                .iter()
                .zip(&lengths)
                .map(|(rest, &length)| Substring { text: &rest.text[..length.into()], ..*rest });
            let field = Vec::from_iter(field.filter(|substring| !substring.text.is_empty()));
            *work += 400 + lengths.iter().map(|&length| u64::from(length) + 8).sum::<u64>();
            let presence = compute_presence_cost(count_rows(&field), count_rows(&suffixes));
            let into_step = |CostedPattern { mut pattern, cost }| {
                if field.len() < suffixes.len() {
                    pattern = Pattern::make_optional(pattern);
                }
                let cost = Cost { model_bits: count_pattern_bits(&pattern), ..cost + presence };
                (Some(pattern), cost)
            };
            steps.push((advance(&lengths), leaves.list_atoms(&field).into_iter().map(into_step).collect()));
        }
        let unfinished = Vec::from_iter(suffixes.iter().copied().filter(|suffix| !suffix.text.is_empty()));
        if (1..suffixes.len()).contains(&unfinished.len()) {
            let cost = Cost {
                model_bits: OPERATOR_BITS,
                ..compute_presence_cost(count_rows(&unfinished), count_rows(&suffixes))
            };
            let skips = Vec::from_iter(whole.iter().map(|&length| if length == 0 { SKIPPED } else { 0 }));
            steps.push((advance(&skips), vec![(None, cost)]));
        }
        steps
    }

    /// Returns up to `count` patterns that reject all `negatives`, in order of their scores, which are at most
    /// `max_score`. No negative word is longer than [`MAX_WORD_LENGTH`].
    pub(super) fn find_patterns(&self, negatives: &[Vec<char>], count: usize, max_score: f64) -> Vec<CostedPattern> {
        let mut paths = vec![Path { parent: None, node: self.root, cost: Cost::default() }];
        // An entry has the offsets before its last atom, since most entries never leave the queue.
        let mut queue = BinaryHeap::from([(Reverse(0), 0, Rc::<[OffsetSet]>::from(vec![1; negatives.len()]))]);
        let (mut visit_counts, mut found) = (FxHashMap::<_, usize>::default(), Vec::new());
        while let Some((_, index, mut reached)) = queue.pop()
            && found.len() < count
        {
            let Path { node, cost, .. } = paths[index];
            let last_edge = paths[index].parent.map(|(parent, edge)| &self.nodes[paths[parent].node].edges[edge]);
            if let Some(atom) = last_edge.and_then(|edge| edge.atom.as_ref()) {
                reached = negatives.iter().zip(&*reached).map(|(word, &set)| match_atom(atom, word, set)).collect();
            }
            let visit_count = visit_counts.entry((node, reached.clone())).or_default();
            *visit_count += 1;
            if *visit_count > count {
                continue;
            }
            let accepts_negative = negatives.iter().zip(&*reached).any(|(word, set)| set >> word.len() & 1 == 1);
            if self.nodes[node].edges.is_empty() && !accepts_negative {
                found.push(CostedPattern { pattern: self.build_pattern(&paths, index), cost });
            }
            let last_class = last_edge.and_then(Edge::get_class);
            for (edge_index, edge) in self.nodes[node].edges.iter().enumerate() {
                // Two runs of one class only restate a single run.
                if last_class.is_some() && last_class == edge.get_class() {
                    continue;
                }
                let cost = cost + edge.cost;
                let score = weigh_cost(cost, count_rows(self.values)) + self.nodes[edge.target].remaining_score;
                if score > max_score || paths.len() == MAX_PATHS || (edge.atom.is_none() && accepts_negative) {
                    continue;
                }
                // Among equal scores, the latest path comes first.
                queue.push((Reverse((score * 256.0) as u64), paths.len(), Rc::clone(&reached)));
                paths.push(Path { parent: Some((index, edge_index)), node: edge.target, cost });
            }
        }
        found
    }

    fn build_pattern(&self, paths: &[Path], mut index: usize) -> Rc<Pattern> {
        let mut suffix = Vec::new();
        while let Some((parent, edge)) = paths[index].parent {
            match &self.nodes[paths[parent].node].edges[edge].atom {
                Some(atom) => suffix.insert(0, Rc::clone(atom)),
                None => suffix = vec![Pattern::make_optional(Rc::new(Pattern::Sequence(suffix)))],
            }
            index = parent;
        }
        Rc::new(Pattern::Sequence(suffix))
    }
}

/// The atom and the cost of an [`Edge`].
type Step = (Option<Rc<Pattern>>, Cost);

/// Returns the cost of encoding which `present_count` of `row_count` rows have an optional part.
fn compute_presence_cost(present_count: u32, row_count: u32) -> Cost {
    if present_count == row_count {
        return Cost::default();
    }
    let counts = [present_count, row_count - present_count];
    let misses = estimate_unseen_probability(counts[1]) / 2.0;
    Cost { data_bits: sequence_bits(counts.into_iter(), 2, 0.5), misses, ..Cost::default() }
}

/// Returns the candidate lengths of the next atom, each as one length for each of `suffixes`.
fn list_splits(suffixes: &[Substring<'_>], characters: &Characters) -> BTreeSet<Vec<u8>> {
    let mut splits = BTreeSet::new();
    let mut add = |length_of: &dyn Fn(&[Symbol]) -> usize| {
        splits.insert(Vec::from_iter(suffixes.iter().map(|suffix| length_of(suffix.text) as u8)));
    };
    let is_in = |symbol: &Symbol, set: Groups| characters.group(*symbol) & set != 0;
    let present = suffixes.iter().fold(0, |groups, suffix| groups | characters.groups_in(suffix.text));
    let [digits, lowercase, uppercase, caseless, punctuation] =
        [Category::Digit, Category::Lowercase, Category::Uppercase, Category::Caseless, Category::Punctuation]
            .map(|category| characters.groups_of(category) & present);
    // An atom of fixed length does not span a punctuation character that every value has at the same offset.
    let shortest = suffixes.iter().map(|suffix| suffix.text.len()).min().unwrap_or(0);
    let is_separator = |&offset: &usize| suffixes.iter().all(|suffix| is_in(&suffix.text[offset], punctuation));
    let max_length = (0..shortest).find(is_separator).map_or(shortest, |offset| offset.max(1));
    (1..=max_length).for_each(|length| add(&|_| length));
    // A suffix of varying length may end in a check character.
    add(&|text| text.len().saturating_sub(1));
    let letters = lowercase | uppercase | caseless;
    for set in
        [digits, lowercase, uppercase, letters, letters | digits, punctuation].into_iter().filter(|&set| set != 0)
    {
        add(&|text| text.iter().take_while(|symbol| is_in(symbol, set)).count());
        add(&|text| text.iter().take(1).filter(|symbol| is_in(symbol, set)).count());
    }
    for delimiter in iterate_groups(punctuation) {
        if suffixes.iter().all(|suffix| suffix.text.iter().any(|symbol| is_in(symbol, delimiter))) {
            add(&|text| text.iter().position(|symbol| is_in(symbol, delimiter)).unwrap_or(0));
            add(&|text| text.iter().rposition(|symbol| is_in(symbol, delimiter)).unwrap_or(0));
        }
    }
    splits
}

/// Returns the offsets of `word` at which `atom` can end, if it starts at one of `starts`.
fn match_atom(atom: &Pattern, word: &[char], starts: OffsetSet) -> OffsetSet {
    let step = |starts: OffsetSet, is_member: &dyn Fn(char) -> bool| {
        let offsets = iterate_groups(starts).map(|bit| bit.trailing_zeros() as usize);
        offsets.filter(|&offset| word.get(offset).is_some_and(|&item| is_member(item))).map(|offset| 2 << offset).sum()
    };
    match atom {
        _ if starts == 0 => 0,
        Pattern::Text(text) => text.chars().fold(starts, |set, literal| step(set, &|item| item == literal)),
        Pattern::Class { allowed, .. } => step(starts, &|item| allowed.contains(item)),
        Pattern::Choice(parts) => parts.iter().fold(0, |ends, part| ends | match_atom(part, word, starts)),
        Pattern::Repeat { item, copies, .. } => {
            let sets =
                std::iter::successors(Some(starts), |&set| Some(match_atom(item, word, set)).filter(|&set| set != 0));
            let [minimum, maximum] = copies.allowed.map(|count| count.min(UNBOUNDED - 1) as usize);
            sets.take(maximum + 1).skip(minimum).fold(0, |ends, set| ends | set)
        }
        &Pattern::Number { bounds: Bounds { allowed: [minimum, maximum], .. }, width } => {
            let is_match = |digits: &[char]| {
                let text = String::from_iter(digits);
                let number = text.parse().ok().filter(|number| (minimum..=maximum).contains(number));
                number.is_some_and(|number: u32| text == format!("{number:0width$}", width = width as usize))
            };
            let offsets = iterate_groups(starts).map(|bit| bit.trailing_zeros() as usize);
            let spans = offsets.flat_map(|start| (1..=NUMBER_DIGITS).map(move |length| start..start + length));
            spans.filter(|span| word.get(span.clone()).is_some_and(is_match)).fold(0, |ends, span| ends | 1 << span.end)
        }
        Pattern::Sequence(_) => unreachable!("`list_atoms` returns no sequence"),
    }
}
