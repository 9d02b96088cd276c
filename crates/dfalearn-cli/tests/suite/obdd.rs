//! `dfalearn obdd`.

use crate::common::Scratch;

fn with_adder() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("adder.aag", include_str!("../../../../examples/adder.aag"));
    scratch
}

#[test]
fn the_saved_model_adds() {
    let scratch = with_adder();
    let bit = |row: u32, index: u32| row >> index & 1;
    scratch.write("rows.txt", String::from_iter((0..16).map(|row| format!("{row:04b}\n"))));
    for output in 0..3 {
        scratch.ok(&format!("obdd adder.aag --output-index {output} --order a1,a0,b1,b0 -o bit.json"));
        let sums = String::from_iter((0..16).map(|row| format!("{}\n", bit(row / 4 + row % 4, output))));
        assert_eq!(scratch.ok("classify bit.json rows.txt"), sums);
    }
}

#[test]
fn sizes_models_and_files() {
    let scratch = with_adder();
    let report = scratch.json("obdd adder.aag --output-index 2 -o c.dot -o c.obdd.dot -o c.blif -o c.json");
    assert_eq!((&report["states"], &report["obdd_nodes"], &report["models"]), (&10.into(), &7.into(), &"6".into()));
    assert_eq!(scratch.read("c.obdd.dot").matches("label=").count(), 7);
    assert_eq!(scratch.read("c.blif").matches("01- 1").count(), 5);
    assert!(scratch.ok("diff c.dot c.json").to_lowercase().contains("equivalent"));
    let piped = scratch.run_with_input("obdd - --output-index 2", scratch.read("adder.aag"));
    assert!(piped.stdout.contains("OBDD nodes: 7\nModels: 6"), "{piped:?}");
}

#[test]
fn an_order_is_given_by_name_or_number() {
    let scratch = with_adder();
    for order in ["reverse", "b1,a1,b0,a0", "3,2,1,0", "'4, 3, 2, 1'"] {
        assert_eq!(
            scratch.json(&format!("obdd adder.aag --order {order}"))["order"],
            serde_json::json!(["b1", "a1", "b0", "a0"])
        );
    }
    for (order, reason) in
        [("a0,b0", "lacks \"a1\""), ("0,1,2,2", "twice"), ("0,1,2,4", "out of range"), ("a0,c", "\"c\"")]
    {
        scratch.fails(&format!("obdd adder.aag --order {order}"), 2, &[reason]);
    }
}

#[test]
fn an_error_saves_nothing() {
    let scratch = with_adder();
    scratch.fails("obdd adder.aag --output-index 2 --max-states 9 -o c.blif", 2, &["limit of 9 states", "--order"]);
    scratch.fails("obdd adder.aag --output-index 3 -o c.blif", 2, &["0 to 2"]);
    scratch.fails("obdd adder.aag -o c.blif -o c.xyz", 2, &["blif"]);
    assert!(!scratch.path("c.blif").exists());
}

#[test]
fn a_truth_table_from_a_spreadsheet_needs_two_lines() {
    let scratch = Scratch::new();
    let rows = "0,0,0,0\n0,1,1,0\n1,1,0,1\n";
    scratch.write("half.csv", format!("a,b,sum,carry\n{rows}"));
    scratch.fails("obdd half.csv", 2, &[".i INPUTS"]);
    scratch.write("half.csv", format!(".i 2,,,\n.o 2,,,\n.ob sum carry,,,\n.type fr,,,\n{rows}"));
    let summary = scratch.ok("obdd half.csv --output-index carry");
    assert!(summary.contains("consistent (fits every row of the table)") && summary.contains("carry (index 1 of 2)"));
    scratch.fails("obdd half.csv --output-index borrow", 2, &["sum, carry"]);
}

#[test]
fn all_outputs_in_one_run() {
    let scratch = with_adder();
    let report = scratch.json("obdd adder.aag --all-outputs --backend bdd -o all.blif -o all.obdd.dot");
    for (index, diagram) in report["diagrams"].as_array().unwrap().iter().enumerate() {
        let single_output = scratch.json(&format!("obdd adder.aag --output-index {index} --backend sat"));
        for key in ["output", "states", "obdd_nodes", "models", "counterexamples", "equivalence_queries"] {
            assert_eq!(diagram[key], single_output[key], "{key}");
        }
        assert_eq!((&diagram["backend"], &single_output["backend"]), (&"bdd".into(), &"sat".into()));
        assert_eq!(report["order"], single_output["order"]);
    }
    assert_eq!(report["diagrams"][2]["output"], "carry");
    // The outputs have 3, 6 and 5 inner nodes. The carry's test of b1 is also the middle bit's.
    assert_eq!(scratch.read("all.blif").matches("01- 1").count(), 13);
    assert_eq!(scratch.read("all.obdd.dot").matches("plaintext").count(), 3);
    scratch.fails("obdd adder.aag --all-outputs -o all.json", 2, &["holds one function", ".blif"]);
    scratch.fails("obdd adder.aag --all-outputs --output-index 1", 2, &["--all-outputs"]);
}
