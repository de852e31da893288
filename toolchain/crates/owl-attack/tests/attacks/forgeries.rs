//! Plans that claim an attack on a secure program. The replay must refuse each.

use owl_attack::plan::Primitive::*;
use owl_attack::plan::{Action, Entry, Recipe, Violation};
use owl_attack::replay::Refusal::*;

use crate::lab::{Lab, apply, bytes, deliver, kdf, output, own};

const CHANNEL: &str = "name pin : nonce @ host  name link : enckey Name(pin) @ host
    table board : Data<adv> @ host
    def ask() @ host : Data<adv>
    def send() @ host : Unit = let box = aenc(get(link), get(pin)) in output box
    def accept() @ host : Option (sec(link)? Name(pin)) = input box in adec(get(link), box)
    def echo(x : Data<adv>) @ host : Unit = output x
    def relay() @ host : Unit = let x = call ask() in output x
    def check() @ host : Unit = input x in if checknonce(get(pin), x) then output 0x01 else ()";

#[test]
fn the_attacker_cannot_use_a_name_that_it_lacks() {
    let lab = Lab::new(CHANNEL);
    let (send, pin) = (|| lab.start("send", []), |recipe| lab.recovery("pin", recipe));
    let opened = || pin(apply(ADec, [lab.get("link"), output(0, 0)]));
    assert_eq!(lab.refusal(&[], [], pin(lab.get("pin"))), NeedsSecret);
    assert_eq!(lab.refusal(&[], [send()], opened()), NeedsSecret);
    assert_eq!(lab.refusal(&[], [send()], pin(apply(ADec, [own(0), output(0, 0)]))), Uncomputable);
    assert_eq!(lab.refusal(&[], [send()], pin(output(0, 0))), NothingBroken);
    let masked = apply(Xor, [lab.get("pin"), bytes([0; 32])]);
    assert_eq!(
        lab.refusal(&[], [lab.start("check", []), deliver(0, masked)], pin(own(0))),
        NeedsSecret
    );
    let accepted = [send(), lab.start("accept", []), deliver(1, output(0, 0))];
    assert_eq!(
        lab.refusal(&[], accepted, pin(Recipe::Payload(Recipe::Result(1).into()))),
        NeedsSecret
    );
    // Whoever has the key has the PIN already.
    assert_eq!(lab.refusal(&["link"], [send()], opened()), NothingBroken);
}

#[test]
fn the_application_gives_no_secret_as_public_data() {
    let lab = Lab::new(CHANNEL);
    let echoed = || lab.recovery("pin", output(0, 0));
    let wrapped = Recipe::Option(Some(lab.get("pin").into()));
    for secret in [lab.get("pin"), wrapped, apply(Crh, [lab.get("pin")])] {
        assert_eq!(lab.refusal(&[], [lab.start("echo", [secret.clone()])], echoed()), IllTyped);
        let answer = [lab.start("relay", []), Action::Answer { run: 0, value: secret.clone() }];
        assert_eq!(lab.refusal(&[], answer, echoed()), IllTyped);
        let mut plan = lab.plan(&[], [], echoed());
        plan.entries.push(Entry { table: lab.id("board"), key: bytes(""), value: secret });
        assert_eq!(lab.replay(&plan).unwrap_err(), IllTyped);
    }
}

#[test]
fn a_guess_is_never_sent_and_must_tell_the_secret_from_chance() {
    let lab = Lab::new(CHANNEL);
    let guess = |secret, test| Violation::Guess { secret: lab.name(secret), test };
    let online = [lab.start("check", []), deliver(0, Recipe::Guess)];
    assert_eq!(lab.refusal(&[], online, guess("pin", [output(0, 0), bytes([1])])), Malformed);
    let first = |of: Recipe| Recipe::Slice { of: of.into(), start: 0, length: Some(1) };
    let send = || [lab.start("send", [])];
    for test in [[Recipe::Guess, Recipe::Guess], [first(Recipe::Guess), first(output(0, 0))]] {
        assert_eq!(lab.refusal(&[], send(), guess("pin", test)), NothingBroken);
    }
    assert_eq!(lab.refusal(&[], [], guess("pin", [Recipe::Guess, lab.get("pin")])), NeedsSecret);
    let opens = [apply(Length, [apply(ADec, [Recipe::Guess, output(0, 0)])]), Recipe::Int(32)];
    assert_eq!(lab.refusal(&[], send(), guess("link", opens)), NothingBroken);
    let test = [apply(Length, [output(0, 0)]), Recipe::Int(60)];
    let constant = Violation::Dependence { secret: lab.name("pin"), byte: 0, test };
    assert_eq!(lab.refusal(&[], send(), constant), NothingBroken);
}

#[test]
fn moves_must_fit_the_program_and_the_bound() {
    let lab = Lab::new(CHANNEL);
    let send = || lab.start("send", []);
    for (actions, refusal) in [
        (vec![send(), send(), send()], PastBound),
        (vec![send(), deliver(0, own(0))], NotWaiting),
        (vec![deliver(3, own(0))], Malformed),
        (vec![lab.start("send<0>", [])], Malformed),
        (vec![lab.start("echo", [])], Malformed),
        (vec![lab.start("ask", [])], Malformed),
        (vec![lab.start("pin", [])], Malformed),
        (vec![lab.start("accept", []), deliver(0, output(1, 0)), send()], Uncomputable),
        (vec![lab.start("echo", [Recipe::Fresh { id: 0, length: u64::MAX }])], Malformed),
        (vec![lab.start("echo", [apply(Crh, [])])], Uncomputable),
    ] {
        assert_eq!(lab.refusal(&[], actions, Violation::NonceReuse), refusal);
    }
    assert_eq!(lab.refusal(&["send"], [], Violation::NonceReuse), Malformed);
    assert_eq!(lab.refusal(&[], [], lab.goal("send", None)), NothingBroken);
}

#[test]
fn arguments_must_have_their_types_and_meet_requires() {
    let lab = Lab::new(
        "name pin : nonce @ host  name key : enckey Name(pin) @ host  name x : DH @ host
         def typed(k : Name(key)) @ host : Unit = let box = aenc(k, get(pin)) in output box
         def peer(h : dhpk(x)) @ host : Unit = ()
         def sized(a : Data<adv> |2|) @ host : Unit = ()
         def refined(a : (b : Data<adv> { b != 0x01 })) @ host : Unit = ()
         def guarded() @ host requires corr(pin) : Unit = output get(pin)
         def doubtful() @ host requires exists y : bv. crh(y) == 0x01 : Unit = output get(pin)",
    );
    for (start, refusal) in [
        (lab.start("typed", [own(0)]), IllTyped),
        (lab.start("peer", [own(0)]), IllTyped),
        (lab.start("sized", [bytes([1])]), IllTyped),
        (lab.start("refined", [bytes([1])]), IllTyped),
        (lab.start("guarded", []), UnmetRequires),
        (lab.start("doubtful", []), UnmetRequires),
    ] {
        assert_eq!(lab.refusal(&[], [start], lab.recovery("pin", output(0, 0))), refusal);
    }
}

#[test]
fn a_derived_key_is_an_argument_only_as_its_table_declares_it() {
    let lab = Lab::new(
        "name pin : nonce @ host
         name root : kdf { m i. i == 0x01 -> strict enckey Name(pin), i == 0x02 -> public enckey Data<adv> }
         def seal(i : Data<adv>, k : Name(KDF<enckey; 0; enckey Name(pin)>(get(root), 0x, i))) @ host
             : Unit = let box = aenc(k, get(pin)) in output box",
    );
    let key = |info| kdf([lab.get("root"), bytes(""), bytes([info])]);
    let attempt = |stolen: &[&str], info, taken: bool| {
        let recovery = lab.recovery("pin", apply(ADec, [key(info), output(0, 0)]));
        let mut plan = lab.plan(stolen, [lab.start("seal", [bytes([info]), key(info)])], recovery);
        plan.stolen_derived.extend(taken.then(|| key(info)));
        lab.replay(&plan).unwrap_err()
    };
    assert_eq!(attempt(&[], 1, false), NeedsSecret);
    assert_eq!(attempt(&[], 1, true), CannotSteal);
    assert_eq!(attempt(&[], 2, true), IllTyped);
    assert_eq!(attempt(&["root"], 1, false), IllTyped);
}

#[test]
fn whoever_takes_an_unmarked_output_takes_what_it_protects() {
    let lab = Lab::new(
        "name pin : nonce @ host  name root : kdf { m i. True -> enckey Name(pin) } @ host
         def open(box : Data<adv>) @ host : Option (sec(root)? Name(pin)) =
             let key = kdf<0;; enckey; 0>(get(root), 0x, 0x) in adec(key, box)",
    );
    let key = kdf([lab.get("root"), bytes(""), bytes("")]);
    let forged = lab.start("open", [apply(AEnc, [key.clone(), own(0)])]);
    let mut plan = lab.plan(&[], [forged], Violation::Result(lab.id("open")));
    plan.stolen_derived.push(key);
    assert_eq!(lab.replay(&plan).unwrap_err(), CannotSteal);
    plan.stolen.push(lab.name("pin"));
    assert!(lab.replay(&plan).is_ok());
}

#[test]
fn a_run_ends_where_the_proof_stops_speaking_of_it() {
    for hole in [
        "assume corr(pin);",
        "assume (exists y : bv. crh(y) == 0x01);",
        "admit;",
        "pcase #[assume true] corr(pin) in",
        "forall x : bv { assume False };",
        "forall i : idx { admit };",
        "forall x : bv { call axiom() };",
    ] {
        let lab = Lab::new(&format!(
            "name pin : nonce @ host  def axiom() @ host : Lemma {{ corr(pin) }}
             def main() @ host : Unit = {hole} output get(pin)"
        ));
        let recovery = lab.recovery("pin", output(0, 0));
        assert_eq!(lab.refusal(&[], [lab.start("main", [])], recovery), Uncomputable, "{hole}");
    }
}

#[test]
fn what_the_bytes_do_not_show_is_never_called_false() {
    for body in [
        "unpack i, y = x in assert (y == get(n<i>))",
        "choose_bv y | y == 0x07 in assert (y == 0x07)",
        "parse 0x01 as noted(a, g) in assert (g == 0x05) otherwise ()",
        "parse noted(0x0102, 0x) as noted(a, g) in assert (length(a) == 1) otherwise ()",
        "let y : Data<adv> = Some(0x0102) in case y as Option (Data<adv> |1|) {
             | Some a => assert (length(a) == 1) | None => () otherwise => () }",
    ] {
        let lab = Lab::new(&format!(
            "name n<i> : nonce @ host  struct noted {{ shown : Data<adv> |1|, remark : Ghost }}
             def main(x : exists i. Name(n<i>)) @ host : Unit = {body}"
        ));
        let start = lab.start("main", [lab.get("n<1>")]);
        assert_eq!(lab.refusal(&[], [start], lab.assertion()), NothingBroken, "{body}");
    }
}

#[test]
fn a_run_that_never_ends_is_cut_off() {
    let lab = Lab::new(
        "def spin(x : Data<adv>) @ host : Unit
         def spin(x : Data<adv>) @ host : Unit = call spin(x ++ x); assert False",
    );
    assert_eq!(lab.refusal(&[], [lab.start("spin", [own(0)])], lab.assertion()), NothingBroken);
}

#[test]
fn indices_never_run_out() {
    let apart = "j !=idx k /\\ j !=idx a /\\ j !=idx b /\\ k !=idx a /\\ k !=idx b";
    for body in [
        format!("assert (exists j : idx. exists k : idx. {apart})"),
        format!(
            "choose_idx j | j !=idx a /\\ j !=idx b in choose_idx k | {apart} in assert ({apart})"
        ),
        format!("assert (forall j : idx. forall k : idx. {apart} ==> corr(open<k>))"),
    ] {
        let lab = Lab::new(&format!(
            "name open<i> : nonce  corr<i> adv ==> [open<i>]
             def main<a, b>() @ host : Unit = {body}"
        ));
        let start = lab.start("main<0,1>", []);
        assert_eq!(lab.refusal(&[], [start], lab.assertion()), NothingBroken, "{body}");
    }
}

#[test]
fn structs_with_the_same_bytes_are_equal_only_if_their_fields_are() {
    let lab = Lab::new(
        "struct two { user : Data<adv>, rest : Data<adv> }
         def main(a : two, b : two) @ host requires a == b : Unit = assert (user(a) != user(b))",
    );
    let two =
        |user, rest| Recipe::Struct { ty: lab.id("two"), fields: vec![bytes(user), bytes(rest)] };
    let start = |second| [lab.start("main", [two("a", "bc"), second])];
    assert_eq!(lab.refusal(&[], start(two("ab", "c")), lab.assertion()), UnmetRequires);
    assert!(lab.story(&[], start(two("a", "bc")), lab.assertion()).contains("which is false"));
}
