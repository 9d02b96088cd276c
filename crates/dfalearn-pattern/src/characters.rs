//! Character groups: digits, the letters of one script and case, and each punctuation character by itself.

use std::ops::RangeInclusive;

use dfalearn_core::{Alphabet, Symbol};

/// A set of groups, with one bit for each.
pub(super) type Groups = u128;

pub(super) const DIGITS: Groups = 1;
/// For each case of ASCII, the letters that are hexadecimal digits and the other letters.
pub(super) const CASES: [[Groups; 2]; 2] = [[1 << 1, 1 << 2], [1 << 3, 1 << 4]];
const ASCII_GROUPS: [RangeInclusive<char>; 5] = ['0'..='9', 'a'..='f', 'g'..='z', 'A'..='F', 'G'..='Z'];

/// A script with cases lies within an aligned page of this many code points, and another may follow it without a gap.
const PAGE: u32 = 256;

/// The syllables of Yi follow the Han characters without a gap.
const LAST_HAN: char = '\u{9fff}';

/// The category of a character, in any script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Category {
    Digit,
    Lowercase,
    Uppercase,
    Caseless,
    Punctuation,
}

impl Category {
    fn of(character: char) -> Self {
        match character {
            _ if character.is_numeric() => Category::Digit,
            _ if !character.is_alphabetic() => Category::Punctuation,
            _ if character.is_lowercase() => Category::Lowercase,
            _ if character.is_uppercase() => Category::Uppercase,
            _ => Category::Caseless,
        }
    }
}

/// A set of characters, as sorted ranges that do not touch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Class(Vec<RangeInclusive<char>>);

impl Class {
    pub(super) fn new(ranges: impl IntoIterator<Item = RangeInclusive<char>>) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable_by_key(|range| *range.start());
        ranges.dedup_by(|next, kept| {
            let touches = *next.start() as u32 <= *kept.end() as u32 + 1;
            if touches {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            touches
        });
        Class(ranges)
    }

    pub(super) fn ranges(&self) -> &[RangeInclusive<char>] {
        &self.0
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|range| range.size_hint().0).sum()
    }

    pub(super) fn contains(&self, character: char) -> bool {
        self.0.iter().any(|range| range.contains(&character))
    }

    pub(super) fn members(&self) -> impl Iterator<Item = char> {
        self.0.iter().cloned().flatten()
    }
}

/// The characters of a sample, and their groups.
pub(super) struct Characters {
    characters: Vec<char>,
    group_of: Vec<u8>,
    /// The members of each group, seen or not.
    groups: Vec<(Category, Vec<RangeInclusive<char>>)>,
}

impl Characters {
    /// For an alphabet whose names are single characters.
    pub(super) fn new(alphabet: &Alphabet) -> Self {
        let characters = Vec::from_iter(alphabet.names().iter().filter_map(|name| name.chars().next()));
        let mut groups = Vec::from(ASCII_GROUPS.map(|range| (Category::of(*range.start()), vec![range])));
        let mut group = |&character: &char| {
            groups.iter().position(|group| group.1[0].contains(&character)).unwrap_or_else(|| {
                // The last group holds every character beyond the capacity.
                match groups.get_mut(Groups::BITS as usize - 1) {
                    Some(last) => last.1.push(character..=character),
                    None => groups.push((Category::of(character), vec![category_range(character)])),
                }
                groups.len() - 1
            }) as u8
        };
        Characters { group_of: characters.iter().map(&mut group).collect(), characters, groups }
    }

    pub(super) fn len(&self) -> usize {
        self.characters.len()
    }

    #[inline]
    pub(super) fn character(&self, symbol: Symbol) -> char {
        self.characters[symbol.index()]
    }

    /// The set of a symbol's one group.
    #[inline]
    pub(super) fn group(&self, symbol: Symbol) -> Groups {
        1 << self.group_of[symbol.index()]
    }

    pub(super) fn groups_in(&self, text: &[Symbol]) -> Groups {
        text.iter().fold(0, |groups, &symbol| groups | self.group(symbol))
    }

    #[inline]
    pub(super) fn category(&self, symbol: Symbol) -> Category {
        self.groups[usize::from(self.group_of[symbol.index()])].0
    }

    pub(super) fn groups_of(&self, category: Category) -> Groups {
        (0..).zip(&self.groups).filter(|(_, group)| group.0 == category).map(|(index, _)| 1 << index).sum()
    }

    /// All the members of these groups.
    pub(super) fn class(&self, groups: Groups) -> Class {
        Class::new(
            iterate_groups(groups).flat_map(|group| self.groups[group.trailing_zeros() as usize].1.iter().cloned()),
        )
    }
}

/// Each group of a set, as a set of its own.
pub(super) fn iterate_groups(mut groups: Groups) -> impl Iterator<Item = Groups> {
    std::iter::from_fn(move || {
        let lowest = groups.isolate_lowest_one();
        groups ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Returns the range of adjacent characters with the category of `character`. Unicode assigns consecutive code points
/// to the digits of a script, and to its letters of one case.
fn category_range(character: char) -> RangeInclusive<char> {
    let extend = |within: RangeInclusive<char>, is_same_category: &dyn Fn(&char) -> bool| {
        let first = (*within.start()..=character).rev().take_while(is_same_category).last();
        first.unwrap_or(character)
            ..=(character..=*within.end()).take_while(is_same_category).last().unwrap_or(character)
    };
    let block = |size: u32| {
        let end = |offset| char::from_u32(character as u32 / size * size + offset).unwrap_or(character);
        end(0)..=end(size - 1)
    };
    match Category::of(character) {
        Category::Punctuation => character..=character,
        category @ (Category::Digit | Category::Caseless) => {
            let side = if character <= LAST_HAN { '\0'..=LAST_HAN } else { '\u{a000}'..=char::MAX };
            extend(side, &|&other| Category::of(other) == category)
        }
        case => match extend(block(PAGE), &|&other| Category::of(other) == case) {
            // Where capital and small letters alternate, they are one group.
            row if row.size_hint().0 <= 2 => extend(block(PAGE / 2), &|other| other.is_alphabetic()),
            row => row,
        },
    }
}
