//! The state of the guesses that `ttt` makes on a long spine.

use dfalearn_core::Word;
use dfalearn_core::automaton::Edge;
use rustc_hash::FxHashMap;

use crate::oracle::Answer;

/// On a spine of this length, the second consecutive failed sift allows four to be skipped.
const SPINE_PER_SKIP: usize = 256;

/// When `ttt` guesses. That takes fewer words and more counterexamples.
#[derive(Clone, Copy, Default)]
pub(crate) enum Guessing {
    /// As for a system, whose answers are not yes and no.
    #[default]
    Never,
    /// Where the counterexamples are a teacher's.
    Late,
    /// Where they come from tests, and so are paid for in words too.
    Early,
}

/// The number of sifts that may be skipped. It grows with the consecutive sifts that traversed the whole spine.
#[derive(Default)]
pub(super) struct SkipBudget {
    failed_sifts: usize,
    skips: usize,
}

impl SkipBudget {
    pub(super) fn take(&mut self) -> bool {
        self.skips.checked_sub(1).map(|left| self.skips = left).is_some()
    }

    pub(super) fn record(&mut self, has_failed: bool, spine: u32) {
        self.failed_sifts = if has_failed { self.failed_sifts + 1 } else { self.failed_sifts / 2 };
        self.skips = if has_failed { self.failed_sifts.pow(2) * spine as usize / SPINE_PER_SKIP } else { 0 };
    }
}

#[derive(Default)]
pub(super) struct Spine {
    pub(super) guessing: Guessing,
    /// Its last node.
    pub(super) end: u32,
    /// New edges whose targets have yet to be checked.
    pub(super) unchecked: Vec<Edge>,
    /// The edges that skipped a part of the tree, with the suffixes that have blamed each, and their answers.
    pub(super) guessed: FxHashMap<Edge, Vec<(Word, Answer)>>,
    /// For sending an edge to the end of the spine.
    pub(super) sink_skips: SkipBudget,
    /// For making a state that is not proved new. Once all are known no sift is unsuccessful, so learning ends.
    pub(super) new_state_skips: SkipBudget,
}

impl Spine {
    pub(super) fn new(guessing: Guessing) -> Self {
        Spine { guessing, ..Default::default() }
    }

    pub(super) fn guess(&mut self, edge: Edge) {
        self.guessed.entry(edge).or_default();
    }
}
