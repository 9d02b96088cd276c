//! Leaf patterns, which match whole substrings: a run of one class, a range of numbers, or a list of keywords.

use std::f64::consts::LOG2_E;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bounds::{Extremes, HARD_LIMIT_ROWS, Histogram, fit_bounds};
use super::characters::{CASES, Category, Characters, Class, DIGITS, Groups, iterate_groups};
use super::cost::{
    CHARACTER_BITS, Cost, CostWeights, CostedPattern, GROUP_BITS, RANGE_BITS, Substring, count_rows,
    estimate_unseen_probability,
};
use super::syntax::{Bounds, Pattern, UNBOUNDED};
use crate::log2::{log2_rising, sequence_bits};
use dfalearn_core::Symbol;

/// This many letters, all at most `f`, indicate hexadecimal digits.
const HEXADECIMAL_LETTERS: u32 = 6;

/// A class may leave out members of a group only if its rarest has this fraction of the mean count. Where counts are
/// more uneven, as in words of a language, those not seen are only rare.
const MIN_RELATIVE_COUNT: f64 = 0.3;

/// It may have this many ranges, or two for each character of a substring. More only list a few words by their letters.
const MAX_RANGES: usize = 4;

/// Fewer substrings than this are not taken for free text.
const FREE_TEXT_ROWS: u32 = 10;

/// This many distinct numbers that fill half their range would have repeated, had they been random.
const MIN_SERIAL_NUMBERS: usize = 20;

/// The maximum number of digits of a number that gets bounds of its own.
pub(super) const NUMBER_DIGITS: usize = 4;

/// The characters and lengths of some substrings, none of them empty.
struct FieldStatistics {
    /// The symbols that occur, and how often.
    symbols: Vec<(Symbol, u32)>,
    groups: Groups,
    lengths: Histogram,
    rows: u32,
    total: u32,
}

/// Finds the best leaf pattern of a field.
pub(super) struct LeafFitter<'a> {
    characters: &'a Characters,
    weights: CostWeights,
    /// Zero for each symbol, between calls.
    counts: Vec<u32>,
}

impl<'a> LeafFitter<'a> {
    pub(super) fn new(characters: &'a Characters, weights: CostWeights) -> Self {
        LeafFitter { characters, weights, counts: vec![0; characters.len()] }
    }

    /// For at least one substring, none of them empty.
    pub(super) fn fit_leaf(&mut self, substrings: &[Substring<'_>]) -> CostedPattern {
        if substrings.iter().all(|substring| substring.text == substrings[0].text) {
            return self.fit_keyword(substrings[0].text, count_rows(substrings));
        }
        let statistics = self.compute_statistics(substrings);
        let whole = self.weights.select_cheaper(
            self.fit_run(&statistics, self.make_full_class(&statistics)),
            self.fit_number(substrings, &statistics),
        );
        let runs = [self.fit_seen_class(&statistics), self.fit_printable_class(&statistics)]
            .map(|class| Some(self.fit_run(&statistics, class?)));
        runs.into_iter()
            .chain([self.fit_keywords(substrings)])
            .fold(whole, |best, other| self.weights.select_cheaper(best, other))
    }

    /// Returns the atoms that match all `substrings`, none of them empty, with their data bits and misses. Those
    /// that are stricter than the substrings justify are included, since negative words may require them.
    pub(super) fn list_atoms(&mut self, substrings: &[Substring<'_>]) -> Vec<CostedPattern> {
        let statistics = self.compute_statistics(substrings);
        let (entries, seen) = (statistics.lengths.entries(), self.make_seen_only_class(&statistics));
        let mut atoms = Vec::new();
        if substrings.iter().all(|substring| substring.text == substrings[0].text) {
            let mut literal = self.fit_keyword(substrings[0].text, statistics.rows);
            // A constant separator is expected, so it is no coincidence that a few rows share it.
            if statistics.groups & !self.characters.groups_of(Category::Punctuation) == 0 {
                literal.cost.misses /= 4.0;
                return vec![literal];
            }
            atoms.push(literal);
        }
        let (fitted, bound_misses) = fit_bounds(&entries);
        let edge_misses =
            [entries[0].1, entries[entries.len() - 1].1].map(|rows| estimate_unseen_probability(rows) / 2.0);
        let mut bounds = vec![(fitted.allowed, 0.0, bound_misses)];
        let span = fitted.seen[1] - fitted.seen[0] + 1;
        let [minimum, maximum] = fitted.allowed;
        let looser =
            [[minimum, maximum.saturating_add(1)], [minimum.max(2) - 1, maximum], [minimum, UNBOUNDED], [1, UNBOUNDED]];
        for allowed in looser {
            // Each row pays for the lengths that are allowed in vain. No upper bound counts as two of them.
            let step_count = minimum - allowed[0] + (allowed[1] - maximum).min(2);
            let bits = f64::from(statistics.rows) * (f64::from(step_count) / f64::from(span)).ln_1p() * LOG2_E;
            if bounds.iter().all(|known| known.0 != allowed) {
                bounds.push((allowed, bits, if allowed == [1, UNBOUNDED] { 0.0 } else { bound_misses }));
            }
        }
        // Lengths between frequent ones that never occur are allowed in vain.
        let has_frequent_lengths = entries.iter().all(|entry| entry.1 >= HARD_LIMIT_ROWS);
        let unused_ratio = if has_frequent_lengths { f64::from(span) / entries.len() as f64 } else { 1.0 };
        let length_bits = statistics.lengths.count_bits() + f64::from(statistics.rows) * unused_ratio.log2();
        let narrower = [[fitted.seen[0], fitted.allowed[1]], [fitted.allowed[0], fitted.seen[1]], fitted.seen];
        for allowed in narrower {
            let misses = (0..2).filter(|&side| allowed[side] != fitted.allowed[side]).map(|side| edge_misses[side]);
            if bounds.iter().all(|known| known.0 != allowed) {
                bounds.push((allowed, 0.0, bound_misses + misses.sum::<f64>()));
            }
        }
        for (class, size, class_misses) in self.list_classes(&statistics, &seen) {
            let item = Rc::new(Pattern::Class { allowed: class, seen: seen.clone() });
            let data_bits = f64::from(statistics.total) * (size as f64).log2() + length_bits;
            for &(allowed, bound_bits, misses) in &bounds {
                let copies = Bounds { allowed, ..fitted };
                let cost = Cost { data_bits: data_bits + bound_bits, misses: class_misses + misses, ..Cost::default() };
                atoms.push(CostedPattern::new(
                    Pattern::Repeat { item: item.clone(), separator: String::new(), copies },
                    cost,
                ));
            }
        }
        // A range of numbers saves no bits here, so only a negative word can select it.
        if let Some(Pattern::Number { bounds, width }) =
            self.fit_number(substrings, &statistics).map(|number| number.pattern).as_deref()
        {
            let data_bits = f64::from(statistics.total) * 10f64.log2() + length_bits;
            let width = if span == 1 { fitted.seen[0] } else { *width };
            let ([low, high], highest) = (bounds.seen, 10u32.pow(fitted.seen[1]) - 1);
            for allowed in [0, low.min(1), low].into_iter().flat_map(|low| [[low, highest], [low, high]]).skip(1) {
                // A new number is beyond an extreme of the others with a probability of one in their number.
                let misses = bound_misses + f64::from(u8::from(allowed[0] > 1) + u8::from(allowed[1] < highest)) / 2.0;
                let pattern = Pattern::Number { bounds: Bounds { allowed, ..*bounds }, width };
                atoms.push(CostedPattern::new(pattern, Cost { data_bits, misses, ..Cost::default() }));
            }
        }
        atoms
    }

    /// Returns the classes of an atom, each with the size by which it is scored and its expected misses: whole groups,
    /// then only the `seen` letters, then only the `seen` characters. Leaving out digits saves no bits, since a range
    /// of numbers is not a class.
    fn list_classes(&self, statistics: &FieldStatistics, seen: &Class) -> Vec<(Class, usize, f64)> {
        let (full, full_misses) = self.make_full_class(statistics);
        let seen_misses = |excluded: Groups| {
            let symbols = statistics.symbols.iter().filter(|item| self.characters.group(item.0) & excluded == 0);
            symbols.map(|item| estimate_unseen_probability(item.1)).sum::<f64>()
        };
        let digits = self.characters.class(statistics.groups & DIGITS);
        let listed = Class::new(seen.ranges().iter().chain(digits.ranges()).cloned());
        let mut classes = vec![
            (full.clone(), full.len(), full_misses),
            (listed.clone(), listed.len(), full_misses.max(seen_misses(DIGITS))),
            (seen.clone(), listed.len(), full_misses.max(seen_misses(0))),
        ];
        classes.dedup_by(|next, kept| next.0 == kept.0);
        // Wider classes lose to these unless the sample is small, and are then plausible alternatives.
        let [lowercase, uppercase] = CASES.map(|[hexadecimal, rest]| hexadecimal | rest);
        if statistics.groups & (lowercase | uppercase | DIGITS) != 0 {
            for groups in [DIGITS, lowercase, uppercase] {
                let wider = Class::new(full.ranges().iter().chain(self.characters.class(groups).ranges()).cloned());
                classes.extend((wider != full).then(|| (wider.clone(), wider.len(), full_misses)));
            }
        }
        classes
    }

    /// Returns the pattern of serial numbers, which fill their range and never repeat. Only their width is bounded.
    pub(super) fn fit_serial_numbers(&self, substrings: &[Substring<'_>]) -> Option<CostedPattern> {
        let value = |substring: &Substring<'_>| {
            let mut digits = substring.text.iter().map(|&symbol| self.characters.character(symbol).to_digit(10));
            let push = |number: u64, digit: Option<u32>| number.checked_mul(10)?.checked_add(digit?.into());
            digits.try_fold(0, push).filter(|_| substring.rows == 1 && !substring.text.is_empty())
        };
        let mut numbers =
            substrings.iter().map(value).collect::<Option<Vec<u64>>>().filter(|all| all.len() >= MIN_SERIAL_NUMBERS)?;
        let (minimum, maximum) = (*numbers.iter().min()?, *numbers.iter().max()?);
        (maximum - minimum < 2 * numbers.len() as u64).then(|| numbers.sort_unstable())?;
        let width = substrings[0].text.len() as u32;
        let is_padded = substrings.iter().all(|substring| substring.text.len() == substrings[0].text.len());
        let allowed = if is_padded { [width; 2] } else { [1, UNBOUNDED] };
        let digit = Pattern::Class { allowed: self.characters.class(DIGITS), seen: self.characters.class(DIGITS) };
        let copies = Bounds { allowed, seen: allowed };
        let data_bits = numbers.len() as f64 * (numbers.len() as f64).log2();
        let cost = Cost { model_bits: 2.0 * RANGE_BITS, data_bits, ..Cost::default() };
        let pattern = Pattern::Repeat { item: Rc::new(digit), separator: String::new(), copies };
        numbers.is_sorted_by(|left, right| left < right).then(|| CostedPattern::new(pattern, cost))
    }

    /// Returns the bits of `substrings` under a code that learns which characters are frequent, and which substrings
    /// recur.
    pub(super) fn count_adaptive_bits(&mut self, substrings: &[Substring<'_>]) -> f64 {
        let mut literal_bits = |substrings: &[Substring<'_>]| {
            let statistics = self.compute_statistics(substrings);
            let counts = statistics.symbols.iter().map(|symbol| symbol.1);
            statistics.lengths.count_bits() + sequence_bits(counts, self.make_full_class(&statistics).0.len(), 0.5)
        };
        let mut recurrences = FxHashMap::<&[Symbol], u32>::default();
        substrings.iter().for_each(|substring| *recurrences.entry(substring.text).or_default() += substring.rows);
        // The Chinese restaurant process: a new substring is encoded by its characters, and a repeat by its index.
        let distinct = Vec::from_iter(recurrences.keys().map(|&text| Substring { text, rows: 1 }));
        let concentration = distinct.len() as f64;
        let index_bits: f64 = recurrences.values().map(|&rows| log2_rising(1.0, rows - 1) + concentration.log2()).sum();
        literal_bits(substrings)
            .min(literal_bits(&distinct) + log2_rising(concentration, count_rows(substrings)) - index_bits)
    }

    fn compute_statistics(&mut self, substrings: &[Substring<'_>]) -> FieldStatistics {
        let (mut seen, mut lengths) = (Vec::new(), Histogram::default());
        for substring in substrings {
            lengths.add(substring.text.len(), substring.rows);
            for &symbol in substring.text {
                let count = &mut self.counts[symbol.index()];
                if *count == 0 {
                    seen.push(symbol);
                }
                *count += substring.rows;
            }
        }
        let symbols = Vec::from_iter(seen.iter().map(|&item| (item, std::mem::take(&mut self.counts[item.index()]))));
        let total = symbols.iter().map(|symbol| symbol.1).sum();
        FieldStatistics {
            symbols,
            groups: self.characters.groups_in(&seen),
            lengths,
            rows: count_rows(substrings),
            total,
        }
    }

    fn count_characters(&self, statistics: &FieldStatistics, groups: Groups) -> u32 {
        statistics
            .symbols
            .iter()
            .filter(|symbol| self.characters.group(symbol.0) & groups != 0)
            .map(|symbol| symbol.1)
            .sum()
    }

    fn make_seen_only_class(&self, statistics: &FieldStatistics) -> Class {
        Class::new(statistics.symbols.iter().map(|symbol| self.characters.character(symbol.0)).map(|item| item..=item))
    }

    /// Returns the class of all members of each observed group, and its expected misses.
    fn make_full_class(&self, statistics: &FieldStatistics) -> (Class, f64) {
        let (mut groups, mut misses) = (statistics.groups, 0.0);
        let mut others = groups;
        for [hexadecimal, rest] in CASES {
            others &= !(hexadecimal | rest);
            let letters = self.count_characters(statistics, hexadecimal | rest);
            if letters > 0 {
                misses += estimate_unseen_probability(letters);
                groups |= if groups & rest == 0 && letters >= HEXADECIMAL_LETTERS { 0 } else { hexadecimal | rest };
            }
        }
        misses += iterate_groups(others)
            .map(|group| estimate_unseen_probability(self.count_characters(statistics, group)))
            .sum::<f64>();
        (self.characters.class(groups), misses)
    }

    /// Returns the class of the observed characters, and its expected misses, if that class is plausible.
    fn fit_seen_class(&self, statistics: &FieldStatistics) -> Option<(Class, f64)> {
        let is_punctuation = |symbol: Symbol| self.characters.category(symbol) == Category::Punctuation;
        let counts = Vec::from_iter(
            statistics.symbols.iter().filter(|item| !is_punctuation(item.0)).map(|item| f64::from(item.1)),
        );
        let minimum = MIN_RELATIVE_COUNT * counts.iter().sum::<f64>() / counts.len() as f64;
        let class = self.make_seen_only_class(statistics);
        let is_even = counts.len() <= MAX_RANGES || counts.iter().all(|&count| count >= minimum);
        // Digits with gaps between them are most likely the last of a range of numbers.
        let has_gaps = statistics.groups == DIGITS && class.ranges().len() > 1 && counts.len() > 2;
        (is_even
            && !has_gaps
            && class.ranges().len() <= MAX_RANGES.max(2 * (statistics.total / statistics.rows) as usize))
        .then(|| (class, statistics.symbols.iter().map(|symbol| estimate_unseen_probability(symbol.1)).sum()))
    }

    /// Returns the class of printable characters, and its expected misses, if the field is free text.
    fn fit_printable_class(&self, statistics: &FieldStatistics) -> Option<(Class, f64)> {
        if statistics.rows < FREE_TEXT_ROWS
            || iterate_groups(statistics.groups & self.characters.groups_of(Category::Punctuation)).count() < 2
        {
            return None;
        }
        let non_ascii =
            statistics.symbols.iter().filter(|symbol| !matches!(self.characters.character(symbol.0), ' '..='~'));
        let non_ascii = non_ascii.fold(0, |groups, symbol| groups | self.characters.group(symbol.0));
        let class =
            Class::new(self.characters.class(non_ascii).ranges().iter().cloned().chain(std::iter::once(' '..='~')));
        Some((
            class,
            iterate_groups(non_ascii)
                .map(|group| estimate_unseen_probability(self.count_characters(statistics, group)))
                .sum(),
        ))
    }

    fn fit_run(&self, statistics: &FieldStatistics, (allowed, misses): (Class, f64)) -> CostedPattern {
        let range_bits = |is_single| if is_single { CHARACTER_BITS } else { RANGE_BITS };
        let model_bits = allowed.ranges().iter().map(|range| range_bits(range.start() == range.end())).sum::<f64>();
        let data_bits = f64::from(statistics.total) * (allowed.len() as f64).log2();
        let mut run = statistics
            .lengths
            .fit_repetition(Rc::new(Pattern::Class { allowed, seen: self.make_seen_only_class(statistics) }), "");
        run.cost = run.cost + Cost { model_bits: model_bits + CHARACTER_BITS, data_bits, skew_bits: 0.0, misses };
        run
    }

    /// For numbers of one width, or with no zeros before them.
    fn fit_number(&self, substrings: &[Substring<'_>], statistics: &FieldStatistics) -> Option<CostedPattern> {
        let lengths = statistics.lengths.entries();
        let (shortest, longest) = (lengths[0].0, lengths[lengths.len() - 1].0);
        if statistics.groups != DIGITS || !(2..=NUMBER_DIGITS).contains(&(longest as usize)) {
            return None;
        }
        let digit = |symbol: &Symbol| self.characters.character(*symbol) as u32 - '0' as u32;
        let is_padded = substrings.iter().any(|substring| substring.text.len() > 1 && digit(&substring.text[0]) == 0);
        if is_padded && shortest < longest {
            return None;
        }
        let mut numbers = Histogram::default();
        for substring in substrings {
            numbers
                .add(substring.text.iter().fold(0, |number, item| 10 * number + digit(item)) as usize, substring.rows);
        }
        let Extremes { seen, margins, misses } = Extremes::of(&numbers.entries());
        // A bound that is a guess is a round number.
        let unit = |margin: u32| if margin == 0 { 1 } else { 10u32.pow((3 * margin).ilog10().max(1)) };
        let minimum = seen[0].saturating_sub(margins[0]) / unit(margins[0]) * unit(margins[0]);
        let maximum = ((seen[1] + margins[1]) / unit(margins[1]) + 1) * unit(margins[1]) - 1;
        let by_length = Extremes::of(&lengths);
        let first_of = |length: u32| if is_padded || length == 1 { 0 } else { 10u32.pow(length - 1) };
        let minimum = if by_length.margins[0] == 0 { minimum.max(first_of(shortest)) } else { minimum };
        let maximum = if by_length.margins[1] == 0 { maximum.min(10u32.pow(longest) - 1) } else { maximum };
        let of_length = |length: u32| maximum.min(10u32.pow(length) - 1) + 1 - minimum.max(first_of(length));
        let digit_bits = lengths.iter().map(|&(length, rows)| f64::from(rows) * f64::from(of_length(length)).log2());
        // Each digit of a bound that is not round, and each length, is another choice in the expression.
        let count_significant_digits = |bound: u32| bound.to_string().trim_end_matches('0').len().saturating_sub(1);
        let choices = count_significant_digits(minimum)
            + count_significant_digits(maximum + 1)
            + usize::from(minimum == 0 && !is_padded);
        let model_bits = 3.0 * RANGE_BITS + (GROUP_BITS + 2.0 * RANGE_BITS) * choices as f64;
        let data_bits = statistics.lengths.count_bits() + digit_bits.sum::<f64>();
        let (bounds, width) = (Bounds { allowed: [minimum, maximum], seen }, if is_padded { longest } else { 0 });
        Some(CostedPattern::new(
            Pattern::Number { bounds, width },
            Cost { model_bits, data_bits, skew_bits: 0.0, misses },
        ))
    }

    fn fit_keyword(&self, text: &[Symbol], rows: u32) -> CostedPattern {
        let model_bits = CHARACTER_BITS * text.len() as f64;
        let text = text.iter().map(|&symbol| self.characters.character(symbol)).collect();
        CostedPattern::new(
            Pattern::Text(text),
            Cost { model_bits, misses: estimate_unseen_probability(rows), ..Cost::default() },
        )
    }

    fn fit_keywords(&self, substrings: &[Substring<'_>]) -> Option<CostedPattern> {
        let (mut words, mut character_count) = (Vec::<Substring<'_>>::new(), 0);
        for substring in substrings {
            match words.iter_mut().find(|word| word.text == substring.text) {
                Some(word) => word.rows += substring.rows,
                None => {
                    character_count += substring.text.len() + 1;
                    words.push((character_count <= self.weights.keyword_characters).then_some(*substring)?);
                }
            }
        }
        let words = Vec::from_iter(words.iter().map(|word| self.fit_keyword(word.text, word.rows)));
        let mut cost: Cost = words.iter().map(|word| word.cost).sum();
        cost.model_bits += GROUP_BITS + CHARACTER_BITS * words.len() as f64;
        cost.data_bits = f64::from(count_rows(substrings)) * (words.len() as f64).log2();
        Some(CostedPattern::new(Pattern::Choice(words.into_iter().map(|word| word.pattern).collect()), cost))
    }
}
