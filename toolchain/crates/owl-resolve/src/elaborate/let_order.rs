//! `let x, y = a, b in` runs `b` first, and `y` is in scope in `a`. Where that can matter, it is
//! refused.

use owl_diagnostics::{Code, Diagnostic, Fix};
use owl_syntax::ast::{self, List, OperationForm, PrefixForm, Statement, StepForm, View};
use owl_syntax::{Kind, Node};
use rustc_hash::FxHashSet;

use super::Resolver;

type Pair<'t> = (ast::Binding<'t>, ast::Expr<'t>);

/// Whether a peer, or a later step, can tell when it ran. The statements within it do not count.
fn has_effect(statement: Statement) -> bool {
    match statement {
        Statement::Prefix(prefix) => {
            use PrefixForm::*;
            match prefix.form() {
                Input { .. } => true,
                Let { .. }
                | LetGhost { .. }
                | Guard { .. }
                | Operation { .. }
                | Unpack { .. }
                | ChooseIndex { .. } => false,
                ChooseBytes { .. } | PropCase { .. } | CorrCase { .. } | CorrCaseNameOf { .. } => {
                    false
                }
                FalseElim { .. } | OpenTypeOf { .. } | SetOption { .. } => false,
            }
        }
        Statement::Step(step) => {
            use StepForm::*;
            match step.form() {
                Output { .. }
                | Call { .. }
                | Lookup { .. }
                | Write { .. }
                | GetCounter { .. }
                | IncCounter { .. } => true,
                Operation(operation) => has_state(operation),
                Group { .. }
                | Block { .. }
                | Proof { .. }
                | If { .. }
                | Case { .. }
                | Parse { .. }
                | Pack { .. } => false,
                Forall { .. }
                | Assert { .. }
                | Assume { .. }
                | Admit
                | Lemma(_)
                | Debug(_)
                | Value(_) => false,
            }
        }
    }
}

fn has_state(operation: ast::Operation) -> bool {
    use OperationForm::*;
    match operation.form() {
        AeadEnc { .. } => true,
        Plain { .. } | Kdf { .. } => false,
    }
}

impl Resolver<'_> {
    pub(super) fn check_let_order(
        &mut self,
        node: &Node,
        bindings: List<ast::Binding>,
        values: List<ast::Expr>,
    ) {
        if bindings.count() == 1 || self.is_saturated() {
            return;
        }
        let pairs: Vec<_> = bindings.iter().zip(values.iter()).collect();
        let effects = values
            .iter()
            .filter(|value| value.descendants().filter_map(Statement::cast).any(has_effect));
        if effects.count() > 1 || self.uses_earlier(pairs.iter().rev()) {
            let message = "this `let` runs from right to left, and each variable is in scope in \
                           the values before it";
            let text = self.left_to_right(node, &pairs);
            let fix = Fix {
                title: "Write one `let` for each variable".into(),
                span: self.span(node),
                text,
            };
            self.report(Diagnostic {
                fix: Some(fix),
                ..Diagnostic::error(Code::LetOrder, self.span(node), message)
            });
        }
    }

    /// Whether a value mentions the variable of a pair that comes before it in `pairs`.
    fn uses_earlier<'n>(&self, mut pairs: impl Iterator<Item = &'n Pair<'n>>) -> bool {
        let mut bound = FxHashSet::default();
        pairs.any(|(binding, value)| {
            let uses = value
                .leaves()
                .any(|leaf| leaf.kind == Kind::Ident && bound.contains(self.text(leaf)));
            bound.insert(self.text(&binding.var));
            uses
        })
    }

    /// Statements that run the values from left to right, none of which sees any of the variables.
    fn left_to_right(&self, node: &Node, pairs: &[Pair]) -> String {
        let bind = |binding: &str, value: &str| format!("let {binding} = {value} in");
        if !self.uses_earlier(pairs.iter()) {
            return Vec::from_iter(
                pairs.iter().map(|(binding, value)| bind(self.text(binding), self.text(value))),
            )
            .join(" ");
        }
        let spellings = node
            .leaves()
            .map(|leaf| self.text(leaf))
            .chain(self.locals.vars.iter().map(|var| &*var.name));
        let mut taken: FxHashSet<_> = spellings.map(String::from).collect();
        let (mut values, mut variables) = (Vec::new(), Vec::new());
        for (binding, value) in pairs {
            let word = self.text(&binding.var);
            let unused = (1..)
                .map(|number| format!("{word}{number}"))
                .find(|fresh| taken.insert(fresh.clone()));
            let temporary = unused.expect("only so many spellings are taken");
            values.push(bind(
                &format!("{temporary}{}", &self.text(binding)[word.len()..]),
                self.text(value),
            ));
            variables.push(bind(word, &temporary));
        }
        [values, variables].concat().join(" ")
    }
}
