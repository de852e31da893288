// Judges an answer by what is proved of it and by what it does, and never by its text.
import type { CheckReport } from "../api/client";
import { holesIn, proofOn } from "../run/wording";
import { listed } from "../ui/format";
import { openRoutesTo, type Party, type Rehearsal, routesTo, spelt } from "./rehearsal";

/** Asks the language server. Gives `null` if the text has changed since, or if there is no server. */
export type Ask = <Result>(method: string, params: unknown) => Promise<Result | null>;

/** What a step asks of an answer. Each demand that the answer misses ends it. */
export type Goal = (answer: Answer) => void | Promise<void>;

export type Judgement = { passed: true } | { passed: false; objection: string };

class Objection extends Error {}
class Unanswered extends Error {}

const quoted = (names: string[]): string => listed(names.map((name) => `\`${name}\``));

/** The first that has the tutorial's own spelling or, as the learner may rename it, the first of all. */
function cast<Item extends { name: string }>(spelling: string, candidates: Item[]): Item | undefined {
  return candidates.find(({ name }) => name === spelling) ?? candidates[0];
}

/** A program that is proved with no hole. */
export class Answer {
  readonly alice: Party;
  readonly bob: Party;
  readonly #report: CheckReport["report"];
  readonly #rehearsal: Rehearsal;
  readonly #ask: Ask;
  readonly #taken: string[] = [];

  constructor({ report }: CheckReport, rehearsal: Rehearsal, ask: Ask) {
    const { parties } = rehearsal;
    const alice = cast(
      "alice",
      parties.filter(({ name }) => name !== "bob"),
    );
    const bob = cast(
      "bob",
      parties.filter((party) => party !== alice),
    );
    if (!alice || !bob) throw new Objection("It is proved, but this step needs both Alice and Bob.");
    [this.alice, this.bob, this.#report, this.#rehearsal, this.#ask] = [alice, bob, report, rehearsal, ask];
  }

  /** The name in this role. It must be a secret that just these of the two parties start with. */
  name(role: string, kind: string, ...holders: Party[]): string {
    const isAtHolders = (name: string): boolean => holders.every(({ holds }) => holds.includes(name));
    const free = this.#report.names.filter(
      (it) => it.kind === kind && isAtHolders(it.name) && !this.#taken.includes(it.name),
    );
    const found = cast(role, free);
    const home = quoted(holders.map(({ name }) => name));
    if (!found) throw new Objection(`It is proved, but this step needs the \`${kind}\` name \`${role}\` at ${home}.`);
    const { name, always_public } = found;
    if (always_public) throw new Objection(`It is proved, but \`${name}\` is no longer a secret.`);
    const other = [this.alice, this.bob].find((party) => !holders.includes(party) && party.holds.includes(name));
    if (other) throw new Objection(`It is proved, but \`${other.name}\` has \`${name}\` from the start.`);
    this.#taken.push(name);
    return name;
  }

  /** The name stays secret for as long as these keys do. */
  fallsOnlyWith(name: string, keys: string[]): void {
    const thefts = this.#report.names.find((it) => it.name === name)?.falls_with ?? [];
    const theft = thefts.find((stolen) => !stolen.some((key) => keys.includes(key)));
    if (theft) throw new Objection(`It is proved, but a thief of ${quoted(theft)} gets \`${name}\` too.`);
  }

  /** The party is sent the name, can read it, and only the keys that it came under give it away. */
  delivers(name: string, party: Party): void {
    const routes = openRoutesTo(party, name, this.#rehearsal);
    const [sealed] = routesTo(party, name, this.#rehearsal);
    if (!sealed) this.#missed(`\`${name}\` is never sent to \`${party.name}\``);
    if (routes.length === 0) {
      const lacking = quoted(sealed.keys.filter((key) => !party.holds.includes(key)));
      throw new Objection(`It is proved, but \`${party.name}\` cannot read \`${name}\` without ${lacking}.`);
    }
    this.fallsOnlyWith(
      name,
      routes.flatMap(({ keys }) => keys),
    );
  }

  /** The name reaches the party only inside a struct, which the party must therefore parse. */
  travelsInAStruct(name: string, party: Party): void {
    if (!routesTo(party, name, this.#rehearsal).every(({ isField }) => isField))
      throw new Objection(`It is proved, but \`${name}\` no longer travels in an envelope.`);
  }

  /**
   * A def of the party returns `Some(value)`, and its result type is at least as strong as `Option type` while `keys`
   * are secret. The checker decides that, on a def of ours that calls it.
   */
  async returns(party: Party, value: string, type: string, keys: string[]): Promise<void> {
    const defs = party.results.filter((result) => spelt(result.value) === `Some(${value})`).map(({ def }) => def);
    if (defs.length === 0) this.#missed(`no def of \`${party.name}\` returns \`Some(${value})\``);
    const promise = `Option (if ${keys.map((key) => `sec(${key})`).join(" /\\ ")} then ${type} else Data<adv>)`;
    const cases = keys.map((key) => `corr_case ${key} in`).join(" ");
    for (const def of defs) {
      const declarations = `def tutorial'judge() @ ${party.name} : ${promise} = ${cases} call ${def}()`;
      if (await this.#accepts(declarations)) return;
    }
    throw new Objection(`It is proved, but ${quoted(defs)} must take no argument, and promise \`${promise}\`.`);
  }

  statesAgreement(): void {
    if (this.#report.goals.every(({ kind }) => kind === "secrecy"))
      throw new Objection("It is proved, but no goal says yet whom Bob obeys.");
  }

  /**
   * A def of the receiver returns `Some(value)`, and while `key` is secret it does so only if the sender ran an event
   * on that value. The learner's own goal may say less, so the checker decides this on a goal of ours.
   */
  async returnsOnlyWhatCameFrom(receiver: Party, sender: Party, key: string): Promise<void> {
    const def = receiver.results.find(({ value }) => value.form === "variant" && value.name === "Some")?.def;
    if (!def) this.#missed(`no def of \`${receiver.name}\` returns an order`);
    for (const { name: event } of this.#report.defs) {
      const isSenders = `def tutorial'event(x : Data<adv>) @ ${sender.name} : Unit = let _ = call ${event}(x) in ()`;
      const goal = `goal tutorial'judge : when ${def}() returns Some(x) then happened(${event}(x)) unless corr(${key})`;
      if (await this.#accepts(`${isSenders}\n${goal}`)) return;
    }
    throw new Objection(`It is proved, but \`${def}\` may still return an order that \`${sender.name}\` never gave.`);
  }

  async #accepts(declarations: string): Promise<boolean> {
    const trial = await this.#ask<CheckReport>("owl/trial", { declarations });
    if (!trial) throw new Unanswered();
    return trial.verdict === "accepted";
  }

  #missed(what: string): never {
    const stopped = this.#rehearsal.parties.filter(({ stop }) => stop);
    const { name, stop } = stopped.find((party) => party.stop?.why === "unclear") ?? stopped[0] ?? {};
    if (stop?.why === "unclear")
      throw new Objection(
        `It is proved, but the tutorial cannot tell how line ${stop.line} ends. Try it without that.`,
      );
    const cause = stop ? ` On line ${stop.line}, \`${name}\` waits for ever.` : "";
    throw new Objection(`It is proved, but when it runs, ${what}.${cause}`);
  }
}

/** Judges a program in which the checker found no error. Gives nothing if the language server did not answer. */
export async function judge(goal: Goal, check: CheckReport, ask: Ask): Promise<Judgement | undefined> {
  try {
    if (proofOn(check.assumptions) === "empty") throw new Objection("There is no def left to prove.");
    const [hole] = holesIn(check.assumptions);
    if (hole) throw new Objection(`It passes only because of a hole in the proof, on line ${hole.line}.`);
    const rehearsal = await ask<Rehearsal>("owl/rehearsal", {});
    if (!rehearsal) return undefined;
    await goal(new Answer(check, rehearsal, ask));
    return { passed: true };
  } catch (error) {
    if (error instanceof Objection) return { passed: false, objection: error.message };
    if (error instanceof Unanswered) return undefined;
    throw error;
  }
}
