//! Which learner and guarantee each built-in teacher gets.

use dfalearn_active::Learner;
use dfalearn_core::{Control, Guarantee};
use dfalearn_sul::{AnyTeacher, MachineSystem, PredicateTeacher, TeacherOptions, TeacherSource};
use dfalearn_testing::{alphabet, assert_refused};

use crate::check::turnstile;

#[test]
fn a_known_machine_gives_counterexamples_unless_it_is_a_black_box() {
    let (source, control) = (TeacherSource::Model(turnstile(2).into()), Control::new());
    for (black_box, guarantee) in [(false, "equivalent"), (true, "tested")] {
        let mut teacher = TeacherOptions { black_box, ..Default::default() }.start(&source, None, &control).unwrap();
        let learned = Learner::default().learn_mealy(teacher.as_mut(), &control).unwrap();
        assert!(crate::driver_system::is_exact(&learned.model, &turnstile(2)));
        assert_eq!(learned.report.guarantee.name(), guarantee);
    }
}

#[test]
fn a_predicate_answers_every_kind_of_question_about_words() {
    let control = Control::new();
    let mut teacher = PredicateTeacher::new(alphabet(2), 6, &control, |word| Ok(word.len() % 3 == 0)).unwrap();
    assert!(teacher.membership().unwrap().accepts(&[]).unwrap() && teacher.equivalence().is_some());
    let learned = Learner::default().learn(&mut teacher, &control).unwrap();
    assert_eq!((learned.model.state_count(), learned.report.guarantee), (3, Guarantee::Bounded { length: 6 }));
    assert_eq!(learned.report.algorithm, "redirect-tree");
}

#[test]
fn a_system_has_no_words_of_one_length() {
    let mut system = MachineSystem::new(turnstile(1)).unwrap();
    assert_refused(Learner::default().query(&mut system, Some(3), &Control::new(), None), "length is for");
}
