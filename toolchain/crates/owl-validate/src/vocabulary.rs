//! The runtime's operations and effects, with the types that its signatures give them.
//!
//! This is all that the validator knows of a primitive. It shares nothing with the compiler's
//! table, and its tests hold it to the contracts of the shipped runtime.

use Sort::*;

/// The type of an operand or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the rest are named for their types")]
pub enum Sort {
    Unit,
    Bool,
    Int,
    Public,
    Secret,
    /// Public or secret.
    Text,
    /// Public or secret, alike throughout the signature.
    Same,
    Slot,
    Address,
    Algorithm(&'static str),
    Optional(&'static Sort),
    Two(&'static Sort, &'static Sort),
    /// Decided by the operands, or by the interface's entry for the slot.
    Any,
}

/// The signature of a function of `rt`, or of a method of `Io`.
#[derive(Debug)]
pub struct Operation {
    /// In the runtime.
    pub name: &'static str,
    /// Whether each is passed by value or by reference is left to Rust.
    pub operands: &'static [Sort],
    /// Under the `Result`, if there is one.
    pub result: Sort,
    /// Whether it gives a `Result`.
    pub can_fail: bool,
}

const fn total(name: &'static str, operands: &'static [Sort], result: Sort) -> Operation {
    Operation { name, operands, result, can_fail: false }
}

const fn fallible(name: &'static str, operands: &'static [Sort], result: Sort) -> Operation {
    Operation { name, operands, result, can_fail: true }
}

const AEAD: Sort = Algorithm("Aead");
const HASH: Sort = Algorithm("Hash");
const MAC: Sort = Algorithm("Mac");

/// Each enum of algorithms, with its cases.
pub const ALGORITHMS: &[(&str, &[&str])] = &[
    ("Aead", &["ChaCha20Poly1305", "Aes128Gcm", "Aes256Gcm"]),
    ("Hash", &["Sha256", "Sha512", "Blake2s"]),
    ("Mac", &["HmacSha256", "HmacSha512", "Blake2s128"]),
    ("Counter", &["Little64", "Big96"]),
    ("Group", &["PrimeOrder", "X25519"]),
];

/// The functions of `rt` that compute the model's function of the same name.
pub const PRIMITIVES: &[Operation] = &[
    total("empty", &[], Public),
    total("length", &[Text], Int),
    total("has_length", &[Text, Int], Bool),
    fallible("add", &[Int, Int], Int),
    fallible("multiply", &[Int, Int], Int),
    total("same_int", &[Int, Int], Bool),
    total("both", &[Bool, Bool], Bool),
    total("not", &[Bool], Bool),
    total("int_bytes", &[Int], Public),
    total("bool_bytes", &[Bool], Public),
    total("counter_bytes", &[Algorithm("Counter"), Int], Public),
    total("equal", &[Public, Public], Bool),
    total("secret_equal", &[Text, Text], Secret),
    total("concat", &[Same, Same], Same),
    total("xor", &[Same, Same], Same),
    total("slice", &[Same, Int, Int], Same),
    total("split", &[Same, Int], Optional(&Two(&Same, &Same))),
    fallible("hash", &[HASH, Same], Same),
    fallible("kdf", &[HASH, Text, Text, Text, Int], Secret),
    fallible("mac", &[MAC, Text, Text], Secret),
    fallible("sign", &[Text, Text], Secret),
    fallible("verifying_key", &[Same], Same),
    fallible("dh_public", &[Same], Same),
    fallible("dh_combine", &[Text, Text], Secret),
    total("is_group_element", &[Algorithm("Group"), Same], Same),
    fallible("encrypt", &[AEAD, Text, Text, Secret], Public),
    fallible("seal", &[AEAD, Text, Text, Text, Text], Public),
    fallible("pk_encrypt", &[Text, Text, Secret], Public),
    fallible("kem_public", &[Same], Same),
    fallible("kem_encapsulate", &[Public, Secret], Two(&Secret, &Public)),
    total("slot", &[Int], Slot),
    total("at", &[Slot, Int], Slot),
    total("party", &[Slot], Address),
    total("anywhere", &[], Address),
];

/// The functions of `rt` that the model has no name for.
pub const SHORTHANDS: &[Operation] = &[
    total("share", &[Any], Any),
    total("hide", &[Public], Secret),
    fallible("encrypt_after", &[Public, AEAD, Text, Text, Secret], Public),
    fallible("seal_after", &[Public, AEAD, Text, Text, Text, Text], Public),
];

/// The methods of `Io` that consume a node of the same name.
pub const EFFECTS: &[Operation] = &[
    fallible("receive", &[], Two(&Public, &Address)),
    fallible("send", &[Public, Address], Unit),
    fallible("draw", &[Int], Secret),
    fallible("name", &[Slot], Secret),
    fallible("public_key", &[Slot], Public),
    fallible("counter", &[Slot], Int),
    fallible("increment", &[Slot], Unit),
    fallible("count_for_key", &[Slot, Text], Int),
    fallible("require_unspent", &[Slot, Text], Unit),
    fallible("spend_ticket", &[Slot, Text, Public], Unit),
    fallible("spend_count", &[Slot, Text, Int], Unit),
    fallible("skip_spent", &[Slot, Slot, Text], Unit),
    fallible("lookup", &[Slot, Public], Any),
    fallible("write", &[Slot, Public, Any], Unit),
    fallible("host", &[Slot, Any], Any),
    fallible("require", &[Bool], Unit),
    fallible("accept", &[Any], Any),
    fallible("release", &[Secret], Public),
    fallible("decrypt", &[AEAD, Text, Text], Optional(&Secret)),
    fallible("unseal", &[AEAD, Text, Text, Text, Text], Optional(&Secret)),
    fallible("pk_decrypt", &[Text, Text], Optional(&Secret)),
    fallible("kem_decapsulate", &[Text, Text], Optional(&Secret)),
    fallible("check_mac", &[MAC, Text, Same, Text], Optional(&Same)),
    fallible("check_signature", &[Text, Same, Text], Optional(&Same)),
];

/// The effects that have a second method, `NAME_in_place`, with the same contract.
pub const IN_PLACE: &[&str] = &["decrypt", "unseal"];

/// What else the model and the runtime's preludes put in scope.
const OTHER_NAMES: &str = "unit boolean integer pair first second case is_case payload holds \
                           literal done step then expects advances finishes yields joined front \
                           back spelled string_laws old verus rt spec";

/// The row with this name.
pub fn find(among: &'static [Operation], name: &str) -> Option<&'static Operation> {
    among.iter().find(|operation| operation.name == name)
}

/// The effect that a method of the token performs.
pub fn effect_of(method: &str) -> Option<&'static Operation> {
    let name = method.strip_suffix("_in_place").filter(|name| IN_PLACE.contains(name));
    find(EFFECTS, name.unwrap_or(method))
}

/// The algorithm `family::name`, if the runtime has it.
pub fn algorithm(family: &str, name: &str) -> Option<(&'static str, &'static str)> {
    let (family, names) = ALGORITHMS.iter().find(|(own, _)| *own == family)?;
    Some((family, names.iter().find(|own| **own == name)?))
}

/// Whether a function of this name would hide one of the runtime's.
pub fn is_runtime_function(name: &str) -> bool {
    find(PRIMITIVES, name).or(find(EFFECTS, name)).is_some()
        || OTHER_NAMES.split(' ').any(|own| own == name)
}

/// The methods that have a contract. The native types have others, which could hide a trait's
/// method of that name.
pub fn is_runtime_method(name: &str) -> bool {
    effect_of(name).is_some()
        || ["enter", "leave", "gave_up", "val", "tree", "stack"].contains(&name)
}

/// Whether a type of this name would hide one that contracts or the runtime's macros rely on.
pub fn is_runtime_type(name: &str) -> bool {
    "Address Aead Box Config Counter Data Debug Effect Err Error FnMut Ghost Group Hash Host Io \
     Mac None Ok Option Party Public Result Secret Self Send Seq Sized Slot Some Stack Tracked \
     Tree Value Vec"
        .split(' ')
        .any(|own| own == name)
}
