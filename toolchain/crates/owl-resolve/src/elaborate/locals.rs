//! The variables and nodes of the declaration being resolved.

use owl_diagnostics::{Code, Diagnostic, Span};
use owl_syntax::ast;
use rustc_hash::FxHashMap;

use super::Resolver;
use super::scope::suggest;
use crate::ir::{Indices, MemberId, NodeId, Sort, Var, VarInfo};
use crate::{Symbol, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum VarSort {
    Value,
    Index,
    Endpoint,
}

impl From<Sort> for VarSort {
    fn from(sort: Sort) -> Self {
        if sort == Sort::Index { Self::Index } else { Self::Value }
    }
}

impl VarSort {
    fn noun(self) -> &'static str {
        ["variable", "index", "endpoint"][self as usize]
    }
}

type Spelling<'p> = (VarSort, &'p str);

#[derive(Default)]
pub(super) struct Locals<'p> {
    pub vars: Vec<VarInfo>,
    /// How often each variable has been mentioned.
    pub uses: Vec<u32>,
    pub nodes: Vec<Span>,
    /// Whether the phrase at hand is evaluated when the program runs.
    pub running: bool,
    /// Those of the declaration, if it is a def.
    pub def_indices: Option<Indices>,
    /// Whether the phrase at hand is in a def's body.
    pub is_in_body: bool,
    /// Whether name types here give keys to this body, so that their counters must be its own.
    pub declares_keys: bool,
    /// The latest counter that a name type was seen to hold.
    pub counter: Option<MemberId>,
    visible: FxHashMap<Spelling<'p>, Var>,
    /// Each binding in force, with the variable that it hides.
    bindings: Vec<(Spelling<'p>, Option<Var>)>,
}

impl Locals<'_> {
    pub fn is_visible(&self, sort: VarSort, word: &str) -> bool {
        self.visible.contains_key(&(sort, word))
    }
}

impl<'p> Resolver<'p> {
    pub(super) fn node_id(&mut self, span: Span) -> NodeId {
        self.locals.nodes.push(span);
        NodeId(self.locals.nodes.len() as u32 - 1)
    }

    /// A variable that the program cannot mention.
    pub(super) fn hidden(&mut self, span: Span) -> Var {
        self.locals.vars.push(VarInfo { name: String::new(), span });
        self.locals.uses.push(0);
        Var(self.locals.vars.len() as u32 - 1)
    }

    fn show(&mut self, spelling: Spelling<'p>, var: Var) {
        let hidden = self.locals.visible.insert(spelling, var);
        self.locals.bindings.push((spelling, hidden));
    }

    /// The `_` that `;` and `input` bind. It gets its name only if it is used.
    pub(super) fn bind_implicit(&mut self, sort: VarSort, span: Span) -> Var {
        let var = self.hidden(span);
        self.show((sort, "_"), var);
        var
    }

    fn named(&mut self, sort: VarSort, binder: ast::Binder) -> Var {
        let span = self.span(&binder);
        let var = self.hidden(span);
        self.locals.vars[var.0 as usize].name = self.text(&binder).into();
        let kind = [SymbolKind::Variable, SymbolKind::Index, SymbolKind::Endpoint][sort as usize];
        self.symbols.definitions.entry(span).or_insert(Symbol {
            kind,
            summary: span,
            doc: String::new(),
            members: Vec::new(),
        });
        var
    }

    pub(super) fn bind(&mut self, sort: VarSort, binder: ast::Binder) -> Var {
        let var = self.named(sort, binder);
        self.show((sort, self.text(&binder)), var);
        var
    }

    /// Binds several at once. Of a repeated spelling, the first is meant.
    pub(super) fn bind_list<'t>(
        &mut self,
        sort: VarSort,
        binders: impl Iterator<Item = ast::Binder<'t>>,
    ) -> Vec<Var> {
        let first = self.locals.vars.len() as u32;
        let bind = |binder: ast::Binder| {
            let word = self.text(&binder);
            if self.locals.visible.get(&(sort, word)).is_none_or(|earlier| earlier.0 < first) {
                return self.bind(sort, binder);
            }
            let message = format!("the {} `{word}` is bound twice in this list", sort.noun());
            if sort == VarSort::Index {
                self.error(Code::RepeatedBinder, &binder, message);
            } else if word != "_" {
                let warning =
                    Diagnostic::warning(Code::RepeatedBinder, self.span(&binder), message);
                self.report(
                    warning.with_note("the first one is meant, so this one cannot be used"),
                );
            }
            self.named(sort, binder)
        };
        binders.map(bind).collect()
    }

    /// Binds the value parameters of a declaration.
    pub(super) fn bind_values(&mut self, written: Option<ast::Binders>) -> Vec<Var> {
        self.bind_list(VarSort::Value, written.iter().flat_map(|binders| binders.list.iter()))
    }

    /// Binds the indices of a declaration or a KDF case.
    pub(super) fn bind_indices(&mut self, written: Option<ast::IndexBinders>) -> Indices {
        let Some(written) = written else { return Indices::default() };
        let mut sessions =
            self.bind_list(VarSort::Index, written.sessions.iter().chain(written.parties.iter()));
        let parties = sessions.split_off(written.sessions.count());
        Indices { sessions, parties }
    }

    /// The indices that follow a path.
    pub(super) fn indices(&mut self, written: Option<ast::Indices>) -> Indices {
        let Some(written) = written else { return Indices::default() };
        let [sessions, parties] = [written.sessions, written.parties]
            .map(|list| list.iter().map(|ident| self.variable(VarSort::Index, ident)).collect());
        Indices { sessions, parties }
    }

    /// The indices that the program can mention here, in no order.
    pub(super) fn visible_indices(&self) -> impl Iterator<Item = Var> {
        let visible = self.locals.visible.iter();
        visible.filter(|((sort, _), _)| *sort == VarSort::Index).map(|(_, &var)| var)
    }

    /// Whatever `resolve` binds goes out of scope when it returns.
    pub(super) fn scoped<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.bindings.len();
        let resolved = resolve(self);
        for (spelling, hidden) in self.locals.bindings.drain(outer..).rev() {
            match hidden {
                Some(var) => self.locals.visible.insert(spelling, var),
                None => self.locals.visible.remove(&spelling),
            };
        }
        resolved
    }

    /// A scope for a phrase that exists only in the proof.
    pub(super) fn ghostly<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let running = std::mem::take(&mut self.locals.running);
        let resolved = self.scoped(resolve);
        self.locals.running = running;
        resolved
    }

    pub(super) fn variable(&mut self, sort: VarSort, ident: ast::Ident) -> Var {
        let (word, span) = (self.text(&ident), self.span(&ident));
        if let Some(&var) = self.locals.visible.get(&(sort, word)) {
            self.locals.uses[var.0 as usize] += 1;
            let info = &mut self.locals.vars[var.0 as usize];
            if info.name.is_empty() {
                info.name = word.into();
            }
            let binder = info.span;
            self.refer(span, binder);
            return var;
        }
        let mut diagnostic = Diagnostic::error(
            Code::UnboundVariable,
            span,
            format!("there is no {} `{word}` in scope", sort.noun()),
        );
        if !self.is_saturated() {
            self.advise(&mut diagnostic, sort, word);
        }
        self.report(diagnostic);
        self.hidden(span)
    }

    fn advise(&self, diagnostic: &mut Diagnostic, sort: VarSort, word: &str) {
        let sorts = [VarSort::Value, VarSort::Index, VarSort::Endpoint];
        let other =
            sorts.into_iter().find(|&other| self.locals.visible.contains_key(&(other, word)));
        diagnostic.help = match (sort, other) {
            (_, Some(other)) => {
                Some(format!("the {} `{word}` is in scope, but it cannot stand here", other.noun()))
            }
            (VarSort::Value, _) => self.other_usage(word),
            _ => None,
        };
        let candidates =
            self.locals.visible.keys().filter(|(own, _)| *own == sort).map(|(_, word)| *word);
        if diagnostic.help.is_none() && !suggest(diagnostic, word, candidates) {
            diagnostic.help = match sort {
                VarSort::Value => None,
                VarSort::Index => {
                    Some(format!("indices are bound by the declaration, as in `def f<{word}>(…)`"))
                }
                VarSort::Endpoint => {
                    Some(format!("to send to a locality, write `to endpoint({word})`"))
                }
            };
        }
    }
}
