//! The runtime's operations and effects, with the types that its signatures give them.

use Sort::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Debug)]
pub struct Operation {
    pub name: &'static str,
    pub operands: &'static [Sort],
    pub result: Sort,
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
    fallible("lookup", &[Slot, Public], Any),
    fallible("write", &[Slot, Public, Any], Unit),
    fallible("host", &[Slot, Any], Any),
    fallible("require", &[Bool], Unit),
    fallible("accept", &[Any], Any),
    fallible("release", &[Secret], Public),
    fallible("decrypt", &[AEAD, Text, Text], Optional(&Secret)),
    fallible("unseal", &[AEAD, Text, Text, Text, Text], Optional(&Secret)),
    fallible("pk_decrypt", &[Text, Text], Optional(&Secret)),
    fallible("check_mac", &[MAC, Text, Same, Text], Optional(&Same)),
    fallible("check_signature", &[Text, Same, Text], Optional(&Same)),
];

/// What else the model and the runtime's preludes put in scope.
const OTHER_NAMES: &str = "unit boolean integer pair first second case is_case payload holds \
                           literal done step then expects advances finishes yields joined front \
                           back spelled string_laws old verus rt spec";

pub fn find(among: &'static [Operation], name: &str) -> Option<&'static Operation> {
    among.iter().find(|operation| operation.name == name)
}

/// The effect that a method of the token performs. Two have a second spelling, with the same
/// contract.
pub fn effect_of(method: &str) -> Option<&'static Operation> {
    let name = match method {
        "decrypt_in_place" => "decrypt",
        "unseal_in_place" => "unseal",
        other => other,
    };
    find(EFFECTS, name)
}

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

#[cfg(test)]
mod tests {
    use quote::ToTokens;
    use verus_syn as syn;

    use super::*;
    use crate::files::SHIPPED;

    fn signatures(path: &str) -> Vec<syn::Signature> {
        let text = SHIPPED.iter().find(|(own, _)| *own == path).unwrap().1;
        let Some(syn::Item::Macro(verus)) = syn::parse_file(text).unwrap().items.pop() else {
            panic!("no `verus!`")
        };
        let items = syn::parse2::<syn::File>(verus.mac.tokens).unwrap().items.into_iter();
        let method = |item| if let syn::ImplItem::Fn(it) = item { Some(it.sig) } else { None };
        let of_item = |item| match item {
            syn::Item::Fn(it) => vec![it.sig],
            syn::Item::Impl(it) => it.items.into_iter().filter_map(method).collect(),
            _ => Vec::new(),
        };
        items.flat_map(of_item).collect()
    }

    fn spelled(sort: &Sort) -> Option<String> {
        Some(match sort {
            Unit => "()".into(),
            Bool => "bool".into(),
            Int => "u64".into(),
            Text => "implText".into(),
            Same => "T".into(),
            Algorithm(family) => family.to_string(),
            Optional(payload) => format!("Option<{}>", spelled(payload)?),
            Two(first, second) => format!("({},{})", spelled(first)?, spelled(second)?),
            Public | Secret | Slot | Address => format!("{sort:?}"),
            Any => return None,
        })
    }

    #[test]
    fn the_tables_have_the_types_of_the_shipped_runtime() {
        let plain =
            |written: &syn::Type| written.to_token_stream().to_string().replace([' ', '&'], "");
        for (table, path) in [(PRIMITIVES, "rt"), (SHORTHANDS, "rt"), (EFFECTS, "effects")] {
            let signatures = signatures(&format!("runtime/src/{path}.rs"));
            for Operation { name, operands, result, can_fail } in table {
                let signature =
                    signatures.iter().find(|signature| signature.ident == name).expect(name);
                let typed = signature.inputs.iter().filter_map(|input| match &input.kind {
                    syn::FnArgKind::Typed(param) => Some(plain(&param.ty)),
                    syn::FnArgKind::Receiver(_) => None,
                });
                let syn::ReturnType::Type(.., returned) = &signature.output else {
                    panic!("{name} returns nothing")
                };
                let returned = plain(returned);
                let unwrapped =
                    returned.strip_prefix("Result<").and_then(|rest| rest.strip_suffix(",Error>"));
                assert_eq!(unwrapped.is_some(), *can_fail, "{name}");
                let written: Vec<String> =
                    typed.chain([unwrapped.unwrap_or(&returned).into()]).collect();
                assert_eq!(written.len(), operands.len() + 1, "{name}");
                for (sort, written) in operands.iter().chain([result]).zip(written) {
                    assert!(
                        spelled(sort).is_none_or(|own| own == written),
                        "{name}: {sort:?}, {written}"
                    );
                }
            }
        }
    }
}
