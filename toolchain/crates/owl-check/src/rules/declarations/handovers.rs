//! Every way in which the adversary comes to have a name without stealing it.
//!
//! The proof of a secrecy goal rests on this list being whole. These force a name to be corrupt:
//!
//! - a corruption rule that concludes it;
//! - a key that protects it: a base name, or an output of a secret key's table;
//! - the mark `public`, or corrupt inputs, if it is derived: see `rules/goals/derived.rs`;
//! - a `strict` output of it that is given away, since that is corrupt only if its key is.
//!
//! A `strict` output is no source. While its key is secret so is the output, and the table of a
//! corrupt key says nothing.
//!
//! A handover never needs a name to be secret, though an axiom may. What it gives could lead to the
//! loss of that very name, and the handover would then seem never to have applied.

use owl_diagnostics::Span;
use owl_resolve::ir::{MemberId, Strictness};

use super::{Corruption, Protection};
use crate::checker::{Judge, Scopes};
use crate::env::{Entry, Handover};
use crate::rules::{goals, types};
use crate::term::*;

/// The steps of fuel that one table costs.
const TABLE_COST: u64 = 100;

/// Collects the handovers of the running program. Every forward declaration must be complete.
pub struct Handovers<'g> {
    graph: &'g Protection,
    pub found: Vec<Handover>,
}

impl<'g> Handovers<'g> {
    pub fn new(graph: &'g Protection) -> Self {
        Self { graph, found: Vec::new() }
    }

    /// Adds one of the corruptions of a rule, whose variables are those of another context.
    pub fn add_rule(&mut self, cx: &mut Judge, rule: Corruption, span: Span) {
        let (indices, values) = rule.from.joined(rule.to).variables();
        let both = Bind::over(&indices, &values, &[rule.from, rule.to]);
        cx.scoped(|cx| {
            let indices = cx.context.fresh_indices(both.indices);
            let values =
                Vec::from_iter(values.iter().map(|_| cx.context.fresh_value(Type::ghost())));
            let [from, to] = both.apply(&indices, &values);
            self.add(cx, Prop::truth(true), from, to, span);
        });
    }

    /// Adds what a name or an `odh` protects, itself or through the keys that it derives.
    pub fn add_key(&mut self, cx: &mut Judge, id: MemberId, span: Span) {
        cx.scoped(|cx| match cx.scope().get(id).clone() {
            Entry::BaseName { ty, .. } => {
                let indices = cx.context.fresh_indices(ty.indices);
                let (name, ty) = (Name::declared(id, &indices), ty.at(&indices));
                self.add_payload(cx, Prop::truth(true), name.label(), ty, span);
                if let Some(table) = ty.table() {
                    self.add_table(cx, Prop::truth(true), name.value(), table, span);
                }
            }
            Entry::Odh(odh) => {
                let indices = cx.context.fresh_indices(odh.names.indices);
                let [first, second] = odh.names.at(&indices);
                let key = first.shared_with(second);
                self.add_table(cx, Prop::truth(true), key, &odh.table.at(&indices), span);
            }
            _ => {}
        });
    }

    fn add_payload(&mut self, cx: &mut Judge, when: Prop, key: Label, ty: NameType, span: Span) {
        let Some(payload) = ty.payload() else { return };
        // A ghost field is not sent.
        let atoms = types::covering_label(cx, payload).atoms().into_iter();
        self.add(cx, when, key, Label::join(atoms.filter(|atom| !atom.has_ghost())), span);
    }

    fn add_table(&mut self, cx: &mut Judge, when: Prop, key: Value, table: &Table, span: Span) {
        let scope = cx.scope();
        let can_be_taken = |output: &Output| {
            output.strictness != Strictness::Strict && scope.shape(&output.ty).payload().is_some()
        };
        if !scope.all_outputs(table).into_iter().any(can_be_taken) || cx.spend(TABLE_COST).is_err()
        {
            return;
        }
        cx.scoped(|cx| {
            let [other, info, material] = cx.context.fresh_ghosts();
            // A key may be one piece of the key material, but it is the whole of the salt.
            let holder = if table.position == KeyPosition::Ikm { material } else { key };
            let inputs = table.position.inputs(holder, other, info);
            for case in table.cases_for(other, info, key).iter() {
                let case = case.at(&cx.context.fresh_indices(case.indices));
                let applies = when.and(goals::lasting_part(cx.scope(), case.condition));
                for (pick, output) in case.row.iter().enumerate() {
                    let ty = cx.scope().unfold(&output.ty);
                    let name = case.name(pick, ty, inputs);
                    match output.strictness {
                        Strictness::Strict => {}
                        Strictness::Unmarked => {
                            self.add_payload(cx, applies, name.label(), ty, span);
                        }
                        Strictness::Public => {
                            self.add_payload(cx, applies, Label::bottom(), ty, span);
                            continue;
                        }
                    }
                    if let Some(table) = ty.table() {
                        self.add_table(cx, applies, name.value(), table, span);
                    }
                }
            }
        });
    }

    /// One handover for each name that the label stands for, and for each key that falls with it.
    fn add(&mut self, cx: &mut Judge, condition: Prop, from: Label, to: Label, span: Span) {
        let follow = |cx: &Judge, atom: Label| {
            atom.as_name().map_or(atom, |name| cx.scope().follow(name).label())
        };
        let from = Label::join(from.atoms().into_iter().map(|atom| follow(cx, atom)));
        cx.scoped(|cx| {
            let mut waiting = to.atoms();
            while let Some(atom) = waiting.pop().filter(|_| cx.spend(1).is_ok()) {
                let atom = goals::instance(cx, atom);
                let to = follow(cx, atom);
                waiting.extend(self.implied_by(cx, to));
                if matches!(to.kind(), LabelKind::Adv | LabelKind::OfType { .. }) {
                    continue;
                }
                let (indices, values) = all_variables(condition, from.joined(to));
                self.found.push(Handover {
                    span,
                    condition: condition.bind(&indices, &values),
                    from: from.bind(&indices, &values),
                    to: to.bind(&indices, &values),
                });
            }
        });
    }

    /// What is corrupt if this atom is, though no rule or key says so: the contents of a type that
    /// was abstract, and the base names above a `strict` output, at any indices.
    fn implied_by(&self, cx: &mut Judge, atom: Label) -> Vec<Label> {
        match *atom.kind() {
            LabelKind::OfType { id } => {
                let indices = match cx.scope().get(id) {
                    Entry::TypeAlias(definition) => definition.indices,
                    Entry::Struct(_) | Entry::Enum(_) => cx.scope().sessions(id),
                    _ => return Vec::new(),
                };
                let ty = Type::named(id, &cx.context.fresh_indices(indices));
                let mut atoms = types::covering_label(cx, ty).atoms();
                atoms.retain(|&inner| inner != atom && !inner.has_ghost());
                atoms
            }
            LabelKind::OfName { name } if name.is_derived() => {
                let secrets = self.graph.secrets_in(cx.scope(), atom).into_iter();
                let above = secrets
                    .filter(|secret| secret.is_derived())
                    .flat_map(|secret| self.graph.derivations.implied_by(secret));
                let root = |id| {
                    let (sessions, parties) = cx.scope().arity(id).unwrap_or_default();
                    Name::declared(id, &cx.context.fresh_indices(sessions + parties)).label()
                };
                above.filter(|secret| !secret.is_derived()).map(|it| it.root).map(root).collect()
            }
            _ => Vec::new(),
        }
    }
}

fn all_variables(prop: Prop, label: Label) -> (Vec<Index>, Vec<Value>) {
    let ((mut indices, mut values), (more_indices, more_values)) =
        (label.variables(), prop.variables());
    indices.extend(Vec::from_iter(more_indices.into_iter().filter(|it| !indices.contains(it))));
    values.extend(Vec::from_iter(more_values.into_iter().filter(|it| !values.contains(it))));
    (indices, values)
}
