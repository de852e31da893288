//! Whether a struct's bytes determine its fields.
//!
//! In the logic a field is a function of the struct, and `eq` compares bytes. Both are right only
//! if no two values of the struct, at any indices, have one encoding. This file finds the size of
//! each field's type, and [`Layout`] then says whether that holds. [`Split`] says what is done
//! otherwise.

use owl_layout::{Content, Layout, Measure, Size};
use owl_resolve::ir::{Builtin, LengthConstant, MemberId};

use super::labels::{components, has_ghost_label};
use crate::checker::{Judge, Scopes};
use crate::env::{Encoding, Entry, Scope, Split};
use crate::term::{
    Bind, Func, Name, Prop, Sorted, Type, TypeKind, Value, ValueKind, Variable, slice_length,
};

/// `fields` are variables of the context, each with its type.
pub fn struct_layout(cx: &mut Judge, id: MemberId, fields: &[(Value, Type)]) -> Encoding {
    let (mut sizes, mut known) = (Vec::new(), Vec::new());
    for &(field, ty) in fields {
        sizes.push(Content::Stored(size(cx, ty, &known)));
        known.extend((!has_ghost_label(cx, ty)).then_some(Variable::from(field)));
    }
    let layout = Layout::Struct(sizes);
    let is_ambiguous = layout.ambiguous_fields(|size| *size).is_some();
    let split = if known.len() < fields.len() || (is_ambiguous && cx.scope().is_projected(id)) {
        Split::Hidden
    } else if is_ambiguous {
        Split::Unknown
    } else {
        Split::Determined
    };
    Encoding { size: layout.measure(|size| *size), is_ambiguous, split }
}

/// The bytes of the struct `ty` with these fields, if the logic may know them: `f1 ++ … ++ fn`.
///
/// That is how a struct is encoded. The logic also has each field as a function of the struct, so
/// the two agree only if no two lists of well-typed fields have one concatenation. [`Split`] says
/// so of the values that can be encoded. A conditional field has others too, since its `Data` arm
/// may have any length until it is sent. So each field must be a plain string, or a struct of such.
pub fn joined_fields(cx: &mut Judge, ty: Type, fields: &[Value]) -> Option<Value> {
    let join = |left, right| Value::builtin(Builtin::Concat, &[left, right]);
    fields.iter().copied().reduce(join).filter(|_| cx.scoped(|cx| is_plain_string(cx, ty)))
}

fn is_plain_string(cx: &mut Judge, ty: Type) -> bool {
    use TypeKind::*;
    let ty = cx.scope().head(ty);
    let has_parts = match *ty.kind() {
        Data { .. } | Sized { .. } | Const { .. } => return true,
        Name { .. } | PublicKey { .. } | SharedSecret { .. } => return true,
        Named { id, .. } => cx.scope().split(id) == Some(Split::Determined),
        Exists { .. } => true,
        Unit | Ghost | Admit | Bool { .. } | Option { .. } | If { .. } | Refined { .. } => false,
    };
    has_parts
        && cx.spend(1).is_ok()
        && components(cx, ty).into_iter().all(|part| is_plain_string(cx, part))
}

/// Of an enum with these payloads.
pub fn tagged_size(cx: &mut Judge, payloads: &[Option<Type>], known: &[Variable]) -> Size {
    let payloads = payloads.iter().map(|payload| payload.map_or(Content::Erased, Content::Stored));
    Layout::Enum(payloads.collect()).measure(|ty| size(cx, *ty, known))
}

/// `known` are the earlier fields whose bytes the reader has.
fn size(cx: &mut Judge, ty: Type, known: &[Variable]) -> Size {
    if cx.spend(1).is_err() {
        return Size::Open;
    }
    let ty = cx.scope().expand(ty);
    match *ty.kind() {
        TypeKind::Refined { base, fact } => match size(cx, base, known) {
            size if size.is_fixed() => size,
            size => refined_length(cx, fact, known).unwrap_or(size),
        },
        TypeKind::Sized { length, .. } => size_of_length(cx.scope(), length, known),
        TypeKind::Unit | TypeKind::Ghost => Size::Bytes(0),
        TypeKind::Bool { .. } => Layout::Bool.measure(|size| *size),
        TypeKind::Const { bytes } => literal_size(bytes).map_or(Size::Fixed, Size::Bytes),
        TypeKind::Name { name } => name_size(cx.scope(), name).map_or(Size::Fixed, Size::Bytes),
        TypeKind::PublicKey { kind, .. } => constant_size(cx.scope(), kind.description().length),
        TypeKind::SharedSecret { .. } => constant_size(cx.scope(), LengthConstant::Group),
        TypeKind::Option { payload } => Layout::option(payload).measure(|ty| size(cx, *ty, known)),
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            size(cx, body.at(&[index]), known)
        }),
        TypeKind::If { .. } => conditional_size(cx, ty, known),
        TypeKind::Named { id, .. } => match cx.scope().get(id) {
            Entry::Struct(declared) => declared.layout.size,
            Entry::Enum(declared) => declared.size,
            _ => Size::Open,
        },
        TypeKind::Data { .. } | TypeKind::Admit => Size::Open,
    }
}

fn conditional_size(cx: &mut Judge, ty: Type, known: &[Variable]) -> Size {
    let (mut arms, mut is_decided, mut waiting) = (Vec::new(), true, vec![ty]);
    let (mut sizes, mut hides_length) = (Vec::new(), false);
    while let Some(ty) = waiting.pop().filter(|_| cx.spend(1).is_ok()) {
        let head = cx.scope().head(ty);
        if let TypeKind::If { condition, then, otherwise } = *head.kind() {
            is_decided &= depends_only_on(condition, known);
            waiting.extend([then, otherwise]);
            continue;
        }
        hides_length |=
            matches!(head.kind(), TypeKind::Data { length, .. } if !length.is_plainly_public());
        // The compiler reads no refinement.
        arms.push((head, size(cx, head, known)));
        sizes.push(size(cx, ty, known));
    }
    // The compiler gives a `Data` arm of plainly public length the one length of the other arms,
    // and encodes no value that lacks it.
    let is_string = |arm: Type| {
        use TypeKind::{Bool, Exists, Ghost, Named, Unit};
        !matches!(
            arm.kind(),
            Unit | Ghost | Bool { .. } | TypeKind::Option { .. } | Named { .. } | Exists { .. }
        )
    };
    arms.retain(|(arm, _)| !arm.is_data());
    match (Size::of_choice(&sizes), &arms[..]) {
        (size @ Size::Bytes(_), _) => size,
        (_, &[(_, size @ Size::Bytes(_)), ..])
            if !hides_length && arms.iter().all(|&(arm, own)| is_string(arm) && own == size) =>
        {
            size
        }
        (size, _) if is_decided => size,
        _ => Size::Open,
    }
}

/// What a refinement `length(ν) == e` says.
fn refined_length(cx: &mut Judge, fact: Bind<Prop>, known: &[Variable]) -> Option<Size> {
    cx.scoped(|cx| {
        let [value] = cx.context.fresh_ghosts();
        let equations = fact.of(value).conjuncts().into_iter().filter_map(Prop::as_equation);
        let sides = equations.flat_map(|(left, right)| [(left, right), (right, left)]);
        let lengths = sides.filter(|(ours, _)| *ours == value.length());
        lengths
            .map(|(_, length)| size_of_length(cx.scope(), length, known))
            .find(|&size| size != Size::Open)
    })
}

fn size_of_length(scope: Scope, length: Value, known: &[Variable]) -> Size {
    match evaluate(scope, length) {
        Some(bytes) => Size::Bytes(bytes),
        None if depends_only_on(length, &[]) => Size::Fixed,
        None if depends_only_on(length, known) => Size::Delimited,
        None => Size::Open,
    }
}

/// Whether these are the only variables of the context in the term.
fn depends_only_on(term: impl Sorted, known: &[Variable]) -> bool {
    !term.contains(|part| part.as_free().is_some_and(|variable| !known.contains(&variable)))
}

fn constant_size(scope: Scope, length: LengthConstant) -> Size {
    Size::Bytes(scope.suite().size(length))
}

/// The length of a value that is written out as bytes.
pub fn literal_size(value: Value) -> Option<u64> {
    value.as_bytes().map(|bytes| bytes.len() as u64)
}

/// `None` for an abstract name.
pub fn name_size(scope: Scope, name: Name) -> Option<u64> {
    let length = match scope.follow(name).as_derived() {
        Some((slice, _)) => slice_length(slice),
        None => scope.name_type(name)?.name_length(),
    };
    Some(scope.suite().size(length))
}

/// The number that a length stands for in the program's suite, if it is a small sum or product of
/// constants.
pub fn evaluate(scope: Scope, length: Value) -> Option<u64> {
    evaluate_within(scope, length, 8)
}

fn evaluate_within(scope: Scope, length: Value, depth: u32) -> Option<u64> {
    let part = |value| evaluate_within(scope, value, depth.checked_sub(1)?);
    match length.kind() {
        ValueKind::Int { value } => Some(*value),
        ValueKind::Length { constant } => Some(scope.suite().size(*constant)),
        ValueKind::Apply { func: Func::Builtin(builtin), args, .. } => match (builtin, &args[..]) {
            (Builtin::Zero, _) => Some(0),
            (Builtin::Plus, &[left, right]) => part(left)?.checked_add(part(right)?),
            (Builtin::Mult, &[left, right]) => part(left)?.checked_mul(part(right)?),
            _ => None,
        },
        _ => None,
    }
}

/// Proves it for the sizes of the program's suite. Other proofs hold for all sizes.
pub fn proves_for_suite(cx: &mut Judge, prop: Prop) -> bool {
    let suite = cx.scope().suite();
    let size = |length| Value::size(length).equals(Value::int(suite.size(length)));
    cx.proves(Prop::all(LengthConstant::all().map(size)).implies(prop))
}
