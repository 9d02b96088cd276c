//! Finds the words that are variables, such as user names, by comparing messages that differ in one token.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::matcher::{Matcher, is_wildcard};
use crate::token::{NAME, Token, TokenKind, VARIABLE, format_template, tokenize, write_signature};
use crate::{CaseKey, Header, MAX_SIGNATURES};

/// The number of words at one position that make it a variable, unless they look like names of events.
const MIN_VALUES: usize = 3;

/// The number of words at one position that make it a variable in any case.
const MANY_VALUES: usize = 16;

/// Each round generalizes at most one more position of a template.
const MAX_ROUNDS: usize = 8;

/// Messages that have the same template.
struct Cluster<'a> {
    example: &'a str,
    tokens: Vec<Token>,
    /// The cases in which the messages occur.
    cases: FxHashSet<&'a str>,
}

impl<'a> Cluster<'a> {
    fn get_token(&self, index: usize) -> &'a str {
        match self.tokens[index].kind {
            TokenKind::Word => &self.example[self.tokens[index].range.clone()],
            TokenKind::Variable => VARIABLE,
            TokenKind::Name => NAME,
        }
    }

    /// Returns the tokens before and after `index`, if the first is a word. The end of the message counts as a wildcard.
    fn get_context(&self, index: usize) -> Option<[&'a str; 2]> {
        let label = Some(self.get_token(index.checked_sub(1)?)).filter(|label| !is_wildcard(label))?;
        Some([label, if index + 1 < self.tokens.len() { self.get_token(index + 1) } else { VARIABLE }])
    }

    fn count_tokens(&self, kind: TokenKind) -> usize {
        self.tokens.iter().filter(|token| token.kind == kind).count()
    }
}

/// Returns the templates of the messages in `lines`.
///
/// A template is a message with `<*>` for adjacent variables, and `<name>` for a word that varies.
pub fn mine_templates(lines: &[&str], header: &Header, mut case_key: Option<&mut CaseKey>) -> Vec<String> {
    let messages = lines.iter().filter_map(|line| {
        Some((header.split_line(line)?.1, case_key.as_mut().and_then(|key| key.extract_case(line))))
    });
    mine_message_templates(&Vec::from_iter(messages))
}

/// As [`mine_templates`], for `messages` that have no header, each with its case.
pub fn mine_message_templates(messages: &[(&str, Option<&str>)]) -> Vec<String> {
    let (mut clusters, mut indices) = (Vec::new(), FxHashMap::default());
    let (mut tokens, mut signature) = (Vec::new(), String::new());
    for &(example, case) in messages {
        tokenize(example, &mut tokens);
        write_signature(example, &tokens, &mut signature);
        if !indices.contains_key(&signature) && clusters.len() < MAX_SIGNATURES {
            indices.insert(signature.clone(), clusters.len());
            clusters.push(Cluster { example, tokens: tokens.clone(), cases: FxHashSet::default() });
        }
        if let Some(&index) = indices.get(&signature) {
            clusters[index].cases.extend(case);
        }
    }
    let mut known_values = KnownValues::default();
    for _ in 0..MAX_ROUNDS {
        if !merge_clusters(&mut clusters, &mut known_values) {
            break;
        }
    }
    // A template that a more general one covers is redundant.
    clusters.sort_by_key(|cluster| Reverse(cluster.count_tokens(TokenKind::Name)));
    let (mut matcher, mut templates) = (Matcher::default(), Vec::new());
    for cluster in clusters {
        write_signature(cluster.example, &cluster.tokens, &mut signature);
        if matcher.get_exact(&signature).or_else(|| matcher.find_general(&signature)).is_none() {
            matcher.insert_template(&signature, templates.len());
            templates.push(format_template(cluster.example, &cluster.tokens));
        }
    }
    templates
}

/// The words that have been replaced by [`NAME`].
#[derive(Default)]
struct KnownValues<'a> {
    words: FxHashSet<&'a str>,
    /// The tokens that preceded them.
    labels: FxHashSet<&'a str>,
    /// The tokens that preceded and followed them.
    contexts: FxHashSet<[&'a str; 2]>,
}

impl<'a> KnownValues<'a> {
    fn insert_word(&mut self, cluster: &Cluster<'a>, position: usize) {
        self.words.insert(cluster.get_token(position));
        if let Some(context @ [label, next]) = cluster.get_context(position) {
            self.labels.insert(label);
            self.contexts.extend((!is_wildcard(next)).then_some(context));
        }
    }

    /// Returns true if other templates show that the word at `position` of `cluster` is a variable.
    fn contains_word(&self, cluster: &Cluster<'a>, position: usize) -> bool {
        cluster.get_context(position).is_some_and(|context @ [label, _]| {
            self.contexts.contains(&context)
                || self.labels.contains(label) && self.words.contains(cluster.get_token(position))
        })
    }
}

/// Merges each group of `clusters` that differ only in one variable. Returns true if any cluster changed.
fn merge_clusters<'a>(clusters: &mut Vec<Cluster<'a>>, known_values: &mut KnownValues<'a>) -> bool {
    let (mut is_changed, mut is_removed) = (vec![false; clusters.len()], vec![false; clusters.len()]);
    for (position, mut members) in group_clusters(clusters) {
        members.retain(|&member| !is_changed[member]);
        if !is_variable_position(
            &Vec::from_iter(members.iter().map(|&member| &clusters[member])),
            position,
            known_values,
        ) {
            continue;
        }
        let mut cases = FxHashSet::default();
        for &member in &members {
            if clusters[member].tokens[position].kind == TokenKind::Word {
                known_values.insert_word(&clusters[member], position);
            }
            cases.extend(clusters[member].cases.drain());
            (is_changed[member], is_removed[member]) = (true, member != members[0]);
        }
        clusters[members[0]].tokens[position].kind = TokenKind::Name;
        clusters[members[0]].cases = cases;
    }
    let mut is_removed = is_removed.into_iter();
    clusters.retain(|_| is_removed.next() == Some(false));
    is_changed.contains(&true)
}

/// Returns each position with the indices of clusters that are equal at all other positions, largest group first.
fn group_clusters(clusters: &[Cluster<'_>]) -> Vec<(usize, Vec<usize>)> {
    let (hasher, mut keys) = (BuildHasherDefault::<DefaultHasher>::new(), Vec::new());
    for (index, cluster) in clusters.iter().enumerate() {
        let hash_token = |position| hasher.hash_one((position, cluster.get_token(position)));
        let hashes = Vec::from_iter((0..cluster.tokens.len()).map(hash_token));
        let total = hashes.iter().fold(0, |total, hash| total ^ hash);
        keys.extend(hashes.iter().enumerate().map(|(position, hash)| (position, total ^ hash, index)));
    }
    keys.sort_unstable();
    let groups = keys.chunk_by(|first, second| (first.0, first.1) == (second.0, second.1));
    let mut groups = Vec::from_iter(groups.map(|group| (group[0].0, Vec::from_iter(group.iter().map(|key| key.2)))));
    groups.sort_by_key(|(position, members)| (Reverse(members.len()), *position, members[0]));
    groups
}

/// Returns true if the token at `position`, in which `members` differ, is a variable and not the name of the event.
fn is_variable_position<'a>(members: &[&Cluster<'a>], position: usize, known_values: &KnownValues<'a>) -> bool {
    let words =
        Vec::from_iter(members.iter().map(|member| member.get_token(position)).filter(|word| !is_wildcard(word)));
    let Some(first) = members.first().filter(|_| !words.is_empty()) else { return false };
    if members.len() == 1 && !known_values.contains_word(first, position) {
        return false;
    }
    let context_size =
        first.count_tokens(TokenKind::Word) - usize::from(first.tokens[position].kind == TokenKind::Word);
    if context_size == 0 || words.len() >= MANY_VALUES {
        return context_size > 0;
    }
    let holds_for_half =
        |predicate: &dyn Fn(&str) -> bool| words.iter().filter(|word| predicate(word)).count() * 2 >= words.len();
    // Events are named by participles, constants and types, and several of them occur in one case.
    let is_event_name =
        |word: &str| word.ends_with("ed") || word.ends_with("ing") || word.starts_with(char::is_uppercase);
    let cases = members.iter().flat_map(|member| &member.cases);
    let varies_within_cases = cases.clone().count() * 4 > FxHashSet::from_iter(cases).len() * 5;
    if holds_for_half(&is_event_name) || varies_within_cases {
        return false;
    }
    let has_many_values = words.len() >= MIN_VALUES && position > 0 || words.len() < members.len();
    members.len() == 1
        || has_many_values && context_size >= 2
        || holds_for_half(&|word| known_values.words.contains(word))
}
