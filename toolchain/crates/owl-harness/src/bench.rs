//! Times each completed step of an honest run, by giving it the same messages again on a fresh
//! party.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use owl_runtime::danger::meter;

use crate::actor::{Call, Cast, Letter};
use crate::honest::Run;
use crate::report::{Bench, DefTiming, NotTimed, Throughput, Timing};
use crate::timing::{spread, take_turns};
use crate::values::{Unmade, flattened};

const PAYLOADS: [usize; 3] = [64, 1420, 16384];
const TURN: Duration = Duration::from_millis(1);
const METERED_RUNS: usize = 21;

fn size(letters: &[Letter]) -> usize {
    letters.iter().map(|(bytes, _)| bytes.len()).sum()
}

/// How many bytes a step took in and gave out, if it completed.
fn traffic(run: &Run, step: usize) -> Option<usize> {
    let (call, attempt) =
        run.records[step].as_ref().filter(|_| run.outcome(step).reason().is_none())?;
    Some(
        size(&call.incoming)
            + size(&attempt.sent)
            + call.arguments.iter().map(|value| flattened(value).len()).sum::<usize>(),
    )
}

/// The steps that a party took, in its order.
fn calls<'a>(run: &'a Run, party: usize) -> impl Iterator<Item = (usize, &'a Call)> {
    run.orders[party].iter().filter_map(|step| Some((*step, &run.records[*step].as_ref()?.0)))
}

/// Nanoseconds, by run and step. Every party of every run takes its turns with the others.
fn sample(runs: &[&Run]) -> Vec<Vec<Vec<f64>>> {
    let times: Vec<_> =
        runs.iter().map(|run| RefCell::new(vec![Vec::new(); run.records.len()])).collect();
    let mut parties = Vec::new();
    for (run, times) in runs.iter().zip(&times) {
        for party in (0..run.orders.len()).filter(|party| calls(run, *party).next().is_some()) {
            parties.push(move || {
                let mut actor = run.cast.actor(party);
                for (step, call) in calls(run, party) {
                    times.borrow_mut()[step]
                        .push(actor.perform(call, false).time.as_nanos() as f64);
                }
            });
        }
    }
    let start = Instant::now();
    take_turns(&mut parties, TURN, || start.elapsed());
    times.into_iter().map(RefCell::into_inner).collect()
}

/// By step. Metering slows a def, so the share comes from runs of its own.
fn primitive_shares(run: &Run) -> Vec<f64> {
    let mut totals = vec![(Duration::ZERO, Duration::from_nanos(1)); run.records.len()];
    for party in 0..run.orders.len() {
        for _ in 0..METERED_RUNS {
            let mut actor = run.cast.actor(party);
            for (step, call) in calls(run, party) {
                let (attempt, spent) = meter::measure(|| actor.perform(call, false));
                totals[step].0 += spent;
                totals[step].1 += attempt.time;
            }
        }
    }
    totals.into_iter().map(|(in_primitives, whole)| in_primitives.div_duration_f64(whole)).collect()
}

fn timing(run: &Run, step: usize, times: &[f64]) -> Timing {
    let [p10_ns, median_ns, p90_ns] = spread(times.iter().copied()).map(|time| time as u64);
    let (party, def) = (run.party_name(step).into(), run.def(step).site.def.clone());
    Timing { party, def, p10_ns, median_ns, p90_ns, samples: times.len() }
}

pub fn bench(run: &Run) -> Result<Bench, Unmade> {
    let casts =
        PAYLOADS.iter().map(|payload| Cast::new(run.cast.protocol, run.cast.plan, *payload));
    let casts = casts.collect::<Result<Vec<_>, _>>()?;
    let carriers = |larger: &Run| {
        let grew = |step: &usize| {
            traffic(larger, *step).zip(traffic(run, *step)).is_some_and(|(a, b)| a > b)
        };
        (0..run.records.len()).filter(grew).collect::<Vec<_>>()
    };
    let larger = casts.iter().map(|cast| Run::play(cast, run.scenario));
    let larger: Vec<_> = larger.filter(|larger| !carriers(larger).is_empty()).collect();
    let times = sample(&Vec::from_iter([run].into_iter().chain(&larger)));

    let (mut defs, mut not_timed, mut throughput) = (Vec::new(), Vec::new(), Vec::new());
    for (step, share) in primitive_shares(run).into_iter().enumerate() {
        if let Some(reason) = run.outcome(step).reason() {
            let (party, def) = (run.party_name(step).into(), run.def(step).site.def.clone());
            not_timed.push(NotTimed { party, def, reason: reason.into() });
        } else {
            let (call, attempt) = run.records[step].as_ref().expect("it ran, since it completed");
            defs.push(DefTiming {
                timing: timing(run, step, &times[0][step]),
                bytes_sent: size(&attempt.sent),
                bytes_received: size(&call.incoming),
                primitive_share: share,
            });
        }
    }
    for (larger, times) in larger.iter().zip(&times[1..]) {
        let payload_bytes = larger.cast.payload;
        for step in carriers(larger) {
            let timing = timing(larger, step, &times[step]);
            let megabytes_per_second = payload_bytes as f64 * 1e3 / timing.median_ns.max(1) as f64;
            throughput.push(Throughput { timing, payload_bytes, megabytes_per_second });
        }
    }
    Ok(Bench {
        suite: run.cast.plan.suite.clone(),
        provider: owl_runtime::PROVIDER,
        scenario: run.scenario.name.clone(),
        completed: run.is_complete(),
        defs,
        throughput,
        not_timed,
    })
}
