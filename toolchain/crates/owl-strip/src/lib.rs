//! Takes the proof hints out of a program, by its syntax tree. It never asks the checker, so what
//! is left may not prove.
//!
//! It leaves a split with `#[assume …]`, which is a hole, and the steps that state facts of their
//! own: `assert`, `choose_idx`, `choose_bv`, ghost values, and a `forall` that holds any of those.

#![warn(missing_docs)]

use std::ops::Range;
use std::path::PathBuf;

use owl_diagnostics::FileId;
use owl_resolve::Project;
use owl_syntax::ast::{self, OperationTag, PrefixTag, StepForm, StepTag, View};
use owl_syntax::{Kind, Node, Token};

/// A kind of hint.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Hint {
    /// `corr_case`, `pcase` and `openTyOf`
    Splits,
    /// `false_elim`
    FalseElim,
    /// The cases in a `kdf`'s angle brackets
    Selectors,
    /// The five standard lemmas
    Lemmas,
    /// The index arguments that a def may leave out
    Indices,
}

/// Each Owl file of the project, with its text less all hints but those to `keep`. A file with a
/// syntax error stays as it is.
pub fn strip(project: &Project, keep: &[Hint]) -> Vec<(PathBuf, String)> {
    let stripped = project.sources.files().filter_map(|(file, source)| {
        let mut stripper = Stripper { project, file, text: &source.text, keep, edits: Vec::new() };
        let tree = project.tree(file)?;
        if tree.descendants().all(|node| node.kind != Kind::Error) {
            stripper.visit(tree);
        }
        Some((source.path.clone(), stripper.finish()))
    });
    stripped.collect()
}

struct Stripper<'a> {
    project: &'a Project,
    file: FileId,
    text: &'a str,
    keep: &'a [Hint],
    /// In source order, and never overlapping.
    edits: Vec<(Range<usize>, &'static str)>,
}

impl Stripper<'_> {
    fn strips(&self, hint: Hint) -> bool {
        !self.keep.contains(&hint)
    }

    fn visit(&mut self, node: &Node) {
        let mut children = node.children.iter().peekable();
        while let Some(child) = children.next() {
            if self.is_hint_prefix(child) {
                self.remove_statement(child.range());
            } else if self.is_only_lemmas(child) {
                match children.next_if(|next| next.token() == Some(Token::Semicolon)) {
                    Some(end) => self.remove_statement(child.start as usize..end.end as usize),
                    None => self.edits.push((child.range(), "()")),
                }
            } else if self.is_inferable(child) {
                self.edits.push((child.range(), ""));
            } else if let Some(hint) = self.bracketed_hint(node, child) {
                self.edits.push((hint.clone(), ""));
                while children.next_if(|next| next.end as usize <= hint.end).is_some() {}
            } else {
                self.visit(child);
            }
        }
    }

    fn is_hint_prefix(&self, node: &Node) -> bool {
        use PrefixTag::{CorrCase, CorrCaseNameOf, FalseElim, OpenTypeOf, PropCase};
        match node.kind {
            Kind::Prefix(CorrCase | CorrCaseNameOf | PropCase | OpenTypeOf) => {
                self.strips(Hint::Splits) && node.find::<ast::Attribute>().is_none()
            }
            Kind::Prefix(FalseElim) => self.strips(Hint::FalseElim),
            _ => false,
        }
    }

    /// A lemma, or a `forall` around nothing else.
    fn is_only_lemmas(&self, node: &Node) -> bool {
        match node.kind {
            Kind::Lemma(_) => self.strips(Hint::Lemmas),
            Kind::Step(StepTag::Forall) => {
                let form = ast::Step::cast(node).map(ast::Step::form);
                matches!(form, Some(StepForm::Forall { body, .. })
                    if body.statements.iter().all(|step| self.is_only_lemmas(step.node())))
            }
            _ => false,
        }
    }

    fn is_inferable(&self, node: &Node) -> bool {
        matches!(node.kind, Kind::Indices | Kind::Params)
            && self.strips(Hint::Indices)
            && self.project.symbols.inferable_indices.contains(&node.span(self.file))
    }

    /// The hint that starts at this child: a `pack`'s `<i>`, or all between a `kdf`'s `<` and its
    /// kinds.
    fn bracketed_hint(&self, parent: &Node, child: &Node) -> Option<Range<usize>> {
        child.token().filter(|&token| token == Token::OpenAngle)?;
        match parent.kind {
            Kind::Step(StepTag::Pack) if self.strips(Hint::Indices) => {
                Some(child.start as usize..parent.find_token(Token::CloseAngle)?.end as usize)
            }
            Kind::Operation(OperationTag::Kdf) if self.strips(Hint::Selectors) => {
                Some(child.end as usize..parent.find::<ast::Slice>()?.start as usize)
            }
            _ => None,
        }
    }

    /// What follows moves into its place.
    fn remove_statement(&mut self, Range { start, end }: Range<usize>) {
        let rest = &self.text[end..];
        let adjoining = self.edits.iter().rev().take_while(|(_, text)| text.is_empty());
        let first = adjoining.fold(start, |at, (it, _)| if it.end == at { it.start } else { at });
        let starts_line = self.text[..first].trim_end_matches([' ', '\t']).ends_with('\n');
        let after = if starts_line { rest.trim_start() } else { rest.trim_start_matches(' ') };
        self.edits.push((start..self.text.len() - after.len(), ""));
    }

    fn finish(self) -> String {
        let (mut text, mut read) = (String::new(), 0);
        for (range, replacement) in self.edits {
            text.extend([&self.text[read..range.start], replacement]);
            read = range.end;
        }
        text + &self.text[read..]
    }
}
