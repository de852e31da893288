// A sequence diagram as an SVG file that needs nothing from the page.
import { Download } from "lucide-react";
import type { ReactNode, SVGProps } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { slug } from "../ui/format";
import { saveFile } from "../ui/saveFile";
import { LINE_HEIGHT, type PlacedRow, pictureOf } from "./layout";
import type { Sequence, Tone } from "./sequence";

// Colours are plain attributes, which any program can draw.
const INK: Record<Tone, string> = { plain: "#24211c", muted: "#635d52", good: "#166c3d", bad: "#b4271f" };
const LINE = "#bfb7a6";
const PAPER = "#fffefb";
const BOX = "#f8f5ed";

interface LinesProps extends SVGProps<SVGTextElement> {
  lines: string[];
  y: number;
  tone?: Tone;
}

function Lines({ lines, y, tone = "plain", ...rest }: LinesProps): ReactNode {
  return lines.map((line, index) => (
    <text key={index} y={y + index * LINE_HEIGHT} fill={INK[tone]} {...rest}>
      {line}
    </text>
  ));
}

function DrawnRow({ row: { dashed, tone = "plain" }, label, note, from, to, top, room }: PlacedRow): ReactNode {
  const back = to > from ? -9 : 9;
  const middle = (from + to) / 2;
  const y = 11 + label.length * LINE_HEIGHT;
  return (
    <g transform={`translate(0 ${top})`}>
      {from === to ? (
        <rect x={middle - room / 2} y={2} width={room} height={y - 2} rx={6} fill={BOX} stroke={LINE} />
      ) : (
        <g fill={INK[tone]} stroke={INK[tone]}>
          <line x1={from} x2={to + back} y1={y} y2={y} strokeWidth={1.5} strokeDasharray={dashed ? 4 : undefined} />
          <path d={`M${to} ${y}l${back} -4.5v9z`} stroke="none" />
        </g>
      )}
      <Lines lines={label} tone={tone} x={middle} y={18} />
      <Lines lines={note} tone="muted" x={middle} y={y + LINE_HEIGHT} fontSize={11} />
    </g>
  );
}

function Drawing({ sequence }: { sequence: Sequence }): ReactNode {
  const { head, lanes, rows, foot, width } = pictureOf(sequence);
  const height = foot + 30;
  return (
    <svg
      viewBox={`0 0 ${width} ${height}`}
      width={width}
      height={height}
      fontFamily="'Inter Variable', Inter, sans-serif"
      fontSize={12}
      textAnchor="middle"
    >
      <title>{sequence.title}</title>
      <rect width={width} height={height} fill={PAPER} />
      {lanes.map(({ lane: { name, tone, ending }, x }) => (
        <g key={name} transform={`translate(${x})`}>
          <line y1={38} y2={foot} stroke={LINE} />
          <rect x={-head / 2} y={8} width={head} height={30} rx={6} fill={BOX} stroke={LINE} />
          <Lines lines={[name]} tone={tone} y={27} fontWeight={600} />
          {ending && <Lines lines={[ending.words]} tone={ending.tone} y={foot + 18} fontWeight={600} />}
        </g>
      ))}
      {rows.map((placed) => (
        <DrawnRow key={placed.top} {...placed} />
      ))}
    </svg>
  );
}

function svgOf(sequence: Sequence): string {
  const holder = document.createElement("div");
  const root = createRoot(holder);
  flushSync(() => root.render(<Drawing sequence={sequence} />));
  const text = new XMLSerializer().serializeToString(holder.firstChild as SVGSVGElement);
  root.unmount();
  return text;
}

export function ExportSvg({ sequence, name }: { sequence: Sequence; name: string }): ReactNode {
  const save = (): void => saveFile(`${slug(name)}.svg`, svgOf(sequence), "image/svg+xml");
  return (
    <button type="button" className="button" onClick={save}>
      <Download /> Export SVG
    </button>
  );
}
