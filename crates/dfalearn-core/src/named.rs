//! Enums that users choose from by name, so that each name is written once.

/// Declares an enum with `ALL`, `NAMES`, `name`, `Display`, and a `FromStr` that ignores case.
#[macro_export]
macro_rules! named_enum {
    (
        $(#[$attribute:meta])*
        pub enum $enum:ident as $noun:literal {
            $($(#[$variant_attribute:meta])* $variant:ident = $name:literal,)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $enum {
            $($(#[$variant_attribute])* $variant,)*
        }

        impl $enum {
            /// Every choice.
            pub const ALL: &[$enum] = &[$($enum::$variant),*];

            /// The name of every choice.
            pub const NAMES: &[&str] = &[$($name),*];

            /// Its name, as on the command line.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl std::fmt::Display for $enum {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $enum {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                $crate::named::find_choice($noun, Self::NAMES, name).map(|index| Self::ALL[index])
            }
        }
    };
}

use crate::{Error, Result, UsageError};

/// Returns the index of `name` in `choices`, ignoring case.
///
/// # Errors
///
/// [`UsageError::UnknownChoice`], which calls the choice a `noun`.
pub fn find_choice(noun: &'static str, choices: &'static [&'static str], name: &str) -> Result<usize> {
    let unknown = || Error::input(UsageError::UnknownChoice { noun, name: name.to_owned(), choices });
    choices.iter().position(|choice| choice.eq_ignore_ascii_case(name)).ok_or_else(unknown)
}
