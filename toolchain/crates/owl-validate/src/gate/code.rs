//! The items of `code.rs`: functions, each bound to its namesake in the specification by a fixed
//! contract.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use verus_syn as syn;

use super::bodies::Bodies;
use super::module::{self, Item};
use super::spec::Spec;
use super::{function_name, parameters};
use crate::fault::{Checked, refuse, require};
use crate::types::{Type, applied};

const IMPORTS: &[&str] =
    &["crate::spec::*", "owl_runtime::contract::*", "owl_runtime::danger::prelude::*"];

pub struct Function {
    pub name: Ident,
    /// The token, in a function that follows a tree.
    pub io: Option<Ident>,
    pub params: Vec<(Ident, Type)>,
    /// Without the `Result` around it.
    pub result: Type,
    pub namesake: usize,
    /// A pure function of the specification that gives the same result.
    pub yields: Option<usize>,
    pub body: syn::Block,
}

pub fn read(text: &str, spec: &Spec) -> Checked<Vec<Function>> {
    let [verified] = module::read(text, IMPORTS, ["verus"])?;
    let mut functions: Vec<Function> = Vec::new();
    for item in module::items(verified)? {
        let function = read_function(item, spec)?;
        require(
            functions.iter().all(|other| other.name != function.name),
            function.name.span(),
            "this name is taken",
        )?;
        functions.push(function);
    }
    for entry in &spec.interface.entries {
        let Some(function) = functions.iter().find(|function| function.name == entry.name) else {
            return refuse(
                Span::call_site(),
                format!("the def `{}` has no implementation", entry.name),
            );
        };
        let agrees = function.params.iter().map(|(_, of)| of).eq(&entry.params)
            && function.result == entry.result;
        require(
            agrees && function.io.is_some(),
            function.name.span(),
            "the interface gives this def other types",
        )?;
    }
    Ok(functions)
}

fn read_function(item: Item, spec: &Spec) -> Checked<Function> {
    if !matches!(item.parsed, syn::Item::Fn(_)) {
        return refuse(item.start(), "the implementation holds only functions");
    }
    let header = item.header()?;
    let syn::Item::Fn(it) = item.parsed else { unreachable!("checked above") };
    let name = function_name(&it.sig.ident)?;
    let Some(namesake) = spec.find(&name.to_string()) else {
        return refuse(name.span(), format!("the specification has no function `{name}`"));
    };
    let mut written = parameters(&it.sig)?;
    let io =
        (spec.functions[namesake].gives_tree && !written.is_empty()).then(|| written.remove(0).0);
    let has_all = written.len() == spec.functions[namesake].params.len();
    require(
        has_all && io.is_some() == spec.functions[namesake].gives_tree,
        name.span(),
        "the specification has other parameters",
    )?;
    let (r, result) = named_result(&it.sig, io.is_some())?;
    let result = spec.types.read(result)?;
    require(
        io.iter().chain(written.iter().map(|(name, _)| name)).all(|name| *name != r),
        r.span(),
        "this name is taken",
    )?;

    let words: Vec<&str> = header.iter().collect();
    let yielded = words.iter().position(|word| *word == "yields").and_then(|at| words.get(at + 10));
    let yields = yielded.and_then(|name| spec.find(name)).filter(|id| {
        io.is_some()
            && !spec.functions[*id].gives_tree
            && spec.functions[*id].params.len() == written.len()
    });
    let list: String =
        written.iter().map(|(x, of)| format!("{x}: {}, ", of.to_token_stream())).collect();
    let values = written.iter().map(|(x, _)| format!("{x}.val()")).collect::<Vec<_>>().join(", ");
    let shown = spec.types.show(&result);
    let mut form = match &io {
        Some(io) => format!(
            "pub fn {name}({io}: &mut Io, {list}) -> ({r}: Result<{shown}, Error>) requires \
             old({io}).tree() == crate::spec::{name}({values}), ensures finishes(*old({io}), \
             *final({io}), {r})"
        ),
        None => format!(
            "pub fn {name}({list}) -> ({r}: {shown}) ensures {r}.val() == \
             crate::spec::{name}({values})"
        ),
    };
    if let Some(id) = yields {
        form += &format!(", yields({r}, crate::spec::{}({values}))", spec.functions[id].name);
    }
    let is_def = spec.interface.entries.iter().any(|entry| entry.name == name);
    require(
        io.is_none() || is_def || yields.is_some(),
        name.span(),
        "a decoder of secret bytes must promise what it `yields`",
    )?;
    header.must_be(&form.replace(", )", ")"), "this contract")?;

    Bodies::executable(&|name| spec.find(name).or(spec.types.find(name)).is_some())
        .check(&it.block)?;
    let params =
        written.into_iter().map(|(x, of)| Ok((x, spec.types.read(of)?))).collect::<Checked<_>>()?;
    Ok(Function { name, io, params, result, namesake, yields, body: *it.block })
}

/// `-> (name: T)`, or `-> (name: Result<T, _>)`.
fn named_result(signature: &syn::Signature, is_wrapped: bool) -> Checked<(Ident, &syn::Type)> {
    if let syn::ReturnType::Type(_, _, Some(binding), written) = &signature.output
        && let Some(name) = super::plain_binding(&binding.1)
        && let Some(result) = if is_wrapped {
            applied(written).and_then(|it| it.1.first().copied())
        } else {
            Some(&**written)
        }
    {
        return Ok((name, result));
    }
    refuse(signature.ident.span(), "this function has no contract for its result")
}
