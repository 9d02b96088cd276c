//! The SC-dimension of Birkendorf, Böker and Simon, and the VC-dimension, of a finite class.
//!
//! A class is given as truth tables: `functions[f][x]` is the value of function `f` on the point at
//! index `x` of the ordered domain. Both searches are exact, and exponential at worst.

use super::TheoryError;
use crate::{Control, Error, Result};

/// A largest shattered set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shattered {
    /// Its points, in order.
    pub points: Vec<usize>,
    /// For each pattern on the points, read as a binary number with the first point highest, a
    /// function that has it.
    pub functions: Vec<usize>,
}

impl Shattered {
    /// The number of points.
    pub fn dimension(&self) -> usize {
        self.points.len()
    }
}

/// A largest set on which the class has every pattern, with functions that agree on all the other
/// points below its last. By Lemma 4.4, a learner can be made to need that many smallest counterexamples.
///
/// # Errors
///
/// [`Error::Input`] if `functions` is empty or their lengths differ, and [`Error::Stopped`] if `control` stops it.
///
/// ```
/// use dfalearn::Control;
/// use dfalearn::theory::{sc_dimension, vc_dimension};
///
/// // The first point determines the other two.
/// let class = [[0, 0, 0], [0, 0, 1], [0, 1, 0], [1, 1, 1]].map(|row| row.map(|bit| bit == 1).to_vec());
/// assert_eq!(sc_dimension(&class, &Control::new())?.dimension(), 1);
/// assert_eq!(vc_dimension(&class, &Control::new())?.points, [1, 2]);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn sc_dimension(functions: &[Vec<bool>], control: &Control) -> Result<Shattered> {
    find_shattered_set(functions, true, control)
}

/// A largest set on which the class has every pattern. It is never smaller than [`sc_dimension`]'s.
///
/// # Errors
///
/// As for [`sc_dimension`].
pub fn vc_dimension(functions: &[Vec<bool>], control: &Control) -> Result<Shattered> {
    find_shattered_set(functions, false, control)
}

/// The points chosen below `next`, and for each pattern on them the functions that still qualify.
struct Branch {
    next: usize,
    points: Vec<usize>,
    groups: Vec<Vec<usize>>,
}

fn find_shattered_set(functions: &[Vec<bool>], agree_below: bool, control: &Control) -> Result<Shattered> {
    let Some(domain) = functions.first().map(Vec::len) else {
        return Err(Error::input(TheoryError::EmptyClass));
    };
    if let Some(other) = functions.iter().find(|function| function.len() != domain) {
        return Err(Error::input(TheoryError::DomainSizeMismatch { expected: domain, found: other.len() }));
    }
    let mut best = Shattered { points: Vec::new(), functions: vec![0] };
    let mut stack = vec![Branch { next: 0, points: Vec::new(), groups: vec![(0..functions.len()).collect()] }];
    while let Some(Branch { next, points, groups }) = stack.pop() {
        control.check()?;
        if points.len() > best.points.len() {
            best = Shattered { points: points.clone(), functions: groups.iter().map(|group| group[0]).collect() };
        }
        // To exceed the best set, each group must still split this many times.
        let needed = best.points.len() + 1 - points.len();
        if domain - next < needed || groups.iter().any(|group| group.len() >> needed == 0) {
            continue;
        }
        // The part of each group with each of `values`, unless one is smaller than `min_size`.
        let parts = |values: &[bool], min_size: usize| -> Option<Vec<Vec<usize>>> {
            let part = |(group, value): (&Vec<usize>, bool)| {
                let members = group.iter().copied().filter(|&function| functions[function][next] == value);
                (members.clone().count() >= min_size).then(|| members.collect())
            };
            groups.iter().flat_map(|group| values.iter().map(move |&value| (group, value))).map(part).collect()
        };
        let chosen = parts(&[false, true], 1 << (needed - 1));
        let skipped =
            if agree_below { [false, true].map(|value| parts(&[value], 1 << needed)) } else { [Some(groups), None] };
        let branch = |groups, points| Branch { next: next + 1, points, groups };
        stack.extend(skipped.into_iter().flatten().map(|groups| branch(groups, points.clone())));
        stack.extend(chosen.map(|groups| branch(groups, [&points[..], &[next]].concat())));
    }
    Ok(best)
}
