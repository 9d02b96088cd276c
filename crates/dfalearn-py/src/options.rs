//! Conversion of arguments.

use std::str::FromStr;
use std::time::Duration;

use dfalearn::format::{Columns, SampleOptions, parse_split};
use dfalearn::sample::Conflicts;
use dfalearn::{Alphabet, Error, Split};
use pyo3::conversion::FromPyObjectOwned;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{BindingError, BindingResult};

/// An argument whose conversion raises `InputError`, like every other invalid option.
pub struct Arg<T>(pub T);

impl<'py, T: FromPyObjectOwned<'py>> FromPyObject<'_, 'py> for Arg<T> {
    type Error = BindingError;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> BindingResult<Self> {
        let reject =
            |error: PyErr| BindingError::input(format!("bad value {:.60?}: {}", *value, error.value(value.py())));
        value.extract::<T>().map(Arg).map_err(|error| reject(error.into()))
    }
}

/// One of the library's enumerations, given by name.
pub struct Choice<T>(pub T);

impl<T: FromStr<Err = Error>> FromPyObject<'_, '_> for Choice<T> {
    type Error = BindingError;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> BindingResult<Self> {
        Ok(Choice(value.extract::<Arg<String>>()?.0.parse()?))
    }
}

/// An alphabet, given as a string of characters or as a list of names.
pub struct Names(pub Alphabet);

impl FromPyObject<'_, '_> for Names {
    type Error = BindingError;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> BindingResult<Self> {
        Ok(Names(match value.extract::<String>() {
            Ok(characters) => Alphabet::from_characters(&characters)?.with_split(Split::Characters),
            Err(_) => Alphabet::new(value.extract::<Vec<String>>()?)?,
        }))
    }
}

/// A model's alphabet.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Symbols(pub Alphabet);

/// Extracts the `alphabet` attribute of an `Automaton`.
#[derive(FromPyObject)]
struct ModelAlphabet {
    alphabet: Py<Symbols>,
}

/// Converts the `seconds` of the option called `name`.
pub fn to_duration(name: &str, seconds: Option<f64>) -> BindingResult<Option<Duration>> {
    let duration = seconds.map(Duration::try_from_secs_f64).transpose();
    duration.map_err(|_| BindingError::input(format!("bad value for {name}: expected a number of seconds")))
}

/// One of the typed dictionaries `SampleOptions` and `NativeQuery`. An absent or `None` value means the default.
#[derive(FromPyObject)]
pub struct Options<'py>(Bound<'py, PyDict>);

impl<'py> Options<'py> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> BindingResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else { return Ok(None) };
        value.extract::<T>().map(Some).map_err(|error| {
            let error: PyErr = error.into();
            BindingError::input(format!("bad value for {name}: {}", error.value(self.py())))
        })
    }

    pub fn or<T: FromPyObjectOwned<'py>>(&self, name: &str, default: T) -> BindingResult<T> {
        Ok(self.get(name)?.unwrap_or(default))
    }

    /// One of the library's named choices.
    pub fn choice<T: FromStr<Err = Error>>(&self, name: &str) -> BindingResult<Option<T>> {
        Ok(self.get::<String>(name)?.map(|text| text.parse()).transpose()?)
    }

    pub fn split(&self) -> BindingResult<Option<Split>> {
        Ok(self.get::<String>("split")?.as_deref().map(parse_split))
    }

    /// The option `alphabet`: a string of characters, or a list of names.
    pub fn alphabet(&self) -> BindingResult<Option<Alphabet>> {
        let (alphabet, split) = (self.get::<Names>("alphabet")?, self.split()?);
        Ok(alphabet.map(|Names(alphabet)| split.into_iter().fold(alphabet, Alphabet::with_split)))
    }

    /// How to read words.
    pub fn reading(&self) -> BindingResult<SampleOptions> {
        let for_scoring = self.or("for_scoring", false)?;
        Ok(SampleOptions {
            for_scoring,
            alphabet: self.alphabet()?,
            conflicts: self
                .choice("conflicts")?
                .unwrap_or(Conflicts::default_for(for_scoring || self.or("noise", false)?)),
            format: self.choice("format")?,
            split: self.split()?,
            split_like: self.get::<ModelAlphabet>("model")?.map(|model| model.alphabet.get().0.clone()),
            positive_labels: self.or("positive_label", Vec::new())?,
            negative_labels: self.or("negative_label", Vec::new())?,
            columns: Columns {
                word: self.get("word_column")?,
                label: self.get("label_column")?,
                case: self.get("case_column")?,
                activity: self.get("activity_column")?,
                time: self.get("time_column")?,
                end_time: self.get("end_time_column")?,
                tie: self.get("tie_column")?,
                output: self.get("output_column")?,
            },
            case_pattern: self.get("case_pattern")?,
            case_timeout: to_duration("case_timeout", self.get("case_timeout")?)?,
            date_order: self.choice("date_order")?,
            time_format: self.get("time_format")?,
            ties: self.choice("ties")?,
            classifier: self.get("classifier")?,
            encoding: self.get("encoding")?,
            quotes: self.choice("quotes")?,
            clutter: self.choice("clutter")?,
            sheet: self.get("sheet")?,
        })
    }
}

/// Declares a struct that is extracted from the `TypedDict` with the same keys. An absent or `None` value is the default.
macro_rules! typed_dict {
    ($visibility:vis struct $name:ident { $($field:ident: $type:ty),* $(,)? }) => {
        $visibility struct $name { $($field: $type),* }

        impl FromPyObject<'_, '_> for $name {
            type Error = $crate::error::BindingError;

            fn extract(value: Borrowed<'_, '_, PyAny>) -> BindingResult<Self> {
                let options: $crate::options::Options<'_> = value.extract()?;
                Ok($name { $($field: options.get(stringify!($field))?.unwrap_or_default()),* })
            }
        }
    };
}
pub(crate) use typed_dict;
