import type { ReactNode } from "react";
import { useWorkspace } from "../projects/store";
import { type Location, reveal } from "./cursor";

/** A link to a place in the sources. A place outside them, such as in generated Rust, is plain text. */
export function Place({ at, children }: { at: Location; children?: ReactNode }): ReactNode {
  const inProject = useWorkspace((state) => Object.hasOwn(state.project.files, at.file));
  const className = children ? "" : "place";
  const content = children ?? `${at.file}:${at.line}`;
  if (!inProject) return <span className={className}>{content}</span>;
  return (
    <button type="button" className={`link ${className}`} title={`${at.file}:${at.line}`} onClick={() => reveal(at)}>
      {content}
    </button>
  );
}
