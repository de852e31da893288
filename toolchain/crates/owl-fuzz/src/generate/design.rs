//! Chooses a program's channels, and where the key of each comes from.
//!
//! A payload mentions only what was declared before it, so no key protects itself.

use super::Generator;
use super::choices::Slip;
use super::features::Feature;
use super::model::*;
use super::types::Room;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Declared,
    Kdf,
    DualKdf,
    DiffieHellman,
    Kem,
}

impl Generator {
    pub fn design(&mut self) {
        self.world.has_sessions = self.choices.chance(45);
        self.world.has_parties = self.choices.chance(15);
        self.features.extend(self.world.has_sessions.then_some(Feature::Sessions));
        self.features.extend(self.world.has_parties.then_some(Feature::Parties));
        let wanted = self.choices.weighted(&[(45, 1), (50, 2), (5, 3)]);
        let mut source = self.choose_source();
        while self.world.channels.len() < wanted {
            let room = Room {
                sender: self.choices.weighted(&[(2, Party::Alice), (1, Party::Bob)]),
                is_public: false,
                has_session: self.world.has_sessions && self.choices.chance(60),
                is_fixed: false,
                allows_ghosts: false,
                depth: self.choices.weighted(&[(2, 1), (1, 2)]),
            };
            if self.choices.chance(78) {
                self.network_channel(source, room)
            } else {
                self.local_channel(room)
            }
            // A protocol tends to get all its keys in one way.
            if self.choices.chance(65) {
                source = self.choose_source();
            }
        }
    }

    fn local_channel(&mut self, room: Room) {
        let forms = [
            // A table takes no indices.
            (4 * usize::from(!self.world.has_parties), Carrier::Table),
            (4, Carrier::Argument(None)),
            (2, Carrier::Result),
            (1, Carrier::Annotation),
        ];
        let (mut carrier, mut room) = (self.choices.weighted(&forms), room);
        match &mut carrier {
            Carrier::Table => room = Room { has_session: false, ..room },
            Carrier::Argument(requires) if self.choices.chance(60) => {
                *requires = Some(self.choose_fact(room));
            }
            _ => {}
        }
        let payload = self.choose_type(room);
        if matches!(carrier, Carrier::Table) {
            self.world.declarations.push(Declaration::Table(self.world.channels.len()));
        }
        self.world.channels.push(Channel { carrier, payload, sender: room.sender });
    }

    fn choose_source(&mut self) -> Source {
        self.choices.weighted(&[
            (52, Source::Declared),
            (14, Source::Kdf),
            (6, Source::DualKdf),
            (18, Source::DiffieHellman),
            (10, Source::Kem),
        ])
    }

    fn network_channel(&mut self, source: Source, room: Room) {
        let is_exchange =
            self.world.exchange.is_none() && source != Source::Kem && self.choices.chance(12);
        let key = if is_exchange {
            self.design_exchange(room)
        } else {
            self.new_cipher(room, source == Source::Declared)
        };
        self.give_origin(key, source, room);
    }

    /// A channel and its key, which has no origin yet.
    fn new_cipher(&mut self, room: Room, is_declared: bool) -> KeyId {
        let pair = usize::from(is_declared);
        let aead = Scheme::Aead { data: None, counts_by_session: false, has_pattern: false };
        let mut scheme = self.choices.weighted(&[
            (8, Scheme::Enc),
            (5, aead),
            (3, Scheme::Mac),
            (3 * pair, Scheme::Sig),
            (4 * pair, Scheme::Pke),
        ]);
        if let Scheme::Aead { data, counts_by_session, has_pattern } = &mut scheme {
            *data = self.choices.chance(50).then(|| self.choose_fact(room));
            *has_pattern = self.choices.chance(10);
            *counts_by_session = match room.has_session {
                true => self.choices.chance(70),
                false => self.world.has_sessions && self.choices.slips(Slip::AnotherIndex),
            };
        }
        let is_public = matches!(scheme, Scheme::Mac | Scheme::Sig);
        let allows_ghosts = is_declared && !is_public;
        let payload = self.choose_type(Room { is_public, allows_ghosts, ..room });
        self.add_cipher(scheme, payload, room)
    }

    pub fn add_cipher(&mut self, scheme: Scheme, payload: Ty, room: Room) -> KeyId {
        let channel = self.world.channels.len();
        if matches!(scheme, Scheme::Aead { .. }) {
            self.world.declarations.push(Declaration::Counter(channel));
        }
        let key = self.new_key(Kind::Cipher(channel), room.has_session);
        let carrier = Carrier::Network(scheme, key);
        self.world.channels.push(Channel { carrier, payload, sender: room.sender });
        key
    }

    pub fn new_key(&mut self, kind: Kind, has_session: bool) -> KeyId {
        let key = Key { kind, origin: Origin::Declared, has_session, holders: [].into() };
        self.world.keys.push(key);
        self.world.keys.len() - 1
    }

    pub fn declare(&mut self, key: KeyId) {
        self.world.declarations.push(Declaration::Key(key));
    }

    fn give_origin(&mut self, key: KeyId, source: Source, room: Room) {
        match source {
            Source::Declared => self.declare(key),
            Source::Kem => {
                let owner = self.new_key(Kind::Kem(key), room.has_session);
                self.world.keys[key].origin = Origin::Encapsulated(owner);
                self.declare(owner);
            }
            Source::DiffieHellman => {
                let table = self.new_table(key, true, room);
                self.agree_on(table, room);
            }
            Source::Kdf | Source::DualKdf => {
                let table = self.new_table(key, source == Source::DualKdf, room);
                let above = [
                    (30, Source::Declared),
                    (3, Source::Kdf),
                    (2, Source::DiffieHellman),
                    (5, Source::Kem),
                ];
                let above = self.choices.weighted(&above);
                self.give_origin(table, above, room);
            }
        }
    }

    /// A table that derives this key, and perhaps another beside it.
    fn new_table(&mut self, key: KeyId, is_dual: bool, room: Room) -> KeyId {
        let mut outputs = vec![key];
        match self.choices.weighted(&[(35, 0), (45, 1), (20, 2)]) {
            0 => {}
            1 => outputs.push(self.new_key(Kind::Nonce { is_public: false }, room.has_session)),
            _ => outputs.push(self.new_cipher(Room { depth: 0, ..room }, false)),
        }
        if self.choices.chance(40) {
            outputs.reverse();
        }
        let width = self.choices.weighted(&[(3, 1), (2, 2)]);
        let is_alone = outputs.len() <= width;
        let (parent, mut cases) = (self.world.keys.len(), Vec::<Case>::new());
        for (case, keys) in outputs.chunks(width).enumerate() {
            let mut row = Vec::new();
            for (pick, &key) in keys.iter().enumerate() {
                self.world.keys[key].origin = Origin::Derived { parent, case, pick };
                row.push((self.choose_mark(key), key));
            }
            let is_reused = case > 0 && self.choices.slips(Slip::Reuse);
            let label = format!("\"label{}\"", if is_reused { 0 } else { case });
            let is_open = is_alone && self.choices.chance(30);
            let condition = if is_open { "True".to_owned() } else { format!("info == {label}") };
            cases.push(Case { label, condition, row });
        }
        self.new_key(Kind::Kdf { is_dual, cases }, room.has_session)
    }

    fn choose_mark(&mut self, key: KeyId) -> Mark {
        use Mark::*;
        let weights = match &self.world.keys[key].kind {
            Kind::Nonce { .. } => [1, 4, 0],
            Kind::Cipher(channel) => {
                let is_public = self.world.is_public(&self.world.channels[*channel].payload);
                [12, usize::from(is_public), 2]
            }
            Kind::Kdf { .. } | Kind::Exponent | Kind::Kem(_) => [1, 0, 0],
        };
        let mark = self
            .choices
            .weighted(&Vec::from_iter(weights.into_iter().zip([Strict, Public, Unmarked])));
        if !self.choices.slips(Slip::AnotherMark) {
            return mark;
        }
        let others = [Strict, Public, Unmarked].map(|other| (usize::from(other != mark), other));
        self.choices.weighted(&others)
    }

    /// Makes the table an `odh`, and perhaps has a party sign its public key for the other.
    fn agree_on(&mut self, table: KeyId, room: Room) {
        let earlier = self.world.keys.iter().find_map(|key| match key.origin {
            Origin::Agreed(pair) if key.has_session == room.has_session => Some(pair),
            _ => None,
        });
        let exponents = match earlier.filter(|_| self.choices.slips(Slip::Reuse)) {
            Some(pair) => pair,
            None => [true, self.choices.chance(50)].map(|is_fresh| {
                let exponent = self.new_key(Kind::Exponent, room.has_session && is_fresh);
                self.declare(exponent);
                exponent
            }),
        };
        self.world.keys[table].origin = Origin::Agreed(exponents);
        self.declare(table);
        if self.choices.chance(25) {
            let (exponent, sender) = self.choices.weighted(&[
                (1, (exponents[0], room.sender)),
                (2, (exponents[1], room.sender.peer())),
            ]);
            let key =
                self.add_cipher(Scheme::Sig, Ty::PublicKey(exponent), Room { sender, ..room });
            self.declare(key);
        }
    }
}
