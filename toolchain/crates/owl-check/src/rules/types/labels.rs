//! What a value and its length may reveal. Nothing here consults the solver or the path.

use owl_resolve::ir::{Builtin, MemberId};
use rustc_hash::FxHashMap;

use crate::checker::{Judge, Labels, Scopes};
use crate::env::{Scope, Split};
use crate::site::Operand;
use crate::term::{
    Func, Index, Keyword, Label, Name, NameType, Prop, Type, TypeKind, Value, ValueKind,
};

/// `[T]`: whoever has this label can compute, or simulate, every value of the type.
pub fn covering_label(cx: &mut Judge, ty: Type) -> Label {
    labels_of(cx, ty, false).content
}

/// `len[T]`: the same for the lengths of its values.
pub fn length_label(cx: &mut Judge, ty: Type) -> Label {
    labels_of(cx, ty, false).length
}

/// The join of the operands' covering labels.
pub fn joined_label(cx: &mut Judge, operands: &[Operand]) -> Label {
    Label::join(operands.iter().map(|operand| covering_label(cx, operand.ty)))
}

/// The covering label of the parts that exist at run time.
fn real_covering_label(cx: &mut Judge, ty: Type) -> Label {
    Label::join(covering_label(cx, ty).atoms().into_iter().filter(|atom| !atom.has_ghost()))
}

/// Whether some part of its values exists only in the proof.
pub fn has_ghost_label(cx: &mut Judge, ty: Type) -> bool {
    covering_label(cx, ty).has_ghost()
}

/// A name has its own label, and a fixed length. Public keys, tags and the index of an `exists` are
/// public. A compound type joins the labels of its parts.
fn labels_of(cx: &mut Judge, ty: Type, in_struct: bool) -> Labels {
    let (bottom, adv, ghost) = (Label::bottom(), Label::adv(), Label::ghost());
    let labels = |content, length| Labels { content, length };
    if cx.spend(1).is_err() {
        return labels(ghost, ghost);
    }
    let ty = cx.scope().expand(ty);
    // The compiler erases such a value, so running code cannot know even its length.
    if let Some(content) = ty.content_label().filter(|content| content.has_ghost()) {
        return labels(content, ghost);
    }
    match *ty.kind() {
        TypeKind::Data { content, length } => labels(content, length),
        TypeKind::Sized { content, length } => {
            let length = label_of_value(cx, length);
            labels(content.joined(length), length)
        }
        TypeKind::Bool { label } => labels(label, bottom),
        TypeKind::Unit | TypeKind::Const { .. } | TypeKind::Admit => labels(bottom, bottom),
        TypeKind::Name { name } => labels(name.label(), bottom),
        TypeKind::SharedSecret { first, second } => {
            labels(first.label().joined(second.label()), bottom)
        }
        TypeKind::PublicKey { .. } => labels(adv, bottom),
        TypeKind::Ghost => labels(ghost, if in_struct { bottom } else { ghost }),
        TypeKind::Refined { base, .. } => labels_of(cx, base, in_struct),
        TypeKind::If { then, otherwise, .. } => join_labels(cx, [then, otherwise], in_struct),
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            let Labels { content, length } = labels_of(cx, body.at(&[index]), in_struct);
            labels(adv.joined(content.over_all(index)), length.over_all(index))
        }),
        TypeKind::Option { payload } => tagged_labels(cx, [payload]),
        TypeKind::Named { id, ref indices } => match cx.scope().variants(ty) {
            Some(variants) => {
                tagged_labels(cx, variants.iter().filter_map(|variant| variant.payload))
            }
            None if cx.scope().declared_struct(id).is_some() => struct_labels(cx, ty, id, indices),
            None => labels(Label::of_type(id).joined(adv), adv),
        },
    }
}

fn join_labels(cx: &mut Judge, types: impl IntoIterator<Item = Type>, in_struct: bool) -> Labels {
    let all: Vec<_> = types.into_iter().map(|ty| labels_of(cx, ty, in_struct)).collect();
    Labels {
        content: Label::join(all.iter().map(|it| it.content)),
        length: Label::join(all.iter().map(|it| it.length)),
    }
}

fn tagged_labels(cx: &mut Judge, payloads: impl IntoIterator<Item = Type>) -> Labels {
    let Labels { content, length } = join_labels(cx, payloads, false);
    Labels { content, length: Label::adv().joined(length) }
}

fn struct_labels(cx: &mut Judge, ty: Type, id: MemberId, indices: &[Index]) -> Labels {
    if let Some(&labels) = cx.struct_labels.get(&ty) {
        return labels;
    }
    let labels = cx.scoped(|cx| {
        let fields = arbitrary_fields(cx, id, indices);
        let Labels { content, length } = join_labels(cx, fields.iter().map(|&(_, ty)| ty), true);
        let close = |label: Label| {
            fields.iter().rev().fold(label, |label, &(field, _)| label.over_all(field))
        };
        let hidden = (cx.scope().split(id) == Some(Split::Hidden)).then(Label::ghost);
        Labels {
            content: Label::join(hidden.into_iter().chain([close(content)])),
            length: close(length),
        }
    });
    cx.struct_labels.insert(ty, labels);
    labels
}

/// A new variable for each field of a struct, with its type. Empty for any other member.
fn arbitrary_fields(cx: &mut Judge, id: MemberId, indices: &[Index]) -> Vec<(Value, Type)> {
    let declared =
        cx.scope().declared_struct(id).map_or_else(Vec::new, |declared| declared.fields.clone());
    let (mut values, mut types) = (Vec::new(), Vec::new());
    for field in declared {
        let ty = field.apply(indices, &values);
        values.push(cx.context.fresh_value(ty));
        types.push(ty);
    }
    values.into_iter().zip(types).collect()
}

/// The types that a value of this type is directly made of. May add variables to the context.
pub fn components(cx: &mut Judge, ty: Type) -> Vec<Type> {
    match *ty.kind() {
        TypeKind::Refined { base, .. } => vec![base],
        TypeKind::If { then, otherwise, .. } => vec![then, otherwise],
        TypeKind::Exists { body } => vec![body.at(&[cx.context.fresh_index()])],
        TypeKind::Option { payload } => vec![payload],
        TypeKind::Named { id, ref indices } => match cx.scope().variants(ty) {
            Some(variants) => variants.iter().filter_map(|variant| variant.payload).collect(),
            None => arbitrary_fields(cx, id, indices).into_iter().map(|(_, ty)| ty).collect(),
        },
        TypeKind::Unit
        | TypeKind::Ghost
        | TypeKind::Admit
        | TypeKind::Bool { .. }
        | TypeKind::Data { .. }
        | TypeKind::Sized { .. }
        | TypeKind::Const { .. }
        | TypeKind::Name { .. }
        | TypeKind::PublicKey { .. }
        | TypeKind::SharedSecret { .. } => Vec::new(),
    }
}

/// The covering label of a value that occurs in a type.
pub fn label_of_value(cx: &mut Judge, value: Value) -> Label {
    let ty = rough_type(cx, value, &mut FxHashMap::default());
    covering_label(cx, ty)
}

/// A type of the value that is found without the solver, and holds on every path.
fn rough_type(cx: &mut Judge, value: Value, known: &mut FxHashMap<Value, Type>) -> Type {
    let (func, params, args) = match *value.kind() {
        ValueKind::Free { level } => {
            return cx.context.slot(level as usize).map_or_else(Type::ghost, |slot| slot.ty);
        }
        ValueKind::Get { name } => return Type::name(name),
        ValueKind::GetPublicKey { kind, name } => return Type::public_key(kind, name),
        ValueKind::Gkdf { .. } | ValueKind::Payload { .. } => return Type::ghost(),
        ValueKind::Apply { func, ref params, ref args } => (func, params, args),
        ValueKind::Bound { .. }
        | ValueKind::Unit
        | ValueKind::Bool { .. }
        | ValueKind::Int { .. }
        | ValueKind::Bytes { .. }
        | ValueKind::Length { .. } => return Type::data(Label::bottom()),
    };
    if let Some(&ty) = known.get(&value) {
        return ty;
    }
    let types: Vec<_> = args.iter().map(|&arg| rough_type(cx, arg, known)).collect();
    let Labels { content, length } =
        join_labels(cx, types.iter().copied(), matches!(func, Func::Construct(_)));
    let ty = match func {
        Func::Builtin(Builtin::Length) => Type::data(length),
        Func::Builtin(Builtin::KdfDepth) => Type::ghost(),
        Func::Builtin(builtin) => types
            .first()
            .and_then(|&key| public_key_type(cx.scope(), builtin, key))
            .unwrap_or(Type::data(content)),
        Func::Construct(_) | Func::Variant(..) | Func::Some => {
            Type::data_with_length(content, length)
        }
        Func::Project(id, field)
            if cx.scope().head(types[0]) == Type::named(id, params.indices()) =>
        {
            cx.scope().fields_of(id, params.indices(), args[0])[field].1
        }
        Func::Project(..) | Func::None | Func::Uninterpreted(_) | Func::IsVariant(..) => {
            Type::data(content)
        }
    };
    known.insert(value, ty);
    ty
}

/// The type of `function(a)` for `a : key`, if that takes the public half of a key pair.
///
/// ```text
/// a : Name(n)      n is a key pair, whose public half f computes
/// ──────────────────────────────────────────────────────────────
///                        f(a) : pk(n)
/// ```
///
/// Each primitive's assumption gives the adversary the public key.
pub fn public_key_type(scope: Scope, function: Builtin, key: Type) -> Option<Type> {
    let name = scope.head(key).as_name()?;
    let kind = scope.name_type(name)?.keyword().description().public_key?;
    let (ty, half) = (Type::public_key(kind, name), kind.description());
    (function == Builtin::PublicKey(kind))
        .then(|| if half.states_length { ty.of_length(Value::size(half.length)) } else { ty })
}

/// Whether a value of this type is a ghost, or plain data with the label `ghost`, in every case.
pub fn is_erased(scope: Scope, ty: Type) -> bool {
    let head = scope.head(ty);
    match *head.kind() {
        TypeKind::If { then, otherwise, .. } => {
            is_erased(scope, then) && is_erased(scope, otherwise)
        }
        TypeKind::Data { content: label, .. } | TypeKind::Bool { label } => label.has_ghost(),
        _ => head.is_ghost(),
    }
}

/// `[T] <= [n]` for a key `n` that protects `T`: whoever has a key has what it protects.
pub fn payload_flows(cx: &mut Judge, key: Name, ty: NameType) -> Prop {
    let Some(payload) = ty.payload() else { return Prop::truth(true) };
    let all = real_covering_label(cx, payload).flows_to(key.label());
    let has_secrets =
        matches!(ty.keyword(), Keyword::Key(kind) if kind.description().secrets.is_some());
    let Some(secret) = payload.as_exists().filter(|_| has_secrets) else { return all };
    // This follows from `all`. It gives the solver one of the key's secrets to reason about, so
    // that what they protect is seen to fall with the key.
    cx.scoped(|cx| {
        let index = cx.context.fresh_index();
        let one = covering_label(cx, secret.at(&[index])).flows_to(key.label());
        all.and(one.for_some(&[index]))
    })
}
