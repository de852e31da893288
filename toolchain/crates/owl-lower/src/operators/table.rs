//! One row for each of the runtime's operations, effects and key types.

use owl_resolve::ir::{KeyKind, Keyword, LengthConstant as Size, PublicKey};

use super::Flow::{Carries, Derives, Vouches};
use super::Operand::{Key, Lent, Owned};
use super::*;
use crate::{Aead, Group, Hash, Mac};

operators! {
    /// The runtime's pure operations.
    Primitive {
        Length => total("length", &[Lent]),
        HasLength => total("has_length", &[Lent, Owned]),
        Add => fallible("add", &[Owned, Owned]),
        Multiply => fallible("multiply", &[Owned, Owned]),
        SameInt => total("same_int", &[Owned, Owned]),
        Both => total("both", &[Owned, Owned]),
        Not => total("not", &[Owned]),
        IntBytes => total("int_bytes", &[Owned]),
        BoolBytes => total("bool_bytes", &[Owned]),
        CounterBytes => total("counter_bytes", &[Owned]).under(Choice::Counter),
        Equal => total("equal", &[Lent, Lent]),
        SecretEqual => total("secret_equal", &[Lent, Lent]),
        Concat => total("concat", &[Owned, Lent]),
        Xor => total("xor", &[Lent, Lent]),
        Slice => total("slice", &[Lent, Owned, Owned]),
        Split => total("split", &[Owned, Owned]),
        Slot => total("slot", &[Owned]),
        At => total("at", &[Owned, Owned]),
        Party => total("party", &[Owned]),
        Anywhere => total("anywhere", &[]),

        Encrypt => cryptographic("encrypt", &[Key(Size::EncKey), Lent, Lent], Vouches, aead)
            .under(Choice::Aead)
            .in_place(),
        Seal => cryptographic("seal", &[Key(Size::EncKey), Lent, Lent, Lent], Vouches, aead)
            .under(Choice::Aead)
            .in_place(),
        Hash => cryptographic("hash", &[Lent], Carries, hash).under(Choice::Hash),
        Kdf => cryptographic("kdf", &[Lent, Lent, Lent, Owned], Derives, kdf).under(Choice::Kdf),
        Mac => cryptographic("mac", &[Key(Size::MacKey), Lent], Vouches, mac).under(Choice::Mac),
        Sign => cryptographic("sign", &[Key(Size::SigKey), Lent], Vouches, ed25519),
        VerifyingKey => cryptographic("verifying_key", &[Key(Size::SigKey)], Carries, ed25519),
        DhPublic => cryptographic("dh_public", &[Key(Size::Dh)], Carries, x25519),
        DhCombine =>
            cryptographic("dh_combine", &[Key(Size::Group), Key(Size::Dh)], Derives, x25519),
        IsGroupElement => Operator {
            provenance: Some(group_test),
            ..total("is_group_element", &[Lent]).under(Choice::Group)
        },
        PkEncrypt => cryptographic("pk_encrypt", &[Key(Size::PkePk), Lent, Lent], Carries, hpke),
        KemPublic =>
            cryptographic("kem_public", &[Key(Size::KemSk)], Carries, ml_kem).needing("kem"),
        KemEncapsulate =>
            cryptographic("kem_encapsulate", &[Key(Size::KemPk), Lent], Derives, ml_kem)
                .needing("kem"),
    }
}

operators! {
    /// The nodes of a tree. Those from `Release` on make something public.
    Effect {
        Receive => fallible("receive", &[]),
        Send => fallible("send", &[Lent, Lent]),
        Draw => fallible("draw", &[Owned]),
        Name => fallible("name", &[Owned]),
        PublicKey => fallible("public_key", &[Owned]),
        Counter => fallible("counter", &[Owned]),
        Increment => fallible("increment", &[Owned]),
        CountForKey => fallible("count_for_key", &[Owned, Lent]),
        RequireUnspent => fallible("require_unspent", &[Owned, Lent]),
        SpendTicket => fallible("spend_ticket", &[Owned, Lent, Lent]),
        SpendCount => fallible("spend_count", &[Owned, Lent, Owned]),
        SkipSpent => fallible("skip_spent", &[Owned, Owned, Lent]),
        Lookup => fallible("lookup", &[Owned, Lent]),
        Write => fallible("write", &[Owned, Lent, Lent]),
        Host => fallible("host", &[Owned, Owned]),
        Require => fallible("require", &[Owned]),
        Accept => fallible("accept", &[Owned]),
        Release => fallible("release", &[Owned]),

        Decrypt => attempt("decrypt", &[Lent, Lent], aead).under(Choice::Aead).in_place(),
        Unseal => attempt("unseal", &[Lent, Lent, Lent, Lent], aead).under(Choice::Aead).in_place(),
        PkDecrypt => attempt("pk_decrypt", &[Lent, Lent], hpke),
        CheckMac => attempt("check_mac", &[Lent, Lent, Lent], mac).under(Choice::Mac),
        CheckSignature => attempt("check_signature", &[Lent, Lent, Lent], ed25519),
        KemDecapsulate =>
            attempt("kem_decapsulate", &[Lent, Lent], ml_kem_decapsulation).needing("kem"),
    }
}

/// The bytes of an AEAD's nonce.
pub const AEAD_NONCE: u64 = 12;
/// The bytes of an AEAD's tag.
pub const AEAD_TAG: u64 = 16;
/// The coins of `pkenc`, and the ephemeral public key that they become.
pub const PKE_COINS: u64 = 32;
/// The coins of `kem_encaps`.
pub const KEM_COINS: u64 = 32;
/// The bytes of a KEM's shared secret.
pub const KEM_SECRET: u64 = 32;

impl KeyType {
    /// The row for the names with this keyword.
    pub const fn of(keyword: Keyword) -> Self {
        let (name, vouches, yields_cipher_keys) = match keyword {
            Keyword::Nonce => ("Nonce", false, false),
            Keyword::Aead | Keyword::Key(KeyKind::Enc) => ("EncKey", true, true),
            Keyword::Key(KeyKind::Mac) => ("MacKey", true, false),
            Keyword::Kdf | Keyword::DualKdf => ("KdfKey", false, true),
            Keyword::Dh => ("DhKey", false, true),
            Keyword::Key(KeyKind::Sig) => ("SigningKey", true, false),
            Keyword::Key(KeyKind::Pke) => ("DecryptionKey", false, true),
            Keyword::Key(KeyKind::Kem) => ("KemKey", false, true),
        };
        Self { name, vouches, yields_cipher_keys }
    }
}

impl HalfType {
    /// The row for this kind of public key.
    pub const fn of(kind: PublicKey) -> Self {
        let (name, primitive) = match kind {
            PublicKey::DhPk => ("DhPublicKey", Primitive::DhPublic),
            PublicKey::Vk => ("VerifyingKey", Primitive::VerifyingKey),
            PublicKey::EncPk => ("EncryptionKey", Primitive::DhPublic),
            PublicKey::KemPk => ("KemPublicKey", Primitive::KemPublic),
        };
        Self { name, primitive }
    }
}

/// Each of these libcrux crates says in its README that it is compiled from HACL*. Read them again
/// when a pin moves.
const HACL: Origin = Origin { name: "libcrux, compiled from HACL*", is_verified: true };
/// `libcrux-aes` calls itself "pre-verification".
const LIBCRUX_AES: Origin = unverified("libcrux");
/// Some of its functions, and its SHA-3, have no proof yet.
const LIBCRUX_ML_KEM: Origin = unverified("libcrux, partly verified");
const AWS_LC: Origin = unverified("AWS-LC");
const LIBRARIES: [Origin; 2] = [HACL, AWS_LC];
const BLAKE2S: [Origin; 2] = [HACL, unverified("blake2s_simd")];
const RUST_CRYPTO: [Origin; 2] = [unverified("RustCrypto, over the provider's BLAKE2s"); 2];
/// A construction of ours, whatever it is built on.
const RUNTIME: [Origin; 2] = [unverified("The runtime, over the provider's primitives"); 2];

const fn unverified(name: &'static str) -> Origin {
    Origin { name, is_verified: false }
}

fn aead(suite: Suite) -> Provenance {
    let (algorithm, origins) = match suite.aead {
        Aead::ChaCha20Poly1305 => ("ChaCha20-Poly1305", LIBRARIES),
        Aead::Aes128Gcm => ("AES-128-GCM", [LIBCRUX_AES, AWS_LC]),
        Aead::Aes256Gcm => ("AES-256-GCM", [LIBCRUX_AES, AWS_LC]),
    };
    Provenance { operations: "`aenc`, `st_aead_enc`", algorithm, origins }
}

fn hash(suite: Suite) -> Provenance {
    let (algorithm, origins) = match suite.hash {
        Hash::Sha256 => ("SHA-256", LIBRARIES),
        Hash::Sha512 => ("SHA-512", LIBRARIES),
        Hash::Blake2s => ("BLAKE2s", BLAKE2S),
    };
    Provenance { operations: "`crh`", algorithm, origins }
}

fn kdf(suite: Suite) -> Provenance {
    let (algorithm, origins) = match suite.kdf {
        Hash::Sha256 => ("HKDF with SHA-256", LIBRARIES),
        Hash::Sha512 => ("HKDF with SHA-512", LIBRARIES),
        Hash::Blake2s => ("HKDF with BLAKE2s", RUST_CRYPTO),
    };
    Provenance { operations: "`kdf`", algorithm, origins }
}

fn mac(suite: Suite) -> Provenance {
    let (algorithm, origins) = match suite.mac {
        Mac::HmacSha256 => ("HMAC-SHA-256", LIBRARIES),
        Mac::HmacSha512 => ("HMAC-SHA-512", LIBRARIES),
        Mac::Blake2s128 => ("keyed BLAKE2s-128", BLAKE2S),
    };
    Provenance { operations: "`mac`", algorithm, origins }
}

fn ed25519(_: Suite) -> Provenance {
    Provenance { operations: "`sign`", algorithm: "Ed25519", origins: LIBRARIES }
}

fn x25519(_: Suite) -> Provenance {
    Provenance { operations: "`dhpk`, `dh_combine`", algorithm: "X25519", origins: LIBRARIES }
}

fn group_test(suite: Suite) -> Provenance {
    let algorithm = match suite.group {
        Group::PrimeOrder => "Passes the canonical encodings of the prime-order subgroup",
        Group::X25519 => {
            "Refuses only points of small order, so several keys give one shared secret"
        }
    };
    Provenance { operations: "`is_group_elem`", algorithm, origins: RUNTIME }
}

fn hpke(_: Suite) -> Provenance {
    let algorithm = "HPKE base mode (X25519, HKDF-SHA-256, ChaCha20-Poly1305)";
    Provenance { operations: "`pkenc`", algorithm, origins: RUNTIME }
}

fn ml_kem(_: Suite) -> Provenance {
    let origins = [LIBCRUX_ML_KEM; 2];
    Provenance { operations: "`kem_pk`, `kem_encaps`", algorithm: "ML-KEM-768", origins }
}

fn ml_kem_decapsulation(_: Suite) -> Provenance {
    let origins = [LIBCRUX_ML_KEM, AWS_LC];
    Provenance { operations: "`kem_decaps`", algorithm: "ML-KEM-768", origins }
}
