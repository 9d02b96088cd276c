//! Notes on how a dataset was read.

use dfalearn_core::message::{Message, format_count, option, quote};

use super::error::{build_no_time_option, quote_all};
use super::options::SampleFormat;

dfalearn_core::diagnostics! {
    /// A decision of a reader that the user should know about.
    pub enum DatasetNote {
        InFile { file: String, note: Message } => "{file}: {}", note;
        DetectedFormat { format: SampleFormat } =>
            "Read the input as {format}. If each line is a word, use {}.", option("format").with_choice("list");
        FirstSheet { names: Vec<String> } =>
            "Read the first sheet of {}. For another, use {}.", quote_all(names), option("sheet");
        SkippedTitle { line: u64 } => "Skipped the lines above the header on line {line}.";
        DetectedHeader { line: u64, word_column: usize } => "Read line {line} as the header. If it is a word, use {}.",
            option("word_column").with_number(*word_column as f64);
        DetectedLabelHeader { line: u64 } => "Read line {line} as the header.";
        NoLogHeader { line: u64 } => "Line {line} was read as an event. If it is the header, give the columns by name.";
        WordColumns { word: String, label: String } => "Words are from {word}, and labels from {label}.";
        SymbolColumns { count: u64, first: String, last: String } =>
            "Symbols are from {}: {first} to {last}.", format_count(*count, "column");
        UnlabelledFormat => "The pautomac format has no labels, so every word is positive.";
        SpacesAreSymbols => "Each character is a symbol, spaces too. If they separate symbols, use {}.",
            option("split").with_choice("space");
        CommasAreSymbols => "Each character is a symbol, spaces and commas too. If they separate symbols, use {} or {}.",
            option("split").with_choice("space"), option("split").with_choice("comma");
        UnescapedFormula { line: u64 } =>
            "Dropped the apostrophe or the =\"\" that marks a cell as text, from line {line}. To keep it, use {}.",
            option("quotes").with_choice("none");
        EmptyWord { line: u64 } => "Line {line} is blank, and was read as the empty word.";
        TrimmedWords { line: u64 } =>
            "Dropped white space at the ends of words, from line {line}. To read that as data, use {}.",
            option("clutter").with_choice("keep");
        SkippedBlankLines { line: u64 } =>
            "Skipped line {line}, and any other that holds no word. To read that as data, use {}.",
            option("clutter").with_choice("keep");
        DroppedClutter { count: u64, line: u64 } =>
            "Dropped {} as clutter, from line {line}.", format_count(*count, "row");
        MissingValues { count: u64, line: u64 } =>
            "Left out {}, from line {line}. To read such cells as data, use {}.",
            format_count(*count, "missing value"), option("clutter").with_choice("keep");
        LogColumns { case: String, activity: String, order: String } =>
            "Cases are from {case} and activities from {activity}, in the order of {order}.";
        UnsortedLogColumns { case: String, activity: String } =>
            "Cases are from {case} and activities from {activity}, in the order of the file.";
        RawLogHeader { header: String } => "Read a raw text log, with {header}.";
        InferredCaseKey { pattern: String } => "Cases are from {}.", option("case_pattern").with_text(pattern);
        NoCaseKey { cause: Message } => "The column of cases is empty, since {}", cause;
        MessageTemplates { count: u64, key: String } =>
            "Found {} in the messages. To read them verbatim, use {}.",
            format_count(*count, "template"), option("classifier").with_text(key);
        TemplateCount { count: u64 } => "Found {}.", format_count(*count, "template");
        ContinuationLines { count: u64, line: u64 } =>
            "{} had no header and started no event, as in a stack trace, from line {line}.", format_count(*count, "line");
        LinesWithoutCase { count: u64, line: u64 } =>
            "Skipped {} with no case, from line {line}.", format_count(*count, "line");
        TieColumn { column: String } => "Events with the same time are in the order of {column}.";
        OutputColumn { column: String } => "Outputs are from {column}.";
        UnusedOutputColumn { column: String } => "For a Mealy machine, name {column} with {}.", option("output_column");
        UnusedLabelColumn { column: String } => "If {column} holds labels, name it with {}.", option("label_column");
        LogSize { events: u64, cases: u64 } =>
            "The log has {} in {}.", format_count(*events, "event"), format_count(*cases, "case");
        UnlabelledLogSize { events: u64, cases: u64 } =>
            "The log has {} in {}, and no labels, so every case is positive.",
            format_count(*events, "event"), format_count(*cases, "case");
        ReorderedCases { count: u64 } => "Sorting by time changed the order of {}. To keep the order of the file, use {}.",
            format_count(*count, "case"), build_no_time_option();
        TiedCases { count: u64 } =>
            "The order of {} depends on ties in time, which the position in the file decided. A second column can \
             break them: use {}.", format_count(*count, "case"), option("tie_column");
        UnsortedCases { count: u64 } =>
            "Events are in the order of the file, though times go back in {}. To sort them, use {}.",
            format_count(*count, "case"), option("time_column").with_text("time:timestamp");
        EmptyOutput { line: u64 } => "An empty output, as on line {line}, is an output like any other.";
        EmptyCase { case: String } => "Case {} has no event, and was read as the empty word.", quote(case);
        MergedLifecycle { first: String, second: String, classifier: String } =>
            "An activity's {} and {} events are the same symbol. To distinguish them, use {}.",
            quote(first), quote(second), option("classifier").with_text(classifier);
        GlobalActivity { count: u64 } => "The log's global value named {}.", format_count(*count, "event");
    }
}
