import type { ReactNode } from "react";
import type { CheckReport } from "../api/client";
import { useView } from "../app/view";
import { useSearch } from "../attack/useSearch";
import { Place } from "../editor/Place";
import type { Shown } from "../run/shown";
import { attackOn, standingOf } from "../run/wording";
import { Message } from "../ui/Prose";
import { StatusIcon } from "../ui/StatusIcon";

/** Each goal that the program states, in the checker's words, and how it stands. */
export function StatedGoals({ check, shown }: { check: CheckReport; shown: Shown }): ReactNode {
  const attacks = useSearch(shown)?.attacks ?? [];
  return (
    <section aria-label="The program's goals">
      <h3>Goals</h3>
      <ul className="stated-goals">
        {check.report.goals.map((goal) => {
          const attack = attackOn(goal, attacks);
          const { look, words } = standingOf(goal, attacks);
          return (
            <li key={`${goal.file} ${goal.line} ${goal.name}`}>
              <div className="row">
                <StatusIcon status={look} label={words} />
                <Place at={goal}>
                  <code>{goal.name}</code>
                </Place>
                <span className="grow" aria-hidden>
                  {words}
                </span>
                {attack >= 0 && (
                  <button type="button" className="link" onClick={() => useView.setState({ result: "Attack", attack })}>
                    Show its attack
                  </button>
                )}
              </div>
              <p className="muted">
                <Message text={goal.sentence} />
              </p>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
