//! The format and the missing values of every column of a table, and the cells of another table that violate them.
//!
//! ```
//! use dfalearn::{Control, format::Input, profile::Profile};
//!
//! let today = "code\nAB-1042\nAB-2377\nAB-9105\nAB-4468\nAB-7731\nAB-5290\n";
//! let profile = Profile::learn(Input::new("today.csv", today.as_bytes()), &Control::new())?;
//! let mut lines = Vec::new();
//! let tomorrow = Input::new("tomorrow.csv", "code\nAB-0001\nAB-001\n".as_bytes());
//! profile.validate(tomorrow, &Control::new(), &mut |violation| Ok(lines.push(violation.line)))?;
//! assert_eq!(lines, [3]);
//! # Ok::<(), dfalearn::Error>(())
//! ```

mod learn;
mod validate;

use std::fmt;
use std::path::Path;

use dfalearn_core::message::quote;
use dfalearn_core::{Control, Error, Result};
use dfalearn_io::{Input, write_file};
use serde::{Deserialize, Serialize};

pub use validate::{Violation, ViolationKind};

/// The `format` and `version` of a profile's file.
const FORMAT_NAME: &str = "dfalearn-profile";
const VERSION: u32 = 1;

/// The maximum size of a profile's file.
const MAX_PROFILE_BYTES: usize = 1 << 26;

dfalearn_core::diagnostics! {
    /// Why a table or a profile was refused.
    pub enum ProfileError {
        InvalidJson { reason: String } => "this is not a profile: {reason}";
        UnsupportedVersion { format: String, version: u32 } =>
            "expected the format {FORMAT_NAME} in version {VERSION}, not {} in version {version}", quote(format);
        DuplicateColumn { name: String } => "more than one column is named {}", quote(name);
        MissingColumn { name: String } => "the table has no column {}, which the profile has", quote(name);
        NoRows => "the table has a header and no rows";
    }
}

/// The formats of the columns of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    format: String,
    version: u32,
    /// The number of rows that it was learned from.
    pub row_count: u64,
    /// In the order of the table.
    pub columns: Vec<ColumnProfile>,
}

/// The format of one column.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnProfile {
    /// Its name in the header.
    pub name: String,
    /// The expression that each value must match in full. `None` allows any value.
    pub expression: Option<String>,
    /// The texts that denote a missing value in this column. Only these are allowed besides the format.
    pub missing_values: Vec<String>,
    /// The number of rows with a missing value.
    pub missing_count: u64,
    /// The number of rows whose value does not match `expression`.
    pub outlier_count: u64,
    /// Whether the format is likely to hold for the rows that follow. It is not in a short, sorted or drifting column.
    pub trusted: bool,
}

impl Profile {
    /// Parses the JSON of a profile.
    ///
    /// # Errors
    ///
    /// A [`ProfileError`] if `text` is not a profile of this version.
    pub fn from_json(text: &str) -> Result<Self> {
        let profile: Profile = serde_json::from_str(text)
            .map_err(|error| Error::input(ProfileError::InvalidJson { reason: error.to_string() }))?;
        if (profile.format.as_str(), profile.version) != (FORMAT_NAME, VERSION) {
            return Err(Error::input(ProfileError::UnsupportedVersion {
                format: profile.format,
                version: profile.version,
            }));
        }
        Ok(profile)
    }

    /// Returns the profile as JSON.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!(self)
    }

    /// Reads the profile at `path`.
    ///
    /// # Errors
    ///
    /// Fails if the file is unreadable, or as [`Self::from_json`] does.
    pub fn load(path: &Path, control: &Control) -> Result<Self> {
        let text = Input::open(path, control)?.into_text(MAX_PROFILE_BYTES)?;
        Self::from_json(&text).map_err(|error| error.in_file(path.display()))
    }

    /// Writes the profile to `path` as JSON.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be written.
    pub fn save(&self, path: &Path) -> Result<()> {
        write_file(path, |file| writeln!(file, "{:#}", self.to_json()))
    }
}

/// One line for each column.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rows: {}", self.row_count)?;
        for column in &self.columns {
            write!(f, "\n{}: {}", column.name.escape_debug(), column.expression.as_deref().unwrap_or("any text"))?;
            if column.missing_count > 0 {
                let markers = Vec::from_iter(column.missing_values.iter().map(|marker| quote(marker)));
                write!(f, "\n  Missing: {} ({})", column.missing_count, markers.join(", "))?;
            }
            if column.outlier_count > 0 {
                write!(f, "\n  Outliers: {}", column.outlier_count)?;
            }
            if !column.trusted {
                write!(f, "\n  Not trusted: its rows are too few, too uniform, or differ between earlier and later.")?;
            }
        }
        Ok(())
    }
}

/// Returns true if `cell` is blank, or is what common programs write for a missing value.
fn is_missing_marker(cell: &str) -> bool {
    // The first byte excludes nearly every cell.
    match cell.as_bytes().first() {
        Some(b'N' | b'n' | b'<' | b'#' | b'(' | b'\\') => {
            dfalearn_io::MISSING_MARKERS.contains(&cell) || matches!(cell, "null" | "None")
        }
        Some(b' ' | b'\t') | None => cell.trim_ascii().is_empty(),
        _ => false,
    }
}

/// Fails if two of `names` are equal.
fn check_unique_names<'n>(names: impl IntoIterator<Item = &'n String>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    let duplicate = names.into_iter().find(|&name| !seen.insert(name));
    duplicate.map_or(Ok(()), |name| Err(Error::input(ProfileError::DuplicateColumn { name: name.clone() })))
}
