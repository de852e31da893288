//! The one table of diagnostic codes.

use serde::{Serialize, Serializer};

/// Hands the table of codes to the macro `$reader`, as rows of `Case = "name",` in alphabetical
/// order.
///
/// A new code takes a row here and a page in `owl-cli/explain/`, without which `owl` does not build.
#[macro_export]
macro_rules! with_codes {
    ($reader:ident) => {
        $reader! {
            AbstractName = "abstract-name",
            AlwaysFails = "always-fails",
            ArgumentCount = "argument-count",
            AssumptionDenied = "assumption-denied",
            BadLiteral = "bad-literal",
            BadManifest = "bad-manifest",
            BadParameter = "bad-parameter",
            BudgetExhausted = "budget-exhausted",
            CallHeader = "call-header",
            CircularOdh = "circular-odh",
            CompletionMismatch = "completion-mismatch",
            CrateForm = "crate-form",
            CrateMismatch = "crate-mismatch",
            CrateUndecided = "crate-undecided",
            CyclicDefinition = "cyclic-definition",
            DeclarationOrder = "declaration-order",
            EffectInProof = "effect-in-proof",
            Encoding = "encoding",
            EscapingVariable = "escaping-variable",
            FailsOnASecret = "fails-on-a-secret",
            ForeignCounter = "foreign-counter",
            GhostInRunningCode = "ghost-in-running-code",
            GoalAlwaysExcused = "goal-always-excused",
            GoalNeedlessExcuse = "goal-needless-excuse",
            GoalNeverApplies = "goal-never-applies",
            GoalOpenExcuse = "goal-open-excuse",
            GoalTrivial = "goal-trivial",
            GoalUnproved = "goal-unproved",
            GoalUnusedName = "goal-unused-name",
            HappenedMismatch = "happened-mismatch",
            Hole = "hole",
            HonestRun = "honest-run",
            IncludeCycle = "include-cycle",
            IncludeOutsideProject = "include-outside-project",
            Inconclusive = "inconclusive",
            IndexCount = "index-count",
            IndexKind = "index-kind",
            IndexedPublicKey = "indexed-public-key",
            KdfCondition = "kdf-condition",
            KdfDisagreement = "kdf-disagreement",
            KdfNoCase = "kdf-no-case",
            KdfPick = "kdf-pick",
            KdfSelector = "kdf-selector",
            KeyCycle = "key-cycle",
            Leak = "leak",
            LemmaMisuse = "lemma-misuse",
            LengthLabel = "length-label",
            LetOrder = "let-order",
            Limit = "limit",
            MissingBranch = "missing-branch",
            MissingInclude = "missing-include",
            ModuleKind = "module-kind",
            ModuleMismatch = "module-mismatch",
            NeedsAnnotation = "needs-annotation",
            NestedInclude = "nested-include",
            NoFormat = "no-format",
            NoRunTimeMeaning = "no-run-time-meaning",
            NonceDoesNotFit = "nonce-does-not-fit",
            NonceReuse = "nonce-reuse",
            NotALemma = "not-a-lemma",
            NotAStruct = "not-a-struct",
            NotAnEnum = "not-an-enum",
            NotPlain = "not-plain",
            NotSupported = "not-supported",
            OdhName = "odh-name",
            OpaqueKeyMaterial = "opaque-key-material",
            OverlappingCases = "overlapping-cases",
            PartialCheck = "partial-check",
            PublicKeySecretPayload = "public-key-secret-payload",
            Redeclared = "redeclared",
            RepeatedBinder = "repeated-binder",
            Replay = "replay",
            SecretLength = "secret-length",
            SolverFailed = "solver-failed",
            SolverOption = "solver-option",
            Syntax = "syntax",
            SyntaxTrap = "syntax-trap",
            TooComplex = "too-complex",
            TooManyVariants = "too-many-variants",
            TypeMismatch = "type-mismatch",
            UnboundVariable = "unbound-variable",
            UnknownLength = "unknown-length",
            UnknownMember = "unknown-member",
            UnmetRequires = "unmet-requires",
            UnprovedAssertion = "unproved-assertion",
            UnprovedRelease = "unproved-release",
            UnreadableInput = "unreadable-input",
            UnstableFact = "unstable-fact",
            UntrustedCache = "untrusted-cache",
            UnusedHole = "unused-hole",
            Vacuous = "vacuous",
            WrongArm = "wrong-arm",
            WrongKeyKind = "wrong-key-kind",
            WrongLocality = "wrong-locality",
            WrongPayload = "wrong-payload",
        }
    };
}

macro_rules! define_code {
    ($($case:ident = $name:literal,)*) => {
        /// The kind of a diagnostic. Its name is stable, and `owl explain NAME` describes it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $case,)*
        }

        impl Code {
            /// Every code, in the order of their names.
            pub const ALL: &[Self] = &[$(Self::$case,)*];

            /// As users see it: `nonce-reuse`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $name,)*
                }
            }
        }
    };
}

with_codes!(define_code);

impl Code {
    /// The code with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(self.name())
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
