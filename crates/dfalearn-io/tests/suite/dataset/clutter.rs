//! Lists and tables that contain more than their data. Each gives the clean result, or an error with the cause.

use super::helpers::{
    assert_rejected, build_options, encode_variants, format_words, read_examples, read_notes, read_traces, read_words,
    render, with_label_column,
};
use dfalearn_core::sample::AnySample;
use dfalearn_core::{Control, ModelKind, Split};
use dfalearn_io::{Clutter, Input, SampleFormat, SampleOptions, parse_any_sample, parse_examples};

fn with_clutter(clutter: Clutter) -> SampleOptions {
    SampleOptions { clutter: Some(clutter), ..SampleOptions::default() }
}

fn read_with_clutter(name: &str, text: &str, clutter: Clutter) -> Vec<String> {
    format_words(&parse_examples(Input::new(name, text.as_bytes()), &with_clutter(clutter), &Control::new()).unwrap())
}

#[test]
fn ignores_padding_and_trailing_blank_lines() {
    for (name, text) in [
        ("a.txt", "ab\nb\n\n\n"),
        ("a.txt", "ab\n   \nb\n\t\n"),
        ("a.list", " ab \nb\u{a0}\n"),
        ("a.txt", "ab\n\u{feff}b\n"),
        ("a.csv", "word,label\n=\"ab\",1\nb,1\n"),
        ("a.csv", "word\nab \n\n  \nb\n\n"),
        ("a.csv", "# Exported today\nword\nab\nb\n"),
        ("a.csv", "word,label\n ab ,1\nb,1\n"),
        ("a.csv", "\"\",\"word\"\n\"1\",\"ab \"\n\"2\",\"b\"\n"),
    ] {
        for bytes in encode_variants(text) {
            assert_eq!(read_examples(name, bytes).unwrap(), ["+a|b", "+b"], "{text:?}");
        }
    }
}

#[test]
fn empty_word_and_spaces_remain_expressible() {
    for (name, text) in [("a.txt", "\nab\n\n"), ("a.csv", "word\nab\n\"\"\n")] {
        assert_eq!(read_examples(name, text).unwrap(), ["+", "+a|b"], "{text:?}");
    }
    assert_eq!(read_examples("a.txt", "\n").unwrap(), ["+"]);
    assert_eq!(read_examples("a.csv", "word\n\" a\"\n").unwrap(), ["+ |a"]);
    for name in ["a.txt", "a.csv"] {
        assert_eq!(read_with_clutter(name, "a \n \n# b\nc\n\n", Clutter::Keep), ["+", "+ ", "+#| |b", "+a| ", "+c"]);
        assert_eq!(read_with_clutter(name, "a \n \n# b\nc\n\n", Clutter::Drop), ["+a", "+c"]);
    }
}

#[test]
fn ambiguous_lines_require_the_clutter_option() {
    for (name, text, line, words) in [
        ("a.txt", "abab\n\nbbbb\n", 2, ["+a|b|a|b", "+b|b|b|b"]),
        ("a.txt", "a\r\r\nb\r\r\nc\r\r\n", 2, ["+a", "+b"]),
        ("a.txt", "order id\n1\n2\n3\n4\n", 1, ["+1", "+2"]),
        ("a.csv", "word,label\n1,1\n1.00101E+11,1\n0,0\n", 3, ["+1", "-0"]),
        ("a.txt", "1\n4,00638E+12\n2\n", 2, ["+1", "+2"]),
        ("a.csv", "case,activity\n1,a\n4.50000E+12,c\n2,b\n", 3, ["+a", "+b"]),
        ("a.csv", "case,activity,time\n1,a,1\n1,c,1.7E+12\n2,b,2\n", 3, ["+a", "+b"]),
        ("a.csv", "word,qty\nabab,3\n,3\nbbbb,3\n", 3, ["+a|b|a|b", "+b|b|b|b"]),
        ("a.csv", "word\nabab\n\"\"\nbbbb\n", 3, ["+a|b|a|b", "+b|b|b|b"]),
        ("a.csv", "case,activity,cost\n1,a,5\nTotal,,5\n2,b,2\n", 3, ["+a", "+b"]),
        ("a.txt", "# ids\na\nb\n", 1, ["+a", "+b"]),
        ("a.csv", "```csv\nword,label\na,1\nb,0\n```\n", 5, ["+a", "-b"]),
        ("a.csv", "word,label\na,1\na ,1\nb ,0\n", 4, ["+a", "+a"]),
        ("a.csv", "word,label\n,-\na,1\nb,0\n", 2, ["+a", "-b"]),
        ("a.csv", "word,label\na,1\nb,1\nTotal,2\n", 4, ["+a", "+b"]),
        ("a.csv", "case,activity,cost\n1,a,5\n2,b,2\nGrand Total,,7\n", 4, ["+a", "+b"]),
        ("a.csv", "case,activity\n-,\n1,a\n2,b\n", 2, ["+a", "+b"]),
    ] {
        let message = read_examples(name, text).unwrap_err();
        assert!(message.starts_with(&format!("{name}:{line}:")) && message.contains("--clutter drop"), "{message}");
        assert_eq!(read_with_clutter(name, text, Clutter::Drop)[..2], words, "{text:?}");
    }
    let padded = "word,label\na,1\na ,0\n";
    assert_rejected("a.csv", padded, &SampleOptions::default(), &["a.csv:3:", "\"a \""]);
    assert_eq!(read_words("a.csv", padded, &with_clutter(Clutter::Keep)).unwrap(), ["+a", "-a| "]);
}

#[test]
fn detects_totals_and_units_in_moore_tables() {
    let labels = |text: &str, options: &SampleOptions| {
        let sample =
            parse_any_sample(Input::new("t", text.as_bytes()), Some(ModelKind::Moore), options, &Control::new());
        sample.map_err(|error| render(&error)).map(|sample| match sample {
            AnySample::Outputs(sample) => sample.output_alphabet().names().join(" "),
            AnySample::Labelled(_) => unreachable!(),
        })
    };
    for text in ["word,label\na,2\nb,3\nTotal,5\n", "id,word,label\n1,a,2\n2,b,3\nTOTAL:,,5\n,,\n"] {
        assert!(
            labels(text, &SampleOptions::default()).unwrap_err().starts_with("t:4: this line may be a row of totals")
        );
        assert_eq!(labels(text, &with_clutter(Clutter::Drop)).unwrap(), "2 3");
        assert_eq!(labels(text, &with_clutter(Clutter::Keep)).unwrap(), "2 3 5");
    }
    let with_units = "word,label\n-,-\n1,2\n10,3\n";
    assert!(labels(with_units, &SampleOptions::default()).unwrap_err().contains("a row of units"));
    assert_eq!(labels(with_units, &with_clutter(Clutter::Drop)).unwrap(), "2 3");
    assert_eq!(labels("word,label\ntotal,5\nb,3\n", &SampleOptions::default()).unwrap(), "3 5");
    assert!(labels("Wort,Farbe\nrot,x\nWo,x\n", &SampleOptions::default()).unwrap_err().contains("--word-column"));
}

#[test]
fn drop_omits_and_counts_only_ambiguous_lines() {
    let log = "activity,case\nstart,7\ntotal,7\npay,7\ntotal,8\npay,8\n";
    for text in [log, &format!("{log}Grand Total,12\n")] {
        assert_eq!(read_words("t", text, &with_clutter(Clutter::Drop)).unwrap(), ["+start|total|pay", "+total|pay"]);
    }
    assert!(!read_notes("t", log, &with_clutter(Clutter::Drop)).contains("Dropped"));
    let rounded = "word,label\n1,1\n4.00638E+12,1\n4.00638E+12,0\n";
    assert!(read_notes("t", rounded, &with_clutter(Clutter::Drop)).contains("Dropped 2 rows as clutter, from line 3."));
    assert_eq!(read_with_clutter("a.txt", "# ids\n\na\n", Clutter::Drop), ["+", "+a"]);
    assert_eq!(read_with_clutter("a.csv", "word\n\"a \"\n# b\n", Clutter::Drop), ["+a| "]);
}

#[test]
fn rejects_printed_python_lists() {
    let wide = SampleOptions { format: Some(SampleFormat::Wide), ..SampleOptions::default() };
    for list in ["['coin', 'push']", "['coin']", "('coin',)", "['coin' 'push']", "[0, 1]", "[np.int64(0), np.int64(1)]"]
    {
        for (table, options) in [
            (",word,label\n0,[],0\n1,\"LIST\",1\n", &SampleOptions::default()),
            (",inputs,outputs\n0,[],[]\n1,\"LIST\",\"LIST\"\n", &SampleOptions::default()),
            ("case,activity\n0,[]\n1,\"LIST\"\n", &SampleOptions::default()),
            ("s1,label\n[],0\n\"LIST\",1\n", &wide),
        ] {
            let message = read_traces(table.replace("LIST", list), None, options).unwrap_err();
            assert!(message.starts_with("t:3:") && message.contains("printed list"), "{message}");
        }
        assert!(read_examples("a.list", format!("{list}\n")).unwrap_err().contains("JSON Lines"));
    }
    assert_eq!(read_with_clutter("a.csv", "word\n['a']\n", Clutter::Keep), ["+[|'|a|'|]"]);
    for brackets in ["[]\n()\n[()]\n", "['a']\n[a]\n[[]]\n"] {
        assert_eq!(read_examples("a.list", brackets).unwrap().len(), 3);
    }
}

#[test]
fn trims_trailing_spaces_from_words_that_contain_spaces() {
    assert_eq!(read_examples("a.txt", "a b \nb \n  \n\n").unwrap(), ["+a| |b", "+b"]);
}

#[test]
fn a_missing_value_marker_that_resembles_its_column_is_data() {
    let options = with_label_column("none", SampleOptions::default());
    assert_eq!(
        read_words("a.csv", "country\nUS\nDE\nNA\nFR\nGB\n", &options).unwrap(),
        ["+D|E", "+F|R", "+G|B", "+N|A", "+U|S"]
    );
    assert_eq!(read_words("a.csv", "word\nFROM\nNULL\n", &options).unwrap().len(), 2);
    assert_eq!(read_words("a.csv", "case,activity\nA,a\nNA,b\n", &SampleOptions::default()).unwrap(), ["+a", "+b"]);
    assert_eq!(read_words("a.csv", "word\nINV-1\nNA\n", &options).unwrap(), ["+I|N|V|-|1"]);
}

#[test]
fn missing_case_markers_do_not_form_a_case() {
    for marker in ["NULL", "null", "NA", "NaN", "None", "N/A", "#N/A", "\\N", "<NA>"] {
        let log = format!("case,activity\n1,a\n{marker},x\n1,b\n{marker},x\n");
        assert_rejected("a.csv", &log, &SampleOptions::default(), &["a.csv:3:", "missing value"]);
        assert_eq!(read_words("a.csv", &log, &with_clutter(Clutter::Drop)).unwrap(), ["+a|b"]);
        assert_eq!(read_words("a.csv", &log, &with_clutter(Clutter::Keep)).unwrap(), ["+a|b", "+x|x"]);
    }
}

#[test]
fn exponents_among_real_numbers_are_data() {
    for rows in ["8.454E+12\n5.295E+08\n5.968E+14\n6.656E+07\n", "1.2E+15\n0.25\n3.5\n7.1E+12\n"] {
        assert_eq!(read_examples("a.csv", format!("reading\n{rows}")), read_examples("a.txt", rows));
        assert_eq!(read_examples("a.txt", rows).unwrap().len(), 4);
    }
}

#[test]
fn keep_reads_the_cells_of_a_log_verbatim() {
    let log = "case,activity\nA,a \nA ,'=b\n";
    assert_eq!(read_words("a.csv", log, &SampleOptions::default()).unwrap(), ["+a|=b"]);
    assert_eq!(read_words("a.csv", log, &with_clutter(Clutter::Keep)).unwrap(), ["+'=b", "+a "]);
}

#[test]
fn traces_with_another_separator_require_a_split() {
    let read_alphabet = |text: &str, split| {
        let options = build_options(|options| options.split = split);
        let sample =
            parse_any_sample(Input::new("t", text.as_bytes()), Some(ModelKind::Detector), &options, &Control::new());
        sample.map(|sample| sample.alphabet().names().join("/")).map_err(|error| render(&error))
    };
    for separator in [",", ";", "|", " -> "] {
        let text = ["Create order", "Pay", "Ship goods\nCreate order", "Pay\n"].join(separator);
        assert!(read_alphabet(&text, None).unwrap_err().contains("--split"));
        let split = Split::Separator(separator.trim().into());
        assert_eq!(read_alphabet(&text, Some(split)).unwrap(), "Create order/Pay/Ship goods");
    }
    assert_eq!(read_alphabet("ACK(1,2) RST\nRST ACK(1,2)\n", None).unwrap(), "ACK(1,2)/RST");
}
