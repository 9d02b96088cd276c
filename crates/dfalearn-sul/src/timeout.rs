//! Timeouts for replies whose end neither a count nor a barrier marks.
//!
//! Long timeouts are safe and short ones are fast. A request gets a long one until it has gone unanswered once, and
//! then at exponentially growing intervals. Reading continues after its first reply only at such intervals, or if it
//! has had a second reply.

use std::time::{Duration, Instant};

/// A timeout is this multiple of the latency that it must cover.
const SAFETY_FACTOR: u32 = 2;

/// What has been measured of one request.
#[derive(Clone, Default)]
struct LatencyStatistics {
    send_count: u64,
    silence_count: u64,
    has_several_replies: bool,
    short_timeout: Duration,
    /// The sum of the latencies of its first replies, and their number.
    total_latency: Duration,
    latency_count: u32,
    /// In this run, the longest time from sending it without a reply to the next reply, which may have been its own.
    max_late_latency: Duration,
    /// If the server has closed the connection after its replies, the longest time that this took.
    close_latency: Option<Duration>,
    /// Whether the connection has since stayed open after its replies.
    has_stayed_open: bool,
}

/// The timeouts for the replies to one request.
#[derive(Clone, Copy)]
pub(crate) struct ReplyTimeouts {
    pub(crate) first: Duration,
    pub(crate) further: Duration,
}

/// Chooses each request's timeouts from its measured latencies. Requests are identified by their index.
pub(crate) struct AdaptiveTimeout {
    latency_statistics: Vec<LatencyStatistics>,
    long_timeout: Duration,
    /// The requests that have gone unanswered since the last reply, and when they were sent.
    unanswered: Vec<(usize, Instant)>,
    /// While a run is replayed to look for missed replies, the minimum timeouts.
    pub(crate) retry_timeouts: Option<ReplyTimeouts>,
    /// While a run is replayed to see whether a request closes its connection, that request and the timeout.
    pub(crate) close_probe: Option<(usize, Duration)>,
    /// How often a timeout has been lengthened.
    pub(crate) adjustment_count: u64,
    /// The time spent in waits that timed out.
    pub(crate) idle_time: Duration,
}

/// Returns true if `count` is 0 or a power of 8.
fn is_probe_due(count: u64) -> bool {
    count == 0 || (count.is_power_of_two() && count.trailing_zeros().is_multiple_of(3))
}

impl AdaptiveTimeout {
    pub(crate) fn new(request_count: usize, short_timeout: Duration, long_timeout: Duration) -> Self {
        AdaptiveTimeout {
            latency_statistics: vec![LatencyStatistics { short_timeout, ..Default::default() }; request_count],
            long_timeout,
            unanswered: Vec::new(),
            retry_timeouts: None,
            close_probe: None,
            adjustment_count: 0,
            idle_time: Duration::ZERO,
        }
    }

    pub(crate) fn begin_run(&mut self) {
        self.unanswered.clear();
        self.latency_statistics.iter_mut().for_each(|statistics| statistics.max_late_latency = Duration::ZERO);
    }

    /// Records that a reply has arrived, which may belong to any unanswered request.
    pub(crate) fn resolve_unanswered(&mut self) {
        for (request, send_time) in self.unanswered.drain(..) {
            let statistics = &mut self.latency_statistics[request];
            statistics.max_late_latency = statistics.max_late_latency.max(send_time.elapsed());
        }
    }

    /// Returns the timeout for a reply to `request` that has arrived before, after the same inputs.
    pub(crate) fn get_expected_reply_timeout(&self, request: usize) -> Duration {
        self.long_timeout.max(self.get_reply_timeouts(request).first)
    }

    pub(crate) fn get_reply_timeouts(&self, request: usize) -> ReplyTimeouts {
        let statistics = &self.latency_statistics[request];
        let mean_latency = statistics.total_latency / statistics.latency_count.max(1);
        let short_timeout = statistics.short_timeout.max(SAFETY_FACTOR * mean_latency);
        let first = match statistics.silence_count {
            0 => short_timeout.max(self.long_timeout),
            count if is_probe_due(count) => short_timeout.max(self.long_timeout / 4),
            _ => short_timeout,
        };
        let reads_further = statistics.has_several_replies || is_probe_due(statistics.send_count);
        let further = if reads_further { statistics.short_timeout } else { Duration::ZERO };
        self.retry_timeouts.map_or(ReplyTimeouts { first, further }, |minimum| ReplyTimeouts {
            first: first.max(minimum.first).max(SAFETY_FACTOR * statistics.max_late_latency),
            further: further.max(minimum.further),
        })
    }

    /// Records the `latencies` of the replies to `request`, and the `idle_time` after the last. Returns true if it got
    /// several replies, and was not known to.
    pub(crate) fn record_replies(&mut self, request: usize, latencies: &[Duration], idle_time: Duration) -> bool {
        let is_retry = self.retry_timeouts.is_some();
        if latencies.is_empty() && !is_retry {
            self.unanswered.extend(Instant::now().checked_sub(idle_time).map(|send_time| (request, send_time)));
        } else {
            self.resolve_unanswered();
        }
        let statistics = &mut self.latency_statistics[request];
        self.idle_time += idle_time;
        statistics.send_count += 1;
        let Some((&first, further)) = latencies.split_first() else {
            statistics.silence_count += u64::from(!is_retry);
            return false;
        };
        statistics.total_latency += first;
        statistics.latency_count = statistics.latency_count.saturating_add(1);
        let is_unexpected = !further.is_empty() && !statistics.has_several_replies;
        // Outside a retry, a second reply may belong to an earlier request, and a latency may be due to load.
        let may_be_silent = statistics.silence_count > 0 && (is_probe_due(statistics.silence_count) || is_retry);
        let further = if is_retry { further } else { &[] };
        let max_latency = further.iter().copied().chain(may_be_silent.then_some(first)).max().unwrap_or_default();
        if SAFETY_FACTOR * max_latency > statistics.short_timeout || (is_unexpected && is_retry) {
            statistics.short_timeout = statistics.short_timeout.max(SAFETY_FACTOR * max_latency);
            statistics.has_several_replies |= !further.is_empty();
            self.adjustment_count += 1;
        }
        is_unexpected
    }

    /// Doubles the short timeout of `request`, one of whose replies was missed.
    pub(crate) fn double_timeout(&mut self, request: usize) {
        self.latency_statistics[request].short_timeout *= 2;
    }

    /// Returns how long to wait for the server to close the connection after its replies to `request`.
    pub(crate) fn get_close_timeout(&self, request: usize) -> Duration {
        let statistics = &self.latency_statistics[request];
        let minimum = if statistics.has_stayed_open { statistics.short_timeout } else { self.long_timeout / 4 };
        let timeout = statistics.close_latency.map(|latency| minimum.max(SAFETY_FACTOR * latency));
        let probe_timeout = self.close_probe.and_then(|(probed, timeout)| (probed == request).then_some(timeout));
        timeout.max(probe_timeout).unwrap_or_default()
    }

    /// Records the `latency` with which the connection closed after `request`, or `None` if it stayed open.
    pub(crate) fn record_close(&mut self, request: usize, latency: Option<Duration>) {
        let statistics = &mut self.latency_statistics[request];
        statistics.has_stayed_open |= statistics.close_latency.is_some() && latency.is_none();
        statistics.close_latency = statistics.close_latency.max(latency.map(|latency| latency.min(self.long_timeout)));
    }
}
