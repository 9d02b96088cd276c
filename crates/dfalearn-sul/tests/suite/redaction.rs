//! A secret reaches no output, in any encoding that a server commonly uses.

use dfalearn_core::{Control, Symbol};
use dfalearn_sul::{Server, System};

use crate::common::TIMEOUT;

#[test]
fn encoded_forms_of_a_capture_are_replaced() {
    // The encodings are those of Python's base64, urllib.parse and json modules.
    let cases = [
        ("cD8gcy9zfn7DqSI+", "{secret}"),
        ("cD8gcy9zfn7DqSI-", "{secret}"),
        ("cD8gcy9zfn7DqSI%2B", "{secret}"),
        ("YTpwPyBzL3N+fsOpIj4=", "YTp{secret}"),
        ("AHA/IHMvc35+w6kiPng=", "AH{secret}ng="),
        ("p%3F%20s/s~~%C3%A9%22%3E&", "{secret}&"),
        ("p%3f+s%2fs%7e%7e%c3%a9%22%3e", "{secret}"),
        (r#"p? s/s~~\u00e9\">"#, "{secret}"),
        ("100% plain", "100% plain"),
    ];
    let inputs = String::from_iter(cases.iter().enumerate().map(|(index, case)| format!("I{index} = '{}'\n", case.0)));
    let file =
        format!("start = 'cat'\ncaptures.secret = 'is (.*)'\nreset.send = 'is p? s/s~~é\">'\n[inputs]\n{inputs}");
    let mut server = Server::start(&file.parse().unwrap(), TIMEOUT, &Control::new()).unwrap();
    for (index, (encoded, expected)) in cases.into_iter().enumerate() {
        assert_eq!(server.step(Symbol::new(index)).unwrap(), expected, "{encoded}");
    }
}
