//! What no body may hold, whichever verifier reads it.

use proc_macro2::Span;
use verus_syn::spanned::Spanned;
use verus_syn::visit::{self, Visit};
use verus_syn::{self as syn};

use super::module::path_words;
use crate::fault::{Checked, refuse};
use crate::vocabulary::{ALGORITHMS, is_runtime_function, is_runtime_method};

const STANDARD_NAMES: &str = "Option Some None Result Ok Err Error Public Secret Address";

/// Verus and stable Rust see different libraries behind the same imports. Executable code may
/// therefore name only what means the same to both.
pub struct Bodies<'a> {
    /// Whether a name is a function or type of the program. `None` in ghost code, which is erased.
    is_own: Option<&'a dyn Fn(&str) -> bool>,
    verdict: Checked,
}

impl<'a> Bodies<'a> {
    pub fn ghost() -> Self {
        Self { is_own: None, verdict: Ok(()) }
    }

    pub fn executable(is_own: &'a dyn Fn(&str) -> bool) -> Self {
        Self { is_own: Some(is_own), verdict: Ok(()) }
    }

    pub fn check(mut self, body: &syn::Block) -> Checked {
        self.visit_block(body);
        self.verdict
    }

    pub fn check_lemma(mut self, lemma: &syn::ItemFn) -> Checked {
        self.visit_item_fn(lemma);
        self.verdict
    }

    fn refuse(&mut self, at: Span, message: &str) {
        if self.verdict.is_ok() {
            self.verdict = refuse(at, message);
        }
    }

    fn may_name(&self, path: &syn::Path, is_called: bool) -> bool {
        let Some(is_own) = self.is_own else { return true };
        let Some(first) = path.segments.first().map(|part| part.ident.to_string()) else {
            return false;
        };
        let is_standard =
            path.segments.len() == 1 && STANDARD_NAMES.split(' ').any(|name| name == first);
        let is_algorithm = ALGORITHMS.iter().any(|(family, _)| *family == first);
        let is_variable =
            !is_called && path.segments.len() == 1 && !first.starts_with(char::is_uppercase);
        let in_spec = path_words(path)
            .is_some_and(|words| words.strip_prefix("crate::spec::").is_some_and(is_own));
        path.leading_colon.is_none()
            && (is_standard
                || is_algorithm
                || is_variable
                || in_spec
                || is_own(&first)
                || is_runtime_function(&first))
    }
}

impl<'ast> Visit<'ast> for Bodies<'_> {
    fn visit_item(&mut self, item: &'ast syn::Item) {
        if !matches!(item, syn::Item::BroadcastUse(_)) {
            self.refuse(item.span(), "items are not allowed inside a function");
        }
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        self.refuse(call.path.span(), "macros are not allowed");
    }

    fn visit_token_stream(&mut self, tokens: &'ast proc_macro2::TokenStream) {
        self.refuse(tokens.span(), "this syntax is not allowed");
    }

    fn visit_qself(&mut self, qualified: &'ast syn::QSelf) {
        self.refuse(qualified.lt_token.span, "qualified paths are not allowed");
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        if !self.may_name(path, false) {
            self.refuse(path.span(), "this is neither the program's nor the runtime's");
        }
        visit::visit_path(self, path);
    }

    fn visit_expr_call(&mut self, call: &'ast syn::ExprCall) {
        if !matches!(&*call.func, syn::Expr::Path(callee) if self.may_name(&callee.path, true)) {
            self.refuse(
                call.func.span(),
                "this function is neither the program's nor the runtime's",
            );
        }
        visit::visit_expr_call(self, call);
    }

    fn visit_expr_method_call(&mut self, call: &'ast syn::ExprMethodCall) {
        if self.is_own.is_some() && !is_runtime_method(&call.method.to_string()) {
            self.refuse(call.method.span(), "this method is not the runtime's");
        }
        visit::visit_expr_method_call(self, call);
    }

    /// The token screen has judged them.
    fn visit_attribute(&mut self, _: &'ast syn::Attribute) {}
}
