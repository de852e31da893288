// Everything around the sync logic, driven by one seed: time, a network, a server, browsers and their tabs.
import { ApiError } from "../../src/api/client";
import { Courier, type Server } from "../../src/projects/sync/courier";
import { type Clock, Replica } from "../../src/projects/sync/replica";
import { type KeyValues, Shelf } from "../../src/projects/sync/shelf";
import { isSent, type Snapshot, versionOf } from "../../src/projects/sync/snapshot";
import { Database } from "./database";

export const wordsOf = (snapshot?: Snapshot): string[] => snapshot?.files["main.owl"]?.match(/\S+/g) ?? [];

export class World {
  readonly database = new Database();
  /** The chance that a request is lost, that its reply is, that it is very late, and that it is repeated. */
  faultRate = 0;
  latencyMs = 400;
  now = 0;
  /** Each word is typed once, and starts with its owner's name. */
  readonly typed: string[] = [];
  /** Words that someone saw in a project as they deleted it. */
  readonly deleted = new Set<string>();
  readonly violations: string[] = [];
  #state: number;
  #events: { at: number; call?: () => void }[] = [];

  constructor(seed: number) {
    this.#state = seed;
  }

  random(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(this.#state ^ (this.#state >>> 15), 2246822507) >>> 0) / 2 ** 32;
  }

  pick<Item>(items: Item[]): Item {
    return items[Math.floor(this.random() * items.length)];
  }

  name = (): string => Math.floor(this.random() * 2 ** 32).toString(16);

  after(ms: number, call: () => void): () => void {
    const event: { at: number; call?: () => void } = { at: this.now + Math.ceil(ms), call };
    this.#events.splice(this.#events.findLastIndex(({ at }) => at <= event.at) + 1, 0, event);
    return () => delete event.call;
  }

  async pass(ms: number): Promise<void> {
    const end = this.now + Math.ceil(ms);
    while (this.#events[0]?.at <= end) {
      const [{ at, call }] = this.#events.splice(0, 1);
      this.now = at;
      call?.();
      if (call) await new Promise(setImmediate);
    }
    this.now = end;
  }

  /** A request that its sender gives up on still arrives. */
  carry<Reply>(handle: () => Reply, answer: (outcome: () => Reply) => void): void {
    const isFaulty = (): boolean => this.random() < this.faultRate;
    const delay = (): number => this.random() * (isFaulty() ? 30_000 : this.latencyMs);
    const deliver = (): (() => Reply) => {
      try {
        const reply = structuredClone(handle());
        return () => reply;
      } catch (error) {
        return () => {
          throw error;
        };
      }
    };
    if (isFaulty()) this.after(2 * delay(), deliver);
    if (isFaulty()) return;
    this.after(delay(), () => {
      const outcome = deliver();
      if (!isFaulty()) this.after(delay(), () => answer(outcome));
    });
  }
}

export class Browser {
  cookie = "";
  tabs: Tab[] = [];
  capacity = Number.POSITIVE_INFINITY;
  readonly stored = new Map<string, string>();
  readonly world: World;

  constructor(world: World, cookie: string) {
    this.world = world;
    this.cookie = cookie;
  }

  openTab(): Tab {
    const tab = new Tab(this);
    this.tabs.push(tab);
    return tab;
  }

  write(writer: LaggingStorage, key: string, value?: string): boolean {
    const size = [...this.stored].reduce((sum, [other, text]) => sum + (other === key ? 0 : text.length), 0);
    if (value !== undefined && size + value.length > this.capacity) return false;
    if (value === undefined) this.stored.delete(key);
    else this.stored.set(key, value);
    for (const { storage } of this.tabs) storage.hear(writer, key, value);
    return true;
  }
}

/** As in Chromium: a tab sees its own writes at once, and those of others later, in order. Their events come later still. */
class LaggingStorage implements KeyValues {
  readonly #tab: Tab;
  readonly #seen: Map<string, string>;
  readonly #news: { isOwn: boolean; key: string; value?: string }[] = [];

  constructor(tab: Tab) {
    this.#tab = tab;
    this.#seen = new Map(tab.browser.stored);
  }

  keys = (): string[] => [...this.#seen.keys()];
  get = (key: string): string | undefined => this.#seen.get(key);
  set = (key: string, value: string): boolean => this.#tab.browser.write(this, key, value);
  remove = (key: string): void => void this.#tab.browser.write(this, key);

  hear(writer: LaggingStorage, key: string, value?: string): void {
    if (writer === this) this.#apply(key, value);
    if (this.#news.push({ isOwn: writer === this, key, value }) > 1) return;
    this.#later(() => this.#catchUp());
  }

  #later(call: () => void): void {
    const { world } = this.#tab.browser;
    this.#tab.clock.after(world.random() * (world.random() < world.faultRate ? 10_000 : 50), call);
  }

  #catchUp(): void {
    for (let news = this.#news.shift(); news; news = this.#news.shift()) {
      const { isOwn, key, value } = news;
      const isOverwritten = this.#news.some((later) => later.isOwn && later.key === key);
      if (isOwn || isOverwritten || this.#seen.get(key) === value) continue;
      this.#apply(key, value);
      this.#later(() => this.#tab.replica.refresh());
    }
  }

  #apply(key: string, value?: string): void {
    if (value === undefined) this.#seen.delete(key);
    else this.#seen.set(key, value);
  }
}

export class Tab {
  readonly browser: Browser;
  readonly owner: string;
  readonly clock: Clock;
  readonly storage: LaggingStorage;
  readonly shelf: Shelf;
  readonly replica: Replica;
  readonly courier: Courier;
  /** What the user sees: the snapshot that the replica last announced. */
  screen?: Snapshot;
  saves = 0;
  conflicts = 0;
  #isOpen = true;

  constructor(browser: Browser) {
    const { world } = browser;
    this.browser = browser;
    this.owner = browser.cookie;
    this.clock = { now: () => world.now, after: (ms, call) => world.after(ms, () => this.#isOpen && call()) };
    this.storage = new LaggingStorage(this);
    this.shelf = new Shelf(this.storage, this.owner);
    this.replica = new Replica({
      shelf: this.shelf,
      clock: this.clock,
      randomName: world.name,
      changed: () => this.#look(),
      wrote: (id) => this.courier.send(id),
      lostConflict: () => this.conflicts++,
    });
    this.courier = new Courier(this.replica, this.#server(), this.clock);
    this.courier.sendLeftovers(0);
    this.#keepComparing();
  }

  close(): void {
    this.#isOpen = false;
    this.browser.tabs = this.browser.tabs.filter((tab) => tab !== this);
  }

  /** As with a step of the tutorial: what the browser or the server has, or else a fresh start. */
  async open(id: string): Promise<void> {
    const live = (): Snapshot | undefined => [this.replica.current(id)].find((snapshot) => !snapshot?.deleted);
    if (!live()) await this.courier.fetch(id).catch(expected);
    const snapshot = live() ?? this.replica.create(id, { name: id, files: { "main.owl": "" } }, { untouched: true });
    this.screen = undefined;
    this.replica.open(snapshot);
  }

  type(): void {
    if (!this.screen) return;
    const { typed } = this.browser.world;
    typed.push(`${this.owner}:${typed.length}`);
    this.replica.edit({ files: { "main.owl": [...wordsOf(this.screen), typed.at(-1)].join(" ") } });
  }

  async delete(id: string): Promise<void> {
    const doomed = this.replica.current(id);
    if (!doomed || doomed.deleted) return;
    for (const word of wordsOf(doomed)) this.browser.world.deleted.add(word);
    await this.courier.delete(this.replica.deletionOf(id, doomed.lineage)).catch(expected);
  }

  #look(): void {
    const { violations, deleted, database } = this.browser.world;
    const { shown } = this.replica;
    if (!shown || shown === this.screen) return;
    const words = new Set(wordsOf(shown));
    for (const word of words) if (!word.startsWith(`${this.owner}:`)) violations.push(`${this.owner} saw ${word}`);
    for (const word of wordsOf(this.screen)) {
      if (!words.has(word) && !deleted.has(word)) violations.push(`${word} vanished from the editor`);
    }
    if (isSent(shown) && !database.everStored.has(versionOf(shown))) violations.push(`"Saved" was said of unsent text`);
    this.screen = shown;
  }

  #keepComparing(): void {
    this.clock.after(3000, async () => {
      this.replica.restock();
      this.courier.sendLeftovers();
      await this.courier.compare().catch(expected);
      this.#keepComparing();
    });
  }

  #server(): Server {
    const { world } = this.browser;
    const request = <Reply>(signal: AbortSignal, handle: (owner: string) => Reply): Promise<Reply> => {
      const { cookie } = this.browser;
      const guarded = (): Reply => {
        if (cookie !== this.owner) throw new ApiError(401, "Another user has signed in.");
        return handle(cookie);
      };
      return new Promise<() => Reply>((resolve, reject) => {
        signal.addEventListener("abort", () => reject(new ApiError(0, "Given up.")));
        world.carry(guarded, (outcome) => this.#isOpen && resolve(outcome));
      }).then((outcome) => outcome());
    };
    return {
      list: (signal) => request(signal, (owner) => world.database.list(owner)),
      fetch: (id, signal) => request(signal, (owner) => world.database.fetch(owner, id)),
      delete: (deletion, signal) => request(signal, (owner) => world.database.delete(owner, deletion)),
      save: (snapshot, signal) => {
        this.saves += 1;
        return request(signal, (owner) => world.database.save(owner, snapshot));
      },
    };
  }
}

function expected(error: unknown): void {
  if (!(error instanceof ApiError)) throw error;
}
