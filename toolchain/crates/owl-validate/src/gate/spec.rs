//! The items of `spec.rs`. It is trusted to say the right thing, but not to be free of code or
//! assumptions.

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use verus_syn::{self as syn, FnMode};

use super::bodies::Bodies;
use super::interface::Interface;
use super::module::{self, Item};
use super::{function_name, parameters};
use crate::fault::{Checked, refuse, require};
use crate::types::{Shape, Type, Types, applied};
use crate::vocabulary::is_runtime_type;

const IMPORTS: &[&str] = &["owl_runtime::model::*", "owl_runtime::danger::prelude::*"];

pub struct SpecFunction {
    pub name: Ident,
    pub params: Vec<Ident>,
    /// Otherwise it gives a `Value`.
    pub gives_tree: bool,
    pub body: syn::Block,
}

/// Functions are positions in [`Spec::functions`].
pub struct Law {
    pub name: Ident,
    pub end: Span,
    pub encode: usize,
    pub decode: usize,
    pub claim: Claim,
}

pub enum Claim {
    /// Decoding undoes encoding, for every value of the type that fits.
    RoundTrip { of: Type, fits: Option<usize> },
    /// Encoding undoes decoding, so no two strings decode alike.
    Unique,
}

#[derive(Default)]
pub struct Spec {
    pub types: Types,
    pub functions: Vec<SpecFunction>,
    pub laws: Vec<Law>,
    pub interface: Interface,
}

impl Spec {
    pub fn read(text: &str) -> Checked<Self> {
        let module = module::read(text, IMPORTS)?;
        let mut spec = Self::default();
        let mut items = module.items;
        for item in module.ghost_items {
            let syn::Item::Fn(it) = &item.parsed else {
                return refuse(item.start(), "only functions may be hidden from Cargo");
            };
            // A private lemma is a step in Verus's proof of a law. It claims nothing, so only its
            // words are screened.
            if item.header()?.iter().take(2).eq(["proof", "fn"]) {
                function_name(&it.sig)?;
                Bodies::ghost().check_lemma(it)?;
            } else {
                items.push(item);
            }
        }
        for item in items {
            match &item.parsed {
                syn::Item::Struct(it) => spec.read_struct(&item, it)?,
                syn::Item::Enum(it) => spec.read_enum(&item, it)?,
                syn::Item::Impl(it) => spec.read_meaning(&item, it)?,
                syn::Item::Fn(it) if matches!(it.sig.mode, FnMode::Proof(_)) => {
                    spec.read_law(&item, it)?
                }
                syn::Item::Fn(_) => spec.read_function(item)?,
                _ => {
                    return refuse(
                        item.start(),
                        "a specification holds only types, spec functions and laws",
                    );
                }
            }
        }
        let Some(table) = module.interface else {
            return refuse(Span::call_site(), "`danger_interface!` is missing");
        };
        spec.interface.read(table, &spec.types)?;
        spec.every_decoder_has_its_laws()?;
        Ok(spec)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|function| function.name == name)
    }

    fn add_type(&mut self, name: &Ident, shape: Shape) -> Checked {
        let word = name.to_string();
        require(
            word.starts_with(char::is_uppercase),
            name.span(),
            "the name of a type starts with a capital",
        )?;
        require(
            !is_runtime_type(&word) && self.types.find(&word).is_none(),
            name.span(),
            "this name is taken",
        )?;
        self.types.0.push((word, shape));
        Ok(())
    }

    fn read_struct(&mut self, item: &Item, it: &syn::ItemStruct) -> Checked {
        let (mut fields, mut form) = (Vec::new(), String::new());
        for field in &it.fields {
            let (name, of) =
                (field.ident.to_token_stream().to_string(), self.types.read(&field.ty)?);
            form += &format!("pub {name}: {}, ", self.types.show(&of));
            fields.push((name, of));
        }
        item.words().must_be(&format!("pub struct {} {{ {form}}}", it.ident), "this struct")?;
        self.add_type(&it.ident, Shape::Struct(fields))
    }

    fn read_enum(&mut self, item: &Item, it: &syn::ItemEnum) -> Checked {
        let (mut cases, mut form) = (Vec::new(), String::new());
        for case in &it.variants {
            let payload =
                case.fields.iter().next().map(|field| self.types.read(&field.ty)).transpose()?;
            let written = payload
                .as_ref()
                .map_or(String::new(), |payload| format!("({})", self.types.show(payload)));
            form += &format!("{}{written}, ", case.ident);
            cases.push((case.ident.to_string(), payload));
        }
        item.words().must_be(&format!("pub enum {} {{ {form}}}", it.ident), "this enum")?;
        self.add_type(&it.ident, Shape::Enum(cases))
    }

    /// Contracts speak of values through `val`, so it has one allowed definition.
    fn read_meaning(&self, item: &Item, it: &syn::ItemImpl) -> Checked {
        let Type::Named(id) = self.types.read(&it.self_ty)? else {
            return refuse(item.start(), "not a type of the program");
        };
        let (name, shape) = &self.types.0[id];
        let body = match shape {
            Shape::Struct(fields) => fields.iter().rfold("unit()".into(), |rest, (field, _)| {
                format!("pair(self.{field}.val(), {rest})")
            }),
            Shape::Enum(cases) => {
                let arms = cases.iter().zip(1..).map(|((case, payload), tag)| match payload {
                    Some(_) => format!("{name}::{case}(inner) => case({tag}, inner.val()), "),
                    None => format!("{name}::{case} => case({tag}, unit()), "),
                });
                format!("match self {{ {}}}", arms.collect::<String>())
            }
        };
        item.words().must_be(
            &format!("impl Data for {name} {{ open spec fn val(&self) -> Value {{ {body} }} }}"),
            "this",
        )
    }

    fn read_function(&mut self, item: Item) -> Checked {
        let header = item.header()?;
        let syn::Item::Fn(it) = item.parsed else { unreachable!("the caller has looked") };
        let name = function_name(&it.sig)?;
        require(self.find(&name.to_string()).is_none(), name.span(), "this name is taken")?;
        let params: Vec<Ident> = parameters(&it.sig)?.into_iter().map(|(name, _)| name).collect();
        let gives_tree = matches!(&it.sig.output, syn::ReturnType::Type(.., result)
            if applied(result).is_some_and(|(name, _)| name == "Tree"));
        let list =
            params.iter().map(|param| format!("{param}: Value")).collect::<Vec<_>>().join(", ");
        let result = if gives_tree { "Tree" } else { "Value" };
        header.must_be(&format!("pub open spec fn {name}({list}) -> {result}"), "this function")?;
        Bodies::ghost().check(&it.block)?;
        self.functions.push(SpecFunction { name, params, gives_tree, body: *it.block });
        Ok(())
    }

    fn read_law(&mut self, item: &Item, it: &syn::ItemFn) -> Checked {
        let (name, header) = (function_name(&it.sig)?, item.header()?);
        let [(x, written)] = &parameters(&it.sig)?[..] else {
            return refuse(name.span(), "a law has one parameter");
        };
        let words: Vec<&str> = header.iter().collect();
        let called =
            words.windows(2).filter(|pair| pair[1] == "(").filter_map(|pair| self.find(pair[0]));
        let called: Vec<usize> = called.filter(|id| self.is_codec(*id)).collect();
        let (of, f) = (self.types.read(written)?, |id: usize| &self.functions[id].name);
        let (encode, decode, claim, premise) = match called[..] {
            [decode, encode, _] if words.contains(&"is_case") => (
                encode,
                decode,
                Claim::Unique,
                format!("requires is_case({}({x}.val()), 2),", f(decode)),
            ),
            [fits, decode, encode] => {
                let premise = format!("requires holds({}({x}.val())),", f(fits));
                (encode, decode, Claim::RoundTrip { of, fits: Some(fits) }, premise)
            }
            [decode, encode] => {
                (encode, decode, Claim::RoundTrip { of, fits: None }, String::new())
            }
            _ => return refuse(name.span(), "this is not a law of a codec"),
        };
        let (e, d) = (f(encode), f(decode));
        let (of, conclusion) = match &claim {
            Claim::Unique => (&Type::Public, format!("{e}(payload({d}({x}.val()))) == {x}.val()")),
            Claim::RoundTrip { of, .. } => {
                (of, format!("{d}({e}({x}.val())) == case(2, {x}.val())"))
            }
        };
        let form = format!(
            "pub proof fn {name}({x}: {}) {premise} ensures {conclusion}",
            self.types.show(of)
        );
        header.must_be(&form, "this law")?;
        Bodies::ghost().check(&it.block)?;
        self.laws.push(Law { name, end: it.block.brace_token.span.close(), encode, decode, claim });
        Ok(())
    }

    fn is_codec(&self, id: usize) -> bool {
        !self.functions[id].gives_tree && self.functions[id].params.len() == 1
    }

    fn every_decoder_has_its_laws(&self) -> Checked {
        for (id, function) in self.functions.iter().enumerate() {
            let encoders = |unique: bool| {
                let laws = self
                    .laws
                    .iter()
                    .filter(move |law| matches!(law.claim, Claim::Unique) == unique);
                laws.filter(move |law| law.decode == id).map(|law| law.encode)
            };
            let is_decoder = self.is_codec(id) && function.name.to_string().starts_with("decode_");
            let has_both = encoders(true).any(|one| encoders(false).any(|other| one == other));
            require(
                !is_decoder || has_both,
                function.name.span(),
                "this decoder lacks one of its two laws",
            )?;
        }
        Ok(())
    }
}
