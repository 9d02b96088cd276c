//! The comparison of two logs.

use dfalearn::diff::{LogComparison, Measure};
use dfalearn::format::{Input, SampleOptions};
use dfalearn::{Control, Sample, rng};
use rand::RngExt;

/// Returns a log of 100 orders, of which `cancelled_count` are cancelled. Shipping takes about `shipping_seconds`.
fn format_log(cancelled_count: usize, shipping_seconds: usize) -> String {
    let format_case = |case: usize| {
        let (event, delay) = if case < cancelled_count { ("cancel", 5) } else { ("ship", shipping_seconds + case % 3) };
        format!("{case},order,0\n{case},pay,10\n{case},{event},{}\n", 10 + delay)
    };
    "case,activity,time\n".to_owned() + &String::from_iter((0..100).map(format_case))
}

fn compare_logs(logs: [String; 2]) -> LogComparison {
    let inputs = logs.each_ref().map(|log| Input::new("log.csv", log.as_bytes()));
    LogComparison::read(inputs, &SampleOptions::default(), 10, &Control::new()).unwrap()
}

#[test]
fn a_change_of_frequency_has_the_g_statistic() {
    let changes = compare_logs([format_log(10, 60), format_log(40, 60)]).changes;
    assert_eq!(changes.len(), 2, "{changes:?}");
    let change = changes.iter().find(|change| change.event.as_deref() == Some("cancel")).unwrap();
    assert_eq!(
        (change.after.as_deref(), change.measure, change.first, change.second),
        (Some("pay"), Measure::Frequency, 0.1, 0.4)
    );
    // From `scipy.stats.chi2_contingency([[10, 90], [40, 60]], correction=False, lambda_=0)`.
    assert!((change.statistic - 25.315).abs() < 1e-3, "{change:?}");
}

#[test]
fn a_change_of_duration_has_the_mann_whitney_statistic() {
    let changes = compare_logs([format_log(10, 60), format_log(10, 61)]).changes;
    let [change] = &changes[..] else { panic!("{changes:?}") };
    assert_eq!(
        (change.event.as_deref(), change.measure, change.first, change.second),
        (Some("ship"), Measure::Delay, 61.0, 62.0)
    );
    // From `scipy.stats.kruskal([60, 61, 62] * 30, [61, 62, 63] * 30)`, which for two samples is the squared z-score.
    assert!((change.statistic - 45.202).abs() < 1e-3, "{change:?}");
}

#[test]
fn two_logs_of_one_process_seldom_differ_although_cases_repeat_in_bursts() {
    let rng = &mut rng::seeded(1);
    let mut generate_log = || {
        let mut generate_case =
            || format!("a{}b", "r".repeat(if rng.random_bool(0.05) { 80 } else { rng.random_range(0..3) }));
        let cases = Vec::from_iter((0..60).map(|_| generate_case()));
        Sample::from_texts(cases.iter().map(String::as_str), []).unwrap()
    };
    let mut has_change =
        || LogComparison::new([&generate_log(), &generate_log()], 1, &Control::new()).unwrap().change_count > 0;
    let false_alarm_count = (0..20).filter(|_| has_change()).count();
    assert!(false_alarm_count <= 1, "{false_alarm_count}");
}
