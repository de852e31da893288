// Every answer here is one that the real checker finds no error in, so that only the judge can tell them apart.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { LanguageServer } from "../../tests/support/languageServer.js";
import { hangsOnHoles } from "../run/wording";
import { judge } from "./judge";
import { flawed, STEPS, solved } from "./steps";

/** Replacements in the step's solution, each of every occurrence. */
type Edits = [from: string | RegExp, to: string][];

interface Answers {
  right: Record<string, Edits>;
  dodging: Record<string, [objection: string, ...Edits]>;
}

const renamed = (...names: string[]): Edits => names.map((name) => [new RegExp(`\\b${name}\\b`, "g"), `my_${name}`]);
const SPACED: Edits = [[/\(\)|[(),]/g, " $& "]];
const JUNK: Edits[number] = ["locality bob\n", "locality bob\nname junk : nonce @ alice\n"];
const rule = (text: string): Edits[number] => [/\n(?=def (send|announce|initiate)\()/g, `\n${text}\n`];
const body = (def: string, text: string): Edits[number] => [
  new RegExp(`(def ${def}\\(.*=\\n)(    .*\\n)+`, "g"),
  `$1 ${text}\n`,
];
const without = (def: string): Edits[number] => [new RegExp(`def ${def}\\(.*=\\n(    .*\\n)+`, "g"), ""];

const SEALED = "aenc(get(k), get(token))";
const PROMISE = "Option (sec(k)? Name(token))";
const VERIFIED = "vrfy(get_vk(bob_id), share, signed)";

const ANSWERS: Answers[] = [
  {
    right: {
      "other names": renamed("token", "k", "send", "message", "alice", "bob"),
      "values bound first": [[SEALED, "get(token) in let key = get(k) in let message = aenc(key, message)"]],
      "no address": [[" to endpoint(bob)", ""]],
      "a greeting first": [["    output", '    output "hello" to endpoint(bob);\n    output']],
      "a helper def": [
        rule(`def seal() @ alice : Data<adv> = ${SEALED}`),
        [`message = ${SEALED}`, "message = call seal()"],
      ],
      "a public key": [
        ["enckey Name(token) @ alice, bob", "pkekey Name(token) @ bob"],
        ["aenc(get(k)", "pkenc(get_encpk(k)"],
      ],
      "an unused nonce": [JUNK],
    },
    dodging: {
      "encrypts, and sends something else": ["never sent", ["output message", "output 0x00"]],
      "sends a hash of the ciphertext": ["never sent", ["output message", "output crh(message)"]],
      "sends on a dead branch": ["never sent", [/output.*/g, "if eq(0x00, 0x01) then $& else ()"]],
      "waits first": ["waits for ever", ["    output", "    input go in output"]],
      "sends it to herself": ["never sent", ["endpoint(bob)", "endpoint(alice)"]],
      "sends a decoy": ["never sent", JUNK, ["Name(token)", "Name(junk)"], ["get(token)", "get(junk)"]],
      "keeps the key from Bob": ["cannot read", ["alice, bob", "alice"]],
      "deletes the def": ["no def left", without("send")],
      "publishes the token": ["no longer a secret", rule("corr adv ==> [token]"), [SEALED, "get(token)"]],
      "adds a rule": ["thief of `junk`", JUNK, rule("corr [junk] ==> [token]")],
      assumes: ["hole", [SEALED, "get(token)"], ["    output", "    assume corr(token); output"]],
      "branches on an argument": [
        "cannot tell",
        ["send()", "send(go : Bool<adv>)"],
        [/output.*/g, "if go then $& else ()"],
      ],
    },
  },
  {
    right: {
      "other names": renamed("token", "pin", "k_pin", "first", "second"),
      "one message": [
        ["output first to endpoint(bob);", ""],
        ["output second", "output first ++ second"],
      ],
      "one key for an enum": [
        [/name k :.*\n.*\n/g, "enum item { | T Name(token) | P Name(pin) }\nname k : enckey item @ alice, bob\n"],
        ["get(token)", "T(get(token))"],
        ["get(k_pin), get(pin)", "get(k), P(get(pin))"],
      ],
      "the second key is sent under a third": [
        ["Name(pin) @ alice, bob", "Name(pin) @ alice\nname outer : enckey Name(k_pin) @ alice, bob"],
        ["output second", "let key = aenc(get(outer), get(k_pin)) in output key; output second"],
      ],
    },
    dodging: {
      "sends the token twice": ["`pin` is never sent", ["output second", "output first"]],
      "sends only the PIN": ["`token` is never sent", ["output first", "output 0x00"]],
      "deletes the token": [
        "needs the `nonce`",
        [/name (token|k) :.*\n/g, ""],
        ["get(k), get(token)", "get(k_pin), get(pin)"],
      ],
      "keeps the key from Bob": ["without `k_pin`", ["Name(pin) @ alice, bob", "Name(pin) @ alice"]],
      "publishes the PIN": ["no longer a secret", rule("corr adv ==> [pin]")],
      "ties the PIN to the first key": ["thief of `k`", rule("corr [k] ==> [pin]")],
      admits: ["hole", [/let second[\s\S]*/g, "admit"]],
    },
  },
  {
    right: {
      "other names": renamed("token", "k", "receive", "bob"),
      "the long form": [[PROMISE, "Option (if sec(k) then Name(token) else Data<adv>)"]],
      "the other way round": [[PROMISE, "Option (if corr(k) then Data<adv> else Name(token))"]],
      "the test outside": [[PROMISE, "if sec(k) then Option Name(token) else Option Data<adv>"]],
      "a named type": [[PROMISE, "Option outcome"], rule("type outcome = sec(k)? Name(token)")],
      "a written split": [["input message in", "input message in corr_case k in"]],
    },
    dodging: {
      "returns nothing": ["returns `Some(token)`", body("receive", "None()")],
      "keeps the old type, and returns nothing": [
        "returns",
        [PROMISE, "Option Name(token)"],
        body("receive", "None()"),
      ],
      "decrypts something else": ["returns", ["get(k), message", "get(k), 0x00"]],
      "weakens the type": ["must take no argument, and promise", [PROMISE, "Option Data<[token] /\\ adv, |adv|>"]],
      "asks for more secrets": [
        "promise",
        JUNK,
        [PROMISE, "Option (if sec(k) /\\ sec(junk) then Name(token) else Data<[token] /\\ adv, |adv|>)"],
      ],
      "gives Bob the token": [
        "from the start",
        ["nonce @ alice", "nonce @ alice, bob"],
        body("receive", "Some(get(token))"),
      ],
      "deletes the receiver": ["returns", without("receive")],
      "deletes the sender": ["waits for ever", without("send")],
      "publishes the key": ["hole", rule("corr adv ==> [k]")],
      assumes: ["hole", [PROMISE, "Option Name(token)"], ["input message in", "input message in assume sec(k);"]],
    },
  },
  {
    right: {
      "other names": renamed("envelope", "sealed", "token", "k", "version"),
      "another version": [["0x01", "0x02"]],
      "a complaint": [["otherwise None()", 'otherwise { output "what?"; None() }']],
      "joined by hand": [["envelope(0x01, sealed)", "0x01 ++ sealed"]],
      "a test of the version": [["(_, sealed) in {", "(v, sealed) in { guard eq(v, 0x01) in"]],
    },
    dodging: {
      "drops the envelope": [
        "envelope",
        ["envelope(0x01, sealed)", "sealed"],
        body("receive", "input m in adec(get(k), m)"),
      ],
      "does not parse": ["returns", body("receive", "input m in adec(get(k), m)")],
      "sends the wrong version": ["returns", ["envelope(0x01", "envelope(0x02"]],
      "returns nothing": ["returns", ["adec(get(k), sealed)", "None()"]],
      "takes a typed envelope": [
        "cannot tell",
        ["receive()", "receive(message : envelope)"],
        ["input message in", ""],
        ["otherwise None()", ""],
      ],
      "weakens the type": ["promise", [PROMISE, "Option Data<[token] /\\ adv, |adv|>"]],
      admits: ["hole", ["otherwise None()", "otherwise admit"]],
    },
  },
  {
    right: {
      "other names": renamed("y", "bob_id", "share", "signed", "learn"),
      "the key bound first": [[VERIFIED, "let key = get_vk(bob_id) in vrfy(key, share, signed)"]],
      "a case": [[VERIFIED, `case ${VERIFIED} { | Some good => Some(good) | None => None() }`]],
      "tests first": [[VERIFIED, `guard is_group_elem(share) in guard eq(length(signed), |signature|) in ${VERIFIED}`]],
    },
    dodging: {
      "verifies, and returns nothing": ["returns", [VERIFIED, `let _ = ${VERIFIED} in None()`]],
      "swaps the arguments": ["returns", ["share, signed", "signed, share"]],
      "weakens the type": ["promise", [VERIFIED, "Some(share)"], ["(sec(bob_id)? dhpk(y))", "Data<adv>"]],
      "publishes the signing key": ["hole", [VERIFIED, "Some(share)"], rule("corr adv ==> [bob_id]")],
      "gives Alice the exponent": ["from the start", ["DH @ bob", "DH @ alice, bob"], [VERIFIED, "Some(dhpk(get(y)))"]],
      "sends no signature": ["waits for ever", ["output signed to endpoint(alice)", "()"]],
      assumes: ["hole", [VERIFIED, "assume corr(bob_id); Some(share)"]],
    },
  },
  {
    right: {
      "other names": renamed("letter", "x", "y", "alice_id", "bob_id", "sealed", "respond"),
      "the result bound first": [[`case ${VERIFIED}`, `let checked = ${VERIFIED} in case checked`]],
      "a complaint": [["None => ()", 'None => output "who?"']],
    },
    dodging: {
      "never sends the letter": ["waits for ever", ["output sealed to endpoint(bob)", "()"]],
      "sends something else": ["returns", ["output sealed to", "output mine to"]],
      "swaps the arguments": ["returns", [VERIFIED, "vrfy(get_vk(bob_id), signed, share)"]],
      "publishes the letter": ["no longer a secret", rule("corr adv ==> [letter]")],
      "publishes Bob's key": ["hole", rule("corr adv ==> [bob_id]")],
      "adds a rule": ["thief of `x`", rule("corr [x] ==> [y]")],
      "gives Alice both exponents": [
        "from the start",
        ["DH @ bob", "DH @ alice, bob"],
        [VERIFIED, "Some(dhpk(get(y)))"],
      ],
      "weakens Bob's type": ["promise", [/Option \(if.*\) =/g, "Option Data<[letter] /\\ adv, |adv|> ="]],
      "deletes Bob's def": ["waits for ever", without("respond")],
      admits: ["hole", [/let sealed = .*\n.*/g, "admit"]],
    },
  },
  {
    right: {
      "other names": renamed("command", "obey", "k", "order", "only_alice"),
    },
    dodging: {
      "states no goal": ["no goal says", [/^goal .*/gm, ""]],
      "asks for less": [
        "never gave",
        ["mac_vrfy(get(k), order, tag)", 'guard eq(order, "open the door") in Some(order)'],
        ["then happened(command(order)) unless corr(k)", 'then order == "open the door"'],
      ],
      "lets Bob vouch for himself": [
        "never gave",
        ["def obey", "def heard(order : Data<adv>) @ bob : Unit = ()\ndef obey"],
        ["mac_vrfy(get(k), order, tag)", "call heard(order); Some(order)"],
        ["then happened(command(order))", "then happened(heard(order))"],
      ],
      "never obeys": ["returns an order", ["mac_vrfy(get(k), order, tag)", "mac_vrfy(get(k), order, order)"]],
    },
  },
];

const server = new LanguageServer();
beforeAll(() => server.start());
afterAll(() => server.stop());

describe.each(STEPS.map((step, index) => ({ step, ...ANSWERS[index] })))(
  "$step.title",
  { timeout: 60_000 },
  ({ step, right, dodging }) => {
    async function judged(edits: Edits) {
      const text = edits.reduce((before, [from, to]) => {
        const after = before.replaceAll(from, to);
        expect(after, `${from} must occur`).not.toBe(before);
        return after;
      }, solved(step));
      const check = await server.check(text);
      expect(check.verdict === "accepted" || hangsOnHoles(check), JSON.stringify(check.diagnostics)).toBe(true);
      return judge(step.goal, check, server.request);
    }

    test("starts rejected", async () => {
      expect((await server.check(flawed(step))).verdict).toBe("rejected");
    });

    test.each(Object.entries({ "the solution": [], "other spacing": SPACED, ...right }))(
      "passes: %s",
      async (_, edits) => {
        expect(await judged(edits)).toEqual({ passed: true });
      },
    );

    test.each(Object.entries(dodging))("objects: %s", async (_, [objection, ...edits]) => {
      expect(await judged(edits)).toEqual({ passed: false, objection: expect.stringContaining(objection) });
    });
  },
);
