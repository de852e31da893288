//! The parts of the language that a generated program may use.

macro_rules! features {
    ($($name:ident: $text:literal,)*) => {
        /// A part of the language. A run counts how often each occurs in an accepted program.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature {
            $(#[doc = $text] $name,)*
        }

        impl Feature {
            /// Each of them, with its description.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, $text),)*];
        }
    };
}

features! {
    EncKey: "`enckey`",
    AeadKey: "`st_aead`",
    MacKey: "`mackey`",
    SigKey: "`sigkey`",
    PkeKey: "`pkekey`",
    Kem: "`kemkey`",
    Kdf: "`kdf`",
    DualKdf: "`dualkdf`",
    DiffieHellman: "`odh`",
    SentKey: "a key that arrives in a message",
    CorruptionRule: "`corr`",
    Sessions: "session indices",
    Parties: "party indices",
    Exists: "`exists` types",
    Ghost: "ghost code",
    Table: "tables",
    Counter: "counters",
    Event: "events",
    Refinement: "refinements",
    Predicate: "predicates",
    Struct: "structs",
    Enum: "enums and options",
    ConditionalType: "conditional types",
    Call: "calls",
    Requires: "`requires`",
    Assert: "`assert`",
    Lemma: "facts that need a lemma",
    SecrecyGoal: "goals of secrecy",
    AgreementGoal: "goals of agreement",
    OnceGoal: "goals with `once`",
    WithHints: "hints are written",
    WithoutHints: "hints are left out",
}
