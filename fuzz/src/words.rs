//! Files of words.

use std::path::Path;

use dfalearn::format::{
    Columns, DateOrder, Quotes, SampleOptions, Ties, VerdictStyle, predict, parse_any_sample, write_verdicts,
};
use dfalearn::sample::{AnySample, Conflicts};
use dfalearn::{Control, Model, ModelKind, Split, generate};

use crate::{check_read_result, create_input};

const EXTENSIONS: &[&str] =
    &["txt", "csv", "tsv", "jsonl", "xes", "abbadingo", "stamina", "list", "wide", "flexfringe", "pautomac", "xlsx"];

/// The index of `xlsx` among the extensions.
pub const WORKBOOK: u8 = 11;

/// The kinds of model that a sample may be asked for.
pub const KINDS: [Option<ModelKind>; 4] = [None, Some(ModelKind::Mealy), Some(ModelKind::Moore), Some(ModelKind::Dfa)];

/// Reads `bytes` as a sample, or classifies its words. Each bit of `flags` sets an option.
pub fn check(bytes: &[u8], extension: u8, flags: u16, kind: Option<ModelKind>) {
    let set = |bit: u8| flags >> bit & 1 == 1;
    let text = |bit, text: &str| set(bit).then(|| text.to_owned());
    let options = SampleOptions {
        conflicts: if set(0) { Conflicts::Majority } else { Conflicts::default() },
        split: set(1).then(|| if set(0) { Split::Whitespace } else { Split::Separator("é,".into()) }),
        date_order: set(2).then_some(DateOrder::DayFirst),
        ties: set(2).then_some(Ties::Reversed),
        positive_labels: text(3, "spam").into_iter().collect(),
        columns: Columns {
            label: text(4, "2"),
            word: text(5, "1"),
            case: text(6, "3"),
            output: text(10, "output"),
            ..Columns::default()
        },
        time_format: text(11, "%j %H%z"),
        classifier: text(12, "concept:name lifecycle:transition"),
        encoding: text(13, "shift_jis"),
        quotes: set(14).then_some(if set(0) { Quotes::None } else { Quotes::Multiline }),
        ..SampleOptions::default()
    };
    let input = || create_input(bytes, EXTENSIONS, extension);
    if set(7) {
        let model = Model::from(generate::tomita(4).unwrap()).into_kind(kind.unwrap_or_default()).unwrap();
        let style = VerdictStyle { explain: true, json: set(15), kind: model.kind() };
        check_read_result(write_verdicts(&[Path::new("/dev/null")], style, &mut |visit| {
            predict(&model, input(), &options, Default::default(), visit)
        }));
        return;
    }
    match check_read_result(parse_any_sample(input(), kind, &options, &Control::new())) {
        Some(AnySample::Labelled(sample)) => {
            let counted: u64 = sample.examples().map(|example| u64::from(example.count)).sum();
            assert!(counted > 0 && counted == sample.count(true) + sample.count(false));
        }
        Some(AnySample::Outputs(sample)) => sample.for_each(|trace| {
            assert!(trace.outputs.len() == trace.inputs.len() || sample.kind() == ModelKind::Moore);
            assert!(trace.outputs.iter().all(|output| output.index() < sample.output_alphabet().len()));
        }),
        None => {}
    }
}
