//! What code may do with a name, an index or a locality.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::MemberId;

use crate::checker::{Checked, Judge};
use crate::env::Entry;
use crate::site::{Mode, Operand};
use crate::term::{Index, IndexSort, Keyword, Locality, Name, NameType};

/// The name type; an error for an abstract name.
pub fn type_of_name(cx: &Judge, name: Name, span: Span) -> Checked<NameType> {
    cx.scope().name_type(name).ok_or_else(|| {
        let message =
            format!("`{}` is abstract here, so its name type is not known", cx.show(name));
        cx.error(Code::AbstractName, span, message)
    })
}

/// The name type, which must start with this keyword.
pub fn require_keyword(cx: &Judge, name: Name, keyword: Keyword, span: Span) -> Checked<NameType> {
    let ty = type_of_name(cx, name, span)?;
    if ty.keyword() == keyword {
        return Ok(ty);
    }
    let (found, wanted) = (ty.keyword().spelling(), keyword.spelling());
    let message =
        format!("`{}` is declared as `{found}`, but `{wanted}` is needed here", cx.show(name));
    Err(cx.error(Code::WrongKeyKind, span, message))
}

/// The name that this operand is, with its name type.
pub fn as_name(cx: &Judge, operand: Operand) -> Checked<Option<(Name, NameType)>> {
    let name = operand.ty.unrefined().as_name();
    name.map(|name| Ok((cx.scope().follow(name), type_of_name(cx, name, operand.span)?)))
        .transpose()
}

/// Running code cannot depend on an index that exists only in the proof.
pub fn require_real_indices(cx: &Judge, indices: &[Index], span: Span) -> Checked<()> {
    match indices.iter().find(|index| index.sort() == Some(IndexSort::Ghost)) {
        Some(&ghost) if cx.site().is_running() => {
            let message = format!("running code cannot use the ghost index `{}`", cx.show(ghost));
            Err(cx.error(Code::GhostInRunningCode, span, message))
        }
        _ => Ok(()),
    }
}

/// The locality of the running code. `what` names the construct that needs one.
pub fn require_running(cx: &Judge, what: &str, span: Span) -> Checked<Locality> {
    match cx.site().mode {
        Mode::Run(locality) => Ok(locality),
        Mode::Proof | Mode::Spec => Err(cx.error(
            Code::EffectInProof,
            span,
            format!("{what} cannot be used in a proof, which does not run"),
        )),
    }
}

/// `id` is a def, counter or table that lives at `home`.
pub fn require_locality(cx: &Judge, id: MemberId, home: Locality, span: Span) -> Checked<()> {
    let here = require_running(cx, &format!("`{}`", cx.path(id)), span)?;
    if here == home {
        return Ok(());
    }
    let message = format!(
        "`{}` belongs to `{}`, but this code runs at `{}`",
        cx.path(id),
        cx.show(home),
        cx.show(here)
    );
    Err(cx.error(Code::WrongLocality, span, message))
}

/// In running code, `get(n)` needs a base name that the locality holds.
pub fn require_held(cx: &Judge, name: Name, span: Span) -> Checked<()> {
    let Mode::Run(here) = cx.site().mode else { return Ok(()) };
    let name = cx.scope().follow(name);
    let reason = match name.as_declared().map(|(id, indices)| (cx.scope().get(id), indices)) {
        Some((Entry::BaseName { holders, .. }, indices)) => {
            require_real_indices(cx, indices, span)?;
            match &holders.at(indices)[..] {
                holders if holders.contains(&here) => return Ok(()),
                [] => "it is declared at no locality".to_owned(),
                holders => format!("it is held by `{}`", cx.printer().show_all(holders)),
            }
        }
        Some(_) => "it is abstract".to_owned(),
        None => "a derived name comes only from `kdf`".to_owned(),
    };
    Err(cx.error(
        Code::WrongLocality,
        span,
        format!("`{}` cannot get `{}`: {reason}", cx.show(here), cx.show(name)),
    ))
}

/// Whether this name is declared in the module being checked.
pub fn is_local(cx: &Judge, name: Name) -> bool {
    cx.scope()
        .follow(name)
        .as_declared()
        .is_some_and(|(id, _)| cx.scope().home(id) == cx.site().module)
}
