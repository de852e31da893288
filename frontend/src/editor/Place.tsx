import type { ReactNode } from "react";
import { usePicked } from "../run/picked";
import { useShown } from "../run/shown";
import { type Location, reveal } from "./cursor";

/** Goes to a place in the text on show, if it has that file. */
export function goTo({ file, line, column }: Location): void {
  const { editable, files } = useShown.getState();
  if (!Object.hasOwn(files, file)) return;
  if (editable) reveal({ file, line, column });
  else usePicked.setState({ file, target: { file, line, column } });
}

/** A link to a place in the text on show. A place outside it, such as in generated Rust, is plain text. */
export function Place({ at, children }: { at: Location; children?: ReactNode }): ReactNode {
  const isOnShow = useShown(({ files }) => Object.hasOwn(files, at.file));
  const className = children ? "" : "place";
  const content = children ?? `${at.file}:${at.line}`;
  if (!isOnShow) return <span className={className}>{content}</span>;
  return (
    <button type="button" className={`link ${className}`} title={`${at.file}:${at.line}`} onClick={() => goTo(at)}>
      {content}
    </button>
  );
}
