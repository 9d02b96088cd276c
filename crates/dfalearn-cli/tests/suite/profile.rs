//! `profile`, `validate` and the formats of columns.

use crate::common::Scratch;

fn generate_table(row_count: usize) -> String {
    let format_row = |index: usize| {
        let code =
            if index.is_multiple_of(8) { "N/A".to_owned() } else { format!("AB-{:04}", index * index * 7919 % 9973) };
        let country = ["US", "DE", "NA", "FR"][index % 4];
        format!("{code};{country};{}-{:02}\n", 1990 + index / 12, 1 + index % 12)
    };
    "code;country;month\n".to_owned() + &String::from_iter((0..row_count).map(format_row))
}

#[test]
fn profile_counts_missing_values_and_distrusts_a_drifting_column() {
    let scratch = Scratch::new();
    scratch.write("a.csv", generate_table(240));
    let profile = scratch.json("profile a.csv");
    let [code, country, month] = [0, 1, 2].map(|index| &profile["columns"][index]);
    assert_eq!((&code["expression"], &code["missing_count"]), (&"AB-[0-9]{4}".into(), &30.into()));
    assert_eq!(code["missing_values"], serde_json::json!(["N/A"]));
    assert_eq!([&code["trusted"], &country["trusted"], &month["trusted"]], [true, true, false]);
    assert_eq!(country["missing_count"], 0);
}

#[test]
fn validate_lists_invalid_cells() {
    let scratch = Scratch::new();
    scratch.write("a.csv", generate_table(240));
    scratch.ok("profile a.csv -o profile.json");
    assert!(scratch.ok("validate profile.json a.csv").contains("Rows: 240. Invalid cells: 0."));
    scratch.write("b.csv", "month,extra,country,code\n1999-01,x,NA,N/A\n1999-13,x,,AB-0001 \n");
    let outcome = scratch.run("validate profile.json b.csv");
    let expected = "Line 3, column \"month\": \"1999-13\" does not match the format\n\
        Line 3, column \"country\": \"\" is an unexpected missing value\n\
        Line 3, column \"code\": \"AB-0001 \" does not match the format\n\
        Rows: 2. Invalid cells: 3.\n";
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, expected));
    for (table, message) in [("code,country\nAB-0001,US\n", "no column \"month\""), ("", "empty")] {
        scratch.write("c.csv", table);
        let outcome = scratch.run("validate profile.json c.csv");
        assert!(outcome.status == 2 && outcome.stderr.contains(message), "{outcome:?}");
    }
    assert!(scratch.run("validate a.csv a.csv").stderr.contains("not a profile"));
}

#[test]
fn a_column_is_learned_without_missing_values_and_checked_verbatim() {
    let scratch = Scratch::new();
    scratch.write("a.csv", generate_table(240));
    let command = "learn a.csv --word-column code --label-column none -o model.json";
    assert!(scratch.ok(command).contains("Expression: AB-[0-9]{4}\n"));
    scratch.write("b.csv", "code\nAB-0042\nAB-0042 \n");
    assert_eq!(scratch.ok("classify model.json b.csv --word-column code"), "1\n0\n");
    assert_eq!(scratch.ok("convert model.json --dialect javascript"), "/^AB-[0-9]{4}$/u\n");
}

#[test]
fn a_title_and_trailing_delimiters_do_not_change_the_profile() {
    let (scratch, table) = (Scratch::new(), generate_table(24));
    scratch.write("clean.csv", &table);
    scratch.write("export.csv", format!("Monthly report;;;\n;;;\n{}", table.replace('\n', ";\n")));
    assert_eq!(scratch.json("profile export.csv"), scratch.json("profile clean.csv"));
}
