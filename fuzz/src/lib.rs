//! What the fuzz targets share.

pub mod models;
pub mod words;

use std::sync::LazyLock;
use std::time::Duration;

use dfalearn::format::Input;
use dfalearn::{Control, Error, Result};

/// Returns a control that limits the work on one input.
pub fn create_control() -> Control {
    Control::new().with_threads(1).with_time_limit(Duration::from_millis(100))
}

/// Returns `bytes` as an input with a name whose extension is one of `extensions`.
pub fn create_input<'a>(bytes: &'a [u8], extensions: &[&str], choice: u8) -> Input<'a> {
    Input::new(&format!("input.{}", extensions[usize::from(choice) % extensions.len()]), bytes)
}

/// Returns the value, if any, and asserts that an input error names its file.
pub fn check_read_result<T>(result: Result<T>) -> Option<T> {
    if let Err(error @ Error::Input { file: None, .. }) = &result {
        panic!("no file is named in: {error}");
    }
    log_result(result)
}

/// The value, if any. With `SHOW_OUTCOMES` set, prints `ok` or the error, to show what a corpus reaches.
pub fn log_result<T>(result: Result<T>) -> Option<T> {
    static IS_SHOWN: LazyLock<bool> = LazyLock::new(|| std::env::var_os("SHOW_OUTCOMES").is_some());
    if *IS_SHOWN {
        println!("{}", result.as_ref().map_or_else(|error| error.to_string().replace('\n', " "), |_| "ok".to_owned()));
    }
    result.ok()
}

/// Ignores SIGPIPE, as Rust's `main` does and libFuzzer's does not.
pub fn ignore_sigpipe() {
    signal_hook::flag::register(signal_hook::consts::SIGPIPE, Default::default()).unwrap();
}
