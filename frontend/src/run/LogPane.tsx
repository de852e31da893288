import { ScrollText } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { CodeView } from "../editor/CodeView";
import { Empty } from "../ui/Empty";
import { useRun } from "./store";

/** Monaco draws only the lines in view, so a long log costs little, and it can be searched. */
export function LogPane(): ReactNode {
  const log = useRun((state) => state.run?.log);
  const text = useMemo(() => log?.map(({ stage, text }) => `${stage.padEnd(7)} │ ${text}`).join("\n"), [log]);
  if (text) return <CodeView label="Log" path="run.log" text={text} growing />;
  return (
    <Empty icon={ScrollText} title="The log is empty">
      What the tools print during a run appears here as it happens.
    </Empty>
  );
}
