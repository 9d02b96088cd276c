//! The roles of columns, keys and attributes, and their conventional names.

use dfalearn_core::message::{OptionRef, option};

use super::options::Columns;

/// The purpose of a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Word,
    Label,
    /// A log's label. It has fewer conventional names, since names such as `result` usually describe an event.
    CaseLabel,
    Case,
    Activity,
    Time,
    EndTime,
    Tie,
    Output,
}

impl Role {
    /// The roles whose names identify a header.
    pub(crate) const PRIMARY: [Role; 6] =
        [Role::Word, Role::Label, Role::Output, Role::Case, Role::Activity, Role::Time];

    /// Returns the conventional names, separated by spaces, in order of priority.
    fn conventional_names(self) -> &'static str {
        match self {
            Role::Word => {
                "word words tokens string strings sequence seq trace inputs input text symbols sample example x"
            }
            Role::Label => {
                "label labels class accepted isaccepted accept accepts valid isvalid member membership target output \
                 outcome result verdict y"
            }
            Role::CaseLabel => "label caselabel class accepted",
            Role::Case => "caseconceptname caseid case casename casekey traceid trace sessionid session instanceid",
            Role::Activity => {
                "conceptname activity activityname activitykey event eventname eventtype action task symbol symb"
            }
            Role::Time => {
                "timetimestamp timestamp datetime completetimestamp eventtime eventtimestamp endtimestamp endtime \
                 completetime starttimestamp starttime date time ts createdat"
            }
            Role::EndTime => "endtimestamp endtime completetimestamp completetime starttimestamp starttime",
            Role::Tie => "seq seqno sequence sequencenumber step stepnumber eventindex eventnumber",
            Role::Output => "outputs output response reply",
        }
    }

    /// Returns the name of the option that selects the column, and its value in `columns`.
    fn get_option(self, columns: &Columns) -> (&'static str, Option<&str>) {
        match self {
            Role::Word => ("word_column", columns.word.as_deref()),
            Role::Label | Role::CaseLabel => ("label_column", columns.label.as_deref()),
            Role::Case => ("case_column", columns.case.as_deref()),
            Role::Activity => ("activity_column", columns.activity.as_deref()),
            Role::Time => ("time_column", columns.time.as_deref()),
            Role::EndTime => ("end_time_column", columns.end_time.as_deref()),
            Role::Tie => ("tie_column", columns.tie.as_deref()),
            Role::Output => ("output_column", columns.output.as_deref()),
        }
    }

    pub(crate) fn option(self) -> OptionRef {
        option(self.get_option(&Columns::default()).0)
    }

    pub(crate) fn noun(self) -> &'static str {
        self.option().name.trim_end_matches("_column")
    }

    /// Returns the column name or number that the caller specified, unless it is `none`.
    pub(crate) fn get_selector(self, columns: &Columns) -> Option<&str> {
        self.get_option(columns).1.filter(|_| !self.is_disabled(columns))
    }

    pub(crate) fn is_numbered(self, columns: &Columns) -> bool {
        self.get_selector(columns).is_some_and(|selector| selector.parse::<usize>().is_ok())
    }

    /// Returns true if the role is optional and the caller specified `none` for it.
    pub(crate) fn is_disabled(self, columns: &Columns) -> bool {
        !matches!(self, Role::Word | Role::Case | Role::Activity)
            && self.get_option(columns).1.is_some_and(|selector| selector.eq_ignore_ascii_case("none"))
    }

    /// Returns true if `name` has FlexFringe's tag for this role, as `symb:protocol` does.
    pub(crate) fn is_tag_of(self, name: &str) -> bool {
        let tag = name.trim().split_once(':').map_or("", |(tag, _)| tag);
        matches!((self, tag), (Role::Case, "id") | (Role::Activity, "symb") | (Role::CaseLabel, "type"))
    }

    /// Returns the rank of `name` if it matches this role. Lower is better.
    pub(crate) fn rank_name(self, name: &str, columns: &Columns) -> Option<usize> {
        // A column that is selected by number may still have a conventional name, which identifies the header.
        match self.get_selector(columns).filter(|_| !self.is_numbered(columns)) {
            Some(selector) if selector == name => Some(0),
            Some(selector) => (is_same_name(selector, name) && name.contains(char::is_alphabetic)).then_some(1),
            None if self.is_tag_of(name) => Some(0),
            None => self.conventional_names().split(' ').position(|other| is_same_name(other, name)),
        }
    }

    /// Returns the index of the best match in `names`.
    pub(crate) fn find_name(self, names: impl IntoIterator<Item: AsRef<str>>, columns: &Columns) -> Option<usize> {
        let ranks =
            names.into_iter().zip(0..).filter_map(|(name, i)| Some((self.rank_name(name.as_ref(), columns)?, i)));
        ranks.min().map(|(_, index)| index)
    }
}

/// Returns true if two names differ at most in letter case, spaces and punctuation.
pub(crate) fn is_same_name(left: &str, right: &str) -> bool {
    fn normalize(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
    }
    normalize(left).eq(normalize(right))
}
