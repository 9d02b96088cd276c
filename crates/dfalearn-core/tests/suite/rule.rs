//! Safety rules: a rule holds only if it could have been violated and every run was examined.

use std::assert_matches;

use dfalearn_core::automaton::{Rule, RuleError};
use dfalearn_core::{Alphabet, Control, Dfa, Mealy, Model, Result, StateId, Symbol};

/// An order that is paid and then shipped, unless it is cancelled first.
fn build_shop() -> Model {
    let inputs = Alphabet::new(["PAY", "SHIP", "CANCEL"]).unwrap();
    let outputs = Alphabet::new(["paid", "shipped", "cancelled", "409", "ERROR not found"]).unwrap();
    let rows = [[(1, 0), (0, 3), (2, 2)], [(1, 3), (2, 1), (2, 2)], [(2, 0), (2, 3), (2, 4)]];
    Mealy::from_steps(inputs, outputs, 3, |state, input| rows[state][input]).unwrap().into()
}

fn find_witness(model: &Model, never: &str, before: Option<&str>) -> Result<Option<String>> {
    let rule = Rule { never: never.to_owned(), before: before.map(str::to_owned) };
    Ok(rule.witness(model, &Control::new())?.map(|word| model.alphabet().decode(&word).join(" ")))
}

fn get_error(model: &Model, never: &str, before: Option<&str>) -> RuleError {
    find_witness(model, never, before).expect_err(never).downcast_ref::<RuleError>().unwrap().clone()
}

#[test]
fn a_misspelt_name_is_reported_in_any_branch() {
    for (never, misspelt, expected) in [
        ("CANCEL/cancelled (PAY/payd|SHIP/shipped)", "payd", "paid"),
        ("CANCEL/cancelled .*SHIP/(shiped|409)", "shiped", "shipped"),
        ("SHIP/shipped (CANCEL/canceled )?SHIP/shipped", "canceled", "cancelled"),
        ("(PAY|SHPI)/paid", "SHPI", "SHIP"),
        ("payd.*shipped", "payd", "paid"),
        ("PAY/Paid", "Paid", "paid"),
        ("PAY/4090", "4090", "409"),
        ("CANCEL/ERROR", "ERROR", "ERROR_not_found"),
    ] {
        let error = get_error(&build_shop(), never, None);
        assert_matches!(error, RuleError::MisspeltName { name, nearest, .. } if name == misspelt && nearest == expected);
    }
    assert_matches!(get_error(&build_shop(), "SHIP/shipped", Some("PAY/payd")), RuleError::MisspeltName { .. });
}

#[test]
fn a_branch_that_cannot_match_is_reported() {
    for never in ["REFUND/paid", "(REFUND|SHIP)/paid", "shipped (REFUND/paid )*SHIP/shipped", "SHIP/paid|PAY paid"] {
        assert_matches!(get_error(&build_shop(), never, None), RuleError::UnmatchableRun { .. });
    }
    let dfa = Dfa::from_regex("(ab)*", None, &Control::new()).unwrap().into();
    assert_matches!(get_error(&dfa, "aa|bc", None), RuleError::UnmatchableWord { branch: Some(_), .. });
}

#[test]
fn an_output_that_the_model_never_gives_satisfies_the_rule() {
    for never in [r"\S+/500", r"\S+/5\d\d", "PAY/404", "CRASHED", "PAY/(CRASHED|TIMEOUT)", "PAY/(?<unseen>unpaid)"] {
        assert_eq!(find_witness(&build_shop(), never, None).unwrap(), None, "{never}");
    }
    let rule = Rule { never: "500|PAY/paid".to_owned(), before: None };
    assert_eq!(rule.find_unseen_outputs(&build_shop()).unwrap(), ["500"]);
    assert_eq!(find_witness(&build_shop(), "500|(?i)cancell?ed .*paid", None).unwrap().unwrap(), "CANCEL PAY");
}

#[test]
fn a_vacuous_rule_is_an_error() {
    for before in ["", "PAY/paid|", "(PAY/paid)*", r"\S+", ".+", "SHIP", "SHIP/shipped", "PAY|SHIP|CANCEL"] {
        assert_matches!(get_error(&build_shop(), "SHIP/shipped", Some(before)), RuleError::Vacuous { .. }, "{before}");
    }
    assert_eq!(find_witness(&build_shop(), "SHIP/shipped", Some("PAY/paid")).unwrap(), None);
    let empty = Dfa::from_fn(Alphabet::new(["a"]).unwrap(), 1, |_, _| 0, |_| false).unwrap().into();
    assert_matches!(get_error(&empty, "a", None), RuleError::EmptyLanguage);
}

#[test]
fn an_unknown_transition_is_an_error_only_where_the_rule_applies() {
    let (inputs, outputs) = (Alphabet::new(["coin", "push"]).unwrap(), Alphabet::new(["thanks", "locked"]).unwrap());
    let targets = [Some(StateId::new(1)), Some(StateId::INITIAL), None, None];
    let known = vec![Some(Symbol::new(0)), Some(Symbol::new(1)), None, None];
    let model = Mealy::partial(inputs, outputs, 2, &targets, known).unwrap().into();
    let error = get_error(&model, "push/open", None);
    assert_matches!(error, RuleError::UnknownTransition { inputs } if inputs.contains("coin coin"));
    assert_eq!(find_witness(&model, "push/open", Some("coin")).unwrap(), None);
    assert_eq!(find_witness(&model, "locked coin", None).unwrap().unwrap(), "push coin");
}
