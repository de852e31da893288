export const SECRECY_LEGEND = { tokenTypes: ["secret", "public"], tokenModifiers: [] };

/** Keeps only the tokens marked secret or public, with that as their type. The grammar colours everything else. */
export function secrecyTokens(data: number[], modifiers: string[]): Uint32Array {
  const masks = SECRECY_LEGEND.tokenTypes.map((name) => (modifiers.includes(name) ? 1 << modifiers.indexOf(name) : 0));
  const kept: number[] = [];
  let [line, column, keptLine, keptColumn] = [0, 0, 0, 0];
  for (let at = 0; at < data.length; at += 5) {
    const [lines = 0, columns = 0, length = 0, , bits = 0] = data.slice(at, at + 5);
    line += lines;
    column = lines === 0 ? column + columns : columns;
    const type = masks.findIndex((mask) => bits & mask);
    if (type < 0) continue;
    kept.push(line - keptLine, line === keptLine ? column - keptColumn : column, length, type, 0);
    [keptLine, keptColumn] = [line, column];
  }
  return Uint32Array.from(kept);
}
