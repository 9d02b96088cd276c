//! Assigns roles to the columns of a table.

use std::collections::HashSet;

use dfalearn_core::{Error, ModelKind, Result};

use super::preview::{Preview, PreviewRow};
use crate::dataset::context::ReadContext;
use crate::dataset::error::{ColumnHint, EventLogError, LabelError, TableError};
use crate::dataset::events::is_date;
use crate::dataset::role::{Role, is_same_name};

/// The indices of the columns to read.
pub(crate) enum Schema {
    /// Each row is a word with a label, or with all of its outputs.
    Words {
        word: usize,
        label: Option<usize>,
        output: Option<usize>,
    },
    Log(LogSchema),
}

/// The columns of an event log. The cells of several columns with one role are joined.
pub(crate) struct LogSchema {
    pub(crate) case: Vec<usize>,
    pub(crate) activity: Vec<usize>,
    pub(crate) time: Vec<usize>,
    /// The other endpoint of the event's span, which is its start if `time` is its end.
    pub(crate) span: Option<usize>,
    pub(crate) tie: Option<usize>,
    pub(crate) label: Option<usize>,
    pub(crate) output: Option<usize>,
    pub(crate) lifecycle: Option<usize>,
}

/// Finds the columns of the table that starts with `preview`.
pub(crate) struct ColumnResolver<'a, 'c> {
    pub(crate) preview: &'a Preview,
    pub(crate) context: &'a ReadContext<'c>,
}

impl ColumnResolver<'_, '_> {
    pub(crate) fn infer_schema(&self) -> Result<Schema> {
        self.infer_log_schema()?.map_or_else(|| self.infer_word_schema(), |log| Ok(Schema::Log(log)))
    }

    /// Returns the columns of an event log, or `None` if the table holds words.
    pub(crate) fn infer_log_schema(&self) -> Result<Option<LogSchema>> {
        self.infer_log_schema_with(None)
    }

    /// As [`Self::infer_log_schema`], with `default_activity` as the column of activities if no other is evident.
    pub(crate) fn infer_log_schema_with(&self, default_activity: Option<usize>) -> Result<Option<LogSchema>> {
        let (options, columns) = (self.context.options, &self.context.options.columns);
        let (word, case) = (self.find_column(Role::Word)?, self.find_columns(Role::Case)?);
        let mut activity = match options.parse_classifier_keys() {
            Some(keys) => {
                keys.iter().map(|key| self.find_by_name(key).ok_or_else(|| self.unknown_error(key))).collect()
            }
            None => self.find_columns(Role::Activity),
        }?;
        if activity.is_empty() {
            activity.extend(self.find_step_inputs(&case)?.or(default_activity.filter(|_| word.is_none())));
        }
        let is_log = columns.case.is_some()
            || columns.activity.is_some()
            || columns.time.is_some()
            || options.classifier.is_some()
            || usize::from(word.is_none()) + usize::from(!case.is_empty()) + usize::from(!activity.is_empty()) > 1;
        if !is_log || columns.word.is_some() {
            return Ok(None);
        } else if case.is_empty() || activity.is_empty() {
            return Err(self.build_missing_error(if case.is_empty() { Role::Case } else { Role::Activity }));
        }
        let (label, is_moore) = (self.find_column(Role::CaseLabel)?, self.context.targets(ModelKind::Moore));
        let output =
            self.find_outputs(|_| label.is_none() && (is_moore || self.find_by_name("input") == Some(activity[0])))?;
        if label.is_none() && (self.context.label_parser.is_custom() || is_moore && output.is_none()) {
            return Err(self.build_missing_error(Role::Label));
        }
        let time = self.find_times(&case)?;
        let is_free = |column: &usize| ![&case, &activity, &time].iter().any(|used| used.contains(column));
        let is_counter = |&column: &usize| self.preview.column(column).all(|cell| cell.parse::<u64>().is_ok());
        let tie = self
            .find_column(Role::Tie)?
            .filter(|column| columns.tie.is_some() || options.ties.is_none() && is_free(column) && is_counter(column));
        let lifecycle = self.find_by_name("lifecycle:transition").or(self.find_by_name("lifecycle")).filter(is_free);
        let span = time.first().map_or(Ok(None), |&time| self.find_span(time))?;
        Ok(Some(LogSchema {
            tie: tie.filter(|_| !time.is_empty()),
            case,
            activity,
            time,
            span,
            label,
            output,
            lifecycle,
        }))
    }

    /// Returns the column named `input` if each of its cells is one step of a machine, and not a word.
    fn find_step_inputs(&self, case: &[usize]) -> Result<Option<usize>> {
        let (Some(input), &[case, ..]) = (self.find_by_name("input"), case) else { return Ok(None) };
        let is_log = match self.context.kind {
            _ if self.context.options.columns.case.is_some() => true,
            Some(ModelKind::Mealy) => true,
            Some(ModelKind::Moore) => self.count_repeats(case) > 0,
            _ => self.count_repeats(case) > 0 && self.find_column(Role::Output)?.is_some(),
        };
        Ok(is_log.then_some(input))
    }

    /// Returns the time column, or separate date and time columns. Fails if only an unnamed column has dates.
    fn find_times(&self, case: &[usize]) -> Result<Vec<usize>> {
        let get_first_cell = |column| self.preview.column(column).next().unwrap_or("");
        if let Some(date) = self.find_column(Role::Time)? {
            let is_date_only = self.find_by_name("date") == Some(date) && !get_first_cell(date).contains(':');
            return Ok([date].into_iter().chain(self.find_by_name("time").filter(|_| is_date_only)).collect());
        }
        let dates = (0..self.preview.width()).find(|column| !case.contains(column) && is_date(get_first_cell(*column)));
        match dates.map(|column| self.preview.describe_column(column)) {
            _ if Role::Time.is_disabled(&self.context.options.columns) => Ok(Vec::new()),
            Some(column) => Err(Error::input(EventLogError::UnusedDateColumn { column })),
            None if self.context.options.time_format.is_some() => Err(self.build_missing_error(Role::Time)),
            None => Ok(Vec::new()),
        }
    }

    /// Returns the column that forms a span with `time`, as `end_ns` does with `start_ns`.
    fn find_span(&self, time: usize) -> Result<Option<usize>> {
        let (columns, names) = (&self.context.options.columns, self.preview.names());
        if columns.end_time.is_some() {
            return self.find_column(Role::EndTime);
        }
        let end_name = names.get(time).map(|name| name.to_lowercase().replace("start", "end").replace("begin", "end"));
        let other_names = names.iter().enumerate().map(|(column, name)| if column == time { "" } else { name });
        let counterpart = end_name.and_then(|name| self.find_by_name(&name)).filter(|&column| column != time);
        Ok(counterpart.or_else(|| Role::EndTime.find_name(other_names, columns)))
    }

    /// Returns the output column, if outputs were requested or `is_evident` holds for it.
    fn find_outputs(&self, is_evident: impl Fn(usize) -> bool) -> Result<Option<usize>> {
        let is_mealy = self.context.targets(ModelKind::Mealy);
        match self.find_column(Role::Output)? {
            None if is_mealy => Err(self.build_missing_error(Role::Output)),
            found => {
                Ok(found
                    .filter(|&column| is_mealy || self.context.options.columns.output.is_some() || is_evident(column)))
            }
        }
    }

    fn infer_word_schema(&self) -> Result<Schema> {
        let (preview, requires_labels) = (self.preview, self.context.requires_labels());
        let (word, label) = (self.find_column(Role::Word)?, self.find_column(Role::Label)?);
        if let output @ Some(_) =
            self.find_outputs(|column| label.is_none() && self.find_by_name("outputs") == Some(column))?
        {
            return Ok(Schema::Words {
                word: word.ok_or_else(|| self.build_missing_error(Role::Word))?,
                label,
                output,
            });
        }
        let mut free = Vec::from_iter((0..preview.width()).filter(|&column| ![word, label].contains(&Some(column))));
        let required =
            usize::from(word.is_none()) + usize::from(label.is_none() && (requires_labels || word.is_none()));
        // Remove index and empty columns from the right, only while there are too many: `0, 1, 2` may be words.
        for index in (0..free.len()).rev() {
            let (column, cells) = (free[index], preview.column(free[index]));
            let counts_from =
                |first: usize| (first..).zip(cells.clone()).all(|(number, cell)| cell == number.to_string());
            let is_empty = cells.clone().all(str::is_empty);
            let is_unused = is_empty || preview.is_index(column) || column == 0 && (counts_from(0) || counts_from(1));
            let is_unnamed = preview.names().get(column).is_some_and(|name| name.trim().is_empty());
            if is_unused && (free.len() > required || is_unnamed || is_empty && index > 0 && !requires_labels) {
                free.remove(index);
            }
        }
        let (word, label) = match (word, label, &free[..]) {
            (Some(word), None, &[only]) if requires_labels || self.has_labels(only) => (word, Some(only)),
            (Some(word), ..) | (None, _, &[word]) => (word, label),
            (None, None, &[left, right]) if self.has_labels_first(left, right)? => (right, Some(left)),
            (None, None, &[left, right]) => (left, Some(right)),
            (None, ..) => return Err(self.build_missing_error(Role::Word)),
        };
        if label.is_none() && requires_labels {
            return Err(if preview.width() == 1 {
                Error::input(LabelError::Missing)
            } else {
                self.build_missing_error(Role::Label)
            });
        }
        Ok(Schema::Words { word, label, output: None })
    }

    /// Returns true if, of two unnamed columns, `left` has the labels and `right` the words.
    fn has_labels_first(&self, left: usize, right: usize) -> Result<bool> {
        let (parser, row_count) = (&self.context.label_parser, self.preview.rows.len());
        let is_moore = self.context.kind == Some(ModelKind::Moore);
        // Binary labels are identified by their text, and a Moore machine's by repetition.
        let count_labels = |column| self.preview.column(column).filter(|cell| parser.look_up(cell).is_some()).count();
        let [in_left, in_right] =
            [left, right].map(|column| if is_moore { self.count_repeats(column) } else { count_labels(column) });
        if !is_moore && !self.context.requires_labels() && !self.has_labels(left) && !self.has_labels(right) {
            Err(self.build_missing_error(Role::Word))
        } else if in_left == in_right && (is_moore || in_left == row_count && in_left > 0) {
            Err(Error::input(TableError::AmbiguousLabelColumn))
        } else {
            Ok(in_left > in_right && (is_moore || parser.is_custom() || in_left * 2 > row_count))
        }
    }

    fn count_repeats(&self, column: usize) -> usize {
        self.preview.rows.len() - self.preview.column(column).collect::<HashSet<_>>().len()
    }

    /// Returns true if `column` has a label in every row, except perhaps a first row that may be a header.
    pub(crate) fn has_labels(&self, column: usize) -> bool {
        let skipped = usize::from(self.preview.header.is_none() && self.preview.rows.len() > 1);
        !self.preview.rows.is_empty()
            && self.preview.column(column).skip(skipped).all(|cell| self.context.is_label(cell))
    }

    /// As [`Self::find_column`], but FlexFringe's tags may give `role` to several columns.
    fn find_columns(&self, role: Role) -> Result<Vec<usize>> {
        let Some(first) = self.find_column(role)? else { return Ok(Vec::new()) };
        let is_tagged = |column: usize| self.preview.names().get(column).is_some_and(|name| role.is_tag_of(name));
        let are_joined = is_tagged(first) && role.get_selector(&self.context.options.columns).is_none();
        Ok((0..self.preview.width()).filter(|&column| column == first || are_joined && is_tagged(column)).collect())
    }

    /// Returns the column that the options select for `role`, or else the one with a conventional name.
    pub(crate) fn find_column(&self, role: Role) -> Result<Option<usize>> {
        let (columns, names, width) = (&self.context.options.columns, self.preview.names(), self.preview.width());
        match (role.get_selector(columns), role.find_name(names, columns).filter(|_| !role.is_numbered(columns))) {
            _ if role.is_disabled(columns) => Ok(None),
            (_, Some(column)) if names[column + 1..].contains(&names[column]) => {
                Err(Error::input(TableError::DuplicateColumn { name: names[column].clone(), option: role.option() }))
            }
            (Some(selector), None) => {
                let number: usize = selector.parse().map_err(|_| self.unknown_error(selector))?;
                let is_range_index = self.preview.header.as_ref().is_some_and(PreviewRow::is_range_index);
                let numbered = number.checked_sub(1).filter(|&column| column < width);
                let column = self.find_by_name(selector).filter(|_| is_range_index).or(numbered);
                column.map(Some).ok_or_else(|| Error::input(TableError::ColumnOutOfRange { number, width }))
            }
            (_, found) => Ok(found),
        }
    }

    fn find_by_name(&self, name: &str) -> Option<usize> {
        self.preview.names().iter().position(|other| is_same_name(other, name))
    }

    fn get_first_row(&self) -> Vec<String> {
        self.preview.header.as_ref().or(self.preview.rows.first()).map(|row| row.cells.clone()).unwrap_or_default()
    }

    fn unknown_error(&self, name: &str) -> Error {
        Error::input(TableError::UnknownColumn { name: name.into(), names: self.get_first_row() })
    }

    fn build_missing_error(&self, role: Role) -> Error {
        let hint = match role {
            Role::Word => Some(ColumnHint::Wide),
            Role::Output => Some(ColumnHint::Moore),
            Role::Label if self.context.kind != Some(ModelKind::Moore) => Some(ColumnHint::AllPositive),
            _ => None,
        };
        Error::input(TableError::MissingColumn {
            role: role.noun(),
            names: self.get_first_row(),
            option: role.option(),
            hint,
        })
    }
}
