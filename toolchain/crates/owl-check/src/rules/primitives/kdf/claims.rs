//! The cases that may apply to a secret input, and at which indices.

use owl_resolve::ir::{MemberId, Slice};

use super::inputs::{Role, Secret};
use super::{Call, Hit};
use crate::checker::{Judge, Scopes};
use crate::env::{Entry, Odh};
use crate::faults::SideCondition;
use crate::term::*;

/// One case of a table, for the inputs of one call.
#[derive(Clone)]
pub struct Claim {
    /// The input that the table belongs to.
    pub input: Value,
    /// The key or `odh` whose table it is. `None` for a derived key.
    pub owner: Option<MemberId>,
    /// The case's position in the table.
    pub number: usize,
    /// Bound over the indices that the input's form leaves open. For an `odh`, the condition also
    /// says that the input is its secret, and that neither half is corrupt.
    pub case: Bind<Case>,
    /// Bound over the same.
    pub table: Bind<Table>,
}

impl Claim {
    /// That it applies, at some indices.
    pub fn applies(&self) -> Prop {
        (0..self.case.indices).fold(self.case.body.condition, |body, _| {
            let body = Bind { indices: 1, values: 0, body };
            Prop::new(PropKind::Exists { sort: owl_resolve::ir::Sort::Index, body })
        })
    }

    /// Whether the call cuts the output as this case does.
    pub fn fits(&self, slice: &Slice) -> bool {
        self.case.body.kinds().starts_with(&slice.kinds)
    }
}

/// That one of them applies.
pub fn any_applies(claims: &[Claim]) -> Prop {
    Prop::any(claims.iter().map(Claim::applies))
}

/// Every case that could apply to the input.
///
/// For a power `h^own`, those are the cases of each `odh` that has `own` as a half. If `own` is
/// corrupt, the power is public. If it is secret, the power is not the secret of two other names:
/// that is `cross_dh_lemma`, whose side conditions [`Role::Power`] has. So where none of these
/// cases applies, the adversary knows the power, or no `odh` claims it for these inputs.
pub fn on(cx: &mut Judge, secret: &Secret, inputs: KdfInputs) -> Vec<Claim> {
    let input = secret.operand.value;
    match secret.role {
        Role::Key { name, table } => {
            let source = Source {
                input,
                owner: name.as_declared().map(|(id, _)| id),
                table: table.clone(),
                key: input,
                premise: Prop::truth(true),
                open: Vec::new(),
            };
            source.claims(cx, inputs)
        }
        Role::Power { own, peer } => {
            let mut claims: Vec<Claim> = Vec::new();
            for declared in cx.scope().odh(cx.site().module).0 {
                let Entry::Odh(odh) = cx.scope().get(declared.id).clone() else {
                    unreachable!("an `odh` is never declared again")
                };
                for halves in [[Some(own), peer], [peer, Some(own)]] {
                    let found = cx.scoped(|cx| {
                        let source = Source::odh(cx, declared.id, &odh, halves, input);
                        source.map_or_else(Vec::new, |source| source.claims(cx, inputs))
                    });
                    claims.extend(found);
                }
            }
            claims
        }
    }
}

/// A table, and when it is the input's.
struct Source {
    input: Value,
    owner: Option<MemberId>,
    table: Table,
    /// What the table calls its key.
    key: Value,
    premise: Prop,
    /// The new variables that stand for unknown indices.
    open: Vec<Index>,
}

impl Source {
    /// The instance of the `odh` whose halves are these, as far as they are known. `None` if one
    /// belongs to another declaration, since base names of different declarations differ.
    fn odh(
        cx: &mut Judge,
        id: MemberId,
        odh: &Odh,
        halves: [Option<Name>; 2],
        input: Value,
    ) -> Option<Self> {
        let binders = cx.context.fresh_indices(odh.names.indices);
        let mut indices = binders.clone();
        for (pattern, half) in odh.names.at(&binders).into_iter().zip(halves) {
            let Some(half) = half else { continue };
            let ((declaration, slots), (found, given)) =
                (pattern.as_declared()?, half.as_declared()?);
            if declaration != found {
                return None;
            }
            for (index, binder) in indices.iter_mut().zip(&binders) {
                let place = slots.iter().position(|slot| slot == binder);
                *index = place.map_or(*index, |place| given[place]);
            }
        }
        let names @ [first, second] = odh.names.at(&indices);
        let key = first.shared_with(second);
        let is_its_secret =
            if halves == names.map(Some) { Prop::truth(true) } else { input.equals(key) };
        let secrecy = match SideCondition::SecretExponents.is_off() {
            true => Prop::truth(true),
            false => Prop::all(names.map(Name::secret)),
        };
        Some(Self {
            input,
            owner: Some(id),
            table: odh.table.at(&indices),
            key,
            premise: is_its_secret.and(secrecy),
            open: binders.into_iter().filter(|binder| indices.contains(binder)).collect(),
        })
    }

    fn claims(&self, cx: &mut Judge, inputs: KdfInputs) -> Vec<Claim> {
        let cases = self.table.cases_for(self.table.position.other(inputs), inputs.info, self.key);
        let claim = |cx: &mut Judge, number, case: &Bind<Case>| {
            let own = cx.context.fresh_indices(case.indices);
            let Case { condition, row } = case.at(&own);
            let case = Case { condition: self.premise.and(condition), row };
            let open = [&self.open[..], &own].concat();
            Claim {
                input: self.input,
                owner: self.owner,
                number,
                case: Bind::over(&open, &[], &case),
                table: Bind::over(&open, &[], &self.table),
            }
        };
        let numbered = cases.iter().enumerate();
        numbered.map(|(number, case)| cx.scoped(|cx| claim(cx, number, case))).collect()
    }
}

/// Finds the indices that an output's type depends on.
pub struct Witnesses {
    /// Those that the call's selectors name. They are tried first.
    hinted: Vec<Index>,
    /// For each condition that has them, indices at which it holds if it holds at any.
    bound: Vec<(Bind<Prop>, Vec<Index>)>,
    /// The conditions that need such indices.
    wanted: Vec<Bind<Prop>>,
}

impl Witnesses {
    pub fn new(hinted: Vec<Index>) -> Self {
        Self { hinted, bound: Vec::new(), wanted: Vec::new() }
    }

    /// What the claim says of the slice, and the claim at the indices that this depends on. `None`
    /// if it cannot apply, or if it wants new indices. In that case the caller's result is void.
    pub fn settle(&mut self, cx: &mut Judge, call: Call, claim: Claim) -> Option<(Claim, Hit)> {
        let Bind { indices: count, body: case, .. } = &claim.case;
        let condition = Bind { indices: *count, values: 0, body: case.condition };
        let outer = cx.context.variables().len();
        cx.scoped(|cx| {
            let mut indices = cx.context.fresh_indices(*count);
            let terms = claim.case.at(&indices).row[call.slice.pick].terms();
            for position in 0..*count {
                if terms.iter().any(|term| term.mentions(indices[position].into())) {
                    indices[position] = self.find(cx, condition, &indices, position, outer)?;
                }
            }
            let case = claim.case.at(&indices);
            let output = &case.row[call.slice.pick];
            let ty = cx.scope().unfold(&output.ty);
            let name = case.name(call.slice.pick, ty, call.inputs);
            let hit = Hit { strictness: output.strictness, ty, name };
            let table = claim.table.at(&indices);
            indices.retain(|index| index.level() > outer);
            let (case, table) =
                (Bind::over(&indices, &[], &case), Bind::over(&indices, &[], &table));
            Some((Claim { case, table, ..claim.clone() }, hit))
        })
    }

    /// One of the first `outer` variables, which may stand at this position of the indices: the
    /// condition then still holds for some choice of the others, if it held for any.
    fn find(
        &mut self,
        cx: &mut Judge,
        condition: Bind<Prop>,
        indices: &[Index],
        position: usize,
        outer: usize,
    ) -> Option<Index> {
        if let Some((_, witnesses)) = self.bound.iter().find(|(bound, _)| *bound == condition) {
            return Some(witnesses[position]);
        }
        let in_scope = cx.context.variables()[..outer].iter().rev();
        let in_scope = in_scope.filter_map(|slot| match slot.variable {
            Variable::Index(index) => Some(index),
            Variable::Value(_) => None,
        });
        let guesses: Vec<_> = self.hinted.iter().copied().chain(in_scope).collect();
        cx.scoped(|cx| {
            cx.context.assume(condition.at(indices));
            if cx.is_unreachable() {
                return None;
            }
            let is = |guess: Index| indices[position].equals(guess);
            let found = match cx.proves(Prop::any(guesses.iter().copied().map(is))) {
                true => guesses.iter().copied().find(|&guess| cx.proves(is(guess))),
                false => None,
            };
            if found.is_none() && !self.wanted.contains(&condition) {
                self.wanted.push(condition);
            }
            found
        })
    }

    /// Binds new ghost indices for each condition that wants them, and says whether any did.
    ///
    /// `(exists i. P(i)) ==> P(w)` is sound for a new `w`, since some `w` makes it true, and the
    /// condition of a case never changes its truth value.
    pub fn bind_wanted(&mut self, cx: &mut Judge) -> bool {
        let wanted = std::mem::take(&mut self.wanted);
        for &condition in &wanted {
            let indices = cx.context.fresh_indices(condition.indices);
            let holds = condition.at(&indices);
            cx.context.assume(holds.for_some(&indices).implies(holds));
            self.bound.push((condition, indices));
        }
        !wanted.is_empty()
    }
}
