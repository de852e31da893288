// The one search for an attack that belongs to the text on show: the language server's, or a job's.
import type { Reports, Schemas } from "../api/client";
import { useLive } from "../lsp/live";
import { sameFiles, submitted } from "../projects/files";
import { useArtifact } from "../results/artifacts";
import type { Shown } from "../run/shown";
import { counted } from "../ui/format";
import type { Loaded } from "../ui/useLoaded";
import { isLost, type LiveSearch, useSearching } from "./live";

export type Attack = Reports["Attack"];

export interface Search extends Pick<Schemas["Search"], "status" | "sessions" | "summary"> {
  /** A job's arrive a moment after it has `found` them. */
  attacks: Attack[];
  /** The download of a job's attacks, if it has any. */
  download?: Loaded<unknown>;
}

function ofLive(search: LiveSearch, isRejected: boolean, online: boolean): Search {
  const { report, sessions } = search;
  const said = (status: Search["status"], summary: string): Search => ({
    status,
    sessions,
    summary,
    attacks: report?.attacks ?? [],
  });
  const undecided = (reason?: string | null): Search =>
    said("undecided", `the search for an attack is undecided: ${reason}`);
  switch (report?.verdict) {
    case "found":
      return said("found", "attack found");
    case "none":
      return said(
        "none",
        `no attack within ${counted(sessions, "session")}${isRejected ? ": the proof may need help" : ""}`,
      );
    case "undecided":
      return undecided(report.reason);
    case "ill-formed":
      return said("skipped", "not searched, since the program does not parse or resolve");
    case undefined:
      if (isLost(search)) return undecided("the language server stopped during it, twice");
      return said("running", online ? "searching for an attack" : "the search for an attack waits for the server");
  }
}

export function useSearch({ editable, files, live, run }: Shown): Search | undefined {
  const latest = useSearching((searching) => searching.latest);
  const online = useLive((state) => state.online);
  const typed = editable && latest && sameFiles(latest.files, submitted(files)) ? latest : undefined;
  const ran = run?.job.search;
  const isTypedBetter =
    typed && (typed.asked || typed.report?.verdict === "found" || !ran || ran.status === "cancelled");
  const artifact = useArtifact(!isTypedBetter && ran?.status === "found" ? run : undefined, "attack.json");
  if (isTypedBetter) return ofLive(typed, live?.verdict === "rejected", online);
  if (!ran) return undefined;
  return { ...ran, attacks: artifact.value?.attacks ?? [], download: artifact.exists ? artifact : undefined };
}
