import { SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, call, type Schemas } from "../api/client";
import { useView } from "../app/view";
import { MANIFEST } from "../projects/files";
import { holesNamed } from "../projects/manifest";
import { openExample } from "../projects/navigation";
import { closeDialog, Dialog } from "../ui/Dialog";
import { Empty, Pending } from "../ui/Empty";
import { Message } from "../ui/Prose";
import { useLoaded } from "../ui/useLoaded";
import "./gallery.css";

type Example = Schemas["Example"];

function matches({ id, readme, files }: Example, query: string): boolean {
  const text = [id, readme, ...Object.values(files)].join("\n").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

const restsOnHoles = ({ files }: Example): boolean => holesNamed(files[MANIFEST] ?? "").length > 0;

function open(example: Example): void {
  closeDialog();
  openExample(example);
  if (example.flawed) useView.setState({ result: "Attack", attack: 0 });
  else if (useView.getState().result === "Attack") useView.setState({ result: "Security" });
}

function Shelf({ title, examples }: { title: string; examples: Example[] }): ReactNode {
  if (examples.length === 0) return null;
  return (
    <section className="stack">
      <h3 className="eyebrow">{title}</h3>
      <ul className="gallery">
        {examples.map((example) => (
          <li key={example.id}>
            <button type="button" onClick={() => open(example)}>
              <strong>{example.title}</strong>
              <span className="muted">
                <Message text={example.summary} />
              </span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function GalleryDialog(): ReactNode {
  const examples = useLoaded("examples", () => call(api.GET("/api/v1/examples")));
  const [query, setQuery] = useState("");
  const found = examples.value?.filter((example) => matches(example, query)) ?? [];
  const sound = found.filter(({ flawed }) => !flawed);
  return (
    <Dialog title="Examples" width={860}>
      <input
        className="field"
        type="search"
        aria-label="Search the examples"
        placeholder="Search by name, idea or primitive, such as kdf"
        data-autofocus
        value={query}
        onChange={(event) => setQuery(event.target.value)}
      />
      {!examples.value && <Pending loaded={examples} />}
      {examples.value && found.length === 0 && <Empty icon={SearchX} title="No example matches" />}
      <Shelf title="Secure protocols" examples={sound.filter((example) => !restsOnHoles(example))} />
      <Shelf title="Secure, assuming a hole" examples={sound.filter(restsOnHoles)} />
      <Shelf title="Flawed: see the attack" examples={found.filter(({ flawed }) => flawed)} />
    </Dialog>
  );
}
