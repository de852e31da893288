//! Defs.

use owl_diagnostics::Span;
use owl_syntax::{Node, ast};

use super::draft::Draft;
use super::member::{Facts, Form, counts};
use super::outline::Outline;
use super::phrase::prop_of;
use super::{NO_MEMBER, Resolver};
use crate::ir::{DeclKind, Def, Expr, PropKind, Signature};

impl Resolver<'_> {
    pub(super) fn draft_def(
        &mut self,
        indices: Option<ast::IndexBinders>,
        locality: ast::Locality,
        signature: Option<ast::Signature>,
        body: Option<ast::Body>,
    ) -> Draft {
        let (indices, locality) = (self.bind_indices(indices), self.locality(locality));
        self.locals.def_indices = Some(indices.clone());
        let signature = signature.map(|written| self.signature(written));
        let form = match (&signature, body) {
            (None, _) => Form::Header,
            (Some(_), None) => Form::Signature,
            (Some(_), Some(_)) => Form::DefWithBody,
        };
        let facts = Facts::new(
            form,
            counts(&indices),
            signature.as_ref().map_or(0, |signature| signature.params.len()),
        );
        let body = body.filter(|_| !self.mode.interface_only).and_then(|body| self.def_body(body));
        let def = Def { id: NO_MEMBER, indices, locality, signature, body };
        Draft {
            facts: Facts { head: Outline::of_head(&def), ..facts },
            kind: DeclKind::Def(Box::new(def)),
        }
    }

    fn signature(&mut self, node: ast::Signature) -> Signature {
        let params = self.fields(node.params);
        let requires = (node.requires.iter())
            .map(|clause| self.prop(clause))
            .reduce(|left, right| {
                prop_of(Span { end: right.span.end, ..left.span }, PropKind::And(left, right))
            })
            .unwrap_or_else(|| prop_of(self.span(&node), PropKind::True));
        Signature { params, requires, result: self.ty(node.result) }
    }

    /// A body with errors is dropped, and spoils nothing else.
    fn def_body(&mut self, node: ast::Body) -> Option<Expr> {
        let ast::Body::Expr(node) = node else { return None };
        let errors = self.errors;
        (self.locals.running, self.locals.is_in_body) = (true, true);
        let body = self.expr(node);
        (std::mem::replace(&mut self.errors, errors) == errors).then_some(body)
    }

    /// For a def that is written with a body, whether or not it has kept it.
    pub(super) fn record_body(&mut self, node: &Node, ident: &Node, def: &Def) {
        let ident = self.span(ident);
        self.current_body().first_def.get_or_insert(ident);
        if def.body.is_some() {
            self.node_spans.insert(def.id, std::mem::take(&mut self.locals.nodes));
        } else if !self.mode.interface_only {
            self.broken_defs.push((def.id, self.span(node)));
        }
    }
}
