use dfalearn_logs::{CaseKey, CaseKeyCandidate, Header, rank_case_keys};

const STEPS: [&str; 4] = ["Created", "Charged", "Packed", "Shipped"];

/// Ranks the keys of a log of 60 orders, three of which run at a time, with the messages from `format_message`.
fn rank_keys(format_message: impl Fn(usize, &str, usize) -> String) -> Vec<CaseKeyCandidate> {
    let format_line = |index: usize| {
        let message = format_message(index / 12 * 3 + index % 3, STEPS[index / 3 % 4], index);
        format!("2024-03-15 13:{:02}:{:02} INFO {message}", index / 60, index % 60)
    };
    let lines = Vec::from_iter((0..240).map(format_line));
    let lines = Vec::from_iter(lines.iter().map(String::as_str));
    rank_case_keys(&lines, &Header::infer(&lines))
}

#[test]
fn finds_the_key_among_other_variables() {
    let formats: [fn(usize) -> String; 4] = [
        |order| format!("order {order}"),
        |order| format!("ord_{order}"),
        |order| format!("id=\"x{order}\""),
        |order| format!("{order:08x}-0000-4000-8000-00000000abcd"),
    ];
    for format_key in formats {
        let candidates = rank_keys(|order, step, index| {
            format!("[{}] {step} {} in {} ms on shard {}", index % 5, format_key(order), index * 7 % 31, order % 2)
        });
        assert!(candidates[0].is_evident && candidates[0].case_count == 60, "{candidates:?}");
    }
}

#[test]
fn a_worker_or_a_unique_value_is_not_evident() {
    let candidates = rank_keys(|order, step, index| format!("{step} item {index} on worker {}", order % 3));
    assert!(!candidates.is_empty() && candidates.iter().all(|candidate| !candidate.is_evident), "{candidates:?}");
}

#[test]
fn a_key_whose_values_share_no_sequence_is_not_evident() {
    // Each host repeats two messages of its own, so its events are predictable only from its own lines.
    let candidates = rank_keys(|_, _, index| {
        let host = index / 30;
        format!("{} {} on host {host}", STEPS[host % 4], ["disk", "fan", "link", "lamp"][host / 4 * 2 + index % 2])
    });
    assert!(
        candidates[0].case_count == 8 && candidates[0].gain_bits > 400.0 && !candidates[0].is_evident,
        "{candidates:?}"
    );
}

#[test]
fn extracts_the_first_group_that_matches() {
    let mut key = CaseKey::new("id=([0-9]+)|job ([a-z]*)").unwrap();
    assert_eq!(
        ["id=7", "job ab", "job 1", "none"].map(|line| key.extract_case(line)),
        [Some("7"), Some("ab"), None, None]
    );
    assert_eq!(CaseKey::new("j[0-9]").unwrap().extract_case("a j4"), Some("j4"));
}
