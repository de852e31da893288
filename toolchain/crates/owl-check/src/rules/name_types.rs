//! Name types: when they are well formed, what they let flow, and when two are the same.

use owl_diagnostics::Span;
use owl_resolve::ir::{
    KdfCase, KdfTable, LengthConstant, NameType, NameTypeKind, Pattern, Slice, Sort, Strictness, Type,
};

use crate::checker::{Checked, Checker};
use crate::term::{KeyKind, Op, Term};

/// One case of a table, with the table's binders and its own indices filled in.
pub struct Case {
    pub condition: Term,
    /// `Output` terms.
    pub row: &'static [Term],
}

impl Case {
    pub fn open(case: Term, indices: &[Term]) -> Self {
        let parts = case.apply(indices).args();
        Self { condition: parts[0], row: &parts[1..] }
    }

    /// The name that this case gives to one slice of the KDF's output.
    pub fn name(&self, pick: usize, inputs: [Term; 3]) -> Term {
        let kinds = self.row.iter().filter_map(|output| output.args()[0].row_kind()).collect();
        Op::Derived(Slice { kinds, pick }.into()).of(&[self.row[pick].args()[0], inputs[0], inputs[1], inputs[2]])
    }
}

/// The cases of a `kdf` or `dualkdf` name type, each still under its indices.
pub fn cases_of(table: Term, other: Term, info: Term, key: Term) -> &'static [Term] {
    table.args()[0].apply(&[other, info, key]).args()
}

impl<'p> Checker<'p> {
    pub fn name_type(&mut self, ty: &'p NameType) -> Checked<Term> {
        let term = match &ty.kind {
            NameTypeKind::Dh => Op::Dh.leaf(),
            NameTypeKind::Nonce(length) => Op::Nonce(*length).leaf(),
            NameTypeKind::EncKey(payload) => Op::Key(KeyKind::Enc).of(&[self.hidden_payload(payload)?]),
            NameTypeKind::PkeKey(payload) => Op::Key(KeyKind::Pke).of(&[self.hidden_payload(payload)?]),
            NameTypeKind::MacKey(payload) => Op::Key(KeyKind::Mac).of(&[self.payload(payload)?]),
            NameTypeKind::SigKey(payload) => Op::Key(KeyKind::Sig).of(&[self.payload(payload)?]),
            NameTypeKind::Aead { payload, aad, key, condition, counter, pattern } => {
                let condition = self.scoped(|this| {
                    let binders = [aad, key].map(|&var| this.bind_ghost(var, Sort::Bytes));
                    let kept = this.prop(condition)?;
                    this.require_stable(kept, condition.span).map(|()| kept.bind(&binders))
                })?;
                Op::Aead(*counter).of(&[self.hidden_payload(payload)?, condition, self.injective_pattern(pattern)?])
            }
            NameTypeKind::Kdf(table) => Op::Kdf.of(&[self.table(table, ty.span)?]),
            NameTypeKind::DualKdf(table) => Op::DualKdf.of(&[self.table(table, ty.span)?]),
            NameTypeKind::Named { id, indices, args } => {
                let args = [self.indices(indices, ty.span)?, self.terms(args)?].concat();
                self.expand(*id, &args)?.expect("a nametype is used only after its declaration")
            }
        };
        self.bounded(term)
    }

    /// The name type of a derived name.
    pub fn uniform_name_type(&mut self, written: &'p NameType) -> Checked<Term> {
        let ty = self.name_type(written)?;
        if ty.row_kind().is_some() {
            return Ok(ty);
        }
        let message = format!("a KDF gives uniformly random bytes, so it cannot make `{}` names", ty.keyword());
        Err(self.error("wrong-key-kind", written.span, message))
    }

    fn payload(&mut self, payload: &'p Type) -> Checked<Term> {
        let ty = self.ty(payload)?;
        self.require_plain(ty, "a key's payload", payload.span)?;
        Ok(ty)
    }

    /// Encryption does not hide lengths.
    fn hidden_payload(&mut self, payload: &'p Type) -> Checked<Term> {
        let ty = self.payload(payload)?;
        self.require_public_length(ty, "what a key encrypts", payload.span)?;
        Ok(ty)
    }

    /// Two values of the counter never give one nonce.
    fn injective_pattern(&mut self, pattern: &'p Pattern) -> Checked<Term> {
        self.scoped(|this| {
            let ty = Op::Ghost.leaf().of_length(Op::Length(LengthConstant::Counter).leaf());
            let first = this.bind(pattern.counter, ty);
            let nonce = this.term(&pattern.nonce)?.bind(&[first]);
            let second = this.fresh_value(ty);
            this.assume_type(second, ty);
            let repeats = nonce.apply(&[first]).equals(nonce.apply(&[second]));
            if repeats != first.equals(second) {
                this.require(repeats.implies(first.equals(second)), |this| {
                    let message = "this pattern may give the same nonce for two values of the counter".to_owned();
                    this.error("nonce-reuse", pattern.nonce.span, message)
                })?;
            }
            Ok(nonce)
        })
    }

    /// The cases, under the table's three binders.
    pub fn table(&mut self, table: &'p KdfTable, span: Span) -> Checked<Term> {
        self.scoped(|this| {
            let binders = table.binders.map(|var| this.bind_ghost(var, Sort::Bytes));
            let mut cases = Vec::new();
            let mut earlier = Op::False.leaf();
            for case in &table.cases {
                let (term, applies) = this.scoped(|this| this.table_case(case))?;
                this.require(applies.and(earlier).negated(), |this| {
                    let message =
                        "this case may apply together with an earlier one, giving one key two types".to_owned();
                    Box::new(
                        this.error("overlapping-cases", case.condition.span, message).with_step(span, "in this table"),
                    )
                })?;
                earlier = earlier.or(applies);
                cases.push(term);
            }
            Ok(Op::List.of(&cases).bind(&binders))
        })
    }

    /// The case, and the proposition that it applies for some indices.
    fn table_case(&mut self, case: &'p KdfCase) -> Checked<(Term, Term)> {
        let indices: Vec<_> = case.indices.iter().map(|&var| self.bind_ghost(var, Sort::Index)).collect();
        let condition = self.prop(&case.condition)?;
        self.require_fixed_case(condition, case.condition.span)?;
        let mut parts = vec![condition];
        for (strictness, output) in &case.row {
            let ty = self.uniform_name_type(output)?;
            if let (Strictness::Public, Some(payload)) = (strictness, ty.payload()) {
                let is_public = self.cover(payload).flows_to(Term::adv());
                self.require(condition.implies(is_public), |this| {
                    let message = format!("this key is public, so it cannot protect `{}`", this.show(payload));
                    this.error("public-key-secret-payload", output.span, message)
                })?;
            }
            parts.push(Op::Output(*strictness).of(&[ty]));
        }
        let term = Op::Case.of(&parts).bind(&indices);
        // The indices that the outputs depend on must be determined by the inputs.
        let others = self.fresh_indices(indices.len());
        let used =
            indices.iter().zip(&others).filter(|(index, _)| parts[1..].iter().any(|part| part.mentions(**index)));
        let agree = Term::all(used.map(|(index, &other)| index.equals(other)));
        self.require(condition.and(Case::open(term, &others).condition).implies(agree), |this| {
            let message = "this case may apply at two different indices, giving one key two types".to_owned();
            this.error("overlapping-cases", case.condition.span, message)
        })?;
        Ok((term, condition.for_some(&indices)))
    }

    /// Whoever has a key has what it protects.
    pub fn payload_flows(&mut self, name: Term, ty: Term) -> Term {
        ty.payload().map_or_else(Term::bottom, |payload| self.real_cover(payload)).flows_to(name.label())
    }

    /// [`Checker::payload_flows`] of a name, and of every name derived from it.
    pub fn flow_axioms(&mut self, name: Term, ty: Term) -> Vec<Term> {
        if !matches!(ty.op(), Op::Kdf | Op::DualKdf) {
            return self.payload_flows(name, ty).conjuncts();
        }
        self.scoped(|this| {
            let ([other, info], key) = (this.fresh_ghosts(), name.value());
            let inputs = if ty.is(&Op::Kdf) { [key, other, info] } else { [other, key, info] };
            // The table of a corrupt key says nothing: another key of the same call may decide the output.
            let is_secret = name.corrupt().negated();
            let mut axioms = Vec::new();
            for &case in cases_of(ty, other, info, key) {
                let indices = this.fresh_indices(case.binders());
                let case = Case::open(case, &indices);
                for (pick, output) in case.row.iter().enumerate() {
                    for axiom in this.flow_axioms(case.name(pick, inputs), output.args()[0]) {
                        axioms.push(
                            is_secret.and(case.condition).implies(axiom).for_all(&indices).for_all(&[other, info]),
                        );
                    }
                }
            }
            axioms
        })
    }

    /// A key is both written and read, so its type can be changed only for an equivalent one.
    pub fn same_name_type(&mut self, left: Term, right: Term) -> bool {
        if left == right {
            return true;
        }
        left.op() == right.op()
            && self.spend(1).is_ok()
            && self.scoped(|this| match (left.op(), left.args(), right.args()) {
                (Op::Key(KeyKind::Enc | KeyKind::Sig), &[left], &[right]) => this.are_equivalent(left, right),
                (Op::Aead(_), &[left, left_aad, left_nonce], &[right, right_aad, right_nonce]) => {
                    let [data, key, counter] = this.fresh_ghosts();
                    this.are_equivalent(left, right)
                        && this.proves_same(left_aad.apply(&[data, key]), right_aad.apply(&[data, key]))
                        && this.proves(left_nonce.apply(&[counter]).equals(right_nonce.apply(&[counter])))
                }
                (Op::Kdf | Op::DualKdf, ..) => {
                    let [other, info, key] = this.fresh_ghosts();
                    let [left, right] = [left, right].map(|table| cases_of(table, other, info, key));
                    left.len() == right.len()
                        && left.iter().zip(right).all(|(&left, &right)| this.same_case(left, right))
                }
                _ => false,
            })
    }

    fn same_case(&mut self, left: Term, right: Term) -> bool {
        if left.binders() != right.binders() {
            return false;
        }
        let indices = self.fresh_indices(left.binders());
        let (left, right) = (Case::open(left, &indices), Case::open(right, &indices));
        left.row.len() == right.row.len()
            && self.proves_same(left.condition, right.condition)
            && (left.row.iter().zip(right.row))
                .all(|(left, right)| left.op() == right.op() && self.same_name_type(left.args()[0], right.args()[0]))
    }

    fn proves_same(&mut self, left: Term, right: Term) -> bool {
        left == right || self.proves(left.iff(right))
    }

    fn are_equivalent(&mut self, left: Term, right: Term) -> bool {
        self.includes(left, right) && self.includes(right, left)
    }
}
