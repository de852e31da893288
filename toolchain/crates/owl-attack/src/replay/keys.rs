//! Which bytes are names, and whether each is secret.
//!
//! Whenever anybody computes an output of the KDF, it is looked up in the tables of the keys among
//! its inputs. It counts as a derived name only if some key is certainly secret and all the tables
//! that apply agree. Of any other output nothing is known, so no attack can rest on its label.

use std::rc::Rc;

use owl_resolve::ir::{
    DeclKind, KdfTable, LengthConstant, MemberId, NameBody, NameExpr, NameKind, NameType,
    NameTypeKind, Strictness,
};

use super::truth::Truth;
use super::value::{Bytes, Env, Value};
use super::world::World;
use crate::plan::{Name, Primitive};

/// A table's condition may itself derive a key.
const MOST_NESTED_LOOKUPS: u32 = 4;

/// A value that is a name.
pub struct Key<'a> {
    /// `None` for an abstract name.
    pub ty: Option<&'a NameType>,
    /// The variables of that name type.
    pub env: Env,
    pub origin: Origin,
}

pub enum Origin {
    Base(Name),
    Derived(Strictness),
}

/// What a name expression denotes.
pub enum Denoted<'a> {
    Base(Name),
    /// With the name type as it is written, and the variables of that.
    Derived(Bytes, &'a NameType, Env),
    Unknown,
}

/// A table that may apply to a derivation.
struct Applicable<'a> {
    table: &'a KdfTable,
    env: Env,
    is_secret: Truth,
}

impl<'a> World<'a> {
    pub fn denote(&self, name: &'a NameExpr, env: &Env) -> Denoted<'a> {
        match &name.kind {
            NameKind::Derived { slice, ty, inputs } => {
                let (offset, length) = self.model.extent(slice);
                self.pure(Primitive::Kdf { offset, length }, &self.values(&inputs[..], env))
                    .bytes()
                    .map_or(Denoted::Unknown, |value| Denoted::Derived(value, ty, env.clone()))
            }
            NameKind::Declared { id, indices, args } => match self.model.kind(*id) {
                Some(DeclKind::Name {
                    indices: binders,
                    body: NameBody::Abbreviation { params, target },
                    ..
                }) => {
                    let mut inner = env.pass(binders.all(), indices.all());
                    inner.set_all(params.iter().copied(), &self.values(args, env));
                    self.denote(target, &inner)
                }
                _ => env
                    .indices(indices.all())
                    .map_or(Denoted::Unknown, |indices| Denoted::Base(Name { id: *id, indices })),
            },
        }
    }

    pub fn get(&self, name: &'a NameExpr, env: &Env) -> Value {
        match self.denote(name, env) {
            Denoted::Base(name) => self.value_of(&name).map_or(Value::Unknown, Value::Bytes),
            Denoted::Derived(value, ..) => Value::Bytes(value),
            Denoted::Unknown => Value::Unknown,
        }
    }

    /// The name's type, with `nametype`s expanded, and its variables.
    pub fn type_of(&self, name: &'a NameExpr, env: &Env) -> Option<(&'a NameType, Env)> {
        match self.denote(name, env) {
            Denoted::Base(name) => {
                let env = Env::at(self.model.name_indices(name.id)?, &name.indices);
                Some(self.expand(self.model.name_type(name.id)?, &env))
            }
            Denoted::Derived(_, ty, env) => Some(self.expand(ty, &env)),
            Denoted::Unknown => None,
        }
    }

    pub fn expand(&self, ty: &'a NameType, env: &Env) -> (&'a NameType, Env) {
        if let NameTypeKind::Named { id, indices, args } = &ty.kind
            && let Some(DeclKind::NameType { indices: binders, params, body, .. }) =
                self.model.kind(*id)
        {
            let mut inner = env.pass(binders.all(), indices.all());
            inner.set_all(params.iter().copied(), &self.values(args, env));
            return self.expand(body, &inner);
        }
        (ty, env.clone())
    }

    pub fn key(&self, value: &[u8]) -> Option<Rc<Key<'a>>> {
        self.keys.borrow().get(value).cloned()
    }

    /// The last index of the model stands for all later ones. No rule can tell indices apart, so
    /// the corrupt names are still closed under the rules.
    pub fn is_secret_name(&self, name: &Name) -> Truth {
        let last = self.model.index_count() - 1;
        let indices = name.indices.iter().map(|&index| index.min(last)).collect();
        match self.corruption.has(&Name { id: name.id, indices }) {
            true => Truth::False,
            false if self.doubtful.contains(name) => Truth::Unknown,
            false => Truth::True,
        }
    }

    /// Whether these bytes are a name that is not corrupt.
    pub fn is_secret(&self, value: &[u8]) -> Truth {
        match self.key(value).as_deref().map(|key| &key.origin) {
            None => Truth::Unknown,
            Some(Origin::Base(name)) => self.is_secret_name(name),
            Some(Origin::Derived(Strictness::Strict)) => Truth::True,
            Some(Origin::Derived(Strictness::Public)) => Truth::False,
            Some(Origin::Derived(Strictness::Unmarked)) => match self.taken.contains(value) {
                true => Truth::False,
                false if self.corruption.rules_give_derived() => Truth::Unknown,
                false => Truth::True,
            },
        }
    }

    /// How many derivations, each the salt of the next, have led to these bytes.
    pub fn kdf_depth(&self, value: &[u8]) -> u64 {
        self.depths.borrow().get(value).copied().unwrap_or(0)
    }

    /// Notes what `output` is, which lies at `extent` in the stream for these inputs.
    pub fn classify(&self, inputs: [&[u8]; 3], extent: (u64, u64), output: &Bytes) {
        let steps = self.kdf_depth(inputs[0]) + 1;
        self.depths.borrow_mut().insert(output.clone(), steps);
        let depth = self.lookups.get();
        if depth < MOST_NESTED_LOOKUPS && self.key(output).is_none() {
            self.lookups.set(depth + 1);
            if let Some(key) = self.look_up(inputs, extent) {
                self.keys.borrow_mut().insert(output.clone(), Rc::new(key));
            }
            self.lookups.set(depth);
        }
    }

    fn look_up(&self, inputs: [&[u8]; 3], extent: (u64, u64)) -> Option<Key<'a>> {
        let mut found: Option<(Strictness, &NameType, Env)> = None;
        for Applicable { table, mut env, is_secret } in self.tables_for(inputs) {
            if is_secret.is_false() {
                continue;
            }
            for case in &table.cases {
                for at in self.model.tuples(case.indices.len()) {
                    case.indices.iter().zip(at).for_each(|(var, it)| env.set_index(*var, Some(it)));
                    match self.holds(&case.condition, &mut env).and(|| is_secret) {
                        Truth::False => continue,
                        Truth::Unknown => return None,
                        Truth::True => {}
                    }
                    let (strictness, ty) = self.output_at(&case.row, extent)?;
                    if found.get_or_insert_with(|| (*strictness, ty, env.clone())).0 != *strictness
                    {
                        return None;
                    }
                }
            }
        }
        let (strictness, ty, env) = found?;
        Some(Key { ty: Some(ty), env, origin: Origin::Derived(strictness) })
    }

    fn output_at(
        &self,
        row: &'a [(Strictness, NameType)],
        extent: (u64, u64),
    ) -> Option<&'a (Strictness, NameType)> {
        let mut offset = 0;
        for output in row {
            let length = self.model.size(self.model.keyword(&output.1)?.1);
            if (offset, length) == extent {
                return Some(output);
            }
            offset += length;
        }
        None
    }

    /// The table of the salt, and those of the keys and shared secrets within the key material.
    fn tables_for(&self, [salt, material, info]: [&[u8]; 3]) -> Vec<Applicable<'a>> {
        let bound = |table: &'a KdfTable, mut env: Env, other: &[u8], own: &[u8], is_secret| {
            env.set_all(table.binders, &[other, info, own].map(|it| Value::Bytes(it.into())));
            Applicable { table, env, is_secret }
        };
        let type_of = |value: &[u8]| {
            let key = self.key(value)?;
            let (ty, env) = self.expand(key.ty?, &key.env);
            Some((&ty.kind, env))
        };
        let mut tables = Vec::new();
        if let Some((NameTypeKind::Kdf(table), env)) = type_of(salt) {
            tables.push(bound(table, env, material, salt, self.is_secret(salt)));
        }
        for piece in material.windows(self.model.size(LengthConstant::KdfKey) as usize) {
            if let Some((NameTypeKind::DualKdf(table), env)) = type_of(piece) {
                tables.push(bound(table, env, salt, piece, self.is_secret(piece)));
            }
        }
        for piece in material.windows(self.model.size(LengthConstant::Group) as usize) {
            let Some(pair) = self.shared_secrets.borrow().get(piece).cloned() else { continue };
            let is_secret = Truth::all(pair.iter().map(|name| self.is_secret_name(name)));
            for (_, table, env) in self.odh_tables(&pair) {
                tables.push(bound(table, env, salt, piece, is_secret));
            }
        }
        tables
    }

    /// Each instance of an `odh` on these two names, in either order.
    pub fn odh_tables(&self, pair: &[Name; 2]) -> Vec<(MemberId, &'a KdfTable, Env)> {
        let mut found = Vec::new();
        for decl in &self.model.decls {
            let DeclKind::Odh { id, indices, names, table } = &decl.kind else { continue };
            for at in self.model.tuples(indices.all().count()).take_while(|_| self.step()) {
                let env = Env::at(indices, &at);
                if let [Denoted::Base(first), Denoted::Base(second)] =
                    names.each_ref().map(|name| self.denote(name, &env))
                    && ([&first, &second] == pair.each_ref()
                        || [&second, &first] == pair.each_ref())
                {
                    found.push((*id, table, env));
                }
            }
        }
        found
    }
}
