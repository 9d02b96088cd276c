//! Enumerates all regular expressions over a small alphabet in order of size, as AlphaRegex does.
//!
//! An expression is a sequence of tokens in prefix notation, so the operands that a prefix of it lacks are holes. A
//! prefix is abandoned if it rejects a positive word when its holes match everything, or accepts a negative word when
//! they match nothing. Words are packed into the bits of an integer, and matched together by shifts.

use std::rc::Rc;

use dfalearn_core::{Control, Dfa, Result, Sample, StateId};

use super::characters::Class;
use super::syntax::{Bounds, Pattern, UNBOUNDED};

/// The limits on a sample: its distinct symbols, and its total length. More symbols leave no work for the operators.
const MAX_SYMBOLS: usize = 6;
const MAX_TOTAL_LENGTH: usize = 1024;

/// The work at an effort of 1, in prefixes that are matched, and the work of compiling an expression.
const FULL_WORK: f64 = 600_000.0;
const COMPILATION_WORK: u64 = 200;

/// A set of offsets into the words of a [`WordBatch`], with one bit for each.
type OffsetSet = u128;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    /// A symbol by its index, or any symbol if that is the size of the alphabet.
    Symbol(usize),
    Concatenation,
    Union,
    Star,
    Plus,
    Optional,
}

/// Words with one label, laid end to end.
struct WordBatch {
    label: bool,
    starts: OffsetSet,
    ends: OffsetSet,
    /// The offsets that each [`Token::Symbol`] matches.
    masks: Vec<OffsetSet>,
}

impl WordBatch {
    /// Matches the first expression of `tokens` from the offsets `starts`, and returns the offsets at which it ends
    /// and the remaining tokens.
    fn match_tokens<'t>(&self, tokens: &'t [Token], starts: OffsetSet) -> (OffsetSet, &'t [Token]) {
        let Some((&token, operands)) = tokens.split_first() else {
            // The carry of the addition runs from each start to the end of its word.
            let any = self.masks[self.masks.len() - 1];
            return (if self.label { ((starts & any) + any) ^ any | starts } else { 0 }, tokens);
        };
        if let Token::Symbol(index) = token {
            return ((starts & self.masks[index]) << 1, operands);
        }
        let (mut ends, rest) = self.match_tokens(operands, starts);
        match token {
            Token::Concatenation => self.match_tokens(rest, ends),
            Token::Union => {
                let (other_ends, rest) = self.match_tokens(rest, starts);
                (ends | other_ends, rest)
            }
            _ => {
                let mut frontier = if token == Token::Optional { 0 } else { ends & !starts };
                while frontier != 0 {
                    frontier = self.match_tokens(operands, frontier).0 & !ends;
                    ends |= frontier;
                }
                (if token == Token::Plus { ends } else { ends | starts }, rest)
            }
        }
    }

    /// Returns false if no completion of `tokens` gives every word its label.
    fn is_feasible(&self, tokens: &[Token]) -> bool {
        self.match_tokens(tokens, self.starts).0 & self.ends == if self.label { self.ends } else { 0 }
    }
}

/// Returns the words of `sample` in batches, or `None` if one is too long for an [`OffsetSet`].
fn pack_words(sample: &Sample) -> Option<Vec<WordBatch>> {
    let (symbol_count, mut batches) = (sample.alphabet().len(), Vec::new());
    for label in [true, false] {
        let mut offset = OffsetSet::BITS as usize;
        for example in sample.examples().filter(|example| example.label == label) {
            if offset + example.word.len() >= OffsetSet::BITS as usize {
                batches.push(WordBatch { label, starts: 0, ends: 0, masks: vec![0; symbol_count + 1] });
                offset = 0;
            }
            let batch = batches.last_mut()?;
            batch.ends |= OffsetSet::checked_shl(1, (offset + example.word.len()) as u32)?;
            batch.starts |= 1 << offset;
            for (index, symbol) in example.word.iter().enumerate() {
                [symbol.index(), symbol_count].into_iter().for_each(|mask| batch.masks[mask] |= 1 << (offset + index));
            }
            offset += example.word.len() + 1;
        }
    }
    Some(batches)
}

/// An automaton that fits a sample, and the description length of itself and of the positive words.
pub struct ScoredModel {
    /// It is minimal, and has the alphabet of the sample.
    pub model: Dfa,
    /// The bits of the model and of the words.
    pub bits: f64,
}

impl ScoredModel {
    /// Scores `model`, which takes `model_bits`. A positive word of `sample` is encoded as one of the accepted words
    /// of its length.
    pub fn new(model: Dfa, model_bits: f64, sample: &Sample) -> Self {
        let positives = sample.endings().iter().filter(|ending| ending.label);
        let lengths = Vec::from_iter(positives.map(|ending| sample.prefixes()[ending.node as usize].depth as usize));
        // The number of accepted words of the current length from each state.
        let mut counts = Vec::from_iter(model.accepting().iter().map(|&is_accepting| f64::from(is_accepting)));
        let mut bits_by_length = Vec::new();
        for _ in 0..=lengths.iter().copied().max().unwrap_or(0) {
            bits_by_length.push(counts[0].log2());
            let sum_row = |state: StateId| model.table().row(state).iter().map(|target| counts[target.index()]).sum();
            counts = model.table().states().map(sum_row).collect();
        }
        ScoredModel { bits: model_bits + lengths.iter().map(|&length| bits_by_length[length]).sum::<f64>(), model }
    }
}

struct Enumerator<'a> {
    sample: &'a Sample,
    control: &'a Control,
    characters: Vec<char>,
    batches: Vec<WordBatch>,
    tokens: Vec<Token>,
    /// The description length of the expressions of the current size.
    model_bits: f64,
    remaining_work: u64,
    /// The two best models with different languages, the better first.
    best: Vec<ScoredModel>,
}

/// Returns true if `sample` is small enough for [`enumerate_expressions`], and has both labels.
pub fn is_enumerable(sample: &Sample) -> bool {
    let names = sample.alphabet().names();
    let lengths = sample.endings().iter().map(|ending| sample.prefixes()[ending.node as usize].depth as usize + 1);
    names.len() <= MAX_SYMBOLS
        && sample.len() <= MAX_TOTAL_LENGTH
        && lengths.sum::<usize>() <= MAX_TOTAL_LENGTH
        && (1..sample.len()).contains(&sample.distinct(true))
        && names.iter().all(|name| name.chars().count() == 1)
}

/// Returns the best two among `incumbent` and the expressions that fit `sample`, the better first. Their languages
/// differ. `effort` scales the work.
///
/// # Errors
///
/// [`Error::Stopped`](dfalearn_core::Error::Stopped) if `control` stops the search.
pub fn enumerate_expressions(
    sample: &Sample,
    incumbent: ScoredModel,
    effort: f64,
    control: &Control,
) -> Result<Vec<ScoredModel>> {
    let Some(batches) = pack_words(sample) else { return Ok(vec![incumbent]) };
    let characters = Vec::from_iter(sample.alphabet().names().iter().flat_map(|name| name.chars()));
    // A token is a symbol, the wildcard, or one of the four operators that an expression writes.
    let token_bits = (characters.len() as f64 + 5.0).log2();
    let (tokens, remaining_work, best) = (Vec::new(), (effort * FULL_WORK) as u64, vec![incumbent]);
    let mut search = Enumerator { sample, control, characters, batches, tokens, model_bits: 0.0, remaining_work, best };
    for size in 1.. {
        search.model_bits = token_bits * size as f64;
        if search.remaining_work == 0 || search.model_bits >= search.best[0].bits {
            break;
        }
        search.extend_prefix(1, size)?;
    }
    Ok(search.best)
}

impl Enumerator<'_> {
    /// Tries each way to fill the `hole_count` holes of the current prefix with exactly `size` tokens, not counting
    /// concatenations. The depth of the recursion is below twice that size.
    fn extend_prefix(&mut self, hole_count: usize, size: usize) -> Result<()> {
        use Token::{Concatenation, Optional, Plus, Star, Union};
        for token in (0..=self.characters.len()).map(Token::Symbol).chain([Concatenation, Star, Plus, Optional, Union])
        {
            let (hole_count, token_size) = match (self.tokens.last(), token) {
                // These have an equivalent form that is no larger.
                (Some(Star | Plus | Optional), Star | Plus | Optional) | (Some(Union), Union | Optional) => continue,
                (Some(Concatenation), Concatenation) => continue,
                (_, Token::Symbol(_)) => (hole_count - 1, 1),
                (_, Concatenation) => (hole_count + 1, 0),
                (_, Union) => (hole_count + 1, 1),
                _ => (hole_count, 1),
            };
            if token_size + hole_count > size || (hole_count == 0 && token_size < size) || self.remaining_work == 0 {
                continue;
            }
            self.tokens.push(token);
            // Only a symbol can make a prefix infeasible.
            let is_symbol = matches!(token, Token::Symbol(_));
            self.remaining_work -= u64::from(is_symbol);
            if is_symbol && self.remaining_work.is_multiple_of(1 << 14) {
                self.control.check()?;
            }
            if !is_symbol || self.batches.iter().all(|batch| batch.is_feasible(&self.tokens)) {
                if hole_count == 0 {
                    self.score_expression()?
                } else {
                    self.extend_prefix(hole_count, size - token_size)?
                }
            }
            self.tokens.pop();
        }
        Ok(())
    }

    fn score_expression(&mut self) -> Result<()> {
        self.remaining_work = self.remaining_work.saturating_sub(COMPILATION_WORK);
        let model = self.build_pattern(&mut self.tokens.iter()).to_dfa(self.sample.alphabet(), self.control)?;
        let candidate = ScoredModel::new(model, self.model_bits, self.sample);
        match self.best.iter_mut().find(|known| known.model == candidate.model) {
            Some(known) => known.bits = known.bits.min(candidate.bits),
            None => self.best.push(candidate),
        }
        self.best.sort_by(|left, right| left.bits.total_cmp(&right.bits));
        self.best.truncate(2);
        Ok(())
    }

    /// Consumes the first expression of `tokens`, which has no hole.
    fn build_pattern(&self, tokens: &mut std::slice::Iter<'_, Token>) -> Rc<Pattern> {
        let token = *tokens.next().expect("a complete expression has every operand");
        let mut build_operand = || self.build_pattern(tokens);
        let repeat = |item| {
            let copies = Bounds { allowed: [1, UNBOUNDED], seen: [1, UNBOUNDED] };
            Rc::new(Pattern::Repeat { item, separator: String::new(), copies })
        };
        match token {
            Token::Symbol(index) => {
                let members = self.characters.get(index..=index).unwrap_or(&self.characters);
                let class = Class::new(members.iter().map(|&member| member..=member));
                Rc::new(Pattern::Class { allowed: class.clone(), seen: class })
            }
            Token::Concatenation => Rc::new(Pattern::Sequence(vec![build_operand(), build_operand()])),
            Token::Union => Rc::new(Pattern::Choice(vec![build_operand(), build_operand()])),
            Token::Star => Pattern::make_optional(repeat(build_operand())),
            Token::Plus => repeat(build_operand()),
            Token::Optional => Pattern::make_optional(build_operand()),
        }
    }
}
