import { Package } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parse } from "smol-toml";
import { artifactUrl, type Job, type Schemas } from "../api/client";
import { useSession } from "../app/session";
import { CodeView } from "../editor/CodeView";
import type { Shown } from "../run/shown";
import { proofOn } from "../run/wording";
import { bytes } from "../ui/format";
import { Message } from "../ui/Prose";
import { Snippet } from "../ui/Snippet";
import { useArtifact } from "./artifacts";
import { Missing } from "./Missing";

type CrateFile = Schemas["CrateFiles"]["files"][number];

const CAUTIONS = {
  assuming: "This crate is secure only if the allowed holes in its proof are true. Its attestation lists them.",
  incomplete: "Do not ship this crate: its proof has a hole that was never allowed.",
  empty: "Nothing is proved of this crate, since its project has no def.",
  unworking: "This crate fails `cargo test`, since its honest run does not complete. It has no attestation.",
};

function Caution({ job }: { job: Job }): ReactNode {
  const state = job.diagnostics.some(({ code }) => code === "honest-run") ? "unworking" : proofOn(job.assumptions);
  if (state === "complete") return null;
  return (
    <p className="caution">
      <Message text={CAUTIONS[state]} />
    </p>
  );
}

function Primitives({ primitives }: { primitives: Schemas["Primitive"][] }): ReactNode {
  return (
    <section className="stack">
      <div>
        <h3>Primitives</h3>
        <p className="muted">
          The crate calls these. Owlery does not verify them, but their authors have verified some.
        </p>
      </div>
      <table className="table">
        <tbody>
          {primitives.map(({ operation, algorithm, origin, verified }) => (
            <tr key={operation}>
              <th scope="row">
                <Message text={operation} />
              </th>
              <td>{algorithm}</td>
              <td className="muted">
                <Message text={origin} />
              </td>
              <td className={verified ? "good" : "warn"}>{verified ? "verified" : "not verified"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Usage({ job, crate: { files, primitives } }: { job: Job; crate: Schemas["CrateFiles"] }): ReactNode {
  const needsToken = useSession((session) => session.access === "token");
  const manifest = parse(files.find(({ path }) => path === "Cargo.toml")?.text ?? "");
  const { name } = manifest.package as { name: string };
  return (
    <>
      <Caution job={job} />
      <section className="stack">
        <h3>From Cargo</h3>
        <Snippet
          label="the Cargo lines"
          text={`mkdir -p vendor\ntar -xzf crate.tar.gz -C vendor\ncargo add --path vendor/${name}`}
        />
      </section>
      <section className="stack">
        <h3>From CI</h3>
        <p className="muted">
          In the project's folder. The step fails unless the protocol is proved, with no hole but those in Owl.toml, and
          the crate is verified and runs.
        </p>
        <Snippet
          label="the CI line"
          text={`${needsToken ? "OWLERY_TOKEN=… " : ""}owlery run . --out build \\\n  --server ${location.origin}`}
        />
      </section>
      {/* The first release's jobs do not list them. */}
      {primitives?.length > 0 && <Primitives primitives={primitives} />}
      <section className="stack">
        <h3>Downloads</h3>
        <ul className="downloads">
          {job.artifacts.map(({ name, size, sha256 }) => (
            <li key={name} className="row">
              <a className="link" href={artifactUrl(job.id, name)} title={`SHA-256 ${sha256}`} download>
                {name}
              </a>
              <span className="keys">{bytes(size)}</span>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}

/** The files made for this protocol come before the runtime that every crate carries. */
function ordered(files: CrateFile[]): CrateFile[] {
  const carried = ({ path }: CrateFile): number => Number(/^(runtime|harness)\//.test(path));
  return files.toSorted((left, right) => carried(left) - carried(right));
}

export function CratePane({ run }: Shown): ReactNode {
  const crate = useArtifact(run, "crate-files.json");
  const job = run?.job;
  const [path, setPath] = useState<string>();
  const built = job?.artifacts.some(({ name }) => name === "crate.tar.gz") ?? false;
  if (!job || !built || !crate.value) {
    return (
      <Missing
        run={run}
        artifact={{ ...crate, exists: built }}
        icon={Package}
        what="the crate, and how to use it"
        stage="build"
      />
    );
  }
  const shown = crate.value.files.find((file) => file.path === path);
  return (
    <div className="crate">
      <nav aria-label="Crate files">
        <button type="button" aria-current={!shown} onClick={() => setPath(undefined)}>
          Use the crate
        </button>
        <h3 className="eyebrow">Files</h3>
        {ordered(crate.value.files).map((file) => (
          <button
            key={file.path}
            type="button"
            className="clip"
            title={file.path}
            aria-current={file === shown}
            onClick={() => setPath(file.path)}
          >
            {file.path}
          </button>
        ))}
      </nav>
      {shown ? (
        <CodeView key={shown.path} label={shown.path} path={shown.path} text={shown.text} />
      ) : (
        <div className="sections">
          <Usage job={job} crate={crate.value} />
        </div>
      )}
    </div>
  );
}
