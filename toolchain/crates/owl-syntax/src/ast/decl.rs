//! Files, declarations and modules.

use super::*;

forms! {
    /// A declaration.
    Decl, DeclTag, DeclForm {
        /// `corr<indices> [values] from ==> to`
        Corr = "corr" {
            indices: Option<IndexBinders>, values: Option<Binders>, from: Label, to: Label,
        },
        /// `corr_group<indices> [values] labels`
        CorrGroup = "corr_group" {
            indices: Option<IndexBinders>, values: Option<Binders>, labels: List<Label>,
        },
        /// `counter name<indices> @ locality`
        Counter = "counter" { name: Ident, indices: Option<IndexBinders>, locality: Locality },
        /// `def name<indices> signature = body`
        Def = "def" {
            name: Ident, indices: Option<IndexBinders>, signature: Signature, body: Option<Body>,
        },
        /// `def name<indices> @ locality`
        DefHeader { name: Ident, indices: Option<IndexBinders>, locality: Locality },
        /// `enum name<indices> { variants }`
        Enum = "enum" { name: Ident, indices: Option<IndexBinders>, variants: List<Variant> },
        /// `func name<indices>(params) = body`
        Func = "func" { name: Ident, indices: Option<IndexBinders>, params: Binders, body: Atomic },
        /// `func name arity 2`
        UninterpretedFunc { name: Ident, arity: Nat },
        /// `goal name<indices> : when then claim unless`
        Goal = "goal" {
            name: Ident, indices: Option<IndexBinders>, when: Option<Completion>, claim: Claim,
            unless: Option<Condition>,
        },
        /// `include "path"`
        Include = "include" { path: Quoted },
        /// `locality name : arity`
        Locality = "locality" { name: Ident, arity: Option<Nat> },
        /// `locality name = target`
        LocalityAlias { name: Ident, target: Path },
        /// `module name(params) : annotation = body`
        Module = "module" {
            name: Ident, params: List<ModuleParam>, annotation: Option<Module> before Equals,
            body: Module,
        },
        /// `module type name(params) : annotation = body`
        ModuleType {
            name: Ident, params: List<ModuleParam>, annotation: Option<Module> before Equals,
            body: Module,
        },
        /// `name name<indices>`
        AbstractName = "name" { name: Ident, indices: Option<IndexBinders> },
        /// `name name<indices> : ty @ localities`
        BaseName {
            name: Ident, indices: Option<IndexBinders>, ty: NameType, localities: List<Locality>,
        },
        /// `name name<indices>[params] = target`
        NameAbbreviation {
            name: Ident, indices: Option<IndexBinders>, params: Option<Binders>, target: NameExpr,
        },
        /// `nametype name<indices>(params) = body`
        NameType = "nametype" {
            name: Ident, indices: Option<IndexBinders>, params: Option<Binders>, body: NameType,
        },
        /// `odh name<indices> : left, right -> table`
        Odh = "odh" {
            name: Ident, indices: Option<IndexBinders>, left: NameExpr, right: NameExpr,
            table: KdfTable,
        },
        /// `predicate name<indices>(params) = body`
        Predicate = "predicate" {
            name: Ident, indices: Option<IndexBinders>, params: Binders, body: Prop,
        },
        /// `set_option "key" "value"`
        SetOption = "set_option" { key: Quoted, value: Quoted },
        /// `struct name<indices> { fields }`
        Struct = "struct" { name: Ident, indices: Option<IndexBinders>, fields: List<Field> },
        /// `table name : ty @ locality`
        Table = "table" { name: Ident, ty: Type, locality: Locality },
        /// `type name<indices> = definition`
        Type = "type" { name: Ident, indices: Option<IndexBinders>, definition: Option<Type> },
    };

    /// What a goal claims.
    Claim, ClaimTag, ClaimForm {
        /// `secret name`. A lone identifier may turn out to be a variable.
        SecretName = "secret" { name: NameExpr },
        /// `secret value`
        SecretValue { value: Atomic },
        /// `once prop`
        Once = "once" { prop: Prop },
        /// A proposition.
        Holds { prop: Prop },
    };

    /// A module, a module type or a functor.
    Module, ModuleTag, ModuleForm {
        /// `(inner)`
        Group = "(" { inner: Module },
        /// `{ items }`
        Braces = "{" { items: List<Item> },
        /// `functor (param) => result`
        Functor = "functor" { param: ModuleParam, result: Module },
        /// `path(args)`, or a path alone.
        Named { path: Path, args: List<Path> },
    };
}

records! {
    /// The root of a tree.
    File { items: List<Item> }
    /// A declaration, or the body of a def, with a syntax error. Only inside one can a node be
    /// incomplete.
    Error {}
    /// `(params) @ locality requires P requires Q : result`
    Signature { params: List<Field>, locality: Locality, requires: List<Prop>, result: Type }
    /// `name : ty`, in a struct or a signature.
    Field { name: Binder, ty: Type }
    /// `| name payload`
    Variant { name: Ident, payload: Option<Type> }
    /// `when def<indices>(params) returns variant(result)`, or `returns result`.
    Completion {
        def: Path, indices: Option<Indices>, params: Binders, variant: Option<Ident>,
        result: Option<Binder>
    }
    /// `name : ty`, in a functor.
    ModuleParam { name: Ident, ty: Module }
}

choices! {
    /// What a file or a module's braces hold.
    Item {
        /// A declaration. Only a def's body, or an item within it, can have a syntax error.
        Decl(Decl),
        /// Text that did not parse.
        Error(Error),
    }
    /// The body of a def.
    Body {
        /// One that parsed.
        Expr(Expr),
        /// One that did not.
        Error(Error),
    }
}
