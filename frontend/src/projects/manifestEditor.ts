// Edits of Owl.toml, which keep the user's comments and layout.
import { parseDocument, patch, type TomlFormat } from "@decimalturn/toml-patch";
import { parse } from "smol-toml";

type Settings = Record<string, unknown>;

const ONE_ITEM_A_LINE: Partial<TomlFormat> = { multilineArray: true, trailingComma: true, indentWidth: 4 };

function edited(manifest: string, changes: (settings: Settings) => Settings, format?: Partial<TomlFormat>): string {
  const settings = parse(manifest);
  return patch(manifest, { ...settings, ...changes(settings) }, manifest ? format : { ...format, trailingNewline: 1 });
}

export function withSetting(manifest: string, key: string, value: string): string {
  return edited(manifest, () => ({ [key]: value }));
}

/** Sets a key, or its `base` if it is a table. */
export function withChoice(manifest: string, key: string, value: string): string {
  return edited(manifest, ({ [key]: old }) => ({ [key]: typeof old === "object" ? { ...old, base: value } : value }));
}

export function withHole(manifest: string, name: string): string {
  function allow({ holes }: Settings): Settings {
    const named = Array.isArray(holes) ? holes : [];
    return named.includes(name) ? {} : { holes: [...named, name] };
  }
  return edited(manifest, allow, ONE_ITEM_A_LINE);
}

/** Where a top-level setting is written. Lines count from 1. */
function placeOf(manifest: string, key: string) {
  const blocks = parseDocument(manifest).cst;
  return blocks.find((block) => "equals" in block && block.key.value.join(".") === key);
}

export const lineOfSetting = (manifest: string, key: string): number | undefined =>
  placeOf(manifest, key)?.loc.start.line;

/** Cuts out the key and its value alone, where `patch` would take the comments around them too. */
export function withoutSetting(manifest: string, key: string): string {
  const place = placeOf(manifest, key);
  if (!place) return manifest;
  const lines = manifest.split(/(?<=\n)/);
  const { start, end } = place.loc;
  const mark = start.line === 1 && manifest.startsWith("\ufeff") ? "\ufeff" : "";
  const comment = lines[end.line - 1]?.slice(end.column + (end.line === 1 ? mark.length : 0)).trimStart() ?? "";
  lines.splice(start.line - 1, end.line - start.line + 1, mark + comment);
  return lines.join("");
}
