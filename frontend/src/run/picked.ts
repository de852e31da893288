// The run that the user has chosen to look at, in place of the editor's text and its own run.
import { create } from "zustand";
import type { Location } from "../editor/cursor";
import { reportError } from "../ui/toasts";
import type { Run } from "./events";
import { fetchRun, follow } from "./follow";

interface Picked {
  run?: Run;
  /** The file of its text that is open, if not its entry. */
  file?: string;
  /** Where in that file the last link led. */
  target?: Location;
  /** Where the reader's cursor has gone since. */
  cursor?: { line: number; column: number };
}

export const usePicked = create<Picked>(() => ({}));

let following = new AbortController();

export function dropPick(): void {
  following.abort();
  if (usePicked.getState().run) usePicked.setState({}, true);
}

/** What is on show stays there until the run has arrived whole, with its text. */
export async function pickRun(job: string): Promise<void> {
  following.abort();
  following = new AbortController();
  const { signal } = following;
  try {
    const start = await fetchRun(job);
    signal.throwIfAborted();
    usePicked.setState({ run: start }, true);
    await follow(start, (run) => usePicked.setState({ run }), signal);
  } catch (error) {
    if (!signal.aborted) reportError(error);
  }
}
