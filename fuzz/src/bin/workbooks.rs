//! Workbooks. A changed archive only fails its checksums, so the input is the XML, with a NUL between two parts, and
//! is zipped here. The first two bytes select the options.
#![no_main]

use std::io::{Cursor, Write};

use dfalearn_fuzz::words::{KINDS, WORKBOOK, check};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const PARTS: [&str; 4] = ["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml"];

/// The name of each fixed part, and the kind and target of its one relationship.
const LINKS: [[&str; 3]; 2] = [
    ["_rels/.rels", "officeDocument", "xl/workbook.xml"],
    ["xl/_rels/workbook.xml.rels", "worksheet", "worksheets/sheet1.xml"],
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[low, high, ref parts @ ..] = data else { return };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, part: &[u8]| {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(part).unwrap();
    };
    for [name, kind, target] in LINKS {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        let link =
            format!(r#"<Relationships><Relationship Id="rId1" Type="{kind}" Target="{target}"/></Relationships>"#);
        add(name, link.as_bytes());
    }
    PARTS.iter().zip(parts.split(|&byte| byte == 0)).for_each(|(name, part)| add(name, part));
    let bytes = archive.finish().unwrap().into_inner();
    check(&bytes, WORKBOOK, u16::from_le_bytes([low, high]), KINDS[usize::from(high & 3)]);
});
