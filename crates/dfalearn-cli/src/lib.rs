//! The `dfalearn` command as a function, for the binary and the Python package to call.

mod alphabet;
mod commands;
mod incomplete;
mod model_input;
mod options;
mod sample_input;
mod summary;
mod teacher_input;
mod terminal;

use std::ffi::OsString;

use clap::Parser;

use commands::Command;
use options::Common;
use terminal::Status;

/// Learn deterministic finite automata from labelled words or from a teacher.
#[derive(Parser)]
#[command(name = "dfalearn", version, after_help = EXAMPLE, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

const EXAMPLE: &str = "Example:\n  dfalearn learn words.train -o model.json\n\n\
    Exit status: 0 done, 1 a difference was found or a claim failed, 2 bad input or usage, \
    3 the teacher failed, 130 interrupted.";

/// Runs a command line, whose first item is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let status = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli.command.run(&cli.common).unwrap_or_else(terminal::report_error),
        Err(usage) => {
            // There is nowhere left to report a failure to print.
            let _ = usage.print();
            if usage.use_stderr() { Status::BadInput } else { Status::Done }
        }
    };
    terminal::clear_progress();
    status as u8
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    #[test]
    fn every_help_has_an_example_of_its_command_that_parses() {
        let mut pending = vec![("dfalearn".to_owned(), Cli::command())];
        while let Some((path, command)) = pending.pop() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<&str> =
                help.lines().filter_map(|line| Some(&line[line.find(" dfalearn ")? + 1..])).collect();
            assert!(examples.iter().any(|example| example.starts_with(&path)), "no example of {path}");
            for example in examples {
                let words = shlex::split(example).unwrap().into_iter().take_while(|word| word != ">" && word != "|");
                Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
            }
            pending.extend(
                command.get_subcommands().map(|subcommand| (format!("{path} {subcommand}"), subcommand.clone())),
            );
        }
    }
}
