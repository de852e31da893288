import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Loaded } from "./useLoaded";

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon className={Icon === LoaderCircle ? "spin" : undefined} />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
    </div>
  );
}

export const Loading = (): ReactNode => <Empty icon={LoaderCircle} title="Loading…" />;

/** Stands in for a value that is on its way, or that failed to load. */
export function Pending({ loaded }: { loaded: Loaded<unknown> }): ReactNode {
  if (!loaded.error) return <Loading />;
  return (
    <Empty icon={CircleAlert} title="Could not load this">
      {loaded.error}{" "}
      <button type="button" className="link" onClick={loaded.retry}>
        Try again
      </button>
    </Empty>
  );
}
