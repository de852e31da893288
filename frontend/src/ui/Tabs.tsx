import { type KeyboardEvent, type ReactNode, useId } from "react";
import { Contained } from "./Contained";

interface ListProps<Name extends string> {
  label: string;
  names: readonly Name[];
  selected: Name;
  onSelect: (name: Name) => void;
  badge?: (name: Name) => ReactNode;
  controls?: string;
}

export function TabList<Name extends string>(props: ListProps<Name>): ReactNode {
  const { label, names, selected, onSelect, badge, controls } = props;
  function move(event: KeyboardEvent): void {
    const at = names.indexOf(selected);
    const target = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    const index = (target + names.length) % names.length;
    onSelect(names[index] ?? selected);
    event.currentTarget.querySelectorAll("button")[index]?.focus();
  }
  return (
    <div className="tab-list" role="tablist" aria-label={label} onKeyDown={move}>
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
