//! Index arguments that a def leaves out. Each is filled in if only one index in scope can stand
//! there. Other declarations state what the protocol is, so they always spell their indices.

use owl_syntax::Node;
use owl_syntax::ast;

use super::Resolver;
use super::member::Form;
use crate::ir::{IndexArg, IndexRole, Indices, MemberId, Var};

impl Resolver<'_> {
    /// The indices of this member: those that are written, or else the only ones possible.
    pub(super) fn indices_of(&mut self, id: MemberId, written: Option<ast::Indices>) -> Indices {
        let (given, only) = (self.indices(written), self.only_indices(id));
        match (written, only) {
            (None, Some(only)) => self.use_all(only),
            (Some(node), Some(only))
                if (&only.sessions, &only.parties) == (&given.sessions, &given.parties) =>
            {
                self.note_inferable(&node);
                given
            }
            _ => given,
        }
    }

    /// The same, for a type or a function.
    pub(super) fn index_args_of(
        &mut self,
        id: MemberId,
        written: Option<ast::Params>,
    ) -> Vec<IndexArg> {
        let given = self.index_args(written);
        let Some(only) = self.only_indices(id) else { return given };
        let Some(node) = written else {
            let Indices { sessions, parties } = self.use_all(only);
            let (first, second) = match self.form(id) {
                Some(Form::Macro) => (IndexRole::Session, IndexRole::Party),
                _ => (IndexRole::Any, IndexRole::Any),
            };
            let with =
                |vars: Vec<Var>, role| vars.into_iter().map(move |var| IndexArg { role, var });
            return with(sessions, first).chain(with(parties, second)).collect();
        };
        if only.all().eq(given.iter().map(|arg| arg.var)) {
            self.note_inferable(&node);
        }
        given
    }

    /// Whether the checker can be left to tell a struct's, an enum's or a `pack`'s indices from the
    /// types. They mean nothing at run time, so no other reader of the program needs them.
    pub(super) fn leaves_to_checker(&mut self, written: Option<&Node>) -> bool {
        let is_possible = self.locals.is_in_body && self.visible_indices().next().is_some();
        written.filter(|_| is_possible).inspect(|node| self.note_inferable(node));
        is_possible && written.is_none()
    }

    fn note_inferable(&mut self, node: &Node) {
        self.symbols.inferable_indices.insert(self.span(node));
    }

    fn use_all(&mut self, indices: Indices) -> Indices {
        indices.all().for_each(|var| self.locals.uses[var.0 as usize] += 1);
        indices
    }

    /// `None` if the member takes none, or if some position has no index or several.
    fn only_indices(&self, id: MemberId) -> Option<Indices> {
        let (own, facts) = (self.locals.def_indices.as_ref()?, self.facts(id)?);
        let only = |role, count| match count {
            0 => Some(Vec::new()),
            _ => self.only_index(own, role, facts.form).map(|var| vec![var; count]),
        };
        let (sessions, parties) = facts.indices;
        let first = match facts.form {
            Form::Locality => IndexRole::Party,
            Form::AbstractType | Form::TypeAbbreviation | Form::Struct | Form::Enum => {
                IndexRole::Any
            }
            Form::Predicate => IndexRole::Any,
            _ => IndexRole::Session,
        };
        let indices =
            Indices { sessions: only(first, sessions)?, parties: only(IndexRole::Party, parties)? };
        (sessions + parties > 0).then_some(indices)
    }

    /// `own` are those of the def. Any other is ghost: it has no sort, but running code cannot use
    /// it, except to build a struct or an enum.
    fn only_index(&self, own: &Indices, role: IndexRole, form: Form) -> Option<Var> {
        let allows_ghost = !self.locals.running || matches!(form, Form::Struct | Form::Enum);
        let mut possible = self.visible_indices().filter(|var| {
            if own.sessions.contains(var) {
                role != IndexRole::Party
            } else if own.parties.contains(var) {
                role != IndexRole::Session
            } else {
                allows_ghost
            }
        });
        possible.next().filter(|_| possible.next().is_none())
    }
}
