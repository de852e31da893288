// Reads Owl.toml. What edits it is a large library, so that is downloaded when first needed.
import { parse } from "smol-toml";
import { onDemand } from "../ui/onDemand";

export type ManifestEditor = typeof import("./manifestEditor");

export const manifestEditor = onDemand(() => import("./manifestEditor"));

/** The names of the holes that the manifest allows. */
export function holesNamed(manifest: string): unknown[] {
  const { holes } = parse(manifest);
  return Array.isArray(holes) ? holes : [];
}

/** A setting's value. A suite may be a table that adjusts a `base` suite. */
export function choiceIn(manifest: string, key: string): unknown {
  const value = parse(manifest)[key];
  if (typeof value !== "object") return value;
  return "base" in value ? value.base : undefined;
}
