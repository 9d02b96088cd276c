//! Options that do not apply to an input.

use super::helpers::{assert_rejected, build_options, read_words, render, with_label_column};
use dfalearn_core::Control;
use dfalearn_io::{Clutter, DateOrder, Input, Quotes, SampleOptions, Ties, parse_examples, read_samples};

#[test]
fn rejects_each_option_for_exactly_the_inputs_that_it_cannot_affect() {
    let inputs = [
        ('l', "a.list", "a\nb\n"),
        ('a', "a.abbadingo", "1 1\n1 1 a\n"),
        ('w', "a.csv", "word,label\na,1\n"),
        ('j', "a.jsonl", r#"{"word": "a", "label": 1}"#),
        ('u', "a.csv", "case,activity,label\n1,a,1\n"),
        ('t', "a.csv", "case,activity,time,label\n1,a,1,1\n"),
        ('e', "a.jsonl", r#"{"case": 1, "activity": "a", "time": 1, "label": 1}"#),
        ('x', "a.xes", "<log><trace><int key='label' value='1'/></trace></log>"),
    ];
    let cases = [
        ("--sheet", "", build_options(|options| options.sheet = Some("1".into()))),
        ("--quotes", "wut", build_options(|options| options.quotes = Some(Quotes::None))),
        ("--clutter", "lwute", build_options(|options| options.clutter = Some(Clutter::Drop))),
        ("--ties", "te", build_options(|options| options.ties = Some(Ties::File))),
        ("--date-order", "te", build_options(|options| options.date_order = Some(DateOrder::DayFirst))),
        ("--tie-column", "te", build_options(|options| options.columns.tie = Some("none".into()))),
        ("--positive-label", "wjutex", build_options(|options| options.positive_labels = vec!["1".into()])),
        ("--label-column", "wjutex", with_label_column("label", SampleOptions::default())),
    ];
    for (flag, applicable, options) in &cases {
        for (code, name, text) in inputs {
            let result = parse_examples(Input::new(name, text.as_bytes()), options, &Control::new());
            match result.map_err(|error| render(&error)) {
                Ok(_) => assert!(applicable.contains(code), "{flag} was ignored for {text}"),
                Err(message) => assert!(
                    !applicable.contains(code) && message.contains(&format!("{flag} does not apply")),
                    "{message}"
                ),
            }
        }
    }
}

#[test]
fn rejects_a_selector_that_matches_nothing_or_is_overridden() {
    let with_case = |name: &str| build_options(|options| options.columns.case = Some(name.into()));
    assert_rejected("a.xes", "<log><trace/></log>", &with_case("order"), &["\"order\"", "--case-column"]);
    assert_rejected("a.jsonl", r#"{"word": "a", "label": 1}"#, &with_case("order"), &["no column \"order\""]);
    let mut options = with_case("case");
    options.columns.word = Some("word".into());
    assert_rejected("a.csv", "case,word,label\n1,a,1\n", &options, &["--case-column does not apply"]);
    assert_eq!(
        read_words(
            "a.jsonl",
            r#"{"word": "a", "label": 1, "ok": 0}"#,
            &with_label_column("3", SampleOptions::default())
        )
        .unwrap(),
        ["-a"]
    );
}

#[test]
fn an_option_must_apply_to_one_of_several_files() {
    let directory = tempfile::tempdir().unwrap();
    let paths = [("a.csv", "word\na\n"), ("b.list", "b\n"), ("c.list", "c\n")].map(|(name, text)| {
        let path = directory.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    });
    let options = build_options(|options| options.quotes = Some(Quotes::None));
    let read_pair = |first: usize| {
        read_samples(&[(&paths[first], Some(true)), (&paths[2], Some(false))], &options, &Control::new())
    };
    assert!(read_pair(0).is_ok() && read_pair(1).is_err());
}
