import { type ReactNode, useMemo } from "react";
import { focusEditor } from "../editor/cursor";
import { Editor } from "../editor/Editor";
import { errorBadge } from "../editor/FileTabs";
import { engine } from "../editor/loadEngine";
import { orderedPaths } from "../projects/files";
import { point, useLinking } from "../results/linking";
import { Pending } from "../ui/Empty";
import { moment } from "../ui/format";
import { TabList } from "../ui/Tabs";
import type { Run } from "./events";
import { copyToProject } from "./history";
import { usePicked } from "./picked";
import { useShown } from "./shown";

function RunText({ run: { job, sources } }: { run: Run }): ReactNode {
  const file = usePicked((picked) => picked.file) ?? job.entry;
  const target = usePicked((picked) => picked.target);
  const { lit, pointed } = useLinking();
  const lines = useMemo(() => lit.filter((entry) => entry.file === file).map(({ line }) => line), [lit, file]);
  const loaded = engine.useLoaded();
  return (
    <section className="card" aria-label="Text of the run">
      <TabList
        label="Files of the run"
        names={orderedPaths(sources)}
        selected={file}
        onSelect={(chosen) => usePicked.setState({ file: chosen, target: undefined })}
        badge={(name) => errorBadge(job.diagnostics, name)}
      />
      <div className="row read-only">
        <p className="grow">
          <strong>Read-only:</strong> the text of the run of {moment(job.created_at)}.
        </p>
        <button type="button" className="link" onClick={() => copyToProject(job)}>
          Open as a project
        </button>
        <button type="button" className="button" onClick={focusEditor}>
          Back to the editor
        </button>
      </div>
      {loaded.value ? (
        <loaded.value.SourceCopy
          key={file}
          label={`${file}, read-only`}
          path={file}
          text={sources[file] ?? ""}
          diagnostics={job.diagnostics}
          target={target}
          lit={lines}
          follow={pointed !== "owl"}
          onPoint={(line) => point({ pane: "owl", file, line })}
          onCursor={(cursor) => usePicked.setState({ cursor })}
        />
      ) : (
        <Pending loaded={loaded} />
      )}
    </section>
  );
}

/** The editor, or the text of a run in its place. The editor stays beneath, and so keeps its cursor and its scroll. */
export function ShownText(): ReactNode {
  const run = useShown((shown) => (shown.editable ? undefined : shown.run));
  return (
    <div className="shown-text">
      <div inert={run !== undefined}>
        <Editor />
      </div>
      {run && <RunText key={run.job.id} run={run} />}
    </div>
  );
}
