//! `parse` and `case`: taking apart a typed value, or public bytes that pass a format check.

use owl_diagnostics::{Code, Diagnostic, Fix, Span};
use owl_resolve::ir::{self, Arm, Atomic, Builtin, Expr, LengthConstant, NodeId, Var};

use super::{as_operand, block};
use crate::Match;
use crate::checker::{Checked, Checker, Scopes};
use crate::env::{Scope, Split, Variant};
use crate::rules::{explain, formation, types, values, views};
use crate::site::Operand;
use crate::term::{Func, Label, Params, Sorted, Type, TypeKind, Value, slice_length};
use crate::walk::has_effects;

/// The type of bytes with this label once they pass the format check for `ty`, if it has a fixed
/// format. Such a check never shows a refinement, or that bytes are a name.
fn validated(cx: &mut Checker, label: Label, ty: Type, span: Span) -> Checked<Option<Type>> {
    cx.spend(1)?;
    let ty = cx.scope().head(ty);
    let sized = |length| Some(Type::sized(label, Value::size(length)));
    Ok(match *ty.kind() {
        TypeKind::Data { .. } | TypeKind::If { .. } => None,
        TypeKind::Sized { length, .. } => {
            let is_fixed =
                length.level() == 0 && types::label_of_value(cx, length) == Label::bottom();
            is_fixed.then(|| Type::sized(label, length))
        }
        TypeKind::Exists { body } => cx.scoped(|cx| {
            let index = cx.context.fresh_index();
            validated(cx, label, body.at(&[index]), span)
        })?,
        TypeKind::Bool { .. } => Some(Type::bool(label)),
        TypeKind::Unit | TypeKind::Const { .. } | TypeKind::Ghost => Some(ty),
        TypeKind::Name { name } => match cx.scope().follow(name).as_derived() {
            // Its name type is only a claim; the slice decides its size.
            Some((slice, _)) => sized(slice_length(slice)),
            None => sized(values::type_of_name(cx, name, span)?.name_length()),
        },
        TypeKind::PublicKey { kind, .. } => sized(kind.description().length),
        TypeKind::SharedSecret { .. } => sized(LengthConstant::Group),
        TypeKind::Option { payload } => validated(cx, label, payload, span)?.map(Type::option),
        TypeKind::Named { .. }
            if cx.scope().as_struct(ty).is_some() || cx.scope().variants(ty).is_some() =>
        {
            cx.scoped(|cx| {
                let parts = types::components(cx, ty)
                    .into_iter()
                    .map(|part| validated(cx, label, part, span));
                let formats = parts.collect::<Checked<Option<Vec<_>>>>();
                formats.map(|formats| formats.map(|_| Type::data(label)))
            })?
        }
        TypeKind::Named { .. } | TypeKind::Admit | TypeKind::Refined { .. } => {
            let message =
                format!("bytes cannot be decoded as `{}`, which is abstract", cx.show(ty));
            return Err(cx.error(Code::NoFormat, span, message));
        }
    })
}

/// ```text
/// a : s      Γ, each xi : Ti { ν == fi(a) } ⊢ e : T
/// ─────────────────────────────────────────────────
///      Γ ⊢ parse a as s(x1, …, xn) in e : T
///
/// public a      Γ, each xi : format(Ti) ⊢ e : T      Γ ⊢ e' : T
/// ─────────────────────────────────────────────────────────────
///      Γ ⊢ parse a as s(x1, …, xn) in e otherwise e' : T
/// ```
///
/// The first rule also gives `a == x1 ++ … ++ xn`, where [`types::joined_fields`] allows it.
///
/// The second rule assumes that the compiled code checks the format. It also takes a secret `a`, if
/// nothing can be seen of which arm runs.
pub fn parse<'p>(
    cx: &mut Checker<'p>,
    subject: &'p Atomic,
    written: &'p ir::Type,
    fields: &[Var],
    body: &'p Expr,
    otherwise: Option<&'p Expr>,
    expected: Type,
) -> Checked<()> {
    let node = cx.site().node;
    // Which arm runs tells of the subject's length and constants, unless nothing can be seen to
    // differ.
    let is_silent = |cx: &Checker| {
        cx.scope().head(expected).is_unit()
            && !has_effects(body)
            && !otherwise.is_some_and(has_effects)
    };
    // The type of each field, and then that of a ghost, which says what is known of the whole.
    let mut field_types: Vec<Type> = cx.with_retry(|cx| {
        let (operand, target) = (formation::operand(cx, subject)?, formation::ty(cx, written)?);
        let Some((id, indices)) = target.as_named() else { unreachable!("`parse` names a struct") };
        let indices = &match indices {
            [] => values::indices_of_subject(cx, id, operand),
            written => written.to_vec(),
        };
        let target = Type::named(id, indices);
        // The fields of the value in memory, which are not always a function of its bytes.
        let is_split = cx.scope().split(id).expect("`parse` names a struct") != Split::Unknown;
        let whole = if is_split { operand.value } else { cx.context.fresh_value(Type::ghost()) };
        let declared = cx.scope().fields_of(id, indices, whole);
        let parts = Vec::from_iter(declared.iter().map(|&(field, _)| field));
        let of_whole = types::joined_fields(cx, target, &parts)
            .map_or(Type::ghost(), |bytes| Type::ghost().such_that(|_| whole.equals(bytes)));
        types::for_each_leaf(cx, operand.ty, &mut |cx, ty| {
            let leaf = Operand { ty, ..operand };
            if values::has_type(cx, leaf, target) {
                let fields = declared.iter().map(|&(field, ty)| ty.equal_to(field));
                return Ok(fields.chain([of_whole]).collect());
            }
            if otherwise.is_none() {
                let message = format!(
                    "this may not have the type `{}`, so `parse` needs an `otherwise`",
                    cx.show(target)
                );
                let error = cx.error(Code::MissingBranch, leaf.span, message);
                return Err(Box::new(
                    error.with_note(format!("its type is `{}`", cx.show_type(ty))),
                ));
            }
            let is_public = cx.site().is_trusting || types::is_public(cx, ty);
            if !is_public && !is_silent(cx) {
                return Err(explain::leak(cx, leaf, "what `parse` decodes"));
            }
            views::record_match(cx, node, if is_public { Match::Checked } else { Match::Silent });
            let label = types::covering_label(cx, ty);
            let mut fields = decoded_fields(cx, label, &declared, written.span)?;
            fields.push(Type::ghost());
            Ok(fields)
        })
    })?;
    cx.scoped(|cx| {
        if let Some(of_whole) = field_types.pop() {
            types::assume_type(cx, Value::unit(), of_whole);
        }
        for (&var, ty) in fields.iter().zip(field_types) {
            let ty = types::normalise(cx, ty);
            formation::bind(cx, var, ty);
        }
        block(cx, body, Some(expected))
    })?;
    otherwise.map_or(Ok(()), |otherwise| block(cx, otherwise, Some(expected)).map(drop))
}

/// Only the last field may lack a format; otherwise nothing is known of any.
fn decoded_fields(
    cx: &mut Checker,
    label: Label,
    fields: &[(Value, Type)],
    span: Span,
) -> Checked<Vec<Type>> {
    let formats = fields
        .iter()
        .map(|&(_, ty)| validated(cx, label, ty, span))
        .collect::<Checked<Vec<_>>>()?;
    if formats.iter().rev().skip(1).any(Option::is_none) {
        let message = "a field before the last has no fixed length, so nothing is known of the \
                       decoded fields";
        cx.findings().report(Diagnostic::warning(Code::NoFormat, span, message));
        return Ok(vec![Type::data(label); fields.len()]);
    }
    Ok(formats.into_iter().map(|format| format.unwrap_or_else(|| Type::data(label))).collect())
}

/// ```text
/// a : e      for each variant C(S) of e:  Γ, C?(a) == true, x : S ⊢ arm : T
/// ─────────────────────────────────────────────────────────────────────────
///                   Γ ⊢ case a { | C x => arm … } : T
/// ```
///
/// Tags are public. Public bytes may be decoded as `e` too: each `x` then has only its format, and
/// `otherwise` takes the bytes that fail the check. Without an annotation, the arms are checked for
/// each leaf of the subject's type, as after `openTyOf`.
pub fn case<'p>(
    cx: &mut Checker<'p>,
    subject: &'p Expr,
    annotation: Option<&'p (ir::Type, Expr)>,
    arms: &'p [Arm],
    expected: Type,
    span: Span,
) -> Checked<()> {
    let node = cx.site().node;
    let operand = as_operand(cx, subject)?;
    if annotation.is_some() || !cx.scope().head(operand.ty).is_conditional() {
        return match_arms(cx, node, operand, annotation, arms, expected, span);
    }
    let (statement, read) = (cx.site().statement, cx.origins().read.clone());
    types::for_each_leaf(cx, operand.ty, &mut |cx, leaf| {
        cx.site_mut().statement = statement;
        cx.origins_mut().read.clone_from(&read);
        let ty = types::normalise(cx, leaf);
        match_arms(cx, node, Operand { ty, ..operand }, None, arms, expected, span)
    })
}

fn match_arms<'p>(
    cx: &mut Checker<'p>,
    node: NodeId,
    operand: Operand,
    annotation: Option<&'p (ir::Type, Expr)>,
    arms: &'p [Arm],
    expected: Type,
    span: Span,
) -> Checked<()> {
    let (target, at) = match annotation {
        Some((ty, _)) => (cx.with_retry(|cx| formation::ty(cx, ty))?, ty.span),
        None => (operand.ty, operand.span),
    };
    let target = cx.scope().head(target);
    let Some(variants) = cx.scope().variants(target) else {
        let message =
            format!("`case` needs an enum or an option, but this is `{}`", cx.show_type(target));
        let mut error = cx.error(Code::NotAnEnum, at, message);
        error.help = Some("to decode bytes, write `case x as T { … otherwise => … }`".to_owned());
        return Err(error);
    };
    require_all_arms(cx, &variants, arms, expected, span)?;
    let payloads = cx.with_retry(|cx| {
        types::for_each_leaf(cx, operand.ty, &mut |cx, ty| {
            payload_types(cx, node, Operand { ty, ..operand }, target, &variants)
        })
    })?;
    let read = cx.origins().read.clone();
    for arm in arms {
        let position =
            variants.iter().position(|variant| variant.name == arm.variant).expect("checked above");
        let test = match target.declaration() {
            Some(id) => Func::IsVariant(id, position),
            None => Func::Builtin(if position == 0 { Builtin::IsNone } else { Builtin::IsSome }),
        };
        cx.origins_mut().read.clone_from(&read);
        cx.scoped(|cx| {
            cx.context.assume(Value::apply(test, Params::none(), &[operand.value]).is_true());
            if let Some(var) = arm.var {
                let ty = types::normalise(cx, payloads[position]);
                formation::bind(cx, var, ty);
            }
            block(cx, &arm.body, Some(expected))
        })?;
    }
    annotation.map_or(Ok(()), |(_, otherwise)| block(cx, otherwise, Some(expected)).map(drop))
}

/// For each variant of `target`, the type of its payload in one leaf of the subject's type.
fn payload_types(
    cx: &mut Checker,
    node: NodeId,
    leaf: Operand,
    target: Type,
    variants: &[Variant],
) -> Checked<Vec<Type>> {
    let head = leaf.ty.unrefined();
    if let Some(own) = cx.scope().variants(head) {
        // Each is an enum, or else an option.
        if head.declaration() != target.declaration() {
            let message = format!("this is `{}`, not `{}`", cx.show_type(head), cx.show(target));
            return Err(cx.error(Code::TypeMismatch, leaf.span, message));
        }
        if cx.options().record_secrecy
            && head.as_option().is_some()
            && !values::is_subtype(cx, head, target)
        {
            views::record_match(cx, node, Match::Misannotated);
        }
        return Ok(own.iter().map(|variant| variant.payload.unwrap_or_else(Type::unit)).collect());
    }
    explain::require_public(cx, leaf, "what `case` decodes")?;
    views::record_match(cx, node, Match::Checked);
    let decode = |variant: &Variant| {
        let format =
            validated(cx, Label::adv(), variant.payload.unwrap_or_else(Type::unit), leaf.span)?;
        Ok(format.unwrap_or_else(Type::public_data))
    };
    variants.iter().map(decode).collect()
}

fn require_all_arms(
    cx: &Checker,
    variants: &[Variant],
    arms: &[Arm],
    expected: Type,
    span: Span,
) -> Checked<()> {
    for (position, arm) in arms.iter().enumerate() {
        let problem = match variants.iter().find(|variant| variant.name == arm.variant) {
            None => {
                let names: Vec<_> = variants.iter().map(|variant| variant.name.as_str()).collect();
                format!("is not one of the variants `{}`", names.join("`, `"))
            }
            Some(_) if arms[..position].iter().any(|earlier| earlier.variant == arm.variant) => {
                "has two arms".to_owned()
            }
            Some(Variant { payload: Some(_), .. }) if arm.var.is_none() => {
                "needs a variable for its payload".to_owned()
            }
            Some(Variant { payload: None, .. }) if arm.var.is_some() => {
                "has no payload to bind".to_owned()
            }
            Some(_) => continue,
        };
        return Err(cx.error(Code::WrongArm, arm.span, format!("`{}` {problem}", arm.variant)));
    }
    let missing =
        Vec::from_iter(variants.iter().filter(|it| arms.iter().all(|arm| arm.variant != it.name)));
    if missing.is_empty() {
        return Ok(());
    }
    let names =
        Vec::from_iter(missing.iter().map(|variant| format!("`{}`", variant.name))).join(", ");
    let mut error =
        cx.error(Code::MissingBranch, span, format!("this `case` has no arm for {names}"));
    if let (Some(first), Some(value)) = (arms.first(), blank_value(cx.scope(), expected)) {
        let arm =
            |it: &&Variant| format!("{}{} => {value} | ", it.name, it.payload.map_or("", |_| " _"));
        error.fix = Some(Fix {
            title: format!(
                "Add {} for {names}",
                if missing.len() == 1 { "an arm" } else { "arms" }
            ),
            span: Span { end: first.span.start, ..first.span },
            text: missing.iter().map(arm).collect(),
        });
    } else {
        error.help =
            Some(format!("each variant needs an arm, of the type `{}`", cx.show_type(expected)));
    }
    Err(error)
}

/// The text of a value that says nothing, if one has this type in every case.
fn blank_value(scope: Scope, ty: Type) -> Option<&'static str> {
    match *scope.expand(ty).kind() {
        TypeKind::Unit | TypeKind::Ghost => Some("()"),
        TypeKind::Option { .. } => Some("None()"),
        TypeKind::Bool { .. } => Some("false"),
        TypeKind::Data { .. } => Some("0x"),
        TypeKind::If { then, otherwise, .. } => {
            blank_value(scope, then).filter(|&value| Some(value) == blank_value(scope, otherwise))
        }
        _ => None,
    }
}
