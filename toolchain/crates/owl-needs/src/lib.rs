//! Rust's test runner cannot skip a test once it has started: one that returns early counts as
//! passed. So whether a test can run is decided when it is compiled.

#![warn(missing_docs)]

use proc_macro::{TokenStream, TokenTree};

/// `#[needs(shared)]`, `#[needs(verus)]` or both, above `#[test]`: ignores the test where one of
/// them is missing.
#[proc_macro_attribute]
pub fn needs(list: TokenStream, test: TokenStream) -> TokenStream {
    // Below `#[test]` it would come too late, and only a machine that lacks something would show
    // that.
    let is_marked =
        |token| matches!(token, TokenTree::Group(group) if group.stream().to_string() == "test");
    assert!(test.clone().into_iter().any(is_marked), "put `#[needs(…)]` above `#[test]`");
    let words = list.into_iter().filter(|token| !matches!(token, TokenTree::Punct(_)));
    let missing: Vec<_> = words.filter_map(|word| missing(&word.to_string())).collect();
    if missing.is_empty() {
        return test;
    }
    let attribute = format!("#[ignore = \"needs {}\"]", missing.join(" and "));
    attribute.parse::<TokenStream>().expect("it is an attribute").into_iter().chain(test).collect()
}

fn missing(word: &str) -> Option<&'static str> {
    let (name, is_present) = match word {
        "shared" => ("../shared", env!("OWL_HAS_SHARED")),
        "verus" => ("Verus", env!("OWL_HAS_VERUS")),
        _ => panic!("a test can need `shared` or `verus`, not `{word}`"),
    };
    (is_present != "true").then_some(name)
}
