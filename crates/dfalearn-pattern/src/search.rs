//! The search for the pattern with the lowest score.
//!
//! A field is a collection of substrings, at first the whole values. Its pattern is a leaf, or joins the patterns of
//! the fields that a cut makes of it. At level 0 the search takes the cut whose fields are cheapest as leaves. At each
//! higher level it tries several cuts at the level below, and continues with the best.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::characters::Characters;
use super::cost::{Cost, CostWeights, CostedPattern, Substring};
use super::cut::Cut;
use super::leaf::LeafFitter;
use super::syntax::Pattern;

const LEVELS: u8 = 3;

/// This many of the best cuts of a field are tried, with the best of each other kind, and each separator.
const CANDIDATE_CUT_COUNT: usize = 2;

/// Bounds the recursion. No field lies under more cuts than this.
const MAX_DEPTH: usize = 40;

/// Handling a substring is as much work as reading this many of its characters.
const SUBSTRING_WORK: u64 = 8;

/// The cached results for a field.
#[derive(Clone)]
struct FieldCache {
    /// The best pattern so far, and the levels that have been searched for it.
    best: CostedPattern,
    levels: u8,
    leaf: CostedPattern,
    /// The cuts to try, the most promising first.
    cuts: Option<Rc<[Cut]>>,
}

struct PatternSearch<'a> {
    characters: &'a Characters,
    weights: CostWeights,
    leaves: LeafFitter<'a>,
    /// By the fingerprints of the fields.
    cache: FxHashMap<u64, FieldCache>,
    /// The characters that may still be read.
    work: u64,
}

/// The best pattern for `values` that is found by reading about `work` characters.
pub(super) fn search_pattern(
    values: &[Substring<'_>],
    characters: &Characters,
    weights: CostWeights,
    work: u64,
) -> CostedPattern {
    let leaves = LeafFitter::new(characters, weights);
    let mut search = PatternSearch { characters, weights, leaves, cache: FxHashMap::default(), work };
    let mut best = search.solve_field(values, 0, 0);
    for level in 1..LEVELS {
        best = search.solve_field(values, level, 0);
    }
    best
}

/// Returns a hash of `field` that is independent of the order of its substrings.
fn compute_fingerprint(field: &[Substring<'_>]) -> u64 {
    let of_substring = |substring: &Substring<'_>| {
        // The hash is linear in the characters, and a sum of such would not tell which substring has which.
        let hash = u128::from(FxBuildHasher.hash_one(substring.text) ^ 0x9e37_79b9_7f4a_7c15);
        ((hash * hash) as u64 ^ ((hash * hash) >> 64) as u64).wrapping_mul(substring.rows.into())
    };
    field.iter().map(of_substring).fold(0, u64::wrapping_add)
}

impl PatternSearch<'_> {
    /// Adds `field` to the cache with its leaf pattern, and returns its key.
    fn intern(&mut self, field: &[Substring<'_>]) -> u64 {
        let work = field.iter().map(|substring| substring.text.len() as u64 + SUBSTRING_WORK).sum();
        self.work = self.work.saturating_sub(work);
        let key = compute_fingerprint(field);
        if !self.cache.contains_key(&key) {
            let counter = self.leaves.fit_serial_numbers(field);
            let cuts = counter.is_some().then(|| Rc::from([]));
            let best = match Cut::Empty.apply(field, self.characters) {
                Some(parts) => {
                    let keys = Vec::from_iter(parts.fields.iter().map(|field| self.intern(field)));
                    parts.join(&self.get_leaves(&keys))
                }
                None if field[0].text.is_empty() => CostedPattern::new(Pattern::Text(String::new()), Cost::default()),
                None => counter.unwrap_or_else(|| self.leaves.fit_leaf(field)),
            };
            self.cache.insert(key, FieldCache { leaf: best.clone(), best, levels: 0, cuts });
        }
        key
    }

    /// The leaves of fields, and not their best patterns, so that a cut's rank does not depend on what has been
    /// searched.
    fn get_leaves(&self, keys: &[u64]) -> Vec<CostedPattern> {
        keys.iter().map(|key| self.cache[key].leaf.clone()).collect()
    }

    fn rank_cuts(&mut self, field: &[Substring<'_>], leaf: Cost) -> Rc<[Cut]> {
        if field.iter().all(|substring| substring.text == field[0].text) {
            return Rc::new([]);
        }
        if field.iter().any(|substring| substring.text.is_empty()) {
            return Rc::new([Cut::Empty]);
        }
        let (mut ranked, mut outcomes) = (Vec::new(), FxHashSet::default());
        for cut in Cut::list_candidates(field, self.characters, self.weights.cuts) {
            let Some(parts) = cut.apply(field, self.characters) else { continue };
            let keys = Vec::from_iter(parts.fields.iter().map(|field| self.intern(field)));
            let cost = parts.join(&self.get_leaves(&keys)).cost;
            // A choice gains only once its alternatives are cut too, so its model bits are ignored here.
            let optimistic =
                Cost { model_bits: if cut.is_choice() { leaf.model_bits } else { cost.model_bits }, ..cost };
            if outcomes.insert(keys) && self.weights.score(optimistic) < self.weights.score(leaf) {
                ranked.push((self.weights.score(cost), cut));
            }
        }
        ranked.sort_by(|left, right| left.0.total_cmp(&right.0));
        let mut kinds = FxHashSet::default();
        let is_tried = |(rank, cut): &(usize, Cut)| {
            kinds.insert(std::mem::discriminant(cut)) || *rank < CANDIDATE_CUT_COUNT || matches!(cut, Cut::Between(_))
        };
        ranked.into_iter().map(|(_, cut)| cut).enumerate().filter(is_tried).map(|(_, cut)| cut).collect()
    }

    fn solve_field(&mut self, field: &[Substring<'_>], level: u8, depth: usize) -> CostedPattern {
        let key = self.intern(field);
        let FieldCache { mut best, levels, leaf, cuts } = self.cache[&key].clone();
        if levels > level {
            return best;
        }
        if levels == 0 && field.iter().all(|substring| !substring.text.is_empty()) {
            best.cost.skew_bits = (leaf.cost.data_bits - self.leaves.count_adaptive_bits(field)).max(0.0);
        }
        if self.work == 0 || depth == MAX_DEPTH {
            return best;
        }
        let cuts = cuts.unwrap_or_else(|| self.rank_cuts(field, leaf.cost));
        let mut selected = cuts.first().map(|&cut| (f64::INFINITY, cut));
        for &cut in cuts.iter().filter(|_| level > 0 && cuts.len() > 1) {
            let Some(found) = self.solve_cut(cut, field, level - 1, depth) else { continue };
            let score = self.weights.score(found.cost);
            selected = selected.filter(|selected| selected.0 <= score).or(Some((score, cut)));
            best = self.weights.select_cheaper(best, Some(found));
        }
        if let Some((_, cut)) = selected {
            let found = self.solve_cut(cut, field, level, depth);
            best = match found {
                Some(found) if cut == Cut::Empty && levels == 0 => found,
                found => self.weights.select_cheaper(best, found),
            };
        }
        self.cache.insert(key, FieldCache { best: best.clone(), levels: level + 1, leaf, cuts: Some(cuts) });
        best
    }

    fn solve_cut(&mut self, cut: Cut, field: &[Substring<'_>], level: u8, depth: usize) -> Option<CostedPattern> {
        let parts = cut.apply(field, self.characters)?;
        Some(parts.join(&Vec::from_iter(parts.fields.iter().map(|field| self.solve_field(field, level, depth + 1)))))
    }
}
