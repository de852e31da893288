//! The items of `spec.rs`. It is trusted to say the right thing, but not to be free of code or
//! assumptions.

use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use rustc_hash::FxHashMap;
use verus_syn::parse::{Parse, ParseStream, Parser};
use verus_syn::{self as syn, Token};

use super::interface::Interface;
use super::module::{self, Item};
use super::trees::Specification;
use super::{function_name, notation};
use crate::fault::{Checked, refuse, require};
use crate::types::{Shape, Type, Types};
use crate::vocabulary::is_runtime_type;

const IMPORTS: &[&str] = &["owl_runtime::model::*", "owl_runtime::danger::prelude::*"];
const MACROS: [&str; 5] = [
    "owl_runtime::defs",
    "owl_runtime::codecs",
    "owl_runtime::laws",
    "verus",
    "owl_runtime::danger_interface",
];

/// The head of a def or a codec.
pub struct SpecFunction {
    pub name: Ident,
    pub params: Vec<Ident>,
    /// Otherwise it gives a `Value`.
    pub gives_tree: bool,
}

/// A row of `laws!`: a format whose two laws must be proved. Functions are positions in
/// [`Spec::functions`].
pub struct Format {
    pub of: Type,
    pub encode: usize,
    pub decode: usize,
    pub fits: Option<usize>,
}

/// A law, as `proofs.rs` states it. Functions are positions in [`Spec::functions`].
pub struct Law {
    pub name: Ident,
    pub end: Span,
    pub encode: usize,
    pub decode: usize,
    pub claim: Claim,
}

/// What a law says.
#[derive(PartialEq)]
pub enum Claim {
    /// Decoding undoes encoding, for every value of the type that fits.
    RoundTrip { of: Type, fits: Option<usize> },
    /// Encoding undoes decoding, so no two strings decode alike.
    Unique,
}

/// All that `spec.rs` says.
#[derive(Default)]
pub struct Spec {
    pub types: Types,
    pub functions: Vec<SpecFunction>,
    /// The bodies of `functions`.
    pub definitions: Specification,
    pub formats: Vec<Format>,
    /// The two of each format.
    pub laws: Vec<Law>,
    pub interface: Interface,
    positions: FxHashMap<String, usize>,
}

impl Spec {
    /// Everything but `laws`, which come from another file.
    pub fn read(text: &str) -> Checked<Self> {
        let [defs, codecs, laws, types, interface] = module::read(text, IMPORTS, MACROS)?;
        let mut spec = Self::default();
        for item in module::items(types)? {
            match &item.parsed {
                syn::Item::Struct(it) => spec.read_struct(&item, it)?,
                syn::Item::Enum(it) => spec.read_enum(&item, it)?,
                _ => return refuse(item.start(), "`verus!` holds only types in a specification"),
            }
        }
        spec.interface = Interface::read(interface, &spec.types)?;
        for (function, body) in functions.parse2(codecs)? {
            spec.add_function(function, &body)?;
        }
        for (function, body) in functions.parse2(defs)? {
            require(function.gives_tree, function.name.span(), "`defs!` holds only defs")?;
            spec.add_function(function, &body)?;
        }
        spec.read_formats(laws)?;
        Ok(spec)
    }

    /// The position of a def or a codec.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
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

    fn add_function(&mut self, function: SpecFunction, body: &syn::Block) -> Checked {
        let (name, position) = (function_name(&function.name)?, self.functions.len());
        let is_new = self.positions.insert(name.to_string(), position).is_none();
        require(is_new, name.span(), "this name is taken")?;
        for (at, param) in function.params.iter().enumerate() {
            let is_plain = !param.to_string().starts_with(char::is_uppercase);
            let is_new = !function.params[..at].contains(param);
            require(is_plain && is_new, param.span(), "this name is taken")?;
        }
        self.functions.push(function);
        let definition = notation::read(self, position, body)?;
        self.definitions.0.push(definition);
        Ok(())
    }

    /// Whether it is pure, and has one parameter.
    pub(super) fn is_codec(&self, id: usize) -> bool {
        !self.functions[id].gives_tree && self.functions[id].params.len() == 1
    }

    fn read_formats(&mut self, table: TokenStream) -> Checked {
        let mut is_listed = vec![false; self.functions.len()];
        for (written, names) in rows.parse2(table)? {
            let codec = |name: &Ident| self.find(&name.to_string()).filter(|id| self.is_codec(*id));
            let (encode, decode, fits) = match Vec::from_iter(names.iter().map(codec))[..] {
                [Some(encode), Some(decode)] => (encode, decode, None),
                [Some(encode), Some(decode), fits @ Some(_)] => (encode, decode, fits),
                _ => return refuse(names[0].span(), "these are not the codecs of a format"),
            };
            is_listed[decode] = true;
            self.formats.push(Format { of: self.types.read(&written)?, encode, decode, fits });
        }
        for (id, function) in self.functions.iter().enumerate() {
            let is_decoder = self.is_codec(id) && function.name.to_string().starts_with("decode_");
            require(
                !is_decoder || is_listed[id],
                function.name.span(),
                "this decoder has no laws",
            )?;
        }
        Ok(())
    }
}

/// Each is `def name(a, b) { … }`, or has `fn` for `def`.
fn functions(input: ParseStream) -> syn::Result<Vec<(SpecFunction, syn::Block)>> {
    let mut functions = Vec::new();
    while !input.is_empty() {
        let gives_tree = input.parse::<Option<Token![fn]>>()?.is_none();
        if gives_tree {
            input.parse::<keyword::def>()?;
        }
        let name = input.parse()?;
        let list;
        syn::parenthesized!(list in input);
        let params = list.parse_terminated(Ident::parse, Token![,])?.into_iter().collect();
        functions.push((SpecFunction { name, params, gives_tree }, input.parse()?));
    }
    Ok(functions)
}

/// Each is `Type: name, name;`.
fn rows(input: ParseStream) -> syn::Result<Vec<(syn::Type, Vec<Ident>)>> {
    let mut rows = Vec::new();
    while !input.is_empty() {
        let of = input.parse()?;
        input.parse::<Token![:]>()?;
        let names = syn::punctuated::Punctuated::<_, Token![,]>::parse_separated_nonempty(input)?;
        input.parse::<Token![;]>()?;
        rows.push((of, names.into_iter().collect::<Vec<Ident>>()));
    }
    Ok(rows)
}

mod keyword {
    verus_syn::custom_keyword!(def);
}
