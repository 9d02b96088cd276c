//! RPNI and EDSM, against direct implementations of the published algorithms.

use std::collections::{BTreeMap, BTreeSet};

use dfalearn_core::{Control, Dfa, Sample, Symbol, Word, rng};
use dfalearn_passive::{Algorithm, Edsm, Rpni};
use dfalearn_testing::{alphabet, labelled_by, words_up_to};
use rand::RngExt;

use crate::common::{abbadingo, learn, random_sample};

/// A prefix tree with its nodes in standard order, and the automata derived from its partitions.
struct Tree {
    edges: Vec<(usize, Symbol, usize)>,
    labels: Vec<Option<bool>>,
}

impl Tree {
    fn new(words: &[(Word, bool)]) -> Self {
        let mut prefixes = BTreeSet::from([Word::new()]);
        prefixes.extend(words.iter().flat_map(|(word, _)| (0..=word.len()).map(|end| Word::from(&word[..end]))));
        let numbers: BTreeMap<Word, usize> = prefixes.into_iter().zip(0..).collect();
        let edge =
            |(word, &node): (&Word, &usize)| word.split_last().map(|(&last, rest)| (numbers[&rest.into()], last, node));
        let mut labels = vec![None; numbers.len()];
        words.iter().for_each(|(word, label)| labels[numbers[word]] = Some(*label));
        Tree { edges: numbers.iter().filter_map(edge).collect(), labels }
    }

    /// Joins two blocks, and then more until the derived automaton is deterministic. A block is
    /// named by its smallest node.
    fn merge(&self, blocks: &[usize], left: usize, right: usize) -> Vec<usize> {
        let mut blocks = blocks.to_vec();
        let mut pair = Some((blocks[left], blocks[right]));
        while let Some((left, right)) = pair {
            blocks.iter_mut().filter(|block| **block == left.max(right)).for_each(|block| *block = left.min(right));
            let mut seen = BTreeMap::new();
            pair = self.edges.iter().find_map(|&(source, symbol, target)| {
                let other = *seen.entry((blocks[source], symbol)).or_insert(blocks[target]);
                (other != blocks[target]).then_some((other, blocks[target]))
            });
        }
        blocks
    }

    fn derived(&self, blocks: &[usize], symbols: usize) -> Dfa {
        let dead = blocks.len();
        let next = |state: usize, symbol: usize| {
            let edge = self.edges.iter().find(|edge| blocks[edge.0] == state && edge.1.index() == symbol);
            edge.map_or(dead, |edge| blocks[edge.2])
        };
        let accepts = |state| (0..dead).any(|node| blocks[node] == state && self.labels[node] == Some(true));
        Dfa::from_fn(alphabet(symbols), dead + 1, next, accepts).unwrap()
    }
}

/// Section 3 of the paper, as written: the tree of the positive words, and a quadratic loop.
fn literal_rpni(sample: &Sample) -> Dfa {
    let (positive, negative): (Vec<_>, Vec<_>) = sample.examples().map(|e| (e.word, e.label)).partition(|word| word.1);
    let (tree, symbols) = (Tree::new(&positive), sample.alphabet().len());
    let mut blocks: Vec<usize> = (0..tree.labels.len()).collect();
    for i in 1..blocks.len() {
        let mut merges = (0..i).filter(|&j| blocks[i] == i && blocks[j] == j).map(|j| tree.merge(&blocks, i, j));
        let fits = |merged: &Vec<usize>| {
            let derived = tree.derived(merged, symbols);
            negative.iter().all(|(word, _)| !derived.accepts(word))
        };
        blocks = merges.find(fits).unwrap_or_else(|| blocks.clone());
    }
    tree.derived(&blocks, symbols).minimize()
}

#[test]
fn rpni_equals_a_literal_transcription_of_the_paper() {
    let mut rng = rng::seeded(1);
    for round in 0..600 {
        let sample = random_sample([1, 2, 2, 3, 5][round % 5], rng.random_range(1..30), &mut rng);
        assert_eq!(Rpni.learn(&sample, &Control::new()).unwrap().model, literal_rpni(&sample), "round {round}");
    }
}

/// Plain blue-fringe EDSM over two symbols: every pair is scored anew, by a recursive fold, at every step.
#[derive(Clone)]
struct PlainEdsm {
    children: Vec<[usize; 2]>,
    labels: Vec<Option<bool>>,
}

impl PlainEdsm {
    fn fold(&mut self, red: usize, blue: usize) -> Option<u32> {
        let mut score = match (self.labels[red], self.labels[blue]) {
            (Some(left), Some(right)) => (left == right).then_some(1)?,
            _ => 0,
        };
        self.labels[red] = self.labels[red].or(self.labels[blue]);
        for side in 0..2 {
            match (self.children[red][side], self.children[blue][side]) {
                (_, usize::MAX) => {}
                (usize::MAX, child) => self.children[red][side] = child,
                (left, right) => score += self.fold(left, right)?,
            }
        }
        Some(score)
    }

    fn merged(&self, (parent, side): (usize, usize), red: usize) -> Option<(u32, PlainEdsm)> {
        let mut merged = self.clone();
        let blue = std::mem::replace(&mut merged.children[parent][side], red);
        merged.fold(red, blue).map(|score| (score, merged))
    }

    fn learn(sample: &Sample) -> Dfa {
        let tree = Tree::new(&sample.examples().map(|e| (e.word, e.label)).collect::<Vec<_>>());
        let mut state = PlainEdsm { children: vec![[usize::MAX; 2]; tree.labels.len()], labels: tree.labels };
        tree.edges.iter().for_each(|&(source, symbol, target)| state.children[source][symbol.index()] = target);
        let mut reds = vec![0];
        'steps: loop {
            let mut best: Option<(u32, (usize, usize), usize)> = None;
            for edge in reds.clone().into_iter().flat_map(|red| [(red, 0), (red, 1)]) {
                let blue = state.children[edge.0][edge.1];
                if blue == usize::MAX || reds.contains(&blue) {
                    continue;
                }
                let scores = reds.iter().rev().filter_map(|&red| Some((state.merged(edge, red)?.0, edge, red)));
                let Some(top) = scores.max_by_key(|merge| merge.0) else {
                    reds.push(blue);
                    continue 'steps;
                };
                best = best.filter(|best| best.0 >= top.0).or(Some(top));
            }
            let Some((_, edge, red)) = best else { break };
            state = state.merged(edge, red).unwrap().1;
        }
        let dead = state.labels.len();
        let next = |node: usize, side: usize| state.children.get(node).map_or(dead, |row| row[side].min(dead));
        Dfa::from_fn(alphabet(2), dead + 1, next, |node| state.labels.get(node) == Some(&Some(true))).unwrap()
    }
}

#[test]
fn edsm_solves_as_many_sparse_problems_as_the_plain_version() {
    let (mut ours, mut plain) = (0, 0);
    for seed in 0..20 {
        let [train, test] = abbadingo(16, 330, seed);
        ours += usize::from(test.score(&Edsm.learn(&train, &Control::new()).unwrap().model).accuracy() >= 0.99);
        plain += usize::from(test.score(&PlainEdsm::learn(&train)).accuracy() >= 0.99);
    }
    assert!(ours >= plain && (5..20).contains(&plain), "{ours} against {plain}");
}

#[test]
fn fold_stack_grows_to_hundreds_of_pairs() {
    let comb = Dfa::from_regex("0*1", None, &Control::new()).unwrap();
    let comb_words =
        (0..200).flat_map(|zeros| [0, 1].map(|last| Word::from_indices(vec![0; zeros].into_iter().chain([last]))));
    let fan = Dfa::from_fn(alphabet(200), 3, |q, a| if q > 0 { 2 } else { a.min(1) }, |q| q == 1).unwrap();
    let fan_words = words_up_to(200, 2).filter(|word| word.len() < 2 || word[0].index() == 0);
    for (target, words) in [(comb, Vec::from_iter(comb_words)), (fan, fan_words.collect())] {
        let doubled = Word::from_indices([1, 1]);
        let sample = labelled_by(&target, words.into_iter().chain([doubled, Word::from_indices([1, 0, 1])]));
        assert_eq!(learn(Algorithm::Rpni, 1.0, &sample).model, target);
    }
}
