//! The usual durations of steps, and the alarms on unusual ones.

use dfalearn_core::automaton::{DurationKind, EventDurations};
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::sample::SampleBuilder;
use dfalearn_core::{Detector, FaultKind, Model, Sample, Word};
use dfalearn_io::{ModelFormat, ModelWriter};
use dfalearn_testing::{alphabet, assert_refused};
use rand::RngExt;

use crate::common::{learn, load_any};

type TimedWord = (Word, Vec<EventDurations>);

/// Event 2 takes about 2 s after event 0, and about 200 s after event 1.
fn draw_trace(kind: DurationKind, rng: &mut Rng) -> TimedWord {
    let (events, medians) = if rng.random() { ([0, 2, 3], [1.0, 2.0, 30.0]) } else { ([1, 2, 4], [1.0, 200.0, 30.0]) };
    let durations = medians.map(|median: f32| Some(median * rng.random_range(0.8..1.25))).map(|seconds| match kind {
        DurationKind::Delay => EventDurations { delay: seconds, span: None },
        DurationKind::Span => EventDurations { delay: None, span: seconds },
    });
    (Word::from_indices(events), durations.to_vec())
}

fn scale_step((word, mut durations): TimedWord, factor: f32) -> TimedWord {
    let EventDurations { delay, span } = durations[1];
    durations[1] = EventDurations { delay: delay.map(|s| s * factor), span: span.map(|s| s * factor) };
    (word, durations)
}

fn build_sample<'t>(traces: impl IntoIterator<Item = &'t TimedWord>) -> Sample {
    let mut builder = SampleBuilder::over(&alphabet(5));
    for (word, durations) in traces {
        builder.set_durations(durations.iter().copied());
        builder.push(word, true).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn a_step_is_slow_or_quick_relative_to_its_own_transition() {
    for kind in [DurationKind::Delay, DurationKind::Span] {
        let rng = &mut rng::seeded(1);
        let traces = Vec::from_iter((0..400).map(|_| draw_trace(kind, rng)));
        let learned = learn(&build_sample(&traces), 0.001);
        assert!(learned.report.findings.sensitivity.unwrap().by_fault[&FaultKind::Slowdown] > 0.99);
        assert_eq!(learned.model, learn(&build_sample(traces.iter().rev()), 0.001).model);
        for (factor, expected_alarms) in [(1.0, 0), (5.0, 200), (0.1, 200)] {
            let scaled = Vec::from_iter((0..200).map(|_| scale_step(draw_trace(kind, rng), factor)));
            assert_eq!(build_sample(&scaled).alarms(&learned.model).false_alarms, expected_alarms, "{kind:?} {factor}");
        }
    }
}

#[test]
fn long_steps_do_not_hide_the_delay_of_a_quick_one() {
    let rng = &mut rng::seeded(2);
    let mut draw_lognormal_trace = || {
        let durations = [500.0, 1.0, 2000.0, 60.0, 5.0].map(|median: f32| {
            let normal: f32 = (0..12).map(|_| rng.random_range(-0.5..0.5)).sum();
            EventDurations { delay: Some(median * (0.3 * normal).exp()), span: None }
        });
        (Word::from_indices([0, 1, 2, 3, 4]), durations.to_vec())
    };
    let traces = Vec::from_iter((0..1000).map(|_| draw_lognormal_trace()));
    let detector = learn(&build_sample(&traces), 0.001).model;
    let (_, table) = detector.duration_tables().next().unwrap();
    assert!(table.jitter < 1.0, "{}", table.jitter);
    let slow = Vec::from_iter((0..200).map(|_| scale_step(draw_lognormal_trace(), 10.0)));
    assert!(build_sample(&slow).alarms(&detector).false_alarms >= 190);
}

#[test]
fn a_slow_step_in_the_training_log_is_set_aside_and_explained() {
    let rng = &mut rng::seeded(2);
    let mut traces = Vec::from_iter((0..500).map(|_| draw_trace(DurationKind::Delay, rng)));
    let mut durations = traces[0].1.clone();
    durations[1].delay = Some(30.0 * 86_400.0);
    traces.push((Word::from_indices([0, 2, 3]), durations));
    let (detector, (word, durations)) = (learn(&build_sample(&traces), 0.001).model, &traces[500]);
    let mut diagnosis = detector.diagnose(word);
    detector.diagnose_durations(word, durations, &mut diagnosis);
    diagnosis.lines = vec![7, 8, 9];
    let text = diagnosis.describe(detector.alphabet(), &["0", "2", "3"]);
    assert!(
        !diagnosis.is_normal() && text.starts_with(r#"event 2 (line 8) is too slow: "2" came after 30 d, where 2"#),
        "{text}"
    );
    assert_eq!(build_sample(&traces).alarms(&detector).false_alarms, 1);
}

#[test]
fn durations_are_stored_and_drawn() {
    let constant = EventDurations { delay: Some(90.0), span: None };
    let traces = vec![(Word::from_indices([0, 1]), vec![EventDurations::default(), constant]); 100];
    let model = Model::from(learn(&build_sample(&traces), 0.001).model);
    let text = ModelWriter::default().text(&model).unwrap();
    assert_eq!(load_any(&text).unwrap().model, model);
    assert_eq!(<&Detector>::try_from(&model).unwrap().duration_tables().count(), 1);
    assert_refused(load_any(&text.replace(r#""spread":0.1"#, r#""spread":0"#)), "durations do not fit");
    for format in [ModelFormat::Svg, ModelFormat::Html] {
        assert!(format.text(&model).unwrap().contains("1.5 min (1."), "{format}");
    }
}
