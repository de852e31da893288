import { lazy, type ReactNode, Suspense } from "react";
import { Loading } from "./Empty";

const Markdown = lazy(() => import("./Markdown"));

export function Prose({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <Suspense fallback={<Loading />}>
        <Markdown text={text} />
      </Suspense>
    </div>
  );
}

/** One line of a message, with its `quoted` parts set as code. Nothing else in it has a meaning. */
export function Message({ text }: { text: string }): ReactNode {
  const parts = text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
  return <span className="prose">{parts}</span>;
}
