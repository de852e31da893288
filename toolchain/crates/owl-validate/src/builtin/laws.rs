//! The two laws of a codec, proved of the specification's own functions by following every path through them.

use super::spec::Specification;
use super::term::{Node, Term};
use super::world::World;
use crate::fault::{Checked, Fault, FaultKind};
use crate::gate::spec::{Claim, Law};
use crate::types::{Type, Types};

pub fn check(law: &Law, types: &Types, spec: &Specification) -> Checked {
    let mut world = World::new(types, spec);
    loop {
        world.go_back_to(Default::default());
        if holds_on_this_path(law, &mut world) != Some(true) {
            let (kind, message) = match law.claim {
                _ if world.is_out_of_budget() => {
                    (FaultKind::Undecided, "this format has too many cases for the validator")
                }
                Claim::RoundTrip { .. } => (FaultKind::Mismatch, "decoding does not undo encoding"),
                Claim::Unique => (FaultKind::Mismatch, "the decoder accepts bytes that are not the value's encoding"),
            };
            return Err(Fault {
                kind,
                message: message.into(),
                at: law.name.span(),
                in_spec: Some(spec.0[law.decode].body.at),
            });
        }
        if !world.choices.advance() {
            return Ok(());
        }
    }
}

fn holds_on_this_path(law: &Law, world: &mut World) -> Option<bool> {
    match &law.claim {
        Claim::RoundTrip { of, fits } => {
            let value = world.unknown(of);
            if let Some(fits) = fits {
                let premise = applied(*fits, value, world)?;
                if world.decide(premise, &Type::Bool)? == Node::Bool(false) {
                    return Some(true);
                }
            }
            let bytes = applied(law.encode, value, world)?;
            let (decoded, expected) = (applied(law.decode, bytes, world)?, world.terms.some(value));
            Some(world.are_equal(decoded, expected))
        }
        Claim::Unique => {
            let bytes = world.unknown(&Type::Public);
            let decoded = applied(law.decode, bytes, world)?;
            match world.terms.node(decoded) {
                Node::Case(2, value) => {
                    let encoded = applied(law.encode, value, world)?;
                    Some(world.are_equal(encoded, bytes))
                }
                other => Some(matches!(other, Node::Case(..))),
            }
        }
    }
}

fn applied(function: usize, argument: Term, world: &mut World) -> Option<Term> {
    let application = world.terms.make(Node::Apply(function, [argument].into()));
    world.unfolded(application)
}
