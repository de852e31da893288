import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { isBusy, useRun } from "../run/store";
import { Empty, Pending } from "../ui/Empty";
import type { Loaded } from "../ui/useLoaded";

interface Props {
  artifact: Loaded<unknown> & { exists: boolean };
  icon: LucideIcon;
  /** What the pane shows, such as "a diagram of the honest run". */
  what: string;
  stage: string;
}

/** Says why a pane has nothing to show. */
export function Missing({ artifact, icon, what, stage }: Props): ReactNode {
  const job = useRun((state) => state.run?.job);
  const busy = useRun(isBusy);
  if (artifact.exists) return <Pending loaded={artifact} />;
  if (busy) return <Empty icon={LoaderCircle} title={`Waiting for the ${stage} stage`} />;
  if (!job) return <Empty icon={icon} title="Nothing has run yet">{`Press Run to see ${what}.`}</Empty>;
  if (job.expired)
    return <Empty icon={icon} title="This run's files have expired">{`Run again to see ${what}.`}</Empty>;
  return <Empty icon={icon} title={`This run did not pass the ${stage} stage`}>{`One that does shows ${what}.`}</Empty>;
}
