//! Feeds every def random, truncated and bit-flipped messages and public arguments. A panic is the
//! only failure.

use fastrand::Rng;
use owl_runtime::danger::Dynamic;
use owl_runtime::{Address, Public};

use crate::actor::Call;
use crate::honest::Run;
use crate::values::{Unmade, generator};

fn mangled(bytes: &[u8], random: &mut Rng) -> Public {
    let mut bytes = bytes.to_vec();
    match random.u8(..5) {
        0 => bytes.truncate(random.usize(..=bytes.len())),
        1 => bytes.extend((0..random.usize(1..40)).map(|_| random.u8(..))),
        2 => random.fill(&mut bytes),
        3 if !bytes.is_empty() => {
            let bit = random.usize(..8 * bytes.len());
            bytes[bit / 8] ^= 1 << (bit % 8);
        }
        _ => bytes = (0..random.usize(..300)).map(|_| random.u8(..)).collect(),
    }
    bytes[..].into()
}

/// The calls that the run made, and one with made-up arguments for each def that it did not start.
fn starting_points(run: &Run) -> Result<Vec<(usize, Call)>, Unmade> {
    let recorded = run.scenario.steps.iter().zip(&run.records);
    let mut calls: Vec<_> = recorded
        .filter_map(|(step, record)| Some((step.party, record.as_ref()?.0.clone())))
        .collect();
    for (party, plan) in run.cast.plan.parties.iter().enumerate() {
        for (def, plan) in plan.defs.iter().enumerate() {
            if !calls.iter().any(|(other, call)| (*other, call.def) == (party, def)) {
                let arguments = run.cast.arguments(&plan.arguments, &[])?;
                calls.push((party, Call { def, seed: 0, arguments, incoming: Vec::new() }));
            }
        }
    }
    Ok(calls)
}

/// Gives the number of calls made.
pub fn fuzz(run: &Run, rounds: usize) -> Result<usize, Unmade> {
    let (mut random, mut made) = (generator("fuzz"), 0);
    for (party, mut honest) in starting_points(run)? {
        while run.cast.actor(party).perform(&honest, false).is_waiting() {
            let any = random.choice(&run.messages).map(|message| message.bytes.clone());
            honest.incoming.push((any.unwrap_or_default(), Address::Anywhere));
        }
        for _ in 0..rounds {
            let mut call = honest.clone();
            let arguments = call.arguments.iter_mut().filter_map(|value| match value {
                Dynamic::Public(bytes) => Some(bytes),
                _ => None,
            });
            let inputs: Vec<_> =
                call.incoming.iter_mut().map(|(bytes, _)| bytes).chain(arguments).collect();
            let Some(input) = random.choice(inputs) else { break };
            *input = mangled(input, &mut random);
            run.cast.actor(party).perform(&call, false);
            made += 1;
        }
    }
    Ok(made)
}
