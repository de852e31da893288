import { beforeEach, expect, test, vi } from "vitest";
import { oldProjects } from "./firstFormat";
import { openNotes } from "./notes";
import { replica, startSaving } from "./saving";
import { adoptOldWork, claimUnowned, countUnowned } from "./unowned";

const { records, onServer } = vi.hoisted(() => ({ records: new Map(), onServer: new Map() }));

vi.mock("./browserStorage", () => ({
  browserStorage: {
    keys: () => [...records.keys()],
    get: (key) => records.get(key),
    set: (key, value) => !!records.set(key, value),
    remove: (key) => records.delete(key),
  },
}));
vi.mock("./server", async (original) => ({ ...(await original()), fetchProject: async (id) => onServer.get(id) }));
vi.stubGlobal("addEventListener", () => {});
vi.useFakeTimers();

beforeEach(() => records.clear());

function storeOld(name, revision, unsent) {
  const project = { id: name.repeat(16), name, files: { "main.owl": name }, updatedAt: 1, revision, unsent };
  records.set(`owlery.project.${project.id}`, JSON.stringify({ version: 1, project }));
  return project;
}

/** Gives how many projects the owner is offered. */
async function loadPage(owner, saved) {
  onServer.clear();
  for (const project of saved) onServer.set(project.id, { ...project, lineage: [`migrated.${project.revision}`] });
  openNotes(owner);
  startSaving(owner);
  await adoptOldWork("token", false);
  return countUnowned();
}

test("old work that may be a user's stays on offer to them after a reload, and to no stranger", async () => {
  const saved = storeOld("a", 1, false);
  storeOld("b", 1, false);
  storeOld("c", 0, true);
  expect(await loadPage("ada", [saved])).toBe(1);
  expect(await loadPage("cleo", [])).toBe(0);
  expect(await loadPage("ada", [saved])).toBe(1);
  claimUnowned();
  const held = replica().all();
  expect(held.map(({ name }) => name).sort()).toEqual(["a", "c"]);
});

test("an old record that is damaged, or of another format, is passed over", () => {
  const project = storeOld("a", 2, true);
  const unsound = [null, { version: 2, project }, { version: 1, project: { ...project, files: { a: 1 } } }];
  for (const text of ["{", ...unsound.map((record) => JSON.stringify(record))]) {
    records.set(`owlery.project.${records.size}`, text);
  }
  expect(oldProjects()).toEqual([project]);
});
