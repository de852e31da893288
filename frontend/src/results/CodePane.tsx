import { Columns3 } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { CodeView } from "../editor/CodeView";
import { useCursor } from "../editor/cursor";
import { useWorkspace } from "../projects/store";
import { usePicked } from "../run/picked";
import { type Shown, useShown } from "../run/shown";
import { type LineMap, useArtifact } from "./artifacts";
import { entriesAt, point, useLinking } from "./linking";
import { Missing } from "./Missing";

const PANES = {
  spec: { title: "Specification", path: "src/spec.rs", note: "trusted" },
  rust: { title: "Rust", path: "src/code.rs", note: "checked against it" },
};

/** Generated code nests deeply, and three panes share the width. */
const halfIndented = (text: string): string => text.replace(/^ +/gm, (indent) => indent.slice(indent.length / 2));

function Generated({ pane, files }: { pane: keyof typeof PANES; files: { path: string; text: string }[] }): ReactNode {
  const { title, path, note } = PANES[pane];
  const { lit, pointed } = useLinking();
  const lines = useMemo(() => lit.flatMap((entry) => entry[pane]), [lit, pane]);
  const text = useMemo(() => halfIndented(files.find((file) => file.path === path)?.text ?? ""), [files, path]);
  return (
    <section className="generated" aria-label={title}>
      <header className="row">
        <h3>{title}</h3>
        <span className="keys clip">
          {path}, {note}
        </span>
      </header>
      <CodeView
        label={path}
        path={path}
        text={text}
        lit={lines}
        follow={pointed !== pane}
        onPoint={(line) => point({ pane, line })}
      />
    </section>
  );
}

/** The line of the cursor, or else of the first def. */
function firstLit(map: LineMap): LineMap["entries"] {
  const { editable, run } = useShown.getState();
  const picked = usePicked.getState();
  const cursor = editable
    ? { file: useWorkspace.getState().path, line: useCursor.getState().line }
    : { file: picked.file ?? run.job.entry, line: picked.cursor?.line ?? 1 };
  const defs = run?.defs.toSorted((left, right) => left.line - right.line) ?? [];
  const lit = [cursor, ...defs].map(({ file, line }) => entriesAt(map, { pane: "owl", file, line }));
  return lit.find((entries) => entries.length > 0) ?? [];
}

export function CodePane({ run }: Shown): ReactNode {
  const crate = useArtifact(run, "crate-files.json");
  const map = useArtifact(run, "owl-map.json").value;
  useEffect(() => {
    useLinking.setState({ map, pointed: undefined, lit: map ? firstLit(map) : [] });
    return () => useLinking.setState({ map: undefined, lit: [] });
  }, [map]);
  if (!crate.value)
    return (
      <Missing
        run={run}
        artifact={crate}
        icon={Columns3}
        what="the specification and the Rust beside your Owl"
        stage="compile"
      />
    );
  return (
    <Group>
      <Panel minSize={160}>
        <Generated pane="spec" files={crate.value.files} />
      </Panel>
      <Separator className="separator thin" aria-label="Resize the specification" />
      <Panel minSize={160}>
        <Generated pane="rust" files={crate.value.files} />
      </Panel>
    </Group>
  );
}
