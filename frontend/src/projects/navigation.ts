// The address names what is open: #/p/ID for a project, #/s/ID for a shared snapshot.
import { api, call, hasStatus, type Schemas } from "../api/client";
import { notify, reportError } from "../ui/toasts";
import { type Files, sameFiles } from "./files";
import { eraseProject, type Project, storedProjects } from "./storage";
import { currentProject, enter, findProject, overflow } from "./store";
import { fetchProject, newId, refresh } from "./sync";

const LAST_OPENED = "owlery.last";
const FIRST_EXAMPLE = "encrypted-channel";
const BLANK = `// Declare the parties, then their secrets, then what each of them does.
locality alice
locality bob

def greet() @ alice : Unit =
    output "hello" to endpoint(bob)
`;

function open(project: Project): void {
  const address = `#/p/${project.id}`;
  const isNewPlace = location.hash.startsWith("#/p/") && location.hash !== address && currentProject().id !== "";
  history[isNewPlace ? "pushState" : "replaceState"](null, "", address);
  try {
    localStorage.setItem(LAST_OPENED, project.id);
  } catch {
    // With storage full, the address still says what is open.
  }
  enter(project);
}

/** A new project goes to the server with its first change. Until then, asking for the same again reuses it. */
export function createProject(name: string, files: Files, id?: string): void {
  const untouched = storedProjects().find(
    (project) => project.revision === 0 && !project.unsent && project.name === name && sameFiles(project.files, files),
  );
  open(untouched ?? { id: id ?? newId(), name, files, updatedAt: Date.now(), revision: 0, unsent: false });
}

export const createBlankProject = (): void => createProject("Untitled protocol", { "main.owl": BLANK });

export function openExample({ title, readme, files }: Schemas["Example"]): void {
  createProject(title, { ...files, "README.md": readme });
}

/** False if neither this browser nor the server has it. */
export async function openProject(id: string): Promise<boolean> {
  const local = findProject(id);
  const project = local ?? (await fetchProject(id));
  if (project) open(project);
  if (local && local.revision > 0) void refresh(id);
  return project !== undefined;
}

async function openDefault(): Promise<void> {
  const recent = findProject(localStorage.getItem(LAST_OPENED) ?? "?") ?? storedProjects()[0];
  if (recent && (await openProject(recent.id))) return;
  const examples = await call(api.GET("/api/v1/examples"));
  const example = examples.find(({ id }) => id === FIRST_EXAMPLE);
  if (example) openExample(example);
  else createBlankProject();
}

export async function deleteProject(id: string): Promise<void> {
  await call(api.DELETE("/api/v1/projects/{id}", { params: { path: { id } } })).catch((error) => {
    if (!hasStatus(error, 404) && !hasStatus(error, 401)) throw error;
  });
  eraseProject(id);
  overflow.delete(id);
  if (id !== currentProject().id) return;
  localStorage.removeItem(LAST_OPENED);
  await openDefault();
}

export async function followAddress(): Promise<void> {
  const [, kind, id = ""] = location.hash.split("/");
  try {
    if (kind === "s") {
      const share = await call(api.GET("/api/v1/shares/{id}", { params: { path: { id } } }));
      createProject(share.name, share.files);
      return notify("This is your own copy of a shared snapshot. Your edits do not change the link.");
    }
    if (kind === "p" && id !== "") {
      if (await openProject(id)) return;
      reportError("That project is not in this browser, nor among yours on the server. To pass one on, use Share.");
    }
  } catch (error) {
    reportError(error);
  }
  await openDefault();
}
