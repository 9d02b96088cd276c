//! Text from a file, standard input or memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Take};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use dfalearn_core::message::{option, quote};
use dfalearn_core::output::extension;
use dfalearn_core::{Control, Error, Result, limits};

const BUFFER_BYTES: usize = 1 << 16;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

dfalearn_core::diagnostics! {
    /// Why the bytes of a file could not be read as text.
    pub enum TextError {
        InvalidUtf8 => "this is not UTF-8 text: save the file as UTF-8";
        UnspecifiedEncoding => "this is not UTF-8 text: save the file as UTF-8, or name its encoding, as in {}",
            option("encoding").with_text("windows-1252");
        InvalidText { encoding: &'static str } => "this is not {encoding} text";
        UnknownEncoding { label: String } =>
            "unknown encoding {}: give a label such as windows-1252 or shift_jis", quote(label);
        NulByte => "text holds no NUL byte, so this is binary, or UTF-16 with no byte-order mark: save it as UTF-8";
    }
}

/// A named stream of text, with gzip unpacked, any byte-order mark removed and UTF-16 decoded.
pub struct Input<'a> {
    name: String,
    reader: BufReader<Box<dyn Read + 'a>>,
    control: Control,
    /// The encoding of text with no byte-order mark, unless it is UTF-8.
    encoding: Option<&'static Encoding>,
    /// Whether `reader` yields UTF-8 yet. The encoding can be set until then.
    is_decoded: bool,
    /// Whether the caller has an option for the encoding, which errors can then suggest.
    has_encoding_option: bool,
    /// Whether [`Self::peek_lines`] returns the lines that are available, instead of waiting for more.
    is_streaming: bool,
}

impl<'a> Input<'a> {
    /// Opens a file, or standard input for `-`.
    ///
    /// # Errors
    /// Fails if the file cannot be opened.
    pub fn open(path: &Path, control: &Control) -> Result<Input<'static>> {
        let input = if path == Path::new("-") {
            Input::new("standard input", io::stdin())
        } else {
            let file = File::open(path).map_err(|error| Error::io(path.display(), error))?;
            Input::new(&path.display().to_string(), file)
        };
        Ok(input.with_control(control))
    }

    /// Reads from `bytes`. `name` appears in messages, and its extension can select a format.
    pub fn new(name: &str, bytes: impl Read + 'a) -> Self {
        let mut bytes = BufReader::with_capacity(BUFFER_BYTES, bytes);
        // A pipe may deliver one byte at first. An error here recurs when the text is read.
        let is_gzip = bytes.fill_buf().is_ok_and(|start| start.starts_with(&GZIP_MAGIC) || start == &GZIP_MAGIC[..1]);
        let bytes: Box<dyn Read + 'a> = if is_gzip { Box::new(GzipReader::new(bytes)) } else { Box::new(bytes) };
        let (name, reader) = (name.to_owned(), BufReader::with_capacity(BUFFER_BYTES, bytes));
        Input {
            name,
            reader,
            control: Control::new(),
            encoding: None,
            is_decoded: false,
            has_encoding_option: false,
            is_streaming: false,
        }
    }

    pub(super) fn with_control(mut self, control: &Control) -> Self {
        self.control = control.clone();
        self
    }

    pub(super) fn with_streaming(mut self, is_streaming: bool) -> Self {
        self.is_streaming |= is_streaming;
        self
    }

    /// Reads text in the encoding with this label, if one is given. A byte-order mark overrides it.
    pub(super) fn with_encoding(mut self, label: Option<&str>) -> Result<Self> {
        self.has_encoding_option = true;
        if let Some(label) = label {
            // Python and iconv write `latin_1` and `utf-16-le` too.
            let aliases =
                [label.to_owned(), label.replace('_', "-"), label.replace(['_', '-'], ""), label.replace("16-", "16")];
            let encoding = aliases.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
            let encoding = encoding.ok_or_else(|| Error::input(TextError::UnknownEncoding { label: label.into() }))?;
            self.encoding = Some(encoding).filter(|&encoding| encoding != encoding_rs::UTF_8);
        }
        Ok(self)
    }

    /// Returns the buffered first bytes, before they are decoded.
    pub(super) fn peek_bytes(&mut self) -> Result<&[u8]> {
        self.reader.fill_buf().map_err(|error| Error::io(&self.name, error))
    }

    fn into_decoded(mut self) -> Self {
        if !std::mem::replace(&mut self.is_decoded, true) {
            let mut decoder = DecodeReaderBytesBuilder::new();
            let text = decoder
                .encoding(self.encoding)
                .bom_override(true)
                .utf8_passthru(self.encoding.is_none())
                .strip_bom(true)
                .build(self.reader);
            self.reader = BufReader::with_capacity(BUFFER_BYTES, Box::new(text));
        }
        self
    }

    /// Its name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The extension of its name in lower case, without any `.gz`.
    pub fn extension(&self) -> String {
        get_uncompressed_extension(Path::new(&self.name))
    }

    /// Calls `visit` with each line, without its terminator, and with its number.
    ///
    /// # Errors
    /// Fails if the input is unreadable or is not text, or if `visit` fails. The error has the file and the line.
    pub fn for_each_line(self, mut visit: impl FnMut(&str, u64) -> Result<()>) -> Result<()> {
        self.for_each_terminated_line(|line, _, number| visit(line, number))
    }

    /// As [`Self::for_each_line`], with the terminator between the line and its number.
    #[inline]
    pub(super) fn for_each_terminated_line(
        mut self,
        mut visit: impl FnMut(&str, &str, u64) -> Result<()>,
    ) -> Result<()> {
        self = self.into_decoded();
        let mut block = Vec::new();
        let mut number = 0;
        loop {
            self.control.check()?;
            self.read_block(&mut block).map_err(|error| error.at_line(number + 1).in_file(&self.name))?;
            if block.is_empty() {
                return Ok(());
            }
            for (line, ending) in split_lines(self.validate_bytes(&block, number)?) {
                number += 1;
                visit(line, ending, number).map_err(|error| error.at_line(number).in_file(&self.name))?;
            }
            self.control.progress("lines read", number, None);
        }
    }

    /// Returns the first lines, up to `max_lines` of them, and the same input rewound.
    pub(super) fn peek_lines(self, max_lines: usize) -> Result<(String, Self)> {
        self.peek_prefix(max_lines, BUFFER_BYTES)
    }

    /// As [`Self::peek_prefix`], but waits for the lines even if the input is a stream.
    pub(super) fn peek_complete_prefix(mut self, max_lines: usize, max_bytes: usize) -> Result<(String, Self)> {
        let is_streaming = std::mem::take(&mut self.is_streaming);
        let (text, input) = self.peek_prefix(max_lines, max_bytes)?;
        Ok((text, input.with_streaming(is_streaming)))
    }

    /// As [`Self::peek_lines`], but stops after the line that exceeds `max_bytes` in total.
    fn peek_prefix(mut self, max_lines: usize, max_bytes: usize) -> Result<(String, Self)> {
        // Long lines end the preview early, but only huge ones before there are enough to compare.
        const MIN_LINES: usize = 4;
        self = self.into_decoded();
        let mut prefix = Vec::new();
        let mut is_at_end = false;
        for line in 0..max_lines {
            let before = prefix.len();
            self.read_line_end(&mut prefix).map_err(|error| error.at_line(line as u64 + 1).in_file(&self.name))?;
            is_at_end = prefix.len() == before || !prefix.ends_with(b"\n");
            // A first line with a delimiter may be a header, which only the second line can confirm.
            let may_be_header = line == 0 && prefix.iter().any(|byte| b"\t;,|".contains(byte));
            let would_block = self.is_streaming && self.reader.buffer().is_empty() && !may_be_header;
            if is_at_end
                || would_block
                || prefix.len() > if line < MIN_LINES { limits::MAX_LINE_BYTES / 4 } else { max_bytes }
            {
                break;
            }
        }
        let text = split_lines(self.validate_bytes(&prefix, 0)?).take(max_lines).flat_map(<[&str; 2]>::from).collect();
        // A terminal would wait for a second end of input.
        let rest = self.reader.take(if is_at_end { 0 } else { u64::MAX });
        self.reader = BufReader::with_capacity(BUFFER_BYTES, Box::new(Cursor::new(prefix).chain(rest)));
        Ok((text, self))
    }

    /// Returns its decoded bytes, for a parser that is not line-based.
    pub fn into_stream(self) -> impl BufRead + 'a {
        self.into_decoded().reader
    }

    /// The control that can cancel reading.
    pub(super) fn control(&self) -> &Control {
        &self.control
    }

    /// Returns all of its bytes, undecoded. Fails if there are more than `limit`.
    #[cfg(feature = "xlsx")]
    pub(super) fn into_bytes(mut self, limit: usize) -> Result<Vec<u8>> {
        self.read_all(limit)
    }

    fn read_all(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&mut self.reader)
            .take(limit as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| Error::io(&self.name, error))?;
        if bytes.len() > limit {
            return Err(Error::limit("bytes in this kind of file", limit).in_file(&self.name));
        }
        Ok(bytes)
    }

    /// Returns all of the text.
    ///
    /// # Errors
    /// Fails if the input is unreadable, is not text, or has more than `limit` bytes.
    pub fn into_text(mut self, limit: usize) -> Result<String> {
        self = self.into_decoded();
        let bytes = self.read_all(limit)?;
        match String::from_utf8(bytes) {
            Ok(text) => self.check_text(&text, 0).map(|()| text),
            Err(error) => self.validate_bytes(error.as_bytes(), 0).map(str::to_owned),
        }
    }

    /// Replaces `block` with what is buffered and the rest of its last line.
    fn read_block(&mut self, block: &mut Vec<u8>) -> Result<()> {
        block.clear();
        block.extend_from_slice(self.reader.fill_buf().map_err(|error| Error::io(&self.name, error))?);
        self.reader.consume(block.len());
        if block.last().is_some_and(|&last| last != b'\n') {
            self.read_line_end(block)?;
        }
        Ok(())
    }

    fn read_line_end(&mut self, block: &mut Vec<u8>) -> Result<()> {
        let read = (&mut self.reader).take(limits::MAX_LINE_BYTES as u64).read_until(b'\n', block);
        if read.map_err(|error| Error::io(&self.name, error))? == limits::MAX_LINE_BYTES {
            return Err(Error::limit("bytes in a line", limits::MAX_LINE_BYTES));
        }
        Ok(())
    }

    fn validate_bytes<'b>(&self, bytes: &'b [u8], lines_before: u64) -> Result<&'b str> {
        let text = std::str::from_utf8(bytes).map_err(|error| {
            let cause = if self.has_encoding_option { TextError::UnspecifiedEncoding } else { TextError::InvalidUtf8 };
            self.locate_error(cause, &bytes[..error.valid_up_to()], lines_before)
        })?;
        self.check_text(text, lines_before).map(|()| text)
    }

    /// Fails on the decoder's replacement character, and on NUL, which indicates UTF-16 with no byte-order mark.
    fn check_text(&self, text: &str, lines_before: u64) -> Result<()> {
        let find_invalid = |encoding: &'static Encoding| {
            Some((text.find(char::REPLACEMENT_CHARACTER)?, TextError::InvalidText { encoding: encoding.name() }))
        };
        let invalid = self
            .encoding
            .and_then(find_invalid)
            .or_else(|| Some((memchr::memchr(0, text.as_bytes())?, TextError::NulByte)));
        invalid
            .map_or(Ok(()), |(offset, cause)| Err(self.locate_error(cause, &text.as_bytes()[..offset], lines_before)))
    }

    /// Returns an error at the line on which `valid_prefix` ends.
    fn locate_error(&self, cause: TextError, valid_prefix: &[u8], lines_before: u64) -> Error {
        let line = lines_before + 1 + memchr::memchr_iter(b'\n', valid_prefix).count() as u64;
        Error::input(cause).at_line(line).in_file(&self.name)
    }
}

/// Decompresses gzip, and fails at an implausible compression ratio. Blank lines and comments count towards no other limit.
struct GzipReader<R> {
    /// The `Take` counts the compressed bytes.
    decoder: MultiGzDecoder<Take<R>>,
    output_bytes: u64,
}

impl<R: BufRead> GzipReader<R> {
    fn new(compressed: R) -> Self {
        GzipReader { decoder: MultiGzDecoder::new(compressed.take(u64::MAX)), output_bytes: 0 }
    }
}

impl<R: BufRead> Read for GzipReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.decoder.read(buffer)?;
        self.output_bytes += read as u64;
        let (compressed, ratio) = (u64::MAX - self.decoder.get_ref().limit(), limits::MAX_GZIP_RATIO);
        if self.output_bytes > limits::MAX_FREELY_UNPACKED_BYTES as u64 && self.output_bytes / ratio as u64 > compressed
        {
            return Err(io::Error::other(format!(
                "this gzip file grows more than {ratio} times, which is the limit: if it is valid, unpack it first"
            )));
        }
        Ok(read)
    }
}

/// Returns each line of `text` with its terminator: LF, CRLF, CR or, at the very end, nothing.
#[inline]
pub(super) fn split_lines(mut text: &str) -> impl Iterator<Item = (&str, &str)> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
        let ending;
        (ending, text) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        (line.len() + ending.len() > 0).then_some((line, ending))
    })
}

/// Returns the extension of `path` in lower case, without any `.gz`.
pub(super) fn get_uncompressed_extension(path: &Path) -> String {
    match extension(path) {
        outer if outer == "gz" => extension(&path.with_extension("")),
        outer => outer,
    }
}
