import { type ReactNode, useEffect, useState } from "react";
import { useWorkspace } from "../projects/store";
import { useCursor } from "./cursor";
import { FileTabs } from "./FileTabs";
import { engine } from "./loadEngine";
import { PlainEditor } from "./PlainEditor";
import { Unreached } from "./Unreached";
import { WithPreview } from "./WithPreview";
import "./editor.css";

/** False until the browser has drawn the component once. */
function usePainted(): boolean {
  const [painted, setPainted] = useState(false);
  useEffect(() => void requestAnimationFrame(() => setTimeout(() => setPainted(true))), []);
  return painted;
}

export function Editor(): ReactNode {
  const path = useWorkspace((state) => state.path);
  const mounted = useCursor((state) => state.editor !== undefined);
  const { value, error, retry } = engine.useLoaded(usePainted());
  // To replace the text area in the middle of a composed character would drop the character.
  const [composing, setComposing] = useState(false);
  return (
    <section className="card" aria-label="Editor">
      <FileTabs />
      <Unreached path={path} />
      {error && (
        <p className="unreached" role="alert">
          The full editor could not be downloaded. You can still edit and run.{" "}
          <button type="button" className="link" onClick={retry}>
            Try again
          </button>
        </p>
      )}
      <WithPreview>
        {value && !composing && <value.SourceEditor />}
        {!mounted && <PlainEditor onComposing={setComposing} />}
      </WithPreview>
    </section>
  );
}
