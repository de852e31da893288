//! HKDF cannot tell all salts apart: HMAC pads a short key with zeros, and hashes a long one.
//!
//! The logic takes `0x01` and `0x0100` for two salts, with two outputs. Where a proof gains from
//! that, it must show that the salts in question differ to HKDF too. Otherwise it has the hole
//! `salt-length`.

use owl_resolve::ir::{MemberId, Strictness};

use super::counters::proved_size;
use crate::checker::{Elaborator, Judge, Scopes};
use crate::env::Scope;
use crate::findings::{Record, Trust};
use crate::hkdf::{SHORTEST_BLOCK, Salt};
use crate::rules::types::proves_for_suite;
use crate::term::{Bind, Index, KdfInputs, Prop, PropKind, Sorted, Table, Value};

/// Whether the adversary may take some key below this table by itself, and so with it the key of a
/// twin salt.
fn has_stealable_output(scope: Scope, table: &Table) -> bool {
    scope.all_outputs(table).iter().any(|output| output.strictness == Strictness::Unmarked)
}

/// That HKDF takes the two salts for one.
pub fn confusable(left: Value, right: Value) -> Prop {
    Prop::new(PropKind::SameSalt { left, right })
}

fn ignores_salt(cx: &mut Judge, table: &Table, key: Value, inputs: KdfInputs) -> bool {
    cx.scoped(|cx| {
        let [other] = cx.context.fresh_ghosts();
        !table.cases_for(other, inputs.info, key).iter().any(|case| case.mentions(other))
    })
}

fn has_no_case_for_a_twin(cx: &mut Judge, table: &Table, key: Value, inputs: KdfInputs) -> bool {
    cx.scoped(|cx| {
        let [other] = cx.context.fresh_ghosts();
        let mut indices: Vec<Index> = Vec::new();
        let applies = Prop::any(table.cases_for(other, inputs.info, key).iter().map(|case| {
            let own = cx.context.fresh_indices(case.indices);
            indices.extend(&own);
            case.at(&own).condition
        }));
        // Without the fresh variables, it is the same question for each slice of one call.
        let twin = confusable(other, inputs.salt).and(applies);
        let is_same = twin.implies(other.equals(inputs.salt));
        proves_for_suite(cx, is_same.for_all(&[other]).for_all(&indices))
    })
}

/// Whether this `dualkdf` or `odh` table is proved to say nothing else of a salt that HKDF takes
/// for this one.
pub fn is_free_of_twins(cx: &mut Judge, table: &Table, key: Value, inputs: KdfInputs) -> bool {
    ignores_salt(cx, table, key, inputs) || has_no_case_for_a_twin(cx, table, key, inputs)
}

/// For a call that a case of this `dualkdf` or `odh` table names: no other call has the same output
/// under another type or label. That holds if the table treats all salts alike, or has no case for
/// another salt that HKDF takes for this one. Otherwise the salt is recorded, to be compared with
/// those of the table's other calls.
pub fn account_for_named_salt(
    cx: &mut Elaborator,
    owner: Option<MemberId>,
    table: &Table,
    key: Value,
    inputs: KdfInputs,
) {
    let salt = inputs.salt;
    let has_own_label = has_stealable_output(cx.scope(), table);
    let is_safe = (!has_own_label && ignores_salt(cx, table, key, inputs))
        || has_no_case_for_a_twin(cx, table, key, inputs);
    if !is_safe {
        let salt = match salt.as_bytes() {
            Some(bytes) if bytes.len() <= SHORTEST_BLOCK => Salt::Literal(bytes.to_vec()),
            _ => proved_size(cx, salt).map_or(Salt::Unknown, Salt::OfSize),
        };
        cx.record(Record::SaltUse { node: cx.site().node.0, table: owner.map(|id| id.0), salt });
    }
}

/// For a Diffie-Hellman value that is taken as harmless wherever no `odh` case applies to it: none
/// applies for a salt that HKDF takes for this one either, or else that is recorded as a hole.
/// `is_claimed` is bound over the salt.
pub fn account_for_unnamed_salt(cx: &mut Elaborator, salt: Value, is_claimed: Bind<Prop>) {
    if is_claimed.body.is_closed() {
        return;
    }
    let has_no_twin = cx.scoped(|cx| {
        let [other] = cx.context.fresh_ghosts();
        let twin = confusable(other, salt).and(is_claimed.of(other));
        twin.implies(other.equals(salt).or(is_claimed.of(salt))).for_all(&[other])
    });
    if !proves_for_suite(cx, has_no_twin) {
        cx.trust(Trust::SaltLength, "no salt that an `odh` names is this one, padded or hashed");
    }
}

/// What `kdf_inj_lemma` says of the salts of two equal outputs.
pub fn equal_salts(cx: &mut Elaborator, left: Value, right: Value) -> Prop {
    if left.as_bytes().is_some() && right.as_bytes().is_some() {
        return confusable(left, right);
    }
    if left != right && !proves_for_suite(cx, confusable(left, right).implies(left.equals(right))) {
        cx.trust(Trust::SaltLength, "the salts compared here have the same length");
    }
    left.equals(right)
}
