//! The pure phrases: names, labels, types, propositions and atomic expressions, and the pieces that
//! they share.

use super::*;

records! {
    /// An identifier that refers to something, or that declares a member.
    Ident {}
    /// An identifier that introduces a variable or a field.
    Binder {}
    /// Decimal digits.
    Nat {}
    /// `0x01`
    Hex {}
    /// Anything between double quotes.
    Quoted {}
    /// `|nonce|`
    Length {}

    /// `A.B.x`
    Path { segments: List<Ident> }
    /// `<sessions @ parties>`, where indices are used. Without an `@`, all count as sessions.
    Indices { sessions: List<Ident> before At, parties: List<Ident> }
    /// `<sessions @ parties>`, where indices are bound. Without an `@`, all count as sessions.
    IndexBinders { sessions: List<Binder> before At, parties: List<Binder> }
    /// `(x, y)` or `[x, y]`, where values are bound.
    Binders { list: List<Binder> }
    /// `(a, b)` or `[a, b]`
    Args { list: List<Atomic> }
    /// `(salt, ikm, info)`
    Triple { salt: Atomic, ikm: Atomic, info: Atomic }
    /// `<type T, idx i>`
    Params { list: List<Param> }
    /// `path<indices>`
    Locality { path: Path, indices: Option<Indices> }
    /// `i : idx, x : bv`
    Quantified {}

    /// `{ binders. cases }`
    KdfTable { binders: List<Binder>, cases: List<KdfCase> }
    /// `<indices> condition -> row`
    KdfCase { indices: Option<IndexBinders>, condition: Prop, row: List<RowEntry> }
    /// `strict ty`
    RowEntry { strictness: Option<Strictness>, ty: NameType }
    /// `kinds; pick`
    Slice { kinds: List<RowKind>, pick: Nat }
    /// `pattern counter. nonce`
    Pattern { counter: Binder, nonce: Atomic }
}

impl<'t> Path<'t> {
    /// Its identifier, if it has only one.
    pub fn as_ident(self) -> Option<Ident<'t>> {
        self.segments.iter().next().filter(|_| self.segments.count() == 1)
    }
}

impl<'t> Quantified<'t> {
    /// Each variable with its sort.
    pub fn variables(self) -> impl Iterator<Item = (Binder<'t>, Sort<'t>)> {
        let children = self.node().children.iter();
        children.clone().filter_map(Binder::cast).zip(children.filter_map(Sort::cast))
    }
}

words! {
    /// An operator on values. The tags are in order of precedence, loosest first.
    Operator, OperatorTag { Plus = "+", And = "&&", BothFacts = "&&&", Concat = "++", Times = "*" }
    /// An operator on propositions. The tags are in order of precedence, loosest first.
    Connective, ConnectiveTag { Iff = "<==>", Implies = "==>", Or = "\\/", And = "/\\" }
    /// What a quantified variable ranges over.
    Sort, SortTag { Index = "idx", Bytes = "bv" }
    /// The mark on an entry of a KDF row.
    Strictness, StrictnessTag { Strict = "strict", Public = "public" }
}

primitive_words! {
    /// A word that belongs to a kind of key, such as `pkekey` or `honest_pk_enc`.
    KeyWord(KeyKind)
    /// A word that belongs to a kind of public key, such as `vk` or `get_vk`.
    PublicKeyWord(PublicKey)
}

forms! {
    /// A declared or a derived name.
    NameExpr, NameExprTag, NameExprForm {
        /// `KDF<slice; ty>(inputs)`
        Derived = "KDF" { slice: Slice, ty: NameType, inputs: Triple },
        /// `word<key, index>`: one of a key's secrets.
        Secret { word: KeyWord, key: NameExpr, index: Ident },
        /// `path<indices>[args]`
        Declared { path: Path, indices: Option<Indices>, args: Option<Args> },
    };

    /// The type of a name.
    NameType, NameTypeTag, NameTypeForm {
        /// `(inner)`
        Group = "(" { inner: NameType },
        /// `DH`
        Dh = "DH",
        /// `nonce |length|`
        Nonce = "nonce" { length: Option<Ident> },
        /// `word payload`, such as `enckey T`.
        Key { word: KeyWord, payload: Type },
        /// `word secret`: a key that protects secrets of this name type.
        KeyOfSecrets { word: KeyWord, secret: NameType },
        /// `st_aead payload aad binders. condition nonce counter pattern`
        Aead = "st_aead" {
            payload: Type, binders: List<Binder>, condition: Prop,
            counter: Path, pattern: Option<Pattern>,
        },
        /// `kdf table`
        Kdf = "kdf" { table: KdfTable },
        /// `dualkdf table`
        DualKdf = "dualkdf" { table: KdfTable },
        /// `path<indices>(args)`
        Named { path: Path, indices: Option<Indices>, args: Option<Args> },
    };

    /// The kind of one output of a KDF.
    RowKind, RowKindTag, RowKindForm {
        /// `kdfkey`
        KdfKey = "kdfkey",
        /// `enckey`
        EncKey = "enckey",
        /// `mackey`
        MacKey = "mackey",
        /// `nonce |length|`
        Nonce = "nonce" { length: Option<Ident> },
    };

    /// The type of a value.
    Type, TypeTag, TypeForm {
        /// `(inner)`
        Group = "(" { inner: Type },
        /// `Unit`
        Unit = "Unit",
        /// `Ghost`
        Ghost = "Ghost",
        /// `Bool<label>`
        Bool = "Bool" { label: Label },
        /// `Data<content, |length|>`
        Data = "Data" { content: Label, length: Option<Label> },
        /// `Data<content> |length|`
        Sized { content: Label, length: Atomic },
        /// `Const(bytes)`
        Const = "Const" { bytes: Hex },
        /// `Option inner`
        Option = "Option" { inner: Type },
        /// `Lemma { fact }`
        Lemma = "Lemma" { fact: Prop },
        /// `Name(name)`
        Name = "Name" { name: NameExpr },
        /// `SecName(name)`
        SecName = "SecName" { name: NameExpr },
        /// `PubName(name)`
        PubName = "PubName" { name: NameExpr },
        /// `if condition then then else otherwise`
        If = "if" { condition: Prop, then: Type, otherwise: Type },
        /// `sec(name)? then`
        IfSecret = "sec" { name: NameExpr, then: Type },
        /// `exists index. body`
        Exists = "exists" { index: Binder, body: Type },
        /// `word(name)`, such as `vk(n)`.
        PublicKey { word: PublicKeyWord, name: NameExpr },
        /// `shared_secret(left, right)`
        SharedSecret = "shared_secret" { left: NameExpr, right: NameExpr },
        /// `var : base { fact }`
        Refined { var: Binder, base: Type, fact: Prop },
        /// `path<params>`
        Named { path: Path, params: Option<Params> },
    };

    /// A label of information flow.
    Label, LabelTag, LabelForm {
        /// `(inner)`
        Group = "(" { inner: Label },
        /// `static`
        Static = "static",
        /// `adv`
        Adv = "adv",
        /// `top`
        Top = "top",
        /// `ghost`
        Ghost = "ghost",
        /// `[name]`
        Name = "[" { name: NameExpr },
        /// `#ty#`
        OfType = "#" { ty: Path },
        /// `/\_index body`
        Range = "/\\_" { index: Binder, body: Label },
        /// `left /\ right`
        Join { left: Label, and: Connective, right: Label },
    };

    /// A proposition.
    Prop, PropTag, PropForm {
        /// `(inner)`
        Group { inner: Prop },
        /// `!operand`
        Not { operand: Prop },
        /// `left connective right`
        Binary { left: Prop, connective: Connective, right: Prop },
        /// `True`
        True = "True",
        /// `False`
        False = "False",
        /// `sec(name)`
        Secret = "sec" { name: NameExpr },
        /// `corr(name)`
        Corrupt = "corr" { name: NameExpr },
        /// `let var = value in body`
        Let = "let" { var: Binder, value: Atomic, body: Prop },
        /// `forall variables. body`
        Forall = "forall" { variables: Quantified, body: Prop },
        /// `exists variables. body`
        Exists = "exists" { variables: Quantified, body: Prop },
        /// `aad(key)[value]`
        Aad = "aad" { key: NameExpr, value: Atomic },
        /// `happened(def<indices>(args))`
        Happened = "happened" { def: Path, indices: Option<Indices>, args: Args },
        /// `in_odh(inputs)`
        InOdh = "in_odh" { inputs: Triple },
        /// `word<key>(value)`, such as `honest_pk_enc<k>(c)`.
        Honest { word: KeyWord, key: NameExpr, value: Atomic },
        /// `path<indices>[args]`
        Predicate { path: Path, indices: Option<Indices>, args: Args },
    } or {
        /// Two values, indices or labels, compared.
        Comparison(Comparison),
        /// A value, which the proposition says is `true`.
        Holds(Atomic),
    };

    /// A proposition that compares two things. The keyword stands between them.
    Comparison, ComparisonTag, ComparisonForm {
        /// `left =idx right`
        SameIndex = "=idx" { left: Ident, right: Ident },
        /// `left !=idx right`
        OtherIndex = "!=idx" { left: Ident, right: Ident },
        /// `left == right`
        Equal = "==" { left: Atomic, right: Atomic },
        /// `left != right`
        Unequal = "!=" { left: Atomic, right: Atomic },
        /// `left <= right`
        Flows = "<=" { left: Label, right: Label },
        /// `left !<= right`
        DoesNotFlow = "!<=" { left: Label, right: Label },
    };

    /// An atomic expression: a value that is computed without effects.
    Atomic, AtomicTag, AtomicForm {
        /// `()`
        Unit = "()",
        /// `(inner)`
        Group = "(" { inner: Atomic },
        /// `!operand`
        Not { operand: Atomic },
        /// `left operator right`
        Binary { left: Atomic, operator: Operator, right: Atomic },
        /// `true`
        True = "true",
        /// `false`
        False = "false",
        /// `get(name)`
        Get = "get" { name: NameExpr },
        /// `word(name)`, such as `get_vk(n)`.
        GetPublicKey { word: PublicKeyWord, name: NameExpr },
        /// `gkdf<slice>(inputs)`
        Gkdf = "gkdf" { slice: Slice, inputs: Triple },
        /// `function<params>(args)`
        Apply { function: Path, params: Option<Params>, args: Args },
    } or {
        /// `x`
        Variable(Ident),
        /// `7`
        Number(Nat),
        /// `0x01`
        Bytes(Hex),
        /// `"text"`
        String(Quoted),
        /// `|nonce|`
        Length(Length),
    };

    /// A parameter of a type or a function.
    Param, ParamTag, ParamForm {
        /// `type ty`
        Type = "type" | "ty:" { ty: Type },
        /// `idx index`
        Index = "idx" { index: Ident },
        /// `session index`
        Session = "session" { index: Ident },
        /// `pid index`
        Party = "pid" { index: Ident },
        /// `name name`
        Name = "name" { name: NameExpr },
        /// `word`, which is short for `idx word`
        Bare { word: Ident },
    };
}
