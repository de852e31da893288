import type { ReactNode, Ref } from "react";
import { bytes } from "../ui/format";
import type { Trace, TraceMessage } from "./artifacts";

const ROW = 52;
const TOP = 52;
const NETWORK = "(network)";

// The fallbacks colour an exported file, which has no page around it.
const INK = "var(--text, #24211c)";
const MUTED = "var(--muted, #635d52)";
const LINE = "var(--border-strong, #bfb7a6)";
const PAPER = "var(--surface, #fffefb)";
const BOX = "var(--sunken, #f8f5ed)";
const CHOSEN = "var(--accent-wash, none)";
const GOOD = "var(--good, #166c3d)";
const BAD = "var(--bad, #b4271f)";

const clipped = (text: string, room: number): string => (text.length > room ? `${text.slice(0, room - 1)}…` : text);

function label({ format, fields }: TraceMessage): string {
  return format ? `${format}(${fields.map(({ name }) => name).join(", ")})` : "bytes";
}

interface Props {
  trace: Trace;
  selected?: TraceMessage;
  onSelect: (message: TraceMessage) => void;
  ref: Ref<SVGSVGElement>;
}

export function SequenceDiagram({ trace, selected, onSelect, ref }: Props): ReactNode {
  const ends = trace.messages.flatMap(({ from, to }) => [from, to ?? NETWORK]);
  const lanes = [...new Set([...ends, ...trace.parties.map(({ name }) => name)])];
  const gap = lanes.length > 2 ? 200 : 320;
  const laneX = (name: string): number => 76 + gap * lanes.indexOf(name);
  const width = 152 + gap * Math.max(lanes.length - 1, 0.5);
  const bottom = TOP + ROW * trace.messages.length + 8;
  return (
    <svg
      ref={ref}
      xmlns="http://www.w3.org/2000/svg"
      className="diagram"
      viewBox={`0 0 ${width} ${bottom + 30}`}
      width={width}
      fontFamily="'Inter Variable', system-ui, sans-serif"
      fontSize={12}
      textAnchor="middle"
    >
      <title>Sequence diagram of the honest run</title>
      <rect width="100%" height="100%" style={{ fill: PAPER }} />
      {selected && (
        <rect
          y={TOP + ROW * trace.messages.indexOf(selected)}
          width={width}
          height={ROW - 4}
          rx={6}
          style={{ fill: CHOSEN }}
        />
      )}
      {lanes.map((name) => {
        const outcome = trace.parties.find((party) => party.name === name)?.outcome;
        return (
          <g key={name} transform={`translate(${laneX(name)})`}>
            <line y1={38} y2={bottom} style={{ stroke: LINE }} />
            <rect x={-64} y={8} width={128} height={30} rx={6} style={{ fill: BOX, stroke: LINE }} />
            <text y={27} fontWeight={600} style={{ fill: INK }}>
              {clipped(name, 17)}
            </text>
            <text y={bottom + 18} fontWeight={600} style={{ fill: outcome === "completed" ? GOOD : BAD }}>
              {outcome}
            </text>
          </g>
        );
      })}
      {trace.messages.map((message, row) => {
        const from = laneX(message.from);
        const toItself = message.from === message.to;
        const to = toItself ? from + gap / 2 : laneX(message.to ?? NETWORK);
        const back = to > from ? -9 : 9;
        const middle = (from + to) / 2;
        const note = toItself ? ", to itself" : message.received ? "" : ", never read";
        return (
          // biome-ignore lint/a11y/useSemanticElements: SVG has no button element
          <g
            key={message.index}
            role="button"
            tabIndex={0}
            aria-description={`From ${message.from} to ${message.to ?? NETWORK}`}
            aria-pressed={message === selected}
            transform={`translate(0 ${TOP + ROW * row})`}
            onClick={() => onSelect(message)}
            onKeyDown={(event) => ["Enter", " "].includes(event.key) && onSelect(message)}
          >
            <rect width={width} height={ROW - 4} rx={6} fill="transparent" />
            <text x={middle} y={18} style={{ fill: INK }}>
              {clipped(`${row + 1}. ${label(message)}`, Math.floor(Math.abs(to - from) / 6.6))}
            </text>
            <line
              x1={from}
              x2={to + back}
              y1={26}
              y2={26}
              strokeWidth={1.5}
              strokeDasharray={message.received ? undefined : 4}
              style={{ stroke: INK }}
            />
            <path d={`M${to} 26l${back} -4.5v9z`} style={{ fill: INK }} />
            <text x={middle} y={41} fontSize={11} style={{ fill: MUTED }}>
              {bytes(message.length) + note}
            </text>
          </g>
        );
      })}
    </svg>
  );
}
