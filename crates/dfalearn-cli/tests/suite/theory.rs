//! `generate`, `sample`, `pac` and `reproduce`.

use crate::common::Scratch;

fn with_figure() -> Scratch {
    let scratch = Scratch::new();
    scratch.ok("generate simple-pac-figure -o figure.json");
    scratch
}

#[test]
fn generated_problems_are_labelled_by_their_targets() {
    let scratch = Scratch::new();
    for generator in ["abbadingo --states 16", "stamina --states 20 --symbols 12"] {
        scratch.ok(&format!("generate {generator} --words 300 --test-words 100 --prefix problem"));
        assert!(scratch.read("problem.train").starts_with("300 ") && scratch.read("problem.test").starts_with("100 "));
        for words in ["problem.train", "problem.test"] {
            assert_eq!(scratch.json(&format!("score problem.json {words}"))["accuracy"], 1.0);
        }
    }
    scratch.fails("generate stamina --states 2 --words 1 --prefix p", 2, &["at least 4 states"]);
}

#[test]
fn a_characteristic_sample_teaches_its_model_whatever_the_order_of_letters() {
    let scratch = Scratch::new();
    for letters in ["ab", "cab", "open,close,read"] {
        scratch.ok(&format!("generate random --states 30 --alphabet {letters} -o target.json"));
        scratch.ok("sample target.json --distribution characteristic -o words.train");
        assert_eq!(scratch.ok("sample target.json --check words.train"), "Characteristic\n");
        scratch.ok("learn words.train --algorithm rpni -o learned.json");
        scratch.ok("diff learned.json target.json");
    }
}

#[test]
fn check_names_the_words_to_add() {
    let scratch = with_figure();
    scratch.write("few.train", "+ b\n+ a a\n+ a a a a\n-\n- a\n- a a a\n");
    let outcome = scratch.run("sample figure.json --check few.train -o more.train");
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.stdout, "Structurally complete, but not characteristic. Words to add: 1\n  0 \"baa\"\n");
    assert_eq!(scratch.read("more.train"), "1 2\n0 3 b a a\n");
    scratch.write("wrong.train", "- b\n");
    scratch.fails("sample figure.json --check wrong.train", 2, &["wrong.train", "the model accepts"]);
    scratch.fails("sample figure.json --check few.train -o few.train", 2, &["also an input"]);
}

#[test]
fn every_distribution_gives_the_count_asked_for_and_obeys_the_seed() {
    let scratch = with_figure();
    for distribution in ["uniform", "length", "walk", "simple", "teaching"] {
        let command = format!("sample figure.json --distribution {distribution} --count 200");
        assert_eq!(scratch.json(&format!("{command} -o words.train"))["words"], 200);
        assert_eq!(scratch.json("score figure.json words.train")["accuracy"], 1.0);
        assert_eq!(scratch.ok(&command), scratch.read("words.train"));
        assert_ne!(scratch.ok(&format!("{command} --seed 1")), scratch.read("words.train"));
        assert_eq!(scratch.json(&format!("{command} --only accepted -o words.train"))["rejected"], 0);
    }
    assert_eq!(
        scratch.json("sample figure.json")["sample"][2],
        serde_json::json!({"word": ["b", "a", "a"], "label": false})
    );
    let long = scratch.ok("sample figure.json --distribution uniform --count 1 --length 300 --only accepted");
    assert_eq!(long, format!("1 2\n1 300{}\n", " a".repeat(300)));
}

#[test]
fn a_sample_that_cannot_be_drawn_leaves_no_file() {
    let scratch = with_figure();
    for (options, message) in [
        ("--distribution uniform --length 3 --only accepted", "no accepted word has a length from 3 to 3"),
        ("--distribution walk --length 3 --only accepted", "none of"),
        ("--distribution length --length 99999999999", "the limit is"),
        ("--format csv", "--check"),
        ("--distribution characteristic --count 5", "give no count"),
    ] {
        scratch.fails(&format!("sample figure.json {options} -o words.train"), 2, &[message]);
        assert!(!scratch.path("words.train").exists());
    }
}

#[test]
fn pac_measures_what_can_be_drawn_and_reports_what_cannot() {
    let scratch = Scratch::new();
    scratch.ok("generate lock 1001110101100010 -o target.json");
    let results = &scratch.json("pac --target target.json --trials 20")["results"];
    assert_eq!(results[0]["measured"]["size"], results[0]["bound"]["size"]);
    assert!(results[0]["measured"]["rate"].as_f64().unwrap() >= 0.95);
    assert!(results[1]["measured"].is_null() && results[1]["not_attempted"].is_string());
    scratch.fails("pac --target target.json --delta 0", 2, &["delta"]);
    scratch.fails("pac --target target.json --trials 0", 2, &["one trial"]);
    scratch.fails("pac --target target.json --plot curves.png", 2, &["curves.png", ".svg"]);
}

#[test]
fn pac_plots_each_distribution() {
    let scratch = with_figure();
    scratch.ok("pac --target figure.json --trials 10 --size 512 --plot curves.svg --plot curves.csv");
    for name in ["teaching", "simple", "length", "uniform"] {
        assert!(
            scratch.read("curves.svg").contains(name) && scratch.read("curves.csv").contains(&format!("{name},512"))
        );
    }
}

#[test]
fn every_claim_is_reproduced() {
    let scratch = Scratch::new();
    let printed = scratch.ok("reproduce");
    for claim in ["Theorem 3.3", "Theorem 4.3", "Lemma 4.4", "Lemma 4.5", "Lemma 1", "Lemma 2", "Theorem 1", "Examples"]
    {
        assert!(printed.contains(&format!("\n{claim}\n  ok")), "{claim} in {printed}");
    }
    scratch.fails("reproduce lemma-9", 2, &["lemma-4.4"]);
}

#[test]
fn plotted_counterexamples_lie_between_the_bounds() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json("reproduce 'Theorem 4.3' -o out/put")["holds"], true);
    assert!(scratch.read("out/put/claims.csv").starts_with("claim,claimed,measured,holds\nTheorem 4.3,"));
    assert!(scratch.read("out/put/counterexamples-leveled.svg").contains("LEVELED-REDIRECT"));
    let table = scratch.read("out/put/counterexamples-leveled.csv");
    let counts: Vec<f64> = table.lines().skip(1).map(|row| row.split(',').nth(2).unwrap().parse().unwrap()).collect();
    let lines: Vec<&[f64]> = counts.chunks(counts.len() / 4).collect();
    for measured in &lines[1..3] {
        assert!(measured.iter().enumerate().all(|(n, count)| (lines[3][n]..=lines[0][n]).contains(count)));
    }
}
