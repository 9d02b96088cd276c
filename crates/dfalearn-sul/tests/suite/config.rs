//! Parsing system files.

use dfalearn_core::limits::{MAX_SYSTEM_BYTES, MAX_SYSTEM_ENTRIES};
use dfalearn_sul::SystemFile;
use dfalearn_testing::assert_refused;

/// Reading a system file starts nothing, and connects to nothing.
const SERVER: &str = "address = '127.0.0.1:{port}'\nstart = 'server'\n";
const INPUTS: &str = "inputs.a = 'a'\n";

#[test]
fn a_system_file_that_cannot_work_is_refused() {
    for (header, rest, reason) in [
        ("", "", "needs an address, a command to start, or both"),
        ("address = '127.0.0.1:1'\nstart = 'server'\n", "parallel = 2", "parallel servers need {port}"),
        ("address = '127.0.0.1:1'\n", "reset = { restart = true }", "restart applies only with start"),
        ("start = 'server'\n", "reset = { send = { send = 'x', connection = 'second' } }", "only one connection"),
        (SERVER, "reset = { keep_connection = true }", "would do nothing"),
        (SERVER, "captures = { port = 'x' }", "a capture's name"),
        (SERVER, "captures = { 'a b' = 'x' }", "a capture's name"),
        (SERVER, "files = { server.conf = 'x' }", "needs quotes"),
        (SERVER, "until = 'x*'", "at least one byte"),
        (SERVER, "length = { size = 9 }", "from 1 to 8"),
        (SERVER, "captures.id = { json = 'id' }", "a JSON pointer"),
        (SERVER, "captures.id = { json = '/id', from = 'A' }", "unknown input"),
        (SERVER, "inputs.b = { hex = 'u8(00' }", "never closed"),
        (SERVER, "inputs.b = { request = 'GET /' }", "request applies only"),
        (SERVER, "tls.trust = 'cert.pem'", "tls applies only"),
        (SERVER, "terminal = true", "terminal applies only"),
        (SERVER, "banner = { replys = 2 }", "replys"),
    ] {
        assert_refused(format!("{header}{INPUTS}{rest}").parse::<SystemFile>(), reason);
    }
    assert_refused(format!("{SERVER}[inputs]").parse::<SystemFile>(), "at least one input");
}

#[test]
fn a_system_file_may_reach_its_limits_but_not_exceed_them() {
    let entries = |count| String::from_iter((0..count).map(|entry| format!("e{entry} = 'x'\n")));
    for (heading, reason) in [("[inputs]", "too many entries"), ("inputs.a = 'a'\n[outputs]", "too many entries")] {
        let read = |count| format!("{SERVER}{heading}\n{}", entries(count)).parse::<SystemFile>();
        assert!(read(MAX_SYSTEM_ENTRIES).is_ok());
        assert_refused(read(MAX_SYSTEM_ENTRIES + 1), reason);
    }
    let full = format!("{SERVER}{INPUTS}{}", " ".repeat(MAX_SYSTEM_BYTES - SERVER.len() - INPUTS.len()));
    assert_eq!(full.parse::<SystemFile>().unwrap().alphabet().names(), ["a"]);
    assert_refused((full + " ").parse::<SystemFile>(), "too many bytes");
}

#[test]
fn a_key_that_does_not_apply_is_an_error() {
    let (program, remote, udp) = ("start = 'cat'\n", "address = '127.0.0.1:1'\n", "address = 'udp://127.0.0.1:1'\n");
    for (header, rest, expected) in [
        (program, "reconnect = true", "reconnect applies only"),
        (udp, "reconnect = true", "reconnect applies only"),
        (program, "start_timeout = 5", "start_timeout applies only"),
        (remote, "start_timeout = 5", "start_timeout applies only"),
        (remote, "files.a = ''", "files applies only"),
        (remote, "inputs.b = '{dir}'", "add start"),
        (program, "inputs.b = '{port}'", "{port} applies only"),
        (SERVER, "inputs.b = { hex = '00', line_end = '' }", "line_end applies only"),
        (SERVER, "inputs.b = { send = 'b', replies = 0, until = '>' }", "until applies only"),
        (SERVER, "length = { size = 'varint', little_endian = true }", "little_endian applies only"),
        (SERVER, "reset = { restart = true, keep_connection = true, send = 'a' }", "keep_connection applies only"),
        (program, "reset = { restart = false, keep_connection = false, send = 'a' }", "keep_connection applies only"),
        (SERVER, "[outputs]\nOK = 'ok'\nignore = 'ping'", "above [outputs]"),
        (SERVER, "reply = 'a*+b'", "possessive"),
    ] {
        assert_refused(format!("{header}inputs.a = 'a'\n{rest}").parse::<SystemFile>(), expected);
    }
    assert_refused(
        format!("{SERVER}line_end = ''\ninputs.a.hex = '00'").parse::<SystemFile>(),
        "line_end applies only",
    );
}
