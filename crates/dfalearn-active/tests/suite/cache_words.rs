//! The cache file of answers.

use std::fs;
use std::path::Path;

use dfalearn_active::MembershipOptions;
use dfalearn_core::limits::{MAX_JSON_VALUES, MAX_LINE_BYTES};
use dfalearn_core::{Alphabet, Control, Error, Learned, Result, generate, rng};
use dfalearn_sul::ClosureTeacher;
use rand::RngExt;

use crate::driver_words::{RandomCounterexampleTeacher, with};
use dfalearn_testing::{alphabet, assert_refused};

/// Every kind of line in version 1. Never change it: every later release must open it.
const VERSION_1: &str = include_str!("../fixtures/cache-version-1.jsonl");

fn caching(path: &Path) -> MembershipOptions {
    MembershipOptions { cache: Some(path.to_owned()), tests: Some(300), ..Default::default() }
}

/// Learns "the a's leave 1 over 3" from a teacher that fails after `max_queries` answers, and lists what it answered.
fn run(options: &MembershipOptions, max_queries: usize) -> (Result<Learned>, Vec<String>) {
    let mut answered = Vec::new();
    let teacher = ClosureTeacher::of_text(Alphabet::from_characters("ab").unwrap(), |text| {
        if answered.len() == max_queries {
            return Err(Error::teacher(text, "it has reached max_queries"));
        }
        answered.push(text.to_owned());
        Ok(text.matches('a').count() % 3 == 1)
    });
    let learned = with(options.clone()).learn(&mut teacher.named("thirds"), &Control::new());
    (learned, answered)
}

#[test]
fn a_run_cut_off_at_any_byte_resumes_where_it_was() {
    let directory = tempfile::tempdir().unwrap();
    for votes in [1, 3] {
        let path = directory.path().join(format!("{votes}.jsonl"));
        let options = MembershipOptions { votes: Some(votes), ..caching(&path) };
        let (full, asked) = run(&options, usize::MAX);
        let (full, bytes) = (full.unwrap(), fs::read(&path).unwrap());
        let mut rng = rng::seeded(0);
        for cut in [0, 1, 30, bytes.len() - 1, bytes.len()]
            .into_iter()
            .chain((0..25).map(|_| rng.random_range(0..bytes.len())))
        {
            fs::write(&path, &bytes[..cut]).unwrap();
            let stored = bytes[..cut].iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
            let (resumed, asked_again) = run(&options, usize::MAX);
            let resumed = resumed.unwrap();
            assert_eq!((&resumed.model, resumed.report.guarantee), (&full.model, full.report.guarantee));
            assert!(asked[stored..].iter().all(|word| asked_again.contains(word)));
            // Only the spot checks, the counterexamples and the 300 final tests are repeated.
            assert!((300..=asked.len() - stored + 340).contains(&asked_again.len()), "cut at {cut}");
            assert_eq!(fs::read(&path).unwrap(), bytes);
            assert_eq!(resumed.report.cached_answers, Some(stored as u64));
            assert_eq!(
                resumed.report.notes.contains(&format!("{stored} answers came from the cache.").into()),
                stored > 0
            );
        }
    }
}

#[test]
fn counterexamples_are_kept_too() {
    let directory = tempfile::tempdir().unwrap();
    let learner = with(MembershipOptions { tests: None, ..caching(&directory.path().join("cache")) });
    let target = generate::random_dfa_exact(&alphabet(2), 30, &mut rng::seeded(0)).unwrap();
    assert!(
        learner
            .learn(
                &mut RandomCounterexampleTeacher { max_queries: 100, ..RandomCounterexampleTeacher::new(&target, 0) },
                &Control::new()
            )
            .is_err()
    );
    assert_eq!(
        learner.learn(&mut RandomCounterexampleTeacher::new(&target, 1), &Control::new()).unwrap().model,
        target
    );
    let mut checked = RandomCounterexampleTeacher { max_queries: 80, ..RandomCounterexampleTeacher::new(&target, 2) };
    assert_eq!(learner.learn(&mut checked, &Control::new()).unwrap().model, target);
}

#[test]
fn a_version_1_file_opens_and_the_model_fits_all_of_it() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("cache");
    fs::write(&path, VERSION_1).unwrap();
    let learned = run(&caching(&path), usize::MAX).0.unwrap();
    assert!(learned.model.accepts_text("aaaa") && learned.report.cached_answers >= Some(3));
    assert!(fs::read_to_string(&path).unwrap().starts_with(VERSION_1));

    // No test would come upon this word, so only the file knows that it is an exception.
    let exception = "babbabbbaabbbbbabab";
    let record = serde_json::json!({"word": exception.chars().collect::<Vec<_>>(), "accepted": true});
    fs::write(&path, format!("{VERSION_1}{record}\n")).unwrap();
    let Learned { model, report } = run(&caching(&path), usize::MAX).0.unwrap();
    assert!(!model.accepts_text(exception) && report.notes[0].to_string().contains(exception), "{report:?}");
}

#[test]
fn a_guarantee_rests_on_live_answers_and_a_stale_cache_is_discarded() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("cache");
    let learn = |denied: &str| {
        let accepts = |text: &str| Ok(text.starts_with('a') && text != denied);
        let mut teacher = ClosureTeacher::of_text(Alphabet::from_characters("ab").unwrap(), accepts).named("list");
        let options = MembershipOptions { extra_states: Some(4), ..caching(&path) };
        with(options).learn(&mut teacher, &Control::new()).unwrap()
    };
    let is_stale = |learned: &Learned| learned.report.notes[0].to_string().contains("were discarded");
    for (denied, is_cut) in [("abab", false), ("aabba", false), ("ab", false), ("abab", true)] {
        fs::write(&path, "").unwrap();
        assert!(learn("bbabb").model.accepts_text(denied));
        let mut bytes = fs::read(&path).unwrap();
        bytes.truncate(if is_cut { bytes.len() * 9 / 10 } else { bytes.len() });
        fs::write(&path, &bytes).unwrap();
        let changed = learn(denied);
        assert!(!changed.model.accepts_text(denied) && is_stale(&changed), "{denied}");
        let again = learn(denied);
        assert!(again.model == changed.model && !is_stale(&again) && again.report.cached_answers > Some(0));
        assert!(learn("bbabb").model.accepts_text(denied));
    }
    #[cfg(unix)]
    {
        fs::remove_file(&path).unwrap();
        learn("b");
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    }
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("cache");
    for (contents, reason) in [
        (VERSION_1.replacen(r#""teacher":""#, r#""teacher":"0"#, 1), "another teacher"),
        (VERSION_1.replacen(r#"["a","b"]"#, r#"["a","c"]"#, 1), "another alphabet"),
        (VERSION_1.replacen(r#""version":1"#, r#""version":3"#, 1), "version 3"),
        (VERSION_1.replacen("false", "fals", 1), "cache:2: this line of the cache is damaged"),
        (VERSION_1.to_owned() + &" ".repeat(MAX_LINE_BYTES), "too many bytes in a line"),
        (VERSION_1.to_owned() + &",".repeat(MAX_JSON_VALUES + 1), "too many values"),
        ("my notes".to_owned(), "not a dfalearn cache"),
        ("\nmy notes\n".to_owned(), "not a dfalearn cache"),
    ] {
        fs::write(&path, &contents).unwrap();
        let error = run(&caching(&path), 0).0.unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
        assert!(fs::read_to_string(&path).unwrap() == contents);
    }
    for special in [directory.path(), Path::new("-")] {
        assert_refused(run(&caching(special), 0).0, "an ordinary file");
    }
    let holder = fs::File::create(&path).unwrap();
    holder.lock().unwrap();
    assert!(run(&caching(&path), 0).0.unwrap_err().to_string().contains("another run"));
    let unnamed = with(caching(&path)).learn(&mut ClosureTeacher::new(alphabet(1), |_| Ok(true)), &Control::new());
    assert!(unnamed.unwrap_err().to_string().contains("a teacher with a name"));
}
