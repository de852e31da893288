//! What having a type says about a value. It serves both as a hypothesis and as a goal.

use crate::checker::{Judge, Scopes};
use crate::env::Split;
use crate::term::{Prop, PropKind, Type, TypeKind, Value, ValueKind};

/// ```text
///     a : T
/// ──────────────
/// ⊨ facts(T, a)
/// ```
///
/// Labels say nothing here: they bound what a value reveals, and not which bytes it has.
pub fn facts(cx: &mut Judge, ty: Type, value: Value) -> Prop {
    if cx.spend(1).is_err() {
        // The fault makes the verdict undecided, whatever is proved from here on.
        return Prop::truth(true);
    }
    let ty = cx.scope().expand(ty);
    match *ty.kind() {
        TypeKind::Ghost | TypeKind::Admit | TypeKind::Data { .. } => Prop::truth(true),
        TypeKind::Sized { length, .. } => value.length().equals(length),
        TypeKind::Bool { .. } => value.is_true().or(value.equals(Value::bool(false))),
        TypeKind::Unit => value.equals(Value::unit()),
        TypeKind::Const { bytes } => value.equals(bytes),
        TypeKind::Name { name } => match cx.scope().follow(name).as_derived() {
            Some((slice, inputs)) => value
                .equals(name.value())
                .and(value.equals(Value::gkdf(slice, inputs)))
                .and(Prop::new(PropKind::Drawn { name })),
            None => value.equals(name.value()),
        },
        TypeKind::PublicKey { kind, name } => value.equals(name.public_key(kind)),
        TypeKind::SharedSecret { first, second } => value.equals(first.shared_with(second)),
        TypeKind::Refined { base, fact } => facts(cx, base, value).and(fact.of(value)),
        TypeKind::If { condition, then, otherwise } => {
            condition.selects(facts(cx, then, value), facts(cx, otherwise, value))
        }
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            facts(cx, body.at(&[index]), value).for_some(&[index])
        }),
        TypeKind::Option { .. } | TypeKind::Named { .. } => facts_of_parts(cx, ty, value),
    }
}

/// An enum has one of its tags, and the payload of that tag. A struct is as long as its real
/// fields, and each field has its type, unless the bytes do not determine the fields. Nothing is
/// known of an abstract type.
fn facts_of_parts(cx: &mut Judge, ty: Type, value: Value) -> Prop {
    if let Some(variants) = cx.scope().variants(ty) {
        let payload = Value::new(ValueKind::Payload { of: value });
        return variants.iter().fold(
            Prop::new(PropKind::Tagged { count: variants.len(), value }),
            |all, variant| {
                let facts = facts(cx, variant.payload.unwrap_or_else(Type::unit), payload);
                all.and(Prop::new(PropKind::HasTag { tag: variant.tag, value }).implies(facts))
            },
        );
    }
    let scope = cx.scope();
    let Some(of_struct) =
        scope.as_struct(ty).filter(|it| it.declared.layout.split != Split::Unknown)
    else {
        return Prop::truth(true);
    };
    let fields = scope.fields_of(of_struct.id, of_struct.indices, value);
    let real = fields.iter().filter(|(_, ty)| !scope.head(*ty).is_ghost());
    let length = value.length().equals(Value::sum(real.map(|(field, _)| field.length())));
    fields.iter().fold(length, |all, &(field, ty)| all.and(facts(cx, ty, field)))
}

/// Adds to the context what the value's type says of it.
pub fn assume_type(cx: &mut Judge, value: Value, ty: Type) {
    let facts = facts(cx, ty, value);
    if let Ok(facts) = cx.bounded(facts) {
        cx.context.assume(facts);
    }
}
