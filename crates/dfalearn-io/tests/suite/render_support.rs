//! Counts against a plain walk of each word, and the drawings that show them.

use dfalearn_core::automaton::Edge;
use dfalearn_core::sample::{AnySample, Conflicts, SampleBuilder};
use dfalearn_core::{Control, Dfa, Model, Sample, StateId, Word, generate, rng};
use dfalearn_io::{Input, ModelFormat, ModelReader, ModelWriter};
use rand::RngExt;
use regex::Regex;

use dfalearn_testing::{alphabet, assert_refused, random_word};

#[test]
fn counts_and_fractions_match_a_run_of_every_word() {
    let rng = &mut rng::seeded(1);
    for states in 1..20 {
        let dfa = generate::random_dfa_exact(&alphabet(3), states, rng).unwrap();
        // Short words repeat with both labels, and the model lacks the fourth symbol.
        let words: Vec<Word> = (0..200).map(|_| random_word(3 + states % 2, 7, rng)).collect();
        let mut builder = SampleBuilder::over(&alphabet(4)).with_conflicts(Conflicts::Majority).for_scoring(true);
        words.iter().for_each(|word| builder.push(word, rng.random()).unwrap());
        let counts = AnySample::Labelled(builder.build().unwrap()).counts(&dfa.clone().into());

        let trace_word = |word: &Word| -> Vec<Edge> {
            let known = (0..word.len()).take_while(|&index| word[index].index() < 3);
            known.map(|at| Edge { source: dfa.table().run(StateId::INITIAL, &word[..at]), symbol: word[at] }).collect()
        };
        for (edge, _) in dfa.table().edges() {
            assert_eq!(
                counts.on(edge) as usize,
                words.iter().flat_map(trace_word).filter(|&other| other == edge).count()
            );
        }
        let complete: Vec<&Word> = words.iter().filter(|word| trace_word(word).len() == word.len()).collect();
        for state in dfa.table().states() {
            let ending = complete.iter().filter(|word| dfa.table().run(StateId::INITIAL, word) == state);
            assert_eq!(counts.endings(state) as usize, ending.count());
        }
        for min_count in [1, 3, 10, 40] {
            let shown =
                complete.iter().filter(|word| trace_word(word).iter().all(|&edge| counts.on(edge) >= min_count));
            assert_eq!(counts.fraction_at_least(min_count), Some(shown.count() as f64 / 200.0));
        }
    }
}

fn build_counted_model() -> (Model, ModelWriter) {
    let model = Model::from(Dfa::from_regex("(xy)?ab(c|zzc)d|aq", None, &Control::new()).unwrap());
    let words = [("abcd", 90), ("xyabcd", 6), ("abzzcd", 3), ("aq", 1)].map(|(word, times)| vec![word; times]).concat();
    let counts = AnySample::Labelled(Sample::from_texts(words, []).unwrap()).counts(&model);
    (model, ModelWriter { counts: Some(counts.into()), ..ModelWriter::default() })
}

#[test]
fn min_support_hides_rare_transitions_and_the_main_path_is_straight() {
    let (model, writer) = build_counted_model();
    let draw_with_support = |support: &str| {
        let (format, min_support) = (Some(ModelFormat::Svg), support.parse().ok());
        ModelWriter { format, min_support, ..writer.clone() }.text(&model).unwrap()
    };
    let (complete, filtered) = (draw_with_support(""), draw_with_support("5%"));
    assert!(complete.contains(">z<") && complete.contains("all of 100 cases"));
    assert!(filtered.contains(">x<") && !filtered.contains(">z<") && filtered.contains("96.0% of 100 cases"));
    assert_eq!(filtered, draw_with_support("5"));
    let frequent = Regex::new(r#"y="([\d.]+)"><tspan[^>]*>×9\d<"#).unwrap();
    let heights: Vec<&str> = frequent.captures_iter(&complete).map(|found| found.get(1).unwrap().as_str()).collect();
    assert_eq!(heights, [heights[0]; 4]);
    let without_counts =
        ModelWriter { format: Some(ModelFormat::Svg), min_support: "2".parse().ok(), ..ModelWriter::default() };
    assert_refused(without_counts.text(&model), "needs counts");
}

#[test]
fn a_model_file_keeps_its_counts_unless_its_states_are_renumbered() {
    let (model, writer) = build_counted_model();
    let text = writer.text(&model).unwrap();
    let read_model = |text: &str| ModelReader::default().parse_any(Input::new("m", text.as_bytes()), &Control::new());
    assert_eq!(read_model(&text).unwrap().counts, writer.counts);
    assert_eq!(read_model(&text.replace(r#""initial": 0"#, r#""initial": 1"#)).unwrap().counts, None);
    assert_refused(read_model(&text.replace(r#""endings": ["#, r#""endings": [1,"#)), "an entry for each state");
    assert_refused(writer.text(&generate::counter(2).unwrap().into()), "another model");
}
