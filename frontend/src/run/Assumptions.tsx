import type { ReactNode } from "react";
import type { Assumption } from "../api/client";
import { Place } from "../editor/Place";
import { GuideDialog } from "../guide/GuideDialog";
import type { Files } from "../projects/files";
import { openDialog } from "../ui/Dialog";
import { Message } from "../ui/Prose";
import { holesIn } from "./wording";

/** The source from where the assumption starts to the end of that line. */
function quoted({ file, line, column }: Assumption, files: Files): string {
  return [...(files[file]?.split(/\r\n?|\n/)[line - 1] ?? "")].slice(column - 1).join("");
}

/** What an acceptance of `files` takes on trust, holes first. Places that assume the same thing share an entry. */
export function Assumptions({ assumptions, files }: { assumptions: Assumption[]; files: Files }): ReactNode {
  if (assumptions.length === 0) {
    return (
      <p className="assumptions muted">
        Assumes secure primitives and static corruption, as{" "}
        <button type="button" className="link" onClick={() => openDialog(<GuideDialog start="What a proof means" />)}>
          every proof
        </button>{" "}
        does.
      </p>
    );
  }
  const holes = holesIn(assumptions);
  const byMessage = Map.groupBy([...new Set([...holes, ...assumptions])], ({ message }) => message);
  return (
    <ul className="assumptions" aria-label="Assumptions">
      {[...byMessage].map(([message, alike]) => (
        <li key={message} className="row">
          {holesIn(alike).length > 0 ? <span className="badge bad">hole</span> : <span className="badge">assumes</span>}
          <span className="grow">
            <span className="muted">
              <Message text={message} />:
            </span>
            {alike.map((assumption) => (
              <Place key={JSON.stringify(assumption)} at={assumption}>
                <code className="clip">{quoted(assumption, files)}</code>
              </Place>
            ))}
          </span>
        </li>
      ))}
    </ul>
  );
}
