//! Excel workbooks.

use super::helpers::{assert_rejected, build_options, read_examples, read_notes, read_traces, read_words, with_format};
use dfalearn_io::{SampleFormat, SampleOptions};
use std::io::Cursor;
use std::io::Write;

/// A workbook of these sheets, in which style 1 is a date, and styles 2 and 3 pad with zeros.
fn build_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let (mut listed, mut related, mut parts) = (String::new(), String::new(), Vec::new());
    for (number, (name, rows)) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="r{number}"/>"#);
        related +=
            &format!(r#"<Relationship Id="r{number}" Type="{RELATIONS}/worksheet" Target="worksheets/{number}.xml"/>"#);
        parts.push((
            format!("xl/worksheets/{number}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"),
        ));
    }
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let root = format!(
        r#"<Relationships><Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/></Relationships>"#
    );
    parts.extend([
        ("_rels/.rels".into(), root),
        ("xl/workbook.xml".into(), format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{related}</Relationships>")),
        (
            "xl/styles.xml".into(),
            r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="&quot;A&quot;00\-00"/></numFmts>
               <cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>"#.into(),
        ),
    ]);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Rows from the second on. `#` starts a number, `@` a date, and `<` the raw attributes and content.
fn build_sheet(rows: &[&[&str]]) -> String {
    let cell = |row, (column, text): (char, &&str)| match text.split_at_checked(1) {
        None => String::new(),
        Some(("#", number)) => format!(r#"<c r="{column}{row}"><v>{number}</v></c>"#),
        Some(("<", _)) => format!(r#"<c r="{column}{row}" {}</c>"#, &text[1..]),
        Some(("@", days)) => format!(r#"<c r="{column}{row}" s="1"><v>{days}</v></c>"#),
        _ => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |(row, cells): (u32, &&[&str])| {
        format!(r#"<row r="{row}">{}</row>"#, ('A'..).zip(*cells).map(|text| cell(row, text)).collect::<String>())
    };
    (2..).zip(rows).map(row).collect()
}

#[test]
fn reads_a_sheet_as_a_table() {
    let words = build_sheet(&[&["label", "word"], &["#1", "01"], &["#0", "#10"], &["yes", ""], &["no", "a,\""]]);
    let log = build_sheet(&[&["case", "activity", "time"], &["#1", "b", "@45323"], &["#1", "a", "@45322.75"]]);
    let invalid_sheet = build_sheet(&[&["word", "label"], &[], &["a", "maybe"]]);
    let workbook_bytes = build_workbook(&[("Words", &words), ("Log", &log), ("Bad", &invalid_sheet)]);
    for name in ["book.XLSX", "standard input"] {
        assert_eq!(
            read_words(name, &workbook_bytes, &SampleOptions::default()).unwrap(),
            ["+", "+0|1", "-1|0", "-a|,|\""]
        );
    }
    assert!(read_notes("book.xlsx", &workbook_bytes, &SampleOptions::default()).contains("--sheet"));
    let on = |sheet: &str| SampleOptions { sheet: Some(sheet.into()), ..SampleOptions::default() };
    for sheet in ["log", "2"] {
        assert_eq!(read_words("book.xlsx", &workbook_bytes, &on(sheet)).unwrap(), ["+a|b"]);
    }
    assert_rejected("book.xlsx", &workbook_bytes, &on("Bad"), &["book.xlsx:4:", "\"maybe\""]);
    assert_rejected("book.xlsx", &workbook_bytes, &on("4"), &["no such sheet", "\"Words\""]);
    assert_rejected(
        "book.xlsx",
        &workbook_bytes[..workbook_bytes.len() / 2],
        &SampleOptions::default(),
        &["book.xlsx:", "damaged"],
    );
}

#[test]
fn rejects_errors_and_uncached_formulas_only_in_used_columns() {
    for (cell, cause) in [(r#"<t="e"><f>1/0</f><v>#DIV/0!</v>"#, "#DIV/0!"), ("<><f>A2</f><v/>", "no stored value")] {
        for (header, cells) in
            [(["word", "label", "x"], ["a", "1", "b"]), (["case", "input", "output"], ["1", "a", "b"])]
        {
            for (column, letter) in ['A', 'B', 'C'].into_iter().enumerate() {
                let mut invalid = cells;
                invalid[column] = cell;
                let workbook_bytes = build_workbook(&[("Sheet", &build_sheet(&[&header, &cells, &cells, &invalid]))]);
                match read_traces(workbook_bytes, None, &SampleOptions::default()) {
                    result if header[column] == "x" => assert!(result.is_ok()),
                    result => {
                        let message = result.unwrap_err();
                        assert!(
                            message.starts_with(&format!("t:5: cell {letter}5 ")) && message.contains(cause),
                            "{message}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn applies_number_formats_that_pad_with_zeros() {
    let cells = [r#"<s="2"><v>444</v>"#, r#"<s="2"><v>123456</v>"#, r#"<s="3"><v>123</v>"#, "#7"];
    let workbook_bytes =
        build_workbook(&[("Sheet", &build_sheet(&[&["word"], &cells[..1], &cells[1..2], &cells[2..3], &cells[3..]]))]);
    assert_eq!(read_examples("a.xlsx", workbook_bytes).unwrap(), ["+0|0|4|4|4", "+1|2|3|4|5|6", "+7", "+A|0|1|-|2|3"]);
}

#[test]
fn rejects_options_for_text_files() {
    let workbook_bytes = build_workbook(&[("Sheet", &build_sheet(&[&["word", "label"], &["a", "#1"]]))]);
    assert_rejected("a.xlsx", &workbook_bytes, &with_format(SampleFormat::JsonLines), &["--format does not apply"]);
    assert_rejected(
        "a.xlsx",
        &workbook_bytes,
        &build_options(|options| options.encoding = Some("latin1".into())),
        &["--encoding does not"],
    );
}
