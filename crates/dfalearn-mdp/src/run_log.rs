//! The runs of a system, as they were observed.

use dfalearn_core::Symbol;

/// An input, and the output that followed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    /// The input.
    pub input: Symbol,
    /// The output.
    pub output: Symbol,
}

impl Step {
    /// Separates runs. It sorts after every step.
    pub(crate) const END: Step = Step { input: Symbol::new(u32::MAX as usize), output: Symbol::new(0) };
}

/// A list of runs, each from a reset, in one array. A *position* is an index into that array.
#[derive(Clone, Debug, Default)]
pub struct RunLog {
    /// Each run is preceded by [`Step::END`].
    steps: Vec<Step>,
}

impl RunLog {
    /// Begins a run.
    #[inline]
    pub fn start_run(&mut self) {
        self.steps.push(Step::END);
    }

    /// Appends a step to the last run.
    #[inline]
    pub fn push(&mut self, input: Symbol, output: Symbol) {
        self.steps.push(Step { input, output });
    }

    /// The number of resets and steps.
    pub fn cost(&self) -> usize {
        self.steps.len()
    }

    /// The runs, in order.
    pub fn runs(&self) -> impl Iterator<Item = &[Step]> {
        self.runs_after(0)
    }

    /// The runs that start after the first `cost` resets and steps.
    pub fn runs_after(&self, cost: usize) -> impl Iterator<Item = &[Step]> {
        self.steps[cost..].split(|&step| step == Step::END).skip(1)
    }

    /// Removes the first `cost` resets and steps, which must be whole runs.
    pub fn remove_first(&mut self, cost: usize) {
        self.steps.drain(..cost);
    }

    /// Appends the runs of `other`.
    pub fn append(&mut self, other: &RunLog) {
        self.steps.extend_from_slice(&other.steps);
    }

    /// The position of the first step of each run.
    pub(crate) fn starts(&self) -> impl Iterator<Item = u32> {
        (1..).zip(&self.steps).filter(|&(_, &step)| step == Step::END).map(|(position, _)| position)
    }

    /// The step at `position`, or [`Step::END`] if a run ends there.
    #[inline]
    pub(crate) fn get(&self, position: u32) -> Step {
        self.steps.get(position as usize).copied().unwrap_or(Step::END)
    }
}
