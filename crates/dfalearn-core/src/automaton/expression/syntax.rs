//! Expressions that simplify themselves as they are built.

use std::rc::Rc;

/// The `max_count` of an unbounded repetition.
pub(super) const UNBOUNDED: usize = usize::MAX;

/// A regular expression. Clones share their parts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Expression(Rc<Node>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Node {
    bytes: usize,
    depth: usize,
    syntax: Syntax,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Syntax {
    /// One of these characters, which are sorted.
    Class(Vec<char>),
    /// A symbol of several characters, kept whole so that it stays readable.
    Token(String),
    /// With no parts, the empty word.
    Sequence(Vec<Expression>),
    Choice(Vec<Expression>),
    /// From the first number of copies to the second.
    Repeat(Expression, usize, usize),
}

impl Expression {
    pub fn new(syntax: Syntax) -> Self {
        let depth = match &syntax {
            Syntax::Class(_) | Syntax::Token(_) => 2,
            Syntax::Sequence(parts) => 1 + parts.iter().map(Self::depth).max().unwrap_or(0),
            Syntax::Choice(parts) => 2 + parts.iter().map(Self::depth).max().unwrap_or(0),
            Syntax::Repeat(body, ..) => 2 + body.depth(),
        };
        Expression(Rc::new(Node { bytes: syntax.estimated_bytes(), depth, syntax }))
    }

    pub fn syntax(&self) -> &Syntax {
        &self.0.syntax
    }

    /// About how long its text is.
    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// At least the nesting of its text, as the `regex` crate counts it.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    pub fn empty() -> Self {
        Self::new(Syntax::Sequence(Vec::new()))
    }

    /// Any one of these names, of which there is at least one.
    pub fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let (characters, tokens): (Vec<&str>, Vec<&str>) =
            names.into_iter().partition(|name| name.chars().nth(1).is_none());
        let class = (!characters.is_empty()).then(|| Self::class(characters.concat().chars().collect()));
        let tokens = tokens.into_iter().map(|token| Self::new(Syntax::Token(token.to_owned())));
        Self::joined(class.into_iter().chain(tokens).collect(), Syntax::Choice)
    }

    fn class(mut characters: Vec<char>) -> Self {
        characters.sort_unstable();
        characters.dedup();
        Self::new(Syntax::Class(characters))
    }

    pub fn joined(mut parts: Vec<Self>, syntax: fn(Vec<Self>) -> Syntax) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::new(syntax(parts)) }
    }

    pub fn sequence(parts: &[Self]) -> Self {
        Self::joined(parts.to_vec(), Syntax::Sequence)
    }

    fn factors(&self) -> &[Self] {
        match self.syntax() {
            Syntax::Sequence(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The first character of its text.
    fn first(&self) -> Option<char> {
        match self.syntax() {
            Syntax::Class(characters) => characters.first().copied(),
            Syntax::Token(token) => token.chars().next(),
            Syntax::Sequence(parts) | Syntax::Choice(parts) => parts.first()?.first(),
            Syntax::Repeat(body, ..) => body.first(),
        }
    }

    fn as_repeat(&self) -> (&Self, usize, usize) {
        match self.syntax() {
            Syntax::Repeat(body, min_count, max_count) => (body, *min_count, *max_count),
            _ => (self, 1, 1),
        }
    }

    pub fn repeat(&self, min_count: usize, max_count: usize) -> Self {
        match (min_count, max_count) {
            (_, 0) => Self::empty(),
            (1, 1) => self.clone(),
            _ => Self::new(Syntax::Repeat(self.clone(), min_count, max_count)),
        }
    }

    pub fn star(&self) -> Self {
        self.repeat(0, UNBOUNDED)
    }

    /// This, followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        let mut parts = self.factors().to_vec();
        for part in next.factors() {
            parts.push(part.clone());
            while Self::fold_end(&mut parts) {}
        }
        Self::joined(parts, Syntax::Sequence)
    }

    /// Folds copies of one body at the end of a sequence into a repeat, and returns true if it did.
    fn fold_end(parts: &mut Vec<Self>) -> bool {
        /// The longest body that is looked for after its repeat.
        const MAX_BODY_LENGTH: usize = 8;
        let Some((last, before)) = parts.split_last() else { return false };
        let (body, min_count, max_count) = last.as_repeat();
        let longer =
            |body: &Self, min_count: usize, max_count: usize| body.repeat(min_count + 1, max_count.saturating_add(1));
        let (replaced, folded) = match before.last().map(Self::as_repeat) {
            Some((other_body, other_min, other_max)) if other_body == body => {
                (2, body.repeat(min_count + other_min, max_count.saturating_add(other_max)))
            }
            _ if body.factors().len() > 1 && before.ends_with(body.factors()) => {
                (1 + body.factors().len(), longer(body, min_count, max_count))
            }
            _ => {
                let followed_by_its_body = |length: usize| {
                    let (body, min_count, max_count) = parts[parts.len().checked_sub(length + 1)?].as_repeat();
                    (body.factors() == &parts[parts.len() - length..])
                        .then(|| (length + 1, longer(body, min_count, max_count)))
                };
                let Some(candidate) = (2..=MAX_BODY_LENGTH).find_map(followed_by_its_body) else { return false };
                candidate
            }
        };
        parts.truncate(parts.len() - replaced);
        parts.push(folded);
        true
    }

    /// This or `other`.
    pub fn or(&self, other: &Self) -> Self {
        if let Some(merge) = self.merge(other) {
            return merge;
        }
        let ((mut choices, optional), (additions, also_optional)) = (self.choices(), other.choices());
        // Choices on one edge are already distinct; only the new ones can merge with them.
        let known = choices.len();
        for addition in additions {
            let try_merge = |index: usize| Some((index, choices[index].merge(&addition)?));
            match (0..known).find_map(try_merge) {
                Some((index, merge)) => choices[index] = merge,
                None => choices.push(addition),
            }
        }
        // In one order, so that the same choices are seen to be the same.
        choices.sort_by(|left, right| left.first().cmp(&right.first()).then_with(|| left.cmp(right)));
        let choice = Self::joined(choices, Syntax::Choice);
        match choice.as_repeat() {
            _ if !optional && !also_optional => choice,
            (body, 0 | 1, max_count) => body.repeat(0, max_count),
            _ => choice.repeat(0, 1),
        }
    }

    /// Its choices other than the empty word, and whether that is one too.
    pub fn choices(&self) -> (Vec<Self>, bool) {
        match self.syntax() {
            Syntax::Choice(parts) => (parts.clone(), false),
            Syntax::Sequence(parts) if parts.is_empty() => (Vec::new(), true),
            Syntax::Repeat(body, 0, 1) => (body.choices().0, true),
            _ => (vec![self.clone()], false),
        }
    }

    /// One expression for two choices, if they have something in common.
    fn merge(&self, other: &Self) -> Option<Self> {
        if let (Syntax::Class(left), Syntax::Class(right)) = (self.syntax(), other.syntax()) {
            return Some(Self::class([&left[..], right].concat()));
        }
        let ((body, min_count, max_count), (other_body, other_min, other_max)) = (self.as_repeat(), other.as_repeat());
        if body == other_body && min_count.max(other_min) <= max_count.min(other_max).saturating_add(1) {
            return Some(body.repeat(min_count.min(other_min), max_count.max(other_max)));
        }
        let (left, right) = (self.factors(), other.factors());
        let head = left.iter().zip(right).take_while(|(left, right)| left == right).count();
        let (shared, left, right) = (&left[..head], &left[head..], &right[head..]);
        let tail = left.iter().rev().zip(right.iter().rev()).take_while(|(left, right)| left == right).count();
        (head + tail > 0).then(|| {
            let (left, ending) = left.split_at(left.len() - tail);
            let middle = Self::sequence(left).or(&Self::sequence(&right[..right.len() - tail]));
            Self::sequence(shared).then(&middle).then(&Self::sequence(ending))
        })
    }
}
