import { ScrollText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { CodeView } from "../editor/CodeView";
import { Empty } from "../ui/Empty";
import type { Run } from "./events";

/** Monaco draws only the lines in view, so a long log costs little, and it can be searched. */
export function LogPane({ run }: { run?: Run }): ReactNode {
  const log = run?.log;
  const text = useMemo(() => log?.map(({ stage, text }) => `${stage.padEnd(7)} │ ${text}`).join("\n"), [log]);
  if (text) return <CodeView label="Log" path="run.log" text={text} growing />;
  return (
    <Empty icon={ScrollText} title="The log is empty">
      What the tools print during a run appears here as it happens.
    </Empty>
  );
}
