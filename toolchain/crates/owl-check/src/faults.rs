//! Side conditions that a test may switch off, to show that the fuzzer notices a hole.
//!
//! Only the Cargo feature `faults` has the switch, and `owl` does not build with that feature.
//! Without it, [`SideCondition::is_off`] is the constant `false`.

#[cfg(feature = "faults")]
use std::sync::RwLock;

/// Whether this build has the switch.
pub const CAN_SWITCH_OFF: bool = cfg!(feature = "faults");

macro_rules! side_conditions {
    ($($name:ident in $family:ident: $statement:literal,)*) => {
        /// One premise of a typing rule.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum SideCondition {
            $(#[doc = $statement] $name,)*
        }

        impl SideCondition {
            /// Each of them, with its family of rules and what it demands.
            pub const ALL: &[(Self, &str, &str)] =
                &[$((Self::$name, stringify!($family), $statement),)*];
        }
    };
}

side_conditions! {
    StableFact in types: "A type keeps only facts that stay true",
    PublicLength in types: "What is encrypted or stored in a struct has a public length",
    DataLabel in values: "A value is `Data<L>` only if its label flows to `L`",
    StructIndices in values: "Two instances of a struct have the same indices",
    FieldTypes in values: "A constructor's arguments have the types of the fields",
    DisjointCases in formation: "No two cases of a KDF's table overlap",
    PublicOutput in formation: "A `public` output of a KDF protects only what is public",
    EncryptedPayload in primitives: "What is encrypted has the key's payload type",
    SecretDecryptionKey in primitives: "`adec` gives the payload type only under a secret key",
    HonestCiphertext in primitives: "A private key gives it only for an honest ciphertext",
    AuthenticatedPayload in primitives: "What is signed or MACed has the key's payload type",
    AssociatedData in primitives: "The sender proves the condition on associated data",
    OneCounter in primitives: "A key determines the instance of its counter",
    CaseApplies in primitives: "The condition of a KDF's case holds of the call",
    SecretExponents in primitives: "An `odh` applies only if both exponents are secret",
    PublicCondition in expressions: "The condition of an `if` or a `guard` is public",
    TableEntry in expressions: "What is written to a table has the table's type",
    Requires in expressions: "A caller proves what the callee requires",
    WitnessExists in expressions: "`choose` gives a witness only if one exists",
    OneOdhTable in declarations: "No Diffie-Hellman secret has two tables",
}

#[cfg(feature = "faults")]
static SWITCHED_OFF: RwLock<Vec<SideCondition>> = RwLock::new(Vec::new());

/// Makes every check in this process skip these side conditions, and no others.
#[cfg(feature = "faults")]
pub fn switch_off(conditions: &[SideCondition]) {
    *SWITCHED_OFF.write().expect("no panic while the switch is locked") = conditions.to_vec();
}

impl SideCondition {
    #[cfg(feature = "faults")]
    pub(crate) fn is_off(self) -> bool {
        SWITCHED_OFF.read().expect("no panic while the switch is locked").contains(&self)
    }

    #[cfg(not(feature = "faults"))]
    pub(crate) const fn is_off(self) -> bool {
        false
    }
}
