//! When a label, a type or a proposition is well formed.

use owl_diagnostics::{Code, Span};
use owl_resolve::ir;

use super::atomics::{kdf_inputs, value, values};
use super::binders::{bind, bind_ghost, bind_index, define};
use super::names::{index_args, name, name_of_kind};
use crate::checker::{Checked, Elaborator, Scopes};
use crate::rules::types;
use crate::rules::values::require_keyword;
use crate::term::*;

/// A label is well formed if its names are. Writing one claims nothing.
pub fn label<'p>(cx: &mut Elaborator<'p>, written: &'p ir::Label) -> Checked<Label> {
    use ir::LabelKind as Written;
    Ok(match &written.kind {
        Written::Static => Label::bottom(),
        Written::Adv => Label::adv(),
        Written::Top => Label::top(),
        Written::Ghost => Label::ghost(),
        Written::Name(of) => name(cx, of)?.label(),
        Written::OfType(id) => Label::of_type(*id),
        Written::Join(parts) => {
            Label::join(parts.iter().map(|part| label(cx, part)).collect::<Checked<Vec<_>>>()?)
        }
        Written::Range(var, inner) => cx.scoped(|cx| {
            let index = bind_index(cx, *var, IndexSort::Ghost);
            label(cx, inner).map(|label| label.over_all(index))
        })?,
    })
}

/// ```text
///     ⊨ M <= L            Γ, x : T ⊢ P is stable             P is timeless
/// ───────────────         ──────────────────────         ─────────────────────
/// Data<L, |M|> ok             x : T { P } ok             if P then S else T ok
/// ```
///
/// A value keeps its type for the rest of the run: see `types/stability.rs`.
pub fn ty<'p>(cx: &mut Elaborator<'p>, written: &'p ir::Type) -> Checked<Type> {
    use ir::TypeKind as Written;
    let span = written.span;
    let formed = match &*written.kind {
        Written::Unit => Type::unit(),
        Written::Ghost => Type::ghost(),
        Written::Bool(of) => Type::bool(label(cx, of)?),
        Written::Data { content, length: None } => Type::data(label(cx, content)?),
        Written::Data { content, length: Some(length) } => {
            let (content, length) = (label(cx, content)?, label(cx, length)?);
            require_length_within(cx, length, content, span)?;
            Type::data_with_length(content, length)
        }
        Written::Sized { content, length } => {
            let (content, length) = (label(cx, content)?, value(cx, length)?);
            let length_label = types::label_of_value(cx, length);
            require_length_within(cx, length_label, content, span)?;
            Type::sized(content, length)
        }
        Written::Const(bytes) => Type::new(TypeKind::Const { bytes: Value::bytes(bytes) }),
        Written::Option(payload) => ty(cx, payload)?.option(),
        Written::Name(of) => Type::name(name(cx, of)?),
        Written::PublicKey(kind, of) => {
            Type::public_key(*kind, name_of_kind(cx, of, kind.description().private_key)?)
        }
        Written::SharedSecret(first, second) => Type::shared_secret(
            name_of_kind(cx, first, Keyword::Dh)?,
            name_of_kind(cx, second, Keyword::Dh)?,
        ),
        Written::Refined { var, base, fact } => {
            let base = ty(cx, base)?;
            base.refined(cx.scoped(|cx| {
                let value = bind(cx, *var, base);
                let kept = prop(cx, fact)?;
                types::require_stable(cx, kept, fact.span).map(|()| kept.bind(&[], &[value]))
            })?)
        }
        Written::If(test, then, otherwise) => {
            let condition = prop(cx, test)?;
            types::require_timeless(cx, condition, test.span)?;
            Type::new(TypeKind::If {
                condition,
                then: ty(cx, then)?,
                otherwise: ty(cx, otherwise)?,
            })
        }
        Written::Exists(var, inner) => cx.scoped(|cx| {
            let index = bind_index(cx, *var, IndexSort::Ghost);
            ty(cx, inner).map(|inner| Type::exists(inner.bind(&[index], &[])))
        })?,
        Written::Named { id, indices } => Type::named(*id, &index_args(cx, indices, span)?),
    };
    cx.bounded(formed)
}

/// Whoever sees a value sees its length.
fn require_length_within(
    cx: &mut Elaborator,
    length: Label,
    content: Label,
    span: Span,
) -> Checked<()> {
    cx.require(length.flows_to(content), |cx| {
        let (shown, joined) = (cx.show(content), cx.show(content.joined(length)));
        let message =
            format!("the length has the label `{}`, which must flow to `{shown}`", cx.show(length));
        Box::new(
            cx.error(Code::LengthLabel, span, message)
                .with_help(format!("give the contents the label `{joined}`")),
        )
    })
}

/// ```text
/// each value, label and name in P is well formed      Γ, x : Ghost ⊢ P ok
/// ──────────────────────────────────────────────      ───────────────────
///                      P ok                           Γ ⊢ forall x. P ok
/// ```
///
/// `aad(n)` and `honest_pk_enc<n>` also need a key of their kind. Writing a proposition claims
/// nothing.
pub fn prop<'p>(cx: &mut Elaborator<'p>, written: &'p ir::Prop) -> Checked<Prop> {
    use ir::PropKind as Written;
    let formed = match &*written.kind {
        Written::True => Prop::truth(true),
        Written::False => Prop::truth(false),
        Written::Not(inner) => prop(cx, inner)?.negated(),
        Written::And(left, right) => prop(cx, left)?.and(prop(cx, right)?),
        Written::Or(left, right) => prop(cx, left)?.or(prop(cx, right)?),
        Written::Implies(left, right) => prop(cx, left)?.implies(prop(cx, right)?),
        Written::Iff(left, right) => prop(cx, left)?.iff(prop(cx, right)?),
        Written::Equal(left, right) => value(cx, left)?.equals(value(cx, right)?),
        Written::SameIndex(left, right) => cx.site().index(*left).equals(cx.site().index(*right)),
        Written::Flows(from, to) => label(cx, from)?.flows_to(label(cx, to)?),
        Written::Let(var, definition, body) => cx.scoped(|cx| {
            let definition = value(cx, definition)?;
            define(cx, *var, definition, Type::ghost());
            prop(cx, body)
        })?,
        Written::Forall(sort, var, body) => cx.scoped(|cx| {
            let variable = bind_ghost(cx, *var, *sort);
            prop(cx, body).map(|body| body.for_all(&[variable]))
        })?,
        Written::Exists(sort, var, body) => cx.scoped(|cx| {
            let variable = bind_ghost(cx, *var, *sort);
            prop(cx, body).map(|body| body.for_some(&[variable]))
        })?,
        Written::Aad(of, data) => {
            let key = name(cx, of)?;
            let NameTypeKind::Aead { aad, .. } =
                require_keyword(cx, key, Keyword::Aead, of.span)?.kind()
            else {
                unreachable!("the keyword says which form it has")
            };
            aad.apply(&[], &[value(cx, data)?, key.value()])
        }
        Written::Happened { def, indices, args } => {
            Prop::happened(*def, cx.site().indices(indices.all()), values(cx, args)?)
        }
        Written::InOdh(inputs) => Prop::in_odh(cx.site().module, kdf_inputs(cx, inputs)?),
        Written::Honest(kind, key, ciphertext) => {
            let key = name_of_kind(cx, key, Keyword::Key(*kind))?;
            Prop::new(PropKind::Honest { kind: *kind, key, ciphertext: value(cx, ciphertext)? })
        }
        Written::Predicate { id, indices, args } => {
            let indices = cx.site().indices(indices.iter().copied()).into();
            Prop::new(PropKind::Predicate { id: *id, indices, args: values(cx, args)?.into() })
        }
    };
    cx.bounded(formed)
}
