//! The syntactic gate. It stands before both verifiers, and makes sure that what they read is all
//! that Cargo builds into the library, and that the contracts say what they should. It allows what
//! it knows, and refuses the rest.

mod bodies;
pub mod code;
pub mod interface;
pub mod literals;
mod manifest;
pub mod module;
mod notation;
mod proofs;
pub mod scope;
pub mod spec;
mod tokens;
pub mod trees;

use proc_macro2::Ident;
use verus_syn as syn;

use crate::fault::{Checked, refuse, require};
use crate::files::{CODE, Files, LIBRARY, PROOFS, SHIPPED, SPEC};
use crate::finding::Finding;
use crate::vocabulary::is_runtime_function;

const ROOT_FORM: &str = "pub mod code; mod proofs; pub mod spec; \
                         pub use owl_runtime as runtime; pub use spec::root::*;";
const SHIPPED_LOCK: &str = include_str!("../../../owl-package/templates/Cargo.lock.in");
const SHIPPED_SETTINGS: (&str, &str) =
    (".cargo/config.toml", include_str!("../../../owl-package/templates/config.toml.in"));

/// Files that no build reads.
const INERT: &[&str] = &[
    "README.md",
    "LICENSE",
    "LICENSE-APACHE",
    "LICENSE-MIT",
    "owl-map.json",
    "Owl.toml",
    "rustfmt.toml",
    "runtime/LICENSE-APACHE",
    "runtime/LICENSE-MIT",
    "harness/LICENSE-APACHE",
    "harness/LICENSE-MIT",
];

/// A crate that has passed the gate.
pub struct Library {
    pub spec: spec::Spec,
    pub functions: Vec<code::Function>,
}

pub fn pass(files: &Files) -> Result<Library, Finding> {
    check_layout(files)?;
    check_cargo_files(files)?;
    let text = |path| files.text(path).unwrap_or_default();
    check_root(text(LIBRARY)).map_err(|fault| Finding::of(fault, LIBRARY))?;
    let mut spec = spec::Spec::read(text(SPEC)).map_err(|fault| Finding::of(fault, SPEC))?;
    spec.laws = proofs::read(text(PROOFS), &spec).map_err(|fault| Finding::of(fault, PROOFS))?;
    let functions = code::read(text(CODE), &spec).map_err(|fault| Finding::of(fault, CODE))?;
    Ok(Library { spec, functions })
}

fn check_layout(files: &Files) -> Result<(), Finding> {
    let own = ["Cargo.toml", "Cargo.lock", LIBRARY, SPEC, PROOFS, CODE];
    for path in own.into_iter().chain(SHIPPED.iter().map(|(path, _)| *path)) {
        let Some(text) = files.text(path) else {
            return Err(Finding::form(
                path,
                0..0,
                format!("`{path}` is missing, or is not a plain file of text"),
            ));
        };
        // An editor starts a line there and Rust does not, so a comment could swallow what a reader
        // takes for code.
        if let Some(at) = text.find('\r') {
            return Err(Finding::form(
                path,
                at..at,
                "a carriage return with no line feed after it is not allowed",
            ));
        }
    }
    for (path, text) in &files.0 {
        let text = text.as_deref().unwrap_or_default();
        match SHIPPED.iter().find(|(known, _)| known == path) {
            Some((_, shipped)) if !is_as_shipped(path, text, shipped) => {
                let same = text.bytes().zip(shipped.bytes()).take_while(|(a, b)| a == b).count();
                let message = format!("`{path}` is not the file that this toolchain ships");
                return Err(Finding::form(path, same..same, message));
            }
            None if (path.as_str(), text) == SHIPPED_SETTINGS => {}
            None if !(own.contains(&path.as_str())
                || INERT.contains(&path.as_str())
                || path.starts_with("owl/")) =>
            {
                return Err(Finding::form(
                    path,
                    0..0,
                    format!("`{path}` is no part of a generated crate"),
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_as_shipped(path: &str, text: &str, shipped: &str) -> bool {
    match path.ends_with("/Cargo.toml") {
        true => manifest::without_identity(text)
            .is_some_and(|it| Some(it) == manifest::without_identity(shipped)),
        false => text == shipped,
    }
}

fn check_cargo_files(files: &Files) -> Result<(), Finding> {
    let text = |path| files.text(path).unwrap_or_default();
    let parse = |path, text: &str| {
        text.parse::<toml::Table>()
            .map_err(|error| Finding::form(path, error.span().unwrap_or(0..0), error.message()))
    };
    let near = |path, word: String, message: String| {
        Finding::form(path, text(path).find(&word).map_or(0..0, |at| at..at + word.len()), message)
    };
    let manifest = parse("Cargo.toml", text("Cargo.toml"))?;
    if let Err(section) = manifest::check_manifest(&manifest) {
        return Err(near(
            "Cargo.toml",
            format!("[{section}"),
            format!("`[{section}]` is not that of a generated crate"),
        ));
    }
    let (lock, shipped) =
        (parse("Cargo.lock", text("Cargo.lock"))?, parse("Cargo.lock", SHIPPED_LOCK)?);
    match manifest::lock_departure(&lock, &shipped) {
        Some(name) => Err(near(
            "Cargo.lock",
            format!("name = \"{name}\""),
            format!("`{name}` is not locked as this toolchain ships it"),
        )),
        None => Ok(()),
    }
}

fn check_root(text: &str) -> Checked {
    tokens::Words::of(module::screened(text)?).must_be(ROOT_FORM, "the root of the library")
}

fn function_name(name: &Ident) -> Checked<Ident> {
    let word = name.to_string();
    require(
        !word.starts_with(char::is_uppercase),
        name.span(),
        "the name of a function starts in lower case",
    )?;
    require(!is_runtime_function(&word), name.span(), "this name would hide one of the runtime's")?;
    Ok(name.clone())
}

/// A pattern that binds one immutable variable. A name with a capital could be a constant.
pub fn plain_binding(pattern: &syn::Pat) -> Option<Ident> {
    match pattern {
        syn::Pat::Ident(syn::PatIdent {
            mutability: None,
            by_ref: None,
            subpat: None,
            ident,
            ..
        }) => (!ident.to_string().starts_with(char::is_uppercase)).then(|| ident.clone()),
        _ => None,
    }
}

fn parameters(signature: &syn::Signature) -> Checked<Vec<(Ident, &syn::Type)>> {
    let mut params: Vec<(Ident, &syn::Type)> = Vec::new();
    for input in &signature.inputs {
        let param = match &input.kind {
            syn::FnArgKind::Typed(param) => {
                plain_binding(&param.pat).map(|name| (name, &*param.ty))
            }
            syn::FnArgKind::Receiver(_) => None,
        };
        let Some((name, of)) = param else {
            return refuse(signature.ident.span(), "parameters must be plain names");
        };
        let is_taken = params.iter().any(|(other, _)| *other == name)
            || ["old", "finishes", "yields"].iter().any(|it| name == it);
        require(!is_taken, name.span(), "this name is taken")?;
        params.push((name, of));
    }
    Ok(params)
}
