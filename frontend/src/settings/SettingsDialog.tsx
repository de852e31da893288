import type { ReactNode } from "react";
import { parse } from "smol-toml";
import { useFindings } from "../editor/findings";
import { MANIFEST } from "../projects/files";
import { choiceIn, type ManifestEditor, manifestEditor } from "../projects/manifest";
import { useFiles, writeFile } from "../projects/store";
import { Dialog } from "../ui/Dialog";
import { Pending } from "../ui/Empty";
import { messageOf } from "../ui/failures";
import { Message } from "../ui/Prose";
import { Snippet } from "../ui/Snippet";
import "./settings.css";

// The first choice of each is the default.
const SETTINGS = [
  {
    key: "suite",
    title: "Cipher suite",
    choices: [
      { value: "default", title: "Default", about: "ChaCha20-Poly1305, X25519, Ed25519 and HKDF-SHA256." },
      { value: "wireguard", title: "WireGuard", about: "BLAKE2s throughout, with WireGuard's sizes and nonces." },
      { value: "hpke", title: "HPKE", about: "RFC 9180's X25519, HKDF-SHA256 and ChaCha20-Poly1305." },
    ],
  },
  {
    key: "provider",
    title: "Provider",
    choices: [
      {
        value: "libcrux",
        title: "libcrux",
        about: "Verified code, except AES-GCM, HKDF over BLAKE2s, is_group_elem and pkenc.",
      },
      { value: "fast", title: "Fast", about: "Primitives from aws-lc-rs, in tuned C and assembly. Not verified code." },
    ],
  },
];

/** Owl.toml may also spell the default provider `verified`. */
function chosen(manifest: string, key: string): unknown {
  const value = choiceIn(manifest, key);
  return key === "provider" && value === "verified" ? "libcrux" : value;
}

interface Props {
  manifest: string;
  editor: ManifestEditor;
}

function Form({ manifest, editor }: Props): ReactNode {
  return SETTINGS.map(({ key, title, choices }) => (
    <fieldset key={key} className="choices">
      <legend className="eyebrow">{title}</legend>
      {choices.map(({ value, title, about }) => (
        <label key={value}>
          <input
            type="radio"
            name={key}
            checked={value === (chosen(manifest, key) ?? choices[0]?.value)}
            onChange={() => writeFile(MANIFEST, editor.withChoice(manifest, key, value))}
          />
          <strong>{title}</strong>
          <span className="muted">{about}</span>
        </label>
      ))}
    </fieldset>
  ));
}

/** Saves just what is typed. Whether Cargo can take it is for `owl` to say. */
function CrateName({ manifest, editor }: Props): ReactNode {
  const fault = useFindings(({ diagnostics }) =>
    diagnostics.find(({ file, line }) => file === MANIFEST && line === editor.lineOfSetting(manifest, "name")),
  );
  function save(name: string): void {
    writeFile(MANIFEST, name ? editor.withSetting(manifest, "name", name) : editor.withoutSetting(manifest, "name"));
  }
  return (
    <div className="stack">
      <label className="stack">
        <span className="eyebrow">Crate name</span>
        <input
          className="field"
          placeholder="Named for the project"
          spellCheck={false}
          autoCapitalize="off"
          aria-invalid={Boolean(fault)}
          defaultValue={String(parse(manifest).name ?? "")}
          onChange={({ target }) => save(target.value.trim())}
        />
      </label>
      <p className="bad" role="alert">
        {fault && <Message text={fault.message} />}
      </p>
    </div>
  );
}

export function SettingsDialog(): ReactNode {
  const manifest = useFiles()[MANIFEST] ?? "";
  const editor = manifestEditor.useLoaded();
  let form: ReactNode;
  try {
    parse(manifest);
    form = editor.value ? (
      <>
        <Form manifest={manifest} editor={editor.value} />
        <CrateName manifest={manifest} editor={editor.value} />
      </>
    ) : (
      <Pending loaded={editor} />
    );
  } catch (error) {
    form = <p className="bad">{messageOf(error)}</p>;
  }
  return (
    <Dialog title="Suite and provider" width={640}>
      {form}
      <h3 className="eyebrow">Written to Owl.toml</h3>
      <Snippet label="Owl.toml" text={manifest.trimEnd() || "# Nothing yet: the defaults apply."} />
    </Dialog>
  );
}
