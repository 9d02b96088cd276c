//! PLA, DIMACS and AIGER, and learning from what loads. The first byte selects the extension.
#![no_main]

use dfalearn::circuit::parse_circuit;
use dfalearn::obdd::Learner;
use dfalearn_fuzz::{check_read_result, create_control, create_input};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[extension, ref bytes @ ..] = data else { return };
    let Some(circuit) = check_read_result(parse_circuit(create_input(bytes, &["txt", "pla", "cnf", "aig"], extension)))
    else {
        return;
    };
    if circuit.inputs().len() <= 8 {
        let _ = Learner::default().learn(&circuit, &create_control());
    }
});
