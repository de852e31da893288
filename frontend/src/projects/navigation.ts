// The address names what is open: #/p/ID for a project, #/s/ID for a shared snapshot.
import { api, call, type Schemas } from "../api/client";
import { notify, reportError } from "../ui/toasts";
import type { Files } from "./files";
import { LAST_OPENED, note, noted } from "./notes";
import { catchUp, eraseProject, findProject, randomName, replica } from "./saving";
import { currentProject, enter, useWorkspace } from "./store";
import { fitName, type Snapshot, sameContent } from "./sync/snapshot";

const FIRST_EXAMPLE = "encrypted-channel";
const BLANK = `// Declare the parties, then their secrets, then what each of them does.
locality alice
locality bob

def greet() @ alice : Unit =
    output "hello" to endpoint(bob)
`;

let unreached = "";

/** The link that this page was asked for, and that someone who signs in should get for their own account. */
export const unreachedAddress = (): string => unreached;

/** This browser's, the last changed first. */
export const heldProjects = (): Snapshot[] =>
  replica()
    .all()
    .filter(({ deleted }) => !deleted);

function open(snapshot: Snapshot): void {
  const address = `#/p/${snapshot.id}`;
  const isNewPlace = location.hash.startsWith("#/p/") && location.hash !== address && currentProject().id !== "";
  history[isNewPlace ? "pushState" : "replaceState"](null, "", address);
  enter(snapshot);
}

/** The address follows the open text, also when a conflict moves it to a copy. */
export function followOpenProject(): void {
  useWorkspace.subscribe(({ project }, before) => {
    if (project.id === before.project.id) return;
    history.replaceState(null, "", `#/p/${project.id}`);
    note(LAST_OPENED, project.id);
  });
}

/** A new project goes to the server with its first change. Until then, asking for the same again reuses it. */
export function createProject(name: string, files: Files, id?: string): void {
  const content = { name: fitName(name), files };
  const same = heldProjects().find(
    (held) => held.untouched && held.id === (id ?? held.id) && sameContent(held, content),
  );
  open(same ?? replica().create(id ?? randomName(), content, { untouched: true }));
}

export const createBlankProject = (): void => createProject("Untitled protocol", { "main.owl": BLANK });

export function openExample({ title, readme, files }: Schemas["Example"]): void {
  createProject(title, { ...files, "README.md": readme });
}

/** False if neither this browser nor the server has it. */
export async function openProject(id: string): Promise<boolean> {
  const found = await findProject(id);
  if (!found) return false;
  open(found);
  void catchUp();
  return true;
}

async function openDefault(): Promise<void> {
  const held = heldProjects();
  const recent = held.find(({ id }) => id === noted(LAST_OPENED)) ?? held[0];
  if (recent && (await openProject(recent.id))) return;
  const examples = await call(api.GET("/api/v1/examples"));
  const example = examples.find(({ id }) => id === FIRST_EXAMPLE);
  if (example) openExample(example);
  else createBlankProject();
}

export async function deleteProject(id: string, version?: string): Promise<void> {
  await eraseProject(id, version);
  if (id === currentProject().id) await openDefault();
}

export async function followAddress(): Promise<void> {
  const [, kind, id = ""] = location.hash.split("/");
  try {
    if (kind === "s") {
      const share = await call(api.GET("/api/v1/shares/{id}", { params: { path: { id } } }));
      unreached = location.hash;
      createProject(share.name, share.files);
      return notify("This is your own copy of a shared snapshot. Your edits do not change the link.");
    }
    if (kind === "p" && id !== "") {
      if (await openProject(id)) return;
      unreached = location.hash;
      reportError("That project is not among yours. Sign in as its owner, or ask them for a link from Share.");
    }
  } catch (error) {
    reportError(error);
  }
  await openDefault();
}
