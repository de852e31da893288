import { LoaderCircle, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useFiles } from "../projects/store";
import { isRunning } from "./machine";
import { startRun, useLatest } from "./store";

/** It only ever starts a run. Pressed while the same text is running, it changes nothing. */
export function RunButton({ keys }: { keys: string }): ReactNode {
  const files = useFiles();
  const running = useLatest((latest) => isRunning(latest, files));
  return (
    <button type="button" className={running ? "button run" : "button run primary"} onClick={startRun}>
      {running ? <LoaderCircle className="spin" /> : <Play fill="currentColor" />}
      {running ? "Running" : "Run"}
      {!running && <kbd aria-hidden>{keys}</kbd>}
    </button>
  );
}
