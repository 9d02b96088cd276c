//! Groups a program's rejections by their kind. A rare kind may be a fault, and not an answer.

use std::collections::BTreeMap;

use dfalearn_core::{Alphabet, Symbol, Word, shortlex};

use super::error::RejectionNote;

/// A group is rare if the largest has this many times as many words.
const RARITY_RATIO: u64 = 10;
const MAX_NOTES: usize = 3;
/// A program that prints something new each time has no rare groups to find.
const MAX_GROUPS: usize = 1000;

struct Group {
    word_count: u64,
    smallest_word: Word,
    message: String,
}

/// Rejections by their exit code and the first word of their message, such as the name of an exception.
#[derive(Default)]
pub(super) struct Rejections(BTreeMap<(i32, String), Group>);

impl Rejections {
    /// Records that the program, given `word` as `text`, exited with `code` after printing `stderr`.
    pub(super) fn record(&mut self, word: &[Symbol], text: &str, code: i32, stderr: &str) {
        let message = stderr.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default().trim();
        // A message may start by repeating the word.
        let heading = message.split(|c: char| !c.is_alphabetic()).find(|letters| !text.contains(letters));
        let key = (code, heading.unwrap_or_default().to_owned());
        if self.0.len() < MAX_GROUPS || self.0.contains_key(&key) {
            let create_group = || Group { word_count: 0, smallest_word: word.into(), message: message.to_owned() };
            let group = self.0.entry(key).or_insert_with(create_group);
            // A repeated query does not make its group more common.
            group.word_count += u64::from(group.word_count == 0 || *word != *group.smallest_word);
            if shortlex(word, &group.smallest_word).is_lt() {
                *group = Group { word_count: group.word_count, ..create_group() };
            }
        }
    }

    /// Returns a note for each rare group or, if the program never accepted, for the largest group.
    pub(super) fn create_notes(&self, alphabet: &Alphabet, has_accepted: bool) -> Vec<RejectionNote> {
        let mut groups: Vec<_> = self.0.iter().map(|((code, _), group)| (*code, group)).collect();
        groups.sort_by_key(|(_, group)| (group.word_count, &group.smallest_word));
        let Some(&(code, largest)) = groups.last() else { return Vec::new() };
        if !has_accepted {
            let (word, message) = (alphabet.quote(&largest.smallest_word), largest.message.clone());
            return vec![RejectionNote::Typical { word, code, message }];
        }
        let create_note = |&(code, group): &(i32, &Group)| {
            let advice =
                if group.smallest_word.is_empty() { RejectionNote::PassAsLine } else { RejectionNote::FaultIsLearned };
            let (word, message) = (alphabet.quote(&group.smallest_word), group.message.clone());
            RejectionNote::Rare { word, code, message, advice: advice.into() }
        };
        let rare_groups = groups.iter().filter(|(_, group)| group.word_count * RARITY_RATIO <= largest.word_count);
        rare_groups.take(MAX_NOTES).map(create_note).collect()
    }
}
