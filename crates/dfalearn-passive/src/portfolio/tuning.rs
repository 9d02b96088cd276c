//! The settings of the generators of DFAs. Work is in units of about a nanosecond.

use crate::search::evidence::TraceModel;

// The budget

/// A sample gets less than the full budget with fewer prefixes, or prefixes for each symbol, than these. They keep
/// small jobs quick.
pub(super) const FULL_BUDGET_PREFIXES: f64 = 3000.0;
pub(super) const FULL_BUDGET_PREFIXES_PER_SYMBOL: f64 = 40.0;

/// Labels show no pattern if they do not depend on the last symbols of their words, and this fraction of negative words
/// fit the pattern of the positive ones. Their beam searches get at most one part of the full budget in this many.
pub(super) const PATTERNLESS_MATCH_FRACTION: f64 = 0.9;
pub(super) const PATTERNLESS_DIVISOR: u64 = 50;

/// The work, for each prefix, within which a greedy pass ends when words are dense. It keeps a generator that does not
/// suit the sample from taking quadratic time.
pub(super) const PASS_WORK_PER_PREFIX: u64 = 300;

/// The work that greedy generators may do beside that, which sees EDSM through a sample of competition size.
pub(super) const GREEDY_WORK: u64 = 900_000_000;

/// The first step of EDSM gets one part of that budget in this many.
pub(super) const EDSM_PROBE_DIVISOR: u64 = 16;

// The evidence

/// A few negative words among many traces force some tiny model on RPNI too, but were not chosen to teach it.
pub(super) const MAX_CHARACTERISTIC_POSITIVE_FRACTION: f64 = 0.9;

/// The number of words from which the pattern of the positive words alone is found, and the fraction of negative words
/// that may fit it at random. They keep a model of the words from passing for a model of their labels.
pub(super) const PATTERN_WORDS: usize = 8000;
pub(super) const MAX_NEGATIVE_MATCH_FRACTION: f64 = 0.25;

/// In a score, a bit saved on the positive words counts as this fraction of a bit saved on the labels.
pub(super) const TRACE_BIT_WEIGHT: f64 = 0.5;

// Columns of strings

/// Fewer positive rows than this show no format.
pub(super) const MIN_COLUMN_ROWS: u64 = 5;

/// Words over fewer characters than this, or fewer letters alone, are those of an abstract language unless they all
/// have one length. Traces over ten letters gain as little from a model as English words do, so bits cannot tell them
/// apart.
pub(super) const MIN_TEXT_CHARACTERS: usize = 10;
pub(super) const MIN_TEXT_LETTERS: usize = 18;

/// The work for a greedy model of a column's traces. One that needs more has found nothing to merge.
pub(super) const BASELINE_WORK_PER_PREFIX: u64 = 5000;

/// Such a model also learns which letters tend to follow which, and that rules no value out. So a format may be longer
/// by the first factor. In text it may be longer by the second, plus the third times the fraction of the words that
/// take a step that no other does.
pub(super) const UNIFORM_TOLERANCE: f64 = 1.2;
pub(super) const TEXT_TOLERANCE: f64 = 1.4;
pub(super) const SINGLETON_TOLERANCE: f64 = 2.0;

// When a model is good enough, by its bits as a fraction of those that it explains

/// Of traces so dense that every greedy move was made on sufficient evidence: it needs no search.
pub(super) const CONCLUSIVE_RATIO: f64 = 0.005;

/// It compresses, so the search ends when it stops improving. One that memorises takes 1 or more. A model of traces
/// must also have at most the second fraction of them take a step that no other does.
pub(super) const COMPRESSING_RATIO: f64 = 0.6;
pub(super) const MAX_SINGLETON_FRACTION: f64 = 0.15;

/// Past this, it has found nothing that refining could build on, and the work is better spent on a wider beam.
/// Without it, small STAMINA problems take nearly four times as long, and sparse Abbadingo ones lose 7 points.
pub(super) const MAX_REFINABLE_RATIO: f64 = 1.15;

// The search

/// A compressing model is final after this many steps that each gain fewer than this many bits.
pub(super) const IDLE_STEPS: u32 = 2;
pub(super) const PROGRESS_BITS: f64 = 3.0;

/// Once a model compresses, a beam that took more work than this is not widened: refining does the rest.
pub(super) const MAX_WIDENING_WORK: u64 = 500_000_000;

/// The moves for which a beam stays wide, at most on labels, and on traces. Hypotheses that part early cost more to
/// switch between with every move.
pub(super) const LABEL_HORIZON: usize = 500;
pub(super) const TRACE_HORIZON: usize = 120;

/// Once a beam on labels has taken this much work and no model is promising, the search among openings gets this many
/// times the work of the beams. Its index suits few symbols, since words must share suffixes, and takes memory for each
/// prefix.
pub(super) const OPENING_THRESHOLD: u64 = 5_000_000;
pub(super) const OPENING_WORK_FACTOR: u64 = 16;
pub(super) const OPENING_SYMBOLS: usize = 4;
pub(super) const OPENING_PREFIXES: usize = 200_000;

/// Its horizon, as a fraction of a beam's. A right opening that has not shown itself by then is lost among the others.
pub(super) const OPENING_HORIZON: f64 = 0.55;

/// An opening that saves this many bits is not random, so its model is refined however long it is, by annealing. That
/// solves 4 more of 12 hard sparse problems.
pub(super) const NEAR_MISS_BITS: f32 = 10.0;

/// The Dirichlet weight of the prior for traces, in which states with many incoming edges draw more.
pub(super) const SKEWED_CONCENTRATION: f64 = 1.0;

/// The priors on a state's behaviour that are compared, from a state with a few equally likely
/// symbols to one with many and a favourite.
pub(super) const TRACE_MODELS: [TraceModel; 5] = [
    TraceModel { concentration: 8.0, branching: 0.7 },
    TraceModel { concentration: 8.0, branching: 0.9 },
    TraceModel { concentration: 1.5, branching: 0.6 },
    TraceModel { concentration: 0.4, branching: 0.6 },
    TraceModel { concentration: 1.0, branching: 0.9 },
];

// Wrong labels

/// The fraction of wrong labels that a first pass assumes.
pub(super) const INITIAL_NOISE_RATE: f64 = 0.08;

/// A model that is too small compresses too, by calling the rest noise, and only a wide beam gets past it. So where
/// this much work buys a beam this wide, the search starts afresh, taking this fraction of the model's errors for
/// noise.
pub(super) const RESTART_WORK: u64 = 500_000_000;
pub(super) const RESTART_WIDTH: u64 = 100;
pub(super) const RESTART_NOISE_FRACTION: f64 = 0.25;

/// The most that a smaller model may get wrong, of the words that it accepts and of those that it rejects, for its
/// errors to be put down to noise.
pub(super) const MAX_NOISE: f64 = 0.2;

// The verdict

/// Checking a model may take one part in this many of the work of finding it, or else this much.
pub(super) const VALIDATION_DIVISOR: u64 = 4;
pub(super) const MIN_VALIDATION_WORK: u64 = 3_000_000;

/// A model of positive words that is expected to accept fewer unseen ones than this is checked on held-out words.
pub(super) const VALIDATION_THRESHOLD: f64 = 0.97;
