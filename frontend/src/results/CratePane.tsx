import { Package } from "lucide-react";
import { type ReactNode, useState } from "react";
import { parse } from "smol-toml";
import { artifactUrl, type Job, type Schemas } from "../api/client";
import { useSession } from "../app/session";
import { CodeView } from "../editor/CodeView";
import { useRun } from "../run/store";
import { bytes } from "../ui/format";
import { Snippet } from "../ui/Snippet";
import { useArtifact } from "./artifacts";
import { Missing } from "./Missing";

type CrateFile = Schemas["CrateFiles"]["files"][number];

function Usage({ job, files }: { job: Job; files: CrateFile[] }): ReactNode {
  const needsToken = useSession((session) => session.access === "token");
  const manifest = parse(files.find(({ path }) => path === "Cargo.toml")?.text ?? "");
  const { name } = manifest.package as { name: string };
  return (
    <>
      <section className="stack">
        <h3>From Cargo</h3>
        <Snippet
          label="the Cargo lines"
          text={`mkdir -p vendor\ntar -xzmf crate.tar.gz -C vendor\ncargo add --path vendor/${name}`}
        />
      </section>
      <section className="stack">
        <h3>From CI</h3>
        <p className="muted">
          In the project's folder. The step fails unless the protocol is proved and the crate verified.
        </p>
        <Snippet
          label="the CI line"
          text={`${needsToken ? "OWLERY_TOKEN=… " : ""}owlery run . --out build \\\n  --server ${location.origin}`}
        />
      </section>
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

export function CratePane(): ReactNode {
  const crate = useArtifact("crate-files.json");
  const job = useRun((state) => state.run?.job);
  const [path, setPath] = useState<string>();
  const built = job?.artifacts.some(({ name }) => name === "crate.tar.gz") ?? false;
  if (!job || !built || !crate.value) {
    return (
      <Missing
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
          <Usage job={job} files={crate.value.files} />
        </div>
      )}
    </div>
  );
}
