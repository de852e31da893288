// Joins the logic of `sync/` to this browser, its server and its user.
import { create } from "zustand";
import type { ApiError } from "../api/client";
import { reportError } from "../ui/toasts";
import { browserStorage } from "./browserStorage";
import { note, noted, runNote } from "./notes";
import { server } from "./server";
import { Courier, type Listed } from "./sync/courier";
import { type Clock, Replica } from "./sync/replica";
import { Shelf } from "./sync/shelf";
import { type Content, isCopyOf, isSent, type Snapshot } from "./sync/snapshot";

/** The owner of what is typed while nobody is signed in. The server keeps no projects for it. */
export const GUEST = "anonymous";

const COMPARE_MS = 3000;

export interface Standing {
  shown?: Snapshot;
  /** The safest place that holds it. */
  place?: "server" | "browser" | "memory" | "deleted";
  /** Why the server lacks it. */
  failure?: ApiError;
}

export const useStanding = create<Standing>(() => ({}));

const clock: Clock = {
  now: () => Date.now(),
  after(ms, call) {
    const timer = setTimeout(call, ms);
    return () => clearTimeout(timer);
  },
};

export function randomName(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

let tab: { shelf: Shelf; replica: Replica; courier?: Courier };
/** The projects whose deletion this tab has asked for, and so needs no notice of. */
const deleting = new Set<string>();

export const replica = (): Replica => tab.replica;
export const shelf = (): Shelf => tab.shelf;
export const sendSoon = (id: string): void => tab.courier?.send(id);

function placeOf(shown: Snapshot): Standing["place"] {
  if (tab.replica.isShownDeleted) return "deleted";
  if (isSent(shown)) return "server";
  return tab.shelf.isSafe(shown) ? "browser" : "memory";
}

function publish(): void {
  const { shown } = tab.replica;
  if (!shown) return;
  const place = placeOf(shown);
  if (place === "deleted" && useStanding.getState().place !== place && !deleting.has(shown.id)) {
    reportError(`"${shown.name}" was deleted elsewhere. Its text stays in this tab until you keep it or leave it.`);
  }
  useStanding.setState({ shown, place, failure: tab.courier?.failures.get(shown.id) });
}

const toldNote = (copy: string): string => `told/${copy}`;

function tellOfLostConflict(copy: Snapshot, { name }: Content): void {
  note(toldNote(copy.id), "yes");
  reportError(`"${name}" was also changed elsewhere, and that was saved first. Your text goes on as "${copy.name}".`);
}

function tellOfWonConflicts(listed: Listed[]): void {
  const { shown } = tab.replica;
  for (const { id, name, deleted } of listed) {
    if (!shown || deleted || !isCopyOf(id, shown.id) || noted(toldNote(id))) continue;
    note(toldNote(id), "yes");
    reportError(`"${shown.name}" was also changed elsewhere. That text is kept in your projects as "${name}".`);
  }
}

/** Catches up with the server, and gives its list. */
export async function compareWithServer(): Promise<Listed[]> {
  const listed = (await tab.courier?.compare()) ?? [];
  tellOfWonConflicts(listed);
  return listed.filter(({ deleted }) => !deleted);
}

/** This browser's snapshot, or else the server's. */
export async function findProject(id: string): Promise<Snapshot | undefined> {
  const live = (): Snapshot | undefined => [tab.replica.current(id)].find((snapshot) => !snapshot?.deleted);
  if (!live()) await tab.courier?.fetch(id);
  return live();
}

/** `version` is the one that the user was shown, for a project that this browser does not hold. */
export async function eraseProject(id: string, version?: string): Promise<void> {
  const ours = tab.replica.current(id);
  const deletion = tab.replica.deletionOf(id, ours && !ours.deleted ? ours.lineage : version ? [version] : []);
  deleting.add(id);
  try {
    if (tab.courier) await tab.courier.delete(deletion);
    else tab.replica.confirm(deletion);
  } finally {
    deleting.delete(id);
  }
  for (const name of [runNote(id), toldNote(id)]) note(name, undefined);
}

let isComparing = false;
let isStopped = false;

/** For a tab that is about to load afresh for another owner. It must not put back what it has handed over. */
export function stopSaving(): void {
  isStopped = true;
}

export function refreshFromStorage(): void {
  if (!isStopped) tab.replica.refresh();
}

/** Its failure needs no notice: the status bar tells of any text that the server lacks. */
export async function catchUp(): Promise<void> {
  if (isStopped) return;
  tab.replica.restock();
  tab.courier?.sendLeftovers();
  if (isComparing || document.hidden) return;
  isComparing = true;
  await Promise.allSettled([compareWithServer()]);
  isComparing = false;
}

export function startSaving(owner: string): void {
  const shelf = new Shelf(browserStorage, owner);
  const replica = new Replica({
    shelf,
    clock,
    randomName,
    changed: publish,
    wrote: sendSoon,
    lostConflict: tellOfLostConflict,
  });
  const courier = owner === GUEST ? undefined : new Courier(replica, server, clock);
  tab = { shelf, replica, courier };
  courier?.sendLeftovers(0);
  setInterval(catchUp, COMPARE_MS);
  for (const event of ["focus", "online", "visibilitychange"]) addEventListener(event, catchUp);
  addEventListener("beforeunload", (event) => shelf.holdsTextOnlyInMemory && event.preventDefault());
}
