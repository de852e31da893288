//! Indices, localities and name expressions.

use owl_diagnostics::Span;
use owl_resolve::ir::{IndexArg, IndexRole, Indices, Locality, MemberId, NameExpr, NameKind, Var};

use crate::checker::{Checked, Checker, Mode};
use crate::env::Entry;
use crate::term::{Op, Term, VarKind};

impl<'p> Checker<'p> {
    /// A session position takes no party index, and the reverse. Either takes a ghost index.
    fn index(&self, var: Var, role: IndexRole, span: Span) -> Checked<Term> {
        let index = self.local(var).term;
        let (found, wanted) = match (index.var_kind(), role) {
            (Some(VarKind::Party), IndexRole::Session) => ("party", "session"),
            (Some(VarKind::Session), IndexRole::Party) => ("session", "party"),
            _ => return Ok(index),
        };
        let message = format!("`{}` is a {found} index, but a {wanted} index is needed here", self.show(index));
        let error = self.error("index-kind", span, message);
        Err(Box::new(error.with_help("session indices stand before `@`, and party indices after it")))
    }

    pub fn indices(&self, indices: &Indices, span: Span) -> Checked<Vec<Term>> {
        let sessions = indices.sessions.iter().map(|&var| self.index(var, IndexRole::Session, span));
        sessions.chain(indices.parties.iter().map(|&var| self.index(var, IndexRole::Party, span))).collect()
    }

    pub fn index_args(&self, args: &[IndexArg], span: Span) -> Checked<Vec<Term>> {
        args.iter().map(|arg| self.index(arg.var, arg.role, span)).collect()
    }

    /// A macro's session indices, then its party indices. `idx i` goes by the kind of `i`.
    pub fn macro_indices(&self, id: MemberId, args: &[IndexArg], span: Span) -> Checked<Vec<Term>> {
        let (mut sessions, mut parties) = (Vec::new(), Vec::new());
        for (arg, index) in args.iter().zip(self.index_args(args, span)?) {
            match (arg.role, index.var_kind()) {
                (IndexRole::Session, _) | (IndexRole::Any, Some(VarKind::Session)) => sessions.push(index),
                (IndexRole::Party, _) | (IndexRole::Any, Some(VarKind::Party)) => parties.push(index),
                (IndexRole::Any, _) => {
                    let message =
                        format!("say which kind the ghost index is: `session {0}` or `pid {0}`", self.show(index));
                    return Err(self.error("index-kind", span, message));
                }
            }
        }
        let wanted = self.scope().arity(id).unwrap_or_default();
        if wanted != (sessions.len(), parties.len()) {
            let name = self.path(id);
            let message = format!("`{name}` takes {} session and {} party indices", wanted.0, wanted.1);
            return Err(self.error("index-kind", span, message));
        }
        Ok([sessions, parties].concat())
    }

    /// Running code cannot depend on an index that exists only in the proof.
    pub fn require_real_indices(&self, indices: &[Term], span: Span) -> Checked<()> {
        match indices.iter().find(|index| index.var_kind() == Some(VarKind::GhostIndex)) {
            Some(&ghost) if matches!(self.mode, Mode::Run(_)) => {
                let message = format!("running code cannot use the ghost index `{}`", self.show(ghost));
                Err(self.error("ghost-in-running-code", span, message))
            }
            _ => Ok(()),
        }
    }

    pub fn bind_indices(&mut self, indices: &Indices) -> Vec<Term> {
        let kinds = indices.sessions.iter().map(|_| VarKind::Session).chain(std::iter::repeat(VarKind::Party));
        indices.all().zip(kinds).map(|(var, kind)| self.bind_index(var, kind)).collect()
    }

    pub fn path(&self, id: MemberId) -> &'p str {
        self.scope().path(id)
    }

    pub fn locality(&self, locality: &Locality) -> Checked<Term> {
        let indices = locality.indices.iter().map(|&var| self.index(var, IndexRole::Party, locality.span));
        Ok(Op::Declared(locality.id).of(&indices.collect::<Checked<Vec<_>>>()?))
    }

    /// The locality of the running code. `what` names the construct that needs one.
    pub fn require_running(&self, what: &str, span: Span) -> Checked<Term> {
        match self.mode {
            Mode::Run(locality) => Ok(locality),
            _ => Err(self.error(
                "effect-in-proof",
                span,
                format!("{what} cannot be used in a proof, which does not run"),
            )),
        }
    }

    /// `id` is a def, counter or table that lives at `home`.
    pub fn require_locality(&self, id: MemberId, home: Term, span: Span) -> Checked<()> {
        let here = self.require_running(&format!("`{}`", self.path(id)), span)?;
        if here == home {
            return Ok(());
        }
        let (home, here) = (self.show(home), self.show(here));
        Err(self.error(
            "wrong-locality",
            span,
            format!("`{}` belongs to `{home}`, but this code runs at `{here}`", self.path(id)),
        ))
    }

    /// Opens an abbreviation over its indices and arguments.
    pub fn expand(&mut self, id: MemberId, args: &[Term]) -> Checked<Option<Term>> {
        match *self.scope().get(id) {
            Entry::Abbreviation(definition) => self.bounded(definition.apply(args)).map(Some),
            _ => Ok(None),
        }
    }

    pub fn name(&mut self, name: &'p NameExpr) -> Checked<Term> {
        match &name.kind {
            NameKind::Declared { id, indices, args } => {
                let indices = self.indices(indices, name.span)?;
                let all = [indices.clone(), self.terms(args)?].concat();
                let expanded = self.expand(*id, &all)?.unwrap_or_else(|| Op::Declared(*id).of(&indices));
                Ok(self.scope().follow(expanded))
            }
            NameKind::Derived { slice, ty, inputs } => {
                let parts = [vec![self.uniform_name_type(ty)?], self.terms(&inputs[..])?].concat();
                Ok(Op::Derived(slice.clone().into()).of(&parts))
            }
        }
    }

    pub fn type_of_name(&self, name: Term, span: Span) -> Checked<Term> {
        self.scope().name_type(name).ok_or_else(|| {
            let message = format!("`{}` is abstract here, so its name type is not known", self.show(name));
            self.error("abstract-name", span, message)
        })
    }

    /// `keyword` starts the name type that the name must have.
    pub fn require_kind(&self, name: Term, keyword: &str, span: Span) -> Checked<Term> {
        let ty = self.type_of_name(name, span)?;
        if ty.keyword() == keyword {
            return Ok(ty);
        }
        let message =
            format!("`{}` is declared as `{}`, but `{keyword}` is needed here", self.show(name), ty.keyword());
        Err(self.error("wrong-key-kind", span, message))
    }

    pub fn name_of_kind(&mut self, name: &'p NameExpr, keyword: &str) -> Checked<Term> {
        let term = self.name(name)?;
        self.require_kind(term, keyword, name.span)?;
        Ok(term)
    }

    /// In running code, `get(n)` needs a base name that the locality holds.
    pub fn require_held(&self, name: Term, span: Span) -> Checked<()> {
        let Mode::Run(here) = self.mode else { return Ok(()) };
        let name = self.scope().follow(name);
        let reason = match name.view() {
            (&Op::Declared(id), indices) => match self.scope().get(id) {
                Entry::BaseName { holders, .. } => {
                    self.require_real_indices(indices, span)?;
                    match holders.apply(indices) {
                        holders if holders.args().contains(&here) => return Ok(()),
                        holders if holders.args().is_empty() => "it is declared at no locality".to_owned(),
                        holders => format!("it is held by `{}`", self.show(holders)),
                    }
                }
                _ => "it is abstract".to_owned(),
            },
            _ => "a derived name comes only from `kdf`".to_owned(),
        };
        Err(self.error(
            "wrong-locality",
            span,
            format!("`{}` cannot get `{}`: {reason}", self.show(here), self.show(name)),
        ))
    }

    /// Whether this name is declared in the module being checked.
    pub fn is_local(&self, name: Term) -> bool {
        matches!(self.scope().follow(name).op(), Op::Declared(id) if self.scope().home(*id) == self.body)
    }
}
