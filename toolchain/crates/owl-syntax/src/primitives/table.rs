//! One row for each of the language's primitives. `CONTRIBUTING.md` walks through adding one.

use super::*;

table! {
    /// A length that the suite fixes, written between bars.
    LengthConstant: LengthDescription {
        Nonce => length("nonce", Size::Bytes(32)),
        EncKey => length("enckey", Size::CipherKey),
        MacKey => length("mackey", Size::MacKey),
        KdfKey => length("kdfkey", Size::Bytes(32)),
        SigKey => length("sigkey", Size::Bytes(32)),
        PkeSk => length("pke_sk", Size::Bytes(32)),
        Dh => length("DH", Size::Bytes(32)),
        Signature => length("signature", Size::Bytes(64)),
        MacLen => length("maclen", Size::MacTag),
        Crh => length("crh", Size::Digest),
        Group => length("group", Size::Bytes(32)),
        Vk => length("vk", Size::Bytes(32)),
        PkePk => length("pke_pk", Size::Bytes(32)),
        Tag => length("tag", Size::Bytes(owl_layout::TAG_LENGTH)),
        Counter => length("counter", Size::Counter),
        KemSk => length("kem_sk", Size::Bytes(64)),
        KemPk => length("kem_pk", Size::Bytes(1184)),
        KemCipherLen => length("kem_cipherlen", Size::Bytes(1088)),
    }
}

table! {
    /// The word that starts a name type.
    Keyword: NameDescription {
        Dh => key_pair("DH", LengthConstant::Dh, PublicKey::DhPk),
        Nonce => uniform("nonce", Kind::Nonce(LengthConstant::Nonce)),
        Aead => uniform("st_aead", Kind::EncKey),
        Kdf => uniform("kdf", Kind::KdfKey),
        DualKdf => uniform("dualkdf", Kind::KdfKey),
    } and {
        Key(kind: KeyKind) => kind.description().name,
    }
}

table! {
    /// A key that protects values of one type, its *payload*.
    KeyKind: KeyDescription {
        Enc => KeyDescription {
            name: uniform("enckey", Kind::EncKey),
            encrypts: true,
            allows_equivalent_payload: true,
            honest: None,
            secrets: None,
        },
        Mac => KeyDescription {
            name: uniform("mackey", Kind::MacKey),
            encrypts: false,
            allows_equivalent_payload: false,
            honest: None,
            secrets: None,
        },
        Pke => KeyDescription {
            name: key_pair("pkekey", LengthConstant::PkeSk, PublicKey::EncPk),
            encrypts: true,
            allows_equivalent_payload: false,
            honest: Some("honest_pk_enc"),
            secrets: None,
        },
        Sig => KeyDescription {
            name: key_pair("sigkey", LengthConstant::SigKey, PublicKey::Vk),
            encrypts: false,
            allows_equivalent_payload: true,
            honest: None,
            secrets: None,
        },
        Kem => KeyDescription {
            name: key_pair("kemkey", LengthConstant::KemSk, PublicKey::KemPk),
            encrypts: true,
            allows_equivalent_payload: false,
            honest: Some("honest_kem_encaps"),
            secrets: Some("KEMName"),
        },
    }
}

table! {
    /// The public half of a key pair.
    PublicKey: PublicKeyDescription {
        Vk => PublicKeyDescription {
            spelling: "vk",
            private_key: Keyword::Key(KeyKind::Sig),
            function: call("vk", &["signing_key"], "The verification key of a `sigkey` name."),
            getter: Some("get_vk"),
            length: LengthConstant::Vk,
            states_length: true,
        },
        EncPk => PublicKeyDescription {
            spelling: "encpk",
            private_key: Keyword::Key(KeyKind::Pke),
            function: call("enc_pk", &["secret_key"], "The public key of a `pkekey` name."),
            getter: Some("get_encpk"),
            length: LengthConstant::PkePk,
            states_length: false,
        },
        DhPk => PublicKeyDescription {
            spelling: "dhpk",
            private_key: Keyword::Dh,
            function: call("dhpk", &["secret_key"], "The public key of a `DH` name."),
            getter: None,
            length: LengthConstant::Group,
            states_length: false,
        },
        KemPk => PublicKeyDescription {
            spelling: "kempk",
            private_key: Keyword::Key(KeyKind::Kem),
            function: call("kem_pk", &["secret_key"], "The public key of a `kemkey` name."),
            getter: None,
            length: LengthConstant::KemPk,
            states_length: true,
        },
    }
}

table! {
    /// A built-in function or operator. It has no effect, so types and propositions may use it.
    Builtin: Signature {
        And => call("andb", &["a", "b"], "Whether both are true; also `a && b`."),
        BothFacts => call("&&&", &["a", "b"], "The facts of both lemmas."),
        Not => call("!", &["a"], "Whether it is false."),
        Plus => call("plus", &["a", "b"], "The sum; also `a + b`."),
        Mult => call("mult", &["a", "b"], "The product; also `a * b`."),
        Concat => call("concat", &["a", "b"], "One after the other; also `a ++ b`."),
        Zero => call("zero", &[], "The number 0."),
        Xor => call("xor", &["a", "b"], "Exclusive or, byte by byte."),
        Crh => call("crh", &["data"], "A collision-resistant hash. It hides nothing."),
        CipherLen => call("cipherlen", &["length"], "The length of a symmetric ciphertext."),
        PkCipherLen => call("pk_cipherlen", &["length"], "The length of a public-key ciphertext."),
        Length => call("length", &["data"], "The number of bytes."),
        Eq => call("eq", &["a", "b"], "Whether the two are the same bytes."),
        CheckNonce => call(
            "checknonce",
            &["nonce", "candidate"],
            "Compares a nonce without revealing it.",
        ),
        IsGroupElem => call(
            "is_group_elem",
            &["data"],
            "Whether it is a Diffie-Hellman group element.",
        ),
        IsSome => call("Some?", &["option"], "Whether the option holds a value."),
        IsNone => call("None?", &["option"], "Whether the option is empty."),
        DhCombine => call(
            "dh_combine",
            &["public_key", "secret_key"],
            "The Diffie-Hellman secret.",
        ),
        KdfDepth => call(
            "kdf_depth",
            &["salt"],
            "For proofs: one more for a derived `kdfkey` than for its salt.",
        ),
    } and {
        PublicKey(kind: PublicKey) => kind.description().function,
    }
}

table! {
    /// A cryptographic operation that is written `word(arguments)`.
    PlainOperation: Signature {
        AEnc => call("aenc", &["key", "message"], "Randomised authenticated encryption."),
        ADec => call("adec", &["key", "ciphertext"], "Decrypts what `aenc` made; gives an option."),
        AeadDec => call(
            "st_aead_dec",
            &["key", "ciphertext", "aad", "nonce"],
            "Decrypts what `st_aead_enc` made; gives an option.",
        ),
        PkEnc => call(
            "pkenc",
            &["public_key", "message"],
            "Public-key encryption. Anyone can make a ciphertext.",
        ),
        PkDec => call(
            "pkdec",
            &["secret_key", "ciphertext"],
            "Decrypts what `pkenc` made; gives an option.",
        ),
        Mac => call(
            "mac",
            &["key", "message"],
            "An authentication tag. It does not hide the message.",
        ),
        MacVerify => call(
            "mac_vrfy",
            &["key", "message", "tag"],
            "Gives the message, as an option, if the tag is right.",
        ),
        Sign => call(
            "sign",
            &["signing_key", "message"],
            "A signature. It does not hide the message.",
        ),
        Verify => call(
            "vrfy",
            &["verification_key", "message", "signature"],
            "Gives the message, as an option, if it is signed.",
        ),
        KemDecaps => call(
            "kem_decaps",
            &["secret_key", "ciphertext"],
            "The shared secret, as an option. A forged ciphertext gives one too.",
        ),
    }
}

table! {
    /// A cryptographic operation with two results, written `word first, second <- arguments in`.
    BindingOperation: Signature {
        KemEncaps => call(
            "kem_encaps",
            &["public_key"],
            "`kem_encaps secret, ciphertext <- public_key in` draws a secret for the key's holder.",
        ),
    }
}
