//! The faults that a detector finds, its repairs and its file.

use dfalearn_anomaly::learn_detector;
use dfalearn_core::automaton::Edit;
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Control, Detector, Learned, Sample, Symbol, Word};
use dfalearn_io::ModelWriter;
use dfalearn_testing::{assert_refused, random_word};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::common::{Source, build_positive_sample, count_alarms, learn, load_any};

/// Version 0.2.0 wrote the fixtures. They are never to be edited: every release must open them.
const STORED: &str = include_str!("../fixtures/detector-version-1.json");
const STORED_PROJECTIONS: &str = include_str!("../fixtures/detector-projections-0.2.0.json");

/// A run with two neighbours swapped, which the source cannot produce.
fn draw_swapped(source: &Source, rng: &mut Rng) -> Word {
    loop {
        let Some(word) = Some(source.draw(rng)).filter(|word| word.len() > 1) else { continue };
        let faulty = Edit::apply(&[Edit::Swap(rng.random_range(0..word.len() - 1))], &word);
        if source.probability(&faulty) == 0.0 {
            return faulty;
        }
    }
}

#[test]
fn swapped_events_are_found_even_with_some_among_the_training_traces() {
    for (seed, bad) in [(1, 0), (2, 0), (3, 3), (4, 12)] {
        let rng = &mut rng::seeded(seed);
        let source = Source::random(12, 8, rng);
        let traces =
            (0..2000 + bad).map(|index| if index < bad { draw_swapped(&source, rng) } else { source.draw(rng) });
        let Learned { model, report } = learn(&build_positive_sample(8, traces), 0.002);
        let (found, false_alarms) =
            (count_alarms(&model, 300, || draw_swapped(&source, rng)), count_alarms(&model, 2000, || source.draw(rng)));
        assert!(found >= 285 && false_alarms <= 8, "seed {seed}: {found} found, {false_alarms} false");
        let set_aside = report.findings.set_aside.unwrap();
        let impossible =
            set_aside.iter().filter(|names| source.probability(&model.alphabet().word(*names).unwrap()) == 0.0);
        assert_eq!(impossible.count() > 0, bad > 0);
    }
}

/// Up to 30 opens, as many closes, one start and some noise, in any order.
fn draw_shuffled(rng: &mut Rng) -> Word {
    let (pairs, noise) = (rng.random_range(1..30), rng.random_range(0..5));
    let mut word = Word::from_indices([[0, 1].repeat(pairs), vec![2], vec![3; noise]].concat());
    word.shuffle(rng);
    word
}

#[test]
fn counts_are_checked_where_order_is_only_interleaving() {
    let rng = &mut rng::seeded(1);
    let detector = learn(&build_positive_sample(4, (0..1000).map(|_| draw_shuffled(rng))), 0.004).model;
    assert!(count_alarms(&detector, 1000, || draw_shuffled(rng)) <= 8);
    for (event, extra) in [(0, 1), (1, 1), (2, 1), (3, 60), (4, 1)] {
        let mut word = draw_shuffled(rng);
        word.splice(1..1, vec![Symbol::new(event); extra]);
        let diagnosis = detector.diagnose(&word);
        assert!(!diagnosis.is_normal() && (event == 4 || !diagnosis.miscounts.is_empty()), "{event}: {diagnosis:?}");
        if extra == 1 {
            let edits = diagnosis.edits.unwrap();
            assert!(edits.len() == 1 && detector.is_normal(&Edit::apply(&edits, &word)), "{event}: {edits:?}");
        }
    }
}

#[test]
fn the_bound_holds_where_nothing_is_impossible_and_is_claimed_only_with_enough_traces() {
    let rng = &mut rng::seeded(2);
    let draw =
        |rng: &mut Rng| Word::from_indices((0..6).map(|_| (rng.random::<u32>() | 1 << 20).trailing_zeros() as usize));
    let sample = build_positive_sample(21, (0..2000).map(|_| draw(rng)));
    let Learned { model, report } = learn(&sample, 0.05);
    let false_alarms = count_alarms(&model, 4000, || draw(rng));
    assert!((10..=200).contains(&false_alarms), "{false_alarms}");
    assert!(report.findings.false_alarms.unwrap().shown <= 0.05);
    let strict = learn(&sample, 0.0001).report;
    assert!(strict.findings.false_alarms.unwrap().shown > 0.001);
}

#[test]
fn the_neighbor_view_is_kept_although_order_finds_every_planted_fault() {
    let sample = build_positive_sample(4, (0..200).map(|_| Word::from_indices([0, 1, 2, 3])));
    assert_eq!(learn(&sample, 0.05).model.parameters().neighbors, [[(0, 1), (1, 1), (2, 1), (3, 1)]]);
}

#[test]
fn a_long_trace_is_normal_and_each_fault_in_it_is_found_once() {
    let rng = &mut rng::seeded(5);
    let mut source = Source::random(9, 6, rng);
    let detector = learn(&source.sample(2000, rng), 0.002).model;
    for (end, edges) in &mut source.states {
        edges.iter_mut().for_each(|edge| edge.2 /= 1.0 - *end * 0.9995);
    }
    let mut word = std::iter::repeat_with(|| source.draw(rng)).find(|word| word.len() > 5000).unwrap();
    assert!(detector.is_normal(&word), "{:?}", detector.diagnose(&word).miscounts);
    [1000, 3000].into_iter().for_each(|index| word.insert(index, Symbol::new(6)));
    let diagnosis = detector.diagnose(&word);
    assert_eq!(Vec::from_iter(diagnosis.deviations.iter().map(|deviation| deviation.at)), [1000, 3000]);
    assert_eq!(diagnosis.edits.unwrap(), [Edit::Delete(1000), Edit::Delete(3000)]);
}

/// The events of all the runs, each in its own order.
fn interleave_runs(mut runs: Vec<Vec<usize>>, rng: &mut Rng) -> Word {
    let mut schedule: Vec<usize> = runs.iter().enumerate().flat_map(|(run, events)| vec![run; events.len()]).collect();
    schedule.shuffle(rng);
    Word::from_indices(schedule.into_iter().map(|run| runs[run].remove(0)))
}

/// Four workers, which each take three steps of their own, up to three times.
fn draw_workers(rng: &mut Rng) -> Word {
    let job = |worker: usize| [3 * worker, 3 * worker + 1, 3 * worker + 2].repeat(rng.random_range(1..4));
    interleave_runs((0..4).map(job).collect(), rng)
}

fn keeps_each_worker_in_order(word: &[Symbol]) -> bool {
    let steps = |worker: usize| word.iter().map(|event| event.index()).filter(move |event| event / 3 == worker);
    (0..4).all(|worker| steps(worker).enumerate().all(|(index, event)| event % 3 == index % 3))
}

#[test]
fn an_event_out_of_order_is_found_and_repaired_among_interleaved_workers() {
    let rng = &mut rng::seeded(8);
    let detector = learn(&build_positive_sample(12, (0..500).map(|_| draw_workers(rng))), 0.01).model;
    assert!(count_alarms(&detector, 500, || draw_workers(rng)) <= 10);
    for _ in 0..60 {
        let mut word = draw_workers(rng);
        let index = rng.random_range(0..word.len() - 6);
        word[index..index + 6].rotate_left(1);
        if !keeps_each_worker_in_order(&word) {
            let diagnosis = detector.diagnose(&word);
            assert!(
                diagnosis.deviations.iter().any(|deviation| (index..index + 6).contains(&deviation.at)),
                "{word:?}"
            );
            let edits = diagnosis.edits.unwrap();
            assert!(edits.len() <= 2 && keeps_each_worker_in_order(&Edit::apply(&edits, &word)), "{word:?}: {edits:?}");
        }
    }
    let text = ModelWriter::default().text(&detector.clone().into()).unwrap();
    assert_eq!(load_any(&text).unwrap().model, detector.into());
    for (old, new, reason) in [
        (r#"{"events":[0,1,2]"#, r#"{"events":[0,1,12]"#, "projections do not fit"),
        (r#"{"events":[0,1,2]"#, r#"{"events":[0,2,1]"#, "projections do not fit"),
        (r#"{"events":[0,1,2]"#, r#"{"events":[0,1]"#, "do not fit"),
        (r#""projections": ["#, r#""other": ["#, "one for each view"),
        (r#""quantiles": {"order":["#, r#""quantiles": {"order":[99,"#, "quantiles rise"),
    ] {
        assert_refused(load_any(&text.replace(old, new)), reason);
    }
}

#[test]
fn a_reply_before_its_request_is_found_among_overlapping_requests() {
    let rng = &mut rng::seeded(9);
    let requests = |rng: &mut Rng| interleave_runs(vec![vec![0, 1, 2]; rng.random_range(1..12)], rng);
    let detector = learn(&build_positive_sample(3, (0..1500).map(|_| requests(rng))), 0.004).model;
    assert!(count_alarms(&detector, 1000, || requests(rng)) <= 8);
    let count = |word: &[Symbol], event: usize| word.iter().filter(|symbol| symbol.index() == event).count();
    let early = || {
        loop {
            let mut word = requests(rng);
            let index = rng.random_range(1..word.len());
            word.swap(index - 1, index);
            if index > 6 && count(&word[..index], 2) > count(&word[..index], 1) {
                return word;
            }
        }
    };
    assert!(count_alarms(&detector, 100, early) >= 95);
}

/// Mostly the next event in a circle, and otherwise any.
fn draw_noisy(noise: f64, rng: &mut Rng) -> Word {
    let mut event = 0;
    Word::from_indices((0..200).map(|_| {
        event = if rng.random_bool(noise) { rng.random_range(0..30) } else { (event + 1) % 30 };
        event
    }))
}

#[test]
fn where_every_trace_has_new_steps_many_of_them_raise_an_alarm() {
    let rng = &mut rng::seeded(10);
    let detector = learn(&build_positive_sample(30, (0..150).map(|_| draw_noisy(0.03, rng))), 0.05).model;
    assert!(count_alarms(&detector, 200, || draw_noisy(0.03, rng)) <= 20);
    let diagnoses = (0..20).map(|_| detector.diagnose(&draw_noisy(0.15, rng))).filter(|found| found.odd_throughout);
    assert!(diagnoses.inspect(|found| assert!(!found.is_normal() && found.edits.is_none())).count() >= 19);
}

#[test]
fn a_rare_event_that_recurs_is_not_set_aside_whichever_fold_its_traces_fall_into() {
    let rare = (0..5).map(|loops| Word::from_indices([vec![0; loops + 1], vec![2, 1]].concat()));
    let usual =
        (1..4000u32).map(|index| Word::from_indices([vec![0; index.trailing_zeros() as usize + 1], vec![1]].concat()));
    let sample = build_positive_sample(3, usual.chain(rare.clone()));
    for seed in 0..2 {
        let model = learn_detector(&sample, 0.001, seed, &Control::new()).unwrap().model;
        assert!(rare.clone().all(|word| model.is_normal(&word)), "seed {seed}");
    }
}

#[test]
fn a_score_does_not_depend_on_the_traces_before_it() {
    let rng = &mut rng::seeded(11);
    let detector = learn(&Source::random(20, 4, rng).sample(300, rng), 0.01).model;
    let mut score = detector.scorer();
    for word in (0..300).map(|_| random_word(5, 40, rng)) {
        assert_eq!(score(&word), detector.score(&word), "{word:?}");
    }
}

fn list_single_edits(word: &[Symbol], symbols: usize) -> Vec<Edit> {
    let list_indices = |width: usize| 0..(word.len() + 1).saturating_sub(width);
    let with_symbols =
        |width| list_indices(width).flat_map(|index| (0..symbols).map(move |symbol| (index, Symbol::new(symbol))));
    let inserts = with_symbols(0).map(|(index, symbol)| Edit::Insert(index, symbol));
    let replaces = with_symbols(1).map(|(index, symbol)| Edit::Replace(index, symbol));
    inserts.chain(replaces).chain(list_indices(1).map(Edit::Delete)).chain(list_indices(2).map(Edit::Swap)).collect()
}

#[test]
fn edits_repair_a_trace_and_brute_force_finds_no_fewer() {
    let rng = &mut rng::seeded(6);
    let source = Source::random(6, 5, rng);
    let detector = learn(&source.sample(2000, rng), 0.002).model;
    let mut sizes = [0; 4];
    for _ in 0..150 {
        let word = (0..2).fold(source.draw(rng), |word, _| {
            let edits = list_single_edits(&word, 5);
            Edit::apply(&[edits[rng.random_range(0..edits.len())]], &word)
        });
        let repairs = |edit: &Edit| detector.is_normal(&Edit::apply(&[*edit], &word));
        let edits = detector.diagnose(&word).edits.unwrap();
        assert!(detector.is_normal(&Edit::apply(&edits, &word)), "{word:?}");
        let min_edit_count = if detector.is_normal(&word) {
            0
        } else {
            2 - usize::from(list_single_edits(&word, 5).iter().any(repairs))
        };
        assert_eq!(edits.len().min(2), min_edit_count, "{word:?}: {edits:?}");
        sizes[edits.len()] += 1;
    }
    assert!(sizes[1] > 10 && sizes[2] > 10, "{sizes:?}");
}

#[test]
fn neither_threads_nor_saving_change_a_detector() {
    let rng = &mut rng::seeded(7);
    let sample = build_positive_sample(4, (0..200).map(|_| draw_shuffled(rng)));
    let with = |threads| learn_detector(&sample, 0.01, 0, &Control::new().with_threads(threads));
    let detector = with(1).unwrap().model;
    assert_eq!(detector, with(3).unwrap().model);
    let text = ModelWriter::default().text(&detector.clone().into()).unwrap();
    assert_eq!(load_any(&text).unwrap().model, detector.into());
}

#[test]
fn the_stored_file_opens_and_bad_input_is_refused() {
    let detector = Detector::try_from(load_any(STORED).unwrap().model).unwrap();
    let normal = |text| detector.is_normal(&detector.alphabet().parse(text).unwrap());
    assert!(normal("open read write close") && !normal("open close read") && !normal("lock open write close"));
    for (old, new, reason) in [
        (r#""order":5"#, r#""order":-5"#, "a threshold is"),
        (r#""quantiles""#, r#""other""#, "missing field `quantiles`"),
        (r#""count":[]"#, r#""count":[],"average":[]"#, "the same keys"),
        (r#""count":5.0"#, r#""count":5.0,"average":5.0"#, "the same keys"),
        (r#""terms":[["#, r#""terms":[[9"#, "do not fit the alphabet"),
        (r#""event":"#, r#""event":9"#, "do not fit the alphabet"),
        (r#""rules""#, r#""other""#, "missing field `rules`"),
    ] {
        assert_refused(load_any(&STORED.replace(old, new)), reason);
    }
    let control = Control::new();
    let small_sample = Sample::from_texts(["a", "ab"], ["b"]).unwrap();
    assert_refused(learn_detector(&small_sample, 0.01, 0, &control), "needs 5 normal traces");
    assert_refused(learn_detector(&small_sample, f64::NAN, 0, &control), "rate of false alarms");
}

#[test]
fn a_file_of_version_0_2_keeps_its_projections_and_rules_when_saved_again() {
    let model = load_any(STORED_PROJECTIONS).unwrap().model;
    let text = ModelWriter::default().text(&model).unwrap();
    let [old, new] = [STORED_PROJECTIONS, &text].map(|text| serde_json::from_str::<serde_json::Value>(text).unwrap());
    old.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&new[key], value, "{key}"));
    let detector = Detector::try_from(model).unwrap();
    let is_normal = |text| detector.is_normal(&detector.alphabet().parse(text).unwrap());
    assert!(is_normal("a1 b1 c1 d1 a2 b2 c2 d2 a3 b3 c3 d3"));
    assert!(!is_normal("a1 b1 c1 d1 a3 b2 c2 d2 a2 b3 c3 d3") && !is_normal("a1 b1 c1 d1 a2 b2 c2 d2 a3 b3 c3"));
}
