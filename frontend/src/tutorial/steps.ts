import * as goals from "./goals";
import type { Goal } from "./judge";
import formats from "./programs/formats.owl?raw";
import goal from "./programs/goal.owl?raw";
import keyExchange from "./programs/key-exchange.owl?raw";
import keyTypes from "./programs/key-types.owl?raw";
import leak from "./programs/leak.owl?raw";
import signatures from "./programs/signatures.owl?raw";
import stolenKeys from "./programs/stolen-keys.owl?raw";

export interface Step {
  title: string;
  lesson: string;
  task: string;
  /** A program that the checker rejects, at once or when `statement` is in it. */
  start: string;
  /** The goal that the learner is to state first. */
  statement?: string;
  /** The replacements that mend it. */
  solution: [from: string, to: string][];
  goal: Goal;
}

const OBEYS_ALICE = "goal only_alice : when obey() returns Some(order) then happened(command(order)) unless corr(k)";

export const STEPS: Step[] = [
  {
    title: "A leaked nonce",
    lesson:
      "A `name` is a random value that only some parties hold. The adversary owns the network, so `output` takes only what it may see. Alice sends her token bare, and the checker objects.",
    task: "Encrypt the token first: `aenc(get(k), get(token))`.",
    start: leak,
    solution: [["= get(token)", "= aenc(get(k), get(token))"]],
    goal: goals.tokenArrives,
  },
  {
    title: "Keys have types",
    lesson:
      "`enckey Name(token)` lets `k` encrypt the token and nothing else. That is how a receiver knows what it has decrypted. Alice now sends her PIN under the same key.",
    task: "Give Alice and Bob a second key, of type `enckey Name(pin)`, and encrypt the PIN with it.",
    start: keyTypes,
    solution: [
      ["@ alice, bob\n", "@ alice, bob\nname k_pin : enckey Name(pin) @ alice, bob\n"],
      ["get(k), get(pin)", "get(k_pin), get(pin)"],
    ],
    goal: goals.tokenAndPinArrive,
  },
  {
    title: "Keys get stolen",
    lesson:
      "A result type is a guarantee, and must hold whichever keys are stolen. So the checker proves it twice: with `k` secret, and with `k` corrupt. A thief of `k` can send Bob anything, so his type promises too much.",
    task: "Promise the token only while `k` is secret: `Option (sec(k)? Name(token))`.",
    start: stolenKeys,
    solution: [["Option Name(token)", "Option (sec(k)? Name(token))"]],
    goal: goals.bobReturnsTheToken,
  },
  {
    title: "Never trust the wire",
    lesson:
      "A `struct` is a wire format, and Owlery writes and verifies its parser. But `input` is whatever the adversary likes, and Bob has no plan for bytes that are not an envelope.",
    task: "After the last brace, add `otherwise None()`.",
    start: formats,
    solution: [["sealed)\n    }\n", "sealed)\n    }\n    otherwise None()\n"]],
    goal: goals.bobParsesTheToken,
  },
  {
    title: "Whose share is this?",
    lesson:
      "`dhpk(y)` is the type of Bob's Diffie-Hellman share, and `bob_id` may sign nothing else. So a valid signature turns unknown bytes into that share. Alice returns the bytes unchecked.",
    task: "Replace `Some(share)` with `vrfy(get_vk(bob_id), share, signed)`.",
    start: signatures,
    solution: [["Some(share)", "vrfy(get_vk(bob_id), share, signed)"]],
    goal: goals.aliceReturnsBobsShare,
  },
  {
    title: "An authenticated key exchange",
    lesson:
      "`odh` says what may be derived from the shared secret of `x` and `y`: a key for the letter. Bob checks Alice's share, but Alice takes any share for Bob's, so she may be writing to the adversary.",
    task: "Make Alice verify Bob's signature, as he verifies hers.",
    start: keyExchange,
    solution: [["case Some(share)", "case vrfy(get_vk(bob_id), share, signed)"]],
    goal: goals.bobReturnsTheLetter,
  },
  {
    title: "State the goal, see the attack",
    lesson:
      "This program is proved, but only because it promises nothing. A `goal` says what you want: Bob obeys only an order that Alice gave, unless `k` is stolen. When a goal fails, Owlery looks for an attack on it.",
    task: `Add \`${OBEYS_ALICE}\`, and press “Show the attack”. Then replace \`Some(order)\` in \`obey\` with \`mac_vrfy(get(k), order, tag)\`.`,
    start: goal,
    statement: OBEYS_ALICE,
    solution: [["    Some(order)\n", "    mac_vrfy(get(k), order, tag)\n"]],
    goal: goals.bobObeysOnlyAlice,
  },
];

/** The step's program as the checker rejects it. */
export const flawed = ({ start, statement }: Step): string => (statement ? `${start}${statement}\n` : start);

export function solved(step: Step): string {
  return step.solution.reduce((text, [from, to]) => text.replace(from, to), flawed(step));
}
