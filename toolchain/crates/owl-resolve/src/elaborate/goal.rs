//! Goals.

use owl_diagnostics::Code;
use owl_syntax::ast::{self, ClaimForm, NameExprForm};

use super::draft::Draft;
use super::locals::VarSort;
use super::member::{Facts, Form, counts};
use super::phrase::prop_of;
use super::scope::Namespace;
use super::{NO_MEMBER, Resolver};
use crate::ir::{AtomicKind, Claim, Completion, DeclKind, Goal, PropKind};

impl Resolver<'_> {
    pub(super) fn draft_goal(
        &mut self,
        indices: Option<ast::IndexBinders>,
        when: Option<ast::Completion>,
        claim: ast::Claim,
        unless: Option<ast::Condition>,
    ) -> Draft {
        let indices = self.bind_indices(indices);
        let when = when.map(|written| self.completion(written));
        let span = self.span(&claim);
        let claim = self.claim(claim);
        let unless = unless
            .map_or_else(|| prop_of(span, PropKind::False), |written| self.prop(written.prop));
        Draft {
            facts: Facts::new(Form::Goal, counts(&indices), 0),
            kind: DeclKind::Goal(Box::new(Goal { id: NO_MEMBER, indices, when, claim, unless })),
        }
    }

    fn completion(&mut self, node: ast::Completion) -> Completion {
        let (span, def) = (self.span(&node), self.member(Namespace::Def, node.def));
        let indices = self.indices(node.indices);
        let mut params = self.bind_list(VarSort::Value, node.params.list.iter().chain(node.result));
        let result = node.result.and_then(|_| params.pop()).unwrap_or_else(|| self.hidden(span));
        self.check_indices(&node.def, def, &indices);
        if self.form(def) == Some(Form::Header) {
            let message = format!(
                "`{}` has only a header here, so a goal cannot speak of what it returns",
                self.text(&node.def)
            );
            self.error_with_help(
                Code::CallHeader,
                &node.def,
                message,
                "move the goal below the def",
            );
        } else {
            self.check_arguments(&node.def, def, params.len());
        }
        if let (None, Some(binder)) = (node.variant, node.result)
            && self.is_variant(&binder)
        {
            let word = self.text(&binder);
            let message =
                format!("this binds a variable called `{word}`, which matches any result");
            let help = format!("to match the variant, write `{word}()` or `{word}(_)`");
            self.error_with_help(Code::SyntaxTrap, &binder, message, help);
        }
        let variant = node.variant.map(|ident| self.text(&ident).to_owned());
        Completion { span, def, indices, params, variant, result }
    }

    fn claim(&mut self, node: ast::Claim) -> Claim {
        match node.form() {
            ClaimForm::SecretName { name } => match self.as_variable(name) {
                Some(ident) => {
                    let var = self.variable(VarSort::Value, ident);
                    Claim::SecretValue(self.atomic_of(self.span(&ident), AtomicKind::Var(var)))
                }
                None => Claim::SecretName(self.name_expr(name)),
            },
            ClaimForm::SecretValue { value } => Claim::SecretValue(self.atomic(value)),
            ClaimForm::Once { prop } => Claim::Once(self.prop(prop)),
            ClaimForm::Holds { prop } => Claim::Holds(self.prop(prop)),
        }
    }

    /// A lone identifier after `secret` is the goal's variable if it has one of that spelling.
    fn as_variable<'t>(&self, name: ast::NameExpr<'t>) -> Option<ast::Ident<'t>> {
        let NameExprForm::Declared { path, indices: None, args: None } = name.form() else {
            return None;
        };
        let only = path.segments.iter().next().filter(|_| path.segments.count() == 1);
        only.filter(|ident| self.locals.is_visible(VarSort::Value, self.text(ident)))
    }
}
