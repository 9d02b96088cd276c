use std::path::PathBuf;

use clap::Args;
use dfalearn::theory::{self, Claim, Finding};
use dfalearn::{Control, Error, Result};
use serde_json::json;

use crate::options::Common;
use crate::{Status, terminal};

/// Run the claims of both papers, and print claimed beside measured; exit 1 if one fails
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn reproduce -o results\n  dfalearn reproduce theorem-3.3 lemma-1")]
pub struct Reproduce {
    #[arg(value_name = "CLAIM", value_parser = parse_claim, help = format!("{} [default: all]", Claim::NAMES.join(", ")))]
    claims: Vec<Claim>,
    /// Save tables (CSV) and plots (SVG) in this directory, which is created if it is missing
    #[arg(short = 'o', long = "output", value_name = "DIR")]
    directory: Option<PathBuf>,
}

/// Also takes a claim as it is printed: "Theorem 3.3".
fn parse_claim(text: &str) -> Result<Claim> {
    text.replace(' ', "-").parse()
}

impl Reproduce {
    pub fn run(&self, common: &Common, control: &Control) -> Result<Status> {
        if let Some(directory) = &self.directory {
            std::fs::create_dir_all(directory).map_err(|error| Error::io(directory.display(), error))?;
        }
        let options = theory::Reproduce { curves: self.directory.is_some(), seed: common.seed, ..Default::default() };
        let results = options.run(&self.claims, control)?;
        let saved = self.directory.iter().try_for_each(|directory| results.write(directory));
        terminal::print(match common.json {
            true => json!({"holds": results.holds(), "findings": results.findings}).to_string(),
            false => format_table(&results.findings),
        })?;
        saved.map(|()| if results.holds() { Status::Done } else { Status::Negative })
    }
}

fn format_table(findings: &[Finding]) -> String {
    let width = findings.iter().map(|finding| finding.claimed.chars().count()).max().unwrap_or(0);
    let mut text = format!("{:8}{:width$}  measured", "", "claimed");
    for claim in findings.chunk_by(|a, b| a.claim == b.claim) {
        text += &format!("\n{}", claim[0].claim);
        for Finding { claimed, measured, holds, .. } in claim {
            text += &format!("\n  {:6}{claimed:width$}  {measured}", if *holds { "ok" } else { "FAILS" });
        }
    }
    let passed = findings.iter().filter(|finding| finding.holds).count();
    format!("{text}\n\n{passed} of {} findings hold.", findings.len())
}
