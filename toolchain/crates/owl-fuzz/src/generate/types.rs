//! Chooses the type of a payload.

use super::Generator;
use super::choices::Slip;
use super::features::Feature;
use super::model::*;

/// What a type must be fit for.
#[derive(Clone, Copy)]
pub struct Room {
    pub sender: Party,
    pub is_public: bool,
    /// Whether a session index is in scope.
    pub has_session: bool,
    /// Whether its values must have one length.
    pub is_fixed: bool,
    pub allows_ghosts: bool,
    pub depth: usize,
}

#[derive(Clone, Copy)]
enum Shape {
    Plain,
    Secret,
    PublicNonce,
    PublicKey,
    Labelled,
    Refined,
    Struct,
    Enum,
    Option,
    Alias,
    Exists,
    Relayed,
}

impl Generator {
    pub fn choose_type(&mut self, room: Room) -> Ty {
        let (is_secret, is_free, nests) = (!room.is_public, !room.is_fixed, room.depth > 0);
        let can_hide = self.world.has_sessions && !room.has_session;
        let (halves, relayed) = (self.key_pairs(room), self.relayable(room));
        let shapes = [
            (6, true, Shape::Plain),
            (36, is_secret, Shape::Secret),
            (4, true, Shape::PublicNonce),
            (8, !halves.is_empty(), Shape::PublicKey),
            (6, is_secret && is_free, Shape::Labelled),
            (20, true, Shape::Refined),
            (20, nests && is_free, Shape::Struct),
            (8, nests && is_free, Shape::Enum),
            (2, nests && is_free, Shape::Option),
            (4, nests, Shape::Alias),
            (60, nests && is_free && can_hide, Shape::Exists),
            (25, is_free && !relayed.is_empty(), Shape::Relayed),
        ];
        let shapes = shapes.map(|(weight, fits, shape)| (weight * usize::from(fits), shape));
        let inner = Room { depth: room.depth.saturating_sub(1), ..room };
        let payload = Room { allows_ghosts: false, ..inner };
        match self.choices.weighted(&shapes) {
            Shape::Plain => {
                let free = 6 * usize::from(is_free);
                (self.choices).weighted(&[
                    (free, Ty::Public),
                    (3, Ty::Word),
                    (1, Ty::Bool),
                    (1, Ty::Const),
                ])
            }
            Shape::Secret => Ty::Name(self.choose_secret(room)),
            Shape::PublicNonce => Ty::Name(self.new_nonce(room, true)),
            Shape::PublicKey => Ty::PublicKey(halves[self.choices.below(halves.len())]),
            Shape::Labelled => {
                let name = self.choose_secret(room);
                Ty::Labelled { name, hides_length: self.choices.slips(Slip::AnotherType) }
            }
            Shape::Refined => {
                let base = if is_free && self.choices.chance(80) { Ty::Public } else { Ty::Word };
                Ty::Refined(base.into(), self.choose_fact(room))
            }
            Shape::Struct => self.choose_struct(inner),
            Shape::Enum => {
                self.uses(Feature::Enum);
                let variants = vec![self.choose_type(payload), self.choose_type(payload)];
                self.declare_type(|number| Ty::Enum(number, variants))
            }
            Shape::Option => {
                self.uses(Feature::Enum);
                Ty::Option(self.choose_type(payload).into())
            }
            Shape::Alias => {
                let meaning = self.choose_type(inner);
                self.declare_type(|number| Ty::Alias(number, meaning.into()))
            }
            Shape::Exists => {
                self.uses(Feature::Exists);
                Ty::Exists(self.choose_type(Room { has_session: true, ..payload }).into())
            }
            Shape::Relayed => {
                self.uses(Feature::ConditionalType);
                Ty::Relayed(relayed[self.choices.below(relayed.len())])
            }
        }
    }

    fn choose_struct(&mut self, room: Room) -> Ty {
        self.uses(Feature::Struct);
        let mut fields = Vec::new();
        if room.allows_ghosts && self.choices.chance(25) {
            self.uses(Feature::Ghost);
            fields.push(Ty::Ghost(self.choose_secret(room)));
        }
        for _ in 0..self.choices.weighted(&[(4, 1), (1, 2)]) {
            fields.push(self.choose_type(Room { is_fixed: true, ..room }));
        }
        fields.push(self.choose_type(room));
        self.declare_type(|number| Ty::Struct(number, fields))
    }

    fn declare_type(&mut self, numbered: impl FnOnce(usize) -> Ty) -> Ty {
        let ty = numbered(self.world.declarations.len());
        self.world.declarations.push(Declaration::Type(ty.clone()));
        ty
    }

    pub fn choose_fact(&mut self, room: Room) -> Fact {
        self.uses(Feature::Refinement);
        let inner = Room { depth: 0, ..room };
        let nested = usize::from(room.depth > 0);
        let literal = || Fact::Equals("0x01020304".to_owned());
        let forms = [(12, 0), (3, 1), (3, 2), (1, 3), (nested, 4), (nested, 5), (2 * nested, 6)];
        let fact = match self.choices.weighted(&forms) {
            0 => self.new_event(room),
            1 => literal(),
            2 => Fact::Not(literal().into()),
            3 => Fact::Hashes(self.new_nonce(room, true)),
            4 => Fact::Both([self.choose_fact(inner), self.choose_fact(inner)].into()),
            5 => Fact::Either([self.choose_fact(inner), self.choose_fact(inner)].into()),
            _ => {
                self.uses(Feature::Predicate);
                let meaning = self.choose_fact(inner);
                let number = self.world.declarations.len();
                self.world.declarations.push(Declaration::Predicate(number, meaning.clone()));
                Fact::Predicate(number, meaning.into())
            }
        };
        if self.choices.slips(Slip::AnotherType) { Fact::Not(fact.into()) } else { fact }
    }

    pub fn new_event(&mut self, room: Room) -> Fact {
        self.uses(Feature::Event);
        let has_session = room.has_session && self.choices.chance(70);
        let event = Event { party: room.sender, has_session, is_called: false, is_role: false };
        self.world.events.push(event);
        Fact::Happened(self.world.events.len() - 1)
    }

    fn new_nonce(&mut self, room: Room, is_public: bool) -> KeyId {
        let has_session = room.has_session && self.choices.chance(80);
        let nonce = self.new_key(Kind::Nonce { is_public }, has_session);
        self.declare(nonce);
        nonce
    }

    /// An earlier key or nonce, or else a new nonce.
    fn choose_secret(&mut self, room: Room) -> KeyId {
        let mut known = self.names_in_scope(room);
        known.retain(|&name| !self.world.is_public_name(name));
        // Keys come after what they protect, so the last name is most often a key.
        let last = known.last().copied().filter(|_| self.choices.chance(50));
        let earlier =
            last.or_else(|| self.choices.one_of(&known)).filter(|_| self.choices.chance(70));
        earlier.unwrap_or_else(|| self.new_nonce(room, false))
    }

    fn names_in_scope(&self, room: Room) -> Vec<KeyId> {
        let mut names = self.world.names();
        names.retain(|&name| room.has_session || !self.world.keys[name].has_session);
        names
    }

    fn key_pairs(&self, room: Room) -> Vec<KeyId> {
        let mut names = self.names_in_scope(room);
        names.retain(|&name| {
            matches!(self.world.keys[name].kind, Kind::Exponent | Kind::Kem(_))
                || matches!(self.world.scheme_of(name), Some(Scheme::Sig | Scheme::Pke))
        });
        names
    }

    /// The channels that authenticate their payload by one declared key.
    fn relayable(&self, room: Room) -> Vec<ChannelId> {
        let channel = |name: KeyId| {
            let Kind::Cipher(channel) = self.world.keys[name].kind else { return None };
            let payload = &self.world.channels[channel].payload;
            let is_fit = !matches!(self.world.scheme_of(name), Some(Scheme::Pke))
                && (!room.is_public || self.world.is_public(payload))
                && !self.world.contains(payload, &|part| matches!(part, Ty::Ghost(_)));
            is_fit.then_some(channel)
        };
        self.names_in_scope(room).into_iter().filter_map(channel).collect()
    }
}
