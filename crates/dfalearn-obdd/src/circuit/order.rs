//! The order in which a diagram reads the inputs.

use std::collections::HashMap;

use super::Circuit;
use crate::DiagramError;
use dfalearn_core::{Error, Result};

impl Circuit {
    /// Reads a variable order, as indices in [`Self::inputs`]. It is `reverse`, or every input between
    /// commas: by name, or by number from 0 or from 1.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] unless `text` lists every input exactly once.
    pub fn parse_order(&self, text: &str) -> Result<Vec<usize>> {
        let count = self.inputs.len();
        if text.eq_ignore_ascii_case("reverse") && count != 1 {
            return Ok((0..count).rev().collect());
        }
        let items: Vec<&str> = text.split(',').map(str::trim).collect();
        let indices: HashMap<&str, usize> = self.inputs.iter().map(String::as_str).zip(0..).collect();
        let named: std::result::Result<Vec<usize>, _> =
            items.iter().map(|item| indices.get(item).copied().ok_or(item)).collect();
        let order = named.or_else(|unknown| {
            let numbers: Option<Vec<usize>> = items.iter().map(|item| item.parse().ok()).collect();
            let numbers =
                numbers.ok_or_else(|| Error::input(DiagramError::UnknownInput { name: (*unknown).to_owned() }))?;
            let first = usize::from(!numbers.contains(&0));
            Ok::<_, Error>(numbers.into_iter().map(|number| number - first).collect())
        })?;
        self.levels(&order)?;
        Ok(order)
    }

    /// The level of each input.
    pub(super) fn levels(&self, order: &[usize]) -> Result<Vec<usize>> {
        let count = self.inputs.len();
        let mut levels = vec![None; count];
        for (level, &input) in order.iter().enumerate() {
            let out_of_range = || Error::input(DiagramError::InputOutOfRange { count });
            if levels.get_mut(input).ok_or_else(out_of_range)?.replace(level).is_some() {
                return Err(Error::input(DiagramError::DuplicateInput { name: self.inputs[input].clone() }));
            }
        }
        let missing = |name: &String| Error::input(DiagramError::MissingInput { name: name.clone(), count });
        levels.into_iter().zip(self.inputs.iter()).map(|(level, name)| level.ok_or_else(|| missing(name))).collect()
    }
}
