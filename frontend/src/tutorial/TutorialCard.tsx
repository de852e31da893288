import { ArrowRight, Check, CircleCheck } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useLive } from "../lsp/live";
import { createProject, openProject } from "../projects/navigation";
import { note, noted, tickNote, useNotes } from "../projects/notes";
import { useWorkspace, writeFile } from "../projects/store";
import { startRun } from "../run/store";
import { Message } from "../ui/Prose";
import { flawed, STEPS, type Step, solved } from "./steps";
import { useJudgement } from "./useJudgement";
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
  return openStep(
    Math.max(
      0,
      STEPS.findIndex((_, index) => !noted(tickNote(index))),
    ),
  );
}

function Lesson({ step, index }: { step: Step; index: number }): ReactNode {
  const notes = useNotes();
  const judgement = useJudgement(step.goal);
  const done = judgement?.passed === true;
  // The learner should see the goal's attack before its cure.
  const lacksGoal = useLive(({ checked }) => !!step.statement && !checked?.result.report.goals.length);
  const isLast = index === STEPS.length - 1;
  useEffect(() => {
    if (done) note(tickNote(index), "yes");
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
            {notes[tickNote(other)] ? <Check className="good" /> : other + 1}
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
          <Message text={judgement?.passed ? "Proved. Well done." : (judgement?.objection ?? "")} />
        </p>
        <button type="button" className="button quiet" onClick={() => writeFile(SOURCE, step.start)}>
          Start over
        </button>
        {done ? (
          <button type="button" className="button primary" onClick={isLast ? startRun : () => openStep(index + 1)}>
            {isLast ? "Build the crate" : "Next step"} <ArrowRight />
          </button>
        ) : (
          <button
            type="button"
            className="button"
            onClick={() => writeFile(SOURCE, lacksGoal ? flawed(step) : solved(step))}
          >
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
