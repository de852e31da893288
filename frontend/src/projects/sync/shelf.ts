// One owner's snapshots in the browser's storage. Tabs see each other's writes late, and cannot lock each other out.
// So each version has a key of its own: no write replaces text, and a key goes only once its text is safe elsewhere.
import { isSent, isUnsent, type Snapshot, versionOf } from "./snapshot";

export interface KeyValues {
  keys(): string[];
  get(key: string): string | undefined;
  /** False if there is no room. */
  set(key: string, value: string): boolean;
  remove(key: string): void;
}

/** The number is that of the format. No owner's name has a slash. */
export const ownerPrefix = (owner: string): string => `owlery.2/${owner}/`;

function decode(text: string): Snapshot | undefined {
  try {
    const snapshot = JSON.parse(text);
    const texts = [
      snapshot.id,
      snapshot.name,
      snapshot.lineage[0],
      ...snapshot.lineage,
      ...Object.values(snapshot.files),
    ];
    return texts.every((value) => typeof value === "string") ? snapshot : undefined;
  } catch {
    // A damaged record is left where it is.
    return undefined;
  }
}

export class Shelf {
  readonly #storage: KeyValues;
  readonly #prefix: string;
  /** What storage had no room for. It lasts as long as the tab, and goes to the server like the rest. */
  readonly #overflow = new Map<string, Snapshot>();
  readonly #decoded = new Map<string, { text: string; snapshot?: Snapshot }>();

  constructor(storage: KeyValues, owner: string) {
    this.#storage = storage;
    this.#prefix = `${ownerPrefix(owner)}project/`;
  }

  /** Those of one project, or of all. */
  snapshots(id?: string): Snapshot[] {
    const prefix = id === undefined ? this.#prefix : `${this.#prefix}${id}/`;
    const keys = new Set([...this.#storage.keys(), ...this.#overflow.keys()]);
    for (const key of this.#decoded.keys()) if (!keys.has(key)) this.#decoded.delete(key);
    return [...keys].filter((key) => key.startsWith(prefix)).flatMap((key) => this.#read(key) ?? []);
  }

  /** Whether it would outlast this tab. */
  isSafe(snapshot: Snapshot): boolean {
    return isSent(snapshot) || this.#storage.get(this.#key(snapshot)) !== undefined;
  }

  get holdsTextOnlyInMemory(): boolean {
    return [...this.#overflow.values()].some(isUnsent);
  }

  /** Stores a snapshot in place of those that it makes needless. */
  put(snapshot: Snapshot, needless: Snapshot[] = []): void {
    const key = this.#key(snapshot);
    const text = JSON.stringify(snapshot);
    const others = needless.filter((other) => this.#key(other) !== key);
    if (this.#storage.set(key, text) || this.#squeezeIn(key, text, others)) this.#overflow.delete(key);
    else this.#overflow.set(key, snapshot);
    this.retire(others, snapshot);
  }

  /** Removes snapshots whose text lives on in `heir`. While that is only in memory, storage keeps them. */
  retire(needless: Snapshot[], heir: Snapshot): void {
    for (const snapshot of needless) {
      if (this.isSafe(heir)) this.remove(snapshot);
      else this.#overflow.delete(this.#key(snapshot));
    }
  }

  /** Gives it to another owner. False if there is no room, and it stays here. */
  move(snapshot: Snapshot, target: Shelf): boolean {
    this.remove(snapshot);
    target.put(snapshot);
    if (!target.isSafe(snapshot)) this.put(snapshot);
    return target.isSafe(snapshot);
  }

  remove(snapshot: Snapshot): void {
    this.#storage.remove(this.#key(snapshot));
    this.#overflow.delete(this.#key(snapshot));
  }

  /** Makes room by dropping what is needless, and then copies of what the server holds, the oldest first. */
  #squeezeIn(key: string, text: string, needless: Snapshot[]): boolean {
    const spare = this.snapshots().filter(isSent);
    const earlier = needless.map((snapshot) => [this.#key(snapshot), this.#storage.get(this.#key(snapshot))] as const);
    for (const snapshot of [...needless, ...spare.sort((left, right) => left.updatedAt - right.updatedAt)]) {
      this.#storage.remove(this.#key(snapshot));
      if (this.#storage.set(key, text)) return true;
    }
    for (const [other, held] of earlier) if (held !== undefined) this.#storage.set(other, held);
    return false;
  }

  #key(snapshot: Snapshot): string {
    return `${this.#prefix}${snapshot.id}/${versionOf(snapshot)}`;
  }

  #read(key: string): Snapshot | undefined {
    const text = this.#storage.get(key);
    if (text === undefined || this.#overflow.has(key)) return this.#overflow.get(key);
    if (this.#decoded.get(key)?.text !== text) this.#decoded.set(key, { text, snapshot: decode(text) });
    return this.#decoded.get(key)?.snapshot;
  }
}
