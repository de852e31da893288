import { create } from "zustand";
import type { CheckReport, Diagnostic } from "../api/client";
import { type Files, sameFiles, submitted } from "../projects/files";
import { useFiles } from "../projects/store";
import type { DefState } from "../run/events";
import type { Capabilities } from "./capabilities";

/** What the language server has said, and of which text. */
export interface Live {
  online: boolean;
  capabilities?: Capabilities;
  /** Why it is not online. */
  absence: string;
  /** The file that the check starts from, if the project tells which. */
  entry?: string;
  /** The Owl files that the entry does not include, of which the verdict says nothing. */
  unreached: string[];
  progress?: { files: Files; defs: DefState[] };
  diagnostics?: { files: Files; found: Diagnostic[] };
  checked?: { files: Files; entry?: string; result: CheckReport };
}

export const useLive = create<Live>(() => ({ online: false, absence: "Connecting…", unreached: [] }));

/** The outcome of checking exactly these files, if there is one yet. */
export function resultFor(files: Files, { checked }: Live): CheckReport | undefined {
  return checked && sameFiles(checked.files, submitted(files)) ? checked.result : undefined;
}

export function useLiveResult(): CheckReport | undefined {
  const files = useFiles();
  return useLive((live) => resultFor(files, live));
}
