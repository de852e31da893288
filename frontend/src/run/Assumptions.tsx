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

/** What an acceptance of `files` takes on trust, holes first. */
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
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the list scrolls, so the keyboard must reach it
    <ul className="assumptions" aria-label="Assumptions" tabIndex={0}>
      {[...holes, ...assumptions.filter((assumption) => !holes.includes(assumption))].map((assumption) => (
        <li key={JSON.stringify(assumption)} className="row">
          <span className={assumption.group === "hole" ? "badge bad" : "badge"}>
            {assumption.group === "hole" ? "hole" : "assumes"}
          </span>
          <span className="grow">
            <code className="clip">{quoted(assumption, files)}</code>
            <span className="muted">
              <Message text={assumption.message} />
            </span>
          </span>
          <Place at={assumption} />
        </li>
      ))}
    </ul>
  );
}
