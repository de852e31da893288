// `owl` and the API count a column in characters. Monaco, text areas and LSP count UTF-16 units, of which an emoji has
// two. All columns here count from 1.

/** A byte-order mark comes before the first line. */
export const lineOf = (text: string, line: number): string =>
  text.replace(/^\ufeff/, "").split(/\r\n?|\n/, line)[line - 1] ?? "";

export const inUnits = (line: string, column: number): number => [...line].slice(0, column - 1).join("").length + 1;

export const inCharacters = (line: string, column: number): number => [...line.slice(0, column - 1)].length + 1;
