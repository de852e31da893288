import { CircleAlert, FileDown, LoaderCircle } from "lucide-react";
import { type DragEvent, type ReactNode, useEffect, useLayoutEffect, useState } from "react";
import { Group, Panel, Separator, useDefaultLayout, usePanelRef } from "react-resizable-panels";
import { Inspector } from "../inspector/Inspector";
import { paneSizes } from "../projects/notes";
import { useWorkspace } from "../projects/store";
import { importFiles } from "../projects/transfer";
import { Results } from "../results/Results";
import { ShownText } from "../run/ShownText";
import { useShown } from "../run/shown";
import { TutorialCard } from "../tutorial/TutorialCard";
import { Contained } from "../ui/Contained";
import { DialogHost } from "../ui/Dialog";
import { Empty } from "../ui/Empty";
import { reloadIfServed } from "../ui/onDemand";
import { reportError, Toasts } from "../ui/toasts";
import { Header } from "./Header";
import { StatusBar } from "./StatusBar";
import { themeOf, useView } from "./view";
import "./app.css";

function Panes(): ReactNode {
  const columns = useDefaultLayout({ id: "owlery.columns", storage: paneSizes, onlySaveAfterUserInteractions: true });
  const rows = useDefaultLayout({ id: "owlery.rows", storage: paneSizes, onlySaveAfterUserInteractions: true });
  const source = usePanelRef();
  const editable = useShown((shown) => shown.editable);
  const threeAbreast = useView((view) => view.result === "Code");
  useEffect(() => {
    const panel = source.current;
    if (!threeAbreast || !panel) return;
    const before = panel.getSize().asPercentage;
    panel.resize("36%");
    return () => source.current?.resize(`${before}%`);
  }, [threeAbreast, source]);
  return (
    <Group defaultLayout={columns.defaultLayout} onLayoutChanged={columns.onLayoutChanged}>
      <Panel id="source" panelRef={source} defaultSize="55%" minSize={300}>
        <Group orientation="vertical" defaultLayout={rows.defaultLayout} onLayoutChanged={rows.onLayoutChanged}>
          <Panel id="editor" minSize={120}>
            <Contained>
              <ShownText />
            </Contained>
          </Panel>
          <Separator className="separator" aria-label="Resize the editor's height" />
          <Panel id="inspector" defaultSize="28%" minSize={38}>
            <Contained>
              <Inspector />
            </Contained>
          </Panel>
        </Group>
      </Panel>
      <Separator className="separator" aria-label="Resize the editor's width" />
      <Panel id="results" minSize={470}>
        <div className="stack side">
          <Contained>{editable && <TutorialCard />}</Contained>
          <Contained>
            <Results />
          </Contained>
        </div>
      </Panel>
    </Group>
  );
}

const carriesFiles = (event: DragEvent): boolean => event.dataTransfer.types.includes("Files");

function Workbench(): ReactNode {
  const [dropping, setDropping] = useState(false);
  function hover(event: DragEvent): void {
    if (!carriesFiles(event)) return;
    event.preventDefault();
    event.stopPropagation();
    setDropping(true);
  }
  function drop(event: DragEvent): void {
    if (!carriesFiles(event)) return;
    hover(event);
    setDropping(false);
    importFiles([...event.dataTransfer.files]).catch(reportError);
  }
  return (
    <div
      className="workbench"
      onDragOverCapture={hover}
      onDropCapture={drop}
      onDragLeaveCapture={() => setDropping(false)}
    >
      <Contained>
        <Header />
      </Contained>
      <main>
        <Panes />
      </main>
      <Contained>
        <StatusBar />
      </Contained>
      {dropping && (
        <div className="drop-zone">
          <Empty icon={FileDown} title="Drop Owl files to add them, or a zip to open it" />
        </div>
      )}
    </div>
  );
}

export function App({ failure }: { failure?: string }): ReactNode {
  const theme = useView(themeOf);
  const ready = useWorkspace((state) => state.project.id !== "");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <>
      {ready ? (
        <Workbench />
      ) : (
        <main className="starting">
          {failure ? (
            <Empty icon={CircleAlert} title="Owlery could not start">
              {failure}{" "}
              <button type="button" className="link" onClick={reloadIfServed}>
                Try again
              </button>
            </Empty>
          ) : (
            <Empty icon={LoaderCircle} title="Starting…" />
          )}
        </main>
      )}
      <DialogHost />
      <Toasts />
    </>
  );
}
