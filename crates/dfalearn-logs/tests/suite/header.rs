use dfalearn_logs::{Header, LogParser, is_raw_log, normalize_line};

const MESSAGES: [&str; 4] = ["Opened file 12", "Connection lost", "worker is idle", "Closed file 12 after 3 reads"];

/// 2024-03-15T13:04:05Z and 1972-03-15T13:04:05Z, as GNU `date +%s` prints them.
const SECONDS: i128 = 1_710_507_845;
const YEARLESS_SECONDS: i128 = 69_512_645;

#[test]
fn finds_the_time_and_the_message_after_each_header() {
    for (prefix, milliseconds) in [
        ("2024-03-15 13:04:05,120 INFO [pool 1 thread 2] org.shop.Store: ", SECONDS * 1000 + 120),
        ("2024-03-15T14:04:05.5+01:00 gate shop[12]: ", SECONDS * 1000 + 500),
        ("[Fri Mar 15 13:04:05 2024] [notice] ", SECONDS * 1000),
        ("WARN 2024/03/15 13:04:05 - ", SECONDS * 1000),
        ("[15/Mar/2024:06:04:05 -0700] ", SECONDS * 1000),
        ("3/15/2024 1:04:05 PM Error ", SECONDS * 1000),
        ("15.03.2024 13:04:05 ", SECONDS * 1000),
        ("240315 130405 77 INFO store.Disk: ", SECONDS * 1000),
        ("20240315-13:4:5:7|Store:|300|", SECONDS * 1000 + 7),
        ("time=\"2024-03-15T13:04:05Z\" level=info ", SECONDS * 1000),
        ("1710507845123 DEBUG ", SECONDS * 1000 + 123),
        ("<13>Mar 15 13:04:05 gate shop[12]: ", YEARLESS_SECONDS * 1000),
        ("I0315 13:04:05.250000    1234 store.go:17] ", YEARLESS_SECONDS * 1000 + 250),
    ] {
        let lines = MESSAGES.map(|message| format!("{prefix}{message}"));
        let header = Header::infer(&lines.each_ref().map(String::as_str));
        for (line, message) in lines.iter().zip(MESSAGES) {
            let (time, actual) = header.split_line(line).unwrap();
            assert_eq!(time, Some(milliseconds * 1_000_000), "{line}");
            assert_eq!(actual.trim_start_matches("Store:|").trim_start_matches("300|"), message, "{line}");
        }
    }
}

#[test]
fn a_field_that_names_the_event_is_part_of_the_message() {
    let lines = ["login", "logout", "purchase"].map(|event| format!("2024-03-15 13:04:05 INFO [{event}] user 12"));
    let header = Header::infer(&lines.each_ref().map(String::as_str));
    assert_eq!(header.split_line(&lines[1]).unwrap().1, "[logout] user 12");
}

#[test]
fn a_stack_trace_starts_no_event() {
    let trace =
        ["java.io.IOException: closed", "\tat a.B.run(B.java:3)", "\tat a.C.run(C.java:9)", "Caused by: timeout"];
    let lines = [&["2024-03-15 13:04:05 ERROR Request failed"], &trace[..], &["2024-03-15 13:04:06 INFO Retrying now"]]
        .concat();
    let header = Header::infer(&lines);
    let messages = Vec::from_iter(lines.iter().filter_map(|line| Some(header.split_line(line)?.1)));
    assert_eq!(messages, ["Request failed", "Retrying now"]);
    assert!(trace[1..].iter().all(|line| Header::default().split_line(line).is_none()));
}

#[test]
fn a_level_starts_an_event_if_there_is_no_time() {
    let lines = ["INFO disk: Mounted 2", " ERROR disk: Read failed", "OSError: no device", "INFO net: Link is up"];
    let header = Header::infer(&lines);
    let messages = Vec::from_iter(lines.iter().filter_map(|line| Some(header.split_line(line)?.1)));
    assert_eq!(messages, ["Mounted 2", "Read failed", "Link is up"]);
    assert!(is_raw_log(&lines) && !is_raw_log(&["INFO WARN ERROR", "INFO INFO"]));
}

#[test]
fn time_advances_over_a_new_year_that_the_log_does_not_state() {
    let lines = ["Dec 31 23:59:58 job 1 started", "Jan  1 00:00:03 job 1 stopped"];
    let mut parser = LogParser::new(Header::infer(&lines), None, Vec::new());
    let [before, after] = lines.map(|line| parser.parse_line(line).unwrap().time.unwrap());
    assert_eq!(after - before, 5_000_000_000);
}

#[test]
fn times_and_traces_are_not_raw_logs() {
    assert!(is_raw_log(&["2024-03-15 13:04:05 job 1 started"]));
    assert!(!is_raw_log(&["2024-03-15 13:04:05", "2024-03-16 10:00:00"]));
    assert!(!is_raw_log(&["open read close", "1710507845 open close"]));
    assert!(!is_raw_log(&[]));
}

#[test]
fn color_codes_and_no_break_spaces_are_normalized() {
    assert_eq!(normalize_line("\x1b[1;32mINFO\x1b[0m\u{a0}ready"), "INFO ready");
}
