//! Wrapping, blocks and pruning, which make a drawing readable.

use dfalearn_core::sample::{AnySample, SampleBuilder};
use dfalearn_core::{Dfa, Model};
use dfalearn_io::render::Hide;
use dfalearn_io::{ModelFormat, ModelWriter};
use dfalearn_testing::alphabet;

use crate::render_drawing::{assert_shows, capture_groups};

/// Returns the DFA of exactly the `variants`, whose events are separated by spaces, and an SVG writer with their counts.
fn build_log_model(variants: &[(&str, usize)]) -> (Model, ModelWriter) {
    let (mut builder, mut prefixes) = (SampleBuilder::new(), vec![Vec::new()]);
    for &(text, count) in variants {
        let events = Vec::from_iter(text.split(' '));
        (0..count).for_each(|_| builder.push_names(&events, true).unwrap());
        prefixes.extend((1..=events.len()).map(|length| events[..length].to_vec()));
    }
    let sample = builder.build().unwrap();
    let get_target = |state: usize, symbol: usize| {
        let word = prefixes.get(state).map(|prefix| [&prefix[..], &[&sample.alphabet().names()[symbol]]].concat());
        prefixes.iter().position(|prefix| Some(prefix) == word.as_ref()).unwrap_or(prefixes.len())
    };
    let accepts =
        |state: usize| prefixes.get(state).is_some_and(|prefix| variants.iter().any(|it| it.0 == prefix.join(" ")));
    let model = Model::from(Dfa::from_fn(sample.alphabet().clone(), prefixes.len() + 1, get_target, accepts).unwrap());
    let counts = Some(AnySample::Labelled(sample).counts(&model).into());
    (model, ModelWriter { format: Some(ModelFormat::Svg), counts, ..ModelWriter::default() })
}

fn assert_is_readable(svg: &str) {
    let sizes = capture_groups(svg, r#"width="(\d+)" height="(\d+)" viewBox="0 0 (\d+)"#).concat();
    let [width, height, view_width] = [0, 1, 2].map(|index| sizes[index].parse::<f64>().unwrap());
    assert!(width <= 1367.0 && height <= 680.0 && 14.0 * width / view_width >= 11.0, "{sizes:?}");
}

#[test]
fn a_long_cycle_is_wrapped_and_keeps_its_arrows() {
    let get_target = |state, symbol| if state < 40 && symbol == state % 2 { (state + 1) % 40 } else { 40 };
    let cycle = Dfa::from_fn(alphabet(2), 41, get_target, |state| state == 0).unwrap().minimize();
    assert_is_readable(&dfalearn_io::render::drawing(&cycle).unwrap());
    assert_shows(&cycle);
}

#[test]
fn the_permutations_of_events_are_one_box() {
    let orders =
        ["aa bb cc", "aa cc bb", "bb aa cc", "bb cc aa", "cc aa bb", "cc bb aa"].map(|it| format!("open {it} close"));
    let (model, writer) = build_log_model(&orders.each_ref().map(|text| (text.as_str(), 10)));
    let count_events = |svg: &str| [">aa<", ">bb<", ">cc<", "in any order"].map(|text| svg.matches(text).count());
    let svg = writer.text(&model).unwrap();
    assert_eq!((count_events(&svg), svg.matches("×60").count()), ([1; 4], 4));
    assert_eq!(count_events(&ModelWriter { hide: Some(Hide::Counts), ..writer }.text(&model).unwrap()), [4, 4, 4, 0]);

    let (model, writer) = build_log_model(&[("aa bb yes", 10), ("bb aa no", 10)]);
    assert!(!writer.text(&model).unwrap().contains("any order"), "the order determines the next event");
}

#[test]
fn a_pruned_drawing_marks_dead_ends_and_explains_every_missing_arrow() {
    let variants = [("open pay", 50), ("open hold x1 undo", 9), ("open hold x2 undo", 9), ("open hold x3 undo", 9)];
    let (model, writer) = build_log_model(&variants);
    let svg = ModelWriter { min_support: "20".parse().ok(), ..writer }.text(&model).unwrap();
    assert!(svg.contains(">hold<") && svg.matches("stroke-dasharray").count() == 1 && svg.contains("a dashed arrow"));
    assert!(!svg.contains("undo") && svg.contains("fewer than 20 times, or rejects, or starts at a hidden state"));
}

#[test]
fn a_pruned_drawing_marks_the_route_that_no_case_takes() {
    // The model also accepts "cash count pack refund notify", which the counted cases lack.
    let variants = [("card pack ship", 40), ("card pack refund notify", 20), ("cash count pack ship", 30), ("quit", 1)];
    let (model, _) = build_log_model(&[&variants[..], &[("cash count pack refund notify", 1)]].concat());
    let mut builder = SampleBuilder::new();
    for (text, count) in variants {
        (0..count).for_each(|_| builder.push_names(text.split(' '), true).unwrap());
    }
    let counts = Some(AnySample::Labelled(builder.build().unwrap()).counts(&model).into());
    let json = ModelWriter { counts, ..ModelWriter::default() }.text(&model).unwrap();
    let loaded = crate::model_transducer::load_any(&json).unwrap();
    let (format, min_support) = (Some(ModelFormat::Svg), "5".parse().ok());
    let svg =
        ModelWriter { format, min_support, counts: loaded.counts, ..ModelWriter::default() }.text(&model).unwrap();
    assert_eq!(
        capture_groups(&svg, r">(×\d+)</tspan></text><text[^>]*><tspan[^>]*>(not after[^<]*)"),
        [["×20", "not after 2→1"]]
    );
}

#[test]
fn a_log_is_drawn_with_as_much_detail_as_is_readable() {
    let texts = Vec::from_iter((1..=24).map(|index| format!("open request{index} reply{index} commit{index} close")));
    let (model, writer) = build_log_model(&Vec::from_iter(texts.iter().map(String::as_str).zip(1..)));
    let svg = writer.text(&model).unwrap();
    assert_is_readable(&svg);
    assert!(svg.contains(">request20<") && !svg.contains(">request1<"));
    assert!(ModelWriter { min_support: "0".parse().ok(), ..writer }.text(&model).unwrap().contains(">request1<"));
}
