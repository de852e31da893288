import type { ReactNode } from "react";
import type { Assumption } from "../api/client";
import { Place } from "../editor/Place";
import { showInGuide } from "../guide/showGuide";
import { editManifest } from "../projects/actions";
import { type Files, MANIFEST } from "../projects/files";
import { Message } from "../ui/Prose";
import { notify, reportError } from "../ui/toasts";
import type { Shown } from "./shown";
import { holesIn } from "./wording";

/** The source from where the assumption starts to the end of that line. */
function quoted({ file, line, column }: Assumption, files: Files): string {
  return [...(files[file]?.split(/\r\n?|\n/)[line - 1] ?? "")].slice(column - 1).join("");
}

async function allow(name: string): Promise<void> {
  try {
    await editManifest((editor, manifest) => editor.withHole(manifest, name));
    notify(`${MANIFEST} allows this hole until you change the code that leads up to it.`);
  } catch (error) {
    reportError(error);
  }
}

function Entry({ alike, shown }: { alike: Assumption[]; shown: Shown }): ReactNode {
  const [first] = alike;
  if (!first) return null;
  const { group, message, name, allowed } = first;
  return (
    <li className="row">
      {group === "hole" ? (
        <span className={allowed ? "badge warn" : "badge bad"}>{allowed ? "allowed hole" : "hole"}</span>
      ) : (
        <span className="badge">assumes</span>
      )}
      <span className="grow">
        <span className="muted">
          <Message text={message} />:
        </span>
        {alike.map((assumption) => (
          <Place key={JSON.stringify(assumption)} at={assumption}>
            <code className="clip">{quoted(assumption, shown.files)}</code>
          </Place>
        ))}
      </span>
      {name && !allowed && shown.editable && (
        <button type="button" className="button" onClick={() => allow(name)}>
          Allow in {MANIFEST}
        </button>
      )}
    </li>
  );
}

/** What an acceptance of the text on show takes on trust, holes first. Places that assume the same thing share an entry. */
export function Assumptions({ assumptions, shown }: { assumptions: Assumption[]; shown: Shown }): ReactNode {
  if (assumptions.length === 0) {
    return (
      <p className="assumptions muted">
        Assumes secure primitives and static corruption, as{" "}
        <button type="button" className="link" onClick={() => showInGuide({ path: "docs/proofs.md" })}>
          every proof
        </button>{" "}
        does.
      </p>
    );
  }
  const holes = holesIn(assumptions);
  const entries = Map.groupBy([...new Set([...holes, ...assumptions])], ({ message, name }) => `${name} ${message}`);
  return (
    <ul className="assumptions" aria-label="Assumptions">
      {[...entries].map(([key, alike]) => (
        <Entry key={key} alike={alike} shown={shown} />
      ))}
    </ul>
  );
}
