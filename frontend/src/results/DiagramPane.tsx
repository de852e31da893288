import { ArrowRightLeft } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Place } from "../editor/Place";
import type { Shown } from "../run/shown";
import { ExportSvg } from "../sequence/picture";
import { SequenceDiagram } from "../sequence/SequenceDiagram";
import { bytes } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import { HONEST_RUN, type Trace, type TraceMessage, useArtifact } from "./artifacts";
import { Missing } from "./Missing";
import { sequenceOf } from "./sequence";

function MessageDetail({ message }: { message: TraceMessage }): ReactNode {
  const fields = message.fields.length > 0 ? message.fields : [{ name: "bytes", offset: 0, length: message.length }];
  return (
    <section className="stack" aria-label="Selected message">
      <h3>
        Message {message.index + 1}: {message.from} to {message.to ?? "the network"}
      </h3>
      <p className="muted">
        Sent by <code>{message.def}</code> at <Place at={message} />
        {message.received && (
          <>
            , read by <code>{message.received.def}</code> at <Place at={message.received} />
          </>
        )}
      </p>
      <table className="table fields">
        <tbody>
          {fields.map(({ name, offset, length }) => (
            <tr key={`${offset} ${name}`}>
              <th scope="row">
                <code>{name}</code>
              </th>
              <td className="muted">{bytes(length)}</td>
              <td>
                <code>{message.bytes.slice(2 * offset, 2 * (offset + length)).replace(/.{8}(?=.)/g, "$& ")}</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Outcomes({ trace }: { trace: Trace }): ReactNode {
  const idle = trace.parties.filter(({ steps }) => steps.length === 0);
  return (
    <section className="stack">
      <h3>How each party ended</h3>
      <table className="table fields">
        <tbody>
          {trace.parties.flatMap(({ name, steps }) =>
            steps.map((step, position) => (
              <tr key={`${name} ${position}`}>
                <th scope="row">
                  <span className="row">
                    <StatusIcon status={step.outcome} /> {name}
                  </span>
                </th>
                <td>
                  <Place at={step}>
                    <code>{step.def}</code>
                  </Place>
                </td>
                <td>
                  {step.outcome === "completed" ? (
                    <code>{step.result}</code>
                  ) : (
                    `${step.outcome}: ${step.detail ?? step.result}`
                  )}
                </td>
              </tr>
            )),
          )}
          {idle.map(({ name }) => (
            <tr key={name}>
              <th scope="row">
                <span className="row">
                  <StatusIcon status="skipped" /> {name}
                </span>
              </th>
              <td colSpan={2} className="muted">
                ran nothing
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Scenario({ trace }: { trace: Trace }): ReactNode {
  const [row, select] = useState(0);
  const sequence = sequenceOf(trace);
  const selected = trace.messages[row];
  const title = trace.scenario === HONEST_RUN ? "The honest run" : `The scenario “${trace.scenario}”`;
  return (
    <>
      <section className="stack">
        <div className="row">
          <div className="grow">
            <h3>{trace.completed ? title : `${title} did not complete`}</h3>
            <p className="muted">The built crate's own messages, with throw-away keys.</p>
          </div>
          <ExportSvg sequence={sequence} name={trace.scenario} />
        </div>
        <SequenceDiagram sequence={sequence} selected={row} onSelect={select} />
      </section>
      {selected && <MessageDetail message={selected} />}
      <Outcomes trace={trace} />
    </>
  );
}

export function DiagramPane({ run }: Shown): ReactNode {
  const artifact = useArtifact(run, "trace.json");
  const [chosen, choose] = useState(0);
  const first = artifact.value;
  if (!first)
    return (
      <Missing run={run} artifact={artifact} icon={ArrowRightLeft} what="the messages of an honest run" stage="build" />
    );
  const traces = [first, ...(first.other_scenarios ?? [])];
  return (
    <div className="sections">
      {traces.length > 1 && (
        <fieldset className="row scenarios" aria-label="Scenarios">
          {traces.map(({ scenario, completed }, index) => (
            <button
              key={index}
              type="button"
              className="button"
              aria-pressed={index === chosen}
              onClick={() => choose(index)}
            >
              <StatusIcon status={completed ? "completed" : "failed"} />{" "}
              <span className="clip" title={scenario}>
                {scenario}
              </span>
            </button>
          ))}
        </fieldset>
      )}
      <Scenario key={chosen} trace={traces[chosen] ?? first} />
    </div>
  );
}
