use std::path::PathBuf;

use clap::Args;
use dfalearn::render::Plot;
use dfalearn::theory::{self, Distribution, PacOutcome, dfa_bits};
use dfalearn::{Error, Result, Stop};
use serde_json::json;

use crate::model_input::ModelInput;
use crate::options::{Common, Outputs, choice, save_each};
use crate::{Status, terminal};

/// Measure how often RPNI identifies a target from as many simple examples as Lemma 2 asks for
#[derive(Args)]
#[command(after_help = "Examples:\n  dfalearn pac --target model.json --delta 0.01 --trials 1000\n  \
    dfalearn pac --target model.json --plot curves.svg")]
pub struct Pac {
    /// The model to identify
    #[arg(long, value_name = "MODEL")]
    target: PathBuf,
    /// The allowed probability of failure
    #[arg(long, default_value_t = theory::Pac::default().delta)]
    delta: f64,
    /// The number of trials
    #[arg(long, default_value_t = theory::Pac::default().trials)]
    trials: u64,
    /// Where words come from (repeatable) [default: teaching and simple; a plot adds length and uniform]
    #[arg(long, value_delimiter = ',', value_parser = choice::<Distribution>(Distribution::RANDOM_NAMES))]
    distribution: Vec<Distribution>,
    /// The draws in a trial, in place of Lemma 2's size; a plot ends there
    #[arg(long)]
    size: Option<u64>,
    /// Draw the rate against the sample size, as .svg or .csv (repeatable)
    #[arg(long, value_name = "FILE", short = 'o', visible_alias = "output")]
    plot: Vec<PathBuf>,
    #[command(flatten)]
    model_input: ModelInput,
}

impl Pac {
    pub fn run(&self, common: &Common) -> Result<Status> {
        self.plot.iter().try_for_each(|path| Plot::check_path(path))?;
        Outputs { paths: self.plot.clone() }.check(&[&self.target])?;
        let control = common.control();
        let target = self.model_input.read_target(&self.target, &control)?;
        let (delta, trials, size) = (self.delta, self.trials, self.size);
        let pac = theory::Pac { delta, trials, size, seed: common.seed, ..theory::Pac::default() };
        let chosen_or = |default| if self.distribution.is_empty() { default } else { &self.distribution[..] };

        let mut outcomes = Vec::new();
        for &distribution in chosen_or(theory::Pac::MODELS) {
            match pac.run(&target, distribution, &control) {
                Err(Error::Stopped(_)) if !outcomes.is_empty() => break,
                outcome => outcomes.push(outcome?),
            }
        }
        let (states, bits, stop) = (target.state_count(), dfa_bits(&target)?, control.stopped());
        terminal::print(if common.json {
            let results: Vec<_> = outcomes.iter().map(PacOutcome::to_json).collect();
            let stopped = stop.map(|stop| stop.to_string());
            json!({"states": states, "description_bits": bits, "delta": delta, "results": results, "stopped": stopped})
                .to_string()
        } else {
            let head = format!("The target has {states} states and a description of {bits} bits. δ = {delta}.");
            let stopped = stop.map(|stop| format!("Stopped early: {stop}."));
            std::iter::once(head)
                .chain(outcomes.iter().map(format_outcome))
                .chain(stopped)
                .collect::<Vec<_>>()
                .join("\n\n")
        })?;

        if !self.plot.is_empty() {
            let title = format!("Algorithm A on a target of {states} states, {trials} trials");
            let plot = pac.plot(&title, &target, chosen_or(theory::Pac::COMPARED), &control)?;
            save_each(&self.plot, |path| plot.write(path))?;
        }
        Ok(if stop == Some(Stop::Cancelled) { Status::Interrupted } else { Status::Done })
    }
}

fn format_outcome(outcome: &PacOutcome) -> String {
    let mut text = outcome.distribution.to_string();
    if let Some(bound) = outcome.bound {
        let size = bound.size().map_or_else(|| format!("about 2^{:.0}", bound.lg_size), |size| size.to_string());
        let (words, bits) = (bound.characteristic_words, (bound.bits * 10.0).ceil() / 10.0);
        text +=
            &format!("\n  Lemma 2: {size} draws, for {words} characteristic words of probability 2^-{bits} or more");
    }
    text + &match &outcome.measured {
        Err(reason) => format!("\n  Not attempted: {}", reason.render(terminal::format_flag)),
        Ok(rate) => {
            let (low, high) = rate.interval();
            let (size, exact, trials, fraction) = (rate.size, rate.exact, rate.trials, rate.rate());
            format!(
                "\n  Exact in {exact} of {trials} trials of {size} draws: {fraction:.3} (95% interval {low:.3} to {high:.3})"
            )
        }
    }
}
