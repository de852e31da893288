//! The facts that single steps give to the proof of a `once` goal. `rules/goals/once.rs` says how
//! they add up. In any other check there is no [`Watch`], and these rules do nothing.
//!
//! Both facts are written as events of a member that is no def. So no program can state them, no
//! type carries them from one run to another, and they speak of the run that is being checked.
//!
//! - `spent(c<i>, x)`: this run has the count, or the table's key, `x`. No other run ever has it.
//! - `sealed(g<j>(b), x)`: this run decrypted a message whose count is `x`, and whose encryption
//!   has a run of `g<j>(b)` to itself.

use std::collections::BTreeSet;

use owl_diagnostics::{Code, Span};
use owl_resolve::ir::{DeclKind, Def, LengthConstant, MemberId, NodeId, Sort};

use super::counters::{End, Route, routes_from_key};
use super::salts::confusable;
use crate::checker::{Checked, Elaborator, Judge, Scopes};
use crate::env::Entry;
use crate::rules::{formation, types};
use crate::term::*;
use crate::watch::{Opening, Run, Sealing, Source, Step, Watch};

/// How many parts of a nonce are tried as its count.
const MOST_COUNTS: usize = 8;

/// `spent(source<indices>, ticket)`
pub fn spent(source: MemberId, indices: Vec<Index>, ticket: Value) -> Prop {
    Prop::happened(source, indices, vec![ticket])
}

/// `sealed(event<indices>(args), count)`
pub fn sealed(sealing: Sealing, indices: &[Index], args: &[Value], count: Value) -> Prop {
    Prop::happened(sealing.marker, indices.to_vec(), [args, &[count]].concat())
}

/// ```text
/// x = get_counter c<i>, and no other def has run since      Γ, spent(c<i>, x) ⊢ e : T
/// ───────────────────────────────────────────────────────────────────────────────────
///                           Γ ⊢ inc_counter c<i>; e : T
///
/// lookup(t, a) gave None, and no other def has run since      Γ, spent(t, a) ⊢ e : T
/// ──────────────────────────────────────────────────────────────────────────────────
///                           Γ ⊢ write(t, a, b); e : T
/// ```
///
/// Of two runs that reach such a step, one has done so before the other reads. A counter only
/// grows and a table never loses an entry, whichever defs share them. So the later run reads a
/// higher count, or finds the entry.
pub fn spend(cx: &mut Elaborator, node: NodeId) -> Checked<()> {
    let Some(Watch::Receiver { steps, .. }) = cx.site().watch.as_deref() else { return Ok(()) };
    let fact = match steps.get(&node).copied() {
        None => return Ok(()),
        Some(Step::Count { counter, count, .. }) => {
            let site = cx.site();
            spent(counter.id, site.indices(counter.indices.all()), site.operand(count).value)
        }
        Some(Step::Entry { table, key }) => spent(table, Vec::new(), formation::value(cx, key)?),
    };
    cx.context.assume(fact);
    Ok(())
}

/// A decryption under a secret `st_aead` key.
#[derive(Clone, Copy)]
pub(super) struct Decryption {
    pub key: Name,
    pub counter: MemberId,
    pub pattern: Bind<Value>,
    pub payload: Type,
    /// Over the associated data and the key.
    pub aad: Bind<Prop>,
    pub data: Value,
    pub nonce: Value,
}

/// ```text
/// k : st_aead T aad d. P … pattern f      ⊨ nonce == f(x)      ⊨ length(x) == |counter|
/// Q(m) is facts(T, m) /\ P(d), with sealed(g(b), x) for each happened(g(b))
/// ─────────────────────────────────────────────────────────────────────────────────────
///                 st_aead_dec(k, c, d, nonce) : Option (m : T { Q(m) })
/// ```
///
/// This gives `Q`. By INT-CTXT an honest party encrypted `m` and `d` under `k` with this nonce, and
/// so with the count `x`, since `f` is injective. [`seal`] makes each such encryption show `Q` of
/// its own run. It takes `Q` from here, since two defs may give one derived key different types
/// that are equivalent only after some event.
pub(super) fn open(cx: &mut Elaborator, opened: Decryption) -> Option<Bind<Prop>> {
    let watch = cx.site().watch.clone();
    let Watch::Receiver { sealing: Some(sealing), openings, .. } = watch.as_deref()? else {
        return None;
    };
    let (sealing, key) = (*sealing, cx.scope().follow(opened.key));
    let vouched = |cx: &mut Judge, message, data, run: &dyn Fn(&[Index], &[Value]) -> Prop| {
        let aad = opened.aad.apply(&[], &[data, opened.key.value()]);
        let parts = types::facts(cx, opened.payload, message).and(aad).conjuncts();
        let changed = parts.into_iter().map(|part| (part, with_runs(cx, part, sealing.event, run)));
        Prop::all(changed.filter(|(part, new)| part != new).map(|(_, new)| new))
    };
    let count = count_in(cx, opened.nonce, opened.pattern)?;
    let learnt = cx.scoped(|cx| {
        let [message] = cx.context.fresh_ghosts();
        let run = |indices: &[Index], args: &[Value]| sealed(sealing, indices, args, count);
        vouched(cx, message, opened.data, &run).bind(&[], &[message])
    });
    if learnt.body.as_truth().is_some() {
        return None;
    }
    let duty = cx.scoped(|cx| {
        let (own_indices, own_inputs) = identity(key);
        let outer = cx.context.variables().len();
        let indices = cx.context.fresh_indices(own_indices.len());
        let inputs =
            Vec::from_iter(own_inputs.iter().map(|_| cx.context.fresh_value(Type::ghost())));
        let [message, data] = cx.context.fresh_ghosts();
        // The salt comes first, and gives the same key as any that HKDF takes for it.
        let pairs = own_inputs.iter().zip(&inputs).enumerate();
        let same_inputs = Prop::all(pairs.map(|(position, (&own, &it))| match position {
            0 => confusable(own, it),
            _ => own.equals(it),
        }));
        let run = |indices: &[Index], args: &[Value]| own_run(sealing, indices, args);
        let duty = Index::all_equal(&own_indices, &indices)
            .and(same_inputs)
            .implies(vouched(cx, message, data, &run));
        let context = Vec::from_iter(cx.context.variables()[..outer].iter().map(|it| it.variable));
        duty.for_all(&context).bind(&indices, &[inputs, vec![message, data]].concat())
    });
    let (routes, indices) =
        (routes_from_key(cx, key), cx.site().indices(own_def(cx).indices.all()));
    let opening = Opening {
        counter: opened.counter,
        key: key.as_declared().map(|(id, _)| id),
        duty,
        sources: sources(cx, routes, &indices),
    };
    openings.lock().expect("nothing panics under this lock").insert(opening);
    Some(learnt)
}

/// ```text
/// the encryption has a run of g<j>(b) that no other has      Γ, that run ⊨ sec(k) ==> Q(m)
/// ────────────────────────────────────────────────────────────────────────────────────────
///                               st_aead_enc<c>(k, m, d)   ok
/// ```
///
/// `Q` is that of [`open`]. Its events are known of that one run alone, or of none if the
/// encryption has no run.
pub(super) fn seal(
    cx: &mut Elaborator,
    key: Name,
    counter: MemberId,
    [message, data]: [Value; 2],
    span: Span,
) -> Checked<()> {
    let watch = cx.site().watch.clone();
    let Some(Watch::Sender { sealing, openings, runs }) = watch.as_deref() else { return Ok(()) };
    let (key, run) = (cx.scope().follow(key), runs.get(&cx.site().node).copied());
    let (indices, inputs) = identity(key);
    let values = [inputs, vec![message, data]].concat();
    let declared = key.as_declared().map(|(id, _)| id);
    let owed = openings.iter().filter(|it| (it.counter, it.key) == (counter, declared));
    let duty = Prop::all(owed.map(|opening| opening.duty.apply(&indices, &values)));
    cx.scoped(|cx| {
        if let Some(run) = run {
            let (indices, args) = event_of(cx, run)?;
            cx.context.assume(own_run(*sealing, &indices, &args));
        }
        cx.require(key.secret().implies(duty), |cx| {
            let event = cx.path(sealing.event);
            let message = match run {
                Some(_) => {
                    format!("this message may not be the one of the latest run of `{event}`")
                }
                None => format!("this encryption has no run of `{event}` to itself"),
            };
            let note = format!("so two messages may be accepted for one run of `{event}`");
            let help = format!("encrypt once in `{event}` itself, or once after each call of it");
            Box::new(cx.error(Code::Replay, span, message).with_note(note).with_help(help))
        })
    })
}

/// That the encryption which is being checked has a run with these indices and arguments.
fn own_run(sealing: Sealing, indices: &[Index], args: &[Value]) -> Prop {
    // The unit keeps the arity that `sealed` gives the marker.
    sealed(sealing, indices, args, Value::unit())
}

fn own_def<'p>(cx: &Judge<'p>) -> &'p Def {
    match cx.site().decl.map(|decl| &decl.kind) {
        Some(DeclKind::Def(def)) => def,
        _ => unreachable!("only the body of a def is watched"),
    }
}

fn event_of<'p>(cx: &mut Elaborator<'p>, run: Run<'p>) -> Checked<(Vec<Index>, Vec<Value>)> {
    Ok(match run {
        Run::Own => {
            let (def, site) = (own_def(cx), cx.site());
            let params = def.signature.iter().flat_map(|signature| &signature.params);
            let args = params.map(|param| site.operand(param.var).value).collect();
            (site.indices(def.indices.all()), args)
        }
        Run::Called { indices, args } => {
            (cx.site().indices(indices.all()), formation::values(cx, args)?)
        }
    })
}

/// What tells a key from the others of its kind.
fn identity(key: Name) -> (Vec<Index>, Vec<Value>) {
    match key.kind() {
        NameKind::Declared { indices, .. } => (indices.to_vec(), Vec::new()),
        NameKind::Derived { inputs, .. } => (Vec::new(), inputs.all().to_vec()),
    }
}

/// The count that a nonce is made from.
fn count_in(cx: &mut Judge, nonce: Value, pattern: Bind<Value>) -> Option<Value> {
    let mut parts = Vec::new();
    nonce.visit(&mut |term| {
        let Term::Value(part) = term else { return false };
        parts.push(part);
        matches!(part.kind(), ValueKind::Apply { .. })
    });
    parts.into_iter().take(MOST_COUNTS).find(|&count| {
        let is_sized = count.length().equals(Value::size(LengthConstant::Counter));
        cx.proves(nonce.equals(pattern.of(count)).and(is_sized))
    })
}

/// The proposition with `run` in place of each `happened` of the event that it asserts. It is
/// monotone in those, so what holds of one run holds of any relation that includes the run.
fn with_runs(
    cx: &mut Judge,
    prop: Prop,
    event: MemberId,
    run: &dyn Fn(&[Index], &[Value]) -> Prop,
) -> Prop {
    if cx.spend(1).is_err() {
        return prop;
    }
    let inner = |cx: &mut Judge, part| with_runs(cx, part, event, run);
    let (before, after) = match *prop.kind() {
        PropKind::Happened { def, ref indices, ref args } if def == event => {
            return run(indices, args);
        }
        PropKind::And { left, right } => (left.and(right), inner(cx, left).and(inner(cx, right))),
        PropKind::Or { left, right } => (left.or(right), inner(cx, left).or(inner(cx, right))),
        PropKind::Implies { premise, conclusion } => {
            (premise.implies(conclusion), premise.implies(inner(cx, conclusion)))
        }
        PropKind::Exists { sort, body } => cx.scoped(|cx| {
            let (variable, body) = witness(cx, sort, body);
            (body.for_some(&[variable]), inner(cx, body).for_some(&[variable]))
        }),
        PropKind::Predicate { id, ref indices, ref args }
            if let Entry::Predicate(definition) = *cx.scope().get(id) =>
        {
            let body = definition.apply(indices, args);
            (body, inner(cx, body))
        }
        // An event that stays as it is gives the receiver nothing.
        _ => return prop,
    };
    if before == after { prop } else { after }
}

/// The body of a quantifier, at a new variable of the context.
pub fn witness(cx: &mut Judge, sort: Sort, body: Bind<Prop>) -> (Variable, Prop) {
    match sort {
        Sort::Index => {
            let index = cx.context.fresh_index();
            (index.into(), body.at(&[index]))
        }
        Sort::Bytes => {
            let [value] = cx.context.fresh_ghosts();
            (value.into(), body.of(value))
        }
    }
}

/// Those of the routes that end in one of the def's `indices`.
pub fn sources(cx: &mut Judge, routes: Vec<Route>, indices: &[Index]) -> BTreeSet<Source> {
    let mut sources = BTreeSet::new();
    for Route { steps, end } in routes {
        let End::Index(index, name) = end else { continue };
        let Some((id, own)) = name.as_declared() else { continue };
        let known: Option<Vec<_>> =
            own.iter().map(|&own| positions(cx, own, indices).first().copied()).collect();
        let name = known.map(|positions| (id, positions));
        let found = positions(cx, index, indices).into_iter();
        let source = |position| Source { steps: steps.clone(), position, name: name.clone() };
        sources.extend(found.map(source));
    }
    sources
}

/// Where among `indices` this one stands.
pub fn positions(cx: &mut Judge, index: Index, indices: &[Index]) -> Vec<usize> {
    let is_written = indices.contains(&index);
    let is_it = |position: &usize| {
        indices[*position] == index || (!is_written && cx.proves(indices[*position].equals(index)))
    };
    (0..indices.len()).filter(is_it).collect()
}
