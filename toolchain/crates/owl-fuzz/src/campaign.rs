//! Trials of a range of seeds, on several threads.

use std::ops::{ControlFlow, Range};
use std::sync::Mutex;

use crate::{Settings, Trial};

/// Which programs to try, and how.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// They are started in order.
    pub seeds: Range<u64>,
    /// Each tries one program at a time.
    pub threads: usize,
    /// For each trial.
    pub settings: Settings,
}

impl Campaign {
    /// Hands each trial to `observe` as it ends. After a break no trial starts, but those under way
    /// are still handed over, so every seed below the one that broke is seen.
    pub fn run(&self, observe: impl FnMut(Trial) -> ControlFlow<()> + Send) {
        let shared = Mutex::new((self.seeds.clone(), observe));
        let lock = || shared.lock().expect("no observer panics");
        let work = || {
            while let Some(seed) = { lock().0.next() } {
                let trial = Trial::run(seed, &self.settings);
                let (seeds, observe) = &mut *lock();
                if observe(trial).is_break() {
                    *seeds = 0..0;
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 0..self.threads {
                scope.spawn(|| owl_resolve::on_large_stack(work));
            }
        });
    }
}
