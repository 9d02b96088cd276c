//! How a log was read, which a model stores so that other logs are read in the same way.

use std::borrow::Cow;
use std::time::Duration;

use dfalearn_core::{Alphabet, Error, Result};
use dfalearn_logs::{Header, LogParser, mine_message_templates};
use serde::{Deserialize, Serialize};

use super::error::RawLogError;
use super::options::{Columns, SampleOptions, parse_classifier};
use crate::input::Input;

/// The `reader` object of a model file.
#[derive(Default, Deserialize, Serialize)]
pub(crate) struct ReaderSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) raw_log: Option<RawLogFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) columns: Option<StoredColumns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) case_timeout: Option<Duration>,
    /// Whether the activities of JSON Lines are the templates of its messages.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_templates: bool,
    /// A model stores these as its alphabet.
    #[serde(skip)]
    pub(crate) templates: Vec<String>,
}

/// The format of a raw text log.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct RawLogFormat {
    pub(crate) header: Header,
    pub(crate) case_pattern: Option<String>,
}

/// The options that were specified for a table of events or for JSON Lines.
#[derive(Default, PartialEq, Deserialize, Serialize)]
pub(crate) struct StoredColumns {
    case: Option<String>,
    activity: Option<String>,
    classifier: Option<String>,
    time: Option<String>,
    end_time: Option<String>,
    tie: Option<String>,
    time_format: Option<String>,
    date_order: Option<String>,
}

impl ReaderSettings {
    /// Returns the settings of the model that `options` read words for, if there is one.
    pub(crate) fn from_options(options: &SampleOptions) -> Result<Self> {
        let Some(alphabet) = &options.split_like else { return Ok(Self::default()) };
        let Some(json) = alphabet.reader_settings() else { return Ok(Self::default()) };
        let mut settings: Self = serde_json::from_str(json)
            .map_err(|cause| Error::input(RawLogError::InvalidSettings { cause: cause.to_string() }))?;
        settings.templates = alphabet.names().to_vec();
        Ok(settings)
    }

    /// Returns the JSON object, or `None` if it would be empty.
    pub(crate) fn to_json(&self) -> Option<String> {
        serde_json::to_string(self).ok().filter(|json| json != "{}")
    }
}

/// Returns the names of `alphabet`, from a log that was read with `options`. If that used the templates of a model, the
/// messages that fit none are replaced by templates of their own.
///
/// # Errors
/// Fails if the model's settings are invalid.
pub fn generalize_new_activities(alphabet: &Alphabet, options: &SampleOptions) -> Result<Vec<String>> {
    let settings = ReaderSettings::from_options(options)?;
    let has_templates = settings.raw_log.is_some() || settings.has_templates;
    let is_new =
        |name: &str| has_templates && options.split_like.as_ref().is_some_and(|known| known.symbol(name).is_none());
    let messages = Vec::from_iter(alphabet.names().iter().filter(|name| is_new(name)).map(|name| (&**name, None)));
    let mut parser = LogParser::new(Header::default(), None, mine_message_templates(&messages));
    Ok(alphabet
        .names()
        .iter()
        .map(|name| if is_new(name) { parser.find_activity(name) } else { name }.to_owned())
        .collect())
}

impl StoredColumns {
    /// Returns the relevant `options`, or `None` if they name no column.
    pub(crate) fn from_options(options: &SampleOptions) -> Option<Self> {
        let Columns { case, activity, time, end_time, tie, .. } = options.columns.clone();
        let (classifier, time_format) = (options.classifier.clone(), options.time_format.clone());
        let date_order = options.date_order.map(|order| order.name().to_owned());
        Some(StoredColumns { case, activity, classifier, time, end_time, tie, time_format, date_order })
            .filter(|stored| !stored.list_names().is_empty())
    }

    /// Returns the names of the selected columns.
    fn list_names(&self) -> Vec<String> {
        let names = [&self.case, &self.activity, &self.time, &self.end_time, &self.tie].into_iter().flatten().cloned();
        let names = names.chain(self.classifier.iter().flat_map(|classifier| parse_classifier(classifier)));
        names.filter(|name| name != "none").collect()
    }
}

/// Returns `options` with the columns that their model stores, if the first line of `input` names all of them.
///
/// An option that is specified takes precedence.
pub(crate) fn restore_columns<'o>(options: &'o SampleOptions, input: &mut Input<'_>) -> Result<Cow<'o, SampleOptions>> {
    let Some(stored) = ReaderSettings::from_options(options)?.columns else { return Ok(Cow::Borrowed(options)) };
    let first_line = input.peek_bytes()?.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let first_line = String::from_utf8_lossy(first_line);
    let cells = Vec::from_iter(first_line.split([',', ';', '\t', '|', '"', '\u{feff}']).map(str::trim));
    let is_named =
        |name: &String| name.parse::<u64>().is_err() && cells.iter().any(|cell| cell.eq_ignore_ascii_case(name));
    if cells.len() < 2 || options.columns.word.is_some() || !stored.list_names().iter().all(is_named) {
        return Ok(Cow::Borrowed(options));
    }
    let mut options = options.clone();
    let columns = &mut options.columns;
    columns.case = columns.case.take().or(stored.case);
    if columns.activity.is_none() && options.classifier.is_none() {
        (columns.activity, options.classifier) = (stored.activity, stored.classifier);
    }
    if columns.time.is_none() {
        columns.time = stored.time;
        columns.end_time = columns.end_time.take().or(stored.end_time);
        columns.tie = columns.tie.take().or(stored.tie);
        if options.time_format.is_none() && options.date_order.is_none() {
            options.time_format = stored.time_format;
            options.date_order = stored.date_order.map(|order| order.parse()).transpose()?;
        }
    }
    Ok(Cow::Owned(options))
}
