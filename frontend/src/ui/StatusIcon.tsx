import {
  Ban,
  Circle,
  CircleAlert,
  CircleCheck,
  CircleHelp,
  CircleMinus,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";

const LOOKS: [statuses: string[], icon: LucideIcon, className: string][] = [
  [["succeeded", "accepted", "proved", "completed"], CircleCheck, "good"],
  [["rejected", "failed", "error"], CircleX, "bad"],
  [["undecided", "warning"], CircleHelp, "warn"],
  [["assuming"], CircleAlert, "warn"],
  [["running", "proving"], LoaderCircle, "warn spin"],
  [["cancelled"], Ban, "muted"],
  [["skipped"], CircleMinus, "muted"],
];

/** The one picture for the status of a job, a stage, a def or a diagnostic. */
export function StatusIcon({ status, label = status }: { status: string; label?: string }): ReactNode {
  const [, Icon, className] = LOOKS.find(([statuses]) => statuses.includes(status)) ?? [[], Circle, "muted"];
  return <Icon className={className} role="img" aria-label={label} aria-hidden={false} />;
}
