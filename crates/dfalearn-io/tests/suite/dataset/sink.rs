//! The times and lines that a `Sink` receives with the events of a log.

use dfalearn_core::sample::WordSink;
use dfalearn_core::{ModelKind, Result, Symbol};
use dfalearn_io::{DateOrder, EventMetadata, EventMode, Input, SampleOptions, Sink, read_unlabelled};

use super::events::build_xes_event;

/// Records each event as `case:start..end@line`, in seconds from the first time.
struct EventRecorder {
    mode: EventMode,
    case: String,
    origin: Option<i128>,
    events: Vec<String>,
}

impl WordSink for EventRecorder {
    fn symbol(&mut self, _: &str) -> Symbol {
        Symbol::new(0)
    }

    fn word(&mut self, _: &[Symbol], _: Option<bool>, _: u64) -> Result<()> {
        Ok(())
    }
}

impl Sink for EventRecorder {
    fn case(&mut self, name: &str) {
        self.case = name.into();
    }

    fn event_mode(&self) -> EventMode {
        self.mode
    }

    fn set_event_metadata(&mut self, events: &[EventMetadata]) {
        events.iter().for_each(|&event| self.stream_event(&self.case.clone(), Symbol::new(0), event).unwrap());
    }

    fn stream_event(&mut self, case: &str, _: Symbol, event: EventMetadata) -> Result<()> {
        let origin = *self.origin.get_or_insert(event.time.unwrap());
        let [start, end] = [event.time, event.end_time]
            .map(|time| time.map_or(String::new(), |time| ((time - origin) / 1_000_000_000).to_string()));
        self.events.push(format!("{case}:{start}..{end}@{}", event.line));
        Ok(())
    }
}

fn record_events(text: &str, mode: EventMode, options: &SampleOptions) -> Result<String> {
    let mut sink = EventRecorder { mode, case: String::new(), origin: None, events: Vec::new() };
    read_unlabelled(Input::new("log", text.as_bytes()), options, ModelKind::Detector, &mut sink)?;
    Ok(sink.events.join(" "))
}

#[test]
fn sink_receives_times_spans_and_lines() {
    let record = |text: &str, mode| record_events(text, mode, &SampleOptions::default()).unwrap();
    let log = "case,activity,start time,end time\nx,a,10,12\ny,a,11,15\nx,b,20,21\n";
    assert_eq!(record(log, EventMode::Traces), "");
    assert_eq!(record(log, EventMode::TimedTraces), "x:0..2@2 x:10..11@4 y:1..5@3");
    assert_eq!(record(log, EventMode::Stream), "x:0..2@2 y:1..5@3 x:10..11@4");
    assert_eq!(
        record("case,activity,date\nx,a,20240131\nx,b,20240201\n", EventMode::TimedTraces),
        "x:0..@2 x:86400..@3"
    );
    let event = |time| build_xes_event(&[("concept:name", "a"), ("time:timestamp", time)]);
    let xes = format!("<log><trace>{}\n{}</trace></log>", event("2024-01-01T00:00:00Z"), event("2024-01-01T00:01:00Z"));
    assert_eq!(record(&xes, EventMode::Stream), "1:0..@1 1:60..@2");
}

#[test]
fn ambiguous_dates_are_rejected_if_durations_depend_on_them() {
    let record = |text: &str, mode| record_events(text, mode, &SampleOptions::default());
    let log = "case,activity,time\nx,a,01/02/2024 10:00\nx,b,01/03/2024 10:00\n";
    assert_eq!(record(log, EventMode::Traces).unwrap(), "");
    for mode in [EventMode::TimedTraces, EventMode::Stream] {
        assert!(record(log, mode).unwrap_err().to_string().contains("the durations depend on it"));
        for (order, days) in [(DateOrder::MonthFirst, 1), (DateOrder::DayFirst, 29)] {
            let options = SampleOptions { date_order: Some(order), ..SampleOptions::default() };
            assert_eq!(record_events(log, mode, &options).unwrap(), format!("x:0..@2 x:{}..@3", days * 86_400));
        }
    }
    let same_day = log.replace("01/03/2024 10", "01/02/2024 11");
    assert_eq!(record(&same_day, EventMode::TimedTraces).unwrap(), "x:0..@2 x:3600..@3");
    let resolved = format!("{log}y,a,01/13/2024 10:00\n");
    assert_eq!(record(&resolved, EventMode::TimedTraces).unwrap(), "x:0..@2 x:86400..@3 y:950400..@4");
    assert!(record(&resolved, EventMode::Stream).is_err());
}
