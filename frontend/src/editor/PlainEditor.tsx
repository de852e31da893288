import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useWorkspace, writeFile } from "../projects/store";
import { useCursor } from "./cursor";
import { selectionIn } from "./textArea";

/** Holds the open file until Monaco has arrived, or for good if it never does. */
export function PlainEditor({ onComposing }: { onComposing: (composing: boolean) => void }): ReactNode {
  const element = useRef<HTMLTextAreaElement>(null);
  const path = useWorkspace((state) => state.path);
  const text = useWorkspace((state) => state.project.files[state.path] ?? "");
  useLayoutEffect(() => {
    const plain = element.current ?? undefined;
    useCursor.setState({ plain });
    plain?.focus();
    return () => useCursor.setState({ plain: undefined });
  }, []);
  useLayoutEffect(() => element.current?.setSelectionRange(0, 0), [path]);
  // A text area ends every line with LF.
  const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
  return (
    <textarea
      ref={element}
      className="plain-editor"
      aria-label="Owl source, as plain text"
      spellCheck={false}
      autoCapitalize="off"
      value={text.replaceAll("\r\n", "\n")}
      onChange={({ target }) => writeFile(path, target.value.replaceAll("\n", lineEnd))}
      onSelect={({ currentTarget }) => {
        const { positionLineNumber, positionColumn } = selectionIn(currentTarget);
        useCursor.setState({ line: positionLineNumber, column: positionColumn });
      }}
      onCompositionStart={() => onComposing(true)}
      onCompositionEnd={() => onComposing(false)}
    />
  );
}
