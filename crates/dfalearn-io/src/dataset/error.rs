//! The causes of errors in reading and writing datasets.

use dfalearn_core::ModelKind;
use dfalearn_core::message::{Message, OptionRef, option, quote};

use super::options::SampleFormat;

/// Returns up to 30 `names`, quoted and separated by commas.
pub(crate) fn quote_all(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    names.into_iter().take(30).map(|name| quote(name.as_ref())).collect::<Vec<_>>().join(", ")
}

fn choice(name: &'static str, value: &'static str) -> OptionRef {
    option(name).with_choice(value)
}

dfalearn_core::diagnostics! {
    /// Why a file of words could not be read or written.
    pub enum DatasetError {
        WithNote { error: Message, note: Message } => "{}\n{}", error, note;
        StdinRepeated => "standard input can be read only once";
        EmptyFile => "the file is empty";
        NoWords => "there is no word in this file";
        NoLabelledWords => "there is no labelled word in this file";
        UnsupportedExtension { extension: String } => "a .{extension} file cannot be read: save the table as CSV";
        UnexpectedModel => "expected words, but this is a model";
        UnexpectedCircuit => "expected words, but this is a Boolean function, which obdd reads";
        AmbiguousFormat { format: SampleFormat } =>
            "these lines could be in the {format} format, or each be a word: use {} or {}",
            choice("format", format.name()), choice("format", "list");
        AmbiguousSeparator { separator: &'static str } =>
            "these lines contain {separator:?}: specify what separates events, with {}, {} or {}",
            option("split").with_text(*separator), choice("split", "space"), choice("split", "characters");
        UnsplitTrace { cause: Message } =>
            "{}. Specify the separator, as in {}, or give {} if each row is one step",
            cause, choice("split", "space"), option("case_column");
        NoOutputs =>
            "found no outputs: expected JSON Lines with inputs and outputs, or an event log with {}. For one label on \
             each word, use {}", option("output_column"), choice("kind", "moore");
        InvalidHeader { line: String } =>
            "expected a header of two numbers (words and symbols), or a row that starts with +, - or ?, but found {}",
            quote(line);
        TooManyRows { expected: u64 } => "the header declares {expected} words, but there are more";
        TooFewRows { expected: u64, actual: u64 } =>
            "the file is truncated: its header declares {expected} words, but it ends after {actual}";
        MissingLength => "the row is truncated after its label";
        LengthMismatch { expected: String, actual: usize } =>
            "the length field is {}, but {actual} symbols follow", quote(expected);
        AmbiguousSlash => "the text after each slash could be data: drop it with {}, or keep it in the symbols with {}",
            choice("format", "flexfringe"), choice("format", "abbadingo");
        UnlabelledFormat => "the pautomac format has no labels and no outputs";
        TruncatedJson => "this JSON is truncated, or continues on the next line: expected one object on each line";
        InvalidJson { column: usize } => "this is not JSON, from column {column}: expected one object on each line";
        InvalidJsonArray => "this JSON array is malformed or truncated";
        ExpectedObject => r#"expected one object on each line, such as {{"word": "ab", "label": true}}"#;
        InvalidWord { json: String } =>
            "a word is a string, or an array of strings or integers, but found {}", quote(json);
        InvalidOutputs { json: String } =>
            "outputs are a string, or an array of strings, numbers or Booleans, but found {}", quote(json);
        InvalidField { key: String, json: String } =>
            "expected a string, a number or a Boolean for the key {}, but found {}", quote(key), quote(json);
        UnwritableExtension { extension: String } =>
            "words cannot be written as .{extension}: use .csv, .tsv, .jsonl, .stamina or, for Abbadingo, .train";
        UnwritableOutputs => "words with outputs are written as JSON Lines: use .jsonl";
        UnwritableSymbol { name: String, format: SampleFormat } =>
            "the symbol {} contains white space, a separator or NUL, which the {format} format cannot store: use \
             FILE.jsonl", quote(name);
    }
}

dfalearn_core::diagnostics! {
    /// Why a label could not be read.
    pub enum LabelError {
        Empty => "the label is empty";
        EmptyInFirstRow => "the label is empty: if this row is a title, put a header such as word,label below it";
        Missing =>
            "found no labels: expected a table of words and labels (with commas, semicolons or tabs between them), \
             JSON Lines, an event log, or the Abbadingo or STAMINA format. Give plain lists with {} and {}, or use {} \
             if every word is positive", option("positive"), option("negative"), choice("label_column", "none");
        Unknown { label: String } =>
            "unknown label {}: use 1/0, true/false, yes/no, +/- or accept/reject, or specify the positive label with \
             {}. To keep more than two labels, use {}", quote(label), option("positive_label"), choice("kind", "moore");
        UnknownOutput { label: String } =>
            "unknown label {}: if each input has an output, use {}, with {} if spaces separate them. Otherwise specify \
             the positive label with {}, or keep every label with {}",
            quote(label), choice("kind", "mealy"), choice("split", "space"), option("positive_label"),
            choice("kind", "moore");
        UnknownInFirstRow { label: String } =>
            "unknown label {}: if this row is the header, name its columns with {} and {}. To keep more than two \
             labels, use {}", quote(label), option("word_column"), option("label_column"), choice("kind", "moore");
        Unassigned { label: String, positive: String, negative: String } =>
            "unknown label {}: positive is {} and negative is {}. With more than two labels, name each with {} or {}, \
             or keep them all with {}", quote(label), quote(positive), quote(negative), option("positive_label"),
            option("negative_label"), choice("kind", "moore");
        InvalidStamina { label: String } => "expected the label +, - or ?, but found {}", quote(label);
        InvalidAbbadingo { label: String } =>
            "expected the label 1, 0 or -1, but found {}: to keep more than two labels, use {}",
            quote(label), choice("kind", "moore");
        ContradictsFile { actual: &'static str, expected: &'static str } =>
            "this word is labelled {actual}, but the file was given as {expected}";
        NotBinary { kind: ModelKind } => "a {} has outputs, and no positive or negative words", kind.noun();
    }
}

dfalearn_core::diagnostics! {
    /// Why a table, a workbook or a list could not be read.
    pub enum TableError {
        UnclosedQuote =>
            "a quote in this row is never closed: the file is truncated, or the quote is unmatched. If quotes are \
             plain text, use {}", choice("quotes", "none");
        TextAfterQuote =>
            "text follows a closing quote: quote the whole cell and double each quote inside it, or use {}",
            choice("quotes", "none");
        QuoteSpansRows { last_line: u64 } =>
            "a quote in this row is not closed until line {last_line}, over lines that look like rows: remove it, \
             read quotes as plain text with {}, or read one long cell with {}",
            choice("quotes", "none"), choice("quotes", "multiline");
        TooManyCells { actual: usize, expected: usize, delimiter: char } =>
            "this row has {actual} cells, but the table has {expected}: a cell that contains {delimiter:?} needs \
             quotes. If each cell is a symbol, use {}", choice("format", "wide");
        MissingCell { column: usize } =>
            "this row has no column {column}: it is truncated, or is a title or comment, which is allowed only above \
             a header";
        UnknownColumn { name: String, names: Vec<String> } =>
            "there is no column {} among {}", quote(name), quote_all(names);
        ColumnOutOfRange { number: usize, width: usize } =>
            "there is no column {number}: columns are numbered from 1 to {width}";
        DuplicateColumn { name: String, option: OptionRef } =>
            "two columns are named {}: give {} a number", quote(name), option;
        MissingColumn { role: &'static str, names: Vec<String>, option: OptionRef, hint: Option<ColumnHint> } =>
            "found no {role} column among {}: give its name or number with {}{}", quote_all(names), option, hint;
        MissingKey { role: &'static str, keys: Vec<String>, option: OptionRef, hint: Option<ColumnHint> } =>
            "found no {role} among the keys {}: name its key with {}{}", quote_all(keys), option, hint;
        AmbiguousLabelColumn =>
            "either column could hold the labels: give its name or number with {}", option("label_column");
        AmbiguousLastCell => "the last cell of each row could be a label or a symbol: use {} or {}",
            choice("label_column", "last"), choice("label_column", "none");
        AmbiguousHeader { option: OptionRef, name: String, number: usize } =>
            "this row could be the header or a word: give the column's name in the header, as in {}, or use {} if \
             there is no header", option.clone().with_text(name), option.clone().with_number(*number as f64);
        AmbiguousClutter { kind: ClutterKind } => "{}: omit it with {}, or read it as data with {}",
            kind, choice("clutter", "drop"), choice("clutter", "keep");
        PrintedList { cell: String } =>
            "{} looks like a printed list of symbols: save such lists as JSON Lines, as in to_json(path, \
             orient=\"records\", lines=True) in pandas, or read the brackets as text with {}",
            quote(cell), choice("clutter", "keep");
        InvalidWorkbook { cause: String } => "this is no .xlsx workbook, or is damaged: {cause}";
        UnorderedCells => "this workbook is damaged: its cells are out of order";
        UnknownSheet { names: Vec<String> } => "there is no such sheet among {}", quote_all(names);
        ErrorCell { cell: String, value: String } =>
            "cell {cell} holds the error {}: correct its formula, or delete the row", quote(value);
        UncachedFormula { cell: String } =>
            "cell {cell} has a formula with no stored value: open the workbook in a spreadsheet program and save it";
    }
}

dfalearn_core::diagnostics! {
    /// An alternative to naming a column that was not found.
    pub enum ColumnHint {
        Wide => ", or use {} if each cell is a symbol", choice("format", "wide");
        Moore => ", or use {} for one label on each word", choice("kind", "moore");
        AllPositive => ", or use {} if every word is positive", choice("label_column", "none");
    }
}

dfalearn_core::diagnostics! {
    /// Text that could be either clutter or data.
    pub enum ClutterKind {
        Header => "this line may be a header";
        Comment => "this line may be a comment";
        Units => "this line may be a row of units";
        Totals => "this line may be a row of totals";
        Blank => "this blank may be a missing value, and not the empty word";
        MissingValue { text: String } => "{} may be a missing value", quote(text);
        RoundedNumber { text: String } => "{} may be a long number that a spreadsheet has rounded", quote(text);
        Padding { text: String } => "the word {} has white space at an end", quote(text);
    }
}

dfalearn_core::diagnostics! {
    /// Why an event log could not be read.
    pub enum EventLogError {
        NotALog => "expected an event log, but this file has words";
        UnsupportedOutput => "events are written as a table: use the extension .csv or .tsv";
        TimeoutWithoutTimes => "{} needs the time of each event, and this log has none", option("case_timeout");
        MissingCase => "this event has no case";
        MissingActivity => "this event has no activity";
        MissingTime => "this event has no time: add it, or keep the order of the file with {}", build_no_time_option();
        MissingLabel { case: String } => "case {} has no label", quote(case);
        ConflictingLabel { first_line: u64 } =>
            "this case, which starts on line {first_line}, had the other label before: a case has one label";
        UnexpectedLabel => "this trace has a label, but the first has none";
        UnusedDateColumn { column: String } =>
            "{column} holds dates: order events by it with {}, or keep the order of the file with {}",
            option("time_column"), build_no_time_option();
        InvalidTime { text: String } =>
            "cannot read the time {}: give its format, as in {} or {}, or keep the order of the file with {}",
            quote(text), option("time_format").with_text("%d-%m-%Y %H.%M"), choice("time_format", "number"), build_no_time_option();
        TimeFormatMismatch { text: String, format: String, first_line: u64 } =>
            "cannot read the time {} as {}, the format from line {first_line}: give another with {}, or keep the \
             order of the file with {}", quote(text), quote(format), option("time_format"), build_no_time_option();
        InvalidTieKey { text: String } =>
            "expected a number or a time to break ties, but found {}: choose another column with {}",
            quote(text), option("tie_column");
        MixedTimeZones { text: String, first_line: u64 } =>
            "only one of {} and the time on line {first_line} has a time zone", quote(text);
        MissingDate { text: String, case: String } =>
            "times such as {} have no date, and case {} may pass midnight: keep the order of the file with {}, or read \
             them all as one day's with {}",
            quote(text), quote(case), build_no_time_option(), option("time_format").with_text("%H:%M:%S");
        MissingYear { text: String, case: String, format: String } =>
            "times such as {} have no year, and case {} may pass the end of one: keep the order of the file with {}, \
             or read them all as one year's with {}",
            quote(text), quote(case), build_no_time_option(), option("time_format").with_text(format);
        AmbiguousTimeFormat { text: String, case: String, formats: [String; 2] } =>
            "times such as {} could be {} or {}, and the order of case {} depends on it: give their format with {}, \
             or use {} or {}", quote(text), quote(&formats[0]), quote(&formats[1]), quote(case), option("time_format"),
            choice("date_order", "day-first"), choice("date_order", "month-first");
        AmbiguousDurations { text: String, formats: [String; 2] } =>
            "times such as {} could be {} or {}, and the durations depend on it: give their format with {}, \
             or use {} or {}", quote(text), quote(&formats[0]), quote(&formats[1]), option("time_format"),
            choice("date_order", "day-first"), choice("date_order", "month-first");
        AmbiguousTies { case: String } =>
            "case {} has events with the same time, and the rows are not from oldest to newest: order such ties with \
             {} if the newest is first, with {}, or by a second column with {}",
            quote(case), choice("ties", "reversed"), choice("ties", "file"), option("tie_column");
        DuplicateRows { case: String } =>
            "the rows of case {} occur twice, as when two exports are joined: remove the duplicate rows, or read each \
             as an event with {}", quote(case), choice("clutter", "keep");
        MalformedXml { cause: String } => "this XML is malformed or truncated: {cause}";
        TruncatedXes => "the file is truncated: it ends before </log>";
        MissingRoot => "this is no XES log: it is empty, or is not XML";
        UnexpectedRoot { name: String } => "this is no XES log: its root is {}, not \"log\"", quote(name);
        EventOutsideTrace => "this event is in no trace";
        MissingAttribute { key: String, option: OptionRef } =>
            "this element has no attribute {}: name another key with {}", quote(key), option;
        MissingClassifierKey { key: String, classifiers: Vec<String> } =>
            "this event has no {}: name its activity's key with {}, or give {} one of {}",
            quote(key), option("activity_column"), option("classifier"), quote_all(classifiers);
    }
}

/// Returns the option that keeps events in the order of the file.
pub(crate) fn build_no_time_option() -> OptionRef {
    choice("time_column", "none")
}

dfalearn_core::diagnostics! {
    /// Why a raw text log could not be read.
    pub enum RawLogError {
        InvalidCasePattern { cause: String } => "{} is not a valid regular expression: {cause}", option("case_pattern");
        NoCaseKey => "no variable identifies a case: specify one with {}", option("case_pattern");
        AmbiguousCaseKey { candidates: Message } =>
            "no variable evidently identifies a case. The candidates are:{}", candidates;
        Candidate { previous: Message, pattern: String, case_count: usize, percent: f64 } =>
            "{}\n  {} ({case_count} cases, {percent:.0}% of the lines)", previous, option("case_pattern").with_text(pattern);
        UnmatchedCasePattern { pattern: String } => "no line matches {}", option("case_pattern").with_text(pattern);
        UnmatchedHeader => "no line has the header of the log that the model was learned from. If each line is a word, use {}",
            choice("format", "list");
        InvalidSettings { cause: String } => "the \"reader\" object of the model is invalid: {cause}";
    }
}
