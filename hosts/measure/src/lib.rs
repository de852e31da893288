//! Races rivals with the timing that a generated crate's benchmark uses. The clock is the thread's
//! CPU time.

// Included, since the harness builds only beside one generated crate's runtime.
#[path = "../../../toolchain/crates/owl-harness/src/timing.rs"]
mod timing;

use std::time::Duration;

use cpu_time::ThreadTime;

use timing::{spread, take_turns};

const TURN: Duration = Duration::from_millis(5);

/// A name, and one operation.
pub type Rival<'a> = (&'a str, &'a mut dyn FnMut());

/// Prints each rival's median and spread. Returns how many times as fast the first is as the
/// fastest of the others: the median of that ratio over the rounds.
pub fn race(title: &str, rivals: &mut [Rival]) -> f64 {
    let mut operations: Vec<_> = rivals.iter_mut().map(|(_, operation)| operation).collect();
    let times = take_turns(&mut operations, TURN, || ThreadTime::now().as_duration());
    let spreads: Vec<_> =
        times.iter().map(|times| spread(times.iter().map(|seconds| seconds * 1e6))).collect();
    println!("{title}");
    for ((name, _), [low, median, high]) in rivals.iter().zip(&spreads) {
        println!("  {name:<20}{median:>9.2} µs  ({low:.2} to {high:.2})");
    }
    let fastest = (1..rivals.len())
        .min_by(|a, b| spreads[*a][1].total_cmp(&spreads[*b][1]))
        .expect("there is a rival");
    spread(times[fastest].iter().zip(&times[0]).map(|(theirs, ours)| theirs / ours))[1]
}

/// Prints a ratio: with a target, as a line of `make bench`.
pub fn report(name: &str, ratio: f64, target: Option<f64>) {
    match target {
        Some(target) => println!(
            "{name}\t{ratio:.3}\t>= {target}\t{}",
            if ratio >= target { "met" } else { "short" }
        ),
        None => println!("{name}: {ratio:.2}"),
    }
}
