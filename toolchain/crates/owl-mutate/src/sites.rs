//! The places in a generated crate where an edit can be made.

use std::collections::BTreeSet;
use std::ops::Range;

use owl_validate::{CODE, Files, PROOFS, SPEC};
use verus_syn::spanned::Spanned;
use verus_syn::visit::{self, Visit};
use verus_syn::{self as syn, Expr, Item, Stmt};

pub struct Sites<'a> {
    pub files: &'a Files,
    pub code: &'a str,
    pub spec: &'a str,
    pub functions: Vec<Function>,
    pub spec_items: Vec<Item>,
    /// Those of `proofs.rs`, without its lemmas.
    pub laws: Vec<Item>,
}

pub struct Function {
    pub item: syn::ItemFn,
    pub has_token: bool,
    pub parts: Parts,
}

#[derive(Default)]
pub struct Parts {
    pub blocks: Vec<syn::Block>,
    pub expressions: Vec<Expr>,
    pub struct_patterns: Vec<syn::PatStruct>,
    pub bound: BTreeSet<String>,
    /// Every use or binding of a variable, and whether it also names a field.
    pub variables: Vec<(syn::Ident, bool)>,
}

pub fn range(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

impl<'a> Sites<'a> {
    pub fn of(files: &'a Files) -> Self {
        let [code, spec, proofs] =
            [CODE, SPEC, PROOFS].map(|path| files.text(path).expect("a generated crate has it"));
        let functions = items_in("verus", code).into_iter().filter_map(|item| {
            let Item::Fn(item) = item else { return None };
            let mut parts = Parts::default();
            parts.visit_block(&item.block);
            Some(Function { has_token: item.sig.spec.requires.is_some(), item, parts })
        });
        let mut laws = items_in("ghost", proofs);
        laws.retain(
            |it| matches!(it, Item::Fn(it) if matches!(it.vis, syn::Visibility::Public(_))),
        );
        let (functions, spec_items) = (functions.collect(), items_in("verus", spec));
        Self { files, code, spec, functions, spec_items, laws }
    }

    pub fn text(&self, node: &impl Spanned) -> &'a str {
        &self.code[range(node)]
    }

    /// Whether two fields of a struct have one type.
    pub fn are_alike(&self, of: &syn::Path, fields: [&syn::Member; 2]) -> bool {
        let declared = self.spec_items.iter().find_map(|item| match item {
            Item::Struct(it) if it.ident == self.text(of) => Some(&it.fields),
            _ => None,
        });
        let [a, b] = fields.map(|member| {
            let field = declared?
                .iter()
                .find(|it| it.ident.as_ref().is_some_and(|name| name == self.text(member)))?;
            Some(&self.spec[range(&field.ty)])
        });
        a.is_some() && a == b
    }
}

impl Function {
    /// Just inside the body's opening brace.
    pub fn entrance(&self) -> usize {
        self.item.block.brace_token.span.open().byte_range().end
    }

    pub fn statements(&self) -> impl Iterator<Item = &Stmt> {
        self.parts.blocks.iter().flat_map(|block| &block.stmts)
    }
}

/// The call in `io.effect(…)?;` or `let x = io.effect(…)?;`.
pub fn effect_of(statement: &Stmt) -> Option<&syn::ExprMethodCall> {
    let value = match statement {
        Stmt::Expr(value, Some(_)) => value,
        Stmt::Local(local) => &local.init.as_ref()?.expr,
        _ => return None,
    };
    let Expr::Try(attempt) = value else { return None };
    if let Expr::MethodCall(call) = &*attempt.expr { Some(call) } else { None }
}

pub fn parts_of(statement: &Stmt) -> Parts {
    let mut parts = Parts::default();
    parts.visit_stmt(statement);
    parts
}

/// The items inside the macro of this name.
fn items_in(name: &str, text: &str) -> Vec<Item> {
    let file: syn::File = syn::parse_str(text).expect("a generated file parses");
    let inside = file.items.into_iter().find_map(|item| match item {
        Item::Macro(it) if it.mac.path.segments.last()?.ident == name => Some(it.mac.tokens),
        _ => None,
    });
    syn::parse2::<syn::File>(inside.expect("a generated file has the macro"))
        .expect("its items parse")
        .items
}

impl Parts {
    fn note_field(&mut self, is_shorthand: bool) {
        if let (true, Some((_, names_a_field))) = (is_shorthand, self.variables.last_mut()) {
            *names_a_field = true;
        }
    }
}

impl Visit<'_> for Parts {
    fn visit_block(&mut self, block: &syn::Block) {
        self.blocks.push(block.clone());
        visit::visit_block(self, block);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.expressions.push(expression.clone());
        if let Expr::Path(it) = expression {
            self.variables.extend(it.path.get_ident().map(|name| (name.clone(), false)));
        }
        visit::visit_expr(self, expression);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.bound.extend(Some(pattern.ident.to_string()).filter(|name| name != "None"));
        self.variables.push((pattern.ident.clone(), false));
    }

    fn visit_pat_struct(&mut self, pattern: &syn::PatStruct) {
        self.struct_patterns.push(pattern.clone());
        visit::visit_pat_struct(self, pattern);
    }

    fn visit_field_pat(&mut self, field: &syn::FieldPat) {
        visit::visit_field_pat(self, field);
        self.note_field(field.colon_token.is_none());
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        visit::visit_field_value(self, field);
        self.note_field(field.colon_token.is_none());
    }
}
