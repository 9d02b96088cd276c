//! Finds secrets in bytes, and formats bytes with placeholders in their stead.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use base64::prelude::{BASE64_STANDARD, Engine};

/// A shorter value, like a number of any length, matches only as a whole token, since it also occurs by coincidence.
pub(crate) const MIN_SUBSTRING_BYTES: usize = 4;

/// The bytes that a value occupies, and the index of its placeholder.
pub(crate) type Span = (Range<usize>, usize);

/// The placeholder index of a secret that has no name, such as a cookie. It is shown as `{secret}`.
pub(crate) const UNNAMED: usize = usize::MAX;

/// Secret values, in each encoding in which they may be printed.
#[derive(Default)]
pub(crate) struct SecretSet {
    /// The placeholder index of each encoded value.
    placeholders: BTreeMap<Vec<u8>, usize>,
    /// A bit for each byte that starts a value.
    first_bytes: [u64; 4],
    byte_count: usize,
}

impl SecretSet {
    /// Adds `value`, which is not empty. Returns true if it is new.
    pub(crate) fn insert(&mut self, value: &[u8], placeholder: usize) -> bool {
        if self.placeholders.contains_key(value) {
            return false;
        }
        let mut encodings = vec![value.to_vec(), value.escape_ascii().collect(), escape_bytes(value).into()];
        if value.len() >= MIN_SUBSTRING_BYTES {
            let hex = [format_hex(value), format_hex(value).replace(' ', "")];
            encodings.extend(hex.into_iter().flat_map(|hex| [hex.to_uppercase().into(), hex.into()]));
        }
        encodings.extend(list_base64_encodings(value).into_iter().chain(list_json_encodings(value)).map(Vec::from));
        // A form has `+` for a space. Any other percent-encoding is undone in `find_spans`.
        encodings.push(value.iter().map(|&byte| if byte == b' ' { b'+' } else { byte }).collect());
        encodings.sort_unstable();
        encodings.dedup();
        self.byte_count += encodings.iter().map(Vec::len).sum::<usize>();
        encodings.iter().for_each(|encoded| self.first_bytes[usize::from(encoded[0] / 64)] |= 1 << (encoded[0] % 64));
        self.placeholders.extend(encodings.into_iter().map(|encoded| (encoded, placeholder)));
        true
    }

    /// An upper bound on the total length of the stored values.
    pub(crate) fn byte_count(&self) -> usize {
        self.byte_count
    }

    /// Returns the longest secret at each offset of `text` where one starts, with or without percent-encoding.
    pub(crate) fn find_spans(&self, text: &[u8]) -> Vec<Span> {
        let mut spans = self.find_literal_spans(text);
        if text.contains(&b'%') {
            let (decoded, offsets) = decode_percent(text);
            let to_original = |(range, index): Span| (offsets[range.start]..offsets[range.end], index);
            spans.extend(self.find_literal_spans(&decoded).into_iter().map(to_original));
        }
        spans
    }

    fn find_literal_spans(&self, text: &[u8]) -> Vec<Span> {
        let offsets =
            (0..text.len()).filter(|&i| self.first_bytes[usize::from(text[i] / 64)] >> (text[i] % 64) & 1 == 1);
        offsets.filter_map(|start| self.find_longest_at(text, start)).collect()
    }

    fn find_longest_at(&self, text: &[u8], start: usize) -> Option<Span> {
        let mut key = &text[start..];
        loop {
            // Any secret that is a prefix of `key` is also a prefix of the greatest secret that does not exceed it.
            let bounds = (Bound::Unbounded, Bound::Included(key));
            let (value, &placeholder) = self.placeholders.range::<[u8], _>(bounds).next_back()?;
            let common_length = value.iter().zip(key).take_while(|(left, right)| left == right).count();
            if common_length == value.len() && is_valid_match(text, start..start + value.len()) {
                return Some((start..start + value.len(), placeholder));
            }
            key = &key[..common_length.min(value.len() - 1)];
        }
    }
}

/// Returns the text that `value` becomes in Base64 of either alphabet, alone or at any offset in a longer message.
fn list_base64_encodings(value: &[u8]) -> Vec<String> {
    let mut encodings = vec![BASE64_STANDARD.encode(value)];
    for offset in (0..3).filter(|_| value.len() >= MIN_SUBSTRING_BYTES) {
        let padded = BASE64_STANDARD.encode([&[0; 2][..offset], value].concat());
        // A character at either end may also have bits of the neighbouring byte.
        let (start, bit_count) = ((8 * offset).div_ceil(6), 8 * (offset + value.len()));
        encodings.extend([bit_count / 6, bit_count.div_ceil(6), padded.len()].map(|end| padded[start..end].to_owned()));
    }
    encodings.into_iter().flat_map(|text| [text.replace('+', "-").replace('/', "_"), text]).collect()
}

/// Returns the text that `value` becomes inside a JSON string, with and without the optional escapes.
fn list_json_encodings(value: &[u8]) -> [String; 3] {
    let quoted = serde_json::Value::from(String::from_utf8_lossy(value)).to_string();
    let escaped = &quoted[1..quoted.len() - 1];
    let to_ascii = |unit: u16| if unit < 128 { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    let ascii: String = escaped.encode_utf16().map(to_ascii).collect();
    [escaped.to_owned(), ascii.replace('/', "\\/"), ascii]
}

/// Decodes each `%XX` in `text`. Also returns the offset in `text` of each decoded byte, and of the end.
fn decode_percent(text: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut decoded, mut offsets, mut offset) = (Vec::new(), vec![0], 0);
    while let Some(&byte) = text.get(offset) {
        let get_digit = |index: usize| char::from(*text.get(offset + index)?).to_digit(16);
        let escape = get_digit(1).zip(get_digit(2)).filter(|_| byte == b'%');
        decoded.push(escape.map_or(byte, |(high, low)| (high * 16 + low) as u8));
        offset += if escape.is_some() { 3 } else { 1 };
        offsets.push(offset);
    }
    (decoded, offsets)
}

/// Returns the ranges of `text` that match `value`, by the rule at [`MIN_SUBSTRING_BYTES`].
pub(crate) fn find_matches(text: &[u8], value: &[u8]) -> Vec<Range<usize>> {
    let ranges = memchr::memmem::find_iter(text, value).map(|start| start..start + value.len());
    if value.is_empty() { Vec::new() } else { ranges.filter(|range| is_valid_match(text, range.clone())).collect() }
}

fn is_valid_match(text: &[u8], range: Range<usize>) -> bool {
    let is_digits = text[range.clone()].iter().all(u8::is_ascii_digit);
    let is_token_byte = if is_digits { u8::is_ascii_digit } else { u8::is_ascii_alphanumeric };
    let splits_token =
        |offset| offset > 0 && text.get(offset - 1..=offset).is_some_and(|pair: &[u8]| pair.iter().all(is_token_byte));
    (range.len() >= MIN_SUBSTRING_BYTES && !is_digits) || !(splits_token(range.start) || splits_token(range.end))
}

/// Formats `range` of `bytes` as pieces of text: `{name}` for each of `spans`, and `format` of the bytes between them.
pub(crate) fn replace_spans(
    bytes: &[u8],
    range: Range<usize>,
    mut spans: Vec<Span>,
    names: &[String],
    format: fn(&[u8]) -> String,
) -> Vec<String> {
    spans.retain(|(span, _)| span.start.max(range.start) < span.end.min(range.end));
    spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    let (mut pieces, mut offset) = (Vec::new(), range.start);
    for (span, placeholder) in spans {
        if span.start > offset {
            pieces.push(format(&bytes[offset..span.start]));
        }
        if span.start >= offset || pieces.is_empty() {
            pieces.push(format!("{{{}}}", names.get(placeholder).map_or("secret", String::as_str)));
        }
        offset = offset.max(span.end);
    }
    pieces.extend((offset < range.end).then(|| format(&bytes[offset..range.end])));
    pieces
}

/// Formats `bytes` as text that is safe to print, in the notation of patterns.
pub(crate) fn escape_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c.is_control() || c == '\\' {
                true => text.extend(c.encode_utf8(&mut [0; 4]).as_bytes().escape_ascii().map(char::from)),
                false => text.push(c),
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

pub(crate) fn format_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_is_replaced_and_short_values_only_as_tokens() {
        let (mut secrets, names) = (SecretSet::default(), ["a", "b", "c", "d", "e"].map(String::from));
        for (index, value) in [&b"pass"[..], b"password", b"20", b"k\xff\ny", b"wordy"].into_iter().enumerate() {
            assert!(secrets.insert(value, index) && !secrets.insert(value, index));
        }
        for (text, expected) in [
            (&b"passport password xpass"[..], "{a}port {b} x{a}"),
            (b"200 20 id20 120", "200 {c} id{c} 120"),
            (b"k\xff\ny k\\xff\\ny 6BFF0A79 6b ff 0a 79", "{d} {d} {d} {d}"),
            (b"passwordy!", "{b}!"),
        ] {
            let pieces = replace_spans(text, 0..text.len(), secrets.find_spans(text), &names, escape_bytes);
            assert_eq!(pieces.concat(), expected);
        }
    }
}
