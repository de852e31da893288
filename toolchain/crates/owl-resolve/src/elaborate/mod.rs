//! From syntax trees to the resolved program.
//!
//! After an error, resolution goes on with a placeholder, so that every independent error is
//! reported. Whatever holds a placeholder is kept from the checker.

mod atomic;
mod builtins;
mod decl;
mod def;
mod draft;
mod expansion;
mod expr;
mod goal;
mod let_order;
mod locals;
mod matching;
mod member;
mod module;
mod name;
mod omitted;
mod outline;
mod phrase;
mod scope;
mod secrets;

pub use builtins::primitives;

use std::collections::BTreeMap;

use owl_diagnostics::{Code, Diagnostic, FileId, Severity, SourceMap, Span};
use owl_syntax::Node;
use owl_syntax::ast::{self, View};
use owl_syntax::limits::REPORTED_ERRORS;
use rustc_hash::FxHashSet;

use crate::includes::Expansion;
use crate::ir::{BodyId, Item, Member, MemberId, Program};
use crate::{Project, Symbols};
use builtins::BuiltinFunction;
use locals::Locals;
use member::Facts;
use module::{Functors, Mode};
use scope::{Body, Frame};

/// Stands where a member could not be found.
const NO_MEMBER: MemberId = MemberId(u32::MAX);

struct Resolver<'p> {
    sources: &'p SourceMap,
    file: FileId,

    members: Vec<Member>,
    facts: Vec<Facts>,
    bodies: Vec<Body<'p>>,
    /// Innermost last.
    scope: Vec<Frame>,
    /// How many entries all bodies have been given.
    clock: u32,
    /// The items so far of the innermost module.
    items: Vec<Item>,
    mode: Mode,
    functors: Functors,
    locals: Locals<'p>,
    /// Each `happened` of a def that had only a header, with its number of arguments.
    early_events: Vec<(MemberId, usize, Span)>,

    diagnostics: Vec<Diagnostic>,
    /// Where each is in `diagnostics`.
    reported: BTreeMap<(Span, Code), usize>,
    /// How many errors spoil the program, reported or not. Those in the body of a def are taken
    /// off again.
    errors: usize,
    /// Identifiers in declarations that did not parse. That one of them is unknown is not news.
    maybe_declared: FxHashSet<&'p str>,
    incomplete: bool,
    broken_defs: Vec<(MemberId, Span)>,
    node_spans: BTreeMap<MemberId, Vec<Span>>,
    symbols: Symbols,
}

pub(crate) fn run(project: &mut Project, expansion: &Expansion) {
    let mut resolver = Resolver {
        sources: &project.sources,
        file: FileId::default(),
        members: Vec::new(),
        facts: Vec::new(),
        bodies: vec![Body::default()],
        scope: vec![Frame::open(BodyId::default())],
        clock: 0,
        items: Vec::new(),
        mode: Mode::default(),
        functors: Functors::default(),
        locals: Locals::default(),
        early_events: Vec::new(),
        diagnostics: Vec::new(),
        reported: BTreeMap::new(),
        errors: usize::from(expansion.incomplete),
        maybe_declared: FxHashSet::default(),
        incomplete: expansion.incomplete,
        broken_defs: Vec::new(),
        node_spans: BTreeMap::new(),
        symbols: std::mem::take(&mut project.symbols),
    };
    for &(file, position) in &expansion.declarations {
        resolver.file = file;
        resolver.child_declaration(&project.trees[file.0 as usize], position);
    }
    resolver.check_early_events();
    resolver.check_expansions();
    resolver.functors.clear_applied(&mut resolver.items);
    let Resolver { members, items, errors, diagnostics, broken_defs, node_spans, symbols, .. } =
        resolver;
    project.program = (errors == 0).then_some(Program { members, items, ..Program::default() });
    project.diagnostics.extend(diagnostics);
    (project.broken_defs, project.node_spans, project.symbols) = (broken_defs, node_spans, symbols);
}

impl<'p> Resolver<'p> {
    fn text(&self, node: &Node) -> &'p str {
        node.text(&self.sources.file(self.file).text)
    }

    fn span(&self, node: &Node) -> Span {
        node.span(self.file)
    }

    /// The text between a token's quotes.
    fn unquoted(&self, node: ast::Quoted) -> &'p str {
        self.text(&node).trim_matches('"')
    }

    /// The word that a form starts with, for a message.
    fn keyword(&self, node: &Node) -> &'p str {
        self.text(node.first_leaf())
    }

    fn is_saturated(&self) -> bool {
        self.diagnostics.len() >= REPORTED_ERRORS
    }

    /// A functor's body is resolved once for each application, but each of its faults is reported
    /// once, and names the applications that have it.
    fn report(&mut self, mut diagnostic: Diagnostic) {
        let is_error = diagnostic.severity != Severity::Warning;
        self.errors += usize::from(is_error);
        // Warnings leave room for errors, and a limit is always named.
        let room = if is_error { REPORTED_ERRORS } else { REPORTED_ERRORS / 2 };
        let has_room = self.diagnostics.len() < room || diagnostic.code == Code::Limit;
        let (identity, application) =
            ((diagnostic.span, diagnostic.code), self.current_application());
        if has_room && !self.reported.contains_key(&identity) {
            if let Some(copy) =
                self.mode.copy_for.filter(|&span| application.is_none() && span != diagnostic.span)
            {
                diagnostic = diagnostic.with_step(copy, "with the modules given here");
            }
            self.reported.insert(identity, self.diagnostics.len());
            self.diagnostics.push(diagnostic);
        }
        if let (Some(application), Some(&position)) = (application, self.reported.get(&identity)) {
            application.name_in(&mut self.diagnostics[position]);
        }
    }

    fn error(&mut self, code: Code, node: &Node, message: impl Into<String>) {
        self.report(Diagnostic::error(code, self.span(node), message));
    }

    fn error_with_help(
        &mut self,
        code: Code,
        node: &Node,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.report(Diagnostic::error(code, self.span(node), message).with_help(help));
    }

    /// Resolves the child of a file or of a module's braces at `position`.
    fn child_declaration(&mut self, parent: &'p Node, position: usize) {
        let node = &parent.children[position];
        let Some(item) = ast::Item::cast(node) else { return };
        match item {
            ast::Item::Decl(decl) => {
                let layout =
                    position.checked_sub(1).map_or(0, |previous| parent.children[previous].end);
                let doc = doc_comment(
                    &self.sources.file(self.file).text,
                    layout as usize,
                    node.start as usize,
                );
                self.declaration(decl, doc);
            }
            ast::Item::Error(_) => {
                self.errors += 1;
                let text = &self.sources.file(self.file).text;
                self.maybe_declared.extend(node.leaves().map(|leaf| leaf.text(text)));
            }
        }
    }
}

/// The comments that stand on their own lines directly above `start`, in the layout that begins at
/// `from`.
fn doc_comment(text: &str, from: usize, start: usize) -> String {
    let line_ends = |gap: &str| gap.replace("\r\n", "\n").matches(['\n', '\r']).count();
    let comments: Vec<_> = owl_syntax::comments(text, from).map(|comment| comment.range).collect();
    let (mut lines, mut next) = (Vec::new(), start);
    for comment in comments.into_iter().rev() {
        let trails_code = from > 0 && !text[from..comment.start].contains(['\n', '\r']);
        if trails_code || line_ends(&text[comment.end..next]) > 1 {
            break;
        }
        next = comment.start;
        let content = text[comment].trim_start_matches('/');
        lines.push(
            content.strip_prefix('*').map_or(content, |block| block.trim_end_matches("*/")).trim(),
        );
    }
    lines.reverse();
    lines.join("\n").replace("\r\n", "\n").replace('\r', "\n")
}
