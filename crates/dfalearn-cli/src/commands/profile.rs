use std::path::{Path, PathBuf};

use clap::Args;
use dfalearn::format::Input;
use dfalearn::{Control, Error, Result, profile};
use serde_json::json;

use crate::options::{Common, Outputs, save_each};
use crate::{Status, terminal};

/// Learn the format and the missing values of every column of a table
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn profile today.csv -o profile.json")]
pub struct Profile {
    /// A CSV or TSV file with a header, or - for standard input
    table: PathBuf,
    #[command(flatten)]
    outputs: Outputs,
}

impl Profile {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        self.outputs.check(&[&self.table])?;
        let profile = profile::Profile::learn(Input::open(&self.table, control)?, control)?;
        save_each(&self.outputs.paths, |path| profile.save(path))?;
        self.outputs.print_summary(common.format_result(profile.to_json(), profile.to_string()))?;
        Ok(Status::Done)
    }
}

/// List the cells of a table that violate a profile, and exit with 1 if there are any
#[derive(Args)]
#[command(after_help = "Example:\n  dfalearn validate profile.json tomorrow.csv")]
pub struct Validate {
    /// A file that `profile` saved
    profile: PathBuf,
    /// A CSV or TSV file with a header, or - for standard input
    table: PathBuf,
    /// List at most this many cells. All are counted
    #[arg(long, value_name = "COUNT", default_value_t = 1000)]
    top: usize,
}

impl Validate {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        if self.profile == Path::new("-") && self.table == self.profile {
            return Err(Error::input("the profile and the table cannot both come from standard input"));
        }
        let profile = profile::Profile::load(&self.profile, control)?;
        let (mut violations, mut violation_count) = (Vec::new(), 0u64);
        let row_count = profile.validate(Input::open(&self.table, control)?, control, &mut |violation| {
            violation_count += 1;
            violations.extend((violations.len() < self.top).then_some(violation));
            Ok(())
        })?;
        let lines = String::from_iter(violations.iter().map(|violation| format!("{violation}\n")));
        let listed = if violation_count > violations.len() as u64 {
            format!(" ({} listed)", violations.len())
        } else {
            String::new()
        };
        let text = format!("{lines}Rows: {row_count}. Invalid cells: {violation_count}{listed}.");
        let object = json!({"row_count": row_count, "violation_count": violation_count, "violations": violations});
        match terminal::print(common.format_result(object, text)) {
            Err(error) if !error.is_closed_pipe() => Err(error),
            _ => Ok(if violation_count == 0 { Status::Done } else { Status::Negative }),
        }
    }
}
