// Where the parts of a sequence diagram stand, in the page and in a file.
import type { Lane, Row, Sequence } from "./sequence";

/** Where a row starts and ends, counted in lanes from the first. An arrow to its own lane goes part of the way to the next. */
export function reachOf({ from, to }: Row, lanes: Lane[]): { start: number; end: number } {
  const position = (lane: string): number => lanes.findIndex(({ name }) => name === lane);
  const start = position(from);
  if (to === undefined) return { start, end: start };
  return { start, end: to === from ? start + 0.4 : position(to) };
}

/** The pieces of a term between which a line may break. */
export const piecesOf = (text: string): string[] => text.split(/(?<=[ (])(?![ )])/);

/** Lines of at most `most` characters, which together are the whole text. */
export function wrapped(text: string, most: number): string[] {
  const pieces = piecesOf(text).flatMap((piece) => piece.match(new RegExp(`.{1,${most}}`, "gsu")) ?? []);
  const lines = [""];
  for (const piece of pieces) {
    if ([...`${lines.at(-1)}${piece}`].length > most) lines.push(piece);
    else lines[lines.length - 1] += piece;
  }
  return lines;
}

export const MARGIN = 12;
export const LINE_HEIGHT = 15;
/** The width of an average letter, in a wide font that another program may choose. */
export const LETTER = 8;
const LONGEST_LINE = 90;
const TOP = 52;

export interface PlacedRow {
  row: Row;
  label: string[];
  note: string[];
  from: number;
  to: number;
  top: number;
  /** What its widest line needs. */
  room: number;
}

export interface Picture {
  /** The width of a lane's head. */
  head: number;
  lanes: { lane: Lane; x: number }[];
  rows: PlacedRow[];
  /** Where the lanes end. */
  foot: number;
  width: number;
}

const roomFor = (lines: string[]): number => Math.max(0, ...lines.map((line) => line.length)) * LETTER + 2 * MARGIN;

/** A file cannot cut a label and show the rest on request, so there the lanes give way to the labels. */
export function pictureOf({ lanes, rows }: Sequence): Picture {
  const head = Math.max(128, roomFor(lanes.map(({ name }) => name)));
  const measured = rows.map((row) => {
    const [label, note] = [wrapped(row.label, LONGEST_LINE), row.note ? wrapped(row.note, LONGEST_LINE) : []];
    return { row, label, note, room: roomFor([...label, ...note]), ...reachOf(row, lanes) };
  });
  const gaps = measured.map(({ room, start, end }) => room / (Math.abs(end - start) || 2));
  const gap = Math.ceil(Math.max(lanes.length > 2 ? 200 : 320, head + MARGIN, ...gaps));
  // A box on an outer lane may be wider than that lane's head.
  const edges = [
    ...lanes.flatMap((_, lane) => [lane * gap - head / 2, lane * gap + head / 2]),
    ...measured.flatMap(({ room, start, end }) =>
      start === end ? [-1, 1].map((side) => start * gap + (side * room) / 2) : end * gap,
    ),
  ];
  const x = (position: number): number => MARGIN - Math.min(0, ...edges) + position * gap;
  let foot = TOP;
  const placed = measured.map(({ start, end, ...rest }) => {
    const top = foot;
    foot += 22 + LINE_HEIGHT * (rest.label.length + rest.note.length);
    return { ...rest, from: x(start), to: x(end), top };
  });
  return {
    head,
    lanes: lanes.map((lane, position) => ({ lane, x: x(position) })),
    rows: placed,
    foot: foot + 8,
    width: x(0) + Math.max(0, ...edges) + MARGIN,
  };
}
