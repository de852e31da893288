//! Declarations: each is checked against the earlier ones, and becomes an entry or some axioms.

mod derivations;
mod flow_axioms;
mod handovers;
mod key_cycles;
mod names;
mod protection;

pub use derivations::Secret;
pub use handovers::Handovers;
pub use key_cycles::key_cycle;
pub use protection::Protection;

use std::sync::Arc;

use owl_diagnostics::Code;
use owl_resolve::ir::{self, Decl, DeclKind, Def, MemberId, Var};

use crate::checker::{Checked, Checker, Scopes};
use crate::env::{Entry, Enum, OdhUse, Signature, Struct, Variant};
use crate::rules::{explain, expressions, formation, goals, types};
use crate::term::{Index, Label, Locality, Prop, Sorted, Type, Value};

/// What one declaration adds.
#[derive(Default)]
pub struct Declared {
    pub entry: Option<Entry>,
    pub axioms: Vec<Prop>,
    pub corruptions: Vec<Corruption>,
    /// For a corruption rule, what it assumes, in words.
    pub assumed: Option<String>,
    pub odh_use: Option<OdhUse>,
}

impl From<Entry> for Declared {
    fn from(entry: Entry) -> Self {
        Self { entry: Some(entry), ..Self::default() }
    }
}

/// Whoever has the label `from` has the label `to`.
#[derive(Clone, Copy)]
pub struct Corruption {
    pub from: Label,
    pub to: Label,
}

/// A def's interface, with its indices and parameters in the context.
pub struct Head {
    pub locality: Locality,
    pub indices: Vec<Index>,
    pub params: Vec<Value>,
    pub requires: Prop,
    pub result: Type,
    pub signature: Signature,
}

/// Checks that a declaration is well formed. The body of a def is left for later, and so is the
/// proof of a goal.
pub fn declaration<'p>(cx: &mut Checker<'p>, decl: &'p Decl) -> Checked<Declared> {
    let span = decl.span;
    Ok(match &decl.kind {
        DeclKind::SetOption { key, value } => {
            expressions::set_option(cx, key, value, span).map(|()| Declared::default())?
        }
        DeclKind::Locality { .. } | DeclKind::UninterpretedFunc { .. } => Declared::default(),
        DeclKind::Name { id, indices, body } => names::name(cx, *id, indices, body, span)?,
        DeclKind::NameType { indices, params, body, .. } => {
            names::name_type(cx, indices, params, body)?
        }
        DeclKind::Odh { id, indices, names, table } => {
            names::odh(cx, *id, indices, names, table, span)?
        }
        DeclKind::Counter { indices, locality, .. } => {
            let indices = formation::bind_indices(cx, indices);
            Entry::Counter(formation::locality(cx, locality)?.bind(&indices, &[])).into()
        }
        DeclKind::Table { ty, locality, .. } => Entry::Table {
            ty: formation::ty(cx, ty)?,
            locality: formation::locality(cx, locality)?,
        }
        .into(),
        DeclKind::Corr { indices, values, from, to } => {
            corruption_rule(cx, indices, values, |cx| {
                Ok(vec![Corruption {
                    from: formation::label(cx, from)?,
                    to: formation::label(cx, to)?,
                }])
            })?
        }
        DeclKind::CorrGroup { indices, values, labels } => {
            corruption_rule(cx, indices, values, |cx| {
                let labels = labels
                    .iter()
                    .map(|label| formation::label(cx, label))
                    .collect::<Checked<Vec<_>>>()?;
                let to = Label::join(labels.iter().copied());
                Ok(labels.into_iter().map(|from| Corruption { from, to }).collect())
            })?
        }
        DeclKind::Type { definition: None, .. } => Entry::AbstractType.into(),
        DeclKind::Type { id, indices, definition: Some(definition) } => {
            type_definition(cx, *id, indices, definition)?
        }
        DeclKind::StandsForAbstractType(id) => {
            let what = format!("`{}` stands for an abstract type, so it", cx.path(*id));
            types::require_public_length(cx, Type::named(*id, &[]), &what, span)
                .map(|()| Declared::default())?
        }
        DeclKind::Struct { id, indices, fields } => struct_declaration(cx, *id, indices, fields)?,
        DeclKind::Enum { indices, variants, .. } => enum_declaration(cx, indices, variants)?,
        DeclKind::Macro { indices, params, body, .. } => {
            let (indices, params) =
                (formation::bind_indices(cx, indices), formation::bind_ghost_values(cx, params));
            Entry::Macro(formation::value(cx, body)?.bind(&indices, &params)).into()
        }
        DeclKind::Predicate { indices, params, body, .. } => {
            let (indices, params) = (
                formation::bind_ghost_indices(cx, indices),
                formation::bind_ghost_values(cx, params),
            );
            Entry::Predicate(formation::prop(cx, body)?.bind(&indices, &params)).into()
        }
        DeclKind::Goal(goal) => goals::statement(cx, goal).map(|_| Declared::default())?,
        DeclKind::Def(def) => {
            head(cx, def)?.map(|head| Entry::Def(head.signature).into()).unwrap_or_default()
        }
    })
}

/// Makes a checked declaration visible to the later ones.
pub fn declare(cx: &mut Checker, id: Option<MemberId>, declared: Declared) {
    let (module, from) = (cx.site().module, cx.declarations().moment + 1);
    let env = Arc::make_mut(&mut cx.declarations_mut().env);
    if let Some((id, entry)) = id.zip(declared.entry) {
        env.declare(id, from, entry);
    }
    declared.axioms.into_iter().for_each(|axiom| env.add_axiom(from, axiom));
    declared.odh_use.into_iter().for_each(|odh| env.add_odh(module, from, odh));
}

/// `corr L ==> M` gives the axiom `L <= adv ==> M <= adv`. It narrows the adversaries of which
/// anything is proved, and the report lists it.
fn corruption_rule<'p>(
    cx: &mut Checker<'p>,
    indices: &[Var],
    values: &[Var],
    rules: impl FnOnce(&mut Checker<'p>) -> Checked<Vec<Corruption>>,
) -> Checked<Declared> {
    let (indices, values) =
        (formation::bind_ghost_indices(cx, indices), formation::bind_ghost_values(cx, values));
    let corruptions = rules(cx)?;
    let mut axioms = Vec::new();
    for &Corruption { from, to } in &corruptions {
        let others = to.atoms().into_iter().filter(|&atom| atom != from);
        axioms.extend(others.map(|atom| {
            from.is_public().implies(atom.is_public()).for_all(&values).for_all(&indices)
        }));
    }
    let assumed = Some(explain::corruption_rule(cx, corruptions.iter().map(|it| (it.from, it.to))));
    Ok(Declared { axioms, corruptions, assumed, ..Declared::default() })
}

/// An abbreviation. If it completes an abstract type, it must have all that was taken of that: it
/// is plain, its length is public, and `#t#` covers it.
fn type_definition<'p>(
    cx: &mut Checker<'p>,
    id: MemberId,
    indices: &[Var],
    definition: &'p ir::Type,
) -> Checked<Declared> {
    let indices = formation::bind_ghost_indices(cx, indices);
    let ty = formation::ty(cx, definition)?;
    let mut declared = Declared::from(Entry::TypeAlias(ty.bind(&indices, &[])));
    if matches!(cx.scope().get(id), Entry::AbstractType) {
        types::require_plain(cx, ty, "what completes an abstract type", definition.span)?;
        types::require_public_length(cx, ty, "what completes an abstract type", definition.span)?;
        let (own, label) = (Label::of_type(id), types::covering_label(cx, ty));
        if label.has_ghost() {
            let message = "what completes an abstract type cannot have a ghost field".to_owned();
            return Err(cx.error(Code::NotPlain, definition.span, message));
        }
        declared.axioms = label.flows_to(own).conjuncts();
        declared.corruptions.push(Corruption { from: own, to: label });
    }
    Ok(declared)
}

/// Each field's type is well formed given the earlier fields, and has a public length.
fn struct_declaration<'p>(
    cx: &mut Checker<'p>,
    id: MemberId,
    indices: &[Var],
    written: &'p [ir::Field],
) -> Checked<Declared> {
    let indices = formation::bind_ghost_indices(cx, indices);
    let (mut field_names, mut fields, mut earlier, mut opened) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for field in written {
        let ty = formation::ty(cx, &field.ty)?;
        cx.scoped(|cx| types::require_storable(cx, ty, field.ty.span))?;
        field_names.push(cx.site().var(field.var).name.clone());
        fields.push(ty.bind(&indices, &earlier));
        let value = formation::bind(cx, field.var, ty);
        earlier.push(value);
        opened.push((value, ty));
    }
    Ok(Entry::Struct(Struct { field_names, fields, layout: types::struct_layout(cx, id, &opened) })
        .into())
}

/// Each payload's type is well formed. Its length may be secret, since nothing follows it.
fn enum_declaration<'p>(
    cx: &mut Checker<'p>,
    indices: &[Var],
    written: &'p [ir::Variant],
) -> Checked<Declared> {
    let indices = formation::bind_ghost_indices(cx, indices);
    let (mut variants, mut payloads) = (Vec::new(), Vec::new());
    let places = owl_layout::places(written.iter().map(|variant| &*variant.name));
    for (variant, tag) in written.iter().zip(places) {
        let payload = variant.payload.as_ref().map(|ty| formation::ty(cx, ty)).transpose()?;
        payloads.push(payload);
        variants.push(Variant {
            name: variant.name.clone(),
            tag,
            payload: payload.map(|ty| ty.bind(&indices, &[])),
        });
    }
    Ok(Entry::Enum(Enum { variants, size: types::tagged_size(cx, &payloads, &[]) }).into())
}

/// ```text
/// each Ti ok, given the earlier parameters      P ok and T ok, given them all
/// ───────────────────────────────────────────────────────────────────────────
///              def f(x1 : T1, …, xn : Tn) requires P : T   ok
/// ```
///
/// This binds the def's indices and parameters. `None` for a header.
pub fn head<'p>(cx: &mut Checker<'p>, def: &'p Def) -> Checked<Option<Head>> {
    let indices = formation::bind_indices(cx, &def.indices);
    let locality = formation::locality(cx, &def.locality)?;
    let Some(written) = &def.signature else { return Ok(None) };
    let (mut params, mut typed) = (Vec::new(), Vec::new());
    for param in &written.params {
        let ty = formation::ty(cx, &param.ty)?;
        typed.push((cx.site().var(param.var).name.clone(), ty.bind(&indices, &params)));
        params.push(formation::bind(cx, param.var, ty));
    }
    let (requires, result) =
        (formation::prop(cx, &written.requires)?, formation::ty(cx, &written.result)?);
    let signature = Signature {
        locality: locality.bind(&indices, &[]),
        params: typed,
        requires: requires.bind(&indices, &params),
        result: result.bind(&indices, &params),
    };
    Ok(Some(Head { locality, indices, params, requires, result, signature }))
}
