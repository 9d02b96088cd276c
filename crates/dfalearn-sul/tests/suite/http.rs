//! HTTP inputs, against a server in the test that records the bytes of each request.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};

use dfalearn_sul::{Server, System, SystemFile};
use dfalearn_testing::assert_refused;

use crate::common::{assert_teacher_fails, run_inputs, start_server};

/// Starts a server that gives each of `responses` in turn, with `ORIGIN` replaced. Returns the requests too.
fn start_mock(file: &str, responses: &[&str]) -> (Server, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (origin, (sender, requests)) = (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    let mut responses = Vec::from_iter(responses.iter().rev().map(|text| text.replace("ORIGIN", &origin)));
    std::thread::spawn(move || {
        while !responses.is_empty() {
            let (mut reader, mut request) = (BufReader::new(listener.accept().unwrap().0), String::new());
            while !request.ends_with("\r\n\r\n") && reader.read_line(&mut request).unwrap() > 0 {}
            let length = request.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            if reader.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request).is_ok() && !request.is_empty() {
                let _ = sender.send(request);
                let _ = reader.get_mut().write_all(responses.pop().unwrap().as_bytes());
            }
        }
    });
    (start_server(&format!("address = '{origin}/api/'\n{file}")).unwrap(), requests)
}

fn format_response(status: u16, headers: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} X\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len())
}

#[track_caller]
fn assert_has(request: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(request.contains(part), "no {part:?} in {request:?}"));
}

#[test]
fn a_captured_value_is_escaped_for_each_part_of_a_request() {
    let file = r#"
        basic_auth = "user:{v}"
        [captures]
        v = { json = "/data/v" }
        id = { json = "/data/id", initial = "0" }
        dots = { header = "X-Dots", from = "GET" }
        [inputs]
        GET = "GET /é"
        JSON = { request = "DELETE /a/{v}/{dots}?b={v}", json = { v = "{v}", id = "{id}", text = "no. {id}", n = [1.5, true] } }
        FORM = { request = "POST /", form = { v = "{v}", n = [1, 2] }, query = { id = "{id}" }, headers.X-V = "{v}" }
        XML = { request = "PROPFIND /", body = "<v>{v}</v>", headers.Content-Type = "text/xml", basic_auth = "" }
    "#;
    let (first, ok) = (r#"{"data": {"v": "a/\"&\r\nB: c", "id": 200}}"#, format_response(200, "", ""));
    let (mut server, requests) =
        start_mock(file, &[&format_response(201, "X-Dots: ..\r\n", first), &ok, &ok, &ok, &ok]);
    assert_eq!(run_inputs(&mut server, "GET JSON FORM XML").unwrap(), "201 200 200 200");
    let escaped = "a%2F%22%26%0D%0AB%3A%20c";
    assert_has(&requests.recv().unwrap(), &["GET /api/%C3%A9 HTTP/1.1\r\n", "host: 127.0.0.1:", "Basic dXNlcjo=\r\n"]);
    let body = r#"{"v":"a/\"&\r\nB: c","id":200,"text":"no. 200","n":[1.5,true]}"#;
    assert_has(&requests.recv().unwrap(), &[&format!("DELETE /api/a/{escaped}/%2E%2E?b={escaped} "), body]);
    assert_has(
        &requests.recv().unwrap(),
        &["POST /api/?id=200 ", "x-v: a/\"&%0D%0AB: c\r\n", &format!("v={escaped}&n=1&n=2")],
    );
    let request = requests.recv().unwrap();
    assert!(request.ends_with("<v>a/&#34;&#38;\r\nB: c</v>") && !request.contains("authorization"), "{request}");
    run_inputs(&mut server, "JSON").unwrap();
    assert_has(&requests.recv().unwrap(), &[r#""v":"","id":"0""#]);
}

#[test]
fn cookies_follow_their_path_and_expiry_and_are_secret() {
    let cookies = "Set-Cookie: sid=s3cr3t; Path=/\r\nSet-Cookie: near=1\r\nSet-Cookie: far=2; Path=/ap\r\n";
    let expired = "Set-Cookie: sid=; path=/; Expires=Thu, 01-Jan-1970 00:00:00 GMT\r\nSet-Cookie: near=; Max-Age=0\r\n";
    let [set, clear, ok] = [cookies, expired, ""].map(|headers| format_response(200, headers, "s3cr3t"));
    let (mut server, requests) = start_mock("inputs.A = 'GET /a'", &[&set, &clear, &set, &ok, &ok]);
    run_inputs(&mut server, "A A A A").unwrap();
    let transcript = server.transcript().join("\n");
    assert!(transcript.contains("sid={secret}") && !transcript.contains("s3cr3t"), "{transcript}");
    run_inputs(&mut server, "A").unwrap();
    let get_cookie = |request: String| request.lines().find_map(|line| line.strip_prefix("cookie: ").map(String::from));
    let sent = Vec::from_iter(requests.iter().map(|request| get_cookie(request).unwrap_or_default()));
    assert_eq!(sent, ["", "near=1; sid=s3cr3t", "", "near=1; sid=s3cr3t", ""]);
}

#[test]
fn no_redirect_or_captured_url_leaves_the_address() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let other_address = other.local_addr().unwrap();
    let file = "captures.url = { header = 'Location' }\n\
        inputs = { ONCE = 'POST /a', FOLLOW = { request = 'POST /b/c', json = 1, redirects = 3 }, URL = 'GET {url}' }";
    let redirect = |status, url: &str| format_response(status, &format!("Location: {url}\r\n"), "");
    let responses = [
        redirect(302, "ORIGIN/created?x#y"),
        format_response(204, "", ""),
        redirect(307, "../d"),
        redirect(303, "/e"),
        redirect(302, &format!("//{other_address}/")),
        redirect(301, &format!("ORIGIN@{other_address}/")),
    ];
    let (mut server, requests) = start_mock(file, &responses.each_ref().map(String::as_str));
    assert_eq!(run_inputs(&mut server, "ONCE URL FOLLOW").unwrap(), "302 204 302");
    assert_teacher_fails(run_inputs(&mut server, "FOLLOW URL"), "outside the file's address");
    let lines = Vec::from_iter(requests.iter().map(|request| request.split(" HTTP").next().unwrap().to_owned()));
    assert_eq!(lines, ["POST /api/a", "GET /created?x", "POST /api/b/c", "POST /api/d", "GET /e", "POST /api/b/c"]);
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_response_is_named_by_a_pattern_or_its_status_and_has_a_limit() {
    let file = "inputs.A = 'GET /'\noutputs.PAID = '^200.*\"paid\"'";
    let chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n\"pa\r\n3\r\nid\"\r\n0\r\n\r\n";
    let (mut server, _) = start_mock(file, &[chunked, "HTTP/1.0 404 X\r\n\r\n\"paid\"", ""]);
    assert_eq!(run_inputs(&mut server, "A A A").unwrap(), "PAID 404 CLOSED");
    for (response, expected) in
        [(&*format_response(200, "", &"x".repeat(2 << 20)), "it sent over"), ("220 smtp\r\n", "HTTP")]
    {
        assert_teacher_fails(run_inputs(&mut start_mock(file, &[response]).0, "A"), expected);
    }
}

#[test]
fn an_invalid_request_is_refused_when_the_file_is_read() {
    for (host, rest, expected) in [
        ("{id}", "inputs.A = 'GET /'", "a capture cannot be"),
        ("user:password@localhost", "inputs.A = 'GET /'", "basic_auth"),
        ("localhost", "inputs.A = 'GET http://localhost:2/'", "a method and a path"),
        ("localhost", "inputs.A = { request = 'GET /', json = 1, body = '' }", "not both"),
        ("localhost", "inputs.A = { request = 'GET /', headers.Content-Length = '1' }", "cannot be set"),
        ("localhost", "inputs.A = { request = 'GET /', headers.A = \"1\\nB: 2\" }", "one line"),
        ("localhost", "inputs.A = 'GET /'\nbanner = true", "banner applies only"),
    ] {
        assert_refused(format!("address = 'http://{host}'\ncaptures.id = 'x'\n{rest}").parse::<SystemFile>(), expected);
    }
}
