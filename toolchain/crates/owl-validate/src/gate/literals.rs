//! The syntax that specification and code have in common.

use verus_syn::spanned::Spanned;
use verus_syn::{self as syn, Expr, Lit};

use super::module::path_words;
use crate::fault::{Checked, refuse};

pub fn outside<T>(node: &impl Spanned) -> Checked<T> {
    refuse(node.span(), "this lies outside the fragment that the built-in validator reads")
}

pub fn path_of(expression: &Expr) -> Option<String> {
    if let Expr::Path(syn::ExprPath { qself: None, path, .. }) = expression {
        path_words(path)
    } else {
        None
    }
}

pub fn boolean(expression: &Expr) -> Option<bool> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Bool(it), .. }) = expression {
        Some(it.value)
    } else {
        None
    }
}

/// With no suffix or one of `suffixes`, and within the range of `N`.
pub fn integer<N: std::str::FromStr>(expression: &Expr, suffixes: &[&str]) -> Checked<N> {
    match expression {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(it), .. })
            if it.suffix().is_empty() || suffixes.contains(&it.suffix()) =>
        {
            it.base10_digits().parse().or_else(|_| refuse(it.span(), "this number is out of range"))
        }
        _ => outside(expression),
    }
}

pub fn bytes(expression: &Expr) -> Checked<Vec<u8>> {
    let Expr::Array(array) = expression else { return outside(expression) };
    array.elems.iter().map(|byte| integer(byte, &["u8"])).collect()
}
