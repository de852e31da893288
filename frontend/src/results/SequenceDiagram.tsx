import type { ReactNode, SVGProps } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import type { Arrow, Lane, Sequence, Tone } from "./sequence";

const ROW = 52;
const TOP = 52;
const MARGIN = 12;
/** The width of an average letter in the page's font, and in a wide one that another program may choose. */
const LETTER = { page: 6.6, anywhere: 8 };

// Colours are plain attributes, which any program can draw. In the page, results.css lays the theme over them.
const INK: Record<Tone, string> = { plain: "#24211c", muted: "#635d52", good: "#166c3d", bad: "#b4271f" };
const LINE = "#bfb7a6";
const PAPER = "#fffefb";
const BOX = "#f8f5ed";

interface Layout {
  /** The width of a lane's head, and the distance between two lanes. */
  head: number;
  gap: number;
  width: number;
  /** Where the lanes end. */
  foot: number;
  x: (lane: string) => number;
}

/** How many gaps an arrow crosses. One that returns to its own lane takes half of one. */
function span({ from, to }: Arrow, lanes: Lane[]): number {
  const position = (lane: string): number => lanes.findIndex(({ name }) => name === lane);
  return position(to) - position(from) || 0.5;
}

/** In the page, a label gives way to the pane. A file has no tooltips, so there the lanes give way to the labels. */
function layOut({ lanes, arrows }: Sequence, whole: boolean): Layout {
  const room = (text: string): number => (whole ? Math.ceil(text.length * LETTER.anywhere) + 2 * MARGIN : 0);
  const head = Math.max(128, ...lanes.map(({ name }) => room(name)));
  const labels = arrows.map((arrow) => room(arrow.label) / Math.abs(span(arrow, lanes)));
  const gap = Math.max(lanes.length > 2 ? 200 : 320, head + MARGIN, ...labels);
  const x = (lane: string): number => MARGIN + head / 2 + gap * lanes.findIndex(({ name }) => name === lane);
  const ends = [
    ...lanes.map(({ name }) => x(name)),
    ...arrows.map((arrow) => x(arrow.from) + gap * span(arrow, lanes)),
  ];
  return { head, gap, x, width: Math.max(0, ...ends) + head / 2 + MARGIN, foot: TOP + ROW * arrows.length + 8 };
}

interface LabelProps extends SVGProps<SVGTextElement> {
  text: string;
  room?: number;
  tone?: Tone;
}

/** Text that is cut to fit its room, and then has its whole self as a tooltip. */
function Label({ text, room = Number.POSITIVE_INFINITY, tone = "plain", ...rest }: LabelProps): ReactNode {
  const letters = [...text];
  const fitting = Math.floor(room / LETTER.page);
  const isCut = letters.length > fitting;
  return (
    <g>
      {isCut && <title>{text}</title>}
      <text className={`ink ${tone}`} fill={INK[tone]} {...rest}>
        {isCut ? `${letters.slice(0, fitting - 1).join("")}…` : text}
      </text>
    </g>
  );
}

function Lifeline({ lane: { name, ending }, layout }: { lane: Lane; layout: Layout }): ReactNode {
  const { head, foot, x } = layout;
  return (
    <g transform={`translate(${x(name)})`}>
      <line className="rule" y1={38} y2={foot} stroke={LINE} />
      <rect className="rule head" x={-head / 2} y={8} width={head} height={30} rx={6} fill={BOX} stroke={LINE} />
      <Label text={name} room={head - MARGIN} y={27} fontWeight={600} />
      {ending && <Label text={ending.words} tone={ending.tone} y={foot + 18} fontWeight={600} />}
    </g>
  );
}

function Shaft({ arrow, from, to }: { arrow: Arrow; from: number; to: number }): ReactNode {
  const { label, note, dashed, tone = "plain" } = arrow;
  const back = to > from ? -9 : 9;
  const middle = (from + to) / 2;
  return (
    <>
      <Label text={label} room={Math.abs(to - from)} tone={tone} x={middle} y={18} />
      <g className={`ink ${tone}`} fill={INK[tone]} stroke={INK[tone]}>
        <line x1={from} x2={to + back} y1={26} y2={26} strokeWidth={1.5} strokeDasharray={dashed ? 4 : undefined} />
        <path d={`M${to} 26l${back} -4.5v9z`} stroke="none" />
      </g>
      <Label text={note} tone="muted" x={middle} y={41} fontSize={11} />
    </>
  );
}

interface Props {
  sequence: Sequence;
  /** Without it the diagram is a picture: nothing in it is pressed, and nothing is cut. */
  selection?: { row: number; select: (row: number) => void };
}

function pressable({ from, to }: Arrow, row: number, selection: Props["selection"]): SVGProps<SVGGElement> {
  if (!selection) return {};
  return {
    role: "button",
    tabIndex: 0,
    "aria-description": `From ${from} to ${to}`,
    "aria-pressed": row === selection.row,
    onClick: () => selection.select(row),
    onKeyDown: (event) => ["Enter", " "].includes(event.key) && selection.select(row),
  };
}

export function SequenceDiagram({ sequence, selection }: Props): ReactNode {
  const { title, lanes, arrows } = sequence;
  const layout = layOut(sequence, !selection);
  const { gap, width, foot, x } = layout;
  const height = foot + 30;
  return (
    <svg
      className="diagram"
      aria-label={title}
      viewBox={`0 0 ${width} ${height}`}
      width={width}
      height={height}
      fontFamily="'Inter Variable', Inter, sans-serif"
      fontSize={12}
      textAnchor="middle"
    >
      {!selection && <title>{title}</title>}
      <rect className="paper" width={width} height={height} fill={PAPER} />
      {lanes.map((lane) => (
        <Lifeline key={lane.name} lane={lane} layout={layout} />
      ))}
      {arrows.map((arrow, row) => (
        <g key={row} transform={`translate(0 ${TOP + ROW * row})`} {...pressable(arrow, row, selection)}>
          <rect width={width} height={ROW - 4} rx={6} fill="none" />
          <Shaft arrow={arrow} from={x(arrow.from)} to={x(arrow.from) + gap * span(arrow, lanes)} />
        </g>
      ))}
    </svg>
  );
}

/** The diagram as an SVG file that needs nothing from the page. */
export function svgOf(sequence: Sequence): string {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(<SequenceDiagram sequence={sequence} />));
  const text = new XMLSerializer().serializeToString(holder.firstChild as SVGSVGElement);
  root.unmount();
  return text;
}
