//! Typed diagnostics: the causes of errors, and the notes of reports.
//!
//! A diagnostic holds values, not prose. It refers to an option as an [`OptionRef`], which each front end formats in
//! its own syntax.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// An option that a diagnostic refers to, with the value that it recommends, if any.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OptionRef {
    /// The option's name in snake case, such as `label_column`.
    pub name: &'static str,
    /// The recommended value.
    pub value: Option<OptionValue>,
}

/// The value in an [`OptionRef`].
#[derive(Clone, Debug, PartialEq)]
pub enum OptionValue {
    /// One of a fixed set of keywords, such as `moore`.
    Choice(&'static str),
    /// Arbitrary text, which is always quoted.
    Text(String),
    /// A finite number.
    Number(f64),
}

impl Eq for OptionValue {}

/// Returns a reference to the option called `name`, which is in snake case.
pub const fn option(name: &'static str) -> OptionRef {
    OptionRef { name, value: None }
}

impl OptionRef {
    /// Recommends the keyword `choice`.
    #[must_use]
    pub fn with_choice(self, choice: &'static str) -> Self {
        OptionRef { value: Some(OptionValue::Choice(choice)), ..self }
    }

    /// Recommends the value `text`.
    #[must_use]
    pub fn with_text(self, text: impl Into<String>) -> Self {
        OptionRef { value: Some(OptionValue::Text(text.into())), ..self }
    }

    /// Recommends the value `number`.
    #[must_use]
    pub fn with_number(self, number: f64) -> Self {
        OptionRef { value: Some(OptionValue::Number(number)), ..self }
    }
}

/// The assignment syntax `name="value"`, which [`fmt::Display`] uses for every message.
impl fmt::Display for OptionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            None => f.write_str(self.name),
            Some(OptionValue::Choice(choice)) => write!(f, "{}={choice:?}", self.name),
            Some(OptionValue::Text(text)) => write!(f, "{}={text:?}", self.name),
            Some(OptionValue::Number(number)) => write!(f, "{}={number}", self.name),
        }
    }
}

/// Formats an option in the syntax of one front end.
pub type OptionFormatter = fn(&OptionRef) -> String;

/// A value that can be rendered as text for a user. Declare new ones with [`diagnostics!`](crate::diagnostics).
pub trait Diagnostic: Any + fmt::Debug + Send + Sync {
    /// Returns the text, with each option formatted by `format_option`.
    fn render(&self, format_option: OptionFormatter) -> String;
}

impl Diagnostic for OptionRef {
    fn render(&self, format_option: OptionFormatter) -> String {
        format_option(self)
    }
}

impl Diagnostic for String {
    fn render(&self, _: OptionFormatter) -> String {
        self.clone()
    }
}

impl Diagnostic for &'static str {
    fn render(&self, _: OptionFormatter) -> String {
        (*self).to_owned()
    }
}

/// `None` renders as the empty string.
impl<T: Diagnostic> Diagnostic for Option<T> {
    fn render(&self, format_option: OptionFormatter) -> String {
        self.as_ref().map(|diagnostic| diagnostic.render(format_option)).unwrap_or_default()
    }
}

/// A [`Diagnostic`] of any type.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::{Alphabet, Error, alphabet::AlphabetError};
///
/// let Err(Error::Input { message, .. }) = Alphabet::new(["a", "a"]) else { unreachable!() };
/// assert!(matches!(message.downcast_ref(), Some(AlphabetError::DuplicateSymbol { name }) if name == "a"));
/// ```
#[derive(Clone, Debug)]
pub struct Message(Arc<dyn Diagnostic>);

impl Message {
    /// Returns the text, with each option formatted by `format_option`.
    pub fn render(&self, format_option: OptionFormatter) -> String {
        self.0.render(format_option)
    }

    /// Returns the diagnostic if its type is `T`.
    pub fn downcast_ref<T: Diagnostic>(&self) -> Option<&T> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

impl<T: Diagnostic> From<T> for Message {
    fn from(diagnostic: T) -> Self {
        Message(Arc::new(diagnostic))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(OptionRef::to_string))
    }
}

impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl PartialEq<&str> for Message {
    fn eq(&self, text: &&str) -> bool {
        self.render(OptionRef::to_string) == *text
    }
}

impl Eq for Message {}

/// Declares an enum of [`Diagnostic`]s, each variant beside its text.
///
/// The text is a format string that can name the variant's fields. Each positional argument is itself a diagnostic:
/// an [`OptionRef`], a [`Message`] or a `String`.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::message::{Message, option};
///
/// dfalearn::diagnostics! {
///     /// Why a table was refused.
///     pub enum TableError {
///         Empty => "the table has no rows";
///         TooManyLabels { count: usize } => "found {count} labels: use {}", option("kind").with_choice("moore");
///     }
/// }
///
/// let message = Message::from(TableError::TooManyLabels { count: 3 });
/// assert_eq!(message.to_string(), r#"found 3 labels: use kind="moore""#);
/// ```
#[macro_export]
macro_rules! diagnostics {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $enum:ident {
            $($variant:ident $({ $($field:ident: $type:ty),* $(,)? })? => $text:literal $(, $argument:expr)*;)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        #[allow(missing_docs, reason = "the text of a variant documents its fields")]
        $visibility enum $enum {
            $(#[doc = concat!("`` ", $text, " ``")] $variant $({ $($field: $type),* })?,)*
        }

        impl $crate::message::Diagnostic for $enum {
            #[allow(unused_variables, reason = "a text need not show every field")]
            fn render(&self, format_option: $crate::message::OptionFormatter) -> String {
                #[allow(unused_imports, reason = "a text need not have arguments")]
                use $crate::message::Diagnostic as _;
                match self {
                    $($enum::$variant $({ $($field),* })? => format!($text $(, $argument.render(format_option))*),)*
                }
            }
        }
    };
}

/// Quotes `text` for a message, truncated so that a huge line cannot flood the terminal.
pub fn quote(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Returns `count` followed by `noun`, in the plural unless `count` is 1.
pub fn format_count(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
