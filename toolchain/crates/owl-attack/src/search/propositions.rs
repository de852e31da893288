//! Propositions and labels, as formulas.

use owl_resolve::ir::{
    self, Atomic, AtomicKind, DeclKind, KdfCase, KdfTable, KeyKind, Label, LabelKind, NameExpr,
    NameTypeKind, Prop, PropKind, PublicKey, Var,
};

use super::formula::Logic;
use super::phrases::{Scope, Translator};
use super::primitives::Crypto;
use super::term::{Op, Sort, Term};

impl<'m> Translator<'m> {
    pub fn prop(&mut self, scope: Scope, prop: &'m Prop) -> Term {
        if !self.store.budget.spend(1) {
            return self.store.truth(true);
        }
        // A proposition about a field is false of bytes that are no such struct.
        let outer = self.projections.replace(Vec::new());
        let body = self.connective(scope, prop);
        let projections = std::mem::replace(&mut self.projections, outer).unwrap_or_default();
        projections
            .iter()
            .rfold(body, |body, &(value, pattern)| self.store.fits(value, pattern, body))
    }

    fn connective(&mut self, scope: Scope, prop: &'m Prop) -> Term {
        match &*prop.kind {
            PropKind::True => self.store.truth(true),
            PropKind::False => self.store.truth(false),
            PropKind::Not(inner) => self.negation(scope, inner),
            PropKind::And(a, b) => {
                let both = [self.prop(scope, a), self.prop(scope, b)];
                self.store.and(&both)
            }
            PropKind::Or(a, b) => {
                let either = [self.prop(scope, a), self.prop(scope, b)];
                self.store.or(&either)
            }
            PropKind::Implies(a, b) => {
                let either = [self.negation(scope, a), self.prop(scope, b)];
                self.store.or(&either)
            }
            PropKind::Iff(a, b) => {
                let (a, b) = (self.prop(scope, a), self.prop(scope, b));
                let not_b = self.store.not(b);
                self.store.choice(a, b, not_b)
            }
            PropKind::Equal(a, Atomic { kind: AtomicKind::Bool(true), .. }) => {
                self.condition(scope, a)
            }
            PropKind::Equal(a, b) => {
                let (a, b) = (self.atomic(scope, a), self.atomic(scope, b));
                self.store.equal(a, b)
            }
            PropKind::SameIndex(a, b) => {
                let (a, b) = (self.get(scope, *a), self.get(scope, *b));
                self.store.equal(a, b)
            }
            PropKind::Flows(from, to) => self.flows(scope, from, to),
            PropKind::Let(var, value, body) => {
                let value = self.atomic(scope, value);
                self.set(scope, *var, value);
                self.prop(scope, body)
            }
            PropKind::Forall(sort, var, body) => {
                let (var, body) = (self.quantify(scope, *var, *sort), self.prop(scope, body));
                self.store.forall(&[var], body)
            }
            PropKind::Exists(sort, var, body) => {
                let (var, body) = (self.quantify(scope, *var, *sort), self.prop(scope, body));
                self.store.exists(&[var], body)
            }
            PropKind::Aad(name, data) => {
                let (value, data) = (self.name(scope, name), self.atomic(scope, data));
                let Some((inner, NameTypeKind::Aead { aad, key, condition, .. })) =
                    self.type_of(scope, name)
                else {
                    return self.unreadable("`aad` of a name that is no `st_aead` key");
                };
                self.set(inner, *aad, data);
                self.set(inner, *key, value);
                self.prop(inner, condition)
            }
            PropKind::Happened { def, indices, args } => {
                let operands = self.operands(scope, indices, args);
                let args = [Some(self.store.tuple(&operands)), self.occasion];
                let args = Vec::from_iter(args.into_iter().flatten());
                self.store.formula(Logic::Happened(*def), &args)
            }
            PropKind::InOdh(inputs) => self.in_odh(scope, inputs),
            PropKind::Honest(kind, key, ciphertext) => self.honest(scope, *kind, key, ciphertext),
            PropKind::Predicate { id, indices: at, args } => {
                let Some(
                    decl @ ir::Decl {
                        kind: DeclKind::Predicate { indices, params, body, .. }, ..
                    },
                ) = self.model.decl(*id)
                else {
                    return self.unreadable("a predicate that has no definition");
                };
                let values = [self.get_all(scope, at.iter().copied()), self.atomics(scope, args)];
                let inner =
                    self.enter(decl, indices.iter().chain(params).copied(), &values.concat());
                self.prop(inner, body)
            }
        }
    }

    pub fn negation(&mut self, scope: Scope, prop: &'m Prop) -> Term {
        let formula = self.prop(scope, prop);
        self.store.not(formula)
    }

    pub fn unreadable(&mut self, what: &'static str) -> Term {
        self.gap.get_or_insert(what);
        self.store.formula(Logic::Unknown { granted: false }, &[])
    }

    /// Gives `var` a new bound variable as its value.
    pub fn quantify(&mut self, scope: Scope, var: Var, sort: ir::Sort) -> Term {
        let value = self.bound(if sort == ir::Sort::Index { Sort::Index } else { Sort::Bytes });
        self.set(scope, var, value);
        value
    }

    pub fn quantify_indices(&mut self, scope: Scope, vars: &[Var]) -> Vec<Term> {
        vars.iter().map(|&var| self.quantify(scope, var, ir::Sort::Index)).collect()
    }

    /// That the label flows to `adv`.
    pub fn is_public(&mut self, scope: Scope, label: &'m Label) -> Term {
        match &label.kind {
            LabelKind::Static | LabelKind::Adv => self.store.truth(true),
            LabelKind::Top | LabelKind::Ghost | LabelKind::OfType(_) => self.store.truth(false),
            LabelKind::Name(name) => {
                let value = self.name(scope, name);
                self.store.formula(Logic::Corrupt, &[value])
            }
            LabelKind::Join(parts) => {
                let all = Vec::from_iter(parts.iter().map(|it| self.is_public(scope, it)));
                self.store.and(&all)
            }
            LabelKind::Range(var, inner) => {
                let vars = self.quantify_indices(scope, &[*var]);
                let body = self.is_public(scope, inner);
                self.store.forall(&vars, body)
            }
        }
    }

    /// The value of each name in the label. A range gives one, at a free index.
    pub fn names_in(&mut self, scope: Scope, label: &'m Label) -> Vec<Term> {
        match &label.kind {
            LabelKind::Name(name) => vec![self.name(scope, name)],
            LabelKind::Join(parts) => {
                parts.iter().flat_map(|it| self.names_in(scope, it)).collect()
            }
            LabelKind::Range(var, inner) => {
                let index = self.store.var(Sort::Index, None);
                self.set(scope, *var, index);
                self.names_in(scope, inner)
            }
            LabelKind::Static
            | LabelKind::Adv
            | LabelKind::Top
            | LabelKind::Ghost
            | LabelKind::OfType(_) => Vec::new(),
        }
    }

    /// A run shows what flows to `adv`, and that nothing secret flows to what is public. Any other
    /// flow is a fact about a proof's labels, which no run can break.
    fn flows(&mut self, scope: Scope, from: &'m Label, to: &'m Label) -> Term {
        let is_public = self.is_public(scope, from);
        if matches!(to.kind, LabelKind::Adv) {
            return is_public;
        }
        let bound_is_public = self.is_public(scope, to);
        let allowed = [self.store.not(bound_is_public), is_public];
        let unknown = Logic::Unknown { granted: !self.is_claim };
        let both = [self.store.or(&allowed), self.store.formula(unknown, &[])];
        self.store.and(&both)
    }

    /// Reads what the program claims, as opposed to what it assumes.
    pub fn claimed(&mut self, read: impl FnOnce(&mut Self) -> Term) -> Term {
        self.is_claim = true;
        let formula = read(self);
        self.is_claim = false;
        formula
    }

    fn in_odh(&mut self, scope: Scope, inputs: &'m [Atomic; 3]) -> Term {
        let (model, inputs) = (self.model, self.atomics(scope, inputs));
        let body_of = |decl: &ir::Decl| decl.member().map(|id| model.program.member(id).body);
        let (mut cases, here) = (Vec::new(), body_of(self.decl(scope)));
        for &decl in model.decls.iter().filter(|decl| body_of(decl) == here) {
            let DeclKind::Odh { indices, names, table, .. } = &decl.kind else { continue };
            let inner = self.enter(decl, [], &[]);
            let vars = self.quantify_indices(inner, &Vec::from_iter(indices.all()));
            let secret = self.shared_secret(inner, &names[0], &names[1]);
            let conditions = table.cases.iter();
            let conditions =
                conditions.map(|it| self.applies(inner, table, it, [inputs[0], inputs[2], secret]));
            let conditions = Vec::from_iter(conditions);
            let both = [self.store.equal(inputs[1], secret), self.store.or(&conditions)];
            let both = self.store.and(&both);
            cases.push(self.store.exists(&vars, both));
        }
        self.store.or(&cases)
    }

    /// That the case applies, when the table's binders have these values.
    pub fn applies(
        &mut self,
        scope: Scope,
        table: &'m KdfTable,
        case: &'m KdfCase,
        values: [Term; 3],
    ) -> Term {
        table.binders.iter().zip(values).for_each(|(&var, value)| self.set(scope, var, value));
        let vars = self.quantify_indices(scope, &case.indices);
        let condition = self.prop(scope, &case.condition);
        self.store.exists(&vars, condition)
    }

    pub fn shared_secret(&mut self, scope: Scope, a: &'m NameExpr, b: &'m NameExpr) -> Term {
        let (a, b) = (self.name(scope, a), self.name(scope, b));
        let element = self.store.public_key(PublicKey::DhPk, a);
        self.store.apply(Crypto::Dh, &[element, b])
    }

    /// A party may encrypt public bytes to a key that the attacker named, and that key may be this
    /// one. So an honest ciphertext must also hold a value of the key's payload type.
    fn honest(&mut self, scope: Scope, kind: KeyKind, key: &'m NameExpr, made: &'m Atomic) -> Term {
        let (secret, ciphertext) = (self.name(scope, key), self.atomic(scope, made));
        let identity = self.bound(Sort::Coins);
        let coins = self.store.make(Op::Drawn, &[identity]);
        let (pattern, body) = match (kind, self.type_of(scope, key)) {
            (KeyKind::Kem, _) => {
                let public = self.store.public_key(PublicKey::KemPk, secret);
                (self.store.apply(Crypto::KemCiphertext, &[public, coins]), self.store.truth(true))
            }
            (KeyKind::Pke, Some((inner, NameTypeKind::Key(_, payload)))) => {
                let public = self.store.public_key(PublicKey::EncPk, secret);
                let message = self.bound(Sort::Bytes);
                let pattern = self.store.apply(Crypto::PkEnc, &[public, message, coins]);
                (pattern, self.belongs(inner, message, payload))
            }
            (KeyKind::Enc | KeyKind::Mac | KeyKind::Sig | KeyKind::Pke, _) => {
                return self.unreadable("an honest ciphertext for a key of another kind");
            }
        };
        self.store.fits(ciphertext, pattern, body)
    }
}
