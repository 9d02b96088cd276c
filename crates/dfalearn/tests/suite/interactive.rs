//! Questions that tell competing patterns apart.

use dfalearn::passive::{Algorithm, Learner};
use dfalearn::{Control, Dfa, Error, Sample};

const CODES: [&str; 5] = ["AB-104", "XK-237", "QD-910", "MM-446", "TZ-773"];

#[test]
fn answers_select_the_intended_pattern() {
    let (sample, control) = (Sample::from_texts(CODES, []).unwrap(), Control::new());
    for expression in ["[A-Z]{2}-[0-9]{3}", "[A-Z]{2}-[0-9]{3,4}", "[0-9A-Z]{2}-[0-9]{3}"] {
        let (expected, mut questions) = (regex::Regex::new(&format!("^{expression}$")).unwrap(), Vec::new());
        let ask = &mut |text: &str| {
            assert!(!CODES.contains(&text) && !questions.contains(&text.to_owned()), "{text} is asked again");
            questions.push(text.to_owned());
            Ok(Some(expected.is_match(text)))
        };
        let (learned, answered) = Learner::default().learn_interactively(None, &sample, &control, ask).unwrap();
        assert_eq!(learned.model.to_regex().unwrap(), expression, "{questions:?}");
        assert_eq!((learned.report.findings.deciding_word, answered.len()), (None, CODES.len() + questions.len()));
    }
}

#[test]
fn exact_search_asks_until_its_model_is_unique() {
    let (sample, control) = (Sample::from_texts(["", "aa", "b"], ["a"]).unwrap(), Control::new());
    let expected = Dfa::from_regex("(?:b|ab*a)*", None, &control).unwrap();
    let learner = Learner { algorithm: Algorithm::Exact, ..Learner::default() };
    let ask = &mut |text: &str| Ok(Some(expected.accepts_text(text)));
    let (learned, _) = learner.learn_interactively(None, &sample, &control, ask).unwrap();
    assert_eq!((learned.model.difference(&expected).unwrap(), learned.report.findings.unique), (None, Some(true)));
}

#[test]
fn the_callback_can_end_the_questions_or_fail() {
    let (sample, control, learner) = (Sample::from_texts(CODES, []).unwrap(), Control::new(), Learner::default());
    let (learned, answered) = learner.learn_interactively(None, &sample, &control, &mut |_| Ok(None)).unwrap();
    assert!(learned.report.findings.deciding_word.is_some() && answered == sample);
    let failed = learner.learn_interactively(None, &sample, &control, &mut |_| Err(Error::Callback("closed".into())));
    std::assert_matches!(failed, Err(Error::Callback(_)));
}
