import { parse, stringify } from "smol-toml";

/** Where the lines of the top level, or of a `[table]`, begin and end. */
function section(manifest: string, table?: string): [number, number] {
  const header = table ? new RegExp(`^[ \\t]*\\[${table}\\].*$`, "m").exec(manifest) : null;
  const start = header ? header.index + header[0].length : 0;
  const length = manifest.slice(start).search(/^[ \t]*\[/m);
  return [start, length < 0 ? manifest.length : start + length];
}

/** The text to put in place of `old`, and the text to add if that is not found. */
interface Edit {
  old: RegExp;
  replacement: string;
  added: string;
}

/** Gives a key a value: by `edit` if that has just this effect, and else by writing the whole file afresh. */
function withValue(manifest: string, key: string, value: unknown, edit: Edit, table?: string): string {
  const settings = parse(manifest);
  // A key whose value is undefined is not written.
  Object.assign(table ? (settings[table] ?? {}) : settings, { [key]: value });
  const wanted = stringify(settings);
  const [start, end] = section(manifest, table);
  const [before, lines, after] = [manifest.slice(0, start), manifest.slice(start, end), manifest.slice(end)];
  const edited = edit.old.test(lines)
    ? before + lines.replace(edit.old, () => edit.replacement) + after
    : `${`${(before + lines).trimEnd()}\n`.trimStart()}${edit.added}\n${after && `\n${after}`}`;
  try {
    return stringify(parse(edited)) === wanted ? edited : wanted;
  } catch {
    // The key was written in some other way, and the new line collides with it.
    return wanted;
  }
}

/** The pattern of a key that starts a line, with a string as its value. */
const setting = (key: string): string => String.raw`^[ \t]*${key}[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*')`;

/** Sets one key of Owl.toml, keeping comments and layout wherever a change of one line will do. */
export function withSetting(manifest: string, key: string, value: string, table?: string): string {
  const line = stringify({ [key]: value }).trim();
  const old = new RegExp(setting(key), "m");
  return withValue(manifest, key, value, { old, replacement: line, added: line }, table);
}

export function withoutSetting(manifest: string, key: string): string {
  const old = new RegExp(String.raw`${setting(key)}[ \t]*(\r?\n)?`, "m");
  return withValue(manifest, key, undefined, { old, replacement: "", added: "" });
}

/** The line of a top-level setting, from 1. */
export function lineOfSetting(manifest: string, key: string): number | undefined {
  const found = new RegExp(setting(key), "m").exec(manifest.slice(...section(manifest)));
  return found ? manifest.slice(0, found.index).split("\n").length : undefined;
}

/** The names of the holes that the manifest allows. */
export function holesNamed(manifest: string): unknown[] {
  const { holes } = parse(manifest);
  return Array.isArray(holes) ? holes : [];
}

export function withHole(manifest: string, name: string): string {
  const named = holesNamed(manifest);
  if (named.includes(name)) return manifest;
  const replacement = `holes = [\n    ${JSON.stringify(name)},`;
  const edit = { old: /^[ \t]*holes[ \t]*=[ \t]*\[/m, replacement, added: `${replacement}\n]` };
  return withValue(manifest, "holes", [name, ...named], edit);
}

export interface Choice {
  value: unknown;
  choose: (value: string) => string;
}

/** A setting's value, and the manifest with another. A suite may be a table that adjusts a `base` suite. */
export function choiceIn(manifest: string, key: string): Choice {
  const value = parse(manifest)[key];
  if (typeof value !== "object") return { value, choose: (chosen) => withSetting(manifest, key, chosen) };
  return {
    value: "base" in value ? value.base : undefined,
    choose: (chosen) => withSetting(manifest, "base", chosen, key),
  };
}
