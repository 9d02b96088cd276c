//! The cache file: append-only JSON Lines, beginning with a header.
//!
//! A run appends another header when the alphabet has grown, or to discard all earlier records.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::Path;

use dfalearn_core::{Alphabet, Control, Error, Result, limits};
use dfalearn_sul::fingerprint::fingerprint;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::error::CacheError;

const FORMAT: &str = "dfalearn-cache";
const VERSION: u64 = 2;

#[derive(Clone, Serialize, Deserialize)]
struct Header {
    format: String,
    version: u64,
    #[serde(default)]
    teacher: String,
    #[serde(default)]
    alphabet: Vec<String>,
    /// Whether the records are runs of a system. Otherwise they are labelled words, as all are in version 1.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    runs: bool,
    /// Whether the records before this header are stale.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    discards_earlier: bool,
}

/// A line that is not a header.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Record<Name> {
    Membership {
        word: Vec<Name>,
        accepted: bool,
    },
    Run {
        /// The output of the reset, which only a Moore machine has.
        #[serde(default = "Option::default", skip_serializing_if = "Option::is_none")]
        first: Option<Name>,
        inputs: Vec<Name>,
        outputs: Vec<Name>,
    },
    /// A run of a random system, as pairs of an input and an output. It corrects no other record.
    Sample {
        steps: Vec<(Name, Name)>,
    },
    Equivalence {
        hypothesis: String,
        counterexample: Option<Vec<Name>>,
    },
}

pub(super) enum Line {
    Header { discards_earlier: bool },
    Record(Record<String>),
}

pub(super) struct Journal {
    name: String,
    file: File,
    header: Header,
    /// The length of the file when it was last loaded.
    loaded_bytes: u64,
}

impl Journal {
    /// Opens or creates the cache of the teacher with this `identity`, and locks it.
    pub(super) fn open(path: &Path, identity: Option<String>, alphabet: &Alphabet, runs: bool) -> Result<Self> {
        let name = path.display().to_string();
        // Only a fingerprint is stored, since a command line can contain a password.
        let teacher = fingerprint(identity.ok_or_else(|| Error::input(CacheError::UnnamedTeacher))?.bytes());
        if path == Path::new("-") || path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(Error::input(CacheError::NotARegularFile).in_file(name));
        }
        let mut options = File::options();
        // The outputs of a system may be confidential.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = options.read(true).append(true).create(true).open(path).map_err(|error| Error::io(&name, error))?;
        if let Err(std::fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(Error::input(CacheError::Locked).in_file(name));
        }
        let (format, alphabet) = (FORMAT.to_owned(), alphabet.names().to_vec());
        let header = Header { format, version: VERSION, teacher, alphabet, runs, discards_earlier: false };
        Ok(Journal { name, file, header, loaded_bytes: 0 })
    }

    /// Passes each complete line to `visit`, removes a truncated last line, and appends a header if one is needed.
    pub(super) fn load(&mut self, control: &Control, mut visit: impl FnMut(Line) -> Result<()>) -> Result<()> {
        let last = self.read_lines(control, &mut visit).map_err(|error| error.in_file(&self.name))?;
        let has_grown = last.as_ref().is_none_or(|last| last.alphabet.len() < self.header.alphabet.len());
        // A teacher's inputs are often listed in its command or its code, so new inputs change its fingerprint.
        if !has_grown && last.is_some_and(|last| last.teacher != self.header.teacher) {
            return Err(Error::input(CacheError::TeacherMismatch).in_file(&self.name));
        }
        self.roll_back()?;
        if has_grown {
            visit(Line::Header { discards_earlier: false })?;
            self.loaded_bytes += self.append(&self.header)?;
        }
        Ok(())
    }

    /// Sets `loaded_bytes` to the end of the last complete line, and returns the last header.
    fn read_lines(&mut self, control: &Control, visit: &mut impl FnMut(Line) -> Result<()>) -> Result<Option<Header>> {
        let io_error = |error| Error::io(&self.name, error);
        let (mut reader, mut line, mut last) = (BufReader::new(&self.file), Vec::new(), None);
        reader.rewind().map_err(io_error)?;
        self.loaded_bytes = 0;
        let header_start = format!(r#"{{"format":"{FORMAT}","#);
        for number in 1.. {
            control.check()?;
            line.clear();
            let read = (&mut reader).take(limits::MAX_LINE_BYTES as u64).read_until(b'\n', &mut line);
            if read.map_err(io_error)? == limits::MAX_LINE_BYTES {
                return Err(Error::limit("bytes in a line", limits::MAX_LINE_BYTES).at_line(number));
            }
            limits::check_json_line(&line).map_err(|error| error.at_line(number))?;
            let is_header = line.starts_with(header_start.as_bytes());
            if !line.ends_with(b"\n") {
                // Any other unterminated first line belongs to an unrelated file, which must not be truncated.
                if number == 1 && !is_header && !header_start.as_bytes().starts_with(&line) {
                    parse_header(&line, &self.header)?;
                }
                break;
            }
            if number == 1 || is_header {
                let header = last.insert(parse_header(&line, &self.header)?);
                visit(Line::Header { discards_earlier: header.discards_earlier })?;
            } else if !line.trim_ascii().is_empty() {
                let record = serde_json::from_slice(&line).map_err(|_| Error::input(CacheError::MalformedLine));
                record.and_then(|record| visit(Line::Record(record))).map_err(|error| error.at_line(number))?;
            }
            self.loaded_bytes += line.len() as u64;
        }
        Ok(last)
    }

    /// Appends a line in one unbuffered write, so that a kill can truncate only that line. Returns its length.
    pub(super) fn append(&self, record: &impl Serialize) -> Result<u64> {
        let written = serde_json::to_vec(record).map_err(std::io::Error::from).and_then(|mut line| {
            line.push(b'\n');
            (&self.file).write_all(&line).map(|()| line.len() as u64)
        });
        written.map_err(|error| Error::io(&self.name, error))
    }

    /// Removes the lines that were appended since the file was loaded.
    pub(super) fn roll_back(&self) -> Result<()> {
        self.file.set_len(self.loaded_bytes).map_err(|error| Error::io(&self.name, error))
    }

    /// Marks all records so far as stale. They stay in the file.
    pub(super) fn discard_records(&self) -> Result<()> {
        self.append(&Header { discards_earlier: true, ..self.header.clone() }).map(drop)
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Closing is not enough while another thread is spawning a child process, which shares the lock.
        let _ = self.file.unlock();
    }
}

fn parse_header(line: &[u8], expected: &Header) -> Result<Header> {
    let header = serde_json::from_slice::<Header>(line).ok().filter(|header| header.format == FORMAT);
    let header = header.ok_or_else(|| Error::input(CacheError::NotACache))?;
    let names = FxHashSet::from_iter(&expected.alphabet);
    if !(1..=VERSION).contains(&header.version) {
        Err(Error::input(CacheError::UnsupportedVersion { version: header.version, max_version: VERSION }))
    } else if header.runs != expected.runs {
        Err(Error::input(CacheError::KindMismatch))
    } else if let Some(name) = header.alphabet.iter().find(|name| !names.contains(name)) {
        Err(Error::input(CacheError::AlphabetMismatch { name: name.clone() }))
    } else {
        Ok(header)
    }
}
