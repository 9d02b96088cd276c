//! Headers with unconventional names.

use super::helpers::{assert_rejected, read_examples, read_traces, read_words};
use dfalearn_core::ModelKind;
use dfalearn_io::{Clutter, Columns, SampleFormat, SampleOptions};

const IDS: &str = "INV-3201\nINV-2033\nINV-5179\nINV-2931\n";

fn with_columns(word: Option<&str>, label: Option<&str>) -> SampleOptions {
    let columns = Columns { word: word.map(Into::into), label: label.map(Into::into), ..Columns::default() };
    SampleOptions { columns, ..SampleOptions::default() }
}

#[test]
fn detects_headers_with_unconventional_names() {
    let names = ["ID", "Id", "Nr", "No", "ID#", "SKU1", "Invoice #", "Invoice No.", "invoice_id", "0"];
    for words in [IDS, "4006381\n4006382\n4006383\n4006384\n", "a@b.org\nc@d.org\nee@f.com\ng@h.net\n"] {
        for name in names {
            let text = format!("{name}\n{words}");
            if name == "0" {
                assert!(read_examples("a.csv", &text).unwrap_err().contains("--word-column 1"));
            } else {
                assert_eq!(read_examples("a.csv", &text), read_examples("a.txt", words), "{text}");
                assert!(read_examples("a.txt", &text).unwrap_err().starts_with("a.txt:1: this line may be a header"));
            }
            assert_eq!(
                read_words("a.csv", &text, &with_columns(Some(name), Some("none"))),
                read_examples("a.txt", words)
            );
            assert_eq!(read_words("a.csv", &text, &with_columns(Some("1"), Some("none"))).unwrap().len(), 5);
        }
    }
    assert!(read_examples("a.txt", "# made today\nwords\nab\nba\naab\nb\n").unwrap_err().starts_with("a.txt:1:"));
    assert!(read_examples("a.txt", "words\nab\nba\naab\nb\n").unwrap_err().contains("a header"));
}

#[test]
fn keeps_a_first_word_that_resembles_the_others() {
    for text in
        [IDS, "INV-1234\nINV-2222\n", "ab\naabb\naaabbb\nabab\nbaab\n", "0\n1\n00\n01\n10\n", "a@b.org\ncc@d.com\n"]
    {
        for file in ["a.csv", "a.txt"] {
            assert_eq!(read_examples(file, text).unwrap().len(), text.lines().count(), "{text}");
        }
    }
    for text in ["apple\npear\nplum\nfig\nlime\n", "a\na+a\na+a+a\na+b\nb+a\n", "go\ngo on\ngo go\ngo on on\non go\n"] {
        assert_eq!(read_examples("a.txt", text).unwrap().len(), 5, "{text}");
    }
}

#[test]
fn detects_the_header_of_a_moore_table() {
    let moore = |text: &str, options: &SampleOptions| read_traces(text, Some(ModelKind::Moore), options);
    for rows in ["1,1\n10,2\n11,0\n100,1\n", "1,g\n10,b\n11,r\n100,g\n", "1,c1\n10,c2\n11,c0\n100,c1\n"] {
        let clean = moore(rows, &SampleOptions::default()).unwrap();
        for (word, label) in [("binary", "mod3"), ("bits", "mod-3"), ("Eingabe", "Rest (mod 3)"), ("0", "1")] {
            let text = format!("{word},{label}\n{rows}");
            match moore(&text, &SampleOptions::default()) {
                Err(message) if word == "0" => {
                    assert!(message.starts_with("t:1:") && message.contains("--word-column \"0\""))
                }
                result => assert_eq!(result.unwrap(), clean),
            }
            for options in [with_columns(Some(word), None), with_columns(Some(word), Some(label))] {
                assert_eq!(moore(&text, &options).unwrap(), clean);
            }
        }
    }
}

#[test]
fn reads_pandas_column_numbers_as_names() {
    for (text, flag, options) in [
        ("0,1\nab,1\nb,0\n", "--word-column \"0\"", with_columns(Some("0"), None)),
        ("0,1\nTrue,ab\nFalse,b\n", "--label-column \"0\"", with_columns(None, Some("0"))),
    ] {
        assert_rejected("t", text, &SampleOptions::default(), &["t:1:", flag]);
        assert_eq!(read_words("t", text, &options).unwrap(), ["+a|b", "-b"]);
    }
    assert_eq!(read_words("t", ",0,1\n0,ab,1\n1,b,0\n", &with_columns(Some("0"), Some("1"))).unwrap(), ["+a|b", "-b"]);
    assert_eq!(read_words("t", "0,1\n01,0\n", &SampleOptions::default()).unwrap(), ["+0", "-0|1"]);
    assert_rejected("t", "0,yes\n1,no\n", &with_columns(Some("0"), None), &["numbered from 1 to 2"]);
}

#[test]
fn detects_the_header_of_a_wide_table() {
    let mut options = SampleOptions { format: Some(SampleFormat::Wide), ..with_columns(None, Some("none")) };
    for header in ["s1,s2", "0,1"] {
        let text = format!("{header}\na,b\nb,\n");
        options.clutter = None;
        assert_rejected("t", &text, &options, &["t:1:", "a header", "--clutter drop"]);
        options.clutter = Some(Clutter::Drop);
        assert_eq!(read_words("t", &text, &options).unwrap(), ["+a|b", "+b"]);
    }
}

#[test]
fn missing_labels_error_suggests_label_column_none() {
    let text = format!("invoice_id\n{IDS}");
    assert_rejected("a.csv", text, &with_columns(Some("invoice_id"), None), &["no labels", "--label-column none"]);
}

#[test]
fn rejects_an_ambiguous_header_of_a_short_column() {
    for name in ["id", "e-mail", "Part No.", "order_id2", "name"] {
        let message = read_examples("a.csv", format!("{name}\nanna-1\nemma@2\n")).unwrap_err();
        assert!(message.starts_with("a.csv:1:") && message.contains("--word-column 1"), "{message}");
    }
    assert_eq!(read_examples("a.csv", "AB-1\nCD-2\n").unwrap().len(), 2);
}

#[test]
fn never_drops_a_first_row_that_could_be_a_word() {
    for first in ["kiwi", "Smith-Jones", "name"] {
        let text = format!("{first}\napple\npear\nplum\nmelon\n");
        assert!(read_examples("a.csv", text).unwrap_err().contains("could be the header or a word"), "{first}");
    }
    assert_eq!(read_words("a.csv", "mail,ok\nal@m.i,1\nli@a.m,0\n", &SampleOptions::default()).unwrap().len(), 2);
}
