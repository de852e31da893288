import { useEffect, useState } from "react";
import type { CheckReport } from "../api/client";
import { useLive, useLiveResult } from "../lsp/live";
import { request } from "../lsp/session";
import { hangsOnHoles } from "../run/wording";
import { type Goal, type Judgement, judge } from "./judge";

/** The judgement of the text in the editor, once it is checked and has no error. */
export function useJudgement(goal: Goal): Judgement | undefined {
  const check = useLiveResult();
  const online = useLive((live) => live.online);
  const [latest, setLatest] = useState<{ check: CheckReport; judgement: Judgement }>();
  useEffect(() => {
    if (!online || !check || !(check.verdict === "accepted" || hangsOnHoles(check))) return;
    let wanted = true;
    void judge(goal, check, request).then((judgement) => wanted && judgement && setLatest({ check, judgement }));
    return () => {
      wanted = false;
    };
  }, [goal, check, online]);
  return latest?.check === check ? latest?.judgement : undefined;
}
