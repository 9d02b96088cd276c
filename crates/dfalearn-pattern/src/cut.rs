//! Rules that split substrings into a sequence, into alternatives, or into the items of a list.

use std::rc::Rc;

use super::bounds::Histogram;
use super::characters::{Category, Characters, Groups, iterate_groups};
use super::cost::{
    CHARACTER_BITS, Cost, CostedPattern, Cuts, GROUP_BITS, Substring, count_rows, estimate_unseen_probability,
};
use super::syntax::Pattern;
use crate::log2::sequence_bits;
use dfalearn_core::Symbol;

/// The number of punctuation characters tried as separators, most frequent first, and of offsets tried from each end.
const MAX_SEPARATORS: usize = 8;
const MAX_OFFSETS: usize = 8;

/// Substrings are told apart by their first character only if they have at most this many.
const MAX_INITIALS: usize = 6;

/// A rule that splits every substring of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    /// Into empty substrings and others.
    Empty,
    /// At this many characters from the start or the end.
    Head(usize),
    Tail(usize),
    /// After the text with which every substring begins, which has this length.
    Prefix(usize),
    /// After that text, and before the text with which every substring ends, as inside brackets.
    Inside(usize, usize),
    /// At two offsets from the start.
    Slice(usize, usize),
    /// At the first or last character of these groups. A substring with none stays whole, on the side that has none.
    BeforeFirst(Groups),
    AfterFirst(Groups),
    BeforeLast(Groups),
    AfterLast(Groups),
    /// On both sides of such a character, which every substring has.
    AroundFirst(Groups),
    AroundLast(Groups),
    /// Into the substrings for which this holds, and the others.
    Has(Groups),
    StartsIn(Groups),
    StartsWith(Symbol),
    HasLength(usize),
    /// Into the items between the copies of a punctuation character, and of a second that always follows it.
    Between(Symbol),
    /// Into items that each begin, or each end, with a run of these groups.
    EachFrom(Groups),
    EachUpTo(Groups),
}

/// The fields that a cut produces, and how their patterns are joined.
pub(super) struct Parts<'a> {
    pub(super) fields: Vec<Vec<Substring<'a>>>,
    join: Join,
}

enum Join {
    Sequence,
    Choice,
    /// With the numbers of items.
    List(Histogram, String),
}

impl Cut {
    pub(super) fn is_choice(self) -> bool {
        matches!(self, Cut::Has(_) | Cut::StartsIn(_) | Cut::StartsWith(_) | Cut::HasLength(_))
    }

    /// Returns the cuts to try on `substrings`, none of which is empty.
    pub(super) fn list_candidates(substrings: &[Substring<'_>], characters: &Characters, allowed: Cuts) -> Vec<Cut> {
        let groups = Vec::from_iter(substrings.iter().map(|substring| characters.groups_in(substring.text)));
        let present = groups.iter().fold(0, |all, groups| all | groups);
        let count_containing = |set: Groups| groups.iter().filter(|&groups| groups & set != 0).count();
        let [digits, lowercase, uppercase, caseless, punctuation] =
            [Category::Digit, Category::Lowercase, Category::Uppercase, Category::Caseless, Category::Punctuation]
                .map(|category| characters.groups_of(category) & present);
        let mut separators = Vec::from_iter(iterate_groups(punctuation));
        separators.sort_by_cached_key(|&delimiter| std::cmp::Reverse(count_containing(delimiter)));
        separators.truncate(MAX_SEPARATORS);
        let mut cuts = Vec::new();
        for &delimiter in separators.iter().filter(|&&delimiter| delimiter != present) {
            let symbols = substrings.iter().flat_map(|substring| substring.text);
            cuts.extend(symbols.copied().find(|&symbol| characters.group(symbol) == delimiter).map(Cut::Between));
            if count_containing(delimiter) == substrings.len() {
                cuts.extend([Cut::AroundFirst(delimiter), Cut::AroundLast(delimiter)]);
            } else {
                cuts.extend([Cut::AfterFirst(delimiter), Cut::BeforeLast(delimiter)]);
            }
        }
        let kinds = [punctuation, digits, lowercase | uppercase | caseless, lowercase, uppercase];
        let mut sets = Vec::new();
        for set in separators.into_iter().chain(kinds).chain(kinds.map(|kind| present & !kind)) {
            if set != 0 && set != present && !sets.contains(&set) {
                sets.push(set);
                cuts.extend([Cut::BeforeFirst, Cut::AfterLast, Cut::StartsIn].map(|cut| cut(set)));
                cuts.extend([Cut::EachFrom(set), Cut::EachUpTo(set)]);
                cuts.extend((count_containing(set) < substrings.len()).then_some(Cut::Has(set)));
            }
        }
        let shared = |substring: &Substring<'_>| {
            substring.text.iter().zip(substrings[0].text).take_while(|pair| pair.0 == pair.1).count()
        };
        let head = substrings.iter().map(shared).min().unwrap_or(0);
        let shared = |substring: &Substring<'_>| {
            let pairs = substring.text[head..].iter().rev().zip(substrings[0].text.iter().rev());
            pairs.take_while(|pair| pair.0 == pair.1).count()
        };
        let tail = substrings.iter().map(shared).min().unwrap_or(0);
        cuts.push(Cut::Prefix(head));
        cuts.extend((head > 0 && tail > 0).then_some(Cut::Inside(head, tail)));
        let heads = find_offsets(substrings, characters, |text, index| text[index]);
        cuts.extend(heads.iter().copied().map(Cut::Head));
        // A part that is narrower than what lies on either side of it gains nothing from one cut.
        cuts.extend(heads.windows(2).map(|pair| Cut::Slice(pair[0], pair[1])));
        // A cut at an offset from the end needs lookahead, unless the characters on its two sides differ.
        let is_visible = |&length: &usize| {
            let (tail, groups) =
                (&substrings[0].text[substrings[0].text.len() - length..], |text| characters.groups_in(text));
            let sides = substrings.iter().map(|substring| substring.text.split_at(substring.text.len() - length));
            let [before, after] = sides.fold([0, 0], |[before, after], (left, right)| {
                [before | groups(&left[left.len().saturating_sub(1)..]), after | groups(&right[..length.min(1)])]
            });
            (allowed == Cuts::Any && before & after == 0)
                || substrings.iter().all(|substring| substring.text.ends_with(tail))
                || substrings.iter().all(|substring| substring.text.len() == substrings[0].text.len())
        };
        let tails = find_offsets(substrings, characters, |text, index| text[text.len() - 1 - index]);
        cuts.extend(tails.into_iter().filter(is_visible).map(Cut::Tail));
        let (mut initials, mut lengths) = (Histogram::default(), Histogram::default());
        for substring in substrings {
            initials.add(substring.text[0].index(), substring.rows);
            lengths.add(substring.text.len(), substring.rows);
        }
        let most_frequent =
            |entries: Vec<(u32, u32)>| entries.into_iter().max_by_key(|entry| entry.1).map(|entry| entry.0);
        let initials = Some(initials.entries()).filter(|initials| initials.len() <= MAX_INITIALS);
        cuts.extend(initials.and_then(most_frequent).map(|initial| Cut::StartsWith(Symbol::new(initial as usize))));
        cuts.extend(most_frequent(lengths.entries()).map(|length| Cut::HasLength(length as usize)));
        cuts.retain(|&cut| match cut {
            Cut::BeforeLast(_) | Cut::AfterLast(_) | Cut::AroundLast(_) => allowed == Cuts::Any,
            Cut::Head(_) | Cut::Tail(_) | Cut::Slice(..) => allowed >= Cuts::FromStart,
            _ => allowed >= Cuts::FromStart || !cut.is_choice(),
        });
        cuts
    }

    /// Returns the parts, if the cut applies to `substrings` and changes every field.
    pub(super) fn apply<'a>(self, substrings: &[Substring<'a>], characters: &Characters) -> Option<Parts<'a>> {
        let is_in = |symbol: &Symbol, set: Groups| characters.group(*symbol) & set != 0;
        let first = |text: &[Symbol], set| text.iter().position(|symbol| is_in(symbol, set));
        let last = |text: &[Symbol], set| text.iter().rposition(|symbol| is_in(symbol, set));
        match self {
            Cut::Empty => split_by_predicate(substrings, |text| text.is_empty()),
            Cut::Head(length) | Cut::Prefix(length) => split_at_offsets(substrings, |_| [length]),
            Cut::Inside(head, tail) => split_at_offsets(substrings, |text| [head, text.len() - tail]),
            Cut::Slice(start, end) => split_at_offsets(substrings, |_| [start, end]),
            Cut::Tail(length) => split_at_offsets(substrings, |text| [text.len() - length]),
            Cut::BeforeFirst(set) => split_at_offsets(substrings, |text| [first(text, set).unwrap_or(text.len())]),
            Cut::AfterFirst(set) => {
                split_at_offsets(substrings, |text| [first(text, set).map_or(0, |index| index + 1)])
            }
            Cut::BeforeLast(set) => split_at_offsets(substrings, |text| [last(text, set).unwrap_or(text.len())]),
            Cut::AfterLast(set) => split_at_offsets(substrings, |text| [last(text, set).map_or(0, |index| index + 1)]),
            Cut::AroundFirst(set) => split_at_offsets(substrings, |text| {
                first(text, set).map_or([0; 2], |position| [position, position + 1])
            }),
            Cut::AroundLast(set) => {
                split_at_offsets(substrings, |text| last(text, set).map_or([0; 2], |position| [position, position + 1]))
            }
            Cut::Has(set) => split_by_predicate(substrings, |text| first(text, set).is_some()),
            Cut::StartsIn(set) => split_by_predicate(substrings, |text| is_in(&text[0], set)),
            Cut::StartsWith(symbol) => split_by_predicate(substrings, |text| text[0] == symbol),
            Cut::HasLength(length) => split_by_predicate(substrings, |text| text.len() == length),
            Cut::Between(delimiter) => {
                let common_successor = find_common_successor(substrings, delimiter)
                    .filter(|&next| characters.category(next) == Category::Punctuation);
                let separator =
                    [delimiter].into_iter().chain(common_successor).map(|symbol| characters.character(symbol));
                split_into_items(substrings, separator.collect(), |text| {
                    let items = text.split(move |&symbol| symbol == delimiter).enumerate();
                    Some(items.map(move |(index, item)| &item[usize::from(index > 0 && common_successor.is_some())..]))
                })
            }
            Cut::EachFrom(set) => split_into_items(substrings, String::new(), |text| {
                is_in(&text[0], set).then(|| text.chunk_by(move |left, right| is_in(left, set) || !is_in(right, set)))
            }),
            Cut::EachUpTo(set) => split_into_items(substrings, String::new(), |text| {
                let items = text.chunk_by(move |left, right| !is_in(left, set) || is_in(right, set));
                is_in(&text[text.len() - 1], set).then_some(items)
            }),
        }
    }
}

/// The other symbol that follows every `delimiter`, as a space does a comma.
fn find_common_successor(substrings: &[Substring<'_>], delimiter: Symbol) -> Option<Symbol> {
    let mut successors = substrings
        .iter()
        .flat_map(|substring| substring.text.split(|&symbol| symbol == delimiter).skip(1))
        .map(<[Symbol]>::first);
    let first = successors.next()??;
    successors.all(|next| next == Some(first)).then_some(*first)
}

/// Returns the offsets at which the character range changes, while the substrings are aligned, and the aligned length.
fn find_offsets(
    substrings: &[Substring<'_>],
    characters: &Characters,
    position: impl Fn(&[Symbol], usize) -> Symbol,
) -> Vec<usize> {
    let shortest = substrings.iter().map(|substring| substring.text.len()).min().unwrap_or(0);
    let is_aligned = |&index: &usize| {
        let delimiter = |substring: &Substring<'_>| {
            Some(position(substring.text, index)).filter(|&symbol| characters.category(symbol) == Category::Punctuation)
        };
        substrings.iter().all(|substring| delimiter(substring) == delimiter(&substrings[0]))
    };
    let is_fixed = substrings.iter().all(|substring| substring.text.len() == shortest);
    let aligned_length = if is_fixed { shortest } else { (0..shortest).take_while(is_aligned).count() };
    let range = |index: usize| {
        let column = substrings.iter().map(|substring| position(substring.text, index));
        column
            .fold((position(substrings[0].text, index), position(substrings[0].text, index)), |(low, high), symbol| {
                (low.min(symbol), high.max(symbol))
            })
    };
    let ranges = Vec::from_iter((0..aligned_length).map(range));
    let is_constant = |index: usize| ranges[index].0 == ranges[index].1;
    let is_change =
        |&index: &usize| ranges[index - 1] != ranges[index] && !(is_constant(index - 1) && is_constant(index));
    (1..aligned_length).filter(is_change).take(MAX_OFFSETS).chain([aligned_length]).collect()
}

fn split_at_offsets<'a, const N: usize>(
    substrings: &[Substring<'a>],
    positions: impl Fn(&[Symbol]) -> [usize; N],
) -> Option<Parts<'a>> {
    let mut fields = Vec::from_iter((0..=N).map(|_| Vec::with_capacity(substrings.len())));
    for &Substring { text, rows } in substrings {
        let mut start = 0;
        for (field, end) in fields.iter_mut().zip(positions(text).into_iter().chain([text.len()])) {
            field.push(Substring { text: &text[start..end], rows });
            start = end;
        }
    }
    fields.retain(|field| field.iter().any(|substring| !substring.text.is_empty()));
    (fields.len() > 1).then_some(Parts { fields, join: Join::Sequence })
}

fn split_by_predicate<'a>(substrings: &[Substring<'a>], predicate: impl Fn(&[Symbol]) -> bool) -> Option<Parts<'a>> {
    let (some, others): (Vec<_>, Vec<_>) = substrings.iter().partition(|substring| predicate(substring.text));
    (!some.is_empty() && !others.is_empty()).then(|| Parts { fields: vec![some, others], join: Join::Choice })
}

fn split_into_items<'a, Items: Iterator<Item = &'a [Symbol]>>(
    substrings: &[Substring<'a>],
    separator: String,
    split: impl Fn(&'a [Symbol]) -> Option<Items>,
) -> Option<Parts<'a>> {
    let (mut items, mut counts) = (Vec::new(), Histogram::default());
    for &Substring { text, rows } in substrings {
        let before = items.len();
        items.extend(split(text)?.map(|text| Substring { text, rows }));
        counts.add(items.len() - before, rows);
    }
    // Items that each have a width of their own are the fields of a sequence.
    let item_count = items.len() / substrings.len();
    let have_equal_widths =
        |step: usize| items.iter().zip(&items[step..]).all(|(left, right)| left.text.len() == right.text.len());
    let is_sequence = counts.entries().len() == 1 && have_equal_widths(item_count) && !have_equal_widths(1);
    (items.len() > substrings.len() && !is_sequence)
        .then(|| Parts { fields: vec![items], join: Join::List(counts, separator) })
}

impl Parts<'_> {
    /// The pattern of the whole, from one for each field.
    pub(super) fn join(&self, parts: &[CostedPattern]) -> CostedPattern {
        let mut cost: Cost = parts.iter().map(|part| part.cost).sum();
        let patterns = Vec::from_iter(parts.iter().map(|part| Rc::clone(&part.pattern)));
        match &self.join {
            Join::Sequence => CostedPattern::new(Pattern::Sequence(patterns), cost),
            Join::Choice => join_alternatives(&self.fields, parts),
            Join::List(counts, separator) => {
                let mut list = counts.fit_repetition(Rc::clone(&patterns[0]), separator);
                // An expression has to write the item twice, on either side of a separator.
                let item_copies = if separator.is_empty() { 1.0 } else { 1.5 };
                cost.model_bits = item_copies * cost.model_bits + GROUP_BITS + CHARACTER_BITS * separator.len() as f64;
                list.cost = list.cost + cost;
                list
            }
        }
    }
}

/// Returns the choice among `parts`, which has one pattern for each of `fields`.
pub(super) fn join_alternatives(fields: &[Vec<Substring<'_>>], parts: &[CostedPattern]) -> CostedPattern {
    let mut cost: Cost = parts.iter().map(|part| part.cost).sum();
    let sizes = fields.iter().map(|field| count_rows(field));
    cost.model_bits += GROUP_BITS;
    cost.data_bits += sequence_bits(sizes.clone(), fields.len(), 0.5);
    // A rare alternative suggests others, whatever its own pattern allows.
    cost.misses += sizes
        .zip(parts)
        .map(|(rows, part)| (estimate_unseen_probability(rows) - part.cost.misses).max(0.0))
        .sum::<f64>();
    CostedPattern::new(Pattern::Choice(parts.iter().map(|part| Rc::clone(&part.pattern)).collect()), cost)
}
