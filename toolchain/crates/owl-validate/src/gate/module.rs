//! The top level of a source file: fixed imports, and a few known macros that hold all the rest.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use verus_syn::parse::{ParseStream, Parser};
use verus_syn::{self as syn, Attribute};

use super::tokens::{Words, height, screen};
use crate::fault::{Checked, refuse, require};

/// An item with the tokens that it was read from. Fixed forms are compared with those, so that no
/// clause can hide in a field of the syntax tree that the gate does not look at.
pub struct Item {
    pub parsed: syn::Item,
    tokens: Vec<TokenTree>,
}

impl Item {
    pub fn words(&self) -> Words {
        Words::of(self.tokens.iter().cloned())
    }

    /// A function without its body.
    pub fn header(&self) -> Checked<Words> {
        match self.tokens.split_last() {
            Some((TokenTree::Group(body), header)) if body.delimiter() == Delimiter::Brace => {
                Ok(Words::of(header.iter().cloned()))
            }
            _ => refuse(self.start(), "a function needs a body"),
        }
    }

    /// Its first word, past any attributes.
    pub fn start(&self) -> Span {
        let first = self.tokens.iter().find(|token| matches!(token, TokenTree::Ident(_)));
        first.map_or_else(Span::call_site, TokenTree::span)
    }
}

pub fn screened(text: &str) -> Checked<TokenStream> {
    // Rust may skip such a first line where this lexer would not, and the two would then differ on
    // what is a comment.
    let start = text.trim_start_matches('\u{feff}');
    require(
        !start.starts_with("#!") || start.starts_with("#!["),
        Span::call_site(),
        "a `#!` line is not allowed",
    )?;
    let tokens: TokenStream = text.parse().map_err(syn::Error::from)?;
    height(tokens.clone(), 0)?;
    screen(tokens.clone())?;
    Ok(tokens)
}

/// What is inside each of `macros`. The file must have exactly these, and exactly `imports`.
pub fn read<const N: usize>(
    text: &str,
    imports: &[&str],
    macros: [&str; N],
) -> Checked<[TokenStream; N]> {
    let (mut missing, mut found) = (imports.to_vec(), [const { None }; N]);
    for item in items(screened(text)?)? {
        match &item.parsed {
            syn::Item::Use(_) => {
                let words = item.words().joined("");
                let Some(position) =
                    missing.iter().position(|import| words == format!("use{import};"))
                else {
                    return refuse(
                        item.start(),
                        format!("this file imports exactly `{}`", imports.join("`, `")),
                    );
                };
                missing.remove(position);
            }
            syn::Item::Macro(syn::ItemMacro { ident: None, mac, .. }) => {
                let name = path_words(&mac.path).unwrap_or_default();
                let Some(place) = macros.iter().position(|known| *known == name) else {
                    return refuse(item.start(), "macros are not allowed");
                };
                require(
                    found[place].replace(mac.tokens.clone()).is_none(),
                    item.start(),
                    "this macro may be used only once",
                )?;
            }
            _ => {
                return refuse(
                    item.start(),
                    "this item is outside `verus! { }`, where nothing is verified",
                );
            }
        }
    }
    if let Some(import) = missing.first() {
        return refuse(Span::call_site(), format!("this file must import `{import}`"));
    }
    if let Some((name, _)) = macros.iter().zip(&found).find(|(_, tokens)| tokens.is_none()) {
        return refuse(Span::call_site(), format!("this file has no `{name}! {{ }}`"));
    }
    Ok(found.map(Option::unwrap_or_default))
}

/// Parses the inside of `verus! { }`, or a whole file.
pub fn items(tokens: TokenStream) -> Checked<Vec<Item>> {
    Ok(parse_items.parse2(tokens)?)
}

fn parse_items(input: ParseStream) -> syn::Result<Vec<Item>> {
    input.call(Attribute::parse_inner)?;
    let mut items = Vec::new();
    while !input.is_empty() {
        let mut cursor = input.cursor();
        let parsed = input.parse()?;
        let mut tokens = Vec::new();
        while cursor != input.cursor()
            && let Some((token, rest)) = cursor.token_tree()
        {
            tokens.push(token);
            cursor = rest;
        }
        items.push(Item { parsed, tokens });
    }
    Ok(items)
}

/// As in `rt::concat`, unless the path starts with `::` or has type arguments.
pub fn path_words(path: &syn::Path) -> Option<String> {
    let words =
        path.segments.iter().map(|part| part.arguments.is_none().then(|| part.ident.to_string()));
    words
        .collect::<Option<Vec<_>>>()
        .filter(|_| path.leading_colon.is_none())
        .map(|words| words.join("::"))
}
