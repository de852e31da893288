// What the user can do to the open project and its files.
import { parse } from "smol-toml";
import { focusEditor } from "../editor/cursor";
import { renameTo } from "../editor/fileRenames";
import { useLive } from "../lsp/live";
import { readyForRename } from "../lsp/renameFile";
import { ask } from "../ui/ask";
import { Refusal } from "../ui/failures";
import { reportError } from "../ui/toasts";
import { checkFiles, type Files, MANIFEST } from "./files";
import { type ManifestEditor, manifestEditor } from "./manifest";
import { change, currentProject, useWorkspace, writeFile } from "./store";

function withFile(files: Files, path: string, text: string): Files {
  if (Object.hasOwn(files, path)) throw new Refusal(`"${path}" exists already.`);
  const extended = { ...files, [path]: text };
  checkFiles(extended);
  return extended;
}

function moved(files: Files, path: string, target: string): Files {
  const { [path]: text = "", ...others } = files;
  return withFile(others, target, text);
}

/** A file that is the entry only because it stands alone would cease to be so beside a new one. */
function unnamedEntry(files: Files): string | undefined {
  const { entry } = useLive.getState();
  if (!entry || entry === "main.owl" || entry.includes("/") || !Object.hasOwn(files, entry)) return undefined;
  return "entry" in parse(files[MANIFEST] ?? "") ? undefined : entry;
}

const withExtension = (path: string): string => (/\.\w+$/.test(path) ? path : `${path}.owl`);

export function newFile(): void {
  ask({
    title: "New file",
    field: { label: "File name", initial: "" },
    action: "Create",
    focus: focusEditor,
    async submit(name) {
      const path = withExtension(name);
      const entry = path.endsWith(".owl") && unnamedEntry(currentProject().files);
      const editor = entry && (await manifestEditor.load());
      const { files } = currentProject();
      const manifest = editor && { [MANIFEST]: editor.withSetting(files[MANIFEST] ?? "", "entry", entry) };
      change({ files: withFile({ ...files, ...manifest }, path, "") }, path);
    },
  });
}

export function renameFile(): void {
  const { path } = useWorkspace.getState();
  ask({
    title: `Rename ${path}`,
    field: { label: "File name", initial: path },
    action: "Rename",
    focus: focusEditor,
    async submit(name) {
      const target = withExtension(name);
      if (target === path) return;
      // A name that will not do is refused before the language server is asked.
      moved(currentProject().files, path, target);
      renameTo(moved(await readyForRename(path, target), path, target), target);
    },
  });
}

export function deleteFile(): void {
  const { path } = useWorkspace.getState();
  ask({
    title: `Delete ${path}?`,
    warning: "Its text will be gone from this project. Earlier runs in History keep their own copy.",
    action: "Delete",
    focus: focusEditor,
    submit() {
      const { [path]: _, ...files } = currentProject().files;
      if (Object.keys(files).length === 0) throw new Refusal("A project needs at least one file.");
      change({ files });
    },
  });
}

/** Changes Owl.toml, unless the user has opened another project by the time that the editor has arrived. */
export async function editManifest(edit: (editor: ManifestEditor, manifest: string) => string): Promise<void> {
  const { id } = currentProject();
  const editor = await manifestEditor.load();
  if (currentProject().id === id) writeFile(MANIFEST, edit(editor, currentProject().files[MANIFEST] ?? ""));
}

export function makeEntry(): void {
  const { path } = useWorkspace.getState();
  editManifest((editor, manifest) => editor.withSetting(manifest, "entry", path)).catch(reportError);
}

export function renameProject(): void {
  ask({
    title: "Rename project",
    field: { label: "Project name", initial: currentProject().name },
    action: "Rename",
    submit: (name) => name && change({ name }),
  });
}
