// The language server's search for an attack on the editor's text: unasked after a rejection, or on request.
import { create } from "zustand";
import type { CheckReport, Reports } from "../api/client";
import { type Live, useLive } from "../lsp/live";
import { request } from "../lsp/session";
import { type Files, sameFiles, submitted } from "../projects/files";
import { currentProject, useWorkspace } from "../projects/store";

export const SESSION_CHOICES = [1, 2, 3, 4];
const DEFAULT_SESSIONS = 2;
/** Someone who is typing has gone on by then, and the page has drawn the errors. */
const SETTLE_MS = 250;
/** A search may itself be what ends the server, by a crash or by its memory. */
const MOST_LOSSES = 2;

export interface LiveSearch {
  files: Files;
  sessions: number;
  /** Whether the user asked for it. */
  asked: boolean;
  /** How often the language server has stopped before it answered. */
  losses: number;
  report?: Reports["AttackReport"];
}

interface Searching {
  /** The bound that the user last chose in this project. */
  sessions: number;
  latest?: LiveSearch;
}

export const useSearching = create<Searching>(() => ({ sessions: DEFAULT_SESSIONS }));

export const isLost = ({ report, losses }: LiveSearch): boolean => !report && losses >= MOST_LOSSES;

/** An edit makes the server drop the search, and then there is no answer. */
async function start(asked: boolean, losses: number): Promise<void> {
  const { sessions } = useSearching.getState();
  const search: LiveSearch = { files: submitted(currentProject().files), sessions, asked, losses };
  useSearching.setState({ latest: search });
  const report = await request<Reports["AttackReport"]>("owl/attack", { sessions });
  if (report && useSearching.getState().latest === search) useSearching.setState({ latest: { ...search, report } });
}

export const searchNow = (): Promise<void> => start(true, 0);

/** A mistake in Owl.toml says nothing against the protocol. */
const blamesProtocol = ({ verdict, diagnostics }: CheckReport): boolean =>
  verdict === "rejected" && diagnostics.some(({ severity, code }) => severity === "error" && code !== "bad-manifest");

function searchIfDue({ files, result }: NonNullable<Live["checked"]>): void {
  if (!sameFiles(files, submitted(currentProject().files))) return;
  const { latest } = useSearching.getState();
  if (!latest || !sameFiles(latest.files, files)) {
    if (blamesProtocol(result)) void start(false, 0);
  } else if (!latest.report && !isLost(latest)) void start(latest.asked, latest.losses);
}

export function searchAfterRejections(): void {
  let timer: number | undefined;
  function schedule(): void {
    clearTimeout(timer);
    const { checked } = useLive.getState();
    if (checked) timer = setTimeout(searchIfDue, SETTLE_MS, checked);
  }
  useLive.subscribe(({ checked, online }, before) => {
    const { latest } = useSearching.getState();
    if (before.online && !online && latest && !latest.report)
      useSearching.setState({ latest: { ...latest, losses: latest.losses + 1 } });
    if (checked !== before.checked) schedule();
  });
  useWorkspace.subscribe(({ project }, { project: before }) => {
    if (project.id !== before.id) useSearching.setState({ sessions: DEFAULT_SESSIONS }, true);
    // An edit that is undone at once, or a project with the same text, draws no new check.
    if (project.files !== before.files) schedule();
  });
}
