//! An array whose writes can be undone.

use std::ops::Index;

/// A checkpoint that [`Trailed::undo`] restores.
#[derive(Clone, Copy, Debug)]
pub struct TrailMark {
    writes: usize,
    length: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Trailed<T> {
    values: Vec<T>,
    trail: Vec<(u32, T)>,
}

impl<T: Copy> Trailed<T> {
    pub fn new(values: Vec<T>) -> Self {
        Trailed { values, trail: Vec::new() }
    }

    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// For writes that are never undone.
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    #[inline]
    pub fn set(&mut self, index: u32, value: T) {
        self.writer().set(index, value);
    }

    #[inline]
    pub fn writer(&mut self) -> Writer<'_, T> {
        Writer { values: &mut self.values, trail: &mut self.trail }
    }

    /// As [`Self::set`], but `index` may be the one just past the end.
    #[inline]
    pub fn set_or_push(&mut self, index: u32, value: T) {
        if index as usize == self.values.len() {
            self.values.push(value);
        } else {
            self.set(index, value);
        }
    }

    #[inline]
    pub fn push(&mut self, value: T) -> u32 {
        self.values.push(value);
        self.values.len() as u32 - 1
    }

    #[inline]
    pub fn mark(&self) -> TrailMark {
        TrailMark { writes: self.trail.len(), length: self.values.len() }
    }

    #[inline]
    pub fn undo(&mut self, mark: TrailMark) {
        for &(index, old) in self.trail[mark.writes..].iter().rev() {
            self.values[index as usize] = old;
        }
        self.trail.truncate(mark.writes);
        self.values.truncate(mark.length);
    }

    /// Makes every write so far permanent, which invalidates earlier marks.
    pub fn clear_undo_log(&mut self) {
        self.trail.clear();
    }
}

impl<T> Index<u32> for Trailed<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.values[index as usize]
    }
}

/// Reads and writes a [`Trailed`] array of fixed length, which a hot loop can keep in registers.
pub struct Writer<'a, T> {
    values: &'a mut [T],
    trail: &'a mut Vec<(u32, T)>,
}

impl<T: Copy> Writer<'_, T> {
    #[inline]
    pub fn get(&self, index: u32) -> T {
        self.values[index as usize]
    }

    #[inline]
    pub fn set(&mut self, index: u32, value: T) {
        let old = std::mem::replace(&mut self.values[index as usize], value);
        self.trail.push((index, old));
    }
}
