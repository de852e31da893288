import { CircleCheck, CircleDashed, WandSparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Diagnostic } from "../api/client";
import { engine } from "../editor/loadEngine";
import { goTo, Place } from "../editor/Place";
import { explainCode } from "../guide/showGuide";
import { Empty } from "../ui/Empty";
import { Message } from "../ui/Prose";
import { StatusIcon } from "../ui/StatusIcon";
import { useProblems } from "./useProblems";

function Problem({ diagnostic, fixable }: { diagnostic: Diagnostic; fixable: boolean }): ReactNode {
  const { code, severity, message, steps = [], notes = [], help, fix } = diagnostic;
  return (
    <li className="problem">
      <StatusIcon status={diagnostic.undecided ? "undecided" : severity} />
      <div className="grow">
        <p className="row">
          <strong className="grow">
            <Message text={message} />
          </strong>
          <Place at={diagnostic} />
        </p>
        {[diagnostic.case ?? [], notes].flat().map((note) => (
          <p key={note} className="muted">
            <Message text={note} />
          </p>
        ))}
        {steps.length > 0 && (
          <ol className="steps" aria-label="Steps">
            {steps.map((step) => (
              <li key={JSON.stringify(step)}>
                <button type="button" className="row" onClick={() => goTo(step)}>
                  <Message text={step.message} />
                  <span className="place">
                    {step.file}:{step.line}
                  </span>
                </button>
              </li>
            ))}
          </ol>
        )}
        {help && (
          <p>
            <Message text={help} />
          </p>
        )}
        <p className="row remedies">
          {fix && fixable && (
            <button type="button" className="row link" onClick={async () => (await engine.load()).applyFix(fix)}>
              <WandSparkles /> <Message text={fix.title} />
            </button>
          )}
          <button type="button" className="link" onClick={() => explainCode(code)}>
            Explain {code}
          </button>
        </p>
      </div>
    </li>
  );
}

export function ProblemsPane(): ReactNode {
  const { diagnostics, stale, fixable } = useProblems();
  if (diagnostics.length === 0)
    return stale ? (
      <Empty icon={CircleDashed} title="This text is not checked yet" />
    ) : (
      <Empty icon={CircleCheck} title="No problems" />
    );
  return (
    <ul aria-label="Problems" aria-busy={stale}>
      {diagnostics.map((diagnostic) => (
        <Problem key={JSON.stringify(diagnostic)} diagnostic={diagnostic} fixable={fixable} />
      ))}
    </ul>
  );
}
