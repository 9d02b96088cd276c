//! Distributes jobs among threads that each need their own copy of the engine.

use std::sync::Mutex;

use rayon::prelude::*;

use dfalearn_core::Control;

/// The expected work, in folded pairs, below which waking another thread costs more than it saves.
const MIN_PARALLEL_WORK: u64 = 20_000;

/// The maximum number of engine nodes in all copies, which bounds memory on a machine with many cores.
const MAX_COPIED_NODES: usize = 40_000_000;

/// One worker, and copies of it that are made when there is first enough work for them.
#[derive(Clone)]
pub(super) struct WorkerPool<Worker> {
    workers: Vec<Worker>,
    size: usize,
    control: Control,
}

impl<Worker: Clone + Send> WorkerPool<Worker> {
    /// Creates a pool for a `worker` whose engine has `nodes` nodes.
    pub(super) fn new(worker: Worker, nodes: usize, control: &Control) -> Self {
        let size = control.threads().min(1 + MAX_COPIED_NODES / nodes);
        WorkerPool { workers: vec![worker], size, control: control.clone() }
    }

    /// Creates a single-threaded pool, for use inside the job of another pool.
    pub(super) fn sequential(worker: Worker) -> Self {
        WorkerPool { workers: vec![worker], size: 1, control: Control::new() }
    }

    pub(super) fn leader(&mut self) -> &mut Worker {
        &mut self.workers[0]
    }

    pub(super) fn workers(&mut self) -> &mut [Worker] {
        &mut self.workers
    }

    pub(super) fn into_leader(mut self) -> Worker {
        self.workers.swap_remove(0)
    }

    /// Runs `job` on every item, in parallel if `expected_work` justifies it. The result of `job` must not depend on
    /// the worker. Each worker takes chunks of adjacent items.
    pub(super) fn for_each<Item: Send>(
        &mut self,
        items: &mut [Item],
        expected_work: u64,
        job: impl Fn(&mut Worker, &mut Item) + Sync,
    ) {
        if self.size == 1 || items.len() == 1 || expected_work < MIN_PARALLEL_WORK {
            return items.iter_mut().for_each(|item| job(&mut self.workers[0], item));
        }
        while self.workers.len() < self.size {
            self.workers.push(self.workers[0].clone());
        }
        let chunks = Mutex::new(items.chunks_mut(1 + items.len() / (128 * self.size)));
        let (next_chunk, job) = (&|| chunks.lock().ok()?.next(), &job);
        let tasks = self.workers.iter_mut().map(|worker| -> Task<'_> {
            Box::new(move || {
                while let Some(chunk) = next_chunk() {
                    chunk.iter_mut().for_each(|item| job(worker, item));
                }
            })
        });
        run_tasks(tasks.collect(), &self.control);
    }
}

type Task<'a> = Box<dyn FnMut() + Send + 'a>;

/// Runs `tasks` on the threads of `control`. It is not generic, so that rayon's code is compiled only once.
fn run_tasks(mut tasks: Vec<Task<'_>>, control: &Control) {
    control.parallel(|| tasks.par_iter_mut().for_each(|task| task()));
}
