use dfalearn_logs::{CaseKey, Header, LogParser, MAX_SIGNATURES, mine_templates, rank_case_keys};

fn mine_sorted(lines: &[impl AsRef<str>], case_pattern: Option<&str>) -> Vec<String> {
    let lines = Vec::from_iter(lines.iter().map(AsRef::as_ref));
    let mut case_key = case_pattern.map(|pattern| CaseKey::new(pattern).unwrap());
    let mut templates = mine_templates(&lines, &Header::default(), case_key.as_mut());
    templates.sort();
    templates
}

#[test]
fn masks_variables_in_a_single_line() {
    for (line, template) in [
        ("Read 12 KB from /var/data/a.txt, mailed a@example.org", "Read <*> from <*>, mailed <*>"),
        ("Fetched https://example.org/a?token=secret now", "Fetched https:<*> now"),
        ("login user=alice name=\"Alice B\" status=failed", "login user=<*> name=\"<*>\" status=failed"),
        ("Peer fe80::ab:cdef has key deadbeefcafe", "Peer <*> has key <*>"),
        ("Caught java.io.IOException on db.example.org.", "Caught java.io.IOException on <*>."),
        ("Deleting 1 2 3 4", "Deleting <*>"),
        ("Größe 12 überschritten", "Größe <*> überschritten"),
    ] {
        assert_eq!(mine_sorted(&[line], None), [template]);
    }
}

#[test]
fn a_name_is_masked_even_in_a_message_that_occurs_once() {
    let mut lines =
        Vec::from(["alice", "bob", "carol"].map(|user| format!("Failed password for {user} from 192.0.2.1")));
    lines.extend(["Accepted key for dave from 192.0.2.7".into(), "Session opened for dave".into()]);
    let expected =
        ["Accepted key for <name> from <*>", "Failed password for <name> from <*>", "Session opened for <name>"];
    assert_eq!(mine_sorted(&lines, None), expected);
}

#[test]
fn words_that_name_events_stay_distinct() {
    let outcomes = ["approved", "rejected", "cancelled", "expired"].map(|word| format!("the order 7 was {word}"));
    assert_eq!(mine_sorted(&outcomes, None).len(), 4);
    let calls = ["open", "read", "write", "close"].map(|word| format!("handle 7 calls {word}"));
    assert_eq!(mine_sorted(&calls, Some("[0-9]+")).len(), 4);
    let users = ["1 is alice", "2 is bob", "3 is carol"].map(|text| format!("handle {text}"));
    assert_eq!(mine_sorted(&users, Some("[0-9]+")), ["handle <*> is <name>"]);
}

#[test]
fn a_line_that_fits_no_template_is_a_new_activity() {
    let templates = ["Invalid user <name> from <*>", "order <*> paid"].map(String::from);
    let mut parser = LogParser::new(Header::default(), None, templates.to_vec());
    for (line, activity) in [
        ("Invalid user zoe from 192.0.2.1", &*templates[0]),
        ("Invalid user 007 from 192.0.2.1", &templates[0]),
        ("order 9 paid", &templates[1]),
        ("order 9 not paid", "order <*> not paid"),
        ("Invalid user key from host 3", "Invalid user key from host <*>"),
    ] {
        assert_eq!(parser.parse_line(line).unwrap().activity, activity);
    }
}

#[test]
fn activities_are_the_same_after_the_cache_is_full() {
    let mut parser = LogParser::new(Header::default(), None, vec!["Hello <name>".into()]);
    for number in 0..MAX_SIGNATURES + 2 {
        let word = String::from_iter(number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'k')));
        assert_eq!(parser.parse_line(&format!("Hello {word}")).unwrap().activity, "Hello <name>");
    }
    assert_eq!(parser.parse_line("Goodbye 12").unwrap().activity, "Goodbye <*>");
}

#[test]
fn random_lines_get_the_same_activities_from_stored_templates() {
    let parts =
        ["a", "bc", "é", " ", " ", "1", "=", "\"", "[", "]", "(", ".", "/", ":", "<*>", "<name>", "|", "-", "1:2:3"];
    let mut state = 1_u64;
    let mut draw_below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    for round in 0..40 {
        let max_length = if round == 0 { 3000 } else { 12 };
        let mut draw_line = || String::from_iter((0..draw_below(max_length)).map(|_| parts[draw_below(parts.len())]));
        let lines = Vec::from_iter((0..30).map(|_| draw_line()));
        let lines = Vec::from_iter(lines.iter().map(String::as_str));
        let header = Header::infer(&lines);
        assert!(rank_case_keys(&lines, &header).iter().all(|candidate| candidate.case_count > 1));
        let parse_lines = |templates| {
            let mut parser = LogParser::new(header.clone(), None, templates);
            Vec::from_iter(lines.iter().filter_map(|line| Some(parser.parse_line(line)?.activity.to_owned())))
        };
        let activities = parse_lines(mine_templates(&lines, &header, None));
        assert!(activities.iter().all(|activity| !activity.is_empty()));
        assert_eq!(parse_lines(activities.clone()), activities);
    }
}
