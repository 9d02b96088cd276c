//! Measures the annealing kernel's vector form beside its scalar form: `cargo bench -p dfalearn-rules`.

use std::hint::black_box;
use std::time::Instant;

use dfalearn_core::rng;
use dfalearn_rules::kernel::{Batches, Column, Lanes, MAX_STATES};
use rand::RngExt;

const WORD_COUNT: usize = 256;
const WORD_LENGTH: usize = 25;

/// Returns the nanoseconds for each symbol in the fastest of 200 timings of 10 runs.
fn measure_kernel(run: impl Fn(&mut Vec<Lanes>)) -> f64 {
    let mut states = Vec::new();
    let time_runs = |_| {
        let start = Instant::now();
        (0..10).for_each(|_| run(black_box(&mut states)));
        start.elapsed()
    };
    let fastest = (0..200).map(time_runs).min().unwrap_or_default();
    fastest.as_secs_f64() * 1e9 / (10 * WORD_COUNT * WORD_LENGTH) as f64
}

fn main() {
    let rng = &mut rng::seeded(1);
    println!("| Classes | Scalar, ns a symbol | Vector, ns a symbol | Ratio |\n|---|---|---|---|");
    for class_count in [2, 4, 8, 12] {
        let words: Vec<[u8; WORD_LENGTH]> =
            (0..WORD_COUNT).map(|_| std::array::from_fn(|_| rng.random_range(0..class_count))).collect();
        let table: Vec<Column> =
            (0..class_count).map(|_| std::array::from_fn(|_| rng.random_range(0..MAX_STATES as u8))).collect();
        let batches = Batches::new(&Vec::from_iter(words.iter().map(|word| &word[..])));
        let scalar = measure_kernel(|states| batches.run_scalar(black_box(&table), states));
        let vector = measure_kernel(|states| batches.run_vector(black_box(&table), states));
        println!("| {class_count} | {scalar:.3} | {vector:.3} | {:.1} |", scalar / vector);
    }
}
