//! Formulas of temporal logic, which are parsed and then checked on a small machine.
#![no_main]

use dfalearn::automaton::{Formula, Property, RunGraph};
use dfalearn::{Alphabet, Mealy};
use dfalearn_fuzz::{create_control, log_result};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (inputs, outputs) = (Alphabet::new(["a", "b"]).unwrap(), Alphabet::new(["x", "y"]).unwrap());
    let model = Mealy::from_steps(inputs, outputs, 3, |state, input| ((state + input) % 3, state % 2)).unwrap().into();
    let check = |formula: Formula| formula.find_violation(&RunGraph::new(&model)?, &create_control());
    log_result(text.parse().and_then(check));
});
