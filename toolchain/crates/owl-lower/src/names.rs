//! Rust identifiers for Owl's. Only ASCII letters and digits of a user's name survive.

use std::collections::{BTreeMap, BTreeSet};

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::ir::{Effect, Primitive};

/// Of Rust and of Verus.
const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof union unsafe unsized use virtual where while yield Self \
    admit any assert assume axiom broadcast by choose closed decreases ensures exec exists forall ghost global group \
    has hide implies int invariant is matches nat no_unwind none old open opens_invariants proof recommends requires \
    returns reveal reveal_with_fuel spec tracked uninterp via when with";

/// What generated code and the runtime's macros have in scope. Verus allows no tree to be called `main`.
const IN_SCOPE: &str = "io rt result matched old unit boolean integer pair first second case is_case payload holds literal empty \
    done step then expects advances finishes yields joined front back spelled string_laws encrypt_after seal_after \
    joined_length joined_regroups parts_regroup split_undoes_join join_undoes_split spelled_bytes no_bytes \
    network new danger_lend_io with_random session numbered_session val share verus vstd std core keys parties main \
    proof_fn Address Aead Box Clone Config Counter Data Debug Effect Err Error FnMut FnOnce FnSpec Ghost Group Hash Host \
    Io Mac None Ok Option Party Public Result Secret T Send Seq Sized Slot Some Stack Tracked Tree Value Vec";

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.split_whitespace().any(|keyword| keyword == word)
}

/// The identifiers taken in one namespace.
#[derive(Clone, Debug)]
pub struct Names {
    taken: BTreeSet<String>,
    last_suffix: BTreeMap<String, usize>,
}

impl Names {
    /// For fields, cases and modules, which hide nothing.
    pub fn for_members(also: &[&str]) -> Self {
        let taken = KEYWORDS.split_whitespace().chain(also.iter().copied()).map(String::from).collect();
        Self { taken, last_suffix: BTreeMap::new() }
    }

    /// For functions, types and variables.
    pub fn for_items() -> Self {
        let in_scope: Vec<&str> = IN_SCOPE.split_whitespace().collect();
        Self::for_members(&[&in_scope, Primitive::NAMES, Effect::NAMES].concat())
    }

    pub fn snake(&mut self, wish: &str) -> String {
        self.take(readable(wish).to_snake_case(), "_")
    }

    pub fn camel(&mut self, wish: &str) -> String {
        self.take(readable(wish).to_upper_camel_case(), "")
    }

    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.into());
    }

    fn take(&mut self, stem: String, separator: &str) -> String {
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let suffix = self.last_suffix.entry(stem.clone()).or_insert(1);
            *suffix += 1;
            name = format!("{stem}{separator}{suffix}");
        }
        name
    }
}

fn readable(wish: &str) -> String {
    let plain = wish.replace('\'', "_prime").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let plain = plain.trim_matches('_');
    if plain.starts_with(|c: char| c.is_ascii_alphabetic()) { plain.into() } else { format!("x{plain}") }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn awkward_names_become_distinct_identifiers() {
        let mut names = Names::for_items();
        let made = ["match", "k'", "key", "Key", "KEY", "key_2", "_", "_1", "send"].map(|wish| names.snake(wish));
        assert_eq!(made, ["match_2", "k_prime", "key", "key_2", "key_3", "key_2_2", "x", "x1", "send_2"]);
        assert_eq!(names.snake("main"), "main_2");
        assert_eq!(["Result", "self", "A.b"].map(|wish| names.camel(wish)), ["Result2", "Self2", "AB"]);
    }
}
