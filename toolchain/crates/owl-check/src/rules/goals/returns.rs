//! That a fact holds whenever a def returns.
//!
//! ```text
//!     Γ, what f's signature says of x and y ⊨ Q \/ P            f's body : T { Q \/ P }
//! ────────────────────────────────────────────────      ────────────────────────────────────
//!      when f(x) returns y then Q unless P              when f(x) returns y then Q unless P
//! ```
//!
//! Both rest on the integrity of a well-typed def: it returns a value of its result type. The
//! second checks the body again, against that type with the goal as one more refinement. No caller
//! is told of the refinement, so it need not be stable: every fact from which it follows is.

use super::statement::Statement;
use crate::checker::{Judge, Scopes};
use crate::env::Variant;
use crate::term::*;

/// A fact that each return of a def must meet.
pub struct Demand {
    /// The variant of the returns that are meant; `None` for all returns.
    variant: Option<Variant>,
    /// Bound over the def's indices, its arguments, and its value or the variant's payload.
    fact: Bind<Prop>,
}

impl Demand {
    /// That `fact` holds of the returns that the goal speaks of, at all its indices.
    pub fn new(cx: &mut Judge, statement: &Statement, fact: Prop) -> Self {
        let when = statement.when.as_ref().expect("only a `when` goal makes a demand");
        cx.scoped(|cx| {
            // A goal that gives two indices of the def one value says nothing where they differ.
            let (mut own, mut same) = (Vec::new(), Vec::new());
            for &index in &when.indices {
                let other = own.contains(&index).then(|| cx.context.fresh_index());
                same.extend(other.map(|other| other.equals(index)));
                own.push(other.unwrap_or(index));
            }
            let rest = statement.indices.iter().copied().filter(|index| !own.contains(index));
            let fact = Prop::all(same).implies(fact).for_all(&Vec::from_iter(rest));
            let values = [&when.args[..], &[when.result]].concat();
            Self { variant: when.variant.clone(), fact: fact.bind(&own, &values) }
        })
    }

    /// The result type of a run with these indices and arguments, refined by the fact.
    pub fn refine(&self, cx: &mut Judge, ty: Type, indices: &[Index], args: &[Value]) -> Type {
        cx.scoped(|cx| {
            let value = cx.context.fresh_value(Type::ghost());
            let about = |subject| self.fact.apply(indices, &[args, &[subject]].concat());
            let Some(variant) = &self.variant else {
                return ty.refined(about(value).bind(&[], &[value]));
            };
            let is_variant = Prop::new(PropKind::HasTag { tag: variant.tag, value });
            let of_whole = is_variant.implies(about(Value::new(ValueKind::Payload { of: value })));
            let [of_whole, of_payload] = [of_whole, about(value)].map(|it| it.bind(&[], &[value]));
            refine_arms(cx, ty, of_whole, (variant.name == "Some").then_some(of_payload))
        })
    }
}

/// An option takes the fact on its payload, where the rules for `guard` and `None()` expect it.
fn refine_arms(
    cx: &mut Judge,
    ty: Type,
    of_whole: Bind<Prop>,
    of_payload: Option<Bind<Prop>>,
) -> Type {
    let expanded = cx.scope().expand(ty);
    let Some(fact) = of_payload.filter(|_| cx.spend(1).is_ok()) else {
        return ty.refined(of_whole);
    };
    match *expanded.kind() {
        TypeKind::Option { payload } => payload.refined(fact).option(),
        TypeKind::Refined { base, fact } => {
            refine_arms(cx, base, of_whole, of_payload).refined(fact)
        }
        TypeKind::If { condition, then, otherwise } => {
            let [then, otherwise] =
                [then, otherwise].map(|arm| refine_arms(cx, arm, of_whole, of_payload));
            Type::conditional(condition, then, otherwise)
        }
        _ => ty.refined(of_whole),
    }
}
