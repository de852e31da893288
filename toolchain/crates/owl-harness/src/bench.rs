//! Times each completed step of an honest run, by giving it the same messages again on a fresh party.

use std::time::{Duration, Instant};

use owl_runtime::danger::meter;
use serde_json::{Value, json};

use crate::actor::{Cast, Letter};
use crate::honest::Run;
use crate::values::{Unmade, flattened};

const PAYLOADS: [usize; 3] = [64, 1420, 16384];
const TIME_PER_PARTY: Duration = Duration::from_millis(60);
const FEWEST_SAMPLES: usize = 21;
const MOST_SAMPLES: usize = 2000;

#[derive(Default)]
struct Samples {
    times: Vec<Duration>,
    /// Metering slows a def, so the share comes from runs of its own.
    metered: Duration,
    in_primitives: Duration,
}

fn size(letters: &[Letter]) -> usize {
    letters.iter().map(|(bytes, _)| bytes.len()).sum()
}

/// How many bytes a step took in and gave out, if it completed.
fn traffic(run: &Run, step: usize) -> Option<usize> {
    let (call, attempt) = run.records[step].as_ref().filter(|_| run.outcome(step).reason().is_none())?;
    Some(
        size(&call.incoming)
            + size(&attempt.sent)
            + call.arguments.iter().map(|value| flattened(value).len()).sum::<usize>(),
    )
}

/// By step.
fn sample(run: &Run) -> Vec<Samples> {
    let mut samples: Vec<_> = run.records.iter().map(|_| Samples::default()).collect();
    for (party, order) in run.orders.iter().enumerate() {
        let calls = || order.iter().filter_map(|step| Some((*step, &run.records[*step].as_ref()?.0)));
        let start = Instant::now();
        for _ in (0..MOST_SAMPLES).take_while(|round| *round < FEWEST_SAMPLES || start.elapsed() < TIME_PER_PARTY) {
            let mut actor = run.cast.actor(party);
            calls().for_each(|(step, call)| samples[step].times.push(actor.perform(call, false).time));
        }
        for _ in 0..FEWEST_SAMPLES {
            let mut actor = run.cast.actor(party);
            for (step, call) in calls() {
                let (attempt, spent) = meter::measure(|| actor.perform(call, false));
                samples[step].metered += attempt.time;
                samples[step].in_primitives += spent;
            }
        }
    }
    samples.iter_mut().for_each(|samples| samples.times.sort());
    samples
}

fn row(run: &Run, step: usize) -> Value {
    json!({"party": run.cast.plan.parties[run.scenario.steps[step].party].name, "def": run.def(step).site.def})
}

fn timing(run: &Run, step: usize, samples: &Samples) -> Value {
    let mut row = row(run, step);
    for (key, percent) in [("p10_ns", 10), ("median_ns", 50), ("p90_ns", 90)] {
        row[key] = (samples.times[samples.times.len() * percent / 100].as_nanos() as u64).into();
    }
    row["samples"] = samples.times.len().into();
    row
}

pub fn bench(run: &Run) -> Result<Value, Unmade> {
    let (mut defs, mut not_timed, mut throughput) = (Vec::new(), Vec::new(), Vec::new());
    for (step, samples) in sample(run).iter().enumerate() {
        match (&run.records[step], run.outcome(step).reason()) {
            (Some((call, attempt)), None) => {
                let mut row = timing(run, step, samples);
                row["bytes_sent"] = size(&attempt.sent).into();
                row["bytes_received"] = size(&call.incoming).into();
                row["primitive_share"] =
                    samples.in_primitives.div_duration_f64(samples.metered.max(Duration::from_nanos(1))).into();
                defs.push(row);
            }
            (_, reason) => {
                let mut row = row(run, step);
                row["reason"] = reason.into();
                not_timed.push(row);
            }
        }
    }
    for payload in PAYLOADS {
        let cast = Cast::new(run.cast.protocol, run.cast.plan, payload)?;
        let larger = Run::play(&cast, run.scenario);
        let carries_payload =
            |step: &usize| traffic(&larger, *step).zip(traffic(run, *step)).is_some_and(|(a, b)| a > b);
        let steps: Vec<_> = (0..run.records.len()).filter(carries_payload).collect();
        let samples = if steps.is_empty() { Vec::new() } else { sample(&larger) };
        for step in steps {
            let mut row = timing(&larger, step, &samples[step]);
            row["payload_bytes"] = payload.into();
            row["megabytes_per_second"] =
                row["median_ns"].as_f64().map(|time| payload as f64 * 1e3 / time.max(1.0)).into();
            throughput.push(row);
        }
    }
    Ok(json!({
        "suite": run.cast.plan.suite,
        "provider": owl_runtime::PROVIDER,
        "scenario": run.scenario.name,
        "completed": run.is_complete(),
        "defs": defs,
        "throughput": throughput,
        "not_timed": not_timed,
    }))
}
