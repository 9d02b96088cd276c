//! Tables with counts, and the conversions and limits of the models that have them.

use dfalearn_anomaly::learn_stochastic;
use dfalearn_core::automaton::{Edge, Edit, Frequencies};
use dfalearn_core::limits::MAX_COUNTED_SYMBOLS;
use dfalearn_core::{Control, Detector, Model, ModelKind, Sample, StateId, Stochastic, Symbol, Word};
use dfalearn_io::ModelWriter;
use dfalearn_testing::{alphabet, assert_refused, words_up_to};

use crate::common::{build_positive_sample, learn, load_any};

/// One state, which took `0` once and `1` twice, and ended five times.
fn create_frequencies() -> Frequencies {
    Frequencies::new(alphabet(2), &[Some(StateId::INITIAL); 2], &[1, 2], &[5]).unwrap()
}

fn create_detector() -> Detector {
    let traces = build_positive_sample(3, std::iter::repeat_n(Word::from_indices([0, 1, 2]), 200));
    learn(&traces, 0.01).model
}

#[test]
fn a_symbol_outside_the_alphabet_was_never_counted() {
    let taken = |symbol| create_frequencies().on(Edge { source: StateId::INITIAL, symbol: Symbol::new(symbol) });
    assert_eq!([0, 1, 2, 3].map(taken), [1, 2, 0, 0]);
}

#[test]
fn a_scorer_agrees_with_the_model_on_more_and_longer_words_than_it_caches() {
    let stochastic = Stochastic::from(create_frequencies());
    let model = Model::from(stochastic.clone());
    let mut scorer = model.scorer().unwrap();
    for word in words_up_to(2, 14).chain([64, 65].map(|length| Word::from_indices(vec![1; length]))) {
        assert_eq!([scorer(&word), scorer(&word)], [stochastic.bits(&word); 2]);
    }
}

#[test]
fn a_detector_becomes_a_stochastic_model_with_its_counts() {
    let detector = create_detector();
    let model = Model::from(detector.clone()).into_kind(ModelKind::Stochastic).unwrap();
    assert_eq!((model.kind(), model.frequencies()), (ModelKind::Stochastic, Some(detector.frequencies())));
}

#[test]
fn a_diagnosis_counts_events_from_one() {
    let (detector, events) = (create_detector(), ["0", "1"]);
    let mut diagnosis = detector.diagnose(&Word::from_indices([0, 1]));
    assert!(diagnosis.describe(&alphabet(3), &events).contains("it ends after 2 events, where \"2\" was expected"));
    diagnosis.edits = Some(vec![Edit::Delete(0), Edit::Replace(1, Symbol::new(2))]);
    assert!(diagnosis.describe(&alphabet(3), &events).ends_with("delete event 1 (\"0\"), replace event 2 with \"2\""));
    let deletion = serde_json::json!({"edit": "delete", "at": 1, "event": "0"});
    assert_eq!(diagnosis.to_json(&alphabet(3), &events)["edits"][0], deletion);
    diagnosis.edits = None;
    assert!(diagnosis.describe(&alphabet(3), &events).ends_with("no short repair was found"));
    diagnosis.odd_throughout = true;
    assert!(!diagnosis.describe(&alphabet(3), &events).contains("edit"));
}

#[test]
fn a_likelihood_needs_a_positive_word() {
    assert_refused(Sample::from_texts([], ["0"]).unwrap().likelihood(&create_frequencies().into()), "there is none");
}

#[test]
fn a_model_with_counts_has_a_limit_on_symbols() {
    let sample = build_positive_sample(MAX_COUNTED_SYMBOLS + 1, [Word::new()]);
    assert_refused(learn_stochastic(&sample, &Default::default(), &Control::new()), "too many symbols");
}

#[test]
fn a_large_table_is_stored_as_a_list_of_edges() {
    let traces = (0..500).flat_map(|index| vec![Word::from_indices([index, index + 500]); 20 + index % 97]);
    let model = Model::from(learn(&build_positive_sample(1000, traces), 0.001).model);
    let text = ModelWriter::default().text(&model).unwrap();
    assert!(text.contains(r#""edges": [[0,0,"#) && text.len() < 1000 * model.state_count(), "{}", text.len());
    assert_eq!(load_any(&text).unwrap().model, model);
    assert_refused(load_any(&text.replace(r#""edges": [[0,0,"#, r#""edges": [[0,1,"#)), "distinct symbols");
    assert_refused(load_any(&text.replace(r#""edges": [[0,0,"#, r#""edges": [[9999,0,"#)), "does not exist");
}
