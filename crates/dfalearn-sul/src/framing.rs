//! Splits a stream of bytes into replies.

use std::ops::Range;

use regex::bytes::Regex;

#[derive(Clone, Debug)]
pub(crate) enum Framing {
    /// One line, or lines until one matches.
    Lines(Option<Regex>),
    /// Up to the first match, and as many bytes more as its group `length` says.
    Until(Regex),
    Fixed(usize),
    /// A field of `size` bytes at `offset`, or a varint if `size` is `None`, holds the length of the rest minus `adjustment`.
    LengthPrefixed {
        offset: usize,
        size: Option<usize>,
        little_endian: bool,
        adjustment: i64,
    },
    Datagram,
}

impl Framing {
    /// Returns true for a text protocol, whose messages end in a line break.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self, Framing::Lines(_) | Framing::Until(_))
    }

    /// If `bytes` start with a complete reply, returns its length and the range of the group that names its output.
    pub(crate) fn find_reply(&self, bytes: &[u8]) -> Option<(usize, Option<Range<usize>>)> {
        let (end, name) = match self {
            Framing::Lines(last) => {
                let mut start = 0;
                memchr::memchr_iter(b'\n', bytes).find_map(|end| {
                    let line_start = std::mem::replace(&mut start, end + 1);
                    let line = &bytes[line_start..end];
                    let Some(last) = last else { return Some((end + 1, None)) };
                    let groups = last.captures(line.strip_suffix(b"\r").unwrap_or(line))?;
                    Some((end + 1, groups.get(1).map(|name| line_start + name.start()..line_start + name.end())))
                })?
            }
            Framing::Until(pattern) => {
                let groups = pattern.captures(bytes)?;
                let length = groups.name("length");
                let body_length = length.and_then(|digits| str::from_utf8(digits.as_bytes()).ok()?.parse().ok());
                (
                    groups.get_match().end().saturating_add(body_length.unwrap_or(0)),
                    groups.get(1).filter(|&first| Some(first) != length).map(|name| name.range()),
                )
            }
            Framing::Fixed(length) => (*length, None),
            &Framing::LengthPrefixed { offset, size, little_endian, adjustment } => {
                let field = bytes.get(offset..)?;
                let find_varint_size = || field.iter().position(|byte| byte & 0x80 == 0).map(|last| last + 1);
                let field = field.get(..size.or_else(find_varint_size)?)?;
                let base: i64 = if size.is_some() { 256 } else { 128 };
                let push_digit =
                    |number: i64, &byte: &u8| number.saturating_mul(base).saturating_add(i64::from(byte) % base);
                let count = if little_endian || size.is_none() {
                    field.iter().rfold(0, push_digit)
                } else {
                    field.iter().fold(0, push_digit)
                };
                let rest = usize::try_from(count.saturating_add(adjustment).max(0)).ok()?;
                (rest.saturating_add(offset + field.len()), None)
            }
            Framing::Datagram => (bytes.len(), None),
        };
        (1..=bytes.len()).contains(&end).then_some((end, name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_is_found_only_once_it_is_complete() {
        let pattern = |text| Regex::new(text).unwrap();
        let length_prefixed =
            |size, little_endian, adjustment| Framing::LengthPrefixed { offset: 1, size, little_endian, adjustment };
        let long = [&b"0\x81\x01"[..], &[0; 129]].concat();
        let cases: [(_, &[u8], Option<&[u8]>); 8] = [
            (Framing::Lines(None), b"ok\r\n", None),
            (Framing::Lines(Some(pattern(r"^(\d+) .*k$"))), b"250-a\r\n250 ok\r\n", Some(b"250")),
            (Framing::Until(pattern("> ")), b"1\n> ", None),
            (Framing::Until(pattern(r"(\w+) (?<length>\d+)\n")), b"OK 3\na\nb", Some(b"OK")),
            (Framing::Fixed(3), b"abc", None),
            (length_prefixed(Some(4), false, -4), b"Z\0\0\0\x05I", None),
            (length_prefixed(Some(2), true, 0), b"Z\x02\0ab", None),
            (length_prefixed(None, false, 0), &long, None),
        ];
        for (framing, reply, name) in cases {
            assert!((0..reply.len()).all(|end| framing.find_reply(&reply[..end]).is_none()), "{framing:?}");
            let (length, range) = framing.find_reply(&reply.repeat(2)).unwrap();
            assert_eq!((length, range.map(|range| &reply[range])), (reply.len(), name), "{framing:?}");
        }
    }
}
