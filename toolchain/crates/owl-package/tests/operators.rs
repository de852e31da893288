//! The compiler's table of operators and key types agrees with the runtime that crates carry.

use owl_lower::Suite;
use owl_lower::operators::{Effect, HalfType, KeyType, Operator, Primitive};
use owl_resolve::ir::{Keyword, PublicKey};
use owl_validate::SHIPPED;
use owl_validate::vocabulary::{self, EFFECTS, Operation, PRIMITIVES, SHORTHANDS, Sort};

/// The files that hold contracts and key types.
fn runtime() -> String {
    let parts = ["primitives/", "rt.rs", "effects.rs", "native/keys.rs"];
    let is_wanted =
        |path: &str| parts.iter().any(|it| path.starts_with(&format!("runtime/src/{it}")));
    SHIPPED.iter().filter(|(path, _)| is_wanted(path)).map(|(_, text)| *text).collect()
}

/// Whether the public function of this name takes each of its parameters by value.
fn by_value(runtime: &str, name: &str) -> Vec<bool> {
    let start = ['(', '<'].iter().find_map(|next| runtime.find(&format!("pub fn {name}{next}")));
    let rest = &runtime[start.unwrap_or_else(|| panic!("the runtime has no `{name}`"))..];
    let params = &rest[rest.find('(').unwrap()..rest.find(')').unwrap()];
    params.split(": ").skip(1).map(|ty| !ty.starts_with('&')).collect()
}

/// The validator's own tests hold its table to the runtime's types and contracts.
fn agrees(own: Operator, algorithm: Option<String>, table: &'static [Operation], runtime: &str) {
    let name = own.name;
    let row = vocabulary::find(table, name)
        .unwrap_or_else(|| panic!("`{name}` needs a row in the validator's `vocabulary.rs`"));
    assert_eq!(own.can_fail, row.can_fail, "whether `{name}` can fail");
    let family = match row.operands.first() {
        Some(Sort::Algorithm(family)) => Some(*family),
        _ => None,
    };
    assert_eq!(algorithm.as_ref().and_then(|it| it.split("::").next()), family, "`{name}`");
    if let Some(feature) = own.feature {
        let line = format!("\n{feature} = [\"owl-runtime/{feature}\"]");
        // Without it, Cargo would drop the feature's libraries from the lock file.
        assert!(
            include_str!("../templates/Cargo.toml.in").contains(&line),
            "`Cargo.toml.in` lacks{line}"
        );
    }
    let taken = (0..own.operands.len()).map(|position| own.takes(position));
    let taken = Vec::from_iter(family.map(|_| true).into_iter().chain(taken));
    assert_eq!(taken, by_value(runtime, name), "which operands `{name}` takes by value");
}

#[test]
fn each_operator_is_called_as_the_runtime_declares_it() {
    let runtime = runtime();
    for primitive in Primitive::all() {
        let (own, name) = (primitive.description(), primitive.name());
        agrees(own, primitive.algorithm(Suite::DEFAULT), PRIMITIVES, &runtime);
        let appending = vocabulary::find(SHORTHANDS, &format!("{name}_after"));
        assert_eq!(own.works_in_place, appending.is_some(), "`{name}_after`");
    }
    for effect in Effect::all() {
        let (own, name) = (effect.description(), effect.name());
        agrees(own, effect.algorithm(Suite::DEFAULT), EFFECTS, &runtime);
        assert_eq!(own.works_in_place, vocabulary::IN_PLACE.contains(&name), "`{name}_in_place`");
    }
}

#[test]
fn the_runtime_has_each_key_type_at_its_default_size() {
    let runtime = runtime();
    for keyword in Keyword::all() {
        let (name, size) =
            (KeyType::of(keyword).name, Suite::DEFAULT.size(keyword.description().length));
        let spellings = [format!(" {name}<{size}>"), format!(" {name}<const N: usize = {size}>")];
        assert!(
            spellings.iter().any(|it| runtime.contains(it)),
            "no `key_types!` has `{name}<{size}>`"
        );
    }
    for HalfType { name, primitive } in PublicKey::all().map(HalfType::of) {
        let entry = format!(" {name} = {}", primitive.name());
        assert!(runtime.contains(&entry), "no `key_types!` has `{entry}`");
    }
}
