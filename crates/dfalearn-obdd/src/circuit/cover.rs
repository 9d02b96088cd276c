//! Tables of cubes, in which some rows may not matter.

/// The rows of a PLA file.
#[derive(Clone, Debug, Default)]
pub(super) struct Cover {
    /// End to end, each row's inputs and then its outputs, as `0`, `1`, `-` or `~`.
    pub(super) cells: Vec<u8>,
    /// The line of each row.
    pub(super) lines: Vec<u64>,
    /// Whether an output of `1` marks rows that are on. Otherwise they are all that are not marked.
    pub(super) lists_on: bool,
    /// Whether an output of `-` marks rows that do not matter.
    pub(super) lists_dont_cares: bool,
    /// Whether an output of `0` marks rows that are off. Rows that are neither on nor off then do not matter.
    pub(super) lists_off: bool,
}
