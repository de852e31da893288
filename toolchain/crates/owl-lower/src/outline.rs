//! What a program's declarations tell of its interface. It needs no evidence from the checker, and
//! makes no code.

use owl_check::Outcome;
use owl_resolve::ir::{DeclKind, Def, MemberId, Program, Signature};

use crate::context::{Context, as_def};
use crate::ir::{Format, Slot, SlotKind, Unit};
use crate::{Lowering, Suite};

/// Enough of a program to check the scenarios of `Owl.toml` against.
pub struct Outline {
    /// The types, and a slot for every table and host function, used or not. It has no functions
    /// and no parties.
    pub unit: Unit,
    /// In the order of their declarations.
    pub defs: Vec<DefOutline>,
}

/// A def with a body.
pub struct DefOutline {
    /// Its declaration.
    pub member: MemberId,
    /// Without the ghosts.
    pub params: Vec<Format>,
    /// `None` if it depends on the body.
    pub result: Option<Format>,
}

/// The checker must have accepted the declarations. Gives `None` if some def has no meaning at run
/// time.
pub fn outline(program: &Program, suite: Suite) -> Option<Outline> {
    let no_evidence = Outcome::default();
    let (mut cx, mut defs) = (Context::new(program, &no_evidence, suite), Vec::new());
    for (member, decl) in cx.decls.all() {
        let host = |result| SlotKind::Host { params: Vec::new(), result };
        let slot = match (&decl.kind, as_def(decl)) {
            (_, Some(Def { signature: Some(signature), body: Some(_), .. })) => {
                defs.push(cx.def_outline(member, signature).ok()?);
                None
            }
            (_, Some(Def { signature: Some(signature), .. })) => {
                cx.format(&signature.result).ok().map(host)
            }
            (DeclKind::UninterpretedFunc { .. }, _) => Some(host(Format::PUBLIC)),
            (DeclKind::Table { ty, .. }, _) => cx.format(ty).ok().map(SlotKind::Table),
            _ => None,
        };
        cx.unit.slots.extend(slot.map(|kind| Slot {
            member,
            path: cx.decls.path(member).into(),
            kind,
        }));
    }
    Some(Outline { unit: cx.unit, defs })
}

impl<'a> Context<'a> {
    fn def_outline(&mut self, member: MemberId, signature: &'a Signature) -> Lowering<DefOutline> {
        let types: Vec<_> = signature
            .params
            .iter()
            .map(|it| &it.ty)
            .filter(|ty| !self.decls.is_ghost(ty))
            .collect();
        let params = types.into_iter().map(|ty| self.format(ty)).collect::<Lowering<_>>()?;
        let result = if self.is_mixed(&signature.result)? {
            None
        } else {
            Some(self.format(&signature.result)?)
        };
        Ok(DefOutline { member, params, result })
    }
}
