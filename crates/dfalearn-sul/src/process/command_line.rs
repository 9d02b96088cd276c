//! Splits a command line into arguments.

use dfalearn_core::message::quote;
use dfalearn_core::{Error, Result};

dfalearn_core::diagnostics! {
    /// Why a command could not be run.
    pub enum CommandError {
        UnclosedQuote { command: String } => "the command {} has an unclosed quote", quote(command);
        Empty { command: String } => "the command {} names no program", quote(command);
        SpawnFailed { program: String, cause: String } => "{} could not be started: {cause}", quote(program);
    }
}

/// Splits `command` as a POSIX shell would, except that on Windows a backslash escapes only a double quote.
pub(crate) fn split_command(command: &str) -> Result<Vec<String>> {
    let arguments = if cfg!(windows) { shlex::split(&escape_backslashes(command)) } else { shlex::split(command) };
    match arguments {
        None => Err(Error::input(CommandError::UnclosedQuote { command: command.to_owned() })),
        Some(arguments) if arguments.is_empty() => Err(Error::input(CommandError::Empty { command: command.into() })),
        Some(arguments) => Ok(arguments),
    }
}

/// Doubles each backslash that Windows takes literally but a POSIX shell does not. Both treat a run of backslashes
/// before a double quote alike.
fn escape_backslashes(command: &str) -> String {
    let (mut escaped, mut open_quote, mut is_escaped) = (String::new(), None, false);
    for (index, character) in command.char_indices() {
        escaped.push(character);
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' if open_quote == Some('\'') => {}
            '\\' if command[index..].trim_start_matches('\\').starts_with('"') => is_escaped = true,
            '\\' => escaped.push('\\'),
            '\'' | '"' if open_quote.is_none() => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            _ => {}
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_keep_their_backslashes() {
        let cases: [(_, &[_]); 5] = [
            (r"C:\tools\check.exe \\host\share\ x", &[r"C:\tools\check.exe", r"\\host\share\", "x"]),
            (r#""C:\Program Files\it's\a.exe" "\\host\$x""#, &[r"C:\Program Files\it's\a.exe", r"\\host\$x"]),
            (r"'C:\a b\' .\c", &[r"C:\a b\", r".\c"]),
            (r#"a "say \"x\y\"" b\c"#, &["a", r#"say "x\y""#, r"b\c"]),
            (r#"a "C:\dir\\" b\"#, &["a", r"C:\dir\", r"b\"]),
        ];
        for (command, expected) in cases {
            assert_eq!(shlex::split(&escape_backslashes(command)).unwrap(), expected);
        }
    }
}
