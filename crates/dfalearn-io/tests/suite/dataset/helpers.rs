//! Functions that the dataset tests share.

use dfalearn_core::message::{Diagnostic, OptionRef, OptionValue};
use dfalearn_core::sample::AnySample;
use dfalearn_core::{Control, ModelKind, Sample};
use dfalearn_io::{Input, SampleFormat, SampleOptions, parse_any_sample, parse_examples, parse_sample};
use std::io::Write;

/// Returns each word as its label and its symbols between bars, or else the error.
pub fn read_words(name: &str, bytes: impl AsRef<[u8]>, options: &SampleOptions) -> Result<Vec<String>, String> {
    let sample = parse_sample(Input::new(name, bytes.as_ref()), options, &Control::new());
    sample.map(|sample| format_words(&sample)).map_err(|error| render(&error))
}

/// Returns the notes on a valid file.
pub fn read_notes(name: &str, bytes: impl AsRef<[u8]>, options: &SampleOptions) -> String {
    parse_sample(Input::new(name, bytes.as_ref()), options, &Control::new())
        .unwrap()
        .notes()
        .iter()
        .map(|note| note.render(format_flag))
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn format_words(sample: &Sample) -> Vec<String> {
    let rows = sample.examples().flat_map(|example| {
        let row =
            format!("{}{}", if example.label { '+' } else { '-' }, sample.alphabet().decode(&example.word).join("|"));
        std::iter::repeat_n(row, example.count as usize)
    });
    let mut rows: Vec<String> = rows.collect();
    rows.sort();
    rows
}

#[track_caller]
pub fn assert_rejected(name: &str, text: impl AsRef<[u8]>, options: &SampleOptions, parts: &[&str]) {
    let message = read_words(name, text, options).unwrap_err();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

/// Returns `text` with various line endings, encodings and compression.
pub fn encode_variants(text: &str) -> Vec<Vec<u8>> {
    let with_bom = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let gzip = |bytes: &[u8]| {
        let mut compressed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        compressed.write_all(bytes).unwrap();
        compressed.finish().unwrap()
    };
    let wide: Vec<u8> = with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (front, restored) = wide.split_at(7);
    let big_endian = with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let two_members = [gzip(front), gzip(restored)].concat();
    vec![
        text.into(),
        text.replace('\n', "\r").into(),
        with_bom.into(),
        gzip(text.as_bytes()),
        wide,
        big_endian,
        two_members,
    ]
}

pub fn read_examples(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let sample = parse_examples(Input::new(name, bytes.as_ref()), &SampleOptions::default(), &Control::new());
    sample.map(|sample| format_words(&sample)).map_err(|error| render(&error))
}

/// Returns the kind, and then each row as `inputs>outputs`.
pub fn format_traces(sample: &AnySample) -> Vec<String> {
    let mut rows = Vec::new();
    if let AnySample::Outputs(sample) = sample {
        sample.for_each(|trace| {
            let (inputs, outputs) =
                (sample.alphabet().decode(trace.inputs), sample.output_alphabet().decode(trace.outputs));
            rows.push(format!("{}>{}", inputs.join("|"), outputs.join("|")));
        });
    }
    rows.sort();
    rows.insert(0, sample.kind().to_string());
    rows
}

pub fn read_traces(
    text: impl AsRef<[u8]>,
    kind: Option<ModelKind>,
    options: &SampleOptions,
) -> Result<Vec<String>, String> {
    let sample = parse_any_sample(Input::new("t", text.as_ref()), kind, options, &Control::new());
    sample.map(|sample| format_traces(&sample)).map_err(|error| render(&error))
}

pub const MEALY: Option<ModelKind> = Some(ModelKind::Mealy);

pub const MOORE: Option<ModelKind> = Some(ModelKind::Moore);

/// Renders `diagnostic` with options as command-line flags, which cannot be mistaken for words of the text.
pub fn render(diagnostic: &impl Diagnostic) -> String {
    diagnostic.render(format_flag)
}

fn format_flag(option: &OptionRef) -> String {
    let value = match &option.value {
        None => String::new(),
        Some(OptionValue::Choice(choice)) => format!(" {choice}"),
        Some(OptionValue::Text(text)) => format!(" {text:?}"),
        Some(OptionValue::Number(number)) => format!(" {number}"),
    };
    format!("--{}{value}", option.name.replace('_', "-"))
}

/// Returns the default options, after `modify` has changed them.
pub fn build_options(modify: impl FnOnce(&mut SampleOptions)) -> SampleOptions {
    let mut options = SampleOptions::default();
    modify(&mut options);
    options
}

pub fn with_format(format: SampleFormat) -> SampleOptions {
    build_options(|options| options.format = Some(format))
}

pub fn with_label_column(column: &str, mut options: SampleOptions) -> SampleOptions {
    options.columns.label = Some(column.into());
    options
}
