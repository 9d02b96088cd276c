//! `learn` on one column: its verdict, its missing values, its negative words and its questions.

use serde_json::Value;

use crate::common::Scratch;

/// Returns the report on `values`, and the text of the model's file.
fn learn_column(values: impl IntoIterator<Item = String>) -> (Value, String) {
    let scratch = Scratch::new();
    scratch.write(
        "a.csv",
        String::from_iter(["word\n".to_owned()].into_iter().chain(values.into_iter().map(|value| value + "\n"))),
    );
    let report = scratch.json("learn a.csv --label-column none -o model.json");
    (report, std::fs::read_to_string(scratch.path("model.json")).unwrap())
}

#[test]
fn row_order_changes_the_verdict_and_not_the_model() {
    let format_time =
        |index: usize| format!("2031-03-{:02} {:02}:{:02}", 1 + index / 24, index % 24, index * index % 60);
    let (sorted, sorted_model) = learn_column((0..211).map(format_time));
    let (shuffled, shuffled_model) = learn_column((0..211).map(permute_index).map(format_time));
    assert_eq!([&sorted["trusted"], &shuffled["trusted"]], [false, true]);
    assert!(sorted["verdict"].as_str().unwrap().contains("later rows differ"));
    assert_eq!(sorted_model, shuffled_model);
}

/// Permutes the numbers below 211, by the powers of a primitive root.
fn permute_index(index: usize) -> usize {
    if index == 0 { 0 } else { (0..index).fold(1, |power, _| power * 57 % 211) }
}

#[test]
fn a_closed_set_is_trusted_if_its_values_keep_recurring() {
    let make_code = |number: usize| {
        String::from_iter([number * 7 % 26, number * number % 23].map(|item| char::from(b'A' + item as u8)))
    };
    let generate_rows = |row_count| (0..row_count).map(|index: usize| make_code(permute_index(index % 211).isqrt()));
    let (report, _) = learn_column(generate_rows(600));
    let verdict = report["verdict"].as_str().unwrap();
    assert!(
        report["trusted"] == true && verdict.contains("closed set of 15 values") && !verdict.contains(" 0.0%"),
        "{verdict}"
    );
    let mut sorted = Vec::from_iter(generate_rows(600));
    sorted.sort();
    assert_eq!(learn_column(sorted).0["trusted"], false);
}

#[test]
fn missing_values_are_counted_and_left_out() {
    let format_cell =
        |index: usize| if index % 8 == 3 { "N/A".to_owned() } else { format!("AB-{:04}", index * index * 7919 % 9973) };
    let (report, _) = learn_column((0..80).map(format_cell));
    assert_eq!(report["expression"], "AB-[0-9]{4}");
    assert!(report["notes"].to_string().contains("10 missing values"), "{report}");
}

#[test]
fn a_negative_word_narrows_a_number() {
    let scratch = Scratch::new();
    scratch.write("valid.txt", "01/87\n12/05\n07/63\n03/19\n10/42\n09/98\n11/70\n04/31\n");
    scratch.write("invalid.txt", "13/87\n");
    scratch.ok("learn --positive valid.txt --negative invalid.txt -o model.json");
    scratch.write("new.txt", "02/56\n14/87\n13/05\n");
    assert_eq!(scratch.ok("classify model.json new.txt"), "1\n0\n0\n");
}

#[test]
fn interactive_reads_answers_until_quit() {
    let scratch = Scratch::new();
    scratch.write("valid.txt", "AB-104\nXK-237\nQD-910\nMM-446\nTZ-773\n");
    let word = scratch.json("learn --positive valid.txt")["deciding_word"].clone();
    let word = String::from_iter(word.as_array().unwrap().iter().filter_map(Value::as_str));
    let outcome = scratch.run_with_input("learn --positive valid.txt --interactive -o model.json", "what\ny\nq\n");
    assert_eq!(outcome.stderr.matches(&format!("Is \"{word}\" valid?")).count(), 2, "{outcome:?}");
    assert!(outcome.stdout.contains(&format!("Answered: \"{word}\" is positive")), "{outcome:?}");
    scratch.write("new.txt", format!("{word}\n"));
    assert_eq!(scratch.ok("classify model.json new.txt"), "1\n");
    scratch.fails("learn --positive - --interactive", 2, &["standard input"]);
    scratch.fails("learn --positive valid.txt --interactive --algorithm rpni", 2, &["--interactive", "rpni"]);
}
