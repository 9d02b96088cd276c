//! The value of `--alphabet`.

use dfalearn::{Alphabet, Error, Result};

dfalearn::diagnostics! {
    /// Why the value is ambiguous.
    enum AlphabetSyntaxError {
        AmbiguousComma { json: serde_json::Value } =>
            "this could be two names, or characters with a comma among them: put the comma last for characters, or \
             write {json} for names";
        Range => "a range is not expanded: list every character, with any - last";
    }
}

pub const HELP: &str =
    r#"The symbols in order: characters (ab), names between commas (open,close), or JSON (["a,b","c"])"#;

/// Parses a JSON array, names between commas, or else one symbol for each character.
pub fn parse_alphabet(text: &str) -> Result<Alphabet> {
    if let Ok(names) = serde_json::from_str::<Vec<String>>(text)
        && !names.is_empty()
    {
        return Alphabet::new(names);
    }
    let names: Vec<&str> =
        text.split(',').map(|name| if name.trim().is_empty() { name } else { name.trim() }).collect();
    let characters = Alphabet::from_characters(text);
    let could_be_characters = characters.is_ok() && text.chars().count() > "a,b".len();
    match names[..] {
        [left, right] if could_be_characters && !names.contains(&"") && !(is_name(left) && is_name(right)) => {
            Err(Error::input(AlphabetSyntaxError::AmbiguousComma { json: serde_json::json!(names) }))
        }
        [_, _, ..] if !names.contains(&"") => Alphabet::new(names),
        _ if has_range(text) => Err(Error::input(AlphabetSyntaxError::Range)),
        _ => characters,
    }
}

/// Returns true if `text` looks like a word or a number, and not like a list of characters such as `abcd` or `+-`.
fn is_name(text: &str) -> bool {
    let has_run =
        text.as_bytes().windows(4).any(|window| window.windows(2).all(|pair| pair[1].wrapping_sub(pair[0]) == 1));
    let is_identifier = text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' '));
    text.contains(char::is_alphanumeric) && is_identifier && !has_run
}

/// Returns true if a dash in `text` denotes the digits or letters between its neighbours, as in `a-z`.
fn has_range(text: &str) -> bool {
    let classes = [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase];
    let is_range = |&[first, dash, last]: &[u8; 3]| {
        dash == b'-' && classes.iter().any(|is_member| is_member(&first) && is_member(&last)) && first + 1 < last
    };
    text.as_bytes().array_windows().any(is_range)
}

#[cfg(test)]
mod tests {
    use super::parse_alphabet;

    #[test]
    fn parses_names_and_characters_and_rejects_ambiguous_text() {
        let parse = |text| parse_alphabet(text).map(|alphabet| alphabet.names().join("|")).map_err(|e| e.to_string());
        for (text, names) in [
            ("ab", "a|b"),
            ("0,1", "0|1"),
            ("(,)", "(|)"),
            ("up,down", "up|down"),
            ("open, close", "open|close"),
            ("a,b, ", "a|b| "),
            ("01.,", "0|1|.|,"),
            ("09-", "0|9|-"),
            ("[]", "[|]"),
            (r#"["a,b", "c"]"#, "a,b|c"),
        ] {
            assert_eq!(parse(text).as_deref(), Ok(names));
        }
        for (text, cause) in
            [("0123456789,.", "comma last"), ("0123,ab", "comma last"), ("a-z", "range"), ("aa", "twice")]
        {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
