//! True attacks of each kind are confirmed, and told in the program's own names.

use owl_attack::plan::Primitive::*;
use owl_attack::plan::{Action, Entry, Recipe, Violation};
use owl_attack::replay::Refusal;
use owl_resolve::ir::PublicKey::{DhPk, EncPk, KemPk};

use crate::lab::{Lab, apply, bytes, deliver, kdf, output, own};

const UNDER_ANY_KEY: &str = "name pin : nonce @ host
    def send() @ host : Unit = input key in let box = aenc(key, get(pin)) in output box";

#[test]
fn a_story_has_the_real_bytes_and_what_was_learnt() {
    let lab = Lab::new(UNDER_ANY_KEY);
    let recovery = lab.recovery("pin", apply(ADec, [own(7), output(0, 0)]));
    let plan = lab.plan(&[], [lab.start("send", []), deliver(0, own(7))], recovery);
    let attack = lab.replay(&plan).unwrap();
    let labels = Vec::from_iter(attack.steps.iter().map(|step| &*step.label));
    let opened = "adec(own_1, aenc(own_1, pin))";
    assert_eq!(labels, ["send()", "own_1", "aenc(own_1, pin)", opened, "`pin` stays secret"]);
    let sent = &attack.steps[2];
    assert_eq!(sent.learnt, ["aenc(own_1, pin)", "pin"]);
    assert_eq!((sent.party.as_deref(), sent.place.as_ref().unwrap().line), (Some("host"), 3));
    assert_eq!(sent.bytes.as_ref().unwrap().len(), 2 * (12 + 32 + 16));
    assert_eq!(lab.replay(&plan).unwrap().steps[2].bytes, sent.bytes);
}

#[test]
fn a_story_says_where_a_key_that_was_not_stolen_comes_from() {
    let lab = Lab::new(
        "name pin : nonce @ host  name lobby : enckey Data<adv> @ host  corr adv ==> [lobby]
         def send() @ host : Unit = let box = aenc(get(lobby), get(pin)) in output box",
    );
    let recovery = lab.recovery("pin", apply(ADec, [lab.get("lobby"), output(0, 0)]));
    let story = lab.story(&[], [lab.start("send", [])], recovery);
    assert!(story.starts_with("The attacker has `lobby`, which the program makes"), "{story}");
}

#[test]
fn each_suite_uses_its_own_algorithms() {
    let program = "name pin : nonce @ host  name k : mackey Name(pin) @ host
        def send(key : Data<adv> ||enckey||) @ host : Unit =
            let tag = mac(get(k), 0x) in
            let mask = kdf<;; nonce; 0>(0x, 0x, 0x) in
            let box = aenc(key, get(pin)) in
            output tag ++ crh(0x) ++ mask; output box";
    let sent = |suite: &str, length| {
        let lab =
            Lab::with_manifest(program, &format!("suite = {{ base = \"default\", {suite} }}"));
        let key = Recipe::Fresh { id: 0, length };
        let recovery = lab.recovery("pin", apply(ADec, [key.clone(), output(0, 1)]));
        let attack = lab.replay(&lab.plan(&[], [lab.start("send", [key])], recovery)).unwrap();
        attack.steps[1].bytes.clone().unwrap()
    };
    // The digests of the empty string, and HKDF-SHA-256 on empty inputs.
    let (blake2s, sha512, hkdf) = ("69217a3079908094", "cf83e1357eefb8bd", "eb70f01dede9afaf");
    let default = sent("aead = \"chacha20-poly1305\"", 32);
    assert_eq!([&default[64..80], &default[128..144]], [blake2s, hkdf]);
    let other = sent("aead = \"aes-128-gcm\", hash = \"sha512\", mac = \"blake2s-128\"", 16);
    assert_eq!(&other[32..48], sha512);
}

#[test]
fn public_key_primitives_work_for_the_attacker_too() {
    let lab = Lab::new(
        "name pin : nonce @ host  name x : DH @ host
         def by_pke(key : Data<adv>) @ host : Unit = let box = pkenc(key, get(pin)) in output box
         def by_kem(key : Data<adv>) @ host : Unit =
             kem_encaps secret, capsule <- key in
             let box = aenc(secret, get(pin)) in output capsule; output box
         def by_dh(share : Data<adv>) @ host : Option Unit =
             guard is_group_elem(share) in
             let key = kdf<;; enckey; 0>(0x, dh_combine(share, get(x)), 0x) in
             let box = aenc(key, get(pin)) in output box; Some(())",
    );
    let seed = Recipe::Fresh { id: 1, length: 64 };
    let shared = kdf([bytes(""), apply(DhCombine, [lab.public("x"), own(0)]), bytes("")]);
    let secret = apply(KemDecaps, [seed.clone(), output(0, 0)]);
    for (def, key, recipe) in [
        ("by_pke", apply(PublicKey(EncPk), [own(0)]), apply(PkDec, [own(0), output(0, 0)])),
        ("by_kem", apply(PublicKey(KemPk), [seed]), apply(ADec, [secret, output(0, 1)])),
        ("by_dh", apply(PublicKey(DhPk), [own(0)]), apply(ADec, [shared, output(0, 0)])),
    ] {
        let story = lab.story(&[], [lab.start(def, [key])], lab.recovery("pin", recipe));
        assert!(story.ends_with("The attacker has `pin`, which it did not steal."), "{story}");
    }
}

#[test]
fn an_honest_encapsulation_draws_the_next_name() {
    let lab = Lab::new(
        "name inbox : kemkey nonce @ host
         def send(key : kempk(inbox)) @ host : Unit = kem_encaps s, c <- key in output s
         def relay(key : Data<adv>) @ host : Unit = kem_encaps s, c <- key in output s",
    );
    let twice = |def| [0, 1].map(|_| lab.start(def, [lab.public("inbox")]));
    let second = || lab.recovery("KEMName<inbox><1>", output(1, 0));
    assert!(lab.story(&[], twice("send"), second()).contains("has `KEMName<inbox, 1>`"));
    // Bytes that merely equal the key give a secret that is public data.
    assert_eq!(lab.refusal(&[], twice("relay"), second()), Refusal::NothingBroken);
}

#[test]
fn a_hash_or_a_signature_confirms_a_guess() {
    let lab = Lab::new(
        "name pin : nonce @ host  name k : sigkey Name(pin) @ host
         def show() @ host : Unit = let s = sign(get(k), get(pin)) in output crh(get(pin)); output s",
    );
    for test in [
        [apply(Crh, [Recipe::Guess]), output(0, 0)],
        [apply(Verify, [lab.public("k"), Recipe::Guess, output(0, 1)]), bytes([1])],
    ] {
        let guess = Violation::Guess { secret: lab.name("pin"), test };
        assert!(
            lab.story(&[], [lab.start("show", [])], guess).contains("only if `guess` is `pin`")
        );
    }
}

#[test]
fn a_length_or_a_branch_shows_a_dependence() {
    let lab = Lab::new(
        "name pin : nonce @ host  name k : enckey Data<[pin] /\\ adv, |adv|> @ host
         struct padded { lead : Const(0x00), rest : Data<adv> }
         def log_in(word : Data<[pin] /\\ adv>) @ host : Unit = let c = aenc(get(k), word) in output c
         def hide(word : Data<[pin] /\\ adv, |adv|>) @ host : Unit =
             let c = aenc(get(k), word) in output c
         def test() @ host : Unit = parse get(pin) as padded(a, b) in output 0x01 otherwise ()",
    );
    let (then, otherwise) = (bytes("a").into(), bytes("ab").into());
    let word = Recipe::IfFirstByte { secret: lab.name("pin"), byte: 0, then, otherwise };
    let shows = |test| Violation::Dependence { secret: lab.name("pin"), byte: 0, test };
    let length = || shows([apply(Length, [output(0, 0)]), Recipe::Int(29)]);
    let story = lab.story(&[], [lab.start("log_in", [word.clone()])], length());
    assert!(
        story.contains("of 1 byte, in that case, and otherwise `\"ab\"`, of 2 bytes"),
        "{story}"
    );
    assert_eq!(lab.refusal(&[], [lab.start("hide", [word])], length()), Refusal::IllTyped);
    let branch = shows([output(0, 0), bytes([1])]);
    assert!(lab.story(&[], [lab.start("test", [])], branch).contains("starts with `0x00`"));
}

#[test]
fn quantifiers_over_bytes_and_indices_are_decided_where_they_can_be() {
    let verdict = |claim: &str| {
        let lab = Lab::new(&format!(
            "name n<i> : nonce @ host
             def note(a : Data<adv>, b : Data<adv>) @ host : Unit = ()
             def main<i>() @ host : Unit = call note(0x01, 0x02); assert ({claim})"
        ));
        lab.replay(&lab.plan(&[], [lab.start("main<0>", [])], lab.assertion())).is_ok()
    };
    for false_claim in [
        "exists x : bv. happened(note(x, x))",
        "exists x : bv. x == 0x01 /\\ x == 0x02",
        "forall x : bv. !happened(note(x, 0x02))",
        "forall x : bv. length(x) != 1",
        "forall j : idx. j =idx i",
        "exists j : idx. get(n<j>) == 0x01",
    ] {
        assert!(verdict(false_claim), "{false_claim}");
    }
    for true_claim in [
        "exists x : bv. exists y : bv. happened(note(x, y)) /\\ x != y",
        "exists x : bv. length(x) == 77",
        "exists x : bv. crh(x) == crh(0x0708)",
        "forall j : idx. exists k : idx. k !=idx j /\\ k !=idx i",
        "forall x : bv. x == x",
    ] {
        assert!(!verdict(true_claim), "{true_claim}");
    }
}

#[test]
fn results_and_calls_are_held_to_their_signatures() {
    let lab = Lab::new(
        "struct pair { left : Data<adv> |1|, right : (r : Data<adv> { r == left }) }
         def make(x : Data<adv>) @ host : pair = 0x01 ++ x
         def need(x : Data<adv>) @ host requires x != 0x02 : Unit = ()
         def pass(x : Data<adv>) @ host : Unit = call need(x)",
    );
    let result = Violation::Result(lab.id("make"));
    let call = Violation::Call(lab.span("call need"));
    for (def, violation, words) in
        [("make", result, "not of the type `pair`"), ("pass", call, "need(0x02)")]
    {
        let with = |byte| [lab.start(def, [bytes([byte])])];
        assert!(lab.story(&[], with(2), violation.clone()).contains(words));
        assert_eq!(lab.refusal(&[], with(1), violation), Refusal::NothingBroken);
    }
}

#[test]
fn the_attacker_reads_the_public_parts_of_a_result() {
    let lab = Lab::new(
        "name pin : nonce @ host
         struct both { open : Data<adv> |32|, closed : Name(pin) }
         def give() @ host : both = both(get(pin), get(pin))",
    );
    let field = |field| {
        let recipe = Recipe::Field { of: Recipe::Result(0).into(), ty: lab.id("both"), field };
        lab.recovery("pin", recipe)
    };
    assert!(lab.story(&[], [lab.start("give", [])], field(0)).contains("returns `both(pin, pin)`"));
    assert_eq!(lab.refusal(&[], [lab.start("give", [])], field(1)), Refusal::NeedsSecret);
}

#[test]
fn a_nonce_repeats_only_if_two_counters_meet_one_secret_key() {
    let lab = Lab::new(
        "counter c<i> @ host  name k : st_aead Data<adv> aad x. True nonce c @ host
         def send<i>() @ host : Unit = let box = st_aead_enc<c<i>>(get(k), 0x01, 0x) in output box",
    );
    let runs = |second| [lab.start("send<0>", []), lab.start(second, [])];
    assert!(lab.story(&[], runs("send<1>"), Violation::NonceReuse).contains("secret key `k`"));
    assert_eq!(lab.refusal(&[], runs("send<0>"), Violation::NonceReuse), Refusal::NothingBroken);
    assert_eq!(lab.refusal(&["k"], runs("send<1>"), Violation::NonceReuse), Refusal::NothingBroken);
}

#[test]
fn tables_host_functions_and_pauses_take_part() {
    let lab = Lab::new(
        "table seen : Data<adv> @ host
         def clock() @ host : Data<adv> |1|
         def store() @ host : Unit = write(seen, 0x00, 0x02)
         def main() @ host : Unit =
             let now = call clock() in
             output now;
             case lookup(seen, now) { | Some entry => assert (entry == 0x01) | None => () }",
    );
    let begin = [lab.start("main", []), Action::Answer { run: 0, value: bytes([0]) }];
    let mut plan = lab.plan(&[], begin, lab.assertion());
    assert_eq!(lab.replay(&plan).unwrap_err(), Refusal::NothingBroken);
    plan.entries.push(Entry { table: lab.id("seen"), key: bytes([0]), value: bytes([3]) });
    assert!(lab.replay(&plan).is_ok());
    (plan.entries, plan.pauses) = (Vec::new(), vec![(0, 0)]);
    plan.actions.extend([lab.start("store", []), Action::Resume { run: 0 }]);
    assert!(lab.replay(&plan).is_ok());
}

const LOCK: &str = "def command @ host
    name fob : mackey (order : Data<adv> { happened(command(order)) }) @ host
    def command(order : Data<adv>) @ host : Unit = let tag = mac(get(fob), order) in output tag
    def obey<s>(order : Data<adv>, tag : Data<adv>) @ host : Option Data<adv> =
        mac_vrfy(get(fob), order, tag)
    goal obeys<s> : when obey<s>(_, _) returns Some(it) then happened(command(it)) unless corr(fob)
    goal always<s> : when obey<s>(_, _) returns Some(it) then happened(command(it))
    goal fresh<s> : when obey<s>(_, _) returns Some(it) then once happened(command(it)) unless corr(fob)";

#[test]
fn a_goal_is_broken_only_where_its_exception_is_false() {
    let lab = Lab::new(LOCK);
    let forged =
        || [lab.start("obey<1>", [bytes("go"), apply(Mac, [lab.get("fob"), bytes("go")])])];
    let story = lab.story(&["fob"], forged(), lab.goal("always<1>", None));
    assert!(story.ends_with("but `happened(command(it))` is false."), "{story}");
    for goal in ["obeys<1>", "always<0>"] {
        assert_eq!(lab.refusal(&["fob"], forged(), lab.goal(goal, None)), Refusal::NothingBroken);
    }
}

#[test]
fn once_needs_a_run_of_the_event_for_each_return() {
    let lab = Lab::new(LOCK);
    let (command, once) = (|| lab.start("command", [bytes("go")]), || lab.goal("fresh<0>", None));
    let obey = |def| lab.start(def, [bytes("go"), output(0, 0)]);
    let story = lab.story(&[], [command(), obey("obey<0>"), obey("obey<1>")], once());
    assert!(story.contains("`obey` has returned 2 times"), "{story}");
    let twice = lab.replay(&lab.plan(&[], [command(), obey("obey<0>"), obey("obey<1>")], once()));
    let learnt = Vec::from_iter(twice.unwrap().steps.into_iter().flat_map(|step| step.learnt));
    assert_eq!(learnt, ["mac(fob, \"go\")"]);
    let both = [command(), command(), obey("obey<0>"), obey("obey<1>")];
    assert_eq!(lab.refusal(&[], both, once()), Refusal::NothingBroken);
    let same_session = [command(), obey("obey<0>"), obey("obey<0>")];
    assert_eq!(lab.refusal(&[], same_session, once()), Refusal::SessionSpent);
}

#[test]
fn a_rule_that_gives_a_secret_up_breaks_its_goal_but_its_own_theft_does_not() {
    let lab = Lab::new(
        "name pin : nonce @ host  name log : nonce @ host  name link : enckey Name(pin) @ host
         corr [log] ==> [pin]
         goal private : secret pin unless corr(link)",
    );
    let lost = || lab.goal("private", Some(lab.get("pin")));
    assert!(lab.story(&["log"], [], lost()).contains("`corr [log] ==> [pin]` gives `pin`"));
    for stolen in ["pin", "link"] {
        assert_eq!(lab.refusal(&[stolen], [], lost()), Refusal::NothingBroken);
    }
}

#[test]
fn a_story_says_that_a_def_returned_the_attackers_own_value() {
    let lab = Lab::new(
        "def receive() @ host : Option Data<adv> = input message in Some(message)
        goal private : when receive() returns Some(v) then secret v",
    );
    let actions = [lab.start("receive", []), deliver(0, own(0))];
    let story = lab.story(&[], actions, lab.goal("private", Some(own(0))));
    assert!(story.contains("`receive` returned the attacker's own value, `own_1`."), "{story}");
}

#[test]
fn a_story_tells_how_the_attacker_makes_what_goes_by_a_variable() {
    let lab = Lab::new(
        "name long_term_exponent : DH @ host
        name exponent_of_the_peer : DH @ host
        def receive(peer : dhpk(exponent_of_the_peer)) @ host : Unit =
            let key = kdf<enckey; 0>(0x, dh_combine(peer, get(long_term_exponent)), 0x) in
            input box in
            case adec(key, box) { | Some text => assert (False) | None => () }",
    );
    let peer = lab.public("exponent_of_the_peer");
    let shared = apply(DhCombine, [peer.clone(), lab.get("long_term_exponent")]);
    let forged = apply(AEnc, [kdf([bytes(""), shared, bytes("")]), own(0)]);
    let actions = [lab.start("receive", [peer]), deliver(0, forged)];
    let story = lab.story(&["long_term_exponent"], actions, lab.assertion());
    let told = "The attacker computes `kdf(0x, dh_combine(dhpk(exponent_of_the_peer), \
        long_term_exponent), 0x)`, which `receive` calls `key`.\n\
        The attacker sends `aenc(key, own_1)`";
    assert!(story.contains(told), "{story}");
}
