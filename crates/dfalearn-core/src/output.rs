//! Writing a file so that a failure leaves the old one whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

/// Extensions that people may expect of a table, but that are not written. Only `xlsx` is read.
pub const UNSUPPORTED_TABLES: [&str; 5] = ["xlsx", "xls", "ods", "parquet", "zip"];

/// Checks that [`write_file`] could create or replace `path`, without modifying it.
///
/// # Errors
///
/// [`Error::Io`] if it could not.
pub fn check_writable(path: &Path) -> Result<()> {
    let checked = match path.metadata() {
        _ if path == Path::new("-") => Ok(()),
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if !existing.is_file() => Ok(()),
        _ => open_replacement(path).and_then(AtomicWriteFile::discard),
    };
    checked.map_err(|error| Error::io(path.display(), error))
}

/// Opens a temporary file that will replace `path`, or the target of the symbolic link at `path`.
fn open_replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    if UNSUPPORTED_TABLES.contains(&extension(path).as_str()) {
        return Err(io::Error::other("this kind of file cannot be written: for a table, use .csv"));
    }
    AtomicWriteFile::open(path.canonicalize().as_deref().unwrap_or(path))
}

/// Lets `write` fill a file, which replaces any old one only once it is complete.
///
/// To fail with an [`Error`] of this crate, `write` wraps it with `std::io::Error::other`.
///
/// # Errors
///
/// [`Error::Io`], or the error that `write` wrapped.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let fill = |file: &mut dyn Write| {
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        write(&mut buffered)?;
        buffered.flush()
    };
    let written = if path == Path::new("-") {
        fill(&mut io::stdout().lock())
    } else if path.metadata().is_ok_and(|existing| !existing.is_file()) {
        // A device or pipe must be written to, not replaced.
        File::create(path).and_then(|mut file| fill(&mut file))
    } else {
        open_replacement(path).and_then(|mut file| {
            fill(&mut file)?;
            file.commit()
        })
    };
    written.map_err(|error| match error.downcast::<Error>() {
        Ok(library_error) => library_error.in_file(path.display()),
        Err(error) => Error::io(path.display(), error),
    })
}

/// A path's extension in lower case, which is what picks a format.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
