import type { ReactNode } from "react";
import { useView } from "../app/view";
import { capitalised } from "../ui/format";
import { Message } from "../ui/Prose";
import { StatusIcon } from "../ui/StatusIcon";
import type { Search } from "./useSearch";

const LOOKS = {
  running: "running",
  found: "failed",
  none: "undecided",
  undecided: "undecided",
  cancelled: "cancelled",
};

/** What the search says, in the verdict. The line is there before it has words, so that a screen reader tells of them. */
export function SearchLine({ search }: { search?: Search }): ReactNode {
  const isOnShow = useView((view) => view.result === "Attack");
  return (
    <div className="row search-line" aria-live="polite">
      {search && search.status !== "skipped" && (
        <>
          <span className="row" aria-hidden>
            <StatusIcon status={LOOKS[search.status]} />
          </span>
          <p className="grow">
            <span className={search.status === "found" ? "bad found" : undefined}>
              <Message text={`${capitalised(search.summary)}${search.status === "running" ? "…" : "."}`} />
            </span>{" "}
            {search.status === "found" && !isOnShow && (
              <button type="button" className="link" onClick={() => useView.setState({ result: "Attack" })}>
                Show the attack
              </button>
            )}
          </p>
        </>
      )}
    </div>
  );
}
