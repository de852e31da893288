import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { Contained } from "./Contained";

interface ListProps<Name extends string> {
  label: string;
  names: readonly Name[];
  selected: Name;
  onSelect: (name: Name) => void;
  badge?: (name: Name) => ReactNode;
  controls?: string;
}

/** Scrolls the list to one tab, and again whenever the list or a tab changes size. Gives the function that stops. */
function keepInView(list: HTMLElement, position: number): () => void {
  const observer = new ResizeObserver(() => {
    const [room, tab] = [list.getBoundingClientRect(), list.children[position]?.getBoundingClientRect()];
    if (tab) list.scrollLeft += Math.min(tab.left - room.left, Math.max(0, Math.ceil(tab.right - room.right)));
  });
  for (const element of [list, ...list.children]) observer.observe(element);
  return () => observer.disconnect();
}

export function TabList<Name extends string>(props: ListProps<Name>): ReactNode {
  const { label, names, selected, onSelect, badge, controls } = props;
  const list = useRef<HTMLDivElement>(null);
  const position = names.indexOf(selected);
  useLayoutEffect(() => (list.current ? keepInView(list.current, position) : undefined), [position]);
  function move(event: KeyboardEvent): void {
    const target = { ArrowLeft: position - 1, ArrowRight: position + 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const index = (target + names.length) % names.length;
    onSelect(names[index] ?? selected);
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  }
  return (
    <div ref={list} className="tab-list" role="tablist" aria-label={label} onKeyDown={move}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          className="tab"
          aria-selected={name === selected}
          aria-controls={controls}
          tabIndex={name === selected ? 0 : -1}
          onClick={() => onSelect(name)}
        >
          {name}
          {badge?.(name)}
        </button>
      ))}
    </div>
  );
}

export function Tabs<Name extends string>({ children, ...list }: ListProps<Name> & { children: ReactNode }): ReactNode {
  const id = useId();
  return (
    <>
      <TabList {...list} controls={id} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the panel scrolls, so the keyboard must reach it */}
      <div key={list.selected} id={id} className="tab-panel" role="tabpanel" aria-label={list.selected} tabIndex={0}>
        <Contained>{children}</Contained>
      </div>
    </>
  );
}
