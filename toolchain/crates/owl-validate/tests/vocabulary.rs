//! The validator's table says exactly what the contracts of the shipped runtime do.

use std::collections::BTreeSet;

use owl_validate::SHIPPED;
use owl_validate::vocabulary::{
    EFFECTS, IN_PLACE, Operation, PRIMITIVES, SHORTHANDS, Sort, effect_of, is_runtime_method,
};
use quote::ToTokens;
use verus_syn as syn;

/// The functions of `rt`, and the methods of `Io`, that generated code can call.
fn contracts() -> [Vec<syn::Signature>; 2] {
    let holds_contracts = |path: &str| {
        path.starts_with("runtime/src/primitives/")
            || ["runtime/src/rt.rs", "runtime/src/effects.rs"].contains(&path)
    };
    let [mut functions, mut methods] = [Vec::new(), Vec::new()];
    for (_, text) in SHIPPED.iter().filter(|(path, _)| holds_contracts(path)) {
        for item in syn::parse_file(text).unwrap().items {
            let syn::Item::Macro(call) = item else { continue };
            if !call.mac.path.is_ident("verus") {
                continue;
            }
            for item in syn::parse2::<syn::File>(call.mac.tokens).unwrap().items {
                match item {
                    syn::Item::Fn(it) => functions.push(it.sig),
                    syn::Item::Impl(it) => {
                        methods.extend(it.items.into_iter().filter_map(|item| match item {
                            syn::ImplItem::Fn(it) => Some(it.sig),
                            _ => None,
                        }))
                    }
                    _ => {}
                }
            }
        }
    }
    [functions, methods]
}

fn plain(written: &impl ToTokens) -> String {
    let text = written.to_token_stream().to_string().replace([' ', '\n', '&'], "");
    text.replace("model::", "").trim_end_matches(',').into()
}

fn spelled(sort: &Sort) -> Option<String> {
    use Sort::*;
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

/// Holds the types to the row, and gives each operand as a contract writes its value.
fn operands(signature: &syn::Signature, row: &Operation) -> Vec<String> {
    let name = &signature.ident;
    let params = Vec::from_iter(signature.inputs.iter().filter_map(|input| match &input.kind {
        syn::FnArgKind::Typed(param) => Some(param),
        syn::FnArgKind::Receiver(_) => None,
    }));
    let syn::ReturnType::Type(.., returned) = &signature.output else {
        panic!("`{name}` returns nothing")
    };
    let returned = plain(returned);
    let unwrapped = returned.strip_prefix("Result<").and_then(|rest| rest.strip_suffix(",Error>"));
    assert_eq!(unwrapped.is_some(), row.can_fail, "whether `{name}` can fail");
    assert_eq!(params.len(), row.operands.len(), "the operands of `{name}`");
    let result = unwrapped.unwrap_or(&returned).into();
    let types = params.iter().map(|param| plain(&param.ty)).chain([result]);
    for (sort, written) in row.operands.iter().chain([&row.result]).zip(types) {
        assert!(spelled(sort).is_none_or(|own| own == written), "`{name}`: {sort:?}, {written}");
    }
    let value = |(param, sort): (&&syn::PatType, &Sort)| match sort {
        Sort::Algorithm(_) => plain(&param.pat),
        _ => format!("{}.val()", plain(&param.pat)),
    };
    params.iter().zip(row.operands).map(value).collect()
}

#[test]
fn the_tables_and_the_runtime_have_the_same_operations() {
    let names = |signatures: Vec<syn::Signature>| {
        BTreeSet::from_iter(signatures.iter().map(|signature| signature.ident.to_string()))
    };
    let [functions, methods] = contracts().map(names);
    let rows = PRIMITIVES.iter().chain(SHORTHANDS).map(|row| row.name).chain(["literal"]);
    let rows = BTreeSet::from_iter(rows.map(String::from));
    let in_place = IN_PLACE.iter().map(|name| format!("{name}_in_place"));
    let effects = BTreeSet::from_iter(EFFECTS.iter().map(|row| row.name.into()).chain(in_place));

    let unknown =
        functions.difference(&rows).chain(methods.iter().filter(|it| !is_runtime_method(it)));
    assert_eq!(Vec::from_iter(unknown), [""; 0], "these need a row in `vocabulary.rs`");
    let absent = rows.difference(&functions).chain(effects.difference(&methods));
    assert_eq!(Vec::from_iter(absent), [""; 0], "these need a contract in the runtime");
}

#[test]
fn each_function_promises_the_value_that_the_validator_gives_it() {
    let [functions, _] = contracts();
    for row in PRIMITIVES.iter().chain(SHORTHANDS) {
        let signature = functions.iter().find(|it| it.ident == row.name).expect(row.name);
        let operands = operands(signature, row);
        let value = match row.name.strip_suffix("_after") {
            Some(name) => format!("concat({},{name}({}))", operands[0], operands[1..].join(",")),
            None if ["share", "hide"].contains(&row.name) => operands[0].clone(),
            None => format!("{}({})", row.name, operands.join(",")),
        };
        let promise = match row.can_fail {
            true => format!("ensuresyields(r,{value})"),
            false => format!("ensuresr.val()=={value}"),
        };
        assert_eq!(plain(&signature.spec), promise, "`{}`", row.name);
    }
}

#[test]
fn each_effect_consumes_the_node_of_its_name_and_operands() {
    let [_, methods] = contracts();
    for signature in &methods {
        let Some(row) = effect_of(&signature.ident.to_string()) else { continue };
        let node = format!("{}({})", row.name, operands(signature, row).join(","));
        let answer = if row.name == "release" { ",yields(r,x.val())" } else { "" };
        assert_eq!(
            plain(&signature.spec),
            format!(
                "requiresexpects(*old(self),{node}),ensuresadvances(*old(self),*final(self),r){answer}"
            ),
        );
    }
}

#[test]
fn the_notation_tells_each_family_of_algorithms_from_an_enum() {
    let notation = SHIPPED.iter().find(|(path, _)| path.ends_with("/notation.rs")).unwrap().1;
    for (family, _) in owl_validate::vocabulary::ALGORITHMS {
        assert!(notation.contains(&format!("(value {family}::$name:ident)")), "{family}");
    }
}
