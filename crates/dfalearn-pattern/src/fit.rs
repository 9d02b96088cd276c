//! Selects the pattern of some values among the results of all searches.

use std::collections::BTreeMap;
use std::rc::Rc;

use dfalearn_core::{Alphabet, Control, Dfa, Error, Result, Sample, Symbol, Word};

use super::alternative::MAX_ALTERNATIVE_BITS;
use super::characters::{Category, Characters, Class};
use super::cost::{CHARACTER_BITS, Cost, CostWeights, CostedPattern, Cuts, MISS_BITS, Substring, count_rows};
use super::cut::join_alternatives;
use super::description::{LITERAL_BITS, count_model_bits, count_pattern_bits, weigh_cost};
use super::direct::AtomGraph;
use super::leaf::LeafFitter;
use super::search;
use super::syntax::{MAX_STATES, Pattern};

/// The values are a closed set only if at most this fraction of the rows have a value that no other row has.
const MAX_SINGLETON_FRACTION: f64 = 0.02;

/// The number of characters that a search may read per character of its values, and the minimum total.
const WORK_PER_CHARACTER: u64 = 1000;
const MIN_WORK: u64 = 8_000_000;

/// With more rows than this, the weight of a model bit grows in proportion, so more data does not add detail.
const FULL_ROWS: f64 = 200.0;
const MIN_MODEL_WEIGHT: f64 = 1.5;

/// Each is tried in turn, until there is an expression of at most this many characters.
const ATTEMPTS: [(CostWeights, usize); 4] = [
    (CostWeights { model_weight: 1.0, keyword_characters: 80, cuts: Cuts::Any }, 64),
    (CostWeights { model_weight: 1.5, keyword_characters: 50, cuts: Cuts::FromStart }, 100),
    (CostWeights { model_weight: 2.0, keyword_characters: 40, cuts: Cuts::Plain }, 150),
    (CostWeights { model_weight: 12.0, keyword_characters: 20, cuts: Cuts::Plain }, 150),
];

/// The number of results of the direct search that are compared.
const DIRECT_CANDIDATE_COUNT: usize = 16;

/// The maximum number of conventions that are fitted separately, and the minimum number of values in each.
const MAX_CONVENTIONS: usize = 6;
const MIN_CONVENTION_VALUES: usize = 3;

/// A pattern for some of a column's values.
#[derive(Clone)]
pub struct Proposal {
    pub(super) pattern: Rc<Pattern>,
    cost: Cost,
    /// The patterns whose scores may be within [`MAX_ALTERNATIVE_BITS`] of its own, the best first.
    pub(super) alternatives: Vec<Rc<Pattern>>,
    /// The number of distinct values that it was fitted to.
    pub value_count: usize,
    /// The number of those that counted for several rows.
    pub repeated_value_count: usize,
    /// The description length of a value, given the pattern.
    pub bits_per_value: f64,
    /// Whether it lists the values, because nearly all of them repeat.
    pub is_closed_set: bool,
    /// Its first symbols are the sample's, and the others are members of its classes.
    pub model: Dfa,
}

impl Proposal {
    /// Returns the code length of the pattern.
    pub fn model_bits(&self) -> f64 {
        self.cost.model_bits
    }

    /// Returns the expected number of its values that it would reject had they been held out.
    pub fn misses(&self) -> f64 {
        self.cost.misses
    }
}

/// Returns the cost of accepting the negative `words`: each is a misclassified row, and has to be listed.
fn count_exception_bits<'w>(words: impl Iterator<Item = &'w Word>) -> f64 {
    words.map(|word| MISS_BITS + LITERAL_BITS * (word.len() + 1) as f64).sum()
}

/// The inputs that all searches on one sample share.
pub(super) struct Fitter<'a> {
    pub(super) sample: &'a Sample,
    pub(super) control: &'a Control,
    pub(super) characters: Characters,
    /// The negative words that searches read.
    pub(super) negatives: Vec<Word>,
}

impl Fitter<'_> {
    /// Returns the pattern for `values` with the lowest score, or their list if that compresses them further.
    pub(super) fn fit(&self, values: &[Substring<'_>]) -> Result<Proposal> {
        let best = self.fit_together(values, self.fit_conventions(values))?;
        // The weight on model bits keeps detail out of a pattern, and a closed set has no detail to leave out.
        let count_bits = |cost: Cost| cost.model_bits + cost.data_bits;
        let best_bits = count_pattern_bits(&best.pattern) + best.cost.data_bits;
        let list = self.list_values(values).filter(|list| count_bits(list.cost) < best_bits);
        let list = list.and_then(|list| self.make_proposal(list, values).ok());
        Ok(list.map_or(best, |list| Proposal { is_closed_set: true, ..list }))
    }

    /// Returns the best of `candidate` and the results of the searches on all `values` at once.
    fn fit_together(&self, values: &[Substring<'_>], candidate: Option<CostedPattern>) -> Result<Proposal> {
        let mut best = self.fit_by_cuts(values)?;
        let mut best_score = self.compute_score(&best, values);
        let mut scored_patterns = vec![(best_score, best.pattern.clone())];
        let candidates = self.search_directly(values, DIRECT_CANDIDATE_COUNT, best_score + MAX_ALTERNATIVE_BITS);
        for found in candidates.into_iter().chain(candidate) {
            // Compiling is slow, and can only raise the score.
            let min_score =
                weigh_cost(Cost { model_bits: count_pattern_bits(&found.pattern), ..found.cost }, count_rows(values));
            scored_patterns.push((min_score, found.pattern.clone()));
            let Some(Ok(proposal)) = (min_score < best_score).then(|| self.make_proposal(found, values)) else {
                continue;
            };
            let score = self.compute_score(&proposal, values);
            if score < best_score {
                (best, best_score) = (proposal, score);
            }
        }
        scored_patterns
            .retain(|entry| entry.0 <= best_score + MAX_ALTERNATIVE_BITS && !Rc::ptr_eq(&entry.1, &best.pattern));
        scored_patterns.sort_by(|left, right| left.0.total_cmp(&right.0));
        Ok(Proposal { alternatives: scored_patterns.into_iter().map(|entry| entry.1).collect(), ..best })
    }

    /// Returns the description length of `proposal`, of `values`, and of the negative words that it accepts.
    fn compute_score(&self, Proposal { pattern, model, cost, .. }: &Proposal, values: &[Substring<'_>]) -> f64 {
        weigh_cost(Cost { model_bits: count_model_bits(pattern, model), ..*cost }, count_rows(values))
            + count_exception_bits(self.negatives.iter().filter(|word| model.accepts(word)))
    }

    /// Returns a choice with one pattern for each convention, which is a sequence of punctuation characters.
    fn fit_conventions(&self, values: &[Substring<'_>]) -> Option<CostedPattern> {
        let is_punctuation = |symbol: &Symbol| self.characters.category(*symbol) == Category::Punctuation;
        let mut conventions = BTreeMap::<Vec<Symbol>, Vec<Substring<'_>>>::new();
        for value in values {
            conventions.entry(value.text.iter().copied().filter(is_punctuation).collect()).or_default().push(*value);
        }
        let fields = Vec::from_iter(conventions.into_values());
        if !(2..=MAX_CONVENTIONS).contains(&fields.len())
            || fields.iter().any(|field| field.len() < MIN_CONVENTION_VALUES)
        {
            return None;
        }
        let fit_field = |field: &Vec<Substring<'_>>| {
            self.fit_together(field, None).ok().map(|Proposal { pattern, cost, .. }| CostedPattern { pattern, cost })
        };
        Some(join_alternatives(&fields, &fields.iter().map(fit_field).collect::<Option<Vec<_>>>()?))
    }

    /// Returns up to `count` sequences of atoms that match `values` and no negative word, the best first, with
    /// scores of at most `max_score`.
    fn search_directly(&self, values: &[Substring<'_>], count: usize, max_score: f64) -> Vec<CostedPattern> {
        let leaves = &mut LeafFitter::new(&self.characters, ATTEMPTS[0].0);
        let Some(graph) = AtomGraph::new(values, &self.characters, leaves) else { return Vec::new() };
        let to_characters = |word: &Word| word.iter().map(|&symbol| self.characters.character(symbol)).collect();
        let negatives = Vec::from_iter(self.negatives.iter().map(to_characters));
        graph.find_patterns(&negatives, count, max_score)
    }

    /// Returns the list of all `values`, if they are a closed set: nearly every row repeats another, and they are not
    /// numbers, whose unseen neighbours are as likely as they are.
    fn list_values(&self, values: &[Substring<'_>]) -> Option<CostedPattern> {
        let misses = values.iter().filter(|value| value.rows == 1).count() as f64;
        let has_digit =
            |value: &Substring<'_>| value.text.iter().any(|&symbol| self.characters.character(symbol).is_numeric());
        if misses > MAX_SINGLETON_FRACTION * f64::from(count_rows(values)) || values.iter().any(has_digit) {
            return None;
        }
        let to_text =
            |value: &Substring<'_>| value.text.iter().map(|&symbol| self.characters.character(symbol)).collect();
        let pattern = Pattern::Choice(values.iter().map(|value| Rc::new(Pattern::Text(to_text(value)))).collect());
        let data_bits = f64::from(count_rows(values)) * (values.len() as f64).log2();
        let cost = Cost { model_bits: count_pattern_bits(&pattern), data_bits, skew_bits: 0.0, misses };
        Some(CostedPattern::new(pattern, cost))
    }

    fn make_proposal(
        &self,
        CostedPattern { pattern, cost }: CostedPattern,
        values: &[Substring<'_>],
    ) -> Result<Proposal> {
        let model = self.compile_pattern(&pattern)?;
        let repeated_value_count = values.iter().filter(|value| value.rows > 1).count();
        let bits_per_value = cost.bits_per_value(values);
        Ok(Proposal {
            model,
            pattern,
            cost,
            alternatives: Vec::new(),
            value_count: values.len(),
            repeated_value_count,
            bits_per_value,
            is_closed_set: false,
        })
    }

    /// Returns the result of the search by cuts, which is repeated with stricter weights until its expression is short.
    fn fit_by_cuts(&self, values: &[Substring<'_>]) -> Result<Proposal> {
        let (rows, characters) = (count_rows(values), values.iter().map(|value| value.text.len() as u64).sum::<u64>());
        let model_weight = (f64::from(rows) / FULL_ROWS).max(MIN_MODEL_WEIGHT);
        let attempt = |index: usize, weights: &CostWeights| {
            self.control.check()?;
            let weights = CostWeights { model_weight: weights.model_weight * model_weight, ..*weights };
            let work = MIN_WORK.max(WORK_PER_CHARACTER * characters) >> index;
            self.make_proposal(search::search_pattern(values, &self.characters, weights, work), values)
        };
        // A pattern's parts may overlap, and its expression is then longer than the search took it to be.
        let base_weights = CostWeights { model_weight, ..ATTEMPTS[0].0 };
        let mut best: Result<(f64, Proposal)> = Err(Error::limit("states in a format", MAX_STATES));
        let mut shortest = usize::MAX;
        for (index, (weights, target_length)) in ATTEMPTS.iter().enumerate() {
            let proposal: Proposal = match attempt(index, weights) {
                Err(Error::Stopped(stop)) if best.is_err() => return Err(Error::Stopped(stop)),
                Err(_) => continue,
                Ok(proposal) => proposal,
            };
            let expression_length = proposal.model.short_regex().map(|text| text.chars().count());
            let score_of_length =
                |length| base_weights.score(Cost { model_bits: CHARACTER_BITS * length as f64, ..proposal.cost });
            let score = expression_length.map_or(f64::INFINITY, score_of_length);
            if !best.as_ref().is_ok_and(|best| best.0 < score) {
                best = Ok((score, proposal));
            }
            shortest = shortest.min(expression_length.unwrap_or(usize::MAX));
            if shortest <= *target_length {
                break;
            }
        }
        Ok(best?.1)
    }

    /// Returns the automaton of `pattern`. Unless the alphabet was stated, it gains the members of the classes.
    pub(super) fn compile_pattern(&self, pattern: &Pattern) -> Result<Dfa> {
        let mut classes = Vec::new();
        if !self.sample.has_stated_alphabet() {
            pattern.collect_classes(&mut classes);
        }
        let unseen = Class::new(classes.iter().flat_map(|class| class.ranges().iter().cloned()));
        pattern
            .to_dfa(&self.sample.alphabet().union(&Alphabet::new(unseen.members().map(String::from))?)?, self.control)
    }
}
