//! The Owl text of what the model describes.

use super::model::*;

/// The letters of the indices that occur in a text. No other identifier has one letter.
fn indices_in(text: &str) -> Vec<char> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let letters = words.filter(|word| word.len() == 1).flat_map(str::chars);
    let mut letters = Vec::from_iter(letters.filter(char::is_ascii_lowercase));
    letters.sort();
    letters.dedup();
    letters
}

pub fn joined<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(separator)
}

/// `<a, b>`, or nothing.
fn angled<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let list = joined(items, ", ");
    if list.is_empty() { list } else { format!("<{list}>") }
}

/// The indices that a def or a goal with this text must bind.
pub fn binders(text: &str) -> String {
    let used = indices_in(text);
    let among = |letters: &str| Vec::from_iter(letters.chars().filter(|it| used.contains(it)));
    index_list(&among("ij"), &among("pq"))
}

/// `<i, j@p>`, or nothing.
fn index_list(sessions: &[char], parties: &[char]) -> String {
    match parties {
        [] => angled(sessions),
        _ => format!("<{}@{}>", joined(sessions, ", "), joined(parties, ", ")),
    }
}

impl At {
    /// As a name or a def takes them.
    pub fn list(self, has_session: bool) -> String {
        index_list(has_session.then_some(self.session).as_slice(), self.party.as_slice())
    }

    fn letters(self, has_session: bool) -> impl Iterator<Item = char> {
        has_session.then_some(self.session).into_iter().chain(self.party)
    }

    /// As a type or a constructor takes them.
    pub fn params(self, has_session: bool) -> String {
        angled(self.letters(has_session).map(|index| format!("idx {index}")))
    }
}

impl Party {
    pub fn text(self, at: At) -> String {
        match self {
            Self::Alice => format!("alice{}", angled(at.party)),
            Self::Bob => "bob".to_owned(),
        }
    }
}

impl World {
    pub fn name(&self, key: KeyId, at: At) -> String {
        let Key { kind, origin, has_session, .. } = &self.keys[key];
        let stem = match kind {
            _ if matches!(origin, Origin::Agreed(_)) => "agreed",
            Kind::Nonce { is_public: true } => "open",
            Kind::Nonce { is_public: false } => "secret",
            Kind::Exponent => "exponent",
            Kind::Cipher(_) | Kind::Kem(_) => "key",
            Kind::Kdf { .. } => "root",
        };
        format!("{stem}{key}{}", at.list(*has_session))
    }

    /// The type of the key's public half, and the function that computes it.
    pub fn public_half(&self, key: KeyId) -> (&'static str, &'static str) {
        match (&self.keys[key].kind, self.scheme_of(key)) {
            (Kind::Kem(_), _) => ("kempk", "kem_pk"),
            (_, Some(Scheme::Sig)) => ("vk", "vk"),
            (_, Some(Scheme::Pke)) => ("encpk", "enc_pk"),
            _ => ("dhpk", "dhpk"),
        }
    }

    pub fn event(&self, event: usize, at: At) -> String {
        format!("event{event}{}", at.list(self.events[event].has_session))
    }

    pub fn fact(&self, fact: &Fact, value: &str, at: At) -> String {
        let sides = |sides: &[Fact; 2], connective| {
            joined(sides.iter().map(|side| format!("({})", self.fact(side, value, at))), connective)
        };
        match fact {
            Fact::Happened(event) => format!("happened({}({value}))", self.event(*event, at)),
            Fact::Equals(literal) => format!("{value} == {literal}"),
            Fact::Hashes(nonce) => format!("{value} == crh(get({}))", self.name(*nonce, at)),
            Fact::Not(inner) => format!("!({})", self.fact(inner, value, at)),
            Fact::Both(both) => sides(both, " /\\ "),
            Fact::Either(either) => sides(either, " \\/ "),
            Fact::Predicate(number, meaning) => {
                let indices = angled(at.letters(self.fact_has_session(meaning)));
                format!("holds{number}{indices}[{value}]")
            }
        }
    }

    pub fn ty(&self, ty: &Ty, at: At) -> String {
        let params = at.params(self.has_session(ty));
        match ty {
            Ty::Public => "Data<adv>".to_owned(),
            Ty::Word => "Data<adv> |4|".to_owned(),
            Ty::Bool => "Bool<adv>".to_owned(),
            Ty::Const => "Const(0x07)".to_owned(),
            Ty::Name(key) => format!("Name({})", self.name(*key, at)),
            Ty::PublicKey(key) => format!("{}({})", self.public_half(*key).0, self.name(*key, at)),
            Ty::Labelled { name, hides_length } => {
                let length = if *hides_length { "" } else { ", |adv|" };
                format!("Data<adv /\\ [{}]{length}>", self.name(*name, at))
            }
            Ty::Ghost(key) => format!("(it : Ghost {{ it == get({}) }})", self.name(*key, at)),
            Ty::Refined(base, fact) => {
                format!("(it : {} {{ {} }})", self.ty(base, at), self.fact(fact, "it", at))
            }
            Ty::Struct(number, _) => format!("record{number}{params}"),
            Ty::Enum(number, _) => format!("choice{number}{params}"),
            Ty::Alias(number, _) => format!("alias{number}{params}"),
            Ty::Option(payload) => format!("(Option {})", self.ty(payload, at)),
            Ty::Exists(inner) => {
                format!("(exists {HIDDEN}. {})", self.ty(inner, at.in_session(HIDDEN)))
            }
            Ty::Relayed(channel) => {
                let key = self.key_of(*channel).expect("only the network is relayed");
                let payload = self.ty(&self.channels[*channel].payload, at);
                format!("(sec({})? {payload})", self.name(key, at))
            }
        }
    }

    pub fn name_type(&self, key: KeyId, at: At) -> String {
        match &self.keys[key].kind {
            Kind::Nonce { .. } => "nonce".to_owned(),
            Kind::Exponent => "DH".to_owned(),
            Kind::Kem(shared) => format!("kemkey ({})", self.name_type(*shared, at)),
            Kind::Kdf { is_dual: true, .. } => format!("dualkdf {}", self.table(key, at)),
            Kind::Kdf { is_dual: false, .. } => format!("kdf {}", self.table(key, at)),
            Kind::Cipher(channel) => {
                let payload = self.ty(&self.channels[*channel].payload, at);
                match self.scheme_of(key).expect("a cipher has a scheme") {
                    Scheme::Enc => format!("enckey {payload}"),
                    Scheme::Mac => format!("mackey {payload}"),
                    Scheme::Sig => format!("sigkey {payload}"),
                    Scheme::Pke => format!("pkekey {payload}"),
                    Scheme::Aead { data, has_pattern, .. } => {
                        let data = data.as_ref().map(|fact| self.fact(fact, "data", at));
                        let data = data.unwrap_or_else(|| "True".to_owned());
                        let pattern = if *has_pattern { format!(" {PATTERN}") } else { "".into() };
                        format!("st_aead {payload} aad data. {data} nonce sent{channel}{pattern}")
                    }
                }
            }
        }
    }

    fn table(&self, key: KeyId, at: At) -> String {
        let output = |&(mark, key): &(Mark, KeyId)| {
            let mark = match mark {
                Mark::Strict => "strict ",
                Mark::Public => "public ",
                Mark::Unmarked => "",
            };
            format!("{mark}({})", self.name_type(key, at))
        };
        let case = |case: &Case| {
            format!("{} -> {}", case.condition, joined(case.row.iter().map(output), " || "))
        };
        format!("{{ other info. {} }}", joined(self.cases(key).iter().map(case), ", "))
    }

    /// How a `kdf` call spells this output.
    pub fn row_kind(&self, key: KeyId) -> &'static str {
        match (&self.keys[key].kind, self.scheme_of(key)) {
            (Kind::Kdf { .. }, _) => "kdfkey",
            (_, Some(Scheme::Mac)) => "mackey",
            (_, Some(_)) => "enckey",
            (_, None) => "nonce",
        }
    }

    pub fn counter(&self, channel: ChannelId, at: At) -> String {
        let counts_by_session = matches!(
            self.channels[channel].carrier,
            Carrier::Network(Scheme::Aead { counts_by_session: true, .. }, _)
        );
        format!("sent{channel}{}", at.list(counts_by_session))
    }

    pub fn declaration(&self, declaration: &Declaration) -> String {
        let at = self.home();
        match declaration {
            Declaration::Key(key) => self.key_declaration(*key),
            Declaration::Type(ty) => self.type_declaration(ty),
            Declaration::Predicate(number, meaning) => {
                let indices = angled(at.letters(self.fact_has_session(meaning)));
                format!("predicate holds{number}{indices}(it) = {}", self.fact(meaning, "it", at))
            }
            Declaration::Counter(channel) => {
                let home = self.channels[*channel].sender.text(at);
                format!("counter {} @ {home}", self.counter(*channel, at))
            }
            Declaration::Table(channel) => {
                let Channel { payload, sender, .. } = &self.channels[*channel];
                format!("table store{channel} : {} @ {}", self.ty(payload, at), sender.text(at))
            }
        }
    }

    /// The rule that whoever has the label has the name: with `is_hidden`, that of every session.
    pub fn rule(&self, label: &str, name: KeyId, is_hidden: bool) -> String {
        let rule = match is_hidden {
            true => format!(
                "{label} ==> /\\_{HIDDEN} [{}]",
                self.name(name, self.home().in_session(HIDDEN))
            ),
            false => format!("{label} ==> [{}]", self.name(name, self.home())),
        };
        let indices = indices_in(&rule).into_iter().filter(|&index| index != HIDDEN);
        format!("corr{} {rule}", angled(indices))
    }

    /// The state in which a receiver notes what it has accepted.
    pub fn ticket_declaration(&self) -> Option<String> {
        let ((channel, ticket), at) = (self.exchange?, self.home());
        let home = self.channels[channel].receiver().text(at);
        match ticket {
            Ticket::Challenge(_) => None,
            Ticket::Count { by_session, .. } => {
                Some(format!("counter accepted{} @ {home}", at.list(by_session)))
            }
            Ticket::Entry => Some(format!("table accepted : Unit @ {home}")),
        }
    }

    fn key_declaration(&self, key: KeyId) -> String {
        let (at, Key { origin, holders, .. }) = (self.home(), &self.keys[key]);
        let name = self.name(key, at);
        if let Origin::Agreed(exponents) = origin {
            let exponents = joined(exponents.map(|exponent| self.name(exponent, at)), ", ");
            return format!("odh {name} : {exponents} -> {}", self.table(key, at));
        }
        let holders = joined(holders.iter().map(|holder| holder.text(at)), ", ");
        let holders = if holders.is_empty() { Party::Bob.text(at) } else { holders };
        format!("name {name} : {} @ {holders}", self.name_type(key, at))
    }

    fn type_declaration(&self, ty: &Ty) -> String {
        let at = self.home();
        let indices = angled(at.letters(self.has_session(ty)));
        let parts = self.parts(ty).iter().map(|part| self.ty(part, at)).enumerate();
        match ty {
            Ty::Struct(number, _) => {
                let fields = parts.map(|(place, ty)| format!("field{number}_{place} : {ty}"));
                format!("struct record{number}{indices} {{ {} }}", joined(fields, ", "))
            }
            Ty::Enum(number, _) => {
                let variants = parts.map(|(place, ty)| format!("| Case{number}_{place} ({ty})"));
                format!("enum choice{number}{indices} {{ {} }}", joined(variants, " "))
            }
            Ty::Alias(number, inner) => {
                format!("type alias{number}{indices} = {}", self.ty(inner, at))
            }
            _ => unreachable!("no other type is declared"),
        }
    }
}

/// The one pattern that makes a nonce from a count.
pub const PATTERN: &str = "pattern count. 0x00 ++ count";
