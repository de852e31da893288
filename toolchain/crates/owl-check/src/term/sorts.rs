//! The grammar of terms.
//!
//! The number after a form goes into its hash. The atoms of a join are sorted by hash, and reports
//! show them in that order, so a new form takes an unused number and the others keep theirs. A form
//! without a number has it from the enum in its first field.

use std::sync::Arc;

use owl_resolve::ir::{BodyId, LengthConstant, MemberId, Slice, Sort};

use super::intern::sorts;
use super::{Bind, Func, IndexSort, KdfInputs, KeyKind, List, Params, PublicKey, Table};

sorts! {
    /// The number of a session or of a party.
    Index: IndexKind {
        /// A variable of the context.
        Free { level: u32, sort: IndexSort } = 0,
        /// A variable that is bound this many binders further out.
        Bound { distance: u32 } = 1,
    }

    /// A byte string, or an integer.
    Value: ValueKind {
        /// A variable of the context.
        Free { level: u32 } = 0,
        /// A variable that is bound this many binders further out.
        Bound { distance: u32 } = 1,
        Unit = 4,
        Bool { value: bool } = 5,
        Int { value: u64 } = 6,
        Bytes { bytes: Arc<[u8]> } = 7,
        /// `|nonce|`
        Length { constant: LengthConstant } = 8,
        Get { name: Name } = 9,
        /// `get_vk(n)` and the like.
        GetPublicKey { kind: PublicKey, name: Name } = 10,
        /// One slice of the KDF's output, as plain bytes.
        Gkdf { slice: Arc<Slice>, inputs: KdfInputs } = 12,
        Apply { func: Func, params: Params, args: Box<[Value]> } = 13,
        /// What follows the tag of an enum or option.
        Payload { of: Value } = 14,
    }

    /// Where code runs.
    Locality: LocalityKind {
        Declared { id: MemberId, indices: Box<[Index]> } = 15,
    }

    /// A secret that is sampled at random, or that the KDF derives.
    Name: NameKind {
        Declared { id: MemberId, indices: Box<[Index]> } = 15,
        /// Inside a label, a derived name has no `ty`: it plays no part there.
        Derived { slice: Arc<Slice>, ty: Option<NameType>, inputs: KdfInputs } = 16,
    }

    /// What a name may be used for.
    NameType: NameTypeKind {
        Dh = 17,
        Nonce { length: LengthConstant } = 18,
        Key { kind: KeyKind, payload: Type } = 19,
        /// `aad` is bound over the associated data and the key, and `nonce` over the counter's value.
        Aead { counter: MemberId, payload: Type, aad: Bind<Prop>, nonce: Bind<Value> } = 20,
        /// `kdf` or `dualkdf`
        Kdf { table: Table },
    }

    /// What a value may reveal. Every form but `Join` is an *atom*.
    Label: LabelKind {
        Adv = 25,
        Top = 26,
        Ghost = 27,
        /// `[n]`
        OfName { name: Name } = 28,
        /// `#t#`
        OfType { id: MemberId } = 29,
        /// Sorted, without repeats, and never of one atom. `static` is the empty join.
        Join { atoms: Box<[Label]> } = 30,
        /// The join of an atom over all values of a variable.
        Range { sort: Sort, atom: Bind<Label> } = 31,
    }

    /// A proposition.
    Prop: PropKind {
        True = 32,
        False = 33,
        Not { inner: Prop } = 34,
        And { left: Prop, right: Prop } = 35,
        Or { left: Prop, right: Prop } = 36,
        Implies { premise: Prop, conclusion: Prop } = 37,
        Equal { left: Value, right: Value } = 38,
        SameIndex { left: Index, right: Index } = 39,
        /// HKDF may take the two for one salt.
        SameSalt { left: Value, right: Value } = 40,
        Flows { atom: Label, target: Label } = 41,
        Forall { sort: Sort, body: Bind<Prop> } = 42,
        Exists { sort: Sort, body: Bind<Prop> } = 43,
        Happened { def: MemberId, indices: List<Index>, args: List<Value> } = 44,
        Predicate { id: MemberId, indices: List<Index>, args: List<Value> } = 45,
        /// A case of one of this module's `odh` declarations applies to the inputs.
        InOdh { module: BodyId, inputs: KdfInputs } = 46,
        /// An honest party made the ciphertext for the key, as in `honest_pk_enc`.
        Honest { kind: KeyKind, key: Name, ciphertext: Value } = 47,
        /// The value depends on no name.
        Constant { value: Value } = 48,
        /// The name is random, as a derived name is once a secret key has made it.
        Drawn { name: Name } = 49,
        /// The value starts with the tag of this number.
        HasTag { tag: usize, value: Value } = 50,
        /// The value starts with one of this many tags.
        Tagged { count: usize, value: Value } = 51,
        /// Says nothing, but lets the solver's triggers see the value.
        Mention { value: Value } = 52,
    }

    /// The type of a value.
    Type: TypeKind {
        Unit = 53,
        Ghost = 54,
        /// The type of `admit`, and of a variable whose definition has an error.
        Admit = 55,
        Bool { label: Label } = 56,
        /// `Data<content, |length|>`
        Data { content: Label, length: Label } = 57,
        /// `Data<content> |length|`
        Sized { content: Label, length: Value } = 58,
        Const { bytes: Value } = 59,
        Option { payload: Type } = 60,
        Name { name: Name } = 61,
        /// `vk(n)`, `dhpk(n)` and the like.
        PublicKey { kind: PublicKey, name: Name } = 62,
        SharedSecret { first: Name, second: Name } = 65,
        /// `fact` is bound over the value.
        Refined { base: Type, fact: Bind<Prop> } = 66,
        If { condition: Prop, then: Type, otherwise: Type } = 67,
        /// `exists i. body`
        Exists { body: Bind<Type> } = 68,
        /// A struct, an enum, an abbreviation or an abstract type.
        Named { id: MemberId, indices: Box<[Index]> } = 69,
    }
}
