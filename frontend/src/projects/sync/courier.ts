// Carries snapshots between one tab and the server. Any request may be lost, late or repeated, and none does harm.
import { ApiError, hasStatus } from "../../api/client";
import { includes } from "./lineage";
import type { Clock, Replica } from "./replica";
import { grewFrom, isUnsent, type Snapshot, versionOf } from "./snapshot";

const PAUSE_MS = 600;
const MAX_PAUSE_MS = 5000;
const PATIENCE_MS = 8000;
const MAX_PATIENCE_MS = 240_000;
/** A tab sends only what it wrote. Text that has waited so long may have lost its tab, and any other sends it. */
const ABANDONED_MS = 15_000;

export interface Listed {
  id: string;
  name: string;
  version: string;
  deleted: boolean;
  updatedAt: number;
}

/** One owner's projects on the server. Each call fails with an `ApiError`. */
export interface Server {
  list(signal: AbortSignal): Promise<Listed[]>;
  fetch(id: string, signal: AbortSignal): Promise<Snapshot | undefined>;
  /** Gives what is stored, which is newer if the request was late. Fails with 409 if that grew apart from this. */
  save(snapshot: Snapshot, signal: AbortSignal): Promise<Snapshot>;
  delete(deletion: Snapshot, signal: AbortSignal): Promise<void>;
}

export class Courier {
  /** Why the server lacks a project's latest changes. */
  readonly failures = new Map<string, ApiError>();
  readonly #replica: Replica;
  readonly #server: Server;
  readonly #clock: Clock;
  /** The projects that are being sent, or are about to be. */
  readonly #underWay = new Set<string>();
  /** Those with a change of this tab's that no request carries yet. */
  readonly #due = new Set<string>();
  /** The version of each project that the server will never accept. */
  readonly #refused = new Map<string, string>();
  /** The wait for each kind of request: twice what the last one took, so a large project crosses a slow link. */
  readonly #patienceMs = new Map<string, number>();

  constructor(replica: Replica, server: Server, clock: Clock) {
    this.#replica = replica;
    this.#server = server;
    this.#clock = clock;
  }

  /** After a pause, and again until the server has it. Projects do not wait for each other. */
  send(id: string, pauseMs = PAUSE_MS): void {
    this.#due.add(id);
    if (this.#underWay.has(id)) return;
    this.#underWay.add(id);
    this.#clock.after(pauseMs, async () => {
      this.#due.delete(id);
      const mustRetry = await this.#trySending(id).finally(() => this.#underWay.delete(id));
      if (mustRetry) this.send(id, Math.min(2 * pauseMs, MAX_PAUSE_MS));
      else if (this.#due.has(id)) this.send(id);
      this.#replica.refresh();
    });
  }

  /** Sends what has waited so long, whichever tab wrote it. */
  sendLeftovers(ageMs = ABANDONED_MS): void {
    for (const ours of this.#replica.all()) {
      // The clock may have been set back.
      if (isUnsent(ours) && Math.abs(this.#clock.now() - ours.updatedAt) >= ageMs) this.send(ours.id);
    }
  }

  /** Brings the projects that this browser holds up to date, and gives the server's list. */
  async compare(): Promise<Listed[]> {
    // Only what the server held before it was asked can be found missing from its answer.
    const held = this.#replica.all().filter((ours) => !isUnsent(ours));
    const listed = await this.#ask("list", (signal) => this.#server.list(signal));
    const byId = new Map(listed.map((theirs) => [theirs.id, theirs]));
    await Promise.all(held.map((ours) => this.#catchUp(ours, byId.get(ours.id))));
    return listed;
  }

  /** Takes in the server's snapshot of a project, if it has one. */
  async fetch(id: string): Promise<void> {
    const confirmed = this.#replica.confirmed(id);
    const theirs = await this.#ask(`fetch ${id}`, (signal) => this.#server.fetch(id, signal));
    if (!theirs) return;
    for (const ours of confirmed) if (!grewFrom(theirs, ours)) this.#replica.unconfirm(ours);
    this.#replica.confirm(theirs);
  }

  /** Nothing is deleted here unless the server has deleted it. */
  async delete(deletion: Snapshot): Promise<void> {
    await this.#ask("delete", (signal) => this.#server.delete(deletion, signal));
    this.#replica.confirm(deletion);
  }

  async #catchUp(ours: Snapshot, theirs: Listed | undefined): Promise<void> {
    if (theirs?.version === versionOf(ours)) return;
    const hasText = theirs !== undefined && !theirs.deleted;
    if (!hasText && (ours.untouched || ours.deleted)) return;
    if (!theirs || includes(ours.lineage, theirs.version)) this.#replica.unconfirm(ours);
    else await this.fetch(ours.id);
  }

  /** True if it is worth another try. */
  async #trySending(id: string): Promise<boolean> {
    const ours = this.#replica.current(id);
    if (!ours || !isUnsent(ours)) {
      this.failures.delete(id);
      return false;
    }
    if (this.#refused.get(id) === versionOf(ours)) return false;
    try {
      await this.#save(ours);
      this.failures.delete(id);
      return false;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.failures.set(id, error);
      if (error.status === 413 || error.status === 422) this.#refused.set(id, versionOf(ours));
      return true;
    }
  }

  async #save(ours: Snapshot): Promise<void> {
    try {
      this.#replica.confirm(await this.#ask(`save ${ours.id}`, (signal) => this.#server.save(ours, signal)));
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await this.fetch(ours.id);
      const current = this.#replica.current(ours.id);
      if (current && isUnsent(current) && grewFrom(current, ours)) throw error;
    }
  }

  #ask<Reply>(kind: string, request: (signal: AbortSignal) => Promise<Reply>): Promise<Reply> {
    const askedAt = this.#clock.now();
    const patienceMs = Math.min(Math.max(this.#patienceMs.get(kind) ?? 0, PATIENCE_MS), MAX_PATIENCE_MS);
    const controller = new AbortController();
    return new Promise((resolve, reject) => {
      const cancel = this.#clock.after(patienceMs, () => {
        reject(new ApiError(0, "The server does not answer."));
        controller.abort();
      });
      request(controller.signal)
        .finally(() => {
          cancel();
          this.#patienceMs.set(kind, 2 * (this.#clock.now() - askedAt));
        })
        .then(resolve, reject);
    });
  }
}
