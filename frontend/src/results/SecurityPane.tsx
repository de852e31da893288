import { LoaderCircle, LockKeyhole, LockKeyholeOpen, ShieldAlert, ShieldQuestion } from "lucide-react";
import type { ReactNode } from "react";
import type { CheckReport } from "../api/client";
import { Place } from "../editor/Place";
import { useLive } from "../lsp/live";
import { type Shown, useStolen } from "../run/shown";
import { hangsOnHoles, proofOn } from "../run/wording";
import { Empty } from "../ui/Empty";
import { listed } from "../ui/format";
import { useArtifact } from "./artifacts";
import { fallen, type NameReport } from "./corruption";
import { Missing } from "./Missing";
import { StatedGoals } from "./StatedGoals";

/** In a narrow column, a long name breaks between its words. */
const breakable = (text: string): ReactNode[] =>
  text.split(/(?<=_)/).flatMap((word, index) => (index ? [<wbr key={index} />, word] : word));

function Fate({ name, cause, assumed }: { name: NameReport; cause?: string[]; assumed: boolean }): ReactNode {
  if (name.always_public) return <span className="public">public</span>;
  if (!cause) {
    return (
      <span className={assumed ? "row warn" : "row good"}>
        <LockKeyhole /> {assumed ? "secret, if the holes hold" : "secret"}
      </span>
    );
  }
  return (
    <span className="row bad">
      <LockKeyholeOpen /> <span>{breakable(cause.length > 0 ? `falls with ${listed(cause)}` : "stolen")}</span>
    </span>
  );
}

function condition({ always_public, falls_with, abridged }: NameReport): string {
  if (always_public) return "always";
  const rest = abridged ? ["whatever gives those away"] : [];
  return listed(["itself", ...falls_with.map((set) => set.join(" + ")), ...rest], "disjunction");
}

function Secrecy({ names, assumed }: { names: NameReport[]; assumed: boolean }): ReactNode {
  const [ticked, setStolen] = useStolen();
  const stolen = ticked.filter((tick) => names.some(({ name }) => name === tick));
  const lost = fallen(names, stolen);
  const toggle = (name: string): void =>
    setStolen(stolen.includes(name) ? stolen.filter((other) => other !== name) : [...stolen, name]);
  return (
    <section className="stack">
      <div>
        <h3>What stays secret</h3>
        <p className="muted">Tick the names that the adversary steals, and see what falls with them.</p>
      </div>
      <table className="table secrecy">
        <thead>
          <tr>
            <th>Steal</th>
            <th>Kind</th>
            <th>Lost by theft of</th>
            <th>Now</th>
          </tr>
        </thead>
        <tbody>
          {names.map((name) => (
            <tr key={name.name}>
              <th scope="row">
                <label className="row">
                  <input
                    type="checkbox"
                    aria-label={name.name}
                    disabled={name.always_public}
                    checked={stolen.includes(name.name)}
                    onChange={() => toggle(name.name)}
                  />
                  <code>{breakable(name.name)}</code>
                </label>
              </th>
              <td className="muted">{breakable(name.kind)}</td>
              <td className="muted">{breakable(condition(name))}</td>
              <td>
                <Fate name={name} cause={lost.get(name.name)} assumed={assumed} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Definitions({ definitions }: Pick<CheckReport["report"], "definitions">): ReactNode {
  return (
    <section className="stack">
      <div>
        <h3>Definitions</h3>
        <p className="muted">The proof is about these types and predicates as they stand here.</p>
      </div>
      <table className="table guarantees">
        <tbody>
          {definitions.map((definition) => (
            <tr key={`${definition.file} ${definition.line} ${definition.name}`}>
              <th scope="row">
                <Place at={definition}>
                  <code>{breakable(definition.name)}</code>
                </Place>
              </th>
              <td>
                <code>{definition.text}</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Report({ check, shown }: { check: CheckReport; shown: Shown }): ReactNode {
  const proof = proofOn(check.assumptions);
  // A stored report may be of a release that had no goals.
  const goals = check.report?.goals?.length > 0 && <StatedGoals check={check} shown={shown} />;
  if (check.verdict !== "accepted" || !check.report || proof === "incomplete" || proof === "empty") {
    const noHoles = proof === "empty" ? "there is a def to prove" : "every hole is closed or allowed";
    const until = hangsOnHoles(check) ? noHoles : "every problem is mended";
    const nothing = (
      <Empty icon={ShieldAlert} title="Nothing is proved yet">
        {`Secrecy is a property of the whole protocol, so this report appears once ${until}.`}
      </Empty>
    );
    if (!goals) return nothing;
    return (
      <div className="sections security">
        {goals}
        {nothing}
      </div>
    );
  }
  return (
    <div className="sections security">
      {proof === "assuming" && (
        <p className="caution">
          <strong>All of this holds only if the allowed holes are true.</strong> A name that is shown as secret may leak
          through one.
        </p>
      )}
      {goals}
      {check.report.names.length > 0 && <Secrecy names={check.report.names} assumed={proof === "assuming"} />}
      <section className="stack">
        <div>
          <h3>What each def guarantees</h3>
          <p className="muted">It leaks nothing secret, and its result has this type, whatever the adversary does.</p>
        </div>
        <table className="table guarantees">
          <tbody>
            {check.report.defs.map((def) => (
              <tr key={`${def.file} ${def.line} ${def.name}`}>
                <th scope="row">
                  <Place at={def}>
                    <code>{breakable(def.name)}</code>
                  </Place>
                </th>
                <td>
                  <code>{def.guarantee}</code>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      {check.report.definitions?.length > 0 && <Definitions definitions={check.report.definitions} />}
    </div>
  );
}

export function SecurityPane(shown: Shown): ReactNode {
  const { run, live, editable } = shown;
  const ran = useArtifact(run, "check.json");
  const online = useLive((state) => state.online);
  // A stored job may have been given holes by an upgrade, which leaves its artifacts as they were.
  if (ran.value)
    return (
      <Report check={run?.job.proof ? { ...ran.value, assumptions: run.job.assumptions } : ran.value} shown={shown} />
    );
  if (live) return <Report check={live} shown={shown} />;
  if (editable && online) return <Empty icon={LoaderCircle} title="Proving…" />;
  return <Missing run={run} artifact={ran} icon={ShieldQuestion} what="which names stay secret" stage="check" />;
}
