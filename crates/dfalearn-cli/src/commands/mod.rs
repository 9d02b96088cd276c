//! One file for each command.

mod check;
mod classify;
mod completions;
mod convert;
mod diff;
mod draft;
mod events;
mod generate;
mod learn;
mod obdd;
mod pac;
mod profile;
mod query;
mod reproduce;
mod sample;
mod score;

use clap::Subcommand;
use dfalearn::Result;

use crate::Status;
use crate::options::{Common, reject_options};

#[derive(Subcommand)]
pub enum Command {
    Learn(learn::Learn),
    Query(Box<query::Query>),
    Check(Box<check::Check>),
    Draft(draft::DraftCommand),
    Obdd(obdd::Obdd),
    Classify(classify::Classify),
    Score(score::Score),
    Profile(profile::Profile),
    Validate(profile::Validate),
    Diff(diff::Diff),
    Events(events::Events),
    Convert(convert::Convert),
    Sample(sample::Sample),
    Generate(generate::Generate),
    Pac(pac::Pac),
    Reproduce(reproduce::Reproduce),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(&self, common: &Common) -> Result<Status> {
        use Command::{Classify, Completions, Convert, Diff, Obdd, Profile, Score, Validate};
        if matches!(
            self,
            Classify(_) | Completions(_) | Convert(_) | Diff(_) | Obdd(_) | Profile(_) | Score(_) | Validate(_)
        ) {
            reject_options([("seed", common.seed != 0)], "this command, which makes no random choice")?;
        }
        reject_options([("json", common.json && matches!(self, Completions(_)))], "a shell script")?;
        match self {
            Command::Learn(command) => command.run(common),
            Command::Query(command) => command.run(common),
            Command::Check(command) => command.run(common),
            Command::Draft(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Obdd(command) => command.run(common),
            Command::Classify(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Score(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Profile(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Validate(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Diff(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Events(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Convert(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Sample(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Generate(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
            Command::Pac(command) => command.run(common),
            Command::Completions(command) => command.run(),
            Command::Reproduce(command) => common.run_with_exit_on_stop(|control| command.run(common, control)),
        }
    }
}
