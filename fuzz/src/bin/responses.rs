//! HTTP responses: a thread of this process gives the input in response to every request.
#![no_main]

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use dfalearn::teacher::{Server, StepCounter, trial::run_word};
use dfalearn::Word;
use dfalearn_fuzz::{create_control, ignore_sigpipe, log_result};

static RESPONSE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

static ADDRESS: LazyLock<SocketAddr> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = stream.write_all(&RESPONSE.lock().unwrap().clone()).and_then(|()| stream.shutdown(Shutdown::Write));
            let _ = stream.read_to_end(&mut Vec::new());
        }
    });
    address
});

libfuzzer_sys::fuzz_target!(init: ignore_sigpipe(), |data: &[u8]| {
    *RESPONSE.lock().unwrap() = data.to_vec();
    let file = format!(
        "address = 'http://{}'\nredirects = 2\ncaptures = {{ id.json = '/id', url.header = 'location' }}\n\
        inputs = {{ A = {{ request = 'POST /a/{{id}}', json.id = '{{id}}', headers.a = '{{id}}' }}, B = 'GET {{url}}' }}",
        *ADDRESS
    );
    let Ok(mut server) = Server::start(&file.parse().unwrap(), Duration::from_millis(50), &create_control()) else { return };
    log_result(run_word(&mut server, &Word::from_indices([0, 0, 1]), &mut StepCounter::default()));
});
