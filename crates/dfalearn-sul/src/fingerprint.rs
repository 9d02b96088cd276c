//! Hashes of teachers and hypotheses, which cache files store.

use dfalearn_core::automaton::Acceptor;

/// The 64-bit FNV-1a hash. Files hold it, so it must never change.
pub fn fingerprint(bytes: impl IntoIterator<Item = u8>) -> String {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, mix))
}

/// The fingerprint of the transitions and the accepting states of `automaton`.
pub fn fingerprint_of(automaton: Acceptor<'_>) -> String {
    let targets = automaton.table.edges().flat_map(|(_, target)| (target.index() as u32).to_le_bytes());
    fingerprint(targets.chain(automaton.outputs.iter().map(|&accepts| u8::from(accepts))))
}
