//! A hand-written loop, verified by Verus against a recursive tree that is made of the generated ones.

#![allow(unused_imports, clippy::single_match)]

use echo::{code, spec};
use owl_runtime::contract::*;
use owl_runtime::danger::prelude::*;
use owl_runtime::danger::vstd::prelude::*;
use owl_runtime::model::*;

verus! {

/// Takes `left` more messages, echoes those that decrypt, and ends with the number of echoes.
pub open spec fn serving(left: nat, echoed: nat) -> Tree
    decreases left,
{
    if left == 0 {
        done(integer(echoed))
    } else {
        then(spec::listen(), |heard: Value| {
            if is_case(heard, 1) {
                serving((left - 1) as nat, echoed)
            } else {
                then(spec::reply(payload(heard)), |sent: Value| serving((left - 1) as nat, echoed + 1))
            }
        })
    }
}

pub fn serve(io: &mut Io, messages: u64) -> (result: Result<u64, Error>)
    requires old(io).tree() == serving(messages as nat, 0),
    ensures finishes(*old(io), *final(io), result),
{
    let mut left = messages;
    let mut echoed: u64 = 0;
    while left > 0
        invariant
            io.tree() == serving(left as nat, echoed as nat),
            io.stack() == old(io).stack(),
            echoed + left <= messages,
        decreases left,
    {
        proof { reveal_with_fuel(serving, 2); }
        io.enter();
        let heard = code::listen(io)?;
        io.leave();
        match heard {
            None => {}
            Some(said) => {
                io.enter();
                code::reply(io, &said)?;
                io.leave();
                echoed += 1;
            }
        }
        left -= 1;
    }
    Ok(echoed)
}

} // verus!
