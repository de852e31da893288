import { parse, stringify } from "smol-toml";

/** Where the lines of the top level, or of a `[table]`, begin and end. */
function section(manifest: string, table?: string): [number, number] {
  const header = table ? new RegExp(`^[ \\t]*\\[${table}\\].*$`, "m").exec(manifest) : null;
  const start = header ? header.index + header[0].length : 0;
  const length = manifest.slice(start).search(/^[ \t]*\[/m);
  return [start, length < 0 ? manifest.length : start + length];
}

/** Sets one key of Owl.toml, keeping comments and layout wherever a change of one line will do. */
export function withSetting(manifest: string, key: string, value: string, table?: string): string {
  const settings = parse(manifest);
  Object.assign(table ? (settings[table] ?? {}) : settings, { [key]: value });
  const wanted = stringify(settings);
  const line = stringify({ [key]: value }).trim();
  const [start, end] = section(manifest, table);
  const [before, lines, after] = [manifest.slice(0, start), manifest.slice(start, end), manifest.slice(end)];
  const old = new RegExp(`^[ \\t]*${key}[ \\t]*=[ \\t]*("[^"\\n]*"|'[^'\\n]*')`, "m");
  const edited = old.test(lines)
    ? before + lines.replace(old, () => line) + after
    : `${`${(before + lines).trimEnd()}\n`.trimStart()}${line}\n${after && `\n${after}`}`;
  try {
    return stringify(parse(edited)) === wanted ? edited : wanted;
  } catch {
    // The key was written in some other way, and the new line collides with it.
    return wanted;
  }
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
