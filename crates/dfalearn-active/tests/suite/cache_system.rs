//! The cache file of a system's runs.

use std::cell::Cell;
use std::fs;
use std::path::Path;

use dfalearn_active::{Learner, MembershipOptions};
use dfalearn_core::{Alphabet, Control, Guarantee, Learned, Mealy, Model, Symbol, rng};
use dfalearn_sul::{ClosureSystem, MachineSystem};
use rand::RngExt;

use crate::driver_system::{cost, handshake, is_exact, learn, random_mealy, simulate};
use crate::driver_words::{learn_by_testing, with};
use dfalearn_testing::{alphabet, assert_refused};

/// Every kind of line that a system's cache has in version 2. Never change it: every later release must open it.
const VERSION_2: &str = include_str!("../fixtures/cache-version-2.jsonl");

fn caching(path: &Path) -> Learner {
    with(MembershipOptions { cache: Some(path.to_owned()), ..Default::default() })
}

#[test]
fn a_run_cut_off_at_any_byte_resumes_where_it_was() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("cache");
    for target in [handshake(5, 3), random_mealy(9, 3, 2, 0)] {
        fs::write(&path, "").unwrap();
        let (full, bytes) = (learn(&caching(&path), &target).unwrap(), fs::read(&path).unwrap());
        assert_eq!(cost(&full.report), cost(&learn(&Learner::default(), &target).unwrap().report));
        let mut rng = rng::seeded(0);
        for cut in [1, 40, bytes.len()].into_iter().chain((0..8).map(|_| rng.random_range(0..bytes.len()))) {
            fs::write(&path, &bytes[..cut]).unwrap();
            let resumed = learn(&caching(&path), &target).unwrap();
            assert!(resumed.model == full.model && fs::read(&path).unwrap() == bytes, "cut at {cut}");
            let [Guarantee::Tested { tests }, Guarantee::Tested { tests: all }] =
                [&resumed, &full].map(|run| run.report.guarantee)
            else {
                panic!()
            };
            let (done, ratio) =
                (cut as f64 / bytes.len() as f64, cost(&resumed.report) as f64 / cost(&full.report) as f64);
            if cut == bytes.len() {
                // All tests of a finished run are repeated.
                assert!(tests == all && ratio > 0.8);
            } else {
                // A quarter of the killed run's tests are repeated, and only live tests count.
                assert!(ratio < 1.15 - 0.75 * done, "{ratio} after {done}");
                assert!(tests > 0 && (tests as f64) < (ratio + 0.1) * all as f64, "{tests} of {all} for {ratio}");
            }
        }
    }
}

#[test]
fn a_larger_alphabet_keeps_the_answers() {
    let directory = tempfile::tempdir().unwrap();
    let (path, large) = (directory.path().join("cache"), random_mealy(12, 6, 3, 2));
    let small = large.over(&alphabet(5)).unwrap();
    // Each machine has an identity of its own, as a program has whose list of inputs was edited.
    let run = |learner: &Learner, target: &Mealy| {
        learner.learn_mealy(&mut MachineSystem::new(target.clone()).unwrap().black_box(), &Control::new())
    };
    run(&caching(&path), &small).unwrap();
    let Learned { model, report } = run(&caching(&path), &large).unwrap();
    assert!(is_exact(&model, &large) && report.cached_answers > Some(1000));
    assert!(run(&caching(&path), &large).unwrap().report.cached_answers > report.cached_answers);
    assert_refused(run(&caching(&path), &small), r#"another alphabet, which has "5""#);

    let path = directory.path().join("words");
    let named = |symbols| {
        let teacher = dfalearn_sul::ClosureTeacher::new(alphabet(symbols), |word| Ok(word.len() % 3 == 1));
        caching(&path).learn(&mut teacher.named("thirds"), &Control::new()).unwrap()
    };
    named(2);
    assert!(named(3).report.cached_answers > Some(10));
    assert_refused(run(&caching(&path), &large), "another kind of teacher");
    assert!(learn_by_testing(&caching(&path), &named(3).model).is_err());
}

#[test]
fn a_guarantee_rests_on_live_steps_and_a_stale_cache_is_discarded() {
    let directory = tempfile::tempdir().unwrap();
    let (path, target) = (directory.path().join("cache"), random_mealy(12, 3, 2, 1));
    learn(&caching(&path), &target).unwrap();
    let bytes = fs::read(&path).unwrap();
    for (index, length) in
        (0..target.outputs().len()).zip([bytes.len(), bytes.len() * 9 / 10].into_iter().cycle()).step_by(3)
    {
        let mut outputs = target.outputs().to_vec();
        outputs[index] = outputs[index].map(|output| Symbol::new((output.index() + 1) % 3));
        let changed = Mealy::with_outputs(alphabet(3), alphabet(3), target.table().clone(), outputs).unwrap();
        fs::write(&path, &bytes[..length]).unwrap();
        assert!(is_exact(&learn(&caching(&path), &changed).unwrap().model, &changed), "edge {index}");
        fs::write(&path, &bytes[..length]).unwrap();
        let checked = caching(&path).check(
            &target.clone().into(),
            &mut simulate(&changed, &Cell::new(0), |_, output| Ok(output.into())),
            &Control::new(),
        );
        assert!(checked.unwrap().finding.is_some(), "edge {index}");
    }
}

#[test]
fn a_change_to_one_deep_step_is_found_by_verifying_the_final_tests() {
    let directory = tempfile::tempdir().unwrap();
    let options = MembershipOptions {
        tests: Some(1),
        extra_states: Some(5),
        ..caching(&directory.path().join("cache")).membership
    };
    let learn = |exception: &str| {
        let step = |history: &mut String, input: &str| {
            Ok(
                if {
                    *history += input;
                    history
                } == exception
                {
                    "rare"
                } else {
                    "common"
                },
            )
        };
        let mut system = ClosureSystem::new(alphabet(2), || Ok(String::new()), step).named("exception");
        with(options.clone()).learn_system(&mut system, &Control::new()).unwrap()
    };
    assert_eq!(learn("none").report.exact_up_to_states, Some(6));
    let Learned { model, report } = learn("01101");
    assert_eq!(model.respond(["0", "1", "1", "0", "1"])[4], Some("rare"));
    assert!(report.notes[0].to_string().contains("were discarded"));
}

#[test]
fn an_outvoted_answer_is_corrected_in_the_file() {
    let directory = tempfile::tempdir().unwrap();
    let (path, target, calls) = (directory.path().join("cache"), handshake(4, 3), Cell::new(0));
    let mut system = simulate(&target, &calls, |call, output| Ok(if call == 18 { "cut" } else { output }.into()));
    assert!(caching(&path).learn_system(&mut system, &Control::new()).unwrap().report.output_conflicts > Some(0));
    let Learned { model, report } = learn(&caching(&path), &target).unwrap();
    assert!(is_exact(&model, &target) && report.output_conflicts == Some(0));
}

#[test]
fn a_version_2_file_opens() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("cache");
    let run = |contents: &str| {
        fs::write(&path, contents).unwrap();
        let step = |paid: &mut bool, input: &str| {
            let had_paid = std::mem::replace(paid, input == "coin");
            Ok(if *paid {
                "thanks"
            } else if had_paid {
                "open"
            } else {
                "locked"
            })
        };
        let turnstile = ClosureSystem::new(Alphabet::new(["coin", "push"]).unwrap(), || Ok(false), step);
        caching(&path).learn_system(&mut turnstile.named("turnstile"), &Control::new())
    };
    let Learned { model, report } = run(VERSION_2).unwrap();
    assert!(matches!(model, Model::Mealy(model) if model.state_count() == 2) && report.cached_answers >= Some(3));
    assert!(fs::read_to_string(&path).unwrap().starts_with(VERSION_2));
    assert_refused(
        run(&VERSION_2.replacen(r#"["thanks","thanks"]"#, "[]", 1)),
        "cache:2: this line of the cache is damaged",
    );
}
