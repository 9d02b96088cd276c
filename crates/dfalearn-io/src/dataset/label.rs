//! Parses binary labels.

use dfalearn_core::{Error, Result};

use super::error::LabelError;

const POSITIVE: [&str; 6] = ["true", "yes", "accept", "accepted", "positive", "pos"];
const NEGATIVE: [&str; 6] = ["false", "no", "reject", "rejected", "negative", "neg"];

/// Reads the labels of one sample, in any letter case. An unknown or empty label is an error.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::format::LabelParser;
///
/// let mut standard = LabelParser::default();
/// assert_eq!((standard.parse("1.0")?, standard.parse("Reject")?), (true, false));
///
/// let mut spam = LabelParser::new(&["spam"], &[]);
/// assert_eq!((spam.parse("ham")?, spam.parse("SPAM")?), (false, true));
/// assert!(spam.parse("spma").is_err());
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct LabelParser {
    /// The negative labels, then the positive ones. With neither, the standard labels apply.
    names: [Vec<String>; 2],
    /// Whether the labels are in a column whose name could also denote a Mealy machine's outputs.
    pub(crate) may_be_outputs: bool,
}

impl LabelParser {
    /// Creates a parser for these labels instead of the standard ones. If one class has no names, it gets the first
    /// unknown label, and a third label is an error.
    pub fn new<S: AsRef<str>>(positive: &[S], negative: &[S]) -> Self {
        let to_owned = |labels: &[S]| labels.iter().map(|label| label.as_ref().trim().to_owned()).collect();
        LabelParser { names: [to_owned(negative), to_owned(positive)], may_be_outputs: false }
    }

    /// Returns true if `text` is a positive label.
    ///
    /// # Errors
    /// Fails if `text` is empty or unknown.
    #[inline]
    pub fn parse(&mut self, text: &str) -> Result<bool> {
        match self.look_up(text) {
            Some(label) => Ok(label),
            None => self.assign_label(text.trim()),
        }
    }

    /// Returns true if the caller specified any labels.
    pub(crate) fn is_custom(&self) -> bool {
        self.names.iter().any(|class| !class.is_empty())
    }

    /// Returns the class of `text`, if it has one yet.
    #[inline]
    pub(crate) fn look_up(&self, text: &str) -> Option<bool> {
        if !self.is_custom() {
            return parse_standard_label(text);
        }
        let text = text.trim();
        let find_class = |is_equal: &dyn Fn(&str) -> bool| {
            self.names.iter().position(|class| class.iter().any(|name| is_equal(name)))
        };
        let is_equivalent = |name: &str| {
            name.to_lowercase() == text.to_lowercase()
                || parse_bit(name).is_some_and(|name| parse_bit(text) == Some(name))
        };
        find_class(&|name| name == text).or_else(|| find_class(&is_equivalent)).map(|class| class == 1)
    }

    /// Assigns an unknown label to the class that has no names yet, if there is one.
    #[cold]
    fn assign_label(&mut self, text: &str) -> Result<bool> {
        let (label, unnamed) = (text.to_owned(), self.names.iter().position(Vec::is_empty));
        let Some(class) = unnamed.filter(|_| self.is_custom() && !text.is_empty()) else {
            let [negative, positive] = self.names.each_ref().map(|names| names.join(", "));
            return Err(Error::input(match text {
                "" => LabelError::Empty,
                _ if self.is_custom() => LabelError::Unassigned { label, positive, negative },
                _ if self.may_be_outputs => LabelError::UnknownOutput { label },
                _ => LabelError::Unknown { label },
            }));
        };
        self.names[class].push(label);
        Ok(class == 1)
    }
}

/// Returns the class of `text`, if it is one of the standard labels.
#[inline]
pub(crate) fn parse_standard_label(text: &str) -> Option<bool> {
    if let &[digit @ (b'0' | b'1')] = text.as_bytes() {
        return Some(digit == b'1');
    }
    let text = text.trim();
    let is_among = |names: [&str; 6]| names.iter().any(|name| name.eq_ignore_ascii_case(text));
    match text {
        _ if text == "+" || is_among(POSITIVE) => Some(true),
        _ if text == "-" || is_among(NEGATIVE) => Some(false),
        _ => parse_bit(text),
    }
}

/// Parses one or zero, as in `1`, `1.0`, `1,0` and `1.00E+00`, but not `01`.
fn parse_bit(text: &str) -> Option<bool> {
    let (digit, rest) = text.split_at_checked(1)?;
    let (zeros, exponent) = rest.split_once(['e', 'E']).unwrap_or((rest, "0"));
    let is_zero = |digits: Option<&str>| digits.is_some_and(|d| !d.is_empty() && d.bytes().all(|byte| byte == b'0'));
    let is_integer = (zeros.is_empty() || is_zero(zeros.strip_prefix(['.', ',']))) && exponent.parse() == Ok(0i8);
    (is_integer && matches!(digit, "0" | "1")).then_some(digit == "1")
}
