//! Times operations side by side. They take short turns, so that whatever else the machine does
//! slows them all alike.

use std::time::Duration;

const ROUNDS: usize = 61;

/// Repeats each operation for about `turn` in every round. Gives, by operation and round, the
/// seconds of one call.
pub fn take_turns(
    operations: &mut [impl FnMut()],
    turn: Duration,
    clock: impl Fn() -> Duration,
) -> Vec<Vec<f64>> {
    let time_each = |operation: &mut dyn FnMut(), count: u32| {
        let start = clock();
        (0..count).for_each(|_| operation());
        (clock() - start).as_secs_f64() / f64::from(count)
    };
    let fitting = |operation: &mut dyn FnMut()| {
        let best = (0..5).map(|_| time_each(operation, 4)).fold(f64::MAX, f64::min);
        // A coarse clock can read no time at all.
        (turn.as_secs_f64() / best.max(1e-8)).ceil() as u32
    };
    let counts: Vec<u32> = operations.iter_mut().map(|operation| fitting(operation)).collect();
    let mut times = vec![Vec::new(); operations.len()];
    for round in 0..ROUNDS {
        for position in 0..operations.len() {
            let next = (round + position) % operations.len();
            times[next].push(time_each(&mut operations[next], counts[next]));
        }
    }
    times
}

/// The 10th percentile, the median and the 90th.
pub fn spread(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    [10, 50, 90].map(|percent| values[values.len() * percent / 100])
}
