//! Rust identifiers for Owl's. Only ASCII letters and digits of a user's name survive.
//!
//! An identifier never spells one Owl name and denotes another, so a namespace is told of all its
//! Owl names before it gives out any.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::ir::{Effect, Primitive};

/// Of Rust and of Verus.
const KEYWORDS: &str = "\
    abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return \
    self static struct super trait true try type typeof union unsafe unsized use virtual where \
    while yield Self admit any assert assume axiom broadcast by choose closed decreases ensures \
    exec exists forall ghost global group has hide implies int invariant is matches nat \
    no_unwind none old open opens_invariants proof proof_fn recommends requires returns reveal \
    reveal_with_fuel spec tracked uninterp via when with";

/// What generated code and the runtime's macros have in scope. Verus allows no tree to be called
/// `main`.
const IN_SCOPE: &str = "\
    io rt result matched old unit boolean integer pair first second case is_case payload holds \
    literal empty done step then expects advances finishes yields joined front back spelled \
    string_laws encrypt_after seal_after joined_length joined_regroups parts_regroup \
    split_undoes_join join_undoes_split spelled_bytes no_bytes network new danger_lend_io \
    with_random session numbered_session val share verus vstd std core keys parties main \
    Address Aead Box Clone Config Counter Data Debug Effect Err Error FnMut FnOnce \
    FnSpec Ghost Group Hash Host Io Mac None Ok Option Party Public Result Secret T Send Seq \
    Sized Slot Some Stack Tracked Tree Value Vec";

/// Whether Rust or Verus reserves this word.
pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

/// The identifiers taken in one namespace.
#[derive(Clone, Debug)]
pub struct Names {
    taken: BTreeSet<String>,
    /// What Owl names spell, each with how closely the best of them does.
    claims: BTreeMap<String, Likeness>,
    last_suffix: BTreeMap<String, usize>,
}

/// How closely an Owl name spells an identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    /// `myKey` for `my_key`.
    Restyled,
    /// With a word of the compiler's, after a space: `k public` for `k_public`.
    Extended,
    Exact,
}

fn likeness(wish: &str, identifier: &str) -> Likeness {
    match wish {
        _ if wish == identifier => Likeness::Exact,
        _ if wish.replace(' ', "_") == identifier => Likeness::Extended,
        _ => Likeness::Restyled,
    }
}

impl Names {
    /// For fields, cases and modules, which hide nothing.
    pub fn for_members(also: &[&str]) -> Self {
        let taken =
            KEYWORDS.split_whitespace().chain(also.iter().copied()).map(String::from).collect();
        Self { taken, claims: BTreeMap::new(), last_suffix: BTreeMap::new() }
    }

    /// For functions, types and variables.
    pub fn for_items() -> Self {
        let operators =
            Primitive::all().map(Primitive::name).chain(Effect::all().map(Effect::name));
        Self::for_members(&Vec::from_iter(IN_SCOPE.split_whitespace().chain(operators)))
    }

    /// Keeps for these wishes the identifiers that they spell.
    pub fn expecting_snake(self, wishes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.expecting(wishes, str::to_snake_case, char::is_lowercase)
    }

    /// As [`Self::expecting_snake`], for types and cases.
    pub fn expecting_camel(self, wishes: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.expecting(wishes, str::to_upper_camel_case, char::is_uppercase)
    }

    fn expecting(
        mut self,
        wishes: impl IntoIterator<Item = impl AsRef<str>>,
        style: fn(&str) -> String,
        is_initial: fn(char) -> bool,
    ) -> Self {
        for wish in wishes {
            let wish = wish.as_ref();
            // `AB` is styled as `Ab`, and yet `a_b` must not become `AB`.
            for spelled in [style(&readable(wish))]
                .into_iter()
                .chain(wish.starts_with(is_initial).then(|| wish.into()))
            {
                let own = likeness(wish, &spelled);
                self.claims.entry(spelled).and_modify(|best| *best = own.max(*best)).or_insert(own);
            }
        }
        self
    }

    /// Takes a free identifier like `this_one`.
    pub fn snake(&mut self, wish: &str) -> String {
        self.take(wish, readable(wish).to_snake_case(), ["_", "_alt"])
    }

    /// Takes a free identifier like `ThisOne`.
    pub fn camel(&mut self, wish: &str) -> String {
        self.take(wish, readable(wish).to_upper_camel_case(), ["", "Alt"])
    }

    /// Takes exactly this identifier.
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    /// The stem, or else the stem with a number. Where that would spell another Owl name, it is
    /// marked instead: with the next number, the two would look like each other's.
    fn take(&mut self, wish: &str, stem: String, [separator, mark]: [&str; 2]) -> String {
        let (mut name, mut base) = (stem.clone(), stem.clone());
        loop {
            let is_anothers = self
                .claims
                .get(&name)
                .is_some_and(|best| name != stem || likeness(wish, &name) < *best);
            if !is_anothers && self.taken.insert(name.clone()) {
                return name;
            }
            if base == stem && !self.taken.contains(&name) {
                base += mark;
                name = base.clone();
            } else {
                let suffix = self.last_suffix.entry(base.clone()).or_insert(1);
                *suffix += 1;
                name = format!("{base}{separator}{suffix}");
            }
        }
    }
}

fn readable(wish: &str) -> String {
    let plain = wish.replace('\'', "_prime").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let plain = plain.trim_matches('_');
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
        plain.into()
    } else {
        format!("x{plain}")
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn awkward_names_become_distinct_identifiers() {
        let mut names = Names::for_items();
        let made = ["match", "k'", "key", "Key", "KEY", "key_2", "_", "_1", "send"]
            .map(|wish| names.snake(wish));
        assert_eq!(
            made,
            ["match_2", "k_prime", "key", "key_2", "key_3", "key_2_2", "x", "x1", "send_2"]
        );
        assert_eq!(names.snake("main"), "main_2");
        assert_eq!(
            ["Result", "self", "A.b"].map(|wish| names.camel(wish)),
            ["Result2", "Self2", "AB"]
        );
    }

    #[test]
    fn an_identifier_goes_to_the_name_that_spells_it() {
        let snakes = |wishes: &[&str]| {
            let mut names = Names::for_items().expecting_snake(wishes);
            Vec::from_iter(wishes.iter().map(|wish| names.snake(wish)))
        };
        assert_eq!(snakes(&["K", "k"]), ["k_alt", "k"]);
        assert_eq!(snakes(&["k", "K"]), ["k", "k_2"]);
        assert_eq!(snakes(&["send", "send_2", "send_alt"]), ["send_alt_2", "send_2", "send_alt"]);
        assert_eq!(
            snakes(&["k'", "M.n", "k_prime", "m_n"]),
            ["k_prime_alt", "m_n_alt", "k_prime", "m_n"]
        );
        assert_eq!(snakes(&["K public", "k public"]), ["k_public_alt", "k_public"]);
        assert_eq!(snakes(&["k public", "k_public"]), ["k_public_alt", "k_public"]);
        let wishes = ["ok", "Ok", "a_b", "AB", "vec", "vec2"];
        let mut names = Names::for_members(&["Vec"]).expecting_camel(wishes);
        assert_eq!(
            wishes.map(|wish| names.camel(wish)),
            ["OkAlt", "Ok", "ABAlt", "Ab", "VecAlt", "Vec2"]
        );
    }

    #[test]
    fn no_order_of_look_alikes_gives_one_anothers_spelling() {
        let pool = ["send", "Send", "send_2", "SEND_2", "send_2_2", "send_alt", "_send", "send_3"];
        for code in 0..pool.len().pow(4) {
            let mut wishes =
                Vec::from_iter((0..4).map(|place| pool[code / pool.len().pow(place) % pool.len()]));
            wishes.dedup();
            let mut names = Names::for_items().expecting_snake(&wishes);
            for wish in &wishes {
                let name = names.snake(wish);
                assert!(
                    name == *wish || !wishes.contains(&&*name),
                    "{wishes:?}: `{wish}` became `{name}`"
                );
            }
        }
    }
}
