import { ArrowRight, Check, CircleCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { CheckReport } from "../api/client";
import { useView } from "../app/view";
import { useLiveResult } from "../lsp/live";
import { createProject, openProject } from "../projects/navigation";
import { useWorkspace, writeFile } from "../projects/store";
import { startRun } from "../run/store";
import { hangsOnHoles, holesIn, proofOn } from "../run/wording";
import { Message } from "../ui/Prose";
import { keepsItsPurpose, STEPS, type Step, solved } from "./steps";
import "./tutorial.css";

const SOURCE = "main.owl";

// Each step is an ordinary project, so the work in it is saved like any other.
const projectId = (index: number): string => `tutorial-${index + 1}`;

async function openStep(index: number): Promise<void> {
  const step = STEPS[index];
  if (!step || (await openProject(projectId(index)).catch(() => false))) return;
  createProject(`Tutorial ${index + 1}: ${step.title}`, { [SOURCE]: step.start }, projectId(index));
}

export function resumeTutorial(): Promise<void> {
  const { finishedSteps } = useView.getState();
  return openStep(
    Math.max(
      0,
      STEPS.findIndex((_, index) => !finishedSteps.includes(index)),
    ),
  );
}

/** Why a program with no error does not finish the step, if it does not. */
function objection(step: Step, source: string, { assumptions, report }: CheckReport): string | undefined {
  if (proofOn(assumptions) === "empty") return "There is no def left to prove.";
  if (holesIn(assumptions).length > 0) return "It passes only because of a hole in the proof.";
  if (report?.names.find(({ name }) => name === step.secret)?.always_public !== false)
    return `It is accepted, but \`${step.secret}\` is no longer a secret.`;
  return keepsItsPurpose(step, source) ? undefined : "It is accepted, but no longer does what it was meant to.";
}

function Lesson({ step, index }: { step: Step; index: number }): ReactNode {
  const source = useWorkspace((state) => state.project.files[SOURCE] ?? "");
  const finishedSteps = useView((view) => view.finishedSteps);
  const result = useLiveResult();
  const accepted = result?.verdict === "accepted";
  const hasNoError = result && (accepted || hangsOnHoles(result));
  const shortfall = hasNoError ? objection(step, source, result) : undefined;
  const done = accepted && !shortfall;
  const isLast = index === STEPS.length - 1;
  useEffect(() => {
    if (done) useView.setState((view) => ({ finishedSteps: [...new Set([...view.finishedSteps, index])] }));
  }, [done, index]);
  return (
    <section className="card tutorial" aria-label="Tutorial">
      <div className="row">
        <h2 className="grow">{step.title}</h2>
        {STEPS.map(({ title }, other) => (
          <button
            key={title}
            type="button"
            className="step"
            title={title}
            aria-label={`Step ${other + 1}: ${title}`}
            aria-current={other === index && "step"}
            onClick={() => openStep(other)}
          >
            {finishedSteps.includes(other) ? <Check className="good" /> : other + 1}
          </button>
        ))}
      </div>
      <p>
        <Message text={step.lesson} />
      </p>
      <p className="task">
        <Message text={step.task} />
      </p>
      <div className="row">
        <p className={done ? "row grow good" : "grow warn"} role="status">
          {done && <CircleCheck />}
          <Message text={done ? "Proved. Well done." : (shortfall ?? "")} />
        </p>
        <button type="button" className="button quiet" onClick={() => writeFile(SOURCE, step.start)}>
          Start over
        </button>
        {done ? (
          <button type="button" className="button primary" onClick={isLast ? startRun : () => openStep(index + 1)}>
            {isLast ? "Build the crate" : "Next step"} <ArrowRight />
          </button>
        ) : (
          <button type="button" className="button" onClick={() => writeFile(SOURCE, solved(step))}>
            Show me
          </button>
        )}
      </div>
    </section>
  );
}

export function TutorialCard(): ReactNode {
  const index = useWorkspace((state) => STEPS.findIndex((_, index) => projectId(index) === state.project.id));
  const step = STEPS[index];
  return step && <Lesson key={index} step={step} index={index} />;
}
