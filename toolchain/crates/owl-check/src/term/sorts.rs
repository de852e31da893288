//! The grammar of terms.
//!
//! Terms are ordered by their form, as listed here, and then by their fields. The atoms of a join
//! are sorted in that order, so reports show `adv` first, and then names as they were declared.

use std::sync::Arc;

use owl_resolve::ir::{BodyId, LengthConstant, MemberId, Slice, Sort};

use super::intern::sorts;
use super::{Bind, Func, IndexSort, KdfInputs, KeyKind, Knowledge, List, Params, PublicKey, Table};

sorts! {
    /// The number of a session or of a party.
    Index: IndexKind {
        /// A variable of the context.
        Free { level: u32, sort: IndexSort },
        /// A variable that is bound this many binders further out.
        Bound { distance: u32 },
    }

    /// A byte string, or an integer.
    Value: ValueKind {
        /// A variable of the context.
        Free { level: u32 },
        /// A variable that is bound this many binders further out.
        Bound { distance: u32 },
        Unit,
        Bool { value: bool },
        Int { value: u64 },
        Bytes { bytes: Arc<[u8]> },
        /// `|nonce|`
        Length { constant: LengthConstant },
        Get { name: Name },
        /// `get_vk(n)` and the like.
        GetPublicKey { kind: PublicKey, name: Name },
        /// One slice of the KDF's output, as plain bytes.
        Gkdf { slice: Arc<Slice>, inputs: KdfInputs },
        Apply { func: Func, params: Params, args: Box<[Value]> },
        /// What follows the tag of an enum or option.
        Payload { of: Value },
    }

    /// Where code runs.
    Locality: LocalityKind {
        Declared { id: MemberId, indices: Box<[Index]> },
    }

    /// A secret that is sampled at random, or that the KDF derives.
    Name: NameKind {
        Declared { id: MemberId, indices: Box<[Index]> },
        /// Inside a label, a derived name has no `ty`: it plays no part there.
        Derived { slice: Arc<Slice>, ty: Option<NameType>, inputs: KdfInputs },
    }

    /// What a name may be used for.
    NameType: NameTypeKind {
        Dh,
        Nonce { length: LengthConstant },
        Key { kind: KeyKind, payload: Type },
        /// `aad` is bound over the associated data and the key, and `nonce` over the counter's value.
        Aead { counter: MemberId, payload: Type, aad: Bind<Prop>, nonce: Bind<Value> },
        /// `kdf` or `dualkdf`
        Kdf { table: Table },
    }

    /// What a value may reveal. Every form but `Join` is an *atom*.
    Label: LabelKind {
        Adv,
        Top,
        Ghost,
        /// `[n]`
        OfName { name: Name },
        /// `#t#`
        OfType { id: MemberId },
        /// Sorted, without repeats, and never of one atom. `static` is the empty join.
        Join { atoms: Box<[Label]> },
        /// The join of an atom over all values of a variable.
        Range { sort: Sort, atom: Bind<Label> },
    }

    /// A proposition.
    Prop: PropKind {
        True,
        False,
        Not { inner: Prop },
        And { left: Prop, right: Prop },
        Or { left: Prop, right: Prop },
        Implies { premise: Prop, conclusion: Prop },
        Equal { left: Value, right: Value },
        SameIndex { left: Index, right: Index },
        /// HKDF may take the two for one salt.
        SameSalt { left: Value, right: Value },
        Flows { atom: Label, target: Label },
        Forall { sort: Sort, body: Bind<Prop> },
        Exists { sort: Sort, body: Bind<Prop> },
        Happened { def: MemberId, indices: List<Index>, args: List<Value> },
        Predicate { id: MemberId, indices: List<Index>, args: List<Value> },
        /// `meaning` at these arguments, which the solver unfolds only when it knows this to hold.
        /// `meaning` binds at least a key, and has no other variables. It occurs only in axioms.
        Defined { meaning: Bind<Prop>, indices: List<Index>, args: List<Value> },
        /// A case of one of this module's `odh` declarations applies to the inputs.
        InOdh { module: BodyId, inputs: KdfInputs },
        /// An honest party made the ciphertext for the key, as in `honest_pk_enc`.
        Honest { kind: KeyKind, key: Name, ciphertext: Value },
        /// The value depends on no name.
        Constant { value: Value },
        /// The name is random, as a derived name is once a secret key has made it.
        Drawn { name: Name },
        /// The value starts with the tag of this number.
        HasTag { tag: usize, value: Value },
        /// The value starts with one of this many tags.
        Tagged { count: usize, value: Value },
        /// Who has this variable's value. It decides which lemmas are inferred for it.
        Known { value: Value, how: Knowledge },
        /// Says nothing, but lets the solver's triggers see the value.
        Mention { value: Value },
    }

    /// The type of a value.
    Type: TypeKind {
        Unit,
        Ghost,
        /// The type of `admit`, and of a variable whose definition has an error.
        Admit,
        Bool { label: Label },
        /// `Data<content, |length|>`
        Data { content: Label, length: Label },
        /// `Data<content> |length|`
        Sized { content: Label, length: Value },
        Const { bytes: Value },
        Option { payload: Type },
        Name { name: Name },
        /// `vk(n)`, `dhpk(n)` and the like.
        PublicKey { kind: PublicKey, name: Name },
        SharedSecret { first: Name, second: Name },
        /// `fact` is bound over the value.
        Refined { base: Type, fact: Bind<Prop> },
        If { condition: Prop, then: Type, otherwise: Type },
        /// `exists i. body`
        Exists { body: Bind<Type> },
        /// A struct, an enum, an abbreviation or an abstract type.
        Named { id: MemberId, indices: Box<[Index]> },
    }
}
