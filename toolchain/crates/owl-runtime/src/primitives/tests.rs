//! Published vectors, and totality. They run on whichever provider is selected.

use super::aead::native::*;
use super::dh::native::*;
use super::hashing::native::*;
use super::pke::native as hpke;
use super::prelude::*;
use super::signature::native::*;

pub(super) fn hex(digits: &str) -> Vec<u8> {
    let digits: Vec<_> = digits.chars().filter_map(|digit| digit.to_digit(16)).collect();
    digits.chunks(2).map(|pair| (pair[0] * 16 + pair[1]) as u8).collect()
}

fn private(digits: &str) -> Secret {
    Secret::from(&hex(digits)[..])
}

#[track_caller]
pub(super) fn gives(result: Result<impl Text, Error>, expected: &str) {
    assert_eq!(result.unwrap().bytes(), hex(expected));
}

#[track_caller]
fn seals(algorithm: Aead, [key, nonce, aad]: [&str; 3], message: &[u8], expected: &str) {
    let (key, [nonce, aad, mut sealed]) = (private(key), [nonce, aad, expected].map(hex));
    let in_place =
        |sealed: &[u8]| open_in_place(algorithm, &key, &nonce, &aad, Public::from(sealed));
    gives(seal_after(Public::default(), algorithm, &key, &nonce, &aad, message), expected);
    assert_eq!(open(algorithm, &key, &nonce, &aad, &sealed).unwrap().bytes(), message);
    assert_eq!(in_place(&sealed).unwrap().bytes(), message);
    sealed[0] ^= 1;
    assert!(open(algorithm, &key, &nonce, &aad, &sealed).is_none() && in_place(&sealed).is_none());
}

#[test]
fn chacha20_poly1305_rfc_8439() {
    let key = "808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f";
    seals(
        Aead::ChaCha20Poly1305,
        [key, "070000004041424344454647", "50515253c0c1c2c3c4c5c6c7"],
        b"Ladies and Gentlemen of the class of '99: If I could offer you only one tip \
          for the future, sunscreen would be it.",
        "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6
         3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36
         92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc
         3ff4def08e4b7a9de576d26586cec64b6116 1ae10b594f09e26a7e902ecbd0600691",
    );
}

#[test]
fn aes_gcm_test_cases_2_and_14() {
    let zeros = |count| "00".repeat(count);
    let sealed = "0388dace60b6a392f328c2b971b2fe78 ab6e47d42cec13bdf53a67b21257bddf";
    seals(Aead::Aes128Gcm, [&zeros(16), &zeros(12), ""], &[0; 16], sealed);
    // A short nonce gets zeros in front.
    let sealed = "cea7403d4d606b6e074ec5d3baf39d18 d0d1c8a799996bf0265b98b5d48ab919";
    seals(Aead::Aes256Gcm, [&zeros(32), "", ""], &[0; 16], sealed);
}

#[test]
fn a_key_seals_alike_however_it_is_held_and_whatever_it_did_before() {
    let (long, short) = (Secret::from(&[7; 32]), Secret::from(&[7; 16]));
    for (algorithm, key) in
        [(Aead::ChaCha20Poly1305, &long), (Aead::Aes256Gcm, &long), (Aead::Aes128Gcm, &short)]
    {
        let expected =
            seal_after(Public::default(), algorithm, &Public::from(key.bytes()), b"", b"", b"text")
                .unwrap();
        for _ in 0..2 {
            assert_eq!(
                seal_after(Public::default(), algorithm, key, b"", b"", b"text").unwrap(),
                expected
            );
        }
    }
}

#[test]
fn decryption_takes_over_a_buffer_only_if_nobody_else_has_it() {
    let (algorithm, key, message) = (Aead::ChaCha20Poly1305, &Secret::from(&[7; 32]), [5; 1420]);
    let sealed = encrypt_after(Public::default(), algorithm, key, &message, &[1; NONCE]).unwrap();
    let before = sealed.to_vec();
    assert_eq!(decrypt_in_place(algorithm, key, sealed.clone()).unwrap().bytes(), message);
    assert_eq!(*sealed, before);

    let place = sealed[NONCE..].as_ptr();
    let opened = decrypt_in_place(algorithm, key, sealed).unwrap();
    assert_eq!(opened.bytes(), message);
    assert_eq!(opened.bytes().as_ptr() == place, cfg!(feature = "fast"));
}

#[test]
fn hashes_fips_180_and_rfc_7693() {
    gives(
        hash::<Public>(Hash::Sha256, b"abc"),
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    );
    gives(
        hash::<Public>(Hash::Blake2s, b"abc"),
        "508c5e8c327c14e2e1a72ba34eeb452f37458b209ed63a294d999b4c86675982",
    );
    gives(
        hash::<Public>(Hash::Sha512, b"abc"),
        "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a
         2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
    );
}

#[test]
fn hmac_rfc_4231() {
    let (key, message) = (b"Jefe", b"what do ya want for nothing?");
    let tag = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    gives(mac(Mac::HmacSha256, key, message), tag);
    gives(
        mac(Mac::HmacSha512, key, message),
        "164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea250554
         9758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737",
    );
    assert!(check_mac(Mac::HmacSha256, key, message, &hex(tag)));
    assert!(!check_mac(Mac::HmacSha256, key, message, &hex(tag)[..31]));
}

#[test]
fn hkdf_rfc_5869() {
    gives(
        kdf(
            Hash::Sha256,
            &hex("000102030405060708090a0b0c"),
            &[0x0b; 22],
            &hex("f0f1f2f3f4f5f6f7f8f9"),
            42,
        ),
        "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865",
    );
}

/// No RFC has vectors for these, so the values are those of Python's `hashlib` and `hmac`.
#[test]
fn constructions_agree_with_python() {
    gives(mac(Mac::Blake2s128, &[1; 32], b"abc"), "6c5a9b2dd4324520e222cce7e29e8711");
    gives(
        kdf(Hash::Blake2s, &[1; 32], b"abc", b"", 48),
        "c9bd8933ba36ca14750d07513066fc461cd5056e40c3709208b5983e77934705
         1cd3f0716509c9bddbfad0d9a2d94274",
    );
    gives(
        kdf(Hash::Blake2s, &[1; 65], b"", b"abc", 32),
        "59fe60a87e50f2b342efe5e7f365c9823e3e63ed70aba7ca2a818694a77e9348",
    );
    gives(
        kdf(Hash::Blake2s, b"", &[2; 129], &[3; 200], 40),
        "39482cd1e059a690d261d8976a19d58e3ed70767bfc2e8959ce347212df54f866959677ea1227fc5",
    );
    gives(
        kdf(Hash::Sha512, b"", b"abc", b"abc", 32),
        "afe7aea32920095f3778c7c721bda51e6a588617e912f57140d8b4b8f522179d",
    );
}

#[test]
fn x25519_rfc_7748() {
    let key = private("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
    let peer = hex("de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f");
    gives(
        dh_public::<Public>(&key),
        "8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a",
    );
    gives(
        dh_combine(&peer, &key),
        "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742",
    );
    assert_eq!(passes(&peer), [true, true]);
}

fn passes(element: &[u8]) -> [bool; 2] {
    [Group::PrimeOrder, Group::X25519]
        .map(|group| *is_group_element::<Public>(group, element) == [1])
}

#[test]
fn the_prime_order_group_has_every_honest_key_and_no_twin_of_one() {
    let key = private("77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a");
    // The peer of RFC 7748 with its top bit set, and plus points of order 2, 4 and 8.
    for twin in [
        "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882bcf",
        "0a68360dfc22a77beba7035ca8469737be2c615e9b8783fba1359dbc93ad8357",
        "8e9fbc6223325f814f54d0ab473de03b6aecdf98cb914b15a62ad1fa28f37868",
        "8cac9a487ac90225273e25a767d1cad3f309c46effc46ef623193d319095ab58",
    ] {
        gives(
            dh_combine(&hex(twin), &key),
            "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742",
        );
        assert_eq!(passes(&hex(twin)), [false, true]);
    }
    let (base_plus_modulus, on_the_twist) =
        (format!("f6{}7f", "ff".repeat(30)), format!("02{}", "00".repeat(31)));
    assert_eq!(
        [base_plus_modulus, on_the_twist].map(|point| passes(&hex(&point))),
        [[false, true]; 2]
    );
    for byte in 0..32 {
        assert_eq!(passes(&dh_public::<Public>(&Secret::from(&[byte; 32])).unwrap()), [true, true]);
    }
}

#[test]
fn points_of_small_order_are_refused() {
    for (mut point, top_bit) in
        SMALL_ORDER.into_iter().flat_map(|point| [(point, 0), (point, 0x80)])
    {
        point[31] |= top_bit;
        assert_eq!(passes(&point), [false, false]);
        assert!(matches!(dh_combine(&point, &Secret::from(&[7; 32])), Err(Error::WeakElement)));
    }
}

#[test]
fn ed25519_rfc_8032() {
    let key = private("4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb");
    let public = "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c";
    let signature = "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da
                     085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00";
    gives(verifying_key::<Public>(&key), public);
    gives(sign(&key, &[0x72]), signature);
    assert!(check_signature(&hex(public), &[0x72], &hex(signature)));
    assert!(!check_signature(&hex(public), &[0x73], &hex(signature)));
}

#[test]
fn hpke_rfc_9180() {
    let key = private("8057991eef8f1f1af18f4a9491d16a1ce333f695d4db8e38da75975c4478e0fb");
    let coins = private("f4ec9b33b792c372c1d2c2063507b684ef925b8c75a42dbcbf57d63ccd381600");
    let (info, aad, message) =
        (b"Ode on a Grecian Urn", b"Count-0", b"Beauty is truth, truth beauty");
    let sealed = "1afa08d3dec047a643885163f1180476fa7ddb54c6a8029ea33f95796bf2ac4a
                  1c5250d8034ec2b784ba2cfd69dbdb8af406cfe3ff938e131f0def8c8b60b4db
                  21993c62ce81883d2dd1b51a28";
    gives(hpke::seal(&dh_public::<Public>(&key).unwrap(), &coins, info, aad, message), sealed);
    assert_eq!(hpke::open(&key, info, aad, &hex(sealed)).unwrap().unwrap().bytes(), message);
}

#[test]
fn no_encoding_of_a_point_or_of_a_scalar_aborts() {
    let key = &Secret::from(&[9; 32]);
    let with_top_bit =
        |point: [u8; 32]| std::array::from_fn(|at| point[at] | if at == 31 { 0x80 } else { 0 });
    let points = SMALL_ORDER.into_iter().flat_map(|point| [point, with_top_bit(point)]);
    for point in points.chain([[0xff; 32], [2; 32]]) {
        let is_weak = !passes(&point)[1];
        assert_eq!(dh_combine(&point, key).is_err(), is_weak);
        assert_eq!(hpke::seal(&point, key, b"", b"", b"text").is_err(), is_weak);
        assert!(hpke::open(key, b"", b"", &[point, point].concat()).unwrap().is_none());
        assert!(!check_signature(&point, b"text", &[point, [0xff; 32]].concat()));
        assert!(
            dh_public::<Secret>(&Secret::from(&point)).is_ok()
                && sign(&Secret::from(&point), b"").is_ok()
        );
    }
}

#[test]
fn no_length_of_any_operand_aborts_or_is_taken_for_authentic() {
    let strings = [0, 1, 12, 13, 15, 16, 28, 32, 33, 48, 64, 65, 128, 129, 1100]
        .map(|length| vec![9; length]);
    for (a, b) in strings.iter().flat_map(|a| strings.iter().map(move |b| (a, b))) {
        let key = &Secret::from(&a[..]);
        for algorithm in [Aead::ChaCha20Poly1305, Aead::Aes128Gcm, Aead::Aes256Gcm] {
            assert!(
                decrypt(algorithm, key, b).is_none() && open(algorithm, key, b, b, b).is_none()
            );
            assert!(decrypt_in_place(algorithm, key, Public::from(&b[..])).is_none());
            let key_length = if matches!(algorithm, Aead::Aes128Gcm) { 16 } else { 32 };
            let sealed = seal_after(Public::default(), algorithm, key, b, b, b);
            assert_eq!(sealed.is_ok(), a.len() == key_length && b.len() <= NONCE);
        }
        for algorithm in [Mac::HmacSha256, Mac::HmacSha512, Mac::Blake2s128] {
            assert!(!check_mac(algorithm, a, b, b));
        }
        for algorithm in [Hash::Sha256, Hash::Sha512, Hash::Blake2s] {
            assert_eq!(kdf(algorithm, a, b, b, 100).unwrap().len(), 100);
        }
        assert!(!check_signature(a, b, b) && hpke::open(key, b"", b"", b).unwrap().is_none());
        assert_eq!(sign(key, b).is_ok(), a.len() == 32);
        assert_eq!(dh_combine(b, key).is_ok(), a.len() == 32 && b.len() == 32);
    }
}
