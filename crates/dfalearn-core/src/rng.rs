//! Seeded random numbers that are the same on every machine.

use rand::SeedableRng;

/// The generator behind everything random here.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The generator for a seed.
pub fn seeded(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

/// One of a seed's independent generators, so that parallel trials do not depend on their order.
pub fn stream(seed: u64, index: u64) -> Rng {
    let mut rng = seeded(seed);
    rng.set_stream(index);
    rng
}
