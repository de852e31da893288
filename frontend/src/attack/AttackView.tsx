// One attack, as a diagram to step through. It knows nothing of where the attack came from.
import { ChevronLeft, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { Place } from "../editor/Place";
import { lightLine } from "../results/linking";
import { ExportSvg } from "../sequence/picture";
import { SequenceDiagram, Term } from "../sequence/SequenceDiagram";
import { listed } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { Message } from "../ui/Prose";
import { knownAfter, madeUp, sequenceOf } from "./story";
import type { Attack } from "./useSearch";

function Knowledge({ attack, position }: { attack: Attack; position: number }): ReactNode {
  const known = knownAfter(attack, position);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section key={position} className="knowledge" aria-label="What the attacker knows" tabIndex={0}>
      <span className="muted">The attacker knows{known.length === 0 && " only what is public."}</span>
      <ul>
        {known.map(({ term, isNew, isStolen }) => (
          <li key={term} data-new={isNew}>
            <code>
              <Term text={term} />
            </code>
            {(isStolen || isNew) && <span className="keys"> {isStolen ? "stolen" : "new"}</span>}
          </li>
        ))}
      </ul>
    </section>
  );
}

interface StepperProps {
  attack: Attack;
  position: number;
  go: (position: number) => void;
}

function Stepper({ attack, position, go }: StepperProps): ReactNode {
  const { steps } = attack;
  const step = steps[position];
  if (!step) return null;
  // The ends wrap round, since a button that is disabled under the keyboard's focus would lose it.
  const by = (change: number) => (): void => go((position + change + steps.length) % steps.length);
  return (
    <section className="stepper" aria-label="Selected step">
      <div className="row">
        <IconButton icon={ChevronLeft} label="Previous step" onClick={by(-1)} />
        <IconButton icon={ChevronRight} label="Next step" onClick={by(1)} />
        <p className="grow" aria-live="polite" aria-atomic>
          <strong>
            Step {position + 1} of {steps.length}.
          </strong>{" "}
          <Message text={step.text} /> {step.place && <Place at={step.place} />}
        </p>
      </div>
      <Knowledge attack={attack} position={position} />
    </section>
  );
}

export function AttackView({ attack }: { attack: Attack }): ReactNode {
  const sequence = useMemo(() => sequenceOf(attack), [attack]);
  // Until the user steps, the editor is left alone: an attack may appear while they type.
  const [chosen, go] = useState<number>();
  const place = chosen === undefined ? undefined : attack.steps[chosen]?.place;
  useEffect(() => (place ? lightLine(place) : undefined), [place]);
  const [stolen, own] = [attack.stolen, madeUp(attack)].map((names) => listed(names.map((name) => `\`${name}\``)));
  return (
    <>
      <header className="row">
        <div className="grow">
          <h3>
            <Message text={attack.summary} />
          </h3>
          <p className="muted">
            It breaks the {attack.kind === "goal" ? "goal" : "claim"} at <Place at={attack.place} />.{" "}
            <Message text={`The attacker steals ${stolen || "nothing"}${own && `, and makes up ${own}`}.`} />
          </p>
        </div>
        <ExportSvg sequence={sequence} name={`attack on ${attack.goal}`} />
      </header>
      <SequenceDiagram sequence={sequence} selected={chosen ?? 0} onSelect={go} />
      <Stepper attack={attack} position={chosen ?? 0} go={go} />
    </>
  );
}
