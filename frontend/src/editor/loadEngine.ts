import { onDemand } from "../ui/onDemand";

/** Monaco, and all that needs it. It is most of the IDE's script, so the page shows first. */
export const engine = onDemand(() => import("./engine"));
