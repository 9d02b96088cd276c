//! Errors in a system file.

use dfalearn_core::message::quote;

dfalearn_core::diagnostics! {
    /// Why a system file was refused.
    pub enum ConfigError {
        Syntax { cause: String } => "this is not TOML: {cause}";
        UnknownKey { name: String, known: Vec<String> } => "unknown key {}", format_suggestion(name, known);
        UnknownPlaceholder { name: String, known: Vec<String> } =>
            "unknown placeholder {} (for the text itself, double the braces)", format_suggestion(name, known);
        UnknownInput { name: String, known: Vec<String> } => "unknown input {}", format_suggestion(name, known);
        MissingKey { table: String, key: &'static str } => "{table} needs the key {key}";
        ConflictingKeys { first: String, second: String } => "give {first} or {second}, not both";
        InapplicableKey { key: String, requirement: &'static str } => "{key} applies only with {requirement}";
        MisplacedSetting { key: String, table: String } =>
            "{key} is a setting: move it above [{table}] and all other tables, or rename the entry";
        InvalidValue { key: String, expected: &'static str } => "{key} must be {expected}";
        OutOfRange { key: String, min: usize, max: usize } => "{key} must be a whole number from {min} to {max}";
        InvalidPattern { key: String, cause: regex::Error } => "{key} is not a regular expression: {cause}";
        InvalidHex { rest: String } => "hex takes pairs of digits, 'text', {{placeholders}} and lengths such as u16(…), but found {}", quote(rest);
        UnclosedLength => "a length's opening parenthesis is never closed";
        InvalidHeader { name: String } => "the header {} has an invalid name, or is one that cannot be set", quote(name);
        CaptureInAddress => "a capture cannot be the host or the port of a URL, since a server could then redirect the requests";
        FeatureDisabled => "HTTP and TLS need a build with the feature http";
        InvalidCaptureName => "a capture's name is letters, digits and _, and none of port, dir, here, run";
        NoSystem => "a system needs an address, a command to start, or both, unless its inputs are commands";
        PlaceholderNeedsStart => "{{port}} and {{dir}} are for a server that the file starts: add start, or remove them";
        SharedAddress => "parallel servers need {{port}} or {{dir}} in their address";
        FileOutsideDirectory => "a file's name must lie inside {{dir}}";
        UnquotedFileName => "a file's name needs quotes if it has a dot";
        InputEqualsBarrier => "this input is the same as the barrier, so it needs the key replies";
        EmptyReset => "this reset would do nothing: give send or command";
        MissingVariable { name: String } => "the environment variable {name} is not set, or is empty";
    }
}

/// Quotes `name`, and lists `known` with the most similar one first.
fn format_suggestion(name: &str, known: &[String]) -> String {
    let similarity = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().max_by(|left, right| similarity(left).total_cmp(&similarity(right)));
    format!("{}: the nearest is {}, among {}", quote(name), quote(nearest.map_or("", String::as_str)), known.join(", "))
}
