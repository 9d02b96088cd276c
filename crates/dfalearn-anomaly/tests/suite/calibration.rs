//! The stated bound on false alarms, the sensitivity, and the variants that a report lists.

use dfalearn_anomaly::learn_stochastic;
use dfalearn_core::automaton::Edit;
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Control, Learned, Symbol, Word};
use dfalearn_testing::random_word;
use rand::RngExt;

use crate::common::{build_positive_sample, count_alarms, learn};

fn repeat_trace<const N: usize>(events: [usize; N], count: usize) -> Vec<Word> {
    vec![Word::from_indices(events); count]
}

/// A login, one of 40 pages, one of 600 items, and a logout.
fn draw_session(rng: &mut Rng) -> Word {
    Word::from_indices([0, rng.random_range(2..42), rng.random_range(42..642), 1])
}

#[test]
fn duplicated_rows_give_the_same_models_and_bound() {
    let rng = &mut rng::seeded(1);
    let traces = Vec::from_iter((0..300).map(|_| draw_session(rng)));
    let [once, twice] =
        [1, 2].map(|copies| build_positive_sample(642, traces.iter().cycle().take(300 * copies).cloned()));
    let [expected, actual] = [&once, &twice].map(|sample| learn(sample, 0.001));
    assert_eq!(
        (&actual.model, actual.report.findings.false_alarms),
        (&expected.model, expected.report.findings.false_alarms)
    );
    let rate = count_alarms(&actual.model, 1000, || draw_session(rng)) as f64 / 1000.0;
    assert!(rate <= actual.report.findings.false_alarms.unwrap().shown && rate < 0.03, "{rate}");
    let learn_pdfa = |sample| learn_stochastic(sample, &Default::default(), &Control::new()).unwrap().model;
    assert_eq!(learn_pdfa(&twice), learn_pdfa(&once));
}

#[test]
fn the_bound_holds_for_unevenly_duplicated_rows() {
    let rng = &mut rng::seeded(2);
    let traces = (0..300).flat_map(|index| vec![draw_session(rng); 1 + index % 3]);
    let Learned { model, report } = learn(&build_positive_sample(642, traces), 0.001);
    let rate = count_alarms(&model, 1000, || draw_session(rng)) as f64 / 1000.0;
    assert!(rate <= report.findings.false_alarms.unwrap().shown + 0.05, "{rate}");
}

#[test]
fn the_bound_covers_normal_traces_that_were_set_aside() {
    let rng = &mut rng::seeded(3);
    let mut draw = || {
        let mut word = Word::from_indices([0, 1, 2, 3]);
        for _ in 0..2 * usize::from(rng.random_bool(0.014)) {
            word.insert(rng.random_range(1..5), Symbol::new(rng.random_range(4..44)));
        }
        word
    };
    let Learned { model, report } = learn(&build_positive_sample(44, (0..3000).map(|_| draw())), 0.001);
    let (rate, shown) = (count_alarms(&model, 10_000, draw) as f64 / 1e4, report.findings.false_alarms.unwrap().shown);
    assert!(report.findings.set_aside.unwrap().len() > 20 && 0.01 < rate && rate <= shown, "{rate} {shown}");
}

#[test]
fn a_new_event_alarms_at_a_stated_cost_and_no_repair_keeps_it() {
    let notes = (0..12).map(|note| Word::from_indices([0, 4 + note, 3]));
    let traces = [repeat_trace([0, 1, 3], 150), repeat_trace([0, 2, 3], 150)].concat();
    let Learned { model, report } = learn(&build_positive_sample(16, traces.into_iter().chain(notes)), 0.001);
    assert!((12.0 / 312.0..0.07).contains(&report.findings.false_alarms.unwrap().shown));
    for events in [&[0, 1, 3, 16][..], &[0, 16, 3], &[16]] {
        let word = Word::from_indices(events.iter().copied());
        let diagnosis = model.diagnose(&word);
        assert!(!diagnosis.is_normal());
        let repaired = Edit::apply(&diagnosis.edits.unwrap(), &word);
        assert!(repaired.len() == 3 && !repaired.contains(&Symbol::new(16)) && model.is_normal(&repaired));
    }
}

#[test]
fn a_recurring_fault_is_listed_among_the_rarest_normal_variants() {
    let traces = [repeat_trace([0, 4], 1546), repeat_trace([0, 1, 2, 3], 1454), repeat_trace([0, 2, 3], 5)].concat();
    let report = learn(&build_positive_sample(5, traces), 0.001).report;
    let variants = report.findings.rarest_normal.unwrap();
    assert_eq!(
        Vec::from_iter(variants.iter().map(|variant| (variant.word.join(" "), variant.count))),
        [("0 2 3".into(), 5)]
    );
    assert!(report.findings.sensitivity.unwrap().rate > 0.99);
}

#[test]
fn a_detector_of_random_words_reports_a_low_sensitivity() {
    let rng = &mut rng::seeded(4);
    let report = learn(&build_positive_sample(4, (0..300).map(|_| random_word(4, 30, rng))), 0.001).report;
    assert!(report.findings.sensitivity.unwrap().rate < 0.05);
    assert!(report.notes.iter().any(|note| note.to_string().contains("misses most single faults")));
}

#[test]
fn a_few_odd_traces_do_not_hide_a_rare_event_in_a_new_context() {
    let rng = &mut rng::seeded(5);
    // Five events in any order, of which one varies in count.
    let draw = |rng: &mut Rng| {
        let mut events = [vec![0, 1, 2, 3], vec![4; rng.random_range(0..8)]].concat();
        rand::seq::SliceRandom::shuffle(&mut events[..], rng);
        Word::from_indices(events)
    };
    let odd_traces = [vec![5; 40], vec![5, 5, 0], vec![5, 3, 3, 3]].map(Word::from_indices);
    let detector = learn(&build_positive_sample(6, (0..3000).map(|_| draw(rng)).chain(odd_traces)), 0.001).model;
    assert_eq!(count_alarms(&detector, 500, || draw(rng)), 0);
    assert_eq!(count_alarms(&detector, 100, || Edit::apply(&[Edit::Insert(2, Symbol::new(5))], &draw(rng))), 100);
}
