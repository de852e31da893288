//! Declarations: each is checked against the earlier ones, and becomes an entry or an axiom.

use std::sync::Arc;

use owl_diagnostics::Span;
use owl_resolve::ir::{
    self, Decl, DeclKind, Def, Indices, KdfTable, Label, Locality, MemberId, NameBody, NameExpr, Sort, Type, Var,
};

use super::lemmas::is_short;
use super::name_types::{Case, cases_of};
use crate::checker::{Checked, Checker};
use crate::env::{Entry, Enum, Odh, OdhUse, Signature, Struct, Variant};
use crate::term::{Op, Term};

/// What one declaration adds.
#[derive(Default)]
pub struct Declared {
    pub entry: Option<Entry>,
    pub axioms: Vec<Term>,
    /// Whoever has the first label has the second.
    pub corruptions: Vec<(Term, Term)>,
    pub odh_use: Option<OdhUse>,
}

impl From<Entry> for Declared {
    fn from(entry: Entry) -> Self {
        Self { entry: Some(entry), ..Self::default() }
    }
}

/// A def's interface, with its indices and parameters in the context.
pub struct Head {
    pub locality: Term,
    pub indices: Vec<Term>,
    pub params: Vec<Term>,
    pub requires: Term,
    pub result: Term,
    pub signature: Signature,
}

impl<'p> Checker<'p> {
    pub fn declaration(&mut self, decl: &'p Decl) -> Checked<Declared> {
        let span = decl.span;
        Ok(match &decl.kind {
            DeclKind::SetOption { key, value } => self.set_option(key, value, span).map(|()| Declared::default())?,
            DeclKind::Locality { .. } | DeclKind::UninterpretedFunc { .. } => Declared::default(),
            DeclKind::Name { id, indices, body } => self.name_declaration(*id, indices, body, span)?,
            DeclKind::NameType { indices, params, body, .. } => {
                let binders = [self.bind_indices(indices), self.bind_ghosts(params, Sort::Bytes)].concat();
                Entry::Abbreviation(self.name_type(body)?.bind(&binders)).into()
            }
            DeclKind::Odh { id, indices, names, table } => self.odh(*id, indices, names, table, span)?,
            DeclKind::Counter { indices, locality, .. } => {
                let indices = self.bind_indices(indices);
                Entry::Counter(self.locality(locality)?.bind(&indices)).into()
            }
            DeclKind::Table { ty, locality, .. } => {
                Entry::Table { ty: self.ty(ty)?, locality: self.locality(locality)? }.into()
            }
            DeclKind::Corr { indices, values, from, to } => {
                self.corruption_rule(indices, values, &[from, to], |labels| vec![(labels[0], labels[1])])?
            }
            DeclKind::CorrGroup { indices, values, labels } => {
                self.corruption_rule(indices, values, &labels.iter().collect::<Vec<_>>(), |labels| {
                    labels.iter().map(|&label| (label, Term::join(labels.iter().copied()))).collect()
                })?
            }
            DeclKind::Type { definition: None, .. } => Entry::AbstractType.into(),
            DeclKind::Type { id, definition: Some(definition) } => self.type_definition(*id, definition)?,
            DeclKind::StandsForAbstractType(id) => {
                let what = format!("`{}` stands for an abstract type, so it", self.path(*id));
                self.require_public_length(Op::Named(*id).leaf(), &what, span).map(|()| Declared::default())?
            }
            DeclKind::Struct { id, indices, fields } => self.struct_declaration(*id, indices, fields)?,
            DeclKind::Enum { indices, variants, .. } => self.enum_declaration(indices, variants)?,
            DeclKind::Macro { indices, params, body, .. } => {
                let binders = [self.bind_indices(indices), self.bind_ghosts(params, Sort::Bytes)].concat();
                Entry::Abbreviation(self.term(body)?.bind(&binders)).into()
            }
            DeclKind::Predicate { indices, params, body, .. } => {
                let binders = [self.bind_ghosts(indices, Sort::Index), self.bind_ghosts(params, Sort::Bytes)].concat();
                Entry::Abbreviation(self.prop(body)?.bind(&binders)).into()
            }
            DeclKind::Def(def) => self.head(def)?.map(|head| Entry::Def(head.signature).into()).unwrap_or_default(),
        })
    }

    /// Makes a checked declaration visible to the later ones.
    pub fn declare(&mut self, id: Option<MemberId>, declared: Declared) {
        let (env, from) = (Arc::make_mut(&mut self.env), self.moment + 1);
        if let Some((id, entry)) = id.zip(declared.entry) {
            env.declare(id, from, entry);
        }
        declared.axioms.into_iter().for_each(|axiom| env.add_axiom(from, axiom));
        declared.odh_use.into_iter().for_each(|odh| env.add_odh(self.body, from, odh));
    }

    fn bind_ghosts(&mut self, vars: &[Var], sort: Sort) -> Vec<Term> {
        vars.iter().map(|&var| self.bind_ghost(var, sort)).collect()
    }

    fn name_declaration(
        &mut self,
        id: MemberId,
        indices: &Indices,
        body: &'p NameBody,
        span: Span,
    ) -> Checked<Declared> {
        let indices = self.bind_indices(indices);
        let name = Op::Declared(id).of(&indices);
        let (entry, axioms) = match body {
            NameBody::Abstract => (Entry::AbstractName, Vec::new()),
            NameBody::Base { ty, localities } => {
                let ty = self.name_type(ty)?;
                let holders = localities.iter().map(|at: &Locality| self.locality(at)).collect::<Checked<Vec<_>>>()?;
                let entry = Entry::BaseName { ty: ty.bind(&indices), holders: Op::List.of(&holders).bind(&indices) };
                (entry, self.flow_axioms(name, ty))
            }
            NameBody::Abbreviation { params, target } => {
                let is_completion = matches!(self.scope().get(id), Entry::AbstractName);
                if is_completion && !params.is_empty() {
                    let message = format!("`{}` was declared without value parameters", self.path(id));
                    return Err(self.error("completion-mismatch", span, message));
                }
                let binders = [indices.clone(), self.bind_ghosts(params, Sort::Bytes)].concat();
                let target = self.name(target)?;
                // A def could have given that name to any bytes that equal it, whatever its name type turns out to be.
                if is_completion && target.is_derived() && self.scope().has_bodies() {
                    let message =
                        format!("`{}` cannot turn out to be a derived name once a def has a body", self.path(id));
                    return Err(self.error("completion-mismatch", span, message));
                }
                // An abstract name is taken never to be guessed, and a short slice can be.
                if is_completion
                    && matches!(target.op(), Op::Derived(slice) if is_short(slice.kinds[slice.pick].length()))
                {
                    let message = format!("`{}` cannot turn out to be a derived name of under 16 bytes", self.path(id));
                    return Err(self.error("completion-mismatch", span, message));
                }
                // Earlier declarations still speak of the abstract name.
                let (ours, theirs) = (name.label(), target.label());
                let same = [name.value().equals(target.value()), ours.flows_to(theirs), theirs.flows_to(ours)];
                let link = same.into_iter().filter(|_| is_completion);
                (Entry::Abbreviation(target.bind(&binders)), link.collect())
            }
        };
        Ok(Declared { axioms: axioms.into_iter().map(|axiom| axiom.for_all(&indices)).collect(), ..entry.into() })
    }

    fn corruption_rule(
        &mut self,
        indices: &[Var],
        values: &[Var],
        labels: &[&'p Label],
        pairs: impl FnOnce(&[Term]) -> Vec<(Term, Term)>,
    ) -> Checked<Declared> {
        let binders = [self.bind_ghosts(indices, Sort::Index), self.bind_ghosts(values, Sort::Bytes)].concat();
        let corruptions = pairs(&labels.iter().map(|label| self.label(label)).collect::<Checked<Vec<_>>>()?);
        let mut axioms = Vec::new();
        for &(from, to) in &corruptions {
            let others = to.atoms().into_iter().filter(|&atom| atom != from);
            let implication = |atom: Term| from.flows_to(Term::adv()).implies(atom.flows_to(Term::adv()));
            axioms.extend(others.map(|atom| implication(atom).for_all(&binders)));
        }
        Ok(Declared { axioms, corruptions, ..Declared::default() })
    }

    fn type_definition(&mut self, id: MemberId, definition: &'p Type) -> Checked<Declared> {
        let ty = self.ty(definition)?;
        let mut declared = Declared::from(Entry::TypeAlias(ty));
        if matches!(self.scope().get(id), Entry::AbstractType) {
            self.require_plain(ty, "what completes an abstract type", definition.span)?;
            self.require_public_length(ty, "what completes an abstract type", definition.span)?;
            // Earlier declarations took `#t#` to cover the values of `t`.
            let (own, cover) = (Op::TypeLabel(id).leaf(), self.cover(ty));
            if cover.atoms().contains(&Op::GhostLabel.leaf()) {
                let message = "what completes an abstract type cannot have a ghost field".to_owned();
                return Err(self.error("not-plain", definition.span, message));
            }
            declared.axioms = cover.flows_to(own).conjuncts();
            declared.corruptions.push((own, cover));
        }
        Ok(declared)
    }

    fn struct_declaration(&mut self, id: MemberId, indices: &[Var], written: &'p [ir::Field]) -> Checked<Declared> {
        let mut known = self.bind_ghosts(indices, Sort::Index);
        let (mut field_names, mut fields, mut opened) = (Vec::new(), Vec::new(), Vec::new());
        for field in written {
            let ty = self.ty(&field.ty)?;
            self.scoped(|this| this.require_storable(ty, field.ty.span))?;
            field_names.push(self.vars[field.var.0 as usize].name.clone());
            fields.push(ty.bind(&known));
            let value = self.bind(field.var, ty);
            known.push(value);
            opened.push((value, ty));
        }
        Ok(Entry::Struct(Struct { field_names, fields, layout: self.struct_layout(id, &opened) }).into())
    }

    fn enum_declaration(&mut self, indices: &[Var], written: &'p [ir::Variant]) -> Checked<Declared> {
        let indices = self.bind_ghosts(indices, Sort::Index);
        let (mut variants, mut payloads) = (Vec::new(), Vec::new());
        for variant in written {
            let payload = variant.payload.as_ref().map(|ty| self.ty(ty)).transpose()?;
            payloads.push(payload);
            variants.push(Variant {
                name: variant.name.clone(),
                tag: written.iter().filter(|other| other.name < variant.name).count(),
                payload: payload.map(|ty| ty.bind(&indices)),
            });
        }
        Ok(Entry::Enum(Enum { variants, size: self.tagged_size(&payloads, &[]) }).into())
    }

    fn odh(
        &mut self,
        id: MemberId,
        indices: &Indices,
        names: &'p [NameExpr; 2],
        table: &'p KdfTable,
        span: Span,
    ) -> Checked<Declared> {
        let indices = self.bind_indices(indices);
        let pair = [self.name_of_kind(&names[0], "DH")?, self.name_of_kind(&names[1], "DH")?];
        let table = Op::DualKdf.of(&[self.table(table, span)?]);
        let odh = Odh { names: Op::List.of(&pair).bind(&indices), table: table.bind(&indices) };
        self.require_one_table(odh, &indices, span)?;

        let ([salt, secret, info], key) = (self.fresh_ghosts(), pair[0].shared_with(pair[1]));
        let mut applies = Op::False.leaf();
        for &case in cases_of(table, salt, info, key) {
            let own = self.fresh_indices(case.binders());
            applies = applies.or(Case::open(case, &own).condition.for_some(&own));
        }
        if self.speaks_of_odh(applies) {
            let message = "the conditions of an `odh` define `in_odh`, so they cannot use it".to_owned();
            return Err(self.error("circular-odh", span, message));
        }
        let prop = secret.equals(key).and(applies).for_some(&indices).bind(&[salt, secret, info]);
        Ok(Declared { odh_use: Some(OdhUse { id, span, prop }), ..Entry::Odh(odh).into() })
    }

    /// No Diffie-Hellman secret has two tables: not from two declarations, nor from two instances of one.
    fn require_one_table(&mut self, odh: Odh, indices: &[Term], span: Span) -> Checked<()> {
        let values = |odh: Odh, indices: &[Term]| [0, 1].map(|half| odh.names.apply(indices).args()[half].value());
        let ours = values(odh, indices);
        let is_same = |[a, b]: [Term; 2]| Term::all_equal(&ours, &[a, b]).or(Term::all_equal(&ours, &[b, a]));
        let others = self.fresh_indices(indices.len());
        self.require(is_same(values(odh, &others)).implies(Term::all_equal(indices, &others)), |this| {
            let message = "two instances of this `odh` may share their secret, giving it two tables".to_owned();
            this.error("overlapping-cases", span, message)
        })?;
        for earlier in self.scope().odh(self.body).0 {
            let Entry::Odh(theirs) = *self.scope().get(earlier.id) else { continue };
            let others = self.fresh_indices(theirs.names.binders());
            self.require(is_same(values(theirs, &others)).negated(), |this| {
                let message = format!("this `odh` may share its secret with `{}`", this.path(earlier.id));
                Box::new(this.error("overlapping-cases", span, message).with_step(earlier.span, "declared here"))
            })?;
        }
        Ok(())
    }

    fn speaks_of_odh(&self, prop: Term) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        let (mut waiting, mut found) = (vec![prop], false);
        while let Some(prop) = waiting.pop() {
            prop.visit(&mut |term| {
                found |= matches!(term.op(), Op::InOdh(_));
                if let Op::Predicate(id) = *term.op()
                    && let (true, Entry::Abbreviation(definition)) = (seen.insert(id), self.scope().get(id))
                {
                    waiting.push(*definition);
                }
                true
            });
        }
        found
    }

    /// Binds a def's indices and parameters. `None` for a header.
    pub fn head(&mut self, def: &'p Def) -> Checked<Option<Head>> {
        let indices = self.bind_indices(&def.indices);
        let locality = self.locality(&def.locality)?;
        let Some(written) = &def.signature else { return Ok(None) };
        let (mut known, mut typed) = (indices.clone(), Vec::new());
        for param in &written.params {
            let ty = self.ty(&param.ty)?;
            typed.push((self.vars[param.var.0 as usize].name.clone(), ty.bind(&known)));
            known.push(self.bind(param.var, ty));
        }
        let (requires, result) = (self.prop(&written.requires)?, self.ty(&written.result)?);
        let signature = Signature {
            locality: locality.bind(&indices),
            params: typed,
            requires: requires.bind(&known),
            result: result.bind(&known),
        };
        Ok(Some(Head { locality, params: known.split_off(indices.len()), indices, requires, result, signature }))
    }
}
