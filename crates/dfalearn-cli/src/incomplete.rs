//! Keeps an interrupted run from replacing a complete model.

use std::path::{Path, PathBuf};

use dfalearn::Control;
use dfalearn::format::{Input, ModelFormat, ModelReader};

/// Returns where to save an incomplete model instead of `path`, if `path` may hold a complete one.
///
/// For `model.json` that is the first of `model.incomplete.json`, `model.incomplete-2.json` and so on that neither
/// exists nor is `reserved`.
pub fn find_alternative_path(path: &Path, reserved: &[PathBuf]) -> Option<PathBuf> {
    if !may_hold_complete_model(path) {
        return None;
    }
    // Both extensions of `.obdd.dot` select the format.
    let has_two_extensions =
        path.with_extension("").extension().is_some_and(|inner| inner.eq_ignore_ascii_case("obdd"));
    let stem = if has_two_extensions { path.with_extension("").with_extension("") } else { path.with_extension("") };
    let extension = format!("{}{}", if has_two_extensions { "obdd." } else { "" }, path.extension()?.display());
    let labels = std::iter::once("incomplete".to_owned()).chain((2_u64..).map(|number| format!("incomplete-{number}")));
    labels
        .map(|label| stem.with_added_extension(label).with_added_extension(&extension))
        .find(|candidate| candidate.symlink_metadata().is_err() && !reserved.contains(candidate))
}

/// Only a model file records that it is incomplete, so any other nonempty file counts as complete.
fn may_hold_complete_model(path: &Path) -> bool {
    if path == "-" || !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return false;
    }
    // The run's own control has already stopped.
    let control = Control::new();
    let load = || ModelReader::default().parse_any(Input::open(path, &control)?, &control);
    !(matches!(ModelFormat::of_path(path), Ok(ModelFormat::Json)) && load().is_ok_and(|loaded| loaded.is_incomplete))
}
