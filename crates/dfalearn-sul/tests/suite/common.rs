//! Targets and assertions that several test modules use.

use std::time::Duration;

use dfalearn_core::{Alphabet, Control, Error, Mealy, Result};
use dfalearn_sul::{Server, System, Teacher};

pub const TIMEOUT: Duration = Duration::from_secs(30);

/// A turnstile that opens after two coins.
pub fn create_turnstile() -> Mealy {
    let (inputs, outputs) = (Alphabet::new(["coin", "push"]), Alphabet::new(["thanks", "locked", "open"]));
    let step = |coins: usize, input: usize| [(2.min(coins + 1), 0), (0, 1 + usize::from(coins == 2))][input];
    Mealy::from_steps(inputs.unwrap(), outputs.unwrap(), 3, step).unwrap()
}

#[track_caller]
pub fn assert_teacher_fails<T>(result: Result<T>, expected: &str) {
    let error = result.err().expect("it fails");
    assert!(matches!(error, Error::Teacher { .. }) && error.to_string().contains(expected), "{error}");
}

pub fn start_server(file: &str) -> Result<Server> {
    Server::start(&file.parse()?, TIMEOUT, &Control::new())
}

/// Resets `server`, sends the space-separated `inputs`, and returns the outputs likewise.
pub fn run_inputs(server: &mut Server, inputs: &str) -> Result<String> {
    let word = server.alphabet().parse(inputs)?;
    server.reset()?;
    Ok(word.iter().map(|&input| server.step(input).map(str::to_owned)).collect::<Result<Vec<_>>>()?.join(" "))
}
