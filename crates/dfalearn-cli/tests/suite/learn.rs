use crate::common::Scratch;

const PAPER_SAMPLE: &str = "7 2\n1 1 b\n1 2 a a\n1 4 a a a a\n0 0\n0 1 a\n0 3 a a a\n0 3 b a a\n";

#[test]
fn rpni_learns_the_papers_figure_from_either_competition_format() {
    let scratch = Scratch::new();
    scratch.write("abbadingo", PAPER_SAMPLE);
    scratch.write("stamina", "- b a a\r\n+ b\r\n+ a a\r\n\r\n+ a a a a\r\n- \r\n- a\r\n? b b\r\n- a a a");
    scratch.ok("generate simple-pac-figure -o figure.json");
    for sample in ["abbadingo", "stamina"] {
        let report = scratch.json(&format!("learn {sample} --algorithm rpni -o model.json"));
        assert_eq!((&report["states"], &report["guarantee"]), (&5.into(), &"consistent".into()));
        let learned = scratch.read("model.json");
        let (model, counts) = learned.split_once(",\n \"counts\"").unwrap();
        assert_eq!(format!("{model}}}\n"), scratch.read("figure.json"));
        assert!(counts.contains(r#""endings": [1,2,1,2,1]"#), "{counts}");
    }
}

#[test]
fn bad_samples_name_their_line_and_leave_the_output_alone() {
    let scratch = Scratch::new();
    scratch.write("model.json", "precious");
    let cases: [(&[u8], &[&str]); 9] = [
        (b"", &["bad:1:", "empty"]),
        (b"3 2\n1 1 a\n0 1 b\n", &["bad:3:", "truncated"]),
        (b"2 2\n1 1 a\n0", &["bad:3:", "truncated"]),
        (b"1 2\n1 1 a\n0 1 b\n", &["bad:3:", "more"]),
        (b"2 2\n1 2 a\n0 1 b\n", &["bad:2:", "length"]),
        (b"99999999999999 99999999999999\n1 1 a\n", &["bad:2:", "truncated"]),
        (b"2 2\n1 1 a\n7 1 b\n", &["bad:3:", "label"]),
        (b"3 2\n1 1 a\n\n0 1 b\n0 1 a\n", &["bad:5:", "positive on line 2", "negative on line 5"]),
        (b"2 2\n1 1 a\n0 1 \xff\n", &["bad:3:", "UTF-8"]),
    ];
    for (contents, parts) in cases {
        scratch.write("bad", contents);
        scratch.fails("learn bad -o model.json", 2, parts);
        assert_eq!(scratch.read("model.json"), "precious");
    }
}

#[test]
fn an_output_may_not_replace_the_input() {
    let scratch = Scratch::new();
    scratch.write("words", PAPER_SAMPLE);
    scratch.fails("learn words -o ./words", 2, &["also an input"]);
    assert_eq!(scratch.read("words"), PAPER_SAMPLE);
}

#[test]
fn unknown_symbols_reject_and_are_counted() {
    let scratch = Scratch::new();
    scratch.ok("generate simple-pac-figure -o figure.json");
    let words = "4 3\n1 1 b\n1 2 a c\n0 0\n0 2 a a\n";
    let classified = scratch.run_with_input("classify figure.json", words);
    assert_eq!(classified.stdout, "1\n0\n0\n1\n");
    assert!(classified.stderr.contains("never seen: 1"));
    scratch.write("words", words);
    let score = scratch.json("score figure.json words");
    assert_eq!((&score["accuracy"], &score["unknown_symbol_words"]), (&0.5.into(), &1.into()));
    let first = serde_json::json!({"word": ["a", "a"], "label": false, "count": 1, "case": null, "line": 5, "hopeless_at": null});
    assert_eq!(score["mistakes"][0], first);
}

#[test]
fn score_counts_conflicting_cases_and_says_where_each_mistake_goes_wrong() {
    let scratch = Scratch::new();
    scratch.ok("query --regex ab*c --alphabet abc -o model.json");
    let cases =
        [("ac", 1), ("ac", 1), ("ac", 0), ("abc", 0), ("abc", 1), ("acbb", 1), ("ab", 1), ("ab", 1), ("axc", 1)];
    let events =
        (1..).zip(cases).flat_map(|(case, (word, label))| word.chars().map(move |c| format!("c{case},{c},{label}\n")));
    scratch.write("log.csv", "case,activity,label\n".to_owned() + &events.collect::<String>());
    for flag in ["", "--conflicts majority"] {
        let score = scratch.json(&format!("score model.json log.csv {flag}"));
        assert_eq!([&score["words"], &score["true_positives"], &score["false_positives"]], [9, 3, 2]);
    }
    assert_eq!(scratch.json("score model.json log.csv --conflicts drop")["words"], 4);
    let expected = r#"
  case "c7" and 1 more: "ab" is positive, but rejected: it ends too early
  case "c3": "ac" is negative, but accepted
  case "c4": "abc" is negative, but accepted
  case "c9": "axc" is positive, but rejected at symbol 2, "x"
  case "c6": "acbb" is positive, but rejected at symbol 3, "b"
"#;
    let printed = scratch.ok("score model.json log.csv");
    assert!(printed.ends_with(expected), "{printed}");
}

#[test]
fn diff_gives_the_smallest_words_and_their_sides() {
    let scratch = Scratch::new();
    scratch.ok("generate counter 2 -o two.json");
    scratch.ok("generate counter 3 -o three.json");
    assert_eq!(scratch.ok("diff two.json two.json"), "Equivalent\n");
    let outcome = scratch.run("diff three.json two.json --count 1");
    assert_eq!(outcome.status, 1);
    assert!(outcome.stdout.ends_with("\"11\" is accepted only by two.json\n"));
}
