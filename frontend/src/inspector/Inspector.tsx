import type { ReactNode } from "react";
import { INSPECTOR_TABS, useView } from "../app/view";
import { useShown } from "../run/shown";
import { Tabs } from "../ui/Tabs";
import { ContextPane } from "./ContextPane";
import { OutlinePane } from "./OutlinePane";
import { ProblemsPane } from "./ProblemsPane";
import { useProblems } from "./useProblems";
import "./inspector.css";

const PANES = { Problems: ProblemsPane, Context: ContextPane, Outline: OutlinePane };

export function Inspector(): ReactNode {
  const chosen = useView((view) => view.inspector);
  // The other tabs ask the language server, which knows only the editor's text.
  const editable = useShown((shown) => shown.editable);
  const selected = editable ? chosen : "Problems";
  const { diagnostics, stale } = useProblems();
  const count = diagnostics.length;
  const Pane = PANES[selected];
  return (
    <section className="card" aria-label="Inspector">
      <Tabs
        label="Inspector"
        names={editable ? INSPECTOR_TABS : [selected]}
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
