import type { ReactNode } from "react";
import { useLive } from "../lsp/live";
import { makeEntry } from "../projects/actions";

/** Without this, "Proved secure" would seem to be about a file that the checker never read. */
export function Unreached({ path }: { path: string }): ReactNode {
  const unreached = useLive((live) => live.unreached.includes(path));
  const entry = useLive((live) => live.entry);
  if (!unreached) return null;
  return (
    <p className="unreached" role="status">
      <strong>This file is not checked:</strong>{" "}
      {entry === undefined ? (
        "no entry file can be chosen, as Problems explains."
      ) : (
        <>
          <code>{entry}</code> does not use it.
        </>
      )}{" "}
      {path.endsWith(".owl") && (
        <button type="button" className="link" onClick={makeEntry}>
          Make it the entry
        </button>
      )}
    </p>
  );
}
