//! Times one job of `bench/sweep.py` through the library: `calls JOB MODEL SAMPLE OUT`.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use dfalearn::format::{ModelFormat, ModelReader, SampleOptions, read_any_sample, read_model, read_sample};
use dfalearn::sample::AnySample;
use dfalearn::teacher::{AutomatonTeacher, MachineSystem};
use dfalearn::theory::{Coverage, Distribution, Form, Pac, Sampling};
use dfalearn::{Control, Model, ModelKind, Result, active, passive};

fn measure_time<T>(call: impl FnOnce() -> Result<T>) -> Result<()> {
    let started = Instant::now();
    black_box(call()?);
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}

/// The jobs that every kind of model has.
fn measure_kind(job: &str, kind: ModelKind, sample: &str, out: &str, control: &Control) -> Result<()> {
    let (path, options) = (Path::new(sample), SampleOptions::default());
    let sample = read_any_sample(&[(path, None)], Some(kind), &options, control)?;
    let model = &ModelReader::default().read_any(Path::new(&format!("{out}.json")), control)?.model;
    match (job, &sample, model) {
        ("learn", ..) => measure_time(|| passive::Learner::default().learn_kind(Some(kind), None, &sample, control)),
        ("score", AnySample::Outputs(sample), _) => measure_time(|| Ok(sample.score(model, 5))),
        ("score", AnySample::Labelled(sample), Model::Stochastic(model)) => measure_time(|| sample.likelihood(model)),
        ("score", AnySample::Labelled(sample), Model::Detector(model)) => measure_time(|| Ok(sample.alarms(model))),
        ("score", AnySample::Labelled(sample), Model::Dfa(model)) => measure_time(|| Ok(sample.score(model))),
        ("page", ..) => measure_time(|| ModelFormat::Html.save(Path::new(&format!("{out}.html")), model)),
        // The library classifies files, which is what the command times.
        _ => Ok(()),
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, model, sample, out] = &arguments[..] else {
        eprintln!("Give this program to bench/sweep.py, as --library.");
        return Ok(());
    };
    let control = &Control::new().with_threads(1);
    if let Some((job, kind)) = job.split_once(' ') {
        return measure_kind(job, kind.parse()?, sample, out, control);
    } else if job == "system" {
        let mut system = MachineSystem::new(ModelReader::default().read_any(Path::new(model), control)?.model)?;
        return measure_time(|| active::Learner::default().learn_system(&mut system, control));
    }
    let model = &read_model(Path::new(model), control)?;
    let read = |path: &str| read_sample(Path::new(path), &SampleOptions::default(), control);
    let draw = |sampling: Sampling| measure_time(|| sampling.words(model, control)?.for_each(|_, _| Ok(())));
    let drawn = |distribution| Sampling { count: Some(10_000), ..Sampling::new(distribution) };
    let learner = |algorithm| active::Learner { algorithm, ..active::Learner::default() };
    let teacher = || AutomatonTeacher::new(model);
    match job.as_str() {
        "rpni" | "edsm" | "auto" => {
            let (learner, sample) = (passive::Learner { algorithm: job.parse()?, ..Default::default() }, read(sample)?);
            measure_time(|| learner.learn(&sample, control))
        }
        "score" => {
            read(sample).and_then(|sample| measure_time(|| Ok((sample.score(model), sample.mistakes(model, 5)))))
        }
        "classify" => {
            let sample = read(sample)?;
            let mut texts = Vec::new();
            for example in sample.examples() {
                texts.extend(std::iter::repeat_n(sample.alphabet().text(&example.word), example.count as usize));
            }
            measure_time(|| Ok(texts.iter().filter(|text| model.accepts_text(text)).count()))
        }
        "save" => measure_time(|| {
            let formats = [ModelFormat::Json, ModelFormat::Dot, ModelFormat::Jflap, ModelFormat::Att];
            formats.into_iter().try_for_each(|format| format.save(Path::new(&format!("{out}.{format}")), model))
        }),
        "regex" => measure_time(|| model.to_regex()),
        "diff" => measure_time(|| model.differences(model, 5)),
        "intersect" => measure_time(|| model.combine(&model.complement(), |left, right| left && right)),
        "query" => measure_time(|| learner(active::Algorithm::Auto).learn(&mut teacher(), control)),
        "ttt" => measure_time(|| learner(active::Algorithm::Ttt).learn(&mut teacher(), control)),
        "leveled" => measure_time(|| learner(active::Algorithm::Auto).learn_leveled(12, &mut teacher(), control, None)),
        "characteristic" => draw(Sampling::new(Distribution::Characteristic)),
        "coverage" => {
            let sample = read(&format!("{out}.train"))?;
            measure_time(|| Coverage::of(&sample, model, Form::Paper, control))
        }
        "accepted" => draw(Sampling { only: Some(true), ..drawn(Distribution::Uniform) }),
        "pac" => measure_time(|| {
            let pac = Pac { trials: 4, size: Some(1000), ..Pac::default() };
            Pac::MODELS.iter().try_for_each(|&distribution| pac.run(model, distribution, control).map(drop))
        }),
        distribution => draw(drawn(distribution.parse()?)),
    }
}
