// Work in this browser that belongs to no account: what a guest typed, and what the first release stored.
import type { Schemas } from "../api/client";
import { browserStorage } from "./browserStorage";
import { adoptOldProject, adoptOldView, type OldProject, oldProjects } from "./firstFormat";
import { eraseNoteOf, isTick, note, noted, notesOf } from "./notes";
import { GUEST, replica, sendSoon, shelf } from "./saving";
import { fetchProject } from "./server";
import { Shelf } from "./sync/shelf";
import { isUnsent, type Snapshot, sameContent } from "./sync/snapshot";

const PATIENCE_MS = 20_000;
/** The old records that show this go as they are adopted, so a note remembers it. */
const WORKED_HERE = "worked-here";

interface Found {
  old: OldProject;
  /** What the server holds under its id for this tab's owner. */
  theirs?: Schemas["Project"];
}

/** Every account has a project called `tutorial-1`, but only one has any random id. */
const hasRandomId = ({ id }: OldProject): boolean => /^[0-9a-f]{16}$/.test(id);

const isOurs = ({ old, theirs }: Found): boolean => !!theirs && (hasRandomId(old) || sameContent(old, theirs));
const isAnothers = ({ old, theirs }: Found): boolean => old.revision > 0 && (!theirs || theirs.revision < old.revision);

function lookUp(): Promise<Found[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return Promise.all(oldProjects().map(async (old) => ({ old, theirs: await fetchProject(old.id, signal) })));
}

/** Old projects that may be this owner's, though nothing shows it. */
let doubtful: Found[] = [];

/**
 * Adopts what the first release stored, as far as it is sure to be this owner's. `isFirstVisit` means that the cookie
 * is as that release left it, so its holder was the last to work here.
 */
export async function adoptOldWork(access: Schemas["Session"]["access"], isFirstVisit: boolean): Promise<void> {
  if (access === "none") return;
  const found: Found[] = access === "anonymous" ? oldProjects().map((old) => ({ old })) : await lookUp();
  const others = found.filter((item) => isAnothers(item) && !isOurs(item));
  const isSoleUser = access === "local" || (isFirstVisit && others.length === 0);
  const ours = found.filter((item) => isSoleUser || isOurs(item) || (access === "anonymous" && !others.includes(item)));
  if (ours.length > 0) note(WORKED_HERE, "yes");
  for (const { old, theirs } of ours) adoptOldProject(old, theirs);
  const isAnothersBrowser = !noted(WORKED_HERE) && others.length > 0;
  doubtful = isAnothersBrowser ? [] : found.filter((item) => !ours.includes(item) && !others.includes(item));
  if (isSoleUser || (ours.length > 0 && others.length === 0)) adoptOldView();
}

const guestShelf = (): Shelf => new Shelf(browserStorage, GUEST);
const guestsWork = (): Snapshot[] => guestShelf().snapshots().filter(isUnsent);

/** How many projects a signed-in user could claim. */
export function countUnowned(): number {
  const typed = doubtful.filter(({ old }) => old.unsent || old.revision > 0);
  return typed.length + new Set(guestsWork().map(({ id }) => id)).size;
}

/** The user says that they are theirs. */
export function claimUnowned(): void {
  if (doubtful.length > 0) adoptOldView();
  for (const { old, theirs } of doubtful.splice(0)) adoptOldProject(old, theirs);
  for (const snapshot of guestsWork()) {
    guestShelf().move(snapshot, shelf());
    sendSoon(snapshot.id);
  }
  for (const [name, value] of Object.entries(notesOf(GUEST)).filter(([name]) => isTick(name))) {
    note(name, value);
    eraseNoteOf(GUEST, name);
  }
  replica().refresh();
}

/** A guest who signs in takes the open project along, if they have changed it. */
export function takeAlong(owner: string): boolean {
  const { shown, isShownDeleted } = replica();
  if (!shown || shown.untouched || isShownDeleted) return false;
  return shelf().move(shown, new Shelf(browserStorage, owner));
}
