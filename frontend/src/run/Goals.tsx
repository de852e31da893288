import type { ReactNode } from "react";
import type { Reports } from "../api/client";
import { useView } from "../app/view";
import { Place } from "../editor/Place";
import { StatusIcon } from "../ui/StatusIcon";
import { standingOf } from "./wording";

type Goal = Reports["GoalReport"];

/** The Security tab has them all. */
const MOST_NAMED = 3;

/** The program's goals in the verdict, those that fail first. */
export function Goals({ goals, attacks }: { goals: Goal[]; attacks: Reports["Attack"][] }): ReactNode {
  if (goals.length === 0) return null;
  const failing = goals.filter((goal) => standingOf(goal, attacks).look === "failed");
  const named = [...new Set([...failing, ...goals])].slice(0, MOST_NAMED);
  return (
    <ul className="row goals" aria-label="Goals">
      {named.map((goal) => {
        const { look, words } = standingOf(goal, attacks);
        return (
          <li key={`${goal.file} ${goal.line} ${goal.name}`} className="row">
            <StatusIcon status={look} label={words} />
            <Place at={goal}>
              <code className="clip">{goal.name}</code>
            </Place>
          </li>
        );
      })}
      {goals.length > named.length && (
        <li>
          <button type="button" className="link" onClick={() => useView.setState({ result: "Security" })}>
            All {goals.length} goals
          </button>
        </li>
      )}
    </ul>
  );
}
