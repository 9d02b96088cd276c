use serde_json::json;

use crate::common::{Outcome, Scratch};

/// A folder with `figure.json`, which accepts b and (aa)⁺, and `even.json`, for an even number of 1s.
fn with_models() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate simple-pac-figure -o figure.json");
    scratch.ok("generate counter 2 -o even.json");
    scratch
}

#[test]
fn every_format_gives_one_line_for_each_word() {
    let scratch = with_models();
    let files = [
        ("list", "11\n\n1\n1,1\n"),
        ("list.txt", "1 1\r\n\r\n1\r\nword"),
        ("column.csv", "word\n11\n\n1\n\"1,1\"\n"),
        ("bare.csv", "11\n\"\"\n1\n1;1\n"),
        ("indexed.csv", ",word\n0,11\n1,\n2,1\n3,2\n"),
        ("labelled", "11,0\n,0\n\n1,1\n2,0\n"),
        ("other-labels", "word\tlabel\n11\tgood\n\tbad\n1\t\n2\t?\n"),
        ("tabs.txt", "11\t1\n\t1\n1\t1\n2\t0\n"),
        ("abbadingo", "4 3\n-1 2 1 1\n-1 0\n-1 1 1\n-1 1 2\n"),
        ("stamina", "? 1 1\n?\n? 1\n? 2\n"),
        ("objects", "{\"word\": \"11\"}\n{\"word\": []}\n{\"word\": [1]}\n{\"word\": [11]}\n"),
        ("words.jsonl", "\"11\"\n\"\"\n[\"1\"]\n[\"2\"]\n"),
        ("log", "case,activity\nd,1\nc,\nb,1\na,2\nd,1\n"),
    ];
    for (name, text) in files {
        scratch.write(name, text);
        let outcome = scratch.run(&format!("classify even.json {name}"));
        assert_eq!(outcome.stdout, "1\n1\n0\n0\n", "{name}: {outcome:?}");
        assert!(outcome.stderr.contains("never seen: 1"), "{name}: {outcome:?}");
    }
    assert_eq!(scratch.ok("classify even.json"), "");
}

#[test]
fn lines_that_could_be_words_or_rows_are_not_guessed_at() {
    let scratch = Scratch::new();
    scratch.write("numbers.csv", "word;label\n1,0;1\n0,1;1\n1;0\n0;0\n,;0\n");
    scratch.ok("learn numbers.csv --algorithm rpni -o numbers.json");
    scratch.ok("generate counter 2 -o even.json");
    assert_eq!(scratch.run_with_input("classify even.json", "11,1\n").stdout, "0\n");
    assert!(scratch.run_with_input("classify even.json", "11,1\n10,0\n").stderr.contains("Read the input as csv"));
    scratch.write("words", "10,1\n1,0\n");
    scratch.fails("classify numbers.json words", 2, &["words:1:", "--format csv or --format list"]);
    assert!(scratch.ok("classify numbers.json words --format list").ends_with("\n1\n"));
    assert!(scratch.ok("classify numbers.json words --format csv").ends_with("\n0\n"));
}

#[test]
fn a_damaged_competition_file_is_not_taken_for_a_list() {
    let scratch = with_models();
    scratch.write("kept", "precious");
    for (words, part) in [("2 2\n1 1 a\n0 2 b\n", "length"), ("5 2\n1 1 a\n0 1 b\n", "truncated")] {
        scratch.write("words", words);
        scratch.fails("classify figure.json words -o kept", 2, &["words:3:", part]);
        assert_eq!(scratch.read("kept"), "precious");
    }
}

#[test]
fn the_model_remembers_how_words_split() {
    let scratch = Scratch::new();
    scratch.write("words.tsv", "01\tyes\n1\tno\n0>1\tno\n01>1\tyes\n");
    scratch.ok("learn words.tsv --split '>' -o model.json");
    assert_eq!(scratch.run_with_input("classify model.json", "01\n1\n0>1\n01>1\n").stdout, "1\n0\n0\n1\n");
    assert_eq!(scratch.run_with_input("classify model.json --split", "01 1\n0 1\n").stdout, "1\n0\n");
    let score = scratch.json("score model.json words.tsv");
    assert_eq!((&score["accuracy"], &score["unknown_symbol_words"]), (&1.0.into(), &0.into()));
    scratch.fails("classify model.json --split words.tsv", 2, &["this is a file"]);

    // A space is a character that this model has never seen.
    scratch.write("words.csv", "ab,1\nb,0\n");
    scratch.ok("learn words.csv -o model.json");
    assert_eq!(scratch.run_with_input("classify model.json", "ab\na b\n").stdout, "1\n0\n");
}

#[test]
fn explanations_show_the_path_and_where_hope_ended() {
    let scratch = with_models();
    scratch.write("words", "aa\na\nabaa\naxb\nbbx\n");
    assert_eq!(
        scratch.ok("classify figure.json words --explain").lines().collect::<Vec<_>>(),
        [
            r#"1 "aa": 0 -a-> 1 -a-> 3, which accepts"#,
            r#"0 "a": 0 -a-> 1, which rejects, but a longer word could be accepted"#,
            r#"0 "abaa": 0 -a-> 1 -b-> 4, hopeless at symbol 2, "b""#,
            r#"0 "axb": 0 -a-> 1, hopeless at symbol 2, "x", which the model has never seen"#,
            r#"0 "bbx": 0 -b-> 2 -b-> 4, hopeless at symbol 2, "b""#,
        ]
    );
    assert_eq!(
        scratch.json("classify figure.json words --explain")["results"][3],
        json!({"word": "axb", "label": false, "line": 4, "path": [0, 1], "hopeless_at": 2, "hopeless_symbol": "x",
               "unknown_symbol": true})
    );
}

#[test]
fn verdicts_go_to_each_output_in_its_format() {
    let scratch = with_models();
    let all = json!({"results": [1, 0, 0], "words": 3, "accepted": 1, "rejected": 2, "unknown_symbol_words": 1});
    scratch.write("words", "aa\n\nb\"c\n");
    assert_eq!(scratch.json("classify figure.json words"), all);
    let summary = scratch.json("classify figure.json words -o out.txt -o out.csv -o out.json -o out.jsonl.gz");
    assert_eq!((&summary["accepted"], summary.get("results")), (&1.into(), None));
    assert_eq!(scratch.read("out.txt"), "1\n0\n0\n");
    assert_eq!(scratch.read("out.csv"), "word,label\naa,1\n,0\n\"b\"\"c\",0\n");
    assert_eq!(scratch.read("out.json").parse::<serde_json::Value>().unwrap(), all);
    assert_eq!(scratch.json("score figure.json out.jsonl.gz")["accuracy"], 1.0);
    scratch.fails("classify figure.json words -o words", 2, &["also an input"]);
}

#[test]
fn no_cell_is_a_formula_and_each_comes_back_whole() {
    let scratch = with_models();
    scratch.write("words.list", "=1+1\n@SUM(A1)\n-2+3\n'=1\n'a\n0011\n");
    scratch.ok("classify even.json words.list -o v.csv -o direct.jsonl");
    assert_eq!(scratch.read("v.csv"), "word,label\n'=1+1,0\n'@SUM(A1),0\n'-2+3,0\n''=1,0\n'a,0\n0011,1\n");
    scratch.ok("classify even.json v.csv -o back.jsonl");
    assert_eq!(scratch.read("back.jsonl"), scratch.read("direct.jsonl"));
    scratch.write("log.csv", "case,activity\n=A1,1\n");
    scratch.ok("classify even.json log.csv -o v.tsv");
    assert_eq!(scratch.read("v.tsv"), "case\tword\tlabel\n'=A1\t1\t0\n");
}

#[test]
fn a_file_with_no_word_is_named() {
    let scratch = Scratch::new();
    scratch.write("words", "a\nb\n");
    for (name, text) in [("empty", ""), ("header.csv", "word\n"), ("empty.xes", "<log/>")] {
        scratch.write(name, text);
        scratch.fails(&format!("learn --positive {name} --negative words"), 2, &[name, "no word"]);
        scratch.fails(&format!("learn --positive words --negative {name}"), 2, &[name, "no word"]);
    }
}

#[test]
fn two_lists_make_a_sample() {
    let scratch = with_models();
    scratch.write("good", "b\naa\naaaa\n");
    let outcome =
        scratch.run_with_input("learn --positive good --negative - --algorithm rpni -o out.json", "a\n\naaa\nbaa");
    assert!(outcome.stdout.contains("standard input: Line 2 is blank, and was read as the empty word."), "{outcome:?}");
    scratch.ok("diff out.json figure.json");
    scratch.write("bad", "a\naa\n");
    scratch.fails("learn --positive good --negative bad", 2, &["line 2 of good", "line 2 of bad"]);
    scratch.write("mixed.csv", "a,1\nb,0\n");
    scratch.fails("learn --positive mixed.csv", 2, &["mixed.csv:2:", "labelled negative"]);
    scratch.write("named.csv", "word,label\na,good\nb,bad\n");
    scratch.fails("learn --positive named.csv", 2, &["named.csv:2:", "unknown label"]);
    scratch.fails("learn --positive - --negative -", 2, &["only once"]);
}

#[test]
fn settled_conflicts_are_reported() {
    let scratch = with_models();
    scratch.write("words.csv", "b,1\nb,1\nb,0\na,1\na,0\naa,1\n");
    scratch.fails("learn words.csv", 2, &["2 words with both labels", "--conflicts majority"]);
    assert!(scratch.ok("learn words.csv --conflicts drop").contains("Dropped 2 words"));
    assert!(scratch.ok("learn words.csv --conflicts majority").contains("dropped the 1 that tied"));
    assert!(
        scratch.ok("score figure.json words.csv").contains("2 words both labels, so every model gets at least 2 rows")
    );
}

#[test]
fn a_log_read_without_labels_says_so_and_points_to_likely_ones() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "case,activity,on time\n1,a,yes\n2,b,no\n");
    let summary = scratch.ok("learn log.csv");
    assert!(summary.contains("every case is positive") && summary.contains("If column \"on time\" holds labels"));
}

#[test]
fn every_reader_of_a_model_takes_a_start_and_says_how_the_model_was_read() {
    let scratch = Scratch::new();
    scratch.write("nfa.dot", "digraph { q [shape=doublecircle]; p -> p [label=a]; p -> q [label=a] }");
    scratch.write("words.csv", "word,label\naa,1\n,0\n");
    for (command, expected) in [("classify", "1\n0\n"), ("score", "Accuracy: 1.0000")] {
        scratch.fails(&format!("{command} nfa.dot words.csv"), 2, &["--initial"]);
        let outcome = scratch.run(&format!("{command} nfa.dot words.csv --initial p"));
        assert!(outcome.stdout.starts_with(expected) && outcome.stderr.contains("an NFA"), "{outcome:?}");
    }
    for command in ["sample", "query --target", "pac --trials 1 --size 1 --target"] {
        scratch.ok(&format!("{command} nfa.dot --initial p"));
    }
    scratch.fails("query --regex a --initial p", 2, &["cannot be used with"]);
}

#[test]
fn noise_settles_conflicts_by_majority_unless_told_otherwise() {
    let scratch = Scratch::new();
    scratch.write("words.csv", "word,label\na,1\na,1\na,0\nb,0\n");
    assert!(scratch.ok("learn words.csv --noise").contains("Settled 1 word with both labels by majority."));
    scratch.fails("learn words.csv --noise --conflicts refuse", 2, &["both labels"]);
    scratch.fails("learn words.csv", 2, &["both labels"]);
}

#[test]
fn verdicts_on_words_that_look_like_totals_can_be_learned_from() {
    let scratch = Scratch::new();
    scratch.write("classes.csv", "word,label\nab,2\nTotal,5\nba,3\n");
    scratch.ok("learn classes.csv --kind moore -o model.json");
    scratch.write("words", "ab\nba\nTotal\n");
    scratch.ok("classify model.json words -o back.csv");
    scratch.ok("learn back.csv --kind moore -o back.json");
    assert_eq!(scratch.ok("classify back.json words"), "2\n3\n5\n");
}

#[test]
fn a_header_with_unusual_names_is_not_judged_as_a_word() {
    let scratch = with_models();
    for table in ["name\naa\nb\n", "id,name\n7,aa\n9,b\n", "id,name\n1,aa\n2,b\n"] {
        scratch.write("words.csv", table);
        scratch.fails("classify figure.json words.csv", 2, &["words.csv:1:", "--word-column", "\"name\""]);
        scratch.fails("learn --positive words.csv", 2, &["words.csv:1:", "--word-column"]);
        assert_eq!(scratch.ok("classify figure.json words.csv --word-column name"), "1\n1\n");
    }
    scratch.write("words.csv", "aa\nba\nax\n");
    let Outcome { stdout, stderr, .. } = scratch.run("classify figure.json words.csv");
    assert_eq!(stdout, "1\n0\n0\n");
    assert!(stderr.contains("no symbol \"x\", from line 3"), "{stderr}");
    scratch.write("words.csv", "name\nanna\nemma\n");
    scratch.fails("learn --positive words.csv", 2, &["words.csv:1:", "--word-column"]);
}

#[test]
fn a_plain_list_of_examples_is_read_as_the_options_say() {
    let scratch = Scratch::new();
    scratch.write("words.csv", "up;down\nup;up;down\n");
    scratch.ok("query --accepts 'grep -q down' --examples words.csv --format list --split ';' --tests 5 -o m.json");
    assert!(scratch.read("m.json").contains(r#""alphabet": ["down","up"]"#));
}

/// A folder with a Mealy machine that does not know a second coin, and a Moore machine that does not know `bb`.
fn with_machines() -> Scratch {
    let scratch = Scratch::new();
    let machine =
        |kind, parts| format!(r#"{{"format": "dfalearn", "version": 1, "kind": "{kind}", "initial": 0, {parts}}}"#);
    let mealy = r#""alphabet": ["coin", "push"], "output_alphabet": ["+OK", "still locked", ""],
        "transitions": [[1, 0], [null, 0]], "outputs": [[0, 1], [null, 2]]"#;
    let moore = r#""alphabet": ["a", "b"], "output_alphabet": ["dark red", "?"],
        "transitions": [[0, 1], [0, null]], "outputs": [0, 1]"#;
    scratch.write("mealy.json", machine("mealy", mealy));
    scratch.write("moore.json", machine("moore", moore));
    scratch
}

#[test]
fn a_mealy_machine_gives_an_output_for_each_input() {
    let scratch = with_machines();
    scratch.write("list", "push coin push\n\ncoin coin push\nkick push\n");
    let outcome = scratch.run("classify mealy.json list");
    assert_eq!(outcome.stdout, "\"still locked\" +OK \"\"\n\n+OK ? ?\n? ?\n");
    assert!(outcome.stderr.contains("does not know: 2") && outcome.stderr.contains("\"kick\""), "{outcome:?}");
    let results = json!([["still locked", "+OK", ""], [], ["+OK", null, null], [null, null]]);
    let all = json!({"results": results, "words": 4, "unknown_output_words": 2, "unknown_symbol_words": 1});
    assert_eq!(scratch.json("classify mealy.json list"), all);
    let explanation = "+OK ? ? \"coin coin push\": 0 -coin-> 1, unknown at symbol 2, \"coin\"";
    assert_eq!(scratch.ok("classify mealy.json list --explain").lines().nth(2), Some(explanation));
    assert_eq!(scratch.json("classify mealy.json list --explain")["results"][2]["path"], json!([0, 1]));

    scratch.ok("classify mealy.json list -o out.jsonl -o out.csv");
    assert!(scratch.read("out.csv").contains("\n1,push,,1\n2,,,1\n3,coin,'+OK,1\n3,coin,,0\n"));
    for name in ["out.jsonl", "out.csv"] {
        assert_eq!(scratch.json(&format!("classify mealy.json {name}")), all, "{name}");
    }
}

#[test]
fn a_moore_machine_gives_one_label_for_each_word() {
    let scratch = with_machines();
    scratch.write("list", "\nab\nbba\nx\n");
    assert_eq!(scratch.run("classify moore.json list").stdout, "dark red\n\"?\"\n?\n?\n");
    assert_eq!(scratch.json("classify moore.json list")["results"], json!(["dark red", "?", null, null]));
    scratch.ok("classify moore.json list -o out.csv -o out.jsonl");
    assert_eq!(scratch.read("out.csv"), "word,label\n,dark red\nab,?\nbba,\nx,\n");
    assert_eq!(scratch.read("out.jsonl").lines().nth(2), Some(r#"{"word":"bba","label":null}"#));
    scratch.write("classes.train", "2 2\n7 1 a\n2 1 b\n");
    assert_eq!(scratch.json("classify moore.json classes.train")["results"], json!(["dark red", "?"]));
}

#[test]
fn verdicts_stay_in_step_with_the_lines_and_a_stated_list_is_exact() {
    let scratch = Scratch::new();
    scratch.ok("query --regex 'aa|b' -o plain.json");
    let verdicts = |options| scratch.run_with_input(&format!("classify plain.json {options}"), "aa \n  \nb\n\n").stdout;
    assert_eq!(verdicts(""), "1\n0\n1\n");
    assert_eq!(verdicts("--clutter drop"), "1\n0\n1\n");
    assert_eq!(verdicts("--format list"), "0\n0\n1\n0\n");
    assert_eq!(scratch.run_with_input("classify plain.json", "\n").stdout, "0\n");
    scratch.ok("query --regex 'a b' -o spaced.json");
    scratch.write("words", "a b\na b \n");
    scratch.fails("classify spaced.json words -o verdicts", 2, &["words:2:", "--clutter keep"]);
}

#[test]
fn keywords_and_test_words_may_have_stray_spaces() {
    let scratch = Scratch::new();
    scratch.write("words", "abbabaabbaab \r\n  \r\n\r\n");
    for option in ["--keywords", "--test-words"] {
        scratch.ok(&format!("query --regex abbabaabbaab --black-box {option} words -o model.json"));
        assert_eq!(scratch.ok("classify model.json words --clutter drop"), "1\n");
    }
}
