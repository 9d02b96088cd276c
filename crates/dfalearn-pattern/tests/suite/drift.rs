//! The test of later rows against earlier rows.

use dfalearn_core::{Control, Dfa, rng};
use dfalearn_pattern::detect_drift;
use rand::seq::SliceRandom;

/// Returns whether `rows` drift in their given order, and checks that they do not in any of five random orders.
fn has_drift(expression: &str, rows: impl Iterator<Item = String>) -> bool {
    let (format, mut rows) = (Dfa::from_regex(expression, None, &Control::new()).unwrap(), Vec::from_iter(rows));
    let result = detect_drift(&format, &rows);
    for seed in 0..5 {
        rows.shuffle(&mut rng::seeded(seed));
        assert!(!detect_drift(&format, &rows), "{expression} with seed {seed}");
    }
    result
}

#[test]
fn a_time_series_drifts_even_if_its_first_half_covers_its_second() {
    let readings = (0..200).map(|index: i32| format!("{}.{}", 410 + (index % 40 - 20).abs(), index * 7 % 10));
    assert!(has_drift(r"4[1-3][0-9]\.[0-9]", readings));
}

#[test]
fn a_keyword_or_an_outlier_that_appears_late_is_drift() {
    let generate_rows = |late: &'static str| {
        (0..200).map(move |index| if index > 120 && index % 3 == 0 { late } else { ["up", "down"][index % 2] }.into())
    };
    assert!(has_drift("up|down|idle", generate_rows("idle")));
    assert!(has_drift("up|down", generate_rows("???")));
    assert!(!has_drift("up|down", generate_rows("up")));
}

#[test]
fn serial_numbers_drift_only_if_the_format_restricts_a_digit() {
    let generate_rows = || (0..300).map(|number| format!("A-{number:04}"));
    assert!(!has_drift("A-[0-9]{4}", generate_rows()));
    assert!(has_drift("A-0[0-9]{3}", generate_rows()));
    assert!(!has_drift("A-0[0-9]{3}", generate_rows().take(0)));
}
