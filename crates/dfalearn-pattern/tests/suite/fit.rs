//! The choice among patterns.

use dfalearn_core::{Control, Dfa, Sample};
use dfalearn_pattern::Column;

/// Returns the pattern of `positives`, which must reject `negatives` with no exceptions.
fn learn_pattern(positives: &[String], negatives: &[&str]) -> Dfa {
    let sample = Sample::from_texts(positives.iter().map(String::as_str), negatives.iter().copied()).unwrap();
    let control = Control::new();
    let column = Column::new(&sample, &control);
    let proposal = column.proposal().unwrap();
    let format = column.complete(proposal, false).unwrap();
    assert!(format.exceptions.is_empty());
    format.proposal.model
}

/// Returns `count` values, each made from its index and a source of pseudorandom numbers below a bound.
fn generate_values(count: usize, generate: impl Fn(usize, &mut dyn FnMut(u64) -> u64) -> String) -> Vec<String> {
    let mut state = 1u64;
    let mut draw = |bound: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) % bound
    };
    (0..count).map(|index| generate(index, &mut draw)).collect()
}

#[test]
fn separators_stay_fixed_in_a_small_sample() {
    let values = generate_values(7, |_, draw| format!("{:03}-{:02}-{:04}", draw(1000), draw(100), draw(10_000)));
    assert_eq!(learn_pattern(&values, &[]).to_regex().unwrap(), "[0-9]{3}-[0-9]{2}-[0-9]{4}");
}

#[test]
fn negative_words_select_the_bounds() {
    let lengths = [14, 15, 15, 16, 16, 16, 16, 16, 16, 16, 16, 19];
    let values = generate_values(12, |index, draw| (0..lengths[index]).map(|_| draw(10).to_string()).collect());
    assert!(learn_pattern(&values, &[]).accepts_text("12345678901234567890"));
    let model = learn_pattern(&values, &["1234567890123", "12345678901234567890"]);
    assert_eq!(model.to_regex().unwrap(), "[0-9]{14,19}");
}

#[test]
fn conventions_stay_apart() {
    let values = generate_values(300, |index, draw| match index % 3 {
        0 => format!("IMG{:04}.JPG", draw(10_000)),
        1 => format!("_{:06}_{:07}_.pdf", draw(1_000_000), draw(10_000_000)),
        _ => format!("scan-{:06}-{:03}.tif", draw(1_000_000), draw(1000)),
    });
    let model = learn_pattern(&values, &[]);
    assert!(["IMG0000.JPG", "_000000_0000000_.pdf", "scan-000000-000.tif"].iter().all(|text| model.accepts_text(text)));
    assert!(["IMG1234_.pdf", "_1234.JPG", "IMG12_4.JPG"].iter().all(|text| !model.accepts_text(text)));
}

#[test]
fn fields_keep_their_own_widths() {
    let values = generate_values(300, |_, draw| {
        format!("{:02}.{:02}.{:02}.{:06}", draw(24), draw(60), draw(60), draw(1_000_000))
    });
    let model = learn_pattern(&values, &[]);
    assert!(model.accepts_text("10.20.30.123456"));
    assert!(!model.accepts_text("10.20.30.40") && !model.accepts_text("10.123456.30.123456"));
}

#[test]
fn a_sign_and_a_decimal_point_occur_once() {
    let values = generate_values(500, |_, draw| format!("{:.1}", (draw(200) + draw(200)) as f64 / 10.0 - 15.0));
    let model = learn_pattern(&values, &[]);
    assert!(model.accepts_text("-3.4") && ["--1-1.1", "1-1.1", "1.1.1"].iter().all(|text| !model.accepts_text(text)));
}

#[test]
fn a_closed_set_is_a_list() {
    let make_code =
        |number: u64| String::from_iter([number / 26, number % 26].map(|item| char::from(b'A' + item as u8)));
    let values = generate_values(1000, |_, draw| make_code(draw(50).pow(3) % 673));
    let model = learn_pattern(&values, &[]);
    assert!((0..676).map(make_code).all(|code| model.accepts_text(&code) == values.contains(&code)));
}

#[test]
fn an_optional_part_precedes_a_check_character() {
    let values = generate_values(12, |index, draw| {
        let digits = String::from_iter((0..[7, 10][index % 2]).map(|_| draw(10).to_string()));
        digits + &if index % 3 == 0 { "K".to_owned() } else { draw(10).to_string() }
    });
    let model = learn_pattern(&values, &["123456789", "1234567890", "123456K8", "123456789012"]);
    assert_eq!(model.to_regex().unwrap(), "(?:[0-9]{3})?[0-9]{7}[0-9K]");
}
