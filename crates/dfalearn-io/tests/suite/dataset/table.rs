//! Tables of words.

use super::helpers::{assert_rejected, encode_variants, read_examples, read_words, with_format, with_label_column};
use dfalearn_core::{Split, limits};
use dfalearn_io::{Columns, Quotes, SampleFormat, SampleOptions};

const WORDS: [&str; 4] = ["+", "+0|1", "-1", "-a|b"];

const DIALECTS: &[&str] = &[
    "word,label\n,1\n01,1\n1,0\nab,0\n",
    "ab,0\n,1\n01,1\n1,0",
    "0,ab\n1,\n1,01\n0,1\n",
    "\tTRUE\n01\tTRUE\n1\tFALSE\nab\tFALSE\n",
    "-\tab\n+\t\n+\t01\n-\t1\n",
    "01\t1\n1\t0\n\t1\nab\t0\n",
    "LABEL ;Word \n1,0;\n1,0;01\n0,0;1\n0,0;ab\n",
    "My words,,\n,,\n,Text,Is Valid\n0,,Yes\n1,01,yes\n\n  \n2,1,NO\n3,ab,no\n,,\n",
    "Words\nRows,4\n\nword,label,comment\n,1.0,\"two\nlines\"\n01,1.0,\n1,0.0,\nab,0.0,\n",
    "0,,accept\n1,01,accept\n2,1,reject\n3,ab,reject\n",
    ",accepted\n01,accepted\n1,rejected\nab,rejected\n",
    "word,accepted\n,1\n01,1\n1,0\nab,0\n",
    "\"word\",\"label\"\n\"\",\"1\"\n\"01\",\"1\"\n\"1\",\"0\"\n\"ab\",\"0\"\n",
    "label, word\n1, \"\"\n1, 01\n0, 1\n0, ab\n",
    "sep=;\nword;label;\n;1;\n01;1;\n1;0;\nab;0;\n",
    "id|string|ok\n7||1\n9|01|1\n4|1|0\n5|ab|0\n",
    "Wort;Etikett\n;1\n01;1\n1;0\nab;0\n",
    "word,label\n,1\n01,1\nword,label\n1,0\n\u{feff}Word,Label\nab,0\n",
    "ab,0,\n,1,\n01,1,\n1,0,\n",
];

const OTHER_FORMATS: &[(&str, &str)] = &[
    ("a.train", "4 4\n1 0\n1 2 0 1\n0 1 1\n0  2\ta b \n"),
    ("a.dat", "4\t4\n1\t0\n1\t2\t0\t1\n0\t1\t1\n0\t2\ta\tb\n"),
    (
        "a.json",
        "[\n {\"word\": \"\", \"label\": 1},\n {\"w\\u006frd\": \"\\u00301\",\n  \"label\": true},\n\
         {\"word\": \"1\", \"label\": 0}, {\"word\": \"ab\", \"label\": false}\n]\n",
    ),
    ("a.txt", "+\n+ 0 1\n? 1 1\n- 1\n- a b\n"),
    (
        "a.JSONL",
        "{\"word\": \"\", \"label\": 1}\n\n{\"label\": true, \"word\": [0, 1]}\n{\"word\": \"1\", \"label\": \"no\"}\n\
         {\"word\": [\"a\", \"b\"], \"label\": 0.0, \"more\": {}}\n",
    ),
];

#[test]
fn all_dialects_give_the_same_words_with_or_without_an_extension() {
    let tables = DIALECTS.iter().map(|&text| ("A.CSV.GZ", text));
    for (name, text) in tables.chain(OTHER_FORMATS.iter().copied()) {
        for bytes in encode_variants(text) {
            for name in [name, "standard input"] {
                assert_eq!(
                    read_words(name, &bytes, &SampleOptions::default()),
                    Ok(WORDS.map(String::from).into()),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn errors_report_line_and_cause() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("t.csv", "", &["t.csv:1:", "empty"]),
        ("t.csv", "word,label\n", &["t.csv:1:", "no labelled word"]),
        ("t.csv", "word,label\r\n\r\n\"a\nb\",1\r\nc,maybe\r\n", &["t.csv:5:", "\"maybe\"", "--positive-label"]),
        ("t.csv", "ab,ture\nba,true\nb,false\n", &["t.csv:1:", "\"ture\""]),
        ("t.csv", "a,1\nb,\n", &["t.csv:2:", "label is empty"]),
        ("t.csv", "My title,\na,1\nb,0\n", &["t.csv:1:", "title"]),
        ("t.csv", "a,1\nb,-1\n", &["t.csv:2:", "\"-1\""]),
        ("t.csv", "a,1\nb,0\nc", &["t.csv:3:", "truncated"]),
        ("t.csv", "word,label\na,1\nb,1,0\n", &["t.csv:3:", "needs quotes"]),
        ("t.csv", "label,word\n1,\"a\n0,b\n", &["t.csv:2:", "never closed"]),
        ("t.csv", "word,label\n\"a\"b,1\n", &["t.csv:2:", "closing quote"]),
        ("t.csv", "1,0\n0,1\n", &["t.csv:1:", "--label-column"]),
        ("t.csv", "word,word,label\na,b,1\n", &["t.csv:1:", "two columns"]),
        ("t.csv", "foo,bar,label\na,b,1\n", &["t.csv:1:", "--word-column", "\"foo\", \"bar\""]),
        ("t.csv", "word,label\na,1\n\nb,0\na,0\n", &["t.csv:5:", "positive on line 2 and negative on line 5"]),
        ("t.txt", "ab\nba\n", &["t.txt:1:", "--positive"]),
        ("t.xlsx", "PK", &["t.xlsx:", "damaged"]),
        ("t.ods", "PK", &["t.ods:", "CSV"]),
        ("t.json", "[\n{\"word\": \"a\", \"label\": 1},\n{\"word\": \"b\"}]", &["t.json:3:", "no label"]),
        ("t.json", "[\n{\"word\": \"a\", \"label\": 1}\n", &["t.json:3:", "truncated"]),
        ("t.json", "[{\"word\": \"a\", \"label\": 1}]\n[]", &["t.json:1:", "malformed"]),
        ("t.json", "{\"format\": \"dfalearn\", \"version\": 1,\n", &["t.json:", "this is a model"]),
        ("t.pla", ".i 2\n", &["t.pla:", "obdd"]),
        ("t.jsonl", "{\"word\": 1, \"label\": 1}", &["t.jsonl:1:", "a word is a string"]),
        ("t.jsonl", "{\"word\": \"a\", \"label\": null}", &["t.jsonl:1:", "label is empty"]),
        ("t.jsonl", "{\"word\": \"a\", \"label\": 1}\n{\"word\": \"b\", \"result\": 1}", &["t.jsonl:2:", "no label"]),
        ("t.jsonl", "{\"word\": \"a\", \"label\": 1}\n{\"word\": \"b", &["t.jsonl:2:", "truncated"]),
        ("t.jsonl", "{\"word\": [\"\"], \"label\": 1}", &["t.jsonl:1:", "symbol is empty"]),
    ];
    for (name, text, parts) in cases {
        assert_rejected(name, text, &SampleOptions::default(), parts);
    }
    let wide = format!("word,label\na,1\nb,0{}\n", ",".repeat(limits::MAX_COLUMNS));
    assert_rejected("t.csv", wide, &SampleOptions::default(), &["t.csv:3:", "too many columns"]);
    let compressed = &encode_variants(DIALECTS[0])[3];
    assert_rejected("t.csv.gz", &compressed[..compressed.len() - 6], &SampleOptions::default(), &["t.csv.gz"]);
}

#[test]
fn options_select_columns_labels_and_separators() {
    let with_columns = |word: &str, label: &str| SampleOptions {
        columns: Columns { word: Some(word.into()), label: Some(label.into()), ..Columns::default() },
        ..SampleOptions::default()
    };
    assert_eq!(
        read_words("t", "word,Raw Text,ok\nx,a,1\nx,b,0\n", &with_columns("raw_text", "ok")).unwrap(),
        ["+a", "-b"]
    );
    assert_eq!(read_words("t", "x1,1,0\nx2,0,1\n", &with_columns("3", "2")).unwrap(), ["+0", "-1"]);
    assert_rejected("t", "word,label\na,1\n", &with_columns("nope", "label"), &["no column \"nope\""]);

    let valid = SampleOptions { positive_labels: vec!["valid".into()], ..SampleOptions::default() };
    for text in ["a,valid\nb,invalid\n", "b,Invalid\na,VALID\n", "word,class\na,valid\nb,no\n", "valid,a\n0,b\n"] {
        assert_eq!(read_words("t", text, &valid).unwrap(), ["+a", "-b"], "{text}");
    }
    assert_rejected(
        "t",
        "a,valid\nb,invalid\nc,invalid\nd,vlaid\n",
        &valid,
        &["t:4:", "\"vlaid\"", "--negative-label"],
    );
    assert_eq!(read_words("t", "text,bad\na,valid\nb,bad\n", &valid).unwrap(), ["+a", "-b", "-t|e|x|t"]);
    let ambiguous = "word,valid\na,valid\nb,invalid\n";
    assert_rejected("t", ambiguous, &valid, &["t:1:", "header or a word"]);
    let by = |word, label| SampleOptions { positive_labels: vec!["valid".into()], ..with_columns(word, label) };
    assert_eq!(read_words("t", ambiguous, &by("word", "valid")).unwrap(), ["+a", "-b"]);
    assert_eq!(read_words("t", ambiguous, &by("1", "2")).unwrap(), ["+a", "+w|o|r|d", "-b"]);
    assert_eq!(read_words("t", "word,word,label\na,b,1\n", &with_columns("2", "3")).unwrap(), ["+b"]);
    assert_rejected("t", "1 1\n1 1 a\n", &valid, &["does not apply"]);

    let commas = SampleOptions { split: Some(Split::Separator(",".into())), ..SampleOptions::default() };
    assert_eq!(read_words("t", "1,0\t1\n01,1\t0\n", &commas).unwrap(), ["+1|0", "-01|1"]);
    assert_eq!(read_words("t", "a, b\t1\nb , \t0\n", &commas).unwrap(), ["+a|b", "-b| "]);
    assert_rejected("t.tsv", "a,b\t1\na,,b\t0\n", &commas, &["t.tsv:2:", "symbol is empty"]);
}

#[test]
fn skips_repeated_headers_and_keeps_repeated_words() {
    let read_csv = |text| read_words("a.csv", text, &SampleOptions::default()).unwrap();
    assert_eq!(read_csv("case,activity\n1,b\n1,a\ncase,activity\n2,a\n"), ["+a", "+b|a"]);
    assert_eq!(read_csv("x,yes\nx,yes\nb,no\n"), ["+x", "+x", "-b"]);
    assert_rejected("a.csv", "word,accepted\na,1\nword,accepted\nb,0\n", &SampleOptions::default(), &["a.csv:"]);
}

#[test]
fn examples_default_to_positive() {
    for (name, text, second) in [
        ("a.txt", "a\nb\n", "+b"),
        ("a.csv", "word,remark\na,fine\nb,good\n", "+b"),
        ("a.csv", "word,ok\na,yes\nb,no\n", "-b"),
        ("a.csv", "a,1\nb,0\n", "-b"),
        ("a.jsonl", "\"a\"\n{\"word\": \"b\"}\n", "+b"),
        ("a.train", "3 2\n1 1 a\n0 1 b\n-1 1 c\n", "-b"),
        ("a.csv", "case,activity\n1,a\n2,b\n", "+b"),
    ] {
        assert_eq!(read_examples(name, text).unwrap(), ["+a", second], "{text}");
    }
    assert!(read_examples("a.txt", "1,000\n1,500\n").unwrap_err().contains("--format list"));
    assert!(read_examples("a.csv", "case,activity,label\n1,a,0\n2,b,\n").unwrap_err().contains("has no label"));
}

#[test]
fn rejects_unmatched_quotes_that_span_rows() {
    let quotes = |quotes| SampleOptions { quotes: Some(quotes), ..SampleOptions::default() };
    let table = "word,label\n\"a,1\nb,1\nb\",0\n";
    for (table, line) in [
        (table, "t:2:"),
        ("word\tlabel\n\"ab\"\t1\n\"a\t0\n\naa\t0\nb\"\t0\n", "t:3:"),
        ("label,word\n1,\"a\n0,b\"\n", "t:2:"),
        ("case,activity,remark\n1,a,\n1,b,\"big\n1,c,\n2,a,12\"\n", "t:3:"),
    ] {
        assert_rejected("t", table, &SampleOptions::default(), &[line, "--quotes none"]);
    }
    assert!(read_examples("t.csv", "word\n\"a\nb\"\n").unwrap_err().starts_with("t.csv:2:"));
    assert_eq!(read_words("t", table, &quotes(Quotes::None)).unwrap(), ["+\"|a", "+b", "-b|\""]);
    assert_eq!(read_words("t", table, &quotes(Quotes::Multiline)).unwrap(), ["-a|,|1|\n|b|,|1|\n|b"]);
    let comments = "case,activity,remark\n1,a,\"Dear all,\nit broke, again\nbye\"\n";
    assert_eq!(read_words("t", comments, &SampleOptions::default()).unwrap(), ["+a"]);
}

#[test]
fn reads_wide_tables() {
    let wide = with_format(SampleFormat::Wide);
    let table = "go,go,stop,True\ngo,False\nstop,go,False\nTrue\n";
    assert_rejected("t.csv", table, &SampleOptions::default(), &["--format wide"]);
    for (table, options) in [
        (table, wide.clone()),
        ("sep=;\ngo;go;stop;1\ngo;0;;\nstop;go;;0\n;;;1\n", wide.clone()),
        ("id,label,s1,s2,s3\n1,1,go,go,stop\n2,0,go,,\n3,0,stop,go\n4,1,,,\n", wide.clone()),
        ("s10,label,remark,s2,s1\nstop,1,x,go,go\n,0,x,,go\n,0,x,go,stop\n,1,x,,\n", wide.clone()),
        ("yes\tgo\tgo\tstop\nno\tgo\nno\tstop\tgo\nyes\n", with_label_column("1", wide.clone())),
    ] {
        assert_eq!(read_words("t.csv", table, &options).unwrap(), ["+", "+go|go|stop", "-go", "-stop|go"], "{table}");
    }
    assert_eq!(read_words("t", "1,0\n0,1,1\n", &with_label_column("none", wide.clone())).unwrap(), ["+0|1|1", "+1|0"]);
    assert_rejected("t", "go,True\ngo,stop\n", &wide, &["t:2:", "unknown label"]);
}

#[test]
fn label_column_none_makes_all_words_positive() {
    for text in [
        "id,trace\n1,ab\n2,b\n",
        "word,label\nab,0\nb,?\n",
        "ab,0\nb,1\n",
        "{\"word\": \"ab\", \"label\": 0}\n{\"word\": \"b\"}",
    ] {
        assert_eq!(
            read_words("t", text, &with_label_column("none", SampleOptions::default())).unwrap(),
            ["+a|b", "+b"],
            "{text}"
        );
    }
}
