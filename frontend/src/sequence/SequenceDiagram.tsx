// A sequence diagram in the page. It is a list of buttons and no picture, so that labels wrap and screen readers follow it.
import { type CSSProperties, type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { piecesOf, reachOf } from "./layout";
import type { Lane, Row, Sequence } from "./sequence";
import "./sequence.css";

/** A term that breaks after a bracket or a space, before it breaks inside a word. */
export const Term = ({ text }: { text: string }): ReactNode =>
  piecesOf(text).flatMap((piece, index) => (index ? [<wbr key={index} />, piece] : piece));

interface RowProps {
  row: Row;
  lanes: Lane[];
  isSelected: boolean;
  onClick: () => void;
}

function RowButton({ row, lanes, isSelected, onClick }: RowProps): ReactNode {
  const { from, to, label, note, dashed, tone = "plain" } = row;
  const { start, end } = reachOf(row, lanes);
  return (
    <button
      type="button"
      style={{ "--left": Math.min(start, end), "--span": Math.abs(end - start) } as CSSProperties}
      data-tone={tone}
      data-points={to === undefined ? undefined : end > start ? "right" : "left"}
      tabIndex={isSelected ? 0 : -1}
      aria-current={isSelected && "step"}
      aria-description={to === undefined ? `At ${from}` : `From ${from} to ${to}`}
      onClick={onClick}
    >
      <span className="band">
        <span className="label">
          <Term text={label} />
        </span>
      </span>
      {to !== undefined && <span className={dashed ? "shaft dashed" : "shaft"} />}
      {note && (
        <span className="band">
          <span className="note">
            <Term text={note} />
          </span>
        </span>
      )}
    </button>
  );
}

interface Props {
  sequence: Sequence;
  /** A row's position. */
  selected: number;
  onSelect: (row: number) => void;
}

export function SequenceDiagram({ sequence: { title, lanes, rows }, selected, onSelect }: Props): ReactNode {
  const list = useRef<HTMLOListElement>(null);
  const shown = useRef(selected);
  useEffect(() => {
    if (shown.current !== selected) list.current?.children[selected]?.scrollIntoView({ block: "nearest" });
    shown.current = selected;
  }, [selected]);
  function move(event: KeyboardEvent): void {
    const target = { ArrowUp: selected - 1, ArrowDown: selected + 1, Home: 0, End: rows.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    if (!rows[target]) return;
    onSelect(target);
    event.currentTarget.querySelectorAll("button")[target]?.focus({ preventScroll: true });
  }
  return (
    <figure className="sequence" aria-label={title} style={{ "--lanes": lanes.length } as CSSProperties}>
      <ul className="lanes heads" aria-label="Lanes">
        {lanes.map(({ name, tone }) => (
          <li key={name}>
            <span data-tone={tone}>{name}</span>
          </li>
        ))}
      </ul>
      <div className="rows">
        <div className="lanes lifelines" aria-hidden>
          {lanes.map(({ name, tone }) => (
            <span key={name} data-tone={tone} />
          ))}
        </div>
        <ol ref={list} aria-label="Steps" onKeyDown={move}>
          {rows.map((row, position) => (
            <li key={position}>
              <RowButton
                row={row}
                lanes={lanes}
                isSelected={position === selected}
                onClick={() => onSelect(position)}
              />
            </li>
          ))}
        </ol>
      </div>
      {lanes.some(({ ending }) => ending) && (
        <div className="lanes endings" aria-hidden>
          {lanes.map(({ name, ending }) => (
            <span key={name} className={ending?.tone}>
              {ending?.words}
            </span>
          ))}
        </div>
      )}
    </figure>
  );
}
