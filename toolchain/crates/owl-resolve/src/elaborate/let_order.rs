//! `let x, y = a, b in` runs `b` first, and `y` is in scope in `a`. Where that can matter, it is refused.

use owl_diagnostics::{Diagnostic, Fix};
use owl_syntax::{Kind, Node};
use rustc_hash::FxHashSet;

use super::Resolver;

/// The steps whose order a peer, or a later step, can tell.
const EFFECTS: [&str; 8] = ["input", "output", "call", "lookup", "write", "get_counter", "inc_counter", "st_aead_enc"];

impl Resolver<'_> {
    pub(super) fn check_let_order(&mut self, node: &Node) {
        if node.all(Kind::Field).nth(1).is_none() || self.is_saturated() {
            return;
        }
        let pairs: Vec<_> = node.all(Kind::Field).zip(node.all(Kind::Expr)).collect();
        let has_effect = |value: &Node| value.leaves().filter_map(Node::token).any(|word| EFFECTS.contains(&word));
        if pairs.iter().filter(|(_, value)| has_effect(value)).count() > 1 || self.uses_earlier(pairs.iter().rev()) {
            let message = "this `let` runs from right to left, and each variable is in scope in the values before it";
            let text = self.left_to_right(node, &pairs);
            let fix = Fix { title: "Write one `let` for each variable".into(), span: self.span(node), text };
            self.report(Diagnostic { fix: Some(fix), ..Diagnostic::error("let-order", self.span(node), message) });
        }
    }

    /// Whether a value mentions the variable of a pair that comes before it in `pairs`.
    fn uses_earlier<'n>(&self, mut pairs: impl Iterator<Item = &'n (&'n Node, &'n Node)>) -> bool {
        let mut bound = FxHashSet::default();
        pairs.any(|(field, value)| {
            let uses = value.leaves().any(|leaf| leaf.kind == Kind::Ident && bound.contains(self.text(leaf)));
            bound.insert(self.text(field.part(0)));
            uses
        })
    }

    /// Statements that run the values from left to right, none of which sees any of the variables.
    fn left_to_right(&self, node: &Node, pairs: &[(&Node, &Node)]) -> String {
        let bind = |field: &str, value: &str| format!("let {field} = {value} in");
        if !self.uses_earlier(pairs.iter()) {
            return Vec::from_iter(pairs.iter().map(|(field, value)| bind(self.text(field), self.text(value))))
                .join(" ");
        }
        let spellings = node.leaves().map(|leaf| self.text(leaf)).chain(self.locals.vars.iter().map(|var| &*var.name));
        let mut taken: FxHashSet<_> = spellings.map(String::from).collect();
        let (mut values, mut variables) = (Vec::new(), Vec::new());
        for (field, value) in pairs {
            let word = self.text(field.part(0));
            let unused = (1..).map(|number| format!("{word}{number}")).find(|fresh| taken.insert(fresh.clone()));
            let temporary = unused.expect("only so many spellings are taken");
            values.push(bind(&format!("{temporary}{}", &self.text(field)[word.len()..]), self.text(value)));
            variables.push(bind(word, &temporary));
        }
        [values, variables].concat().join(" ")
    }
}
