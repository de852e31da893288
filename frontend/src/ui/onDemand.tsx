// Parts of the IDE that are downloaded when first needed. Every `import()` goes through here.
import { type ComponentType, type ReactNode, useEffect } from "react";
import { create } from "zustand";
import { Pending } from "./Empty";
import { Refusal } from "./failures";
import type { Loaded } from "./useLoaded";

const FAILED = "This part of Owlery could not be downloaded. Check your connection.";

export interface OnDemand<Value> {
  load(): Promise<Value>;
  /** A hook that starts the download, unless `wanted` is false. */
  useLoaded(wanted?: boolean): Loaded<Value>;
}

/** A reload with the server away would swap the working IDE for the browser's error page. */
export async function reloadIfServed(): Promise<void> {
  const page = await fetch("/", { cache: "no-store" }).catch(() => undefined);
  if (page?.ok) location.reload();
}

export function onDemand<Value>(download: () => Promise<Value>): OnDemand<Value> {
  const useOutcome = create<{ value?: Value; error?: string }>(() => ({}));
  let started: Promise<Value> | undefined;
  async function attempt(): Promise<Value> {
    useOutcome.setState({ error: undefined });
    try {
      const value = await download();
      useOutcome.setState({ value });
      return value;
    } catch (cause) {
      started = undefined;
      useOutcome.setState({ error: FAILED });
      throw new Refusal(FAILED, { cause });
    }
  }
  function load(): Promise<Value> {
    started ??= attempt();
    return started;
  }
  // An upgrade removes the old files, and only a new page knows the new ones.
  const retry = (): void => void load().catch(reloadIfServed);
  return {
    load,
    useLoaded(wanted = true) {
      useEffect(() => {
        if (wanted) load().catch(console.error);
      }, [wanted]);
      return { ...useOutcome(), retry };
    },
  };
}

/** A component that shows its own download, and that download's failure, in its own place. */
export function lazyComponent<Props extends object>(
  download: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  const part = onDemand(download);
  return function Lazy(props: Props): ReactNode {
    const loaded = part.useLoaded();
    return loaded.value ? <loaded.value {...props} /> : <Pending loaded={loaded} />;
  };
}
