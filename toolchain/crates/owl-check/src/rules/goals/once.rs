//! Injective agreement: what `once P` says beyond `P`.
//!
//! ```text
//! each such return of f spends a ticket      the run of g in P determines that ticket
//! ───────────────────────────────────────────────────────────────────────────────────
//!                no two such returns of f rest on the same run of g
//! ```
//!
//! No two runs spend one ticket, whoever starts or calls them. So two returns have different
//! tickets, and therefore different runs of `g`. "Determines" means that one function, the same
//! for all paths and cases, leads from the run to the ticket. Where `P` has an `exists`, the return
//! rests on a run for which that function gives its ticket.
//!
//! | A ticket is | It is spent once because | The run determines it by |
//! | --- | --- | --- |
//! | `f` at its indices | The crate refuses a second such return | [`Injection::sources`] |
//! | A counter's indices, and a count | `primitives/tickets.rs` | The same, and an [`Evidence`] |
//! | A table's key | The same | An [`Evidence`] |
//!
//! The indices include the party's own, so returns at different parties count together.

use std::collections::BTreeSet;

use owl_diagnostics::Code;
use owl_resolve::ir::{Builtin, LengthConstant, MemberId};

use super::returns::Demand;
use super::statement::{Claim, Return, Statement};
use crate::checker::{Checked, Elaborator, Judge, Scopes};
use crate::env::{Entry, Split};
use crate::rules::primitives::{routes_from_value, tickets};
use crate::rules::types::unfolded;
use crate::term::*;
use crate::watch::{Sealing, Source};

/// Each costs a check of the def's body.
const MOST_EVIDENCE: usize = 16;

/// A `once` goal, with a variable of the context for each `exists` around its event.
pub struct Injection {
    pub statement: Statement,
    pub event: MemberId,
    indices: Vec<Index>,
    args: Vec<Value>,
    hidden: Vec<Variable>,
    /// The event, and the conjuncts beside it.
    claim: Prop,
}

/// How a run of the event determines a count or a table's key.
#[derive(Clone, Copy)]
pub enum Evidence {
    /// It is this function of the event's arguments, given this side condition.
    Part { ticket: Value, given: Prop },
    /// It is the count of the one encryption that has the run.
    Sealed(Sealing),
}

impl Injection {
    /// Fails unless the claim has one event, outside any disjunction or negation. Predicates stand
    /// for their definitions.
    pub fn of(cx: &mut Judge, statement: Statement) -> Checked<Self> {
        let Claim::Once(claim) = statement.claim else { unreachable!("the goal has `once`") };
        let (mut waiting, mut parts, mut hidden) =
            (unfolded(cx.scope(), claim).conjuncts(), Vec::new(), Vec::new());
        while let Some(part) = waiting.pop() {
            let PropKind::Exists { sort, body } = *part.kind() else {
                parts.push(part);
                continue;
            };
            let (variable, inner) = tickets::witness(cx, sort, body);
            hidden.push(variable);
            waiting.extend(inner.conjuncts());
        }
        let mut events = parts.iter().filter_map(|part| match part.kind() {
            PropKind::Happened { def, indices, args } => Some((*def, indices, args)),
            _ => None,
        });
        let (Some((event, indices, args)), None) = (events.next(), events.next()) else {
            let error = super::error(cx, Code::Replay, "does not say which event `once` counts");
            let help = "write one `happened(…)` there, perhaps under `exists` and beside other \
                        conjuncts, and give any other event a goal of its own";
            return Err(Box::new(error.with_help(help)));
        };
        let (indices, args, claim) = (indices.to_vec(), args.to_vec(), Prop::all(parts));
        Ok(Self { statement, event, indices, args, hidden, claim })
    }

    pub fn when(&self) -> &Return {
        self.statement.when.as_ref().expect("a `once` goal has a `when`")
    }

    /// The event's arguments and their fields, each with its place and its declared type.
    fn parts(&self, cx: &Judge) -> Vec<(String, Value, Type)> {
        let (scope, mut parts) = (cx.scope(), Vec::new());
        for (position, &arg) in self.args.iter().enumerate() {
            let declared = match scope.get(self.event) {
                Entry::Def(signature) => signature.params.get(position).map(|(_, ty)| ty),
                _ => None,
            };
            let ty = declared
                .filter(|ty| ty.indices == self.indices.len())
                .map_or(Type::ghost(), |ty| ty.apply(&self.indices, &self.args[..position]));
            parts.push((format!("argument {position}"), arg, ty));
            let of_struct = match arg.kind() {
                ValueKind::Apply { func: Func::Construct(id), params, .. } => {
                    Some((*id, params.indices()))
                }
                _ => scope.as_struct(scope.head(ty)).map(|it| (it.id, it.indices)),
            };
            // A field is a function of the whole only if the logic can project it.
            if let Some((id, indices)) = of_struct
                && scope.split(id) != Some(Split::Unknown)
                && scope
                    .declared_struct(id)
                    .is_some_and(|it| it.fields.iter().all(|field| field.indices == indices.len()))
            {
                let fields = scope.fields_of(id, indices, arg).into_iter().enumerate();
                parts.extend(fields.map(|(place, (field, ty))| {
                    (format!("argument {position} field {place}"), field, ty)
                }));
            }
        }
        parts
    }

    /// ```text
    /// the return, P and !unless ⊨ an index of g is i, or a route leads from an argument to n<…i…>
    /// ───────────────────────────────────────────────────────────────────────────────────────────
    ///                              the run of g determines i
    /// ```
    ///
    /// This holds of every run that makes `P` true. Names with different indices differ, and each
    /// step of a route is injective or resists collisions: see `primitives/counters.rs`.
    pub fn sources(&self, cx: &mut Elaborator) -> BTreeSet<Source> {
        let when = self.when();
        cx.scoped(|cx| {
            let given = [when.event(), when.promise, self.statement.unless.negated(), self.claim];
            cx.context.assume(Prop::all(given));
            let mut routes = Vec::new();
            for (place, part, _) in self.parts(cx) {
                routes.extend(routes_from_value(cx, &place, part));
            }
            let mut sources = tickets::sources(cx, routes, &when.indices);
            for (place, &index) in self.indices.iter().enumerate() {
                let source =
                    |position| Source { steps: format!("index {place}"), position, name: None };
                sources
                    .extend(tickets::positions(cx, index, &when.indices).into_iter().map(source));
            }
            sources
        })
    }

    /// The functions of the event's arguments that may be the ticket, the likeliest first: an
    /// argument, a field, a count at either end of a `++`, or for a table the hash of a part.
    pub fn evidence(&self, cx: &Judge, is_counter: bool) -> Vec<Evidence> {
        let (count_size, anything) = (Value::size(LengthConstant::Counter), Prop::truth(true));
        let mut parts = self.parts(cx);
        parts.sort_by_key(|&(.., ty)| match *cx.scope().head(ty).kind() {
            TypeKind::Sized { length, .. } => length != count_size,
            _ => true,
        });
        let mut found = Vec::from_iter(parts.iter().map(|&(_, part, _)| (part, anything)));
        for &(_, part, _) in parts.iter().filter(|(_, part, _)| part.as_concat().is_some()) {
            for side in [0, 1] {
                let halves = std::iter::successors(Some(part), |it| Some(it.as_concat()?[side]));
                found.extend(halves.last().map(|end| (end, end.length().equals(count_size))));
            }
        }
        let hashed = parts.iter().filter(|_| !is_counter);
        found.extend(hashed.map(|&(_, part, _)| (Value::builtin(Builtin::Crh, &[part]), anything)));
        let found = found.into_iter().take(MOST_EVIDENCE);
        found.map(|(ticket, given)| Evidence::Part { ticket, given }).collect()
    }

    /// ```text
    /// f's body : T { unless \/ exists …. P /\ spent(c<i>, W(the run of g)) }
    /// ──────────────────────────────────────────────────────────────────────
    ///   each such return spends a ticket of c<i>, which the run determines
    /// ```
    ///
    /// `W` is the evidence. Without one, the demand says only that some ticket is spent.
    pub fn demand(
        &self,
        cx: &mut Judge,
        (source, indices): (MemberId, Vec<Index>),
        evidence: Option<Evidence>,
    ) -> Demand {
        cx.scoped(|cx| {
            let [any] = cx.context.fresh_ghosts();
            let spent = |ticket| tickets::spent(source, indices, ticket);
            let fact = match evidence {
                None => spent(any),
                Some(Evidence::Part { ticket, given }) => self.claim.and(given).and(spent(ticket)),
                Some(Evidence::Sealed(sealing)) => {
                    let sealed = tickets::sealed(sealing, &self.indices, &self.args, any);
                    self.claim.and(sealed).and(spent(any))
                }
            };
            let fact = fact.for_some(&[any]).for_some(&self.hidden);
            Demand::new(cx, &self.statement, fact.or(self.statement.unless))
        })
    }
}
