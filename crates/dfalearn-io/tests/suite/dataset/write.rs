//! Writing words and reading them back.

use super::helpers::{format_traces, format_words};
use dfalearn_core::rng::seeded;
use dfalearn_core::sample::{AnySample, OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Alphabet, Control, ModelKind, Sample, Split};
use dfalearn_io::{Quotes, SampleOptions, read_any_sample, read_sample, read_samples, write_sample, write_traces};
use dfalearn_testing::random_word;
use rand::RngExt;

#[test]
fn samples_round_trip_or_are_rejected() {
    let directory = tempfile::tempdir().unwrap();
    let rng = &mut seeded(1);
    let all = ["train", "stamina", "csv", "TSV", "jsonl", "csv.gz", "txt.gz"];
    let special = Alphabet::from_characters("a0 ,;|\t\"\\\r\n'é=").unwrap().with_split(Split::Characters);
    let alphabets: [(Alphabet, &[&str]); 5] = [
        (Alphabet::from_characters("01").unwrap(), &all),
        (Alphabet::from_characters("+-?,\"{").unwrap(), &all),
        (Alphabet::new(["1", "01", "ACK(V,V,0)", "\"x\"", "<C-v>", "label"]).unwrap(), &all),
        (special, &["csv", "TSV", "jsonl", "csv.gz"]),
        (Alphabet::new(["Send fine", "Pay"]).unwrap(), &["jsonl"]),
    ];
    for (alphabet, supported) in alphabets {
        for round in 0..12 {
            let parity = rng.random_range(0..2);
            let words = (0..=round).map(|_| random_word(alphabet.len(), round % 6, rng));
            let sample =
                Sample::from_words(&alphabet, words.map(|word| (word.clone(), word.len() % 2 == parity))).unwrap();
            for extension in all {
                let path = directory.path().join(format!("words.{extension}"));
                assert_eq!(write_sample(&path, &sample).is_ok(), supported.contains(&extension), "{extension}");
                if supported.contains(&extension) {
                    let options = SampleOptions {
                        quotes: ["csv", "TSV", "csv.gz"].contains(&extension).then_some(Quotes::Multiline),
                        ..SampleOptions::default()
                    };
                    let restored = read_sample(&path, &options, &Control::new()).unwrap();
                    assert_eq!(format_words(&restored), format_words(&sample), "{extension}");
                }
            }
        }
    }
}

#[test]
fn traces_round_trip() {
    let (directory, rng) = (tempfile::tempdir().unwrap(), &mut seeded(1));
    let names = ["a", "1", "\"x\" y", "\n", "é", ""];
    for (round, kind) in (0..40).zip([ModelKind::Mealy, ModelKind::Moore].into_iter().cycle()) {
        let mut builder = OutputSampleBuilder::new(kind, SampleBuilder::new());
        for _ in 0..=round {
            let word: Vec<usize> = (0..rng.random_range(0..4)).map(|_| rng.random_range(0..1 + round % 5)).collect();
            let ends = if kind == ModelKind::Mealy { 1 } else { word.len() }..=word.len();
            let outputs = ends.map(|end| names[word[..end].iter().sum::<usize>() % (2 + round % 5)]);
            builder.push_names(word.iter().map(|&at| names[at]), outputs).unwrap();
        }
        let (sample, path) = (builder.build().unwrap(), directory.path().join("traces.jsonl.gz"));
        write_traces(&path, &sample).unwrap();
        assert!(write_traces(&directory.path().join("traces.csv"), &sample).is_err());
        let restored =
            read_any_sample(&[(&path, None)], Some(kind), &SampleOptions::default(), &Control::new()).unwrap();
        assert_eq!(format_traces(&restored), format_traces(&AnySample::Outputs(sample)));
    }
}

#[test]
fn words_that_resemble_clutter_round_trip() {
    let directory = tempfile::tempdir().unwrap();
    for last in ["Total", "1E+11", " ", "a b ", "\u{a0}a", "# a", "```", "\t", "\u{feff}a", "=\"a\""] {
        for name in ["a.csv", "a.tsv"] {
            let (path, sample) = (directory.path().join(name), Sample::from_texts([""], [last]).unwrap());
            write_sample(&path, &sample).unwrap();
            let restored = read_samples(&[(&path, None)], &SampleOptions::default(), &Control::new()).unwrap();
            assert_eq!(format_words(&restored), format_words(&sample));
        }
    }
}
