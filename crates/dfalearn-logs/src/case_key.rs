//! Finds the variable that identifies a case: the one that makes each event most predictable from the previous one.

use std::cmp::Reverse;

use regex::{CaptureLocations, Regex};
use rustc_hash::FxHashMap;

use crate::Header;
use crate::token::{Token, TokenKind, for_each_token, tokenize, write_signature};

/// The number of leading lines on which candidates are scored.
const SAMPLE_SIZE: usize = 10_000;

/// The number of most frequent patterns that are scored.
const MAX_CANDIDATES: usize = 24;

/// The number of leading fields that may be a key, such as a process, a thread or a client.
const MAX_KEY_FIELDS: usize = 8;

/// A value that has more events than this, and lasts for most of the sample, identifies a worker or a host.
const MAX_LONG_LIVED_EVENTS: usize = 40;

const UUID_PATTERN: &str = r"(?:^|[^0-9A-Za-z-])([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})";
const ADDRESS_PATTERN: &str = r"([0-9]+\.[0-9]+\.[0-9]+\.[0-9]+)";
const PROCESS_PATTERN: &str = r"\[([0-9]+)\]";

/// A regular expression that extracts the case from a line.
#[derive(Clone, Debug)]
pub struct CaseKey {
    regex: Regex,
    locations: CaptureLocations,
}

impl CaseKey {
    /// Compiles `pattern`.
    ///
    /// # Errors
    /// Fails if `pattern` is invalid or too large.
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        Regex::new(pattern).map(|regex| CaseKey { locations: regex.capture_locations(), regex })
    }

    /// Returns the regular expression.
    pub fn pattern(&self) -> &str {
        self.regex.as_str()
    }

    /// Returns the first group that took part in the first match in `line`, or the whole match if there is no group.
    pub fn extract_case<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        self.regex.captures_read(&mut self.locations, line)?;
        let mut groups = usize::from(self.locations.len() > 1)..self.locations.len();
        groups
            .find_map(|group| self.locations.get(group))
            .map(|(start, end)| &line[start..end])
            .filter(|case| !case.is_empty())
    }
}

/// A possible case key, with its statistics on the sample.
#[derive(Clone, Debug)]
pub struct CaseKeyCandidate {
    /// The key.
    pub key: CaseKey,
    /// The number of distinct values.
    pub case_count: usize,
    /// The fraction of all events that have a value.
    pub coverage: f64,
    /// The bits that are saved by coding each event given the previous one of its case, rather than by its frequency.
    pub gain_bits: f64,
    /// Whether the key is good enough to use without confirmation.
    pub is_evident: bool,
}

/// Returns the possible case keys of a log that starts with `lines`, best first.
pub fn rank_case_keys(lines: &[&str], header: &Header) -> Vec<CaseKeyCandidate> {
    let (mut symbols, mut tokens, mut signature) = (FxHashMap::default(), Vec::new(), String::new());
    let encode_line = |&line| {
        let (_, message) = header.split_line(line)?;
        tokenize(message, &mut tokens);
        write_signature(message, &tokens, &mut signature);
        let next_symbol = symbols.len() + 1;
        Some((line, *symbols.entry(signature.clone()).or_insert(next_symbol)))
    };
    let events = Vec::from_iter(lines.iter().filter_map(encode_line).take(SAMPLE_SIZE));
    let mut counts = FxHashMap::<String, usize>::default();
    for line in crate::subsample(&Vec::from_iter(events.iter().map(|event| event.0)), SAMPLE_SIZE / 10) {
        let mut patterns = list_patterns(line, header);
        patterns.sort_unstable();
        patterns.dedup();
        patterns.into_iter().for_each(|pattern| *counts.entry(pattern).or_default() += 1);
    }
    let mut patterns = Vec::from_iter(counts);
    // Among equivalent patterns, prefer a short one, and one that does not depend on the position in the line.
    patterns.sort_by_cached_key(|(pattern, count)| {
        (Reverse(*count), pattern.starts_with('^'), pattern.len(), pattern.clone())
    });
    let keys = patterns.iter().take(MAX_CANDIDATES).filter_map(|(pattern, _)| CaseKey::new(pattern).ok());
    let mut candidates = Vec::from_iter(keys.filter_map(|key| score_key(key, &events)));
    candidates.sort_by_key(|candidate| Reverse((candidate.is_evident, candidate.gain_bits.round() as i64)));
    candidates.dedup_by_key(|candidate| (candidate.case_count, candidate.gain_bits.round() as i64));
    candidates
}

/// Returns patterns for the variables of `line`: by their shape, their prefix, the word before them or their field.
fn list_patterns(line: &str, header: &Header) -> Vec<String> {
    let time = header.time.as_ref().and_then(|field| Some((field.index, field.parse(line)?.1)));
    let (mut patterns, mut previous) = (Vec::new(), None::<Token>);
    for_each_token(line, |token| {
        let (before, value) = (&line[..token.range.start], &line[token.range.clone()]);
        let label = previous.replace(token.clone()).filter(|previous| previous.kind == TokenKind::Word);
        if token.kind == TokenKind::Word || value.contains('/') || time.is_some_and(|time| token.range.start < time.1) {
            return;
        }
        if value.len() == 36 && value.matches('-').count() == 4 {
            patterns.push(UUID_PATTERN.to_owned());
        } else if value.parse::<std::net::Ipv4Addr>().is_ok() {
            patterns.push(ADDRESS_PATTERN.to_owned());
        } else if before.ends_with('[') && value.parse::<u64>().is_ok() {
            patterns.push(PROCESS_PATTERN.to_owned());
        }
        let prefix_length = value.bytes().take_while(u8::is_ascii_alphabetic).count();
        if prefix_length > 1 && value[prefix_length..].starts_with(['_', '-']) {
            patterns.push(format!("({}[0-9A-Za-z_-]+)", &value[..=prefix_length]));
        }
        if let Some(label) = label.map(|label| &before[label.range.start..]).filter(|label| label.len() < 40) {
            let value_pattern =
                if label.contains('=') { "[0-9A-Za-z_.@-]+" } else { "[A-Za-z_-]*[0-9][0-9A-Za-z_.-]*" };
            patterns.push(format!("{}({value_pattern})", regex::escape(label)));
        }
    });
    let mut end = 0;
    let fields = line.split_inclusive([' ', '\t', '|']).filter_map(|field| {
        end += field.len();
        (field.len() > 1).then_some((field, end - field.len()))
    });
    for (index, (field, start)) in fields.take(MAX_KEY_FIELDS).enumerate() {
        let is_time = time.is_some_and(|(time_index, time_end)| index >= time_index && start < time_end);
        let is_date = matches!(field.as_bytes(), [_, _, _, _, b'-' | b'.' | b'/', _, _, b'-' | b'.' | b'/', _, _, _]);
        if !is_time && !is_date && field.bytes().any(|byte| byte.is_ascii_digit()) && !field.contains(':') {
            patterns.push(format!(r"^(?:[^ \t|]+[ \t|]+){{{index}}}([^ \t|]*[0-9][^ \t|]*)"));
        }
    }
    patterns
}

/// The occurrences of each symbol, and of each pair of consecutive symbols.
type NgramCounts = (FxHashMap<usize, f64>, FxHashMap<(usize, usize), f64>);

/// Counts the symbols of `traces`, which are indices into `events`. The symbol 0 marks the start and the end of a trace.
fn count_ngrams<'a>(traces: impl Iterator<Item = &'a Vec<usize>>, events: &[(&str, usize)]) -> NgramCounts {
    let (mut unigrams, mut bigrams) = NgramCounts::default();
    for trace in traces {
        let symbols = trace.iter().map(|&index| events[index].1);
        for (previous, symbol) in [0].into_iter().chain(symbols.clone()).zip(symbols.chain([0])) {
            *unigrams.entry(symbol).or_default() += 1.0;
            *bigrams.entry((previous, symbol)).or_default() += 1.0;
        }
    }
    (unigrams, bigrams)
}

/// Scores `key` on `events`, which are lines with their nonzero symbols. Returns `None` if it has fewer than two values.
fn score_key(mut key: CaseKey, events: &[(&str, usize)]) -> Option<CaseKeyCandidate> {
    let mut traces = FxHashMap::<&str, Vec<usize>>::default();
    for (index, &(line, _)) in events.iter().enumerate() {
        key.extract_case(line).into_iter().for_each(|case| traces.entry(case).or_default().push(index));
    }
    let get_symbol = |&index: &usize| events[index].1;
    let (unigrams, bigrams) = count_ngrams(traces.values(), events);
    let lengths = traces.values().map(Vec::len);
    let (event_count, max_length) = (lengths.clone().sum::<usize>(), lengths.max().filter(|_| traces.len() > 1)?);
    let count_bits = |count: f64, total: f64| count * (total / count).log2();
    let event_counts = unigrams.iter().filter(|entry| *entry.0 != 0);
    let unigram_bits: f64 = event_counts.map(|(_, &count)| count_bits(count, event_count as f64)).sum();
    let bigram_bits: f64 = bigrams.iter().map(|((previous, _), &count)| count_bits(count, unigrams[previous])).sum();
    let (gain_bits, coverage) = (unigram_bits - bigram_bits, event_count as f64 / events.len() as f64);
    let is_case = |trace: &&Vec<usize>| {
        let is_long_lived =
            trace.len() > MAX_LONG_LIVED_EVENTS && (trace[trace.len() - 1] - trace[0]) * 2 > events.len();
        !is_long_lived && trace.iter().any(|index| get_symbol(index) != get_symbol(&trace[0]))
    };
    // A host also has long runs of predictable events, but they differ from those of other hosts. So each trace is coded
    // with the counts of the other traces, and with one pseudocount that is distributed as the unigrams are.
    let count_held_out_bits = |trace: &Vec<usize>| {
        let (own_unigrams, own_bigrams) = count_ngrams([trace].into_iter(), events);
        let bits = own_bigrams.iter().map(|(bigram @ (previous, symbol), count)| {
            let pseudocount = unigrams[symbol] / (event_count + traces.len()) as f64;
            count
                * ((unigrams[previous] - own_unigrams[previous] + 1.0) / (bigrams[bigram] - count + pseudocount)).log2()
        });
        bits.sum::<f64>()
    };
    let is_evident = traces.values().map(count_held_out_bits).sum::<f64>() < 0.75 * unigram_bits
        && traces.values().filter(is_case).map(Vec::len).sum::<usize>() * 2 >= events.len()
        && traces.len() > 2
        && max_length * 2 <= event_count;
    Some(CaseKeyCandidate { case_count: traces.len(), coverage, gain_bits, is_evident, key })
}
