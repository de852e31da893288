// What the first release stored in the browser. Its records name no owner: `unowned.ts` decides whose each is.
import type { Schemas } from "../api/client";
import { browserStorage } from "./browserStorage";
import { LAST_OPENED, note, noted, runNote, THEME, tickNote } from "./notes";
import { replica, shelf } from "./saving";
import { fromServer } from "./server";
import { type Content, sameContent } from "./sync/snapshot";

const PROJECT = "owlery.project.";
const LAST = "owlery.last";
const VIEW = "owlery.view";

export interface OldProject extends Content {
  id: string;
  updatedAt: number;
  /** The server's revision that it grew from; 0 if it has never been there. */
  revision: number;
  unsent: boolean;
  job?: string;
}

/** A record that is damaged, or of another format, is left where it is. */
function read<Value>(key: string, isSound: (value: Value) => boolean): Value | undefined {
  try {
    const record = JSON.parse(browserStorage.get(key) ?? "");
    return record.version === 1 && isSound(record) ? record : undefined;
  } catch {
    return undefined;
  }
}

function isProject({ project }: { project: OldProject }): boolean {
  const texts = [project.id, project.name, ...Object.values(project.files)];
  return texts.every((value) => typeof value === "string") && Number.isInteger(project.revision);
}

export function oldProjects(): OldProject[] {
  const keys = browserStorage.keys().filter((key) => key.startsWith(PROJECT));
  return keys.flatMap((key) => read(key, isProject)?.project ?? []);
}

function addsNothing(old: OldProject, theirs: Schemas["Project"]): boolean {
  return sameContent(old, theirs) || (!old.unsent && (theirs.deleted || theirs.revision > old.revision));
}

/** Gives it to this tab's owner, for whom the server holds `theirs`. */
export function adoptOldProject(old: OldProject, theirs?: Schemas["Project"]): void {
  const { id, revision, unsent, updatedAt, job } = old;
  const record = browserStorage.get(PROJECT + id);
  // Another tab may have adopted it meanwhile.
  if (record === undefined) return;
  // It goes first, since storage may have no room for both.
  browserStorage.remove(PROJECT + id);
  if (!theirs || !addsNothing(old, theirs)) {
    const base = unsent && theirs?.revision === revision ? theirs.lineage : [];
    const adopted = replica().create(id, old, { untouched: revision === 0 && !unsent, base, updatedAt });
    if (!shelf().isSafe(adopted)) browserStorage.set(PROJECT + id, record);
  }
  if (theirs) replica().confirm(fromServer(theirs));
  if (job) note(runNote(id), job);
  if (browserStorage.get(LAST) !== id) return;
  note(LAST_OPENED, id);
  browserStorage.remove(LAST);
}

interface OldView {
  state: { chosenTheme?: string; finishedSteps: number[] };
}

export function adoptOldView(): void {
  const view = read<OldView>(VIEW, ({ state }) => Array.isArray(state.finishedSteps));
  if (!view) return;
  for (const step of view.state.finishedSteps) note(tickNote(step), "yes");
  note(THEME, noted(THEME) ?? view.state.chosenTheme);
  browserStorage.remove(VIEW);
}
