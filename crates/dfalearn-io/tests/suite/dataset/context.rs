//! Words with outputs, and notes on symbols.

use super::helpers::{MEALY, MOORE, encode_variants, read_examples, read_notes, read_traces};
use dfalearn_core::sample::{OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Control, ModelKind, Split, limits};
use dfalearn_io::{Columns, Input, SampleFormat, SampleOptions, parse_any_sample};

fn with_output_column(column: &str) -> SampleOptions {
    SampleOptions { columns: Columns { output: Some(column.into()), ..Columns::default() }, ..SampleOptions::default() }
}

fn build_xes(traces: &[&[(&str, &str)]], key: &str) -> String {
    let event = |(input, output): &(&str, &str)| {
        format!("<event><string key='{key}' value='{output}'/><string key='concept:name' value='{input}'/></event>")
    };
    let traces = traces.iter().map(|steps| format!("<trace>{}</trace>", steps.iter().map(event).collect::<String>()));
    format!("<log>{}</log>", traces.collect::<String>())
}

#[test]
fn all_formats_give_the_same_traces() {
    let steps: [&[_]; 2] = [&[("coin", "ok"), ("push", "1")], &[("push", "0")]];
    let spaced = SampleOptions { split: Some(Split::Whitespace), ..SampleOptions::default() };
    let log = "case,activity,time,reply\n1,push,2,1\n2,push,1,0\n1,coin,1,ok\n";
    for (text, kind, options) in [
        (
            "{\"inputs\": [\"coin\", \"push\"], \"outputs\": [\"ok\", 1]}\n\n{\"outputs\": [0], \"inputs\": [\"push\"]}\n",
            None,
            SampleOptions::default(),
        ),
        (
            "[{\"input\": [\"coin\", \"push\"], \"output\": [\"ok\", 1]},\n{\"input\": [\"push\"], \"output\": [0]}]",
            None,
            SampleOptions::default(),
        ),
        (
            "{\"word\": \"coin push\", \"said\": \"ok 1\"}\n{\"word\": \"push\", \"said\": \"0\"}",
            None,
            SampleOptions { split: spaced.split.clone(), ..with_output_column("said") },
        ),
        ("inputs,outputs\ncoin push,ok 1\npush,0\n", None, spaced),
        ("case;input;output\n1;coin;ok\n2;push;0\n1;push;1\n", None, SampleOptions::default()),
        (log, None, with_output_column("reply")),
        (log, None, with_output_column("4")),
        (log, MEALY, SampleOptions::default()),
        (&build_xes(&steps, "said"), None, with_output_column("said")),
        (&build_xes(&steps, "output"), MEALY, SampleOptions::default()),
        ("2 2\n1 2 coin/ok push/1\n1 1 push/0\n", MEALY, SampleOptions::default()),
    ] {
        for bytes in encode_variants(text) {
            assert_eq!(read_traces(bytes, kind, &options).unwrap(), ["mealy", "coin|push>ok|1", "push>0"], "{text}");
        }
    }
}

#[test]
fn infers_mealy_only_from_evident_outputs() {
    for text in [
        "input,output\nab,1\nb,0\n",
        "case,input,output\n1,ab,1\n2,b,0\n",
        "case,activity,output\n1,a,x\n1,b,y\n",
        "{\"input\": \"ab\", \"output\": 1}",
        "{\"word\": \"ab\", \"label\": 1, \"outputs\": [1, 2]}",
        "2 2\n1 2 a/x b/y\n0 1 a/z\n",
    ] {
        assert_eq!(read_traces(text, None, &SampleOptions::default()).unwrap(), ["dfa"], "{text}");
    }
    let trace = "{\"inputs\": [\"a\", \"b\"], \"outputs\": [1, 2]}";
    assert!(read_traces(trace, Some(ModelKind::Dfa), &SampleOptions::default()).unwrap_err().contains("have outputs"));
    assert_eq!(read_examples("t.jsonl", trace).unwrap(), ["+a|b"]);
}

#[test]
fn moore_accepts_any_labels_in_every_format() {
    let wide = SampleOptions { format: Some(SampleFormat::Wide), ..SampleOptions::default() };
    let labelled = |label, events: &str| format!("<trace><string key='label' value='{label}'/>{events}</trace>");
    let event = |name| format!("<event><string key='concept:name' value='{name}'/></event>");
    let traces = [("red", String::new()), ("2", event(0)), ("red", event(0) + &event(1)), ("blue", event(1))];
    let log = format!("<log>{}</log>", traces.map(|(label, events)| labelled(label, &events)).concat());
    for (text, options) in [
        ("word,label\n,red\n0,2\n01, red\n1,blue\n", SampleOptions::default()),
        ("colour;word\nred;\n2;0\nred;01\nblue;1\n", SampleOptions::default()),
        (",red\n0,2\n01,red\n1,blue\n", SampleOptions::default()),
        ("red,\n2,0\nred,01\nblue,1\n", SampleOptions::default()),
        ("red\n0,2\n0,1,red\n1,blue\n", wide),
        ("5 2\nred 0\n2 1 0\nred 2 0 1\nblue 1 1\n-1 2 1 1\n", SampleOptions::default()),
        ("case,activity,class\na,,red\nb,0,2\nc,0,\nc,1,red\nd,1,blue\n", SampleOptions::default()),
        (
            "{\"word\": [], \"label\": \"red\"}\n{\"word\": \"0\", \"label\": 2}\n{\"word\": \"01\", \"label\": \"red\"}\n{\"word\": \"1\", \"label\": \"blue\"}",
            SampleOptions::default(),
        ),
        (&log, SampleOptions::default()),
    ] {
        assert_eq!(
            read_traces(text, MOORE, &options).unwrap(),
            ["moore", "0>2", "0|1>red", "1>blue", ">red"],
            "{text}"
        );
        if text != "red,\n2,0\nred,01\nblue,1\n" {
            let message = read_traces(text, None, &options).unwrap_err();
            assert!(message.contains("--kind moore"), "{text}: {message}");
        }
    }
    assert_eq!(read_traces("+ a\n- b\n? c\n", MOORE, &SampleOptions::default()).unwrap(), ["moore", "a>+", "b>-"]);
    assert_eq!(
        read_traces("{\"inputs\": \"a\", \"outputs\": \"xy\"}", MOORE, &SampleOptions::default()).unwrap(),
        ["moore", "a>x|y"]
    );
}

#[test]
fn notes_similar_labels() {
    let table = Input::new("t", "word,label\na,1\nb,1.0\n".as_bytes());
    let sample = parse_any_sample(table, MOORE, &SampleOptions::default(), &Control::new()).unwrap();
    assert!(sample.notes().iter().map(ToString::to_string).collect::<Vec<_>>().concat().contains("look alike"));
    assert!(
        read_traces("word,label\na,1\nTotal,1\n", MOORE, &SampleOptions::default())
            .unwrap_err()
            .contains("a row of totals")
    );
}

#[test]
fn trace_errors_report_line_and_cause() {
    let valid_line = "{\"inputs\": [\"a\"], \"outputs\": [\"x\"]}\n";
    let cases: &[(&str, Option<ModelKind>, &[&str])] = &[
        (r#"{"inputs": "coin", "outputs": "thanks"}"#, None, &["t:1:", "4 inputs and 6 outputs", "--split space"]),
        (&format!("{valid_line}{{\"inputs\": [1, 2], \"outputs\": [1]}}"), None, &["t:2:", "2 inputs and 1 output"]),
        (&format!("{valid_line}{{\"inputs\": [1]}}"), None, &["t:2:", "no output"]),
        (&format!("{valid_line}{{\"inputs\": [1], \"outputs\": [null]}}"), None, &["t:2:", "null"]),
        (&format!("{valid_line}{}", valid_line.replace('x', "y")), None, &["\"x\" on line 1", "\"y\" on line 2"]),
        ("case,input,output\n1,a,x\n1,b\n", None, &["t:3:", "truncated"]),
        ("inputs,outputs\ncoin push,ok no\n", None, &["t:2:", "--split space"]),
        ("case,activity\n1,a\n", MEALY, &["t:1:", "--output-column"]),
        ("case,activity\n1,a\n", MOORE, &["t:1:", "--label-column"]),
        ("word,label\na,1\n", MEALY, &["--output-column", "--kind moore"]),
        ("1 1\n1 1 a\n", MEALY, &["t:2:", "no outputs"]),
        ("+ a\n- b\n", MEALY, &["t:1:", "no outputs"]),
        (&build_xes(&[&[("a", "x")]], "said"), MEALY, &["--output-column"]),
        (&build_xes(&[&[("a", "x")]], "said"), MOORE, &["no label"]),
        ("word,label\na,x\nb,\n", MOORE, &["t:3:", "label is empty"]),
        ("a,x\nb,y\n", MOORE, &["--label-column"]),
        ("Wort,Klasse\na,x\nb,x\n", MOORE, &["t:1:", "header or a word"]),
    ];
    for (text, kind, parts) in cases {
        let message = read_traces(text, *kind, &SampleOptions::default()).unwrap_err();
        assert!(parts.iter().all(|part| message.contains(part)), "{text}: {message}");
    }
    let (mut builder, megabyte) =
        (OutputSampleBuilder::new(ModelKind::Moore, SampleBuilder::new()), "a".repeat(1 << 20));
    let pushed =
        (0..=limits::MAX_NAME_BYTES >> 20).try_for_each(|n| builder.push_names(["a"], [format!("{n}{megabyte}")]));
    assert!(pushed.unwrap_err().to_string().contains("too many bytes"));
}

#[test]
fn unknown_output_label_suggests_mealy() {
    let advice = |text| read_traces(text, None, &SampleOptions::default()).unwrap_err().contains("--kind mealy");
    assert!(advice(r#"{"input": "coin push", "output": "thanks open"}"#));
    assert!(advice("input,output\ncoin push,thanks open\n"));
    assert!(!advice("word,label\nab,maybe\n"));
}

#[test]
fn notes_decomposed_accents() {
    for text in ["word,label\ne\u{301},1\n", "case,activity\n1,Cafe\u{301}\n"] {
        assert!(read_notes("t", text, &SampleOptions::default()).contains("stored apart"));
    }
}

#[test]
fn notes_similar_names() {
    for (one, other) in [
        ("Prüfen", "Pru\u{308}fen"),
        ("é", "e\u{301}"),
        ("Pay", "Pay\u{200b}"),
        ("a b", "a\u{a0}b"),
        ("Order", "ORDER"),
    ] {
        assert!(
            read_notes("log", format!("case,activity\n1,{one}\n2,{other}\n"), &SampleOptions::default())
                .contains("look alike"),
            "{one}"
        );
    }
    assert!(read_notes("a.csv", "word,label\né,1\ne\u{301},1\n", &SampleOptions::default()).contains("look alike"));
    assert!(!read_notes("log", "case,activity\n1,a\n2,A\n", &SampleOptions::default()).contains("look alike"));
}
