import { PlugZap } from "lucide-react";
import type { ReactNode } from "react";
import { useCursorPlace } from "../editor/cursor";
import { useLive, useLiveResult } from "../lsp/live";
import { usePicked } from "../run/picked";
import { useShown } from "../run/shown";
import { claimOfCheck } from "../run/wording";
import { counted } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import { SavingStatus } from "./SavingStatus";

function Proof(): ReactNode {
  const online = useLive((live) => live.online);
  const absence = useLive((live) => live.absence);
  const result = useLiveResult();
  const editable = useShown((shown) => shown.editable);
  if (!editable) return "An earlier run's text is on show";
  if (!online)
    return (
      <>
        <PlugZap /> <span className="clip">{absence}</span>
      </>
    );
  if (!result)
    return (
      <>
        <StatusIcon status="proving" /> Proving…
      </>
    );
  const { tone, headline } = claimOfCheck(result);
  const assumed =
    tone === "good" && result.assumptions.length > 0 && `, on ${counted(result.assumptions.length, "assumption")}`;
  return (
    <>
      <StatusIcon status={tone === "warn" && result.verdict === "accepted" ? "assuming" : result.verdict} /> {headline}
      {assumed}
    </>
  );
}

export function StatusBar(): ReactNode {
  const inEditor = useCursorPlace();
  const { line, column } = usePicked((picked) => picked.cursor) ?? inEditor;
  return (
    <footer className="status-bar row muted">
      <output className="row" aria-label="Live check" aria-live="off">
        <Proof />
      </output>
      <span>
        Values are <code className="secret">secret</code> or <code className="public">public</code>
      </span>
      <span className="grow" />
      <span>
        Line {line}, column {column}
      </span>
      <output className="row" aria-label="Saving" aria-live="off">
        <SavingStatus />
      </output>
    </footer>
  );
}
