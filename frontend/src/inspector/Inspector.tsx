import type { ReactNode } from "react";
import { INSPECTOR_TABS, useView } from "../app/view";
import { useFindings } from "../editor/findings";
import { Tabs } from "../ui/Tabs";
import { ContextPane } from "./ContextPane";
import { OutlinePane } from "./OutlinePane";
import { ProblemsPane } from "./ProblemsPane";
import "./inspector.css";

const PANES = { Problems: ProblemsPane, Context: ContextPane, Outline: OutlinePane };

export function Inspector(): ReactNode {
  const selected = useView((view) => view.inspector);
  const count = useFindings(({ diagnostics }) => diagnostics.length);
  const stale = useFindings((findings) => findings.diagnosticsStale);
  const Pane = PANES[selected];
  return (
    <section className="card" aria-label="Inspector">
      <Tabs
        label="Inspector"
        names={INSPECTOR_TABS}
        selected={selected}
        onSelect={(inspector) => useView.setState({ inspector })}
        badge={(name) =>
          name === "Problems" &&
          count > 0 && <span className={stale ? "badge" : "badge bad"}>{stale ? `${count} stale` : count}</span>
        }
      >
        <Pane />
      </Tabs>
    </section>
  );
}
