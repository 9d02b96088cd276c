//! Event logs in tables, JSON and XES.

use super::helpers::{assert_rejected, build_options, encode_variants, read_notes, read_traces, read_words};
use dfalearn_core::Alphabet;
use dfalearn_core::rng::seeded;
use dfalearn_io::{Clutter, Columns, DateOrder, SampleOptions, Ties};
use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};
use rand::RngExt;
use rand::seq::SliceRandom;

fn with_time_format(format: &str) -> SampleOptions {
    SampleOptions { time_format: Some(format.into()), ..SampleOptions::default() }
}

fn with_time_column(column: &str) -> SampleOptions {
    SampleOptions { columns: Columns { time: Some(column.into()), ..Columns::default() }, ..SampleOptions::default() }
}

/// A log of one case, whose events a, b, c… have these times.
fn build_single_case(times: &[&str]) -> String {
    let rows = ('a'..).zip(times).map(|(activity, time)| format!("1;{activity};{time}\n"));
    rows.fold("case;activity;time\n".to_owned(), |log, row| log + &row)
}

/// Cases of up to six events at distinct minutes, which may be minutes or years apart.
fn generate_cases(seed: u64) -> Vec<Vec<(String, Timestamp)>> {
    let rng = &mut seeded(seed);
    let mut case = || {
        let mut minute = rng.random_range(15_000_000..17_000_000);
        let events = (0..rng.random_range(1..=6)).map(|_| {
            let max_step = 9i64.pow(rng.random_range(0..7));
            minute += rng.random_range(1..=max_step);
            (format!("step {}", rng.random_range(0..50)), Timestamp::from_second(minute * 60).unwrap())
        });
        events.collect()
    };
    (0..40).map(|_| case()).collect()
}

fn format_cases(cases: &[Vec<(String, Timestamp)>]) -> Vec<String> {
    let word = |case: &Vec<(String, _)>| case.iter().map(|event| event.0.as_str()).collect::<Vec<_>>().join("|");
    let mut words: Vec<String> = cases.iter().map(|case| format!("+{}", word(case))).collect();
    words.sort();
    words
}

#[test]
fn sorts_shuffled_events_in_every_time_format() {
    let rng = &mut seeded(1);
    let formats = [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S%.3fZ",
        "%Y-%m-%d %H:%M:%S%.6f%:z",
        "%Y/%m/%d %H:%M UTC",
        "%d/%m/%Y %H:%M",
        "%-m/%-d/%Y %-I:%M:%S %p",
        "%-m/%-d/%y %-H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%d-%b-%y %H:%M",
        "%y-%m-%d %H:%M",
        "%B %-d, %Y, %-I:%M %P",
        "%a, %d %b %Y %H:%M:%S %z",
        "%d/%b/%Y:%H:%M:%S %z",
        "%Y%m%d%H%M%S",
        "%s",
        "%s000000000",
        "serial",
    ];
    for (seed, format) in (0..).zip(formats) {
        let cases = generate_cases(seed);
        let mut rows = Vec::new();
        for (number, case) in cases.iter().enumerate() {
            for (activity, time) in case {
                let offset = if format.ends_with('z') { rng.random_range(-22..24) * 1800 } else { 0 };
                let zoned = time.to_zoned_datetime(TimeZone::fixed(Offset::from_seconds(offset).unwrap()));
                let time = match format {
                    "serial" => (time.as_second() as f64 / 86_400.0 + 25_569.0).to_string().replace('.', ","),
                    _ => zoned.strftime(format).to_string(),
                };
                rows.push(format!("{time};{activity};{number:0width$}\n", width = number % 40));
            }
        }
        rows.shuffle(rng);
        let log = format!("Export\n\nComplete Timestamp;ACTIVITY;Case ID\n{}", rows.concat());
        assert_eq!(read_words("log", &log, &SampleOptions::default()), Ok(format_cases(&cases)), "{format}");
        if !matches!(format, "serial" | "%s000000000" | "%Y-%m-%dT%H:%M:%S%.3fZ") {
            assert_eq!(read_words("log", &log, &with_time_format(format)), Ok(format_cases(&cases)), "{format}");
        }
    }
}

#[test]
fn reads_xes_in_every_encoding() {
    let cases = generate_cases(100);
    let mut log = String::from(
        "<?xml version='1.0'?>\n<!-- <trace> -->\n<log xmlns='http://www.xes-standard.org/'>\n\
         <global scope='event'><string key='concept:name' value='default'/></global>\n",
    );
    for case in &cases {
        // Traces with one name are still separate cases.
        log += "<trace><string key='concept:name' value='same'/>\n";
        for (activity, time) in case.iter().rev() {
            log += &format!(
                "<event><string value='{}' key='concept:name'><string key='concept:name' value='nested'/></string>\n\
                 <date key='time:timestamp' value='{time}'/></event>\n",
                activity.replace(' ', "&#32;")
            );
        }
        log += "<list key='more'><string key='concept:name' value='no event'/></list></trace>\n";
    }
    for bytes in encode_variants(&(log + "</log>\n")) {
        assert_eq!(read_words("log", bytes, &with_time_column("time:timestamp")), Ok(format_cases(&cases)));
    }
}

#[test]
fn ties_keep_file_order_and_case_names_are_text() {
    let log = "case,activity,date,time\n1,d,2024-01-01,9:30\n01,x,2024-01-01,8:00\n1,b,2024-01-01,10:00\n\
               1,a,2024-01-01,10:00\n1,c,2024-01-02,9:00\n";
    assert_eq!(read_words("log", log, &SampleOptions::default()).unwrap(), ["+d|b|a|c", "+x"]);
    assert_eq!(read_words("log", build_single_case(&["2", "1"]), &with_time_column("none")).unwrap(), ["+a|b"]);
}

#[test]
fn rejects_ties_in_a_descending_file() {
    let ties = |ties| SampleOptions { ties: Some(ties), ..SampleOptions::default() };
    let log = build_single_case(&["2024-01-02", "2024-01-01", "2024-01-01"]);
    assert_rejected("log", &log, &SampleOptions::default(), &["log:2:", "--ties reversed"]);
    assert_eq!(read_words("log", &log, &ties(Ties::Reversed)).unwrap(), ["+c|b|a"]);
    assert_eq!(read_words("log", &log, &ties(Ties::File)).unwrap(), ["+b|c|a"]);
    // Only another case, or the order of the cases, shows which way the file runs.
    for rows in ["1,b,5\n1,a,5\n2,b,9\n2,a,8\n", "2,b,9\n2,a,9\n1,b,5\n1,a,5\n"] {
        assert_rejected("log", format!("case,activity,time\n{rows}"), &SampleOptions::default(), &["--ties"]);
    }
    assert_eq!(
        read_words("log", "case,activity,time\n1,b,2\n1,a,1\n1,a,1\n", &SampleOptions::default()).unwrap(),
        ["+a|a|b"]
    );
    assert!(
        read_notes("log", build_single_case(&["1", "2", "2", "3", "5", "6", "4"]), &SampleOptions::default())
            .contains("The order of 1 case depends on ties")
    );
}

#[test]
fn ambiguous_times_require_a_format() {
    let cases: [(&[&str], &str); 8] = [
        (&["24/01/30 10:00", "24/02/02 10:00", "25/01/05 10:00"], "%y/%m/%d %H:%M"),
        (&["31012024", "01022024", "03022024"], "%d%m%Y"),
        (&["310124", "010224", "030224"], "%d%m%y"),
        (&["12302023", "12312023", "01012024"], "%m%d%Y"),
        (&["310120241405", "010220240900", "010220241000"], "%d%m%Y%H%M"),
        (&["30-12-2010:11.02", "31-12-2010:10.06", "01-01-2011:09.00"], "%d-%m-%Y:%H.%M"),
        (&["2023-W52-7", "2024-W01-1", "2024-W10-1"], "%G-W%V-%u"),
        (&["0,5", "1,234", "2"], "number"),
    ];
    for (times, format) in cases {
        assert_rejected("log", build_single_case(times), &SampleOptions::default(), &["--time-format"]);
        assert_eq!(
            read_words("log", build_single_case(times), &with_time_format(format)).unwrap(),
            ["+a|b|c"],
            "{format}"
        );
        assert_eq!(
            read_words("log", build_single_case(&[times[2], times[0], times[1]]), &with_time_format(format)).unwrap(),
            ["+b|c|a"]
        );
    }
    assert_rejected(
        "log",
        build_single_case(&["31012024", "1022024"]),
        &SampleOptions::default(),
        &["%d%m%Y", "--time-format"],
    );
    assert_rejected("log", build_single_case(&["1", "2"]), &with_time_format("%d/%m"), &["log:2:", "\"%d/%m\""]);
    assert_rejected("log", "case,activity\n1,a\n", &with_time_format("%F"), &["--time-column"]);
}

#[test]
fn rejects_times_of_day_that_may_pass_midnight() {
    assert_eq!(
        read_words("log", build_single_case(&["10:00:00", "10:20:00", "2:05 PM"]), &SampleOptions::default()).unwrap(),
        ["+a|b|c"]
    );
    for times in [["23:50:00", "00:10:00"], ["00:10:00", "23:50:00"], ["17:00:00", "09:00:00"]] {
        assert_rejected(
            "log",
            build_single_case(&times),
            &SampleOptions::default(),
            &["midnight", "--time-format", "--time-column none"],
        );
    }
    assert_eq!(
        read_words("log", build_single_case(&["17:00:00", "09:00:00"]), &with_time_format("%H:%M:%S")).unwrap(),
        ["+b|a"]
    );
}

pub(super) fn build_xes_event(attributes: &[(&str, &str)]) -> String {
    let attributes = attributes.iter().map(|(key, value)| format!("<string key='{key}' value='{value}'/>"));
    format!("<event>{}</event>", attributes.collect::<String>())
}

#[test]
fn xes_keeps_its_event_order() {
    let event = |name, time| build_xes_event(&[("concept:name", name), ("time:timestamp", time)]);
    let log = format!(
        "<log><trace>{}{}</trace></log>",
        event("a", "2024-01-02T00:00:00Z"),
        event("b", "2024-01-01T00:00:00Z")
    );
    assert_eq!(read_words("log", &log, &SampleOptions::default()).unwrap(), ["+a|b"]);
    assert!(read_notes("log", &log, &SampleOptions::default()).contains("times go back in 1 case"));
    assert_eq!(read_words("log", &log, &with_time_column("time:timestamp")).unwrap(), ["+b|a"]);
    assert!(!read_notes("log", log.replace("01-02", "01-01"), &SampleOptions::default()).contains("go back"));
}

#[test]
fn classifier_distinguishes_lifecycle_transitions() {
    let by = |classifier: &str| SampleOptions { classifier: Some(classifier.into()), ..SampleOptions::default() };
    let event = |step| build_xes_event(&[("lifecycle:transition", step), ("concept:name", "A")]);
    let traces = ["complete", "abort"].map(|end| format!("<trace>{}{}</trace>", event("start"), event(end))).concat();
    let xes = format!("<log><classifier name='Both keys' keys='concept:name lifecycle:transition'/>{traces}</log>");
    let table = "case,Activity name,lifecycle\n1,A,start\n1,A,complete\n2,A,start\n2,A,abort\n";
    let undeclared = format!("<log>{traces}</log>");
    for (log, classifier) in
        [(&*xes, "Both keys"), (&undeclared, "concept:name lifecycle:transition"), (table, "'Activity name' lifecycle")]
    {
        assert_eq!(read_words("log", log, &SampleOptions::default()).unwrap(), ["+A|A", "+A|A"]);
        assert!(
            read_notes("log", log, &SampleOptions::default()).contains(&format!("--classifier {classifier:?}")),
            "{classifier}"
        );
        assert_eq!(read_words("log", log, &by(classifier)).unwrap(), ["+A+start|A+abort", "+A+start|A+complete"]);
        assert!(!read_notes("log", log, &by(classifier)).contains("--classifier"));
    }
    assert_rejected("log", &xes, &by("Nope"), &["\"Nope\"", "\"Both keys\""]);
}

#[test]
fn applies_xes_globals_and_declared_encoding() {
    let log = "<log><global scope='trace'><string key='concept:name' value='no event'/><int key='label' value='0'/></global>\
               <global><string key='concept:name' value='unknown'/></global>\
               <trace><event/><event><string key='concept:name' value='Prüfung'/></event></trace>\
               <trace><int key='label' value='1'/></trace></log>";
    let latin = |text: String| text.chars().map(|c| c as u8).collect::<Vec<u8>>();
    for name in ["log", "log.xes"] {
        for bytes in [log.into(), latin(format!("<?xml version='1.0' encoding='ISO-8859-1'?>{log}"))] {
            assert_eq!(read_words(name, bytes, &SampleOptions::default()).unwrap(), ["+", "-unknown|Prüfung"]);
        }
        assert_rejected(name, latin(log.into()), &SampleOptions::default(), &["--encoding"]);
    }
    let globals = "<string key='a' value='b'/>".repeat(10_000);
    assert_rejected(
        "log",
        format!("<log><global>{globals}</global></log>"),
        &SampleOptions::default(),
        &["too many bytes"],
    );
}

#[test]
fn reads_flexfringe_column_tags() {
    assert_eq!(
        read_words("a.csv", "id:flow,symb:proto,type:label\n1,a,1\n1,b,1\n2,b,0\n", &SampleOptions::default()).unwrap(),
        ["+a|b", "-b"]
    );
    let joined = "id:from,id:to,symb:proto,attr/d:size,symb:flag\n1,2,a,5,x\n1,3,b,6,y\n1,2,b,7,x\n";
    assert_eq!(read_words("a", joined, &SampleOptions::default()).unwrap(), ["+a+x|b+x", "+b+y"]);
}

#[test]
fn reads_labels_and_empty_cases() {
    let table = "case,activity,label\n1,a,\n2,,no\n1,b,yes\n";
    let xes = "<log><trace><event><string key='concept:name' value='a'/></event><boolean key='label' value='true'/>\
               <event><string key='concept:name' value='b'/></event></trace><trace><int key='Label' value='0'/></trace></log>";
    for log in [table, xes] {
        assert_eq!(read_words("log", log, &SampleOptions::default()).unwrap(), ["+a|b", "-"]);
        let columns = Columns { label: Some("none".into()), ..Columns::default() };
        assert_eq!(
            read_words("log", log, &SampleOptions { columns, ..SampleOptions::default() }).unwrap(),
            ["+", "+a|b"]
        );
    }
    assert_eq!(read_words("log", "<log><trace/></log>", &SampleOptions::default()).unwrap(), ["+"]);
}

#[test]
fn rejects_ambiguous_dates_only_if_the_order_differs() {
    let log = "case,activity,date\n1,a,01/02/2024\n1,b,02/01/2024\n";
    assert_rejected("log", log, &SampleOptions::default(), &["log:2:", "01/02/2024", "--date-order"]);
    let explicit = |order| SampleOptions { date_order: Some(order), ..SampleOptions::default() };
    assert_eq!(read_words("log", log, &explicit(DateOrder::DayFirst)).unwrap(), ["+b|a"]);
    assert_eq!(read_words("log", log, &explicit(DateOrder::MonthFirst)).unwrap(), ["+a|b"]);
    assert_eq!(read_words("log", format!("{log}2,c,01/13/2024\n"), &SampleOptions::default()).unwrap(), ["+a|b", "+c"]);
    assert_eq!(read_words("log", log.replace("02/01", "01/01"), &SampleOptions::default()).unwrap(), ["+b|a"]);
}

#[test]
fn log_errors_report_line_and_cause() {
    let event = "<event><string key='concept:name' value='a'/></event>";
    let dated = "<event><string key='concept:name' value='a'/><date key='time:timestamp' value='2024-01-01'/></event>";
    let label = |value| format!("<int key='label' value='{value}'/>");
    let cases: &[(&str, &[&str])] = &[
        ("case,activity,time\n1,a,13/01/2024\n1,b,01/13/2024\n", &["log:3:", "line 2", "%d/%m/%Y"]),
        ("case,activity,time\n1,a,2024-02-30\n", &["log:2:", "cannot read the time"]),
        ("case,activity,time\n1,a,2024-01-01 10:00 CET\n", &["log:2:", "cannot read the time"]),
        ("case,activity,time\n1,a,2024-01-01 10:00Z\n1,b,2024-01-01 10:00\n", &["log:3:", "time zone"]),
        ("case,activity,time\n1,a,1\n1,b,\n", &["log:3:", "no time"]),
        ("case,activity,Zeit\n1,a,2024-01-01\n", &["log:1:", "\"Zeit\"", "--time-column"]),
        ("case,activity\n1,a\n,b\n", &["log:3:", "no case"]),
        ("case,activity\n1,a\n1,#N/A\n", &["log:3:", "#N/A"]),
        ("case,activity\n1,\n1,b\n", &["log:2:", "no activity"]),
        ("case,activity\n1,\n1,\n", &["log:2:", "no activity"]),
        ("order,activity\n1,a\n", &["log:1:", "--case-column"]),
        ("case,step,label\n1,a,1\n", &["log:1:", "--activity-column"]),
        ("case,activity,label\n1,a,1\n1,b,0\n", &["log:3:", "line 2"]),
        ("case,activity,label\n1,a,1\n2,b,\n", &["log:3:", "case \"2\" has no label"]),
        ("case,activity,label\n1,a,1\n2,a,0\n1,b,1\n2,b,0\n", &["positive on line 2 and negative on line 3"]),
        (&format!("<log>\n<trace>\n{event}\n"), &["log:4:", "truncated"]),
        ("<log>\n<trace>\n<event><string key='conc", &["log:3:", "truncated"]),
        ("<log>\n<trace>\n<event/></trace></log>", &["log:3:", "concept:name"]),
        (&format!("<log><trace>{}</trace>\n<trace>{event}</trace></log>", label(1)), &["log:2:", "no label"]),
        (&format!("<log><trace/>\n<trace>{}</trace></log>", label(0)), &["log:2:", "the first has none"]),
        (&format!("<log>{}", "<a>".repeat(1000)), &["nested"]),
        ("<?xml version='1.0'?><logbook/>", &["no XES log"]),
    ];
    for (log, parts) in cases {
        assert_rejected("log", log, &SampleOptions::default(), parts);
    }
    assert_rejected(
        "log",
        format!("<log><trace>{dated}\n{event}</trace></log>"),
        &with_time_column("time:timestamp"),
        &["log:2:", "no time"],
    );
    assert_rejected("log.xes", "case,activity", &SampleOptions::default(), &["log.xes:1:", "no XES log"]);
    let over_a = SampleOptions { alphabet: Alphabet::new(["a"]).ok(), ..SampleOptions::default() };
    assert_rejected("log", "case,activity\n1,a\n2,a\n2,b\n", &over_a, &["log:4:", "not in the alphabet"]);
}

#[test]
fn rejects_ambiguous_two_digit_year_and_day() {
    let log = "case,activity,time\n1,b,24-Feb-01\n1,a,24-Jan-31\n";
    assert_rejected("t", log, &SampleOptions::default(), &["t:2:", "--time-format"]);
    let explicit = SampleOptions { time_format: Some("%y-%b-%d".into()), ..SampleOptions::default() };
    assert_eq!(read_words("t", log, &explicit).unwrap(), ["+a|b"]);
    assert_eq!(read_words("t", log.replace("24-", "2024-"), &SampleOptions::default()).unwrap(), ["+a|b"]);
    let by_day = SampleOptions { date_order: Some(DateOrder::DayFirst), ..SampleOptions::default() };
    assert_eq!(read_words("t", log, &by_day).unwrap(), ["+b|a"]);
}

#[test]
fn sorts_outputs_with_their_events() {
    let log = "case,input,output,time\n1,a,z,2\n1,a,y,1\n1,a,,1\n";
    assert!(read_traces(log, None, &SampleOptions::default()).unwrap_err().contains("--ties"));
    assert_eq!(
        read_traces(log, None, &SampleOptions { ties: Some(Ties::Reversed), ..SampleOptions::default() }).unwrap(),
        ["mealy", "a|a|a>|y|z"]
    );
}

#[test]
fn reads_times_without_a_year() {
    for times in [
        ["Dec  9 23:15:46", "Dec 10 06:15:47", "Dec 11 01:10:10"],
        ["Feb 28 23:00:01", "Feb 29 01:00:00", "Apr 1 00:00:00"],
        ["03-17 16:13:38.811", "03-17 16:13:38.819", "04-01 00:00:00.000"],
        ["Sun Dec 04 04:47:44 2005", "Mon Dec 05 01:00:00 2005", "Sun Jan 01 00:00:00 2006"],
    ] {
        assert_eq!(
            read_words("log", build_single_case(&[times[2], times[0], times[1]]), &SampleOptions::default()).unwrap(),
            ["+b|c|a"]
        );
    }
    assert_rejected(
        "log",
        build_single_case(&["Dec 31 23:59:00", "Jan 1 00:01:00"]),
        &SampleOptions::default(),
        &["no year", "--time-column none"],
    );
}

#[test]
fn counts_reordered_and_tied_cases() {
    let log =
        "case,activity,time\n1,a,5\n1,b,6\n1,c,7\n1,d,8\n1,e,9\n1,f,1\n2,a,1\n2,b,1\n3,a,1\n3,b,1\n4,a,1\n4,a,1\n";
    let text = read_notes("log", log, &SampleOptions::default());
    assert!(
        text.contains("changed the order of 1 case.") && text.contains("The order of 2 cases depends on ties"),
        "{text}"
    );
    let text = read_notes("log", build_single_case(&["1", "2"]), &SampleOptions::default());
    assert!(!text.contains("changed") && !text.contains("on ties"), "{text}");
}

#[test]
fn a_second_column_breaks_ties() {
    let with_tie = |column: &str| build_options(|options| options.columns.tie = Some(column.into()));
    let log = "case,activity,date,seq\n1,c,2024-03-08,10\n1,b,2024-03-08,9\n1,a,2024-03-08,1\n1,d,2024-03-09,1\n";
    assert_eq!(read_words("log", log, &SampleOptions::default()).unwrap(), ["+a|b|c|d"]);
    assert!(!read_notes("log", log, &SampleOptions::default()).contains("depends on ties"));
    assert_eq!(read_words("log", log, &with_tie("none")).unwrap(), ["+c|b|a|d"]);
    assert_eq!(read_words("log", log.replace("seq", "rank"), &with_tie("rank")).unwrap(), ["+a|b|c|d"]);
    assert_rejected("log", log, &with_tie("activity"), &["log:2:", "--tie-column"]);
}

#[test]
fn rejects_duplicated_exports_and_keeps_repeated_events() {
    let rows = Vec::from_iter((0..30).map(|time| format!("{},{},{time}\n", time % 4, time % 7)));
    let build_log = |rows: &[String]| format!("case,activity,time\n{}", rows.concat());
    let overlapping = [&rows[..20], &rows[10..]].concat();
    let paired = Vec::from_iter(rows.iter().map(|row| row.repeat(2)));
    for rows in [[&rows[..], &rows].concat(), [&rows[..], &rows, &rows].concat(), overlapping, paired] {
        assert_rejected("log", build_log(&rows), &SampleOptions::default(), &["occur twice", "--clutter keep"]);
        assert!(
            read_words("log", build_log(&rows), &build_options(|options| options.clutter = Some(Clutter::Keep)))
                .is_ok()
        );
    }
    assert_rejected("log", build_log(&[&rows[..], &rows].concat()), &with_time_column("none"), &["occur twice"]);
    let repeated = [&rows[..6], &rows[5..]].concat();
    assert!(read_notes("log", build_log(&repeated), &SampleOptions::default()).contains("31 events in 4 cases"));
}

#[test]
fn reads_events_from_json() {
    let events = [
        r#"{"case": 1, "activity": "b", "timestamp": 2.5, "tags": ["x"]}"#,
        r#"{"timestamp": 1, "activity": "a", "case": "1", "label": true}"#,
        r#"{"case": 2, "activity": "c ", "timestamp": 1, "label": "no"}"#,
    ];
    for text in [events.join("\n"), format!("[{}]", events.join(",\n"))] {
        assert_eq!(read_words("log", &text, &SampleOptions::default()).unwrap(), ["+a|b", "-c"]);
        let options = build_options(|options| {
            (options.columns.case, options.columns.activity) = (Some("id".into()), Some("text".into()))
        });
        assert_eq!(
            read_words("log", text.replace("case", "id").replace("activity", "text"), &options).unwrap(),
            ["+a|b", "-c"]
        );
        assert_rejected(
            "log",
            text.replace("\"case\": 2", "\"case\": null"),
            &SampleOptions::default(),
            &["log:3:", "no case"],
        );
        assert_rejected("log", text.replace("\"c \"", "[1]"), &SampleOptions::default(), &["log:3:", "\"activity\""]);
    }
    let steps = "{\"case\": 1, \"input\": \"a\", \"output\": 1}\n{\"case\": 1, \"input\": \"b\", \"output\": \"\"}";
    assert_eq!(read_traces(steps, None, &SampleOptions::default()).unwrap(), ["mealy", "a|b>1|"]);
}
