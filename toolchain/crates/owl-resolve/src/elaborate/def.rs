//! Defs.

use owl_diagnostics::Span;
use owl_syntax::{Kind, Node};

use super::decl::Draft;
use super::member::{Facts, Form, counts};
use super::outline::Outline;
use super::phrase::prop_of;
use super::scope::Namespace;
use super::{NO_MEMBER, Resolver};
use crate::ir::{DeclKind, Def, Expr, Indices, PropKind, Signature};

impl Resolver<'_> {
    pub(super) fn def(&mut self, node: &Node, indices: Indices) -> Draft {
        let written = node.child(Kind::Signature);
        let locality = self.locality(written.unwrap_or(node).child(Kind::Locality).expect("the node is complete"));
        let signature = written.map(|written| self.signature(written));
        let form = match (&signature, node.has("=")) {
            (None, _) => Form::Header,
            (Some(_), false) => Form::Signature,
            (Some(_), true) => Form::DefWithBody,
        };
        let facts =
            Facts::new(form, counts(&indices), signature.as_ref().map_or(0, |signature| signature.params.len()));
        let body = node.after("=").filter(|_| !self.mode.interface_only).and_then(|body| self.def_body(body));
        let def = Def { id: NO_MEMBER, indices, locality, signature, body };
        Draft {
            namespace: Namespace::Def,
            facts: Facts { head: Outline::of_head(&def), ..facts },
            kind: DeclKind::Def(Box::new(def)),
        }
    }

    fn signature(&mut self, node: &Node) -> Signature {
        let params = self.fields(node);
        let clauses = node.children.windows(2).filter(|pair| pair[0].token() == Some("requires"));
        let requires = clauses
            .map(|pair| self.prop(&pair[1]))
            .reduce(|left, right| prop_of(Span { end: right.span.end, ..left.span }, PropKind::And(left, right)))
            .unwrap_or_else(|| prop_of(self.span(node), PropKind::True));
        Signature { params, requires, result: self.ty(node.last_part()) }
    }

    /// A body with errors is dropped, and spoils nothing else.
    fn def_body(&mut self, node: &Node) -> Option<Expr> {
        if node.kind == Kind::Error {
            return None;
        }
        let errors = self.errors;
        self.locals.running = true;
        let body = self.expr(node);
        (std::mem::replace(&mut self.errors, errors) == errors).then_some(body)
    }

    pub(super) fn record_def(&mut self, node: &Node, def: &Def) {
        if !node.has("=") {
            return;
        }
        let ident = self.span(node.part(0));
        self.current_body().first_def.get_or_insert(ident);
        if def.body.is_some() {
            self.node_spans.insert(def.id, std::mem::take(&mut self.locals.nodes));
        } else if !self.mode.interface_only {
            self.broken_defs.push((def.id, self.span(node)));
        }
    }
}
