//! Converts each line to an event.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::matcher::Matcher;
use crate::timestamp::NANOSECONDS_PER_SECOND;
use crate::token::{Token, format_template, tokenize, write_signature};
use crate::{CaseKey, Header, MAX_SIGNATURES};

const NANOSECONDS_PER_DAY: i128 = 86_400 * NANOSECONDS_PER_SECOND;

/// The event that a line starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogEvent<'a> {
    /// The value of the case key, if the line has one.
    pub case: Option<&'a str>,
    /// The template that the message fits, or else the message with its variables masked.
    pub activity: &'a str,
    /// Nanoseconds since 1970. A time with no offset is in UTC, and a log with no year starts in 1972.
    pub time: Option<i128>,
}

/// Parses the lines of one log, in order.
pub struct LogParser {
    header: Header,
    case_key: Option<CaseKey>,
    templates: Vec<String>,
    matcher: Matcher,
    cached_signature_count: usize,
    /// The activity of the last message, if it fits no template and the cache is full.
    uncached_activity: String,
    /// After how many nanoseconds a timestamp with no year, or with no date, repeats.
    time_period: Option<i128>,
    previous_time: Option<i128>,
    tokens: Vec<Token>,
    signature: String,
}

impl LogParser {
    /// Creates a parser for `templates`, which are from [`mine_templates`](crate::mine_templates) or are the
    /// activities that another parser returned.
    pub fn new(header: Header, case_key: Option<CaseKey>, templates: Vec<String>) -> Self {
        let (mut matcher, mut tokens, mut signature) = (Matcher::default(), Vec::new(), String::new());
        for (index, template) in templates.iter().enumerate() {
            tokenize(template, &mut tokens);
            write_signature(template, &tokens, &mut signature);
            matcher.insert_template(&signature, index);
        }
        let periodic_field = header.time.as_ref().filter(|field| !field.has_year());
        LogParser {
            time_period: periodic_field
                .map(|field| NANOSECONDS_PER_DAY * if field.layout.contains('d') { 366 } else { 1 }),
            header,
            case_key,
            templates,
            matcher,
            cached_signature_count: 0,
            uncached_activity: String::new(),
            previous_time: None,
            tokens,
            signature,
        }
    }

    /// Returns the event that `line` starts, or `None` if it continues the previous event, as a stack trace does.
    pub fn parse_line<'a>(&'a mut self, line: &'a str) -> Option<LogEvent<'a>> {
        let (mut time, message) = self.header.split_line(line)?;
        if let (Some(time), Some(previous_time), Some(period)) = (&mut time, self.previous_time, self.time_period) {
            // A step back by most of a period is a step forward into the next one.
            *time += (previous_time - *time + period / 2).div_euclid(period) * period;
        }
        self.previous_time = time;
        let case = self.case_key.as_mut().and_then(|key| key.extract_case(line));
        Some(LogEvent { case, activity: self.find_activity(message), time })
    }

    /// Returns the template that `message` fits, or else `message` with its variables masked.
    pub fn find_activity(&mut self, message: &str) -> &str {
        tokenize(message, &mut self.tokens);
        write_signature(message, &self.tokens, &mut self.signature);
        if let Some(index) = self.matcher.get_exact(&self.signature) {
            return &self.templates[index];
        }
        let is_cache_full = self.cached_signature_count == MAX_SIGNATURES;
        let index = match self.matcher.find_general(&self.signature) {
            Some(index) => index,
            None if is_cache_full => {
                self.uncached_activity = format_template(message, &self.tokens);
                return &self.uncached_activity;
            }
            None => {
                self.templates.push(format_template(message, &self.tokens));
                self.templates.len() - 1
            }
        };
        if !is_cache_full {
            self.matcher.insert_exact(&self.signature, index);
            self.cached_signature_count += 1;
        }
        &self.templates[index]
    }
}

/// Returns `line` without the escape sequences that set a terminal's colors, and with plain spaces for no-break ones.
pub fn normalize_line(line: &str) -> Cow<'_, str> {
    static COLOR_CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b\\[[0-9;]*m").expect("the pattern is valid"));
    let line = if line.contains('\x1b') { COLOR_CODE.replace_all(line, "") } else { Cow::Borrowed(line) };
    if line.contains('\u{a0}') { Cow::Owned(line.replace('\u{a0}', " ")) } else { line }
}
