// The project routes, as the courier calls them.
import { api, call, hasStatus, type Schemas } from "../api/client";
import { reportError } from "../ui/toasts";
import type { Server } from "./sync/courier";
import type { Snapshot } from "./sync/snapshot";

const REVIVED = 201;

export function fromServer({ id, name, files, lineage, deleted, updated_at }: Schemas["Project"]): Snapshot {
  return { id, name, files, lineage, deleted, updatedAt: Date.parse(updated_at) };
}

export async function fetchProject(id: string, signal: AbortSignal): Promise<Schemas["Project"] | undefined> {
  try {
    return await call(api.GET("/api/v1/projects/{id}", { params: { path: { id }, query: { deleted: true } }, signal }));
  } catch (error) {
    // The server refuses an id that no project could have.
    if (hasStatus(error, 404) || hasStatus(error, 422)) return undefined;
    throw error;
  }
}

export const server: Server = {
  async list(signal) {
    const listed = await call(api.GET("/api/v1/projects", { params: { query: { deleted: true } }, signal }));
    return listed.map((project) => ({ ...project, updatedAt: Date.parse(project.updated_at) }));
  },

  async fetch(id, signal) {
    const project = await fetchProject(id, signal);
    return project && fromServer(project);
  },

  async save({ id, name, files, lineage }, signal) {
    // Half of a surrogate pair has no UTF-8 form.
    const texts = Object.entries(files).map(([path, text]) => [path.toWellFormed(), text.toWellFormed()]);
    const body = { name, files: Object.fromEntries(texts), lineage };
    const request = api.PUT("/api/v1/projects/{id}", { params: { path: { id } }, body, signal });
    const stored = await call(request);
    if ((await request).response.status === REVIVED) {
      reportError(`"${name}" was deleted elsewhere. Your changes have brought it back.`);
    }
    return fromServer(stored);
  },

  async delete({ id, lineage }, signal) {
    await call(api.DELETE("/api/v1/projects/{id}", { params: { path: { id }, query: { lineage } }, signal }));
  },
};
