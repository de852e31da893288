// One tab's view of its owner's projects. The rule: a version replaces only those that it grew from. Where two grew
// apart, one keeps the project and the other becomes a copy, which a tab that shows it follows.
import { following, grown, includes, type Lineage } from "./lineage";
import type { Shelf } from "./shelf";
import { type Content, copyOf, fitName, grewFrom, isSent, type Snapshot, sameContent, versionOf } from "./snapshot";

export interface Clock {
  now(): number;
  /** Gives a function that cancels the call. */
  after(ms: number, call: () => void): () => void;
}

export interface Surroundings {
  shelf: Shelf;
  clock: Clock;
  randomName(): string;
  /** What is on show, or whether it is safe, may have changed. */
  changed(): void;
  /** This tab made a snapshot that the server lacks. */
  wrote(id: string): void;
  lostConflict(copy: Snapshot, original: Content): void;
}

interface Origin {
  untouched: boolean;
  base?: Lineage;
  updatedAt?: number;
}

/** The server's latest word comes first, and untouched text last. Every tab puts the same snapshots in one order. */
const byPrecedence = (left: Snapshot, right: Snapshot): number =>
  (right.sentAt ?? -1) - (left.sentAt ?? -1) ||
  Number(left.untouched ?? false) - Number(right.untouched ?? false) ||
  (versionOf(left) < versionOf(right) ? -1 : 1);

export class Replica {
  /** What the editor holds. It stays when its project is deleted elsewhere. */
  shown?: Snapshot;
  isShownDeleted = false;
  readonly #around: Surroundings;
  /** The last version that this tab made of each project. */
  readonly #written = new Map<string, string>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  /** A project as it stands, which may be its deletion. */
  current(id: string): Snapshot | undefined {
    const { shown, isShownDeleted } = this;
    const current = this.#settle(id);
    // At once: the next edit must be made to the text that it claims to grow from.
    if (this.shown !== shown || this.isShownDeleted !== isShownDeleted) this.#around.changed();
    return current;
  }

  /** Every project as it stands, the last changed first. */
  all(): Snapshot[] {
    // Most have one snapshot, and nothing to settle.
    const alone = new Map<string, Snapshot | undefined>();
    for (const snapshot of this.#around.shelf.snapshots()) {
      alone.set(snapshot.id, alone.has(snapshot.id) ? undefined : snapshot);
    }
    if (this.shown) alone.set(this.shown.id, undefined);
    const projects = [...alone].flatMap(([id, snapshot]) => snapshot ?? this.current(id) ?? []);
    return projects.sort((left, right) => right.updatedAt - left.updatedAt);
  }

  /** Takes in what other tabs have stored. */
  refresh(): void {
    if (this.shown) this.#settle(this.shown.id);
    this.#around.changed();
  }

  /** Stores what is on show, if storage was full or has been cleared. Not on each refresh: tabs would echo each other. */
  restock(): void {
    const { shelf } = this.#around;
    this.refresh();
    if (!this.shown || this.isShownDeleted || shelf.isSafe(this.shown)) return;
    shelf.put(this.shown);
    this.refresh();
  }

  open(snapshot: Snapshot): void {
    this.shown = snapshot;
    this.refresh();
  }

  /** A project that is not yet on show. */
  create(id: string, { name, files }: Content, { untouched, base = [], updatedAt }: Origin): Snapshot {
    const { clock, randomName } = this.#around;
    const lineage = grown(base, `${randomName()}.1`);
    const snapshot = { id, name: fitName(name), files, lineage, updatedAt: updatedAt ?? clock.now(), untouched };
    this.#around.shelf.put(snapshot);
    if (!untouched) this.#around.wrote(id);
    return snapshot;
  }

  /** Changes what is on show. It is stored at once, so that no reload can come between a keystroke and its saving. */
  edit(changes: Partial<Content>): void {
    const { shown } = this;
    if (!shown) return;
    const { shelf, clock, randomName } = this.#around;
    const { id } = shown;
    const last = this.#written.get(id);
    const version = last && includes(shown.lineage, last) ? following(last) : `${randomName()}.1`;
    const content = { name: fitName(changes.name ?? shown.name), files: changes.files ?? shown.files };
    const edited = { id, ...content, lineage: grown(shown.lineage, version), updatedAt: clock.now() };
    this.#written.set(id, version);
    this.shown = edited;
    shelf.put(
      edited,
      shelf.snapshots(id).filter((older) => grewFrom(edited, older)),
    );
    this.#around.wrote(id);
    this.refresh();
  }

  /** What would stand in for a project once it is deleted. */
  deletionOf(id: string, lineage: Lineage): Snapshot {
    const { clock, randomName } = this.#around;
    const last = grown(lineage, `${randomName()}.1`);
    return { id, name: "", files: {}, lineage: last, updatedAt: clock.now(), deleted: true };
  }

  /** The server holds this. */
  confirm(theirs: Snapshot): void {
    const { shelf, clock } = this.#around;
    const known = shelf.snapshots(theirs.id);
    const same = known.find((ours) => versionOf(ours) === versionOf(theirs));
    const isOvertaken = !same && known.some((ours) => grewFrom(ours, theirs) && !grewFrom(theirs, ours));
    if (!isOvertaken) {
      const confirmed = { ...(same ?? theirs), lineage: theirs.lineage, sentAt: clock.now() };
      shelf.put(
        confirmed,
        known.filter((ours) => grewFrom(theirs, ours)),
      );
    }
    this.current(theirs.id);
    this.refresh();
  }

  /** What the server is thought to hold of a project. There may be a deletion beside its text. */
  confirmed(id: string): Snapshot[] {
    return this.#known(id).filter(isSent);
  }

  /** The server has lost what it once held, as it does when a backup is restored. */
  unconfirm(lost: Snapshot): void {
    const ours = this.confirmed(lost.id).find((snapshot) => versionOf(snapshot) === versionOf(lost));
    if (!ours) return;
    // A deletion is not made again: the backup may have been restored to undo it.
    if (ours.deleted) this.#around.shelf.remove(ours);
    else this.#around.shelf.put({ ...ours, sentAt: undefined });
    this.#around.wrote(ours.id);
    this.refresh();
  }

  /** What is on show counts too, though another tab may have taken it off the shelf. */
  #known(id: string): Snapshot[] {
    const { shown } = this;
    const stored = this.#around.shelf.snapshots(id);
    const isApart = shown?.id === id && !stored.some((snapshot) => versionOf(snapshot) === versionOf(shown));
    return isApart ? [...stored, shown] : stored;
  }

  /** Leaves a project with one text, and brings what is on show up to date. */
  #settle(id: string): Snapshot | undefined {
    const { shelf } = this.#around;
    const latest = this.#retireAncestors(this.#known(id).sort(byPrecedence));
    // Text that was typed with no knowledge of a deletion outlives it.
    const [winner, ...losers] = latest.filter(({ deleted }) => !deleted);
    if (this.shown?.id === id) this.isShownDeleted = !winner;
    if (!winner) return latest[0];
    for (const loser of losers) {
      if (loser.untouched || sameContent(loser, winner)) shelf.retire([loser], winner);
      else this.#setAside(loser, winner);
    }
    if (this.shown?.id === id) this.shown = winner;
    return winner;
  }

  /** Gives those that no other has grown from. */
  #retireAncestors(snapshots: Snapshot[]): Snapshot[] {
    const latest = new Set(snapshots);
    for (const snapshot of snapshots.toReversed()) {
      const heir = [...latest].find((other) => other !== snapshot && grewFrom(other, snapshot));
      if (!heir) continue;
      latest.delete(snapshot);
      this.#around.shelf.retire([snapshot], heir);
    }
    return [...latest];
  }

  #setAside(loser: Snapshot, winner: Snapshot): void {
    const { shelf } = this.#around;
    const copy = copyOf(loser);
    const made = shelf.snapshots(copy.id).find((other) => grewFrom(other, copy));
    if (made) shelf.retire([loser], made);
    else shelf.put(copy, [loser]);
    const isShown = this.shown?.id === loser.id && grewFrom(loser, this.shown) && !grewFrom(winner, this.shown);
    if (isShown) this.shown = copy;
    if (!made) this.#around.wrote(copy.id);
    if (!made || isShown) this.#around.lostConflict(copy, winner);
    this.#settle(copy.id);
  }
}
