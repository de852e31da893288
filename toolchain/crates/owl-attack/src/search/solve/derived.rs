//! Which outputs of the KDF are secret names, as the program's tables say.

use owl_resolve::ir::{DeclKind, KdfTable, NameTypeKind, Strictness};

use super::Solver;
use super::order::Moment;
use super::pattern::Pattern;
use super::truth::Truth;
use crate::search::paths::Kind;
use crate::search::phrases::{NameTypeIn, Scope};
use crate::search::primitives::Crypto;
use crate::search::term::{Op, Term};

/// A table's conditions may ask about names that are derived by that table.
const MOST_NESTED: u32 = 4;

impl<'m> Solver<'_, 'm> {
    /// Whether the value is a base name that is not corrupt, or an output that a table calls secret
    /// under a key that is such a name in turn.
    pub(super) fn is_secret_name(&mut self, pattern: &Pattern, value: Term) -> bool {
        if self.reader.store.as_name(value).is_some() {
            return !self.is_corrupt(pattern, value) && !self.is_misdirected(pattern, value);
        } else if self.lookups >= MOST_NESTED {
            return false;
        }
        self.lookups += 1;
        let is_secret = self.secret_type(pattern, value).is_some();
        self.lookups -= 1;
        if self.lookups == 0 {
            self.reader.leave_all();
            self.reader.definitions.clear();
        }
        is_secret
    }

    /// Whether it is the secret of an encapsulation to a key that the run received. The attacker may have
    /// named that key, so the program can treat the secret as public.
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
        if exponents.len() != 2 || exponents.iter().any(|&it| self.is_corrupt(pattern, it)) {
            return None;
        }
        self.reader.model.decls.iter().find_map(|&decl| {
            let DeclKind::Odh { indices, names, table, .. } = &decl.kind else { return None };
            let scope = self.reader.enter(decl, [], &[]);
            self.reader.quantify_indices(scope, &Vec::from_iter(indices.all()));
            let declared = self.reader.shared_secret(scope, &names[0], &names[1]);
            self.reader.store.fit(secret, declared).then_some((scope, table))
        })
    }

    /// The name type of the secret output that lies at `extent`, in the first case that applies.
    fn output(
        &mut self,
        pattern: &Pattern,
        scope: Scope,
        table: &'m KdfTable,
        binders: [Term; 3],
        extent: (u64, u64),
    ) -> Option<NameTypeIn<'m>> {
        let case = table.cases.iter().find(|case| {
            let applies = self.reader.applies(scope, table, case, binders);
            self.truth(pattern, applies, true, Moment::END) >= Truth::Met
        })?;
        let (model, mut offset) = (self.reader.model, 0);
        for (strictness, ty) in &case.row {
            let length = model.size(model.keyword(ty)?.1);
            if (offset, length) == extent && *strictness != Strictness::Public {
                return Some(self.reader.expand(scope, ty));
            }
            offset += length;
        }
        None
    }
}
