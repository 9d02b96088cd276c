//! Rewrites that make an expression readable: whole keywords, and counted repetitions.

use super::syntax::{Expression, Syntax};

/// The most keywords that are expanded in one choice, and the bytes that this may add.
const MAX_KEYWORDS: usize = 32;
const MAX_KEYWORD_OVERHEAD: usize = 4;

/// The most parts in a repeated segment, and in a sequence that is searched for one.
const MAX_PERIOD: usize = 16;
const MAX_SEQUENCE_LENGTH: usize = 200;

/// A longer expression is not for reading.
const MAX_SIMPLIFIED_BYTES: usize = 4000;

impl Expression {
    /// An expression of the same language.
    pub fn simplify(&self) -> Self {
        match self.syntax() {
            _ if self.bytes() > MAX_SIMPLIFIED_BYTES => self.clone(),
            Syntax::Class(_) | Syntax::Token(_) => self.clone(),
            Syntax::Repeat(body, min_count, max_count) => body.simplify().repeat(*min_count, *max_count),
            Syntax::Choice(parts) => self.expand_keywords().unwrap_or_else(|| {
                Self::joined(parts.iter().flat_map(|part| part.simplify().alternatives()).collect(), Syntax::Choice)
            }),
            Syntax::Sequence(parts) => {
                let segments = parts.chunk_by(|left, right| left.keywords().and(right.keywords()).is_some());
                let simplify = |segment: &[Self]| match Self::sequence(segment).expand_keywords() {
                    Some(keywords) => vec![keywords],
                    None => segment.iter().map(Self::simplify).collect(),
                };
                let mut parts = Vec::from_iter(segments.flat_map(simplify));
                while fold_repeats(&mut parts).is_some() {}
                Self::sequence(&parts)
            }
        }
    }

    fn alternatives(self) -> Vec<Self> {
        if let Syntax::Choice(parts) = self.syntax() { parts.clone() } else { vec![self] }
    }

    /// Its words, if they are few and made of letters.
    fn keywords(&self) -> Option<Vec<String>> {
        let words: Vec<String> = match self.syntax() {
            Syntax::Class(letters) if letters.len() <= 3 && letters.iter().all(|letter| letter.is_alphabetic()) => {
                letters.iter().map(char::to_string).collect()
            }
            Syntax::Choice(parts) => parts.iter().map(Self::keywords).collect::<Option<Vec<_>>>()?.concat(),
            Syntax::Sequence(parts) => parts.iter().try_fold(vec![String::new()], concatenate)?,
            Syntax::Repeat(body, 0, 1) => [vec![String::new()], body.keywords()?].concat(),
            Syntax::Repeat(body, 2, 2) => [body, body].into_iter().try_fold(vec![String::new()], concatenate)?,
            _ => return None,
        };
        (words.len() <= MAX_KEYWORDS).then_some(words)
    }

    /// A choice of whole words in place of one that has their common letters factored out, unless it is much longer.
    fn expand_keywords(&self) -> Option<Self> {
        let has_choice = |parts: &[Self]| parts.iter().any(|part| part.choices().0.len() > 1);
        let is_factored = matches!(self.syntax(), Syntax::Sequence(parts) if has_choice(parts));
        let mut words = (is_factored || matches!(self.syntax(), Syntax::Choice(_))).then(|| self.keywords())??;
        words.sort_unstable();
        words.dedup();
        let tokens = words.iter().map(|word| Self::new(Syntax::Token(word.clone())));
        let choice = Self::joined(tokens.collect(), Syntax::Choice);
        let are_words = words.iter().all(|word| word.chars().count() > 1);
        (are_words && choice.bytes() <= self.bytes() + MAX_KEYWORD_OVERHEAD).then_some(choice)
    }
}

fn concatenate(heads: Vec<String>, part: &Expression) -> Option<Vec<String>> {
    let tails = part.keywords().filter(|tails| heads.len() * tails.len() <= MAX_KEYWORDS)?;
    Some(heads.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect())
}

/// Replaces the consecutive copies in `parts` that take most bytes by a repetition. Returns `None` if that saves nothing.
fn fold_repeats(parts: &mut Vec<Expression>) -> Option<()> {
    const COUNT_BYTES: usize = "(?:){2}".len();
    let starts = 0..if parts.len() <= MAX_SEQUENCE_LENGTH { parts.len() } else { 0 };
    let segments = starts.flat_map(|start| (2..=MAX_PERIOD).map(move |length| (start, length)));
    let counted = segments.filter_map(|(start, length)| {
        let body = parts.get(start..start + length)?;
        let copies = parts[start..].chunks(length).take_while(|&copy| copy == body).count();
        let saved = ((copies - 1) * body.iter().map(Expression::bytes).sum::<usize>()).checked_sub(COUNT_BYTES + 1)?;
        Some((saved, start, length, copies))
    });
    let (_, start, length, copies) = counted.max_by_key(|candidate| candidate.0)?;
    let repeat = Expression::sequence(&parts[start..start + length]).repeat(copies, copies);
    parts.splice(start..start + copies * length, [repeat]);
    Some(())
}
