//! Files of models.

use dfalearn::format::{Input, ModelFormat, ModelReader, ZeroLabel};
use dfalearn::{Control, Model, ModelKind};

use crate::{check_read_result, create_control};

/// Reads a model with the options that `flags` selects. It must round-trip through each format that supports it.
pub fn check(input: Input<'_>, flags: u8) -> Option<Model> {
    let reader = ModelReader {
        initial: (flags & 1 != 0).then(|| "1".to_owned()),
        keep_marked_start: flags & 2 != 0,
        zero: [None, Some(ZeroLabel::Symbol), Some(ZeroLabel::Empty), None][usize::from(flags >> 2 & 3)],
        kind: ModelKind::ALL.get(usize::from(flags >> 4 & 7)).copied(),
    };
    let model = check_read_result(reader.parse_any(input, &create_control()))?.model;
    if model.state_count() * model.alphabet().len() > 2000 {
        return None;
    }
    let _ = dfalearn::render::transition_table(&model);
    for format in [ModelFormat::Json, ModelFormat::Dot, ModelFormat::LearnLib, ModelFormat::Jflap, ModelFormat::Att] {
        let Ok(text) = format.text(&model) else { continue };
        let input = Input::new(&format!("again.{format}"), text.as_bytes());
        let again = ModelReader::default().parse_any(input, &Control::new()).expect(&text).model;
        if format == ModelFormat::Json || matches!(model, Model::Dfa(_)) {
            assert_eq!(again, model, "{text}");
        } else if model.frequencies().is_none() {
            // DOT does not keep the order of outputs, or an input of which nothing is known.
            assert!(again.witnesses(&model, 1).unwrap().is_empty(), "{text}");
        }
    }
    Some(model)
}
