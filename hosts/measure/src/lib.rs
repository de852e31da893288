//! Times rivals side by side. They take short turns, so that whatever else the machine does slows them all alike, and
//! the clock is the thread's CPU time.

use std::time::Duration;

use cpu_time::ThreadTime;

const ROUNDS: usize = 61;
const TURN: Duration = Duration::from_millis(5);

/// A name, and one operation.
pub type Rival<'a> = (&'a str, &'a mut dyn FnMut());

fn quartiles(mut values: Vec<f64>) -> [f64; 3] {
    values.sort_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| values[values.len() * quarter / 4])
}

fn microseconds_each(operation: &mut dyn FnMut(), count: u32) -> f64 {
    let start = ThreadTime::now();
    (0..count).for_each(|_| operation());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(count)
}

/// Prints each rival's median and quartiles. Returns how many times as fast the first is as the fastest of the others:
/// the median of that ratio over the rounds.
pub fn race(title: &str, rivals: &mut [Rival]) -> f64 {
    let fitting = |(_, operation): &mut Rival| {
        let best = (0..5).map(|_| microseconds_each(operation, 4)).fold(f64::MAX, f64::min);
        (TURN.as_secs_f64() * 1e6 / best).ceil() as u32
    };
    let counts: Vec<u32> = rivals.iter_mut().map(fitting).collect();
    let mut times = vec![Vec::new(); rivals.len()];
    for round in 0..ROUNDS {
        for turn in 0..rivals.len() {
            let rival = (round + turn) % rivals.len();
            times[rival].push(microseconds_each(rivals[rival].1, counts[rival]));
        }
    }
    let spreads: Vec<[f64; 3]> = times.iter().cloned().map(quartiles).collect();
    println!("{title}");
    for ((name, _), [low, median, high]) in rivals.iter().zip(&spreads) {
        println!("  {name:<20}{median:>9.2} µs  ({low:.2} to {high:.2})");
    }
    let fastest = (1..rivals.len()).min_by(|a, b| spreads[*a][1].total_cmp(&spreads[*b][1])).expect("there is a rival");
    quartiles(times[fastest].iter().zip(&times[0]).map(|(theirs, ours)| theirs / ours).collect())[1]
}

/// Prints a ratio: with a target, as a line of `make bench`.
pub fn report(name: &str, ratio: f64, target: Option<f64>) {
    match target {
        Some(target) => println!("{name}\t{ratio:.3}\t>= {target}\t{}", if ratio >= target { "met" } else { "short" }),
        None => println!("{name}: {ratio:.2}"),
    }
}
