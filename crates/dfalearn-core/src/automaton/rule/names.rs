//! Distinguishes a misspelt name in a pattern from an output that a healthy model never gives.

use std::collections::BTreeSet;

use regex_syntax::hir::{Hir, HirKind};

use super::error::RuleError;
use super::graph::RunGraph;
use super::monitor::{Pattern, escape_name};
use crate::automaton::ModelKind;
use crate::{Error, Result};

/// The characters between names, and between the replies within one output.
const DELIMITERS: [char; 3] = [' ', '/', '+'];

/// Above this many combinations of alternatives within one name, the combinations are treated as a wildcard.
const MAX_PARTIAL_NAMES: usize = 256;

/// Literal text of a pattern that lies within one name. A wildcard on either side may continue the name.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fragment {
    text: String,
    follows_wildcard: bool,
    precedes_wildcard: bool,
}

impl Fragment {
    fn fits(&self, name: &str) -> bool {
        match (self.follows_wildcard, self.precedes_wildcard) {
            (false, false) => name == self.text,
            (false, true) => name.starts_with(&self.text),
            (true, false) => name.ends_with(&self.text),
            (true, true) => name.contains(&self.text),
        }
    }
}

/// Extends each of the `partial` fragments through `hir`. Moves those that end to `complete`, and returns the rest.
fn collect_fragments(hir: &Hir, partial: BTreeSet<Fragment>, complete: &mut BTreeSet<Fragment>) -> BTreeSet<Fragment> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => partial,
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().fold(partial, |partial, character| {
            if DELIMITERS.contains(&character) {
                complete.extend(partial);
                return BTreeSet::from([Fragment::default()]);
            }
            partial
                .into_iter()
                .map(|fragment| Fragment { text: format!("{}{character}", fragment.text), ..fragment })
                .collect()
        }),
        HirKind::Concat(parts) => {
            parts.iter().fold(partial, |partial, part| collect_fragments(part, partial, complete))
        }
        HirKind::Capture(group) if !group.name.as_ref().is_some_and(|name| name.starts_with("unseen")) => {
            collect_fragments(&group.sub, partial, complete)
        }
        HirKind::Alternation(branches) if partial.len() <= MAX_PARTIAL_NAMES => {
            branches.iter().flat_map(|branch| collect_fragments(branch, partial.clone(), complete)).collect()
        }
        kind => {
            let after_wildcard = BTreeSet::from([Fragment { follows_wildcard: true, ..Fragment::default() }]);
            let inner = match kind {
                HirKind::Repetition(repetition) => collect_fragments(&repetition.sub, after_wildcard.clone(), complete),
                _ => BTreeSet::new(),
            };
            complete.extend(
                partial.into_iter().chain(inner).map(|fragment| Fragment { precedes_wildcard: true, ..fragment }),
            );
            after_wildcard
        }
    }
}

/// Returns the one of `names` that `fragment` is probably a misspelling or an incomplete form of.
fn find_similar_name<'n>(fragment: &Fragment, names: &'n BTreeSet<String>) -> Option<&'n String> {
    let mask_digits = |text: &str| text.replace(|c: char| c.is_ascii_digit(), "0");
    let (text, is_whole) = (fragment.text.to_lowercase(), !fragment.follows_wildcard && !fragment.precedes_wildcard);
    let is_part_of = |name: &&String| is_whole && format!("_{}_", name.to_lowercase()).contains(&format!("_{text}_"));
    // Status codes differ from each other by single digits, so 500 is no misspelling of 200.
    let masked = Fragment { text: mask_digits(&fragment.text), ..*fragment };
    let is_another_code = names.iter().any(|name| masked.fits(&mask_digits(name)));
    let distances = names.iter().filter(|_| !is_another_code).filter_map(|name| {
        let (distance, length) = (strsim::osa_distance(&text, &name.to_lowercase()), text.chars().count());
        let is_truncated = is_whole && length >= 3 && name.to_lowercase().starts_with(&text);
        (distance <= ((length + 1) / 3).min(2) || is_truncated)
            .then(|| (distance, strsim::osa_distance(&fragment.text, name), name))
    });
    distances.min().map(|(.., name)| name).or_else(|| names.iter().find(is_part_of))
}

/// Returns the whole names in `pattern` that `graph` lacks. Fails if one is too similar to a name that it has.
pub(super) fn find_unseen_outputs(pattern: &Pattern<'_>, graph: &RunGraph<'_>) -> Result<Vec<String>> {
    if graph.machine.kind() == ModelKind::Dfa {
        return Ok(Vec::new());
    }
    let names = graph.machine.alphabet().names().iter().chain(graph.output_names());
    let names: BTreeSet<_> = names.flat_map(|name| name.split('+').map(escape_name)).collect();
    let mut fragments = BTreeSet::new();
    let last = collect_fragments(&pattern.hir, BTreeSet::from([Fragment::default()]), &mut fragments);
    let mut unseen = Vec::new();
    for fragment in fragments.union(&last) {
        if fragment.text.is_empty() || names.iter().any(|name| fragment.fits(name)) {
            continue;
        }
        let name = fragment.text.clone();
        if let Some(nearest) = find_similar_name(fragment, &names).cloned() {
            return Err(Error::input(RuleError::MisspeltName { pattern: pattern.text.to_owned(), name, nearest }));
        }
        unseen.extend((!fragment.follows_wildcard && !fragment.precedes_wildcard).then_some(name));
    }
    Ok(unseen)
}
