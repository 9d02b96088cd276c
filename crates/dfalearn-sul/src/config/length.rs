//! Length fields in binary messages, such as `u16(…)`, whose value is computed when the message is sent.

/// The name of each field, with its size in bytes, or `None` for a varint, and whether it is little-endian.
const FORMATS: [(&str, Option<usize>, bool); 10] = [
    ("u8", Some(1), false),
    ("u16", Some(2), false),
    ("u24", Some(3), false),
    ("u32", Some(4), false),
    ("u64", Some(8), false),
    ("u16le", Some(2), true),
    ("u24le", Some(3), true),
    ("u32le", Some(4), true),
    ("u64le", Some(8), true),
    ("varint", None, true),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LengthField {
    format_index: u8,
    /// What is added to the number of bytes in the parentheses.
    adjustment: i32,
}

impl LengthField {
    /// If `text` starts with a field such as `u32+4(`, returns it and the text after the parenthesis.
    pub(super) fn parse(text: &str) -> Option<(Self, &str)> {
        let (header, rest) = text.starts_with(['u', 'v']).then(|| text.split_once('('))??;
        let (name, adjustment) = header.split_at(header.find(['+', '-']).unwrap_or(header.len()));
        let format_index = FORMATS.iter().position(|format| format.0 == name)? as u8;
        let adjustment = if adjustment.is_empty() { 0 } else { adjustment.parse().ok()? };
        Some((LengthField { format_index, adjustment }, rest))
    }

    /// Returns the field for contents of `length` bytes, or `None` if the value does not fit.
    pub(super) fn encode(self, length: usize) -> Option<Vec<u8>> {
        let (_, size, is_little_endian) = FORMATS[usize::from(self.format_index)];
        let value = (length as u64).checked_add_signed(self.adjustment.into())?;
        let bit_count = value.checked_ilog2().map_or(1, |exponent| exponent as usize + 1);
        let Some(size) = size else {
            let get_group = |shift: usize| (value >> shift) as u8 & 0x7f | u8::from(shift + 7 < bit_count) << 7;
            return Some((0..bit_count).step_by(7).map(get_group).collect());
        };
        let bytes = if is_little_endian { &value.to_le_bytes()[..size] } else { &value.to_be_bytes()[8 - size..] };
        (bit_count <= 8 * size).then(|| bytes.to_vec())
    }
}
