import type { WorkspaceEdit } from "vscode-languageserver-types";
import { type Files, submitted } from "../projects/files";
import { currentProject } from "../projects/store";
import { Refusal } from "../ui/failures";
import { withEdit } from "./fileEdits";
import { request } from "./session";
import { documentUri } from "./uris";

/** The project's files, with each `include` and Owl.toml made ready for one of them to have another path. */
export async function readyForRename(path: string, target: string): Promise<Files> {
  const { files } = currentProject();
  const read = Object.keys(submitted(files));
  if (read.length === 1 || !read.includes(path)) return files;
  const moves = [{ oldUri: documentUri(path), newUri: documentUri(target) }];
  const edit = await request<WorkspaceEdit>("workspace/willRenameFiles", { files: moves });
  if (!edit) throw new Refusal("The files that name this one can follow only while the live check is connected.");
  if (files !== currentProject().files) throw new Refusal("The project has just changed. Try again.");
  return withEdit(files, edit);
}
