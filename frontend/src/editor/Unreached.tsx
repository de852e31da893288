import type { ReactNode } from "react";
import { useLive } from "../lsp/live";
import { makeEntry } from "../projects/actions";
import { entryOf } from "../projects/files";
import { useFiles } from "../projects/store";

/** Without this, "Proved secure" would seem to be about a file that the checker never read. */
export function Unreached({ path }: { path: string }): ReactNode {
  const unreached = useLive((live) => live.unreached.includes(path));
  const entry = entryOf(useFiles());
  if (!unreached || path === entry) return null;
  return (
    <p className="unreached" role="status">
      <strong>This file is not checked:</strong> <code>{entry}</code> does not include it.{" "}
      <button type="button" className="link" onClick={makeEntry}>
        Make it the entry
      </button>
    </p>
  );
}
