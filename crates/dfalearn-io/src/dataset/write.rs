//! Writes labelled words.

use core::fmt::NumBuffer;
use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::csv::{CsvWriter, escape_formula};
use super::error::DatasetError;
use super::options::SampleFormat;
use crate::input::get_uncompressed_extension;
use dfalearn_core::output::{extension, write_file};
use dfalearn_core::sample::OutputSample;
use dfalearn_core::{Alphabet, Error, ModelKind, Result, Sample, Split, Symbol};

/// A callback that writes one word with its label.
pub type WriteWord<'a> = dyn FnMut(&[Symbol], bool) -> io::Result<()> + 'a;

/// Writes the `count` labelled words that `produce` generates, without buffering them.
///
/// The format is Abbadingo unless the extension is `.csv`, `.tsv`, `.jsonl` or `.stamina`. A further
/// `.gz` compresses the file.
///
/// # Errors
/// Fails if the extension is unsupported, if the format cannot store a symbol, or if the file cannot be written.
pub fn write_words(
    path: &Path,
    alphabet: &Alphabet,
    count: u64,
    produce: impl FnOnce(&mut WriteWord<'_>) -> io::Result<()>,
) -> Result<()> {
    let format = select_output_format(path, alphabet).map_err(|error| error.in_file(path.display()))?;
    write_compressed(path, |out| match format {
        SampleFormat::Csv | SampleFormat::Tsv => {
            let mut table = CsvWriter::new(out, format);
            table.write([get_word_column_name(alphabet), "label"])?;
            produce(&mut |word, label| {
                table.write([&*escape_formula(&alphabet.text(word)), if label { "1" } else { "0" }])
            })
        }
        SampleFormat::JsonLines => produce(&mut |word, label| {
            writeln!(out, "{}", json!({"word": word_to_json(&alphabet.decode(word), alphabet), "label": label}))
        }),
        _ => {
            if format == SampleFormat::Abbadingo {
                writeln!(out, "{count} {}", alphabet.len())?;
            }
            let bytes: Option<Vec<u8>> =
                alphabet.names().iter().map(|name| (name.len() == 1).then(|| name.as_bytes()[0])).collect();
            let mut row = Vec::new();
            produce(&mut |word, label| {
                row.clear();
                if format == SampleFormat::Abbadingo {
                    row.extend([b'0' + u8::from(label), b' ']);
                    row.extend_from_slice(word.len().format_into(&mut NumBuffer::new()).as_bytes());
                } else {
                    row.push(if label { b'+' } else { b'-' });
                }
                match &bytes {
                    Some(bytes) => row.extend(word.iter().flat_map(|symbol| [b' ', bytes[symbol.index()]])),
                    None => word.iter().for_each(|&symbol| {
                        row.push(b' ');
                        row.extend_from_slice(alphabet.name(symbol).as_bytes());
                    }),
                }
                row.push(b'\n');
                out.write_all(&row)
            })
        }
    })
}

/// Writes a sample as [`write_words`] does, each word as often as it occurs.
///
/// # Errors
/// As for [`write_words`].
pub fn write_sample(path: &Path, sample: &Sample) -> Result<()> {
    write_words(path, sample.alphabet(), sample.count(true) + sample.count(false), |write| {
        sample
            .examples()
            .try_for_each(|example| (0..example.count).try_for_each(|_| write(&example.word, example.label)))
    })
}

/// Writes a sample with outputs as JSON Lines, each row as often as it occurs. A further `.gz` compresses the file.
///
/// A row is `{"inputs": […], "outputs": […]}`, or `{"word": …, "label": …}` if each is a word with a Moore machine's label.
///
/// # Errors
/// Fails if the extension is not `.jsonl`, or if the file cannot be written.
pub fn write_traces(path: &Path, sample: &OutputSample) -> Result<()> {
    if SampleFormat::of_extension(&get_uncompressed_extension(path)) != Some(SampleFormat::JsonLines)
        && path != Path::new("-")
    {
        return Err(Error::input(DatasetError::UnwritableOutputs).in_file(path.display()));
    }
    let (alphabet, names) = (sample.alphabet(), sample.output_alphabet());
    // A label cannot be empty, and loses the spaces around it.
    let mut are_labels =
        sample.kind() == ModelKind::Moore && names.names().iter().all(|name| !name.is_empty() && name.trim() == name);
    sample.for_each(|trace| are_labels &= trace.outputs.len() == 1);
    write_compressed(path, |out| {
        let mut result = Ok(());
        sample.for_each(|trace| {
            let (inputs, outputs) = (alphabet.decode(trace.inputs), names.decode(trace.outputs));
            let row = match are_labels {
                true => json!({"word": word_to_json(&inputs, alphabet), "label": outputs[0]}),
                false => json!({"inputs": inputs, "outputs": outputs}),
            };
            if result.is_ok() {
                result = writeln!(out, "{row}");
            }
        });
        result
    })
}

/// Returns the format that `path` denotes. Fails if the symbols of `alphabet` would not survive a round trip.
fn select_output_format(path: &Path, alphabet: &Alphabet) -> Result<SampleFormat> {
    let extension = get_uncompressed_extension(path);
    let format = SampleFormat::of_extension(&extension).unwrap_or(SampleFormat::Abbadingo);
    let writable =
        [SampleFormat::Abbadingo, SampleFormat::Stamina, SampleFormat::Csv, SampleFormat::Tsv, SampleFormat::JsonLines];
    if extension == "json" || !writable.contains(&format) {
        return Err(Error::input(DatasetError::UnwritableExtension { extension }));
    }
    let is_unrepresentable = |name: &&String| match format {
        SampleFormat::JsonLines => false,
        _ if name.contains('\0') => true,
        SampleFormat::Csv | SampleFormat::Tsv => !alphabet.parse(name).is_ok_and(|word| word.len() == 1),
        _ => name.contains(char::is_whitespace),
    };
    match alphabet.names().iter().find(is_unrepresentable) {
        Some(name) => Err(Error::input(DatasetError::UnwritableSymbol { name: name.clone(), format })),
        None => Ok(format),
    }
}

/// As [`write_file`], and through gzip if the path ends in `.gz`.
pub(crate) fn write_compressed(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    write_file(path, |out| {
        if extension(path) != "gz" {
            return write(out);
        }
        let mut encoder = io::BufWriter::new(GzEncoder::new(out, Compression::default()));
        write(&mut encoder)?;
        encoder.into_inner()?.finish().map(drop)
    })
}

/// Returns the name of the word column. Readers split a column named `tokens` at white space.
pub(crate) fn get_word_column_name(alphabet: &Alphabet) -> &'static str {
    let splits_at_spaces =
        matches!(alphabet.split(), Split::Whitespace | Split::Unstated) && alphabet.separator() == " ";
    if splits_at_spaces { "tokens" } else { "word" }
}

/// Returns a string if characters are symbols, and otherwise an array.
pub(crate) fn word_to_json(names: &[&str], alphabet: &Alphabet) -> Value {
    let are_characters = alphabet.separator().is_empty() && names.iter().all(|name| name.chars().count() == 1);
    if are_characters { names.concat().into() } else { names.into() }
}
