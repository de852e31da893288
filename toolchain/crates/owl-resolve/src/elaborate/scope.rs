//! Bodies, their namespaces, and the paths that lead into them.

use owl_diagnostics::{Code, Diagnostic, Fix, Span, closest};
use owl_syntax::{Node, ast, yields};
use rustc_hash::FxHashMap;

use super::builtins::operation_usage;
use super::module::Module;
use super::outline::Outline;
use super::{BuiltinFunction, NO_MEMBER, Resolver};
use crate::Reference;
use crate::ir::{BodyId, MemberId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Namespace {
    Locality,
    Name,
    NameType,
    Type,
    Function,
    Predicate,
    Def,
    Goal,
    Counter,
    Table,
    Odh,
    Module,
}

impl Namespace {
    pub fn noun(self) -> &'static str {
        [
            "locality",
            "name",
            "name type",
            "type",
            "function",
            "predicate",
            "def",
            "goal",
            "counter",
            "table",
            "odh",
            "module",
        ][self as usize]
    }

    /// How a member of this namespace is used, for one who has used it as something else.
    fn usage(self, word: &str) -> String {
        match self {
            Self::Name => {
                format!(
                    "`{word}` is a name: its value is `get({word})`, and that has the type \
                     `Name({word})`"
                )
            }
            Self::Def => format!("`{word}` is a def: write `call {word}(…)`"),
            Self::Predicate => {
                format!("`{word}` is a predicate: write `{word}[…]`, with square brackets")
            }
            Self::Function => {
                format!("`{word}` is a function: write `{word}(…)`, even without arguments")
            }
            _ => format!("the {} `{word}` is not what this place needs", self.noun()),
        }
    }
}

#[derive(Clone)]
pub(super) enum Target<'p> {
    Member(MemberId),
    /// A second identifier for a locality.
    Alias(MemberId),
    Constructor(MemberId),
    Field(MemberId, usize),
    Variant {
        ty: MemberId,
        variant: usize,
        has_payload: bool,
    },
    Test(MemberId, usize),
    Module(Module<'p>),
}

#[derive(Clone)]
pub(super) struct Entry<'p> {
    pub target: Target<'p>,
    /// The identifier in its first declaration.
    pub span: Span,
    pub declared_at: u32,
}

#[derive(Default)]
pub(super) struct Body<'p> {
    /// Its path and a dot, or nothing for the top level.
    pub prefix: String,
    pub namespaces: FxHashMap<Namespace, FxHashMap<String, Entry<'p>>>,
    /// Its corruption rules.
    pub rules: Vec<(Span, Outline)>,
    /// Its first def with a body.
    pub first_def: Option<Span>,
    pub in_module_type: bool,
}

impl<'p> Body<'p> {
    pub fn get(&self, namespace: Namespace, word: &str) -> Option<&Entry<'p>> {
        self.namespaces.get(&namespace)?.get(word)
    }

    /// In the order of declaration.
    pub fn entries(&self) -> Vec<(Namespace, &str, &Entry<'p>)> {
        let each = self
            .namespaces
            .iter()
            .flat_map(|(&space, map)| map.iter().map(move |(word, entry)| (space, &**word, entry)));
        let mut entries: Vec<_> = each.collect();
        entries.sort_by_key(|(.., entry)| entry.declared_at);
        entries
    }
}

/// A body in scope. A functor keeps seeing only what was declared before it, wherever it is
/// applied.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub body: BodyId,
    pub horizon: u32,
}

impl Frame {
    pub fn open(body: BodyId) -> Self {
        Self { body, horizon: u32::MAX }
    }
}

impl<'p> Resolver<'p> {
    pub(super) fn current(&self) -> BodyId {
        self.scope.last().map_or(BodyId::default(), |frame| frame.body)
    }

    pub(super) fn body(&self, id: BodyId) -> &Body<'p> {
        &self.bodies[id.0 as usize]
    }

    pub(super) fn current_body(&mut self) -> &mut Body<'p> {
        let id = self.current();
        &mut self.bodies[id.0 as usize]
    }

    pub(super) fn refer(&mut self, span: Span, target: Span) {
        self.symbols.references.push(Reference { span, target });
    }

    /// Adds an entry to the current body, unless it has one of that spelling. `node` is its
    /// identifier.
    pub(super) fn enter(
        &mut self,
        namespace: Namespace,
        word: &str,
        node: &Node,
        target: Target<'p>,
    ) {
        let span = self.span(node);
        if namespace == Namespace::Function
            && BuiltinFunction::spelled(word).is_some()
            && !yields(word)
        {
            let message = format!("`{word}` is a built-in function, and cannot be declared again");
            self.report(Diagnostic::error(Code::Redeclared, span, message));
        } else if let Some(earlier) = self.body(self.current()).get(namespace, word) {
            let message = format!("the {} `{word}` is already declared", namespace.noun());
            let mut diagnostic = Diagnostic::error(Code::Redeclared, span, message)
                .with_step(earlier.span, "first declared here");
            if namespace == Namespace::Function {
                diagnostic = diagnostic.with_note(
                    "the functions, structs, fields and variants of a module share one namespace",
                );
            }
            self.report(diagnostic);
        } else {
            let entry = Entry { target, span, declared_at: self.clock };
            self.clock += 1;
            self.current_body().namespaces.entry(namespace).or_default().insert(word.into(), entry);
        }
    }

    fn find(&self, frames: &[Frame], namespace: Namespace, word: &str) -> Option<&Entry<'p>> {
        let visible = |frame: &Frame| {
            self.body(frame.body)
                .get(namespace, word)
                .filter(|entry| entry.declared_at < frame.horizon)
        };
        frames.iter().rev().find_map(visible)
    }

    /// Whether the program has a member in scope that is spelled as `word` is.
    pub(super) fn is_declared(&self, namespace: Namespace, word: &Node) -> bool {
        self.find(&self.scope, namespace, self.text(word)).is_some()
    }

    /// Whether `word` is spelled as a variant in scope is.
    pub(super) fn is_variant(&self, word: &Node) -> bool {
        let entry = self.find(&self.scope, Namespace::Function, self.text(word));
        matches!(self.text(word), "Some" | "None")
            || entry.is_some_and(|entry| matches!(entry.target, Target::Variant { .. }))
    }

    /// How `word` could be used, if it is a member in scope.
    pub(super) fn other_usage(&self, word: &str) -> Option<String> {
        use Namespace::{Counter, Def, Function, Locality, Name, NameType, Predicate, Table, Type};
        let namespaces = [Name, Def, Predicate, Function, Type, NameType, Locality, Counter, Table];
        namespaces
            .into_iter()
            .find(|&space| self.find(&self.scope, space, word).is_some())
            .map(|space| space.usage(word))
            .or_else(|| operation_usage(word))
    }

    /// Looks `ident` up in the enclosing bodies, or in `within` alone.
    pub(super) fn lookup(
        &mut self,
        within: Option<BodyId>,
        namespace: Namespace,
        ident: &Node,
    ) -> Option<Target<'p>> {
        let word = self.text(ident);
        let only = within.map(|body| [Frame::open(body)]);
        let frames = only.as_ref().map_or(&self.scope[..], |only| &only[..]);
        if let Some(Entry { target, span, .. }) = self.find(frames, namespace, word).cloned() {
            let mut used = self.span(ident);
            used.end -= u32::from(matches!(target, Target::Test(..)));
            self.refer(used, span);
            return Some(target);
        }
        let is_excused =
            self.incomplete || self.maybe_declared.contains(word.trim_end_matches('?'));
        if is_excused || self.is_saturated() {
            self.errors += 1;
            return None;
        }
        let place = within.map_or("in scope".into(), |body| {
            match self.body(body).prefix.strip_suffix('.') {
                Some(path) => format!("in the module `{path}`"),
                None => "at the top level".into(),
            }
        });
        let message = format!("there is no {} `{word}` {place}", namespace.noun());
        let mut diagnostic = Diagnostic::error(Code::UnknownMember, self.span(ident), message);
        let declared =
            frames.iter().filter_map(|frame| self.body(frame.body).namespaces.get(&namespace));
        let builtins =
            BuiltinFunction::all().filter(|_| namespace == Namespace::Function && within.is_none());
        let candidates = declared
            .flat_map(|map| map.keys().map(String::as_str))
            .chain(builtins.map(|builtin| builtin.signature().word));
        diagnostic.help = self.other_usage(word).filter(|_| within.is_none());
        if diagnostic.help.is_none()
            && !suggest(&mut diagnostic, word, candidates)
            && within.is_none()
        {
            diagnostic.help = Some(match namespace {
                Namespace::Def => "a def is in scope after its declaration; to use it earlier, \
                                   declare its signature first"
                    .into(),
                _ => format!("a {} is in scope only after its declaration", namespace.noun()),
            });
        }
        self.report(diagnostic);
        None
    }

    pub(super) fn resolve(&mut self, namespace: Namespace, path: ast::Path) -> Option<Target<'p>> {
        let (mut modules, mut within) = (path.segments.iter(), None);
        let last = modules.next_back()?;
        for ident in modules {
            let (what, help) = match self.lookup(within, Namespace::Module, &ident)? {
                Target::Module(Module::Body(body)) => {
                    within = Some(body);
                    continue;
                }
                Target::Module(Module::Type(_)) => {
                    ("a module type", "only a module of that type has the members")
                }
                Target::Module(Module::Functor(_)) => {
                    ("a functor", "apply it first, as in `module N = F(M)`, and use `N`")
                }
                _ => {
                    self.errors += 1;
                    return None;
                }
            };
            let message =
                format!("`{}` is {what}, so a path cannot lead through it", self.text(&ident));
            self.error_with_help(Code::ModuleKind, &ident, message, help);
            return None;
        }
        self.lookup(within, namespace, &last)
    }

    pub(super) fn member(&mut self, namespace: Namespace, path: ast::Path) -> MemberId {
        let Some(Target::Member(id) | Target::Alias(id)) = self.resolve(namespace, path) else {
            return NO_MEMBER;
        };
        if namespace != Namespace::Locality {
            self.check_runnable(&path, id);
        }
        id
    }

    /// A module type describes modules; its own members do not exist when the program runs.
    pub(super) fn check_runnable(&mut self, path: &Node, id: MemberId) {
        if self.locals.running && self.body(self.members[id.0 as usize].body).in_module_type {
            let message = format!(
                "`{}` is a member of a module type, so running code cannot use it",
                self.text(path)
            );
            self.error_with_help(
                Code::ModuleKind,
                path,
                message,
                "give only the def's signature in the module type",
            );
        }
    }
}

/// Adds "did you mean", with its fix, if a candidate is close to `word`.
pub(super) fn suggest<'a>(
    diagnostic: &mut Diagnostic,
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> bool {
    let Some(meant) = closest(word, candidates) else { return false };
    diagnostic.help = Some(format!("did you mean `{meant}`?"));
    diagnostic.fix = Some(Fix {
        title: format!("Change to `{meant}`"),
        span: diagnostic.span,
        text: meant.into(),
    });
    true
}
