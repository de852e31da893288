//! HKDF cannot tell all salts apart: HMAC pads a short key with zeros, and hashes a long one.
//!
//! The logic takes `0x01` and `0x0100` for two salts, with two outputs. Where a proof gains from that, it must show
//! that the salts in question differ to HKDF too. Otherwise it has the hole `salt-length`.

use owl_resolve::ir::LengthConstant;

use super::name_types::{Case, cases_of};
use crate::checker::Checker;
use crate::findings::Trust;
use crate::term::{Op, Term};

fn confusable(left: Term, right: Term) -> Term {
    Op::SameSalt.of(&[left, right])
}

impl Checker<'_> {
    /// For a call that a case of this `dualkdf` or `odh` table names: no other call that the table names has the same
    /// output under another type. Either the table ignores the salt; or it has no case for another salt that HKDF takes
    /// for this one; or this salt is as long as a `kdfkey`, and so is then that of any call that it could collide with.
    pub fn account_for_named_salt(&mut self, table: Term, key: Term, salt: Term, info: Term) {
        let is_safe = self.scoped(|this| {
            let [other] = this.fresh_ghosts();
            let cases = cases_of(table, other, info, key);
            if !cases.iter().any(|case| case.mentions(other)) {
                return true;
            }
            let mut applies = Op::False.leaf();
            for &case in cases {
                applies = applies.or(Case::open(case, &this.fresh_indices(case.binders())).condition);
            }
            this.proves_for_suite(salt.length().equals(Op::Length(LengthConstant::KdfKey).leaf()))
                || this.proves_for_suite(confusable(other, salt).and(applies).implies(other.equals(salt)))
        });
        if !is_safe {
            self.trust(Trust::SaltLength, "no other salt that this key's table names is this one, padded or hashed");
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
