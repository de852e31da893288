//! Which outputs of the KDF are secret names, and which can be stolen, as the program's tables say.

use owl_resolve::ir::{Decl, DeclKind, KdfTable, NameBody, NameType, NameTypeKind, Strictness};

use super::Solver;
use super::order::Moment;
use super::pattern::{Aim, Need, Pattern};
use super::truth::Truth;
use crate::model::Model;
use crate::search::formula::Logic;
use crate::search::paths::Kind;
use crate::search::phrases::{NameTypeIn, Scope};
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Sort, Term};

/// A table's conditions may ask about names that are derived by that table.
const MOST_NESTED: u32 = 4;

/// What a table says of an output.
type Entry<'m> = (Strictness, Scope, &'m NameType);

/// An `odh` declaration, at bound indices.
struct Odh<'m> {
    scope: Scope,
    indices: Vec<Term>,
    secret: Term,
    table: &'m KdfTable,
}

/// The table that is written in the name type itself.
fn own_table(ty: &NameType) -> Option<&KdfTable> {
    match &ty.kind {
        NameTypeKind::Kdf(table) | NameTypeKind::DualKdf(table) => Some(table),
        _ => None,
    }
}

fn table_of<'m>(model: &Model<'m>, ty: &'m NameType) -> Option<&'m KdfTable> {
    if let NameTypeKind::Named { id, .. } = ty.kind
        && let Some(DeclKind::NameType { body, .. }) = model.kind(id)
    {
        return table_of(model, body);
    }
    own_table(ty)
}

/// The offset and the length of each output in a row.
fn extents<'r>(
    model: &'r Model,
    row: &'r [(Strictness, NameType)],
) -> impl Iterator<Item = (u64, u64)> + 'r {
    row.iter().scan(0, |end, (_, ty)| {
        let length = model.size(model.keyword(ty)?.1);
        *end += length;
        Some((*end - length, length))
    })
}

/// Those of all outputs that are not `strict`, each with its mark.
pub(super) fn lax_outputs(model: &Model) -> Vec<((u64, u64), Strictness)> {
    let mut tables = Vec::from_iter(model.decls.iter().filter_map(|decl| match &decl.kind {
        DeclKind::Name { body: NameBody::Base { ty, .. }, .. }
        | DeclKind::NameType { body: ty, .. } => own_table(ty),
        DeclKind::Odh { table, .. } => Some(table),
        _ => None,
    }));
    let mut found = Vec::new();
    while let Some(table) = tables.pop() {
        for case in &table.cases {
            for ((strictness, ty), extent) in case.row.iter().zip(extents(model, &case.row)) {
                found.extend((*strictness != Strictness::Strict).then_some((extent, *strictness)));
                tables.extend(own_table(ty));
            }
        }
    }
    found
}

impl<'m> Solver<'_, 'm> {
    /// Whether the value is a base name that is not corrupt, or an output that a table calls secret
    /// under a key that is such a name in turn.
    pub(super) fn is_secret_name(&mut self, pattern: &Pattern, value: Term) -> bool {
        if self.reader.store.as_name(value).is_some() {
            return !self.is_corrupt(pattern, value) && !self.is_misdirected(pattern, value);
        }
        self.look_up(|this| this.secret_type(pattern, value)).is_some()
    }

    /// Runs a lookup in the tables, and tidies up after it. A link that outlived it would look like
    /// progress to [`Self::simplify`].
    fn look_up<T>(&mut self, lookup: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.lookups >= MOST_NESTED {
            self.doubt = Some("the conditions of KDF tables are nested too deeply");
            return None;
        } else if self.lookups == 0 {
            self.unmet.clear();
        }
        self.lookups += 1;
        let mark = self.reader.store.mark();
        let found = lookup(self);
        self.lookups -= 1;
        if self.lookups == 0 {
            let store = &mut self.reader.store;
            self.unmet.iter_mut().for_each(|case| *case = store.snapshot(*case));
            store.unlink(mark);
            self.reader.leave_all();
            self.reader.definitions.clear();
        }
        found
    }

    /// The formulas with which a table would come to apply to an output that must be a name.
    pub(super) fn unmet_cases(&mut self, pattern: &Pattern) -> Vec<Term> {
        let mut fewest: Option<Vec<Term>> = None;
        for need in &pattern.needs {
            let is_name = match *need {
                Need::Taken(output) => {
                    let entry = self.look_up(|this| this.entry_of(pattern, output));
                    entry.is_some_and(|(strictness, ..)| strictness != Strictness::Strict)
                }
                Need::Holds { formula, .. } => {
                    let (Logic::Corrupt, core, false) = self.literal(formula) else { continue };
                    let [name] = self.reader.store.parts(core);
                    self.look_up(|this| this.secret_type(pattern, name)).is_some()
                }
                _ => continue,
            };
            // All must be names, so any that is none gives every way on.
            if !is_name && fewest.as_ref().is_none_or(|it| self.unmet.len() < it.len()) {
                fewest = Some(std::mem::take(&mut self.unmet));
            }
        }
        fewest.unwrap_or_default()
    }

    /// Whether only the indices in it are still open.
    fn is_fixed(&self, term: Term) -> bool {
        let store = &self.reader.store;
        store
            .variables(&[term])
            .iter()
            .all(|&it| matches!(store.op(it), Op::Var { sort: Sort::Index, .. }))
    }

    /// Whether a table may let the attacker have this piece without its key.
    pub(super) fn may_be_taken(&mut self, pattern: &Pattern, piece: Term) -> bool {
        let Op::Apply(Crypto::Kdf { offset, length }) = self.reader.store.op(piece) else {
            return false;
        };
        if self.lax_outputs.iter().all(|&(extent, _)| extent != (offset, length)) {
            return false;
        }
        let Some(entries) = self.look_up(|this| this.possible_entries(pattern, piece)) else {
            return true;
        };
        // Thefts only grow, so an output with no secret input never gets one.
        entries.iter().any(|&&(it, _)| it != Strictness::Strict)
            && (self.look_up(|this| this.entry_of(pattern, piece)).is_some()
                || !self.unmet.is_empty())
    }

    pub(super) fn has_unmarked_outputs(&self) -> bool {
        self.lax_outputs.iter().any(|&(_, it)| it == Strictness::Unmarked)
    }

    /// All that tables may say of an output, whatever their conditions. `None` if an input may yet
    /// become any key.
    fn possible_entries(
        &mut self,
        pattern: &Pattern,
        output: Term,
    ) -> Option<Vec<&'m (Strictness, NameType)>> {
        let (model, store) = (self.reader.model, &mut self.reader.store);
        let Op::Apply(Crypto::Kdf { offset, length }) = store.op(output) else {
            return Some(Vec::new());
        };
        let [salt, material] = store.parts(output);
        let mut tables = Vec::new();
        for key in [store.pieces(salt), store.pieces(material)].concat() {
            tables.extend(self.possible_tables(pattern, key)?);
        }
        tables.sort_by_key(|&it| std::ptr::from_ref(it));
        tables.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let rows = tables.into_iter().flat_map(|table| &table.cases).map(|case| &case.row);
        let entry =
            |row: &'m Vec<_>| row.get(extents(model, row).position(|it| it == (offset, length))?);
        Some(rows.filter_map(entry).collect())
    }

    /// What the attacker has is no secret key, unless a secret has leaked.
    fn possible_tables(&mut self, pattern: &Pattern, key: Term) -> Option<Vec<&'m KdfTable>> {
        let is_output = matches!(self.reader.store.op(key), Op::Apply(Crypto::Kdf { .. }));
        if !is_output
            && (self.is_known_by(pattern, key, Moment::END)
                || self.is_given(pattern, key, Moment::END))
        {
            return Some(Vec::new());
        }
        let (model, store) = (self.reader.model, &self.reader.store);
        let types = match (store.op(key), store.as_name(key)) {
            (_, Some((id, _))) => Vec::from_iter(model.name_type(id)),
            (Op::Var { .. }, _) => return None,
            (Op::Apply(Crypto::Dh), _) => {
                let odhs = self.odhs();
                let may_be =
                    odhs.into_iter().filter(|it| self.reader.store.may_equal(key, it.secret));
                return Some(may_be.map(|it| it.table).collect());
            }
            _ => self.possible_entries(pattern, key)?.into_iter().map(|it| &it.1).collect(),
        };
        Some(types.into_iter().filter_map(|ty| table_of(model, ty)).collect())
    }

    fn odhs(&mut self) -> Vec<Odh<'m>> {
        let model = self.reader.model;
        let instance = |&decl: &&'m Decl| {
            let DeclKind::Odh { indices, names, table, .. } = &decl.kind else { return None };
            let scope = self.reader.enter(decl, [], &[]);
            let indices = self.reader.quantify_indices(scope, &Vec::from_iter(indices.all()));
            let secret = self.reader.shared_secret(scope, &names[0], &names[1]);
            Some(Odh { scope, indices, secret, table })
        };
        model.decls.iter().filter_map(instance).collect()
    }

    /// Tests the theft of an output once its table is known, and steals what the output protects.
    pub(super) fn take_output(&mut self, pattern: &mut Pattern, output: Term) -> Option<()> {
        pattern.needs.push(Need::Taken(output));
        if !self.may_be_taken(pattern, output) {
            return None;
        } else if !pattern.is_closing && !self.is_fixed(output) {
            return Some(());
        }
        let found = self.look_up(|this| {
            let (strictness, scope, ty) = this.entry_of(pattern, output)?;
            Some((strictness, this.reader.protected(scope, ty)))
        });
        let is_goals_secret = match pattern.aim {
            Aim::Goal { secret: Some(secret), .. } => self.reader.store.same(secret, output),
            _ => false,
        };
        let protected = match found {
            None => return (!pattern.is_closing).then_some(()),
            Some((Strictness::Public, _)) => Vec::new(),
            Some((Strictness::Unmarked, protected)) if !is_goals_secret => protected,
            Some((Strictness::Strict | Strictness::Unmarked, _)) => return None,
        };
        for name in protected {
            let is_listed = pattern.fallen.iter().any(|&it| self.reader.store.same(it, name));
            if !is_listed && !self.is_corrupt(pattern, name) {
                pattern.fallen.push(name);
                self.steal(pattern, name)?;
            }
        }
        Some(())
    }

    /// Whether it is the secret of an encapsulation to a key that the run received. The attacker
    /// may have named that key, so the program can treat the secret as public.
    fn is_misdirected(&self, pattern: &Pattern, secret: Term) -> bool {
        let store = &self.reader.store;
        let Some(coins) = store.coins(secret) else { return false };
        pattern.events.iter().any(|event| {
            let step = &self.paths[event.step];
            matches!(step.kind, Kind::Count { counter: None, .. })
                && store.resolve(store.args(event.terms)[1]) == store.resolve(store.args(coins)[0])
                && store.published_key(store.args(step.terms)[0]).is_none()
        })
    }

    fn secret_type(&mut self, pattern: &Pattern, value: Term) -> Option<NameTypeIn<'m>> {
        let [piece] = self.reader.store.pieces(value)[..] else { return None };
        if let Some((id, indices)) = self.reader.store.as_name(piece) {
            return self
                .reader
                .declared_type(id, &indices)
                .filter(|_| !self.is_corrupt(pattern, piece));
        }
        let (strictness, scope, ty) = self.entry_of(pattern, piece)?;
        let is_taken = pattern.taken.iter().any(|&it| self.reader.store.same(it, piece));
        (strictness != Strictness::Public && !is_taken).then(|| self.reader.expand(scope, ty))
    }

    /// What the table of a secret input says of this output.
    fn entry_of(&mut self, pattern: &Pattern, piece: Term) -> Option<Entry<'m>> {
        let Op::Apply(Crypto::Kdf { offset, length }) = self.reader.store.op(piece) else {
            return None;
        };
        let ([salt, material, info], extent) = (self.reader.store.parts(piece), (offset, length));
        if let Some((scope, NameTypeKind::Kdf(table))) = self.secret_type(pattern, salt)
            && let Some(found) = self.output(pattern, scope, table, [material, info, salt], extent)
        {
            return Some(found);
        }
        self.reader.store.pieces(material).into_iter().find_map(|key| {
            let (scope, table) = match self.secret_type(pattern, key) {
                Some((scope, NameTypeKind::DualKdf(table))) => (scope, table),
                _ => self.odh_table(pattern, key)?,
            };
            self.output(pattern, scope, table, [salt, info, key], extent)
        })
    }

    /// The table of the `odh` that this is the secret of, if both its names are secret.
    fn odh_table(&mut self, pattern: &Pattern, secret: Term) -> Option<(Scope, &'m KdfTable)> {
        let (_, exponents) = self.reader.store.powers(secret);
        if exponents.is_empty() || exponents.iter().any(|&it| self.is_corrupt(pattern, it)) {
            return None;
        }
        self.odhs().into_iter().find_map(|Odh { scope, indices, secret: declared, table }| {
            let store = &mut self.reader.store;
            if store.trial(|store| store.fit(secret, declared)) {
                return store.fit(secret, declared).then_some((scope, table));
            } else if store.may_equal(secret, declared) {
                let is_declared = store.equation(secret, declared);
                self.unmet.push(store.exists(&indices, is_declared));
            }
            None
        })
    }

    /// The output that lies at `extent`, in the first case that applies.
    fn output(
        &mut self,
        pattern: &Pattern,
        scope: Scope,
        table: &'m KdfTable,
        binders: [Term; 3],
        extent: (u64, u64),
    ) -> Option<Entry<'m>> {
        table.cases.iter().find_map(|case| {
            let place = extents(self.reader.model, &case.row).position(|it| it == extent)?;
            let applies = self.reader.applies(scope, table, case, binders);
            // What a lookup within the condition finds does not outlive its test.
            let count = self.unmet.len();
            let truth = self.truth(pattern, applies, true, Moment::END);
            self.unmet.truncate(count);
            self.unmet.extend((truth == Truth::Unmet).then_some(applies));
            (truth >= Truth::Met).then(|| (case.row[place].0, scope, &case.row[place].1))
        })
    }
}
