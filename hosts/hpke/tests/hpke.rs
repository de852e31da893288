use hpke_host::{Hpke, Mode, Owl, Setting, implementations};
use owl_hpke::runtime::{Error, Random};
use serde_json::Value;

const MODES: [Mode; 2] = [Mode::Base, Mode::AuthPsk];
const VECTORS: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/vectors/hpke-rfc9180-x25519.json");

/// Makes every ephemeral key this one.
#[derive(Clone)]
struct Fixed(Vec<u8>);

impl Random for Fixed {
    fn fill(&mut self, bytes: &mut [u8]) -> Result<(), Error> {
        bytes.copy_from_slice(&self.0);
        Ok(())
    }
}

fn bytes(value: &Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap_or_default()).unwrap()
}

fn reproduce(mode: Mode, vector: &Value) {
    let key = |name: &str| bytes(&vector[name]).try_into().unwrap_or([0; 32]);
    let (psk_id, info, enc) =
        (bytes(&vector["psk_id"]), bytes(&vector["info"]), bytes(&vector["enc"]));
    let setting = Setting {
        mode,
        sender_key: key("skSm"),
        recipient_key: key("skRm"),
        psk: key("psk"),
        psk_id,
        info,
    };
    let mut owl = Owl::with_random(&setting, Fixed(bytes(&vector["skEm"])));
    assert_eq!(owl.start_sending(), enc);
    assert!(owl.start_receiving(&enc));

    let mut next = 0;
    for encryption in vector["encryptions"].as_array().unwrap() {
        let number = encryption["sequence_number"].as_u64().unwrap();
        for _ in next..number {
            let filler = owl.seal(b"", b"");
            owl.open(b"", &filler).unwrap();
        }
        next = number + 1;
        let [aad, plaintext, ciphertext] = ["aad", "pt", "ct"].map(|name| bytes(&encryption[name]));
        assert_eq!(owl.seal(&aad, &plaintext), ciphertext);
        assert_eq!(owl.open(&aad, &ciphertext).unwrap(), plaintext);
        if number == 0 {
            let envelope = [&enc[..], &ciphertext].concat();
            assert_eq!(owl.seal_once(&aad, &plaintext), envelope);
            assert_eq!(owl.open_once(&aad, &envelope).unwrap(), plaintext);
        }
    }
    assert!(next > 256, "the vectors reach a carry in the sequence number");
    for export in vector["exports"].as_array().unwrap() {
        let (purpose, expected) =
            (bytes(&export["exporter_context"]), bytes(&export["exported_value"]));
        assert_eq!(owl.sender_export(&purpose), expected);
        assert_eq!(owl.recipient_export(&purpose), Some(expected));
    }
}

#[test]
#[ignore = "needs ../shared; `hosts/run test` includes it where that is there"]
fn both_modes_reproduce_the_rfc_vectors() {
    let text = std::fs::read_to_string(VECTORS).unwrap();
    let vectors: Vec<Value> = serde_json::from_str(&text).unwrap();
    for (mode, id) in [(Mode::Base, 0), (Mode::AuthPsk, 3)] {
        reproduce(
            mode,
            vectors.iter().find(|vector| vector["mode"] == id && vector["aead_id"] == 3).unwrap(),
        );
    }
}

fn converse(sender: &mut dyn Hpke, recipient: &mut dyn Hpke) {
    let route = format!("{} to {}", sender.name(), recipient.name());
    assert!(recipient.start_receiving(&sender.start_sending()), "{route}");
    for length in [0, 1, 15, 16, 17, 64, 65, 1000, 16384] {
        let plaintext: Vec<u8> = (0..length).map(|i| (i * 7) as u8).collect();
        let aad = &plaintext[..length / 3];
        assert_eq!(
            recipient.open(aad, &sender.seal(aad, &plaintext)).as_ref(),
            Some(&plaintext),
            "{route}"
        );
        assert_eq!(
            recipient.open_once(aad, &sender.seal_once(aad, &plaintext)).as_ref(),
            Some(&plaintext),
            "{route}"
        );
        assert_eq!(Some(sender.sender_export(aad)), recipient.recipient_export(aad), "{route}");
    }
}

#[test]
fn messages_pass_both_ways_with_each_peer() {
    for mode in MODES {
        for info in [Vec::new(), vec![9; 200]] {
            let [mut owl, peers @ ..] = implementations(&Setting { info, ..Setting::sample(mode) });
            for mut peer in peers {
                converse(&mut *owl, &mut *peer);
                converse(&mut *peer, &mut *owl);
            }
        }
    }
}

#[test]
fn a_changed_or_cut_envelope_is_refused() {
    for mode in MODES {
        let mut owl = Owl::new(&Setting::sample(mode));
        let envelope = owl.seal_once(b"header", b"text");
        assert_eq!(owl.open_once(b"Header", &envelope), None);
        assert_eq!(
            owl.open_once(b"header", &[&[0; 32], &envelope[32..]].concat()),
            None,
            "a point of small order"
        );
        for place in 0..envelope.len() {
            let mut changed = envelope.clone();
            changed[place] ^= 0x80;
            assert_eq!(owl.open_once(b"header", &changed), None);
            assert_eq!(owl.open_once(b"header", &envelope[..place]), None);
        }
    }
}

#[test]
fn every_input_of_auth_psk_must_match() {
    let right = Setting::sample(Mode::AuthPsk);
    let envelope = Owl::new(&right).seal_once(b"", b"text");
    let changes: [fn(&mut Setting); 6] = [
        |setting| setting.sender_key[9] ^= 1,
        |setting| setting.recipient_key[9] ^= 1,
        |setting| setting.psk[9] ^= 1,
        |setting| setting.psk_id.push(0),
        |setting| setting.psk_id.clear(),
        |setting| setting.info.push(0),
    ];
    for change in changes {
        let mut wrong = right.clone();
        change(&mut wrong);
        assert_eq!(Owl::new(&wrong).open_once(b"", &envelope), None);
    }
}

#[test]
fn a_refused_message_leaves_the_sequence_number_alone() {
    for mode in MODES {
        let mut owl = Owl::new(&Setting::sample(mode));
        let enc = owl.start_sending();
        assert!(owl.start_receiving(&enc));
        let (first, second) = (owl.seal(b"", b"one"), owl.seal(b"", b"two"));
        assert_eq!(owl.open(b"", &second), None, "out of order");
        assert_eq!(owl.open(b"", &first).unwrap(), b"one");
        assert_eq!(owl.open(b"", &first), None, "replayed");
        assert_eq!(owl.open(b"", &second).unwrap(), b"two");
    }
}

#[test]
fn a_malformed_enc_is_refused_and_makes_no_context() {
    let one = [&[1][..], &[0; 31]].concat();
    for mode in MODES {
        for mut host in implementations(&Setting::sample(mode)) {
            let enc = host.start_sending();
            let (sealed, longer) = (host.seal(b"", b"text"), [&enc[..], &[0]].concat());
            for malformed in [&[], &enc[..31], &longer, &[0; 32], &one] {
                assert!(!host.start_receiving(malformed), "{} took {malformed:?}", host.name());
                assert_eq!(host.open(b"", &sealed), None);
                assert_eq!(host.recipient_export(b""), None);
            }
        }
    }
}

#[test]
fn random_bytes_open_nothing_and_spoil_no_context() {
    let mut random = fastrand::Rng::with_seed(9180);
    for mode in MODES {
        let (mut owl, mut fresh) =
            (Owl::new(&Setting::sample(mode)), Owl::new(&Setting::sample(mode)));
        let enc = owl.start_sending();
        assert!(owl.start_receiving(&enc));
        for _ in 0..1000 {
            let length = [32, 48, random.usize(..64), random.usize(..3000)][random.usize(..4)];
            let filler = [None, None, Some(0), Some(0xff)][random.usize(..4)];
            let bytes: Vec<u8> =
                (0..length).map(|_| filler.unwrap_or_else(|| random.u8(..))).collect();
            assert_eq!(owl.open_once(&bytes, &bytes), None);
            assert_eq!(owl.open(&bytes, &bytes), None);
            // Nearly any 32 bytes are a point, and so make a context that nobody can write to.
            let is_point = length == 32 && filler != Some(0);
            assert_eq!(fresh.start_receiving(&bytes), is_point, "{bytes:?}");
            assert_eq!(fresh.open(b"", &bytes), None);
            assert!(is_point || !owl.start_receiving(&bytes));
        }
        let sealed = owl.seal(b"", b"text");
        assert_eq!(owl.open(b"", &sealed).unwrap(), b"text");
    }
}
