//! Sees to it that a key serves as one name, among all the living parties of this process.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Mutex;

use super::ledger::Fingerprint;
use super::locked;
use crate::primitives::hashing::native::fingerprint;

/// A name at some indices, as one locality knows it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Role {
    pub name: &'static str,
    pub locality: usize,
    pub sessions: Vec<u64>,
    /// The party's own indices too.
    pub parties: Vec<u64>,
}

impl Role {
    /// Each locality numbers its sessions in its own way, so only its own numbers can be compared.
    fn may_be(&self, other: &Self) -> bool {
        (self.name, &self.parties) == (other.name, &other.parties)
            && (self.locality != other.locality || self.sessions == other.sessions)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let indices = [&self.sessions[..], &self.parties].concat();
        if indices.is_empty() {
            write!(f, "`{}`", self.name)
        } else {
            write!(f, "`{}` at {indices:?}", self.name)
        }
    }
}

/// For each key, its roles, and how often each has been entered.
static ROLES: Mutex<BTreeMap<Fingerprint, BTreeMap<Role, usize>>> = Mutex::new(BTreeMap::new());

/// One party's entries. They are withdrawn when it is dropped.
#[derive(Default)]
pub(super) struct Roster {
    entered: Vec<(Fingerprint, Role)>,
    halves: BTreeMap<Role, Fingerprint>,
}

impl Roster {
    /// Enters a name's value, or its public half, or both. An error is the reason why not.
    pub fn enter(
        &mut self,
        role: Role,
        value: Option<Fingerprint>,
        half: Option<&[u8]>,
    ) -> Result<(), String> {
        let half = half.map(|half| fingerprint("public key", &[half]));
        if self.halves.get(&role).zip(half.as_ref()).is_some_and(|(known, half)| known != half) {
            return Err(format!("the public key of {role} is not the half of its private key"));
        }
        let mut roles = locked(&ROLES);
        let mut others =
            value.iter().chain(&half).filter_map(|key| roles.get(key)).flat_map(BTreeMap::keys);
        if let Some(other) = others.find(|other| !other.may_be(&role)) {
            return Err(format!("{other} and {role} have the same key; each needs one of its own"));
        }
        for key in value.into_iter().chain(half) {
            *roles.entry(key).or_default().entry(role.clone()).or_default() += 1;
            self.entered.push((key, role.clone()));
        }
        self.halves.extend(half.map(|half| (role, half)));
        Ok(())
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        let mut all = locked(&ROLES);
        for (key, role) in &self.entered {
            let Some(roles) = all.get_mut(key) else { continue };
            roles.retain(|other, count| {
                *count -= usize::from(other == role);
                *count > 0
            });
            if roles.is_empty() {
                all.remove(key);
            }
        }
    }
}
