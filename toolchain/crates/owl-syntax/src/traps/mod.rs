//! Text that the grammar reads in one way and a person in another. A proof of the wrong reading is
//! worthless, so each is an error, with a fix that spells out what the text seems to say. No
//! program changes its meaning: it is refused.

mod branches;
mod characters;
mod layout;
mod operators;

use owl_diagnostics::{Code, Diagnostic, FileId, Fix, Span};

use crate::ast::{Atomic, AtomicForm, DeclTag, Expr, Prop, PropForm, View};
use crate::{Kind, Node};
use branches::Fork;
use layout::Layout;

/// A fix holds a copy of the text that it brackets, so the fixes of nested traps would grow
/// quadratically.
const MOST_REPORTED: usize = 20;

struct Finder<'a> {
    file: FileId,
    text: &'a str,
    layout: Layout<'a>,
    found: Vec<Diagnostic>,
}

/// `root` must hold no syntax error.
pub(crate) fn find(file: FileId, text: &str, root: &Node) -> Vec<Diagnostic> {
    let mut finder = Finder { file, text, layout: Layout::new(text, root), found: Vec::new() };
    finder.hidden_characters(root);
    finder.visit_children(root, &mut Vec::new());
    finder.found.sort_by_key(|diagnostic| diagnostic.span);
    finder.found
}

impl<'a> Finder<'a> {
    /// `ancestors` has the file first, and the node's parent last.
    fn visit(&mut self, node: &'a Node, ancestors: &mut Vec<&'a Node>) {
        let Some(&parent) = ancestors.last().filter(|_| self.has_room()) else { return };
        if node.kind.is_binary() && !parent.kind.is_binary() {
            self.mixed_operators(node);
        } else if let Some(prop) = Prop::cast(node) {
            self.prop(prop, parent);
        } else if let Some(fork) = Fork::of(node) {
            self.long_last_branch(fork, ancestors);
            self.dangling_otherwise(fork, ancestors);
        } else if let Some(sequence) = Expr::cast(node) {
            self.long_prefix(sequence, ancestors);
        }
        self.visit_children(node, ancestors);
    }

    fn prop(&mut self, prop: Prop<'a>, parent: &Node) {
        use PropForm::*;
        match prop.form() {
            Not { operand } => self.wide_negation(&prop, operand.node()),
            Let { var, body, .. } => self.wide_quantifier(prop, &[var], body, parent),
            Forall { variables, body } | Exists { variables, body } => {
                let binders = Vec::from_iter(variables.variables().map(|(binder, _)| binder));
                self.wide_quantifier(prop, &binders, body, parent);
            }
            Comparison(comparison) => self.conjunction_in_comparison(comparison),
            Holds(value) => self.atomic(value, parent),
            Group { .. }
            | Binary { .. }
            | True
            | False
            | Secret { .. }
            | Corrupt { .. }
            | Aad { .. } => {}
            Happened { .. } | InOdh { .. } | Honest { .. } | Predicate { .. } => {}
        }
    }

    fn atomic(&mut self, value: Atomic<'a>, parent: &Node) {
        use AtomicForm::*;
        match value.form() {
            Not { operand } => self.wide_negation(&value, operand.node()),
            // These are text for people, and not bytes.
            String(_)
                if matches!(parent.kind, Kind::Decl(DeclTag::Include) | Kind::DebugCommand(_)) => {}
            String(string) => self.escape(string),
            Unit
            | Group { .. }
            | Binary { .. }
            | True
            | False
            | Variable(_)
            | Number(_)
            | Bytes(_)
            | Length(_) => {}
            Get { .. } | GetPublicKey { .. } | Gkdf { .. } | Apply { .. } => {}
        }
    }

    fn visit_children(&mut self, node: &'a Node, ancestors: &mut Vec<&'a Node>) {
        ancestors.push(node);
        node.children.iter().for_each(|child| self.visit(child, ancestors));
        ancestors.pop();
    }

    fn has_room(&self) -> bool {
        self.found.len() < MOST_REPORTED
    }

    /// `otherwise` says how to keep the grammar's reading.
    fn report(&mut self, place: Span, message: &str, fix: Fix, otherwise: &str) {
        if self.found.iter().any(|earlier| earlier.span == place) {
            return;
        }
        let help =
            format!("{}; or, if it is meant as it is read, {otherwise}", lower_first(&fix.title));
        self.found.push(Diagnostic {
            fix: Some(fix),
            ..Diagnostic::error(Code::SyntaxTrap, place, message).with_help(help)
        });
    }

    fn span(&self, start: u32, end: u32) -> Span {
        Span { file: self.file, start, end }
    }

    /// One edit that makes several replacements, which must be in order and apart.
    fn fix(&self, title: &str, replacements: &[(u32, u32, &str)]) -> Fix {
        let start = replacements[0].0;
        let (mut text, mut end) = (String::new(), start);
        for &(from, to, new) in replacements {
            text.extend([&self.text[end as usize..from as usize], new]);
            end = to;
        }
        Fix { title: title.into(), span: self.span(start, end), text }
    }

    fn enclose(&self, title: &str, [open, close]: [&str; 2], start: u32, end: u32) -> Fix {
        self.fix(title, &[(start, start, open), (end, end, close)])
    }
}

const PARENTHESES: [&str; 2] = ["(", ")"];

fn lower_first(sentence: &str) -> String {
    sentence[..1].to_lowercase() + &sentence[1..]
}
