//! Whoever has a key has what it protects, and the same holds of each key that a table derives.
//!
//! ```text
//! Flows(n, key T)   =  [T] <= [n]
//! Flows(n, table)   =  sec(n) ==> Derived(get(n), table)
//! Derived(k, table) =  for all inputs, cases and outputs N:  condition ==> Flows(KDF<N>(k, …), N)
//! ```
//!
//! The table of a corrupt key says nothing: another key of the same call may decide the output.
//!
//! Written out, a chain of n tables would be one formula under 2n quantifiers, and tables that
//! share a `nametype` would double it at each level. So `Derived` of an inner table is stated once,
//! for any key, as a [`PropKind::Defined`]. That only names a part of the formula, and so the
//! axioms mean what the equations above say.

use rustc_hash::FxHashMap;

use crate::checker::{Judge, Scopes};
use crate::rules::types;
use crate::term::*;

/// The steps of fuel that one table costs.
const TABLE_COST: u64 = 10;

/// `Derived` of each inner table met so far, bound over the table's parameters and then the key.
type Meanings = FxHashMap<Bind<NameType>, Bind<Prop>>;

/// `Flows(name, ty)`, as separate axioms.
pub fn flow_axioms(cx: &mut Judge, name: Name, ty: NameType) -> Vec<Prop> {
    match ty.table() {
        Some(table) => derived(cx, name.secret(), name.value(), table, &mut Meanings::default()),
        None => types::payload_flows(cx, name, ty).conjuncts(),
    }
}

/// `premise ==> Derived(key, table)`. Each output has quantifiers of its own, which Z3 instantiates
/// only for the derived names that it meets.
fn derived(
    cx: &mut Judge,
    premise: Prop,
    key: Value,
    table: &Table,
    meanings: &mut Meanings,
) -> Vec<Prop> {
    cx.scoped(|cx| {
        let [other, info] = cx.context.fresh_ghosts();
        let (inputs, mut axioms) = (table.position.inputs(key, other, info), Vec::new());
        for case in table.cases_for(other, info, key).iter() {
            let indices = cx.context.fresh_indices(case.indices);
            let case = case.at(&indices);
            for (pick, output) in case.row.iter().enumerate() {
                let ty = cx.scope().unfold(&output.ty);
                let name = case.name(pick, ty, inputs);
                let instances = if ty.table().is_some() {
                    // The indices are bound inside, so that the derived name alone is the trigger.
                    let below = derived_by_name(cx, name.value(), &output.ty, meanings);
                    let in_case = case.condition.implies(below).for_all(&indices);
                    vec![premise.and(name.secret()).implies(in_case)]
                } else {
                    let flows = types::payload_flows(cx, name, ty).conjuncts().into_iter();
                    let applies = premise.and(case.condition);
                    flows.map(|flow| applies.implies(flow).for_all(&indices)).collect()
                };
                axioms.extend(instances.into_iter().map(|it| it.for_all(&[other, info])));
            }
        }
        axioms.retain(|axiom| axiom.as_truth() != Some(true));
        axioms
    })
}

/// `Derived(key, table)` as one atom.
fn derived_by_name(
    cx: &mut Judge,
    key: Value,
    table: &OutputType,
    meanings: &mut Meanings,
) -> Prop {
    let (general, indices, mut args) = match table {
        OutputType::Alias(alias) => {
            let definition = cx.scope().name_type_alias(alias.id).definition;
            (definition, alias.indices.to_vec(), alias.args.to_vec())
        }
        OutputType::Unfolded(ty) => {
            let (indices, values) = ty.variables();
            (ty.bind(&indices, &values), indices, values)
        }
    };
    let meaning = meanings.get(&general).copied().unwrap_or_else(|| meaning(cx, general, meanings));
    meanings.insert(general, meaning);
    if meaning.body.as_truth().is_some() {
        return meaning.body;
    }
    args.push(key);
    Prop::new(PropKind::Defined { meaning, indices: indices.into(), args: args.into() })
}

fn meaning(cx: &mut Judge, table: Bind<NameType>, meanings: &mut Meanings) -> Bind<Prop> {
    cx.scoped(|cx| {
        let indices = cx.context.fresh_indices(table.indices);
        let values: Vec<_> =
            (0..=table.values).map(|_| cx.context.fresh_value(Type::ghost())).collect();
        let (params, key) = (&values[..table.values], values[table.values]);
        // Without fuel the verdict is undecided, whatever the axioms say.
        let table = table.apply(&indices, params).table().filter(|_| cx.spend(TABLE_COST).is_ok());
        let axioms = table.map(|table| derived(cx, Prop::truth(true), key, table, meanings));
        Prop::all(axioms.into_iter().flatten()).bind(&indices, &values)
    })
}
