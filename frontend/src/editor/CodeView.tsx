import type { ComponentProps, ReactNode } from "react";
import { Pending } from "../ui/Empty";
import { engine } from "./loadEngine";
import type { MonacoView } from "./MonacoView";

/** Read-only text. */
export function CodeView(props: ComponentProps<typeof MonacoView>): ReactNode {
  const loaded = engine.useLoaded();
  return loaded.value ? <loaded.value.MonacoView {...props} /> : <Pending loaded={loaded} />;
}
