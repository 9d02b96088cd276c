//! Creating teachers from options, and what each refuses.

use dfalearn_core::{Alphabet, Control, Moore, StateId, Symbol};
use dfalearn_sul::{AcceptsTeacher, MachineSystem, TeacherOptions, TeacherSource, WordAs};
use dfalearn_testing::{alphabet, assert_refused};

use crate::common::{TIMEOUT, create_turnstile};

#[test]
fn a_machine_with_an_unknown_transition_is_refused() {
    let targets = [Some(StateId::INITIAL), None];
    let machine = Moore::partial(alphabet(2), alphabet(1), 1, &targets, vec![Some(Symbol::new(0))]).unwrap();
    assert_refused(MachineSystem::new(machine), "its output on \"1\" is unknown");
}

#[test]
fn an_option_that_does_not_apply_is_an_error() {
    let (regex, accepts) = (TeacherSource::Regex("a".to_owned()), TeacherSource::Accepts("true".to_owned()));
    for (options, source, expected) in [
        (
            TeacherOptions { query_timeout: Some(TIMEOUT), ..Default::default() },
            &regex,
            "query_timeout is for a program",
        ),
        (TeacherOptions { black_box: true, ..Default::default() }, &accepts, "black_box is for a model"),
        (TeacherOptions { reject_status: vec![0], ..Default::default() }, &accepts, "cannot include 0"),
    ] {
        assert_refused(options.start(source, None, &Control::new()), expected);
    }
}

#[test]
fn a_callback_is_checked_over_the_alphabet_of_the_model() {
    let model = create_turnstile().into();
    let get_alphabet = |options: TeacherOptions| options.for_model(&model, None).alphabet_for_callback(None);
    assert_eq!(get_alphabet(TeacherOptions::default()).unwrap().names(), ["coin", "push"]);
    assert_eq!(
        get_alphabet(TeacherOptions { alphabet: Some(alphabet(3)), ..Default::default() }).unwrap(),
        alphabet(3)
    );
    assert_refused(get_alphabet(TeacherOptions { keep_going: true, ..Default::default() }), "keep_going");
}

#[test]
fn a_word_with_nul_is_no_argument() {
    let teacher = AcceptsTeacher::new("true", Alphabet::new(["\0"]).unwrap(), TIMEOUT, &Control::new()).unwrap();
    assert_refused(teacher.with_word_as(WordAs::Argument), "has NUL");
}

#[cfg(unix)]
#[test]
fn a_command_answers_for_one_word() {
    use dfalearn_sul::MembershipTeacher;

    let mut teacher = AcceptsTeacher::new("grep -q 11", alphabet(2), TIMEOUT, &Control::new()).unwrap();
    let answers = ["0110", "0101"].map(|text| teacher.accepts(&alphabet(2).parse(text).unwrap()).unwrap());
    assert_eq!(answers, [true, false]);
}
