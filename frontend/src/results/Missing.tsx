import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { isFinal, type Run } from "../run/events";
import { useLatest } from "../run/store";
import { Empty, Pending } from "../ui/Empty";
import type { Loaded } from "../ui/useLoaded";

interface Props {
  run?: Run;
  artifact: Loaded<unknown> & { exists: boolean };
  icon: LucideIcon;
  /** What the pane shows, such as "a diagram of the honest run". */
  what: string;
  stage: string;
}

/** Says why a pane has nothing to show. */
export function Missing({ run, artifact, icon, what, stage }: Props): ReactNode {
  const job = run?.job;
  const hasRun = useLatest((latest) => latest.job !== undefined);
  if (artifact.exists) return <Pending loaded={artifact} />;
  if (!job) {
    const title = hasRun ? "The last run was of other text" : "Nothing has run yet";
    return <Empty icon={icon} title={title}>{`Press Run to see ${what}.`}</Empty>;
  }
  if (!isFinal(job.status)) return <Empty icon={LoaderCircle} title={`Waiting for the ${stage} stage`} />;
  if (job.status === "cancelled")
    return <Empty icon={icon} title="This run was cancelled">{`One that runs to its end shows ${what}.`}</Empty>;
  if (job.expired)
    return <Empty icon={icon} title="This run's files have expired">{`Run again to see ${what}.`}</Empty>;
  return <Empty icon={icon} title={`This run did not pass the ${stage} stage`}>{`One that does shows ${what}.`}</Empty>;
}
