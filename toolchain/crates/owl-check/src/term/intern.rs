//! One copy of each term, with a summary that answers the common questions about it without a walk.

use std::hash::{BuildHasher, Hash};
use std::sync::{LazyLock, Mutex};

use owl_smt::{Fingerprint, Key};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::fields::{Field, Reader};
use super::{
    IndexKind, LabelKind, LocalityKind, NameKind, NameTypeKind, PropKind, Term, TypeKind, ValueKind,
};

/// Declares each sort: a handle, the enum of its forms, and their traversal. [`Term`] is the union
/// of the handles.
macro_rules! sorts {
    ($(
        $(#[$about:meta])*
        $sort:ident: $kind:ident {$(
            $(#[$about_form:meta])*
            $form:ident $({ $($field:ident: $ty:ty),* })?,
        )*}
    )*) => {
        use super::fields::{Edit, Field, Reader};
        use super::intern::{Interner, Node, Summary};

        /// A term of any sort, for the walks that treat all sorts alike.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Term {
            $($sort($sort),)*
        }

        impl Term {
            pub(super) fn summary(self) -> &'static Summary {
                match self {
                    $(Self::$sort(term) => &term.0.summary,)*
                }
            }

            pub(super) fn read_form(self, reader: &mut impl Reader) {
                match self {
                    $(Self::$sort(term) => term.kind().read(reader),)*
                }
            }

            /// The same form, with `edit` applied to the terms directly in it.
            pub(super) fn map_parts(self, depth: u32, edit: &mut Edit) -> Term {
                match self {
                    $(Self::$sort(term) => term.map_parts(depth, edit).into(),)*
                }
            }
        }

        $(
            $(#[$about])*
            #[derive(Clone, Copy)]
            pub struct $sort(&'static Node<$kind>);

            #[doc = concat!("The forms of [`", stringify!($sort), "`].")]
            #[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum $kind {
                $($(#[$about_form])* $form $({ $($field: $ty),* })?,)*
            }

            impl $sort {
                /// Builds exactly this term. The named constructors also simplify.
                pub fn new(kind: $kind) -> Self {
                    use std::sync::LazyLock;
                    static TERMS: LazyLock<Interner<$kind>> = LazyLock::new(Interner::new);
                    Self(TERMS.intern(kind))
                }

                /// Its outermost form.
                pub fn kind(self) -> &'static $kind {
                    &self.0.kind
                }

                fn map_parts(self, depth: u32, edit: &mut Edit) -> Self {
                    let kind = self.kind().map(depth, edit);
                    if kind == *self.kind() { self } else { <Self as super::Sorted>::rebuilt(kind) }
                }
            }

            impl Field for $kind {
                fn read(&self, reader: &mut impl Reader) {
                    reader.form(std::mem::discriminant(self));
                    match self {
                        $(Self::$form $({ $($field),* })? => {
                            $($($field.read(reader);)*)?
                        })*
                    }
                }

                fn map(&self, depth: u32, edit: &mut Edit) -> Self {
                    match self {
                        $(Self::$form $({ $($field),* })? => {
                            Self::$form $({ $($field: Field::map($field, depth, edit)),* })?
                        })*
                    }
                }
            }

            impl Field for $sort {
                fn read(&self, reader: &mut impl Reader) {
                    reader.term(Term::$sort(*self));
                }

                fn map(&self, depth: u32, edit: &mut Edit) -> Self {
                    match edit(Term::$sort(*self), depth) {
                        Term::$sort(term) => term,
                        _ => unreachable!("a variable is replaced only by a term of its sort"),
                    }
                }
            }

            impl From<$sort> for Term {
                fn from(term: $sort) -> Self {
                    Self::$sort(term)
                }
            }

            impl PartialEq for $sort {
                fn eq(&self, other: &Self) -> bool {
                    std::ptr::eq(self.0, other.0)
                }
            }

            impl Eq for $sort {}

            impl Ord for $sort {
                fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                    match self == other {
                        true => std::cmp::Ordering::Equal,
                        false => self.kind().cmp(other.kind()),
                    }
                }
            }

            impl PartialOrd for $sort {
                fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                    Some(self.cmp(other))
                }
            }

            impl std::hash::Hash for $sort {
                fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                    state.write_u64(self.0.hash);
                }
            }

            impl std::fmt::Debug for $sort {
                fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                    self.kind().fmt(formatter)
                }
            }

            /// As its digest, for the proof cache.
            impl serde::Serialize for $sort {
                fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                    super::intern::digest(self).serialize(to)
                }
            }
        )*
    };
}

/// A common term, which is looked up only once.
macro_rules! constant {
    ($sort:ident, $kind:expr) => {{
        static TERM: std::sync::LazyLock<$sort> = std::sync::LazyLock::new(|| $sort::new($kind));
        *TERM
    }};
}

pub(super) use {constant, sorts};

pub struct Node<K> {
    pub kind: K,
    /// Of the structure alone, so that a hash table lists its terms alike in every run.
    pub hash: u64,
    pub summary: Summary,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// How many binders must lie around it to close it.
    pub loose: u32,
    /// How long a context must be to hold all its variables.
    pub level: u32,
    pub depth: u32,
    /// How many forms it has when written out for the solver.
    pub size: u32,
    /// Whether a value variable of the context occurs.
    pub has_values: bool,
}

type Shard<K> = Mutex<FxHashMap<u64, Vec<&'static Node<K>>>>;

/// The terms of one sort. They are never freed: checking an edited program again makes mostly the
/// same ones.
pub struct Interner<K: 'static>([Shard<K>; 16]);

impl<K: Form> Interner<K> {
    pub fn new() -> Self {
        Self(Default::default())
    }

    pub fn intern(&self, kind: K) -> &'static Node<K> {
        let hash = FxBuildHasher.hash_one(&kind);
        let mut shard =
            self.0[(hash >> 32) as usize % 16].lock().expect("interning does not panic");
        let bucket = shard.entry(hash).or_default();
        if let Some(&node) = bucket.iter().find(|node| node.kind == kind) {
            return node;
        }
        let mut fields = Summariser::default();
        kind.read(&mut fields);
        let node = &*Box::leak(Box::new(Node { hash, summary: kind.summary(fields), kind }));
        bucket.push(node);
        node
    }
}

/// The forms of one sort.
pub trait Form: Field + Eq + Hash {
    /// `fields` has read all of this form.
    fn summary(&self, fields: Summariser) -> Summary {
        fields.finish()
    }
}

impl Form for LocalityKind {}
impl Form for NameKind {}
impl Form for NameTypeKind {}
impl Form for LabelKind {}
impl Form for PropKind {}
impl Form for TypeKind {}

impl Form for IndexKind {
    fn summary(&self, fields: Summariser) -> Summary {
        match *self {
            Self::Free { level, .. } => Summary { level: level + 1, ..fields.finish() },
            Self::Bound { distance } => Summary { loose: distance + 1, ..fields.finish() },
        }
    }
}

impl Form for ValueKind {
    fn summary(&self, fields: Summariser) -> Summary {
        match *self {
            Self::Free { level } => {
                Summary { level: level + 1, has_values: true, ..fields.finish() }
            }
            Self::Bound { distance } => Summary { loose: distance + 1, ..fields.finish() },
            // The encoder gives a closed application a name, and writes it out once.
            Self::Apply { .. } | Self::Gkdf { .. } => {
                let summary = fields.finish();
                if summary.loose == 0 { Summary { size: 1, ..summary } } else { summary }
            }
            _ => fields.finish(),
        }
    }
}

/// Sums up a form from the summaries of its parts.
#[derive(Default)]
pub struct Summariser {
    parts: Summary,
}

impl Summariser {
    fn add(&mut self, part: &Summary) {
        let all = &mut self.parts;
        all.loose = all.loose.max(part.loose);
        all.level = all.level.max(part.level);
        all.depth = all.depth.max(part.depth);
        all.size = all.size.saturating_add(part.size);
        all.has_values |= part.has_values;
    }

    fn finish(self) -> Summary {
        let (depth, size) = (self.parts.depth + 1, self.parts.size.saturating_add(1));
        Summary { depth, size, ..self.parts }
    }
}

impl Reader for Summariser {
    fn term(&mut self, term: Term) {
        self.add(term.summary());
    }

    fn group(&mut self, binders: u32, read: impl FnOnce(&mut Self)) {
        let mut inner = Self::default();
        read(&mut inner);
        let summary = inner.finish();
        self.add(&Summary { loose: summary.loose.saturating_sub(binders), ..summary });
    }
}

/// A SHA-256 of the structure.
pub fn digest(field: &impl Field) -> Key {
    static KNOWN: LazyLock<Mutex<FxHashMap<Term, Key>>> = LazyLock::new(Mutex::default);
    let mut digester = Digester {
        fingerprint: Fingerprint::default(),
        known: &mut KNOWN.lock().expect("hashing does not panic"),
    };
    field.read(&mut digester);
    digester.fingerprint.key()
}

/// Marks each thing that it reads with what it is, so that no two terms give the same text.
struct Digester<'a> {
    fingerprint: Fingerprint,
    known: &'a mut FxHashMap<Term, Key>,
}

impl Reader for Digester<'_> {
    fn term(&mut self, term: Term) {
        if !self.known.contains_key(&term) {
            let mut inner = Digester { fingerprint: Fingerprint::default(), known: self.known };
            inner.form(std::mem::discriminant(&term));
            term.read_form(&mut inner);
            let key = inner.fingerprint.key();
            self.known.insert(term, key);
        }
        self.fingerprint.add(&(b't', self.known[&term]));
    }

    fn form(&mut self, form: impl Hash) {
        self.fingerprint.add(&(b'f', form));
    }

    fn datum<T: Hash>(&mut self, datum: &T) {
        self.fingerprint.add(&(b'd', datum));
    }

    fn group(&mut self, _: u32, read: impl FnOnce(&mut Self)) {
        self.fingerprint.add(&b'(');
        read(self);
        self.fingerprint.add(&b')');
    }
}
