//! The manual says what the command does.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::common::{Outcome, Scratch};

fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn list_files(directory: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(get_project_path(directory)).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file())
}

/// Runs `script` in bash, with the built command and the tests' Python on the path, and standard error joined to the output.
fn run_bash(scratch: &Scratch, script: &str) -> Outcome {
    let directory = Path::new(env!("CARGO_BIN_EXE_dfalearn")).parent().unwrap();
    let mut command = Command::new("bash");
    command
        .args(["-c", &format!("PATH=$0:$1:$PATH; exec 2>&1\n{script}")])
        .arg(directory)
        .arg(get_project_path(".venv/bin"));
    Outcome::of(command.current_dir(scratch.path("")).stdin(Stdio::null()))
}

/// Each `$` line of a page's console blocks, with any lines that continue it, and the output below.
fn parse_commands(page: &str) -> Vec<(String, Vec<&str>)> {
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match (line.strip_prefix("$ "), commands.last_mut()) {
                (Some(command), _) => commands.push((command.to_owned(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => *command += &format!("\n{line}"),
                (None, Some((_, output))) => output.push(line),
                (None, None) => panic!("a console block starts with {line:?}"),
            }
        }
    }
    commands
}

/// A line less its times, which are `0.012 s` or `"seconds":0.012`.
fn mask_times(line: &str) -> String {
    let is_numeric = |c: char| c.is_ascii_digit() || ".e-".contains(c);
    let line = match line.split_once(r#""seconds":"#) {
        Some((before, after)) => format!("{before}{}", after.trim_start_matches(is_numeric)),
        None => line.to_owned(),
    };
    let words: Vec<&str> = line.trim_end().split(' ').collect();
    let is_time =
        |at: usize| words[at].parse::<f64>().is_ok() && matches!(words.get(at + 1), Some(&("s" | "s." | "s,")));
    (0..words.len()).map(|at| if is_time(at) { "TIME" } else { words[at] }).collect::<Vec<_>>().join(" ")
}

/// Whether the lines match, where `...` stands for any number of them.
fn lines_match(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skipped| lines_match(rest, &printed[skipped..])),
        ([line, shown @ ..], [other, printed @ ..]) => {
            mask_times(line) == mask_times(other) && lines_match(shown, printed)
        }
        _ => shown.is_empty() && printed.is_empty(),
    }
}

#[test]
fn only_times_and_elided_lines_may_differ() {
    assert!(lines_match(&["...", "Learned 5 states in 0.1 s.", "..."], &["a", "b", "Learned 5 states in 12.25 s."]));
    assert!(lines_match(&[r#"{"seconds":0.5,"states":2}"#], &[r#"{"seconds":1e-5,"states":2}"#]));
    assert!(!lines_match(&["Learned 5 states in 0.1 s."], &["Learned 6 states in 0.1 s."]));
    assert!(!lines_match(&["...", "a"], &["a", "b"]) && !lines_match(&[], &["a"]));
}

#[test]
fn every_console_block_prints_what_it_shows() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for page in
        list_files("docs").chain([get_project_path("README.md")]).filter(|page| page.extension() == Some("md".as_ref()))
    {
        let scratch = Scratch::new();
        for directory in ["examples", "examples/systems"] {
            fs::create_dir(scratch.path(directory)).unwrap();
            for example in list_files(directory) {
                fs::copy(&example, scratch.path(directory).join(example.file_name().unwrap())).unwrap();
            }
        }
        for (command, shown) in parse_commands(&fs::read_to_string(&page).unwrap()) {
            let Outcome { status, stdout, .. } = run_bash(&scratch, &command);
            let hides_failure = status > 1 && !shown.iter().any(|line| line.starts_with("error: "));
            if hides_failure || !lines_match(&shown, &stdout.lines().collect::<Vec<_>>()) {
                let (page, shown) = (page.file_name().unwrap().display(), shown.join("\n"));
                failures
                    .push(format!("{page}: $ {command}\n-- shows\n{shown}\n-- exits {status}, and prints\n{stdout}"));
            }
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_table_of_limits_has_every_limit_at_its_value() {
    let source = fs::read_to_string(get_project_path("crates/dfalearn-core/src/limits.rs")).unwrap();
    let number = |text: &str| text.replace(['_', ','], "").parse::<u64>().unwrap();
    let declared = source.lines().filter_map(|line| line.strip_prefix("pub const ")?.split_once(": usize = "));
    let declared = declared.map(|(name, value)| match value.trim_end_matches(';').split_once(" << ") {
        Some((base, shift)) => (name, number(base) << number(shift)),
        None => (name, number(value.trim_end_matches(';'))),
    });
    let page = fs::read_to_string(get_project_path("docs/limits.md")).unwrap();
    let listed = page.lines().filter_map(|row| {
        let (left, name) = row.strip_suffix("` |")?.rsplit_once(" | `")?;
        let value = left.rsplit_once(" | ")?.1;
        Some((name, value.strip_suffix(" MiB").map_or_else(|| number(value), |value| number(value) << 20)))
    });
    let (declared, listed): (BTreeSet<_>, BTreeSet<_>) = (declared.collect(), listed.collect());
    let differences: Vec<_> = declared.symmetric_difference(&listed).collect();
    assert!(!declared.is_empty() && differences.is_empty(), "docs/limits.md and limits.rs differ on {differences:?}");
}

#[test]
fn bash_completes_commands_and_choices() {
    let scratch = Scratch::new();
    for (typed, completed) in [("dfalearn cla", "classify"), ("dfalearn learn --algorithm rp", "rpni")] {
        let script = format!(
            r#"eval "$(dfalearn completions bash)"; COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _dfalearn dfalearn "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD-1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(run_bash(&scratch, &script).stdout.trim(), completed);
    }
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(scratch.ok(&format!("completions {shell}")).contains("time-limit"), "{shell}");
    }
}
