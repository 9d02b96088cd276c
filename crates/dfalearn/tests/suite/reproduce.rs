//! `reproduce` must fail when a learner is broken. The command's tests run it whole.

use dfalearn::teacher::Hypothesis;
use dfalearn::theory::{ActiveLearner, Claim, PassiveLearner, Reproduce};
use dfalearn::{Control, Dfa, Error};

/// What is claimed in each finding that fails.
fn find_failed_claims(options: &Reproduce, claim: Claim) -> Vec<String> {
    let results = options.run(&[claim], &Control::new()).unwrap();
    assert!(!results.holds(), "{claim}");
    results.findings.into_iter().filter(|finding| !finding.holds).map(|finding| finding.claimed).collect()
}

#[test]
fn a_learner_that_stops_early_fails_the_first_papers_claims() {
    let active: ActiveLearner = |_, _, teacher, _| Dfa::from_fn(teacher.alphabet().clone(), 1, |_, _| 0, |_| false);
    for claim in [Claim::Theorem3_3, Claim::Theorem4_3, Claim::Lemma4_4, Claim::Examples] {
        assert!(!find_failed_claims(&Reproduce { active, ..Reproduce::default() }, claim).is_empty());
    }
}

#[test]
fn a_learner_that_is_correct_but_inefficient_fails_the_bound_alone() {
    let active: ActiveLearner = |method, length, teacher, control| {
        let model = (Reproduce::default().active)(method, length, teacher, control)?;
        teacher.counterexample(&Hypothesis::of(&model.complement()))?;
        Ok(model)
    };
    let failed = find_failed_claims(&Reproduce { active, ..Reproduce::default() }, Claim::Theorem4_3);
    assert!(failed.len() == 1 && failed[0].starts_with("by halving"), "{failed:?}");
}

#[test]
fn an_rpni_that_merges_the_dead_state_fails_the_second_papers_claims() {
    let passive: PassiveLearner = |sample, control| {
        let model = (Reproduce::default().passive)(sample, control)?;
        let next = |q, a| Some(model.table().row(dfalearn::StateId::new(q))[a]).filter(|&to| !model.is_dead(to));
        let get_total_target = |q, a| next(q, a).map_or(0, |to| to.index());
        Dfa::from_fn(model.alphabet().clone(), model.state_count(), get_total_target, |q| model.accepting()[q])
    };
    for claim in [Claim::Lemma1, Claim::Theorem1, Claim::Examples] {
        let failed = find_failed_claims(&Reproduce { passive, ..Reproduce::default() }, claim);
        assert!(failed.iter().all(|claimed| claimed.starts_with("RPNI")), "{failed:?}");
    }
}

#[test]
fn a_learners_error_fails_its_claim_but_an_interruption_fails_none() {
    let broken = Reproduce { passive: |_, _| Err(Error::input("broken")), ..Reproduce::default() };
    assert_eq!(find_failed_claims(&broken, Claim::Lemma2), ["the experiment runs to its end"]);
    let cancelled = Control::new();
    cancelled.cancel();
    assert!(matches!(Reproduce::default().run(&[], &cancelled), Err(Error::Stopped(_))));
}
