//! Prediction on a pipe, which does its pending work whenever the input would block.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

use super::predictor::{PredictOptions, Predictor, VisitEvent, run_predictor};
use super::summary::PredictionSummary;
use crate::Input;
use crate::dataset::SampleOptions;
use dfalearn_core::{Control, Error, Model, Result};

const CHUNK_BYTES: usize = 1 << 16;

/// How long the reader waits for input before it reports that it is idle, the first time and then repeatedly.
const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(2);
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// As [`predict`](super::predict), for the file or pipe at `path`. `-` is standard input.
///
/// While a pipe has no data, cases time out by the wall clock and `visit` gets [`Idle`](super::PredictionEvent::Idle).
/// A thread reads the pipe, and outlives an early return until its next read ends.
///
/// # Errors
///
/// As [`predict`](super::predict).
pub fn predict_stream(
    model: &Model,
    path: &Path,
    sample_options: &SampleOptions,
    options: PredictOptions,
    control: &Control,
    visit: &mut VisitEvent<'_>,
) -> Result<PredictionSummary> {
    let predictor = RefCell::new(Predictor::new(model, options, visit)?);
    let (name, source): (String, Box<dyn Read + Send>) = if path == Path::new("-") {
        ("standard input".to_owned(), Box::new(io::stdin()))
    } else if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        (path.display().to_string(), Box::new(File::open(path).map_err(|error| Error::io(path.display(), error))?))
    } else {
        return run_predictor(&predictor, Input::open(path, control)?, sample_options);
    };
    let idle_error = RefCell::new(None);
    let on_idle = || {
        let result = control.check().and_then(|()| predictor.borrow_mut().handle_idle_input());
        result.map_err(|error| io::Error::other(idle_error.borrow_mut().insert(error).to_string()))
    };
    let reader = PollingReader { chunks: spawn_reader(source), current: Cursor::default(), on_idle: &on_idle };
    let input = Input::new(&name, reader).with_control(control).with_streaming(true);
    let summary = run_predictor(&predictor, input, sample_options);
    idle_error.take().map_or(summary, Err)
}

/// Reads `source` on a new thread. The channel closes at the end of the input or after an error.
fn spawn_reader(mut source: Box<dyn Read + Send>) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = sync_channel(4);
    std::thread::spawn(move || {
        let mut buffer = vec![0; CHUNK_BYTES];
        loop {
            let chunk = match source.read(&mut buffer) {
                Ok(0) => return,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result.map(|length| buffer[..length].to_vec()),
            };
            let has_failed = chunk.is_err();
            if sender.send(chunk).is_err() || has_failed {
                return;
            }
        }
    });
    receiver
}

struct PollingReader<'a> {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    on_idle: &'a dyn Fn() -> io::Result<()>,
}

impl Read for PollingReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut interval = FIRST_POLL_INTERVAL;
        while self.current.position() == self.current.get_ref().len() as u64 {
            match self.chunks.recv_timeout(std::mem::replace(&mut interval, POLL_INTERVAL)) {
                Ok(chunk) => self.current = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => (self.on_idle)()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
