import type { ReactNode } from "react";

/** One line of a message, with its `quoted` parts set as code. Nothing else in it has a meaning. */
export function Message({ text }: { text: string }): ReactNode {
  const parts = text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
  return <span className="prose">{parts}</span>;
}
