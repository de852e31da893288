//! A written goal as terms.

use owl_diagnostics::Code;
use owl_resolve::ir::{self, Completion, Goal, MemberId, Sort, Var};

use super::secrecy;
use crate::checker::{Checked, Elaborator, Judge, Scopes};
use crate::env::{Entry, Variant};
use crate::rules::{formation, types};
use crate::site::Operand;
use crate::term::{Index, Name, Prop, PropKind, Sorted, Type, TypeKind, Value, ValueKind};

/// A goal whose variables are in the context, without the facts of their types.
pub struct Statement {
    pub indices: Vec<Index>,
    pub when: Option<Return>,
    pub claim: Claim,
    pub unless: Prop,
}

/// One return of a def.
pub struct Return {
    pub def: MemberId,
    pub indices: Vec<Index>,
    pub args: Vec<Value>,
    pub variant: Option<Variant>,
    /// The def's value or, with `variant`, its payload.
    pub result: Value,
    /// All that the def's signature says of the arguments and of the result.
    pub promise: Prop,
}

impl Return {
    /// The run that has returned.
    pub fn event(&self) -> Prop {
        Prop::happened(self.def, self.indices.clone(), self.args.clone())
    }
}

/// What a goal claims.
#[derive(Clone, Copy)]
pub enum Claim {
    SecretName(Name),
    SecretValue(Operand),
    Holds(Prop),
    Once(Prop),
}

impl Claim {
    /// A proposition that implies it, but for the counting that `once` adds.
    pub fn as_prop(self, cx: &mut Judge) -> Prop {
        match self {
            Self::SecretName(name) => secrecy::is_kept(cx, name),
            Self::SecretValue(operand) => secrecy::is_kept_name(cx, operand),
            Self::Holds(prop) | Self::Once(prop) => prop,
        }
    }
}

/// A goal is well formed if its parts are, and its def can return the variant that it names.
/// Writing one claims nothing.
pub fn statement<'p>(cx: &mut Elaborator<'p>, goal: &'p Goal) -> Checked<Statement> {
    let indices = formation::bind_indices(cx, &goal.indices);
    let when = goal.when.as_ref().map(|written| completion(cx, written)).transpose()?;
    let claim = match &goal.claim {
        ir::Claim::SecretName(name) => Claim::SecretName(formation::name(cx, name)?),
        ir::Claim::SecretValue(value) => Claim::SecretValue(formation::operand_in_spec(cx, value)?),
        ir::Claim::Holds(prop) => Claim::Holds(formation::prop(cx, prop)?),
        ir::Claim::Once(prop) => Claim::Once(formation::prop(cx, prop)?),
    };
    let unless = formation::prop(cx, &goal.unless)?;
    Ok(Statement { indices, when, claim, unless })
}

/// An equivalent proposition, without predicates, in which each `exists` over an index covers only
/// the parts that mention it. The solver finds no witness for `exists i. corr(k) \/ corr(n<i>)` from
/// `corr(k)` alone.
pub fn narrowed(cx: &mut Judge, prop: Prop) -> Prop {
    fn narrow(cx: &mut Judge, prop: Prop) -> Prop {
        match *prop.kind() {
            _ if cx.spend(1).is_err() => prop,
            PropKind::And { left, right } => narrow(cx, left).and(narrow(cx, right)),
            PropKind::Or { left, right } => narrow(cx, left).or(narrow(cx, right)),
            PropKind::Exists { sort: Sort::Index, body } => cx.scoped(|cx| {
                let index = cx.context.fresh_index();
                for_some(index, narrow(cx, body.at(&[index])))
            }),
            _ => prop,
        }
    }
    fn for_some(index: Index, prop: Prop) -> Prop {
        match *prop.kind() {
            _ if !prop.mentions(index) => prop,
            PropKind::Or { left, right } => for_some(index, left).or(for_some(index, right)),
            PropKind::And { left, right } if !(left.mentions(index) && right.mentions(index)) => {
                for_some(index, left).and(for_some(index, right))
            }
            _ => prop.for_some(&[index]),
        }
    }
    let unfolded = types::unfolded(cx.scope(), prop);
    narrow(cx, unfolded)
}

fn bind_without_facts(cx: &mut Elaborator, var: Var, ty: Type) -> Value {
    let name = &cx.site().var(var).name;
    let value = cx.context.add_value(name, ty);
    formation::define(cx, var, value, ty);
    value
}

fn completion(cx: &mut Elaborator, written: &Completion) -> Checked<Return> {
    let Entry::Def(signature) = cx.scope().get(written.def).clone() else {
        unreachable!("a goal's def has a signature")
    };
    let indices = formation::indices(cx, &written.indices, written.span)?;
    let (mut args, mut facts) = (Vec::new(), Vec::new());
    for (&var, (_, ty)) in written.params.iter().zip(&signature.params) {
        let ty = ty.apply(&indices, &args);
        let arg = bind_without_facts(cx, var, ty);
        facts.push(types::facts(cx, ty, arg));
        args.push(arg);
    }
    facts.push(types::stable_part(cx.scope(), signature.requires.apply(&indices, &args)));
    let whole_type = signature.result.apply(&indices, &args);
    let (variant, ty) = match &written.variant {
        Some(word) => {
            let (variant, ty) = variant_of(cx, written, whole_type, word)?;
            (Some(variant), ty)
        }
        None => (None, whole_type),
    };
    let result = bind_without_facts(cx, written.result, ty);
    facts.push(types::facts(cx, ty, result));
    if let Some(Variant { tag, .. }) = variant {
        let whole = cx.context.fresh_value(whole_type);
        facts.push(types::facts(cx, whole_type, whole));
        facts.push(Prop::new(PropKind::HasTag { tag, value: whole }));
        facts.push(result.equals(Value::new(ValueKind::Payload { of: whole })));
    }
    let promise = cx.bounded(Prop::all(facts))?;
    Ok(Return { def: written.def, indices, args, variant, result, promise })
}

/// The variant of this spelling in a result type, and the type of its payload in every case.
fn variant_of(
    cx: &mut Judge,
    written: &Completion,
    ty: Type,
    word: &str,
) -> Checked<(Variant, Type)> {
    let mut found = Vec::new();
    let payload = payload_type(cx, ty, word, &mut found);
    let shown = format!("`{}` returns `{}`", cx.path(written.def), cx.show(ty));
    let problem = match &found[..] {
        [] => format!("{shown}, which has no variant `{word}`"),
        [(first, _), rest @ ..] if rest.iter().any(|(other, _)| other != first) => {
            format!("{shown}, in which `{word}` belongs to several enums")
        }
        [(_, Variant { payload: None, .. }), ..]
            if !matches!(&*cx.site().var(written.result).name, "" | "_") =>
        {
            format!("`{word}` has no payload to bind")
        }
        [(_, variant), ..] => return Ok((variant.clone(), payload)),
    };
    Err(cx.error(Code::WrongArm, written.span, problem))
}

/// Where the result is only bytes, its payload is as secret as they are. `found` collects the
/// variant from each arm that has it, with its enum.
fn payload_type(
    cx: &mut Judge,
    ty: Type,
    word: &str,
    found: &mut Vec<(Option<MemberId>, Variant)>,
) -> Type {
    let head = cx.scope().head(ty);
    match *head.kind() {
        _ if cx.spend(1).is_err() => return Type::ghost(),
        TypeKind::If { condition, then, otherwise } => {
            let [then, otherwise] = [then, otherwise].map(|arm| payload_type(cx, arm, word, found));
            return Type::conditional(condition, then, otherwise);
        }
        TypeKind::Exists { body } => {
            return cx.scoped(|cx| {
                let index = cx.context.fresh_index();
                Type::exists(payload_type(cx, body.at(&[index]), word, found).bind(&[index], &[]))
            });
        }
        _ => {}
    }
    let variants = cx.scope().variants(head).unwrap_or_default();
    let Some(variant) = variants.into_iter().find(|variant| variant.name == word) else {
        return Type::data(types::covering_label(cx, head));
    };
    found.push((head.declaration(), variant.clone()));
    variant.payload.unwrap_or_else(Type::unit)
}

/// Propositions whose disjunction is this one.
pub fn disjuncts(prop: Prop) -> Vec<Prop> {
    prop.negated().conjuncts().into_iter().map(Prop::negated).collect()
}
