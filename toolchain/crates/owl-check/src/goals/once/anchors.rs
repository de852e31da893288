//! The keys under which a crate records a def's tickets.
//!
//! The model has one instance of each party, which never forgets. An application may restart a
//! party, or run two with one `Config`. So a ticket is recorded under a key that every party which
//! could accept the same event has, and the event must determine that key's indices.
//!
//! - A name that a session of this party draws serves if the event determines it. No other party
//!   ever has its value, so its record stays in that `Session`.
//! - A key of the `Config` serves if the def reads it, or the event determines it. Parties that
//!   stand for one instance have the same. Its record is where the key's own is: in the ledger, if
//!   the key can be loaded again.
//!
//! Each party numbers its sessions anew, so only a key can tell which session a record is of.

use std::collections::BTreeSet;

use owl_resolve::ir::{Def, ExprKind, Indices, Keyword, MemberId, Var, descendants};

use crate::boundary::{Anchor, Holdings, Key};
use crate::env::{Entry, Scope};
use crate::reading::Body;
use crate::term::Index;
use crate::walk::callees;
use crate::watch::Source;

/// A name or its public key. `positions` are those of its indices among the def's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    id: MemberId,
    is_public_half: bool,
    positions: Vec<usize>,
}

/// Where a ticket is recorded. It is empty if no key serves.
#[derive(Default)]
pub struct Anchors {
    pub drawn: Option<Anchor>,
    pub configured: Vec<Anchor>,
}

/// The keys that the def and its callees read, at the def's own indices.
fn keys_read(scope: Scope, bodies: &[Body], body: &Body) -> BTreeSet<Candidate> {
    let own = Vec::from_iter((0..body.def.indices.all().count()).map(Some));
    let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut waiting = vec![(body, own)];
    while let Some((body, places)) = waiting.pop() {
        let place = |var| places[body.def.indices.all().position(|own| own == var)?];
        let mut holdings = Holdings::default();
        holdings.add(scope, body.expr);
        for (ids, is_public_half) in [(&holdings.names, false), (&holdings.public_keys, true)] {
            let plain = ids.iter().filter(|&&id| scope.arity(id) == Some((0, 0)));
            found.extend(plain.map(|&id| Candidate { id, is_public_half, positions: Vec::new() }));
        }
        found.extend(holdings.instances.iter().filter_map(|(key, is_public_half)| {
            let positions = key.indices.all().map(place).collect::<Option<_>>()?;
            Some(Candidate { id: key.id, is_public_half: *is_public_half, positions })
        }));
        for expr in descendants(body.expr) {
            let ExprKind::Call { def, indices, .. } = &*expr.kind else { continue };
            let places = Vec::from_iter(indices.all().map(place));
            if seen.insert((*def, places.clone())) {
                waiting.extend(bodies.iter().find(|it| it.def.id == *def).map(|it| (it, places)));
            }
        }
    }
    found
}

/// Whether the def or a callee reads a name that has a session index.
pub fn reads_session_name(scope: Scope, bodies: &[Body], body: &Body) -> bool {
    let (mut holdings, mut seen) = (Holdings::default(), BTreeSet::new());
    let mut waiting = vec![body];
    while let Some(body) = waiting.pop() {
        holdings.add(scope, body.expr);
        let called = callees(body.expr).filter(|&id| seen.insert(id));
        waiting.extend(called.filter_map(|id| bodies.iter().find(|it| it.def.id == id)));
    }
    holdings.names.iter().chain(&holdings.public_keys).any(|&id| scope.sessions(id) > 0)
}

/// What the choice of anchors goes by. Positions count among the def's indices.
pub struct Subject<'a, 'p> {
    pub body: &'a Body<'p>,
    /// The def's indices, in the goal's context.
    pub indices: &'a [Index],
    /// The positions of the indices of the ticket's source.
    pub needed: &'a [usize],
    /// Those that the event determines.
    pub determined: &'a BTreeSet<usize>,
    pub sources: &'a BTreeSet<Source>,
}

/// How a party comes by a key.
#[derive(PartialEq)]
enum Custody {
    Drawn,
    Configured,
}

impl Subject<'_, '_> {
    fn def(&self) -> &Def {
        self.body.def
    }

    fn is_session(&self, position: usize) -> bool {
        position < self.def().indices.sessions.len()
    }

    /// `None` if the party does not have it, or the event does not say which instance it is.
    fn custody(&self, scope: Scope, key: &Candidate) -> Option<Custody> {
        let (Entry::BaseName { holders, .. }, Entry::Def(signature)) =
            (scope.get(key.id), scope.get(self.def().id))
        else {
            return None;
        };
        let sessions = scope.sessions(key.id);
        let fits = |(place, &position): (usize, &usize)| {
            self.determined.contains(&position) && self.is_session(position) == (place < sessions)
        };
        if !key.positions.iter().enumerate().all(fits) || scope.secrets_of(key.id).is_some() {
            return None;
        }
        let holders = holders.at(&Vec::from_iter(key.positions.iter().map(|&it| self.indices[it])));
        match holders.contains(&signature.locality.at(self.indices)) {
            _ if key.is_public_half => Some(Custody::Configured),
            true if sessions > 0 && holders.len() == 1 => Some(Custody::Drawn),
            true => Some(Custody::Configured),
            false => None,
        }
    }

    fn anchor(&self, key: &Candidate) -> Anchor {
        let all = Vec::from_iter(self.def().indices.all());
        let vars =
            |positions: Vec<usize>| Vec::<Var>::from_iter(positions.iter().map(|&it| all[it]));
        let (sessions, parties) = key.positions.iter().partition(|&&it| self.is_session(it));
        let others = self.needed.iter().copied().filter(|it| !key.positions.contains(it));
        let indices = Indices { sessions: vars(sessions), parties: vars(parties) };
        let (is_public_half, others) = (key.is_public_half, vars(others.collect()));
        Anchor { key: Key { id: key.id, indices }, is_public_half, others }
    }

    /// Every configured key that serves is taken, so replacing one of them forgets nothing.
    pub fn anchors(&self, scope: Scope, bodies: &[Body]) -> Anchors {
        let named = self.sources.iter().filter_map(|source| source.name.clone());
        let named = Vec::from_iter(named.map(|(id, positions)| Candidate {
            id,
            is_public_half: false,
            positions,
        }));
        let drawn = named.iter().find(|key| self.custody(scope, key) == Some(Custody::Drawn));
        let is_key = |key: &Candidate| matches!(scope.get(key.id), Entry::BaseName { ty, .. } if ty.body.keyword() != Keyword::Nonce);
        let read = keys_read(scope, bodies, self.body).into_iter().filter(is_key);
        let serves = |key: &Candidate| match drawn {
            // A second party that is given this session's key again would take it for a new one.
            Some(_) => key.positions.iter().any(|&it| self.is_session(it)),
            None => {
                self.needed.iter().all(|it| !self.is_session(*it) || key.positions.contains(it))
            }
        };
        // Two instances of one name may be the same at run time, and would spend a ticket twice.
        let mut taken = BTreeSet::new();
        let configured = (named.iter().cloned().chain(read))
            .filter(|key| self.custody(scope, key) == Some(Custody::Configured) && serves(key))
            .filter(|key| taken.insert((key.id, key.is_public_half)));
        Anchors {
            configured: configured.map(|key| self.anchor(&key)).collect(),
            drawn: drawn.map(|key| self.anchor(key)),
        }
    }
}
