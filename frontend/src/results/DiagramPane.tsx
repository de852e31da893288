import { ArrowRightLeft, Download } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Place } from "../editor/Place";
import { bytes } from "../ui/format";
import { StatusIcon } from "../ui/StatusIcon";
import { saveFile } from "../ui/saveFile";
import { type Trace, type TraceMessage, useArtifact } from "./artifacts";
import { Missing } from "./Missing";
import { SequenceDiagram } from "./SequenceDiagram";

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
        </tbody>
      </table>
    </section>
  );
}

export function DiagramPane(): ReactNode {
  const artifact = useArtifact("trace.json");
  const [index, setIndex] = useState(0);
  const picture = useRef<SVGSVGElement>(null);
  const trace = artifact.value;
  if (!trace)
    return <Missing artifact={artifact} icon={ArrowRightLeft} what="the messages of an honest run" stage="build" />;
  const selected = trace.messages[index];
  function exportSvg(): void {
    if (picture.current)
      saveFile("honest-run.svg", new XMLSerializer().serializeToString(picture.current), "image/svg+xml");
  }
  return (
    <div className="sections">
      <section className="stack">
        <div className="row">
          <div className="grow">
            <h3>{trace.completed ? "The honest run" : "The honest run did not complete"}</h3>
            <p className="muted">The built crate's own messages, with throw-away keys.</p>
          </div>
          <button type="button" className="button" onClick={exportSvg}>
            <Download /> Export SVG
          </button>
        </div>
        <SequenceDiagram
          ref={picture}
          trace={trace}
          selected={selected}
          onSelect={(message) => setIndex(trace.messages.indexOf(message))}
        />
      </section>
      {selected && <MessageDetail message={selected} />}
      <Outcomes trace={trace} />
    </div>
  );
}
