//! Expressions.

use super::*;

records! {
    /// Statements in a row. Each is a [`Prefix`], or is followed by `;`, or is the last.
    Expr { statements: List<Statement> }
    /// `var : ty`, in a `let`.
    Binding { var: Binder, ty: Option<Type> }
    /// `| variant var => body`
    Arm { variant: Ident, var: Option<Binder>, body: Expr }
    /// `otherwise => body`
    OtherwiseArm { body: Expr }
    /// `when prop`, `assuming prop` or `unless prop`
    Condition { prop: Prop }
    /// `#[assume true]`
    Attribute { side: Side }
}

impl<'t> Expr<'t> {
    /// The statements before the last, and the last, which gives the value. Panics if the node is
    /// incomplete.
    pub fn split_last(self) -> (impl Iterator<Item = Statement<'t>>, Step<'t>) {
        let mut statements = self.statements.iter();
        let Some(Statement::Step(last)) = statements.next_back() else {
            panic!("the node is complete")
        };
        (statements, last)
    }
}

words! {
    /// The side of a case split that an [`Attribute`] names.
    Side, SideTag { True = "assume true]", False = "assume false]" }
}

primitive_words! {
    /// The word of an operation, such as `aenc`.
    OperationWord(PlainOperation)
    /// The word of an operation with two results.
    BindingWord(BindingOperation)
}

choices! {
    /// One member of an [`Expr`].
    Statement {
        /// One that governs the rest.
        Prefix(Prefix),
        /// One that stands by itself.
        Step(Step),
    }
    /// Where an `output` goes.
    Destination {
        /// `endpoint(locality)`
        Locality(Locality),
        /// A variable that `input` bound.
        Endpoint(Ident),
    }
}

forms! {
    /// A statement that ends in `in`, and governs the rest of its [`Expr`].
    Prefix, PrefixTag, PrefixForm {
        /// `let bindings = values in`, with as many of one as of the other.
        Let = "let" { bindings: List<Binding>, values: List<Expr> },
        /// `let ghost var = value in`
        LetGhost { var: Binder, value: Atomic },
        /// `guard condition in`
        Guard = "guard" { condition: Atomic },
        /// `input var, endpoint in`
        Input = "input" { var: Binder, endpoint: Option<Binder> },
        /// `word first, second <- args in`
        Operation { word: BindingWord, first: Binder, second: Binder, args: List<Atomic> },
        /// `unpack index, var = value in`
        Unpack = "unpack" { index: Binder, var: Binder, value: Atomic },
        /// `choose_idx var | such_that in`
        ChooseIndex = "choose_idx" { var: Binder, such_that: Prop },
        /// `choose_bv var | such_that in`
        ChooseBytes = "choose_bv" { var: Binder, such_that: Prop },
        /// `pcase attribute on when in`
        PropCase = "pcase" { attribute: Option<Attribute>, on: Prop, when: Option<Condition> },
        /// `corr_case attribute name when in`
        CorrCase = "corr_case" {
            attribute: Option<Attribute>, name: NameExpr, when: Option<Condition>,
        },
        /// `corr_case attribute nameOf(value) when in`
        CorrCaseNameOf { attribute: Option<Attribute>, value: Atomic, when: Option<Condition> },
        /// `false_elim when in`
        FalseElim = "false_elim" { when: Option<Condition> },
        /// `openTyOf value in`
        OpenTypeOf = "openTyOf" { value: Atomic },
        /// `set_option "key" "value" in`
        SetOption = "set_option" { key: Quoted, value: Quoted },
    };

    /// A statement that has a value of its own.
    Step, StepTag, StepForm {
        /// `(inner)`
        Group { inner: Expr },
        /// `{ inner }`
        Block = "{" { inner: Expr },
        /// `proof { inner }`
        Proof = "proof" { inner: Expr },
        /// `if condition then then else otherwise`
        If = "if" { condition: Atomic, then: Expr, otherwise: Expr },
        /// `case subject as ty { arms otherwise }`, with both `ty` and `otherwise` or with neither.
        Case = "case" {
            subject: Expr, ty: Option<Type>, arms: List<Arm>, otherwise: Option<OtherwiseArm>,
        },
        /// `parse subject as ty(fields) in body otherwise otherwise`
        Parse = "parse" {
            subject: Atomic, ty: Type, fields: Binders, body: Expr, otherwise: Option<Expr>,
        },
        /// `output value to to`
        Output = "output" { value: Atomic, to: Option<Destination> },
        /// `call def<indices>(args)`
        Call = "call" { def: Path, indices: Option<Indices>, args: Args },
        /// `get_counter counter<indices>`
        GetCounter = "get_counter" { counter: Path, indices: Option<Indices> },
        /// `inc_counter counter<indices>`
        IncCounter = "inc_counter" { counter: Path, indices: Option<Indices> },
        /// `lookup(table, key)`
        Lookup = "lookup" { table: Path, key: Atomic },
        /// `write(table, key, value)`
        Write = "write" { table: Path, key: Atomic, value: Atomic },
        /// `pack<index>(value)`
        Pack = "pack" { index: Option<Ident>, value: Expr },
        /// `forall variables assuming { body }`
        Forall = "forall" { variables: Quantified, assuming: Option<Condition>, body: Expr },
        /// `assert prop`
        Assert = "assert" { prop: Prop },
        /// `assume prop`
        Assume = "assume" { prop: Prop },
        /// `admit`
        Admit = "admit",
    } or {
        /// A cryptographic operation.
        Operation(Operation),
        /// A built-in lemma.
        Lemma(Lemma),
        /// `debug …`
        Debug(DebugCommand),
        /// An atomic expression.
        Value(Atomic),
    };

    /// A cryptographic operation, applied to its arguments.
    Operation, OperationTag, OperationForm {
        /// `word(args)`, such as `aenc(key, message)`.
        Plain { word: OperationWord, args: Args },
        /// `st_aead_enc<counter<indices>, pattern>(args)`
        AeadEnc = "st_aead_enc" {
            counter: Path, indices: Option<Indices>, pattern: Option<Pattern>, args: Args,
        },
        /// `kdf<slice>(args)`, or `kdf<salt; ikm; slice>(args)`
        Kdf = "kdf" {
            salt: List<Selector> before Semicolon, ikm: List<Selector>, slice: Slice, args: Args,
        },
    };

    /// A built-in lemma, applied to its arguments.
    Lemma, LemmaTag, LemmaForm {
        /// `crh_lemma(args)`
        Crh = "crh_lemma" { args: Args },
        /// `kdf_inj_lemma(args)`
        KdfInjective = "kdf_inj_lemma" { args: Args },
        /// `is_constant_lemma(args)`
        IsConstant = "is_constant_lemma" { args: Args },
        /// `disjoint_not_eq_lemma(args)`
        DisjointNotEqual = "disjoint_not_eq_lemma" { args: Args },
        /// `cross_dh_lemma<name>(args)`
        CrossDh = "cross_dh_lemma" { name: NameExpr, args: Args },
    };

    /// The case of a KDF table that a `kdf` is to try.
    Selector, SelectorTag, SelectorForm {
        /// `odh odh<indices>[within]`
        Odh = "odh" { odh: Ident, indices: Option<Indices>, within: Selector },
        /// `case<indices>`
        Case { case: Nat, indices: Option<Indices> },
    };

    /// `debug`, and what it is to print. The keyword follows the `debug`.
    DebugCommand, DebugCommandTag, DebugCommandForm {
        /// `debug "text"`
        Text { text: Quoted },
        /// `debug printTyOf(value)`
        TypeOf = "printTyOf" { value: Atomic },
        /// `debug hasType(value, ty)`
        HasType = "hasType" { value: Atomic, ty: Type },
        /// `debug checkStructMatches(value)`
        StructMatches = "checkStructMatches" { value: Atomic },
        /// `debug printTy(ty)`
        Type = "printTy" { ty: Type },
        /// `debug printLabel(label)`
        Label = "printLabel" { label: Label },
        /// `debug printExpr(expr)`
        Expr = "printExpr" { expr: Expr },
        /// `debug decideProp(prop)`
        Decide = "decideProp" { prop: Prop },
        /// `debug printTyContext`
        Context = "printTyContext",
        /// `debug printPathCondition`
        PathCondition = "printPathCondition",
        /// `debug printModules`
        Modules = "printModules",
    };
}
