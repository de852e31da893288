// Carries projects to the server and back. This browser's copy is always written first.
import { create } from "zustand";
import { backoffMs } from "../api/backoff";
import { ApiError, api, call, hasStatus, type Schemas } from "../api/client";
import { messageOf } from "../ui/failures";
import { reportError } from "../ui/toasts";
import { sameFiles } from "./files";
import { type Project, storedProjects } from "./storage";
import { currentProject, findProject, keep, overflow, useWorkspace } from "./store";

const QUIET_MS = 600;

/** Why the server lacks the latest changes, if sending them failed. */
export const useSync = create<{ failure?: string }>(() => ({}));

export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

function fromServer({ id, name, files, revision, updated_at }: Schemas["Project"]): Project {
  return { id, name, files, revision, updatedAt: Date.parse(updated_at), unsent: false };
}

export async function fetchProject(id: string): Promise<Project | undefined> {
  try {
    return fromServer(await call(api.GET("/api/v1/projects/{id}", { params: { path: { id } } })));
  } catch (error) {
    if (hasStatus(error, 404) || hasStatus(error, 401)) return undefined;
    throw error;
  }
}

const sameContent = (left: Project, right: Project): boolean =>
  left.name === right.name && sameFiles(left.files, right.files);

/** Another browser saved first. This one's text goes on, and the other's is kept as a project of its own. */
async function keepBoth(sent: Project): Promise<void> {
  const theirs = await fetchProject(sent.id);
  const ours = findProject(sent.id);
  // A newer revision here means that the other writer was a tab of this browser, whose text we have.
  if (!ours || ours.revision > sent.revision) return;
  if (theirs && !sameContent(theirs, ours)) {
    const name = `${theirs.name} (other version)`;
    keep({ ...theirs, id: newId(), name, revision: 0, unsent: true });
    reportError(`This project was also changed elsewhere. That text is kept in your projects as "${name}".`);
  }
  keep({ ...ours, revision: theirs?.revision ?? 0 });
}

async function send(project: Project): Promise<void> {
  const { id, name, files, revision } = project;
  try {
    const params = { path: { id } };
    const saved = await call(api.PUT("/api/v1/projects/{id}", { params, body: { name, files, revision } }));
    const latest = findProject(id);
    if (latest) keep({ ...latest, revision: saved.revision, unsent: !sameContent(latest, project) });
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    await keepBoth(project);
  }
}

function unsentProjects(): Project[] {
  const ids = new Set([...overflow.keys(), ...storedProjects().map(({ id }) => id)]);
  return [...ids].flatMap((id) => findProject(id) ?? []).filter(({ unsent }) => unsent);
}

let timer: number | undefined;
let sending = false;
let failures = 0;

function sendIn(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(sendAll, delay);
}

async function sendAll(): Promise<void> {
  if (sending) return sendIn(QUIET_MS);
  sending = true;
  const projects = unsentProjects();
  const outcomes = await Promise.allSettled(projects.map(send));
  sending = false;
  const errors = outcomes.map((outcome) => (outcome.status === "rejected" ? outcome.reason : undefined));
  const failure = errors[projects.findIndex(({ id }) => id === currentProject().id)];
  useSync.setState({ failure: failure && messageOf(failure) });
  failures = errors.some(Boolean) ? failures + 1 : 0;
  if (errors.some((error) => error instanceof ApiError && error.transient)) sendIn(backoffMs(failures));
  else if (failures === 0 && unsentProjects().length > 0) sendIn(QUIET_MS);
}

/** Takes the server's copy, if it is newer and nothing here is waiting to be sent. */
export async function refresh(id: string): Promise<void> {
  const theirs = await fetchProject(id).catch(() => undefined);
  const ours = findProject(id);
  if (theirs && ours && !ours.unsent && theirs.revision > ours.revision) keep({ ...ours, ...theirs });
}

export function startSync(): void {
  useWorkspace.subscribe(({ project }, before) => {
    if (project !== before.project && project.unsent) sendIn(QUIET_MS);
  });
  addEventListener("online", () => sendIn(0));
  addEventListener("focus", () => currentProject().revision > 0 && refresh(currentProject().id));
  addEventListener("beforeunload", (event) => {
    if ([...overflow.values()].some(({ unsent }) => unsent)) event.preventDefault();
  });
  sendIn(QUIET_MS);
}
