//! Indices, localities and name expressions.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{self, IndexArg, IndexRole, Indices, MemberId, NameExpr, Var};

use super::atomics::{kdf_inputs, values};
use super::name_types::uniform_name_type;
use crate::checker::{Checked, Elaborator};
use crate::env::Entry;
use crate::rules::values::require_keyword;
use crate::term::{Index, IndexSort, Keyword, Locality, Name};

/// A session position takes no party index, and the reverse. Either takes a ghost index.
fn index(cx: &Elaborator, var: Var, role: IndexRole, span: Span) -> Checked<Index> {
    let index = cx.site().index(var);
    let (found, wanted) = match (index.sort(), role) {
        (Some(IndexSort::Party), IndexRole::Session) => ("party", "session"),
        (Some(IndexSort::Session), IndexRole::Party) => ("session", "party"),
        _ => return Ok(index),
    };
    let message =
        format!("`{}` is a {found} index, but a {wanted} index is needed here", cx.show(index));
    let error = cx.error(Code::IndexKind, span, message);
    Err(Box::new(error.with_help("session indices stand before `@`, and party indices after it")))
}

/// The session indices, and then the party indices.
pub fn indices(cx: &Elaborator, indices: &Indices, span: Span) -> Checked<Vec<Index>> {
    let sessions = indices.sessions.iter().map(|&var| index(cx, var, IndexRole::Session, span));
    sessions
        .chain(indices.parties.iter().map(|&var| index(cx, var, IndexRole::Party, span)))
        .collect()
}

/// The same, but an index of any sort may number a key's secrets.
fn name_indices(
    cx: &Elaborator,
    id: MemberId,
    written: &Indices,
    span: Span,
) -> Checked<Vec<Index>> {
    let (Some(_), Some((&number, sessions))) =
        (cx.scope().secrets_of(id), written.sessions.split_last())
    else {
        return indices(cx, written, span);
    };
    let of_key = Indices { sessions: sessions.into(), parties: written.parties.clone() };
    let mut all = indices(cx, &of_key, span)?;
    all.insert(sessions.len(), cx.site().index(number));
    Ok(all)
}

pub(super) fn index_args(cx: &Elaborator, args: &[IndexArg], span: Span) -> Checked<Vec<Index>> {
    args.iter().map(|arg| index(cx, arg.var, arg.role, span)).collect()
}

/// A macro's session indices, then its party indices. `idx i` goes by the sort of `i`.
pub(super) fn macro_indices(
    cx: &Elaborator,
    id: MemberId,
    args: &[IndexArg],
    span: Span,
) -> Checked<Vec<Index>> {
    let (mut sessions, mut parties) = (Vec::new(), Vec::new());
    for (arg, index) in args.iter().zip(index_args(cx, args, span)?) {
        match (arg.role, index.sort()) {
            (IndexRole::Session, _) | (IndexRole::Any, Some(IndexSort::Session)) => {
                sessions.push(index)
            }
            (IndexRole::Party, _) | (IndexRole::Any, Some(IndexSort::Party)) => parties.push(index),
            (IndexRole::Any, _) => {
                let message = format!(
                    "say which kind the ghost index is: `session {0}` or `pid {0}`",
                    cx.show(index)
                );
                return Err(cx.error(Code::IndexKind, span, message));
            }
        }
    }
    let wanted = cx.scope().arity(id).unwrap_or_default();
    if wanted != (sessions.len(), parties.len()) {
        let message =
            format!("`{}` takes {} session and {} party indices", cx.path(id), wanted.0, wanted.1);
        return Err(cx.error(Code::IndexKind, span, message));
    }
    Ok([sessions, parties].concat())
}

/// Its indices count parties.
pub fn locality(cx: &Elaborator, locality: &ir::Locality) -> Checked<Locality> {
    let indices =
        locality.indices.iter().map(|&var| index(cx, var, IndexRole::Party, locality.span));
    Ok(Locality::declared(locality.id, &indices.collect::<Checked<Vec<_>>>()?))
}

/// The name, with abbreviations unfolded. Writing a derived name claims nothing: only `kdf` gives a
/// value its type.
pub fn name<'p>(cx: &mut Elaborator<'p>, name: &'p NameExpr) -> Checked<Name> {
    match &name.kind {
        ir::NameKind::Declared { id, indices: written, args } => {
            let (indices, args) = (name_indices(cx, *id, written, name.span)?, values(cx, args)?);
            let expanded = match *cx.scope().get(*id) {
                Entry::NameAlias(target) => cx.bounded(target.apply(&indices, &args))?,
                _ => Name::declared(*id, &indices),
            };
            Ok(cx.scope().follow(expanded))
        }
        ir::NameKind::Derived { slice, ty, inputs } => {
            Ok(Name::derived(slice.clone(), uniform_name_type(cx, ty)?, kdf_inputs(cx, inputs)?))
        }
    }
}

/// The same, for a name whose name type must start with this keyword.
pub fn name_of_kind<'p>(
    cx: &mut Elaborator<'p>,
    written: &'p NameExpr,
    keyword: Keyword,
) -> Checked<Name> {
    let name = name(cx, written)?;
    require_keyword(cx, name, keyword, written.span)?;
    Ok(name)
}
