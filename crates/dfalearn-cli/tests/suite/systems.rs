//! System files, on a small server with selectable faults.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::common::{Outcome, Scratch};

const TCP: &str = "start = 'python3 key_server.py tcp {port} MODE'\naddress = '127.0.0.1:{port}'\nbanner = true";
const UDP: &str = "start = 'python3 -S key_server.py udp {port} MODE'\naddress = 'udp://127.0.0.1:{port}'";
const PIPES: &str = "start = 'python3 -S key_server.py pipes - MODE'\nbanner = true";
const INPUTS: &str = "[inputs]\nKEY = 'key'\nOPEN = 'open {key}'\nKNOCK = 'knock'\n\
    [captures]\nkey = '^key (\\d+)'\n[outputs]\nkey = '^key'";
const LEARN: &str = "query --system system.toml --tests 60 -o model.json";
const TRY: &str = "query --system system.toml --try KEY KNOCK";

/// A directory with the server and its system file. Dropping it asserts that no server process is left.
struct TestServer(Scratch);

impl std::ops::Deref for TestServer {
    type Target = Scratch;

    fn deref(&self) -> &Scratch {
        &self.0
    }
}

impl TestServer {
    fn new(settings: &str, mode: &str) -> Self {
        let scratch = Scratch::new();
        scratch.write("key_server.py", include_str!("../fixtures/key_server.py"));
        scratch.write("system.toml", format!("{}\n{INPUTS}\n", settings.replace("MODE", mode)));
        scratch.write("pids", "");
        TestServer(scratch)
    }

    fn with_inputs(self, inputs: &str) -> Self {
        self.write("system.toml", self.read("system.toml").replace("[captures]", &format!("{inputs}\n[captures]")));
        self
    }

    fn try_inputs(&self, inputs: &str) -> Vec<String> {
        let trial = self.json(&format!("query --system system.toml --try {inputs}"));
        trial["steps"].as_array().unwrap()[1..].iter().map(|step| step["output"].as_str().unwrap().to_owned()).collect()
    }

    /// Learns the server, and asserts that its outputs for KNOCK, without and with a key, are `without` and `with`.
    fn assert_learns(&self, options: &str, [without, with]: [&str; 2]) -> Value {
        let report = self.json(&format!("{LEARN} {options}"));
        let is_fatal = with.chars().all(char::is_uppercase);
        let failure_loops =
            ["KEY", "OPEN", "KNOCK"].map(|input| format!("c -> c [label=\"{input}/{with}\"];")).concat();
        self.write(
            "expected.dot",
            format!(
                r#"digraph {{ __start0 -> a; a -> b [label="KEY/key"]; a -> a [label="OPEN/locked"];
                a -> a [label="KNOCK/{without}"]; b -> b [label="KEY/key"]; b -> a [label="OPEN/opened"];
                b -> {} [label="KNOCK/{with}"]; {failure_loops} }}"#,
                if is_fatal { "c" } else { "b" }
            ),
        );
        self.ok("diff model.json expected.dot");
        report
    }

    fn list_running_pids(&self) -> Vec<String> {
        let is_running = |pid: &&str| {
            let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
            state.trim_ascii().first().is_some_and(|&state| state != b'Z')
        };
        self.read("pids").lines().rev().take(5).filter(is_running).map(str::to_owned).collect()
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        // A killed process takes a moment to exit.
        let has_running_process = |_| {
            std::thread::sleep(Duration::from_millis(20));
            !self.list_running_pids().is_empty()
        };
        assert!(
            std::thread::panicking() || !(0..500).all(has_running_process),
            "left behind: {:?}",
            self.list_running_pids()
        );
    }
}

#[test]
fn every_transport_and_reset_gives_the_same_machine() {
    for settings in [
        TCP.to_owned(),
        format!("{TCP}\nparallel = 2\nreset.command = 'test -d {{dir}}'"),
        format!("{TCP}\nreset = {{ send = 'open', keep_connection = true }}"),
        "start = 'python3 key_server.py unix {dir}/s'\naddress = 'unix://{dir}/s'\nbanner = true".to_owned(),
        UDP.to_owned(),
        format!("{PIPES}\nreset = {{ send = 'open', keep_connection = true }}"),
    ] {
        let report = TestServer::new(&settings, "").assert_learns("", ["who", "welcome"]);
        assert!(report["resets"].as_u64() > Some(0) && report["steps"].as_u64() > Some(0), "{settings}: {report}");
        assert!(report["notes"].to_string().contains(r#"KNOCK / \"who\""#), "{report}");
    }
}

#[test]
fn a_restart_clears_all_state() {
    for settings in [PIPES.to_owned(), format!("{TCP}\nreset.restart = true")] {
        let server = TestServer::new(&settings, "").with_inputs("LEAVE = 'leave'");
        assert_eq!(server.try_inputs("KNOCK KEY LEAVE KNOCK"), ["who", "key", "CLOSED", "CLOSED"]);
        assert_eq!(server.read("pids").lines().count(), 2);
    }
}

#[test]
fn a_trial_shows_the_bytes_beside_the_outputs() {
    let server = TestServer::new(&format!("{TCP}\nreconnect = true"), "").with_inputs(
        "RAW = { hex = \"70 69 'ng' 0a\" }\nBOTH = { send = 'key', then.key = 'open {key}' }\n\
        QUIET = { send = 'hum {run}', replies = 0 }\nLEAVE = 'leave'",
    );
    let stdout = server.ok("query --system system.toml --try RAW");
    assert!(stdout.starts_with("(reset)\n    < hello\\n\nRAW / pong\n    > ping\\n\n    < pong\\n\n"), "{stdout}");
    assert_eq!(server.try_inputs("BOTH QUIET KEY LEAVE KNOCK"), ["key+opened", "SILENCE", "key", "CLOSED", "who"]);
    server.fails("query --system system.toml --try RAM", 2, &["not in the alphabet"]);
}

#[test]
fn silence_is_an_output_and_a_barrier_avoids_the_wait() {
    TestServer::new(&format!("{TCP}\ntimeout = 0.5"), "silent").assert_learns("", ["SILENCE", "welcome"]);
    let barrier = format!("{TCP}\ntimeout = 600\nbarrier = {{ send = 'ping', answer = '^pong' }}");
    TestServer::new(&barrier, "silent").assert_learns("", ["SILENCE", "welcome"]);
}

#[test]
fn a_late_reply_is_not_taken_for_silence() {
    TestServer::new(&format!("{TCP}\ntimeout = 0.2"), "slow").assert_learns("--max-steps 250", ["SILENCE", "welcome"]);
    // Even the long wait is too short here, so the reply first turns up as the next input's.
    let server = TestServer::new(&format!("{TCP}\ntimeout = 0.1"), "slower");
    assert_eq!(server.try_inputs("KEY KNOCK OPEN KNOCK"), ["key", "welcome", "opened", "who"]);
}

#[test]
fn a_second_reply_is_not_taken_for_the_next() {
    TestServer::new(TCP, "twice").assert_learns("", ["who", "welcome+back"]);
    TestServer::new(&format!("{TCP}\nignore = '^back'"), "twice").assert_learns("", ["who", "welcome"]);
    TestServer::new(TCP, "goodbye").assert_learns("", ["who", "welcome"]);
}

#[test]
fn runs_that_are_repeated_respect_the_limit_on_steps() {
    for (mode, options) in [("twice", ""), ("crash", "--keep-going")] {
        for limit in (6..=16).step_by(2) {
            let report = TestServer::new(TCP, mode).json(&format!("{LEARN} {options} --max-steps {limit}"));
            let cost = report["resets"].as_u64().unwrap() + report["steps"].as_u64().unwrap();
            assert!(cost == limit && report["guarantee"] == "incomplete", "{mode}, {limit}: {report}");
        }
    }
}

#[test]
fn a_crash_is_saved_with_its_inputs() {
    for settings in [TCP.to_owned(), format!("{PIPES}\nreset = {{ send = 'open', keep_connection = true }}")] {
        let server = TestServer::new(&settings, "crash");
        server.fails(LEARN, 3, &["KNOCK\"", "exit status: 9", "fatal error for {key}", "dfalearn-failures.jsonl"]);
        let saved: Value = serde_json::from_str(&server.read("dfalearn-failures.jsonl")).unwrap();
        assert!(saved["failure"].as_str().unwrap().ends_with("fatal error for {key}"), "{saved}");
        assert_eq!(server.path("dfalearn-failures.jsonl").metadata().unwrap().permissions().mode() & 0o777, 0o600);
        let inputs: Vec<_> = saved["word"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
        assert!(inputs == ["KEY", "KNOCK"] && !server.path("model.json").exists(), "{inputs:?}");
    }
    let report = TestServer::new(TCP, "crash").assert_learns("--keep-going --max-steps 120", ["who", "CRASHED"]);
    assert!(report["failures"].as_u64() > Some(0), "{report}");
}

#[test]
fn a_server_that_hangs_or_floods_fails() {
    let barrier = format!("{TCP}\nbarrier = {{ send = 'ping', answer = '^pong' }}");
    let arguments = "query --system system.toml --try KEY KNOCK --query-timeout 3";
    TestServer::new(&barrier, "hang").fails(arguments, 3, &["\"KEY KNOCK\"", "did not come within 3 s"]);
    TestServer::new(&format!("{TCP}\ntimeout = 0.3"), "hang").fails(arguments, 3, &["\"KEY KNOCK\"", "banner"]);
    TestServer::new(TCP, "flood").fails(TRY, 3, &["\"KEY KNOCK\"", "over 1048576 bytes"]);
    TestServer::new(PIPES, "flood_lines").fails(TRY, 3, &["\"KEY KNOCK\"", "over 1048576 bytes"]);
}

#[test]
fn a_server_that_never_starts_is_reported_with_what_it_printed() {
    TestServer::new(&format!("{TCP}\nstart_timeout = 2"), "never").fails(
        LEARN,
        3,
        &["did not answer within 2 s", "still loading"],
    );
    TestServer::new(&TCP.replace("key_server.py", "absent.py"), "").fails(
        LEARN,
        3,
        &["exited before it answered", "absent.py"],
    );
    TestServer::new(&TCP.replace("python3", "./absent"), "").fails(LEARN, 3, &["could not be started"]);
    TestServer::new("address = 'unix://absent'", "").fails(LEARN, 3, &["cannot be reached at absent"]);
}

#[test]
fn a_killed_learner_ends_its_server() {
    let server = TestServer::new(TCP, "never");
    let mut child = server.command(LEARN).env("TMPDIR", server.path("")).stderr(Stdio::null()).spawn().unwrap();
    let start_time = std::time::Instant::now();
    while !server.read("pids").ends_with('\n') {
        assert!(child.try_wait().unwrap().is_none() && start_time.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(server.list_running_pids().len(), 1);
    child.kill().unwrap();
    child.wait().unwrap();
}

#[test]
fn outputs_that_never_repeat_are_reported() {
    let stdout = TestServer::new(TCP, "clock").ok("query --system system.toml --try KNOCK");
    assert!(stdout.contains("\"KNOCK\" gave \"at ") && stdout.contains("[outputs]"), "{stdout}");
    TestServer::new(TCP, "counter").fails(
        "query --system system.toml",
        3,
        &["\"KNOCK\"", "different outputs", "[outputs]"],
    );
}

#[test]
fn a_wrong_framing_is_named() {
    let settings = TCP.replace("banner = true", "wait = 0.2");
    TestServer::new(&settings, "").fails(LEARN, 3, &["\"hello\" before any input", "banner = true"]);
    TestServer::new(&format!("{TCP}\nreply = '^\\d'\ntimeout = 0.2"), "").fails(LEARN, 3, &["hello\\n", "check reply"]);
}

#[test]
fn an_error_in_the_file_has_its_line() {
    let scratch = Scratch::new();
    for (text, line, part) in [
        ("start = 'cat'\nbaner = true", 2, "the nearest is \"banner\""),
        ("start = 'cat'\n[inputs]\nA = { sned = 'a' }", 3, "the nearest is \"send\""),
        ("start = 'cat'\n[inputs]\nA = 'a {rnu}'", 3, "the nearest is \"run\""),
        ("start = 'cat'\n[inputs]\nA = 'a'\nA = 'b'", 4, "duplicate"),
        ("start = 'cat'\n[inputs]\nA = 'a'\nline_end = ''", 4, "above [inputs]"),
        ("start = 'cat'\n\nreply = '('\ninputs.A = 'a'", 3, "not a regular expression"),
        ("start = 'cat'\nbanner = 'yes'\ninputs.A = 'a'", 2, "true or false"),
        ("start = 'cat'\nwait = -1\ninputs.A = 'a'", 2, "seconds"),
        ("start = 'cat'\ninputs.A = { hex = '0g' }", 2, "pairs of digits"),
        ("start = 'cat'\nreply = 'a'\nlength = 2\ninputs.A = 'a'", 3, "not both"),
        ("start = 'cat'\ninputs.A = 'a'\nfiles.'../a' = ''", 3, "inside {dir}"),
        ("start = 'cat'\nbarrier = { send = 'a', answer = 'a' }\ninputs.A = 'a'", 3, "same as the barrier"),
        ("address = '127.0.0.1:{port}'\ninputs.A = 'a'", 1, "add start"),
        ("address = 'somewhere'\ninputs.A = 'a'", 1, "HOST:PORT"),
        ("start = \"cat\n", 1, "not TOML"),
    ] {
        scratch.write("wrong.toml", text);
        scratch.fails("query --system wrong.toml", 2, &[&format!("wrong.toml:{line}: "), part]);
    }
}

#[test]
fn a_check_exits_with_1_and_the_transcript() {
    let server = TestServer::new(TCP, "");
    server.ok(LEARN);
    assert_eq!(server.json("check model.json --system system.toml --tests 50")["passed"], true);
    server.write("key_server.py", server.read("key_server.py").replace("welcome", "go away"));
    let outcome = server.run("check model.json --system system.toml");
    assert!(outcome.status == 1 && outcome.stdout.contains("is \"KEY KNOCK\""), "{outcome:?}");
    assert!(outcome.stdout.contains("KNOCK / go away\n    > knock\\n\n    < go away\\n"), "{outcome:?}");
    server.ok("check model.json --never OPEN/opened --before KEY");
    assert_eq!(server.run("check model.json --never opened").stdout.lines().nth(1), Some("KEY/key OPEN/opened"));
    server.fails("check model.json --system system.toml --max-steps 1", 2, &["limit of 1 steps"]);
    assert!(server.run("check --system system.toml --never opened").stdout.contains("> open {key}"));
    server.fails("check model.json", 2, &["required"]);
}

/// Asserts that no file that the command wrote, and nothing that it printed, contains `secret`.
#[track_caller]
fn assert_absent(server: &TestServer, outcome: &Outcome, secret: &str) {
    assert!(!outcome.stdout.contains(secret) && !outcome.stderr.contains(secret), "{outcome:?}");
    for entry in std::fs::read_dir(server.path("")).unwrap().map(|entry| entry.unwrap().file_name()) {
        let name = entry.to_str().unwrap();
        assert!(name == "system.toml" || !server.read(name).contains(secret), "{name}");
    }
}

#[test]
fn reset_messages_do_not_turn_off_the_restart_of_a_program() {
    let scratch = Scratch::new();
    scratch.write(
        "sh.toml",
        "start = 'sh'\nreset.send = 'echo ready'\ninputs = { SET = 'x=1; echo ok', GET = 'echo x=$x' }",
    );
    assert_eq!(scratch.json("query --system sh.toml --tests 60")["states"], 2);
}

#[test]
fn a_close_after_a_reply_is_not_the_output_of_the_next_input() {
    for mode in ["closing", "closing_with_key"] {
        let server = TestServer::new(&TCP.replace("banner", "reconnect"), mode);
        let file = ["key", "open ", "knock"].iter().fold(server.read("system.toml"), |file, command| {
            file.replacen(&format!("= '{command}"), &format!("= '{{run}} {command}"), 1)
        });
        server.write("system.toml", file);
        server.assert_learns("", ["who", "welcome"]);
    }
}

#[test]
fn every_datagram_from_the_server_is_a_reply() {
    TestServer::new(UDP, "other_port").assert_learns("", ["who", "welcome"]);
    TestServer::new(UDP, "empty").assert_learns("", ["EMPTY", "welcome"]);
    let restarted = TestServer::new(&format!("{UDP}\nreset.restart = true"), "other_port");
    assert_eq!(restarted.try_inputs("KNOCK KEY"), ["who", "key"]);
}

#[test]
fn an_environment_variable_is_sent_but_never_shown() {
    let server = TestServer::new(TCP, "")
        .with_inputs("ECHO = 'echo {env:TEST_PASSWORD}'\nRAW.hex = \"'echo x' {env:TEST_PASSWORD} 0a\"");
    server.fails(LEARN, 2, &["TEST_PASSWORD is not set"]);
    for options in ["--tests 20 -o model.json -o page.html --cache cache.jsonl", "--try ECHO RAW"] {
        let mut command = server.command(&format!("query --system system.toml {options}"));
        let outcome = Outcome::of(command.env("TEST_PASSWORD", "hunter2"));
        assert_eq!(outcome.status, 0, "{outcome:?}");
        assert_absent(&server, &outcome, "hunter2");
    }
    assert!(server.read("model.json").contains("got x{env:TEST_PASSWORD}"));
}

#[test]
fn a_captured_value_is_redacted_even_from_outputs_that_came_before_its_capture() {
    let server = TestServer::new(TCP, "");
    let inputs = "[inputs]\nA = 'echo hunter2!'\nLOGIN = 'echo =hunter2'\nZ = 'echo hunter2?'";
    server.write("system.toml", format!("{TCP}\ncaptures.token = '=(\\w+)'\n{inputs}"));
    for options in ["--tests 20 -o model.json -o page.html --cache cache.jsonl", "--try A LOGIN Z"] {
        let outcome = server.run(&format!("query --system system.toml {options}"));
        assert_eq!(outcome.status, 0, "{outcome:?}");
        assert_absent(&server, &outcome, "hunter2");
    }
    assert!(server.read("model.json").contains("got {token}!"));
}

#[test]
fn a_short_capture_does_not_rename_a_status_code() {
    let scratch = Scratch::new();
    let inputs = "inputs = { NEW = 'id=200', STATUS = '200 OK', ECHO = 'item {id}' }";
    scratch.write("cat.toml", format!("start = 'cat'\ncaptures.id = 'id=(\\d+)'\n{inputs}"));
    let trial = scratch.json("query --system cat.toml --try");
    assert_eq!([1, 2, 3].map(|index| &trial["steps"][index]["output"]), ["id={id}", "200 OK", "item {id}"]);
}

#[test]
fn the_default_failure_log_is_never_written_through_a_link() {
    let server = TestServer::new(TCP, "crash");
    server.write("notes.txt", "mine");
    std::os::unix::fs::symlink("notes.txt", server.path("dfalearn-failures.jsonl")).unwrap();
    server.fails("query --system system.toml --try KEY KNOCK", 3, &["exit status: 9"]);
    assert_eq!(server.read("notes.txt"), "mine");
}

#[test]
fn a_trial_shows_the_standard_error() {
    let stdout =
        TestServer::new(&format!("{PIPES}\ntimeout = 0.5"), "stderr").ok("query --system system.toml --try KNOCK");
    assert!(stdout.contains("KNOCK / SILENCE\n    > knock\\n\n    ! error: no key"), "{stdout}");
}

#[test]
fn a_reset_that_leaves_state_behind_is_an_error() {
    let server = TestServer::new(TCP, "persistent");
    server.write(
        "system.toml",
        format!("{TCP}\ninputs = {{ KEY = 'key', KNOCK = 'knock' }}\noutputs.key = '^key'")
            .replace("MODE", "persistent"),
    );
    server.fails(LEARN, 3, &["\"KNOCK\"", "the reset leaves state behind", "\"who\"", "\"welcome\""]);
    assert!(!server.path("model.json").exists());
}
