import { useEffect, useState } from "react";
import { useWorkspace } from "../projects/store";
import { useLive, useLiveResult } from "./live";
import { request } from "./session";
import { documentUri } from "./uris";

const SETTLE_MS = 60;

/**
 * The language server's answer about the open file, asked again after each check.
 * While the user types, the last answer stands, so that panes do not flicker.
 */
export function useAnswer<Answer>(method: string, line?: number, column?: number): Answer | null {
  const path = useWorkspace((state) => state.path);
  const online = useLive((live) => live.online);
  const result = useLiveResult();
  const [answer, setAnswer] = useState<{ path: string; value: Answer | null }>();
  useEffect(() => {
    if (!online || !result || !/\.owli?$/.test(path)) return;
    let wanted = true;
    const position = line && column ? { line: line - 1, character: column - 1 } : undefined;
    const timer = setTimeout(async () => {
      const value = await request<Answer>(method, { textDocument: { uri: documentUri(path) }, position });
      if (wanted) setAnswer({ path, value });
    }, SETTLE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [method, path, line, column, online, result]);
  return answer?.path === path ? answer.value : null;
}
