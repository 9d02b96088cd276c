//! Learners on targets that are too deep for recursion.

use dfalearn_active::*;
use dfalearn_core::*;
use dfalearn_sul::*;
use dfalearn_testing::alphabet;

#[test]
fn only_a_teacher_that_may_never_be_satisfied_has_limits_by_default() {
    let large = generate::divisible(10_007).unwrap();
    assert_eq!(Learner::default().learn(&mut AutomatonTeacher::new(&large), &Control::new()).unwrap().model, large);

    let deep = generate::counter(110).unwrap();
    let learner = Learner { algorithm: Algorithm::Ttt, ..Learner::default() };
    assert_eq!(
        learner
            .learn(&mut crate::driver_words::RandomCounterexampleTeacher::new(&deep, 0), &Control::new())
            .unwrap()
            .model,
        deep
    );
    let tested = |max_states, examples| {
        let mut learner = crate::driver_words::from_examples(examples, 0);
        (learner.max_states, learner.membership.extra_states) = (max_states, Some(150));
        let mut squares = ClosureTeacher::new(alphabet(1), |word| Ok(word.len().isqrt().pow(2) == word.len()));
        learner.learn(&mut squares, &Control::new()).unwrap().report.guarantee
    };
    assert_eq!(tested(None, &["0000"]), Guarantee::Incomplete(Stop::StateLimit(105)));
    assert_eq!(tested(Some(120), &["0000"]), Guarantee::Incomplete(Stop::StateLimit(120)));
}
