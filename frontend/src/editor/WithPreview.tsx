import { Eye, Pencil } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useWorkspace } from "../projects/store";
import { lazyComponent } from "../ui/onDemand";
import { focusEditor } from "./cursor";

const Readme = lazyComponent(async () => (await import("../guide/readers")).Readme);

/** Covers the editor with the rendered text of a Markdown file, until the editor gets the focus. */
export function WithPreview({ children }: { children: ReactNode }): ReactNode {
  const path = useWorkspace((state) => state.path);
  const id = useWorkspace((state) => state.project.id);
  const editors = useRef<HTMLDivElement>(null);
  const [editing, setEditing] = useState(false);
  useLayoutEffect(() => setEditing(editors.current?.contains(document.activeElement) ?? false), [id, path]);
  const isMarkdown = /\.md$/i.test(path);
  return (
    <div className="with-preview">
      {isMarkdown && (
        <button type="button" className="button" onClick={editing ? () => setEditing(false) : focusEditor}>
          {editing ? <Eye /> : <Pencil />} {editing ? "Preview" : "Edit"}
        </button>
      )}
      {isMarkdown && !editing && (
        <div className="preview">
          <Readme path={path} />
        </div>
      )}
      <div ref={editors} className="editors" onFocusCapture={() => setEditing(true)}>
        {children}
      </div>
    </div>
  );
}
