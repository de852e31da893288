//! Modules, module types and functors.
//!
//! A module type or a functor is kept as its text with the scope around it. Each use resolves that
//! text afresh, so an application is checked with the very names that it is given, even where two
//! parameters turn out to be one module.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use owl_diagnostics::{Code, FileId, Span};
use owl_syntax::ast::{self, List, ModuleForm, View};
use owl_syntax::{Node, Token, limits};

use super::Resolver;
use super::member::{Facts, Form};
use super::scope::{Body, Frame, Namespace, Target};
use crate::SymbolKind;
use crate::ir::{Application, BodyId, Item, MemberId};

/// The source text that may be resolved a second time, in all.
const COPIED_BYTES: usize = 8 << 20;
/// What making a copy costs, over its text.
const COPY_OVERHEAD: usize = 64;
/// How much of an application a message quotes.
const LONGEST_APPLICATION: usize = 120;
const COPY_DEPTH: usize = limits::BRACKET_DEPTH;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ModuleKind {
    Module,
    Type,
}

impl ModuleKind {
    pub fn noun(self) -> &'static str {
        if self == Self::Module { "a module" } else { "a module type" }
    }
}

#[derive(Clone)]
pub(super) enum Module<'p> {
    Body(BodyId),
    Type(Rc<Closure<'p>>),
    Functor(Rc<Functor<'p>>),
    /// What an error left. It fits wherever it is used.
    Unknown,
}

impl Module<'_> {
    pub fn kind(&self) -> Option<ModuleKind> {
        match self {
            Self::Body(_) => Some(ModuleKind::Module),
            Self::Type(_) => Some(ModuleKind::Type),
            Self::Functor(functor) if functor.is_parameter => Some(ModuleKind::Module),
            Self::Functor(functor) => Some(functor.kind),
            Self::Unknown => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct Closure<'p> {
    file: FileId,
    scope: Vec<Frame>,
    node: ast::Module<'p>,
}

#[derive(Clone)]
pub(super) struct Functor<'p> {
    result: Closure<'p>,
    /// Those not yet given; at least one.
    params: Vec<ast::ModuleParam<'p>>,
    /// What braces mean in the result.
    braces: ModuleKind,
    kind: ModuleKind,
    /// It is known only by its type, so applying it gives an unknown module of the result type.
    is_parameter: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Mode {
    /// The use for which text is being resolved again. Module types and functors in it were
    /// checked the first time.
    pub copy_for: Option<Span>,
    /// The outermost application whose functor's body is being resolved.
    application: Option<Span>,
    /// Defs are wanted without their bodies.
    pub interface_only: bool,
    pub hypothetical: bool,
    in_module_type: bool,
    depth: usize,
}

/// Functors are told apart by the span of their result.
#[derive(Default)]
pub(super) struct Functors {
    pub spent: usize,
    kinds: BTreeMap<Span, ModuleKind>,
    declared: BTreeMap<MemberId, Span>,
    applied: BTreeSet<Span>,
}

impl Functors {
    pub fn clear_applied(&self, items: &mut [Item]) {
        for item in items {
            match item {
                Item::Decl(_) => {}
                Item::Module { items, .. } => self.clear_applied(items),
                Item::Hypothetical { unapplied_functor, items } => {
                    unapplied_functor.take_if(|id| {
                        self.declared.get(id).is_none_or(|result| self.applied.contains(result))
                    });
                    self.clear_applied(items);
                }
            }
        }
    }
}

impl<'p> Resolver<'p> {
    /// Charges `bytes` to the limit on expansion, and says whether there was room.
    pub(super) fn spend(&mut self, bytes: usize, node: &Node) -> bool {
        let had_room = self.functors.spent <= COPIED_BYTES;
        self.functors.spent = (self.functors.spent + bytes).min(COPIED_BYTES + 1);
        let has_room = self.functors.spent <= COPIED_BYTES;
        if had_room && !has_room {
            let limit = format!(
                "{} MiB of text from expanding functors, module types and abbreviations",
                COPIED_BYTES >> 20
            );
            self.report(limits::exceeded(self.mode.copy_for.unwrap_or(self.span(node)), limit));
        }
        self.errors += usize::from(!has_room);
        has_room
    }

    /// Makes the member, which comes into scope only once [`Self::define_module`] has resolved its
    /// body.
    pub(super) fn declare_module(
        &mut self,
        node: ast::Decl,
        name: ast::Ident,
        doc: String,
    ) -> MemberId {
        let head = node.children.iter().take_while(|child| child.token() != Some(Token::Equals));
        let end = head.last().map_or(name.end, |last| last.end);
        self.define(&name, SymbolKind::Module, Span { end, ..self.span(&node) }, doc.clone());
        self.new_member(&name, Facts::new(Form::Module, (0, 0), 0), doc)
    }

    pub(super) fn define_module(
        &mut self,
        id: MemberId,
        name: ast::Ident,
        kind: ModuleKind,
        params: List<'p, ast::ModuleParam<'p>>,
        annotation: Option<ast::Module<'p>>,
        written: ast::Module<'p>,
    ) {
        let path = self.members[id.0 as usize].path.clone();
        let first_item = self.items.len();
        let module = match params.count() {
            0 => self.annotated(written, annotation, kind, &path),
            _ => self.functor(params.iter().collect(), written, annotation, kind, &path),
        };
        if let (Module::Functor(functor), Some(Item::Hypothetical { unapplied_functor, .. })) =
            (&module, self.items.get_mut(first_item))
            && kind == ModuleKind::Module
            && (written.start..=written.end).contains(&functor.result.node.end)
        {
            *unapplied_functor = Some(id);
            self.functors.declared.insert(id, functor.result.node.span(self.file));
        }
        let module = self.of_kind(module, kind, &written);
        self.bind_module(&name, module);
    }

    fn bind_module(&mut self, ident: &Node, module: Module<'p>) {
        if let (Module::Body(body), None) = (&module, self.mode.copy_for) {
            let members =
                self.body(*body).entries().iter().map(|(.., entry)| entry.span).collect::<Vec<_>>();
            self.spend(members.len(), ident);
            self.symbols
                .definitions
                .entry(self.span(ident))
                .and_modify(|symbol| symbol.members = members);
        }
        self.enter(Namespace::Module, self.text(ident), ident, Target::Module(module));
    }

    fn of_kind(&mut self, module: Module<'p>, wanted: ModuleKind, node: &Node) -> Module<'p> {
        match module.kind() {
            Some(kind) if kind != wanted => {
                self.error(
                    Code::ModuleKind,
                    node,
                    format!("this is {}, but {} is needed here", kind.noun(), wanted.noun()),
                );
                Module::Unknown
            }
            _ => module,
        }
    }

    /// An annotation is only a check: it hides nothing.
    fn annotated(
        &mut self,
        node: ast::Module<'p>,
        annotation: Option<ast::Module<'p>>,
        braces: ModuleKind,
        path: &str,
    ) -> Module<'p> {
        let module = self.module(node, braces, path);
        if let Some(annotation) = annotation {
            let expected = self.module_type(annotation, path);
            self.check_match(&module, &expected, self.span(&annotation));
        }
        module
    }

    fn module_type(&mut self, node: ast::Module<'p>, path: &str) -> Module<'p> {
        let module = self.module(node, ModuleKind::Type, path);
        self.of_kind(module, ModuleKind::Type, &node)
    }

    fn module(&mut self, node: ast::Module<'p>, braces: ModuleKind, path: &str) -> Module<'p> {
        match node.form() {
            ModuleForm::Group { inner } => self.module(inner, braces, path),
            ModuleForm::Functor { param, result } => {
                self.functor(vec![param], result, None, braces, path)
            }
            ModuleForm::Braces { .. } if braces == ModuleKind::Module => {
                Module::Body(self.braces(node, path))
            }
            ModuleForm::Braces { .. } => {
                if self.mode.copy_for.is_none() {
                    let mode = Mode { hypothetical: true, in_module_type: true, ..self.mode };
                    let (_, items) = self.apart(mode, |r| r.braces(node, path));
                    self.items.push(Item::Hypothetical { unapplied_functor: None, items });
                }
                Module::Type(Rc::new(self.capture(node)))
            }
            ModuleForm::Named { path: callee, args } => {
                self.application_of(&node, callee, args, path)
            }
        }
    }

    /// Resolves in another mode, and keeps the items that come of it apart.
    pub(super) fn apart<T>(
        &mut self,
        mode: Mode,
        resolve: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Item>) {
        let outer = (std::mem::replace(&mut self.mode, mode), std::mem::take(&mut self.items));
        let resolved = resolve(self);
        self.mode = outer.0;
        (resolved, std::mem::replace(&mut self.items, outer.1))
    }

    fn open_body(&mut self, path: &str) -> BodyId {
        let id = BodyId(self.bodies.len() as u32);
        self.bodies.push(Body {
            prefix: format!("{path}."),
            in_module_type: self.mode.in_module_type,
            ..Body::default()
        });
        self.scope.push(Frame::open(id));
        id
    }

    fn braces(&mut self, node: ast::Module<'p>, path: &str) -> BodyId {
        let body = self.open_body(path);
        let mode = Mode { depth: self.mode.depth + 1, ..self.mode };
        let (_, items) = self.apart(mode, |r| {
            (0..node.children.len()).for_each(|position| r.child_declaration(node.node(), position))
        });
        self.scope.pop();
        self.items.push(Item::Module { body, items });
        body
    }

    fn capture(&self, node: ast::Module<'p>) -> Closure<'p> {
        let scope = self
            .scope
            .iter()
            .map(|frame| Frame { horizon: frame.horizon.min(self.clock), ..*frame })
            .collect();
        Closure { file: self.file, scope, node }
    }

    /// Resolves text again, in the scope where it was written, for the use at `at`.
    fn reopen(
        &mut self,
        closure: &Closure<'p>,
        text: &Node,
        at: Span,
        resolve: impl FnOnce(&mut Self) -> Module<'p>,
    ) -> Module<'p> {
        let outer = self.mode;
        let copy_for = outer.copy_for.unwrap_or(at);
        self.mode = Mode { copy_for: Some(copy_for), depth: outer.depth + 1, ..outer };
        let mut module = Module::Unknown;
        if outer.depth > 2 * COPY_DEPTH {
            self.report(limits::exceeded(
                copy_for,
                format!("{COPY_DEPTH} applications of functors within one another"),
            ));
        } else if self.spend(text.range().len() + closure.scope.len() + COPY_OVERHEAD, text) {
            let around = (
                std::mem::replace(&mut self.file, closure.file),
                std::mem::replace(&mut self.scope, closure.scope.clone()),
            );
            module = resolve(self);
            (self.file, self.scope) = around;
        }
        self.mode = outer;
        module
    }

    /// An unknown module with exactly the members of a module type.
    pub(super) fn instantiate(&mut self, ty: &Module<'p>, path: &str, at: Span) -> Module<'p> {
        match ty {
            Module::Type(closure) => self.reopen(closure, &closure.node, at, |r| {
                r.mode.interface_only = true;
                Module::Body(r.braces(closure.node, path))
            }),
            Module::Functor(functor) if functor.kind == ModuleKind::Type => {
                Module::Functor(Rc::new(Functor { is_parameter: true, ..(**functor).clone() }))
            }
            _ => ty.clone(),
        }
    }

    /// Checks the result once, over unknown arguments.
    fn functor(
        &mut self,
        params: Vec<ast::ModuleParam<'p>>,
        result: ast::Module<'p>,
        annotation: Option<ast::Module<'p>>,
        braces: ModuleKind,
        path: &str,
    ) -> Module<'p> {
        let span = self.span(&result);
        if self.mode.copy_for.is_none() {
            let outer_scope = self.scope.len();
            let (kind, items) = self.apart(Mode { hypothetical: true, ..self.mode }, |r| {
                for param in &params {
                    let own_path = format!("{path}.{}", r.text(&param.name));
                    let ty = r.module_type(param.ty, &own_path);
                    let in_module_type = std::mem::take(&mut r.mode.in_module_type);
                    let argument = r.instantiate(&ty, &own_path, r.span(param));
                    r.mode.in_module_type = in_module_type;
                    r.define(&param.name, SymbolKind::Module, r.span(param), String::new());
                    r.open_body(path);
                    r.bind_module(&param.name, argument);
                }
                r.annotated(result, annotation, braces, path).kind()
            });
            self.scope.truncate(outer_scope);
            self.items.push(Item::Hypothetical { unapplied_functor: None, items });
            self.functors.kinds.extend(kind.map(|kind| (span, kind)));
        }
        self.functors.kinds.get(&span).map_or(Module::Unknown, |&kind| {
            Module::Functor(Rc::new(Functor {
                result: self.capture(result),
                params,
                braces,
                kind,
                is_parameter: false,
            }))
        })
    }

    fn module_at(&mut self, path: ast::Path) -> Module<'p> {
        match self.resolve(Namespace::Module, path) {
            Some(Target::Module(module)) => module,
            _ => Module::Unknown,
        }
    }

    /// A path, applied to any number of others.
    fn application_of(
        &mut self,
        node: &Node,
        callee: ast::Path,
        args: List<ast::Path>,
        path: &str,
    ) -> Module<'p> {
        let mut module = self.module_at(callee);
        for written in args.iter() {
            let argument = self.module_at(written);
            let argument = self.of_kind(argument, ModuleKind::Module, &written);
            module = match module {
                Module::Functor(functor) => {
                    let expected = self.parameter_type(&functor, self.span(node));
                    let fits = self.check_match(&argument, &expected, self.span(&written));
                    if fits {
                        self.apply_as_written(&functor, argument, path, node)
                    } else {
                        Module::Unknown
                    }
                }
                Module::Unknown => Module::Unknown,
                _ => {
                    let message =
                        format!("`{}` has no parameter left for this argument", self.text(&callee));
                    self.error(Code::ModuleKind, &written, message);
                    Module::Unknown
                }
            };
        }
        module
    }

    fn apply_as_written(
        &mut self,
        functor: &Functor<'p>,
        argument: Module<'p>,
        path: &str,
        node: &Node,
    ) -> Module<'p> {
        let outer = self.mode.application;
        self.mode.application = outer.or(Some(self.span(node)));
        let module = self.apply(functor, argument, path, self.span(node));
        self.mode.application = outer;
        module
    }

    pub(super) fn current_application(&self) -> Option<Application> {
        let span = self.mode.application?;
        let text = self.sources.text(span);
        let words = text[..text.floor_char_boundary(LONGEST_APPLICATION)].split_whitespace();
        let cut = if text.len() > LONGEST_APPLICATION { "…" } else { "" };
        Some(Application { span, written: Vec::from_iter(words).join(" ") + cut })
    }

    /// The type of the functor's next parameter.
    pub(super) fn parameter_type(&mut self, functor: &Functor<'p>, at: Span) -> Module<'p> {
        let param = functor.params[0];
        self.reopen(&functor.result, &param, at, |r| r.module_type(param.ty, r.text(&param.name)))
    }

    /// Gives the functor its next argument, which matches the parameter's type.
    pub(super) fn apply(
        &mut self,
        functor: &Functor<'p>,
        argument: Module<'p>,
        path: &str,
        at: Span,
    ) -> Module<'p> {
        let (param, rest) = (functor.params[0], &functor.params[1..]);
        let result = functor.result.node;
        self.reopen(
            &functor.result,
            if rest.is_empty() { result.node() } else { param.node() },
            at,
            |r| {
                r.open_body(path);
                r.bind_module(&param.name, argument);
                if !rest.is_empty() {
                    return Module::Functor(Rc::new(Functor {
                        result: r.capture(result),
                        params: rest.to_vec(),
                        ..*functor
                    }));
                }
                if !r.mode.hypothetical {
                    r.functors.applied.insert(r.span(&result));
                }
                let module = r.module(result, functor.braces, path);
                if functor.is_parameter { r.instantiate(&module, path, at) } else { module }
            },
        )
    }
}
