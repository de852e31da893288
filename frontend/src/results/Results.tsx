import type { ComponentType, ReactNode } from "react";
import { RESULT_TABS, useView } from "../app/view";
import { AttackPane } from "../attack/AttackPane";
import { HistoryPane } from "../run/HistoryPane";
import { LogPane } from "../run/LogPane";
import { Stages } from "../run/Stages";
import { type Shown, useShown } from "../run/shown";
import { Verdict } from "../run/Verdict";
import { Tabs } from "../ui/Tabs";
import { BenchmarksPane } from "./BenchmarksPane";
import { CodePane } from "./CodePane";
import { CratePane } from "./CratePane";
import { DiagramPane } from "./DiagramPane";
import { SecurityPane } from "./SecurityPane";
import "../run/run.css";
import "./results.css";

const PANES: Record<(typeof RESULT_TABS)[number], ComponentType<Shown>> = {
  Security: SecurityPane,
  Attack: AttackPane,
  Diagram: DiagramPane,
  Code: CodePane,
  Benchmarks: BenchmarksPane,
  Crate: CratePane,
  Log: LogPane,
  History: HistoryPane,
};

export function Results(): ReactNode {
  const selected = useView((view) => view.result);
  const shown = useShown();
  const Pane = PANES[selected];
  return (
    <section className="card" aria-label="Results">
      <Verdict shown={shown} />
      <Stages run={shown.run} />
      <Tabs label="Results" names={RESULT_TABS} selected={selected} onSelect={(result) => useView.setState({ result })}>
        {/* What was selected in one run's pane means nothing in another's. History is of them all. */}
        <Pane key={selected === "History" ? selected : shown.run?.job.id} {...shown} />
      </Tabs>
    </section>
  );
}
