//! HKDF cannot tell all salts apart: HMAC pads a short key with zeros, and hashes a long one.
//!
//! The logic takes `0x01` and `0x0100` for two salts, with two outputs. Where a proof gains from that, it must show
//! that the salts in question differ to HKDF too. Otherwise it has the hole `salt-length`.

use owl_resolve::ir::{MemberId, Strictness};
use serde::{Deserialize, Serialize};

use super::name_types::{Case, cases_of};
use crate::checker::Checker;
use crate::findings::{Record, Trust};
use crate::term::{Op, Term};

/// HMAC pads a salt of up to this many bytes with zeros, under each hash that a suite can have.
pub const SHORTEST_BLOCK: usize = 64;

/// What is known of the salt of one call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Salt {
    /// Of at most [`SHORTEST_BLOCK`] bytes.
    Literal(Vec<u8>),
    OfSize(u64),
    Unknown,
}

impl Salt {
    /// Whether HKDF takes two such salts for one only if they are equal.
    pub fn stays_apart_from(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Literal(ours), Self::Literal(theirs)) => ours == theirs || unpadded(ours) != unpadded(theirs),
            _ => self.size().is_some() && self.size() == other.size(),
        }
    }

    fn size(&self) -> Option<u64> {
        match self {
            Self::Literal(bytes) => Some(bytes.len() as u64),
            Self::OfSize(size) => Some(*size),
            Self::Unknown => None,
        }
    }
}

pub fn unpadded(salt: &[u8]) -> &[u8] {
    &salt[..salt.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// Whether the adversary may take some key below this table by itself, and so with it the key of a twin salt.
fn has_stealable_output(table: Term) -> bool {
    let mut found = false;
    table.visit(&mut |term| {
        found |= term.is(&Op::Output(Strictness::Unmarked));
        term.is_part_of_table()
    });
    found
}

fn confusable(left: Term, right: Term) -> Term {
    Op::SameSalt.of(&[left, right])
}

impl Checker<'_> {
    /// For a call that a case of this `dualkdf` or `odh` table names: no other call has the same output under another
    /// type or label. That holds if the table treats all salts alike, or has no case for another salt that HKDF takes for
    /// this one. Otherwise the salt is recorded, to be compared with those of the table's other calls.
    pub fn account_for_named_salt(
        &mut self,
        owner: Option<MemberId>,
        table: Term,
        key: Term,
        [salt, _, info]: [Term; 3],
    ) {
        let is_safe = self.scoped(|this| {
            let [other] = this.fresh_ghosts();
            let cases = cases_of(table, other, info, key);
            if !cases.iter().any(|case| case.mentions(other)) && !has_stealable_output(table) {
                return true;
            }
            let mut applies = Op::False.leaf();
            for &case in cases {
                applies = applies.or(Case::open(case, &this.fresh_indices(case.binders())).condition);
            }
            this.proves_for_suite(confusable(other, salt).and(applies).implies(other.equals(salt)))
        });
        if !is_safe {
            let salt = match salt.op() {
                Op::Bytes(bytes) if bytes.len() <= SHORTEST_BLOCK => Salt::Literal(bytes.to_vec()),
                _ => self.proved_size(salt).map_or(Salt::Unknown, Salt::OfSize),
            };
            self.findings.records.push(Record::SaltUse { node: self.node.0, table: owner.map(|id| id.0), salt });
        }
    }

    /// For a call on a Diffie-Hellman secret whose output is public, since no `odh` claims its inputs: none claims
    /// another salt that HKDF takes for this one.
    pub fn account_for_unclaimed_salt(&mut self, secret: Term, salt: Term, info: Term) {
        let is_safe = self.scoped(|this| {
            let [other] = this.fresh_ghosts();
            let (declared, _) = this.scope().odh(this.body);
            let is_claimed = Op::InOdh(this.body).of(&[other, secret, info]);
            !declared.iter().any(|odh| odh.prop.apply(&[other, secret, info]).mentions(other))
                || this.proves_for_suite(confusable(other, salt).implies(is_claimed.negated()))
        });
        if !is_safe {
            self.trust(Trust::SaltLength, "no salt that an `odh` names is this one, padded or hashed");
        }
    }

    /// What `kdf_inj_lemma` says of the salts of two equal outputs.
    pub fn equal_salts(&mut self, left: Term, right: Term) -> Term {
        if self.literal_size(left).zip(self.literal_size(right)).is_some() {
            return confusable(left, right);
        }
        if left != right && !self.proves_for_suite(confusable(left, right).implies(left.equals(right))) {
            self.trust(Trust::SaltLength, "the salts compared here have the same length");
        }
        left.equals(right)
    }

    pub fn proves_for_suite(&mut self, prop: Term) -> bool {
        self.proves(self.suite_sizes().implies(prop))
    }
}
